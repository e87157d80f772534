"""Brings a database to this release's schema."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from app.corpus.tables import SCHEMA_REVISION, schema
from app.errors import Unavailable
from app.shipped_files import MIGRATIONS_DIR

if TYPE_CHECKING:
    from app.corpus.database import Database


def schema_revision(database: "Database", connection: Connection) -> str | None:
    """None if medspan has not been here. Refuses what a newer release, or another program, wrote."""
    tables = set(inspect(connection).get_table_names())
    found = connection.scalar(text("SELECT version_num FROM alembic_version")) if "alembic_version" in tables else None
    is_ours = found and found.isdecimal() and len(found) == len(SCHEMA_REVISION) and "collections" in tables
    if not is_ours and (found or tables & set(schema.tables)):
        raise Unavailable("database_in_use", f"Another program's tables are in {database.place}. Name an empty one.")
    if found and found > SCHEMA_REVISION:
        raise Unavailable("database_too_new", f"A newer medspan wrote {database.place}. Upgrade medspan.")
    return found


def migrate(database: "Database", data_dir: Path) -> None:
    """All or nothing, and safe to call from many processes at once."""
    with database.reading() as connection:
        if schema_revision(database, connection) == SCHEMA_REVISION:
            return
    # Imported here because a warm start has no need of it.
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS_DIR).replace("%", "%%"))
    with database.writing(alone=True) as connection:
        config.attributes.update(connection=connection, data_dir=data_dir)
        command.upgrade(config, "head")
