"""Labelled questions from BioASQ, SQuAD 1.1 and 2.0, and MRQA files, plain or gzipped, and from tables of pairs."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast, get_args

from app.corpus.documents import Document
from app.errors import InvalidInput, NotFound
from app.evaluation import pair_tables

Kind = Literal["factoid", "list", "yesno", "summary"]
Record = dict[str, Any]

_PUBMED_ADDRESS = re.compile(r"(?:^|pubmed[^/]*/)(\d+)/?$")


@dataclass(frozen=True, slots=True)
class LabelledQuestion:
    """`answers` holds groups of synonyms: one group for a factoid or yes/no question, one per item for a list.

    It is empty when the passages hold no answer (`unanswerable`), for a summary, and when the file has no labels.
    """

    id: str
    text: str
    kind: Kind
    passages: tuple[Document, ...]
    answers: tuple[tuple[str, ...], ...] = ()
    ideal_answers: tuple[str, ...] = ()
    pmids: tuple[str, ...] = ()
    unanswerable: bool = False

    @property
    def synonyms(self) -> tuple[str, ...]:
        return tuple(synonym for group in self.answers for synonym in group)


def read_labelled(path: Path) -> list[LabelledQuestion]:
    records = _read_records(path)
    try:
        return [question for record in records for question in _questions(record)]
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else str(error)
        raise InvalidInput("invalid_dataset", f"{path} is not a valid BioASQ, SQuAD or MRQA file: {cause}.") from error


def _read_records(path: Path) -> list[Record]:
    """One JSON value, or MRQA's one a line."""
    if not path.is_file():
        raise NotFound("file_not_found", f"{path} is not a file. Name a BioASQ, SQuAD or MRQA file.")
    if path.suffix.lower() in pair_tables.SUFFIXES:
        return list(pair_tables.reviewed_pairs(path))
    try:
        data = path.read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        try:
            return [json.loads(data)]
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
        return [_json_line(line, number) for number, line in enumerate(data.splitlines(), 1) if line.strip()]
    except (ValueError, EOFError, RecursionError, gzip.BadGzipFile, zlib.error) as error:
        raise InvalidInput("invalid_dataset", f"{path} is not readable as JSON or JSON Lines: {error}.") from error


def _json_line(line: bytes, number: int) -> Record:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg}: line {number} column {error.colno}") from error


def _questions(record: Record) -> Iterator[LabelledQuestion]:
    if "questions" in record:
        yield from map(_bioasq_question, record["questions"])
    elif "data" in record:
        for article in record["data"]:
            for paragraph in article["paragraphs"]:
                yield from _paragraph_questions(paragraph)
    elif "qas" in record:
        yield from _paragraph_questions(record)
    elif all(field in record for field in ("question", "answer", "context")):
        yield from _paragraph_questions(record | {"qas": [record | {"answers": [record["answer"]]}]})
    elif "header" not in record:
        raise ValueError('it has no "questions" (BioASQ), "data" (SQuAD) or "qas" (MRQA)')


def _bioasq_question(record: Record) -> LabelledQuestion:
    kind = cast(Kind, _text(record, "type").strip().lower())
    if kind not in get_args(Kind):
        raise ValueError(f"question {record.get('id')} has the type {kind!r}, not {', '.join(get_args(Kind))}")
    snippets = [snippet for snippet in record.get("snippets") or () if _text(snippet, "text").strip()]
    cited = [_pmid(address) for address in record.get("documents") or ()]
    return LabelledQuestion(
        id=str(record["id"]),
        text=_text(record, "body").strip(),
        kind=kind,
        passages=tuple(_snippet(snippet, number) for number, snippet in enumerate(snippets, 1)),
        answers=_exact_answers(kind, record.get("exact_answer")),
        ideal_answers=_strings(record.get("ideal_answer")),
        pmids=tuple(dict.fromkeys(filter(None, cited))),
    )


def _snippet(snippet: Record, number: int) -> Document:
    if pmid := _pmid(snippet.get("document") or ""):
        return Document(f"{pmid}#{number}", snippet["text"], metadata={"pmid": pmid})
    return Document(f"snippet#{number}", snippet["text"])


def _pmid(address: str) -> str | None:
    match = _PUBMED_ADDRESS.search(str(address).strip())
    return match[1] if match else None


def _exact_answers(kind: Kind, value: Any) -> tuple[tuple[str, ...], ...]:
    if kind == "summary":
        return ()
    # A factoid has one answer however it is nested, so all of its strings are synonyms.
    items = value if kind == "list" and isinstance(value, list) else [value]
    groups = filter(None, map(_strings, items))
    return tuple(tuple(map(str.lower, group)) if kind == "yesno" else group for group in groups)


def _text(record: Record, field: str) -> str:
    if not isinstance(value := record[field], str):
        raise ValueError(f"the field {field!r} holds {json.dumps(value)[:40]}, not a string")
    return value


def _strings(value: Any) -> tuple[str, ...]:
    """The distinct non-blank strings in a string, a number or nested lists of them."""
    if isinstance(value, list):
        return tuple(dict.fromkeys(text for item in value for text in _strings(item)))
    if isinstance(value, dict):
        raise ValueError("an answer is an object, not a string or a list of strings")
    return (text,) if value is not None and (text := str(value).strip()) else ()


def _paragraph_questions(paragraph: Record) -> Iterator[LabelledQuestion]:
    passages = (Document("context", _text(paragraph, "context")),)
    for record in paragraph["qas"]:
        # SQuAD's answers are objects and MRQA's are strings.
        given = [answer["text"] if isinstance(answer, dict) else answer for answer in record.get("answers") or ()]
        unanswerable = bool(record.get("is_impossible"))
        synonyms = () if unanswerable else _strings(given)
        yield LabelledQuestion(
            id=str(record["qid"] if "qid" in record else record["id"]),
            text=_text(record, "question").strip(),
            kind="factoid",
            passages=passages,
            answers=(synonyms,) if synonyms else (),
            unanswerable=unanswerable,
        )
