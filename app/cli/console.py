"""What the two commands share: output streams, progress bars, and one clear line for a user's mistake."""

import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import typer
from rich.console import Console
from rich.text import Text

from app.errors import MedspanError

# Control characters would reach the terminal as commands, and direction marks would reorder the line.
_UNSAFE = [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)]
_TO_SPACES = dict.fromkeys(_UNSAFE, " ")


def one_line(text: str) -> str:
    """Safe to print, and as long as it was, so that offsets into it still hold."""
    return text.translate(_TO_SPACES)


def as_typed(argument: str) -> str:
    """Bytes that are not valid in the terminal's encoding arrive as lone surrogates, which nothing can encode."""
    return argument.encode(errors="replace").decode().strip()


class _PlainConsole(Console):
    """Strings are only ever text: documents and file names hold square brackets, and may hold escapes."""

    def __init__(self, stderr: bool) -> None:
        super().__init__(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=stderr)

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str("\n".join(map(one_line, text.split("\n"))), **options)


stdout = _PlainConsole(stderr=False)
stderr = _PlainConsole(stderr=True)


def print_json(value: object) -> None:
    """ASCII, so that it survives any encoding. A script gets one line, and a person gets it indented."""
    print(json.dumps(value, indent=2 if stdout.is_terminal else None))


@contextmanager
def progress_bar(label: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Gives `update(completed, label=None)`. With no `total` the bar only pulses. Pipes and logs get nothing."""
    from rich import progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn(),
    )
    bar = progress.Progress(
        *columns, console=stderr, transient=True, disable=not stderr.is_terminal, redirect_stdout=False
    )
    with bar:
        task = bar.add_task(one_line(label), total=total)
        yield lambda completed, label=None: bar.update(task, completed=completed, description=label and one_line(label))


def run_command(command: Callable[..., object]) -> None:
    """Runs a typer application. A wrong command line exits with 2, Ctrl-C with 130 and any other failure with 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = command(standalone_mode=False)
        # Or a full disk or a closed pipe would be met only while Python exits.
        sys.stdout.flush()
    except typer.TyperException as error:
        _refuse_usage(error)
    except BrokenPipeError:
        _drop_unwritten_output()
        sys.exit(1)
    except OSError as error:
        _fail(_cause_of(error), 1)
    except MedspanError as error:
        _fail(error.detail, 1)
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)
    except ImportError as error:
        # Ctrl-C while a compiled library loads comes out as its failure to load.
        if not isinstance(error.__cause__, KeyboardInterrupt):
            raise
        sys.exit(130)
    if isinstance(status, int) and status:
        sys.exit(status)


def _cause_of(error: OSError) -> str:
    if isinstance(error, FileExistsError | NotADirectoryError):
        return f"{error.filename}: a file stands where a folder is needed. Name another path."
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."


def _refuse_usage(error: typer.TyperException) -> NoReturn:
    message = error.format_message()
    if not sys.argv[1:]:  # The message is the whole help.
        stderr.print(message)
        sys.exit(error.exit_code)
    context = getattr(error, "ctx", None)
    cause = " ".join(message.split()).replace("Value error, ", "")
    cause += "" if cause.endswith((".", "?")) else "."
    cause += " Put quotes around anything with spaces." if "extra argument" in cause else ""
    _fail(f"{cause} See `{context.command_path} --help`." if context else cause, error.exit_code)


def _fail(cause: str, status: int) -> NoReturn:
    stderr.print(f"Error: {one_line(cause)}")
    try:
        sys.stdout.flush()
    except OSError:
        _drop_unwritten_output()
    sys.exit(status)


def _drop_unwritten_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
