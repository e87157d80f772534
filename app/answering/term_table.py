"""What a selector knows of each term: its rarity in the literature, and the kinds of thing that its word names."""

import re
import struct
import zlib
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from app.text.memo import Memo
from app.text.spelling import NUMBER_WORDS
from app.text.terminology import Terminology
from app.text.terms import search_terms

_GROUPS = "ACTI ANAT CHEM CONC DEVI DISO GENE GEOG LIVB OBJC OCCU ORGA PHEN PHYS PROC"
NUMBER, SYMBOL, CAPITALISED = 1, 2, 4
GROUP_BITS = {group: 8 << at for at, group in enumerate(_GROUPS.split())}

TERM = np.dtype([("key", np.uint32), ("rarity", np.float32), ("kinds", np.uint32)])
_packed = struct.Struct("=IfI").pack

_PUNCTUATION = ".,;:!?()[]{}\"'“”‘’"
_FORMS = {
    NUMBER: re.compile(r"[~<>≤≥$]?\.?\d"),
    SYMBOL: re.compile(r"[^\W\d].*[A-Z\dα-ω]"),
    CAPITALISED: re.compile(r"[A-Z][a-z]"),
}
_LONGEST_WORD = 100


def term_key(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))


class TermTable:
    """Words are typed one at a time and remembered. Finding whole names would cost ten times the rest of selection,
    and the head word of a long name mostly has its type."""

    def __init__(self, rarities: Mapping[str, float], terminology: Terminology) -> None:
        self.rarities = rarities
        self._terminology = terminology
        self._records = Memo(self._describe, entries=100_000)

    def rarity(self, terms: Iterable[str]) -> NDArray[np.float64]:
        """From 0 for a term in every abstract to 1 for one too rare to be listed."""
        return np.array([self.rarities.get(term, 1.0) for term in terms])

    def read(self, texts: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.void]]:
        """For every term of the texts, in order: its text's number, and its TERM record."""
        packed = [b"".join(map(self._records.__getitem__, text.split())) for text in texts]
        rows = np.repeat(np.arange(len(texts)), [len(each) // TERM.itemsize for each in packed])
        return rows, np.frombuffer(b"".join(packed), TERM)

    def _describe(self, written: str) -> bytes:
        word = written.strip(_PUNCTUATION)[:_LONGEST_WORD]
        kinds = NUMBER if word.lower() in NUMBER_WORDS else 0
        for kind, form in _FORMS.items():
            kinds |= kind if form.match(word) else 0
        for concept in self._terminology.lookup(word):
            for group in concept.groups:
                kinds |= GROUP_BITS.get(group, 0)
        return b"".join(
            [_packed(term_key(term), self.rarities.get(term, 1.0), kinds) for term in search_terms(written)]
        )
