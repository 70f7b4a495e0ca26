"""A report's statements beside the periods before, and what a review of them opens with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from slo_operator.agreement import Match
from slo_operator.kube.objects import Key
from slo_operator.ledger.pages import KEEP
from slo_operator.ledger.periods import ReportedTime
from slo_operator.ledger.store import WantedGroups
from slo_operator.ledger.terms import describe_change
from slo_operator.phrases import percent
from slo_operator.record import Record
from slo_operator.reports.drafting import Statements
from slo_operator.reports.incidents import ReportedIncident
from slo_operator.reports.statement import Attainment, Statement
from slo_operator.times import ALL_TIME, Span

PERIODS_IN_TREND = 13
MOST_LISTED = 5
# In points of the budget. A smaller move is no news.
NOTABLE_MOVE = 20
# A trend does not begin with a period that has only a sliver of data.
LEAST_COVERAGE = 0.1


def periods_before(period: ReportedTime, now: int) -> list[ReportedTime]:
    """Return those of its trend, the newest first."""
    found = [period]
    while len(found) < PERIODS_IN_TREND and found[-1].in_any_zone.start > now - KEEP:
        found.append(found[-1].before)
    return found[1:]


def wanted_for(period: ReportedTime, now: int, group: Match) -> tuple[Span, WantedGroups]:
    """Return what to read of the ledgers. An incident's cost needs the window that it is in."""
    start = min(one.in_any_zone.start for one in (period, *periods_before(period, now)))
    lately = Span(period.before.in_any_zone.start, period.in_any_zone.end)
    return Span(start, ALL_TIME.end), WantedGroups(ALL_TIME if group else lately, group)


@dataclass(frozen=True)
class Reporter:
    records: Mapping[Key, Record]
    period: ReportedTime
    now: int
    group: Match = ()

    def statements(self, records: Sequence[Record]) -> list[Statement]:
        """A deleted SLO is listed in the periods that it has figures for."""
        own, before = self._of(self.period), [(one, self._of(one)) for one in periods_before(self.period, self.now)]
        found = []
        for statement in filter(_is_listed, map(own.of, records)):
            record = statement.record
            start = min((ledger.span.start for ledger in record.ledgers.by_key.values()), default=0)
            earlier = [(period, its.of(record)) for period, its in before if period.in_any_zone.end > start]
            while earlier and not _has_begun(earlier[-1][1]):
                earlier.pop()
            found.append(replace(own.with_incidents(statement), earlier=tuple(reversed(earlier))))
        return found

    def of_each_group(self, records: Sequence[Record]) -> list[Statement]:
        """An SLO of which some groups have no figures is listed too, and says so."""
        own, found = self._of(self.period), []
        for whole in filter(_is_listed, map(own.of, records)):
            if self.group and whole.groups is None:
                found.append(whole)
            elif whole.groups is None or whole.groups.fault:
                found.append(Statement(whole.record, whole.terms, notes=_why_groups_lack(whole)))
            found += own.of_each_group(whole)
        return found

    def _of(self, period: ReportedTime) -> Statements:
        return Statements(
            self.records, partial(Record.terms_of, period=period, now=self.now), self.now, group=self.group
        )


def _has_begun(statement: Statement) -> bool:
    return statement.figures is not None and (statement.figures.coverage or 0) >= LEAST_COVERAGE


def _is_listed(statement: Statement) -> bool:
    return bool(statement.figures or not statement.record.is_deleted or statement.record.ledgers.unreadable)


def _why_groups_lack(whole: Statement) -> tuple[str, ...]:
    if whole.groups and whole.groups.fault:
        return (whole.groups.fault[1],)
    return ("It was not counted by the same groups all through this time.",) if whole.figures else whole.notes


@dataclass(frozen=True)
class Summary:
    statements: Sequence[Statement]

    @property
    def missed(self) -> list[Statement]:
        return [
            one
            for one in self.statements
            if one.attainment is Attainment.MISSED or one.was_missed or (one.groups and one.groups.violated)
        ]

    @property
    def unknown(self) -> list[Statement]:
        return [one for one in self.statements if one.attainment in (Attainment.UNKNOWN, Attainment.INCOMPLETE)]

    @property
    def changed(self) -> list[tuple[Statement, str]]:
        return [(one, " ".join(news)) for one in self.statements if (news := list(_news_of(one)))]

    @property
    def has_period_before(self) -> bool:
        return any(one.previous and one.previous.figures for one in self.statements)

    @property
    def incidents(self) -> list[tuple[Statement, ReportedIncident]]:
        each = ((one, incident) for one in self.statements for incident in one.incidents)
        return sorted(each, key=lambda pair: -pair[1].spent)[:MOST_LISTED]


def _news_of(statement: Statement) -> Iterator[str]:
    if (
        (before := statement.previous)
        and before.figures
        and statement.figures
        and before.attainment is not Attainment.INCOMPLETE
    ):
        then, now = before.figures.budget.remaining_percent, statement.figures.budget.remaining_percent
        # A period that is still going on has more left only for that reason.
        is_over = statement.figures.through >= statement.figures.window.end
        has_turned = (before.attainment is Attainment.MISSED) != (statement.attainment is Attainment.MISSED)
        if has_turned:
            yield f"{before.attainment} before, {statement.attainment} now."
        if has_turned or then - now >= NOTABLE_MOVE or (is_over and now - then >= NOTABLE_MOVE):
            yield f"The budget left went from {percent(then)} to {percent(now)}."
        missed = [one.groups.violated if one.groups else None for one in (before, statement)]
        if None not in missed and missed[0] != missed[1]:
            yield f"The groups that missed went from {missed[0]} to {missed[1]}."
    yield from dict.fromkeys(f"{describe_change(change)}." for change in statement.changes)
