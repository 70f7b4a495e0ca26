"""How the budget ran down over a stretch of history, and the target that the stretch would have met."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate

from slo_operator.core.budget import Budget, Target
from slo_operator.core.spans import Span
from slo_operator.core.windows import CalendarWindow, Window
from slo_operator.evaluation.backtest.tracks import Track, added

POINTS = 60
ROUND_TARGETS = (99.999, 99.995, 99.99, 99.95, 99.9, 99.5, 99, 98, 95, 90, 80, 75, 50)


@dataclass(frozen=True)
class BudgetTimeline:
    """Running sums of rates. They give the shape only: the exact count of the whole span gives the size."""

    span: Span
    times: range
    bad: list[float]
    total: list[float]

    @classmethod
    def of(cls, span: Span, times: range, tracks: Collection[Track]) -> BudgetTimeline:
        bad, total = added([track.bad for track in tracks]), added([track.total for track in tracks])
        return cls(span, times, list(accumulate(bad)), list(accumulate(total)))

    def burn_down(self, budget: Budget) -> list[tuple[int, float]]:
        """The share of the span's budget that was left at evenly spaced times."""
        start, spent, all_bad = self.span.start, float(1 - budget.remaining), self._sum(self.bad, self.span)
        times = sorted({start + self.span.seconds * point // POINTS for point in range(1, POINTS + 1)})
        if all_bad <= 0:
            return [(time, 1 - spent * (time - start) / self.span.seconds) for time in times]
        return [(time, 1 - spent * self._sum(self.bad, Span(start, time)) / all_bad) for time in times]

    def worst_error_ratio(self, budget: Budget, window: Window) -> Decimal | None:
        """Of the whole span, or of the worst window that fits into it."""
        overall = self._ratio(self.span)
        if budget.error_ratio is None or overall <= 0:
            return budget.error_ratio
        worst = max(map(self._ratio, self._windows(window)), default=overall)
        return min(Decimal(1), budget.error_ratio * Decimal(repr(round(max(1, worst / overall), 6))))

    def _windows(self, window: Window) -> Iterator[Span]:
        if not isinstance(window, CalendarWindow):
            ends = range(self.span.start + window.seconds, self.span.end + 1, self.times.step)
            yield from (Span(end - window.seconds, end) for end in ends)
            return
        period = window.period(self.span.start + 1)
        while period.end <= self.span.end:
            if period.start >= self.span.start:
                yield period
            period = window.period(period.end + 1)

    def _ratio(self, span: Span) -> float:
        total = self._sum(self.total, span)
        return self._sum(self.bad, span) / total if total > 0 else 0

    def _sum(self, running: list[float], span: Span) -> float:
        first, last = ((time - self.times.start) // self.times.step for time in span)
        return running[last] - running[first] if running else 0


def tightest_target(error_ratio: Decimal | None) -> Target | None:
    targets = map(Target.of, ROUND_TARGETS)
    return None if error_ratio is None else next((t for t in targets if error_ratio <= t.allowed), None)
