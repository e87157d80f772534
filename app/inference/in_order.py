"""The pool that works through many questions."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import islice
from typing import TypeVar

from app.inference.cores import usable_cores
from app.inference.urgency import helper_threads

Item = TypeVar("Item")
Value = TypeVar("Value")


def in_order(function: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    """`map`, with a few items in flight, so that the cores never wait for Python and memory stays flat."""
    threads, waiting = usable_cores() + 1, iter(items)
    pending: deque[Future[Value]] = deque()
    pool = helper_threads(threads, "batch")
    try:
        while True:
            room = 4 * threads - len(pending)
            pending += (pool.submit(function, item) for item in islice(waiting, room))
            if not pending:
                return
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
