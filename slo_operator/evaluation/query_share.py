"""The quotient of two queries over a span, taken at their word: no ledger, and no model of counters."""

from __future__ import annotations

import math
from decimal import Decimal

from slo_operator.api.durations import MINUTE
from slo_operator.core.promql import Template
from slo_operator.core.spans import Span
from slo_operator.evaluation.backend import Backend, in_pieces

# Prometheus gives at most 11,000 points a series.
_MOST_POINTS = 10_000


async def share_over(backend: Backend, part: Template, total: Template, span: Span) -> Decimal | None:
    """A query with {{window}} is asked once, and any other is added up along the span. None without a total."""
    step = MINUTE if span.seconds <= _MOST_POINTS * MINUTE else 5 * MINUTE
    times = range(span.end, span.start, -step)[::-1]

    async def values(query: Template) -> dict[float, float]:
        text = query.over(span.seconds)
        if query.has_window:
            answer = await backend.instant(text, span.end)
        else:
            runs = (times[first : first + _MOST_POINTS] for first in range(0, len(times), _MOST_POINTS))
            answer = [series for run in runs for series in await in_pieces(backend, text, run)]
        return {time: value for series in answer for time, value in series.points}

    parts, totals = await values(part), await values(total)
    known = [time for time, value in totals.items() if math.isfinite(value + parts.get(time, 0))]
    whole = math.fsum(totals[time] for time in known)
    return round(Decimal(math.fsum(parts.get(time, 0) for time in known) / whole), 12) if whole > 0 else None
