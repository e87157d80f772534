"""Every command, with the arguments that time it. They run in this order, and some use what an earlier one left."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from app.inference.catalogue import DEFAULT_BUNDLES
from benchmarks.interfaces.calls import wait_for_job
from benchmarks.interfaces.inputs import COLLECTION_SIZE, TABLE_QUESTIONS, Inputs
from benchmarks.server import launch, medspan, serve


@dataclass(frozen=True)
class Command:
    words: str
    unit: str = "abstracts stored"
    size: int = COLLECTION_SIZE
    arguments: Callable[[Inputs, int], list[str | Path]] = lambda inputs, size: []
    # The folder of another store than the one that holds the collection.
    store: str | None = None
    # For a command that does not end by itself.
    timer: Callable[[Inputs], float] | None = None

    def seconds(self, inputs: Inputs, **settings: str) -> float:
        if self.timer:
            return self.timer(inputs)
        arguments = [*self.words.split(), *self.arguments(inputs, inputs.scaled(self.size))]
        started = time.perf_counter()
        medspan(inputs.folder / self.store if self.store else inputs.store, *arguments, **settings)
        return time.perf_counter() - started


def _until_listening(inputs: Inputs) -> float:
    with serve(inputs.store, until="/health") as server:
        return server.start_seconds


def _until_the_queue_is_empty(inputs: Inputs) -> float:
    store = inputs.folder / "queued"
    with serve(store, run_jobs="false") as server, inputs.jsonl.open("rb") as file:
        job = server.client.post("/collections/default/imports", files={"file": file}).json()
        started, worker = time.perf_counter(), launch(store, "worker")
        try:
            wait_for_job(server, job["id"])
            return time.perf_counter() - started
        finally:
            worker.terminate()
            worker.wait()


def _out(inputs: Inputs, name: str) -> list[str | Path]:
    return ["--out", inputs.folder / name]


COMMANDS = [
    Command("ingest", "abstracts as JSON Lines", arguments=lambda i, _: [i.jsonl]),
    Command("ingest", "abstracts, all unchanged", arguments=lambda i, _: [i.jsonl]),
    Command("ingest", "abstracts as PubMed XML", arguments=lambda i, _: [i.xml], store="parsed"),
    Command("ingest --pubmed", "abstracts", 200, lambda _, n: ["any", f"--limit={n}"], store="fetched"),
    Command("ask", arguments=lambda i, _: [i.question(0).text]),
    Command("evaluate", "BioASQ questions", 8, lambda i, n: [i.bioasq_file(n)]),
    Command("predict", "BioASQ questions", 8, lambda i, n: [i.bioasq_file(n), *_out(i, "submission.json")]),
    Command("table", "rows", 10, lambda i, n: [*TABLE_QUESTIONS, f"--limit={n}", *_out(i, "table.xlsx")]),
    Command("generate-qa", "abstracts", 2, lambda i, n: [f"--limit={n}", *_out(i, "pairs.json")]),
    Command("collections"),
    Command("export"),
    Command("reindex"),
    Command("backup", arguments=lambda i, _: [i.folder / "backup"]),
    Command("restore", arguments=lambda i, _: [i.folder / "backup"], store="restored"),
    Command("serve", "abstracts stored, until it listens", timer=_until_listening),
    Command("worker", "abstracts queued as JSON Lines, until they are in", timer=_until_the_queue_is_empty),
    Command("models list"),
    Command("models pull"),
    Command("models use", arguments=lambda *_: [DEFAULT_BUNDLES["reader"]]),
    Command("--help"),
]
