"""Bounded queues. Each kind of call has its own, so that one kind cannot crowd out another."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Literal

from app.api.metrics import Metrics
from app.errors import Overloaded
from app.inference.cores import usable_cores
from app.inference.devices import choose_device
from app.inference.sessions import CUDA
from app.settings import Settings

LaneName = Literal["questions", "long_questions", "batches", "generation", "reads", "changes", "transfers"]

# More threads than this only take turns at the interpreter lock, and make /health wait for it.
_MOST_QUESTION_SLOTS = 16
_BULK_RETRY_SECONDS = 10


class Lane:
    def __init__(self, name: LaneName, slots: int, settings: Settings, metrics: Metrics, is_bulk: bool = False) -> None:
        self.name = name
        self.is_bulk = is_bulk
        self.deadline_seconds = settings.bulk_deadline_seconds if is_bulk else settings.deadline_seconds
        self._running, self._waiting = metrics.queue_gauges(name)
        self._admitted = 0
        self._room = slots + settings.max_queue
        self._slots = asyncio.Semaphore(slots)

    def check_room(self) -> None:
        if self._admitted >= self._room:
            raise self.overloaded()

    def overloaded(self) -> Overloaded:
        detail = f"The queue for {self.name.replace('_', ' ')} is too long. Nothing was done; send the request again."
        return Overloaded("overloaded", detail, _BULK_RETRY_SECONDS if self.is_bulk else 1)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        self.check_room()
        self._admitted += 1
        try:
            with self._waiting.track_inprogress():
                await self._slots.acquire()
            try:
                with self._running.track_inprogress():
                    yield
            finally:
                self._slots.release()
        finally:
            self._admitted -= 1


def make_lanes(settings: Settings, metrics: Metrics) -> dict[LaneName, Lane]:
    """Transfers apart, the slots add up to fewer than the 40 threads that Starlette runs handlers on."""
    lane = partial(Lane, settings=settings, metrics=metrics)
    lanes = [
        lane("questions", _question_slots(settings)),
        lane("long_questions", 2, is_bulk=True),
        lane("batches", 2, is_bulk=True),
        lane("generation", 2, is_bulk=True),
        lane("reads", 4),
        lane("changes", 4),
        lane("transfers", 16, is_bulk=True),
    ]
    return {each.name: each for each in lanes}


def _question_slots(settings: Settings) -> int:
    if choose_device(settings.device, settings.precision).provider == CUDA:
        return _MOST_QUESTION_SLOTS  # Only questions that hold a slot can share a batch.
    # Two more than the cores, so that the cores never wait for Python.
    return min(usable_cores() + 2, _MOST_QUESTION_SLOTS)
