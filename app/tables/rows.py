"""Asks each question of each paper alone. A row is plain JSON, which is how a job stores it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from app.answering.pipeline import Answerer
from app.answering.records import Answer, Result, Span
from app.corpus.documents import Document, is_retracted
from app.corpus.filters import year_of
from app.inference.in_order import in_order
from app.tables.plan import Column, TablePlan
from app.tables.study.facts import plain_sentences
from app.tables.study.questions import Rule, rule_for
from app.text.terms import search_terms

Row = dict[str, Any]
Cell = dict[str, Any] | None

# The terminology tells these from other things reliably.
_CLEAR_CLASSES = ("drug", "medication", "disease", "disorder")
_ASKING_TERMS = frozenset(
    search_terms("summarise summarize summary describe explain study paper trial article main key")
)
_LEAST_ITEM_SCORE = 0.25


def fill(answerer: Answerer, plan: TablePlan, papers: Iterable[tuple[Document, float]]) -> Iterator[tuple[Row, float]]:
    rules = [rule_for(column.question) if column.type == "auto" else None for column in plan.questions]

    def row_of(paper: tuple[Document, float]) -> tuple[Row, float]:
        document, share = paper
        sentences = plain_sentences(document) if any(rules) else []
        cells = [
            _by_rule(rule, document, sentences, plan.min_score)
            if rule
            else _by_models(answerer, column, document, plan.min_score)
            for column, rule in zip(plan.questions, rules, strict=True)
        ]
        return _citation(document) | {"cells": cells}, share

    return in_order(row_of, papers)


def _by_rule(rule: Rule, document: Document, sentences: Sequence[Span], min_score: float | None) -> Cell:
    fact = rule.find(sentences) if rule.precision >= (min_score or 0) else None
    return _cell(fact.answer, rule.precision, [replace(fact.sentence, document=document)]) if fact else None


def _by_models(answerer: Answerer, column: Column, document: Document, min_score: float | None) -> Cell:
    result = answerer.answer(column.question, [document], 1, min_score, None if column.type == "auto" else column.type)
    answers = [answer for answer in result.answers if answer.evidence]
    if min_score is None:
        answers = [answer for answer in answers if not _is_a_guess(answer, result, column.question)]
    if not answers:
        return None
    evidence = answers[0].evidence if result.kind == "summary" else [answer.evidence[0] for answer in answers]
    text, score = "; ".join(answer.text for answer in answers), fmean(answer.score for answer in answers)
    return _cell(text, score, [each.context for each in evidence])


def _is_a_guess(answer: Answer, result: Result, question: str) -> bool:
    """A question put to every paper names no subject, so no paper looks off-topic and the threshold passes too much."""
    if result.kind == "summary":
        asked = set(search_terms(question)) - _ASKING_TERMS
        return bool(asked) and asked.isdisjoint(search_terms(answer.text))
    if result.kind != "factoid":
        return result.kind == "list" and answer.score < _LEAST_ITEM_SCORE
    is_of_another_class = answer.features.get("is_concept") and answer.features.get("semantic_group_match", 1) < 0.05
    wants_a_class = (result.expected.lexical or "").lower().removesuffix("s") in _CLEAR_CLASSES
    return all(each.margin <= 0 for each in answer.evidence) or bool(wants_a_class and is_of_another_class)


def _cell(answer: str, score: float, sentences: Sequence[Span]) -> Cell:
    distinct = {span.quote: span for span in sentences}.values()
    first, *more = (
        {"quote": span.quote, "field": span.field, "start": span.start, "end": span.end} for span in distinct
    )
    return {"answer": answer, "score": round(score, 3), **first, "more_quotes": more}


def _citation(document: Document) -> Row:
    """Metadata is free JSON, so nothing is assumed of its types."""
    metadata = document.metadata
    authors = metadata.get("authors") or []
    texts = {name: str(metadata[name]) if metadata.get(name) else None for name in ("journal", "doi", "pmid")}
    return {
        "document_id": document.id,
        "title": document.title,
        "authors": [str(author) for author in (authors if isinstance(authors, list | tuple) else [authors])],
        "year": year_of(document),
        **texts,
        "url": document.url,
        "retracted": is_retracted(metadata),
    }
