"""The SQL schema. A change here needs a migration in alembic/versions and a new `SCHEMA_REVISION`."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
)

SCHEMA_REVISION = "0004"

schema = MetaData()
# SQLite numbers rows by itself only in a column declared INTEGER.
_Key = BigInteger().with_variant(Integer, "sqlite")


class _WithoutNul(TypeDecorator[str]):
    """PostgreSQL's text cannot hold U+0000, so it is escaped with the noncharacter U+FFFF."""

    impl = String
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\uffff", "\uffff1").replace("\0", "\uffff0")

    def process_result_value(self, value: Any, dialect: Dialect) -> str | None:
        return value and value.replace("\uffff0", "\0").replace("\uffff1", "\uffff")


class _TextWithoutNul(_WithoutNul):
    impl = Text
    cache_ok = True


_Name = String().with_variant(_WithoutNul(), "postgresql")
_SortedName = String().with_variant(_WithoutNul(collation="C"), "postgresql")
_Text = Text().with_variant(_TextWithoutNul(), "postgresql")


def _collection_key(primary_key: bool = False) -> Column[int]:
    owner = ForeignKey("collections.key", ondelete="CASCADE")
    return Column("collection_key", Integer, owner, nullable=False, primary_key=primary_key)


collections = Table(
    "collections",
    schema,
    Column("key", Integer, primary_key=True),
    Column("name", _SortedName, nullable=False, unique=True),
    # Random, so that a name never becomes a path and a re-created collection never meets an old index.
    Column("index_name", String, nullable=False),
    # Counts the writes. An index is current when it has reached this number.
    Column("revision", BigInteger, nullable=False),
    Column("documents", BigInteger, nullable=False),
    sqlite_autoincrement=True,
)

documents = Table(
    "documents",
    schema,
    Column("key", _Key, primary_key=True),
    _collection_key(),
    Column("id", _SortedName, nullable=False),
    Column("doi", _Name),
    Column("revision", BigInteger, nullable=False),
    # Of every imported record merged into this document, so that importing one again changes nothing.
    Column("fingerprints", LargeBinary, nullable=False),
    Column("title", _Text),
    Column("metadata", JSON, nullable=False),
    Column("parts", JSON, nullable=False),
    Column("text", _Text, nullable=False),
    Index("documents_by_id", "collection_key", "id", unique=True),
    Index("documents_by_doi", "collection_key", "doi"),
    Index("documents_by_revision", "collection_key", "revision"),
    sqlite_autoincrement=True,
)

# What an index that is behind has yet to remove.
removals = Table(
    "removals",
    schema,
    _collection_key(primary_key=True),
    Column("revision", BigInteger, primary_key=True),
    Column("document_key", BigInteger, primary_key=True),
)

# PMIDs that PubMed has withdrawn, so that an older file cannot bring them back.
deleted_citations = Table(
    "deleted_citations",
    schema,
    _collection_key(primary_key=True),
    Column("id", _Name, primary_key=True),
)

# The document that a whole file or numbered row last gave, so that an edit replaces it.
origins = Table(
    "origins",
    schema,
    _collection_key(primary_key=True),
    Column("origin", String, primary_key=True),
    Column("document_id", _Name, nullable=False),
    Index("origins_by_document", "collection_key", "document_id"),
)

jobs = Table(
    "jobs",
    schema,
    Column("id", _Name, primary_key=True),
    Column("kind", String, nullable=False),
    Column("collection", String, nullable=False),
    Column("status", String, nullable=False),
    # Counts the times the job was taken up.
    Column("attempt", Integer, nullable=False),
    Column("options", JSON, nullable=False),
    Column("progress", Float, nullable=False),
    Column("report", JSON, nullable=False),
    Column("error", JSON),
    Column("created_at", Float, nullable=False),
    Column("updated_at", Float, nullable=False),
    # Random, and new at each claim. Only the latest holder may write.
    Column("holder", String),
    Column("lease_until", Float, nullable=False, server_default="0"),
    Index("jobs_by_status", "status", "created_at"),
)

# A job's result. Kept apart from the report, which is rewritten at every step.
job_rows = Table(
    "job_rows",
    schema,
    Column("job_id", String, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("value", JSON, nullable=False),
)

# An unfinished job's uploads, in blocks, where its worker may be on another host.
job_files = Table(
    "job_files",
    schema,
    Column("job_id", String, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("path", String, nullable=False),
    Column("block", LargeBinary, nullable=False),
)
