"""One number per hour, in the narrowest type that holds it, so that thousands of ledgers fit in memory."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from slo_operator.api.durations import HOUR
from slo_operator.core.spans import Span

_NARROWEST_FIRST = "BHid"


class Summary(NamedTuple):
    hours: Span
    sum: float
    least: float
    most: float


class Column:
    """Indexed by the Unix time at which an hour starts. An hour that was never set is 0."""

    __slots__ = ("_start", "_summary", "_values")

    def __init__(self) -> None:
        self._start = 0
        self._values: array[float] = array(_NARROWEST_FIRST[0])
        self._summary: Summary | None = None

    @property
    def span(self) -> Span:
        return Span(self._start, self._start + len(self._values) * HOUR)

    def get(self, hour: int) -> float:
        index = (hour - self._start) // HOUR
        return self._values[index] if 0 <= index < len(self._values) else 0

    def read(self, hours: Span) -> Sequence[float]:
        """One value for each of the hours."""
        held = hours.within(self.span)
        if not held.seconds:
            return self._zeros(hours.seconds)
        values = self._values[(held.start - self._start) // HOUR : (held.end - self._start) // HOUR]
        if held == hours:
            return values
        return self._zeros(held.start - hours.start) + values + self._zeros(hours.end - held.end)

    def summary(self, hours: Span) -> Summary:
        """The last one is kept: every evaluation of an hour asks about the same hours."""
        if self._summary is None or self._summary.hours != hours:
            values = self.read(hours)
            self._summary = Summary(hours, sum(values), min(values, default=0), max(values, default=0))
        return self._summary

    def write(self, hour: int, values: Sequence[float]) -> None:
        self._summary = None
        packed = self._packed(values)
        if not self._values:
            self._start = hour
        if hour < self._start:
            self._values = self._zeros(self._start - hour) + self._values
            self._start = hour
        self._values += self._zeros(hour - self.span.end)
        index = (hour - self._start) // HOUR
        self._values[index : index + len(values)] = packed

    def forget_before(self, hour: int) -> None:
        if hour > self._start:
            self._summary = None
            self._values = self._values[(hour - self._start) // HOUR :]
            self._start = hour

    def _packed(self, values: Sequence[float]) -> array[float]:
        """The column is widened when a value does not fit its type."""
        while True:
            try:
                return array(self._values.typecode, values)
            except (OverflowError, TypeError) as error:
                if self._values.typecode == "d":
                    raise
                if isinstance(error, TypeError) and all(value % 1 == 0 for value in values):
                    values = [int(value) for value in values]
                    continue
                wider = _NARROWEST_FIRST[_NARROWEST_FIRST.index(self._values.typecode) + 1]
                self._values = array(wider, self._values)

    def _zeros(self, seconds: int) -> array[float]:
        zero: array[float] = array(self._values.typecode, bytes(self._values.itemsize))
        return zero * (seconds // HOUR)
