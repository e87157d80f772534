"""The bytes and processor time that an abstract costs in each store and engine. Linux only."""

import os
import resource
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from time import process_time

import httpx
import numpy as np

from app.corpus.library import Library
from app.evaluation.splits import read_split
from app.settings import Settings
from benchmarks.engines import Engine, engines
from benchmarks.server import medspan
from benchmarks.suite import Run
from benchmarks.synthetic_pubmed import write_pubmed_xml
from benchmarks.tables import table

_SIZES, _SIZES_IN_A_TRIAL = (10_000, 60_000), (2_000, 6_000)
_ALL_OF_PUBMED = 38_000_000
_PARTS = ("medspan", "PostgreSQL", "OpenSearch")


def run(run: Run) -> str:
    questions = [each.text for each in read_split(run.data, "dev", "factoid")][: run.limit]
    small, large = sizes = _SIZES_IN_A_TRIAL if run.limit else _SIZES
    files = {size: write_pubmed_xml(run.abstracts, run.scratch / f"xml{size}", size) for size in sizes}
    embedded, rows = run.scratch / "embedded", []

    def add(label: str, at_sizes: Sequence[float], unit: str, large_unit: str, divisor: float) -> None:
        """Extends the straight line through the two measurements."""
        slope = (at_sizes[1] - at_sizes[0]) / (large - small)
        whole = (at_sizes[0] + slope * (_ALL_OF_PUBMED - small)) / divisor
        rows.append([label, *(f"{value:,.1f} {unit}" for value in at_sizes), f"{whole:,.1f} {large_unit}"])

    with engines() as (postgres, (node,)):
        empty = _megabytes(embedded, postgres, node)
        shared = {"database_url": postgres.url, "search_url": node.url, "search_replicas": "0"}
        loads, searches, megabytes = [], [], []
        for size, folder in files.items():
            ingest = ("ingest", folder, "--collection", str(size))
            own = _cpu_seconds([], medspan, embedded, *ingest)
            loads.append(own + _cpu_seconds([postgres, node], medspan, run.scratch, *ingest, **shared))
            searches.append(_search_milliseconds(run.scratch, shared, [postgres, node], str(size), questions))
            megabytes.append(_megabytes(embedded, postgres, node))
    # Each collection stands beside what was there.
    grown = np.diff([empty, *megabytes], axis=0)
    for label, *values in zip(("SQLite", "Embedded index", *_PARTS[1:]), *grown, strict=True):
        add(f"Disk: {label}", values, "MB", "GB", 1000)
    for label, *values in zip(("embedded", *_PARTS), *loads, strict=True):
        add(f"Import, processor time: {label}", values, "s", "h", 3600)
    for label, *values in zip(_PARTS, *searches, strict=True):
        rows.append([f"One search, processor time: {label}", *(f"{value:.1f} ms" for value in values), ""])
    return table(["Measure", *(f"{size:,} abstracts" for size in sizes), "38 million, extrapolated"], rows)


def _search_milliseconds(
    scratch: Path, shared: dict[str, str], servers: list[Engine], collection: str, questions: list[str]
) -> list[float]:
    with closing(Library(Settings(data_dir=scratch, **shared))) as library:

        def ask() -> None:
            for question in questions:
                library.search(collection, question)

        for _ in range(3):  # The JVM compiles as it goes.
            ask()
        return [seconds * 1000 / len(questions) for seconds in _cpu_seconds(servers, ask)]


def _cpu_seconds(servers: list[Engine], call: Callable[..., object], *arguments: object, **more: str) -> list[float]:
    """Ours, with our finished children's, and then each server's."""

    def used() -> list[float]:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        ours = process_time() + children.ru_utime + children.ru_stime
        return [ours, *(_family_seconds(server.process.pid) for server in servers)]

    before = used()
    call(*arguments, **more)
    return [end - start for end, start in zip(used(), before, strict=True)]


def _family_seconds(pid: int) -> float:
    ticks = 0
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = status.read_text().rpartition(")")[2].split()
            if pid in (int(status.parent.name), int(fields[1])):
                ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def _megabytes(embedded: Path, postgres: Engine, node: Engine) -> list[float]:
    """Without write-ahead logs, whose size is capped."""
    httpx.post(f"{node.url}/_flush", timeout=None, trust_env=False).raise_for_status()
    parts = [
        embedded.glob("medspan.sqlite3"),
        embedded.glob("indexes/**/*"),
        postgres.folder.glob("data/base/*/*"),
        node.folder.glob("data/**/index/*"),
    ]
    return [sum(file.stat().st_size for file in files) / 1e6 for files in parts]
