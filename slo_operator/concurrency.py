"""How much work a backend is given at once. It finds its own level from the backend's latency and its refusals."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

FEWEST, USUAL = 2, 16
ADJUST_EVERY = 1.0
# While a query has been under way for this long, more at once would only add to what the backend is stuck on.
SLOW_SECONDS = 2.0
# Latency counts as raised at this many times the usual, plus so many seconds. The usual one may rise by a fiftieth.
RAISED, NOISE, DRIFT = 2, 0.05, 1.02


@dataclass
class Concurrency:
    ceiling: int
    clock: Callable[[], float] = time.monotonic
    level: int = field(init=False)
    was_reached: bool = False
    """The level has held due work back since it was last adjusted."""
    _running: dict[object, float] = field(default_factory=dict)
    _latencies: list[float] = field(default_factory=list)
    _usual_latency: float = float("inf")
    _was_refused: bool = False
    _adjusted_at: float = 0

    def __post_init__(self) -> None:
        self.level = min(USUAL, self.ceiling)

    def limited_to(self, ceiling: int) -> Self:
        self.ceiling, self.level = min(self.ceiling, ceiling), min(self.level, ceiling)
        return self

    def began(self, query: object) -> None:
        self._running[query] = self.clock()

    def ended(self, query: object, *, is_refused: bool) -> None:
        now = self.clock()
        self._latencies.append(now - self._running.pop(query))
        self._was_refused |= is_refused
        if now - self._adjusted_at >= ADJUST_EVERY:
            self.level = min(max(FEWEST, self._next_level(now)), self.ceiling)
            self._latencies, self._was_refused, self.was_reached, self._adjusted_at = [], False, False, now

    def _next_level(self, now: float) -> int:
        # The lower quartile, since some queries are slow for reasons of their own.
        latency = sorted(self._latencies)[len(self._latencies) // 4]
        is_raised = latency > RAISED * self._usual_latency + NOISE
        # Above the usual level, a rise may be our own doing.
        highest = self._usual_latency * DRIFT + NOISE / 100 if self.level <= USUAL else self._usual_latency
        self._usual_latency = min(latency, highest)
        is_stuck = now - next(iter(self._running.values()), now) > SLOW_SECONDS
        if self._was_refused:
            return self.level // 2
        if is_raised:
            return max(min(self.level, USUAL // 2), self.level * 3 // 4)
        if self.was_reached and not is_stuck:
            return self.level + max(1, self.level // 4)
        return self.level + (self.level < USUAL) - (self.level > USUAL)
