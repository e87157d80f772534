"""One request and its response. A client that is too slow with either is cut off."""

import asyncio
import re
import secrets
import time
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from app.api.problems import ProblemResponse
from app.errors import MedspanError, TooSlow

PATIENCE_SECONDS = 30.0
SLOWEST_BYTES_PER_SECOND = 1000
DOWNLOAD_PATIENCE_SECONDS = 120.0
_LINGER_SECONDS = 10.0
_REQUEST_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
# In another site's frame, Swagger UI would make same-origin calls for a visitor who was tricked into clicking.
_SAFETY_HEADERS = ((b"x-content-type-options", b"nosniff"), (b"x-frame-options", b"DENY"))


class Exchange:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.scope = scope
        self.headers = Headers(scope=scope)
        offered = self.headers.get("x-request-id", "")
        self.id = offered if _REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)
        self.status: int | None = None
        self.queued_seconds: float | None = None
        self._receive, self._send = receive, send
        self._patience = PATIENCE_SECONDS
        self._has_whole_body = False
        self._is_over = False

    @property
    def declared_bytes(self) -> int:
        return int(self.headers.get("content-length", 0))

    async def receive(self) -> Message:
        """Waiting for the body uses up patience, and each byte earns some back."""
        if self._has_whole_body:
            return await self._receive()
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._patience):
                message = await self._receive()
        except TimeoutError:
            raise TooSlow("body_too_slow", "The request's body stopped arriving. Send it again.") from None
        earned = len(message.get("body", b"")) / SLOWEST_BYTES_PER_SECOND
        self._patience = min(PATIENCE_SECONDS, self._patience - (time.monotonic() - started) + earned)
        self._has_whole_body = not message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if not self._is_over:
            await self._deliver(message)

    def hang_up(self) -> None:
        """Whatever the handler still has to say comes too late."""
        self._is_over = True

    async def refuse(self, error: MedspanError) -> None:
        self.hang_up()
        await ProblemResponse(error)(self.scope, self._receive, self._deliver)

    async def _deliver(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            added = [(b"x-request-id", self.id.encode()), *_SAFETY_HEADERS]
            message = {**message, "headers": [*message.get("headers", ()), *added]}
        elif not message.get("more_body") and self._would_reset():
            await self._deliver({**message, "more_body": True})
            await self._discard_body()
            message = {"type": "http.response.body"}
        try:
            async with asyncio.timeout(DOWNLOAD_PATIENCE_SECONDS):
                await self._send(message)
        except TimeoutError:
            raise ClientDisconnect from None

    def _would_reset(self) -> bool:
        """Closing a connection under a client that is still sending shows it a reset, and not the refusal."""
        return not self._has_whole_body and (
            self.scope["http_version"] == "1.0" or self.headers.get("connection", "").lower() == "close"
        )

    async def _discard_body(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER_SECONDS):
                while (await self._receive()).get("more_body"):
                    pass
