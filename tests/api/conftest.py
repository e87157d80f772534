import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn

from app.api.application import create_app
from app.api.connections import WatchedConnection
from app.service import Service
from app.settings import Settings


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Live:
    """A server on loopback. While `held`, its questions stay in their slots."""

    def __init__(self, service, port):
        self.service, self.port = service, port
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
        self.open = threading.Event()
        self.open.set()
        self.started = []
        answer = service.answer

        def answer_when_open(query):
            self.started.append(query.question)
            self.open.wait()
            return answer(query)

        service.answer = answer_when_open

    @contextmanager
    def held(self):
        self.open.clear()
        try:
            yield
        finally:
            self.open.set()

    def begin(self, path, body=b"", length=None, content_type="application/json"):
        """Sends a POST and leaves the reply unread."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=30)
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {content_type}\r\n"
        connection.sendall(f"{head}Content-Length: {length or len(body)}\r\n\r\n".encode() + body)
        return connection

    def metric(self, name):
        lines = self.client.get("/metrics").text.splitlines()
        return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(name))

    def wait_for(self, name, value):
        wait_until(lambda: self.metric(name) == value)


@pytest.fixture
def live(tmp_path, demo_service):
    with ExitStack() as stack:

        def start(idle_seconds=75, **settings):
            service = stack.enter_context(Service(Settings(data_dir=tmp_path, run_jobs=False, **settings)))
            service._answerer = demo_service.answerer
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            timeouts = {"timeout_graceful_shutdown": 1, "timeout_keep_alive": idle_seconds}
            config = uvicorn.Config(create_app(service), http=WatchedConnection, log_config=None, **timeouts)
            server = uvicorn.Server(config)
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            running = Live(service, listener.getsockname()[1])
            stack.callback(running.client.close)
            return running

        yield start
