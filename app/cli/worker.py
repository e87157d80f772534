"""`medspan worker`."""

import logging
import signal
import time
from contextlib import closing, suppress


def worker() -> None:
    """Run queued jobs until stopped. Start any number, on any hosts that share the store."""
    from app.corpus.jobs.runner import JobRunner
    from app.corpus.library import Library
    from app.logs import configure_logging
    from app.settings import Settings

    settings = Settings(run_jobs=True)
    configure_logging(settings)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with closing(Library(settings)) as library, suppress(KeyboardInterrupt):
        jobs = JobRunner(settings, library)
        try:
            jobs.start()
            logging.getLogger(__name__).info("Taking jobs from %s", library.database.place)
            while True:
                time.sleep(3600)
        finally:
            jobs.stop()
