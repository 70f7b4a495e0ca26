"""An SLO's figures, from its counts or from its members."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Protocol

from slo_operator.api.status import IncidentCause, Reason
from slo_operator.budget import Budget, Tally, Target
from slo_operator.counting.quality import Cause, DataQuality
from slo_operator.problems import Mistake, Problem, QueryUnparsable, SLIOutOfRange
from slo_operator.spans import Span

# How far a budget can be trusted, given the doubt in its counts.

# Doubt matters if it could move the budget by half a point.
MATERIAL = Decimal("0.005")


@dataclass(frozen=True, slots=True)
class Reliability:
    best: Budget
    worst: Budget
    quality: DataQuality | None

    @property
    def is_doubtful(self) -> bool:
        return self.best is not self.worst and self.best.remaining - self.worst.remaining >= MATERIAL

    @property
    def is_undecided(self) -> bool:
        return self.is_doubtful and self.best.met != self.worst.met


def assess(target: Target, likely: Tally, quality: DataQuality | None, elapsed: Decimal) -> tuple[Budget, Reliability]:
    """Raises SLIOutOfRange for counts that no reading makes right."""
    if quality is None or quality.doubt is None:
        budget = Budget(target, likely.error_ratio(), elapsed)
        return budget, Reliability(budget, budget, quality)
    if quality.doubt.cause is Cause.OUT_OF_RANGE:
        raise SLIOutOfRange(
            "spec.indicator.timeSlices.query gave a value other than 0 and 1 in the window. "
            "Compare with bool, as in lag_seconds < bool 60."
        )
    bad, good = likely.bad, likely.total - likely.bad
    if bad + quality.more.bad >= 0 and good + quality.more.good >= 0:
        likely = Tally(max(0, bad), max(0, bad) + max(0, good))
    budget, best, worst = (
        Budget(target, tally.error_ratio(), elapsed) for tally in (likely, quality.best(likely), quality.worst(likely))
    )
    return budget, Reliability(best, worst, quality)


# What an evaluation found out about the recent burn.


class RecentPast(Protocol):
    """Estimates from what an evaluation has read. They cost nothing until they are asked for."""

    def error_ratio(self, seconds: int) -> float:
        """Over the last so many seconds. 0 without events."""

    def budget_ratio_since(self, time: int) -> float:
        """What the bad events since then add to the error ratio of the whole window."""

    def overspent_since(self) -> int | None:
        """When the window's bad events passed its budget, if that can be told."""


@dataclass(frozen=True, slots=True)
class OngoingBurn:
    is_fast: bool
    span: Span
    """From the first of its bad events to the last."""
    spent: float
    """The percentage of the budget."""
    causes: tuple[IncidentCause, ...] | None = None


@dataclass(frozen=True, slots=True)
class Burn:
    past: RecentPast = field(compare=False)
    ongoing: OngoingBurn | None = None


@dataclass(frozen=True, slots=True)
class KnownRatios:
    """The past of an SLO that has no counts, as error ratios by range."""

    ratios: Mapping[int, float]
    window_seconds: int
    now: int

    def error_ratio(self, seconds: int) -> float:
        """A range that was not asked for has the bad time of the nearest one that was."""
        nearest = min(self.ratios, key=lambda known: abs(known - seconds))
        return self.ratios[nearest] * min(1, nearest / seconds)

    def budget_ratio_since(self, time: int) -> float:
        seconds = max(1, min(self.now - time, self.window_seconds))
        return self.error_ratio(seconds) * seconds / self.window_seconds

    def overspent_since(self) -> None:
        return None


# What an evaluation found.


def group_name(labels: Mapping[str, str]) -> str:
    """As in `region=eu,route=/pay`. Commas are escaped, so that two groups never share a name."""
    values = (value.replace("\\", "\\\\").replace(",", "\\,") for value in labels.values())
    return ",".join(f"{label}={value}" for label, value in zip(labels, values, strict=True))


@dataclass(frozen=True, slots=True)
class GroupFigures:
    labels: dict[str, str]
    budget: Budget
    burn_rate: float | None

    @property
    def name(self) -> str:
        return group_name(self.labels)


@dataclass(frozen=True, slots=True)
class Groups:
    worst_first: tuple[GroupFigures, ...] = ()
    count: int | None = None
    violated: int | None = None
    fault: tuple[str, str] | None = None
    """The reason and message, when some groups have no figures."""


@dataclass(frozen=True, slots=True)
class Excluded:
    seconds: int
    tally: Tally
    windows: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Figures:
    budget: Budget
    window: Span
    tally: Tally | None = None
    coverage: float | None = None
    recent_error_ratio: Decimal | None = None
    exhausts_at: int | None = None
    groups: Groups | None = None
    excluded: Excluded | None = None
    reliability: Reliability | None = None
    """None where no events are counted."""
    burn: Burn | None = None
    """None where the SLO has no error ratio over a range."""
    alert_warnings: tuple[Mistake, ...] = ()

    @property
    def is_undecided(self) -> bool:
        """The samples can be read as meeting the target, and as missing it."""
        return bool(self.reliability and self.reliability.is_undecided)

    @property
    def burn_rate(self) -> float | None:
        return None if self.recent_error_ratio is None else self.budget.target.burn_rate(self.recent_error_ratio)


@dataclass(frozen=True, slots=True)
class Outcome:
    """Messages hold no figure that drifts: a changed message is a write."""

    reason: Reason
    message: str
    at: int | None = None
    """When the data was read. None if it was not, and the last figures still stand."""
    figures: Figures | None = None
    progress: float | None = None
    is_blind: bool = False
    """The series have stopped, so the figures may be worse by now."""
    is_unparsable: bool = False

    @property
    def burning(self) -> OngoingBurn | None:
        return self.figures.burn.ongoing if self.figures and self.figures.burn else None

    def with_causes(self, causes: Iterable[IncidentCause]) -> Outcome:
        if not (self.figures and (burn := self.figures.burn) and burn.ongoing):
            return self
        burn = replace(burn, ongoing=replace(burn.ongoing, causes=tuple(causes)))
        return replace(self, figures=replace(self.figures, burn=burn))

    @classmethod
    def of_problem(cls, problem: Problem) -> Outcome:
        return cls(problem.reason, str(problem), is_unparsable=isinstance(problem, QueryUnparsable))


def judge(figures: Figures, at: int, blind_for: str | None = None) -> Outcome:
    """A spent budget is a violation even when the series have stopped. A budget that is left is then unknown."""
    budget = figures.budget
    if not budget.met and not figures.is_undecided:
        message = f"The error budget of the {budget.target} target is spent."
        return Outcome(Reason.TARGET_MISSED, message, at, figures, is_blind=bool(blind_for))
    if blind_for:
        message = f"The series have been missing for more than {blind_for}. If that is normal, raise spec.absentAfter."
        return Outcome(Reason.METRIC_ABSENT, message, at, figures)
    if figures.is_undecided:
        message = f"The samples can be read as meeting the {budget.target} target or as missing it. See DataReliable."
        return Outcome(Reason.UNRELIABLE_DATA, message, at, figures)
    if budget.error_ratio is None:
        return Outcome(Reason.NO_TRAFFIC, "The series exist, but the window has no events.", at, figures)
    return Outcome(Reason.TARGET_MET, f"The {budget.target} target is met.", at, figures)
