"""Finds an incident's edges. Exact counts say in which hours to look, and a cheap query says where in them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Protocol

from slo_operator.alerts.thresholds import Thresholds
from slo_operator.backend import Backend, in_pieces, steps_in
from slo_operator.budget import Piece, Tally, added, after, span_of
from slo_operator.counting.traces import Labels
from slo_operator.incidents.timeline import CALM_GAP, incidents_in, suspicious_runs, usual_ratio
from slo_operator.indicators.base import EventIndicator
from slo_operator.indicators.metric_query import MetricQuery
from slo_operator.indicators.terms import TERM_LABEL, tagged
from slo_operator.problems import Problem
from slo_operator.times import HOUR, MINUTE, Span

# Fewer bad events than this may be a slow burn's own scatter.
FEWEST_OF_A_RISE = 10
HIGHEST_USUAL_BURN_RATE = 5
# Of a longer run, only this much of each end is looked into.
ENDS = 3 * HOUR
# A metricQuery counts nothing. With this many events a second, no change in its ratio is taken for chance.
EVENTS_A_SECOND = 100


class Onset(NamedTuple):
    run: range
    usual: float
    is_sharp: bool
    """False for a steady burn, in which no stretch stands out."""


def find_onset(pieces: Sequence[Piece], thresholds: Thresholds, allowed: float) -> Onset:
    """The newest rise that can keep an alert firing, or else the time up to now that is furthest over the budget."""
    usual = usual_ratio(pieces, allowed)
    # An outage on top of a slow burn is an incident of its own.
    if usual > min(HIGHEST_USUAL_BURN_RATE * allowed, thresholds.each[0].error_ratio / 3):
        usual = allowed
    reach = pieces[-1].span.end - thresholds.longest_short
    # No alert outlasts a calm that is longer than all its ranges.
    joined = _joined(pieces, suspicious_runs(pieces, usual, allowed), min(CALM_GAP, thresholds.longest))
    runs = [run for run in joined if pieces[run[-1]].span.end > reach]
    tallies = {run: added(pieces[run.start : run.stop]) for run in runs}
    # A stray error after an outage is not what keeps the alert firing.
    fewest = max([FEWEST_OF_A_RISE, *(tally.bad / 20 for tally in tallies.values())])
    page = thresholds.each[0]
    paging = page.error_ratio * after(pieces, pieces[-1].span.end - page.long).total
    for run, (bad, total) in reversed(tallies.items()):
        if bad > paging or (bad >= fewest and bad > 1.5 * max(usual, allowed) * total):
            return Onset(run, usual, is_sharp=True)
    stop = max((index + 1 for index, piece in enumerate(pieces) if piece.tally.bad > 0), default=len(pieces))
    limit = min(allowed, thresholds.lowest)
    over = list(accumulate(piece.tally.bad - limit * piece.tally.total for piece in reversed(pieces[:stop])))
    return Onset(range(stop - 1 - over.index(max(over)), stop), min(usual, allowed), is_sharp=False)


def continues(pieces: Sequence[Piece], onset: Onset, known_start: int) -> bool:
    """Only a clear step up after the known start is a new incident."""
    first = onset.run.start
    if not onset.is_sharp or first == 0 or known_start >= pieces[first - 1].span.start:
        return True
    span, tally = span_of(own := pieces[first : onset.run.stop]), added(own)
    gap = max(CALM_GAP, FEWEST_OF_A_RISE * span.seconds / tally.bad)
    before = added(piece for piece in pieces[:first] if piece.span.end > span.start - gap)
    return before.bad * tally.total > tally.bad * before.total / 3


def _joined(pieces: Sequence[Piece], runs: Sequence[range], gap: int) -> list[range]:
    joined: list[range] = []
    for run in runs:
        is_near = joined and pieces[run.start].span.start - pieces[joined[-1][-1]].span.end < gap
        joined.append(range(joined.pop().start if is_near else run.start, run.stop))
    return joined


class Sample(Protocol):
    async def __call__(self, times: range, seconds: int, *, is_thorough: bool = False) -> dict[int, Tally]:
        """The counts of so many seconds before each of these times. Thorough ones have error series' first values."""


def event_sampler(backend: Backend, indicator: EventIndicator, scrape_interval: float, group: Labels = ()) -> Sample:
    """Of one group, or of all events."""
    names = [name for name, _ in group]

    async def sample(times: range, seconds: int, *, is_thorough: bool = False) -> dict[int, Tally]:
        counts = (indicator.counts_with_newborns if is_thorough else indicator.counts)(seconds, names, scrape_interval)
        sides: dict[str, dict[int, float]] = {"total": {}, "part": {}}
        for series in await in_pieces(backend, tagged({"total": counts.total, "part": counts.part}), times):
            if all(series.labels.get(name, "") == value for name, value in group):
                sides[series.labels[TERM_LABEL]] |= {int(time): value for time, value in series.points if value >= 0}
        found = {time: (sides["part"].get(time, 0), total) for time, total in sides["total"].items()}
        return {
            t: Tally(max(0, total - part) if indicator.part_is_good else part, total)
            for t, (part, total) in found.items()
        }

    return sample


def query_sampler(backend: Backend, indicator: MetricQuery) -> Sample:
    async def sample(times: range, seconds: int, *, is_thorough: bool = False) -> dict[int, Tally]:
        answer, events = (
            await in_pieces(backend, f"min(({indicator.query.over(seconds)}) > -Inf)", times),
            seconds * EVENTS_A_SECOND,
        )
        return {
            int(t): Tally(min(max(1 - sli, 0), 1) * events, events) for series in answer for t, sli in series.points
        }

    return sample


async def sampled_pieces(sample: Sample, span: Span, step: int, shortest: int = 0) -> list[Piece]:
    """Sample a span in steps. Given the least range that holds samples, also the rest after the last step."""
    sampled = await sample(times, step) if (times := steps_in(span, step)) else {}
    pieces = [Piece(Span(time - step, time), tally) for time, tally in sorted(sampled.items())]
    if shortest and pieces and (rest := span.end - pieces[-1].span.end):
        newest = await sample(range(span.end, span.end + 1), seconds := max(rest, shortest))
        pieces += [
            Piece(Span(span.end - rest, span.end), Tally(*(n * rest / seconds for n in t))) for t in newest.values()
        ]
    return pieces


@dataclass(frozen=True)
class Timing:
    sample: Sample
    thresholds: Thresholds
    usual: float
    allowed: float

    async def incidents(self, pieces: Sequence[Piece], run: range) -> list[Sequence[Piece]]:
        """Those of a suspicious run. They may begin in the piece before it, and end in the one after."""
        near = pieces[max(0, run.start - 1) : run.stop + 1]
        whole, fine = span_of(pieces[run.start : run.stop]), list[Piece]()
        near = [piece for piece in near if piece.span.end >= whole.start and piece.span.start <= whole.end]
        middle = [p for p in near if p.span.start >= whole.start + ENDS and p.span.end <= whole.end - ENDS]
        if middle:
            first, last = near.index(middle[0]), near.index(middle[-1]) + 1
            fine = [*await self.refined(near[:first]), *middle, *await self.refined(near[last:])]
        return list(incidents_in(fine or await self.refined(near), self.usual, self.allowed))

    async def refined(self, pieces: Sequence[Piece]) -> list[Piece]:
        span, shortest = span_of(pieces), self.thresholds.rate_range
        step = max(1, min(MINUTE, shortest // 2), span.seconds // 2000)
        if not (times := steps_in(span, step)):
            return list(pieces)
        exact, busy_seconds = added(pieces), sum(piece.span.seconds for piece in pieces if piece.tally.total)
        # Series that are scraped less often than the SLO says leave a short range empty.
        for seconds in (shortest, 10 * MINUTE + step, 20 * MINUTE + step):
            try:
                sampled = await self._sampled(times, span.end, seconds, is_thorough=False)
                if sampled and sum(tally.bad for tally in sampled.values()) * step / seconds < exact.bad / 2:
                    sampled = await self._sampled(times, span.end, seconds, is_thorough=True)
            except Problem:
                # The pieces' own edges will do. The figures must not fail for this.
                break
            # A service that began inside a piece has samples of few of its minutes, but of all its events.
            events = sum(tally.total for tally in sampled.values()) * step / seconds
            if len(sampled) * step >= busy_seconds / 2 or events >= exact.total / 2:
                lag = max(0, seconds // 2 // step * step - step)
                return [part for piece in pieces for part in self._shared_out(piece, sampled, times, lag, span.end)]
        return list(pieces)

    async def _sampled(self, times: range, last: int, seconds: int, *, is_thorough: bool) -> dict[int, Tally]:
        """Also at the very end, since a burn that was just found may have begun after the last step."""
        sampled = await self.sample(times, seconds, is_thorough=is_thorough)
        if last > times[-1]:
            sampled |= await self.sample(range(last, last + 1), seconds, is_thorough=is_thorough)
        return sampled

    def _shared_out(self, piece: Piece, sampled: dict[int, Tally], times: range, lag: int, last: int) -> list[Piece]:
        """The samples only say where the excess lies, so a glitch that the exact count set aside adds nothing."""
        first = times.start + (piece.span.start - times.start) // times.step * times.step
        shape = []
        for end in range(first + times.step, piece.span.end + times.step, times.step):
            span, tally = Span(end - times.step, end).within(piece.span), sampled.get(min(end + lag, last), Tally())
            excess = tally.bad - self.usual * tally.total
            # Chance lifts half of the calm minutes a little, and they must not draw the excess away.
            excess *= excess > 2 * math.sqrt(self.usual * tally.total)
            shape.append(Piece(span, Tally(excess * span.seconds, tally.total * span.seconds)))
        whole, excess = added(shape), max(0, piece.tally.bad - self.usual * piece.tally.total)
        if whole.total <= 0 or whole.bad <= 0:
            return [piece]
        shares = ((span, tally.bad / whole.bad, tally.total / whole.total) for span, tally in shape)
        return [
            Piece(span, Tally(excess * raised + (piece.tally.bad - excess) * share, piece.tally.total * share))
            for span, raised, share in shares
        ]
