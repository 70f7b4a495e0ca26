"""All that is stored of an SLO, and the terms that a span of its time is judged by.

A closed period has the terms on record, so that a later edit rewrites nothing. The open one has today's.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from slo_operator.agreement import Agreement
from slo_operator.api import names
from slo_operator.api.status import Status
from slo_operator.budget import Target
from slo_operator.figures import Figures, Terms, figures_of, summed_figures
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Denied, Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.kubernetes import KubernetesStore
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import UnsavedCounts, unsaved_in
from slo_operator.ledger.past import Past
from slo_operator.ledger.periods import Amendment, ClosedPeriod, ReportedTime
from slo_operator.ledger.store import ALL_GROUPS, LedgerStore, StoredLedgers, WantedGroups, by_slo
from slo_operator.ledger.terms import NO_TERMS, LateData, TermsLog, Version
from slo_operator.maintenance import (
    Exclusion,
    Maintenance,
    StoredMaintenance,
    exclusions,
    in_force,
    in_order,
    maintenance_of,
)
from slo_operator.objective import Objective, compile_objective, member_keys
from slo_operator.problems import InvalidSpec
from slo_operator.promql.template import Dialect
from slo_operator.status import why_not_current
from slo_operator.times import DAY, Span, merge
from slo_operator.windows import find_zone

READS_AT_ONCE = 16
_GROUPS_BEHIND = "GroupsBehind", "The groups' figures lack the counts that are not saved yet, so they have no verdict."


# A reader sends no query, and the ledger's key is the same in every dialect.
_UNPARSED = Dialect(opaque=True)


class NotOnRecord(Exception):
    """Its message says why there are no figures."""


class NoEvents(NotOnRecord):
    """The time was counted by group, and the group that was asked for had no events in it."""

    def __init__(self, figures: Figures) -> None:
        super().__init__("This group has no events in this time.")
        self.figures = figures


@dataclass(frozen=True, slots=True)
class Record:
    key: Key
    objective: Objective | None
    """Of an SLO that is invalid or deleted, the last one on record, if there is any."""
    ledgers: StoredLedgers = field(default_factory=StoredLedgers)
    maintenance: Sequence[Maintenance] = ()
    status: Status = field(default_factory=Status)
    generation: int = 0
    labels: Mapping[str, str] = field(default_factory=dict)
    cluster: str = ""
    """The context that it was read from, if one was named."""
    unsaved: UnsavedCounts | None = None
    """What the status holds. Its whole hours are in the ledger too."""
    is_only_a_member: bool = False
    """It is of another namespace, and was read only for a composite."""

    @classmethod
    def of(cls, slo: StoredSLO, ledgers: StoredLedgers, maintenance: Iterable[Maintenance]) -> Record:
        """It takes the ledgers over, and adds to them what only the SLO has so far."""
        selecting = [window for window in maintenance if window.selects(slo.key.namespace, slo.labels)]
        if unsaved := unsaved_in(slo.status):
            ledger = ledgers.by_key.setdefault(unsaved.ledger_key, Ledger())
            ledger.group_by = unsaved.group_by
            # A closed period changes only with a trace, which comes with the save.
            for span, bucket in unsaved.closed.items():
                if not any(map(span.overlaps, ledger.periods)) and (
                    (held := ledger.get(span)) is None or bucket.rank > held.rank
                ):
                    ledger.put(span, bucket)
        if (
            (objective := objective_of(slo, ledgers.terms))
            and (versions := ledgers.terms.versions)
            and not slo.deleted_at
        ):
            ledgers.terms = ledgers.terms.with_version(
                Version.of(objective, selecting, versions[-1].matchers, int(time.time()))
            )
        objective = objective or cls.of_ledgers(slo.key, ledgers).objective
        return cls(slo.key, objective, ledgers, selecting, slo.status, slo.generation, slo.labels, unsaved=unsaved)

    @classmethod
    def of_ledgers(cls, slo: Key, ledgers: StoredLedgers) -> Record:
        """Return that of an SLO which is deleted, or known from the archive alone."""
        if not (versions := ledgers.terms.versions):
            return cls(slo, None, ledgers)
        maintenance = [Maintenance.of_row(slo.namespace, row) for row in versions[-1].maintenance]
        return cls(
            slo, ledgers.terms.objective(versions[-1], slo, _UNPARSED), ledgers, maintenance, labels=versions[-1].labels
        )

    @property
    def full_name(self) -> str:
        return "/".join(filter(None, (self.cluster, *self.key)))

    @property
    def is_deleted(self) -> bool:
        return not self.generation and (self.ledgers.terms.is_deleted or self.objective is None)

    @property
    def members(self) -> set[Key]:
        """Those that it has had at any time on record."""
        log = self.ledgers.terms
        earlier = (log.objective(one, self.key, _UNPARSED) for one in log.versions if one.counted is None)
        return {key for objective in (self.objective, *earlier) for key in member_keys(objective)}

    @property
    def group_labels(self) -> set[str]:
        """Those that it groups by, or once did."""
        each = (ledger.group_by for ledger in self.ledgers.by_key.values())
        return set(self.objective.group_by if self.objective else ()).union(*each)

    @property
    def in_force(self) -> list[Maintenance]:
        return maintenance_of(self.objective, self.maintenance) if self.objective else [*self.maintenance]

    def current_status(self, now: int) -> Status | None:
        """Return the status, if its figures are fresh and of today's spec."""
        return None if why_not_current(self.status, self.generation, now, is_deleting=False) else self.status

    def past(self, ledger_key: str | None) -> Past:
        """Return the counts as the last evaluation had them, or else as far as they are saved."""
        ledger, unsaved = self.ledgers.of(ledger_key), self.unsaved
        if unsaved and unsaved.ledger_key == ledger_key and unsaved.until > ledger.span.end:
            return Past.at(ledger, unsaved.until, unsaved.recent, self.in_force)
        return Past.of_hours(ledger, ledger.span.end)

    def figures(self, terms: Terms, now: int, *, with_burn_rates: bool = False) -> Figures:
        """Raises NotOnRecord or SLIOutOfRange."""
        parts = [self._figures(part, now, with_burn_rates) for part in terms.parts or (terms,)]
        if not any(figures.has_data for figures in parts):
            unreadable = (why for page, why in self.ledgers.unreadable if page.span.overlaps(terms.span))
            raise NotOnRecord(next(unreadable, None) or self._why_no_counts(terms))
        figures = summed_figures(terms, parts) if terms.parts else parts[0]
        if terms.group and not figures.has_events:
            raise NoEvents(figures)
        return figures

    def terms_of_window(self, now: int) -> Terms | None:
        """The window is that of the last evaluation, so that its figures are the status's."""
        at = self.unsaved.until if self.unsaved and self.current_status(now) else now
        return Terms.of_window(self.objective, self.maintenance, at) if self.objective else None

    def terms_of(self, period: ReportedTime, now: int) -> Terms | None:
        """Each closed period in the time keeps its own. None for the time of a deleted SLO that is not on record."""
        closed = [
            (key, record, period.span_in(find_zone(record.time_zone))) for key, record in self.ledgers.closed_periods()
        ]
        # The time zone is that of this very period, or else of the closed one that the time ends in or after.
        near = [
            found for found in closed if found[1].span.overlaps(found[2]) and (found[2].end < now or not self.objective)
        ]
        near.sort(key=lambda found: (found[1].span != found[2], max(0, found[2].end - found[1].span.end)))
        zone = find_zone(near[0][1].time_zone) if near else self.objective.zone if self.objective else None
        log = self.ledgers.terms
        if zone is None or (
            log.is_deleted and not self.generation and log.versions[-1].at <= period.span_in(zone).start
        ):
            return None
        span = period.span_in(zone)
        if objective := self.objective_at(span.end):
            whole = Terms(span, zone, objective.target, objective.ledger_key, agreement=objective.agreement)
        else:
            whole = Terms(span, zone, near[0][1].target, near[0][0], agreement=near[0][1].agreement)

        parts, rest = [], [span]
        for key, record, _ in sorted(closed, key=lambda found: found[1].span != span):
            for own in filter(lambda own: own.seconds, (stretch.within(record.span) for stretch in rest)):
                parts.append(
                    Terms(own, zone, record.target, key, is_closed=own == record.span, agreement=record.agreement)
                )
            rest = [
                left
                for one in rest
                for left in (one.within(Span(0, record.span.start)), one.within(Span(record.span.end, one.end)))
                if left.seconds
            ]
        parts = sorted((*parts, *(replace(whole, span=own) for own in rest)), key=lambda part: part.span)
        return self._joined(whole, parts)

    def objective_at(self, time: int) -> Objective | None:
        """Return the SLO as it was when the calendar period of this time ended."""
        log, objective = self.ledgers.terms, self.objective
        version = log.at(objective.calendar.period(time).end) if objective else None
        return log.objective(version, self.key, _UNPARSED) if version and version is not log.versions[-1] else objective

    def earlier_terms(self, terms: Terms) -> list[Terms]:
        """Return the terms as they were before each edit in their time, and with the highest target of each stretch."""

        def with_spec(own: Terms, spec: Mapping[str, Any]) -> Terms:
            return replace(own.with_agreement(Agreement.of(spec, own.zone)), target=Target.of(spec["target"]))

        def earlier(own: Terms) -> list[Terms]:
            pairs = pairwise(self.ledgers.terms.versions)
            found = (with_spec(own, old.spec) for old, new in pairs if own.span.start < new.at <= own.span.end)
            return [one for one in dict.fromkeys(found) if one != own]

        if not terms.parts:
            return earlier(terms)
        each = {part: earlier(part) for part in terms.parts}
        found = [tuple(max((part, *each[part]), key=lambda one: one.target.ratio) for part in each)]
        found += (tuple(one if own is part else own for own in each) for part in each for one in each[part])
        return [replace(terms, parts=parts) for parts in dict.fromkeys(found) if parts != terms.parts]

    def amendments(self, terms: Terms) -> list[tuple[Amendment, Terms]]:
        """Return those that bear on this time, the oldest first, each with the terms before it.

        Another unit of time lists only the amendments that changed something in it.
        """
        standing = {record.span: record for record in self._records_in(terms)}
        each = sorted(((one, r.span) for r in standing.values() for one in r.amendments), key=lambda pair: pair[0].at)
        found, listed = self._with_exclusions(terms, standing.values()) if each else terms, []
        for amendment, span in each:
            standing[span] = replace(standing[span], exclusions=amendment.exclusions)
            before, found = found, self._with_exclusions(terms, standing.values())
            if terms.is_closed or found != before:
                listed.append((amendment, before))
        return listed

    def late_data(self, terms: Terms) -> list[LateData]:
        each = ((late, part) for late in self.ledgers.terms.late_data for part in terms.parts or (terms,))
        return [late for late, part in each if late.ledger_key == part.ledger_key and late.hours.overlaps(part.span)]

    def _figures(self, terms: Terms, now: int, with_burn_rates: bool) -> Figures:
        for page, why in self.ledgers.unreadable:
            if page.ledger_key == terms.ledger_key and page.span.overlaps(terms.span):
                raise NotOnRecord(why)
        past, unsaved = self.past(terms.ledger_key), self.unsaved
        # Hours that are still missing a day after the end are gaps. Until then they may just not be counted yet.
        if terms.is_closed or terms.span.end < now - DAY:
            past = Past.of_hours(past.ledger, terms.span.end)
        is_behind = unsaved and not unsaved.has_groups and any(map(terms.span.overlaps, unsaved.buckets))
        if unsaved and is_behind and (terms.group or terms.agreement.judges_each):
            # What rests on the groups can go only as far as they are saved.
            past, is_behind = (
                Past.of_hours(past.ledger, min([past.ledger.span.end, *(s.start for s in unsaved.closed)])),
                False,
            )
        figures = figures_of(past, terms, with_burn_rates=with_burn_rates and bool(past.newest))
        if figures.groups and is_behind:
            return replace(figures, groups=replace(figures.groups, fault=_GROUPS_BEHIND, violated=None))
        return figures

    def _why_no_counts(self, terms: Terms) -> str:
        past = self.past(terms.ledger_key)
        if past.ledger.has_data and not past.is_grouped_by(terms.group):
            return f"This time was not counted by {' and '.join(dict(terms.group))}."
        return "The ledger has no counts for this time."

    def _joined(self, whole: Terms, parts: Sequence[Terms]) -> Terms:
        """Stretches that are judged alike are counted as one."""
        if len({(part.target, part.ledger_key, part.agreement) for part in parts}) == 1:
            whole = replace(parts[0], span=whole.span, is_closed=len(parts) == 1 and parts[0].is_closed)
        elif whole.ledger_key:
            whole = replace(whole, parts=tuple(parts))
        records = [replace(record, exclusions=record.amended_exclusions) for record in self._records_in(whole)]
        return self._with_exclusions(whole, records)

    def _records_in(self, terms: Terms) -> list[ClosedPeriod]:
        records = (record for _, record in self.ledgers.closed_periods() if record.span.overlaps(terms.span))
        return [
            r
            for r in records
            if terms.ledger_key and not terms.is_rolling and (r.span == terms.span or not terms.is_closed)
        ]

    def _with_exclusions(self, terms: Terms, records: Collection[ClosedPeriod]) -> Terms:
        parts = tuple(self._with_exclusions(part, records) for part in terms.parts)
        return replace(terms, exclusions=self._exclusions(terms, records), parts=parts)

    def _exclusions(self, terms: Terms, records: Collection[ClosedPeriod]) -> tuple[Exclusion, ...]:
        """Return those on record, and today's MaintenanceWindows for the time that no record covers."""
        span = terms.span
        found = {replace(e, span=e.span.within(span)) for r in records for e in r.exclusions if e.span.overlaps(span)}
        edges = [
            span.start,
            *(edge for closed in merge(r.span.within(span) for r in records) for edge in closed),
            span.end,
        ]
        maintenance = in_force(
            self.maintenance, self.objective.group_by if self.objective else (), terms.agreement.hours
        )
        # Without a ledger there are no events to take out.
        for start, end in zip(edges[::2], edges[1::2], strict=True) if terms.ledger_key else ():
            found.update(exclusions(maintenance, Span(start, end)))
        return in_order(found)


def objective_of(slo: StoredSLO, terms: TermsLog = NO_TERMS) -> Objective | None:
    try:
        objective = compile_objective(slo.parsed(), _UNPARSED)
    except InvalidSpec:
        return None
    return replace(objective, ledger_key=terms.ledger_key(objective.ledger_key))


async def read_maintenance(kube: Kube, namespace: str | None) -> list[Maintenance]:
    windows = (StoredMaintenance.of(raw).compiled for raw in await kube.list(names.MAINTENANCE_WINDOW, namespace))
    return [window for window in windows if isinstance(window, Maintenance)]


async def read_records(
    kube: Kube, namespace: str | None, wanted: Span, only: str | None = None, groups: WantedGroups = ALL_GROUPS
) -> dict[Key, Record]:
    """Read a namespace's SLOs, or all. Those that were deleted and left a ledger are among them."""
    # The statuses first: what one calls unsaved may be saved a moment later, and never the reverse.
    slos = {
        slo.key: slo for slo in map(StoredSLO.of, await kube.list(names.SLO, namespace)) if only in (None, slo.key.name)
    }
    maintenance, found = (
        await read_maintenance(kube, namespace),
        await read_ledgers(KubernetesStore(kube), namespace, wanted, only, groups),
    )
    return {
        key: Record.of(slos[key], found.get(key) or StoredLedgers(), maintenance)
        if key in slos
        else Record.of_ledgers(key, found[key])
        for key in sorted({*slos, *found})
    }


async def read_ledgers(
    store: LedgerStore, namespace: str | None, wanted: Span, only: str | None = None, groups: WantedGroups = ALL_GROUPS
) -> dict[Key, StoredLedgers]:
    pages, turns = by_slo(await store.list(namespace, only)), asyncio.Semaphore(READS_AT_ONCE)

    async def read(key: Key) -> StoredLedgers:
        async with turns:
            return await StoredLedgers.read(store, pages[key], wanted, groups)

    return dict(zip(pages, await asyncio.gather(*map(read, pages)), strict=True))


async def read_archived(
    store: LedgerStore, namespace: str | None, wanted: Span, only: str | None = None, groups: WantedGroups = ALL_GROUPS
) -> dict[Key, Record]:
    found = await read_ledgers(store, namespace, wanted, only, groups)
    return {key: Record.of_ledgers(key, ledgers) for key, ledgers in found.items()}


async def with_members(
    read: Callable[[str | None, str | None], Awaitable[dict[Key, Record]]], namespace: str | None
) -> dict[Key, Record]:
    """Read a namespace, and its composites' members in others. One that the caller may not read stays missing."""
    found = await read(namespace, None)
    waiting, asked = [*found.values()] if namespace else [], set[Key]()
    for record in waiting:
        for key in record.members - asked:
            asked.add(key)
            with suppress(Denied):
                if key.namespace != namespace and (member := (await read(*key)).get(key)):
                    found[key] = replace(member, is_only_a_member=True)
                    waiting.append(member)
    return found
