"""The two word lists in a tagger's bundle, which tell biomedical words from everyday ones."""

import lzma
import re
from collections.abc import Iterable

from app.inference.bundle import Bundle
from app.text.terminology import Terminology

GENERAL_FILE = "general-words.txt.xz"
BIOMEDICAL_FILE = "biomedical-words.txt.xz"

_WORD = re.compile(r"[^\W_]*[^\W\d_][^\W_]*(?:-\d[^\W_]*)?")


def words_of(text: str) -> list[str]:
    """Those with a letter. IL-6 is one word, and dose-dependent two."""
    return _WORD.findall(text)


def packed(words: Iterable[str]) -> bytes:
    return lzma.compress("\n".join(sorted(set(words))).encode())


class Vocabularies:
    def __init__(self, tagger: Bundle, terminology: Terminology) -> None:
        self._general, self._biomedical = (
            frozenset(lzma.decompress(tagger.file(name).read_bytes()).decode().split("\n"))
            for name in (GENERAL_FILE, BIOMEDICAL_FILE)
        )
        self._terminology = terminology

    def is_general(self, word: str) -> bool:
        return word.lower() in self._general

    def has_biomedical_word(self, text: str) -> bool:
        """Whether a word of `text` is in the biomedical list or the terminology, and not in the general list."""
        special = (word for word in words_of(text) if not self.is_general(word))
        return any(word.lower() in self._biomedical or self._terminology.lookup(word) for word in special)
