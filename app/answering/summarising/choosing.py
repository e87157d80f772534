"""Choosing a few sentences that together say the most, and say nothing twice."""

import re
from collections.abc import Sequence

from app.answering.records import Span
from app.answering.summarising.quotes import Quote, defines
from app.text.sentences import refers_back

FEWEST_SENTENCES, MOST_SENTENCES = 2, 5

# About the length of an expert's answer, in words.
_USUAL_LENGTH = 30
# Above 1, so that one sure sentence beats several middling ones.
_CAUTION = 2
_REDUNDANT_SHARE = 0.7
_FEWEST_NEW_TERMS = 2
_NEGATION = re.compile(r"\b(?:[Nn]o|not(?! only)|[Nn]either|never|failed to)\b")
_CONNECTIVE = re.compile(
    r"(?:However|Moreover|Furthermore|Thus|Therefore|Hence|Consequently|Conversely|Nevertheless|Similarly"
    r"|(?:In|By) contrast|In addition|As a result), (?=\w)"
)


def choose_sentences(quotes: Sequence[Quote], worth: Sequence[float], asked: frozenset[str]) -> list[Span]:
    """`worth` is the share of each quote's word pairs that an expert's answer is expected to hold. Each step takes
    the quote that most raises the expected F1 of those pairs. It gives one sentence if no second is on the subject."""
    chosen: list[Quote] = []
    # A heading or the like that only restates the question is worth nothing.
    worth = [each * (len(quote.terms - asked) >= _FEWEST_NEW_TERMS) for quote, each in zip(quotes, worth, strict=True)]
    naming = {quote.sentence.document_rank for quote in quotes if not asked.isdisjoint(quote.terms)}
    said: frozenset[tuple[str, str]] = frozenset()
    matched = length = 0.0
    while open_places := [at for at, quote in enumerate(quotes) if _may_follow(quote, chosen, asked, naming)]:
        gains = {at: worth[at] ** _CAUTION * len(quotes[at].pairs - said) for at in open_places}
        overlaps = {at: (matched + gains[at]) / (length + len(quotes[at].pairs) + _USUAL_LENGTH) for at in gains}
        best = max(overlaps, key=overlaps.__getitem__)
        if dissenting := [at for at in open_places if _dissents(quotes[at], chosen)]:
            best = max(dissenting, key=overlaps.__getitem__)
        elif len(_spans(chosen)) >= FEWEST_SENTENCES and overlaps[best] <= matched / (length + _USUAL_LENGTH):
            break
        chosen.append(quotes[best])
        said, matched, length = said | quotes[best].pairs, matched + gains[best], length + len(quotes[best].pairs)
    # A definition makes the best opening.
    chosen.sort(key=lambda each: (not defines(each.sentence.text, asked), -worth[quotes.index(each)]))
    spans = _spans(chosen)
    return [_standing_alone(span, previous) for previous, span in zip([None, *spans], spans, strict=False)]


def _may_follow(quote: Quote, chosen: list[Quote], asked: frozenset[str], naming: set[int]) -> bool:
    """`naming` holds the documents that name the subject somewhere."""
    own = quote.sentence
    distances = [
        own.position - each.sentence.position for each in chosen if each.sentence.document_rank == own.document_rank
    ]
    # Where the sentence before opens with "It" too, the one that names the subject must be there already.
    if own.lead_in and own.position > 1 and refers_back(own.lead_in.quote) and {1, 2}.isdisjoint(distances):
        return False
    if not chosen:
        return not asked.isdisjoint(quote.terms) or own.document_rank not in naming
    if len(new := quote.terms - asked) < _FEWEST_NEW_TERMS or len(_spans([*chosen, quote])) > MOST_SENTENCES:
        return False
    said = frozenset[str]().union(*(each.terms for each in chosen))
    # What a paper says before it names the subject is background.
    continues = bool(distances) and (max(distances) > 0 or own.document_rank not in naming)
    is_on_subject = continues or not asked.isdisjoint(quote.terms)
    return is_on_subject and (len(new & said) < _REDUNDANT_SHARE * len(new) or _dissents(quote, chosen))


def _dissents(quote: Quote, chosen: list[Quote]) -> bool:
    """Whether another paper's chosen sentence has much the same words, but only one of the two is negated."""
    alike = [each for each in chosen if len(each.terms & quote.terms) >= _REDUNDANT_SHARE * len(quote.terms)]
    is_negated = bool(_NEGATION.search(quote.sentence.text))
    return bool(alike) and all(
        bool(_NEGATION.search(each.sentence.text)) != is_negated
        and each.sentence.document_rank != quote.sentence.document_rank
        for each in alike
    )


def _standing_alone(span: Span, previous: Span | None) -> Span:
    """A "However" or "Therefore" stays only after the sentence that its authors put before it."""
    connective = _CONNECTIVE.match(span.source, span.start, span.end)
    follows = previous and previous.place == span.place and not span.source[previous.end : span.start].strip()
    return span.between(connective.end(), span.end) if connective and not follows else span


def _spans(chosen: list[Quote]) -> list[Span]:
    """The first quote's document first, and each document's sentences in their own order."""
    documents = list(dict.fromkeys(each.sentence.document_rank for each in chosen))
    ordered = sorted(chosen, key=lambda each: (documents.index(each.sentence.document_rank), each.sentence.position))
    return list({(span.place, span.start): span for quote in ordered for span in quote.spans}.values())
