"""Whether a release may go ahead."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from slo_operator.api.status import ConditionType, Phase, Status
from slo_operator.figures import ENOUGH_COVERAGE, group_name
from slo_operator.status import is_sparse, why_not_current


class Verdict(StrEnum):
    OPEN = "Open"
    CLOSED = "Closed"
    UNKNOWN = "Unknown"


_SETTLING_FIRST = (Verdict.CLOSED, Verdict.UNKNOWN, Verdict.OPEN)


@dataclass(frozen=True, slots=True)
class Minimums:
    """Percentages. A negative budget allows that much overspending."""

    budget: float = 0
    coverage: float | None = None
    """Of the window. By default, enough of the time since its first data must have data."""
    max_burn_rate: float | None = None
    not_burning: bool = False
    each_group: bool = False


@dataclass(frozen=True, slots=True)
class Ruling:
    verdict: Verdict
    reason: str
    budget: float | None = None
    coverage: float | None = None


def rule(status: Status, generation: int, minimums: Minimums, now: float, *, is_deleting: bool = False) -> Ruling:
    if doubt := why_not_current(status, generation, now, is_deleting=is_deleting):
        return Ruling(Verdict.UNKNOWN, doubt.message)
    assert status.error_budget
    budget, coverage = status.error_budget.remaining, status.window.coverage if status.window else None
    readings = (left for left in (budget, status.error_budget.lowest, status.error_budget.highest) if left is not None)
    judged = [_judge(left, coverage, minimums, is_violated=status.phase is Phase.VIOLATED) for left in readings]
    verdict, reason = judged[0]
    if any(other is not verdict for other, _ in judged):
        verdict, reason = Verdict.UNKNOWN, "The samples can be read as leaving enough of the budget, or too little."
    if verdict is Verdict.OPEN and minimums.coverage is None and is_sparse(status):
        verdict, reason = (
            Verdict.UNKNOWN,
            f"Under {ENOUGH_COVERAGE}% of the time since the window's first data has data.",
        )
    if verdict is Verdict.OPEN and (blind := status.condition(ConditionType.METRIC_PRESENT)):
        verdict, reason = Verdict.UNKNOWN, blind.message
    judged = [(verdict, reason), *_of_the_burn(status, minimums), *_of_groups(status, minimums)]
    return Ruling(*min(judged, key=lambda pair: _SETTLING_FIRST.index(pair[0])), budget, coverage)


def _of_the_burn(status: Status, minimums: Minimums) -> Iterator[tuple[Verdict, str]]:
    burning = status.condition(ConditionType.BURNING)
    is_calm, limit = burning is not None and burning.status == "False", minimums.max_burn_rate
    if minimums.not_burning and status.burning:
        yield Verdict.CLOSED, f"It is burning ({status.burning.reason})."
    elif minimums.not_burning and not is_calm:
        yield Verdict.UNKNOWN, "It is not known whether it is burning."
    if limit is not None and status.burn_rate is not None and status.burn_rate > limit:
        yield Verdict.CLOSED, f"The burn rate of {status.burn_rate:g} is above {limit:g}."
    elif limit is not None and status.burn_rate is None and not is_calm:
        yield Verdict.UNKNOWN, "It has no burn rate."


def _of_groups(status: Status, minimums: Minimums) -> Iterator[tuple[Verdict, str]]:
    """The status lists the groups with the least budget first."""
    if not (minimums.each_group or status.judges_each_group):
        return
    for group in (status.groups or ())[:1]:
        if group.compliant is not None and group.error_budget.remaining < minimums.budget:
            yield (
                Verdict.CLOSED,
                f"The group {group_name(group.labels)} has {group.error_budget.remaining:g}% of its budget left.",
            )
    if any(group.compliant is None for group in status.groups or ()):
        yield Verdict.UNKNOWN, "The groups' figures are in doubt."
    if minimums.max_burn_rate is not None and (highest := status.highest_group_burn_rate or 0) > minimums.max_burn_rate:
        yield Verdict.CLOSED, f"A group's burn rate of {highest:g} is above {minimums.max_burn_rate:g}."
    if (complete := status.condition(ConditionType.GROUPS_COMPLETE)) and complete.status != "True":
        yield Verdict.UNKNOWN, "Not every group has figures of its own."


def _judge(budget: float, coverage: float | None, minimums: Minimums, *, is_violated: bool) -> tuple[Verdict, str]:
    if is_violated and minimums.budget >= 0:
        return Verdict.CLOSED, "The error budget is spent."
    if budget < minimums.budget:
        return Verdict.CLOSED, f"Less than the required {minimums.budget:g}% of the budget is left."
    if coverage is None and minimums.coverage:
        return Verdict.UNKNOWN, "A minimum coverage is required, and this SLO has no coverage figure."
    if coverage is not None and coverage < (minimums.coverage or 0):
        return Verdict.UNKNOWN, f"Less than the required {minimums.coverage:g}% of the window has data."
    return Verdict.OPEN, "The budget is overspent by no more than is allowed." if is_violated else "The target is met."


def overall(rulings: Iterable[Ruling]) -> Verdict:
    """One closed SLO settles it, whatever the unknown ones would say. No SLO at all opens nothing."""
    return min((ruling.verdict for ruling in rulings), key=_SETTLING_FIRST.index, default=Verdict.UNKNOWN)


def gate_item(raw: Mapping[str, object], ruling: Ruling) -> dict[str, object]:
    return {**raw, "gate": {"verdict": ruling.verdict, "reason": ruling.reason}}
