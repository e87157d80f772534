import json
import subprocess
import sys
import time
from dataclasses import asdict

import pytest

from app.corpus import importing
from app.corpus.batch import Batch
from app.corpus.jobs import runner
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.uploads import new_upload_path, upload_folder
from app.worker import run_job

SERVER = """
import sys, time
from app.corpus.jobs.runner import JobRunner
from app.corpus.library import Library
from app.settings import Settings
settings = Settings(data_dir=sys.argv[1])
JobRunner(settings, Library(settings)).start()
time.sleep(120)
"""


@pytest.fixture
def queue(library):
    return JobQueue(library.database)


@pytest.fixture
def jobs(settings, library):
    jobs = runner.JobRunner(settings, library)
    yield jobs
    jobs.stop()


def queue_import(settings, queue, records):
    """Every tenth line is broken."""
    lines = ["{" if n % 10 == 9 else json.dumps({"pmid": n + 1, "abstract": f"insulin {n}"}) for n in range(records)]
    new_upload_path(upload_folder(settings, "job"), 0, "papers.jsonl").write_text("\n".join(lines))
    return queue.add("job", "import", "c", {"columns": {}})


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def assert_done_once(library, queue, records):
    job, good = queue.get("job"), records * 9 // 10
    assert (job.status, job.progress) == ("succeeded", 1)
    assert job.report == asdict(importing.Tally(records, added=good, skipped_count=records - good))
    assert [skip["place"] for skip in queue.rows("job")] == [
        f"papers.jsonl, line {n}" for n in range(10, records + 1, 10)
    ]
    assert library.collection("c").documents == len(library.search("c", "insulin", records)) == good


def test_a_job_resumes_after_its_server_is_killed(settings, library, queue, jobs):
    queue_import(settings, queue, 15_000)
    with subprocess.Popen([sys.executable, "-c", SERVER, settings.data_dir]) as server:
        try:
            wait_for(lambda: queue.get("job").report)
        finally:
            server.kill()
    interrupted = queue.get("job")
    assert interrupted.status == "running" and 0 < interrupted.progress < 1
    jobs.start()
    wait_for(lambda: queue.get("job").is_finished)
    assert_done_once(library, queue, 15_000)
    wait_for(lambda: not upload_folder(settings, "job").exists())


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
    assert sum(collection.documents for collection in library.collections()) == 0


def test_cancelling_stops_a_worker_that_hangs(settings, queue, jobs, monkeypatch, tmp_path):
    monkeypatch.setattr(runner, "_WORKER", "hanging")
    (tmp_path / "hanging.py").write_text("import time; time.sleep(120)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    queue_import(settings, queue, 10)
    jobs.start()
    wait_for(lambda: queue.get("job").status == "running")
    queue.cancel("job")
    wait_for(lambda: not upload_folder(settings, "job").exists())
    assert queue.get("job").status == "cancelled"


def test_a_job_whose_process_keeps_dying_fails(settings, queue, jobs, monkeypatch):
    monkeypatch.setattr(runner, "_WORKER", "no_such_module")
    queue_import(settings, queue, 10)
    jobs.start()
    wait_for(lambda: queue.get("job").is_finished)
    job = queue.get("job")
    assert (job.status, job.error["code"], job.attempt) == ("failed", "job_crashed", 3)


def test_a_job_whose_files_are_gone_fails_with_the_cause(settings, library, queue):
    run_job(queue.claim(queue.add("job", "import", "c", {"columns": {}})), settings, library)
    assert queue.get("job").error["code"] == "upload_missing"


@pytest.mark.parametrize("name", ["../../x.txt", "/x.txt", "..\\..\\x.txt", "..", "", "a\0b", "é" * 300 + ".txt"])
def test_an_uploads_name_cannot_leave_its_folder(tmp_path, name):
    path = new_upload_path(tmp_path, 0, name)
    path.write_text("text")
    assert path.resolve().parent.parent == tmp_path.resolve()
    assert (path.suffix == ".txt") == name.endswith(".txt")
