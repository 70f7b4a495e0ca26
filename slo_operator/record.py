"""All that is stored of an SLO, and the terms that a span of its time is judged by.

A closed period has the terms on record, so that a later edit rewrites nothing. Other time has today's.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from slo_operator.api import names
from slo_operator.api.status import Status
from slo_operator.figures import Figures, Terms, figures_of, last_hour_of
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.kubernetes import KubernetesStore
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import UnsavedCounts, unsaved_in
from slo_operator.ledger.past import Past
from slo_operator.ledger.periods import Amendment, ClosedPeriod, ReportedTime, TimeRange
from slo_operator.ledger.store import StoredLedgers
from slo_operator.maintenance import Exclusion, Maintenance, StoredMaintenance, exclusions
from slo_operator.objective import Objective, compile_objective
from slo_operator.problems import InvalidSpec
from slo_operator.promql.template import Dialect
from slo_operator.status import why_not_current
from slo_operator.times import DAY, Span, merge
from slo_operator.windows import find_zone

_GROUPS_BEHIND = "GroupsBehind", "The groups' figures lack the counts that are not saved yet, so they have no verdict."


class NotOnRecord(Exception):
    """Its message says why there are no figures."""


@dataclass(frozen=True, slots=True)
class Record:
    key: Key
    objective: Objective | None
    """None for an SLO that is invalid, or deleted with its ledger retained."""
    ledgers: StoredLedgers = field(default_factory=StoredLedgers)
    maintenance: Sequence[Maintenance] = ()
    status: Status = field(default_factory=Status)
    generation: int = 0
    labels: Mapping[str, str] = field(default_factory=dict)
    cluster: str = ""
    """The context that it was read from, if one was named."""
    unsaved: UnsavedCounts | None = None
    """What the status holds. Its whole hours are in the ledger too."""

    @classmethod
    def of(cls, slo: StoredSLO, ledgers: StoredLedgers, maintenance: Iterable[Maintenance]) -> Record:
        selecting = [window for window in maintenance if window.selects(slo.key.namespace, slo.labels)]
        if unsaved := unsaved_in(slo.status):
            ledger = ledgers.by_key.setdefault(unsaved.ledger_key, Ledger())
            ledger.group_by = unsaved.group_by
            for span, bucket in unsaved.closed.items():
                if (held := ledger.get(span)) is None or bucket.rank > held.rank:
                    ledger.put(span, bucket)
        return cls(
            slo.key, objective_of(slo), ledgers, selecting, slo.status, slo.generation, slo.labels, unsaved=unsaved
        )

    @property
    def full_name(self) -> str:
        return "/".join(filter(None, (self.cluster, *self.key)))

    def current_status(self, now: int) -> Status | None:
        """Return the status, if its figures are fresh and of today's spec."""
        return None if why_not_current(self.status, self.generation, now, is_deleting=False) else self.status

    def past(self, ledger_key: str | None) -> Past:
        """Return the counts as the last evaluation had them, or else as far as they are saved."""
        ledger, unsaved = self.ledgers.of(ledger_key), self.unsaved
        if unsaved and unsaved.ledger_key == ledger_key and unsaved.until > ledger.span.end:
            return Past.at(ledger, unsaved.until, unsaved.recent, self.maintenance)
        return Past.of_hours(ledger, ledger.span.end)

    def figures(self, terms: Terms, now: int, *, with_burn_rates: bool = False) -> Figures:
        """Raises NotOnRecord or SLIOutOfRange."""
        unreadable = {page.ledger_key: why for page, why in self.ledgers.unreadable if page.span.overlaps(terms.span)}
        if terms.ledger_key in unreadable:
            raise NotOnRecord(unreadable[terms.ledger_key])
        past = self.past(terms.ledger_key)
        # Hours that are still missing a day after the end are gaps. Until then they may just not be counted yet.
        if terms.is_closed or terms.span.end < now - DAY:
            past = Past.of_hours(past.ledger, terms.span.end)
        figures = figures_of(past, terms, last_hour_of(past) if with_burn_rates and past.newest else None)
        if not figures.has_data:
            raise NotOnRecord(next(iter(unreadable.values()), "The ledger has no counts for this time."))
        if (
            figures.groups
            and self.unsaved
            and not self.unsaved.has_groups
            and any(map(terms.span.overlaps, self.unsaved.buckets))
        ):
            return replace(figures, groups=replace(figures.groups, fault=_GROUPS_BEHIND, violated=None))
        return figures

    def terms_of_window(self, now: int) -> Terms | None:
        """The window is that of the last evaluation, so that its figures are the status's."""
        at = self.unsaved.until if self.unsaved and self.current_status(now) else now
        return Terms.of_window(self.objective, self.maintenance, at) if self.objective else None

    def terms_of(self, period: ReportedTime, now: int) -> Terms | None:
        """Return None for the time of a deleted SLO that is not on record."""
        records = self._closed_periods(period)
        for key, record, span in records:
            if record.span == span:
                return self._with_exclusions(
                    Terms(span, find_zone(record.time_zone), record.target, key, is_closed=True)
                )
        if nearby := [
            (key, record, span) for key, record, span in records if record.span.overlaps(span) and span.end < now
        ]:
            key, record, span = min(nearby, key=lambda found: max(0, found[2].end - found[1].span.end))
            if self.objective and self.ledgers.of(key).span.end < span.end > record.span.end:
                # The open rest of the time is in today's ledger.
                key = self.objective.ledger_key or key
            return self._with_exclusions(Terms(span, find_zone(record.time_zone), record.target, key))
        if (objective := self.objective) is None:
            return None
        return self._with_exclusions(
            Terms(period.span_in(objective.zone), objective.zone, objective.target, objective.ledger_key)
        )

    def is_of_one_indicator(self, terms: Terms, now: int) -> bool:
        if terms.is_closed or terms.is_rolling or terms.span.end >= now:
            return True
        records = reversed(self._closed_periods(TimeRange(terms.span)))
        first_keys = {record.span: key for key, record, _ in records if record.span.overlaps(terms.span)}
        changes = self.ledgers.of(terms.ledger_key).indicator_changes
        return {*first_keys.values()} <= {terms.ledger_key} or any(
            terms.span.start < at <= terms.span.end for at in changes
        )

    def amendments(self, terms: Terms) -> list[tuple[Amendment, Terms]]:
        """Return those that bear on this time, the oldest first, each with the terms before it.

        Another unit of time lists only the amendments that changed something in it.
        """
        standing = {record.span: record for record in self._records_in(terms)}
        each = sorted(((one, r.span) for r in standing.values() for one in r.amendments), key=lambda pair: pair[0].at)
        found, listed = self._exclusions(terms, standing.values()) if each else (), []
        for amendment, span in each:
            standing[span] = replace(standing[span], exclusions=amendment.exclusions)
            before, found = found, self._exclusions(terms, standing.values())
            if terms.is_closed or found != before:
                listed.append((amendment, replace(terms, exclusions=before)))
        return listed

    def _closed_periods(self, period: ReportedTime) -> list[tuple[str, ClosedPeriod, Span]]:
        """Return each with its ledger's key, and with the period's span in its time zone.

        A new indicator closes the same periods again from history. The first record is what was reported at the time.
        """
        each = ((key, record) for key, ledger in self.ledgers.by_key.items() for record in ledger.periods.values())
        found = [(key, record, period.span_in(find_zone(record.time_zone))) for key, record in each]
        return sorted(found, key=lambda one: one[1].closed_at)

    def _records_in(self, terms: Terms) -> list[ClosedPeriod]:
        """After a change of indicator, a period is amended in the new ledger and reported from the old one."""
        found = []
        for span, record in () if terms.is_rolling else self.ledgers.of(terms.ledger_key).periods.items():
            if span == terms.span or (span.overlaps(terms.span) and not terms.is_closed):
                twins = (ledger.periods.get(span) for ledger in self.ledgers.by_key.values())
                found.append(record.with_amendments(one for twin in twins if twin for one in twin.amendments))
        return found

    def _with_exclusions(self, terms: Terms) -> Terms:
        records = [replace(record, exclusions=record.amended_exclusions) for record in self._records_in(terms)]
        return replace(terms, exclusions=self._exclusions(terms, records))

    def _exclusions(self, terms: Terms, records: Collection[ClosedPeriod]) -> tuple[Exclusion, ...]:
        """Return those on record, and today's MaintenanceWindows for the time that no record covers."""
        span = terms.span
        found = {replace(e, span=e.span.within(span)) for r in records for e in r.exclusions if e.span.overlaps(span)}
        edges = [
            span.start,
            *(edge for closed in merge(r.span.within(span) for r in records) for edge in closed),
            span.end,
        ]
        # Without a ledger there are no events to take out.
        for start, end in zip(edges[::2], edges[1::2], strict=True) if terms.ledger_key else ():
            found.update(exclusions(self.maintenance, Span(start, end)))
        return tuple(sorted(found, key=lambda exclusion: (exclusion.span, exclusion.name)))


def objective_of(slo: StoredSLO) -> Objective | None:
    """A reader sends no query, so it leaves them unparsed. The ledger's key is the same in every dialect."""
    try:
        return compile_objective(slo.parsed(), Dialect(opaque=True))
    except InvalidSpec:
        return None


async def read_maintenance(kube: Kube, namespace: str | None) -> list[Maintenance]:
    windows = (StoredMaintenance.of(raw).compiled for raw in await kube.list(names.MAINTENANCE_WINDOW, namespace))
    return [window for window in windows if isinstance(window, Maintenance)]


async def read_records(kube: Kube, namespace: str | None, wanted: Span, only: str | None = None) -> dict[Key, Record]:
    """Read a namespace's SLOs, or all. Those that were deleted and left a ledger are among them."""
    # The statuses first: what one calls unsaved may be saved a moment later, and never the reverse.
    slos = {
        slo.key: slo for slo in map(StoredSLO.of, await kube.list(names.SLO, namespace)) if only in (None, slo.key.name)
    }
    store, pages, maintenance = KubernetesStore(kube), defaultdict(list), await read_maintenance(kube, namespace)
    for page in await store.list(namespace, only):
        pages[page.slo].append(page)
    found = {}
    for key in sorted({*slos, *pages}):
        ledgers = await StoredLedgers.read(store, pages.pop(key, ()), wanted)
        found[key] = Record.of(slos[key], ledgers, maintenance) if key in slos else Record(key, None, ledgers)
    return found
