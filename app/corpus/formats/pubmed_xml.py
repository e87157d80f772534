"""PubMed XML, from efetch or the baseline and update files."""

from collections.abc import Iterator
from typing import Any

from app.corpus.formats.markup import text_of
from app.corpus.formats.outline import Outline
from app.corpus.formats.records import Deletion, Record, Skipped, make_document, parse_pmid
from app.corpus.formats.source import Source
from app.corpus.formats.xml_records import Element, xml_records

_RECORDS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument")
_LISTS = {"PublicationType": "publication_types", "DescriptorName": "mesh", "Keyword": "keywords"}
_SINGLES = ("PMID", "ArticleTitle", "VernacularTitle", "BookTitle", "Title", "MedlineTA", "ISOAbbreviation")
_WANTED = (
    *_LISTS,
    *_SINGLES,
    "PubDate",
    "AbstractText",
    "AuthorList",
    "ArticleId",
    "ELocationID",
    "CommentsCorrections",
)


def read(source: Source) -> Iterator[Record]:
    for found in xml_records(source, *_RECORDS, unread=("ReferenceList", "History")):
        if isinstance(found, Skipped):
            yield found
        elif found[1].tag.startswith("Delete"):
            yield from (Deletion(pmid) for listed in found[1] if (pmid := parse_pmid(listed.text or "")))
        else:
            yield _document(*found)


def _document(place: str, record: Element) -> Record:
    # One pass in C over the tags wanted is several times quicker than a path lookup for each field.
    first: dict[str, str] = {}
    metadata: dict[str, Any] = {}
    abstract: list[Element] = []
    for element in record.iter(*_WANTED):
        tag = element.tag
        if tag in _LISTS:
            metadata.setdefault(_LISTS[tag], []).append(text_of(element))
        elif tag == "AbstractText":
            abstract.append(element)
        elif tag == "ArticleId" or tag == "ELocationID":
            key = {"doi": "doi", "pmc": "pmcid"}.get(element.get("IdType") or element.get("EIdType"))
            if key and element.get("ValidYN") != "N" and _is_own(element):
                metadata.setdefault(key, element.text)
        elif tag == "AuthorList":
            # A chapter's authors come after the book's editors.
            if element.get("Type") != "editors" or "authors" not in metadata:
                metadata["authors"] = _authors(element)
        elif tag == "CommentsCorrections":
            if element.get("RefType") == "RetractionIn":
                metadata["retracted"] = True
        elif tag == "PubDate":
            metadata.setdefault("year", " ".join(part.text or "" for part in element))
        elif tag not in first:
            first[tag] = text_of(element)
    title = first.get("ArticleTitle")
    if not title or title == "[Not Available].":
        title = first.get("VernacularTitle") or first.get("BookTitle") or title
    journal_title = first.get("BookTitle") or first.get("Title")
    metadata["pmid"] = first.get("PMID")
    metadata["journal"] = first.get("MedlineTA") or first.get("ISOAbbreviation") or journal_title
    metadata["journal_title"] = journal_title
    outline = _outline(abstract)
    return make_document(place, title, outline.text, metadata, outline.parts)


def _is_own(identifier: Element) -> bool:
    return next(identifier.iterancestors("Reference", "Book"), None) is None


def _authors(author_list: Element) -> list[str]:
    names: list[str] = []
    for part in author_list.iter("LastName", "Initials", "Suffix", "CollectiveName"):
        if part.tag.endswith("Name"):
            names.append(text_of(part))
        elif names and (ending := part.text):
            names[-1] += " " + ending.strip()
    return names


def _outline(abstract: list[Element]) -> Outline:
    """Every part with its label. Other abstracts (plain-language, translated) follow as paragraphs of their own."""
    outline = Outline()
    parent = None
    for part in abstract:
        text, label = text_of(part), part.get("Label", "").strip().removesuffix(":")
        if label == "UNLABELLED":
            label = ""
        gap = " " if part.getparent() is parent else "\n\n"
        outline.add(f"{label}: {text}".rstrip() if label else text, label, gap=gap)
        parent = part.getparent()
    return outline
