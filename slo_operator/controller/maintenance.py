"""Writes the status of MaintenanceWindows. It is a courtesy: a window counts whether or not that works."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple

from slo_operator.api import names
from slo_operator.api.labels import selects
from slo_operator.api.maintenance import MAX_LISTED_PERIODS, MaintenanceShare, MaintenanceStatus
from slo_operator.api.shared_status import Truth, conditions_after, with_share
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.state import SLOStates
from slo_operator.kube.cache import Change
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Conflict, Key, KubeError, NotFound, NotLeading, Unreachable
from slo_operator.kube.slos import StoredSLO
from slo_operator.kube.statuses import write_status
from slo_operator.ledger.periods import ClosedPeriod, Period
from slo_operator.maintenance import Maintenance, StoredMaintenance
from slo_operator.settings import Settings
from slo_operator.times import Span, format_time, merge


class SelectableSLO(NamedTuple):
    """An SLO that a window may select."""

    labels: Mapping[str, str]
    periods: tuple[ClosedPeriod, ...] | None
    """None until it has been reconciled."""
    has_unread_ledger: bool = False
    """One is stored that the operator does not hold: the SLO is suspended or invalid, or had another indicator."""
    group_by: tuple[str, ...] | None = None
    """None while it is not known."""


@dataclass
class WindowTally:
    """Kept up by differences, so that one SLO's change does not cost a pass over all."""

    window: Maintenance
    selected: int = 0
    pending: int = 0
    """How many have not been reconciled yet."""
    unknown: int = 0
    """How many may have closed a period without this window, in a ledger that is not read."""
    late_for: Counter[str] = field(default_factory=Counter)
    """By period, how many SLOs closed it without this window."""
    _spans: dict[Span, list[Span]] = field(default_factory=dict)

    def count(self, slo: SelectableSLO | None, sign: int = 1) -> None:
        if slo is None or not selects(self.window.selector, slo.labels):
            return
        if slo.group_by is not None and not self.window.fits(slo.group_by):
            return
        self.selected += sign
        self.pending += sign * (slo.periods is None)
        if slo.has_unread_ledger:
            self.unknown += sign * (not slo.periods or any(map(self._may_rest_on_an_earlier_record, slo.periods)))
        for period in slo.periods or ():
            if self._is_missing_from(period):
                self.late_for[str(Period.of(period))] += sign

    def _spans_in(self, period: ClosedPeriod) -> list[Span]:
        if period.span not in self._spans:
            self._spans[period.span] = self.window.spans(period.span)
        return self._spans[period.span]

    def _may_rest_on_an_earlier_record(self, period: ClosedPeriod) -> bool:
        """A new indicator closes past periods again, with today's windows. Reports go by the first record."""
        return period.is_from_history and not period.amendments and bool(self._spans_in(period))

    def _is_missing_from(self, period: ClosedPeriod) -> bool:
        if not (spans := self._spans_in(period)):
            return False
        recorded = merge(one.span for one in period.amended_exclusions if set(one.groups) <= set(self.window.groups))
        return merge([*recorded, *spans]) != recorded

    def share(self, shard: str, generation: int, now: float) -> MaintenanceShare:
        return MaintenanceShare(
            name=shard,
            observed_generation=generation,
            renewed=format_time(now),
            selected=self.selected,
            unread=self.pending + (self.unknown if self.window.bounds.start < now else 0),
            closed_periods=sorted(+self.late_for)[-MAX_LISTED_PERIODS:] or None,
        )


def maintenance_status(
    previous: MaintenanceStatus, own: MaintenanceShare, now: float, *, is_sharded: bool
) -> MaintenanceStatus:
    generation = own.observed_generation
    shares = with_share(previous.shards, own, now) if is_sharded else [own]
    current = [share for share in shares if share.observed_generation == generation]
    selected, is_whole = sum(share.selected for share in current), len(current) == len(shares)
    periods = sorted({period for share in current for period in share.closed_periods or ()})
    found: dict[str, tuple[Truth, str, str]] = {
        "Ready": ("True", "Accepted", "The spec is valid."),
        "SelectsSLOs": _selection(selected, is_whole=is_whole),
        "InClosedPeriod": _lateness(periods, is_known=is_whole and not any(share.unread for share in current)),
    }
    return MaintenanceStatus(
        observed_generation=generation,
        selected=selected,
        conditions=conditions_after(previous.conditions, found, generation, now),
        shards=shares if is_sharded else None,
    )


def refused_status(previous: MaintenanceStatus, mistakes: str, generation: int, now: float) -> MaintenanceStatus:
    said = f"The window is ignored. {mistakes}"
    conditions = conditions_after(previous.conditions, {"Ready": ("False", "InvalidSpec", said)}, generation, now)
    return MaintenanceStatus(observed_generation=generation, selected=0, conditions=conditions)


def _selection(selected: int, *, is_whole: bool) -> tuple[Truth, str, str]:
    if selected:
        return "True", "Selected", f"It selects {selected} of this namespace's SLOs."
    if not is_whole:
        return "Unknown", "Progressing", "Another shard has yet to count its SLOs."
    said = "No SLO in this namespace matches spec.selector, which goes by the SLOs' own labels."
    return "False", "NoMatches", f"{said} For spec.groups it must also group by those labels."


def _lateness(periods: Sequence[str], *, is_known: bool) -> tuple[Truth, str, str]:
    if periods:
        said = (
            f"It falls in a period that was closed without it, whose report does not count it: {', '.join(periods)}. "
            f'To count it, annotate the selected SLOs with {names.AMEND_ANNOTATION}="{periods[-1]}: <reason>".'
        )
        return "True", "PeriodClosed", said
    if not is_known:
        said = (
            "The ledgers of some selected SLOs have not been read. That lasts for one that is suspended or invalid, "
            "or whose earlier indicator may have closed the period: see its report."
        )
        return "Unknown", "LedgersUnread", said
    return "False", "Counted", "No period was closed without it."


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
        group_by = objective.group_by if (objective := slo.compiled.objective) else None
        if slo.ledger is None:
            return SelectableSLO(stored.labels, (), not objective and bool(self._cache.pages_of(stored.key)), group_by)
        pages = self._cache.pages_of(stored.key) if len(slo.status.ledger_keys or ()) > 1 else ()
        has_earlier = any(held.page.ledger_key != slo.ledger.ledger_key for held in pages)
        return SelectableSLO(stored.labels, tuple(slo.ledger.ledger.periods.values()), has_earlier, group_by)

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
            written = await write_status(self._kube, names.MAINTENANCE_WINDOW, key, stored, status)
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
