"""The labels that open the parts of a structured abstract, such as "METHODS AND RESULTS: "."""

import re

_HEADING_WORD = re.compile(
    r"""\b(?:abstract|aim|analys[ie]s|availability|background|case|comment|conclusion|context|data|design|diagnosis
    |discussion|evidence|exposure|finding|funding|goal|hypothesis|implication|importance|interpretation|intervention
    |introduction|limitation|material|measure|measurement|method|methodology|motivation|object|objective|observation
    |outcome|participant|patient|population|procedure|purpose|rationale|recommendation|registration|relevance|result
    |review|sample|setting|significance|source|study|subject|summary|treatment|unlabell?ed)s?\b""",
    re.VERBOSE | re.IGNORECASE,
)
_IN_CAPITALS = re.compile(r"([A-Z][A-Z ,/&()'-]{2,50}):\s*(?=\S)")
_IN_SMALL_LETTERS = re.compile(r"([A-Z][a-z]+)(?:(?: and |/| & )([A-Za-z]+))?:\s+(?=\S)")


def after_label(text: str, start: int = 0, end: int | None = None) -> int:
    """Where the sentence at `start` begins once its label is left out. A name, as in "COPD: a review", is no label."""
    end = len(text) if end is None else end
    if found := _IN_CAPITALS.match(text, start, end):
        return found.end() if is_usual_heading(found[1]) or _is_phrase(found[1]) else start
    if found := _IN_SMALL_LETTERS.match(text, start, end):
        return found.end() if all(map(_HEADING_WORD.fullmatch, filter(None, found.groups()))) else start
    return start


def is_usual_heading(label: str) -> bool:
    """Any other may be a name in capitals, as in "MARFAN SYNDROME: a disorder"."""
    return _HEADING_WORD.search(label) is not None


def _is_phrase(capitals: str) -> bool:
    """Journals invent headings, such as "AREAS COVERED", but a symbol has no two long words."""
    return sum(len(word) > 3 for word in capitals.split()) > 1
