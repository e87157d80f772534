import logging
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select

from app.corpus import importing, purging
from app.corpus.batch import Batch
from app.corpus.jobs import runner, supervisor, uploads
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.records import Superseded
from app.corpus.jobs.uploads import upload_folder
from app.corpus.library import Library
from app.corpus.tables import job_files, job_rows
from app.errors import Conflict, NotFound
from app.worker import run_job
from tests.corpus.contract.helpers import HEPARIN, assert_done_once, queue_import, start, wait_for, write_upload

WORKER = "from app.cli.worker import worker; worker()"


@pytest.fixture
def settings(new_settings, mix):
    return new_settings(mix, job_lease_seconds=2)


@pytest.fixture
def queue(library):
    return JobQueue(library.database)


@pytest.fixture
def jobs(settings, library):
    jobs = runner.JobRunner(settings, library)
    yield jobs
    jobs.stop()


def test_a_job_resumes_elsewhere_after_its_worker_is_killed(settings, elsewhere, library, queue, jobs):
    write_upload(settings, 10_000)
    replica = runner.JobRunner(settings.model_copy(update={"run_jobs": False}), library)
    replica.submit("import", "c", {"columns": {}}, "job")
    replica.stop()
    with start(elsewhere, WORKER) as worker:
        try:
            wait_for(lambda: queue.get("job").report)
        finally:
            worker.kill()
    interrupted = queue.get("job")
    assert interrupted.status == "running" and 0 < interrupted.progress < 1
    jobs.start()
    wait_for(lambda: queue.get("job").is_finished)
    assert_done_once(library, queue, 10_000)
    wait_for(lambda: not list(settings.data_dir.glob("uploads/*")) and not stored_files(library))


def stored_files(library):
    with library.database.reading() as connection:
        return connection.scalars(select(job_files.c.path)).all()


def test_files_come_back_from_sql_as_they_went_in(settings, library, queue, monkeypatch):
    monkeypatch.setattr(uploads, "_BLOCK_BYTES", 4)
    files = [("é.ris", b"12345678"), ("é.ris", b"\0\xff345"), ("empty", b"")]
    for number, (name, content) in enumerate(files):
        uploads.new_upload_path(upload_folder(settings, "job"), number, name).write_bytes(content)
    job = queue.claim(queue.add("job", "import", "c", {}, lambda sql: uploads.store_uploads(settings, "job", sql)))
    fetched = uploads.uploaded_files(settings, library.database, job)
    assert [(path.name, path.read_bytes()) for path in fetched] == files
    assert upload_folder(settings, "job") not in fetched[0].parents


def test_one_of_many_claims_wins_and_only_it_may_save_rows(queue):
    waiting = queue.add("job", "qa-pairs", "c", {})
    with ThreadPoolExecutor(6) as pool:
        (first,) = filter(None, pool.map(queue.claim, [waiting] * 6))
    queue.save(first, 0.1, {}, [{"text": "\0é"}])
    second = queue.claim(first)
    with pytest.raises(Superseded):
        queue.save(first, 0.2, {}, ["late"])
    queue.save(second, 0.2, {}, list(range(450)))
    assert list(queue.rows("job")) == [{"text": "\0é"}, *range(450)]
    with pytest.raises(NotFound):
        queue.get("job\0")


def test_imports_pass_other_jobs_but_nothing_passes_an_import_into_its_collection(queue):
    for name, kind, collection in (("long", "qa-pairs", "c"), ("first", "import", "c"), ("after", "qa-pairs", "c")):
        queue.add(name, kind, collection, {})
    assert [queue.next_waiting(imports).id for imports in (False, True)] == ["long", "first"]
    queue.cancel("long")
    assert queue.next_waiting(imports=False) is None
    queue.cancel("first")
    assert queue.next_waiting(imports=False).id == "after"


@pytest.mark.mixes("postgres+tantivy")
def test_a_lease_is_kept_while_its_job_runs_and_handed_back_on_stopping(settings, queue, jobs, hanging_jobs):
    queue_import(settings, queue, 10)
    jobs.start()
    wait_for(lambda: queue.get("job").status == "running")
    first_lease = queue.get("job").lease_until
    wait_for(lambda: queue.get("job").lease_until > first_lease)
    assert queue.next_waiting(imports=True) is None
    jobs.stop()
    assert queue.next_waiting(imports=True).attempt == 1


@pytest.mark.mixes("postgres+opensearch")
def test_a_frozen_writer_loses_its_locks_and_its_write(settings, library):
    frozen = """
import signal
with library.writing("c", create=True) as batch:
    batch.put(Document("late", "statin"))
    library.upsert("frozen", [])
    os.kill(os.getpid(), signal.SIGSTOP)
"""
    with start(settings, frozen) as writer, closing(Library(settings)) as other:
        try:
            wait_for(lambda: len(other.collections()) == 2)
            other.upsert("c", [HEPARIN])
        finally:
            writer.send_signal(signal.SIGCONT)
    assert writer.returncode and list(library.documents("c")) == [HEPARIN]


def test_a_failure_before_a_batch_commits_undoes_its_counts(settings, library, queue, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_RECORDS", 20)
    job, save = queue_import(settings, queue, 50), Batch.save
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Batch, "save", lambda batch: 1 / 0 if batch.collection.documents else save(batch))
        run_job(queue.claim(job), settings, library)
    assert queue.get("job").report["records"] == 20
    run_job(queue.claim(queue.get("job")), settings, library)
    assert_done_once(library, queue, 50)


@pytest.mark.parametrize("takeover", ["cancel", "claim"])
def test_a_cancelled_or_retaken_job_writes_nothing_more(settings, library, queue, takeover):
    job = queue.claim(queue_import(settings, queue, 10))
    now = queue.cancel("job") if takeover == "cancel" else queue.claim(job)
    run_job(job, settings, library)
    assert queue.get("job") == now
    assert library.collections() == []


@pytest.mark.parametrize("made_again", [False, True])
def test_a_deleted_collection_takes_its_jobs_results_and_uploads(settings, library, queue, made_again):
    library.upsert("c", [HEPARIN])
    deleted = library.collection("c")
    for name, collection in (("pairs", "c"), ("kept", "other")):
        queue.save(queue.claim(queue.add(name, "qa-pairs", collection, {})), 0.5, {}, [name] * 201)
    running, download = queue.claim(queue_import(settings, queue, 10)), queue.rows("pairs")
    next(download)
    library.delete_collection("c")
    if made_again:
        library.upsert("c", [])
    run_job(running, settings, library)
    assert [collection.documents for collection in library.collections()] == [0] * made_again
    with pytest.raises(NotFound):
        list(download)
    uploads.remove_spent_uploads(settings, library.database)
    assert not list(settings.data_dir.glob("uploads/*"))
    queue.add("new", "qa-pairs", "c", {})
    with library.database.writing() as connection:
        purging.hide(connection, deleted)  # As a second request that had waited for the first would.
        assert set(connection.scalars(select(job_rows.c.job_id))) == {"kept"}
    assert [job.id for job in queue.latest(10)] == ["new", "kept"]


def test_only_a_finished_job_can_be_deleted(settings, library, queue, jobs):
    job = queue.claim(queue_import(settings, queue, 10))
    with pytest.raises(Conflict, match="still running"):
        jobs.delete("job")
    run_job(job, settings, library)
    jobs.delete("job")
    uploads.remove_spent_uploads(settings, library.database)
    assert (queue.latest(10), list(settings.data_dir.glob("uploads/*"))) == ([], [])
    assert library.collection("c").documents == 9


@pytest.fixture
def hanging_jobs(monkeypatch, tmp_path):
    monkeypatch.setattr(supervisor, "_WORKER", "hanging")
    (tmp_path / "hanging.py").write_text("import time; time.sleep(120)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def test_cancelling_stops_a_worker_that_hangs(settings, queue, jobs, hanging_jobs):
    queue_import(settings, queue, 10)
    jobs.start()
    wait_for(lambda: queue.get("job").status == "running")
    queue.cancel("job")
    wait_for(lambda: not upload_folder(settings, "job").exists())
    assert queue.get("job").status == "cancelled"


def test_deleting_a_collection_stops_its_worker_without_an_error(settings, library, queue, jobs, hanging_jobs, caplog):
    caplog.set_level(logging.INFO, supervisor.__name__)
    library.upsert("c", [HEPARIN])
    queue_import(settings, queue, 10)
    jobs.start()
    wait_for(lambda: "Job job (import) started, attempt 1" in caplog.messages)
    library.delete_collection("c")
    wait_for(lambda: "Job job is deleted" in caplog.messages)
    assert "Jobs are waiting" not in caplog.text


def test_a_job_whose_process_keeps_dying_fails(settings, queue, jobs, monkeypatch):
    monkeypatch.setattr(supervisor, "_WORKER", "no_such_module")
    queue_import(settings, queue, 10)
    jobs.start()
    wait_for(lambda: queue.get("job").is_finished)
    job = queue.get("job")
    assert (job.status, job.error["code"], job.attempt) == ("failed", "job_crashed", 3)


def test_a_job_whose_files_are_gone_fails_with_the_cause(settings, library, queue):
    run_job(queue.claim(queue.add("job", "import", "c", {"columns": {}})), settings, library)
    assert queue.get("job").error["code"] == "upload_missing"
