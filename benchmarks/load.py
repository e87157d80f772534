"""A load generator light enough to share its cores with the server."""

import asyncio
import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from app.evaluation.splits import read_split
from benchmarks.server import Server
from benchmarks.suite import Run

CONNECTION_FAILED = 0
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    seconds: float
    head: bytes = b""
    body: bytes = b""

    def json(self) -> Any:
        return json.loads(self.body)


def question_bodies(run: Run) -> list[dict[str, Any]]:
    """The dev factoids, each with its snippets."""
    return [
        {"question": each.text, "type": "factoid", "passages": [{"text": one.text} for one in each.passages]}
        for each in read_split(run.data, "dev", "factoid")[: run.limit]
    ]


def request(path: str, body: object = None) -> bytes:
    if body is None:
        return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
    data = json.dumps(body).encode()
    headers = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(data)}"
    return f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + data


class Connections:
    """Opens another whenever all are in use, so that a request never waits on this side."""

    def __init__(self, server: Server) -> None:
        self._address = (server.client.base_url.host, server.client.base_url.port)
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []
        self._writers: list[asyncio.StreamWriter] = []

    async def send(self, message: bytes) -> Reply:
        started = time.perf_counter()
        try:
            # Oldest first, so that none is idle for long enough to be closed.
            reader, writer = self._idle.pop(0) if self._idle else await self._open()
            writer.write(message)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(_LENGTH.findall(head)[0]))
        except (OSError, asyncio.IncompleteReadError):
            return Reply(CONNECTION_FAILED, time.perf_counter() - started)
        self._idle.append((reader, writer))
        return Reply(int(head.split(maxsplit=2)[1]), time.perf_counter() - started, head, body)

    async def _open(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        reader, writer = await asyncio.open_connection(*self._address)
        self._writers.append(writer)
        return reader, writer

    def close(self) -> None:
        for writer in self._writers:
            writer.close()


async def closed_loop(server: Server, messages: Sequence[bytes], clients: int, rounds: int = 1) -> list[Reply]:
    """Each client sends its next request when it has a reply. The replies are in the order of the requests."""
    connections, replies = Connections(server), {}
    waiting = zip(range(rounds * len(messages)), cycle(messages))

    async def client() -> None:
        for index, message in waiting:
            replies[index] = await connections.send(message)

    await asyncio.gather(*(client() for _ in range(clients)))
    connections.close()
    return [replies[index] for index in sorted(replies)]
