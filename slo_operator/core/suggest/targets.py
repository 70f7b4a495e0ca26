"""The target and the latency threshold that a history supports."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from slo_operator.core.budget import Budget, Target
from slo_operator.core.counting.series import Series
from slo_operator.core.suggest.metrics import RequestMetric

TARGETS = tuple(map(Target.of, (99.99, 99.95, 99.9, 99.5, 99, 95, 90)))
LEFT_OVER = Decimal("0.25")
# A threshold is chosen so that it supports a target of 99.
_FAST_SHARE = 0.9925


def supported_target(error_ratio: Decimal) -> Target | None:
    return next((target for target in TARGETS if Budget(target, error_ratio).remaining >= LEFT_OVER), None)


def usual_boundary(observations: Sequence[Series], series: Sequence[Series]) -> Decimal | None:
    """The lowest boundary that nearly all requests are within, or else the highest.

    The arguments are the sum and the count of the buckets by `le`, at some times. Only a boundary that every series
    has can be counted: at all of those times if there is one, or else at the last.
    """
    sums, counts = _by_boundary(observations), _by_boundary(series)
    everything, all_series = sums.pop(Decimal("Infinity"), {}), counts.pop(Decimal("Infinity"), {})
    for times in (sorted(all_series), sorted(all_series)[-1:]):
        whole = [le for le in sorted(counts) if le > 0 and all(counts[le].get(t) == all_series[t] for t in times)]
        if times and whole:
            enough = _FAST_SHARE * sum(everything.get(t, 0) for t in times)
            return next((le for le in whole if sum(sums[le].get(t, 0) for t in times) >= enough), whole[-1])
    return None


def _by_boundary(answer: Sequence[Series]) -> dict[Decimal, dict[float, float]]:
    """One boundary may be spelled as 1 and as 1.0."""
    found: dict[Decimal, dict[float, float]] = defaultdict(dict)
    for labels, points in answer:
        with suppress(ArithmeticError):
            if not (boundary := Decimal(labels.get("le", ""))).is_nan():
                for time, value in points:
                    found[boundary][time] = found[boundary].get(time, 0) + (value if math.isfinite(value) else 0)
    return found


def spell_boundary(metric: RequestMetric, boundary: Decimal) -> tuple[str, str]:
    """As a duration for people, and as the spec's threshold, which is a duration only if the name has the unit."""
    seconds = boundary / (metric.units_per_second or 1)
    duration = f"{seconds.normalize():f}s" if seconds >= 1 else f"{(seconds * 1000).normalize():f}ms"
    has_unit = metric.name.endswith(("_seconds", "_milliseconds", "_microseconds"))
    return duration, duration if has_unit else f"{boundary.normalize():f}"
