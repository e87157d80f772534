"""Pooling equal candidates into one answer with all their evidence."""

import math
import re
from collections.abc import Sequence

from app.answering.records import Answer, Candidate

# Above 1, so that agreement between passages counts for more than one passage's certainty.
_TEMPERATURE = 2.0
# A capital "A" may be a name, as in "A chain", so it counts as an article only before a lower-case word.
_ARTICLE = re.compile(r"(?:[Tt]he|[Aa]n|a)\s+|A\s+(?=[a-z]{4})")


def without_article(candidate: Candidate) -> str:
    quote = candidate.span.quote
    article = _ARTICLE.match(quote)
    if article and (article[0][0] != "A" or candidate.span.start == candidate.context.start):
        quote = quote[article.end() :]
    return " ".join(quote.split())


def pool(candidates: Sequence[Candidate]) -> list[Answer]:
    """`candidates` come best first, and so do the answers. Scores share one total with "no answer"."""
    groups: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        groups.setdefault(without_article(candidate).lower(), []).append(candidate)
    evidence = [distinct_places(group) for group in groups.values()]
    masses = [sum(math.exp(candidate.margin / _TEMPERATURE) for candidate in group) for group in evidence]
    total = 1 + sum(masses)
    answers = [
        Answer(without_article(each[0]), mass / total, each) for each, mass in zip(evidence, masses, strict=True)
    ]
    return sorted(answers, key=lambda answer: -answer.score)


def distinct_places(candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    """The first of any that overlap."""
    kept: dict[tuple[object, int], list[Candidate]] = {}
    result = []
    for candidate in candidates:
        span = candidate.span
        in_sentence = kept.setdefault((span.place, candidate.context.start), [])
        if all(other.span.end <= span.start or span.end <= other.span.start for other in in_sentence):
            in_sentence.append(candidate)
            result.append(candidate)
    return tuple(result)
