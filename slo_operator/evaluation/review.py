"""Reads hours again that the ledger already has, since a first reading can be too early or lack a store."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress

from slo_operator.api.durations import DAY, HOUR
from slo_operator.core.counting.traces import LOOKAHEAD
from slo_operator.core.ledger.layout import GRACE
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.problems import Problem
from slo_operator.core.spans import Span, merge
from slo_operator.evaluation.backfill import LOOKS_AT_RECENT, TimeBudget
from slo_operator.evaluation.counting.reader import BucketReader

RECENT = 12 * HOUR
# A store can be missing from an answer with no warning. So hours that lack data are asked for again, ever more rarely.
FIRST_RETRY, LAST_RETRY = GRACE, 6 * HOUR
CHUNK = DAY


class Review:
    __slots__ = ("_hours", "_ledger", "_owed_at", "_parts", "_retry_after", "_retry_at", "_reviewed_at")

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._reviewed_at = self._retry_at = 0
        self._retry_after = FIRST_RETRY
        self._owed_at = 0
        """The time for the next second reading, or 0 if none is waiting."""
        self._hours: list[Span] = []
        self._parts: list[Span] = []

    @property
    def has_backlog(self) -> bool:
        return bool(self._hours or self._parts)

    async def read_newest(self, reader: BucketReader, hours: Span, delay: int = 0) -> None:
        """Once an hour, after `delay`, read the hour before the newest again, and recent ones with gaps.

        Data can come late. And the newest is read again while the samples after it may change what its last ones mean.
        """
        closed = hours.end
        ledger, recent, reviewed_at = self._ledger, self._own(Span(closed - RECENT, closed)), self._reviewed_at
        if not ledger.reviewed_until:
            ledger.reviewed_until = (min(closed, ledger.span.end) if ledger.span.seconds else closed) - HOUR
        due = []
        if reviewed_at < closed + GRACE:
            self._owed_at = self._owed_at or reader.now + delay
        elif reviewed_at < closed + LOOKAHEAD and reader.profile.unsettled_at >= reviewed_at:
            due.append(Span(closed - HOUR, closed).within(recent))
        if is_time := 0 < self._owed_at <= reader.now:
            owed = self._own(Span(ledger.reviewed_until, closed - HOUR).within(hours))
            due += [Span(closed - 2 * HOUR, closed).within(owed), *ledger.gappy(recent)]
        for run in merge(due):
            await self.read(reader, run, LOOKS_AT_RECENT)
        self._reviewed_at = reader.now
        if is_time:
            ledger.reviewed_until, self._owed_at = owed.start, 0
            # The figures stand without this, and old hours may be in a store that is down.
            with suppress(Problem):
                ledger.reviewed_until = await self._read_oldest(reader, owed, done=due)

    async def _read_oldest(self, reader: BucketReader, owed: Span, done: Sequence[Span]) -> int:
        """Work off some of what a stop left owed, up to an hour that lacks its first reading. Return where it ends."""
        oldest = Span(owed.start, owed.start + RECENT).within(owed)
        end = min((run.start for run in self._ledger.unread(oldest)), default=oldest.end)
        for run in merge(hour for hour in Span(owed.start, end).split(HOUR) if not any(map(hour.overlaps, done))):
            await self.read(reader, run, LOOKS_AT_RECENT)
        return end

    def plan(self, hours: Span, now: int) -> None:
        """Put on the backlog those of these hours that lack data, or were counted without the model of counters."""
        if now < self._retry_at:
            return
        ledger, hours = self._ledger, self._own(hours)
        due = ledger.outdated(hours)
        if self._retry_at:
            due += ledger.uncovered(hours)
            self._retry_after = min(2 * self._retry_after, LAST_RETRY)
        self._retry_at = now + self._retry_after
        self._add(due)
        parts = (part for part, bucket in ledger.parts.items() if not bucket.revision or not bucket.covered)
        self._parts = [part for part in parts if part.overlaps(hours) and not ledger.is_final(part)]

    async def read_backlog(self, reader: BucketReader, budget: TimeBudget) -> None:
        """The figures stand without this, so after a failure the rest waits for the next plan."""
        try:
            while self._hours:
                run = self._hours.pop()
                chunk = Span(max(run.start, run.end - CHUNK), run.end)
                self._hours += merge([Span(run.start, chunk.start)])
                await self.read(reader, chunk, 0)
                if budget.is_over:
                    return
            while self._parts and not budget.is_over:
                part = self._parts.pop()
                self._ledger.record(part, await reader.read_one(part, looks=0))
        except Problem:
            self._hours, self._parts = [], []

    async def read_outdated(self, reader: BucketReader, hours: Span) -> None:
        for run in merge(h for old in self._ledger.outdated(self._own(hours)) for h in self._open_hours(old)):
            await self.read(reader, run, 0)

    async def read(self, reader: BucketReader, run: Span, looks: int) -> None:
        ledger = self._ledger
        async for hour, reading in reader.read(run, HOUR, looks=looks):
            if (held := ledger.get(hour)) is None or ledger.is_final(hour):
                continue
            ledger.record(hour, reading)
            if not held.revision or ledger.get(hour) == held:
                continue
            for part in [part for part in ledger.parts if part.overlaps(hour)]:
                ledger.record(part, await reader.read_one(part, looks=looks))
            if hour.start == run.start and reading.samples > held.samples:
                # What was missing from this hour's first reading may have been from earlier ones too.
                self._add([self._own(Span(run.start - 2 * run.seconds, run.start))])

    def _own(self, hours: Span) -> Span:
        """Those that are held, less any that were counted with another indicator."""
        return Span(max([hours.start, *self._ledger.seams]), hours.end).within(self._ledger.span)

    def _add(self, runs: Iterable[Span]) -> None:
        self._hours = merge([*self._hours, *(hour for run in runs for hour in self._open_hours(run))])

    def _open_hours(self, run: Span) -> list[Span]:
        return [hour for hour in run.split(HOUR) if not self._ledger.is_final(hour)]
