"""The SQL connection: opened, migrated, and lent out one transaction at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DatabaseError, OperationalError

from app.corpus.tables import SCHEMA_REVISION
from app.errors import InvalidInput, Unavailable
from app.settings import Settings
from app.shipped_files import MIGRATIONS_DIR

_WAIT_FOR_WRITER_SECONDS = 120


class Database:
    def __init__(self, settings: Settings) -> None:
        url = settings.database_url.get_secret_value() if settings.database_url else None
        if url and not url.startswith("sqlite:///"):
            raise InvalidInput("unsupported_database", "MEDSPAN_DATABASE_URL must start with sqlite:///, or be unset.")
        settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._engine = create_engine(
            url or URL.create("sqlite", database=str(settings.data_dir / "medspan.sqlite3")),
            connect_args={"timeout": _WAIT_FOR_WRITER_SECONDS, "isolation_level": None},
            json_serializer=json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode,
            max_overflow=-1,
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure_sqlite)
        try:
            with FileLock(settings.data_dir / "migration.lock"):
                self._migrate(settings)
        except DatabaseError as error:
            raise Unavailable("database_unreadable", f"Cannot read {self._engine.url}: {error.orig}.") from error

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view, which never waits for a writer."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Commits on leaving. It takes the write lock first, so what it reads stays true until then."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except OperationalError as error:
            detail = f"The database failed: {error.orig}. Check the data folder's free space and permissions; retry."
            raise Unavailable("database_unavailable", detail) from error

    def _migrate(self, settings: Settings) -> None:
        with self.reading() as connection:
            versioned = inspect(connection).has_table("alembic_version")
            found = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
        if found == SCHEMA_REVISION:
            return
        if found and found > SCHEMA_REVISION:
            raise Unavailable("database_too_new", f"A newer medspan wrote {self._engine.url}. Upgrade medspan.")
        # Imported here because a warm start has no need of it.
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS_DIR).replace("%", "%%"))
        with self.writing() as connection:
            config.attributes.update(connection=connection, data_dir=settings.data_dir)
            command.upgrade(config, "head")


def _configure_sqlite(connection: Any, _record: object) -> None:
    for setting in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "journal_size_limit=67108864"):
        connection.execute(f"PRAGMA {setting}")
