"""One term as the active operator: the queue, its workers, and what is remembered of each SLO."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Coroutine
from typing import Any

from slo_operator.api import names
from slo_operator.controller.evaluation_step import EvaluationStep
from slo_operator.controller.events import Events
from slo_operator.controller.metrics import OperatorMetrics
from slo_operator.controller.reconcile import Reconciler
from slo_operator.controller.reporter import Reporter
from slo_operator.controller.rules.publisher import Publisher
from slo_operator.controller.settings import Settings
from slo_operator.controller.store import Store
from slo_operator.controller.tracked import Superseded, Tracked, Tracker
from slo_operator.kube.client import Kube
from slo_operator.kube.errors import Conflict, KubeError, NotFound
from slo_operator.kube.objects import Key
from slo_operator.prometheus.datasource import Datasources
from slo_operator.runtime.queue import Priority
from slo_operator.runtime.workers import Requeue, Result, Retry, Workers

log = logging.getLogger(__name__)

# The wait after a failure of the API server stays short: it is nobody's query that is at fault.
API_RETRY = Retry(0.25, latest=30)


class Leadership:
    def __init__(
        self, settings: Settings, kube: Kube, store: Store, datasources: Datasources, metrics: OperatorMetrics
    ) -> None:
        self._kube, self._store, self._events = kube, store, Events(kube)
        self.tracker = Tracker(store, datasources)
        self.evaluation = EvaluationStep(kube, store, self.tracker, self._events)
        self.publisher = Publisher(settings, kube, store, datasources, self.surroundings_changed)
        reporter = Reporter(kube, store, self._events, metrics)
        self._reconciler = Reconciler(kube, store, self.tracker, self.publisher, self.evaluation, reporter)
        self.workers: Workers[Key] = Workers(self.work, settings.workers, self._lane_of, metrics)
        self._working_on: dict[Key, Tracked] = {}
        self._chores: set[asyncio.Task[None]] = set()
        self.behind_since: dict[Key, float] = {}
        """When each change that has not been reconciled was seen."""

    def begin(self) -> None:
        self._store.listener = self
        for key, stored in self._store.slos.objects.items():
            is_behind = stored.status.observed_generation != stored.generation
            self.workers.add(key, Priority.URGENT if is_behind else Priority.ROUTINE)
        self.workers.start()

    async def end(self, patience: float) -> None:
        self._store.listener = None
        for chore in self._chores:
            chore.cancel()
        for slo in self._working_on.values():
            slo.interrupt()
        await self.workers.stop(patience)

    def slo_changed(self, key: Key) -> None:
        if slo := self._working_on.get(key):
            slo.interrupt()
        if slo := self.tracker.slos.get(key):
            for health in self._reconciler.child_health(slo):
                health.reset()
        self.behind_since.setdefault(key, time.monotonic())
        self.workers.add(key, Priority.URGENT, reset_backoff=True)

    def surroundings_changed(self, key: Key) -> None:
        self.workers.add(key, Priority.ROUTINE)

    def maintenance_refused(self, key: Key, uid: str, message: str) -> None:
        self._start(self._events.record(names.MAINTENANCE_WINDOW, key, uid, "InvalidSpec", message, is_warning=True))

    def _start(self, chore: Coroutine[Any, Any, None]) -> None:
        self._chores.add(task := asyncio.create_task(chore))
        task.add_done_callback(self._chores.discard)

    def _lane_of(self, key: Key) -> str:
        """Each datasource has its own workers, and so has the work that needs none."""
        slo = self.tracker.find(key)
        return slo.edition.objective.spec.datasource if slo and slo.edition.objective else ""

    async def work(self, key: Key) -> Result:
        if slo := self.tracker.find(key):
            self._working_on[key] = slo
        before = _as_a_member(slo)
        try:
            result = await self._reconciler.reconcile(key)
        except Superseded:
            return Requeue(0, Priority.URGENT)
        except KubeError as error:
            return await self._after_api_failure(key, error)
        finally:
            self._working_on.pop(key, None)
        self.behind_since.pop(key, None)
        if slo is None or _as_a_member(slo) != before:
            for composite in self.tracker.composites_of(key) - {key}:
                self.workers.add(composite, Priority.ROUTINE)
        return result

    async def _after_api_failure(self, key: Key, error: KubeError) -> Result:
        is_race = isinstance(error, Conflict | NotFound)
        log.log(logging.DEBUG if is_race else logging.WARNING, "%s: %s", key, error, extra={"slo": key})
        if is_race:
            try:
                await self._store.slos.refresh(self._kube, key)
            except KubeError as another:
                log.warning("%s: %s", key, another, extra={"slo": key})
        return API_RETRY


def _as_a_member(slo: Tracked | None) -> object:
    """What a composite takes from it."""
    outcome = slo.outcome if slo else None
    return outcome and (outcome.reason, outcome.figures and outcome.figures.budget)
