"""The pages and tickets that an SLO's rules would have raised."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from slo_operator.api.durations import parse_duration
from slo_operator.core.alerts.burn_windows import BurnWindow, Urgency
from slo_operator.core.alerts.conditions import error_ratio_limit
from slo_operator.core.alerts.notices import BURN_NOTICES
from slo_operator.core.alerts.plan import Plan
from slo_operator.core.ledger.bucket import Group
from slo_operator.evaluation.backtest.tracks import Replay, Track


@dataclass(frozen=True)
class PastAlert:
    name: str
    urgency: Urgency
    labels: dict[str, str]
    start: int
    end: int | None
    """None if it was still firing at the end."""
    peak_burn_rate: float


def past_alerts(plan: Plan, replay: Replay, tracks: Mapping[Group, Track], since: int) -> list[PastAlert]:
    """Those that fired after `since`, oldest first."""
    enabled = [urgency for urgency, notice in BURN_NOTICES.items() if notice.is_enabled(plan.objective)]
    found = (
        a for group, track in tracks.items() for urgency in enabled for a in _of(plan, replay, group, track, urgency)
    )
    return sorted((alert for alert in found if alert.end is None or alert.end > since), key=lambda alert: alert.start)


def _of(plan: Plan, replay: Replay, group: Group, track: Track, urgency: Urgency) -> Iterator[PastAlert]:
    burning: dict[int, float] = {}
    for window in reversed(plan.windows):
        if window.urgency is urgency:
            burning |= _burn_rates_while_met(plan, track, window)
    name = BURN_NOTICES[urgency].name_for(plan.objective)
    labels, times = dict(zip(plan.group_by, group, strict=True)), replay.times
    firing = sorted(burning.keys() - replay.during(plan.quiet))
    pending = math.ceil(parse_duration(plan.alert(urgency).pending_for or "0s") / times.step)
    for _, run in groupby(enumerate(firing), lambda pair: pair[1] - pair[0]):
        if not (steps := [step for _, step in run][pending:]):
            continue
        end = times[steps[-1] + 1] if steps[-1] + 1 < len(times) else None
        yield PastAlert(name, urgency, labels, times[steps[0]], end, max(burning[step] for step in steps))


def _burn_rates_while_met(plan: Plan, track: Track, window: BurnWindow) -> dict[int, float]:
    allowed, alerting = float(plan.objective.target.allowed), plan.objective.spec.alerting
    fewest = alerting and alerting.min_events
    over, fewest_bad = float(error_ratio_limit(plan, window)), plan.alert(window.urgency).min_bad_events
    return {
        step: long / allowed
        for step, (long, short) in enumerate(zip(track.ratios[window.long], track.ratios[window.short], strict=True))
        if long > over
        and short > over
        and (not fewest or round(track.events[window.long][step]) >= fewest)
        and (not fewest_bad or round(track.bad_events[window.long][step]) >= fewest_bad)
    }
