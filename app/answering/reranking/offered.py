"""Candidates that arrive with a request, from `/extract` or from another system, placed in the passages."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from app.answering.records import MARGIN_SCALE, Candidate, FieldName, Sentence, Span
from app.answering.reranking.calibration import log_odds
from app.corpus.documents import Document
from app.errors import InvalidInput

# Scores on a scale of their own, such as votes, are squeezed into this many logits if they span more.
_WIDEST_RANGE = 30.0
_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Offer:
    quote: str
    score: float
    document_id: str | None = None
    field: FieldName = "text"
    start: int | None = None


def place_offers(offers: Sequence[Offer], sentences: Sequence[Sentence]) -> list[Candidate]:
    """Best first. An offer with no place takes the best sentence that holds it, or else stands in a document of its
    own, which `is_placed` tells apart."""
    # Passages can share an id, as snippets of one article do.
    fields: dict[tuple[str, FieldName], dict[int, list[Sentence]]] = defaultdict(dict)
    for sentence in sorted(sentences, key=lambda each: (each.document_rank, each.position)):
        fields[sentence.span.document.id, sentence.span.field].setdefault(sentence.document_rank, []).append(sentence)
    holders = _holders([offer for offer in offers if offer.start is None or offer.document_id is None], sentences)
    candidates = []
    for offer, margin in zip(offers, _margins(offers), strict=True):
        if offer.document_id is not None and offer.start is not None:
            span, sentence = _at_given_place(offer, offer.start, fields[offer.document_id, offer.field].values())
        else:
            span, sentence = _at_best_mention(
                offer, min(map(holders.__getitem__, _words(offer.quote)), key=len, default=[])
            )
        context = span.between(min(span.start, sentence.span.start), max(span.end, sentence.span.end))
        candidates.append(Candidate(span, context, margin, sentence.score))
    return sorted(candidates, key=lambda candidate: -candidate.margin)


def is_placed(candidate: Candidate) -> bool:
    return not isinstance(candidate.span.document, _Unplaced)


class _Unplaced(Document):
    pass


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _holders(offers: Sequence[Offer], sentences: Sequence[Sentence]) -> dict[str, list[Sentence]]:
    """The sentences that hold each of the offers' words, so that an offer is sought only beside its rarest."""
    holders: dict[str, list[Sentence]] = {word: [] for offer in offers for word in _words(offer.quote)}
    for sentence in sentences if holders else ():
        for word in holders.keys() & _words(sentence.span.quote):
            holders[word].append(sentence)
    return holders


def _margins(offers: Sequence[Offer]) -> list[float]:
    scores = [offer.score for offer in offers]
    if all(0 <= score <= 1 for score in scores):
        # Only /extract's candidates, which say where they are, are on the scale of `Candidate.score`.
        scale = MARGIN_SCALE if all(offer.start is not None for offer in offers) else 1.0
        return [scale * log_odds(score) for score in scores]
    best, half_range = max(scores) / 2, max(scores) / 2 - min(scores) / 2
    return [(score / 2 - best) * 2 / max(1.0, half_range / (_WIDEST_RANGE / 2)) for score in scores]


def _at_given_place(offer: Offer, start: int, fields: Iterable[Sequence[Sentence]]) -> tuple[Span, Sentence]:
    for of_field in fields:
        sentence = of_field[max(0, bisect_right(of_field, start, key=lambda each: each.span.start) - 1)]
        span = sentence.span.between(start, start + len(offer.quote))
        if span.quote == offer.quote:
            return span, sentence
    raise InvalidInput(
        "quote_not_at_offset",
        f"Passage {offer.document_id!r} has no {offer.quote[:80]!r} at {start}. Correct `start`, or leave it out.",
    )


def _at_best_mention(offer: Offer, sentences: Sequence[Sentence]) -> tuple[Span, Sentence]:
    words = r"\s+".join(map(re.escape, offer.quote.split()))
    mention = re.compile(rf"(?<!\w){words}(?!\w)", re.IGNORECASE)
    for sentence in sentences:
        span = sentence.span
        if offer.document_id in (None, span.document.id) and (
            found := mention.search(span.source, span.start, span.end)
        ):
            return span.between(*found.span()), sentence
    alone = Span(_Unplaced("", offer.quote), "text", 0, len(offer.quote))
    return alone, Sentence(alone, None, 0, 0)
