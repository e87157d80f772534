"""Which documents are about the question's subject. It matters to answers that gather from many of them."""

from collections import Counter
from dataclasses import replace

from app.answering.kinds.phrasing import topic_of
from app.answering.records import Selection
from app.answering.term_table import TermTable
from app.text.terms import search_terms

_SENTENCES_WEIGHED = 300
_LEAST_COVERAGE = 0.3
_LONGEST_SNIPPET = 3
_COVERAGE_TO_REPLACE_RETRACTED = 0.7


def subject_coverage(selection: Selection, table: TermTable) -> dict[int, float]:
    """By each document's rank: how much of the question's rare words it holds, where the one with most has 1."""
    asked = sorted(set(search_terms(selection.question)) - set(search_terms(selection.expected.lexical or "")))
    weights = dict(zip(asked, (table.rarity(asked) ** 2).tolist(), strict=True))
    held: dict[int, set[str]] = {}
    for sentence in selection.sentences[:_SENTENCES_WEIGHED]:
        held.setdefault(sentence.document_rank, set()).update(weights.keys() & search_terms(sentence.text))
    totals = {rank: sum(weights[term] for term in sorted(terms)) for rank, terms in held.items()}
    best = max(totals.values(), default=0.0)
    return {rank: total / best if best else 1.0 for rank, total in totals.items()}


def on_subject(selection: Selection, table: TermTable) -> Selection:
    """Without the documents on other subjects. A snippet often leaves its subject unnamed, so those all stay.
    Retracted papers stay only if no other covers the subject."""
    coverage = subject_coverage(replace(selection, question=topic_of(selection.question)), table)
    sizes = Counter(sentence.document_rank for sentence in selection.sentences)
    kept = [
        sentence
        for sentence in selection.sentences[:_SENTENCES_WEIGHED]
        if coverage[sentence.document_rank] >= _LEAST_COVERAGE
        or (sizes[sentence.document_rank] <= _LONGEST_SNIPPET and not sentence.span.document.title)
    ]
    sound = [sentence for sentence in kept if not sentence.span.document.is_retracted]
    suffices = any(coverage[sentence.document_rank] >= _COVERAGE_TO_REPLACE_RETRACTED for sentence in sound)
    return replace(selection, sentences=sound if suffices else kept)
