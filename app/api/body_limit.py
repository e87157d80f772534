"""Refuses an oversized JSON body before it is in memory."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.errors import TooLarge

MAX_BODY_BYTES = 64 * 2**20


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Uploads stream to disk under a limit of their own.
        if scope["type"] != "http" or scope["path"].endswith("/imports"):
            await self._app(scope, receive, send)
            return
        declared = int(Headers(scope=scope).get("content-length", 0))
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            _check(declared)
            message = await receive()
            received += len(message.get("body", b""))
            _check(received)
            return message

        await self._app(scope, receive_within_limit, send)


def _check(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise TooLarge("body_too_large", f"A body may hold {MAX_BODY_BYTES >> 20} MiB. Split it, or upload a file.")
