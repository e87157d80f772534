"""What a kind of job declares. `app.worker.KINDS` lists the kinds, and the API takes the rest from there."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from app.corpus.jobs.records import Job
from app.corpus.library import Library
from app.settings import Settings


@dataclass(frozen=True)
class ResultFormat:
    """`pieces` turns the rows that the job saved, in order, into the file."""

    media_type: str
    pieces: Callable[[Job, Iterator[Any]], Iterable[str | bytes]]


@dataclass(frozen=True)
class JobKind:
    name: str
    # Runs in a process of its own, perhaps on another host, and again after a kill: `job.report` and the saved rows
    # say where to carry on.
    run: Callable[[Job, Settings, Library], None]
    # The shape of the saved report. Every field needs a default, for a job that has not begun.
    report: type[BaseModel]
    # By the name that `?format=` takes. The first is the default.
    formats: Mapping[str, ResultFormat]
    # The result downloads under this name, with the format as its suffix.
    file_stem: str | None = None
    # The report's field that shows the first rows.
    rows_shown_as: str | None = None
