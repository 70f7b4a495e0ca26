"""The geometry of a burn-down chart. Positions are percentages, so that it fits any width without a script."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from slo_operator.api.durations import DAY
from slo_operator.budget import Piece
from slo_operator.figures import Figures, Terms
from slo_operator.reports.statement import Statement
from slo_operator.spans import merge

MOST_STEPS = 400


@dataclass(frozen=True, slots=True)
class Tick:
    at: float
    label: str


@dataclass(frozen=True, slots=True)
class Band:
    kind: str
    left: float
    width: float


@dataclass(frozen=True, slots=True)
class BurnDown:
    line: str
    area: str
    zero: float
    levels: list[Tick]
    dates: list[Tick]
    bands: list[Band]
    indicator_changes: list[float]


def burn_down(statement: Statement) -> BurnDown:
    terms, figures = statement.terms, statement.figures
    assert terms
    assert figures
    span, points = terms.span, _budget_left(figures, statement.timeline)
    lowest = min(0, *(left for _, left in points))
    step = _round_step((100 - lowest) / 4)
    bottom = math.floor(lowest / step) * step

    def x(time: int) -> float:
        return round(100 * min(max(0, time - span.start) / span.seconds, 1), 2)

    def y(left: float) -> float:
        return round(100 * (100 - left) / (100 - bottom), 2)

    line = " ".join(f"{x(time):g},{y(left):g}" for time, left in points)
    shaded = {"excluded": merge(e.span.within(span) for e in terms.exclusions), "gap": statement.gaps}
    return BurnDown(
        line,
        f"0,{y(0)} {line} {x(figures.through)},{y(0)}",
        y(0),
        [Tick(y(level), f"{level:,}%") for level in range(bottom, 101, step)],
        [Tick(x(time), label) for time, label in _dates(terms)],
        [
            Band(kind, x(part.start), max(0.2, round(x(part.end) - x(part.start), 2)))
            for kind, parts in shaded.items()
            for part in parts
        ],
        [x(time) for time in statement.indicator_changes],
    )


def _budget_left(figures: Figures, timeline: Iterable[Piece]) -> list[tuple[int, float]]:
    points, left, grain = [(figures.window.start, 100.0)], 100.0, figures.window.seconds / MOST_STEPS
    for span, share in ((span, figures.spent(tally.bad)) for span, tally in timeline if tally.bad):
        # A composite's members may be counted through different times.
        start, end = (min(edge, figures.through) for edge in span)
        if start - points[-1][0] >= grain:
            points.append((start, left))
        left -= 100 * share
        if end - points[-1][0] >= grain or share > 0.01:
            points.append((end, left))
    return [*points, (figures.through, left)]


def _round_step(least: float) -> int:
    steps = (int(digits * 10**power) for power in range(1, 40) for digits in (1, 2.5, 5))
    return next(step for step in steps if step >= least)


def _dates(terms: Terms) -> list[tuple[int, str]]:
    """Few enough for a phone, at round local times."""
    span = terms.span
    is_short = span.seconds <= 2 * DAY
    step = (
        timedelta(hours=math.ceil(span.seconds / 3600 / 5))
        if is_short
        else timedelta(math.ceil(span.seconds / DAY / 5))
    )
    first = datetime.fromtimestamp(span.start, terms.zone).replace(hour=0, minute=0, second=0)
    moments = (first + index * step for index in range(30))
    return [
        (int(moment.timestamp()), f"{moment:%H:%M}" if is_short else f"{moment.day} {moment:%b}")
        for moment in moments
        if span.start <= moment.timestamp() <= span.end - span.seconds / 20
    ]
