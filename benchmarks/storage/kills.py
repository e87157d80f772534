"""SIGKILL at random moments: to a server that is writing and importing, and to a first model build."""

import os
import random
import shutil
import signal
import threading
import time
from pathlib import Path

from app.settings import Settings
from benchmarks.server import Server, launch, medspan, serve
from benchmarks.storage.ledger import Ledger, expect, is_finished, wait_for
from benchmarks.suite import Run
from benchmarks.tables import table

_SERVER_KILLS, _BUILD_KILLS = 40, 10
_RECORDS_PER_IMPORT = 30_000
_SMALL_MODEL = "cross-encoder-selector"


def run(run: Run) -> str:
    choice, ledger, job = random.Random(0), Ledger(), None
    kills, while_storing = run.limit or _SERVER_KILLS, 0
    for number in range(kills):
        with serve(run.scratch, until="/health") as server:
            if not job or is_finished(server.client, job):
                job = ledger.start_import(server.client, _RECORDS_PER_IMPORT)
            # Otherwise nearly every kill would come while the job's process is still starting.
            while_storing += number % 2 and _advances(server, job)
            _kill_while_writing(server, ledger, choice.uniform(0, 1))
    with serve(run.scratch, until="/health") as server:
        audit = ledger.audit(server.client, Settings(data_dir=run.scratch, database_url=None, search_url=None))
    builds = min(run.limit or _BUILD_KILLS, _BUILD_KILLS)
    _kill_builds(run.scratch, builds, choice)
    rows = [
        ("Servers killed during writes and an import", kills),
        ("Of those, within a second of the import storing a batch", while_storing),
        *audit,
        ("First model builds killed", builds),
        ("Model built afterwards, against one built undisturbed", "the same bytes"),
    ]
    return table(["Measure", "Value"], rows)


def _advances(server: Server, job: str) -> bool:
    """Waits for the job's next batch. False if it has finished instead."""
    before = server.client.get(job).json()["progress"]
    wait_for(lambda: server.client.get(job).json()["progress"] > before or is_finished(server.client, job))
    return not is_finished(server.client, job)


def _kill_while_writing(server: Server, ledger: Ledger, after_seconds: float) -> None:
    """The job's process ends as abruptly, when it finds its parent gone."""
    (killer := threading.Timer(after_seconds, os.kill, (server.pid, signal.SIGKILL))).start()
    while (reply := ledger.write(server.client)) is not None:
        expect(reply.is_success, f"a live server takes a write ({reply.text})")
    killer.join()


def _contents(model: Path) -> list[bytes]:
    return [model.read_bytes(), model.with_suffix(".weights").read_bytes()]


def _kill_builds(scratch: Path, kills: int, choice: random.Random) -> None:
    pull, whole, broken = ("models", "pull", _SMALL_MODEL), scratch / "whole", scratch / "broken"
    with launch(scratch, *pull, cache_dir=str(whole)) as build:
        wait_for(lambda: any(whole.glob("models/*.lock")) or build.poll() is not None, 0.02)
        seconds = wait_for(lambda: build.poll() is not None, 0.02)
    model = max(whole.glob("models/*.onnx"), key=lambda graph: graph.stat().st_size)
    built = broken / "models" / model.name
    lock, partial = built.with_suffix(".lock"), built.with_suffix(".partial")
    while kills:
        lock.unlink(missing_ok=True)
        with launch(scratch, *pull, cache_dir=str(broken)) as build:
            wait_for(lock.exists, 0.02)
            if kills == 1:  # The file is written in a moment, which chance would miss.
                shutil.rmtree(partial, ignore_errors=True)
                wait_for(lambda: partial.exists() or built.exists(), 0.002)
            else:
                time.sleep(choice.uniform(0, seconds))
            build.kill()
        if built.exists():  # Too late to count.
            expect(_contents(built) == _contents(model), "a model is whole or absent")
            shutil.rmtree(broken)
        else:
            kills -= 1
    medspan(scratch, *pull, cache_dir=str(broken))
    expect(_contents(built) == _contents(model), "a model is built right after kills")
