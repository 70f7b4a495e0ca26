"""What is reported of one SLO."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from slo_operator.core.budget import Tally
from slo_operator.core.figures import Figures
from slo_operator.core.ledger.records import PastViolation
from slo_operator.core.report.reported_slo import ReportedSLO
from slo_operator.core.report.terms import Terms
from slo_operator.core.spans import Span

FULL_COVERAGE = 0.99
ENOUGH_COVERAGE = 0.9
WORST_HOURS = 5


class Attainment(StrEnum):
    MISSED = "Missed"
    UNKNOWN = "No figures"
    INCOMPLETE = "Incomplete"
    MET_WITH_GAPS = "Met, with gaps"
    MET_SO_FAR = "Met so far"
    MET = "Met"


@dataclass(frozen=True, slots=True)
class Spending:
    """The errors of an hour, or of a part of one."""

    span: Span
    share: float
    """Of the whole budget."""
    tally: Tally | None
    """None in a composite."""


@dataclass(frozen=True, slots=True)
class Counts:
    figures: Figures
    through: int
    """Where the counts end."""
    spending: tuple[Spending, ...]
    """In the order of time."""
    gaps: tuple[Span, ...]
    seams: tuple[int, ...] = ()

    @property
    def worst_hours(self) -> list[Spending]:
        return sorted(self.spending, key=lambda spending: -spending.share)[:WORST_HOURS]


@dataclass(frozen=True, slots=True)
class Statement:
    subject: ReportedSLO
    terms: Terms | None
    counts: Counts | None = None
    violations: tuple[PastViolation, ...] = ()
    notes: tuple[str, ...] = ()
    """Without counts, the first says why."""

    @property
    def attainment(self) -> Attainment:
        if self.counts is None:
            return Attainment.UNKNOWN
        figures = self.counts.figures
        if not figures.budget.met and not figures.is_undecided:
            return Attainment.MISSED
        if figures.is_undecided or (figures.coverage or 0) < ENOUGH_COVERAGE:
            return Attainment.INCOMPLETE
        if (figures.coverage or 0) < FULL_COVERAGE:
            return Attainment.MET_WITH_GAPS
        return Attainment.MET_SO_FAR if self.counts.through < figures.window.end else Attainment.MET
