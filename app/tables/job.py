"""The job that fills an evidence table. Each paper's row is one of its rows."""

from typing import Any

from pydantic import BaseModel, Field

from app.corpus.jobs.kinds import JobKind, ResultFormat
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.records import Job
from app.corpus.library import Library
from app.settings import Settings
from app.tables.files import FORMATS, Format
from app.tables.plan import TablePlan


class TableReport(BaseModel):
    papers: int = 0
    answered: int = Field(0, description="The cells that hold an answer.")
    retracted: int = 0

    def add(self, row: dict[str, Any]) -> None:
        self.papers += 1
        self.answered += sum(cell is not None for cell in row["cells"])
        self.retracted += row["retracted"]


def fill_table(job: Job, settings: Settings, library: Library) -> None:
    # Here, so that an import's worker starts without the models' libraries.
    from app.answering.pipeline import Answerer
    from app.tables.rows import fill

    queue, plan, report = JobQueue(library.database), TablePlan(**job.options), TableReport(**job.report)
    # By id, because an import may have changed the collection since an earlier attempt.
    done = {row["document_id"] for row in queue.rows(job.id)}
    for row, share in fill(Answerer(settings), plan, plan.papers(library, job.collection, done)):
        report.add(row)
        queue.save(job, share, report.model_dump(), [row])


def _from_rows(file_format: Format) -> ResultFormat:
    return ResultFormat(file_format.media_type, lambda job, rows: file_format.pieces(TablePlan(**job.options), rows))


EVIDENCE_TABLE = JobKind(
    "evidence-table", fill_table, TableReport, {name: _from_rows(each) for name, each in FORMATS.items()}, "evidence"
)
