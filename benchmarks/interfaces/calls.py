"""How one endpoint is timed."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from app.answering.records import Kind
from app.errors import Unavailable
from benchmarks.interfaces.inputs import COLLECTION_SIZE, Inputs
from benchmarks.server import Server

_POLL_SECONDS = 0.05

# The path's parameters, and httpx's `json`, `params` or `files`.
Request = dict[str, Any]


@dataclass
class Turn:
    """What one request is made from. `jobs` has the ids that each route has given."""

    inputs: Inputs
    server: Server
    size: int = 0
    number: int = 0
    jobs: dict[str, list[str]] = field(default_factory=dict)

    def question(self, kind: Kind = "factoid") -> str:
        return self.inputs.question(self.number, kind).text

    def on_abstracts(self, kind: Kind = "factoid") -> dict[str, Any]:
        hits = self.server.post("/retrieve", {"query": self.question(kind), "top_k": self.size})["hits"]
        passages = [{"text": self.inputs.by_id[hit["document_id"]].text} for hit in hits]
        return {"question": self.question(kind), "passages": passages}

    def on_a_paper(self) -> dict[str, Any]:
        question, text = self.inputs.long_papers[self.number]
        return {"question": question, "passages": [{"text": text[: self.size]}]}

    def with_candidates(self) -> dict[str, Any]:
        asked = self.on_a_paper()
        return asked | self.server.post("/extract", asked | {"top_k": max(self.size // 150, 1)})

    def papers(self) -> list[dict[str, Any]]:
        return self.inputs.documents(self.size, self.number * self.size)

    def job(self, kind: str) -> Request:
        return {"id": self.jobs[f"POST /collections/{{name}}/{kind}"][-1]}


@dataclass(frozen=True)
class Call:
    route: str
    unit: str = "abstracts stored"
    size: int = COLLECTION_SIZE
    request: Callable[[Turn], Request] = lambda _: {}
    # With more than one, a further turn comes first and is not timed.
    turns: int = 15

    def seconds(self, turn: Turn, most_turns: int | None = None) -> float:
        turn.size, times = turn.inputs.scaled(self.size), []
        turns = min(self.turns, most_turns or self.turns)
        for turn.number in range(turns + (self.turns > 1)):
            times.append(self._send(turn, {"name": "default"} | self.request(turn)))
        return median(times[-turns:])

    def _send(self, turn: Turn, request: Request) -> float:
        method, path = self.route.split()
        options = {name: request[name] for name in ("json", "params", "files") if name in request}
        built = turn.server.client.build_request(method, path.format(**request), **options)
        started = time.perf_counter()
        response = turn.server.client.send(built).raise_for_status()
        if response.status_code == 202:
            turn.jobs.setdefault(self.route, []).append(response.json()["id"])
            wait_for_job(turn.server, response.json()["id"])
        return time.perf_counter() - started


def wait_for_job(server: Server, job_id: str) -> None:
    while (job := server.client.get(f"/jobs/{job_id}").json())["status"] in ("queued", "running"):
        time.sleep(_POLL_SECONDS)
    if job["status"] != "succeeded":
        raise Unavailable("job_failed", f"The {job['kind']} job ended with {job['error']}.")
