"""Fills a ledger from the backend: its history, its newest minutes, and second readings."""

import math
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from slo_operator.backend import Backend
from slo_operator.counting.bucket import Bucket, combined, less
from slo_operator.counting.counter_reader import SeriesProfile
from slo_operator.counting.fetched import NewestSamples
from slo_operator.counting.reader import BucketReader, Sightings
from slo_operator.counting.traces import LOOKAHEAD
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import UnsavedCounts
from slo_operator.ledger.past import GRACE, SLICE, Closed, Layout, Past
from slo_operator.objective import Objective
from slo_operator.problems import BackendUnavailable, Problem
from slo_operator.times import DAY, HOUR, Span, merge, round_down

# Further looks at an hour with a gap, in case another replica has it. Recent hours get more each hour anyway.
LOOKS_AT_HISTORY = 6
LOOKS_AT_RECENT = 3
SMALLEST_CHUNK, LARGEST_CHUNK = 8 * HOUR, 16 * DAY
QUICK_SECONDS, SLOW_SECONDS = 3, 12
# So little to read is no backfill: the evaluation waits for it.
ROUTINE_PIECES = 48
# After a long stop, hours that the window no longer needs are still read for reports, up to this far back.
CATCH_UP = 35 * DAY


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
    """Reads the hours that a ledger lacks: newest first, in chunks that each take a few seconds."""

    __slots__ = ("_chunk", "_ledger", "_recounting", "progress")

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._chunk = SMALLEST_CHUNK
        self._recounting: int | None = None
        """While set, everything before this time is read again."""
        self.progress = 0.0

    @property
    def is_recounting(self) -> bool:
        return self._recounting is not None

    def recount(self, now: int) -> None:
        self._recounting = now

    async def fill(self, reader: BucketReader, hours: Span, parts: Sequence[Span], budget: TimeBudget) -> bool:
        """Read what the ledger lacks of these hours and parts. Return False if time ran out first."""
        ledger, is_recount = self._ledger, bool(self._recounting)
        again = Span(max(ledger.indicator_changes, default=0), self._recounting or 0)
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
            for hour, bucket in (await reader.read(chunk, HOUR, looks=LOOKS_AT_HISTORY)).items():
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


class RecentPieces:
    """The pieces that no ledger holds: the newest minutes, and a rolling window's ragged start."""

    __slots__ = ("_closed", "_counted", "_read", "_read_at", "_samples", "buckets")

    def __init__(self) -> None:
        self.buckets: dict[Span, Bucket] = {}
        self._read: dict[Span, Bucket] = {}
        """As the backend gave them."""
        self._counted: dict[Span, Bucket] = {}
        """The last open piece, and earlier ones whose events the backend has lost since."""
        self._closed = self._read_at = 0
        self._samples = NewestSamples()

    async def refresh(
        self, reader: BucketReader, wanted: Collection[Span], newest: Sequence[Span], closed: int
    ) -> None:
        """Read the open pieces. A closed one is read once more when the next closes, and then only if it has a gap.

        Until then it is also read again while the samples after it may change what its last ones mean.
        """
        with self._samples.following(closed - SLICE, reader.now):
            await self._refresh(replace(reader, newest=self._samples), wanted, closed)
        self._keep_what_the_backend_lost(newest)

    async def _refresh(self, reader: BucketReader, wanted: Collection[Span], closed: int) -> None:
        kept = {span: bucket for span, bucket in self._read.items() if span in wanted and span.end <= self._closed}
        # When the last minutes were empty too, an empty answer is no surprise worth asking again about.
        is_idle = self._read and not any(b.covered for span, b in self._read.items() if span.end > self._closed - SLICE)
        looks = 0 if is_idle else LOOKS_AT_RECENT
        read = {span: await reader.read_one(span, looks=looks) for span in sorted(wanted)[::-1] if span.end > closed}
        due = {span for span in wanted if span not in kept and span not in read}
        if closed != self._closed:
            due |= {span for span, bucket in kept.items() if not bucket.whole or span.end > self._closed - SLICE}
        if reader.profile.unsettled_at >= self._read_at:
            due |= {span for span in kept if span.end + LOOKAHEAD > self._read_at}
        slices = {span for span in due if span.seconds == SLICE and span.end % SLICE == 0}
        read |= {span: await reader.read_one(span, looks=looks) for span in due - slices}
        for run in merge(slices):
            read |= await reader.read(run, SLICE, looks=LOOKS_AT_RECENT)
        kept |= {span: kept[span].updated(new) if span in kept else new for span, new in read.items()}
        # By the caller's spans, which SLOs share.
        self.buckets = self._read = {span: kept[span] for span in wanted}
        self._closed, self._read_at = closed, reader.now

    def resume(self, buckets: Mapping[Span, Bucket], until: int) -> None:
        """Go on from the evaluation of another process."""
        self.buckets = self._read = dict(buckets)
        self._counted = {span: buckets[span] for span in sorted(buckets)[-1:] if span.end == until}
        self._closed, self._read_at = Closed.at(until).slices, until

    def unread_again(self) -> None:
        self._read = {span: bucket for span, bucket in self._read.items() if bucket.has_data}

    def _keep_what_the_backend_lost(self, newest: Sequence[Span]) -> None:
        """A backend that has begun anew lacks what the last open piece had. That goes into the piece with the gap."""
        lost = {}
        for span, counted in self._counted.items():
            now = {piece: self.buckets[piece] for piece in newest if piece.overlaps(span)}
            gappy = next((piece for piece, bucket in now.items() if not bucket.whole), None)
            if gappy and min(now).start <= span.start and counted.samples > sum(b.samples for b in now.values()):
                found = combined([now[gappy], less(counted._replace(quality=None), combined(now.values()))])
                self.buckets, lost[span] = self.buckets | {gappy: found}, counted
        self._counted = lost | {newest[-1]: self._read[newest[-1]]} if newest else {}


RECENT = 12 * HOUR
# A store can be missing from an answer with no warning. So hours that lack data are asked for again, ever more rarely.
FIRST_RETRY, LAST_RETRY = GRACE, 6 * HOUR
CHUNK = DAY


class Review:
    """Reads hours again that the ledger already has, since a first reading can be too early or lack a store."""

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

    def plan(self, reader: BucketReader, hours: Span) -> None:
        """Put on the backlog those of these hours that lack data, or were counted in an outdated way."""
        if (now := reader.now) < self._retry_at:
            return
        ledger, hours = self._ledger, self._own(hours)
        is_of_query = not reader.indicator.raw
        due = ledger.outdated(hours, is_of_query=is_of_query)
        if self._retry_at:
            due += ledger.uncovered(hours)
            self._retry_after = min(2 * self._retry_after, LAST_RETRY)
        self._retry_at = now + self._retry_after
        self._add(due)
        parts = (
            part
            for part, bucket in ledger.parts.items()
            if not (bucket.revision and bucket.covered and bucket.is_of_query == is_of_query)
        )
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
        outdated = self._ledger.outdated(self._own(hours), is_of_query=not reader.indicator.raw)
        for run in merge(hour for old in outdated for hour in self._open_hours(old)):
            await self.read(reader, run, 0)

    async def read(self, reader: BucketReader, run: Span, looks: int) -> None:
        ledger = self._ledger
        for hour, reading in (await reader.read(run, HOUR, looks=looks)).items():
            if (held := ledger.get(hour)) is None or ledger.is_final(hour):
                continue
            # An empty answer that could not be checked says nothing of the held count.
            if not (reading.has_data or reader.sighted):
                continue
            ledger.record(hour, reading)
            if not held.revision or held.is_of_query != reading.is_of_query or ledger.get(hour) == held:
                continue
            for part in [part for part in ledger.parts if part.overlaps(hour)]:
                ledger.record(part, await reader.read_one(part, looks=looks))
            if hour.start == run.start and reading.samples > held.samples:
                # What was missing from this hour's first reading may have been from earlier ones too.
                self._add([self._own(Span(run.start - 2 * run.seconds, run.start))])

    def _own(self, hours: Span) -> Span:
        """Those that are held, less any that were counted with another indicator."""
        return Span(max([hours.start, *self._ledger.indicator_changes]), hours.end).within(self._ledger.span)

    def _add(self, runs: Iterable[Span]) -> None:
        self._hours = merge([*self._hours, *(hour for run in runs for hour in self._open_hours(run))])

    def _open_hours(self, run: Span) -> list[Span]:
        return [hour for hour in run.split(HOUR) if not self._ledger.is_final(hour)]


class LedgerFiller:
    """Keeps one ledger up to date. It remembers what it has read, so the next evaluation reads only what is new."""

    __slots__ = ("backfill", "closed_through", "ledger", "profile", "recent", "review", "sightings")

    def __init__(self, ledger: Ledger | None = None) -> None:
        self.ledger = ledger or Ledger()
        self.backfill, self.review, self.recent = Backfill(self.ledger), Review(self.ledger), RecentPieces()
        self.profile, self.sightings = SeriesProfile(), Sightings()
        self.closed_through = 0
        """The start of the period before which all are closed."""

    def reader(self, objective: Objective, backend: Backend, now: int) -> BucketReader:
        indicator, ledger = objective.indicator.events, self.ledger
        assert indicator, "only an indicator that counts events has a ledger"
        ledger.group_by, ledger.window_seconds = objective.group_by, objective.window.seconds
        return BucketReader(
            backend, indicator, ledger.group_by, now, self.profile, self.sightings, objective.absent_after
        )

    def resume(self, unsaved: UnsavedCounts) -> None:
        """Take up what the last process counted and did not save, so that a backend that has lost it costs nothing."""
        if unsaved.has_groups:
            for span, bucket in unsaved.closed.items():
                self.ledger.put(span, bucket)
            self.recent.resume(unsaved.recent, unsaved.until)
        if newest := max((span for span, bucket in unsaved.buckets.items() if bucket.covered), default=None):
            self.sightings.span, self.sightings.at = newest, newest.end

    def recount(self, now: int) -> None:
        self.backfill.recount(now)
        self.recent, self.profile = RecentPieces(), SeriesProfile()

    async def catch_up(
        self, reader: BucketReader, past: Past, window: Layout, start: int, budget: TimeBudget, *, is_rolling: bool
    ) -> Past | None:
        """Read what is lacking of the window, and of the hours from `start` on. None if time ran out first."""
        ledger, closed, held = self.ledger, past.closed.hours, self.ledger.span
        resume = max(held.start, closed - CATCH_UP) if held.seconds else closed - HOUR
        hours, last_hour = (
            Span(min(round_down(start, HOUR), resume, closed - HOUR), closed),
            Span(closed - HOUR, closed),
        )
        # The part that moves with a rolling window's start is not worth storing.
        moving = [part for part in window.parts if is_rolling and part.start == window.span.start]
        parts = [part for part in window.parts if not is_rolling or part.start > window.span.start]
        is_closing, seen_before = not ledger.flags.get(last_hour.start), self.recent.buckets
        while True:
            await self.recent.refresh(reader, {*window.recent, *past.newest, *moving}, past.newest, past.closed.slices)
            await self.review.read_newest(reader, hours, budget.review_delay)
            if not await self.backfill.fill(reader, hours, parts, budget):
                return None
            if not self._unread_unchecked(reader):
                break
        if is_closing:
            self._keep_what_the_backend_lost(last_hour, seen_before | self.recent.buckets)
        self.review.plan(reader, hours)
        if budget.has_spare_time:
            await self.review.read_backlog(reader, budget)
        return replace(past, recent=self.recent.buckets)

    async def read(self, reader: BucketReader, layout: Layout, budget: TimeBudget) -> Past:
        """Read what is lacking of any span, once. The budget only hears of the progress."""
        while True:
            for hours in layout.hours:
                await self.backfill.fill(reader, hours, (), budget)
            await self.backfill.fill(reader, Span(0, 0), [p for p in layout.parts if p.overlaps(layout.span)], budget)
            await self.recent.refresh(reader, layout.recent, (), Closed.at(reader.now).slices)
            if not self._unread_unchecked(reader):
                return Past.at(self.ledger, reader.now, self.recent.buckets)

    def trim(self, start: int) -> None:
        """Free the hours before `start` that neither an open period nor a second reading needs."""
        needed_from = min(self.closed_through, start, self.ledger.reviewed_until or start)
        if self.ledger.span.start < needed_from - 2 * DAY:
            self.ledger.forget_before(round_down(needed_from, HOUR) - DAY)

    def _unread_unchecked(self, reader: BucketReader) -> bool:
        """Once the backend has shown data, what came back empty before is due again. Return whether any did."""
        if not (self.sightings.unchecked and reader.sighted):
            return False
        for span in self.sightings.unchecked:
            self.ledger.unread_again(span)
        self.recent.unread_again()
        self.sightings.unchecked, self.closed_through = (), 0
        return True

    def _keep_what_the_backend_lost(self, hour: Span, seen: Mapping[Span, Bucket]) -> None:
        """A backend that came back empty no longer has the slices that were read from it earlier in the hour."""
        slices, read = combined([seen[span] for span in hour.split(SLICE) if span in seen]), self.ledger.get(hour)
        if read and slices.covered > read.covered + SLICE and slices.tally.total > read.tally.total:
            self.ledger.record(hour, slices._replace(is_of_query=read.is_of_query))
