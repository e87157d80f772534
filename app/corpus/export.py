"""A collection as JSON Lines that import back as the same documents."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from app.corpus.documents import Document
from app.corpus.library import Library

_BLOCK_BYTES = 1 << 18
# These are legal inside a JSON string, but many tools take them for line ends.
_LINE_BREAKS = {character.encode(): b"\\u%04x" % ord(character) for character in "\x85\u2028\u2029"}


def as_json(document: Document) -> dict[str, Any]:
    return {
        "id": document.id,
        "title": document.title,
        "text": document.text,
        "metadata": document.metadata,
        "parts": document.parts,
    }


def export_blocks(library: Library, collection: str) -> Iterator[bytes]:
    block = bytearray()
    for document in library.documents(collection):
        line = to_json(as_json(document))
        if not line.isascii():
            for character, escaped in _LINE_BREAKS.items():
                line = line.replace(character, escaped)
        block += line + b"\n"
        if len(block) >= _BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)
