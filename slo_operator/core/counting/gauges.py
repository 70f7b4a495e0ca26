"""Series that are no counters: deltas, pushed batches, or workers that share one address."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from operator import ne
from statistics import median

from slo_operator.core.counting.process import HANDFUL, Judgement, ScrapedProcess, Step
from slo_operator.core.counting.quality import Cause
from slo_operator.core.counting.targets import SeriesID
from slo_operator.core.counting.traces import Trace
from slo_operator.core.spans import Span

# The shares of a series' steps that may be falls: any falls, as in a crash loop, and those that are no restart.
MOST_FALLS, MOST_ODD_FALLS = 0.35, 0.15
FEWEST_FALLS = 4


def keeps_falling(process: ScrapedProcess, judgements: Collection[Judgement]) -> bool:
    """`process` still has its glitches. The judgements are those of its steps, taken as a counter's."""
    falls: dict[Trace, list[Step]] = defaultdict(list)
    for fall in process.falls():
        if not process.missed(fall):
            falls[fall.trace].append(fall)
    restarts = {(j.series, j.time) for j in judgements if not (j.repair or j.doubt)}
    for trace, own in falls.items():
        if len(own) >= FEWEST_FALLS and _rises_as_it_falls(trace, own):
            odd = sum((trace.id, fall.time) not in restarts for fall in own)
            lasting = sum(j.series == trace.id and j.repair is Cause.STEP_DOWN for j in judgements)
            steps = len(trace.times) - 1
            if len(own) > MOST_FALLS * steps or odd > MOST_ODD_FALLS * steps or lasting >= FEWEST_FALLS - 1:
                return True
    return False


def _rises_as_it_falls(trace: Trace, falls: Sequence[Step]) -> bool:
    """A sum that loses members falls by far more than it rises in a scrape, and a replica's dip by far less."""
    rises = [rise for at in range(1, len(trace.times)) if (rise := Step.of(trace, at).rise) > 0]
    drop = median(-fall.rise for fall in falls)
    return sum(rise >= drop / 2 for rise in rises) >= len(falls) / 2 and drop >= median(rises) / 4


def is_replaced_in_batches(process: ScrapedProcess, judgements: Collection[Judgement]) -> bool:
    """Whether it stepped down with nothing happening before or after, as a pushed batch's result does."""
    for time in {judgement.time for judgement in judgements if judgement.repair is Cause.STEP_DOWN}:
        steps = process.steps_at(time)
        around = [step.neighbour(distance) for step in steps for distance in (-2, -1, 1, 2)]
        if any(step.rise < -HANDFUL / 10 for step in steps) and not any(step and step.rise for step in around):
            return True
    return False


def judge_as_gauges(process: ScrapedProcess, span: Span, counted: dict[SeriesID, float] | None) -> Iterator[Judgement]:
    """Anything from no events to the sum of the samples is possible.

    The likely count stays as `counted`. Without that, each value is taken for that many events: every one where
    the series change all the time, as deltas do, and otherwise each new one.
    """
    time = min((fall.time for fall in process.falls() if span.start < fall.time <= span.end), default=span.end)
    changes = max(sum(map(ne, trace.values, trace.values[1:])) / len(trace.values) for trace in process.traces)
    for trace in process.traces:
        inside = range(max(1, trace.index_at(span.start + 1e-3)), trace.index_at(span.end + 1e-3))
        steps = [Step.of(trace, at) for at in inside]
        every = sum(max(0, step.after) for step in steps)
        changed = sum(max(0, step.after) for step in steps if step.rise)
        likely, most = (
            (every if changes > 0.5 else changed, every)
            if counted is None
            else (counted[trace.id], max(changed, counted[trace.id]))
        )
        extra = likely - sum(step.rise for step in steps) if counted is None else 0
        yield Judgement(trace.id, time, extra, doubt=Cause.NOT_A_COUNTER, fewer=likely, more=most - likely)
