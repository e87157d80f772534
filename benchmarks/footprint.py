"""How soon a server holding the abstracts is ready, and how much memory it takes under load."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from app.evaluation.splits import read_split
from benchmarks.literature import COLLECTION
from benchmarks.server import medspan, serve
from benchmarks.suite import Run
from benchmarks.tables import table

_STARTS = 5
_CLIENTS = 8


def run(run: Run) -> str:
    questions = read_split(run.data, "dev", "factoid")[: run.limit]
    medspan(run.scratch, "ingest", run.abstracts, "--collection", COLLECTION)
    starts = []
    for _ in range(1 + _STARTS):
        with serve(run.scratch) as server:
            starts.append(server.start_seconds)
    # The first start may have had models to build.
    warm = starts[1:]

    with serve(run.scratch) as server, ThreadPoolExecutor(_CLIENTS) as clients:
        when_ready = server.peak_megabytes()
        list(clients.map(partial(server.ranked, collection=COLLECTION), questions))
        list(clients.map(server.ranked, questions))
        under_load = server.peak_megabytes()
    return table(
        ["Measure", "Value"],
        [
            [f"Warm start to `/ready`, median of {_STARTS} (slowest)", f"{median(warm):.2f} s ({max(warm):.2f} s)"],
            ["Peak resident memory when ready", f"{when_ready:,.0f} MB"],
            [
                f"Peak resident memory after {2 * len(questions)} requests from {_CLIENTS} clients",
                f"{under_load:,.0f} MB",
            ],
        ],
    )
