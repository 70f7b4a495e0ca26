"""One term as the active operator: the queue, its workers, and what is remembered of each SLO."""

import asyncio
import logging
import time
from functools import partial

import orjson

from slo_operator.api import names
from slo_operator.concurrency import USUAL
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.evaluation import AmendStep, EvaluationStep
from slo_operator.controller.freeze import FreezeStep
from slo_operator.controller.incidents import IncidentStep
from slo_operator.controller.ledgers import LedgerStep
from slo_operator.controller.maintenance import MaintenanceReporter
from slo_operator.controller.metrics import OperatorMetrics
from slo_operator.controller.reconcile import Reconciler
from slo_operator.controller.rules import RuleStep
from slo_operator.controller.state import CompiledSpec, SLOState, SLOStates, Superseded
from slo_operator.controller.status import StatusStep
from slo_operator.kube.client import Kube
from slo_operator.kube.events import EventRecorder
from slo_operator.kube.objects import Conflict, Key, KubeError, NotFound
from slo_operator.prometheus.datasource import Datasources
from slo_operator.settings import Settings
from slo_operator.templates.controller import TemplateController
from slo_operator.workqueue import Priority, Requeue, Result, Retry, Workers


async def run_other_kinds(
    settings: Settings, kube: Kube, cache: ClusterCache, datasources: Datasources, states: SLOStates
) -> None:
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(MaintenanceReporter(settings, kube, cache, states).run())
        if settings.templates:
            tasks.create_task(TemplateController(settings, kube, cache.slos, datasources).run())


log = logging.getLogger(__name__)

# The wait after a failure of the API server stays short: it is nobody's query that is at fault.
API_RETRY = Retry(0.25, latest=30)


class Leadership:
    def __init__(
        self, settings: Settings, kube: Kube, cache: ClusterCache, datasources: Datasources, metrics: OperatorMetrics
    ) -> None:
        self._kube, self._cache, self._datasources, self._events = kube, cache, datasources, EventRecorder(kube)
        self.states = states = SLOStates(cache.slos)
        self.rules = RuleStep(settings, kube, cache, datasources, self.dependency_changed)
        self.archiver = None
        if settings.archive:
            # An operator without an archive need not load its library.
            from slo_operator.controller.archiver import Archiver

            self.archiver = Archiver(settings, kube, cache, self._events, self.dependency_changed)
        self._ledgers = LedgerStep(kube, cache, self._events, self.archiver)
        self._reconciler = Reconciler(
            cache,
            states,
            partial(CompiledSpec.of, datasources=datasources, scrape_interval=settings.scrape_interval),
            self.rules,
            self._ledgers,
            EvaluationStep(cache, states, AmendStep(kube, self._events, self._ledgers)),
            IncidentStep(
                states, self._events, lambda key: self.workers.add(key, Priority.BACKGROUND), settings.scrape_interval
            ),
            StatusStep(kube, cache, states, self._events, metrics),
            FreezeStep(kube),
        )
        levels = {datasource.name: datasource.concurrency.limited_to(settings.workers) for datasource in datasources}
        self.workers: Workers[Key] = Workers(
            self.work, min(settings.workers, USUAL), self._lane_of, metrics, lambda key: key.namespace, levels
        )
        self._chores: set[asyncio.Task[None]] = set()
        self.behind_since: dict[Key, float] = {}
        """When each change that has not been reconciled was seen."""

    def begin(self) -> None:
        self._cache.listener = self
        for key, stored in self._cache.slos.objects.items():
            is_behind = stored.status.observed_generation != stored.generation
            self.workers.add(key, Priority.URGENT if is_behind or stored.status.burning else Priority.ROUTINE)
        self.workers.start()
        self._chores.add(asyncio.create_task(self._ledgers.expire()))
        if self.archiver:
            self.archiver.begin()

    async def end(self, timeout: float, save_timeout: float = 0) -> None:
        """Let the reconciles end, and then save every ledger, each within its time."""
        self._cache.listener = None
        for chore in self._chores:
            chore.cancel()
        for slo in self.states.by_key.values():
            slo.interrupt()
            slo.end_search()
        await self.workers.stop(timeout)
        deadline = time.monotonic() + save_timeout
        if save_timeout:
            await self._ledgers.save_all(self.states.by_key.values(), save_timeout)
        if self.archiver:
            await self.archiver.end(deadline - time.monotonic())

    def slo_changed(self, key: Key) -> None:
        if slo := self.states.by_key.get(key):
            slo.interrupt()
            for health in slo.child_health:
                health.reset()
        self.behind_since.setdefault(key, time.monotonic())
        self.workers.add(key, Priority.URGENT, reset_backoff=True)

    def dependency_changed(self, key: Key) -> None:
        self.workers.add(key, Priority.ROUTINE)

    def maintenance_refused(self, key: Key, uid: str, message: str) -> None:
        event = self._events.record(names.MAINTENANCE_WINDOW, key, uid, "InvalidSpec", message, is_warning=True)
        self._chores.add(task := asyncio.create_task(event))
        task.add_done_callback(self._chores.discard)

    def _lane_of(self, key: Key) -> str:
        """Each datasource has its own workers, and so has the work that needs none."""
        stored = self._cache.slos.objects.get(key)
        if stored is None or stored.deleted_at is not None:
            return ""
        slo = self.states.by_key.get(key)
        if slo and slo.compiled.is_of(stored):
            return slo.compiled.objective.spec.datasource if slo.compiled.objective else ""
        spec = orjson.loads(stored.spec)
        name = str(spec.get("datasource", names.DEFAULT_DATASOURCE))
        return name if name in self._datasources.by_name and not spec.get("suspend") else ""

    async def work(self, key: Key) -> Result:
        before = _as_a_member(self.states.by_key.get(key))
        try:
            result = await self._reconciler.reconcile(key)
        except Superseded:
            return Requeue(0, Priority.URGENT)
        except KubeError as error:
            return await self._after_api_failure(key, error)
        self.behind_since.pop(key, None)
        if key in self.states.composites_of and (before is None or _as_a_member(self.states.by_key.get(key)) != before):
            for composite in self.states.composites_of[key] - {key}:
                self.workers.add(composite, Priority.ROUTINE)
        return result

    async def _after_api_failure(self, key: Key, error: KubeError) -> Result:
        is_race = isinstance(error, Conflict | NotFound)
        log.log(logging.DEBUG if is_race else logging.WARNING, "%s: %s", key, error, extra={"slo": key})
        if is_race:
            try:
                await self._cache.slos.refresh(self._kube, key)
            except KubeError as another:
                log.warning("%s: %s", key, another, extra={"slo": key})
        return API_RETRY


def _as_a_member(slo: SLOState | None) -> object:
    """Return what a composite takes from the SLO."""
    if slo is None or (outcome := slo.outcome) is None:
        return None
    return slo.compiled.generation, outcome.reason, outcome.figures and outcome.figures.budget, outcome.burning
