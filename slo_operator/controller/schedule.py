"""When an SLO is reconciled next."""

from __future__ import annotations

import time
from collections.abc import Iterable

from slo_operator.api.durations import parse_duration
from slo_operator.api.status import Phase, Reason
from slo_operator.api.wire import parse_time
from slo_operator.controller.state import SLOState
from slo_operator.retries import FIRST_RETRY, ChildHealth
from slo_operator.workqueue import Priority, Requeue, Result, Retry

# Each SLO has one of this many moments in its interval. That spreads the load, and yet lets SLOs run in small
# batches, which takes far less CPU than waking up for each.
MOMENTS = 60
SOON = Requeue(0.05, Priority.BACKGROUND)
_UNTIL_THE_SPEC_CHANGES = (Reason.SUSPENDED, Reason.INVALID_SPEC)
AT_ONCE = Requeue(0, Priority.URGENT)


def next_reconcile(slo: SLOState, reason: Reason, children: Iterable[ChildHealth] = ()) -> Result:
    status, spec, now = slo.status, slo.compiled.spec, time.time()
    latest = float("inf")
    if status.policy and status.policy.frozen and status.valid_until:
        latest = max(0, parse_time(status.valid_until) - now) + 1
    if reason in _UNTIL_THE_SPEC_CHANGES or spec is None:
        return Requeue(latest) if latest < float("inf") else None
    latest = min([latest, *(max(0, child.retry_at - time.monotonic()) for child in children if child.is_resting)])
    interval = parse_duration(spec.evaluation_interval)
    if status.phase is Phase.ERROR:
        return Retry(min(interval, FIRST_RETRY), latest)
    if status.phase is Phase.EVALUATING:
        return SOON
    moment = slo.offset % MOMENTS / MOMENTS * interval
    wait = interval - (now - moment) % interval
    return Requeue(min(wait if wait > 0.01 else wait + interval, latest))
