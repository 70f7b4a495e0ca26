"""Fills a ledger from the backend: newest first, in chunks that each take a few seconds."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from slo_operator.api.durations import DAY, HOUR
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.problems import BackendUnavailable
from slo_operator.core.spans import Span, merge
from slo_operator.evaluation.counting.reader import BucketReader

# Further looks at an hour with a gap, in case another replica has it. Recent hours get more each hour anyway.
LOOKS_AT_HISTORY = 6
LOOKS_AT_RECENT = 3
SMALLEST_CHUNK, LARGEST_CHUNK = 8 * HOUR, 16 * DAY
QUICK_SECONDS, SLOW_SECONDS = 3, 12
# So little to read is no backfill: the evaluation waits for it.
ROUTINE_PIECES = 48


@dataclass
class TimeBudget:
    """How long one call may read history, and who hears of the progress."""

    seconds: float = math.inf
    on_progress: Callable[[float], None] = lambda _: None
    has_spare_time: bool = True
    """Whether hours that already have counts may be read again."""
    review_delay: int = 0
    """How many seconds the hourly second reading may wait for a later call."""
    _began: float = field(default_factory=lambda: time.monotonic())

    @property
    def is_over(self) -> bool:
        return time.monotonic() - self._began > self.seconds


class Backfill:
    __slots__ = ("_chunk", "_ledger", "_recounting", "progress")

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._chunk = SMALLEST_CHUNK
        self._recounting: int | None = None
        """While set, everything before this time is read again."""
        self.progress = 0.0

    def recount(self, now: int) -> None:
        self._recounting = now

    async def fill(self, reader: BucketReader, hours: Span, parts: Sequence[Span], budget: TimeBudget) -> bool:
        """Read what the ledger lacks of these hours and parts. Return False if time ran out first."""
        ledger, is_recount = self._ledger, bool(self._recounting)
        again = Span(max(ledger.seams, default=0), self._recounting or 0)
        if is_recount:
            hours = Span(min(hours.start, ledger.span.start or hours.start), hours.end)
        runs = merge([*ledger.unread(hours), again.within(hours)])
        parts = [part for part in parts if part not in ledger.parts]
        if is_recount:
            parts += [part for part in ledger.parts if part.overlaps(hours) and part.start >= again.start]
        left = sum(run.seconds for run in runs)
        may_pause = left // HOUR + len(parts) > ROUTINE_PIECES
        while runs:
            chunk = await self._read_chunk(reader, runs, is_recount=is_recount)
            if self._recounting:
                self._recounting = min(again.end, chunk.start)
            left -= chunk.seconds
            self.progress = 1 - left / hours.seconds
            budget.on_progress(self.progress)
            if runs and may_pause and budget.is_over:
                return False
        for part in parts:
            ledger.record(part, await reader.read_one(part, looks=LOOKS_AT_RECENT), is_recount=is_recount)
            if may_pause and budget.is_over and not is_recount and part != parts[-1]:
                return False
        self._recounting = None
        return True

    async def _read_chunk(self, reader: BucketReader, runs: list[Span], *, is_recount: bool) -> Span:
        """Take the newest chunk off the runs."""
        run, began = runs.pop(), time.monotonic()
        chunk = Span(max(run.start, run.end - self._chunk), run.end)
        runs += merge([Span(run.start, chunk.start)])
        try:
            async for hour, bucket in reader.read(chunk, HOUR, looks=LOOKS_AT_HISTORY):
                self._ledger.record(hour, bucket, is_recount=is_recount)
        except BackendUnavailable:
            # A busy server may manage less.
            self._resize_chunk(chunk, math.inf)
            raise
        self._resize_chunk(chunk, time.monotonic() - began)
        return chunk

    def _resize_chunk(self, chunk: Span, took: float) -> None:
        if took > SLOW_SECONDS:
            self._chunk = max(SMALLEST_CHUNK, self._chunk // 2 // HOUR * HOUR)
        elif took < QUICK_SECONDS and chunk.seconds == self._chunk:
            self._chunk = min(LARGEST_CHUNK, self._chunk * (8 if took < QUICK_SECONDS / 8 else 2))
