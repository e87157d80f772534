"""Pooling equal candidates into one answer with all their evidence."""

import math
from collections.abc import Iterable, Sequence

from app.answering.records import Answer, Candidate
from app.text.spelling import with_molar_spelled_out, without_article
from app.text.terms import STOP_WORDS, search_terms

# Above 1, so that agreement between passages counts for more than one passage's certainty.
TEMPERATURE = 2.0


def wording(candidate: Candidate) -> str:
    quote = " ".join(candidate.span.quote.split())
    # Inside a sentence a capital A is a name, as in "the A chain".
    is_name = quote.startswith("A ") and candidate.span.start > candidate.context.start
    return quote if is_name else without_article(quote)


def _says_nothing(text: str) -> bool:
    """In capitals a stop word is a symbol: WAS, NO, the blood group A."""
    return not text.isupper() and text != "May" and STOP_WORDS.issuperset(text.lower().split())


def mass(evidence: Iterable[Candidate]) -> float:
    return sum(math.exp(candidate.margin / TEMPERATURE) for candidate in evidence)


def pool(candidates: Sequence[Candidate]) -> list[Answer]:
    """`candidates` come best first, and so do the answers. Scores share one total with "no answer"."""
    groups: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        if not _says_nothing(text := wording(candidate)):
            groups.setdefault(with_molar_spelled_out(text).lower(), []).append(candidate)
    evidence = [distinct_places(group) for group in groups.values()]
    masses = [mass(each) for each in evidence]
    total = 1 + sum(masses)
    answers = [Answer(wording(each[0]), own / total, each) for each, own in zip(evidence, masses, strict=True)]
    return sorted(answers, key=lambda answer: -answer.score)


def distinct_places(candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    """The first of any that overlap."""
    if len(candidates) == 1:
        return (candidates[0],)
    kept: dict[tuple[object, int], list[Candidate]] = {}
    result = []
    for candidate in candidates:
        span = candidate.span
        in_sentence = kept.setdefault((span.place, candidate.context.start), [])
        if all(other.span.end <= span.start or span.end <= other.span.start for other in in_sentence):
            in_sentence.append(candidate)
            result.append(candidate)
    return tuple(result)


def without_restatements(answers: Sequence[Answer], question: str) -> list[Answer]:
    """Drops an answer that is a better one with only stop words or the question's words added or taken away, such as
    "in the liver" after "liver"."""
    asked = set(search_terms(question))
    kept: list[tuple[Answer, set[str]]] = []
    for answer in answers:
        text, new = answer.text.lower(), set(search_terms(answer.text)) - asked
        if not any(
            new == terms and (text in other.text.lower() or other.text.lower() in text) for other, terms in kept
        ):
            kept.append((answer, new))
    return [answer for answer, _ in kept]
