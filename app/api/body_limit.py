"""Limits on a JSON body, checked before it is in memory or parsed into something many times its size."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import numpy as np
from starlette.requests import Request

from app.api.calls import LARGE_BODY_BYTES
from app.api.exchange import Exchange
from app.errors import InvalidInput, Overloaded, TooLarge

MAX_BODY_BYTES = 64 * 2**20
MAX_HELD_BYTES = 4 * MAX_BODY_BYTES
MAX_DEPTH = 64
MAX_VALUES = 1_000_000
MAX_STORED_VALUES = 5_000_000

_BLOCK_BYTES = 2**18
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))
_DEPTH_CHANGE = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)


class Bodies:
    """Large bodies share one allowance. Each is charged as it arrives, so a slow client holds only what it sent."""

    def __init__(self) -> None:
        self._held = 0

    @asynccontextmanager
    async def read(self, exchange: Exchange) -> AsyncIterator[bytes]:
        self._check(exchange.declared_bytes, 0)
        pieces, size, charged = [], 0, 0
        try:
            async for piece in Request(exchange.scope, exchange.receive).stream():
                pieces.append(piece)
                size += len(piece)
                if size > LARGE_BODY_BYTES:
                    self._check(size, charged)
                    self._held, charged = self._held + size - charged, size
            body, pieces = b"".join(pieces), []
            yield body
        finally:
            self._held -= charged

    def _check(self, size: int, charged: int) -> None:
        if size > MAX_BODY_BYTES:
            raise TooLarge("body_too_large", f"A body may hold {MAX_BODY_BYTES >> 20} MiB. Split it, or upload a file.")
        if size > LARGE_BODY_BYTES and self._held + size - charged > MAX_HELD_BYTES:
            raise Overloaded("overloaded", "Too many large requests are waiting. Nothing was done; send it again.")


def check_shape(body: bytes, most_values: int) -> None:
    """Counts the brackets and commas that lie outside strings."""
    if len(body) <= min(LARGE_BODY_BYTES, most_values) and body.count(b"[") + body.count(b"{") <= MAX_DEPTH:
        return
    if not (encoding := json.detect_encoding(body)).startswith("utf-8"):  # as the parser will read it
        body = body.decode(encoding, "replace").encode()
    depth = values = quotes = 0
    escape = b""
    for start in range(0, len(body), _BLOCK_BYTES):
        block = (escape + body[start : start + _BLOCK_BYTES]).replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" if block.endswith(b"\\") else b""
        marks = np.frombuffer(block.translate(None, _NOT_STRUCTURE), np.uint8)
        is_quote = marks == ord('"')
        changes = _DEPTH_CHANGE[marks[~is_quote & ((quotes + is_quote.cumsum()) % 2 == 0)]]
        if depth + changes.cumsum().max(initial=0) > MAX_DEPTH:
            raise InvalidInput("nested_too_deep", f"The body is nested more than {MAX_DEPTH} deep. Flatten it.")
        quotes, depth, values = quotes + is_quote.sum(), depth + changes.sum(), values + int((changes >= 0).sum())
        if values > most_values:
            raise TooLarge("too_many_values", f"This call's body may hold {most_values:,} JSON values. Split it.")
