"""Listening, serving and draining."""

import gc
import logging
import os
import signal
import socket
import sys
from typing import NoReturn

import uvicorn
from starlette.types import ASGIApp

from app.api.connections import WatchedConnection
from app.api.sites import is_loopback
from app.errors import InvalidInput, Unavailable
from app.settings import Settings

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_SHORTEST_SAFE_KEY = 16
# Longer than the 60 s for which proxies keep an idle connection, so that they never reuse one as it closes.
_KEEP_ALIVE_SECONDS = 75
# At Python's 5 ms, the event loop waits that long for a busy thread at every read and write.
_SWITCH_SECONDS = 0.0005
_BACKLOG = 2048

log = logging.getLogger(__name__)


def listen(host: str, port: int, settings: Settings) -> socket.socket:
    if not is_loopback(host) and not settings.needs_key:
        raise InvalidInput(
            "key_required",
            f"Listening on {host} would let other machines read and delete every collection. "
            "Set MEDSPAN_API_KEY to a long secret first, such as `openssl rand -hex 32` prints.",
        )
    if any(key and len(key) < _SHORTEST_SAFE_KEY for key in (settings.api_key, settings.read_key)):
        log.warning("A key of under %d characters can be guessed. Use `openssl rand -hex 32`.", _SHORTEST_SAFE_KEY)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host.strip("[]"), port), family=family, backlog=_BACKLOG)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        detail = f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        raise Unavailable("cannot_listen", detail) from error
    # A response's head and body are written apart, and the body must not wait for the head's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def log_address(listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    log.info("The page is at %s/ and Swagger UI at %s/docs", address, address)


def run_server(app: ASGIApp, listener: socket.socket, settings: Settings) -> None:
    """Returns after SIGTERM or Ctrl-C, once the requests under way have ended or run out of time."""
    run_until_stopped(uvicorn.Server(configure(app, settings)), listener)


def configure(app: ASGIApp, settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        http=WatchedConnection,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        root_path=settings.root_path.rstrip("/"),
        backlog=_BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=settings.drain_seconds,
    )


def run_until_stopped(server: uvicorn.Server, listener: socket.socket | None = None) -> None:
    # uvicorn raises the signal again once it has drained, which by default would skip closing the library.
    for each in STOP_SIGNALS:
        signal.signal(each, lambda *_: setattr(server, "should_exit", True))
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # A full collection stops every thread while it walks the imported modules.
    if listener:
        log_address(listener)
    server.run([listener] if listener else [])


def exit_at_once() -> NoReturn:
    """Python's own exit aborts the process if a thread is still inside ONNX Runtime, loading a model."""
    logging.shutdown()
    os._exit(0)
