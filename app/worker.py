"""The process that runs one job. app.corpus.jobs.runner starts it and sends it the settings and the job."""

import os
import sys
from contextlib import suppress

from app.corpus.children import receive_request
from app.corpus.jobs.imports import FILE_IMPORT, PUBMED_IMPORT
from app.corpus.jobs.queue import Job, JobQueue, Superseded
from app.corpus.library import Library
from app.errors import MedspanError
from app.settings import Settings
from app.synthesis.job import PAIRS
from app.tables.job import EVIDENCE_TABLE

KINDS = {kind.name: kind for kind in (FILE_IMPORT, PUBMED_IMPORT, PAIRS, EVIDENCE_TABLE)}
_NICENESS = 10


def run_job(job: Job, settings: Settings, library: Library) -> None:
    queue = JobQueue(library.database)
    try:
        with suppress(Superseded):
            KINDS[job.kind].run(job, settings, library)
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
