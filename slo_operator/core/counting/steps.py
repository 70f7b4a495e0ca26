"""What the steps mean in which a series fell, came back, or went through a restart of its process."""

from __future__ import annotations

from collections.abc import Iterator

from slo_operator.api.durations import HOUR
from slo_operator.core.counting.glitches import FEW_SCRAPES
from slo_operator.core.counting.process import HANDFUL, LIKELY_NEW, SURGE, Judgement, ScrapedProcess, Step, size
from slo_operator.core.counting.quality import Cause
from slo_operator.core.counting.traces import GRID, LOOKAHEAD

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
