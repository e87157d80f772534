"""Choosing a few sentences that together say the most, and say nothing twice."""

from collections.abc import Sequence

from app.answering.records import Span
from app.answering.summarising.quotes import Quote, defines

FEWEST_SENTENCES, MOST_SENTENCES = 2, 5

# About the length of an expert's answer, in words.
_USUAL_LENGTH = 30
# Above 1, so that one sure sentence beats several middling ones.
_CAUTION = 2
_REDUNDANT_SHARE = 0.7
_FEWEST_NEW_TERMS = 2


def choose_sentences(quotes: Sequence[Quote], worth: Sequence[float], asked: frozenset[str]) -> list[Span]:
    """`worth` is the share of each quote's word pairs that an expert's answer is expected to hold. Each step takes
    the quote that most raises the expected F1 of those pairs. It gives one sentence if no second is on the subject."""
    chosen: list[Quote] = []
    # A heading or the like that only restates the question is worth nothing.
    worth = [each * (len(quote.terms - asked) >= _FEWEST_NEW_TERMS) for quote, each in zip(quotes, worth, strict=True)]
    said: frozenset[tuple[str, str]] = frozenset()
    matched = length = 0.0
    while open_places := [at for at, quote in enumerate(quotes) if _may_follow(quote, chosen, asked)]:
        gains = {at: worth[at] ** _CAUTION * len(quotes[at].pairs - said) for at in open_places}
        overlaps = {at: (matched + gains[at]) / (length + len(quotes[at].pairs) + _USUAL_LENGTH) for at in gains}
        best = max(overlaps, key=overlaps.__getitem__)
        if len(_spans(chosen)) >= FEWEST_SENTENCES and overlaps[best] <= matched / (length + _USUAL_LENGTH):
            break
        chosen.append(quotes[best])
        said, matched, length = said | quotes[best].pairs, matched + gains[best], length + len(quotes[best].pairs)
    # A definition makes the best opening.
    return _spans(sorted(chosen, key=lambda each: (not defines(each.sentence.text, asked), -worth[quotes.index(each)])))


def _may_follow(quote: Quote, chosen: list[Quote], asked: frozenset[str]) -> bool:
    if not chosen:
        return True
    if len(new := quote.terms - asked) < _FEWEST_NEW_TERMS or len(_spans([*chosen, quote])) > MOST_SENTENCES:
        return False
    said = frozenset[str]().union(*(each.terms for each in chosen))
    same_document = any(each.sentence.document_rank == quote.sentence.document_rank for each in chosen)
    return (same_document or not asked.isdisjoint(quote.terms)) and len(new & said) < _REDUNDANT_SHARE * len(new)


def _spans(chosen: list[Quote]) -> list[Span]:
    """The first quote's document first, and each document's sentences in their own order."""
    documents = list(dict.fromkeys(each.sentence.document_rank for each in chosen))
    ordered = sorted(chosen, key=lambda each: (documents.index(each.sentence.document_rank), each.sentence.position))
    return list({(span.place, span.start): span for quote in ordered for span in quote.spans}.values())
