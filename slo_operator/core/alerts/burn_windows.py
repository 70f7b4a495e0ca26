"""When a burn is worth an alert: the windows of the Site Reliability Workbook, fitted to an SLO."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from enum import StrEnum
from functools import lru_cache

from slo_operator.api.alerting import BurnWindowSpec
from slo_operator.api.durations import DAY, HOUR, MINUTE, parse_duration
from slo_operator.core.budget import Target

_FULL_SIZE_FROM = 28 * DAY
_FEWEST_SCRAPES = 4
# How far from the budgeted error ratio towards a total outage a threshold may lie.
_REACHABLE = Decimal("0.9")


class Urgency(StrEnum):
    PAGE = "page"
    TICKET = "ticket"


@dataclass(frozen=True, slots=True)
class BurnWindow:
    """Met while the burn rate is over `rate` for both ranges. The short one ends the alert soon after the errors."""

    urgency: Urgency
    rate: Decimal
    long: int
    short: int


_STANDARD = (
    BurnWindow(Urgency.PAGE, Decimal("14.4"), HOUR, 5 * MINUTE),
    BurnWindow(Urgency.PAGE, Decimal(6), 6 * HOUR, 30 * MINUTE),
    BurnWindow(Urgency.TICKET, Decimal(3), DAY, 2 * HOUR),
    BurnWindow(Urgency.TICKET, Decimal(1), 3 * DAY, 6 * HOUR),
)


def shortest_range(scrape_interval: float) -> int:
    return math.ceil(_FEWEST_SCRAPES * scrape_interval)


@lru_cache(256)
def burn_windows(window_seconds: int, target: Target, scrape_interval: float) -> tuple[BurnWindow, ...]:
    """The fastest first."""
    scale, floor = min(1, window_seconds / _FULL_SIZE_FROM), shortest_range(scrape_interval)
    cap = (1 + (1 / target.allowed - 1) * _REACHABLE).scaleb(4).to_integral_value(ROUND_FLOOR).scaleb(-4).normalize()
    return tuple(
        BurnWindow(w.urgency, min(w.rate, cap), max(floor, round(w.long * scale)), max(floor, round(w.short * scale)))
        for w in _STANDARD
    )


def written_windows(urgency: Urgency, written: Iterable[BurnWindowSpec], scrape_interval: float) -> list[BurnWindow]:
    """The fastest first. A range that cannot hold two scrapes would never fire, so it gets the shortest that can."""

    def seconds(text: str) -> int:
        length = round(parse_duration(text))
        return length if length >= 2 * scrape_interval else shortest_range(scrape_interval)

    windows = (BurnWindow(urgency, Decimal(repr(w.burn_rate)), seconds(w.long), seconds(w.short)) for w in written)
    return sorted(windows, key=lambda window: window.long)
