"""Writes the paragraphs, headings and tables of an HTML or JATS tree into an outline."""

from collections.abc import Callable, Set

from lxml.etree import _Element as Element

from app.corpus.formats.markup import append_inline, one_line, tag_of, text_of
from app.corpus.formats.outline import Outline


def write_blocks(root: Element, outline: Outline, blocks: Set[str], heading_level: Callable[[Element], int]) -> None:
    """`blocks` are the tags that start a paragraph; `heading_level` is 0 for anything but a heading."""
    holders = {ancestor for block in root.iter(*blocks, "tr") for ancestor in block.iterancestors()}
    pieces: list[str] = []

    def flush() -> None:
        outline.add(one_line("".join(pieces)))
        pieces.clear()

    def write(element: Element) -> None:
        tag = tag_of(element)
        if level := heading_level(element):
            flush()
            outline.heading(level, text_of(element))
        elif tag == "tr" and not _is_layout(element):
            flush()
            outline.add_row([text_of(cell) for cell in element])
        elif tag in blocks or element in holders or element is root:
            flush()
            write_content(element)
            flush()
            if len(element) and tag in ("sec", "abstract") and (title := element.find("title")) is not None:
                # Unlike HTML's, a JATS section ends, and what follows is its parent's again.
                outline.close(heading_level(title))
        else:
            append_inline(element, pieces)

    def write_content(element: Element) -> None:
        if element.text:
            pieces.append(element.text)
        for child in element:
            write(child)
            if child.tail:
                pieces.append(child.tail)

    write(root)


def _is_layout(row: Element) -> bool:
    """Older pages hold a whole article in a table's cell."""
    return next(row.iter("table", "h1", "h2", "h3"), None) is not None
