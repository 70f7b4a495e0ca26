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
from slo_operator.alerts.plan import MOST_GROUP_ALERTS, BurnWindow, Plan, Urgency
from slo_operator.backend import Backend, in_pieces
from slo_operator.counting.bucket import Group
from slo_operator.indicators.terms import TERM_LABEL, tagged
from slo_operator.kube.objects import Key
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
    aftermath = plan.rate_range + min(MINUTE, plan.rate_range)

    def recorded(group: Group, counts: Counts) -> RecordedSeries:
        excluded = replay.during(_quiet(plan, group), aftermath)
        # Packed, since there may be hundreds of groups.
        bad = array("d", [0 if step in excluded else count for step, count in enumerate(counts.bad)])
        ratios, events, bad_events = {}, {}, {}
        for seconds in plan.recorded_ranges:
            own_bad, events[seconds] = replay.sums(bad, seconds), array("d", replay.sums(counts.total, seconds))
            line = _divided(own_bad, events[seconds])
            ratios[seconds] = array("d", replay.eased_in(line, seconds, first) if plan.is_eased(seconds) else line)
            bad_events[seconds] = array("d", own_bad)
        return RecordedSeries(ratios, events, bad_events, bad, counts.total)

    return {group: recorded(group, counts) for group, counts in groups.items()}


def _quiet(plan: Plan, group: Group) -> list[Span]:
    labels = set(zip(plan.group_by, group, strict=False))
    return [*plan.quiet, *(span for match, spans in plan.quiet_groups if labels.issuperset(match) for span in spans)]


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
    measure: CompositeMeasure, members: Mapping[Key, Mapping[Group, RecordedSeries]]
) -> dict[Group, RecordedSeries]:
    composite = measure.indicator
    shares = [float(composite.shares[key]) for key, groups in members.items() if groups]

    def combined(seconds: int) -> Line:
        lines = [_overall(list(groups.values()), seconds) for groups in members.values() if groups]
        return [composite.combine.error_ratio([*zip(shares, step, strict=True)]) for step in zip(*lines, strict=True)]

    return _recorded_ratios({seconds: combined(seconds) for seconds in measure.plan.recorded_ranges}) if shares else {}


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
    found = (alert for urgency in enabled for _, alert in alerts_of(plan, replay, groups, urgency, since))
    return sorted(found, key=lambda alert: alert.start)


def alerts_of(
    plan: Plan, replay: Replay, groups: Mapping[Group, RecordedSeries], urgency: Urgency, since: int
) -> Iterator[tuple[Group, PastAlert]]:
    windows, times = [window for window in plan.windows if window.urgency is urgency], replay.times
    burning = {group: _burn_rates(plan, replay, group, series, windows) for group, series in groups.items()}
    if plan.judges_each and groups and () not in groups:
        burning = _with_broad_outages_as_one(plan, replay, groups, burning, windows)
    name = BURN_NOTICES[urgency].name_for(plan.objective)
    pending = math.ceil(parse_duration(plan.alert(urgency).pending_for or "0s") / times.step)
    for group, rates in burning.items():
        labels = dict(zip(plan.group_by, group, strict=False))
        for _, run in groupby(enumerate(sorted(rates)), lambda pair: pair[1] - pair[0]):
            if not (steps := [step for _, step in run][pending:]):
                continue
            end = times[steps[-1] + 1] if steps[-1] + 1 < len(times) else None
            if end is None or end > since:
                yield group, PastAlert(name, urgency, labels, times[steps[0]], end, max(rates[step] for step in steps))


def _with_broad_outages_as_one(
    plan: Plan,
    replay: Replay,
    groups: Mapping[Group, RecordedSeries],
    burning: Mapping[Group, dict[int, float]],
    windows: Sequence[BurnWindow],
) -> dict[Group, dict[int, float]]:
    each, ranges = list(groups.values()), {seconds for window in windows for seconds in (window.short, window.long)}
    total = RecordedSeries(
        {seconds: _overall(each, seconds) for seconds in ranges},
        {seconds: added([series.events[seconds] for series in each]) for seconds in ranges},
        {seconds: added([series.bad_events[seconds] for series in each]) for seconds in ranges},
        (),
        (),
    )
    limits = [(seconds, float(error_ratio_limit(plan, w))) for w in windows for seconds in (w.short, w.long)]
    scales, found = {group: _scale(plan, group) for group in groups}, defaultdict[Group, dict[int, float]](dict)
    found[()] = _burn_rates(plan, replay, (), total, windows)
    for step in {step for rates in burning.values() for step in rates}:
        own = {group: rates[step] for group, rates in burning.items() if step in rates}
        is_broad = len(own) > MOST_GROUP_ALERTS or any(
            total.ratios[seconds][step] > limit
            and sum(series.ratios[seconds][step] > limit * scales[g] for g, series in groups.items())
            > MOST_GROUP_ALERTS
            for seconds, limit in limits
        )
        overall = found[()].pop(step, None) or max(own.values())
        for group, rate in ({(): overall} if is_broad else own).items():
            found[group][step] = rate
    return found


def _scale(plan: Plan, group: Group) -> float:
    target = plan.objective.agreement.target_of(dict(zip(plan.group_by, group, strict=False)))
    return float(plan.scale_of(target)) if target else 1


def _burn_rates(
    plan: Plan, replay: Replay, group: Group, series: RecordedSeries, windows: Sequence[BurnWindow]
) -> dict[int, float]:
    """Return the steps at which one of the windows is met, with the burn rate of the first that is."""
    scale, quiet, alerting = _scale(plan, group), replay.during(_quiet(plan, group)), plan.objective.spec.alerting
    allowed, fewest = scale * float(plan.objective.target.allowed), alerting and alerting.min_events
    return {
        step: long / allowed
        for window in reversed(windows)
        for over, fewest_bad in [(scale * float(error_ratio_limit(plan, window)), plan.fewest_bad(window.urgency))]
        for step, (long, short) in enumerate(zip(series.ratios[window.long], series.ratios[window.short], strict=True))
        if long > over
        and short > over
        and step not in quiet
        and (not fewest or round(series.events[window.long][step]) >= fewest)
        and (not fewest_bad or round(series.bad_events[window.long][step]) >= fewest_bad)
    }
