"""A collection as JSON Lines that import back as the same documents."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from app.corpus.documents import Document
from app.corpus.library import Library

_BLOCK_BYTES = 1 << 18
# These are legal inside a JSON string, but many tools take them for line ends.
_LINE_BREAKS = ("\x85", "\u2028", "\u2029")


def as_json(document: Document) -> dict[str, Any]:
    return {
        "id": document.id,
        "title": document.title,
        "text": document.text,
        "metadata": document.metadata,
        "parts": [asdict(part) for part in document.parts],
    }


def export_blocks(library: Library, collection: str) -> Iterator[bytes]:
    block = bytearray()
    for document in library.documents(collection):
        line = json.dumps(as_json(document), ensure_ascii=False)
        for character in _LINE_BREAKS:
            line = line.replace(character, f"\\u{ord(character):04x}")
        block += f"{line}\n".encode()
        if len(block) >= _BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)
