"""Labelled questions from BioASQ, PubMedQA, SQuAD and MRQA files, plain or gzipped, and from tables of pairs."""

import gzip
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast, get_args

from app.answering.records import Kind
from app.corpus.documents import Document
from app.errors import InvalidInput, NotFound
from app.evaluation import pair_tables
from app.evaluation.bioasq import Record, Snippet, cited_pmids, placed_snippets, pmid_of, strings_in, text_field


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
    snippets: tuple[Snippet, ...] = ()

    @property
    def synonyms(self) -> tuple[str, ...]:
        return tuple(synonym for group in self.answers for synonym in group)


def read_labelled(path: Path) -> list[LabelledQuestion]:
    records = read_records(path)
    try:
        return [question for record in records for question in _questions(record)]
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else str(error)
        raise InvalidInput(
            "invalid_dataset", f"{path} is not a valid BioASQ, PubMedQA, SQuAD or MRQA file: {cause}."
        ) from error


def read_records(path: Path) -> list[Record]:
    """One JSON value, or MRQA's one a line."""
    if not path.is_file():
        raise NotFound("file_not_found", f"{path} is not a file. Name a BioASQ, PubMedQA, SQuAD or MRQA file.")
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
    elif (
        isinstance(record, dict)
        and record
        and all(isinstance(each, dict) and "QUESTION" in each for each in record.values())
    ):
        yield from (_pubmedqa_question(pmid, each) for pmid, each in record.items())
    elif "header" not in record:
        raise ValueError('it has no "questions" (BioASQ), "data" (SQuAD) or "qas" (MRQA)')


def _bioasq_question(record: Record) -> LabelledQuestion:
    kind = cast(Kind, text_field(record, "type").strip().lower())
    if kind not in get_args(Kind):
        raise ValueError(f"question {record.get('id')} has the type {kind!r}, not {', '.join(get_args(Kind))}")
    snippets = [snippet for snippet in record.get("snippets") or () if text_field(snippet, "text").strip()]
    return LabelledQuestion(
        id=str(record["id"]),
        text=text_field(record, "body").strip(),
        kind=kind,
        passages=tuple(_snippet(snippet, number) for number, snippet in enumerate(snippets, 1)),
        answers=_exact_answers(kind, record.get("exact_answer")),
        ideal_answers=strings_in(record.get("ideal_answer")),
        pmids=cited_pmids(record),
        snippets=placed_snippets(record),
    )


def _snippet(snippet: Record, number: int) -> Document:
    if pmid := pmid_of(snippet.get("document") or ""):
        return Document(f"{pmid}#{number}", snippet["text"], metadata={"pmid": pmid})
    return Document(f"snippet#{number}", snippet["text"])


def _exact_answers(kind: Kind, value: Any) -> tuple[tuple[str, ...], ...]:
    if kind == "summary":
        return ()
    # A factoid has one answer however it is nested, so all of its strings are synonyms.
    items = value if kind == "list" and isinstance(value, list) else [value]
    groups = filter(None, map(strings_in, items))
    return tuple(tuple(map(str.lower, group)) if kind == "yesno" else group for group in groups)


def _pubmedqa_question(pmid: str, record: Record) -> LabelledQuestion:
    """A question whose answer is "maybe" has no label, as BioASQ's rules know only yes and no."""
    decision = str(record.get("final_decision")).strip().lower()
    return LabelledQuestion(
        id=pmid,
        text=text_field(record, "QUESTION").strip(),
        kind="yesno",
        passages=(Document(pmid, " ".join(strings_in(record["CONTEXTS"])), metadata={"pmid": pmid}),),
        answers=((decision,),) if decision in ("yes", "no") else (),
        pmids=(pmid,),
    )


def _paragraph_questions(paragraph: Record) -> Iterator[LabelledQuestion]:
    passages = (Document("context", text_field(paragraph, "context")),)
    for record in paragraph["qas"]:
        # SQuAD's answers are objects and MRQA's are strings.
        given = [answer["text"] if isinstance(answer, dict) else answer for answer in record.get("answers") or ()]
        unanswerable = bool(record.get("is_impossible"))
        synonyms = () if unanswerable else strings_in(given)
        yield LabelledQuestion(
            id=str(record["qid"] if "qid" in record else record["id"]),
            text=text_field(record, "question").strip(),
            kind="factoid",
            passages=passages,
            answers=(synonyms,) if synonyms else (),
            unanswerable=unanswerable,
        )
