"""The process that runs one job. app.corpus.jobs.runner starts it and sends it the settings and the job."""

import logging
import os
import sys
from contextlib import closing, suppress

from app.corpus.children import receive_request
from app.corpus.jobs.imports import FILE_IMPORT, PUBMED_IMPORT
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.records import Job, Superseded
from app.corpus.jobs.supervisor import TRY_LATER
from app.corpus.library import Library
from app.errors import MedspanError, Outage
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
    except Outage as outage:
        queue.note_delay(job, outage)
        raise
    except MedspanError as error:
        queue.finish(job, error)


def main() -> None:
    settings, job = receive_request()
    if sys.platform != "win32":
        os.nice(_NICENESS)  # Questions come first.
    try:
        with closing(Library(settings)) as library:
            run_job(job, settings, library)
    except Outage as outage:
        logging.getLogger("app.worker").warning("Job %s is waiting: %s", job.id, outage)
        sys.exit(TRY_LATER)


if __name__ == "__main__":
    main()
