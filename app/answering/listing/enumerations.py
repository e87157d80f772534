"""Cutting a sentence into the pieces that could each be a list's item."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from app.text.terms import STOP_WORDS
from app.text.words import tidy_span

_BREAK = re.compile(
    r"""(?P<joins>(?:[,;](?:\s|(?=[^\W\d]{3}))|\s)\s*(?:and/or|and|or|plus|as\ well\ as|versus|vs\.?|\+|&)\s
                 |[,;](?:\s|(?=[^\W\d]{3})))
      | (?P<opens>(?<!\S)[(\[])
      | (?P<closes>[)\]](?![\w-]))
      | (?P<introduces>:\s|\s[-–—]+\s|—|--|\b(?:includ(?:ing|es?|ed)|such\ as|namely|e\.g\.|i\.e\.)(?!\w))
    """,
    re.VERBOSE,
)
_BREAK_OR_LINE_END = re.compile(_BREAK.pattern.replace("(?P<joins>", r"(?P<joins>\n|"), re.VERBOSE)
_LONGEST_ITEM_LINE = 45
_FULL_LINE_SHARE = 0.8
_MARKER = re.compile(r"(?:\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})\)|\d{1,2}\.|[-•*])\s+")
_SPACED_WORD = re.compile(r"\S+")
_LOOSE = STOP_WORDS | {"both", "either", "also", "other", "especially", "particularly", "mainly", "respectively", "etc"}


@dataclass(frozen=True, slots=True)
class Piece:
    """Pieces with the same `run` are joined by commas and conjunctions. `before` and `after` name the breaks beside."""

    start: int
    end: int
    run: int
    in_brackets: bool
    before: str
    after: str


def pieces_of(sentence: str) -> list[Piece]:
    """An aside in brackets is a run of its own, and the run around it carries on afterwards."""
    pieces: list[Piece] = []
    runs, start, before = [0], 0, "edge"
    breaks = _BREAK_OR_LINE_END if _has_an_item_a_line(sentence) else _BREAK
    for number, found in enumerate([*breaks.finditer(sentence), None], 1):
        after = (found.lastgroup or "") if found else "edge"
        end = found.start() if found else len(sentence)
        if found and after == "closes" and sentence.count("(", start, end) + sentence.count("[", start, end):
            continue  # the bracket belongs to a name, as in poly(A)
        if span := trimmed(sentence, start, end):
            pieces.append(Piece(*span, runs[-1], len(runs) > 1, before, after))
        if after == "opens":
            runs.append(number)
        elif after == "closes" and len(runs) > 1:
            runs.pop()
        elif after == "introduces":
            runs[-1] = number
        start, before = found.end() if found else end, after
    return pieces


def _has_an_item_a_line(sentence: str) -> bool:
    lines = [line.strip() for line in sentence.splitlines()]
    return len(lines) > 2 and median(map(len, lines[1:-1])) <= _LONGEST_ITEM_LINE and not _is_narrow_prose(lines)


def _is_narrow_prose(lines: list[str]) -> bool:
    """It has little words, and no line has room for the next word. The first may start anywhere in its line."""
    full = _FULL_LINE_SHARE * max(map(len, lines))
    is_filled = all(len(line) + 1 + len(after.partition(" ")[0]) > full for line, after in pairwise(lines[1:]))
    return is_filled and any(word in _LOOSE for line in lines[1:] for word in line.split())


def trimmed(sentence: str, start: int, end: int) -> tuple[int, int] | None:
    """Without numbering, or little words at either end."""
    words = list(_SPACED_WORD.finditer(sentence, start, end))
    while words and (_is_loose(words[0][0]) or _MARKER.match(sentence, words[0].start(), end)):
        words.pop(0)
    while words and words[-1][0].rstrip(".") in _LOOSE:
        words.pop()
    return tidy_span(sentence, words[0].start(), words[-1].end()) if words else None


def unbroken_ends(sentence: str, start: int, end: int) -> list[tuple[int, int]]:
    """The words before the first little word and those after the last: a run's outer items lie there."""
    loose = [word for word in _SPACED_WORD.finditer(sentence, start, end) if word[0] in _LOOSE]
    ends = [(start, loose[0].start()), (loose[-1].end(), end)] if loose else []
    return [span for each in ends if (span := tidy_span(sentence, *each))]


def _is_loose(word: str) -> bool:
    """In capitals a little word is a symbol, such as the gene WAS."""
    return word.lower() in _LOOSE and not word.isupper()
