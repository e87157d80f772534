from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import func, select, update

from app.corpus import engine, purging
from app.corpus.documents import Document
from app.corpus.library import Counts, Library
from app.corpus.migrating import upgrade
from app.corpus.tables import SCHEMA_REVISION, collections, documents, schema
from app.errors import InvalidInput, NotFound, Unavailable
from app.shipped_files import MIGRATIONS_DIR
from tests.corpus.contract.helpers import HEPARIN, INSULIN, found, start, wait_for


def test_documents_come_back_as_they_went_in_after_a_restart(library, settings):
    assert library.upsert("c", [INSULIN]) == Counts(added=1)
    with closing(Library(settings)) as reopened:
        assert reopened.get("c", INSULIN.id) == reopened.search("c", "insulin")[0].document == INSULIN


@pytest.mark.mixes
def test_upsert_and_delete_show_in_search_at_once(library):
    library.upsert("c", [INSULIN, HEPARIN])
    assert library.upsert("c", [INSULIN, Document("b", "statin")]) == Counts(updated=1, unchanged=1)
    assert (found(library, "heparin"), found(library, "statin")) == ([], ["b"])
    library.delete("c", "b")
    assert (found(library, "statin"), library.collection("c").documents) == ([], 1)
    with pytest.raises(NotFound):
        library.delete("c", "b")


def test_a_doi_that_two_papers_share_names_the_older(library):
    older, newer = (Document(pmid, "insulin", metadata={"pmid": pmid, "doi": "10.1/x"}) for pmid in "21")
    library.upsert("c", [older, newer])
    library.upsert("c", [Document("2", "corrected", metadata=older.metadata)])
    assert library.get("c", "10.1/x").id == "2"


def test_a_stale_index_never_gives_another_collections_document(library):
    library.upsert("c", [HEPARIN])
    library.upsert("other", [])
    with library.database.writing() as connection:
        connection.execute(update(documents).values(collection_key=library.collection("other").key))
    assert found(library, "heparin") == []


@pytest.mark.mixes("sqlite+tantivy")
def test_a_damaged_text_is_reported_without_quoting_it(library):
    library.upsert("c", [HEPARIN])
    with library.database.writing() as connection:
        connection.exec_driver_sql("UPDATE documents SET text = text || CAST(x'ff' AS TEXT)")
    with pytest.raises(Unavailable, match="damaged") as refusal:
        library.get("c", "b")
    assert "heparin" not in refusal.value.detail


def test_the_last_of_a_repeated_id_wins(library):
    library.upsert("c", [HEPARIN, Document("b", "statin")])
    assert list(library.documents("c")) == [Document("b", "statin")]


def test_collections_are_apart_and_a_deleted_one_leaves_nothing(library, settings, mix, request):
    library.upsert("c", [HEPARIN])
    library.upsert("C", [Document("b", "statin")])
    index = library.collection("c").index_name
    library.delete_collection("c")
    library.upsert("c", [INSULIN])
    assert found(library, "heparin statin insulin") == [INSULIN.id]
    assert library.get("C", "b").text == "statin"
    assert not list(settings.data_dir.glob(f"indexes/{index}*"))
    assert "opensearch" not in mix or index not in request.getfixturevalue("opensearch").get("/_cat/indices").text


def test_a_large_collection_goes_at_once_and_its_rows_in_steps(library, monkeypatch):
    monkeypatch.setattr(purging, "_ROWS_PER_STEP", 2)
    library.upsert("c", [Document(str(number), "insulin") for number in range(7)])
    library.delete_collection("c")
    assert library.collections() == []
    library.upsert("c", [HEPARIN])
    assert [library.tidy() for _ in range(4)] == [True, True, True, False]
    with library.database.reading() as connection:
        assert [connection.scalar(select(func.count()).select_from(each)) for each in (collections, documents)] == [
            1,
            1,
        ]
    assert found(library, "heparin insulin") == ["b"]


def test_pages_come_in_code_point_order_and_the_longest_ids_fit(library):
    longest = "".join(chr(0x4E00 + number * 7919 % 20_000) for number in range(666))
    ids = sorted(["a", "B", "_", "a b", "ab", "é", "10", "9", "🧬", longest])
    library.upsert("c", [Document(name, "x") for name in reversed(ids)])
    assert [document.id for document in library.documents("c")] == ids
    assert library.upsert("c", [Document("1", "x", None, {"pmid": "1", "doi": longest + longest[::-1]})]).added
    with pytest.raises(NotFound):
        library.get("c", "a\0")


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


@pytest.mark.mixes("sqlite+tantivy")
@pytest.mark.parametrize("name", ["", "..", "../x", "a/b", "a b", "x" * 65, "a\n", "\ud800"])
def test_bad_names_are_refused(library, name):
    with pytest.raises(InvalidInput, match="cannot name a collection"):
        library.upsert(name, [HEPARIN])


def nested(depth):
    return {"a": nested(depth - 1)} if depth else {}


@pytest.mark.mixes("sqlite+tantivy")
@pytest.mark.parametrize(
    "bad",
    [
        Document(" ", "x"),
        Document("a\nb", "x"),
        Document("糖" * 700, "x"),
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
from app.corpus.opensearch.index import RemoteIndex
SearchIndex.update = RemoteIndex.update = lambda *_: os._exit(9)
with library.writing("c") as batch:
    batch.load(["b", "10.1/a"])
    batch.remove("10.1/a")
    batch.put(Document("b", "statin"))
"""
    assert start(settings, crash).wait() == 9
    wait_for(lambda: found(library, "statin") == ["b"])  # PostgreSQL frees the lock a moment after the death.
    assert found(library, "heparin insulin") == []


def test_a_new_analyser_rebuilds_the_index(library, settings, monkeypatch):
    library.upsert("c", [HEPARIN])
    monkeypatch.setattr(engine, "INDEX_FORMAT", "next")
    monkeypatch.setattr(engine, "search_terms", lambda text: text.upper().split())
    with closing(Library(settings)) as upgraded:
        assert found(upgraded, "heparin") == ["b"]


@pytest.mark.mixes
def test_another_process_sees_a_reindex_and_later_writes(library, elsewhere):
    library.upsert("c", [HEPARIN, Document("gone", "statin")])
    with closing(Library(elsewhere)) as other:
        other.reindex("c")
        other.upsert("c", [INSULIN])
        other.delete("c", "gone")
    assert found(library, "heparin insulin statin") == [INSULIN.id, "b"]
    assert len(list(elsewhere.data_dir.glob("indexes*/*/*/meta.json"))) == (not elsewhere.search_url)


def test_a_search_does_not_wait_for_a_write(library):
    library.upsert("c", [HEPARIN])
    with ThreadPoolExecutor(1) as pool, library.writing("c") as batch:
        batch.put(INSULIN)
        assert pool.submit(found, library, "heparin insulin").result(timeout=10) == ["b"]


@pytest.mark.mixes
def test_a_write_is_found_at_once_by_any_thread_of_another_process(library, elsewhere):
    def write_and_find(number):
        writer, reader = (library, other) if number % 2 else (other, library)
        writer.upsert("c", [Document(str(number), f"insulin {number}")])
        return found(reader, str(number))

    with closing(Library(elsewhere)) as other, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(write_and_find, range(16))) == [[str(number)] for number in range(16)]
    assert library.collection("c").documents == 16


def test_processes_may_start_and_write_at_once_on_an_empty_store(settings, elsewhere):
    writes = "for n in range(5): library.upsert('c', [Document(sys.argv[1] + str(n), 'insulin')])"
    assert [process.wait() for process in [start(settings, writes, "a"), start(elsewhere, writes, "b")]] == [0, 0]
    with closing(Library(settings)) as library:
        assert len(found(library, "insulin")) == library.collection("c").documents == 10


def test_the_migrations_build_the_declared_schema(library):
    assert ScriptDirectory(str(MIGRATIONS_DIR)).get_current_head() == SCHEMA_REVISION
    with library.database.writing() as connection:
        assert MigrationContext.configure(connection).get_current_revision() == SCHEMA_REVISION
        schema.drop_all(connection)  # A new store was made from the declared schema itself.
        connection.exec_driver_sql("DROP TABLE alembic_version")
        upgrade(connection)
        assert compare_metadata(MigrationContext.configure(connection), schema) == []


@pytest.mark.parametrize(("revision", "cause"), [("9999", "newer medspan"), ("ae1027a6acf", "Another program")])
def test_a_database_from_a_newer_release_or_another_program_is_refused(library, settings, revision, cause):
    def stamp(revision):
        with library.database.writing() as connection:
            connection.exec_driver_sql(f"UPDATE alembic_version SET version_num = '{revision}'")

    stamp(revision)
    with pytest.raises(Unavailable, match=cause):
        Library(settings)
    stamp(SCHEMA_REVISION)


@pytest.mark.mixes("postgres+tantivy")
def test_a_host_drops_its_own_index_of_a_collection_deleted_elsewhere(library, settings, elsewhere):
    library.upsert("c", [HEPARIN])
    with closing(Library(elsewhere)) as other:
        other.delete_collection("c")
    assert list(settings.data_dir.glob("indexes*/*"))
    library.tidy()
    assert not list(settings.data_dir.glob("indexes*/*"))


@pytest.mark.mixes("postgres+tantivy")
def test_a_look_up_in_a_new_collection_does_not_scan_it(library):
    for name in ("old", "new"):
        library.upsert(name, [Document(str(number), "x") for number in range(1100)])
        if name == "old":
            with library.database.writing() as connection:
                connection.exec_driver_sql("ANALYZE documents")
    with library.database.reading() as connection:
        query = "EXPLAIN SELECT * FROM documents WHERE collection_key = 2 AND id IN ('1', '2')"
        assert "documents_by_id" in "".join(connection.exec_driver_sql(query).scalars())
