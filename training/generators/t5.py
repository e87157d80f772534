"""Teaching flan-t5 to write questions."""

from collections.abc import Sequence
from typing import Any

import torch

from app.errors import InvalidInput
from training.batching import padded
from training.generators.examples import Example

CONFIG: dict[str, Any] = {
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
# A small adapter needs no dropout, and torch's own GELU is the same function in one kernel.
TRAINING_CONFIG: dict[str, Any] = {"dropout_rate": 0.0, "dense_act_fn": "gelu_pytorch_tanh"}
LAYERS = ("q", "k", "v", "o", "wi_0", "wi_1", "wo")

_IGNORED = -100


def check_family(config: Any) -> None:
    if config.model_type != "t5" or config.feed_forward_proj != "gated-gelu":
        raise InvalidInput(
            "unsupported_model", "A generator must be of the T5 1.1 family, such as google/flan-t5-base."
        )


def loss(model: torch.nn.Module, batch: Sequence[Example]) -> torch.Tensor:
    ids = padded([each.prompt.token_ids for each in batch], _IGNORED)
    labels = padded([each.question_ids for each in batch], _IGNORED)
    return model(input_ids=ids.clamp(min=0), attention_mask=ids != _IGNORED, labels=labels, use_cache=False).loss
