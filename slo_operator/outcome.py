"""What an evaluation found: a reason, the figures behind it, and the burn."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from slo_operator.api.status import IncidentCause, Reason
from slo_operator.figures import Figures
from slo_operator.problems import Mistake, Problem, QueryUnparsable
from slo_operator.spans import Span


@dataclass(frozen=True, slots=True)
class Burn:
    """The burn that is going on."""

    is_fast: bool
    span: Span
    """From the first of its bad events to the last."""
    spent: float
    """The percentage of the budget."""
    causes: tuple[IncidentCause, ...] | None = None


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
    burning: Burn | None = None
    burn_problem: Problem | None = None
    """What kept the burn from being judged. The figures stand all the same."""
    alert_warnings: tuple[Mistake, ...] = ()

    def with_causes(self, causes: Iterable[IncidentCause]) -> Outcome:
        return replace(self, burning=self.burning and replace(self.burning, causes=tuple(causes)))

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
