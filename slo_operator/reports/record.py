"""Reads SLOs and their ledgers for reports and pages. It writes nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from zoneinfo import ZoneInfo

from slo_operator.api import names
from slo_operator.api.durations import DAY, HOUR
from slo_operator.api.status import Phase, Status, Violation
from slo_operator.api.wire import parse_time
from slo_operator.budget import Target
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key, Raw
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.kubernetes import NewerFormat, PageRef, read_page
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import DamagedPage
from slo_operator.ledger.periods import Amendment, ClosedPeriod, ReportedTime
from slo_operator.maintenance import Exclusion, Maintenance, exclusions
from slo_operator.objective import Objective, compile_objective
from slo_operator.problems import InvalidSpec
from slo_operator.promql.template import Dialect
from slo_operator.spans import Span, merge, round_out
from slo_operator.status import doubt_about
from slo_operator.windows import CalendarWindow, find_zone

# All that is known of one SLO, as the input of a statement.


@dataclass(frozen=True, slots=True)
class UnreadablePage:
    ledger_key: str
    span: Span
    why: str


@dataclass(frozen=True, slots=True)
class LedgerContents:
    """An SLO's ledgers, under every key that it has had."""

    ledgers: dict[str, Ledger] = field(default_factory=dict)
    unreadable: list[UnreadablePage] = field(default_factory=list)

    def add(self, ledger_key: str, page: Ledger, span: Span, wanted: Span) -> None:
        """Keep the counts of the wanted time only, since a report may hold thousands of ledgers."""
        ledger = self.ledgers.setdefault(ledger_key, Ledger())
        hours = span.within(round_out(wanted, HOUR))
        if hours.seconds:
            ledger.absorb(page, hours)
        ledger.periods = page.periods | ledger.periods
        ledger.violations = page.violations | ledger.violations


@dataclass(frozen=True, slots=True)
class ReportedSLO:
    namespace: str
    name: str
    objective: Objective | None
    """None for an SLO that is invalid, or deleted with its ledger retained."""
    holdings: LedgerContents = field(default_factory=LedgerContents)
    maintenance: Sequence[Maintenance] = ()
    violations: Sequence[Violation] = ()
    status: Status = field(default_factory=Status)
    generation: int = 0
    labels: Mapping[str, str] = field(default_factory=dict)
    cluster: str = ""
    """The context that it was read from, if one was named."""

    @property
    def full_name(self) -> str:
        return "/".join(filter(None, (self.cluster, self.namespace, self.name)))

    def current_status(self, now: int) -> Status | None:
        """The status, if its figures are fresh and of today's spec."""
        return None if doubt_about(self.status, self.generation, now, is_deleting=False) else self.status

    @property
    def is_in_trouble(self) -> bool:
        """It was violated or burning when it was last evaluated."""
        status = self.status
        return status.phase is Phase.VIOLATED or status.has_open_violation or status.burning is not None


def evaluated_span(status: Status) -> Span | None:
    """The time that a status's events were counted in."""
    if not (status.window and status.last_evaluation_time):
        return None
    return Span(int(parse_time(status.window.start)), int(parse_time(status.last_evaluation_time)))


# The terms that a period is judged by: those on record, so that a later edit rewrites nothing, or else today's.


@dataclass(frozen=True, slots=True)
class Terms:
    span: Span
    zone: ZoneInfo
    target: Target
    ledger_key: str | None
    exclusions: tuple[Exclusion, ...]
    is_closed: bool = False
    """The ledger has a record of this very period."""
    is_calendar: bool = True
    is_of_one_indicator: bool = True
    amendments: tuple[AmendedTerms, ...] = ()
    """Those that bear on this time, the oldest first."""


@dataclass(frozen=True, slots=True)
class AmendedTerms:
    amendment: Amendment
    exclusions_before: tuple[Exclusion, ...]


def terms_of_period(subject: ReportedSLO, period: ReportedTime, now: int) -> Terms | None:
    records = [
        (key, _amended(subject, record), period.span_in(find_zone(record.time_zone)))
        for key, ledger in subject.holdings.ledgers.items()
        for record in ledger.periods.values()
    ]
    # A new indicator closes the same periods again from history. The first record is what was reported at the time.
    records.sort(key=lambda found: found[1].closed_at)
    for key, record, span in records:
        if record.span == span:
            terms = Terms(span, find_zone(record.time_zone), record.target, key, (), is_closed=True)
            return _with_exclusions(terms, subject, [record])
    if nearby := [
        (key, record, span) for key, record, span in records if record.span.overlaps(span) and span.end < now
    ]:
        key, record, span = min(nearby, key=lambda found: max(0, found[2].end - found[1].span.end))
        first_keys = {found.span: its_key for its_key, found, _ in reversed(nearby)}
        keys = set(first_keys.values())
        if subject.objective and subject.holdings.ledgers[key].span.end < span.end > record.span.end:
            # The open rest of the time is in today's ledger.
            key = subject.objective.ledger_key or key
        is_continued = any(span.start < seam <= span.end for seam in subject.holdings.ledgers.get(key, Ledger()).seams)
        terms = Terms(span, find_zone(record.time_zone), record.target, key, ())
        terms = replace(terms, is_of_one_indicator=len(keys | {key}) == 1 or is_continued)
        return _with_exclusions(terms, subject, _records(subject, terms))
    if (objective := subject.objective) is None:
        return None
    terms = Terms(period.span_in(objective.zone), objective.zone, objective.target, objective.ledger_key, ())
    return _with_exclusions(terms, subject, _records(subject, terms))


def terms_of_window(subject: ReportedSLO, objective: Objective, now: int) -> Terms:
    """A rolling window is that of the last evaluation, so that its figures are the status's."""
    is_calendar, status = isinstance(objective.window, CalendarWindow), subject.current_status(now)
    span = (evaluated_span(status) if status and not is_calendar else None) or objective.window.period(now)
    found = _planned(subject, objective.ledger_key, span)
    return Terms(span, objective.zone, objective.target, objective.ledger_key, found, is_calendar=is_calendar)


def _planned(subject: ReportedSLO, ledger_key: str | None, span: Span) -> tuple[Exclusion, ...]:
    """Without a ledger there are no events to take out."""
    return tuple(exclusions(subject.maintenance, span)) if ledger_key else ()


def _amended(subject: ReportedSLO, record: ClosedPeriod) -> ClosedPeriod:
    """After a change of indicator, a period is amended in the new ledger and reported from the old one."""
    twins = (ledger.periods.get(record.span) for ledger in subject.holdings.ledgers.values())
    return record.with_amendments(amendment for twin in twins if twin for amendment in twin.amendments)


def _records(subject: ReportedSLO, terms: Terms) -> list[ClosedPeriod]:
    ledger = subject.holdings.ledgers.get(terms.ledger_key or "") or Ledger()
    return [_amended(subject, record) for record in ledger.periods.values() if record.span.overlaps(terms.span)]


def _with_exclusions(terms: Terms, subject: ReportedSLO, records: list[ClosedPeriod]) -> Terms:
    """Replay the amendments. Another unit of time lists only those that changed something in it."""
    amendments = sorted(((one, r.span) for r in records for one in r.amendments), key=lambda pair: pair[0].at)
    standing = {record.span: record for record in records}
    found, listed = _exclusions(subject, terms, records), []
    for amendment, span in amendments:
        standing[span] = replace(standing[span], exclusions=amendment.exclusions)
        before, found = found, _exclusions(subject, terms, list(standing.values()))
        if terms.is_closed or found != before:
            listed.append(AmendedTerms(amendment, before))
    return replace(terms, exclusions=found, amendments=tuple(listed))


def _exclusions(subject: ReportedSLO, terms: Terms, records: list[ClosedPeriod]) -> tuple[Exclusion, ...]:
    """Those on record, and today's MaintenanceWindows for the time that no record covers."""
    span, ledger_key = terms.span, terms.ledger_key
    found = {replace(e, span=e.span.within(span)) for r in records for e in r.exclusions if e.span.overlaps(span)}
    edges = [span.start, *(edge for closed in merge(r.span.within(span) for r in records) for edge in closed), span.end]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        found.update(_planned(subject, ledger_key, Span(start, end)))
    return tuple(sorted(found, key=lambda exclusion: (exclusion.span, exclusion.name)))


async def read_holdings(
    kube: Kube,
    namespace: str | None,
    wanted: Span,
    wanted_of: Mapping[Key, Span] | None = None,
    *,
    only: Container[Key] | None = None,
) -> dict[Key, LedgerContents]:
    """By SLO, also of those that no longer exist. `wanted_of` has the SLOs of which another time is wanted."""
    holdings: dict[Key, LedgerContents] = defaultdict(LedgerContents)
    async for listed in kube.pages(names.LEDGER, namespace, f"{names.MANAGED_BY_LABEL}={names.OPERATOR}"):
        for raw in listed["items"]:
            page = PageRef.of(raw)
            if not page.is_foreign:
                # The label holds a long name only in part.
                name = raw.get("spec", {}).get("slo", "")
                is_named = names.child_labels(name)[names.SLO_LABEL] == page.slo_label
                key = Key(page.key.namespace, name if is_named else page.slo_label)
                if only is None or key in only:
                    _add(holdings[key], page, raw, (wanted_of or {}).get(key, wanted))
    return dict(holdings)


async def read_pages(kube: Kube, pages: Iterable[PageRef], wanted: Span) -> LedgerContents:
    # The status's window, from which the unsaved counts are derived, begins a little earlier than one that ends now.
    holdings, wanted = LedgerContents(), Span(wanted.start - DAY, wanted.end)
    for page in pages:
        if not page.is_foreign and page.span.overlaps(wanted) and (raw := await kube.get(names.LEDGER, page.key)):
            _add(holdings, page, raw, wanted)
    return holdings


def subject_of(slo: StoredSLO, holdings: LedgerContents, maintenance: Iterable[Maintenance]) -> ReportedSLO:
    selecting = [window for window in maintenance if window.selects(slo.key.namespace, slo.labels)]
    objective = objective_of(slo, [*holdings.ledgers, *(page.ledger_key for page in holdings.unreadable)])
    return ReportedSLO(
        *slo.key, objective, holdings, selecting, slo.status.violations or (), slo.status, slo.generation, slo.labels
    )


def objective_of(slo: StoredSLO, ledger_keys: Sequence[str] = ()) -> Objective | None:
    """The datasource's dialect is not known here, and can change the key. So prefer the one that has a ledger."""
    first = None
    for dialect in (Dialect(), Dialect(opaque=True)):
        with suppress(InvalidSpec):
            objective = compile_objective(slo.parsed(), dialect)
            if not ledger_keys or objective.ledger_key in ledger_keys:
                return objective
            first = first or objective
    return first


def _add(holdings: LedgerContents, page: PageRef, raw: Raw, wanted: Span) -> None:
    try:
        holdings.add(page.ledger_key, read_page(raw), page.span, wanted)
    except (DamagedPage, NewerFormat) as error:
        fault = "is damaged" if isinstance(error, DamagedPage) else "was written by a later release"
        why = f"{names.LEDGER.name} {page.key.name} {fault}."
        holdings.unreadable.append(UnreadablePage(page.ledger_key, page.span, why))
