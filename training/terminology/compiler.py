"""Entries in, a terminology bundle's files out."""

import io
import json
import lzma
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import marisa_trie
import numpy as np

from app.errors import InvalidInput
from app.text.spelling import KEY_VERSION, spelling_key
from app.text.terminology import FLAG_BITS, KEYS_FILE, LOOSE, NAMES_FILE, PREFERRED, SYMBOL, TABLES_FILE
from training.terminology.semantic_types import GENE, groups_of

_LONGEST_SYMBOL = 5


@dataclass
class Entry:
    """A concept as a source gives it. The id starts with the source (`MESH:D001241`); the first name is preferred.

    `loose_names` find the concept, but are too unreliable to merge answers by.
    """

    id: str
    names: list[str]
    types: frozenset[str] = field(default_factory=frozenset)
    loose_names: list[str] = field(default_factory=list)


def compile_terminology(entries: Iterable[Entry]) -> tuple[dict[str, bytes], dict[str, int]]:
    """The bundle's files, and its counts of concepts and keys."""
    senses: dict[str, list[int]] = {}
    ids: list[bytes] = []
    names, kind_of_row = [], []
    kinds: dict[frozenset[str], int] = {}
    for entry in _one_per_id(entries):
        flags, spellings = _keys_of(entry)
        if not flags:
            continue
        for key, flag in flags.items():
            senses.setdefault(key, []).append(len(ids) << FLAG_BITS | flag)
        ids.append(entry.id.encode())
        names.append("\t".join(spellings))
        kind_of_row.append(kinds.setdefault(entry.types, len(kinds)))
    if not ids:
        raise InvalidInput("empty_terminology", "The files hold no names. See docs/terminology.md for the formats.")
    keys = marisa_trie.Trie(senses)
    by_number = [senses[keys.restore_key(number)] for number in range(len(keys))]
    tables = io.BytesIO()
    np.savez_compressed(
        tables,
        key_version=KEY_VERSION,
        sense_counts=np.array([len(row) for row in by_number], np.uint32),
        senses=np.array([sense for row in by_number for sense in sorted(row, key=_preferred_first)], np.uint32),
        ids=np.array(ids),
        kind_of_row=np.array(kind_of_row, np.uint32),
        kinds=np.frombuffer(json.dumps([[sorted(types), groups_of(types)] for types in kinds]).encode(), np.uint8),
    )
    files = {
        KEYS_FILE: keys.tobytes(),
        TABLES_FILE: tables.getvalue(),
        NAMES_FILE: lzma.compress("\n".join(names).encode()),
    }
    return files, {"concepts": len(ids), "keys": len(keys)}


def _one_per_id(entries: Iterable[Entry]) -> Iterable[Entry]:
    merged: dict[str, Entry] = {}
    for entry in entries:
        first = merged.setdefault(entry.id, Entry(entry.id, []))
        first.names += entry.names
        first.loose_names += entry.loose_names
        first.types |= entry.types
    return merged.values()


def _keys_of(entry: Entry) -> tuple[dict[str, int], list[str]]:
    """The flags of each of the entry's keys, and one spelling of each."""
    flags: dict[str, int] = {}
    spellings = []
    for position, written in enumerate(entry.names + entry.loose_names):
        name = " ".join(written.split())
        key = spelling_key(name)
        if len(key) < 2 or not any(character.isalpha() for character in key):
            continue
        if key not in flags:
            flags[key] = SYMBOL | (0 if flags else PREFERRED) | (LOOSE if position >= len(entry.names) else 0)
            spellings.append(name)
        if not _is_symbol(name, GENE in entry.types and not entry.id.startswith("MESH:")):
            flags[key] &= ~SYMBOL
    return flags, spellings


def _preferred_first(sense: int) -> bool:
    return not sense & PREFERRED


def _is_symbol(name: str, of_gene: bool) -> bool:
    """A symbol is found only where it is written like one, so the gene WAS is not the verb."""
    letters = re.sub(r"[\W\d]", "", name)
    if len(letters) <= _LONGEST_SYMBOL:
        return of_gene or name[1:] != name[1:].lower() or name.isupper()
    return name.isupper() and " " not in name
