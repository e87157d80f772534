"""A real `medspan serve` process on loopback, and other `medspan` commands on the same scratch data."""

import os
import re
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from app.errors import Unavailable
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import BIOASQ_RANKS
from app.inference.catalogue import DEFAULT_BUNDLES
from benchmarks.engines import free_port

# The user's other settings stay behind: a database URL would send the benchmark's documents to a real store.
MODEL_SETTINGS = tuple(f"MEDSPAN_{name.upper()}" for name in ("device", "precision", *DEFAULT_BUNDLES))
_MEDSPAN = str(Path(sysconfig.get_path("scripts")) / "medspan")
# A first start downloads and builds the models.
_PATIENCE_SECONDS = 900


def answer_body(
    question: LabelledQuestion, kind: str, collection: str | None = None, min_score: float | None = 0.0
) -> dict[str, Any]:
    """From the collection, or else the question's own passages. `min_score` None is the default threshold."""
    passages = [{"id": passage.id, "text": passage.text} for passage in question.passages]
    source = {"collection": collection} if collection else {"passages": passages}
    threshold = {} if min_score is None else {"min_score": min_score}
    return {"question": question.text, "type": kind, "top_k": BIOASQ_RANKS, **source, **threshold}


@dataclass(frozen=True, slots=True)
class Server:
    client: httpx.Client
    pid: int
    start_seconds: float

    def post(self, path: str, body: dict[str, Any]) -> Any:
        response = self.client.post(path, json=body)
        if response.is_error:
            raise Unavailable("request_failed", f"POST {path} returned {response.status_code}: {response.text}")
        return response.json()

    def ask(
        self, question: LabelledQuestion, kind: str, collection: str | None = None, min_score: float | None = 0.0
    ) -> Any:
        return self.post("/answer", answer_body(question, kind, collection, min_score))

    def answers(
        self, question: LabelledQuestion, collection: str | None = None, min_score: float | None = 0.0
    ) -> list[dict[str, Any]]:
        return self.ask(question, "factoid", collection, min_score)["answers"]

    def ranked(self, question: LabelledQuestion, collection: str | None = None) -> list[str]:
        return [answer["text"] for answer in self.answers(question, collection)]

    def cpu_seconds(self) -> dict[str, float]:
        """By thread. Linux only, like the two below."""
        files = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return {file.parent.name: int(file.read_text().split()[0]) / 1e9 for file in files}

    def megabytes(self) -> float:
        return self._memory("VmRSS")

    def peak_megabytes(self) -> float:
        """`getrusage` won't do: a child inherits the peak of the process that started it."""
        return self._memory("VmHWM")

    def _memory(self, field: str) -> float:
        (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return int(kibibytes) * 1024 / 1e6


@contextmanager
def serve(data_dir: Path, until: str = "/ready", **settings: str) -> Iterator[Server]:
    """Yields once `until` gives a 200. `settings` are `MEDSPAN_*` variables, such as `precision="fp32"`."""
    port = free_port()
    command = [_MEDSPAN, "serve", "--host", "127.0.0.1", "--port", str(port)]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=_PATIENCE_SECONDS, trust_env=False) as client,
    ):
        started = time.perf_counter()
        process = subprocess.Popen(command, env=_environment(data_dir, settings), stdout=log, stderr=log)
        try:
            if not _becomes_ready(client, process, until):
                log.seek(0)
                raise Unavailable("server_failed", f"`medspan serve` did not become ready:\n{log.read()[-2000:]}")
            yield Server(client, process.pid, time.perf_counter() - started)
        finally:
            process.terminate()
            process.wait()


def medspan(data_dir: Path, *arguments: str | Path, **settings: str) -> str:
    """Runs a command to its end and returns what it printed."""
    command = [_MEDSPAN, *arguments]
    environment = _environment(data_dir, settings)
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def launch(data_dir: Path, *arguments: str | Path, **settings: str) -> subprocess.Popen[bytes]:
    """Starts a command, and drops what it prints."""
    quiet = subprocess.DEVNULL
    return subprocess.Popen([_MEDSPAN, *arguments], env=_environment(data_dir, settings), stdout=quiet, stderr=quiet)


def _environment(data_dir: Path, settings: dict[str, str]) -> dict[str, str]:
    kept = (*MODEL_SETTINGS, "MEDSPAN_CACHE_DIR")
    inherited = {name: value for name, value in os.environ.items() if name in kept or not name.startswith("MEDSPAN_")}
    chosen = {f"MEDSPAN_{name.upper()}": value for name, value in settings.items()}
    return inherited | chosen | {"MEDSPAN_DATA_DIR": str(data_dir)}


def _becomes_ready(client: httpx.Client, process: subprocess.Popen[bytes], path: str) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if client.get(path).is_success:
                return True
        time.sleep(0.02)
    return False
