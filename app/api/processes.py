"""Serving from several processes, because one interpreter cannot keep a GPU or many cores busy.

This process accepts each connection and hands it to its children in turn. uvicorn's own workers share one socket, so
the first to wake takes a whole burst of connections, and they outlive a parent that is killed.
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import cycle

from app.api.server import STOP_SIGNALS, log_address
from app.api.siblings import FOLDER_VARIABLE
from app.errors import InvalidInput, Unavailable
from app.settings import Settings

_CHECK_SECONDS = 0.1
# Beyond the drain, for a child that is still starting or is closing its library.
_GRACE_SECONDS = 5


class _Child:
    """Its standard input is the socket on which it is handed connections. When that closes, it drains and exits."""

    def __init__(self, settings: Settings, folder: str) -> None:
        own = {"MEDSPAN_PROCESSES": str(settings.processes), "MEDSPAN_RUN_JOBS": "false", FOLDER_VARIABLE: folder}
        self.channel, its_end = socket.socketpair()
        self.channel.settimeout(_CHECK_SECONDS)
        # -P keeps a folder called `app` in the working directory from being imported in place of ours.
        command = [sys.executable, "-P", "-m", "app.api.child"]
        with its_end:
            # In a session of its own, it is spared the Ctrl-C that is meant for us.
            self.process = subprocess.Popen(
                command, stdin=its_end.fileno(), env=os.environ | own, start_new_session=True
            )

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def take(self, connection: socket.socket) -> bool:
        """False if it has died, or is hundreds of connections behind."""
        with suppress(OSError):
            return bool(socket.send_fds(self.channel, [b"."], [connection.fileno()]))
        return False

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.channel.close()


def run_processes(listener: socket.socket, settings: Settings) -> None:
    """As `run_server`. If a child dies, the rest drain and the server stops, for whatever started it to restart."""
    if not hasattr(socket, "send_fds"):
        raise InvalidInput("one_process_only", "This system cannot share connections. Serve with --processes 1.")
    signals: list[int] = []
    for each in STOP_SIGNALS:
        signal.signal(each, lambda number, _: signals.append(number))
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="medspan-"))
        children = [stack.enter_context(closing(_Child(settings, folder))) for _ in range(settings.processes)]
        log_address(listener)
        _hand_out(listener, children, lambda: not signals and all(child.is_running for child in children))
        lost = [] if signals else [child.process for child in children if not child.is_running]
        listener.close()
        # As with one process, a second Ctrl-C does not wait.
        _drain(children, settings.drain_seconds + _GRACE_SECONDS, lambda: signal.SIGINT not in signals[1:])
    if lost:
        raise Unavailable(
            "process_stopped",
            f"Serving process {lost[0].pid} ended with code {lost[0].returncode}, so the others were stopped. "
            "The log above may have the cause. If memory ran out (code -9), lower --processes.",
        )


def _hand_out(listener: socket.socket, children: Sequence[_Child], carries_on: Callable[[], bool]) -> None:
    listener.settimeout(_CHECK_SECONDS)
    turns = cycle(children)
    while carries_on():
        with suppress(TimeoutError, ConnectionError), listener.accept()[0] as connection:
            while not next(turns).take(connection) and carries_on():
                pass


def _drain(children: Sequence[_Child], seconds: float, is_patient: Callable[[], bool]) -> None:
    for child in children:
        child.channel.close()
    deadline = time.monotonic() + seconds
    while any(child.is_running for child in children) and is_patient() and time.monotonic() < deadline:
        time.sleep(_CHECK_SECONDS)
