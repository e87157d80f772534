"""The process that runs one job. app.corpus.jobs.runner starts it and sends it the settings and the job."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress

from app.corpus.children import receive_request
from app.corpus.jobs.imports import import_files, import_from_pubmed
from app.corpus.jobs.queue import Job, JobQueue, Superseded
from app.corpus.library import Library
from app.errors import MedspanError
from app.settings import Settings
from app.synthesis import job as pairs_job

KINDS: dict[str, Callable[[Job, Settings, Library], None]] = {
    "import": import_files,
    "pubmed-import": import_from_pubmed,
    pairs_job.KIND: pairs_job.write_pairs,
}
_NICENESS = 10


def run_job(job: Job, settings: Settings, library: Library) -> None:
    queue = JobQueue(library.database)
    try:
        with suppress(Superseded):
            KINDS[job.kind](job, settings, library)
            queue.finish(job)
    except MedspanError as error:
        queue.finish(job, error)


def main() -> None:
    settings, job = receive_request()
    if sys.platform != "win32":
        os.nice(_NICENESS)  # Questions come first.
    library = Library(settings)
    run_job(job, settings, library)
    library.close()


if __name__ == "__main__":
    main()
