"""How answers hold up during an import, and how loading, search and answers do at a million abstracts."""

import json
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

from app.errors import Unavailable
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.splits import read_split
from benchmarks.server import Server, medspan, serve
from benchmarks.suite import Run
from benchmarks.synthetic_pubmed import LAST_YEAR, write_pubmed_xml
from benchmarks.tables import table

_SMALL, _LARGE, _LARGE_IN_A_TRIAL = 20_000, 1_000_000, 60_000
_UPLOADED = 90_000
_FILTERS = {"year_from": LAST_YEAR - 4, "metadata": {"publication_types": ["Journal Article"]}}


def loading(run: Run) -> str:
    questions = read_split(run.data, "dev", "factoid")[: run.limit]
    _ingest(run, run.abstracts, "abstracts")
    upload = write_pubmed_xml(run.abstracts, run.scratch / "xml", _UPLOADED)
    with serve(run.scratch) as server:
        ask = partial(server.answers, collection="abstracts")
        idle = [_milliseconds(ask, question) for question in questions]
        files = [("file", (path.name, path.read_bytes())) for path in sorted(upload.iterdir())]
        job = server.client.post("/collections/upload/imports", files=files).raise_for_status().headers["Location"]
        busy = []
        for question in questions:
            if server.client.get(job).json()["status"] not in ("queued", "running"):
                break
            busy.append(_milliseconds(ask, question))
    times = [f"{median(each[: len(busy)]):.0f} ms" for each in (idle, busy)]
    return table([f"{len(busy)} questions", "Idle", "During the import"], [["Median `/answer`", *times]])


def scale(run: Run) -> str:
    questions = read_split(run.data, "dev", "factoid")[: run.limit]
    sizes = [_SMALL, _LARGE_IN_A_TRIAL if run.limit else _LARGE]
    loads = [_ingest(run, write_pubmed_xml(run.abstracts, run.scratch / f"xml{n}", n), str(n)) for n in sizes]
    rows = [
        ["Import from gzipped PubMed XML, start-up included", *(f"{seconds:,.0f} s" for seconds, _ in loads)],
        ["Abstracts a second", *(f"{n / seconds:,.0f}" for n, (seconds, _) in zip(sizes, loads, strict=True))],
        ["Import's peak memory, less mapped files", *(f"{megabytes:,.0f} MB" for _, megabytes in loads)],
    ]
    with serve(run.scratch) as server:
        for label, call in _calls(server).items():
            # The two sizes take turns, so that a change in the machine's load touches both.
            times = [[_milliseconds(partial(call, collection=str(n)), each) for n in sizes] for each in questions]
            rows.append([f"Median {label}", *(f"{median(column):.1f} ms" for column in zip(*times, strict=True))])
    return f"{len(questions)} questions.\n\n" + table(["Measure", *(f"{n:,} abstracts" for n in sizes)], rows)


def _calls(server: Server) -> dict[str, Callable[..., object]]:
    def retrieve(question: LabelledQuestion, collection: str, filters: object = None) -> object:
        return server.post("/retrieve", {"query": question.text, "collection": collection, "filters": filters})

    return {
        "`/retrieve`": retrieve,
        "`/retrieve` with year and publication type filters": partial(retrieve, filters=_FILTERS),
        "`/answer`": server.answers,
    }


def _milliseconds(call: Callable[[LabelledQuestion], object], question: LabelledQuestion) -> float:
    started = time.perf_counter()
    call(question)
    return (time.perf_counter() - started) * 1000


def _ingest(run: Run, source: Path, collection: str) -> tuple[float, float]:
    """Seconds, and the most megabytes seen."""
    started, peak = time.perf_counter(), 0.0
    with ThreadPoolExecutor(1) as pool:
        command = pool.submit(medspan, run.scratch, "ingest", source, "--collection", collection, "--json")
        while not wait([command], 0.2).done:
            peak = max(peak, _megabytes_of_descendants())
    if skipped := json.loads(command.result())["skipped"]:
        raise Unavailable("import_incomplete", f"The import skipped {len(skipped)} records, first {skipped[0]}.")
    return time.perf_counter() - started, peak


def _megabytes_of_descendants() -> float:
    """Linux only. The index's mapped pages are left out, as the system takes them back at need."""
    children: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if found := re.search(r"PPid:\s*(\d+).*RssAnon:\s*(\d+)", (process / "status").read_text(), re.DOTALL):
                children[int(found[1])].append((int(process.name), int(found[2])))

    def kibibytes_below(parent: int) -> int:
        return sum(kibibytes + kibibytes_below(pid) for pid, kibibytes in children[parent])

    return kibibytes_below(os.getpid()) * 1024 / 1e6
