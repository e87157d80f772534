"""The two kinds of import job."""

from dataclasses import asdict, replace

from sqlalchemy import Connection, delete, insert

from app.corpus.feeds import Feed, file_feed, pubmed_feed
from app.corpus.formats import Skipped
from app.corpus.importing import Importer, Tally
from app.corpus.jobs.queue import Job, save_progress
from app.corpus.jobs.uploads import upload_folder, uploaded_files
from app.corpus.library import Library
from app.corpus.tables import job_skips
from app.settings import Settings


def import_files(job: Job, settings: Settings, library: Library) -> None:
    feed = file_feed(uploaded_files(upload_folder(settings, job.id)), job.options["columns"])
    _run(job, library, replace(feed, path=str), Tally(**job.report))  # An upload has no lasting path.


def import_from_pubmed(job: Job, settings: Settings, library: Library) -> None:
    """Resumes by searching again from the start: the results may have changed, so a position in them means nothing."""
    with library.database.writing() as connection:
        save_progress(connection, job, 0.0, {})
        connection.execute(delete(job_skips).filter_by(job_id=job.id))
    _run(job, library, pubmed_feed(job.options["query"], job.options["limit"], settings), Tally())


def _run(job: Job, library: Library, feed: Feed, tally: Tally) -> None:
    def checkpoint(connection: Connection, tally: Tally, skips: list[Skipped]) -> None:
        save_progress(connection, job, min(feed.share_done(), 0.99), asdict(tally))
        rows = [
            {"job_id": job.id, "number": number, "place": _storable(skip.place), "cause": _storable(skip.cause)}
            for number, skip in enumerate(skips, tally.skipped_count - len(skips))
        ]
        if rows:
            connection.execute(insert(job_skips), rows)

    Importer(library, job.collection, checkpoint, tally).run(feed)


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
