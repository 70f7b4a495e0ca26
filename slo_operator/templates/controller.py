"""Follows templates and workloads for one term as leader, and queues each SLO that a change concerns.

The garbage collector removes the SLOs of a deleted template, so that works while the operator is down.
"""

import asyncio
import hashlib
import logging
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from slo_operator.api import names
from slo_operator.api.shared_status import RENEW_AFTER
from slo_operator.api.template import MAX_FAULT_LENGTH, TemplateStatus
from slo_operator.kube.cache import Change, Informer, MetadataOnly, ObjectCache
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Conflict, Key, KubeError, NotFound
from slo_operator.kube.slos import StoredSLO
from slo_operator.kube.statuses import write_status
from slo_operator.problems import InvalidSpec
from slo_operator.prometheus.datasource import Datasources
from slo_operator.settings import Settings
from slo_operator.templates.matches import (
    MatchResult,
    StoredTemplate,
    StoredWorkload,
    invalid_status,
    share_of,
    template_status,
)
from slo_operator.templates.placeholders import Workload
from slo_operator.templates.rendering import CompiledTemplate
from slo_operator.templates.writing import MatchReconciler, SLOWriter, failed
from slo_operator.workqueue import Priority, Requeue, Result, Retry, Workers

log = logging.getLogger(__name__)

WORKERS = 4
STATUS_DELAY = 0.5
# No watch tells when another shard's SLO gives a name up.
LOOK_AGAIN = Retry(2, latest=60)
API_RETRY = Retry(0.25, latest=30)


class Task(NamedTuple):
    template: str
    slo: Key | None
    """None stands for the template's status."""


@dataclass
class TemplateState:
    """What is known of one generation of a template. Matches and results go by the key of the SLO."""

    stored: StoredTemplate
    compiled: CompiledTemplate | InvalidSpec
    is_active: bool = False
    """Whether all that it may select has been listed. Before that, a missing match would cost an SLO."""
    matches: dict[Key, Workload] = field(default_factory=dict)
    results: dict[Key, MatchResult] = field(default_factory=dict)
    unvisited: set[Key] = field(default_factory=set)
    """The status waits for these, so that it never shows a count that is half done."""


class TemplateController:
    def __init__(self, settings: Settings, kube: Kube, slos: ObjectCache[StoredSLO], datasources: Datasources) -> None:
        self._settings, self._kube, self._slos, self._datasources = settings, kube, slos, datasources
        self._templates = ObjectCache(names.SLO_TEMPLATE, "", StoredTemplate.of, self._template_changed)
        self._namespaces = ObjectCache(names.NAMESPACE, "", StoredWorkload.of, self._namespace_changed)
        self._workloads = {kind: self._workload_cache(kind) for kind in names.WORKLOAD_KINDS}
        self._informers: dict[names.Kind, Informer] = {}
        self._states: dict[str, TemplateState] = {}
        self._workers: Workers[Task] = Workers(self._work, WORKERS, lambda _: "")
        self._tasks = asyncio.TaskGroup()

    async def run(self) -> None:
        self._slos.observers.append(self._slo_changed)
        self._workers.start()
        try:
            async with self._tasks:
                await Informer(self._kube, self._templates, lambda: None).run()
        finally:
            self._slos.observers.remove(self._slo_changed)
            await self._workers.stop(0)

    def _workload_cache(self, kind: str) -> ObjectCache[StoredWorkload]:
        return ObjectCache(
            names.WORKLOAD_KINDS[kind], "", StoredWorkload.of, lambda change: self._workload_changed(kind, change)
        )

    def _informers_of(self, template: CompiledTemplate) -> list[Informer]:
        """A kind is watched from when a template first needs it."""
        workloads = self._workloads[template.spec.match.kind]
        caches = [workloads, self._namespaces] if template.reads_namespaces else [workloads]
        for cache in caches:
            if cache.kind not in self._informers:
                informer = self._informers[cache.kind] = Informer(
                    self._kube, cache, self._activate, only=MetadataOnly()
                )
                self._tasks.create_task(informer.run(() if cache is self._namespaces else self._settings.namespaces))
        return [self._informers[cache.kind] for cache in caches]

    def _template_changed(self, change: Change[StoredTemplate]) -> None:
        name, after = change.key.name, change.after
        state = self._states.get(name)
        if after is None or after.is_deleting:
            self._states.pop(name, None)
        elif state and (state.stored.uid, state.stored.generation) == (after.uid, after.generation):
            # A change of the status wakes nothing, so shards cannot keep each other writing.
            state.stored = after
        else:
            self._states[name] = TemplateState(after, after.compiled(self._datasources))
            self._activate()

    def _activate(self) -> None:
        for name, state in self._states.items():
            self._queue_status(name)
            template = state.compiled
            if state.is_active or isinstance(template, InvalidSpec):
                continue
            if all(informer.is_synced for informer in self._informers_of(template)):
                for key in self._workloads[template.spec.match.kind].objects:
                    self._match(state, template, key)
                owned = (key for key, slo in self._slos.objects.items() if slo.origin and slo.origin.name == name)
                state.is_active, state.unvisited = True, {*state.matches, *owned}
                for key in sorted(state.unvisited):
                    self._workers.add(Task(name, key), Priority.ROUTINE, reset_backoff=True)

    def _match(self, state: TemplateState, template: CompiledTemplate, key: Key) -> None:
        stored = self._workloads[template.spec.match.kind].objects.get(key)
        namespace = self._namespaces.objects.get(Key("", key.namespace))
        is_known = namespace is not None or not template.reads_namespaces
        slo = Key(key.namespace, template.slo_name(key.name))
        before = state.matches.pop(slo, None)
        if stored and is_known and template.selects(stored.workload, namespace.workload.labels if namespace else {}):
            state.matches[slo] = stored.workload
        if state.is_active and state.matches.get(slo) != before:
            self._workers.add(Task(template.name, slo), Priority.URGENT, reset_backoff=True)

    def _active(self) -> list[tuple[TemplateState, CompiledTemplate]]:
        states = self._states.values()
        return [(s, s.compiled) for s in states if s.is_active and isinstance(s.compiled, CompiledTemplate)]

    def _workload_changed(self, kind: str, change: Change[StoredWorkload]) -> None:
        for state, template in self._active():
            if template.spec.match.kind == kind:
                self._match(state, template, change.key)

    def _namespace_changed(self, change: Change[StoredWorkload]) -> None:
        for state, template in self._active():
            if template.reads_namespaces:
                for key in self._workloads[template.spec.match.kind].objects:
                    if key.namespace == change.key.name:
                        self._match(state, template, key)

    def _slo_changed(self, change: Change[StoredSLO]) -> None:
        if _as_written(change.before) != _as_written(change.after):
            owner = change.after.origin.name if change.after and change.after.origin else None
            for state, template in self._active():
                if template.name == owner or change.key in state.matches:
                    self._workers.add(Task(template.name, change.key), Priority.ROUTINE)

    def _queue_status(self, name: str) -> None:
        self._workers.add(Task(name, None), Priority.URGENT, after=STATUS_DELAY)

    async def _work(self, task: Task) -> Result:
        if (state := self._states.get(task.template)) is None:
            return None
        try:
            return await (self._reconcile(state, task.slo) if task.slo else self._report(state))
        except (Conflict, NotFound) as error:
            log.debug("Template %s: %s", task.template, error)
        except KubeError as error:
            log.warning("Template %s: %s", task.template, error)
            if task.slo and (workload := state.matches.get(task.slo)):
                state.results[task.slo] = failed(workload, "WriteFailed", str(error))
        finally:
            if task.slo:
                state.unvisited.discard(task.slo)
                self._queue_status(task.template)
        return API_RETRY

    async def _reconcile(self, state: TemplateState, key: Key) -> Result:
        if not state.is_active or isinstance(state.compiled, InvalidSpec):
            return None
        writer, cached = SLOWriter(self._kube, state.stored), self._slos.objects.get(key)
        if (workload := state.matches.get(key)) is None:
            state.results.pop(key, None)
            await writer.remove(cached)
            return None
        reconciler = MatchReconciler(state.compiled, writer, self._datasources, self._settings.selector)
        try:
            result = await reconciler.reconcile(workload, cached)
        except Exception:
            state.results[key] = MatchResult()
            raise
        if result is None:
            state.results.pop(key, None)
            return None
        if result.fault and result != state.results.get(key):
            log.warning("Template %s: %s/%s: %s", state.stored.name, key.namespace, workload.name, result.fault.message)
        state.results[key] = result
        is_waiting = result == MatchResult() or (result.fault and result.fault.reason == "NameTaken")
        return LOOK_AGAIN if is_waiting and cached is None else None

    async def _report(self, state: TemplateState) -> Result:
        stored, key = state.stored, Key("", state.stored.name)
        if (status := self._status_of(state, time.time())) is not None and status != stored.status:
            written = await write_status(self._kube, names.SLO_TEMPLATE, key, stored, status)
            self._templates.updated(key, StoredTemplate.of(written))
        return Requeue(RENEW_AFTER / 2)

    def _status_of(self, state: TemplateState, now: float) -> TemplateStatus | None:
        stored, settings = state.stored, self._settings
        if isinstance(state.compiled, InvalidSpec):
            return invalid_status(stored.status, str(state.compiled), stored.generation, now)
        failure = next((each.failure for each in self._informers_of(state.compiled) if each.failure), None)
        if not failure and (not state.is_active or state.unvisited):
            return None
        scope = hashlib.sha256(",".join(sorted(settings.namespaces)).encode()).hexdigest()[:10]
        own = share_of(state.results.values(), settings.shard, scope, stored.generation, now)
        own = own.model_copy(update={"list_failure": failure and failure[:MAX_FAULT_LENGTH]})
        return template_status(stored.status, own, now, is_sharded=bool(settings.namespaces or settings.selector))


def _as_written(slo: StoredSLO | None) -> tuple[object, ...] | None:
    return (slo.uid, slo.generation, slo.labels, slo.origin, slo.deleted_at) if slo else None
