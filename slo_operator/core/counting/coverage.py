"""How much of a span raw samples cover."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection

from slo_operator.core.counting.counters import Side
from slo_operator.core.counting.survey import LOOKBACK, is_probed
from slo_operator.core.counting.traces import Trace, distinct_times, gaps
from slo_operator.core.spans import Span, round_down


def coverage(traces: Collection[Trace], span: Span, around: Span) -> tuple[int, bool]:
    """Return the seconds that have data, and whether no gap touches the span or its edges."""
    totals = [trace for trace in traces if trace.id.side is not Side.PART]
    if not totals:
        return 0, False
    # A series that is scraped every ten minutes has no gap in between.
    reach = max(LOOKBACK, min(3 * LOOKBACK, 1.2 * max(totals, key=lambda trace: len(trace.times)).interval))
    scrapes = list(distinct_times(totals))

    def has_sample(start: float, end: float) -> bool:
        return any(bisect_right(times, start) < bisect_right(times, end) for times in scrapes)

    covered = span.seconds * has_sample(min(span.start, span.end - reach), span.end)
    if covered and is_probed(span.seconds):
        probes = range(round_down(span.start, LOOKBACK) + LOOKBACK, span.end + 1, LOOKBACK)
        hits = sum(has_sample(probe - reach, probe) for probe in probes)
        # A long span whose probes all missed has data only at its very end.
        covered = round(span.seconds * hits / len(probes)) or LOOKBACK
    has_gap = any(gap.start < span.end and gap.end >= span.start for gap in gaps(totals, around))
    return covered, covered == span.seconds and not has_gap
