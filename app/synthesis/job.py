"""The job that writes pairs for a whole collection."""

from app.corpus.jobs.queue import Job, save_progress
from app.corpus.library import Library
from app.settings import Settings
from app.synthesis.records import Options

KIND = "qa-pairs"


def write_pairs(job: Job, settings: Settings, library: Library) -> None:
    # Here, so that an import's worker starts without the models' libraries.
    from app.answering.pipeline import Answerer
    from app.synthesis.journal import Journal
    from app.synthesis.loading import Synthesisers

    options, limit = Options(**job.options["pairs"]), job.options["limit"]
    size = library.collection(job.collection).documents
    synthesiser = Synthesisers(settings, lambda: Answerer(settings)).get(options.generator)
    for tally in Journal(settings, job.id).fill(synthesiser, library.documents(job.collection), options, limit):
        with library.database.writing() as connection:
            save_progress(
                connection, job, min(tally.documents / max(min(size, limit or size), 1), 0.99), tally.report()
            )
