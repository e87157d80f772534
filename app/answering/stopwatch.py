"""The time that each stage takes."""

import time


class Stopwatch:
    """A stage that a question skips takes no time."""

    def __init__(self) -> None:
        self.laps = {"select": 0.0, "read": 0.0, "rerank": 0.0}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        previous, self._last = self._last, time.perf_counter()
        self.laps[stage] += (self._last - previous) * 1000
