"""Putting back together the names that were cut at "and", such as head and neck cancer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.answering.records import Answer, Span
from app.text.terminology import Terminology

_INSTRUMENT = r"(?:Scale|Inventory|Questionnaire|Index|Survey|Score|Test)"
_TITLE = re.compile(rf"(?:(?!{_INSTRUMENT})[A-Z][a-z]+ )+and (?:[A-Z][a-z]+ )+{_INSTRUMENT}")
_LONGEST_NAME = 60


def with_whole_names(items: Sequence[Answer], terminology: Terminology) -> list[Answer]:
    spans = [each.span for item in items for each in item.evidence]
    whole: dict[str, Answer] = {}
    for item in items:
        if name := _name_around(item.evidence[0].span, spans, terminology):
            item = Answer(name.quote, item.score, (replace(item.evidence[0], span=name),))
        whole.setdefault(item.text.lower(), item)
    return list(whole.values())


def _name_around(own: Span, spans: list[Span], terminology: Terminology) -> Span | None:
    """The longest that runs from one item to another."""
    near = [each for each in spans if each.place == own.place and abs(each.start - own.start) < _LONGEST_NAME]
    starts = sorted({each.start for each in near if each.start <= own.start})
    ends = sorted({each.end for each in near if each.end >= own.end}, reverse=True)
    for span in (own.between(start, end) for start in starts for end in ends):
        if span != own and " and " in span.quote and _is_one_thing(span.quote, terminology):
            return span
    return None


def _is_one_thing(name: str, terminology: Terminology) -> bool:
    """MeSH's supplementary records, numbered from C, name mixtures and syndromes by listing their parts."""
    return bool(_TITLE.fullmatch(name)) or any(not each.id.startswith("MESH:C") for each in terminology.lookup(name))
