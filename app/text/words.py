"""Where an answer may begin and end."""

import re

# "IL-6", "TNF-α", "2.5" and "Crohn's" are one word each; "MEF2C-related" is three.
_LETTERS = r"[\w\u0300-\u036f]+"
WORD = re.compile(rf"{_LETTERS}(?:(?:(?<=\d)[.,](?=\d)|[-‐‑](?=\d|\w\b)|['’](?=s\b)){_LETTERS})*|\S")
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_BRACKET = re.compile(r"[()\[\]{}]")
_NEVER_FIRST = ".,;:!?)]}\"“”'‘’/"
_NEVER_LAST = '.,;:!?([{"“”‘/'
_REACH = 40


def word_offsets(text: str) -> list[tuple[int, int]]:
    """Words and single punctuation marks."""
    return [match.span() for match in WORD.finditer(text)]


def tidy_span(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The span without stray punctuation and with its brackets balanced, or None if no word is left."""
    if start < end and text[start].isalnum() and text[end - 1].isalnum() and not _BRACKET.search(text, start, end):
        return start, end
    while start < end and (text[start].isspace() or text[start] in _NEVER_FIRST):
        start += 1
    while start < end and (text[end - 1].isspace() or text[end - 1] in _NEVER_LAST):
        end -= 1
    opened: list[int] = []
    for bracket in _BRACKET.finditer(text, start, end):
        if bracket[0] in _CLOSER:
            opened.append(bracket.start())
        elif not opened:
            return tidy_span(text, start, bracket.start())
        elif (opening := opened.pop()) == start and bracket.end() == end and text[opening] == "(":
            return tidy_span(text, start + 1, end - 1)
    if opened:
        closing = text.find(_CLOSER[text[opened[-1]]], end, end + _REACH)
        if closing >= 0 and not _BRACKET.search(text, end, closing):
            return tidy_span(text, start, closing + 1)
        return tidy_span(text, start + 1, end) if opened[0] == start else tidy_span(text, start, opened[0])
    return (start, end) if any(map(str.isalnum, text[start:end])) else None
