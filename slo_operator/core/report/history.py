"""A ledger's counts by the hour or the day, with maintenance left in."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby
from zoneinfo import ZoneInfo

from slo_operator.api.durations import HOUR
from slo_operator.core.budget import Tally
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.report.reported_slo import ReportedSLO
from slo_operator.core.spans import Span, round_out
from slo_operator.core.windows import local_day


class NoHistory(Exception):
    pass


@dataclass(frozen=True, slots=True)
class CountedStep:
    span: Span
    tally: Tally | None
    """None without data, which is not the same as no events."""
    covered: int


def history_of(subject: ReportedSLO, wanted: Span, *, by_day: bool) -> list[CountedStep]:
    """From the ledger's first hour to its last, as far as they are wanted. Raises NoHistory."""
    ledger = _ledger_of(subject, wanted)
    steps = round_out(wanted, HOUR).within(ledger.span).split(HOUR)
    if not steps:
        raise NoHistory("The ledger has no counts for this time.")
    if by_day:
        zone = subject.objective.zone if subject.objective else ZoneInfo("UTC")
        days = (list(hours) for _, hours in groupby(steps, lambda hour: local_day(hour.start + HOUR // 2, zone)))
        steps = [Span(hours[0].start, hours[-1].end) for hours in days]
    buckets = ((step, ledger.sum(step)) for step in steps)
    return [CountedStep(step, b.tally if b.covered or any(b.tally) else None, b.covered) for step, b in buckets]


def _ledger_of(subject: ReportedSLO, wanted: Span) -> Ledger:
    """That of today's indicator. For an SLO that is invalid or deleted, the one that goes on the longest."""
    ledgers, objective = subject.holdings.ledgers, subject.objective
    if objective and objective.ledger_key is None:
        raise NoHistory("A composite or metricQuery counts no events, so it has no ledger.")
    key = objective.ledger_key if objective else max(ledgers, key=lambda k: ledgers[k].span.end, default=None)
    for page in subject.holdings.unreadable:
        if page.span.overlaps(wanted) and key in (page.ledger_key, None):
            raise NoHistory(page.why)
    return ledgers.get(key or "") or Ledger()
