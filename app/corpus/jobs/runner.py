"""Runs the queued jobs, oldest first, each in a process of its own.

In a thread, a job would share the interpreter lock with every question, and a parser that crashed would take the
server with it.
"""

import logging
import subprocess
import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from uuid import uuid4

from filelock import FileLock, Timeout

from app.corpus import store
from app.corpus.children import child_process
from app.corpus.jobs.queue import Job, JobQueue
from app.corpus.jobs.uploads import remove_spent_uploads
from app.corpus.library import Library
from app.errors import Unavailable
from app.settings import Settings

_IDLE_SECONDS = 2.0
_WATCH_SECONDS = 0.2
_MOST_CRASHES = 3
_WORKER = "app.worker"


def new_job_id() -> str:
    return uuid4().hex


class JobRunner:
    def __init__(self, settings: Settings, library: Library) -> None:
        self.queue = JobQueue(library.database)
        self._settings = settings
        self._crashes: Counter[str] = Counter()
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._starting = threading.Lock()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        with self._starting:
            if not (self._thread and self._thread.is_alive()):
                self._stopping.clear()
                self._thread = threading.Thread(target=self._serve, name="jobs", daemon=True)
                self._thread.start()

    def submit(self, kind: str, collection: str, options: Mapping[str, Any], job_id: str | None = None) -> Job:
        store.check_name(collection)
        job = self.queue.add(job_id or new_job_id(), kind, collection, options)
        self.start()
        self._wake.set()
        return job

    def stop(self) -> None:
        """A job under way stays `running`, and carries on at the next start."""
        self._stopping.set()
        self._wake.set()
        if self._thread:
            self._thread.join()

    def _serve(self) -> None:
        while not self._stopping.is_set():
            self._wake.clear()
            try:
                # The system frees this lock when its holder dies. So whoever has it may take up a `running` job.
                with suppress(Timeout), FileLock(self._settings.data_dir / "jobs.lock", timeout=0):
                    remove_spent_uploads(self._settings, self.queue)
                    if (waiting := self.queue.oldest_unfinished()) and (job := self.queue.claim(waiting)):
                        self._run(job)
                        continue
            except Exception:
                logging.getLogger(__name__).exception("Cannot run jobs; trying again")
            self._wake.wait(_IDLE_SECONDS)

    def _run(self, job: Job) -> None:
        with child_process(_WORKER, (self._settings, job)) as worker:
            while worker.poll() is None:
                if self._stopping.is_set() or self.queue.get(job.id).status == "cancelled":
                    return
                with suppress(subprocess.TimeoutExpired):
                    worker.wait(_WATCH_SECONDS)
        if worker.returncode:
            self._count_crash(job, worker.returncode)

    def _count_crash(self, job: Job, exit_code: int) -> None:
        if self.queue.get(job.id).report != job.report:
            self._crashes[job.id] = 0
        self._crashes[job.id] += 1
        if self._crashes[job.id] >= _MOST_CRASHES:
            detail = f"The job's process died {_MOST_CRASHES} times at one place (exit code {exit_code})."
            self.queue.finish(job, Unavailable("job_crashed", f"{detail} The server's log may have the cause."))
