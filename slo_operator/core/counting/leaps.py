"""A leap that stays is a real burst, unless it only makes up for an earlier fall.

That is how a long glitch ends, and how a member comes back to a recorded sum.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from operator import sub
from statistics import median_low

from slo_operator.api.durations import HOUR
from slo_operator.core.counting.process import HANDFUL, SURGE, Judgement, ScrapedProcess, Step, size
from slo_operator.core.counting.quality import Cause
from slo_operator.core.counting.targets import SeriesID
from slo_operator.core.counting.traces import Trace
from slo_operator.core.spans import Span

LEAST_LEAP = 5 * HANDFUL
# A fall is made up for if the leap is at least this share of it.
REGAINED = 0.8


def leaps(process: ScrapedProcess, span: Span) -> list[float]:
    """The scrapes at which a series rose by far more than before and after."""
    found = set()
    for trace in process.traces:
        if trace.values[-1] - min(trace.values) <= LEAST_LEAP:
            continue
        rises = list(map(sub, trace.values[1:], trace.values))
        bound = SURGE * max(0, median_low(rises)) + LEAST_LEAP
        for at in (at for at, rise in enumerate(rises, 1) if rise > bound) if max(rises) > bound else ():
            step, after = Step.of(trace, at), rises[at] if at < len(rises) else 0
            is_sudden = step.rise > SURGE * max(after, rises[at - 2] if at > 1 else 0)
            is_too_much = step.rise > bound * process.intervals_in(step.time - step.since)
            if is_sudden and is_too_much and span.start < step.time <= span.end:
                found.add(step.time)
    return sorted(found)


def is_gross(process: ScrapedProcess, time: float) -> bool:
    """Whether the whole process leapt. An outage at the usual traffic is no such leap."""
    rise = size((step.trace, step.rise) for step in process.steps_at(time))
    return rise > SURGE * process.usual(time) + LEAST_LEAP


def judge_leap(process: ScrapedProcess, time: float, peaks: Mapping[SeriesID, Trace]) -> Iterator[Judgement]:
    """`peaks` has series' highest values in the stretches before their samples begin."""
    steps = process.steps_at(time)
    largest = max(steps, key=lambda step: step.rise)
    falls = {step: _falls_before(step, peaks.get(step.trace.id)) for step in steps}
    candidates = [at for at, lost in falls[largest].items() if _regains(process, largest, at, lost)]
    if candidates:
        at = min(candidates, key=lambda at: sum(abs(1 - own.get(at, 0) / max(1, s.rise)) for s, own in falls.items()))
        lost = {step: own[at] for step, own in falls.items() if at in own}
        # After a restart the other series do not come back, or only at the usual pace.
        is_sudden = is_gross(process, time)
        if all(step.rise >= REGAINED * amount for step, amount in lost.items()) and (is_sudden or len(lost) == 1):
            for step, amount in lost.items():
                taken = min(step.rise, amount)
                yield Judgement(
                    step.trace.id, step.time, -taken, Cause.GLITCH, Cause.JUMP, more=0 if is_sudden else taken
                )
            return
    is_a_sum = not largest.trace.id.target and largest.before == max(step.before for step in steps) and len(steps) > 1
    if is_a_sum and largest.rise > process.usual(time) * process.intervals_in(HOUR) > 0:
        # It may have gained a member that had counted elsewhere.
        yield from (Judgement(step.trace.id, step.time, doubt=Cause.JUMP, fewer=max(0, step.rise)) for step in steps)


def _falls_before(step: Step, peaks: Trace | None) -> dict[float, float]:
    trace = step.trace.between(0, step.since)
    trace = peaks.joined(trace) if peaks else trace
    falls = (Step.of(trace, at) for at in range(1, len(trace.times)))
    return {fall.time: -fall.rise for fall in falls if fall.rise < 0}


def _regains(process: ScrapedProcess, leap: Step, fell_at: float, lost: float) -> bool:
    """What it went on counting while it was away comes on top."""
    surplus = leap.rise - lost
    is_believable = process.could_serve(surplus, process.usual(leap.time), leap.time - fell_at)
    return leap.rise >= REGAINED * lost and is_believable and lost > LEAST_LEAP
