"""What the steps mean in which a series fell, came back, or went through a restart of its process."""

from __future__ import annotations

from collections.abc import Iterator

from slo_operator.api.durations import HOUR
from slo_operator.core.counting.glitches import FEW_SCRAPES
from slo_operator.core.counting.process import HANDFUL, Judgement, Process, Step, size
from slo_operator.core.counting.quality import Cause
from slo_operator.core.counting.traces import GRID, LOOKAHEAD

# Where the pace says nothing, as on an idle process, a value up to this size is more likely new than old.
LIKELY_NEW = 1000


def judge_steps(process: Process) -> list[Judgement]:
    """The process must be free of glitches."""
    judged: dict[Step, Judgement] = {}
    for time in restarts(process):
        for step in process.steps_across(time):
            if step.rise < 0 or _may_hide_a_restart(process, step):
                judged[step] = _from_zero(step)
    returns = list(process.returns())
    # Series that were away together were not scraped, if one of them plainly went on counting.
    unscraped = {(step.since, step.time) for step in returns if step.rise >= 0 and _is_old(process, step)}
    for step in returns:
        if step not in judged and (step.since, step.time) not in unscraped and (found := _returned(process, step)):
            judged[step] = found
    for step in process.falls():
        if step not in judged:
            judged[step] = _fell(process, step)
    return list(judged.values())


def restarts(process: Process) -> list[float]:
    """The scrapes at which the whole process had started over."""
    suspected = set()
    for fall in process.falls():
        earlier = fall.neighbour(-1)
        # A series that is made on first use vanishes with the restart. One that was idle may just have expired.
        if not fall.is_slight and (not process.missed(fall) or (earlier and earlier.rise > 0)):
            suspected.add(process.scrape_after(fall.since))
    found = []
    for time in sorted(suspected):
        values = size((step.trace, step.after) for step in process.steps_at(time))
        if process.could_serve(values, process.peak(time), time - (process.scrape_before(time) or time)):
            found.append(time)
    return found


def judge_newest(process: Process, now: int) -> Iterator[Judgement]:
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


def _may_hide_a_restart(process: Process, step: Step) -> bool:
    """A series that passes its old value right after a restart shows no fall."""
    if process.missed(step):
        return not _is_old(process, step)
    pace = process.peak(step.time, [step.trace])
    return step.after <= max(HANDFUL, 2 * pace * process.intervals_in(step.time - step.since))


def _is_old(process: Process, step: Step, surge: float = 10) -> bool:
    """Whether it came back with more than the process could have served since its previous scrape."""
    others = [trace for trace in process.traces if trace is not step.trace]
    following = step.neighbour(1)
    pace = max(process.peak(step.time, others) if others else 0, following.rise if following else 0)
    since = process.scrape_before(step.time) or step.since
    return step.after > surge * pace * process.intervals_in(step.time - since) + 5 * HANDFUL


def _returned(process: Process, step: Step) -> Judgement | None:
    """A series that was missing while its process was scraped had expired, and starts from zero."""
    if step.rise < 0:
        return None if _is_old(process, step) and step.after > step.before / 2 else _from_zero(step, Cause.EXPIRY)
    if process.missed(step) <= FEW_SCRAPES and not _may_have_expired(process, step):
        return None
    expired = _from_zero(step, Cause.EXPIRY)
    return expired._replace(doubt=Cause.APPEARANCE, fewer=step.before) if _is_old(process, step, 2) else expired


def _may_have_expired(process: Process, step: Step) -> bool:
    """A series can also miss a scrape or two, as when a backend drops a NaN. One that expires has lately gone idle."""
    trace, last = step.trace, step.neighbour(-1)
    is_new = trace.times[0] > process.first_seen + process.interval / 2
    was_active = is_new or len(set(trace.values[: step.at])) > 1 or process.missed(Step.of(trace, 1)) > 0
    has_been_away = any(process.missed(Step.of(trace, at)) for at in range(1, len(trace.times)) if at != step.at)
    is_small = step.after <= HANDFUL or (is_new and step.after <= 2 * trace.values[0])
    return is_small and (was_active or has_been_away) and not (last and last.rise > 0)


def _fell(process: Process, fall: Step) -> Judgement:
    """A fall that no restart of the whole process explains. An exporter that relays many sources has these."""

    def is_fresh(step: Step) -> bool:
        pace = process.peak(step.time, [step.trace])
        return not step.is_slight and process.could_serve(step.after, pace, step.time - step.since)

    def may_be_fresh(step: Step) -> bool:
        follows_a_gap = step.time - step.since > max(GRID, 2 * process.interval) and not step.is_slight
        return is_fresh(step) or step.after <= step.before / 10 or follows_a_gap

    together = [step for step in process.steps_at(fall.time) if step.is_fall]
    if not all(map(may_be_fresh, together)):
        return _stepped_down(fall)
    if all(map(is_fresh, together)):
        return _from_zero(fall)
    values = size((step.trace, step.after) for step in together)
    hourly = process.peak(fall.time) * process.intervals_in(HOUR + fall.time - fall.since)
    has_others = any(s.rise >= 0 and not _may_hide_a_restart(process, s) for s in process.steps_at(fall.time))
    if values <= max(LIKELY_NEW, hourly) and not has_others:
        return _from_zero(fall)._replace(doubt=Cause.FALL, fewer=fall.after)
    return Judgement(fall.trace.id, fall.time, -fall.rise, doubt=Cause.FALL, more=fall.after)


def _stepped_down(fall: Step) -> Judgement:
    """A sum lost a member, or another replica took over. The fall hides the events of its own scrape."""
    hidden = min(max(0, step.rise) if step else 0 for step in (fall.neighbour(-1), fall.neighbour(1)))
    return Judgement(fall.trace.id, fall.time, -fall.rise, Cause.STEP_DOWN, Cause.FALL, more=hidden)
