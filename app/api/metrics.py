"""Prometheus metrics. No label holds anything that a client wrote, so their number is bounded."""

import os
from collections.abc import Iterable, Mapping
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric, ProcessCollector
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from app.api.siblings import Siblings

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120, 600)


class Metrics:
    """With `siblings`, the registry gives the totals of all the server's processes."""

    def __init__(self, siblings: Siblings | None = None) -> None:
        self.registry = CollectorRegistry()
        if siblings:
            MultiProcessCollector(self.registry, str(siblings.folder))
            self.registry.register(_EveryProcess(siblings))
        else:
            ProcessCollector(registry=self.registry)
        own = None if siblings else self.registry
        counter, gauge = partial(Counter, registry=own), partial(Gauge, registry=own, multiprocess_mode="sum")
        histogram = partial(Histogram, registry=own, buckets=_SECONDS)
        self._requests = counter("medspan_requests", "Requests that have ended.", ["method", "route", "status"])
        self._times = histogram("medspan_request_seconds", "Time taken by requests that succeeded.", ["route"])
        self._waits = histogram("medspan_queue_seconds", "Time from a whole request to its turn.", ["route"])
        self._stages = histogram("medspan_stage_seconds", "A question's time in each stage.", ["stage"])
        self._running = gauge("medspan_running_requests", "Requests that hold a slot.", ["queue"])
        self._waiting = gauge("medspan_waiting_requests", "Requests that wait for a slot.", ["queue"])

    def queue_gauges(self, queue: str) -> tuple[Gauge, Gauge]:
        """Of the requests that run, and of those that wait."""
        return self._running.labels(queue), self._waiting.labels(queue)

    def record_request(
        self, method: str, route: str, status: int, seconds: float, queued_seconds: float | None
    ) -> None:
        self._requests.labels(method, route, status).inc()
        if status < 400:  # Quick refusals would make an overloaded server look fast.
            self._times.labels(route).observe(seconds)
        if queued_seconds is not None:
            self._waits.labels(route).observe(queued_seconds)

    def record_stages(self, timings_ms: Mapping[str, float]) -> None:
        for stage, milliseconds in timings_ms.items():
            self._stages.labels(stage).observe(milliseconds / 1000)


class _EveryProcess(Collector):
    """The `process_*` metrics of the parent and each child, by `pid`. Multiprocess mode leaves them out."""

    def __init__(self, siblings: Siblings) -> None:
        self._siblings = siblings

    def collect(self) -> Iterable[Metric]:
        merged: dict[str, Metric] = {}
        for pid in (os.getppid(), *self._siblings.pids()):
            for family in ProcessCollector(pid=partial(str, pid), registry=None).collect():
                whole = merged.setdefault(family.name, Metric(family.name, family.documentation, family.type))
                whole.samples += [sample._replace(labels={"pid": str(pid)}) for sample in family.samples]
        return merged.values()
