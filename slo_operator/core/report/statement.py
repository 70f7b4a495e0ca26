"""What is reported of one SLO."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from zoneinfo import ZoneInfo

from slo_operator.api.durations import HOUR
from slo_operator.api.status import Incident
from slo_operator.core.budget import Tally
from slo_operator.core.figures import Figures
from slo_operator.core.ledger.records import PastViolation
from slo_operator.core.maintenance import Exclusion
from slo_operator.core.report.reported_slo import ReportedSLO
from slo_operator.core.report.terms import Terms
from slo_operator.core.spans import Span
from slo_operator.core.windows import local_day

FULL_COVERAGE = 0.99
ENOUGH_COVERAGE = 0.9
WORST_HOURS = WORST_DAYS = 5


class Attainment(StrEnum):
    MISSED = "Missed"
    UNKNOWN = "No figures"
    INCOMPLETE = "Incomplete"
    MET_WITH_GAPS = "Met, with gaps"
    MET_SO_FAR = "Met so far"
    MET = "Met"


@dataclass(frozen=True, slots=True)
class Spending:
    """The errors of an hour, a part of one, a day, or the time since the ledger was saved."""

    span: Span
    share: float
    """Of the whole budget."""
    tally: Tally | None
    """None in a composite."""

    def plus(self, other: Spending) -> Spending:
        tally = self.tally.plus(other.tally) if self.tally and other.tally else None
        return Spending(self.span, self.share + other.share, tally)


@dataclass(frozen=True, slots=True)
class Counts:
    figures: Figures
    through: int
    """Where the counts end."""
    spending: tuple[Spending, ...]
    """In the order of time."""
    gaps: tuple[Span, ...]
    seams: tuple[int, ...] = ()
    tail: Span | None = None
    """The time whose counts come from the status, in one piece and without groups."""
    lacks_newest: bool = False
    """The operator may have counted more of the reported time than is known here."""

    @property
    def worst_hours(self) -> list[Spending]:
        return sorted(self.spending, key=lambda spending: -spending.share)[:WORST_HOURS]

    def worst_days(self, zone: ZoneInfo) -> list[Spending]:
        """Unsaved hours that run past midnight cannot be split, and stand by themselves."""
        days: dict[Span, Spending] = {}
        for spending in self.spending:
            span = spending.span
            day = local_day((span.start + span.end) // 2, zone)
            key = day if span.seconds <= HOUR or span.within(day) == span else span
            days[key] = days.get(key, Spending(key, 0, Tally())).plus(spending)
        return sorted(days.values(), key=lambda spending: -spending.share)[:WORST_DAYS]


@dataclass(frozen=True, slots=True)
class ReportedAmendment:
    at: int
    reason: str
    before: Statement | None
    """The same time as it was reported until then. None in a composite, which is not on record."""
    member: str = ""
    """In a composite, the SLO that was amended."""


@dataclass(frozen=True, slots=True)
class Statement:
    subject: ReportedSLO
    terms: Terms | None
    counts: Counts | None = None
    violations: tuple[PastViolation, ...] = ()
    notes: tuple[str, ...] = ()
    """Without counts, the first says why."""
    excluded: tuple[Exclusion, ...] = ()
    planned: tuple[Exclusion, ...] = ()
    """The maintenance that is still to come."""
    incident: Incident | None = None
    is_at_risk: bool = False
    """The reported time is still going on, and the SLO is violated or burning, or a member is outdated."""
    amendments: tuple[ReportedAmendment, ...] = ()
    """The oldest first."""

    @property
    def is_outdated(self) -> bool:
        """The very hours that would change the result may be missing."""
        return self.is_at_risk and bool(self.counts and self.counts.lacks_newest)

    @property
    def attainment(self) -> Attainment:
        if self.counts is None:
            return Attainment.UNKNOWN
        figures = self.counts.figures
        if not figures.budget.met and not figures.is_undecided:
            return Attainment.MISSED
        if figures.is_undecided or self.is_outdated or (figures.coverage or 0) < ENOUGH_COVERAGE:
            return Attainment.INCOMPLETE
        if (figures.coverage or 0) < FULL_COVERAGE:
            return Attainment.MET_WITH_GAPS
        return Attainment.MET_SO_FAR if self.counts.through < figures.window.end else Attainment.MET
