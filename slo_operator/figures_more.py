"""Composite SLOs: the weighted mean of their members."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from slo_operator.api.durations import HOUR
from slo_operator.api.status import Reason
from slo_operator.budget import Budget, Tally
from slo_operator.counting.bucket import MAX_GROUPS, Group
from slo_operator.counting.quality import merged
from slo_operator.figures import Figures, GroupFigures, Groups, Outcome, Reliability, judge
from slo_operator.indicators.composite import Composite
from slo_operator.ledger.layout import Layout
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.past import WindowTotals
from slo_operator.objective import Objective
from slo_operator.problems import InvalidSpec, Mistake, SLIOutOfRange
from slo_operator.spans import Span

# From added-up counts to the figures that people read.

_TOO_MANY = (
    "TooManyGroups",
    f"There are more than {MAX_GROUPS} groups, so not all have figures of their own. The total counts every one. "
    "Group by labels with fewer values. History that was continued from another grouping has the same effect.",
)
_OUT_OF_RANGE = (
    "GroupOutOfRange",
    "A group has more errors or good events than its total. Check that both sides carry the groupBy labels.",
)


def elapsed_share(account: WindowTotals, seconds_left: int) -> Decimal:
    """The rest of a calendar period is expected to bring events at the rate seen since the first data.

    Later gaps count as time passed: a service that scales to zero will do so again.
    """
    seen = max(account.seconds - account.unwatched, min(account.covered, account.seconds))
    return Decimal(seen) / (seen + seconds_left) if seen and seconds_left else Decimal(1)


def recent_error_ratio(tally: Tally) -> Decimal | None:
    """Nonsense in the last hour alone leaves the burn rate unknown."""
    try:
        return tally.error_ratio()
    except SLIOutOfRange:
        return None


def group_figures(
    objective: Objective, tallies: Mapping[Group, Tally] | None, recent: Mapping[Group, Tally] | None, elapsed: Decimal
) -> Groups:
    if tallies is None:
        return Groups(fault=_TOO_MANY)
    figures, fault = [], None
    for group, tally in sorted(tallies.items()):
        try:
            error_ratio = tally.error_ratio()
        except SLIOutOfRange:
            if "" in group:
                # One side lacks a label, so its events are missing from every other group too.
                return Groups(fault=_OUT_OF_RANGE)
            fault = _OUT_OF_RANGE
            continue
        if error_ratio is not None:
            burning = recent_error_ratio((recent or {}).get(group, Tally()))
            burn_rate = None if burning is None else objective.target.burn_rate(burning)
            labels = dict(zip(objective.group_by, group, strict=True))
            figures.append(GroupFigures(labels, Budget(objective.target, error_ratio, elapsed), burn_rate))
    figures.sort(key=lambda group: group.budget.remaining)
    violated = sum(not group.budget.met for group in figures)
    return Groups(
        tuple(figures[:MAX_GROUPS]), len(figures), violated, _TOO_MANY if len(figures) > MAX_GROUPS else fault
    )


# When a budget would run out, if the last hour went on.


def exhaustion_in_period(budget: Budget, tally: Tally, recent: WindowTotals, left: Span) -> int | None:
    """Nothing ages out of a calendar period, and its budget is renewed when it ends."""
    if recent.tally.bad <= 0 or not budget.met or not recent.covered:
        return None
    allowed = float(budget.target.allowed / budget.elapsed) * tally.total
    seconds = (allowed - tally.bad) * recent.covered / recent.tally.bad
    return left.start + int(seconds) if seconds < left.seconds else None


def exhaustion_while_rolling(
    budget: Budget, tally: Tally, recent: WindowTotals, layout: Layout, ledger: Ledger
) -> int | None:
    """Walk the window forward: new hours come in as the last one was, and the oldest ones leave."""
    if recent.tally.bad <= 0 or not budget.met or not recent.covered:
        return None
    allowed = float(budget.target.allowed)
    slack = allowed * tally.total - tally.bad
    gain = (allowed * recent.tally.total - recent.tally.bad) / recent.covered
    window = layout.window
    time = window.start
    for run in (run for run in layout.hours if not layout.is_excluded(run)):
        if gain < 0 and slack + gain * (run.start - time) < 0:
            return window.end + time - window.start + int(slack / -gain)
        slack += gain * (run.start - time)
        time = run.start
        hourly_gain = gain * HOUR
        bads, totals, length = ledger.bad.summary(run), ledger.total.summary(run), run.seconds // HOUR
        at_the_end = slack + length * hourly_gain + bads.sum - allowed * totals.sum
        # Most budgets are safe by a bound from either end of the run, which saves walking it.
        from_the_start = slack + length * min(0, hourly_gain + bads.least - allowed * totals.most)
        from_the_end = at_the_end - length * max(0, hourly_gain + bads.most - allowed * totals.least)
        if max(from_the_start, from_the_end) >= 0:
            slack, time = at_the_end, run.end
            continue
        for bad, total in zip(ledger.bad.read(run), ledger.total.read(run), strict=True):
            change = hourly_gain + bad - allowed * total
            if slack + change < -1e-6:
                return window.end + time - window.start + int(HOUR * slack / -change)
            slack += change
            time += HOUR
    # After one whole window only the recent burn is left in it.
    final = gain * window.seconds
    if final >= -1e-6:
        return None
    return window.end + time - window.start + int((window.end - time) * slack / (slack - final))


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
