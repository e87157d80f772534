"""JATS full text, as PubMed Central and publishers give it."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from app.corpus.formats.blocks import write_blocks
from app.corpus.formats.markup import tag_of, text_of
from app.corpus.formats.outline import Outline
from app.corpus.formats.records import Record, Skipped, make_document, parse_year
from app.corpus.formats.source import Source
from app.corpus.formats.xml_records import Element, xml_records

_BLOCKS = {"p", "sec", "title", "list-item", "def-item", "term", "fig", "table-wrap", "disp-quote", "boxed-text", "fn"}
_HEADED = ("sec", "abstract", "trans-abstract", "ack", "app", "glossary", "notes")
_ID_KEYS = {"pmid": "pmid", "doi": "doi", "pmc": "pmcid", "pmcid": "pmcid"}


def read(source: Source) -> Iterator[Record]:
    for found in xml_records(source, "article"):
        yield found if isinstance(found, Skipped) else _document(*found)


def _document(place: str, article: Element) -> Record:
    for element in article.iter("{*}*"):
        element.tag = tag_of(element)
    etree.strip_elements(article, "ref-list", "object-id", "alt-text", "permissions", with_tail=False)
    for label in list(article.iter("label")):
        if label.getparent().tag in _HEADED:
            label.clear(keep_tail=True)
    outline = Outline()
    for abstract in article.xpath("front/article-meta/abstract | front/article-meta/trans-abstract"):
        if abstract.find("title") is None:
            abstract.insert(0, title := etree.Element("title"))
            title.text, title.tail, abstract.text = "Abstract", abstract.text, None
        write_blocks(abstract, outline, _BLOCKS, _heading_level)
    for part in article.xpath("body | back/* | floats-group | floats-wrap"):
        outline.close(0)
        write_blocks(part, outline, _BLOCKS, _heading_level)
    titles = article.xpath("front/article-meta/title-group/*[self::article-title or self::subtitle]")
    for note in (note for title in titles for note in title.xpath(".//xref | .//fn")):
        note.clear(keep_tail=True)
    return make_document(place, ": ".join(map(text_of, titles)), outline.text, _metadata(article), outline.parts)


def _heading_level(element: Element) -> int:
    if element.tag != "title" or element.getparent().tag not in _HEADED:
        return 0
    return sum(1 for _ in element.iterancestors(*_HEADED))


def _metadata(article: Element) -> dict[str, Any]:
    def texts(path: str) -> list[str]:
        return [text_of(element) for element in article.xpath(f"front/{path}")]

    metadata: dict[str, Any] = {}
    for identifier in article.iterfind("front/article-meta/article-id"):
        if key := _ID_KEYS.get(identifier.get("pub-id-type")):
            metadata.setdefault(key, text_of(identifier))
    # PubMed cites the year, which may be later than the year online.
    years = texts("article-meta/pub-date[@pub-type='ppub' or @publication-format='print']/year")
    years += texts("article-meta/pub-date[not(@pub-type='pmc-release' or @pub-type='nihms-submitted')]/year")
    journal_titles = texts("journal-meta//journal-title")
    authors = article.xpath("front/article-meta/contrib-group/contrib[@contrib-type='author' or not(@contrib-type)]")
    retraction = "related-article[@related-article-type='retraction-forward']"
    flag = "/custom-meta[meta-name='pmc-status-retracted' or meta-name='is-retracted'][meta-value='yes']"
    return metadata | {
        "authors": [name for name in map(_author, authors) if name],
        "year": parse_year(" ".join(years)),
        "journal": next(iter(texts("journal-meta/journal-id[@journal-id-type='nlm-ta']") + journal_titles), None),
        "journal_title": next(iter(journal_titles), None),
        "publication_types": article.xpath("@article-type", smart_strings=False),
        "keywords": texts("article-meta/kwd-group/kwd"),
        "retracted": bool(texts(f"article-meta/{retraction}") or texts(f"article-meta/{flag}")) or None,
    }


def _author(contributor: Element) -> str:
    """In PubMed's form: `Smith JA`."""
    if (group := contributor.find("collab")) is not None:
        etree.strip_elements(group, "contrib-group", "xref", with_tail=False)
        return text_of(group)
    given = text_of(contributor.find(".//given-names")).replace("-", " ").replace(".", " ").split()
    initials = "".join(name if name.isupper() and len(name) <= 3 else name[0] for name in given)
    surname = text_of(contributor.find(".//surname")) or text_of(contributor.find("string-name"))
    return f"{surname} {initials}".strip()
