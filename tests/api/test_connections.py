import socket
import time
from http.client import HTTPResponse

import pytest

from app.corpus.documents import Document
from tests.api.test_overload import BODY, reply

IDLE_SECONDS = 0.2
HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=10)


@pytest.mark.parametrize("sent", [b"", HEALTH[:20], HEALTH])
def test_a_connection_that_never_finishes_its_headers_is_closed(live, sent):
    server = live(idle_seconds=5 * IDLE_SECONDS)
    server.client.get("/health")
    with connect(server) as connection:
        connection.sendall(sent)
        if sent == HEALTH:
            response = HTTPResponse(connection)
            response.begin()
            assert response.read()
            connection.sendall(b"G")
        assert connection.recv(1) == b""


def test_a_slow_answer_keeps_its_connection(live):
    server = live(idle_seconds=IDLE_SECONDS)
    with server.held():
        connection = server.begin("/answer", BODY)
        time.sleep(4 * IDLE_SECONDS)
    assert reply(connection)[0] == 200


def test_a_response_that_nobody_reads_is_dropped(live, monkeypatch):
    server, text = live(idle_seconds=IDLE_SECONDS), "x" * 20_000_000
    monkeypatch.setattr(server.service.library, "get", lambda *_: Document("1", text))
    with connect(server) as connection:
        connection.sendall(HEALTH.replace(b"/health", b"/collections/c/documents/1"))
        connection.recv(1)
        time.sleep(5 * IDLE_SECONDS)
        assert sum(map(len, iter(lambda: connection.recv(2**20), b""))) < len(text)
