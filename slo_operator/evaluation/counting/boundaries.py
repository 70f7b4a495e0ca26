"""Tells a latency SLO that its threshold is no boundary of its histogram."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from slo_operator.core.counting.counters import Side
from slo_operator.core.counting.survey import LOOKBACK
from slo_operator.core.counting.traces import Trace
from slo_operator.core.indicators.base import CounterIndicator
from slo_operator.core.problems import QueryFailed
from slo_operator.evaluation.backend import Backend


async def check_boundary(backend: Backend, latency: CounterIndicator, traces: Sequence[Trace], now: int) -> None:
    """Raises QueryFailed if a histogram that is scraped now lacks the threshold's bucket."""
    live = [trace.id for trace in traces if trace.times[-1] > now - LOOKBACK]
    counts, buckets = ({series.labels for series in live if series.side is side} for side in (Side.TOTAL, Side.PART))
    if counts <= buckets:
        return
    boundaries = set()
    for series in await backend.instant(
        f"count by (le) (last_over_time({latency.counters.buckets}[{LOOKBACK}s]))", now
    ):
        with suppress(ValueError):
            boundaries.add(float(series.labels.get("le", "")))
    raise QueryFailed(latency.missing_bucket(boundaries))
