"""Abbreviations that a text defines, as "long form (SF)" or "SF (long form)", after Schwartz and Hearst (2003)."""

import re
from dataclasses import dataclass

_BRACKETED = re.compile(r"[(\[](?<=\s.)((?:[^()\[\]\n]|\(\w{1,4}\)){2,120})[)\]]")
_REMARK = re.compile(r"[,;]\s")
_CLAUSE_BREAK = re.compile(r"(?<!\b[A-Z])\.(?:\s|$)|[;:?!](?:\s|$)|\s[(\[](?:[^()\[\]]*[)\]])?|\n\s*\n")
_WORD = re.compile(r"\S+")
_FUNCTION_WORDS = frozenset(
    {"a", "an", "and", "are", "as", "at", "by", "for", "from", "in", "is", "of", "on", "or", "that", "the", "to"}
    | {"was", "were", "with"}
)
_GREEK_INITIALS = str.maketrans("αβγδεκζ", "abgdekz")
_LOOK_BACK = 200
_LONGEST_SHORT_FORM = 12


@dataclass(frozen=True, slots=True)
class Abbreviation:
    """`start` and `end` cover the whole definition, brackets included."""

    short: str
    long: str
    start: int
    end: int


def find_abbreviations(text: str) -> list[Abbreviation]:
    found = []
    for bracket in _BRACKETED.finditer(text):
        inside = _REMARK.split(bracket[1])[0].strip()
        reach = max(0, bracket.start() - _LOOK_BACK)
        clause = _CLAUSE_BREAK.split(text[reach : bracket.start()].rstrip())[-1]
        if not clause.strip():
            continue
        clause_end = text.rindex(clause, reach, bracket.start()) + len(clause)
        last_word = clause.split()[-1]
        if _is_short_form(inside) and (long := _long_form(inside, clause)):
            found.append(Abbreviation(inside, long, clause_end - len(long), bracket.end()))
        elif _is_short_form(last_word) and _long_form(last_word, inside) == inside != "":
            found.append(Abbreviation(last_word, inside, clause_end - len(last_word), bracket.end()))
    return found


def _is_short_form(text: str) -> bool:
    return (
        2 <= len(text) <= _LONGEST_SHORT_FORM
        and text.count(" ") <= 1
        and text[0].isalnum()
        and text.lower() != text
        and not any(sign in text for sign in "=<>%")
    )


def _long_form(short: str, clause: str) -> str | None:
    """The end of `clause` that spells out `short`."""
    letters = [letter for letter in _folded(short) if letter.isalnum()]
    most_words = min(len(letters) + 5, 2 * len(letters))
    window = clause[[word.start() for word in _WORD.finditer(clause)][-most_words:][0] :] if clause else ""
    start = _start_by_initials(letters, window)
    if start is None:
        start = _start_by_letters(letters, window)
    if start is None:
        return None
    long = window[start:]
    words = long.split()
    if long.count("(") != long.count(")"):
        return None
    if len(long) <= len(short) + 2 or short in words or words[-1] in _FUNCTION_WORDS or long[-1] in ".,":
        return None
    return long


def _start_by_initials(letters: list[str], window: str) -> int | None:
    """Tried first, because matching letters from the right stops short in "TTF" and "thyroid transcription factor"."""
    parts = list(re.finditer(r"[^\W_]+", _folded(window)))[-len(letters) :]
    if [part[0][0] for part in parts] != letters or parts[0][0] in _FUNCTION_WORDS:
        return None
    return parts[0].start()


def _start_by_letters(letters: list[str], window: str) -> int | None:
    folded = _folded(window)
    position = len(folded)
    for letter in reversed(letters[1:]):
        position = folded.rfind(letter, 0, position)
        if position < 0:
            return None
    for part in reversed(list(re.finditer(r"[^\W_]+", folded))):
        if part.start() < position and part[0][0] == letters[0] and part[0] not in _FUNCTION_WORDS:
            return part.start()
    return None


def _folded(text: str) -> str:
    """Lower case of the same length, so that offsets carry over."""
    return text.replace("İ", "I").lower().translate(_GREEK_INITIALS)
