"""What workers on other hosts need: leases on jobs, and uploads in SQL."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("holder", sa.String))
    op.add_column("jobs", sa.Column("lease_until", sa.Float, nullable=False, server_default="0"))
    op.create_table(
        "job_files",
        sa.Column("job_id", sa.String, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("path", sa.String, nullable=False),
        sa.Column("block", sa.LargeBinary, nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":
        # So that pages come in the order that SQLite gives, whatever the database's locale.
        op.alter_column("collections", "name", type_=sa.String(collation="C"))
        op.alter_column("documents", "id", type_=sa.String(collation="C"))
