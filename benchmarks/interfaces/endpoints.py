"""Every endpoint, with the request that times it. They run in this order, and some use what an earlier one left."""

from app.answering.records import Kind
from benchmarks.interfaces.calls import Call, Request, Turn
from benchmarks.interfaces.inputs import TABLE_QUESTIONS


def _answer(kind: Kind) -> Call:
    def request(turn: Turn) -> Request:
        return {"json": turn.on_abstracts(kind) | {"type": kind}}

    return Call("POST /answer", f"abstracts given, {kind}", 5, request, 7)


def _batch(turn: Turn) -> Request:
    return {"json": {"questions": [{"question": turn.inputs.question(20 + n).text} for n in range(turn.size)]}}


def _generate(turn: Turn) -> Request:
    return {"json": {"passages": [{"text": paper["text"]} for paper in turn.papers()]}}


def _table(turn: Turn) -> Request:
    return {"json": {"questions": TABLE_QUESTIONS, "limit": turn.size}}


def _one_row(turn: Turn) -> Request:
    return {"json": {"questions": TABLE_QUESTIONS, "filters": {"ids": [max(turn.inputs.by_id)]}}}


def _fetch(turn: Turn) -> Request:
    return {"name": "fetched", "json": {"query": "any", "limit": turn.size}}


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
    Call("POST /generate-qa", "abstracts", 2, _generate, 2),
    Call(f"POST {_COLLECTION}/qa-pairs", "abstracts", 2, lambda t: {"json": {"limit": t.size}}, 1),
    Call(f"POST {_COLLECTION}/evidence-tables", "abstracts, filtered to one", request=_one_row, turns=1),
    Call(f"POST {_COLLECTION}/evidence-tables", "rows", 10, _table, 1),
    Call("GET /jobs/{id}/result", "rows as xlsx", 10, lambda t: t.job("evidence-tables") | {"params": "format=xlsx"}),
    Call(f"POST {_COLLECTION}/imports", "abstracts as PubMed XML", request=_upload, turns=1),
    Call(f"POST {_COLLECTION}/pubmed-imports", "abstracts", 200, _fetch, 1),
    Call(f"POST {_COLLECTION}/documents", "abstracts", 200, _upsert, 3),
    Call(f"GET {_COLLECTION}/documents", "abstracts a page", 100, lambda t: {"params": {"limit": t.size}}),
    Call(f"GET {_COLLECTION}/documents/{{id}}", request=_one_paper),
    Call(f"GET {_COLLECTION}/export", turns=3),
    Call(f"GET {_COLLECTION}"),
    Call("GET /collections"),
    Call("GET /jobs"),
    Call("GET /jobs/{id}", request=lambda t: t.job("imports")),
    Call("DELETE /jobs/{id}", "abstracts stored, the job finished", request=lambda t: t.job("imports")),
    Call("DELETE /jobs/{id}/result", "rows", 10, lambda t: t.job("evidence-tables"), 1),
    Call(f"DELETE {_COLLECTION}/documents/{{id}}", request=lambda t: _one_paper(t) | {"name": "uploaded"}),
    Call(f"DELETE {_COLLECTION}", request=lambda _: {"name": "uploaded"}, turns=1),
    *(Call(f"GET {path}") for path in ("/health", "/ready", "/metrics", "/models", "/", "/docs", "/openapi.json")),
]
