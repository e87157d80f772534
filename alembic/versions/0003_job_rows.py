"""Every job's result as rows. An import's skips and the pairs that were kept in files move there."""

import json
from collections.abc import Iterable
from itertools import islice

import sqlalchemy as sa
from alembic import context, op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    job_rows = op.create_table(
        "job_rows",
        sa.Column("job_id", sa.String, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("value", sa.JSON, nullable=False),
    )
    connection = op.get_bind()

    def keep(rows: Iterable[tuple[str, int, object]]) -> None:
        remaining = ({"job_id": job_id, "number": number, "value": value} for job_id, number, value in rows)
        while some := list(islice(remaining, 1000)):
            connection.execute(job_rows.insert(), some)

    skips = connection.execute(sa.text("SELECT job_id, number, place, cause FROM job_skips"))
    keep((job_id, number, {"place": place, "cause": cause}) for job_id, number, place, cause in skips)
    op.drop_table("job_skips")
    for job_id in connection.scalars(sa.text("SELECT id FROM jobs WHERE kind = 'qa-pairs'")).all():
        journal = context.config.attributes["data_dir"] / "pairs" / f"{job_id}.jsonl"
        if journal.exists():
            with journal.open("rb") as lines:
                keep((job_id, number, json.loads(line)) for number, line in enumerate(lines) if line.endswith(b"\n"))
            context.config.attributes["spent_files"].append(journal)
