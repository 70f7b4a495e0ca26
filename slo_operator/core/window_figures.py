"""From added-up counts to the figures that people read."""

from __future__ import annotations

from collections.abc import Mapping
from decimal import Decimal

from slo_operator.core.budget import Budget, Tally
from slo_operator.core.figures import GroupFigures, Groups
from slo_operator.core.ledger.bucket import MAX_GROUPS, Group
from slo_operator.core.ledger.totals import WindowTotals
from slo_operator.core.objective import Objective
from slo_operator.core.problems import SLIOutOfRange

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
