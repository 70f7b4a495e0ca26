"""What is reported of one SLO or one of its groups, and why when there can be no figures or no credit."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import tzinfo
from enum import StrEnum
from functools import cached_property

from slo_operator import spending
from slo_operator.agreement import Agreement, Match
from slo_operator.api.status import Incident
from slo_operator.budget import Budget, Piece
from slo_operator.figures import ENOUGH_COVERAGE, Figures, Groups, Terms
from slo_operator.ledger.periods import PastViolation, ReportedTime
from slo_operator.ledger.terms import DELETED, TermsChange
from slo_operator.maintenance import Exclusion, spans_of
from slo_operator.phrases import moment, percent
from slo_operator.record import Record
from slo_operator.reports.incidents import ReportedIncident
from slo_operator.times import MINUTE, Span

FULL_COVERAGE = 0.99
OUTDATED = "The SLO is violated or burning, and its newest hours are not on record. The figures may be worse by now."
AT_RISK = "The SLO is violated or burning now, going by its own window."
PUBLIC_TERMS = ("target", "window", "timeZone", "hours", "credits", DELETED)
"""A change of any other may name series or groups."""


class Attainment(StrEnum):
    """The worst first."""

    MISSED = "Missed"
    UNKNOWN = "No figures"
    INCOMPLETE = "Incomplete"
    MET_WITH_GAPS = "Met, with gaps"
    MET_SO_FAR = "Met so far"
    MET = "Met"


@dataclass(frozen=True, slots=True)
class ReportedAmendment:
    at: int
    reason: str
    before: Statement | None
    """The same time as it was reported until then. None where that is not on record, as in a composite."""
    member: str = ""
    """In a composite, the SLO that was amended."""


@dataclass(frozen=True)
class Statement:
    record: Record
    terms: Terms | None
    figures: Figures | None = None
    violations: tuple[PastViolation, ...] = ()
    notes: tuple[str, ...] = ()
    """Without figures, the first says why."""
    excluded: tuple[Exclusion, ...] = ()
    planned: tuple[Exclusion, ...] = ()
    """The maintenance that is still to come."""
    incident: Incident | None = None
    is_at_risk: bool = False
    """The reported time is still going on, and the SLO is violated or burning, or a member is outdated."""
    lacks_newest: bool = False
    """The operator may have counted more of the reported time than is known here."""
    amendments: tuple[ReportedAmendment, ...] = ()
    """The oldest first, as are the changes."""
    changes: tuple[TermsChange, ...] = ()
    was_missed: bool = False
    """It is missed under terms that it had earlier, and not under those that it has now."""
    is_whole_period: bool = False
    """The time is one of the periods that the SLO closes, which credits are for."""
    incidents: tuple[ReportedIncident, ...] = ()
    """The most costly first."""
    earlier: tuple[tuple[ReportedTime, Statement], ...] = ()
    """The periods before, the oldest first, from the first with more than a sliver of data."""
    without_events: Figures | None = None
    """In place of figures, those of a group that had no events while others were counted."""
    shows_counts: bool = True
    shows_groups: bool = True
    known_timeline: list[Piece] | None = field(default=None, compare=False, repr=False)
    """It takes long to work out, so a copy of the statement keeps it."""

    @property
    def group(self) -> Match:
        return self.terms.group if self.terms else ()

    @property
    def groups(self) -> Groups | None:
        return self.figures.groups if self.figures and self.shows_groups else None

    @property
    def previous(self) -> Statement | None:
        return self.earlier[-1][1] if self.earlier else None

    @property
    def is_of_other_groups(self) -> bool:
        """The group had no events under this SLO, in this period or the trend, so the SLO is none of its concern."""
        return self.without_events is not None and not self.earlier

    @property
    def result(self) -> str:
        """The attainment, for people."""
        return f"{self.attainment}, but Missed under earlier terms" if self.was_missed else self.attainment

    @property
    def rank(self) -> tuple[object, ...]:
        """What was missed comes first, and then the least budget."""
        is_missed = self.attainment is Attainment.MISSED
        has_missed = self.was_missed or bool(self.groups and self.groups.violated)
        left = self.figures.budget.remaining if self.figures else 0
        return not is_missed, not (is_missed or has_missed), list(Attainment).index(self.attainment), left

    @property
    def is_outdated(self) -> bool:
        """The very hours that would change the result may be missing."""
        return self.is_at_risk and self.lacks_newest

    @property
    def attainment(self) -> Attainment:
        if (figures := self.figures) is None:
            return Attainment.UNKNOWN
        if figures.is_missed:
            return Attainment.MISSED
        if figures.may_be_missed or self.is_outdated or 100 * (figures.coverage or 0) < ENOUGH_COVERAGE:
            return Attainment.INCOMPLETE
        if (figures.coverage or 0) < FULL_COVERAGE:
            return Attainment.MET_WITH_GAPS
        return Attainment.MET_SO_FAR if figures.through < figures.window.end else Attainment.MET

    @property
    def counted_seconds(self) -> int:
        """The time that counts, which for a group is without its own maintenance."""
        if (figures := self.figures) is None:
            return 0
        counted = Span(figures.window.start, figures.through)
        own, shared = (
            sum(span.within(counted).seconds for span in spans)
            for spans in (figures.terms.time_left_out, spans_of(figures.terms.exclusions))
        )
        return figures.counted_seconds - (own - shared)

    @property
    def downtime_minutes(self) -> float | None:
        """The share of bad events, times the time that counts."""
        if self.figures is None:
            return None
        return round(float(self.figures.budget.error_ratio or 0) * self.counted_seconds / MINUTE, 2)

    @property
    def credit(self) -> float | None:
        """The percentage of the fee that is owed. None if the terms have no credits, or none can be stated."""
        if self.figures and self.terms and self.terms.agreement.credits and not self.why_no_credit:
            return self.terms.agreement.credit(self.figures.budget.error_ratio or 0)
        return None

    @property
    def why_no_credit(self) -> str | None:
        """In a customer's words."""
        if not (self.terms and (agreement := self.terms.agreement).credits):
            return None
        if (figures := self.figures) is None:
            return "There are no measurements for this period, so no credit can be stated."
        if agreement.judges_each and not self.group:
            return "Credits are stated for each customer or group alone, and these figures are of all together."
        budgets = (figures.budget, *(group.budget for group in figures.judged_groups.worst_first))
        if figures.judged_groups.fault or _credits_differ(agreement, budgets):
            return "Credits are stated for each part of the service alone, and these figures are of several together."
        if not self.is_whole_period:
            return "Credits are stated for a whole period of the agreement, and this time is not one."
        if figures.through < figures.window.end:
            return "The period has not been measured to its end yet, so no credit is stated."
        if 100 * (figures.coverage or 0) < ENOUGH_COVERAGE:
            return (
                f"Only {int(100 * (figures.coverage or 0))}% of this period was measured, and a credit needs at least "
                f"{ENOUGH_COVERAGE}%. So none is stated."
            )
        readings = (figures.reliability.best, figures.reliability.worst) if figures.reliability else ()
        if _credits_differ(agreement, readings):
            return (
                "Some measurements can be read in more than one way, which would change the credit. So none is stated."
            )
        return None

    @cached_property
    def timeline(self) -> list[Piece]:
        return self.known_timeline or (spending.timeline(self.figures) if self.figures else [])

    @cached_property
    def worst_hours(self) -> list[Piece]:
        return spending.worst_hours(self.timeline)

    @cached_property
    def worst_days(self) -> list[Piece]:
        return spending.worst_days(self.timeline, self.terms.zone) if self.terms else []

    @cached_property
    def gaps(self) -> list[Span]:
        return spending.gaps(self.figures) if self.figures and self.figures.coverage != 1 else []

    @property
    def indicator_changes(self) -> list[int]:
        return spending.indicator_changes(self.figures) if self.figures else []


def _credits_differ(agreement: Agreement, budgets: Iterable[Budget]) -> bool:
    return len({agreement.credit(budget.error_ratio or 0) for budget in budgets}) > 1


def public(change: TermsChange) -> TermsChange:
    return change if change.field in PUBLIC_TERMS else TermsChange(change.at, "indicator", None, None)


def describe_amendment(amended: ReportedAmendment, zone: tzinfo) -> str:
    text = f"{f'{amended.member} was amended' if amended.member else 'Amended'} on {moment(amended.at, zone)}"
    text += f": {amended.reason.removesuffix('.')}." if amended.reason else "."
    if before := amended.before:
        text += f" Before: {before.attainment}"
        if budget := before.figures and before.figures.budget:
            text += f", with an SLI of {percent(budget.sli_percent)}"
            text += f" and {percent(budget.remaining_percent)} of the budget left"
        text += "." if before.credit is None else f", and a credit of {percent(before.credit)}."
    return text
