"""Bounded queues. Each kind of call has its own, so that one kind cannot crowd out another."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

from app.errors import Overloaded
from app.inference.cores import usable_cores
from app.settings import Settings

LaneName = Literal["questions", "long_questions", "batches", "generation", "reads", "changes", "transfers"]

# More threads than this only take turns at the interpreter lock, and make /health wait for it.
_MOST_QUESTION_SLOTS = 16
_BULK_RETRY_SECONDS = 10


class Lane:
    def __init__(self, name: LaneName, slots: int, settings: Settings, is_bulk: bool = False) -> None:
        self.name = name
        self.is_bulk = is_bulk
        self.deadline_seconds = settings.bulk_deadline_seconds if is_bulk else settings.deadline_seconds
        self.running = 0
        self.waiting = 0
        self._room = slots + settings.max_queue
        self._slots = asyncio.Semaphore(slots)

    def check_room(self) -> None:
        if self.running + self.waiting >= self._room:
            raise self.overloaded()

    def overloaded(self) -> Overloaded:
        detail = f"The queue for {self.name.replace('_', ' ')} is too long. Nothing was done; send the request again."
        return Overloaded("overloaded", detail, _BULK_RETRY_SECONDS if self.is_bulk else 1)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        self.check_room()
        self.waiting += 1
        try:
            await self._slots.acquire()
        finally:
            self.waiting -= 1
        self.running += 1
        try:
            yield
        finally:
            self.running -= 1
            self._slots.release()


def make_lanes(settings: Settings) -> dict[LaneName, Lane]:
    """Transfers apart, the slots add up to fewer than the 40 threads that Starlette runs handlers on."""
    lanes = [
        # Two more than the cores, so that the cores never wait for Python.
        Lane("questions", min(usable_cores() + 2, _MOST_QUESTION_SLOTS), settings),
        Lane("long_questions", 2, settings, is_bulk=True),
        Lane("batches", 2, settings, is_bulk=True),
        Lane("generation", 2, settings, is_bulk=True),
        Lane("reads", 4, settings),
        Lane("changes", 4, settings),
        Lane("transfers", 16, settings, is_bulk=True),
    ]
    return {lane.name: lane for lane in lanes}
