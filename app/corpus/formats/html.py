"""A web page: its main content by section, and the citation that publishers put in its head."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from app.corpus.formats.blocks import write_blocks
from app.corpus.formats.markup import text_of
from app.corpus.formats.outline import Outline
from app.corpus.formats.records import Record, Unreadable, make_document
from app.corpus.formats.source import Source

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {*_HEADINGS, "p", "div", "li", "dt", "dd", "pre", "blockquote", "section", "article", "figcaption", "caption"}
_NOT_PROSE = ("script", "style", "noscript", "template", "nav", "svg", "button", "select", "iframe")
_FURNITURE = (
    "//body//*[@hidden != 'until-found' or @role='navigation'] | //footer[not(ancestor::article or ancestor::main)]"
)
_META_NAMES = {
    "title": ("citation_title", "dc.title"),
    "pmid": ("citation_pmid",),
    "doi": ("citation_doi", "dc.identifier"),
    "year": ("citation_publication_date", "citation_date", "dc.date"),
    "journal": ("citation_journal_title",),
}


def read(source: Source) -> Iterator[Record]:
    yield page_document(source, source.text(), {})


def page_document(source: Source, page: str, known: dict[str, Any]) -> Record:
    """`known` holds fields that the page itself may lack, such as those of Markdown's front matter."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(page.encode(), parser) if page.strip() else None
    if root is None:
        raise Unreadable("it has no text")
    if parser.error_log.filter_from_fatals() or root.xpath("boolean(/*" + "/*" * 250 + ")"):
        raise Unreadable("its elements are nested more than 250 deep")
    metadata = _citation(root) | known | {"file": source.name}
    etree.strip_elements(root, *_NOT_PROSE, with_tail=False)
    for element in root.xpath(_FURNITURE):
        element.clear(keep_tail=True)
    title = metadata.pop("title", None) or text_of(root.find(".//title"))
    etree.strip_elements(root, "head", with_tail=False)
    content = next(iter(root.xpath("//main[normalize-space()]")), root)
    headings = content.findall(".//h1")
    title = title or text_of(next(iter(headings), None)) or source.stem
    # A lone h1 is the page's title, and would only repeat in the name of every section.
    lone = headings[0] if len(headings) == 1 else None
    outline = Outline()
    write_blocks(content, outline, _BLOCKS, lambda element: 0 if element is lone else _HEADINGS.get(element.tag, 0))
    if not outline.text:
        raise Unreadable("it has no text")
    return make_document(source.place, title, outline.text, metadata, outline.parts)


def _citation(root: etree._Element) -> dict[str, Any]:
    named: dict[str, list[str]] = {}
    for meta in root.iter("meta"):
        if content := meta.get("content", "").strip():
            named.setdefault(meta.get("name", "").lower(), []).append(content)
    fields = {
        key: next((named[name][0] for name in names if name in named), None) for key, names in _META_NAMES.items()
    }
    listed = [name.strip() for names in named.get("citation_authors", ()) for name in names.split(";") if name.strip()]
    return fields | {"authors": named.get("citation_author") or named.get("dc.creator") or listed}
