"""Figures, as the status shows them."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from slo_operator.api.durations import format_duration
from slo_operator.api.status import (
    MAX_LISTED_GROUPS,
    ErrorBudget,
    Events,
    Exclusions,
    GroupStatus,
    Status,
    WindowStatus,
)
from slo_operator.api.wire import format_time
from slo_operator.core.budget import Tally, percent_rounded_down
from slo_operator.core.figures import Figures, GroupFigures

_FIELDS = (
    "current_sli",
    "error_budget",
    "events",
    "burn_rate",
    "window",
    "excluded",
    "group_count",
    "violated_groups",
    "groups",
    "last_evaluation_time",
    "valid_until",
)


def last_good_figures(status: Status) -> dict[str, Any]:
    """They keep their time, and lose every claim about now."""
    fields = {name: getattr(status, name) for name in _FIELDS}
    if status.error_budget:
        fields["error_budget"] = status.error_budget.model_copy(update={"exhausts_at": None})
    if status.groups:
        fields["groups"] = [group.model_copy(update={"compliant": None, "burn_rate": None}) for group in status.groups]
    return fields


def shown_figures(figures: Figures, *, is_known: bool) -> dict[str, Any]:
    budget, coverage, burn_rate = figures.budget, figures.coverage, figures.burn_rate
    fields: dict[str, Any] = {
        "current_sli": budget.sli_percent,
        "error_budget": ErrorBudget(
            remaining=budget.remaining_percent,
            exhausts_at=format_time(figures.exhausts_at) if figures.exhausts_at and is_known else None,
        ),
        "events": shown_events(figures.tally) if figures.tally is not None else None,
        "burn_rate": None if burn_rate is None else round(burn_rate, 2),
        "window": WindowStatus(
            start=format_time(figures.window.start),
            end=format_time(figures.window.end),
            coverage=None if coverage is None else percent_rounded_down(Decimal(repr(coverage)), 2),
        ),
    }
    if (reliability := figures.reliability) and reliability.is_doubtful:
        fields["error_budget"] = fields["error_budget"].model_copy(
            update={"lowest": reliability.worst.remaining_percent, "highest": reliability.best.remaining_percent}
        )
        # The doubt is not kept by group, so it may be any group's.
        is_known = False
    if excluded := figures.excluded:
        fields["excluded"] = Exclusions(
            duration=format_duration(excluded.seconds),
            events=shown_events(excluded.tally),
            windows=list(excluded.windows[:MAX_LISTED_GROUPS]),
        )
    if groups := figures.groups:
        listed = [shown_group(group, is_known=is_known) for group in groups.worst_first[:MAX_LISTED_GROUPS]]
        fields |= {"group_count": groups.count, "violated_groups": groups.violated, "groups": listed or None}
        rates = [group.burn_rate for group in groups.worst_first if group.burn_rate is not None]
        fields["highest_group_burn_rate"] = round(max(rates), 2) if rates else None
    return fields


def shown_group(group: GroupFigures, *, is_known: bool) -> GroupStatus:
    return GroupStatus(
        labels=group.labels,
        current_sli=group.budget.sli_percent,
        compliant=group.budget.met if is_known else None,
        error_budget=ErrorBudget(remaining=group.budget.remaining_percent),
        burn_rate=None if group.burn_rate is None else round(group.burn_rate, 2),
    )


def shown_events(tally: Tally) -> Events:
    bad, total = (round(max(0, count), 2) for count in (min(tally.bad, tally.total), tally.total))
    return Events(bad=int(bad) if bad % 1 == 0 else bad, total=int(total) if total % 1 == 0 else total)
