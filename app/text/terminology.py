"""Concepts by name: whole-phrase lookup, and longest-match mentions in running text."""

import json
import lzma
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import marisa_trie
import numpy as np

from app.errors import InvalidInput
from app.text.memo import Memo
from app.text.spelling import KEY_VERSION, Token, is_word_edge, joined_key, phrase_end, spelling_key, spelling_tokens

KEYS_FILE = "keys.marisa"
TABLES_FILE = "tables.npz"
NAMES_FILE = "names.tsv.xz"

# A sense ties a key to a concept: the concept's row, shifted left past these flags.
SYMBOL, PREFERRED, LOOSE, FLAG_BITS = 1, 2, 4, 3

_LONGEST_MENTION = 14
_PHRASE_BREAK = re.compile(r"[^\w\s'’′]\s|\s[^\w\s]|\n\s*\n")
_WRITTEN_AS_SYMBOL = re.compile(r"\S+[A-Z].*|[A-Z][^a-z]+s?|\S*\d\S*|\S*[α-ω]\S*")


@dataclass(frozen=True, slots=True)
class Concept:
    """`types` are UMLS semantic type ids such as T047, and `groups` their semantic groups such as DISO."""

    id: str
    types: tuple[str, ...]
    groups: tuple[str, ...]
    row: int

    @property
    def source(self) -> str:
        return self.id.partition(":")[0]


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    concepts: tuple[Concept, ...]


class Terminology:
    def __init__(self, file: Callable[[str], Path]) -> None:
        """`file` gives the path of each of a terminology bundle's files: pass `bundle.file`."""
        self._file = file
        with np.load(file(TABLES_FILE)) as tables:
            if tables["key_version"] != KEY_VERSION:
                raise InvalidInput(
                    "terminology_outdated",
                    f"{file(TABLES_FILE).parent} was compiled by another version of medspan. "
                    "Compile it again with medspan-train terminology.",
                )
            self._first_sense = np.concatenate([[0], np.cumsum(tables["sense_counts"], dtype=np.int64)])
            self._senses = tables["senses"]
            self._ids = tables["ids"]
            self._kind_of_row = tables["kind_of_row"]
            self._kinds = [(tuple(types), tuple(groups)) for types, groups in json.loads(tables["kinds"].tobytes())]
        self._keys = marisa_trie.Trie().load(str(file(KEYS_FILE)))
        # An answer is looked up for its variants and again for several of its features.
        self._meanings = Memo(self._meanings_of, entries=2000, characters=250)

    def __len__(self) -> int:
        return len(self._ids)

    def lookup(self, phrase: str) -> tuple[Concept, ...]:
        """Every concept that the whole phrase can name, those whose preferred name it is first."""
        return tuple(self._meanings[phrase].values())

    def identify(self, phrase: str) -> frozenset[Concept]:
        """The concepts that the phrase names beyond doubt: at most one from each source."""
        if not (meanings := self._meanings[phrase]):
            return frozenset()
        by_source: dict[str, list[int]] = {}
        for sense, concept in meanings.items():
            by_source.setdefault(concept.source, []).append(sense)
        likeliest = []
        for senses in by_source.values():
            best = [sense for sense in senses if sense & PREFERRED] or senses
            if len(best) == 1:
                likeliest += best
        concepts = [meanings[sense] for sense in likeliest]
        # A gene and its protein are one thing in two sources; a gene and a disease are two things.
        if any(set(one.groups).isdisjoint(other.groups) for one in concepts for other in concepts if one != other):
            return frozenset()
        return frozenset(concept for concept, sense in zip(concepts, likeliest, strict=True) if not sense & LOOSE)

    def find(self, text: str) -> list[Mention]:
        """The leftmost longest mentions, which never overlap and never cut a word."""
        tokens = spelling_tokens(text)
        mentions: list[Mention] = []
        for index, token in enumerate(tokens):
            if (mentions and token.start < mentions[-1].end) or not is_word_edge(text, token.start):
                continue
            # Keys hold no spaces, so "a trial" would read as "atrial".
            if token.key in ("a", "an") and text[token.end : token.end + 1].isspace():
                continue
            if mention := self._longest_mention(text, tokens[index : index + _LONGEST_MENTION]):
                mentions.append(mention)
        return mentions

    def synonyms(self, concept: Concept) -> tuple[str, ...]:
        """The concept's names, the preferred one first. The first call unpacks all names; answering never needs to."""
        return tuple(self._names[concept.row].decode().split("\t"))

    @cached_property
    def _names(self) -> list[bytes]:
        return lzma.decompress(self._file(NAMES_FILE).read_bytes()).split(b"\n")

    def _longest_mention(self, text: str, tokens: Sequence[Token]) -> Mention | None:
        keys = {len(key): key for key in self._keys.prefixes(joined_key(tokens))}
        start, length, longest = tokens[0].start, -len(tokens[0].joint), max(keys, default=0)
        mention, previous = None, tokens[0]
        for token in tokens:
            length += len(token.joint) + len(token.key)
            gap = text[previous.end : token.start]
            after_initial = gap == ". " and previous is tokens[0] and len(previous.key) == 1
            if length > longest or (_PHRASE_BREAK.search(gap) and not after_initial):
                break
            if length in keys and (end := phrase_end(text, start, token.end)):
                senses = self._senses_of(keys[length], text[start:end])
                if senses:
                    mention = Mention(start, end, tuple(self._concept(sense) for sense in senses))
            previous = token
        return mention

    def _meanings_of(self, phrase: str) -> dict[int, Concept]:
        return {sense: self._concept(sense) for sense in self._senses_of(spelling_key(phrase), phrase.strip())}

    def _senses_of(self, key: str, written: str) -> list[int]:
        number = self._keys.get(key)
        if number is None:
            return []
        senses: list[int] = self._senses[self._first_sense[number] : self._first_sense[number + 1]].tolist()
        if not _WRITTEN_AS_SYMBOL.fullmatch(written):
            return [sense for sense in senses if not sense & SYMBOL]
        if written.isalpha() and written.isupper():
            return [sense for sense in senses if sense & SYMBOL] or senses
        return senses

    def _concept(self, sense: int) -> Concept:
        row = sense >> FLAG_BITS
        types, groups = self._kinds[self._kind_of_row[row]]
        return Concept(self._ids[row].decode(), types, groups, row)
