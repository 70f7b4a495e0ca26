"""Targets and error budgets. The arithmetic is decimal, so that 999 of 1000 meets 99.9."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal
from operator import itemgetter
from typing import NamedTuple

from slo_operator.problems import SLIOutOfRange
from slo_operator.times import Span

# Scrapes of two series are not simultaneous, so an SLI this far outside 0 to 1 is rounding.
ROUNDING = Decimal("0.01")
_WITHOUT_FLOAT_NOISE = Context(prec=12)
_ZERO, _ONE = Decimal(0), Decimal(1)


class Tally(NamedTuple):
    bad: float = 0
    total: float = 0

    def plus(self, other: Tally) -> Tally:
        return Tally(self.bad + other.bad, self.total + other.total)

    def error_ratio(self) -> Decimal | None:
        """None when there were no events. Raises SLIOutOfRange for counts that cannot both be right."""
        if self.total > 0:
            return _in_range(_WITHOUT_FLOAT_NOISE.divide(Decimal(self.bad), Decimal(self.total)))
        if self.bad > 0:
            raise SLIOutOfRange("There are errors but the total is 0: check that total includes the bad events.")
        if self.bad < self.total:
            raise SLIOutOfRange("There are good events but the total is 0: good and total may be swapped.")
        return None


def error_ratio_of_sli(sli: float) -> Decimal:
    if abs(sli) > 1 + ROUNDING * 2:
        raise SLIOutOfRange("The query gave an SLI outside 0 to 1: it must give the share of good events, as a ratio.")
    return _in_range(_ONE - round(Decimal(sli), 12))


def _in_range(error_ratio: Decimal) -> Decimal:
    if error_ratio < -ROUNDING:
        raise SLIOutOfRange("The SLI is above 1: there are more good events than all events. They may be swapped.")
    if error_ratio > _ONE + ROUNDING:
        raise SLIOutOfRange("The SLI is below 0: there are more errors than events. The two may be swapped.")
    return min(max(error_ratio, _ZERO), _ONE)


@dataclass(frozen=True, slots=True)
class Target:
    ratio: Decimal

    @classmethod
    def of(cls, number: float) -> Target:
        """Read spec.target, which is a ratio below 1 and a percentage above."""
        written = Decimal(repr(number))
        return cls((written if written < 1 else written / 100).normalize())

    @property
    def allowed(self) -> Decimal:
        """The share of events that may be bad."""
        return _ONE - self.ratio

    @property
    def percent(self) -> float:
        return float(self.ratio * 100)

    def __str__(self) -> str:
        return f"{(self.ratio * 100).normalize():f}%"

    def burn_rate(self, error_ratio: Decimal) -> float:
        return float(error_ratio / self.allowed)


@dataclass(frozen=True, slots=True)
class Budget:
    target: Target
    error_ratio: Decimal | None
    """None when there were no events."""
    elapsed: Decimal = _ONE
    """The share of the period's expected events that has happened: below 1 only in an open calendar period."""

    @property
    def projected(self) -> Decimal:
        """The error ratio of the whole period, if no more events are bad."""
        return (self.error_ratio or _ZERO) * self.elapsed

    @property
    def remaining(self) -> Decimal:
        return _ONE - self.projected / self.target.allowed

    @property
    def met(self) -> bool:
        return self.remaining >= 0

    @property
    def remaining_percent(self) -> float:
        return percent_rounded_down(self.remaining, 2)

    @property
    def sli_percent(self) -> float | None:
        if self.error_ratio is None:
            return None
        return percent_rounded_down(_ONE - self.error_ratio, max(4, -self.target.allowed.adjusted()))


def percent_rounded_down(ratio: Decimal, places: int) -> float:
    """Rounding never makes a figure look better than it is."""
    return float((ratio.scaleb(2 + places)).to_integral_value(ROUND_FLOOR).scaleb(-places)) + 0.0


class Piece(NamedTuple):
    """A span of time with its events."""

    span: Span
    tally: Tally


def added(pieces: Iterable[Piece]) -> Tally:
    tallies = list(map(itemgetter(1), pieces))
    return Tally(math.fsum(map(itemgetter(0), tallies)), math.fsum(map(itemgetter(1), tallies)))


def span_of(pieces: Sequence[Piece]) -> Span:
    return Span(pieces[0].span.start, pieces[-1].span.end)


def after(pieces: Iterable[Piece], start: int) -> Tally:
    """Return the events after this time. The piece that it falls in counts in proportion."""
    bad = total = 0.0
    for span, tally in pieces:
        share = min(1, max(0, (span.end - start) / span.seconds))
        bad, total = bad + share * tally.bad, total + share * tally.total
    return Tally(bad, total)
