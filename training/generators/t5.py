"""Teaching flan-t5 to write questions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from app.inference.bundle import Bundle
from training.answer_places import Questions
from training.batching import padded
from training.bundles import check_destination
from training.export.generator import export_t5
from training.generators.examples import Example, make_examples, supporting_places
from training.plan import Plan
from training.t5 import load_t5

_CONFIG: dict[str, Any] = {
    "template": "Write a question whose answer is: {answer} Text: {before}** {answer} **{after}",
    "context": [1, 0],
    "max_side_characters": 500,
    # Single tokens of T5's vocabulary that English text has no use for.
    "stand_ins": list("дмлвктнруисşţășțîÎûùÜ"),
    "start_token": 0,
    "end_token": 1,
    "unknown_token": 2,
    "overflows_fp16": True,
}
_LAYERS = ("q", "k", "v", "o", "wi_0", "wi_1", "wo")

_IGNORED = -100


def train_t5_generator(base: str, plan: Plan, questions: Questions, out: Path) -> Bundle:
    check_destination(out)
    checkpoint = load_t5(base)
    examples = questions.examples(
        lambda part: make_examples(part, checkpoint.tokenizer_json, _CONFIG, plan.seed, supporting_places)
    )
    batches = plan.batches(examples, lambda each: len(each.prompt.token_ids))
    adapter = plan.fit_adapter(checkpoint.model, batches, _loss, _LAYERS)
    return export_t5(checkpoint, out, adapter, _CONFIG, training_data=questions.sources)


def _loss(model: torch.nn.Module, batch: Sequence[Example]) -> torch.Tensor:
    ids = padded([each.prompt.token_ids for each in batch], _IGNORED)
    labels = padded([each.question_ids for each in batch], _IGNORED)
    return model(input_ids=ids.clamp(min=0), attention_mask=ids != _IGNORED, labels=labels, use_cache=False).loss
