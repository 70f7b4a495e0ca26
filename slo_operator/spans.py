"""Stretches of time, in whole seconds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Span(NamedTuple):
    """The time after `start`, up to and including `end`."""

    start: int
    end: int

    @property
    def seconds(self) -> int:
        return self.end - self.start

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end

    def within(self, other: Span) -> Span:
        start = max(self.start, other.start)
        return Span(start, max(start, min(self.end, other.end)))

    def split(self, size: int) -> list[Span]:
        return [Span(start, start + size) for start in range(self.start, self.end, size)]


ALL_TIME = Span(0, 2**40)


def merge(spans: Iterable[Span]) -> list[Span]:
    """Return the same time as sorted spans that do not touch."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        elif span.seconds > 0:
            merged.append(span)
    return merged


def round_down(time: float, grain: int) -> int:
    return int(time // grain) * grain


def round_up(time: float, grain: int) -> int:
    return -round_down(-time, grain)


def round_out(span: Span, grain: int) -> Span:
    return Span(round_down(span.start, grain), round_up(span.end, grain))


def round_nearest(time: float, grain: int) -> int:
    return round_down(time + grain // 2, grain)
