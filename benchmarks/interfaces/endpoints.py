"""Every endpoint, with the request that times it. They run in this order, and some use what an earlier one left."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from app.answering.records import Kind
from app.errors import Unavailable
from benchmarks.interfaces.inputs import COLLECTION_SIZE, TABLE_QUESTIONS, Inputs
from benchmarks.server import Server

_POLL_SECONDS = 0.02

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


def _answer(kind: Kind) -> Call:
    return Call(
        "POST /answer", f"abstracts given, {kind}", 5, lambda t: {"json": t.on_abstracts(kind) | {"type": kind}}, 7
    )


def _batch(turn: Turn) -> Request:
    return {"json": {"questions": [{"question": turn.inputs.question(20 + n).text} for n in range(turn.size)]}}


def _generate(turn: Turn) -> Request:
    return {"json": {"passages": [{"text": paper["text"]} for paper in turn.papers()]}}


def _table(turn: Turn) -> Request:
    return {"json": {"questions": TABLE_QUESTIONS, "limit": turn.size}}


def _table_of_the_last_paper(turn: Turn) -> Request:
    return {"json": {"questions": TABLE_QUESTIONS, "filters": {"ids": [max(turn.inputs.by_id)]}}}


def _upsert(turn: Turn) -> Request:
    return {"name": "posted", "json": {"documents": turn.papers()}}


def _one_paper(turn: Turn) -> Request:
    return {"id": turn.inputs.papers[-1 - turn.number].id}


def _upload(turn: Turn) -> Request:
    return {"name": "uploaded", "files": [("file", (xml.name, xml.read_bytes())) for xml in turn.inputs.xml.iterdir()]}


_COLLECTION, _PAPER = "/collections/{name}", "characters of a paper"
CALLS = [
    Call("POST /answer", request=lambda t: {"json": {"question": t.question()}}),
    _answer("factoid"),
    _answer("list"),
    _answer("yesno"),
    _answer("summary"),
    Call("POST /answer", _PAPER, 3000, lambda t: {"json": t.on_a_paper()}, 7),
    Call("POST /answer/batch", "questions", 5, _batch, 1),
    Call("POST /select", _PAPER, 3000, lambda t: {"json": t.on_a_paper()}, 7),
    Call("POST /extract", _PAPER, 3000, lambda t: {"json": t.on_a_paper()}, 3),
    Call("POST /rerank", f"{_PAPER}, a candidate in 150", 3000, lambda t: {"json": t.with_candidates()}, 3),
    Call("POST /retrieve", "hits", 100, lambda t: {"json": {"query": t.question(), "top_k": t.size}}),
    Call("POST /generate-qa", "abstracts", 1, _generate, 2),
    Call(f"POST {_COLLECTION}/qa-pairs", "abstracts", 1, lambda t: {"json": {"limit": t.size}}, 1),
    Call(
        f"POST {_COLLECTION}/evidence-tables", "abstracts stored, one asked", request=_table_of_the_last_paper, turns=1
    ),
    Call(f"POST {_COLLECTION}/evidence-tables", "rows", 10, _table, 1),
    Call("GET /jobs/{id}/result", "rows as xlsx", 10, lambda t: t.job("evidence-tables") | {"params": "format=xlsx"}),
    Call(f"POST {_COLLECTION}/imports", "abstracts as PubMed XML", request=_upload, turns=1),
    Call(
        f"POST {_COLLECTION}/pubmed-imports",
        "abstracts",
        200,
        lambda t: {"name": "fetched", "json": {"query": "any", "limit": t.size}},
        1,
    ),
    Call(f"POST {_COLLECTION}/documents", "abstracts", 200, _upsert, 3),
    Call(f"GET {_COLLECTION}/documents", "abstracts a page", 100, lambda t: {"params": {"limit": t.size}}),
    Call(f"GET {_COLLECTION}/documents/{{id}}", request=_one_paper),
    Call(f"GET {_COLLECTION}/export", turns=3),
    Call(f"GET {_COLLECTION}"),
    Call("GET /collections"),
    Call("GET /jobs"),
    Call("GET /jobs/{id}", request=lambda t: t.job("imports")),
    Call("DELETE /jobs/{id}", request=lambda t: t.job("imports")),
    Call("DELETE /jobs/{id}/result", "rows", 10, lambda t: t.job("evidence-tables"), 1),
    Call(f"DELETE {_COLLECTION}/documents/{{id}}", request=lambda t: _one_paper(t) | {"name": "uploaded"}),
    Call(f"DELETE {_COLLECTION}", request=lambda _: {"name": "uploaded"}, turns=1),
    *(Call(f"GET {path}") for path in ("/health", "/ready", "/metrics", "/models", "/", "/docs", "/openapi.json")),
]
