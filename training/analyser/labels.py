"""Labelled questions for the analyser: TREC's and BioMedLAT's own labels, and labels read off BioASQ's gold answers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from app.answering.answer_class import answer_class
from app.answering.question_phrases import parse_question
from app.answering.question_words import QUANTITIES
from app.evaluation.datasets import LabelledQuestion
from app.text.abbreviations import find_abbreviations
from app.text.spelling import spelling_key, without_article
from app.text.terminology import Terminology
from training.files import json_lines
from training.terminology.semantic_types import groups_of

_TREC_CLASSES = {
    "ABBR": "abbreviation",
    "DESC": "description",
    "ENTY": "entity",
    "HUM": "human",
    "LOC": "location",
    "NUM": "numeric",
}
_GROUP_OF_CLASS = {"human": "LIVB", "location": "GEOG", "numeric": "CONC"}
_ASKS_FOR_GENE = re.compile(r"gene|loc(?:us|i)\b|mutation|allele|RNA|polymorphism|variant")
_ASKS_FOR_EXPANSION = re.compile(r"stands? for|acronym|abbreviat")
_LONGEST_NAME = 8


@dataclass(frozen=True, slots=True)
class Example:
    """Any of `labels` is right."""

    question: str
    labels: tuple[str, ...]


def read_trec(path: Path) -> list[Example]:
    rows = (line.split(" ", 1) for line in path.read_text(encoding="latin-1").splitlines() if line)
    return list({text: Example(text, (_TREC_CLASSES[label.split(":")[0]],)) for label, text in rows}.values())


def read_biomedlat(path: Path, held_out: Iterable[LabelledQuestion]) -> tuple[list[Example], list[Example]]:
    """The questions not in `held_out` with their semantic groups, and half of them with their head words."""
    left_out = {key for question in held_out for key in (question.id, spelling_key(question.text))}
    groups, heads = [], []
    for record in json_lines(path):
        if left_out.isdisjoint([record["id"], spelling_key(record["question"])]):
            marked = record["annotations"]
            groups.append(Example(record["question"], tuple(groups_of(mark["type"] for mark in marked))))
            if int(record["id"], 16) % 2:  # the lexical-type rules were written against the even ids
                heads.append(Example(record["question"], tuple(mark["headword"] for mark in marked)))
    return groups, heads


def coarse_examples(questions: Iterable[LabelledQuestion], terminology: Terminology) -> list[Example]:
    labelled = ((question.text, _coarse_class(question, terminology)) for question in questions)
    return [Example(text, (label,)) for text, label in labelled if label]


def group_examples(questions: Iterable[LabelledQuestion], terminology: Terminology) -> list[Example]:
    labelled = ((q.text, _groups(q, terminology)) for q in questions if q.kind in ("factoid", "list"))
    return [Example(text, groups) for text, groups in labelled if groups]


def quantity_examples() -> list[Example]:
    """Model-written: TREC asks for few of the quantities that medicine does."""
    templates = ("What {} of the drug causes it?", "What is the {} of the drug?")
    return [Example(template.format(word), ("numeric",)) for word in sorted(QUANTITIES) for template in templates]


def open_domain_groups(trec: Iterable[Example]) -> list[Example]:
    """BioASQ seldom asks for a person or a place."""
    return [Example(e.question, (_GROUP_OF_CLASS[e.labels[0]],)) for e in trec if e.labels[0] in _GROUP_OF_CLASS]


def _coarse_class(question: LabelledQuestion, terminology: Terminology) -> str | None:
    """None where TREC's own examples know better: "where", "why", "who" and quantities."""
    parsed = parse_question(question.text)
    asking = parsed.asking
    if _ASKS_FOR_EXPANSION.search(question.text):
        return "abbreviation"
    if asking in ("where", "why", "who", "when"):
        return None
    if parsed.phrase[-1:] and parsed.phrase[-1] in QUANTITIES and parsed.link != "do":
        return None
    if question.kind in ("summary", "yesno"):
        # Many summary questions ask for a thing or a number and merely answer in a sentence.
        return "description" if asking not in ("which", "how many", "list") else None
    classes = {answer_class(answer, terminology) for answer in question.synonyms}
    if question.kind == "factoid" and "numeric" in classes:
        return "numeric"
    if classes == {"location"}:
        return "location"
    return "entity" if classes - {"description", "numeric"} and not asking.startswith("how") else None


def _groups(question: LabelledQuestion, terminology: Terminology) -> tuple[str, ...]:
    """The groups that most gold answers have."""
    votes = [group for answer in question.synonyms for group in _answer_groups(answer, terminology)]
    most = max(map(votes.count, votes), default=0)
    groups = {group for group in votes if votes.count(group) == most}
    if {"GENE", "CHEM"} <= groups:  # a gene and its protein share their names, so only the question tells which
        groups.remove("CHEM" if _ASKS_FOR_GENE.search(" ".join(parse_question(question.text).phrase)) else "GENE")
    return tuple(sorted(groups))


def _answer_groups(answer: str, terminology: Terminology) -> set[str]:
    if answer_class(answer, terminology) == "numeric":
        return {"CONC"}
    answer = next((found.long for found in find_abbreviations(answer)), without_article(answer)).rstrip(". ")
    concepts = terminology.lookup(answer)
    if not concepts and len(answer.split()) <= _LONGEST_NAME:
        head = re.split(r" (?:of|in|with|for|by|to) ", answer)[0]
        concepts = next((found.concepts for found in terminology.find(head) if found.end == len(head)), ())
    return {group for concept in concepts for group in concept.groups}
