"""What the processes of one server know of each other, through a folder that they share."""

import os
import time
from pathlib import Path

from app.errors import MedspanError, NotYet
from app.service import Service

# prometheus-client reads this at import, and then keeps its counts in files there.
FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_LONGEST_PAUSE_SECONDS = 30


class Siblings:
    def __init__(self, folder: Path, count: int) -> None:
        self.folder, self._count = folder, count
        self._ready: set[int] = set()

    def pids(self) -> list[int]:
        return self._marked("started")

    def announce(self, service: Service) -> None:
        """Returns once this process has its models. A failed load is tried again, ever less often."""
        self._mark("started")
        started = time.monotonic()
        while True:
            try:
                service.check_ready()
            except MedspanError:
                time.sleep(min(0.1 + (time.monotonic() - started) / 20, _LONGEST_PAUSE_SECONDS))
            else:
                return self._mark("ready")

    def check_ready(self) -> None:
        """The next connection may go to any of them."""
        if len(self._ready) < self._count:
            self._ready.update(self._marked("ready"))
        if len(self._ready) < self._count:
            raise NotYet("not_ready", f"{len(self._ready)} of {self._count} processes have loaded their models.")

    def _mark(self, state: str) -> None:
        (self.folder / f"{os.getpid()}.{state}").touch()

    def _marked(self, state: str) -> list[int]:
        return sorted(int(mark.stem) for mark in self.folder.glob(f"*.{state}"))
