"""An SLO's error ratios over a stretch of history, and the burn alerts that they would have raised."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import NamedTuple

from slo_operator.alerts.groups import error_ratio_limit
from slo_operator.alerts.measures import CompositeMeasure, QueryMeasure
from slo_operator.alerts.notices import BURN_NOTICES
from slo_operator.alerts.plan import BurnWindow, Plan, Urgency
from slo_operator.backend import Backend, in_pieces
from slo_operator.counting.bucket import Group
from slo_operator.indicators.terms import TERM_LABEL, tagged
from slo_operator.times import ALL_TIME, MINUTE, Span, parse_duration

_STEPS_PER_QUERY = 2880

Line = Sequence[float]
"""A value for each step. NaN stands for none, and is over no threshold."""


class Counts(NamedTuple):
    """The events of each step."""

    bad: Line
    total: Line


@dataclass(frozen=True)
class RecordedSeries:
    """What the alerts of one group go by.

    `ratios`, `events` and `bad_events` are by range. `bad` and `total` are those of one step, with 0 for no data.
    """

    ratios: Mapping[int, Line]
    events: Mapping[int, Line]
    bad_events: Mapping[int, Line]
    bad: Line
    total: Line


@dataclass(frozen=True)
class Replay:
    backend: Backend
    times: range

    async def lines(
        self, terms: Mapping[str, str], group_by: Sequence[str], spans: Sequence[Span] = (ALL_TIME,)
    ) -> Mapping[Group, Mapping[str, Line]]:
        """Only the steps in the spans are asked for."""
        empty = array("d", [math.nan]) * len(self.times)
        found: dict[Group, dict[str, array[float]]] = defaultdict(lambda: {term: array("d", empty) for term in terms})
        for span in spans:
            first, last = (max(0, (time - self.times.start) // self.times.step) for time in span)
            times = self.times[first : last + 1]
            for at in range(0, len(times), _STEPS_PER_QUERY):
                for series in await in_pieces(self.backend, tagged(terms), times[at : at + _STEPS_PER_QUERY]):
                    line = found[tuple(series.labels.get(label, "") for label in group_by)][series.labels[TERM_LABEL]]
                    for time, value in series.points:
                        line[round((time - self.times.start) / self.times.step)] = value
        return dict(found)

    def during(self, spans: Sequence[Span], and_after: float = 0) -> set[int]:
        """The steps at which `unless_during` gives nothing."""
        start, step = self.times.start, self.times.step
        return {
            index
            for span in spans
            for index in range(math.ceil((span.start - start) / step), int((span.end + and_after - start) // step) + 1)
        }

    def sums(self, line: Line, seconds: int) -> Line:
        """The sum over the range that ends at each step."""
        running, steps = [0.0, *accumulate(line)], max(1, round(seconds / self.times.step))
        return [after - before for before, after in zip([0.0] * (steps - 1) + running, running[1:], strict=False)]

    def eased_in(self, ratios: Line, seconds: int, first: int) -> Line:
        return [ratio * min(1, (index - first) * self.times.step / seconds) for index, ratio in enumerate(ratios)]


def recorded_from_counts(plan: Plan, replay: Replay, groups: Mapping[Group, Counts]) -> dict[Group, RecordedSeries]:
    """The SLO is taken to be as old as its data."""
    starts = (next((step for step, n in enumerate(own.total) if n), len(own.total)) for own in groups.values())
    first = max(0, min(starts, default=0) - 1)
    # The errors of the first minutes after maintenance belong to it.
    excluded = replay.during(plan.quiet, plan.rate_range + min(MINUTE, plan.rate_range))

    def recorded(counts: Counts) -> RecordedSeries:
        # Packed, since there may be hundreds of groups.
        bad = array("d", [0 if step in excluded else count for step, count in enumerate(counts.bad)])
        ratios, events, bad_events = {}, {}, {}
        for seconds in plan.recorded_ranges:
            own_bad, events[seconds] = replay.sums(bad, seconds), array("d", replay.sums(counts.total, seconds))
            line = _divided(own_bad, events[seconds])
            ratios[seconds] = array("d", replay.eased_in(line, seconds, first) if plan.is_eased(seconds) else line)
            bad_events[seconds] = array("d", own_bad)
        return RecordedSeries(ratios, events, bad_events, bad, counts.total)

    return {group: recorded(counts) for group, counts in groups.items()}


async def recorded_from_query(measure: QueryMeasure, replay: Replay) -> dict[Group, RecordedSeries]:
    plan = measure.plan
    if not measure.indicator.query.has_window:
        return {}
    lines = (
        await replay.lines({str(seconds): measure.error_ratio(seconds) for seconds in plan.recorded_ranges}, ())
    ).get(())
    if lines is None:
        return {}
    ratios = {s: [r if math.isnan(r) else min(max(r, 0), 1) for r in lines[str(s)]] for s in plan.recorded_ranges}
    first = max(0, _first(ratios[min(ratios)]) - 1)
    return _recorded_ratios(
        {s: replay.eased_in(line, s, first) if plan.is_eased(s) else line for s, line in ratios.items()}
    )


def recorded_from_members(
    measure: CompositeMeasure, members: Mapping[str, Mapping[Group, RecordedSeries]]
) -> dict[Group, RecordedSeries]:
    composite = measure.indicator
    weighted = [(float(composite.weights[name] / composite.total_weight), t) for name, t in members.items() if t]
    if not weighted:
        return {}
    return _recorded_ratios(
        {
            seconds: added(
                [[weight * r for r in _overall(list(groups.values()), seconds)] for weight, groups in weighted]
            )
            for seconds in measure.plan.recorded_ranges
        }
    )


def added(lines: Sequence[Line]) -> Line:
    return [sum(values) for values in zip(*lines, strict=True)]


def _overall(groups: Sequence[RecordedSeries], seconds: int) -> Line:
    if len(groups) == 1:
        return zero_filled(groups[0].ratios[seconds])
    bad = [[r * n for r, n in zip(zero_filled(t.ratios[seconds]), t.events[seconds], strict=True)] for t in groups]
    return zero_filled(_divided(added(bad), added([series.events[seconds] for series in groups])))


def _recorded_ratios(ratios: Mapping[int, Line]) -> dict[Group, RecordedSeries]:
    """Without events, each step with data weighs the same."""
    shortest = ratios[min(ratios)]
    return {
        (): RecordedSeries(ratios, {}, {}, zero_filled(shortest), [float(not math.isnan(ratio)) for ratio in shortest])
    }


def _first(line: Line) -> int:
    return next((index for index, value in enumerate(line) if not math.isnan(value)), len(line))


def zero_filled(line: Line) -> Line:
    return [0 if math.isnan(value) else value for value in line]


def _divided(bad: Line, total: Line) -> Line:
    return [
        (part / whole if part < whole else 1) if whole > 0 else math.nan for part, whole in zip(bad, total, strict=True)
    ]


@dataclass(frozen=True)
class PastAlert:
    name: str
    urgency: Urgency
    labels: dict[str, str]
    start: int
    end: int | None
    """None if it was still firing at the end."""
    peak_burn_rate: float


def past_alerts(plan: Plan, replay: Replay, groups: Mapping[Group, RecordedSeries], since: int) -> list[PastAlert]:
    """Return the alerts that fired after `since`, oldest first."""
    enabled = [urgency for urgency, notice in BURN_NOTICES.items() if notice.is_enabled(plan.objective)]
    found = (
        alert
        for group, series in groups.items()
        for urgency in enabled
        for alert in alerts_of(plan, replay, group, series, urgency, since)
    )
    return sorted(found, key=lambda alert: alert.start)


def alerts_of(
    plan: Plan, replay: Replay, group: Group, series: RecordedSeries, urgency: Urgency, since: int
) -> Iterator[PastAlert]:
    burning: dict[int, float] = {}
    for window in reversed(plan.windows):
        if window.urgency is urgency:
            burning |= _burn_rates_while_met(plan, series, window)
    name = BURN_NOTICES[urgency].name_for(plan.objective)
    labels, times = dict(zip(plan.group_by, group, strict=False)), replay.times
    firing = sorted(burning.keys() - replay.during(plan.quiet))
    pending = math.ceil(parse_duration(plan.alert(urgency).pending_for or "0s") / times.step)
    for _, run in groupby(enumerate(firing), lambda pair: pair[1] - pair[0]):
        if not (steps := [step for _, step in run][pending:]):
            continue
        end = times[steps[-1] + 1] if steps[-1] + 1 < len(times) else None
        if end is None or end > since:
            yield PastAlert(name, urgency, labels, times[steps[0]], end, max(burning[step] for step in steps))


def _burn_rates_while_met(plan: Plan, series: RecordedSeries, window: BurnWindow) -> dict[int, float]:
    allowed, alerting = float(plan.objective.target.allowed), plan.objective.spec.alerting
    fewest = alerting and alerting.min_events
    over, fewest_bad = float(error_ratio_limit(plan, window)), plan.alert(window.urgency).min_bad_events
    return {
        step: long / allowed
        for step, (long, short) in enumerate(zip(series.ratios[window.long], series.ratios[window.short], strict=True))
        if long > over
        and short > over
        and (not fewest or round(series.events[window.long][step]) >= fewest)
        and (not fewest_bad or round(series.bad_events[window.long][step]) >= fewest_bad)
    }
