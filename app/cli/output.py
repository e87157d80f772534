"""Files that commands write."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO, TypeVar

import typer

from app.errors import InvalidInput

Format = TypeVar("Format")
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]


def format_for(out: Path, formats: Mapping[str, Format]) -> Format:
    if chosen := formats.get(out.suffix.lower().lstrip(".")):
        return chosen
    *others, last = (f".{name}" for name in formats)
    raise InvalidInput("unknown_format", f"--out must end in {', '.join(others)} or {last}, and {out} does not.")


def keep_existing(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise InvalidInput("destination_in_use", f"{path} exists. Name another, or add --overwrite.")


def keep_inputs(option: str, path: Path | None, *inputs: Path | None) -> None:
    if path and path.exists() and any(path.samefile(each) for each in inputs if each):
        raise InvalidInput("overwrites_input", f"{option} would overwrite {path}, an input. Name another file.")


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """`path` changes only if the block ends well. Enter it before long work, so that a wrong path fails at once."""
    if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/stdout, must not be replaced.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
