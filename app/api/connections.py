"""Closing the connections that do nothing, which the gate never sees."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol


class WatchedConnection(H11Protocol):
    """uvicorn's own timer starts only after a response, stops at any byte, and waits for a response to be read.

    This builds on h11 because httptools puts no limit on the size of a request's headers.
    """

    _next_check: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._check_later()

    def on_response_complete(self) -> None:
        self._check_later()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._forget_check()
        super().connection_lost(exc)

    def _forget_check(self) -> None:
        if self._next_check:
            self._next_check.cancel()
            self._next_check = None

    def _check_later(self) -> None:
        self._forget_check()
        unsent = self.transport.get_write_buffer_size()
        self._next_check = self.loop.call_later(self.timeout_keep_alive, self._drop_if_stalled, unsent)

    def _drop_if_stalled(self, unsent_before: int) -> None:
        is_being_served = self.cycle and not self.cycle.response_complete and not self.transport.is_closing()
        if is_being_served or self.transport.get_write_buffer_size() != unsent_before:
            self._check_later()
        else:
            self.transport.abort()
