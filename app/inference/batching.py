"""Rows from all waiting requests share a GPU's batches."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count, islice

from onnxruntime import InferenceSession

from app.inference.runners import Outputs, Row, longest_first, run_batch
from app.inference.urgency import Work, current_work, stop_if_abandoned

# On an H100 a batch of the reader costs as much as about 2,000 more tokens would, whatever its size. So this budget
# loses little speed, and it bounds both a session's memory and a question's wait behind bulk work.
TOKEN_BUDGET = 8192
_BATCH_COST_IN_TOKENS = 2048


@dataclass(order=True, slots=True)
class _Part:
    """As many of one request's rows as fit in a batch. Parts sort by urgency."""

    is_bulk: bool
    arrival: int
    work: Work = field(compare=False)
    rows: Sequence[Row] = field(compare=False)
    tokens: int = field(compare=False)
    result: Future[list[Outputs]] = field(compare=False, default_factory=Future)


class GpuRunner:
    """Never waits for a batch to fill: what arrives during one batch makes the next.

    A token-level output may be longer than its row.
    """

    def __init__(self, session: InferenceSession, budget: int = TOKEN_BUDGET) -> None:
        self._session, self._budget = session, budget
        self._waiting: list[_Part] = []
        self._arrivals = count()
        self._changed = threading.Condition()
        threading.Thread(target=self._serve, name="model", daemon=True).start()

    def run(self, rows: Sequence[Row]) -> list[Outputs]:
        work = current_work.get() or Work()
        results = []
        with self._changed:
            for group in like_lengths(rows, self._budget):
                own = [rows[index] for index in group]
                part = _Part(work.is_bulk, next(self._arrivals), work, own, sum(len(row.token_ids) for row in own))
                heappush(self._waiting, part)
                results.append((group, part.result))
            self._changed.notify()
        outputs = {index: each for group, result in results for index, each in zip(group, result.result(), strict=True)}
        return [outputs[index] for index in range(len(rows))]

    def _serve(self) -> None:
        while True:
            self._run_together(self._most_urgent())

    def _most_urgent(self) -> list[_Part]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            parts = [heappop(self._waiting)]
            room = self._budget - parts[0].tokens
            while self._waiting and self._waiting[0].tokens <= room:
                parts.append(heappop(self._waiting))
                room -= parts[-1].tokens
            return parts

    def _run_together(self, parts: Sequence[_Part]) -> None:
        try:
            for part in parts:
                stop_if_abandoned(part.work)
            outputs = self._outputs([row for part in parts for row in part.rows])
        except Exception as error:  # raised again in whoever waits for it
            if len(parts) == 1:
                parts[0].result.set_exception(error)
            else:  # Halving finds whose failure it is, and spares the others.
                self._run_together(parts[: len(parts) // 2])
                self._run_together(parts[len(parts) // 2 :])
        else:
            for part in parts:
                part.result.set_result(list(islice(outputs, len(part.rows))))

    def _outputs(self, rows: Sequence[Row]) -> Iterator[Outputs]:
        outputs: dict[int, Outputs] = {}
        for group in like_lengths(rows, self._budget):
            outputs.update(zip(group, run_batch(self._session, [rows[index] for index in group]), strict=True))
        return (outputs[index] for index in range(len(rows)))


def like_lengths(rows: Sequence[Row], budget: int) -> Iterator[list[int]]:
    """The rows' indexes, in batches that fit the budget once padded. A row longer than the budget goes alone."""
    order = longest_first(rows)
    lengths = [len(rows[index].token_ids) for index in order]
    start = 0
    while start < len(order):
        width = lengths[start]
        end = min(len(order), start + max(1, budget // width))
        # The shorter rows are left for the next batch where their padding would cost more than that batch does.
        saved, cut = max(((width - lengths[at]) * (end - at), at) for at in range(start, end))
        end = cut if saved > _BATCH_COST_IN_TOKENS else end
        yield order[start:end]
        start = end
