"""Brings a database to this release's schema."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Column, Connection, MetaData, String, Table, insert, inspect, select

from app.corpus.tables import SCHEMA_REVISION, schema
from app.errors import Unavailable
from app.shipped_files import MIGRATIONS_DIR

if TYPE_CHECKING:
    from app.corpus.database import Database

_VERSION = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def schema_revision(database: "Database", connection: Connection) -> str | None:
    """None if medspan has not been here. Refuses what a newer release, or another program, wrote."""
    tables = set(inspect(connection).get_table_names())
    found = connection.scalar(select(_VERSION)) if _VERSION.name in tables else None
    is_ours = found and found.isdecimal() and len(found) == len(SCHEMA_REVISION) and "collections" in tables
    if not is_ours and (found or tables & set(schema.tables)):
        raise Unavailable("database_in_use", f"Another program's tables are in {database.place}. Name an empty one.")
    if found and found > SCHEMA_REVISION:
        raise Unavailable("database_too_new", f"A newer medspan wrote {database.place}. Upgrade medspan.")
    return found


def migrate(database: "Database", data_dir: Path) -> list[Path]:
    """All or nothing, and safe to call from many processes at once. Gives the files whose content it moved into SQL."""
    spent_files: list[Path] = []
    with database.reading() as connection:
        if schema_revision(database, connection) == SCHEMA_REVISION:
            return spent_files
    with database.writing(alone=True) as connection:
        if schema_revision(database, connection):
            upgrade(connection, data_dir=data_dir, spent_files=spent_files)
        else:  # Importing alembic takes longer than all the rest of a small import or backup.
            schema.create_all(connection)
            _VERSION.create(connection, checkfirst=True)
            connection.execute(insert(_VERSION).values(version_num=SCHEMA_REVISION))
    return spent_files


def upgrade(connection: Connection, revision: str = "head", **for_migrations: object) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection, **for_migrations})
    config.set_main_option("script_location", str(MIGRATIONS_DIR).replace("%", "%%"))
    command.upgrade(config, revision)
