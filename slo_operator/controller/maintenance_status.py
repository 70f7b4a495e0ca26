"""Writes the status of MaintenanceWindows. It is a courtesy: a window counts whether or not that works."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import repeat

from slo_operator.api import names
from slo_operator.api.maintenance import MaintenanceStatus
from slo_operator.controller.cache.cluster import ClusterCache, StoredMaintenance
from slo_operator.controller.process.settings import Settings
from slo_operator.controller.state import SLOStates
from slo_operator.core.maintenance import Maintenance
from slo_operator.core.maintenance_status import SelectableSLO, WindowTally, maintenance_status, refused_status
from slo_operator.kube.client import Kube
from slo_operator.kube.errors import Conflict, KubeError, NotFound, NotLeading, Unreachable
from slo_operator.kube.object_cache import Change
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.kube.statuses import replace_status

log = logging.getLogger(__name__)

# Nothing announces that a period was closed, so the SLOs are looked over: each second, or for this share of the time.
CPU_SHARE = 0.003
SHORTEST_WAIT, LONGEST_WAIT = 1.0, 30.0
WAIT_WHEN_REFUSED = 60
SLOS_AT_A_TIME = 500


class MaintenanceReporter:
    def __init__(self, settings: Settings, kube: Kube, cache: ClusterCache, states: SLOStates) -> None:
        self._settings, self._kube, self._cache, self._states = settings, kube, cache, states
        self._candidates: dict[str, dict[str, SelectableSLO]] = {}
        self._tallies: dict[str, dict[str, WindowTally]] = {}
        """Both by namespace and name, and only for the namespaces that have a window."""
        self._edited = asyncio.Event()
        self._refused_until: dict[str, float] = {}

    async def run(self) -> None:
        self._cache.windows.observers.append(self._window_changed)
        try:
            while True:
                self._edited.clear()
                try:
                    spent = await self.count()
                    for key in list(self._cache.windows.objects):
                        spent += await self._report(key)
                except Exception:
                    log.exception("Reporting on MaintenanceWindows crashed")
                    self._tallies, spent = {}, LONGEST_WAIT
                await asyncio.sleep(SHORTEST_WAIT)
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(spent / CPU_SHARE, LONGEST_WAIT) - SHORTEST_WAIT):
                        await self._edited.wait()
        finally:
            self._cache.windows.observers.remove(self._window_changed)

    def _window_changed(self, change: Change[StoredMaintenance]) -> None:
        if change.after and (change.before is None or change.before.generation != change.after.generation):
            self._edited.set()

    async def count(self) -> float:
        """Bring the tallies up to date. Return the seconds that a look at every SLO took."""
        began = time.thread_time()
        windows = [w.compiled for w in self._cache.windows.objects.values() if isinstance(w.compiled, Maintenance)]
        before, held = self._candidates, self._tallies
        self._candidates = {window.namespace: {} for window in windows}
        for key, stored in self._cache.slos.objects.items():
            if key.namespace in self._candidates and stored.deleted_at is None:
                self._candidates[key.namespace][key.name] = self._candidate(stored)
        changes = {namespace: _changes(before.get(namespace, {}), now) for namespace, now in self._candidates.items()}
        spent = time.thread_time() - began
        self._tallies = {namespace: {} for namespace in self._candidates}
        for window in windows:
            tally = held.get(window.namespace, {}).get(window.name)
            pairs: Iterable[tuple[SelectableSLO | None, SelectableSLO | None]] = changes[window.namespace]
            if tally is None or tally.window != window:
                tally, pairs = WindowTally(window), zip(repeat(None), self._candidates[window.namespace].values())
            for index, (old, new) in enumerate(pairs):
                if index % SLOS_AT_A_TIME == 0:
                    await asyncio.sleep(0)
                tally.count(old, -1)
                tally.count(new)
            self._tallies[window.namespace][window.name] = tally
        return spent

    def _candidate(self, stored: StoredSLO) -> SelectableSLO:
        slo = self._states.by_key.get(stored.key)
        if slo is None or slo.uid != stored.uid or slo.outcome is None:
            return SelectableSLO(stored.labels, None)
        if slo.ledger is None:
            is_idle = slo.compiled.objective is None
            return SelectableSLO(stored.labels, (), is_idle and bool(self._cache.pages_of(stored.key)))
        pages = self._cache.pages_of(stored.key) if len(slo.status.ledger_keys or ()) > 1 else ()
        has_earlier = any(page.ledger_key != slo.ledger.ledger_key for page in pages)
        return SelectableSLO(stored.labels, tuple(slo.ledger.ledger.periods.values()), has_earlier)

    async def _report(self, key: Key) -> float:
        """Return the seconds that it took to tell whether to write."""
        await asyncio.sleep(0)
        began, stored = time.thread_time(), self._cache.windows.objects.get(key)
        status = self._status_of(key, stored) if stored else None
        spent = time.thread_time() - began
        if stored and status and status != stored.status and time.time() > self._refused_until.get(key.namespace, 0):
            with suppress(KubeError):
                await self._write(key, stored, status)
        return spent

    def _status_of(self, key: Key, stored: StoredMaintenance) -> MaintenanceStatus | None:
        previous, generation, now = stored.status, stored.generation, time.time()
        if not isinstance(stored.compiled, Maintenance):
            return refused_status(previous, str(stored.compiled), generation, now)
        tally = self._tallies.get(key.namespace, {}).get(key.name)
        # After a restart, what the status says stands until the ledgers have been read again.
        if (
            not tally
            or tally.window != stored.compiled
            or (tally.pending and previous.observed_generation == generation)
        ):
            return None
        own = tally.share(self._settings.shard, generation, now)
        return maintenance_status(previous, own, now, is_sharded=not self._settings.serves_all_of(key.namespace))

    async def _write(self, key: Key, stored: StoredMaintenance, status: MaintenanceStatus) -> None:
        try:
            written = await replace_status(self._kube, names.MAINTENANCE_WINDOW, key, stored, status)
        except (Conflict, NotLeading, Unreachable):
            self._edited.set()
        except KubeError as error:
            if isinstance(error, NotFound) and await self._kube.get(names.MAINTENANCE_WINDOW, key) is None:
                return
            if not self._refused_until:
                log.warning("MaintenanceWindows count, but get no status: upgrade the CRDs and the RBAC. %s", error)
            self._refused_until[key.namespace] = time.time() + WAIT_WHEN_REFUSED
        else:
            self._cache.windows.updated(key, StoredMaintenance.of(written))


def _changes(
    before: dict[str, SelectableSLO], now: dict[str, SelectableSLO]
) -> list[tuple[SelectableSLO | None, SelectableSLO | None]]:
    if before == now:
        return []
    pairs = ((before.get(name), now.get(name)) for name in before.keys() | now.keys())
    return [(old, new) for old, new in pairs if old != new]
