"""The operator's own metrics."""

import asyncio
import time

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)

from slo_operator import __version__
from slo_operator.api.names import Kind
from slo_operator.problems import Problem

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
_TICK = 0.05


class OperatorMetrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._gauge("build_info", "The running version.", "version").labels(__version__).set(1)
        self.leader = self._gauge("leader", "1 while this replica does the work of its shard.", "shard")
        self.slos = self._gauge("slos", "SLOs that this replica serves.")
        self.queue_depth = self._gauge("queue_depth", "SLOs that are due and wait for a worker.")
        self.generation_lag = self._gauge("generation_lag", "SLOs whose status is about an earlier generation.")
        self.generation_lag_seconds = self._gauge("generation_lag_seconds", "Age of the oldest unreconciled change.")
        self.stuck_deleting = self._gauge("stuck_deleting", "SLOs that have been in Deleting for over five minutes.")
        self.archive_behind = self._gauge("archive_behind", "SLOs whose ledgers could not be archived.")
        self.backend_up = self._gauge("backend_up", "0 while a datasource is only being probed.", "datasource")
        self.concurrency = self._gauge("concurrency", "How many reconciles a datasource may have now.", "datasource")
        self._stall = self._gauge("event_loop_stall_seconds", "The longest that the event loop has been held up.")
        self._queue_delay = self._histogram("queue_delay_seconds", "How late reconciles start.")
        self._reconcile_duration = self._histogram("reconcile_duration_seconds", "How long reconciles take.")
        self._backend_duration = self._histogram("backend_duration_seconds", "How long queries take.", "datasource")
        self._reconciles = self._counter("reconciles", "Reconciles, by result.", "result")
        self._retries = self._counter("retries", "Reconciles that ended in a backoff.")
        self._backend_errors = self._counter("backend_errors", "Failed queries.", "datasource", "reason")
        self._writes = self._counter("writes", "Writes to the API server.", "kind")
        self.writes_skipped = self._counter("writes_skipped", "Status writes that nothing called for.")
        for result in ("success", "retry", "crash"):
            self._reconciles.labels(result)

    async def time_the_event_loop(self) -> None:
        longest = 0.0
        while True:
            began = time.monotonic()
            await asyncio.sleep(_TICK)
            if (late := time.monotonic() - began - _TICK) > longest:
                self._stall.set(longest := late)

    def started(self, late: float) -> None:
        self._queue_delay.observe(late)

    def finished(self, result: str, seconds: float) -> None:
        self._reconciles.labels(result).inc()
        self._reconcile_duration.observe(seconds)
        if result != "success":
            self._retries.inc()

    def queried(self, datasource: str, seconds: float, problem: Problem | None) -> None:
        self._backend_duration.labels(datasource).observe(seconds)
        if problem:
            self._backend_errors.labels(datasource, problem.reason).inc()

    def wrote(self, kind: Kind) -> None:
        self._writes.labels(kind.name).inc()

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"slo_operator_{name}", meaning, labels, registry=self.registry)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"slo_operator_{name}", meaning, labels, registry=self.registry)

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(f"slo_operator_{name}", meaning, labels, registry=self.registry, buckets=_SECONDS)
