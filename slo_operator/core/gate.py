"""Whether a release may go ahead."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from slo_operator.api.status import ConditionType, Phase, Status
from slo_operator.core.status.doubt import doubt_about


class Verdict(StrEnum):
    OPEN = "Open"
    CLOSED = "Closed"
    UNKNOWN = "Unknown"


@dataclass(frozen=True, slots=True)
class Minimums:
    """Percentages. A negative budget allows that much overspending."""

    budget: float = 0
    coverage: float = 0


@dataclass(frozen=True, slots=True)
class Ruling:
    verdict: Verdict
    reason: str
    budget: float | None = None
    coverage: float | None = None


def rule(status: Status, generation: int, minimums: Minimums, now: float, *, is_deleting: bool = False) -> Ruling:
    if doubt := doubt_about(status, generation, now, is_deleting=is_deleting):
        return Ruling(Verdict.UNKNOWN, doubt.message)
    assert status.error_budget
    budget, coverage = status.error_budget.remaining, status.window.coverage if status.window else None
    readings = (left for left in (budget, status.error_budget.lowest, status.error_budget.highest) if left is not None)
    judged = [_judge(left, coverage, minimums, is_violated=status.phase is Phase.VIOLATED) for left in readings]
    verdict, reason = judged[0]
    if any(other is not verdict for other, _ in judged):
        verdict, reason = Verdict.UNKNOWN, "The samples can be read as leaving enough of the budget, or too little."
    if verdict is Verdict.OPEN and (blind := status.condition(ConditionType.METRIC_PRESENT)):
        verdict, reason = Verdict.UNKNOWN, blind.message
    return Ruling(verdict, reason, budget, coverage)


def _judge(budget: float, coverage: float | None, minimums: Minimums, *, is_violated: bool) -> tuple[Verdict, str]:
    if is_violated and minimums.budget >= 0:
        return Verdict.CLOSED, "The error budget is spent."
    if budget < minimums.budget:
        return Verdict.CLOSED, f"Less than the required {minimums.budget:g}% of the budget is left."
    if coverage is None and minimums.coverage > 0:
        return Verdict.UNKNOWN, "A minimum coverage is required, and this SLO has no coverage figure."
    if coverage is not None and coverage < minimums.coverage:
        return Verdict.UNKNOWN, f"Less than the required {minimums.coverage:g}% of the window has data."
    return Verdict.OPEN, "The budget is overspent by no more than is allowed." if is_violated else "The target is met."


def overall(rulings: Iterable[Ruling]) -> Verdict:
    """One closed SLO settles it, whatever the unknown ones would say. No SLO at all opens nothing."""
    verdicts = {ruling.verdict for ruling in rulings}
    if Verdict.CLOSED in verdicts:
        return Verdict.CLOSED
    return Verdict.OPEN if verdicts == {Verdict.OPEN} else Verdict.UNKNOWN
