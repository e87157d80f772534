"""Walks the paths that a user gave, and counts the bytes read."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from app.corpus.formats.archives import expansion_guard, is_clutter, read_source
from app.corpus.formats.fields import check_columns
from app.corpus.formats.records import Record, Skipped
from app.corpus.formats.source import Source, metered
from app.errors import NotFound


def read_sources(paths: Iterable[Path | str], columns: Mapping[str, str] | None = None) -> "Reading":
    """The records of files and folders: in the order given, and by name within a folder.

    `columns` names the column or JSON key that holds a field, as in `{"text": "Summary"}`. A missing path or an
    unknown field raises at once. Whatever else goes wrong is yielded as `Skipped`.
    """
    check_columns(columns or {})
    files: list[tuple[str, Path] | Skipped] = []
    for path in map(Path, paths):
        if not path.exists():
            raise NotFound("file_not_found", f"There is no file or folder at {path}. Check the path.")
        files += _walk(path, path.name or path.resolve().name, set())
    return Reading(files, columns or {})


class Reading(Iterator[Record]):
    """`bytes_done` of `bytes_total` is the progress, in bytes on disk. `place` is the file being read as reports
    name it, and `path` is the same from the root."""

    def __init__(self, files: list[tuple[str, Path] | Skipped], columns: Mapping[str, str]) -> None:
        sizes = [0 if isinstance(file, Skipped) else file[1].stat().st_size for file in files]
        self.bytes_total = sum(sizes)
        self.bytes_done = 0
        self.place = self.path = ""
        self._columns = columns
        self._records = self._read_files(files, sizes)

    def __next__(self) -> Record:
        return next(self._records)

    def _read_files(self, files: list[tuple[str, Path] | Skipped], sizes: list[int]) -> Iterator[Record]:
        for file, size in zip(files, sizes, strict=True):
            if isinstance(file, Skipped):
                yield file
            else:
                yield from self._read_file(*file, size)

    def _read_file(self, place: str, path: Path, size: int) -> Iterator[Record]:
        end = self.bytes_done + size

        def advance(count: int) -> None:
            self.bytes_done = min(end, self.bytes_done + count)

        def enter(inner: str) -> None:
            self.place, self.path = inner, f"{path.resolve()}{inner.removeprefix(place)}"

        try:
            with path.open("rb", buffering=0) as file:
                stream = metered(file, advance)
                yield from read_source(
                    Source(place, _printable(path.name), stream, self._columns, expansion_guard(size), enter)
                )
        except OSError as error:
            yield Skipped(place, f"it can't be opened: {error.strerror}")
        self.bytes_done = end


def _walk(path: Path, place: str, seen: set[Path]) -> Iterator[tuple[str, Path] | Skipped]:
    place = _printable(place)
    try:
        if path.is_file():
            yield place, path
        elif not path.is_dir():
            yield Skipped(place, "it is a broken link, or not an ordinary file")
        elif (folder := path.resolve()) not in seen:
            seen.add(folder)
            children = sorted(child for child in path.iterdir() if not is_clutter(child.name))
            if not children and len(seen) == 1:
                yield Skipped(place, "the folder is empty")
            for child in children:
                yield from _walk(child, f"{place}/{child.name}", seen)
    except OSError as error:
        yield Skipped(place, f"it can't be opened: {error.strerror}")


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
