"""The record that every passage, file format and store shares."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

_BEFORE_A_DOI = re.compile(r"\A\s*(?:(?:https?://)?(?:dx\.)?doi\.org/|doi: *)", re.I)


def bare_doi(written: str) -> str:
    """People paste a DOI as a link as often as not. DOIs ignore case."""
    return _BEFORE_A_DOI.sub("", written).lower()


def is_retracted(metadata: Mapping[str, Any]) -> bool:
    """Metadata is free JSON, where the word "false" would count as true."""
    return str(metadata.get("retracted")).strip().lower() in ("true", "yes", "1", "1.0")


@dataclass(frozen=True, slots=True)
class Part:
    """A page or section of a document's text. It runs from `start` to the next part."""

    start: int
    page: int | None = None
    section: str | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """`metadata` is free JSON. The keys that medspan itself fills and reads are `pmid`, `doi` (lower case), `pmcid`,
    `authors` (list), `year` (int), `journal`, `publication_types` (list) and `retracted` (bool)."""

    id: str
    text: str
    title: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    parts: tuple[Part, ...] = ()

    @property
    def url(self) -> str | None:
        if pmid := self.metadata.get("pmid"):
            return f"https://pubmed.ncbi.nlm.nih.gov/{quote(str(pmid), safe='')}/"
        if doi := self.metadata.get("doi"):
            return f"https://doi.org/{quote(bare_doi(str(doi)))}"
        return None

    @property
    def is_retracted(self) -> bool:
        return is_retracted(self.metadata)

    def part_at(self, offset: int) -> Part | None:
        following = bisect_right(self.parts, offset, key=lambda part: part.start)
        return self.parts[following - 1] if following else None
