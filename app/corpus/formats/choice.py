"""Chooses a file's reader by its suffix or, where one suffix covers several formats, by how it starts."""

import re
from collections.abc import Callable, Iterator
from importlib import import_module

from app.corpus.formats.fields import has_content, match_names
from app.corpus.formats.records import Record, Unreadable
from app.corpus.formats.source import Source

_SUFFIXES = {
    "pdf": ".pdf",
    "docx": ".docx",
    "workbook": ".xlsx .xlsm",
    "delimited": ".csv .tsv .tab",
    "json_records": ".json .jsonl .ndjson",
    "html": ".html .htm .xhtml",
    "markdown": ".md .markdown",
    "medline": ".nbib .medline",
    "ris": ".ris",
    "plain_text": ".txt .text",
}
_READERS = {suffix: reader for reader, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_XML_READERS = {
    "pubmed_xml": r"<(?:PubmedArticle|PubmedBookArticle|DeleteCitation)",
    "html": r"<html[\s>]",
    "jats": r"<(?:article|pmc-articleset)[\s>]",
    "endnote_xml": r"<records>\s*<record>",
}
_CITED_DATE = r"\.\s[12][0-9]{3}(?:\s[A-Z][A-Za-z-]+(?:\s[0-9-]+)?)?[;:.]"
_TEXT_READERS = {
    "medline": r"^PMID- *[0-9]+ *\n+[A-Z]{2}[A-Z ]{2}-",
    "ris": r"^TY {1,2}- .*\n+[A-Z][A-Z0-9] {1,2}-",
    "pubmed_text": rf"\A\s*(?:[0-9]+\. )?.{{2,200}}?{_CITED_DATE}(?s:.*?)\n(?:DOI: .*|PMCID: .*)?\nPMID: [0-9]+"
    rf"|\A\s*[0-9]+: (?s:.{{1,9000}}?){_CITED_DATE}(?s:.{{0,900}}?)PMID:\s[0-9]+[.;]",
}
# Web of Science, EndNote and BibTeX. As plain text, a whole library would become one document.
_OTHER_CITATIONS = re.compile(r"\s*(?:FN .*\nVR 1|%0 [A-Z].*\n%[A-Z]|@[A-Za-z]+\{[^\n,]*,\s*[A-Za-z]+ *=)")
_ADVICE = {
    ".doc .rtf .odt .pages": "save it as .docx",
    ".xls .ods .numbers": "save it as .xlsx or CSV",
    ".bib .enw .enl .enlx .rdf .ciw": "export the library as RIS",
    ".7z .rar .bz2 .xz .zst": "unpack it first",
}


def reader_for(source: Source) -> Callable[[Source], Iterator[Record]]:
    """Each reader is imported on first use, with the library that it needs."""
    return import_module(f"app.corpus.formats.{_format_of(source)}").read


def _format_of(source: Source) -> str:
    if source.stream.peek().startswith(b"%PDF-"):
        return "pdf"
    by_suffix = _READERS.get(source.suffix)
    if by_suffix not in (None, "plain_text", "medline", "ris"):
        return str(by_suffix)
    head = source.head()
    if source.suffix in (".xml", ".nxml") or head.lstrip().startswith(("<?xml", "<!DOCTYPE", "<Pubmed")):
        if found := _first_match(_XML_READERS, head):
            return found
        raise Unreadable("it is not PubMed, JATS or EndNote XML")
    if found := _first_match(_TEXT_READERS, head):
        return found
    if _OTHER_CITATIONS.match(head):
        raise Unreadable("medspan doesn't read this citation format; export the library as RIS")
    header = match_names(head.lstrip("\n").partition("\n")[0].split("\t"), source.columns)
    if len(header) > 1 and has_content(header):
        return "delimited"
    if by_suffix:
        return by_suffix
    advice = [f"; {advice}" for suffixes, advice in _ADVICE.items() if source.suffix in suffixes.split()]
    kind = f"{source.suffix} files" if source.suffix else "files with no suffix"
    raise Unreadable(f"medspan doesn't read {kind}{''.join(advice)}")


def _first_match(patterns: dict[str, str], head: str) -> str | None:
    return next((name for name, pattern in patterns.items() if re.search(pattern, head, re.M)), None)
