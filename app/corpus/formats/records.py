"""What a reader yields, and how a document gets its id."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from pydantic_core import to_json

from app.corpus.documents import Document, Part, bare_doi

DIGEST_PREFIX = "doc-"
NOT_UTF8 = "the text is not UTF-8; save the file as UTF-8 and import it again"
_PMID = re.compile(r"(?:pmid:?\s*|\S*(?:/pubmed|pubmed\.ncbi\.nlm\.nih\.gov)/)?0*([1-9][0-9]{0,8})(?:\.0+|/)?", re.I)
_DOI = re.compile(r"10\.[0-9]{4,9}(?:\.[0-9]+)*/\S+")
_YEAR = re.compile(r"(?<![0-9])(?:1[5-9]|20)[0-9]{2}(?=(?:[01][0-9][0-3][0-9])?(?![0-9]))")
_RETRACTED_TYPES = {"retracted publication", "retracted"}
_NOTED_ID = r"(PMID|PMCID|DOI): *(\S+)"
_RETRACTED_TITLE = re.compile(r"\W*retracted(?: article)?\s*[:\]]", re.I)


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
    known = metadata.get("pmid") or bare_doi(str(metadata.get("doi") or "")) or own_id or metadata.get("pmcid")
    return str(known) if known else digest_id(title, text, metadata)


def digest_id(title: str | None, text: str, metadata: Mapping[str, Any]) -> str:
    # Titles such as "Editorial" and abstracts such as "Not available" recur, so the citation counts too.
    citation = [str(metadata.get(key, "")) for key in ("year", "journal", "authors", "id")]
    # A whole file's title may be only its name, and a renamed copy is the same document.
    content = [text] if "file" in metadata and text else [title or "", text, *citation]
    return DIGEST_PREFIX + sha256("\0".join(content).encode(errors="replace")).hexdigest()[:20]


def make_document(
    place: str,
    title: str | None,
    text: str,
    metadata: Mapping[str, Any],
    parts: tuple[Part, ...] = (),
    own_id: str | None = None,
) -> Document | Skipped:
    """Normalises the identifiers and the year, marks a retraction, drops empty fields and chooses the id."""
    # PostgreSQL stores no NUL. A space in its place keeps the offsets of the parts.
    title, text = (title or "").replace("\0", " ").strip() or None, text.replace("\0", " ")
    if not title and not text.strip():
        return Skipped(place, "it has neither a title nor any text")
    fields = {key: value for key, value in metadata.items() if value not in (None, "", [])}
    for key, parse in (("pmid", parse_pmid), ("doi", parse_doi), ("pmcid", _parse_pmcid), ("year", parse_year)):
        if written := str(fields.pop(key, "")):
            parsed = parse(written)
            fields[key if parsed else f"{key}_as_written"] = parsed or written
    types = fields.get("publication_types", ())
    if _RETRACTED_TITLE.match(title or "") or not _RETRACTED_TYPES.isdisjoint(map(str.lower, types)):
        fields["retracted"] = True
    return checked(place, Document(document_id(title, text, fields, own_id), text, title, fields, parts))


def checked(place: str, document: Document) -> Document | Skipped:
    """Bytes that failed to decode arrive here as lone surrogates, so that they cost one record and not the file."""
    try:
        to_json([document.id, document.title, document.text, document.metadata, [p.section for p in document.parts]])
    except ValueError as error:
        return Skipped(place, NOT_UTF8 if "surrogate" in str(error) else "its metadata is nested too deeply")
    return document


def parse_pmid(written: str) -> str | None:
    """Takes a PMID as a link, or as a spreadsheet shows it: `30,922,926`, or `3.0922926E+07` if no digit is lost."""
    written = unicodedata.normalize("NFKC", written).strip()
    if found := _PMID.fullmatch(written):
        return found[1]
    if re.fullmatch(r"[1-9][0-9]{0,2}(?:[,. '][0-9]{3}){1,2}", written):
        return re.sub(r"\D", "", written)
    found = re.fullmatch(r"([1-9])[.,]([0-9]+)[Ee]\+?0?([1-8])", written)
    return found[1] + found[2][: int(found[3])] if found and len(found[2]) >= int(found[3]) else None


def parse_doi(written: str) -> str | None:
    """Takes a bare DOI, `doi:...` or a resolver's link. DOIs ignore case."""
    found = _DOI.search(unquote(written) if "://" in written else written)
    return found[0].rstrip(".,;").lower() if found else None


def noted_ids(note: str, anywhere: bool = False) -> dict[str, str]:
    """Zotero keeps these on lines of their own: `PMID: 123`. One inside a sentence may be another paper's."""
    lines = (
        [note] if anywhere else [line for line in note.splitlines() if re.fullmatch(f"(?:{_NOTED_ID}(?: +|$))+", line)]
    )
    return {key.lower(): value for line in lines for key, value in reversed(re.findall(_NOTED_ID, line))}


def parse_year(written: str) -> int | None:
    found = _YEAR.search(unicodedata.normalize("NFKC", written))
    return int(found[0]) if found else None


def _parse_pmcid(written: str) -> str | None:
    found = re.fullmatch(r"(?:pmcid:\s*)?(?:pmc)?([1-9][0-9]*)(?:\.[0-9]+)?", written.strip(), re.I)
    return f"PMC{found[1]}" if found else None
