"""A Word document, with tracked changes accepted, and its tables, text boxes and notes."""

import re
from collections.abc import Iterator
from itertools import groupby
from zipfile import ZipFile

from lxml import etree

from app.corpus.formats.markup import one_line, tag_of
from app.corpus.formats.office import open_package
from app.corpus.formats.outline import Outline
from app.corpus.formats.records import Record, Unreadable, make_document
from app.corpus.formats.scripts import script
from app.corpus.formats.source import MAX_RECORD_BYTES, Source, too_large
from app.corpus.formats.xml_records import Element, safe_parser

_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_SCRIPTS = {"superscript": "^", "subscript": "_"}
# The Symbol font draws Greek for Latin letters, so "mg" set in it is "μg".
_SYMBOL_FONT = str.maketrans(
    "abcdefghiklmnopqrstuwxyzDFGLPQSWY\xa3\xb3\xb4\xae\xbb\xb9", "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩΨ≤≥×→≈≠"
)


def read(source: Source) -> Iterator[Record]:
    _, package = open_package(source)
    if "word/document.xml" not in package.namelist():
        raise Unreadable("it is not a Word document")
    styles = {
        _attribute(style, ".", "styleId"): _attribute(style, "{*}name").lower()
        for style in _part(package, "word/styles.xml").iter("{*}style")
    }
    outline = Outline()
    title = None
    for block in _blocks(_part(package, "word/document.xml")):
        style = styles.get(_attribute(block, "{*}pPr/{*}pStyle"), "")
        if tag_of(block) == "tr":
            outline.add_row([" ".join(map(_text, cell.iter("{*}p"))).strip() for cell in _own(block, "tc")])
        elif heading := re.fullmatch(r"heading ([1-9])", style):
            outline.heading(int(heading[1]), _text(block))
        else:
            outline.add(_text(block))
            title = title or (_text(block) if style == "title" else None)
    for name in ("footnotes", "endnotes"):
        for paragraph in _part(package, f"word/{name}.xml").iter("{*}p"):
            outline.add(_text(paragraph), name.capitalize())
    if not outline.text:
        raise Unreadable("it has no text")
    title = title or _part(package, "docProps/core.xml").findtext("{*}title") or source.stem
    yield make_document(source.place, title, outline.text, {"file": source.name}, outline.parts)


def _part(package: ZipFile, name: str) -> Element:
    if name not in package.namelist():
        return etree.Element("absent")
    if package.getinfo(name).file_size > 2 * MAX_RECORD_BYTES:
        raise too_large("its unpacked text", 2 * MAX_RECORD_BYTES)
    try:
        root = etree.fromstring(package.read(name), safe_parser())
    except (etree.XMLSyntaxError, RuntimeError, ValueError) as error:
        raise Unreadable(f"it is damaged ({error}); save it again from Word") from error
    if root.getroottree().docinfo.doctype:
        raise Unreadable("it declares XML entities, which medspan never resolves")
    # A fallback repeats a text box for older versions of Word.
    etree.strip_elements(root, "{*}del", "{*}moveFrom", "{*}Fallback", "{*}rPrChange", "{*}pPrChange")
    return root


def _blocks(parent: Element) -> Iterator[Element]:
    for child in parent:
        if tag_of(child) in ("p", "tr"):
            yield child
        if tag_of(child) != "tr":
            yield from _blocks(child)


def _own(parent: Element, tag: str) -> list[Element]:
    """Leaves out what belongs to a paragraph or row nested in this one."""
    return [found for found in parent.iter("{*}" + tag) if next(found.iterancestors(parent.tag)) is parent]


def _text(paragraph: Element) -> str:
    text = ""
    for mark, group in groupby(_own(paragraph, "r"), _script_mark):
        piece = "".join(map(_run_text, group))
        text += script(mark, piece, text) if mark else piece
    return one_line(text)


def _script_mark(run: Element) -> str | None:
    # In an equation the script is the run's parent.
    in_equation = {"sup": "^", "sub": "_"}.get(tag_of(run.getparent()))
    return in_equation or _SCRIPTS.get(_attribute(run, "{*}rPr/{*}vertAlign"))


def _run_text(run: Element) -> str:
    text = ""
    for child in run:
        if (tag := tag_of(child)) == "t":
            text += _in_font(child.text or "", _attribute(run, "{*}rPr/{*}rFonts", "ascii"))
        elif tag == "sym" and re.fullmatch(r"[0-9A-CEFa-cef][0-9A-Fa-f]{3}", code := _attribute(child, ".", "char")):
            text += _in_font(chr(int(code, 16)), _attribute(child, ".", "font"))
        else:
            text += _CHARACTERS.get(tag, "")
    return text


def _in_font(text: str, font: str) -> str:
    if font != "Symbol":
        return text
    return re.sub("[\uf020-\uf0ff]", lambda found: chr(ord(found[0]) - 0xF000), text).translate(_SYMBOL_FONT)


def _attribute(element: Element, path: str, name: str = "val") -> str:
    found = element.find(path)
    return "" if found is None else next((value for key, value in found.items() if key.endswith("}" + name)), "")
