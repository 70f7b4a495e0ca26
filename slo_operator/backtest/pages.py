"""Matches pages with incidents: which incident paged when, and which pages had none."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from slo_operator.alerts.plan import Plan, Urgency
from slo_operator.backtest.replay import PastAlert, RecordedSeries, Replay, alerts_of
from slo_operator.budget import Piece, Tally, span_of
from slo_operator.counting.bucket import Group
from slo_operator.incidents.explain import MOST_INCIDENTS, Explainer
from slo_operator.incidents.explanation import PastIncident
from slo_operator.incidents.timeline import incidents_in, suspicious_runs, usual_ratio
from slo_operator.objective import Objective
from slo_operator.problems import NoFigures
from slo_operator.times import HOUR, Span, parse_duration

# An incident that spends this percentage of the budget has to page.
MAJOR = 2


def is_major(incident: PastIncident) -> bool:
    return round(incident.spent, 2) >= MAJOR


async def all_incidents(explainer: Explainer, objective: Objective, span: Span) -> list[PastIncident]:
    """Return those of `explain`, oldest first. It gives only the most costly of a range, so a full one is halved."""
    found = list((await replace(explainer, start=span.start, end=span.end).explain(objective)).incidents)
    if len(found) >= MOST_INCIDENTS and span.seconds > HOUR:
        middle = span.start + span.seconds // 2
        for half in (Span(span.start, middle), Span(middle, span.end)):
            # A half may have no data.
            with suppress(NoFigures):
                found += await all_incidents(explainer, objective, half)
    return sorted({incident.span: incident for incident in reversed(found)}.values(), key=lambda one: one.span)


class MatchedIncident(NamedTuple):
    incident: PastIncident
    time_to_page: int | None
    """None if nobody was paged."""


@dataclass(frozen=True)
class Paging:
    """How one setting of the page would have done."""

    pages: Sequence[PastAlert]
    incidents: Sequence[MatchedIncident]
    false_pages: Sequence[PastAlert]
    minor_pages: int
    """Those that had an incident, but no major one."""
    needless_seconds: int
    """For how long the false and the minor pages fired, and the others before their incident."""

    @property
    def needless_pages(self) -> int:
        return len(self.false_pages) + self.minor_pages

    @property
    def major(self) -> list[MatchedIncident]:
        return [each for each in self.incidents if is_major(each.incident)]

    @property
    def missed(self) -> int:
        return sum(each.time_to_page is None for each in self.major)


@dataclass(frozen=True)
class History:
    """What happened to an SLO in a span, on which any setting of its page can be tried."""

    span: Span
    replay: Replay
    groups: Mapping[Group, RecordedSeries]
    incidents: Sequence[PastIncident]
    _of_groups: dict[Group, list[Span]] = field(default_factory=dict)

    def paging(self, plan: Plan, *, is_enabled: bool = True) -> Paging:
        # A page can begin for as long after its incident as its short range holds the errors.
        delay = max(window.short for window in plan.windows if window.urgency is Urgency.PAGE) + plan.rate_range
        delay += round(parse_duration(plan.alert(Urgency.PAGE).pending_for or "0s"))

        def is_for(page: PastAlert, incident: Span) -> bool:
            return page.start <= incident.end + delay and (page.end or math.inf) > incident.start

        pages, false_pages, minor, seconds = [], [], 0, 0
        for group, page in (
            alerts_of(plan, self.replay, self.groups, Urgency.PAGE, self.span.start) if is_enabled else ()
        ):
            pages.append(page)
            own = [incident for incident in self.incidents if is_for(page, incident.span)]
            if major := [incident.span.start for incident in own if is_major(incident)]:
                seconds += max(0, min(major) - page.start)
                continue
            seconds += (page.end or self.span.end) - page.start
            if own or (group and any(is_for(page, span) for span in self._incidents_of(group, plan))):
                minor += 1
            else:
                false_pages.append(page)
        matched = [
            MatchedIncident(
                one,
                min((max(0, page.start - one.span.start) for page in pages if is_for(page, one.span)), default=None),
            )
            for one in self.incidents
        ]
        return Paging(pages, matched, false_pages, minor, seconds)

    def _incidents_of(self, group: Group, plan: Plan) -> list[Span]:
        """A small group's incident may not show in the total, and its page is not false for that."""
        if group not in self._of_groups:
            allowed = float(plan.objective.target.allowed)
            self._of_groups[group] = list(_incident_spans(self.groups[group], self.replay.times, allowed))
        return self._of_groups[group]


def _pieces(series: RecordedSeries, times: range, steps: range) -> list[Piece]:
    """Return a piece for each `steps.step` steps."""
    firsts = range(max(0, steps.start), min(steps.stop, len(times)), steps.step)
    return [
        Piece(Span(times[a] - times.step, times[b - 1]), Tally(sum(series.bad[a:b]), sum(series.total[a:b])))
        for a, b in ((first, min(first + steps.step, len(times))) for first in firsts)
    ]


def hours_of(series: RecordedSeries, times: range) -> list[Piece]:
    return _pieces(series, times, range(0, len(times), HOUR // times.step))


def _incident_spans(series: RecordedSeries, times: range, allowed: float) -> Iterator[Span]:
    hours, size = hours_of(series, times), HOUR // times.step
    usual = usual_ratio(hours, allowed)
    for run in suspicious_runs(hours, usual, allowed):
        near = _pieces(series, times, range((run.start - 1) * size, (run.stop + 1) * size))
        yield from map(span_of, incidents_in(near, usual, allowed))
