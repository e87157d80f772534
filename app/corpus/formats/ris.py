"""RIS, as Zotero, EndNote, Embase, Scopus and Ovid write it."""

import re
from collections.abc import Iterator

from app.corpus.formats.records import Record, make_document, noted_ids, parse_doi, parse_pmid
from app.corpus.formats.scripts import untagged
from app.corpus.formats.source import Source
from app.corpus.formats.tagged import Fields, tagged_records, value, values

_TAG = re.compile(r"[ \t]*([A-Z][A-Z0-9])(?:\s\s[-–]| -(?=\s|$))")
_TYPES = {"JOUR": "Journal Article", "BOOK": "Book", "CHAP": "Book Chapter", "CONF": "Conference", "THES": "Thesis"}


def read(source: Source) -> Iterator[Record]:
    for place, fields in tagged_records(source, _TAG, first="TY", last="ER"):
        yield reference_document(place, fields)


def reference_document(place: str, fields: Fields) -> Record:
    links = _listed(fields, "UR", "L2", "LK")
    notes = re.sub(r"</?p>|<br ?/?>", "\n", "\n".join(_listed(fields, "N1", "M2")))
    noted = noted_ids(notes)
    dois = [*values(fields, "DO"), noted.get("doi", ""), *(link for link in links if "doi.org/" in link)]
    kind = value(fields, "TY") or ""
    metadata = {
        "pmid": _pmid(fields, links) or noted.get("pmid"),
        "doi": next(filter(None, map(parse_doi, dois)), None),
        "pmcid": next((found for found in values(fields, "C2") if found.startswith("PMC")), noted.get("pmcid")),
        "authors": _listed(fields, "AU") or _listed(fields, "A1"),
        "year": " ".join(_listed(fields, "PY", "Y1", "DA")),
        "journal": value(fields, "JF", "T2", "JO", "JA", "J2", "BT"),
        "publication_types": [name for name in _listed(fields, "M3") if not parse_doi(name)]
        or _TYPES.get(kind, kind).splitlines(),
        "keywords": _listed(fields, "KW"),
        "retracted": bool(re.search(r"^retracted (?:publication|article)$", notes, re.I | re.M)) or None,
    }
    abstract = "\n\n".join(dict.fromkeys(values(fields, "AB", "N2")))
    return make_document(
        place, untagged(value(fields, "TI", "T1", "CT", "BT", "ST") or ""), untagged(abstract), metadata
    )


def _listed(fields: Fields, *tags: str) -> list[str]:
    """EndNote writes a list as one field, with an item on each line."""
    return [line for tag in tags for field in fields.get(tag, ()) for line in field.splitlines() if line]


def _pmid(fields: Fields, links: list[str]) -> str | None:
    """An accession number is a PMID only where the record says that it came from PubMed: Embase's look the same."""
    databases = [name.lower() for name in _listed(fields, "DB", "DP")]
    candidates = [link for link in links if "pubmed" in link] + values(fields, "PM")
    if databases and not any("embase" in name or "ebsco" in name for name in databases):
        if re.search(r"pubmed|medline|\bnlm\b", " ".join(databases)):
            candidates += values(fields, "AN")
        if "scopus" in databases:
            candidates += [found for found in values(fields, "C2") if found.isdigit()]
    return next(filter(None, map(parse_pmid, candidates)), None)
