"""Ten times the load that a server can take, for five minutes. A trial run with `--limit` lasts 20 seconds."""

import asyncio
import gc
import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing

import numpy as np

from benchmarks.load import CONNECTION_FAILED, Connections, Reply, closed_loop, question_bodies, request
from benchmarks.server import Server, serve
from benchmarks.suite import Run
from benchmarks.tables import table

_TIMES_CAPACITY = 10
_SECONDS, _TRIAL_SECONDS = 300, 20
_CLIENTS_AT_CAPACITY = 16
_PROBE_EVERY_SECONDS = 0.1
_MEMORY_MARKS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)


def run(run: Run) -> str:
    questions = [request("/answer", body) for body in question_bodies(run)]
    gc.freeze()  # Or this process's own pauses to collect garbage would count as the server's.
    with serve(run.scratch) as server:
        return asyncio.run(_measure(server, questions, _TRIAL_SECONDS if run.limit else _SECONDS))


async def _measure(server: Server, questions: Sequence[bytes], seconds: float) -> str:
    idle_answers = [reply.json()["answers"] for reply in await closed_loop(server, questions, 1)]
    started = time.perf_counter()
    capacity = len(await closed_loop(server, questions, _CLIENTS_AT_CAPACITY, 2)) / (time.perf_counter() - started)

    flood = _Flood(server, questions, idle_answers)
    started = time.perf_counter()
    await asyncio.gather(flood.offer(_TIMES_CAPACITY * capacity, seconds), flood.probe(seconds))
    served_per_second = len(flood.times[200]) / (time.perf_counter() - started)
    statuses = {status: len(times) for status, times in sorted(flood.times.items())}
    memory = [flood.megabytes[round(mark * (len(flood.megabytes) - 1))] for mark in _MEMORY_MARKS]
    marks = ", ".join(f"{mark * seconds:.0f}" for mark in _MEMORY_MARKS)
    return table(
        ["Measure", "Value"],
        [
            [f"Capacity, with {_CLIENTS_AT_CAPACITY} clients", f"{capacity:.1f} questions/s"],
            [f"Offered for {seconds} s", f"{sum(statuses.values()) / seconds:.0f} questions/s"],
            ["Served meanwhile", f"{served_per_second:.1f} questions/s"],
            ["Statuses", _counts(statuses)],
            ["429s without `Retry-After`", flood.without_retry_after],
            ["Answers or scores that differ from the idle server's", f"{flood.differing} of {statuses[200]:,}"],
            ["Time to a 200: median, p99, slowest", _spread(flood.times[200])],
            ["Time to a 429: median, p99, slowest", _spread(flood.times[429])],
            ["`/health` on a new connection: median, p99, slowest", _spread([each.seconds for each in flood.probes])],
            ["`/health` statuses", _counts(Counter(each.status for each in flood.probes))],
            [f"Resident memory at {marks} s", ", ".join(f"{each:,.0f}" for each in memory) + " MB"],
        ],
    )


class _Flood:
    def __init__(self, server: Server, questions: Sequence[bytes], idle_answers: Sequence[object]) -> None:
        self._server, self._questions, self._idle_answers = server, questions, idle_answers
        self.times: defaultdict[int, list[float]] = defaultdict(list)
        self.differing = self.without_retry_after = 0
        self.probes: list[Reply] = []
        self.megabytes: list[float] = []

    async def offer(self, per_second: float, seconds: float) -> None:
        """An open loop: requests leave at seeded Poisson times, whatever became of the earlier ones."""
        chance, started, due = random.Random(0), time.perf_counter(), 0.0
        with closing(Connections(self._server)) as connections:
            async with asyncio.TaskGroup() as requests:
                while (due := due + chance.expovariate(per_second)) < seconds:
                    await asyncio.sleep(started + due - time.perf_counter())
                    requests.create_task(self._ask(connections, chance.randrange(len(self._questions))))

    async def _ask(self, connections: Connections, index: int) -> None:
        reply = await connections.send(self._questions[index])
        self.times[reply.status].append(reply.seconds)
        self.differing += reply.status == 200 and reply.json()["answers"] != self._idle_answers[index]
        self.without_retry_after += reply.status == 429 and b"retry-after:" not in reply.head.lower()

    async def probe(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self.megabytes.append(self._server.megabytes())
            with closing(Connections(self._server)) as connection:
                self.probes.append(await connection.send(request("/health")))
            await asyncio.sleep(_PROBE_EVERY_SECONDS)


def _counts(statuses: dict[int, int]) -> str:
    names = {CONNECTION_FAILED: "connection failed"}
    return "; ".join(f"{names.get(status, status)}: {count:,}" for status, count in statuses.items())


def _spread(seconds: Sequence[float]) -> str:
    if not seconds:
        return "none"
    return ", ".join(f"{each * 1000:,.1f}" for each in np.percentile(seconds, [50, 99, 100])) + " ms"
