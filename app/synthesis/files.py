"""Pairs as SQuAD JSON, JSON Lines or CSV, a document at a time. `read_labelled` reads all three back."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from app.evaluation.pair_tables import BYTE_ORDER_MARK, csv_lines
from app.synthesis.records import Harvest

_CSV_COLUMNS = ("keep", "question", "answer", "context", "document_id", "start", "end", "score", "id")


def rows_of(harvest: Harvest) -> list[dict[str, Any]]:
    """`start` and `end` count into the document's text, and `answer_start` into `context`.

    Ids count the pairs, since two questions may have the same answer.
    """
    return [
        {
            "id": f"{harvest.document.id}#{number}",
            "question": pair.question,
            "answer": pair.answer.quote,
            "context": pair.context.quote,
            "answer_start": pair.answer.start - pair.context.start,
            "document_id": harvest.document.id,
            "start": pair.answer.start,
            "end": pair.answer.end,
            "score": round(pair.score, 4),
        }
        for number, pair in enumerate(harvest.pairs, 1)
    ]


def _squad(harvests: Iterable[Harvest]) -> Iterator[str]:
    yield '{"version": "1.1", "data": ['
    for number, harvest in enumerate(each for each in harvests if each.pairs):
        by_context: dict[str, list[dict[str, Any]]] = {}
        for row in rows_of(harvest):
            answers = [{"text": row["answer"], "answer_start": row["answer_start"]}]
            asked = {"id": row["id"], "question": row["question"], "answers": answers, "score": row["score"]}
            by_context.setdefault(row["context"], []).append(asked)
        document = harvest.document
        paragraphs = [{"context": text, "document_id": document.id, "qas": qas} for text, qas in by_context.items()]
        yield (
            ("," if number else "")
            + "\n"
            + json.dumps({"title": document.title or document.id, "paragraphs": paragraphs})
        )
    yield "\n]}\n"


def _json_lines(harvests: Iterable[Harvest]) -> Iterator[str]:
    return ("".join(json.dumps(row) + "\n" for row in rows_of(harvest)) for harvest in harvests)


def _csv(harvests: Iterable[Harvest]) -> Iterator[str]:
    yield BYTE_ORDER_MARK + ",".join(_CSV_COLUMNS) + "\r\n"
    for harvest in harvests:
        rows = (row | {"keep": "yes"} for row in rows_of(harvest))
        yield csv_lines([row[name] for name in _CSV_COLUMNS] for row in rows)


@dataclass(frozen=True)
class Format:
    media_type: str
    pieces: Callable[[Iterable[Harvest]], Iterator[str]]


FORMATS: dict[str, Format] = {
    "json": Format("application/json", _squad),
    "jsonl": Format("application/x-ndjson", _json_lines),
    "csv": Format("text/csv", _csv),
}
