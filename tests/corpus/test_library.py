import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from app.corpus import search_index
from app.corpus.documents import Document, Part
from app.corpus.library import Counts, Library
from app.corpus.tables import SCHEMA_REVISION, schema
from app.errors import InvalidInput, NotFound, Unavailable
from app.shipped_files import MIGRATIONS_DIR

INSULIN = Document("10.1/a", "insulin 🧬\0", "Title", {"year": 2020, "x": [1, {"y": None}]}, (Part(0, 1, "Methods"),))
HEPARIN = Document("b", "heparin")
PRELUDE = """
import os, sys
from app.corpus.documents import Document
from app.corpus.library import Library
from app.settings import Settings
library = Library(Settings(data_dir=sys.argv[1]))
"""


def found(library, query):
    return sorted(hit.document.id for hit in library.search("c", query, 100))


def start(settings, code, *arguments):
    return subprocess.Popen([sys.executable, "-c", PRELUDE + code, settings.data_dir, *arguments])


def test_documents_come_back_as_they_went_in_after_a_restart(library, settings):
    assert library.upsert("c", [INSULIN]) == Counts(added=1)
    with closing(Library(settings)) as reopened:
        assert reopened.get("c", INSULIN.id) == reopened.search("c", "insulin")[0].document == INSULIN


def test_upsert_and_delete_show_in_search_at_once(library):
    library.upsert("c", [INSULIN, HEPARIN])
    assert library.upsert("c", [INSULIN, Document("b", "statin")]) == Counts(updated=1, unchanged=1)
    assert (found(library, "heparin"), found(library, "statin")) == ([], ["b"])
    library.delete("c", "b")
    assert (found(library, "statin"), library.collection("c").documents) == ([], 1)
    with pytest.raises(NotFound):
        library.delete("c", "b")


def test_the_last_of_a_repeated_id_wins(library):
    library.upsert("c", [HEPARIN, Document("b", "statin")])
    assert list(library.documents("c")) == [Document("b", "statin")]


def test_collections_are_apart_and_a_deleted_one_leaves_nothing(library, settings):
    library.upsert("c", [HEPARIN])
    library.upsert("C", [Document("b", "statin")])
    library.delete_collection("c")
    library.upsert("c", [INSULIN])
    assert found(library, "heparin statin insulin") == [INSULIN.id]
    assert library.get("C", "b").text == "statin"
    assert len(list(settings.data_dir.glob("indexes/*/state.json"))) == 2


def test_resolving_a_collection(library):
    with pytest.raises(NotFound, match="medspan ingest"):
        library.resolve(None)
    library.upsert("one", [])
    assert library.resolve(None) == "one"
    library.upsert("two", [])
    for name in (None, "three"):
        with pytest.raises(NotFound, match="one, two"):
            library.resolve(name)
    library.upsert("default", [])
    assert (library.resolve(None), library.resolve("two")) == ("default", "two")


@pytest.mark.parametrize("name", ["", "..", "../x", "a/b", "a b", "x" * 65, "a\n", "\ud800"])
def test_bad_names_are_refused(library, name):
    with pytest.raises(InvalidInput, match="cannot name a collection"):
        library.upsert(name, [HEPARIN])


def nested(depth):
    return {"a": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize(
    "bad",
    [
        Document(" ", "x"),
        Document("a\nb", "x"),
        Document("a", "\ud800"),
        Document("a", "x", None, {"n": float("nan")}),
        Document("a", "x", None, nested(300)),
    ],
)
def test_one_bad_document_stores_nothing(library, bad):
    with pytest.raises(InvalidInput, match="cannot be stored"):
        library.upsert("c", [HEPARIN, bad])
    assert library.collections() == []


def test_a_crash_between_the_two_commits_heals_in_a_running_process(library, settings):
    library.upsert("c", [HEPARIN, INSULIN])
    crash = """
from app.corpus.search_index import SearchIndex
SearchIndex.update = lambda *_: os._exit(9)
with library.writing("c") as batch:
    batch.load(["b", "10.1/a"])
    batch.remove("10.1/a")
    batch.put(Document("b", "statin"))
"""
    assert start(settings, crash).wait() == 9
    assert (found(library, "statin"), found(library, "heparin insulin")) == (["b"], [])


def test_replaying_a_committed_write_doubles_nothing(library, settings):
    library.upsert("c", [HEPARIN])
    (state,) = settings.data_dir.glob("indexes/*/state.json")
    before = state.read_bytes()
    library.upsert("c", [INSULIN])
    state.write_bytes(before)
    with closing(Library(settings)) as reopened:
        assert len(reopened.search("c", "insulin insulin heparin", 2)) == 2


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


def test_a_new_analyser_rebuilds_the_index(library, settings, monkeypatch):
    library.upsert("c", [HEPARIN])
    monkeypatch.setattr(search_index, "INDEX_FORMAT", "next")
    monkeypatch.setattr(search_index, "search_terms", lambda text: text.upper().split())
    with closing(Library(settings)) as upgraded:
        assert found(upgraded, "heparin") == ["b"]


def test_a_database_restored_from_a_backup_takes_the_index_back(library, settings):
    library.upsert("c", [HEPARIN])
    with closing(sqlite3.connect(settings.data_dir / "medspan.sqlite3")) as live, sqlite3.connect(":memory:") as backup:
        live.backup(backup)
        library.upsert("c", [Document("b", "statin")])
        backup.backup(live)
    assert (found(library, "heparin"), found(library, "statin")) == (["b"], [])


def test_another_process_sees_a_reindex_and_later_writes(library, settings):
    library.upsert("c", [HEPARIN])
    with closing(Library(settings)) as other:
        other.reindex("c")
        other.upsert("c", [INSULIN])
    assert len(found(library, "heparin insulin")) == 2
    assert len(list(settings.data_dir.glob("indexes/*/*/meta.json"))) == 1


def test_a_search_does_not_wait_for_a_write(library):
    library.upsert("c", [HEPARIN])
    with ThreadPoolExecutor(1) as pool, library.writing("c") as batch:
        batch.put(INSULIN)
        assert pool.submit(found, library, "heparin insulin").result(timeout=10) == ["b"]


def test_threads_each_find_their_own_write(library):
    def write_and_find(number):
        library.upsert("c", [Document(str(number), f"insulin {number}")])
        return found(library, str(number))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(write_and_find, range(24))) == [[str(number)] for number in range(24)]


def test_processes_may_start_and_write_at_once_on_an_empty_folder(settings):
    writes = "for n in range(5): library.upsert('c', [Document(sys.argv[2] + str(n), 'insulin')])"
    assert [process.wait() for process in [start(settings, writes, name) for name in "ab"]] == [0, 0]
    with closing(Library(settings)) as library:
        assert len(found(library, "insulin")) == library.collection("c").documents == 10


def test_the_migrations_build_the_declared_schema(library):
    assert ScriptDirectory(str(MIGRATIONS_DIR)).get_current_head() == SCHEMA_REVISION
    with library.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema) == []


def test_a_database_from_a_newer_release_is_refused(library, settings):
    with library.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Unavailable, match="newer medspan"):
        Library(settings)


def test_a_file_that_is_no_database_is_named(settings):
    settings.data_dir.mkdir()
    (settings.data_dir / "medspan.sqlite3").write_text("not a database " * 20)
    with pytest.raises(Unavailable, match=r"medspan\.sqlite3"):
        Library(settings)
