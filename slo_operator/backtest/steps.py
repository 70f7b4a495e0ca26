"""The ledger's counts for each step of a replay.

The ledger says how many events an hour had, with its repairs. The raw series only say where in the hour they lie. Where
the two disagree, the hour is counted again in slices, so that a faulty sample can neither add events nor move them far.
"""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from slo_operator.alerts.plan import Plan
from slo_operator.alerts.thresholds import thresholds_of
from slo_operator.backtest.replay import Counts, Line, Replay, added, zero_filled
from slo_operator.budget import Piece, Tally
from slo_operator.counting.bucket import Bucket, Group
from slo_operator.figures import Terms, figures_of
from slo_operator.incidents.burning import judged_groups
from slo_operator.incidents.lag import LONGEST_LAG
from slo_operator.indicators.base import EventIndicator
from slo_operator.ledger.filling import LedgerFiller, TimeBudget
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.past import SLICE, Past
from slo_operator.spending import counted_buckets
from slo_operator.times import HOUR, Span, merge

# One query over a calm stretch this long costs less than a second query.
_NEAR = 3 * HOUR
_TOLERANCE = 0.1
_TOTAL: Group = ()


async def counts_by_step(
    plan: Plan, indicator: EventIndicator, ledger: Ledger, replay: Replay, now: int
) -> dict[Group, Counts]:
    objective, times, filler = plan.objective, replay.times, LedgerFiller(ledger)
    reader = filler.reader(objective, replay.backend, now)
    terms = Terms(Span(times.start, times[-1]), objective.zone, objective.target, is_rolling=True)
    past = await filler.read(reader, terms.lay_out(Past.at(filler.ledger, now, {})), TimeBudget())
    buckets = {span: b for span, b in counted_buckets(figures_of(past, terms), grouped=True).items() if b.has_data}
    groups = judged_groups(objective, buckets)
    if groups is None:
        # The operator gives no verdict for more groups than a ledger holds, so the raw series decide.
        return (await _Shapes.read(plan, indicator, replay, [terms.span])).groups
    eventful = merge(_eventful(plan, buckets, groups))
    shapes = await _Shapes.read(plan, indicator, replay, eventful)
    disputed = merge(
        span
        for group, pieces in groups.items()
        for span, tally in pieces
        if span.seconds == HOUR and any(map(span.overlaps, eventful)) and not shapes.agrees(group, span, tally)
    )
    for run in disputed:
        for span, bucket in (await reader.read(run, SLICE, looks=0)).items():
            buckets.pop(Span(hour := span.start - span.start % HOUR, hour + HOUR), None)
            buckets[span] = bucket
    groups = judged_groups(objective, dict(sorted(buckets.items()))) or groups
    return {group: shapes.spread(group, _settled(pieces)) for group, pieces in groups.items()}


def _eventful(plan: Plan, buckets: Mapping[Span, Bucket], groups: Mapping[Group, Sequence[Piece]]) -> Iterator[Span]:
    """Yield the time in which it matters to an alert where in an hour the events lie."""
    thresholds = thresholds_of(plan.objective, plan.scrape_interval)
    calm = min(one.error_ratio * min(1, one.long / HOUR) for one in thresholds.each) / 2
    yield from (span for span, bucket in buckets.items() if bucket.covered < span.seconds)
    for pieces in groups.values():
        yield from (Span(span.start - HOUR, span.end + HOUR) for span, (bad, total) in pieces if bad > calm * total)


def _settled(pieces: Sequence[Piece]) -> list[Piece]:
    """Good events that are counted late make up for the bad ones before them, as the verdict waits for them."""
    settled: list[Piece] = []
    for span, (bad, total) in pieces:
        surplus, index = -bad, len(settled) - 1
        while surplus > 0 and index >= 0 and span.end - settled[index].span.end <= LONGEST_LAG:
            earlier, tally = settled[index]
            settled[index] = Piece(earlier, Tally(max(0, tally.bad - surplus), tally.total))
            surplus, index = surplus - tally.bad, index - 1
        settled.append(Piece(span, Tally(max(0, bad), total)))
    return settled


class _Shapes(NamedTuple):
    """What the raw series show at each step."""

    times: range
    groups: dict[Group, Counts]

    @classmethod
    async def read(cls, plan: Plan, indicator: EventIndicator, replay: Replay, spans: Sequence[Span]) -> "_Shapes":
        raw = indicator.counts_with_newborns(plan.rate_range, plan.group_by, plan.scrape_interval)
        joined = [Span(start, end - _NEAR) for start, end in merge(Span(start, end + _NEAR) for start, end in spans)]
        groups, share = {}, replay.times.step / plan.rate_range
        for group, lines in (await replay.lines({"total": raw.total, "part": raw.part}, plan.group_by, joined)).items():
            total, part = (array("d", [share * n for n in zero_filled(lines[term])]) for term in ("total", "part"))
            if indicator.part_is_good:
                part = array("d", [max(0, whole - good) for whole, good in zip(total, part, strict=True)])
            groups[group] = Counts(part, total)
        return cls(replay.times, groups)

    def agrees(self, group: Group, span: Span, tally: Tally) -> bool:
        shown = map(sum, self._of(group, self._steps(span)))
        # An event near the edge of the hour shows partly in the next.
        return all(abs(raw - exact) <= max(0.75, _TOLERANCE * exact) for raw, exact in zip(shown, tally, strict=True))

    def spread(self, group: Group, pieces: Sequence[Piece]) -> Counts:
        bad, total = (array("d", [0]) * len(self.times) for _ in range(2))
        for span, tally in pieces:
            steps = self._steps(span)
            shape = self._of(group, steps)
            traffic = shape.total if any(shape.total) else [1] * len(steps)
            errors = shape.bad if any(shape.bad) else traffic
            for line, weights, count in ((bad, errors, tally.bad), (total, traffic, tally.total)):
                scale = count / sum(weights)
                for step, weight in zip(steps, weights, strict=True):
                    line[step] += scale * weight
        return Counts(bad, total)

    def _steps(self, span: Span) -> range:
        """Those that end in the span, or else the next one."""
        first, last = ((time - self.times.start) // self.times.step for time in span)
        return range(min(first + 1, len(self.times) - 1), min(max(first + 1, last), len(self.times) - 1) + 1)

    def _of(self, group: Group, steps: range) -> Counts:
        def cut(line: Line) -> Line:
            return line[steps.start : steps.stop]

        own = [self.groups[key] for key in (self.groups if group == _TOTAL else [group]) if key in self.groups]
        return Counts(added([cut(one.bad) for one in own]), added([cut(one.total) for one in own]))
