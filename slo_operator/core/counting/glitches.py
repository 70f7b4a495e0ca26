"""Samples that leave their course, up or down, and are soon back on it."""

from __future__ import annotations

from typing import NamedTuple

from slo_operator.core.counting.process import HANDFUL, Judgement, ScrapedProcess, Step, size
from slo_operator.core.counting.quality import Cause
from slo_operator.core.counting.traces import GRID, LOOKAHEAD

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
