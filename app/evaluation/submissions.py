"""BioASQ submissions: written from predictions, and read back as predictions."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from app.corpus.documents import Document
from app.errors import InvalidInput
from app.evaluation.bioasq import Record, address_of, cited_pmids, placed_snippets, strings_in
from app.evaluation.datasets import LabelledQuestion, read_records
from app.evaluation.metrics import BIOASQ_RANKS
from app.evaluation.scoring import Prediction

MOST_ENTRIES = {"factoid": BIOASQ_RANKS, "list": 100}
LONGEST_ENTRY = 100
MOST_IDEAL_WORDS = 200
# A submission must say yes or no, and about three gold answers in four are yes.
_WITHOUT_EVIDENCE = "yes"
_LONGEST_ABSTRACT = 10_000


def entries(kind: str, texts: Iterable[str]) -> tuple[str, ...]:
    """Within BioASQ's limits. Its evaluator ignores case, and counts a repeat as a mistake."""
    distinct: dict[str, str] = {}
    for text in texts:
        if kind != "list" or len(text) <= LONGEST_ENTRY:
            distinct.setdefault(text.lower(), text)
    return tuple(distinct.values())[: MOST_ENTRIES.get(kind)]


def ideal_answer(sentences: Iterable[str]) -> str:
    """One paragraph of whole sentences within the limit. Only a first sentence that passes it alone is cut."""
    words: list[str] = []
    for more in map(str.split, map(_closed, sentences)):
        if not words or len(words) + len(more) <= MOST_IDEAL_WORDS:
            words += more
    return " ".join(words[:MOST_IDEAL_WORDS])


def _closed(sentence: str) -> str:
    """Snippets often stop short of their full stop, and BioASQ's experts also mark readability."""
    sentence = sentence.rstrip()
    return f"{sentence}." if sentence[-1:].isalnum() or sentence.endswith((")", "]", "%")) else sentence


def as_in_pubmed(document: Document) -> Document:
    """The title and the abstract alone, laid out as BioASQ counts offsets: one paragraph, with `LABEL: ` headings."""
    paragraphs = []
    is_full_text = len(document.text) > _LONGEST_ABSTRACT or any(part.page for part in document.parts)
    is_marked = any((part.section or "").lower().startswith("abstract") for part in document.parts[:1])
    for paragraph in re.finditer(r"(?:[^\n]+|\n(?!\n))+", document.text):
        text, part = paragraph[0].strip("\n"), document.part_at(paragraph.end() - 1)
        headings = ((part and part.section) or "").split(" > ")
        if not (headings[0].lower() == "abstract" if is_marked else not is_full_text):
            break
        if text and text != headings[0]:
            paragraphs.append(f"{text.upper().removesuffix(':')}:" if text == headings[-1] else text)
    return Document(document.id, " ".join(paragraphs), document.title, document.metadata)


def submitted(question: LabelledQuestion, prediction: Prediction) -> Record:
    record: Record = {"id": question.id, "type": question.kind, "body": question.text}
    if prediction.pmids is not None:
        record["documents"] = [address_of(pmid) for pmid in prediction.pmids]
        record["snippets"] = [snippet.record() for snippet in prediction.snippets or ()]
    if question.kind == "yesno":
        record["exact_answer"] = prediction.chosen or _WITHOUT_EVIDENCE
    elif question.kind != "summary":
        record["exact_answer"] = [[text] for text in prediction.ranked or ()]
    return record | {"ideal_answer": prediction.ideal or ""}


class Submission:
    """Only the parts that it attempts for some question are scored, so one for a single phase will do."""

    def __init__(self, path: Path) -> None:
        try:
            records = {str(each["id"]): each for whole in read_records(path) for each in whole["questions"]}
            self._attempted = {field for each in records.values() for field, value in each.items() if value}
            self.predictions = {key: self._prediction(record) for key, record in records.items()}
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            cause = f"the field {error} is missing" if isinstance(error, KeyError) else str(error)
            raise InvalidInput("invalid_submission", f"{path} is not a BioASQ submission: {cause}.") from error
        if self._attempted.isdisjoint(("exact_answer", "ideal_answer", "documents", "snippets")):
            raise InvalidInput("invalid_submission", f"{path} has no answers, documents or snippets to score.")

    def predict(self, question: LabelledQuestion, _may_decline: bool) -> Prediction:
        return self.predictions.get(question.id) or self._prediction({})

    def _prediction(self, record: Record) -> Prediction:
        exact: Any = record.get("exact_answer")
        # Only the first string of an entry counts.
        ranked = tuple(
            text for entry in (exact if isinstance(exact, list) else [exact]) for text in strings_in(entry)[:1]
        )
        return Prediction(
            ranked if "exact_answer" in self._attempted else None,
            "".join(ranked[:1]),
            ideal="".join(strings_in(record.get("ideal_answer"))[:1]) if "ideal_answer" in self._attempted else None,
            pmids=cited_pmids(record) if "documents" in self._attempted else None,
            snippets=placed_snippets(record) if "snippets" in self._attempted else None,
        )
