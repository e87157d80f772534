"""Child processes that take one request and never outlive their parent."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from app.logs import configure_logging
from app.settings import Settings


@contextmanager
def child_process(module: str, request: object, stdout: int | None = None) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a module, which calls `receive_request`. The child is killed if it is still running on leaving."""
    # -P keeps a folder called `app` in the working directory from being imported in place of ours.
    command = [sys.executable, "-P", "-m", module]
    # In a session of its own, the child is spared the Ctrl-C that is meant for us.
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stdout, start_new_session=True)
    # A child that has already died shows as such in its exit code.
    with suppress(BrokenPipeError), child:
        try:
            assert child.stdin
            with suppress(BrokenPipeError):
                pickle.dump(request, child.stdin)
                child.stdin.flush()
            yield child
        finally:
            child.kill()
            child.wait()


def receive_request() -> Any:
    configure_logging(Settings())  # Its errors go to the server's log.
    request = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_when_input_closes, daemon=True).start()
    return request


def _exit_when_input_closes() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
