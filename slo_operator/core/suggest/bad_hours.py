"""The hours in which a page is conceivable. Replaying the alerts by the minute is too costly for all the others."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from slo_operator.api.durations import HOUR
from slo_operator.core.alerts.burn_windows import BurnWindow
from slo_operator.core.budget import Tally, Target
from slo_operator.core.spans import Span, merge

# Traffic within an hour is taken to stay over this share of the hour's mean.
_LULL = 0.5


def bad_hours(hours: Mapping[Span, Tally], windows: Sequence[BurnWindow], target: Target) -> list[Span]:
    """The hours are consecutive. Each span that is returned begins early enough to fill the longest range."""
    spans, lead, found = sorted(hours), max(window.long for window in windows), []
    for index, hour in enumerate(spans):
        for window in windows:
            reached = spans[max(0, index - math.ceil(window.long / HOUR)) : index + 1]
            quietest = min(hours[span].total / span.seconds for span in reached)
            enough = float(window.rate * target.allowed) * window.long * quietest * _LULL
            if sum(hours[span].bad for span in reached) > enough:
                found.append(Span(hour.start - lead, hour.end))
    return merge(found)
