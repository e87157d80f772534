"""Running rows of tokens through a session, a core to each row. batching.py has the way that suits a GPU."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from app.inference.cores import usable_cores
from app.inference.urgency import UrgentFirstPool

Outputs = list[NDArray[np.float32]]


@dataclass(frozen=True, slots=True)
class Row:
    token_ids: Sequence[int]
    type_ids: Sequence[int]


def padded_inputs(rows: Sequence[Row]) -> dict[str, NDArray[np.int64]]:
    """Padding is masked, so its token doesn't matter."""
    ids, types, mask = np.zeros((3, len(rows), max(len(row.token_ids) for row in rows)), np.int64)
    for index, row in enumerate(rows):
        length = len(row.token_ids)
        ids[index, :length], types[index, :length], mask[index, :length] = row.token_ids, row.type_ids, 1
    return {"input_ids": ids, "token_type_ids": types, "attention_mask": mask}


def run_batch(session: InferenceSession, rows: Sequence[Row]) -> list[Outputs]:
    return [list(outputs) for outputs in zip(*session.run(None, padded_inputs(rows)), strict=True)]


def longest_first(rows: Sequence[Row]) -> list[int]:
    return sorted(range(len(rows)), key=lambda index: -len(rows[index].token_ids))


@cache
def cpu_workers() -> UrgentFirstPool:
    """One pool for every model in the process, with a thread for each core."""
    return UrgentFirstPool(usable_cores(), "model")


class CpuRunner:
    """Each row runs alone: dynamic int8 takes its scales from the whole batch, so batch-mates would move scores."""

    def __init__(self, session: InferenceSession) -> None:
        self._session = session

    def run(self, rows: Sequence[Row]) -> list[Outputs]:
        order = longest_first(rows)  # so that the cores finish together
        pending = {index: cpu_workers().submit(run_batch, self._session, [rows[index]]) for index in order}
        # Waiting for the last row first wakes this thread once, and not for each row.
        outputs = {index: pending[index].result()[0] for index in reversed(order)}
        return [outputs[index] for index in range(len(rows))]
