"""What only the data folder can suffer."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.uploads import new_upload_path
from app.corpus.library import Library
from app.corpus.migrating import upgrade
from app.corpus.sqlite import SQLite
from app.errors import DiskFull, Unavailable
from app.worker import run_job
from tests.corpus.contract.helpers import HEPARIN, INSULIN, Document, assert_done_once, found, write_upload


def test_replaying_a_committed_write_doubles_nothing(library, settings):
    library.upsert("c", [HEPARIN])
    (state,) = settings.data_dir.glob("indexes/*/state.json")
    before = state.read_bytes()
    library.upsert("c", [INSULIN])
    state.write_bytes(before)
    with closing(Library(settings)) as reopened:
        assert len(reopened.search("c", "insulin insulin heparin", 2)) == 2


def test_files_left_by_a_kill_in_mid_commit_do_not_block_the_replay(library, settings):
    library.upsert("c", [Document(str(number), "heparin") for number in range(20)])
    before = {path: path.read_bytes() for name in ("state", "meta") for path in settings.data_dir.rglob(f"{name}.json")}
    library.delete("c", "0")
    for path, content in before.items():
        path.write_bytes(content)
    assert list(settings.data_dir.rglob("*.del"))
    with closing(Library(settings)) as reopened:
        reopened.upsert("c", [INSULIN])
        assert len(found(reopened, "heparin insulin")) == 20


@pytest.mark.parametrize("damaged", ["*/state.json", "*/*/meta.json", "*/*/*.idx", "*/*/*.term", "*/*/*.fast"])
def test_a_damaged_index_is_rebuilt(library, settings, damaged):
    library.upsert("c", [HEPARIN])
    paths = list((settings.data_dir / "indexes").glob(damaged))
    for path in paths:
        path.unlink()
        path.write_bytes(b"")
    with closing(Library(settings)) as reopened:
        assert paths and found(reopened, "heparin") == ["b"]


def test_an_index_deleted_under_a_running_process_is_rebuilt(library, settings):
    library.upsert("c", [HEPARIN])
    shutil.rmtree(settings.data_dir / "indexes")
    library.upsert("c", [INSULIN])
    assert len(found(library, "heparin insulin")) == 2


def test_a_database_restored_from_a_backup_takes_the_index_back(library, settings):
    library.upsert("c", [HEPARIN])
    with closing(sqlite3.connect(settings.data_dir / "medspan.sqlite3")) as live, sqlite3.connect(":memory:") as backup:
        live.backup(backup)
        library.upsert("c", [Document("b", "statin")])
        backup.backup(live)
    assert (found(library, "heparin"), found(library, "statin")) == (["b"], [])


def test_a_file_that_is_no_database_is_named(settings):
    settings.data_dir.mkdir()
    (settings.data_dir / "medspan.sqlite3").write_text("not a database " * 20)
    with pytest.raises(Unavailable, match=r"medspan\.sqlite3"):
        Library(settings)


def test_a_full_database_refuses_the_write_whole_and_stays_usable(library):
    library.upsert("c", [HEPARIN])
    with library.database.reading() as connection:  # The pool's one connection.
        connection.exec_driver_sql("PRAGMA max_page_count = 100")
    with pytest.raises(DiskFull, match=r"medspan\.sqlite3 is full"):
        library.upsert("c", [INSULIN, Document("big", "statin " * 100_000)])
    assert found(library, "heparin insulin statin") == ["b"]
    assert library.upsert("c", [INSULIN]).added == 1


@pytest.mark.parametrize("name", ["../../x.txt", "/x.txt", "..\\..\\x.txt", "..", "", "a\0b", "é" * 300 + ".txt"])
def test_an_uploads_name_cannot_leave_its_folder(tmp_path, name):
    path = new_upload_path(tmp_path, 0, name)
    path.write_text("text")
    assert path.resolve().parent.parent == tmp_path.resolve()
    assert (path.suffix == ".txt") == name.endswith(".txt")


def test_a_data_folder_from_before_job_rows_keeps_its_documents_results_and_uploads(settings):
    write_upload(settings, 20)
    harvest = {"document": ["b", "heparin", None], "pairs": [], "dropped": {}}
    (settings.data_dir / "pairs").mkdir()
    (settings.data_dir / "pairs/pairs.jsonl").write_text(json.dumps(harvest) + '\n{"cut short')
    (settings.data_dir / "pairs/of-a-command.jsonl").touch()
    with closing(SQLite(settings.data_dir / "medspan.sqlite3")) as old, old.writing() as connection:
        upgrade(connection, "0002")
        for values in (
            "collections VALUES (1, 'old', 'abc', 1, 1)",
            "documents VALUES (1, 1, 'b', NULL, 1, x'00', NULL, '{}', '[]', 'heparin')",
            "jobs VALUES ('done', 'import', 'old', 'succeeded', 1, '{}', 1, '{}', NULL, 1, 1)",
            "jobs VALUES ('pairs', 'qa-pairs', 'old', 'succeeded', 1, '{}', 1, '{}', NULL, 2, 2)",
            """jobs VALUES ('job', 'import', 'c', 'running', 1, '{"columns": {}}', 0, '{}', NULL, 3, 3)""",
            "job_skips VALUES ('done', 0, 'a.ris', 'no text')",
        ):
            connection.exec_driver_sql(f"INSERT INTO {values}")
    with closing(Library(settings)) as library:
        queue = JobQueue(library.database)
        assert library.search("old", "heparin")[0].document == HEPARIN
        assert [*queue.rows("done"), *queue.rows("pairs")] == [{"place": "a.ris", "cause": "no text"}, harvest]
        assert [path.name for path in settings.data_dir.glob("pairs/*")] == ["of-a-command.jsonl"]
        run_job(queue.claim(queue.next_waiting(imports=True)), settings, library)
        assert_done_once(library, queue, 20)
