"""Collections, their documents, and jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _collection_key(primary_key: bool = False) -> sa.Column[int]:
    owner = sa.ForeignKey("collections.key", ondelete="CASCADE")
    return sa.Column("collection_key", sa.Integer, owner, nullable=False, primary_key=primary_key)


def upgrade() -> None:
    op.create_table(
        "collections",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False, unique=True),
        sa.Column("index_name", sa.String, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("documents", sa.BigInteger, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "documents",
        sa.Column("key", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        _collection_key(),
        sa.Column("id", sa.String, nullable=False),
        sa.Column("doi", sa.String),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("fingerprints", sa.LargeBinary, nullable=False),
        sa.Column("title", sa.Text),
        sa.Column("metadata", sa.JSON, nullable=False),
        sa.Column("parts", sa.JSON, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("documents_by_id", "documents", ["collection_key", "id"], unique=True)
    op.create_index("documents_by_doi", "documents", ["collection_key", "doi"])
    op.create_index("documents_by_revision", "documents", ["collection_key", "revision"])
    op.create_table(
        "removals",
        _collection_key(primary_key=True),
        sa.Column("revision", sa.BigInteger, primary_key=True),
        sa.Column("document_key", sa.BigInteger, primary_key=True),
    )
    op.create_table(
        "deleted_citations",
        _collection_key(primary_key=True),
        sa.Column("id", sa.String, primary_key=True),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("collection", sa.String, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("progress", sa.Float, nullable=False),
        sa.Column("report", sa.JSON, nullable=False),
        sa.Column("error", sa.JSON),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.Column("updated_at", sa.Float, nullable=False),
    )
    op.create_index("jobs_by_status", "jobs", ["status", "created_at"])
    op.create_table(
        "job_skips",
        sa.Column("job_id", sa.String, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("place", sa.Text, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
    )
