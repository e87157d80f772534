"""The job that writes pairs for a whole collection. Each document's harvest is one of its rows."""

from pydantic import BaseModel, Field

from app.corpus.jobs.kinds import JobKind, ResultFormat
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.records import Job
from app.corpus.library import Library
from app.settings import Settings
from app.synthesis.files import FORMATS, Format
from app.synthesis.records import Options
from app.synthesis.resuming import from_record, resume, to_record

KIND = "qa-pairs"


class PairsReport(BaseModel):
    documents: int = 0
    pairs: int = 0
    dropped: dict[str, int] = Field({}, description="The questions that were written and turned down, by reason.")


def write_pairs(job: Job, settings: Settings, library: Library) -> None:
    # Here, so that an import's worker starts without the models' libraries.
    from app.answering.pipeline import Answerer
    from app.synthesis.loading import Synthesisers

    queue = JobQueue(library.database)
    options, limit = Options(**job.options["pairs"]), job.options["limit"]
    size = library.collection(job.collection).documents
    synthesiser = Synthesisers(settings, lambda: Answerer(settings)).get(options.generator)
    saved = map(from_record, queue.rows(job.id))
    tally, harvests = resume(saved, synthesiser, library.documents(job.collection), options, limit)
    for harvest in harvests:
        tally.add(harvest)
        queue.save(job, tally.documents / max(min(size, limit or size), 1), tally.report(), [to_record(harvest)])


def _from_rows(file_format: Format) -> ResultFormat:
    return ResultFormat(file_format.media_type, lambda _, rows: file_format.pieces(map(from_record, rows)))


PAIRS = JobKind(KIND, write_pairs, PairsReport, {name: _from_rows(each) for name, each in FORMATS.items()}, "pairs")
