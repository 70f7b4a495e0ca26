"""Cuts a window into the pieces that are counted: closed hours, then five-minute slices, then the open minutes.

The pieces depend only on the time, the window and the maintenance. So a long-running operator and a fresh
evaluation add up the same ones.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from slo_operator.api.durations import HOUR, MINUTE
from slo_operator.spans import Span, round_down, round_up

SLICE = 5 * MINUTE
GRACE = 5 * MINUTE
"""A span closes this long after its end, to let late samples arrive."""


class Frontier(NamedTuple):
    """How far time is closed."""

    hours: int
    slices: int

    @classmethod
    def at(cls, now: int) -> Frontier:
        return cls(round_down(now - GRACE, HOUR), round_down(now - GRACE, SLICE))


class Layout(NamedTuple):
    window: Span
    excluded: Sequence[Span]
    """Sorted and apart."""
    hours: list[Span]
    """Runs of whole closed hours."""
    cut_hours: dict[Span, list[Span]]
    """Closed hours with an edge inside them, and their parts."""
    recent: list[Span]
    """What follows the closed hours."""

    def is_excluded(self, piece: Span) -> bool:
        index = bisect_left(self.excluded, (piece.end, 0))
        return index > 0 and self.excluded[index - 1].end > piece.start


def lay_out(window: Span, excluded: Sequence[Span], frontier: Frontier) -> Layout:
    edges = sorted({*window, *(edge for span in excluded for edge in span if window.start < edge < window.end)})

    def cut(span: Span) -> list[Span]:
        inside = edges[bisect_right(edges, span.start) : bisect_left(edges, span.end)]
        return [Span(*pair) for pair in pairwise([span.start, *inside, span.end])]

    closed = [edge for edge in edges if edge < frontier.hours]
    hours = [Span(round_up(start, HOUR), round_down(min(end, frontier.hours), HOUR)) for start, end in pairwise(edges)]
    cut_hours = {hour: cut(hour) for hour in (Span(round_down(e, HOUR), round_up(e, HOUR)) for e in closed if e % HOUR)}
    sliced = Span(max(frontier.hours, round_down(window.start, SLICE)), frontier.slices)
    recent = [*sliced.split(SLICE), Span(frontier.slices, max(window.end, frontier.slices))]
    if len(edges) > 2 or window.start > min(sliced) or window.end < frontier.slices:
        recent = [piece for span in recent for piece in cut(span)]
    recent = [piece for piece in recent if piece.seconds > 0 and piece.overlaps(window)]
    return Layout(window, excluded, [run for run in hours if run.seconds > 0], cut_hours, recent)
