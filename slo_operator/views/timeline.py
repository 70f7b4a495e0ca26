"""An SLO's window up to its last evaluation, as the status page draws it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from slo_operator.api.durations import HOUR
from slo_operator.core.budget import Tally
from slo_operator.core.ledger.past import CountedPast
from slo_operator.core.report.statement import WORST_HOURS, Spending
from slo_operator.core.spans import Span, round_down

MOST_STEPS = 800


@dataclass(frozen=True, slots=True)
class TimelineStep:
    span: Span
    share: float
    """Of the budget."""
    burn_rate: float | None
    """None without events."""
    tally: Tally | None


@dataclass(frozen=True, slots=True)
class Timeline:
    steps: list[TimelineStep]

    @classmethod
    def of(cls, past: CountedPast) -> Timeline:
        window, allowed = past.window.window, float(past.budget.target.allowed)
        pieces = past.in_window()
        bad = sum(tally.bad for _, tally in pieces)
        share = float(1 - past.budget.remaining) / bad if bad > 0 else 0
        return cls(
            [
                TimelineStep(
                    span.within(window),
                    tally.bad * share,
                    tally.bad / tally.total / allowed if tally.total > 0 else None,
                    tally,
                )
                for span, tally in pieces
            ]
        )

    @classmethod
    def weighted(cls, members: Iterable[tuple[float, Timeline]]) -> Timeline:
        """Each with what a point of its budget is in the composite's. They share only whole hours."""
        hours: dict[int, list[tuple[float, TimelineStep]]] = defaultdict(list)
        for scale, member in members:
            for step in member.steps:
                hours[round_down(step.span.start, HOUR)].append((scale, step))
        steps = []
        for _, parts in sorted(hours.items()):
            span = Span(min(step.span.start for _, step in parts), max(step.span.end for _, step in parts))
            burn_rate = sum(scale * (step.burn_rate or 0) * step.span.seconds for scale, step in parts) / span.seconds
            steps.append(TimelineStep(span, sum(scale * step.share for scale, step in parts), burn_rate, None))
        return cls(steps)

    @property
    def worst_hours(self) -> list[Spending]:
        hours: dict[int, list[TimelineStep]] = defaultdict(list)
        for step in (step for step in self.steps if step.share > 0):
            hours[round_down(step.span.start, HOUR)].append(step)
        found = [
            Spending(
                Span(hour, hour + HOUR),
                sum(step.share for step in steps),
                Tally(sum(step.tally.bad for step in steps if step.tally)) if steps[0].tally else None,
            )
            for hour, steps in hours.items()
        ]
        return sorted(found, key=lambda spending: -spending.share)[:WORST_HOURS]

    @property
    def chart(self) -> dict[str, list[tuple[int, float | None]]]:
        """Points in milliseconds. A step's burn rate is at its end. Of a long window, old steps are joined."""
        start = self.steps[0].span.start
        left, grain = 100.0, (self.steps[-1].span.end - start) / MOST_STEPS
        budget: list[tuple[int, float | None]] = [(1000 * start, left)]
        burn: list[tuple[int, float | None]] = [(1000 * start, None)]
        peak = None
        for index, step in enumerate(self.steps):
            if index and step.span.start > self.steps[index - 1].span.end:
                burn.append((1000 * step.span.start, None))
            left -= 100 * step.share
            peak = peak if step.burn_rate is None else max(peak or 0, round(step.burn_rate, 2))
            if step.span.end - budget[-1][0] / 1000 >= grain or index >= len(self.steps) - MOST_STEPS // 8:
                budget.append((1000 * step.span.end, round(left, 2)))
                if burn[-1][1] is None and peak is not None:
                    # A line needs a point to start from.
                    burn.append((burn[-1][0], peak))
                burn.append((1000 * step.span.end, peak))
                peak = None
        return {"budget": budget, "burn": burn}
