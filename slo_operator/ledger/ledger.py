"""An SLO's counts in memory."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from functools import lru_cache, partial
from itertools import compress, islice
from operator import ne
from typing import NamedTuple

from slo_operator.budget import Piece, Tally
from slo_operator.counting.bucket import EMPTY, MAX_GROUPS, Bucket, DataQuality, Group, merged
from slo_operator.ledger.periods import ClosedPeriod, PastViolation
from slo_operator.ledger.terms import NO_TERMS
from slo_operator.times import HOUR, Span, merge, round_down, round_out

_NARROWEST_FIRST = "BHid"
_piece, _tally = partial(tuple.__new__, Piece), partial(tuple.__new__, Tally)


@lru_cache(64)
def _hours_of(run: Span) -> Sequence[Span]:
    return run.split(HOUR)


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

    @property
    def has_negatives(self) -> bool:
        return self._values.typecode not in "BH" and min(self._values, default=0) < 0

    def is_within(self, limit: float) -> bool:
        return self._values.typecode != "d" or max(map(abs, self._values), default=0) <= limit

    def get(self, hour: int) -> float:
        index = (hour - self._start) // HOUR
        return self._values[index] if 0 <= index < len(self._values) else 0

    def read(self, hours: Span) -> Sequence[float]:
        """One value for each of the hours."""
        first, last = (hours.start - self._start) // HOUR, (hours.end - self._start) // HOUR
        if 0 <= first <= last <= len(self._values):
            return self._values[first:last]
        held = hours.within(self.span)
        if not held.seconds:
            return self._zeros(hours.seconds)
        values = self._values[(held.start - self._start) // HOUR : (held.end - self._start) // HOUR]
        return self._zeros(held.start - hours.start) + values + self._zeros(hours.end - held.end)

    def summary(self, hours: Span) -> Summary:
        """The last one is kept: every evaluation of an hour asks about the same hours."""
        if self._summary is None or self._summary.hours != hours:
            values = self.read(hours)
            self._summary = Summary(hours, sum(values), min(values, default=0), max(values, default=0))
        return self._summary

    @classmethod
    def added(cls, columns: Sequence[Column]) -> Column:
        if len(columns) == 1:
            return columns[0]
        found, held = cls(), [column.span for column in columns if column.span.seconds]
        if held:
            hours = Span(min(held).start, max(span.end for span in held))
            found.write(hours.start, [*map(sum, zip(*(column.read(hours) for column in columns), strict=True))])
        return found

    def write(self, hour: int, values: Sequence[float]) -> None:
        self._summary = None
        packed = self._packed(values)
        if not self._values:
            self._start = hour
        if hour < self._start:
            self._values = self._zeros(self._start - hour) + self._values
            self._start = hour
        if (index := (hour - self._start) // HOUR) > len(self._values):
            self._values += self._zeros(hour - self.span.end)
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


# The flags of an hour. They are stored, so their values are fixed.
READ, WHOLE, WITHOUT_GROUPS, OF_QUERY = 1, 2, 4, 8
# Twice the limit, so that no window within it loses its groups because the window before had others.
MOST_GROUPS_KEPT = 2 * MAX_GROUPS
# In one hour. More is no count, and would overflow a sum.
MOST_EVENTS = 10**18


class Ledger:
    """Closed hours, the parts of those that maintenance or a calendar cuts, and the records for reports."""

    __slots__ = (
        "_group_sums",
        "bad",
        "covered",
        "flags",
        "group_by",
        "groups",
        "indicator_changes",
        "parts",
        "periods",
        "quality",
        "recounts",
        "reviewed_until",
        "revisions",
        "samples",
        "terms",
        "total",
        "unsaved",
        "violations",
        "window_seconds",
    )

    def __init__(self) -> None:
        self.bad, self.total, self.covered, self.flags = Column(), Column(), Column(), Column()
        self.samples, self.recounts, self.revisions = Column(), Column(), Column()
        self.quality: dict[int, DataQuality] = {}
        """Of the hours that are not clean, by their start."""
        self.group_by: tuple[str, ...] = ()
        self.groups: dict[Group, tuple[Column, Column]] = {}
        self._group_sums: tuple[Sequence[Span], dict[Group, Tally]] | None = None
        self.window_seconds = 0
        """Any stretch of this length holds at most MOST_GROUPS_KEPT groups."""
        self.parts: dict[Span, Bucket] = {}
        self.periods: dict[Span, ClosedPeriod] = {}
        self.violations: dict[int, PastViolation] = {}
        self.indicator_changes: list[int] = []
        """When the counts went on from those of another indicator."""
        self.terms = NO_TERMS
        """Only the page of the terms has any."""
        self.reviewed_until = 0
        """The start of the first hour that is owed a second reading, or 0 if that is not known."""
        self.unsaved: list[Span] = []

    @property
    def span(self) -> Span:
        return self.flags.span

    @property
    def has_data(self) -> bool:
        return any(self.covered.read(self.span))

    @property
    def end_of_data(self) -> int:
        hours = self.span
        empty = next((n for n, seconds in enumerate(reversed(self.covered.read(hours))) if seconds), None)
        return hours.start if empty is None else hours.end - empty * HOUR

    def first_data(self, hours: Span) -> int:
        """The start of the first hour that has any, or else the end."""
        if self.covered.get(hours.start):
            return hours.start
        covered = self.covered.read(hours)
        return next((hours.start + index * HOUR for index, seconds in enumerate(covered) if seconds), hours.end)

    def regroup(self, group_by: tuple[str, ...]) -> None:
        """Keep only the totals of counts that were grouped by other labels."""
        if group_by != self.group_by:
            self.drop_groups()
        self.group_by = group_by

    def drop_groups(self) -> None:
        self.groups, self._group_sums = {}, None
        self.flags.write(
            self.span.start, [int(flags) and int(flags) | WITHOUT_GROUPS for flags in self.flags.read(self.span)]
        )
        self.parts = {part: bucket._replace(groups=None) for part, bucket in self.parts.items()}

    def of_groups(self, groups: Collection[Group]) -> Ledger:
        """Return a view for reading, as if there were no other groups. An hour that lacks its groups is unknown."""
        own, hours = copy(self), self.span
        own.groups, own._group_sums = {group: self.groups[group] for group in groups if group in self.groups}, None
        own.bad, own.total = (Column.added([pair[side] for pair in own.groups.values()]) for side in (0, 1))
        own.parts = {span: bucket.of_groups(groups) for span, bucket in self.parts.items()}
        own.quality = {hour: its for hour, one in self.quality.items() if (its := one.of_groups(groups))}
        if not self.has_groups(hours):
            flags, own.covered, own.flags = self.flags.read(hours), Column(), Column()
            each = zip(flags, self.covered.read(hours), strict=True)
            own.covered.write(hours.start, [0 if int(flag) & WITHOUT_GROUPS else seconds for flag, seconds in each])
            own.flags.write(hours.start, [int(flag) & ~WITHOUT_GROUPS for flag in flags])
        return own

    def get(self, span: Span, only: Collection[Group] | None = None) -> Bucket | None:
        """An hour has `only` these of its groups, since thousands take a while to gather."""
        if span.seconds != HOUR:
            return self.parts.get(span)
        hour = span.start
        if not (flags := int(self.flags.get(hour))):
            return None
        tallies = ((group, Tally(bad.get(hour), total.get(hour))) for group, (bad, total) in self.columns(only))
        groups = None if flags & WITHOUT_GROUPS else {group: tally for group, tally in tallies if any(tally)}
        tally = Tally(self.bad.get(hour), self.total.get(hour))
        covered, is_whole = int(self.covered.get(hour)), bool(flags & WHOLE)
        samples, recounts, revision = (
            int(column.get(hour)) for column in (self.samples, self.recounts, self.revisions)
        )
        quality, is_of_query = self.quality.get(hour), bool(flags & OF_QUERY)
        return Bucket(tally, covered, is_whole, groups, quality, samples, recounts, revision, is_of_query)

    def record(self, span: Span, reading: Bucket, *, is_recount: bool = False) -> None:
        """Take in what was just read from the backend."""
        if not all(abs(count) <= MOST_EVENTS for count in reading.tally):
            reading = EMPTY
        near = Span(span.end - self.window_seconds, span.start + self.window_seconds)
        if reading.groups and not self.has_room(near, reading.groups):
            reading = reading._replace(groups=None)
        held = self.get(span)
        self.put(span, held.updated(reading, is_recount=is_recount) if held else reading._replace(revision=1))

    def has_room(self, during: Span, groups: Collection[Group]) -> bool:
        """Whether the groups of this time and these others are within the limit."""
        if len(self.groups) + len(groups) <= MOST_GROUPS_KEPT:
            return True
        held = (group for group, (_, total) in self.groups.items() if total.span.overlaps(during))
        return len({*groups, *islice(held, MOST_GROUPS_KEPT + 1)}) <= MOST_GROUPS_KEPT

    def put(self, span: Span, bucket: Bucket) -> None:
        """Hold this count of an hour or a part of one, unless the one that is held outranks it."""
        held = self.get(span)
        if held and (bucket == held or bucket.rank < held.rank):
            return
        self.touch(span.start)
        if span.seconds != HOUR:
            self.parts[span] = bucket
            return
        hour = span.start
        self.bad.write(hour, [bucket.tally.bad])
        self.total.write(hour, [bucket.tally.total])
        self.covered.write(hour, [bucket.covered])
        flags = WHOLE * bucket.whole | WITHOUT_GROUPS * (bucket.groups is None) | OF_QUERY * bucket.is_of_query
        self.flags.write(hour, [READ | flags])
        self.samples.write(hour, [bucket.samples])
        self.revisions.write(hour, [bucket.revision])
        if bucket.recounts or (held and held.recounts):
            self.recounts.write(hour, [bucket.recounts])
        self.quality.pop(hour, None)
        if bucket.quality:
            self.quality[hour] = bucket.quality
        gone = dict.fromkeys((held and held.groups) or (), Tally())
        for group, tally in (gone | dict(bucket.groups or {})).items():
            bad, total = self.columns_of(group)
            bad.write(hour, [tally.bad])
            total.write(hour, [tally.total])

    def unsaved_buckets(self) -> dict[Span, Bucket]:
        hours = {hour: bucket for run in self.unsaved for hour in run.split(HOUR) if (bucket := self.get(hour))}
        return hours | {part: bucket for part, bucket in self.parts.items() if any(map(part.overlaps, self.unsaved))}

    def columns_of(self, group: Group) -> tuple[Column, Column]:
        """Return a group's bad and total events, to be written."""
        self._group_sums = None
        if group not in self.groups:
            self.groups[group] = (Column(), Column())
        return self.groups[group]

    def touch(self, time: int) -> None:
        hour = round_down(time, HOUR)
        self.unsaved = merge([*self.unsaved, Span(hour, hour + HOUR)])

    def pieces(self, hours: Span) -> list[Piece]:
        """Return those of these hours that have data. A report walks thousands of months, so this avoids all calls."""
        bad, total, covered = self.bad.read(hours), self.total.read(hours), self.covered.read(hours)
        each = map(_piece, zip(_hours_of(hours), map(_tally, zip(bad, total, strict=True)), strict=True))
        return list(each if all(covered) else compress(each, map(any, zip(covered, bad, total, strict=True))))

    def has_groups(self, hours: Span) -> bool:
        return not any(int(flags) & WITHOUT_GROUPS for flags in set(self.flags.read(hours)))

    def group_sums(self, runs: Sequence[Span], only: Collection[Group] | None = None) -> dict[Group, Tally]:
        """Add each group up over these runs of hours. The last sum of all is kept, since it holds for an hour."""
        if only is None and self._group_sums and self._group_sums[0] == runs:
            return self._group_sums[1]
        hours = Span(runs[0].start, runs[-1].end) if runs else Span(0, 0)
        counts = bytearray(hours.seconds // HOUR)
        for start, end in runs:
            counts[(start - hours.start) // HOUR : (end - hours.start) // HOUR] = b"\1" * ((end - start) // HOUR)
        found = {
            group: Tally(sum(compress(bad.read(hours), counts)), sum(compress(total.read(hours), counts)))
            for group, (bad, total) in self.columns(only)
        }
        if only is None:
            self._group_sums = runs, found
        return found

    def columns(self, only: Collection[Group] | None) -> Iterable[tuple[Group, tuple[Column, Column]]]:
        return self.groups.items() if only is None else ((g, self.groups[g]) for g in only if g in self.groups)

    def sum(self, hours: Span, only: Collection[Group] | None = ()) -> Bucket:
        """Return whole hours as one bucket, with `only` these groups, or with all for None."""
        groups = None
        if not self.group_by or self.has_groups(hours):
            groups = self.group_sums([hours], only) if self.groups and only != () else {}
        tally = Tally(self.bad.summary(hours).sum, self.total.summary(hours).sum)
        quality = merged(self._quality_of(hours).values()) if self.quality else None
        return Bucket(tally, int(self.covered.summary(hours).sum), True, groups, quality)

    def unread(self, hours: Span) -> list[Span]:
        return [] if self.flags.summary(hours).least else self._lacking(READ, hours)

    def gappy(self, hours: Span) -> list[Span]:
        return self._lacking(WHOLE, hours)

    def uncovered(self, hours: Span) -> list[Span]:
        """The hours of which some time has no data."""
        covered = self.covered.read(hours)
        if min(covered, default=HOUR) >= HOUR:
            return []
        return merge(hour for hour, seconds in zip(hours.split(HOUR), covered, strict=True) if seconds < HOUR)

    def outdated(self, hours: Span, *, is_of_query: bool) -> list[Span]:
        """Return the hours that were counted without the model of counters, or by a query without its samples."""
        revisions, flags = self.revisions.read(hours), self.flags.read(hours)
        if all(revisions) and not is_of_query:
            return []
        each = zip(hours.split(HOUR), flags, revisions, strict=True)
        return merge(
            h for h, own, revision in each if own and (not revision or (is_of_query and not int(own) & OF_QUERY))
        )

    def unread_again(self, span: Span) -> None:
        """Forget that the empty hours and parts of this time were read."""
        for hour in round_out(span, HOUR).within(self.span).split(HOUR):
            if not (self.covered.get(hour.start) or self.total.get(hour.start) or self.bad.get(hour.start)):
                self.flags.write(hour.start, [0])
        self.parts = {part: bucket for part, bucket in self.parts.items() if bucket.has_data or not part.overlaps(span)}

    def is_final(self, span: Span) -> bool:
        """A period that was closed on counts from before the model keeps them: they are what was reported."""
        revision = self.parts[span].revision if span in self.parts else self.revisions.get(span.start)
        return not revision and any(span.overlaps(period) for period in self.periods)

    def _quality_of(self, hours: Span) -> dict[int, DataQuality]:
        starts = range(hours.start, hours.end, HOUR)
        return {hour: self.quality[hour] for hour in starts if hour in self.quality}

    def _lacking(self, flag: int, hours: Span) -> list[Span]:
        each = zip(range(hours.start, hours.end, HOUR), self.flags.read(hours), strict=True)
        return merge(Span(hour, hour + HOUR) for hour, value in each if not int(value) & flag)

    def note_violations(self, violations: Iterable[PastViolation]) -> None:
        for violation in violations:
            if self.violations.get(violation.start) != violation:
                self.violations[violation.start] = violation
                self.touch(violation.start)

    def close(self, period: ClosedPeriod) -> None:
        self.periods[period.span] = period
        self.touch(period.span.end - 1)

    def absorb(self, other: Ledger, during: Span) -> None:
        """Take over what `other` holds of these whole hours, unless it is outranked or a period was closed earlier."""
        hours = during.within(other.span)
        self.group_by = other.group_by or self.group_by
        if not any(self.flags.read(hours)):
            self._paste(other, hours)
        else:
            for start in self._differing(other, hours):
                if bucket := other.get(hour := Span(start, start + HOUR)):
                    self.put(hour, bucket)
        for span, bucket in other.parts.items():
            if span.overlaps(during):
                self.put(span, bucket)
        for span, period in other.periods.items():
            if during.start < span.end <= during.end:
                first, second = sorted((self.periods.get(span, period), period), key=lambda one: one.closed_at)
                self.periods[span] = first.with_amendments(second.amendments)
        for start, violation in other.violations.items():
            held = self.violations.get(start)
            if during.start <= start < during.end and (held is None or held.end is None):
                self.violations[start] = violation
        self.indicator_changes = sorted(
            {
                *self.indicator_changes,
                *(changed_at for changed_at in other.indicator_changes if during.start < changed_at <= during.end),
            }
        )
        if other.terms is not NO_TERMS:
            self.terms = self.terms.merged(other.terms)
        # A page speaks for no later hours: the next one may not get saved.
        self.reviewed_until = max(self.reviewed_until, min(other.reviewed_until, during.end))

    def _differing(self, other: Ledger, hours: Span) -> list[int]:
        """The starts of the hours that are not the same in both. Whole columns compare far faster than buckets."""
        starts, absent = range(hours.start, hours.end, HOUR), (Column(), Column())
        found = {start for start in starts if self.quality.get(start) != other.quality.get(start)}
        pairs = [*zip(self._overall(), other._overall(), strict=True)]
        for group in self.groups.keys() | other.groups.keys():
            pairs += zip(self.groups.get(group, absent), other.groups.get(group, absent), strict=True)
        for pair in pairs:
            mine, theirs = (column.read(hours) for column in pair)
            if mine != theirs:
                found.update(compress(starts, map(ne, mine, theirs)))
        return sorted(found)

    def _paste(self, other: Ledger, hours: Span) -> None:
        if not hours.seconds:
            return
        for mine, theirs in zip(self._overall(), other._overall(), strict=True):
            if (held := hours.within(theirs.span)).seconds:
                mine.write(held.start, theirs.read(held))
        self.quality |= other._quality_of(hours) if other.quality else {}
        for group, columns in other.groups.items():
            held = hours.within(columns[1].span)
            bad, total = columns[0].read(held), columns[1].read(held)
            if any(total) or any(bad):
                own = self.columns_of(group)
                own[0].write(held.start, bad)
                own[1].write(held.start, total)

    def forget_before(self, hour: int) -> None:
        """Free memory. What is stored stays stored, and closed periods stay known."""
        hour = min(hour, self.unsaved[0].start) if self.unsaved else hour
        for column in (*self._overall(), *(column for pair in self.groups.values() for column in pair)):
            column.forget_before(hour)
        self.groups = {group: pair for group, pair in self.groups.items() if pair[1].span.seconds}
        self._group_sums = None
        self.parts = {span: bucket for span, bucket in self.parts.items() if span.end > hour}
        self.quality = {start: quality for start, quality in self.quality.items() if start >= hour}

    def _overall(self) -> tuple[Column, ...]:
        return self.bad, self.total, self.covered, self.flags, self.samples, self.recounts, self.revisions
