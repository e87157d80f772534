"""Unanswerable questions made from answerable ones, with text that is still on topic."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from rank_bm25 import BM25Plus

from app.evaluation.datasets import LabelledQuestion
from app.text.spelling import spelling_key
from app.text.terminology import Concept, Terminology
from app.text.terms import search_terms

# UMLS semantic types: diseases, tumours, malformations and mental disorders; small molecules and antibodies.
_TYPES = {"disease": {"T047", "T191", "T019", "T048"}, "drug": {"T109", "T129"}}
# These name what a question asks for, not what it is about.
_CLASS_NAME = re.compile(
    r"(?:(?:monoclonal |auto)?antibod(?:y|ie)|antigen|cancer|chemokine|cytokine|immunoglobulin|infection|lipid|"
    r"malignanc(?:y|ie)|neoplasm|steroid|sugar|tumou?r|vaccine|(?:rare|genetic) (?:disease|disorder))s?",
    re.IGNORECASE,
)
_ALIAS = re.compile(r"\s*\([^()]*\)")


def swap_snippets(questions: Sequence[LabelledQuestion]) -> list[LabelledQuestion]:
    """Each question with the snippets of the most similar other one (by BM25) that doesn't hold its answer."""
    terms = [search_terms(question.text) for question in questions]
    if not any(terms):
        return []
    index = BM25Plus(terms)
    texts = [_text_of(question) for question in questions]
    swapped = []
    for question, own_terms in zip(questions, terms, strict=True):
        for place in np.argsort(-index.get_scores(own_terms), kind="stable"):
            other = questions[place]
            is_duplicate = set(terms[place]) == set(own_terms) or _same_answer(question, other)
            if other.passages and not is_duplicate and not _mentions(texts[place], question.synonyms):
                swapped.append(replace(_unanswerable(question, "snippets"), passages=other.passages))
                break
    return swapped


@dataclass(frozen=True, slots=True)
class _Entity:
    name: str
    group: str
    concepts: frozenset[Concept]
    start: int
    end: int


def swap_entities(
    questions: Sequence[LabelledQuestion], terminology: Terminology, seed: int = 0
) -> list[LabelledQuestion]:
    """Each question that is about a known drug, gene or disease, asked about another that its snippets never mention.

    The replacements are the other questions' subjects, so that they are as plausible as the originals.
    """
    found = [_entities(question.text, terminology) for question in questions]
    frequency = Counter(entity.concepts for entities in found for entity in entities)
    subjects = []
    for question, entities in zip(questions, found, strict=True):
        text = _text_of(question)
        mentioned = {concept for mention in terminology.find(text) for concept in mention.concepts}
        if supported := [each for each in entities if each.concepts & mentioned and _is_sole(each, entities, question)]:
            # The rarest is the most specific: the drug, rather than the common disease that it treats.
            subject = min(supported, key=lambda entity: frequency[entity.concepts])
            subjects.append((question, subject, mentioned.union(*(entity.concepts for entity in entities))))

    generator = random.Random(seed)
    pool = list({subject.concepts: subject for _, subject, _ in subjects}.values())
    swapped = []
    for question, subject, mentioned in subjects:
        # Run together, the text also shows a name inside a longer one, which longest-match lookup hides.
        letters = spelling_key(f"{question.text} {_text_of(question)}")
        others = [other for other in pool if other.group == subject.group and not other.concepts & mentioned]
        generator.shuffle(others)
        if other := next((other for other in others if spelling_key(other.name) not in letters), None):
            text = _renamed(question.text, subject, other.name, terminology)
            swapped.append(replace(_unanswerable(question, "entity"), text=text))
    return swapped


def _entities(text: str, terminology: Terminology) -> list[_Entity]:
    entities = []
    for mention in terminology.find(text):
        name = text[mention.start : mention.end]
        if (group := _group(mention.concepts[0])) and not _CLASS_NAME.fullmatch(name):
            entities.append(_Entity(name, group, frozenset(mention.concepts), mention.start, mention.end))
    return entities


def _group(concept: Concept) -> str | None:
    if concept.source == "HGNC":
        return "gene"
    return next((group for group, types in _TYPES.items() if types.intersection(concept.types)), None)


def _is_sole(entity: _Entity, entities: Sequence[_Entity], question: LabelledQuestion) -> bool:
    """An alias, half of a compound or one of several drugs can be swapped and leave the question's answer intact."""
    before, after = question.text[: entity.start], question.text[entity.end :]
    has_peer = any(other.group == entity.group and not other.concepts & entity.concepts for other in entities)
    return not (has_peer or before.endswith(("(", "-", "/")) or after.startswith(("-", "/")))


def _renamed(text: str, subject: _Entity, name: str, terminology: Terminology) -> str:
    """Every name of the subject goes, and so does an alias in brackets after one."""
    pieces, position = [], 0
    for entity in _entities(text, terminology):
        if entity.concepts & subject.concepts and entity.start >= position:
            pieces += [text[position : entity.start], name]
            alias = _ALIAS.match(text, entity.end)
            position = alias.end() if alias else entity.end
    return "".join([*pieces, text[position:]])


def _unanswerable(question: LabelledQuestion, swap: str) -> LabelledQuestion:
    return replace(question, id=f"{question.id}/{swap}", answers=(), ideal_answers=(), pmids=(), unanswerable=True)


def _text_of(question: LabelledQuestion) -> str:
    return "\n\n".join(passage.text for passage in question.passages)


def _same_answer(one: LabelledQuestion, other: LabelledQuestion) -> bool:
    return not set(map(spelling_key, one.synonyms)).isdisjoint(map(spelling_key, other.synonyms))


def _mentions(text: str, phrases: Iterable[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE) for phrase in phrases)
