"""The terms that a period is judged by: those on record, so that a later edit rewrites nothing, or else today's."""

from __future__ import annotations

from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from slo_operator.core.budget import Target
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.ledger.records import Amendment, ClosedPeriod
from slo_operator.core.maintenance import Exclusion, exclusions
from slo_operator.core.objective import Objective
from slo_operator.core.report.periods import ReportedTime
from slo_operator.core.report.reported_slo import ReportedSLO, evaluated_span
from slo_operator.core.spans import Span, merge
from slo_operator.core.windows import CalendarWindow, find_zone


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
