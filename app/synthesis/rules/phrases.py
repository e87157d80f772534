"""Cutting spans with patterns that do not see into brackets, and wording them for a question."""

import re

from app.answering.records import Span

# One level of nesting is enough for "(odds ratio [OR] 2.1)". Without a space before, it is part of a name: poly(A).
_ASIDE = re.compile(r"(?<![^\s.])[(\[](?:[^()\[\]]|[(\[][^()\[\]]*[)\]])*[)\]](?![\w-])|, (?:thus|however|therefore),")
_EDGES = re.compile(r"[\s,:_•]*(.*[^\s,.:;!_])?", re.DOTALL)
_NEARBY = 2000
_EPONYM = re.compile(r"\w+(?:['’]s?|[ -][A-Z][a-z]| (?:disease|syndrome|lymphoma|sarcoma|virus|cells?)\b)")


def masked(span: Span) -> str:
    """Of the same length as the quote, with asides blanked and every space a plain one."""
    return re.sub(
        r"\s", " ", _ASIDE.sub(lambda aside: ("_" * len(aside[0].removeprefix(","))).rjust(len(aside[0])), span.quote)
    )


def part(span: Span, start: int, end: int | None = None) -> Span:
    """Counted from the span's start, and without punctuation or asides at its edges."""
    kept = _EDGES.match(re.sub(r" (?:and|or|both)$", "", masked(span)[start:end]))
    first, last = kept.span(1) if kept and kept[1] else (0, 0)
    return span.between(span.start + start + first, span.start + start + last)


def group(span: Span, match: re.Match[str], name: str) -> Span:
    return part(span, *match.span(name)) if match[name] else part(span, 0, 0)


def after(span: Span, opening: re.Pattern[str]) -> Span:
    found = opening.match(masked(span))
    return part(span, found.end() if found else 0)


def until(span: Span, pattern: re.Pattern[str]) -> Span:
    found = pattern.search(masked(span))
    return part(span, 0, found.start() if found else None)


def split(span: Span, pattern: re.Pattern[str]) -> list[Span]:
    cuts = [0, *(edge for found in pattern.finditer(masked(span)) for edge in found.span()), len(span.quote)]
    return [part(span, start, end) for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def capitalised(text: str) -> str:
    """But mRNA and β-blockers stay as they are."""
    return re.sub(r"^[a-z](?![A-Z\d])", lambda letter: letter[0].upper(), text)


def worded(span: Span) -> str:
    """As it would stand inside a sentence: without asides, or a capital that it has only for coming first."""
    words = re.sub(r" (?=,)", "", " ".join(_ASIDE.sub("", span.quote).split()))
    first = re.match(r"A(?= )|[A-Z][a-z]+(?:-[a-z]+)*(?![\w-])", words)
    if not first:
        return words
    text, word = span.document.text[max(span.start - _NEARBY, 0) : span.end + _NEARBY], first[0]
    is_name = len(word) < 4 or _EPONYM.match(words) or re.search(rf"[a-z,] {word}\b", text)
    if is_name and word not in ("A", "An", "The") and f" {word.lower()} " not in text:
        return words
    return word.lower() + words[len(word) :]
