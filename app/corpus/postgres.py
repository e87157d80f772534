"""The shared store, for any number of hosts. Nothing outlasts a transaction, so a connection pooler may sit between."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import Any

from sqlalchemy import Connection, Engine, exc, text

from app.corpus.addresses import import_client, split_credentials
from app.corpus.database import Database
from app.corpus.disk import disk_full
from app.errors import InvalidInput, MedspanError, Outage

# A server that has gone is noticed within seconds. The URL's own options win.
_DEFAULTS = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 5, "keepalives_interval": 2}
_POOL = {"pool_size": 4, "max_overflow": 8, "pool_timeout": 10, "pool_pre_ping": True}
_ONLY_ONE = text("SELECT pg_advisory_xact_lock(hashtextextended('medspan', 0))")
_TRY_LOCK = text("SELECT pg_try_advisory_xact_lock(hashtextextended(:name, 0))")
_WAIT_FOR_LOCK = text("SELECT true FROM pg_advisory_xact_lock(hashtextextended(:name, 0))")
_DISK_FULL, _LOCK_TIMED_OUT, _TOO_LONG_TO_INDEX = "53100", "55P03", "54000"
# Read-only after a failover, ended for idling, and not permitted.
_ALSO_OUTAGES = ("25006", "25P03", "42501")


class Postgres(Database):
    is_shared = True

    def __init__(self, url: str, lease_seconds: float) -> None:
        self._driver = import_client("psycopg", "postgres", "MEDSPAN_DATABASE_URL")
        from app.corpus.hanging import WatchedConnection

        options = self._parse(url)
        self.place = f"PostgreSQL at {options.get('host', 'localhost')}:{options.get('port', 5432)}"
        self.place += f"/{options.get('dbname', '')}"
        connect = partial(WatchedConnection.open, options)
        self._engine = self._create_engine("postgresql+psycopg://", connect, **_POOL)
        # A pool apart, or the holders of locks could leave no connection to do their work on.
        self._locks = self._create_engine("postgresql+psycopg://", connect, **_POOL)
        self._turns: dict[str, threading.Lock] = {}
        # The server ends the transaction of a client that has fallen silent, which frees its locks.
        self._silence_seconds = max(2 * lease_seconds, 5)
        self._begin = f"SET LOCAL idle_in_transaction_session_timeout = {int(self._silence_seconds * 1000)}"
        with self.reading() as connection:
            if (encoding := connection.scalar(text("SHOW server_encoding"))) != "UTF8":
                detail = f"{self.place} stores text as {encoding}. Create the database with ENCODING 'UTF8'."
                raise InvalidInput("unsupported_database", detail)

    def reading(self) -> AbstractContextManager[Connection]:
        return _transaction(self._engine, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")

    @contextmanager
    def writing(self, alone: bool = False) -> Iterator[Connection]:
        with _transaction(self._engine, self._begin) as connection:
            if alone:
                connection.execute(_ONLY_ONE)
            yield connection

    @contextmanager
    def lock(self, name: str, wait_seconds: float) -> Iterator[None]:
        deadline = time.monotonic() + wait_seconds
        # This process's threads queue here, holding no connection.
        if not (turn := self._turns.setdefault(name, threading.Lock())).acquire(timeout=wait_seconds):
            raise TimeoutError
        try:
            begin = f"{self._begin}; SET LOCAL lock_timeout = {max(int((deadline - time.monotonic()) * 1000), 1)}"
            with _transaction(self._locks, begin) as connection:
                if not connection.scalar(_WAIT_FOR_LOCK if wait_seconds else _TRY_LOCK, {"name": name}):
                    raise TimeoutError
                with _kept_alive(connection, self._silence_seconds / 4):
                    yield
        finally:
            turn.release()

    def now(self, connection: Connection) -> float:
        return float(connection.scalar(text("SELECT extract(epoch FROM clock_timestamp())")))

    def note_growth(self, connection: Connection) -> None:
        # Autovacuum waits for a tenth of the table to change. Until then a new collection is taken to be empty, and
        # every look-up of an id scans all of it.
        connection.exec_driver_sql("ANALYZE (SKIP_LOCKED) documents (collection_key, id, doi, revision), origins")

    def close(self) -> None:
        self._engine.dispose()
        self._locks.dispose()

    def _parse(self, url: str) -> dict[str, Any]:
        bare, user, password = split_credentials(re.sub(r"(?i)^postgres(ql)?(\+\w+)?://", "postgresql://", url))
        # The driver's own message would quote the URL, which may still hold a password.
        with suppress(self._driver.ProgrammingError):
            options = self._driver.conninfo.conninfo_to_dict(bare, user=user, password=password)
            is_whole = re.fullmatch(r"[\d,]*", options.get("port", "")) and "@" not in options.get("dbname", "")
            if is_whole and bare.startswith("postgresql://"):
                return _DEFAULTS | options
        detail = (
            "MEDSPAN_DATABASE_URL must be postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with libpq's options only."
        )
        raise InvalidInput("invalid_setting", detail)

    def _explain(self, error: BaseException) -> MedspanError | None:
        state, cause = getattr(error, "sqlstate", None), str(error).partition("\n")[0].rstrip(".")
        if state == _DISK_FULL:
            return disk_full(self.place)
        if state == _TOO_LONG_TO_INDEX:
            return InvalidInput("invalid_document", f"An id or DOI is too long for PostgreSQL: {cause}.")
        if state == _LOCK_TIMED_OUT:
            return Outage("collection_busy", "The collection is being written to. Try again shortly.")
        if isinstance(error, self._driver.OperationalError | self._driver.InterfaceError) or state in _ALSO_OUTAGES:
            return Outage(
                "database_unavailable", f"Cannot use {self.place}: {cause}. Check the server, URL and rights."
            )
        return None


@contextmanager
def _transaction(engine: Engine, begin: str) -> Iterator[Connection]:
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection
    except exc.TimeoutError:
        raise Outage("database_unavailable", "Every connection to PostgreSQL is busy. Try again shortly.") from None


@contextmanager
def _kept_alive(connection: Connection, every_seconds: float) -> Iterator[None]:
    done = threading.Event()

    def beat() -> None:
        with suppress(Outage):
            while not done.wait(every_seconds):
                connection.exec_driver_sql("SELECT 1")

    (thread := threading.Thread(target=beat, name="lock-heartbeat", daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        with suppress(Outage):  # A lock that went with its connection is as free as this would make it.
            connection.rollback()
