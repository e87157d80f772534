"""What a reader yields, and how a document gets its id."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from app.corpus.documents import Document, Part

NOT_UTF8 = "the text is not UTF-8; save the file as UTF-8 and import it again"
_PMID = re.compile(r"(?:pmid:?\s*|\S*(?:/pubmed|pubmed\.ncbi\.nlm\.nih\.gov)/)?0*([1-9][0-9]{0,8})(?:\.0+|/)?", re.I)
_DOI = re.compile(r"10\.[0-9]{4,9}(?:\.[0-9]+)*/\S+")
_YEAR = re.compile(r"(?<![0-9])(?:1[5-9]|20)[0-9]{2}(?=(?:[01][0-9][0-3][0-9])?(?![0-9]))")
_RETRACTED_TITLE = re.compile(r"\W*retracted(?: article)?\s*[:\]]|.*\(retracted article\. see ", re.I)


@dataclass(frozen=True, slots=True)
class Deletion:
    """PubMed has withdrawn the citation with this PMID."""

    id: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file or record that gave no document. `place` is the file, then the line, row or record if there is one."""

    place: str
    cause: str


Record = Document | Deletion | Skipped


class Unreadable(Exception):
    """The rest of a file can't be read. The message is the cause to report."""


def document_id(title: str | None, text: str, metadata: Mapping[str, Any], own_id: str | None = None) -> str:
    """The PMID, else the DOI, else the id that the record came with, else a digest of the content."""
    if known := metadata.get("pmid") or metadata.get("doi") or own_id or metadata.get("pmcid"):
        return str(known)
    # Titles such as "Editorial" and abstracts such as "Not available" recur, so the citation counts too.
    citation = [str(metadata.get(key, "")) for key in ("year", "journal", "authors", "id")]
    # A whole file's title may be only its name, and a renamed copy is the same document.
    content = [text] if "file" in metadata and text else [title or "", text, *citation]
    return "doc-" + sha256("\0".join(content).encode(errors="replace")).hexdigest()[:20]


def make_document(
    place: str,
    title: str | None,
    text: str,
    metadata: Mapping[str, Any],
    parts: tuple[Part, ...] = (),
    own_id: str | None = None,
) -> Document | Skipped:
    """Normalises the identifiers and the year, marks a retraction, drops empty fields and chooses the id."""
    title = (title or "").strip() or None
    if not title and not text.strip():
        return Skipped(place, "it has neither a title nor any text")
    fields = dict(metadata)
    for key, parse in (("pmid", parse_pmid), ("doi", parse_doi), ("pmcid", _parse_pmcid), ("year", parse_year)):
        if fields.get(key) is not None:
            fields[key] = parse(str(fields[key]))
    types = fields.get("publication_types") or ()
    if _RETRACTED_TITLE.match(title or "") or any(str(name).lower() == "retracted publication" for name in types):
        fields["retracted"] = True
    fields = {key: value for key, value in fields.items() if value not in (None, "", [])}
    return checked(place, Document(document_id(title, text, fields, own_id), text, title, fields, parts))


def checked(place: str, document: Document) -> Document | Skipped:
    """Bytes that failed to decode arrive here as lone surrogates, so that they cost one record and not the file."""
    try:
        f"{document.id}{document.title}{document.text}".encode()
        _encode_strings([document.metadata, [part.section for part in document.parts]])
    except UnicodeEncodeError:
        return Skipped(place, NOT_UTF8)
    return document


def _encode_strings(values: list[Any]) -> None:
    for value in values:
        if isinstance(value, str):
            value.encode()
        elif isinstance(value, list):
            values += value
        elif isinstance(value, dict):
            values += (*value, *value.values())


def parse_pmid(written: str) -> str | None:
    found = _PMID.fullmatch(written.strip())
    return found[1] if found else None


def parse_doi(written: str) -> str | None:
    """Takes a bare DOI, `doi:...` or a resolver's link. DOIs ignore case."""
    found = _DOI.search(unquote(written) if "://" in written else written)
    return found[0].rstrip(".,;").lower() if found else None


def noted_ids(note: str) -> dict[str, str]:
    """Zotero keeps these in a note, a line each: `PMID: 123`. One inside a sentence may be another paper's."""
    return {key.lower(): value for key, value in re.findall(r"^(PMID|PMCID|DOI): *(\S+) *$", note, re.M)}


def parse_year(written: str) -> int | None:
    found = _YEAR.search(written)
    return int(found[0]) if found else None


def _parse_pmcid(written: str) -> str | None:
    found = re.fullmatch(r"(?:pmcid:\s*)?(?:pmc)?([1-9][0-9]*)(?:\.[0-9]+)?", written.strip(), re.I)
    return f"PMC{found[1]}" if found else None
