"""Training a transformer encoder on a CPU without padding: rows lie end to end, and each attends only to itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AttentionInterface

from app.inference.runners import Row
from training.dropout import dropout
from training.export.families import architecture_of

_PACKED = "medspan_packed"


def packed_pass(model: Any, rows: Sequence[Row]) -> Any:
    """The model's output, as if for one long row."""
    lengths, first = [len(row.token_ids) for row in rows], architecture_of(model.config).first_position
    columns: dict[str, list[Any]] = {
        "input_ids": [row.token_ids for row in rows],
        "token_type_ids": [row.type_ids for row in rows],
        "position_ids": [np.arange(first, first + length) for length in lengths],
    }
    usual = model.config._attn_implementation
    model.set_attn_implementation(_PACKED)
    try:
        inputs = {name: torch.from_numpy(np.concatenate(parts))[None] for name, parts in columns.items()}
        return model(**inputs, row_lengths=lengths)
    finally:
        model.set_attn_implementation(usual)


def _attend(
    _module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: None, *, row_lengths: list[int], **options: Any
) -> tuple[Tensor, None]:
    """In 32 bits, since oneDNN would compile a 16-bit kernel for each length."""
    scaled = query[0].float() * options["scaling"]
    with torch.autocast("cpu", enabled=False):
        rows = zip(*(each.split(row_lengths, 1) for each in (scaled, key[0].float(), value[0].float())), strict=True)
        attended = [dropout((q @ k.mT).softmax(-1), options["dropout"]) @ v for q, k, v in rows]
    return torch.cat([each.transpose(0, 1) for each in attended])[None], None


AttentionInterface.register(_PACKED, _attend)
