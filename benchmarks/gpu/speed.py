"""Questions a second, and how busy the GPU is meanwhile."""

import asyncio
import math
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import mean
from typing import Any, Generic, TypeVar

from app.errors import Unavailable
from benchmarks.load import closed_loop
from benchmarks.server import Server

_UTILISATION = ["nvidia-smi", "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits"]
_SAMPLE_SECONDS = 1.0

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Speed(Generic[T]):
    """`results` are the last round's."""

    per_second: float
    gpu_busy: str
    results: list[T]


def replies(server: Server, messages: Sequence[bytes], clients: int, rounds: int = 1) -> list[Any]:
    """The last round's, as JSON."""
    received = asyncio.run(closed_loop(server, messages, clients, rounds))
    if failed := next((each for each in received if each.status != 200), None):
        raise Unavailable("request_failed", f"A request returned {failed.status}: {failed.body.decode()}")
    return [each.json() for each in received[-len(messages) :]]


def timed(ask: Callable[[int], list[T]], warm_up_rounds: int, seconds: float) -> Speed[T]:
    """`ask` goes through the questions so many times. The warm-up tells how many rounds will last `seconds`."""
    started = time.perf_counter()
    ask(warm_up_rounds)
    rounds = math.ceil(seconds * warm_up_rounds / (time.perf_counter() - started))
    with _gpu_samples() as busy:
        started = time.perf_counter()
        results = ask(rounds)
        taken = time.perf_counter() - started
    return Speed(rounds * len(results) / taken, f"{mean(busy):.0f}%" if busy else "not known", results)


@contextmanager
def _gpu_samples() -> Iterator[list[int]]:
    """The busiest card's utilisation, once a second."""
    samples: list[int] = []
    done = threading.Event()

    def sample() -> None:
        while not done.wait(_SAMPLE_SECONDS) and shutil.which(_UTILISATION[0]):
            printed = subprocess.run(_UTILISATION, capture_output=True, text=True).stdout
            samples.extend(sorted(int(each) for each in printed.splitlines() if each.isdigit())[-1:])

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()
