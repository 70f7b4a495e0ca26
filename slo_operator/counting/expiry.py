"""Processes whose series all expire when idle, so that nothing of them is scraped between two requests.

One such absence looks like a gap in the scrapes, after which a counter goes on from its old value. The series' past
tells them apart: an exporter drops a series after the same idle time, again and again.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from slo_operator.counting.bucket import Cause
from slo_operator.counting.process import LIKELY_NEW, Judgement, ScrapedProcess, Step
from slo_operator.counting.traces import GRID, Point, SeriesID, Trace
from slo_operator.times import HOUR

# A series that stayed idle for longer than this is taken not to expire.
LONGEST_EXPIRY = 2 * HOUR
# This many returns, each above the value before it, show a counter that is only hidden while it is idle.
TELLING_RETURNS = 3


class History(NamedTuple):
    """A series' earlier samples."""

    trace: Trace
    end: int
    step: int = 0
    """If not 0, they are only the last value in each step of this length."""


class Expiries(NamedTuple):
    process: ScrapedProcess
    """As if its expired series had gone on counting."""
    judgements: list[Judgement]
    undecided: set[SeriesID]
    """The series whose earlier samples might change a judgement."""


def _absences(process: ScrapedProcess) -> list[Step]:
    """Return the steps across a time in which nothing of the process was scraped, unless it was busy just before."""
    found: dict[Step, None] = {}
    for start, end in pairwise(process.scrapes):
        if end - start > 2.5 * process.interval:
            steps = process.steps_across(end)
            if not any(last.rise for step in steps if (last := step.neighbour(-1)) and last.time == start):
                found |= dict.fromkeys(step for step in steps if step.before > 0)
    return list(found)


def expiries_of(process: ScrapedProcess, histories: Mapping[SeriesID, History]) -> Expiries:
    traces, judgements, undecided = {trace: trace for trace in process.traces}, [], set()
    for step in _absences(process):
        history = histories.get(step.trace.id)
        lives = _lives(step, history, process.interval)
        tolerance = max(2.5 * process.interval, 1.5 * history.step if history else 0)
        has_expired, is_sure = _has_expired(step, lives, tolerance)
        if history is None or (len(lives) <= 2 and not is_sure):
            undecided.add(step.trace.id)
        if not is_sure and process.missed(step):
            has_expired = is_sure = True
        judgement = Judgement(step.trace.id, step.time, doubt=None if is_sure else Cause.APPEARANCE)
        if has_expired:
            own = traces[step.trace]
            values = [*own.values[: step.at], *(value + step.before for value in own.values[step.at :])]
            traces[step.trace] = Trace(own.id, own.times, values, own.blanks)
            judgements.append(judgement._replace(repair=Cause.EXPIRY, fewer=0 if is_sure else step.before))
        elif not is_sure:
            judgements.append(judgement._replace(more=step.before))
    return Expiries(ScrapedProcess(list(traces.values())) if judgements else process, judgements, undecided)


def _lives(step: Step, history: History | None, interval: float) -> list[list[Point]]:
    """Return the series' samples before the step, split where it was away."""
    earlier = history.trace.points if history else []
    until = history.end if history else 0
    lives: list[list[Point]] = []
    for time, value in [*earlier, *step.trace.between(until, step.since).points]:
        previous = lives[-1][-1][0] if lives else 0
        longest = 1.5 * history.step if history and time <= until else 0
        if not lives or time - previous > max(longest, 2.5 * interval):
            lives.append([])
        lives[-1].append((time, value))
    return lives


def _idle_time(life: Sequence[Point]) -> float:
    end = life[-1][0]
    changes = (time for (_, before), (time, after) in pairwise(life) if after != before)
    return end - max(changes, default=life[0][0])


def _has_expired(step: Step, lives: Sequence[Sequence[Point]], tolerance: float) -> tuple[bool, bool]:
    """Return whether the series likely began again at zero, and whether that answer is sure."""
    life, idle = lives[-1], _idle_time(lives[-1])
    # The steps of a history are too long to show the idle time of a short life.
    if idle > LONGEST_EXPIRY or (idle == 0 and len(life) > 2):
        return False, True
    others = [_idle_time(other) for other in lives[:-1]]
    if others and others[0] < idle - tolerance:
        # The history may begin in the middle of that life.
        del others[0]
    if not others:
        is_long_absence = step.time - step.since > GRID
        if life[-1][0] - life[0][0] > LONGEST_EXPIRY or step.before > LIKELY_NEW or not is_long_absence:
            return False, True
        return step.rise < 0, step.rise < 0
    if sum(abs(other - idle) <= tolerance for other in others) < len(others) / 2:
        return False, True
    if step.rise < 0:
        return True, True
    rises = [*(later[0][1] - earlier[-1][1] for earlier, later in pairwise(lives)), step.rise]
    not_above = sum(rise <= 0 for rise in rises)
    if not not_above:
        return False, len(rises) >= TELLING_RETURNS
    # One restart also brings a counter back lower.
    has_expired = not_above >= len(rises) / 3
    return has_expired, has_expired and not_above > 1
