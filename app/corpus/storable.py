"""What a document must be like to be stored, and the fingerprint that recognises it again."""

import json
from hashlib import sha256
from typing import Any

from app.corpus.documents import Document
from app.errors import InvalidInput

LONGEST_ID = 1000
# PostgreSQL indexes nothing much longer.
LONGEST_ID_BYTES = 2000
LONGEST_TEXT = 20_000_000
DEEPEST_METADATA = 20
FINGERPRINT_BYTES = 8

_as_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, sort_keys=True, check_circular=False).encode


def part_rows(document: Document) -> list[list[Any]]:
    return [[part.start, part.page, part.section] for part in document.parts]


def fingerprint(document: Document) -> bytes:
    """Raises InvalidInput for a document that could not be stored and given back as it is."""
    if not document.id.strip() or len(document.id) > LONGEST_ID or not document.id.isprintable():
        raise _refusal(document, f"its id must be 1 to {LONGEST_ID:,} printable characters")
    if not document.id.isascii() and len(document.id.encode()) > LONGEST_ID_BYTES:
        raise _refusal(document, f"its id is over {LONGEST_ID_BYTES:,} bytes of UTF-8")
    if len(document.text) > LONGEST_TEXT:
        raise _refusal(document, f"its text is over {LONGEST_TEXT:,} characters; split it")
    try:
        fields = _as_json([document.id, document.title, part_rows(document), dict(document.metadata)])
        if fields.count("[") + fields.count("{") > DEEPEST_METADATA and _is_too_deep(document):
            raise RecursionError
        return sha256((fields + document.text).encode()).digest()[:FINGERPRINT_BYTES]
    except UnicodeEncodeError:
        raise _refusal(document, "it holds half of a surrogate pair, which is not valid Unicode") from None
    except RecursionError:
        raise _refusal(document, f"its metadata is nested more than {DEEPEST_METADATA} deep") from None
    except (ValueError, TypeError):
        raise _refusal(document, "its metadata holds a value that JSON lacks, such as NaN; use null") from None


def _is_too_deep(document: Document) -> bool:
    level = list(document.metadata.values())
    for _ in range(DEEPEST_METADATA):
        nested = [
            value.values() if isinstance(value, dict) else value for value in level if isinstance(value, dict | list)
        ]
        level = [value for values in nested for value in values]
    return bool(level)


def _refusal(document: Document, cause: str) -> InvalidInput:
    return InvalidInput("invalid_document", f"The document {document.id[:80]!r} cannot be stored: {cause}.")
