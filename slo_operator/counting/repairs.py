"""Samples that do not simply grow: glitches, falls, restarts, leaps, and series that are no counters."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import ne, sub
from statistics import median, median_low
from typing import NamedTuple

from slo_operator.counting.bucket import Cause
from slo_operator.counting.process import HANDFUL, LIKELY_NEW, SURGE, Judgement, ScrapedProcess, Step, size
from slo_operator.counting.traces import GRID, LOOKAHEAD, SeriesID, Trace
from slo_operator.times import HOUR, Span

# Samples that leave their course, up or down, and are soon back on it.

FEW_SCRAPES = 3


class Excursion(NamedTuple):
    samples: range
    jump: float
    """Away from the course, for a high one, and back to it for a low one."""
    is_high: bool
    is_gross: bool
    """The process could not have served the jump at its usual pace."""


def without_glitches(process: ScrapedProcess) -> tuple[ScrapedProcess, list[Judgement]]:
    """Every glitch has a fall: at its start if it is low, and at its end if it is high."""
    judgements: list[Judgement] = []
    for time in sorted({fall.time for fall in process.falls()}):
        falls = [step for step in process.steps_at(time) if step.is_fall and not process.missed(step)]
        excursions = [_excursion(process, fall) for fall in falls]
        found = [(fall, excursion) for fall, excursion in zip(falls, excursions, strict=True) if excursion]
        # A series that stays down shows that something happened to the process. A burst may precede a crash.
        if not found or len(found) < len(falls):
            continue
        values = size((step.trace, step.after) for step in process.steps_at(time))
        may_have_restarted = process.could_serve(values, process.usual(time))
        if may_have_restarted and not any(excursion.is_gross for _, excursion in found):
            continue
        cleaned = {fall.trace: fall.trace.without(excursion.samples) for fall, excursion in found}
        for fall, excursion in found:
            judgements += _judged(fall, excursion, may_have_restarted=may_have_restarted)
        process = ScrapedProcess([cleaned.get(trace, trace) for trace in process.traces])
    return process, judgements


def _excursion(process: ScrapedProcess, fall: Step) -> Excursion | None:
    found = [e for e in (_low(process, fall), _high(process, fall)) if e]
    return min(found, key=lambda e: (not e.is_gross, len(e.samples), e.is_high != e.is_gross), default=None)


def _low(process: ScrapedProcess, fall: Step) -> Excursion | None:
    trace = fall.trace
    ahead = range(fall.at + 1, trace.index_at(fall.time + LOOKAHEAD + 1))
    back = next((Step.of(trace, at) for at in ahead if trace.values[at] >= fall.before), None)
    if back is None:
        return None
    samples = range(fall.at, back.at)
    is_leap = back.rise >= -fall.rise / 2
    is_on_course = back.after - fall.before <= back.rise / 2
    is_gross = (
        is_leap
        and is_on_course
        and not process.could_serve(back.rise, process.usual(back.time), back.time - back.since)
    )
    # A small counter that started over soon climbs past its old value too.
    is_dip = len(samples) <= FEW_SCRAPES and not process.could_serve(fall.after, process.usual(fall.time))
    is_blink = is_leap and len(samples) <= FEW_SCRAPES and (back.rise >= -fall.rise or len(samples) == 1)
    is_tiny = fall.after > 0.9 * fall.before and len(samples) <= FEW_SCRAPES
    is_back = back.rise <= -2 * fall.rise or process.could_serve(back.rise, process.usual(back.time))
    return (
        Excursion(samples, back.rise, False, is_gross)
        if is_gross or (is_back and (is_dip or is_blink or is_tiny))
        else None
    )


def _high(process: ScrapedProcess, fall: Step) -> Excursion | None:
    trace = fall.trace
    behind = range(fall.at - 1, max(1, trace.index_at(fall.time - max(LOOKAHEAD, fall.time - fall.since))) - 1, -1)
    away = next((Step.of(trace, at) for at in behind if trace.values[at - 1] <= fall.after), None)
    # A burst grows from scrape to scrape. A glitch leaves in one.
    if away is None or away.rise < -0.8 * fall.rise:
        return None
    is_gross = not process.could_serve(away.rise, process.usual(away.time), away.time - away.since)
    # A small counter may have expired and begun again between two scrapes.
    may_be_new = fall.before <= 5 * HANDFUL and fall.after <= fall.before / 2
    return Excursion(range(away.at, fall.at), away.rise, True, is_gross) if is_gross or not may_be_new else None


def _judged(fall: Step, excursion: Excursion, *, may_have_restarted: bool) -> list[Judgement]:
    trace = fall.trace
    time = trace.times[excursion.samples.start]
    if excursion.is_high and may_have_restarted:
        # No other series tells it from a burst before a crash.
        return [Judgement(trace.id, time, doubt=Cause.JUMP, more=fall.before)]
    # Replicas differ by such dips all the time, and the screen does not see them.
    recent = trace.values[fall.at - 1] - trace.values[max(0, trace.index_at(fall.since - GRID) - 1)]
    is_dip = not excursion.is_high and -fall.rise < recent and fall.after > fall.before / 2
    return [] if is_dip else [Judgement(trace.id, time, repair=Cause.GLITCH)]


# What the steps mean in which a series fell, came back, or went through a restart of its process.

# A fall to this share of the old value, or less, is seldom a step down.
DEEP = 0.1


def judge_steps(process: ScrapedProcess) -> list[Judgement]:
    """The process must be free of glitches."""
    judged: dict[Step, Judgement] = {}
    for time in restarts(process):
        for step in process.steps_across(time):
            if step.rise < 0 or _may_hide_a_restart(process, step):
                judged[step] = _from_zero(step)
            else:
                # It went on as if nothing had happened, or a burst took it back to its old value within one scrape.
                judged[step] = Judgement(step.trace.id, step.time, doubt=Cause.FALL, more=step.before)
    returns = list(process.returns())
    for step in returns:
        # Series that were away together were not scraped, if another of them plainly went on counting.
        together = (
            other for other in returns if other is not step and (other.since, other.time) == (step.since, step.time)
        )
        if step not in judged and not any(other.rise >= 0 and _is_old(process, other) for other in together):
            judged |= {step: found} if (found := _returned(process, step)) else {}
    for step in process.falls():
        if step not in judged:
            judged[step] = _fell(process, step)
    return list(judged.values())


def restarts(process: ScrapedProcess) -> list[float]:
    """The scrapes at which the whole process had started over."""
    suspected = set()
    for fall in process.falls():
        earlier = fall.neighbour(-1)
        # A series that is made on first use vanishes with the restart. One that was idle may just have expired.
        if not fall.is_slight and (not process.missed(fall) or (earlier and earlier.rise > 0)):
            suspected.add(process.scrape_after(fall.since))
    return [time for time in sorted(suspected) if _has_restarted(process, time)]


def _has_restarted(process: ScrapedProcess, time: float) -> bool:
    steps = process.steps_at(time)
    values, seconds = size((step.trace, step.after) for step in steps), time - (process.scrape_before(time) or time)
    if process.could_serve(values, process.peak(time), seconds) or values <= 1.5 * process.busiest * (
        process.usual(time) == 0
    ):
        return True
    # A large series that starts over proves it, whatever burst another begins with, unless some go on as before.
    proof = max((step.before for step in steps if step.is_fall and _is_fresh(process, step)), default=0)
    return values <= DEEP * proof and all(step.is_fall or _may_hide_a_restart(process, step) for step in steps)


def judge_newest(process: ScrapedProcess, now: int) -> Iterator[Judgement]:
    """A burst and a glitch differ only in what follows. So a last step of over five minutes' events is in doubt."""
    time = process.scrapes[-1]
    if now - time > min(2 * process.interval, LOOKAHEAD):
        return
    previous = process.scrape_before(time)
    if previous is None or previous - process.first_seen < GRID:
        return
    recent = (trace.between(previous - GRID - process.interval, previous) for trace in process.traces)
    believable = size((trace, trace.values[-1] - min(trace.values)) for trace in recent if trace.times) + 5 * HANDFUL
    for step in process.steps_at(time):
        if step.rise > believable * process.intervals_in(step.time - step.since) + believable * (
            previous < time - GRID
        ):
            yield Judgement(step.trace.id, step.time, doubt=Cause.JUMP, fewer=step.rise)


def _from_zero(step: Step, repair: Cause | None = None) -> Judgement:
    return Judgement(step.trace.id, step.time, step.before, repair)


def _may_hide_a_restart(process: ScrapedProcess, step: Step) -> bool:
    """A series that passes its old value right after a restart shows no fall."""
    if process.missed(step):
        return True
    pace, intervals = process.peak(step.time, [step.trace]), process.intervals_in(step.time - step.since)
    is_burst = step.rise > (SURGE * process.usual(step.time) + HANDFUL) * intervals
    return is_burst or step.after <= max(HANDFUL, 2 * pace * intervals)


def _is_fresh(process: ScrapedProcess, step: Step) -> bool:
    """Whether the series itself could have counted its new value since its previous sample."""
    pace = process.peak(step.time, [step.trace])
    return not step.is_slight and process.could_serve(step.after, pace, step.time - step.since)


def _is_old(process: ScrapedProcess, step: Step, surge: float = 10) -> bool:
    """Whether it came back with more than the process could have served since its previous scrape."""
    others = [trace for trace in process.traces if trace is not step.trace]
    following = step.neighbour(1)
    pace = max(process.peak(step.time, others) if others else 0, following.rise if following else 0)
    since = process.scrape_before(step.time) or step.since
    return step.after > surge * pace * process.intervals_in(step.time - since) + 5 * HANDFUL


def _returned(process: ScrapedProcess, step: Step) -> Judgement | None:
    """A series that was missing while its process was scraped had expired, and starts from zero."""
    if step.rise >= 0 and process.missed(step) <= FEW_SCRAPES and not _may_have_expired(process, step):
        return None
    expired = _from_zero(step, Cause.EXPIRY)
    if not _is_old(process, step, 2) or abs(step.rise) > step.before / 2:
        return expired
    if step.after > LIKELY_NEW and _is_old(process, step):
        return None
    return expired._replace(doubt=Cause.APPEARANCE, fewer=min(step.before, step.after))


def _may_have_expired(process: ScrapedProcess, step: Step) -> bool:
    """A series can also miss a scrape or two, as when a backend drops a NaN. One that expires has lately gone idle."""
    trace, last = step.trace, step.neighbour(-1)
    others = (Step.of(trace, at) for at in range(1, len(trace.times)) if at != step.at)
    first_values = [other.after for other in others if process.missed(other)]
    first_values += trace.values[:1] if trace.times[0] > process.first_seen + process.interval / 2 else ()
    was_active = bool(first_values) or len(set(trace.values[: step.at])) > 1
    return (
        was_active
        and step.after <= max([HANDFUL, *(2 * value for value in first_values)])
        and not (last and last.rise > 0)
    )


def _fell(process: ScrapedProcess, fall: Step) -> Judgement:
    """A fall that no restart of the whole process explains. An exporter that relays many sources has these."""

    def may_be_fresh(step: Step) -> bool:
        follows_a_gap = step.time - step.since > max(GRID, 2 * process.interval) and not step.is_slight
        is_deep = step.after <= DEEP * step.before or (step.after <= min(LIKELY_NEW, step.before / 4))
        return _is_fresh(process, step) or is_deep or follows_a_gap

    together = [step for step in process.steps_at(fall.time) if step.is_fall]
    # If the largest series may have started over, so may the others.
    if not may_be_fresh(max(together or [fall], key=lambda step: step.before)):
        return _stepped_down(fall)
    if all(_is_fresh(process, step) for step in together):
        return _from_zero(fall)
    values = size((step.trace, step.after) for step in together)
    hourly = process.peak(fall.time) * process.intervals_in(HOUR + fall.time - fall.since)
    has_others = any(s.rise >= 0 and not _may_hide_a_restart(process, s) for s in process.steps_at(fall.time))
    if values <= max(LIKELY_NEW / 10, hourly) and not has_others:
        return _from_zero(fall)._replace(doubt=Cause.FALL, fewer=fall.after)
    return Judgement(fall.trace.id, fall.time, -fall.rise, doubt=Cause.FALL, more=fall.after)


def _stepped_down(fall: Step) -> Judgement:
    """A sum lost a member, or another replica took over. The fall hides the events of its own scrape."""
    hidden = min(max(0, step.rise) if step else 0 for step in (fall.neighbour(-1), fall.neighbour(1)))
    return Judgement(fall.trace.id, fall.time, -fall.rise, Cause.STEP_DOWN, Cause.FALL, more=hidden)


# A leap that stays is a real burst, unless it only makes up for an earlier fall.
# That is how a long glitch ends, and how a member comes back to a recorded sum.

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
    # A series that was away and came back at zero had expired, and has nothing to make up for.
    return {fall.time: -fall.rise for fall in falls if fall.rise < 0 and (fall.after or fall.time - fall.since <= GRID)}


def _regains(process: ScrapedProcess, leap: Step, fell_at: float, lost: float) -> bool:
    """What it went on counting while it was away comes on top."""
    surplus = leap.rise - lost
    is_believable = process.could_serve(surplus, process.usual(leap.time), leap.time - fell_at)
    return leap.rise >= REGAINED * lost and is_believable and lost > LEAST_LEAP


# Series that are no counters: deltas, pushed batches, or workers that share one address.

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
