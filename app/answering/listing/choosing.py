"""Which of the scored items make the list."""

import re
from collections.abc import Sequence
from itertools import accumulate

from app.answering.listing.negation import without_ruled_out
from app.answering.records import Answer
from app.answering.reranking.reranker import merged
from app.text.spelling import NUMBER_WORDS

_COUNT = re.compile(
    r"(?:\b(?:which|what|list|name|mention|enumerate|state|provide|identify|(?:give|tell|show)(?: me)?)|^top|^the) "
    r"(?:(?:are|were|the|top|main|first|all|any|up to) )*"
    rf"(at least )?(\d\d?|{'|'.join(NUMBER_WORDS)}) (?!or |to |and |percent|(?:year|month|week|day|hour|mg)s?\b)\w",
    re.IGNORECASE,
)
_NAME = re.compile(r"\S*[A-Z]\S*")
# The number of right items, on average, that the reader never finds.
_UNFOUND = 1.5
_OVERLAPPING_SHARE = 0.5


def distinct_items(
    answers: Sequence[Answer], groups: Sequence[Sequence[int]], chances: Sequence[float]
) -> list[Answer]:
    """Best first. Variants become one item, and of two cuts of the same words only the better stays."""
    joined = _with_glosses(answers, groups)
    ranked = sorted((sorted(group, key=lambda at: -chances[at]) for group in joined), key=lambda own: -chances[own[0]])
    items: list[Answer] = []
    for group in ranked:
        if not any(_overlap(answers[group[0]], item) >= _OVERLAPPING_SHARE for item in items):
            items.append(merged([answers[at] for at in group], chances[group[0]], {}))
    return items


def _with_glosses(answers: Sequence[Answer], groups: Sequence[Sequence[int]]) -> list[list[int]]:
    """In "isoniazid (INH)" or "aspirin (Ecotrin)" the name in brackets is no item of its own."""
    joined = [list(group) for group in groups]
    spans = [(each.span, at) for at, answer in enumerate(answers) for each in answer.evidence]
    # Of the cuts that end before a bracket, the reader's favourite is the one that it glosses.
    ending_at = {(span.place, span.end): at for span, at in reversed(spans)}
    for span, at in spans:
        is_aside = span.source[span.start - 2 : span.end + 1] == f" ({span.quote})"
        glossed = ending_at.get((span.place, span.start - 2))
        if is_aside and glossed is not None and _NAME.fullmatch(span.quote):
            own, other = (next(group for group in joined if member in group) for member in (at, glossed))
            if own is not other and len(own) == 1:
                other += own
                joined.remove(own)
    return joined


def _overlap(answer: Answer, other: Answer) -> float:
    theirs = [each.span for each in other.evidence]
    own = [each.span for each in answer.evidence]
    return sum(any(a.start < b.end and b.start < a.end and a.place == b.place for b in theirs) for a in own) / len(own)


def cut(items: Sequence[Answer], question: str) -> list[Answer]:
    """As many as the question asks for, or else as many as give the highest expected F1."""
    if not (items := without_ruled_out(items, question)):
        return []
    found = list(accumulate(item.score for item in items))
    best = max(range(len(items)), key=lambda at: found[at] / (at + 1 + found[-1] + _UNFOUND)) + 1
    if not (count := _COUNT.search(question)):
        return list(items[:best])
    asked = NUMBER_WORDS.get(count[2].lower()) or int(count[2] if count[2].isdigit() else best)
    # A question that asks for five does not make a fifth appear in the text.
    plausible = sum(item.score >= items[0].score / 10 for item in items)
    return list(items[: max(min(asked, plausible), best if count[1] else 1)])
