"""Markdown, read as the page that it renders to, with the citation from any front matter."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from app.corpus.formats.fields import match_names, split_names
from app.corpus.formats.html import page_document
from app.corpus.formats.records import Record
from app.corpus.formats.source import Source

_FRONT_MATTER = re.compile(r"\s*---\n(.{1,20000}?)\n(?:---|\.\.\.)\n", re.S)


def read(source: Source) -> Iterator[Record]:
    text, known = _split_front_matter(source.text())
    renderer = MarkdownIt("commonmark", {"maxNesting": 50}).enable("table")
    renderer.inline.ruler.before("emphasis", "allele", _allele_star)
    yield page_document(source, renderer.render(text), known)


def _allele_star(state: StateInline, silent: bool) -> bool:
    """The stars of `CYP2D6*4 and CYP2D6*10` are part of the names, not emphasis."""
    if not state.pos or not re.fullmatch(r"[A-Za-z0-9/]\*[0-9]", state.src[state.pos - 1 : state.pos + 2]):
        return False
    if not silent:
        state.pending += "*"
    state.pos += 1
    return True


def _split_front_matter(text: str) -> tuple[str, dict[str, Any]]:
    found = _FRONT_MATTER.match(text)
    try:
        fields = yaml.load(found[1], yaml.BaseLoader) if found else None
    except (yaml.YAMLError, RecursionError):
        fields = None
    if not found or not isinstance(fields, dict):
        return text, {}
    known: dict[str, Any] = {name: value for name, value in fields.items() if _is_flat(value)}
    for field, name in match_names(list(known), {}).items():
        value = known.pop(name)
        if field in ("authors", "publication_types"):
            known[field] = split_names(value)
        elif isinstance(value, str):
            known[field] = value.lower() in ("true", "yes") if field == "retracted" else value
    return f"{known.pop('abstract', '')}\n\n{text[found.end() :]}", known


def _is_flat(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(item, str) for item in value))
