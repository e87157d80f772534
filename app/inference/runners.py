"""Running rows of tokens through a session, in the way that suits its device."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from queue import SimpleQueue

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from app.inference.cores import usable_cores
from app.inference.urgency import UrgentFirstPool, stop_if_abandoned

_TOKENS_PER_GPU_BATCH = 32_768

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


def _run_batch(session: InferenceSession, rows: Sequence[Row]) -> list[Outputs]:
    return [list(outputs) for outputs in zip(*session.run(None, padded_inputs(rows)), strict=True)]


@cache
def cpu_workers() -> UrgentFirstPool:
    """One pool for every model in the process, with a thread for each core."""
    return UrgentFirstPool(usable_cores(), "model")


class CpuRunner:
    """Each row runs alone: dynamic int8 takes its scales from the whole batch, so batch-mates would move scores."""

    def __init__(self, session: InferenceSession) -> None:
        self._session = session

    def run(self, rows: Sequence[Row]) -> list[Outputs]:
        # Longest first, so that the cores finish together.
        order = sorted(range(len(rows)), key=lambda index: -len(rows[index].token_ids))
        pending = {index: cpu_workers().submit(_run_batch, self._session, [rows[index]]) for index in order}
        return [pending[index].result()[0] for index in range(len(rows))]


class GpuRunner:
    """Rows from all waiting requests share batches. A token-level output may be longer than its row."""

    def __init__(self, session: InferenceSession) -> None:
        self._session = session
        self._waiting: SimpleQueue[tuple[Sequence[Row], Future[list[Outputs]]]] = SimpleQueue()
        threading.Thread(target=self._serve, name="model", daemon=True).start()

    def run(self, rows: Sequence[Row]) -> list[Outputs]:
        stop_if_abandoned()
        result: Future[list[Outputs]] = Future()
        self._waiting.put((rows, result))
        return result.result()

    def _serve(self) -> None:
        while True:
            requests = [self._waiting.get()]
            requests += [self._waiting.get() for _ in range(self._waiting.qsize())]
            try:
                outputs = iter(self._run_in_batches([row for rows, _ in requests for row in rows]))
            except Exception as error:
                for _, result in requests:
                    result.set_exception(error)
            else:
                for rows, result in requests:
                    result.set_result([next(outputs) for _ in rows])

    def _run_in_batches(self, rows: Sequence[Row]) -> list[Outputs]:
        order = sorted(range(len(rows)), key=lambda index: -len(rows[index].token_ids))
        outputs: dict[int, Outputs] = {}
        while order:
            size = max(1, _TOKENS_PER_GPU_BATCH // len(rows[order[0]].token_ids))
            batch, order = order[:size], order[size:]
            outputs.update(zip(batch, _run_batch(self._session, [rows[index] for index in batch]), strict=True))
        return [outputs[index] for index in range(len(rows))]
