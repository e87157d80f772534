"""Running a model on a step's rows, a few at a time, so that little is spent on padding."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from app.inference.runners import Row, padded_inputs
from training.loop import training_device

_PADDED_ROWS_PER_PASS = {"cpu": 10, "cuda": 24}
_PACKED_TOKENS_PER_PASS = 2048


def token_logits(model: Any, rows: Sequence[Row], pick: Callable[[Any], Tensor], size: int | None = None) -> Tensor:
    """Indexed by row, token and output. `pick` takes that from the model's output. Past a row's end is rubbish."""
    lengths = np.array([len(row.token_ids) for row in rows])
    if hasattr(model, "set_attn_implementation") and training_device().type == "cpu":
        from training.packing import packed_pass  # A recurrent model has no use for transformers.

        firsts = lengths.cumsum() - lengths
        groups = firsts // _PACKED_TOKENS_PER_PASS
        passes = ([rows[at] for at in np.flatnonzero(groups == group).tolist()] for group in np.unique(groups))
        parts = [pick(packed_pass(model, each))[0] for each in passes]
    else:
        firsts, parts = np.zeros_like(lengths), []
        for places, output in _padded_passes(model, rows, size):
            firsts[places] = sum(map(len, parts)) + np.arange(len(places)) * lengths[places].max()
            parts.append(pick(output).flatten(0, 1))
    tokens = firsts[:, None] + np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
    return torch.cat(parts).float()[torch.from_numpy(tokens).to(parts[0].device)]


def row_logits(model: Any, rows: Sequence[Row]) -> Tensor:
    """Of a model that gives each row one logit."""
    places, outputs = zip(*_padded_passes(model, rows), strict=True)
    return torch.cat([each.logits for each in outputs])[np.argsort(np.concatenate(places)).tolist(), 0].float()


def _padded_passes(model: Any, rows: Sequence[Row], size: int | None = None) -> Iterator[tuple[np.ndarray, Any]]:
    """The places of some rows of like length, and the model's output for them."""
    device = training_device()
    size = size or getattr(model, "rows_per_pass", _PADDED_ROWS_PER_PASS[device.type])
    order = np.argsort([len(row.token_ids) for row in rows], kind="stable")
    for places in np.split(order, range(size, len(rows), size)):
        inputs = padded_inputs([rows[at] for at in places])
        yield places, model(**{name: torch.from_numpy(values).to(device) for name, values in inputs.items()})
