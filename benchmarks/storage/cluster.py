"""Two replicas, two workers, PostgreSQL and two OpenSearch nodes: the same answers, and nothing lost with a part."""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import cycle

import httpx

from app.corpus.documents import Document
from app.corpus.formats import read_sources
from app.evaluation.metrics import bootstrap, paired_bootstrap
from app.evaluation.splits import read_split
from app.settings import Settings
from benchmarks.engines import Engine, engines
from benchmarks.server import Server, launch, medspan, serve
from benchmarks.storage.ledger import COLLECTION, Ledger, expect, wait_for
from benchmarks.suite import Run, ask_in_turn, column
from benchmarks.tables import table

_RECORDS_IMPORTED = 20_000
_WRITES_AFTER_A_LOSS = 20


def run(run: Run) -> str:
    held = {record.id for record in read_sources([run.abstracts]) if isinstance(record, Document)}
    questions = [each for each in read_split(run.data, run.split, "factoid") if held & set(each.pmids)][: run.limit]
    embedded, backup = run.scratch / "embedded", run.scratch / "backup"
    medspan(embedded, "ingest", run.abstracts, "--collection", "pubmed")
    medspan(embedded, "backup", backup)
    with serve(embedded) as server:
        before = ask_in_turn(run, "embedded", partial(server.ranked, collection="pubmed"), questions)
    with engines(search_nodes=2) as (postgres, nodes), ExitStack() as stack:
        urls = ",".join(node.url for node in nodes)
        shared = {"database_url": postgres.url, "search_url": urls, "search_shards": "2", "job_lease_seconds": "10"}
        # Each process has a data folder of its own, as it would on its own host.
        medspan(run.scratch / "mover", "restore", backup, **shared)
        replicas = [stack.enter_context(serve(run.scratch / name, run_jobs="false", **shared)) for name in "ab"]
        turns = cycle(replicas)
        after = ask_in_turn(run, "scaled out", lambda question: next(turns).ranked(question, "pubmed"), questions)
        ledger = Ledger()
        _lose_a_worker(run, replicas, ledger, shared)
        _write_through(replicas, ledger, partial(os.kill, replicas[0].pid, signal.SIGKILL))
        httpx.get(f"{nodes[0].url}/_cluster/health?wait_for_status=green&timeout=5m", timeout=None, trust_env=False)
        _write_through(replicas[1:], ledger, nodes[1].stop)
        outages = [_outage(*each, replicas[1], ledger) for each in (("OpenSearch", nodes[0]), ("PostgreSQL", postgres))]
        audit = ledger.audit(replicas[1].client, Settings(data_dir=run.scratch / "audit", **shared))
    ours, theirs = column(after, "mrr"), column(before, "mrr")
    rows = [
        ("MRR, scaled out", bootstrap(ours)),
        ("MRR, embedded", bootstrap(theirs)),
        ("Difference", paired_bootstrap(ours, theirs)),
        *outages,
        *audit,
    ]
    return f"{len(questions)} questions, {len(held):,} documents.\n\n" + table(["Measure", "Value"], rows)


def _lose_a_worker(run: Run, replicas: list[Server], ledger: Ledger, shared: dict[str, str]) -> None:
    """Uploaded to one replica, followed on the other, and finished by the second worker."""
    with ExitStack() as stack:
        workers = {name: stack.enter_context(launch(run.scratch / name, "worker", **shared)) for name in "xy"}
        for worker in workers.values():
            stack.callback(worker.terminate)
        job = ledger.start_import(replicas[0].client, _RECORDS_IMPORTED)
        wait_for(lambda: replicas[1].client.get(job).json()["progress"])
        (holder,) = (worker for name, worker in workers.items() if any(run.scratch.glob(f"{name}/uploads/*")))
        holder.kill()
        expect(replicas[1].client.get(job).json()["status"] == "running", "the worker is killed in mid-job")
        wait_for(lambda: replicas[1].client.get(job).json()["status"] == "succeeded")


def _write_through(replicas: list[Server], ledger: Ledger, loss: Callable[[], None]) -> None:
    """The loss comes in the middle of a stream of writes."""
    (timer := threading.Timer(1, loss)).start()
    turns = cycle(replicas)
    while timer.is_alive():
        ledger.write(next(turns).client)
    enough = ledger.acknowledged + _WRITES_AFTER_A_LOSS
    wait_for(lambda: ledger.write(next(turns).client) is not None and ledger.acknowledged >= enough, 0.01)


def _outage(name: str, engine: Engine, replica: Server, ledger: Ledger) -> tuple[str, str]:
    search = partial(replica.client.post, "/retrieve", json={"query": "insulin", "collection": COLLECTION})
    engine.stop()
    slowest = 0.0
    for call in (search, partial(ledger.write, replica.client)) * 3:
        started, reply = time.perf_counter(), call()
        slowest = max(slowest, time.perf_counter() - started)
        expect(reply is not None and reply.status_code == 503, f"with {name} down, a request gets a 503")
    engine.start()
    engine.wait()
    resumed = wait_for(lambda: search().is_success)
    _write_through([replica], ledger, lambda: None)
    return f"{name} down: slowest 503; searches resume after it is back", f"{slowest * 1000:.0f} ms; {resumed:.1f} s"
