"""When a status is worth a write. Every write costs the API server, and wakes every watcher."""

from __future__ import annotations

import math

from slo_operator.api.status import ConditionType, Status
from slo_operator.api.wire import parse_time
from slo_operator.core.status.derive import HEARTBEAT

BUDGET_POINTS = 0.1
PROGRESS_POINTS = 5
COVERAGE_POINTS = 10


def is_worth_writing(stored: Status, status: Status, turn: float) -> bool:
    """`turn` is this SLO's own point in each heartbeat, from 0 to 1."""
    return (
        _essentials(stored) != _essentials(status)
        or _moved(_remaining(stored), _remaining(status), BUDGET_POINTS)
        or _moved(_lowest(stored), _lowest(status), BUDGET_POINTS)
        or _burn_step(stored.burn_rate) != _burn_step(status.burn_rate)
        or _burn_step(stored.highest_group_burn_rate) != _burn_step(status.highest_group_burn_rate)
        or _moved(stored.backfill_progress, status.backfill_progress, PROGRESS_POINTS)
        or _moved(_coverage(stored), _coverage(status), COVERAGE_POINTS)
        or _moved(_evaluated(stored), _evaluated(status), _until_heartbeat(_evaluated(stored) or 0, turn))
    )


def _until_heartbeat(written: float, turn: float) -> float:
    """Statuses that were written together, as after a long stop, would otherwise stay together for good."""
    return max(HEARTBEAT / 2, HEARTBEAT - (written - round(turn * HEARTBEAT)) % HEARTBEAT)


def _essentials(status: Status) -> tuple[object, ...]:
    return (
        status.phase,
        status.observed_generation,
        # DataReliable's message counts repairs, which can wait for the next write.
        [(c.status, c.reason) if c.type == ConditionType.DATA_RELIABLE else c for c in status.conditions],
        status.policy,
        status.incident and (status.incident.since, status.incident.causes),
        status.ledger_keys,
        status.last_handled_reconcile,
        status.last_handled_recount,
        status.group_count,
        status.violated_groups,
        status.excluded and status.excluded.windows,
    )


def _remaining(status: Status) -> float | None:
    return status.error_budget.remaining if status.error_budget else None


def _lowest(status: Status) -> float | None:
    """An overspent budget's can be anything, and changes no decision by moving."""
    lowest = status.error_budget.lowest if status.error_budget else None
    return lowest and max(lowest, -100)


def _burn_step(rate: float | None) -> int:
    """A gate reads the burn rate. Past 1, a change by about a fifth is written."""
    return math.ceil(4 * math.log2(rate)) if rate and rate > 1 else 0


def _coverage(status: Status) -> float | None:
    return status.window.coverage if status.window else None


def _evaluated(status: Status) -> float | None:
    return parse_time(status.last_evaluation_time) if status.last_evaluation_time else None


def _moved(before: float | None, after: float | None, by: float) -> bool:
    return before != after and (before is None or after is None or round(abs(after - before), 6) >= by)
