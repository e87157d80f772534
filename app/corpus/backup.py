"""A backup is one SQLite file in the store's own schema. So it restores into either store, which is how to move."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from uuid import uuid4

from sqlalchemy import Connection, delete, insert, select, text, update

from app.corpus import purging, store
from app.corpus.jobs.records import UNFINISHED
from app.corpus.jobs.uploads import store_uploads, uploads_kept
from app.corpus.library import Library
from app.corpus.migrating import migrate, schema_revision
from app.corpus.sealing import check_seal, seal
from app.corpus.sqlite import SQLite
from app.corpus.store import Collection
from app.corpus.tables import SCHEMA_REVISION, collections, documents, job_files, jobs, removals, schema
from app.errors import Conflict, InvalidInput
from app.settings import Settings

_ROWS_PER_READ = 250
_FOR_EVER = -1

# Told the share of the documents copied so far.
Watcher = Callable[[float], None]


def back_up(settings: Settings, library: Library, path: Path, watch: Watcher = lambda _: None) -> list[Collection]:
    """The store as it was at one moment. The file appears whole or not at all."""
    _refuse_the_database(library, path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid4().hex[:8]}.partial")
    partial.touch(mode=0o600)
    try:
        with closing(SQLite(partial)) as backup, ExitStack() as keeping:
            migrate(backup, settings.data_dir)
            # From before the moment is fixed, because a job that ends after it would delete its files.
            keeping.enter_context(uploads_kept(settings, _FOR_EVER))
            with backup.writing() as target, library.database.reading() as source:
                if not _holds_anything(source):  # Most likely a wrong setting, which must not cost a good backup.
                    detail = f"{library.database.place} is empty. Check MEDSPAN_DATA_DIR and MEDSPAN_DATABASE_URL."
                    raise InvalidInput("nothing_to_back_up", detail)
                for job_id in source.scalars(select(jobs.c.id).where(jobs.c.status.in_(UNFINISHED))).all():
                    if not source.scalar(select(job_files.c.job_id).filter_by(job_id=job_id).limit(1)):
                        store_uploads(settings, job_id, target)
                keeping.close()
                copied = _copy(source, target, watch)
        seal(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return copied


def restore(
    settings: Settings, library: Library, path: Path, replace: bool = False, watch: Watcher = lambda _: None
) -> list[Collection]:
    """All or nothing. The collections come back without indexes."""
    _refuse_the_database(library, path)
    with _opened(settings, path) as source, library.database.writing(alone=True) as target:
        if not replace and _holds_anything(target):
            detail = f"{library.database.place} already holds collections or jobs. --replace deletes them all."
            raise Conflict("destination_in_use", detail)
        old_indexes = target.scalars(select(collections.c.index_name)).all()
        target.execute(delete(collections))
        target.execute(delete(jobs))
        copied = _copy(source, target, watch)
        # New names, as the original may still be using its indexes in the same cluster.
        for collection in copied:
            target.execute(update(collections).filter_by(key=collection.key).values(index_name=uuid4().hex))
        unfinished = update(jobs).where(jobs.c.status.in_(UNFINISHED))
        target.execute(unfinished.values(status="queued", holder=None, lease_until=0))
        if target.dialect.name == "postgresql":
            for table in (collections, documents):
                counter = f"pg_get_serial_sequence('{table.name}', 'key')"
                target.execute(text(f"SELECT setval({counter}, greatest(max(key), nextval({counter}))) FROM {table}"))
        library.database.note_growth(target)
        for name in old_indexes:
            purging.abandon_index(target, name)
    return copied


def _refuse_the_database(library: Library, path: Path) -> None:
    if path.resolve() == Path(library.database.place).resolve():
        raise InvalidInput("destination_in_use", f"{path} is the database itself. Name another file.")


def _holds_anything(connection: Connection) -> bool:
    return bool(store.all_collections(connection) or connection.scalar(select(jobs.c.id).limit(1)))


@contextmanager
def _opened(settings: Settings, path: Path) -> Iterator[Connection]:
    if not path.is_file():
        raise InvalidInput("file_not_found", f"There is no file {path}.")
    check_seal(path)
    with ExitStack() as stack:
        backup = stack.enter_context(closing(SQLite(path)))
        with backup.reading() as connection:
            if not (revision := schema_revision(backup, connection)):
                raise InvalidInput("not_a_backup", f"{path} was not written by `medspan backup`.")
        if revision != SCHEMA_REVISION:  # Upgraded in a copy: the backup itself is never changed.
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=settings.data_dir)), path.name)
            for suffix in ("", "-wal"):
                if Path(f"{path}{suffix}").exists():
                    shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
            backup = stack.enter_context(closing(SQLite(copy)))
            migrate(backup, path.parent)
        yield stack.enter_context(backup.reading())


def _copy(source: Connection, target: Connection, watch: Watcher) -> list[Collection]:
    live = store.all_collections(source)
    keys, done, total = {each.key for each in live}, 0, sum(each.documents for each in live)
    for table in (each for each in schema.sorted_tables if each is not removals):  # Only an old index needs those.
        owner = "key" if table is collections else "collection_key"
        for some in source.execute(select(table).execution_options(yield_per=_ROWS_PER_READ)).mappings().partitions():
            if rows := [dict(row) for row in some if owner not in row or row[owner] in keys]:
                target.execute(insert(table), rows)
            if table is documents:
                done += len(rows)
                watch(done / max(total, 1))
    return live
