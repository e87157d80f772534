"""Whose work a thread is doing, so that bulk work yields the cores and abandoned work stops."""

import heapq
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, TypeVar

from app.errors import TimedOut

T = TypeVar("T")


@dataclass(slots=True)
class Work:
    is_bulk: bool = False
    is_abandoned: bool = False


current_work: ContextVar[Work | None] = ContextVar("current_work", default=None)


def stop_if_abandoned(work: Work | None = None) -> None:
    if (work := work or current_work.get()) and work.is_abandoned:
        raise TimedOut("abandoned", "Nobody is waiting for this result any more.")


def helper_threads(threads: int, name: str) -> ThreadPoolExecutor:
    """A pool whose threads share in their creator's work."""
    return ThreadPoolExecutor(threads, name, initializer=current_work.set, initargs=(current_work.get(),))


class UrgentFirstPool:
    """Runs calls in order of arrival, except that those of bulk work wait for all others."""

    def __init__(self, threads: int, name: str) -> None:
        self._threads = ThreadPoolExecutor(threads, name)
        self._waiting: list[tuple[bool, int, Work, Callable[[], Any], Future[Any]]] = []
        self._arrivals = count()
        self._lock = threading.Lock()

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        work = current_work.get() or Work()
        call: Callable[[], Any] = partial(function, *arguments)
        result: Future[Any] = Future()
        with self._lock:
            heapq.heappush(self._waiting, (work.is_bulk, next(self._arrivals), work, call, result))
        self._threads.submit(self._run_most_urgent)
        return result

    def _run_most_urgent(self) -> None:
        with self._lock:
            *_, work, call, result = heapq.heappop(self._waiting)
        try:
            stop_if_abandoned(work)
            result.set_result(call())
        except BaseException as error:  # raised again in whoever waits for it
            result.set_exception(error)
