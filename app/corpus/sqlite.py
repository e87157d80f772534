"""The embedded store: one file, for the processes of one host."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import Connection, QueuePool

from app.corpus.database import Database
from app.corpus.disk import disk_full, file_lock, is_full
from app.errors import MedspanError, Outage, Unavailable

_WAIT_FOR_WRITER_SECONDS = 120
_LIVE_SETTINGS = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "journal_size_limit=67108864")


class SQLite(Database):
    """Without a `data_dir` it is a backup, which stays a single file."""

    is_shared = False

    def __init__(self, path: Path | str, data_dir: Path | None = None) -> None:
        self.place = str(path)
        self._data_dir = data_dir
        self._engine = self._create_engine("sqlite://", self._connect, poolclass=QueuePool, max_overflow=-1)

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    def writing(self, alone: bool = False) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN IMMEDIATE")

    def lock(self, name: str, wait_seconds: float) -> AbstractContextManager[None]:
        assert self._data_dir
        return file_lock(self._data_dir / f"{name}.lock", wait_seconds)

    def now(self, connection: Connection) -> float:
        return time.time()

    def note_growth(self, connection: Connection) -> None:
        pass

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.place, _WAIT_FOR_WRITER_SECONDS, isolation_level=None, check_same_thread=False
        )
        if self._data_dir:
            # Two processes that turn a new file to WAL at once fail rather than wait.
            with self.lock("migration", _WAIT_FOR_WRITER_SECONDS):
                for setting in _LIVE_SETTINGS:
                    connection.execute(f"PRAGMA {setting}")
        return connection

    def _explain(self, error: BaseException) -> MedspanError | None:
        # The driver's own error for a text that is not UTF-8 has no code, and quotes the text.
        if isinstance(error, sqlite3.OperationalError) and hasattr(error, "sqlite_errorcode"):
            if error.sqlite_errorcode == sqlite3.SQLITE_FULL or is_full(Path(self.place).parent, error):
                return disk_full(self.place)
            return Outage("database_unavailable", f"Cannot use {self.place}: {error}. Check its permissions; retry.")
        if type(error) in (sqlite3.DatabaseError, sqlite3.OperationalError):
            detail = f"Cannot read {self.place}. It is damaged, or medspan did not write it."
            return Unavailable("database_unreadable", detail)
        return None
