"""Watches the process that runs a claimed job, and keeps the job's lease while it does."""

import logging
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress

from app.corpus.children import child_process
from app.corpus.jobs.queue import JobQueue
from app.corpus.jobs.records import Job
from app.errors import NotFound, Unavailable
from app.settings import Settings

# The exit code of a job that met an outage, and is to be tried again.
TRY_LATER = 75
_WATCH_SECONDS = 0.2
_MOST_CRASHES = 3
_WORKER = "app.worker"

log = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, settings: Settings, queue: JobQueue, renews: bool, stopping: threading.Event) -> None:
        self._settings = settings
        self._queue = queue
        self._renews = renews
        self._stopping = stopping
        self._crashes: Counter[str] = Counter()

    def run(self, job: Job) -> None:
        log.info("Job %s (%s) started, attempt %d", job.id, job.kind, job.attempt)
        try:
            self._settle(job, self._watch(job))
            status: str = self._queue.get(job.id).status
        except NotFound:
            status = "deleted"
        log.info("Job %s is %s", job.id, status)

    def _settle(self, job: Job, exit_code: int | None) -> None:
        if exit_code == TRY_LATER:
            # A pause, or the job would be started again and again while the outage lasts.
            self._stopping.wait(self._settings.job_lease_seconds / 3)
        elif exit_code:
            self._count_crash(job, exit_code)
        self._queue.release(job)

    def _watch(self, job: Job) -> int | None:
        """None if the process had to be stopped."""
        lease, renewed = self._settings.job_lease_seconds, time.monotonic()
        with child_process(_WORKER, (self._settings, job)) as worker:
            while worker.poll() is None:
                now = self._queue.get(job.id)
                if self._stopping.is_set() or now.status == "cancelled" or now.holder != job.holder:
                    return None
                if self._renews and time.monotonic() - renewed > lease / 3:
                    renewed = time.monotonic()
                    self._queue.renew(job, lease)
                with suppress(subprocess.TimeoutExpired):
                    worker.wait(_WATCH_SECONDS)
        return worker.returncode

    def _count_crash(self, job: Job, exit_code: int) -> None:
        if self._queue.get(job.id).report != job.report:
            self._crashes[job.id] = 0
        self._crashes[job.id] += 1
        if self._crashes[job.id] >= _MOST_CRASHES:
            detail = f"The job's process died {_MOST_CRASHES} times at one place (exit code {exit_code})."
            self._queue.finish(job, Unavailable("job_crashed", f"{detail} The server's log may have the cause."))
