"""A PDF's text, by page."""

import re
import threading
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from ctypes import c_double
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from app.corpus.formats.records import Record, Skipped, Unreadable, make_document, parse_doi
from app.corpus.formats.reflow import reflow
from app.corpus.formats.source import MAX_RECORD_BYTES, Source, too_large

# PDFium is not thread-safe, even across documents.
_pdfium_lock = threading.Lock()
_CHARACTERS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_CHARACTERS |= dict.fromkeys(set(range(32)) - {10}, " ")
# PDFium joins a line that ends in a hyphen to the next, and leaves this mark whether or not the hyphen was real.
_CHARACTERS |= {0xFFFE: "-\n", 2: "-\n"}
_SIGNED_DIGIT = re.compile(r"[-−–]?[0-9]")
_SEAM = re.compile(rf"(?<=\S) ?\r\n ?(?=\S)|(?<=[0-9]) ?(?={_SIGNED_DIGIT.pattern})")
# At the start of a line or after a journal's page numbers, and not broken off at a line's end.
_LABELLED_DOI = re.compile(
    r"(?:^|[|©]|[0-9]\.? ) *(?:doi:? *|https?://(?:dx\.)?doi\.org/)+10\.[0-9]+/\S*[0-9][a-z]*(?:\s|$|\. +[A-Z])",
    re.I | re.M,
)
# These print the DOI of the paper that they belong to.
_ABOUT_A_PAPER = re.compile(
    r"supplement(?:ary|al) \w+|supporting information|^ *(?:(?:author|publisher) )?"
    r"(?:correction|erratum|corrigendum|retraction|addendum|expression of concern|comment on|reply to)\b",
    re.I | re.M,
)
_NUMBERED_REFERENCE = re.compile(r"^ *(?:[0-9]{1,3}\.|\[[0-9]{1,3}]) [\w' -]{2,40},? [A-Z]{1,3}[,.]", re.M)
_NOT_A_TITLE = re.compile(
    r"untitled|microsoft word|doi:|.*\.(?:docx?|pdf|indd|dvi|tex|qxd|fm)$|.* [0-9]+\.\.[0-9]+$|\S*$", re.I
)


def read(source: Source) -> Iterator[Record]:
    pages, scanned, information = _extract(source.content())
    outline = reflow([[" ".join(line.split()) for line in page.split("\n") if line.strip()] for page in pages])
    if not outline.text:
        raise Unreadable("it has no text, as with a scanned PDF; run OCR on it first")
    title = information["Title"].strip()
    metadata: dict[str, Any] = {"file": source.name, "doi": _doi(information["Subject"], pages[0])}
    title = source.stem if _NOT_A_TITLE.match(title) else title
    if re.search(r"^\s*RETRACTED(?: ARTICLE)?\s*(?::|$)", pages[0], re.M):
        metadata["retracted"] = True
    yield make_document(source.place, title, outline.text, metadata, outline.parts)
    if scanned:
        place = f"{source.place}, page{'s' * (len(scanned) > 1)} {', '.join(map(str, scanned))}"
        yield Skipped(place, "there is an image but no text; if it is a scan, run OCR on it first")


def _extract(content: bytes) -> tuple[list[str], list[int], dict[str, str]]:
    """Each page's text, the pages that are only images, and the document's properties."""
    pages: list[str] = []
    scanned: list[int] = []
    size = 0
    try:
        with _pdfium_lock, pdfium.PdfDocument(content) as document:
            for number, page in enumerate(document, 1):
                pages.append(_page_text(page.get_textpage()))
                if not pages[-1].strip() and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                    scanned.append(number)
                page.close()
                size += len(pages[-1])
                if size > MAX_RECORD_BYTES:
                    raise too_large("its text", MAX_RECORD_BYTES)
            return pages, scanned, {key: _property(document, key) for key in ("Title", "Subject")}
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise Unreadable("it needs a password; save a copy without one") from error
        raise Unreadable("it is damaged or not a PDF; download it again") from error


def _property(document: pdfium.PdfDocument, key: str) -> str:
    try:
        return document.get_metadata_value(key).translate(_CHARACTERS)
    except UnicodeError:
        return ""


def _page_text(page: pdfium.PdfTextPage) -> str:
    """A PDF shows an exponent only by where it sits: 10⁶ must not become 106, nor the drop after it a new line.

    The same goes for the number of a reference after a digit, as in IL-6¹².
    """

    def mend(seam: re.Match[str]) -> str:
        rise = _rise(page, *(index + bisect_left(wide, index) for index in (seam.start() - 1, seam.end())))
        if rise is None:
            return seam[0]
        is_exponent = rise > 0.2 and text[seam.start() - 1].isdigit() and _SIGNED_DIGIT.match(text, seam.end())
        return "^" if is_exponent else seam[0].replace("\r\n", "")

    text = page.get_text_range()
    # PDFium counts these as two characters.
    wide = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]
    return _SEAM.sub(mend, text).translate(_CHARACTERS)


def _rise(page: pdfium.PdfTextPage, before: int, after: int) -> float | None:
    """How far one character sits above another, in line heights, if it follows it on the same printed line."""
    before, after = (raw.FPDFText_GetCharIndexFromTextIndex(page, index) for index in (before, after))
    if min(before, after) < 0:
        return None
    (x, y), (next_x, next_y) = _origin(page, before), _origin(page, after)
    boxes = [page.get_charbox(index, loose=True) for index in (before, after)]
    height = max(top - bottom for _, bottom, _, top in boxes)
    return (next_y - y) / height if 0 < next_x - x < 1.5 * height and abs(next_y - y) < 0.6 * height else None


def _origin(page: pdfium.PdfTextPage, index: int) -> tuple[float, float]:
    x, y = c_double(), c_double()
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    return x.value, y.value


def _doi(subject: str, first_page: str) -> str | None:
    """A wrong DOI would merge two papers, so one in print counts only if it stands alone, outside any citation."""
    if _ABOUT_A_PAPER.search(first_page[:300]):
        return None
    if doi := parse_doi(subject):
        return doi
    front = re.split(r"(?im)^ *(?:references|bibliography|literature cited) *$", first_page)[0]
    front = _NUMBERED_REFERENCE.split(front)[0]
    printed = set(filter(None, map(parse_doi, re.findall(r"10\.[0-9]{4}\S+", front))))
    labelled = _LABELLED_DOI.search(front)
    return printed.pop() if len(printed) == 1 and labelled else None
