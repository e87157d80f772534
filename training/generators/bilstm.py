"""From labelled questions to the bundle of Thaker's generator."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from app.inference.bundle import Bundle
from app.synthesis.decoding import DECODER_FILE, ENCODER_FILE, NEXT
from app.synthesis.prompts import Prompt
from training.answer_places import Questions, answer_places
from training.bundles import check_destination
from training.export.decoding_parity import decoding_difference
from training.export.parity import write_if_faithful
from training.generators.examples import Example, make_examples
from training.generators.latent_predictor import COMMON_TOKENS, Generator, loss
from training.plan import Plan
from training.recurrent.export import bundle_fields, own_files, trace
from training.recurrent.lexicon import CLOSING, OPENING, PADDING, UNKNOWN
from training.recurrent.start import Model, Start

CONTEXTS = {"sentences": [1, 0], "paragraph": [50, 50]}

_CONFIG: dict[str, Any] = {
    "template": "{before}{answer}{after}",
    "max_side_characters": 1000,
    # Letters that every lexicon has, and English text has no use for.
    "stand_ins": list("þðÿýûîõ"),
    # Whoever names this generator wants its own questions, from its own context, with no rule-made ones among them.
    "unedited": True,
    "start_token": OPENING,
    "end_token": CLOSING,
    "unknown_token": UNKNOWN,
}


def train_bilstm_generator(start: Start, plan: Plan, context: str, questions: Questions, out: Path) -> Bundle:
    check_destination(out)
    model = start.model("generator", {"bilstm": Generator})
    config = model.config | _CONFIG | {"context": CONTEXTS[context]}
    # Having no English to begin with, it needs every question, even those that share little with their passage.
    examples = questions.examples(
        lambda part: make_examples(part, model.tokenizer_json, config, plan.seed, lambda each: answer_places(each)[:1])
    )
    _add_common_tokens(model.module.common, examples)
    plan.fit(model.module, plan.batches(examples, lambda each: len(each.prompt.token_ids)), loss)
    return _export(model, config, out, [*model.training_data, *questions.sources])


def _add_common_tokens(common: Tensor, examples: Sequence[Example]) -> None:
    """Fills the unused places with the tokens that questions most often need and cannot copy."""
    counts = Counter(token for each in examples for token in set(each.question_ids) - set(each.prompt.token_ids))
    known = [token for token in common.tolist() if token != PADDING] or [CLOSING]
    tokens = list(dict.fromkeys([*known, *(token for token, _ in counts.most_common() if token != UNKNOWN)]))
    common[: len(tokens)] = torch.tensor(tokens[:COMMON_TOKENS])


class _Encoder(nn.Module):
    def __init__(self, model: Generator) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, answer_mask: Tensor) -> tuple[Tensor, ...]:
        memory, state = self.model.encode(input_ids, answer_mask)
        return *state, memory, input_ids.clone()


class _Step(_Encoder):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        token_ids, attention_mask, hidden, cell, memory, source = inputs
        logits, state = self.model.decode(token_ids, (hidden, cell), memory, source, attention_mask == 1)
        return logits[:, 0], *state


def _export(model: Model, config: Mapping[str, Any], out: Path, training_data: list[str]) -> Bundle:
    module = model.module.cpu().eval()
    ones = torch.ones(2, 5, dtype=torch.long)
    names, first = ("hidden", "cell", "memory", "source"), {"input_ids": ones, "answer_mask": ones.clone()}
    encoded = dict(zip(names, _Encoder(module)(*first.values()), strict=True))
    inputs = {"token_ids": ones[:, :1].clone(), "attention_mask": ones, **encoded}
    outputs, rows_only = ["logits", NEXT + "hidden", NEXT + "cell"], {name: [0] for name in ("token_ids", *names[:2])}
    files = {
        ENCODER_FILE: trace(_Encoder(module), first, names),
        DECODER_FILE: trace(_Step(module), inputs, outputs, rows_only),
        **own_files(module, model.tokenizer_json),
    }

    def logits(prompt: Prompt, question: list[int]) -> Tensor:
        source, previous = torch.tensor([prompt.token_ids]), torch.tensor([[OPENING, *question[:-1]]])
        memory, state = module.encode(source, torch.tensor([prompt.answer_mask]))
        return module.decode(previous, state, memory, source, source != PADDING)[0][0]

    fields = bundle_fields("generator", config) | {"training_data": training_data}
    return write_if_faithful(out, files, fields, lambda bundle: decoding_difference(bundle, logits))
