"""The SQL store: what SQLite and PostgreSQL both offer, and the choice between them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import Connection, Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext

from app.corpus.migrating import migrate
from app.errors import InvalidInput, MedspanError
from app.settings import Settings


class Database(ABC):
    # Whether other hosts may be using it.
    is_shared: bool
    # Names it in messages, without a password.
    place: str

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]:
        """One consistent view, which never waits for a writer."""

    @abstractmethod
    def writing(self, alone: bool = False) -> AbstractContextManager[Connection]:
        """Commits on leaving. Rows read `FOR UPDATE` stay true until then, and no two `alone` blocks overlap."""

    @abstractmethod
    def lock(self, name: str, wait_seconds: float) -> AbstractContextManager[None]:
        """Keeps out every other user of the store, and is freed if its holder dies. Raises TimeoutError."""

    @abstractmethod
    def now(self, connection: Connection) -> float:
        """By the one clock that all its users share."""

    @abstractmethod
    def note_growth(self, connection: Connection) -> None:
        """Tells the query planner that a collection has become much larger."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _explain(self, error: BaseException) -> MedspanError | None:
        """A driver's error as one that a user can act on; None for a fault of ours."""

    def _create_engine(self, url: str, connect: Callable[[], Any], **options: Any) -> Engine:
        # Several times as fast as the json module on values this small.
        codec = {"json_serializer": lambda value: to_json(value).decode(), "json_deserializer": from_json}
        engine = create_engine(url, creator=connect, hide_parameters=True, **codec, **options)

        @event.listens_for(engine, "handle_error")
        def explain(context: ExceptionContext) -> MedspanError | None:
            return None if context.is_pre_ping else self._explain(context.original_exception)

        return engine


def open_database(settings: Settings) -> Database:
    """Migrated to this release's schema."""
    from app.corpus.postgres import Postgres
    from app.corpus.sqlite import SQLite

    url = settings.database_url.get_secret_value().strip() if settings.database_url else ""
    settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
    database: Database
    if url.lower().startswith("postgres"):
        database = Postgres(url, settings.job_lease_seconds)
    elif not url or url.startswith("sqlite:///"):
        database = SQLite(url.removeprefix("sqlite:///") or settings.data_dir / "medspan.sqlite3", settings.data_dir)
    else:
        detail = "MEDSPAN_DATABASE_URL must start with postgresql://, postgres:// or sqlite:///, or be unset."
        raise InvalidInput("unsupported_database", detail)
    try:
        for spent in migrate(database, settings.data_dir):
            spent.unlink(missing_ok=True)
    except BaseException:
        database.close()
        raise
    return database
