"""The two kinds of import job. Their rows are the files and records that they skipped."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import islice
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app.corpus.feeds import Feed, file_feed, pubmed_feed
from app.corpus.formats import Skipped
from app.corpus.importing import Importer, Tally
from app.corpus.jobs.kinds import JobKind, ResultFormat
from app.corpus.jobs.progress import save_progress
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.records import Job
from app.corpus.jobs.uploads import uploaded_files
from app.corpus.library import Library
from app.errors import NotFound
from app.settings import Settings


class Skip(BaseModel):
    place: str
    cause: str


class ImportReport(BaseModel):
    records: int = Field(0, description="How many were read: the sum of the next five counts.")
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    deleted: int = 0
    skipped_count: int = 0
    renamed: int = Field(0, description="Documents named by a digest, because a different text holds their id.")
    skipped: list[Skip] = Field([], description="The first 1,000. The job's result has them all.")


def import_files(job: Job, settings: Settings, library: Library) -> None:
    feed = file_feed(uploaded_files(settings, library.database, job), job.options["columns"])
    _run(job, library, replace(feed, path=str), Tally(**job.report))  # An upload has no lasting path.


def import_from_pubmed(job: Job, settings: Settings, library: Library) -> None:
    """Resumes by searching again from the start: the results may have changed, so a position in them means nothing."""
    JobQueue(library.database).start_over(job)
    _run(job, library, pubmed_feed(job.options["query"], job.options["limit"], settings), Tally())


def _run(job: Job, library: Library, feed: Feed, tally: Tally) -> None:
    def checkpoint(connection: Connection, tally: Tally, skips: list[Skipped]) -> None:
        rows = [{"place": _storable(skip.place), "cause": _storable(skip.cause)} for skip in skips]
        save_progress(connection, job, feed.share_done(), asdict(tally), rows)

    Importer(library, job.collection, checkpoint, tally).run(feed)
    if job.attempt > 1:  # An earlier one may have stored the last batch and not indexed it.
        with suppress(NotFound):
            library.catch_up(job.collection)


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _whole_report(job: Job, skips: Iterator[Any]) -> Iterator[str]:
    yield json.dumps(ImportReport(**job.report).model_dump()).removesuffix("]}")
    separator = ""
    while some := list(islice(skips, 1000)):
        yield separator + json.dumps(some)[1:-1]
        separator = ", "
    yield "]}"


_FORMATS = {"json": ResultFormat("application/json", _whole_report)}
FILE_IMPORT = JobKind("import", import_files, ImportReport, _FORMATS, rows_shown_as="skipped")
PUBMED_IMPORT = replace(FILE_IMPORT, name="pubmed-import", run=import_from_pubmed)
