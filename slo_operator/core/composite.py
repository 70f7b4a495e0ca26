"""Composite SLOs: the weighted mean of their members."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal

from slo_operator.api.status import Reason
from slo_operator.core.budget import Budget
from slo_operator.core.counting.quality import merged
from slo_operator.core.figures import Figures, Outcome, judge
from slo_operator.core.indicators.composite import Composite
from slo_operator.core.objective import Objective
from slo_operator.core.problems import InvalidSpec, Mistake
from slo_operator.core.reliability import Reliability

_KNOWN = (Reason.TARGET_MET, Reason.TARGET_MISSED, Reason.NO_TRAFFIC, Reason.UNRELIABLE_DATA)
_MEMBERS = ("spec", "indicator", "composite", "objectives")

FindObjective = Callable[[str], Objective | None]
"""Finds an SLO of the composite's namespace by name."""


def member_names(objective: Objective | None) -> Sequence[str]:
    return list(objective.indicator.members) if objective else ()


def find_cycle(objective: Objective, find: FindObjective) -> list[str] | None:
    """Return the names on a path from the composite back to itself, if there is one."""
    origin = objective.metadata.name
    paths, seen = [[origin]], {origin}
    for path in paths:
        for name in member_names(objective if len(path) == 1 else find(path[-1])):
            if name == origin:
                return [*path, origin]
            if name not in seen:
                seen.add(name)
                paths.append([*path, name])
    return None


def check_members(objective: Objective, find: FindObjective) -> None:
    """Raise InvalidSpec for a cycle, or for a member of another window. A missing member is no mistake."""
    if cycle := find_cycle(objective, find):
        raise InvalidSpec([Mistake(_MEMBERS, f"{' -> '.join(cycle)} is a cycle: remove one of these members")])
    mistakes = [
        Mistake((*_MEMBERS, index, "name"), f"{name} has another window or time zone: give both the same")
        for index, name in enumerate(member_names(objective))
        if (member := find(name)) and member.window != objective.window
    ]
    if mistakes:
        raise InvalidSpec(mistakes)


def combine(
    objective: Objective, composite: Composite, outcome_of: Callable[[str], Outcome | None], now: int
) -> Outcome:
    """A member without events has no errors."""
    members: list[tuple[Decimal, Figures]] = []
    unknown, blind = [], []
    for name, weight in composite.weights.items():
        outcome = outcome_of(name)
        if outcome and outcome.figures and outcome.reason in _KNOWN:
            members.append((weight, outcome.figures))
            blind += [name] * outcome.is_blind
        else:
            unknown.append(name)
    if unknown:
        return _unknown(unknown, now)

    def mean(value: Callable[[Figures], Decimal | None]) -> Decimal:
        return sum((weight * (value(figures) or 0) for weight, figures in members), Decimal(0)) / composite.total_weight

    def budget(of: Callable[[Figures], Budget]) -> Budget:
        error_ratio = mean(lambda figures: of(figures).error_ratio)
        projected = mean(lambda figures: (of(figures).error_ratio or 0) * of(figures).elapsed)
        has_events = any(of(figures).error_ratio is not None for _, figures in members)
        elapsed = projected / error_ratio if error_ratio else Decimal(1)
        return Budget(objective.target, error_ratio if has_events else None, elapsed)

    reliability = None
    if counted := [figures.reliability for _, figures in members if figures.reliability]:
        reliability = Reliability(
            budget(lambda figures: figures.reliability.best if figures.reliability else figures.budget),
            budget(lambda figures: figures.reliability.worst if figures.reliability else figures.budget),
            merged(member.quality for member in counted),
        )
    has_recent_events = any(figures.recent_error_ratio is not None for _, figures in members)
    coverages = [figures.coverage for _, figures in members if figures.coverage is not None]
    figures = Figures(
        budget(lambda figures: figures.budget),
        objective.window.period(now),
        coverage=min(coverages) if len(coverages) == len(members) else None,
        recent_error_ratio=mean(lambda figures: figures.recent_error_ratio) if has_recent_events else None,
        reliability=reliability,
    )
    if blind and (figures.budget.met or figures.is_undecided):
        # A member whose series have stopped is surely violated, but by how much is not known.
        return _unknown(blind, now)
    return replace(judge(figures, now), is_blind=bool(blind))


def _unknown(members: list[str], now: int) -> Outcome:
    return Outcome(Reason.MEMBER_UNKNOWN, f"These members are missing or unknown: {', '.join(members)}.", now)
