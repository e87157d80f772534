"""Prometheus metrics. No label holds anything that a client wrote, so their number is bounded."""

from collections.abc import Iterable, Mapping
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from app.api.calls import Call
from app.api.lanes import Lane

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120, 600)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        counter, gauge = partial(Counter, registry=self.registry), partial(Gauge, registry=self.registry)
        histogram = partial(Histogram, registry=self.registry, buckets=_SECONDS)
        self._requests = counter("medspan_requests", "Requests that have ended.", ["method", "route", "status"])
        self._times = histogram("medspan_request_seconds", "Time taken by requests that succeeded.", ["route"])
        self._waits = histogram("medspan_queue_seconds", "Time from a whole request to its turn.", ["route"])
        self._stages = histogram("medspan_stage_seconds", "A question's time in each stage.", ["stage"])
        self._running = gauge("medspan_running_requests", "Requests that hold a slot.", ["queue"])
        self._waiting = gauge("medspan_waiting_requests", "Requests that wait for a slot.", ["queue"])

    def watch(self, lanes: Iterable[Lane]) -> None:
        for lane in lanes:
            self._running.labels(lane.name).set_function(partial(getattr, lane, "running"))
            self._waiting.labels(lane.name).set_function(partial(getattr, lane, "waiting"))

    def record_request(self, call: Call, status: int, seconds: float, queued_seconds: float | None) -> None:
        self._requests.labels(call.method, call.route, status).inc()
        if status < 400:  # Quick refusals would make an overloaded server look fast.
            self._times.labels(call.route).observe(seconds)
        if queued_seconds is not None:
            self._waits.labels(call.route).observe(queued_seconds)

    def record_stages(self, timings_ms: Mapping[str, float]) -> None:
        for stage, milliseconds in timings_ms.items():
            self._stages.labels(stage).observe(milliseconds / 1000)
