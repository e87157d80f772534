"""From the reader's spans to mentions of single items."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from app.answering.listing.enumerations import Piece, pieces_of, trimmed, unbroken_ends
from app.answering.records import Candidate, Span
from app.text.terminology import Terminology

_LONGEST_ITEM = 100
_SLASHED = re.compile(r"(?<![^\s/])[^\s/]{3,}(?![^\s/])")
# How far below a span's margin its neighbours, and the names inside it, start out.
SOURCES = {"read": 0.0, "whole": 2.0, "part": 2.0, "neighbour": 3.0, "neighbour_part": 4.0}


@dataclass(slots=True)
class Mention:
    """`sources` has the best margin for each way in which the reader's spans led here."""

    span: Span
    piece: Piece
    run: Sequence[Piece]
    spans_read: Sequence[Candidate]
    sources: dict[str, float] = field(default_factory=dict)

    @property
    def margin(self) -> float:
        return max(margin - SOURCES[source] for source, margin in self.sources.items())

    def as_candidate(self) -> Candidate:
        leader = self.spans_read[0]
        return Candidate(self.span, leader.context, self.margin, leader.relevance)


def mentions_of(candidates: Sequence[Candidate], terminology: Terminology) -> list[Mention]:
    """`candidates` come best first, and so do the mentions."""
    by_sentence: dict[object, list[Candidate]] = {}
    for candidate in candidates:
        by_sentence.setdefault((candidate.context.place, candidate.context.start), []).append(candidate)
    mentions = [mention for read in by_sentence.values() for mention in _in_sentence(read, terminology)]
    return sorted(mentions, key=lambda mention: -mention.margin)


def _in_sentence(read: list[Candidate], terminology: Terminology) -> list[Mention]:
    context = read[0].context
    sentence = context.quote
    pieces = pieces_of(sentence)
    names = [(name.start, name.end) for name in terminology.find(sentence)]
    found: dict[tuple[int, int], Mention] = {}

    def note(piece: Piece, source: str, span: tuple[int, int] | None, margin: float) -> None:
        if span and span[1] - span[0] <= _LONGEST_ITEM:
            if span not in found:
                run = [each for each in pieces if each.run == piece.run]
                found[span] = Mention(context.between(*(context.start + at for at in span)), piece, run, read)
            found[span].sources.setdefault(source, margin)

    touched: dict[Piece, float] = {}
    for candidate in read:
        start, end = candidate.span.start - context.start, candidate.span.end - context.start
        own = [piece for piece in pieces if piece.start < end and start < piece.end]
        for piece in own:
            note(piece, "read", trimmed(sentence, max(start, piece.start), min(end, piece.end)), candidate.margin)
            touched.setdefault(piece, candidate.margin)
        if own and (start, end) in names:  # "head and neck cancer" is one thing
            note(own[0], "read", (start, end), candidate.margin)
    runs: dict[int, float] = {}
    for piece, margin in touched.items():
        runs.setdefault(piece.run, margin)
        note(piece, "whole", (piece.start, piece.end), margin)
        for part in _parts(sentence, piece, names):
            note(piece, "part", part, margin)
    for piece in pieces:
        if piece.run in runs and touched.get(piece) != runs[piece.run]:
            note(piece, "neighbour", (piece.start, piece.end), runs[piece.run])
            for part in _parts(sentence, piece, names):
                note(piece, "neighbour_part", part, runs[piece.run])
    return list(found.values())


def _parts(sentence: str, piece: Piece, names: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    whole = (piece.start, piece.end)
    yield from (name for name in names if piece.start <= name[0] and name[1] <= piece.end and name != whole)
    yield from unbroken_ends(sentence, *whole)
    for word in _SLASHED.finditer(sentence, *whole):
        if "/" in (sentence[word.start() - 1 : word.start()], sentence[word.end() : word.end() + 1]):
            yield word.span()
