"""Runs the queued jobs, oldest first, each in a process of its own. Imports have one lane and other jobs another.

In a thread, a job would share the interpreter lock with every question, and a parser that crashed would take the
server with it.
"""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from functools import partial
from shutil import rmtree
from typing import Any
from uuid import uuid4

from app.corpus import store
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.records import Job
from app.corpus.jobs.supervisor import Supervisor
from app.corpus.jobs.uploads import abandon_upload, remove_spent_uploads, store_uploads, upload_folder
from app.corpus.library import Library
from app.errors import Unavailable
from app.settings import Settings

_IDLE_SECONDS = 2.0
# Long enough for a writer that SQLite has turned away to try again.
_BETWEEN_PURGES_SECONDS = 0.1

log = logging.getLogger(__name__)


def new_job_id() -> str:
    return uuid4().hex


class JobRunner:
    def __init__(self, settings: Settings, library: Library) -> None:
        self.queue = JobQueue(library.database)
        self._settings = settings
        self._library = library
        self._stopping = threading.Event()
        self._supervisor = Supervisor(settings, self.queue, library.database.is_shared, self._stopping)
        self._starting = threading.Lock()
        self._threads: dict[threading.Thread, threading.Event] = {}

    def start(self) -> None:
        lanes = [partial(self._take_a_job, imports) for imports in (True, False) if self._settings.run_jobs]
        with self._starting:
            if not self._threads:
                self._stopping.clear()
                for step in (self._tidy, *lanes):
                    wake = threading.Event()
                    thread = threading.Thread(target=self._repeat, args=(step, wake), name="jobs", daemon=True)
                    self._threads[thread] = wake
                    thread.start()

    def submit(self, kind: str, collection: str, options: Mapping[str, Any], job_id: str | None = None) -> Job:
        """Files in the job's upload folder go with it."""
        store.check_name(collection)
        job_id = job_id or new_job_id()
        if self._library.database.is_shared:
            job = self.queue.add(job_id, kind, collection, options, partial(store_uploads, self._settings, job_id))
            rmtree(upload_folder(self._settings, job_id), ignore_errors=True)
        else:
            job = self.queue.add(job_id, kind, collection, options)
        self.start()
        self._wake()
        return job

    def delete(self, job_id: str) -> None:
        """A finished job, with its result."""
        self.queue.delete(self.queue.get_finished(job_id))
        abandon_upload(self._settings, job_id)

    def stop(self) -> None:
        """A job under way goes back to the queue, and carries on from where it was."""
        with self._starting:
            self._stopping.set()
            self._wake()
            for thread in self._threads:
                thread.join()
            self._threads = {}

    def _wake(self) -> None:
        for wake in list(self._threads.values()):
            wake.set()

    def _repeat(self, step: Callable[[], bool], wake: threading.Event) -> None:
        """A step says whether there may be more to do at once."""
        complaint = None
        while not self._stopping.is_set():
            wake.clear()
            try:
                has_more, complaint = step(), None
                if has_more:
                    continue
            except Exception as error:
                cause = error.detail if isinstance(error, Unavailable) else None
                if not cause or cause != complaint:
                    log.error("Jobs are waiting: %s", cause or "an unexpected error", exc_info=not cause)
                complaint = cause
            if not self._stopping.is_set():
                wake.wait(_IDLE_SECONDS)

    def _take_a_job(self, imports: bool) -> bool:
        database = self._library.database
        # On one host a file lock stands in for leases, so a killed server's job resumes without a wait.
        lane = nullcontext() if database.is_shared else database.lock("jobs" if imports else "model-jobs", 0)
        with suppress(TimeoutError), lane:
            if waiting := self.queue.next_waiting(imports):
                if job := self.queue.claim(waiting, self._settings.job_lease_seconds):
                    self._supervisor.run(job)
                    self._wake()
                return True
        return False

    def _tidy(self) -> bool:
        remove_spent_uploads(self._settings, self._library.database)
        return self._library.tidy() and not self._stopping.wait(_BETWEEN_PURGES_SECONDS)
