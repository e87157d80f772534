"""The log of a server or a worker. It holds no question, document or key, and so no exception's message either."""

import json
import logging
import os
import sys
import threading
import time
import traceback
import warnings
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from queue import Full, Queue
from typing import Any

from app.errors import MedspanError
from app.settings import Settings

_TRUSTED_LOGGERS = ("app", "uvicorn")
_LINES_HELD = 10_000
_FLUSH_SECONDS = 1.0
_STDERR = 2

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

log = logging.getLogger(__name__)


def configure_logging(settings: Settings) -> None:
    """A record's `extra={"fields": {...}}` become fields of its line."""
    as_json = settings.log_format == "json" or (settings.log_format == "auto" and not os.isatty(_STDERR))
    handler = _BackgroundHandler()
    handler.setFormatter(PrivateFormatter(as_json))
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    for name in _TRUSTED_LOGGERS:
        logging.getLogger(name).setLevel(level)
    # Python's own hooks would print the messages.
    sys.excepthook = lambda _, error, __: log.critical("Stopped by an unexpected error", exc_info=error)
    threading.excepthook = lambda failure: log.error("A thread failed", exc_info=failure.exc_value)
    warnings.showwarning = _log_warning


def _log_warning(message: object, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any) -> None:
    log.warning("%s at %s:%d", category.__name__, filename, lineno)


class PrivateFormatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        # Libraries fill their messages with URLs and pieces of input, and asyncio adds a line with an exception's.
        is_trusted = record.name.partition(".")[0] in _TRUSTED_LOGGERS
        message = (record.getMessage() if is_trusted else str(record.msg).partition("\n")[0]).strip()
        given = {**getattr(record, "fields", {}), "request_id": request_id.get()}
        fields = {name: value for name, value in given.items() if value is not None}
        trace = {"exception": _trace(record.exc_info[1])} if record.exc_info and record.exc_info[1] else {}
        moment = datetime.fromtimestamp(record.created, UTC)
        if self._as_json:
            start = {"time": moment.isoformat(timespec="milliseconds"), "level": record.levelname.lower()}
            return json.dumps({**start, "logger": record.name, "message": message, **fields, **trace})
        pairs = "".join(f" {name}={value}" for name, value in fields.items())
        return "\n".join([f"{moment.astimezone():%H:%M:%S} {record.levelname:<7} {message}{pairs}", *trace.values()])


def _trace(error: BaseException) -> str:
    """Each exception's frames and type. A message may quote its input: a database's names a row's values."""
    chain = [error]
    while (cause := _cause(chain[-1])) and cause not in chain:
        chain.append(cause)
    return "\n".join("".join(traceback.format_tb(each.__traceback__)) + _name(each) for each in reversed(chain))


def _cause(error: BaseException) -> BaseException | None:
    return error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__


def _name(error: BaseException) -> str:
    if isinstance(error, MedspanError):
        return f"{type(error).__name__}: {error.code}"
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return f"{type(error).__name__}: {os.strerror(error.errno)}"
    return f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")


class _BackgroundHandler(logging.Handler):
    """Writes on a thread of its own, so that a pipe which nobody reads loses lines and does not stop the server."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: Queue[str] = Queue(_LINES_HELD)
        threading.Thread(target=self._write, name="log", daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(Full):
            self._lines.put_nowait(self.format(record))

    def flush(self) -> None:
        deadline = time.monotonic() + _FLUSH_SECONDS
        while self._lines.unfinished_tasks and time.monotonic() < deadline:
            time.sleep(0.01)

    def _write(self) -> None:
        while True:
            line = self._lines.get()
            with suppress(OSError):
                # Not sys.stderr: a thread stuck in it would hold its lock at exit.
                os.write(_STDERR, f"{line}\n".encode(errors="backslashreplace"))
            self._lines.task_done()
