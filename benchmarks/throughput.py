"""How many questions a server answers, how much of its cores it uses, and where a request's time goes."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import closing
from statistics import median

from app.api.answer_requests import MAX_BATCH
from app.inference.cores import usable_cores
from benchmarks.load import Connections, Reply, closed_loop, question_bodies, request
from benchmarks.server import Server, serve
from benchmarks.suite import Run, warm_up
from benchmarks.tables import table

_BESIDE_A_BATCH = 40
_HEADER = ["Clients", "Questions/s", "Median latency", "Cores used", "CPU a question", "Of it outside the models"]


def run(run: Run) -> str:
    bodies = question_bodies(run)
    questions = [request("/answer", body) for body in bodies]
    rows = []
    for clients in (1, 16):
        # A server of its own, which has seen none of the questions.
        with serve(run.scratch) as server:
            warm_up(run, server.ranked)
            before, started = server.cpu_seconds(), time.perf_counter()
            replies = _succeeded(asyncio.run(closed_loop(server, questions, clients)))
            wall = time.perf_counter() - started
            by_thread = sorted(after - before.get(thread, 0) for thread, after in server.cpu_seconds().items())
            # The busiest threads are the pool that runs the reader, one for each core.
            cpu, model_seconds = sum(by_thread), sum(by_thread[-usable_cores() :])
            rows.append(
                [
                    clients,
                    f"{len(replies) / wall:.1f}",
                    _median_latency(replies),
                    f"{cpu / wall:.2f} of {usable_cores()}",
                    f"{cpu / len(replies) * 1000:.0f} ms",
                    f"{1 - model_seconds / cpu:.1%}",
                ]
            )
            if clients == 1:
                alone = _median_latency(replies[:_BESIDE_A_BATCH])
                http_ms = median(each.seconds * 1000 - sum(each.json()["timings_ms"].values()) for each in replies)
    with serve(run.scratch) as server:
        beside_a_batch = asyncio.run(_beside_a_batch(server, bodies, questions[:_BESIDE_A_BATCH]))
    return (
        f"{table(_HEADER, rows)}\n\nWith one client, HTTP, queueing, validation and JSON add {http_ms:.1f} ms to the "
        f"stages. Beside a running batch of {MAX_BATCH:,}, the median of its first {len(beside_a_batch)} questions is "
        f"{_median_latency(beside_a_batch)}, against {alone} alone."
    )


async def _beside_a_batch(server: Server, bodies: Sequence[object], questions: Sequence[bytes]) -> list[Reply]:
    many = [bodies[index % len(bodies)] for index in range(MAX_BATCH)]
    with closing(Connections(server)) as connections:
        batch = asyncio.create_task(connections.send(request("/answer/batch", {"questions": many})))
        replies = _succeeded(await closed_loop(server, questions, 1))
        assert not batch.done(), "The batch ended first."
        batch.cancel()
    return replies


def _succeeded(replies: list[Reply]) -> list[Reply]:
    assert {each.status for each in replies} == {200}
    return replies


def _median_latency(replies: Sequence[Reply]) -> str:
    return f"{median(each.seconds for each in replies) * 1000:.0f} ms"
