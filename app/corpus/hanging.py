"""Tells a PostgreSQL that hangs from one that is busy. No time limit could: a lock or a restore may take long."""

import time
from collections.abc import Generator
from typing import Any

import psycopg

_QUIET_SECONDS = 5


class WatchedConnection(psycopg.Connection[Any]):
    """Waits for a reply only as long as the server still answers a new connection."""

    _options: dict[str, Any]

    @classmethod
    def open(cls, options: dict[str, Any]) -> "WatchedConnection":
        connection = cls.connect(prepare_threshold=None, client_encoding="utf8", **options)
        # The URL may name several servers.
        this_server = {name: getattr(connection.info, name) for name in ("host", "hostaddr", "port")}
        connection._options = options | this_server
        return connection

    def wait(self, gen: Generator[Any, Any, Any], *arguments: Any, **options: Any) -> Any:
        try:
            return super().wait(self._watched(gen), *arguments, **options)
        except psycopg.errors.ConnectionTimeout:
            self.close()
            raise

    def _watched(self, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """The driver resumes an exchange several times a second, with what the socket is ready for."""
        heard, ready = time.monotonic(), None
        while True:
            try:
                wanted = exchange.send(ready)
            except StopIteration as end:
                return end.value
            if ready := (yield wanted):
                heard = time.monotonic()
            elif time.monotonic() - heard > _QUIET_SECONDS:
                self._knock()
                heard = time.monotonic()

    def _knock(self) -> None:
        try:
            psycopg.connect(**self._options).close()
        except psycopg.OperationalError as error:
            # A refusal, such as for too many connections, is an answer.
            if isinstance(error, psycopg.errors.ConnectionTimeout):
                raise
