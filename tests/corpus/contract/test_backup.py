import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.corpus import backup
from app.corpus.documents import Document
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.records import Superseded
from app.corpus.jobs.uploads import remove_spent_uploads, store_uploads
from app.corpus.library import Library
from app.corpus.sealing import seal
from app.errors import Conflict, InvalidInput, MedspanError
from app.worker import run_job
from tests.corpus.contract.helpers import HEPARIN, INSULIN, assert_done_once, found, queue_import, variables


def medspan(settings, *arguments):
    return CliRunner().invoke(cli, [*map(str, arguments)], env=variables(settings), catch_exceptions=False).stdout


def test_the_commands_move_an_install_to_the_other_store_with_its_unfinished_import(
    settings, library, new_settings, mix, tmp_path
):
    library.upsert("papers", [INSULIN, HEPARIN])
    JobQueue(library.database).claim(queue_import(settings, JobQueue(library.database), 20), 600)
    target = new_settings("postgres+opensearch" if mix == "sqlite+tantivy" else "sqlite+tantivy")
    file = tmp_path / "backups/monday.backup"
    assert "papers: 2 documents" in medspan(settings, "backup", file)
    assert [(path, path.stat().st_mode & 0o077) for path in file.parent.iterdir()] == [(file, 0)]
    with pytest.raises(InvalidInput, match="--overwrite"):
        medspan(settings, "backup", file)
    with pytest.raises(InvalidInput, match="is empty"):
        medspan(target, "backup", file, "--overwrite")
    assert "papers: 2 documents" in medspan(target, "restore", file)
    with closing(Library(target)) as moved:
        assert [hit.document for hit in moved.search("papers", "insulin")] == [INSULIN]
        assert moved.upsert("papers", [INSULIN, HEPARIN, Document("new", "statin")]).unchanged == 2
        queue = JobQueue(moved.database)
        run_job(queue.claim(queue.next_waiting(imports=True)), target, moved)
        assert_done_once(moved, queue, 20)


def test_a_backup_is_of_one_moment_and_replaces_nothing_unasked(settings, library, tmp_path, monkeypatch):
    monkeypatch.setattr(backup, "_ROWS_PER_READ", 1)
    library.upsert("c", [HEPARIN, INSULIN])
    queue, file = JobQueue(library.database), tmp_path / "backup"
    held = queue.claim(queue.add("job", "qa-pairs", "c", {}))
    later = [Document(INSULIN.id, "statin"), Document("new", "statin")]
    backup.back_up(settings, library, file, lambda _: library.upsert("c", later))
    with pytest.raises(Conflict, match="--replace"):
        medspan(settings, "restore", file)
    assert found(library, "statin") == [INSULIN.id, "new"]
    medspan(settings, "restore", file, "--replace")
    assert (list(library.documents("c")), library.collection("c").documents) == ([INSULIN, HEPARIN], 2)
    assert (found(library, "statin"), found(library, "insulin")) == ([], [INSULIN.id])
    with pytest.raises(Superseded):
        queue.save(held, 0.5, {})


@pytest.mark.mixes("sqlite+tantivy")
def test_an_import_that_ends_during_a_backup_keeps_its_files_in_it(settings, library, tmp_path, monkeypatch):
    queue = JobQueue(library.database)
    job = queue.claim(queue_import(settings, queue, 10))

    def finish_first(*arguments):
        run_job(job, settings, library)
        remove_spent_uploads(settings, library.database)
        store_uploads(*arguments)

    monkeypatch.setattr(backup, "store_uploads", finish_first)
    backup.back_up(settings, library, tmp_path / "backup")
    remove_spent_uploads(settings, library.database)
    assert not list(settings.data_dir.glob("uploads/*"))
    backup.restore(settings, library, tmp_path / "backup", replace=True)
    run_job(queue.claim(queue.get("job")), settings, library)
    assert_done_once(library, queue, 10)


def test_a_file_that_cannot_be_restored_changes_nothing(settings, library, tmp_path):
    library.upsert("c", [Document(str(number), "insulin " * 600) for number in range(30)])
    file = tmp_path / "backup"
    backup.back_up(settings, library, file)
    whole = file.read_bytes()
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    seal(file)
    for content, cause in (
        (file.read_bytes(), "newer medspan"),
        (whole[: len(whole) * 3 // 4], "damaged"),
        (whole[:-40_000] + bytes(40_000), "damaged"),
        (whole.replace(b"insulin", b"insulim", 1), "damaged"),
        (b"id,text\n" * 100, "did not write it"),
        (b"", "not written by `medspan backup`"),
    ):
        file.write_bytes(content)
        with pytest.raises(MedspanError, match=cause):
            backup.restore(settings, library, file, replace=True)
    assert len(found(library, "insulin")) == 30


@pytest.mark.mixes("sqlite+tantivy")
@pytest.mark.parametrize("command", [("backup", "--overwrite"), ("restore", "--replace")])
def test_the_database_is_not_its_own_backup(settings, library, command):
    with pytest.raises(InvalidInput, match="the database itself"):
        medspan(settings, *command, library.database.place)
