"""Replacing entities of the expected answer type with marker words, for a selector that was trained on them.

The schemes are Kamath's (2019), after Tayyar Madabushi et al. (2018). The question ends with both of its markers.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from app.answering.analysis import ExpectedAnswerType
from app.text.spelling import NUMBER_WORDS
from app.text.terminology import Terminology
from app.text.terms import STOP_WORDS, search_terms

Scheme = Literal["single", "different", "max-different"]
Places = list[tuple[int, int]]

# The marker of the most frequent entity, and that of the others.
_MARKERS: dict[Scheme, tuple[str, str]] = {
    "single": ("max_entity_left", "entity_left"),
    "different": ("max_entity_left", "entity_{}"),
    "max-different": ("max_entity_{}", "entity_{}"),
}
_TYPE_OF_CLASS = {"human": "hum", "location": "loc", "numeric": "num", "entity": "enty"}
MARKER_WORDS = sorted(
    {form.format(kind) for pair in _MARKERS.values() for form in pair for kind in (*_TYPE_OF_CLASS.values(), "date")}
)

_ASKS_FOR_DATE = re.compile(r"^when\b|\b(?:what|which) (?:year|date|day|month|century)\b", re.IGNORECASE)
_MONTHS = "January February March April May June July August September October November December"
_MONTH = rf"(?:{_MONTHS.replace(' ', '|')}|(?:{'|'.join(month[:3] for month in _MONTHS.split())}|Sept)\.?)"
_YEAR = r"(?:1\d|20)\d\ds?"
_DATE = re.compile(rf"\b(?:{_MONTH} (?:\d\d?(?: ?, {_YEAR})?|{_YEAR})|{_YEAR}|\d\d?th century)\b")
_NUMBER = re.compile(rf"(?<![\w.,-])(?:\d+(?:[.,]\d+)*|{'|'.join(NUMBER_WORDS)})(?: [mb]illion)?\b", re.IGNORECASE)
_NAME_WORD = rf"(?!(?i:{'|'.join(sorted(STOP_WORDS))})\b)[A-Z][a-z][\w-]*"
_NAME = re.compile(rf"\b{_NAME_WORD}(?: (?:[A-Z]\. )?{_NAME_WORD})*")
_BEFORE_PLACE = (" in ", " at ", " near ", " from ")


def wanted_type(question: str, expected: ExpectedAnswerType) -> str | None:
    """None for a description or an abbreviation, which is no entity."""
    return "date" if _ASKS_FOR_DATE.search(question) else _TYPE_OF_CLASS.get(expected.coarse)


def find_entities(text: str, kind: str, group: str | None, terminology: Terminology) -> Places:
    """By their form, or for `enty` by the terminology's semantic `group`. In order, and never overlapping."""
    if kind == "date":
        return [found.span() for found in _DATE.finditer(text)]
    if kind == "num":
        undated = _DATE.sub(lambda found: " " * len(found[0]), text)
        return [found.span() for found in _NUMBER.finditer(undated)]
    if kind == "enty":
        mentions = terminology.find(text) if group else []
        return [(each.start, each.end) for each in mentions if any(group in own.groups for own in each.concepts)]
    # One capitalised word that opens the text proves nothing.
    names = (found for found in _NAME.finditer(text) if found.start() or " " in found[0])
    return [found.span() for found in names if _is_place(found, terminology) == (kind == "loc")]


def _is_place(found: re.Match[str], terminology: Terminology) -> bool:
    is_listed = any("GEOG" in concept.groups for concept in terminology.lookup(found[0]))
    return is_listed or found.string.endswith(_BEFORE_PLACE, 0, found.start())


def with_markers(
    scheme: Scheme, kind: str, question: str, texts: Sequence[str], entities: Sequence[Places]
) -> tuple[str, list[str]]:
    """An entity that the question names is not its answer, so it stays."""
    most, other = (form.format(kind) for form in _MARKERS[scheme])
    asked = set(search_terms(question))
    names = [
        {
            (start, end): _key(text[start:end], kind)
            for start, end in places
            if set(search_terms(text[start:end])) - asked
        }
        for text, places in zip(texts, entities, strict=True)
    ]
    counts = Counter(name for own in names for name in own.values())
    leaders = [name for name, count in counts.most_common(1) if count > 1]
    marked = []
    for text, own in zip(texts, names, strict=True):
        for (start, end), name in reversed(own.items()):
            text = f"{text[:start]} {most if name in leaders else other} {text[end:]}"
        marked.append(" ".join(text.split()))
    return f"{question} {most} {other}", marked


def _key(name: str, kind: str) -> str:
    """A person is often named by surname alone."""
    return (name.split()[-1] if kind == "hum" else name).lower()


def marked_by_own_typing(
    scheme: Scheme, question: str, texts: Sequence[str], expected: ExpectedAnswerType, terminology: Terminology
) -> tuple[str, list[str]]:
    if (kind := wanted_type(question, expected)) is None:
        return question, list(texts)
    entities = [find_entities(text, kind, expected.semantic_group, terminology) for text in texts]
    return with_markers(scheme, kind, question, texts, entities)
