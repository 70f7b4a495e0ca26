"""What an SLO's rules would have recorded over a stretch of history, and the alerts that they would have raised."""

import math
import operator
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby

from slo_operator.alerts.groups import error_ratio_limit
from slo_operator.alerts.measures import CompositeMeasure, EventMeasure, QueryMeasure
from slo_operator.alerts.notices import BURN_NOTICES
from slo_operator.alerts.plan import BurnWindow, Plan, Urgency
from slo_operator.backend import Backend, in_pieces
from slo_operator.counting.bucket import Group
from slo_operator.indicators.terms import TERM_LABEL, tagged
from slo_operator.times import Span, parse_duration

_STEPS_PER_QUERY = 2880

Line = Sequence[float]
"""A value for each step. NaN stands for none, and is over no threshold."""


@dataclass(frozen=True)
class RecordedSeries:
    """The series that the rules would have recorded for one group.

    `ratios` and `events` are by range. `bad` and `total` are rates, with 0 for no data.
    """

    ratios: Mapping[int, Line]
    events: Mapping[int, Line]
    bad: Line
    total: Line
    bad_events: Mapping[int, Line] = field(default_factory=dict)
    """By range, where an alert has minBadEvents."""


@dataclass(frozen=True)
class Replay:
    backend: Backend
    times: range

    async def lines(self, terms: Mapping[str, str], group_by: Sequence[str]) -> Mapping[Group, Mapping[str, Line]]:
        empty = array("d", [math.nan]) * len(self.times)
        found: dict[Group, dict[str, array[float]]] = defaultdict(lambda: {term: array("d", empty) for term in terms})
        for first in range(0, len(self.times), _STEPS_PER_QUERY):
            for series in await in_pieces(self.backend, tagged(terms), self.times[first : first + _STEPS_PER_QUERY]):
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
        return [running[end] - running[max(0, end - steps)] for end in range(1, len(running))]

    def eased_in(self, ratios: Line, seconds: int, first: int) -> Line:
        return [ratio * min(1, (index - first) * self.times.step / seconds) for index, ratio in enumerate(ratios)]


async def recorded_from_events(measure: EventMeasure, replay: Replay) -> dict[Group, RecordedSeries]:
    """The SLO is taken to be as old as its data."""
    plan = measure.plan
    raw = {
        seconds: measure.counts(seconds) for seconds in {plan.rate_range, *filter(plan.is_raw, plan.recorded_ranges)}
    }
    terms = {f"total{s}": counts.total for s, counts in raw.items()} | {f"part{s}": c.part for s, c in raw.items()}
    groups = _matched(await replay.lines(terms, plan.group_by), measure)
    first = max(0, min((_first(lines[f"total{plan.rate_range}"]) for lines in groups.values()), default=0) - 1)
    return {group: _recorded_group(measure, replay, lines, first) for group, lines in groups.items()}


def _matched(groups: Mapping[Group, Mapping[str, Line]], measure: EventMeasure) -> Mapping[Group, Mapping[str, Line]]:
    """Where one side lacks a groupBy label, the rules judge the total."""

    def has(lines: Mapping[str, Line], side: str) -> bool:
        return any(value > 0 for value in lines[f"{side}{measure.plan.rate_range}"])

    is_unlabelled = any("" in group for group in groups)
    if not (is_unlabelled and any(has(lines, "part") and not has(lines, "total") for lines in groups.values())):
        return groups
    terms = next(iter(groups.values()))
    total = {term: added([_zero_filled(lines[term]) for lines in groups.values()]) for term in terms}
    whole = {group: lines for group, lines in groups.items() if has(lines, "part") and has(lines, "total")}
    return ({} if measure.indicator.part_is_good else whole) | {("",) * len(measure.plan.group_by): total}


def _recorded_group(measure: EventMeasure, replay: Replay, lines: Mapping[str, Line], first: int) -> RecordedSeries:
    def counted(seconds: int) -> tuple[Line, Line]:
        total, part = (_zero_filled(lines[f"{term}{seconds}"]) for term in ("total", "part"))
        bad = [whole - good for whole, good in zip(total, part, strict=True)]
        return bad if measure.indicator.part_is_good else part, total

    plan = measure.plan
    bad, total = ([count / plan.rate_range for count in line] for line in counted(plan.rate_range))
    excluded = replay.during(plan.quiet, measure.aftermath)
    bad = [0 if index in excluded else rate for index, rate in enumerate(bad)]
    ratios: dict[int, array[float]] = {}
    events: dict[int, Line] = {}
    bad_events: dict[int, Line] = {}
    for seconds in plan.recorded_ranges:
        sums = replay.sums(total, seconds)
        ratios[seconds] = array("d", _divided(replay.sums(bad, seconds), sums))
        events[seconds] = [rates * replay.times.step for rates in sums]
        if plan.is_raw(seconds):
            raw_bad, events[seconds] = counted(seconds)
            tainted = replay.during(plan.quiet, measure.counts(seconds).reach)
            for index, ratio in enumerate(_divided(raw_bad, events[seconds])):
                if index not in tainted:
                    ratios[seconds][index] = ratio
        if any(window.long == seconds and plan.alert(window.urgency).min_bad_events for window in plan.windows):
            bad_events[seconds] = array("d", map(operator.mul, ratios[seconds], events[seconds]))
        if plan.is_eased(seconds):
            ratios[seconds] = array("d", replay.eased_in(ratios[seconds], seconds, first))
    # Packed, since there may be hundreds of groups.
    packed = {seconds: array("d", line) for seconds, line in events.items()}
    return RecordedSeries(ratios, packed, array("d", bad), array("d", total), bad_events)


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
        return _zero_filled(groups[0].ratios[seconds])
    bad = [[r * n for r, n in zip(_zero_filled(t.ratios[seconds]), t.events[seconds], strict=True)] for t in groups]
    return _zero_filled(_divided(added(bad), added([series.events[seconds] for series in groups])))


def _recorded_ratios(ratios: Mapping[int, Line]) -> dict[Group, RecordedSeries]:
    """Without events, each step with data weighs the same."""
    shortest = ratios[min(ratios)]
    return {
        (): RecordedSeries(ratios, {}, _zero_filled(shortest), [float(not math.isnan(ratio)) for ratio in shortest])
    }


def _first(line: Line) -> int:
    return next((index for index, value in enumerate(line) if not math.isnan(value)), len(line))


def _zero_filled(line: Line) -> Line:
    return [0 if math.isnan(value) else value for value in line]


def _divided(bad: Line, total: Line) -> Line:
    return [min(max(part / whole, 0), 1) if whole > 0 else math.nan for part, whole in zip(bad, total, strict=True)]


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
        a for group, series in groups.items() for urgency in enabled for a in _of(plan, replay, group, series, urgency)
    )
    return sorted((alert for alert in found if alert.end is None or alert.end > since), key=lambda alert: alert.start)


def _of(plan: Plan, replay: Replay, group: Group, series: RecordedSeries, urgency: Urgency) -> Iterator[PastAlert]:
    burning: dict[int, float] = {}
    for window in reversed(plan.windows):
        if window.urgency is urgency:
            burning |= _burn_rates_while_met(plan, series, window)
    name = BURN_NOTICES[urgency].name_for(plan.objective)
    labels, times = dict(zip(plan.group_by, group, strict=True)), replay.times
    firing = sorted(burning.keys() - replay.during(plan.quiet))
    pending = math.ceil(parse_duration(plan.alert(urgency).pending_for or "0s") / times.step)
    for _, run in groupby(enumerate(firing), lambda pair: pair[1] - pair[0]):
        if not (steps := [step for _, step in run][pending:]):
            continue
        end = times[steps[-1] + 1] if steps[-1] + 1 < len(times) else None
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
