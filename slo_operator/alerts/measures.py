"""How an SLO's error ratio over each alert range gets recorded. Alerts and composites read only the result.

For events, the ratio is raw for the fastest pair, and else comes from sums of recorded rates. The ranges share their
rules, and the queries are written tight: rulers limit the rules of a group, and the Prometheus Operator restarts
Prometheus when all rules together pass half a MiB.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from slo_operator.alerts.plan import (
    RANGE_LABEL,
    SIDE_LABEL,
    Plan,
    Recorded,
    Retroactive,
    Urgency,
    during,
    unless_during,
)
from slo_operator.alerts.rules import Recording
from slo_operator.api import names
from slo_operator.indicators.base import EventIndicator, RangeCounts
from slo_operator.indicators.composite import Combine, Composite
from slo_operator.indicators.metric_query import MetricQuery
from slo_operator.kube.objects import Key
from slo_operator.times import MINUTE, Span, format_duration

_STEPS_PER_RANGE = 120
_IDENTITY = f"({names.NAMESPACE_SERIES_LABEL},{names.NAME_SERIES_LABEL})"
_ALL, _BAD, _GOOD = "", "bad", "good"
_OF_A_MEMBER = (Recorded.ERROR_RATIO, Recorded.EVENTS)
_PLUS, _OR = "\n+ ", "\nor "


@dataclass(frozen=True)
class Measure(ABC):
    plan: Plan

    def rates(self) -> list[Recording]:
        """The recordings that serve all ranges."""
        return []

    @abstractmethod
    def over(self, seconds: int) -> list[Recording]:
        """The recordings of this range alone."""

    @abstractmethod
    def presence(self, seconds: float) -> str:
        """A query that gives something if there was data lately."""

    @property
    def presence_looks_back(self) -> bool:
        """False if the presence query knows only the instant, whatever time it is asked about."""
        return True

    def _record_ratio(self, query: str, seconds: int) -> Recording:
        return self.plan.record(Recorded.ERROR_RATIO, f"clamp({query}, 0, 1)", seconds)


@dataclass(frozen=True)
class QueryMeasure(Measure):
    indicator: MetricQuery

    def over(self, seconds: int) -> list[Recording]:
        if not self.indicator.query.has_window:
            return []
        ratio = self.plan.delayed(self.error_ratio(seconds))
        if self.plan.is_eased(seconds):
            ratio += f" * scalar(clamp_max(({self.plan.age}) / {seconds}, 1))"
        return [self._record_ratio(ratio, seconds)]

    def error_ratio(self, seconds: int) -> str:
        return f"(1 - min(({self.indicator.query.over(seconds)}) > -Inf))"

    def presence(self, seconds: float) -> str:
        return self.plan.delayed(self.indicator.presence(seconds) or self.indicator.query.over(seconds))

    @property
    def presence_looks_back(self) -> bool:
        return self.indicator.query.has_window


@dataclass(frozen=True)
class CompositeMeasure(Measure):
    indicator: Composite

    def over(self, seconds: int) -> list[Recording]:
        composite = self.indicator
        ratios = [self._member(key, seconds) for key in composite.weights]
        if composite.combine is Combine.SERIES:
            query = "1 - " + "\n* ".join(f"(1 - {ratio})" for ratio in ratios)
        elif composite.combine is Combine.WORST:
            query = f"max({_OR.join(_labelled(ratio, 'member', str(place)) for place, ratio in enumerate(ratios))})"
        else:
            terms = (f"{weight:f} * {ratio}" for weight, ratio in zip(composite.weights.values(), ratios, strict=True))
            query = f"({_PLUS.join(terms)}) / {composite.total_weight:f}"
        return [self._record_ratio(query, seconds)]

    def presence(self, seconds: float) -> str:
        """Every member must have data. One without would pass for free of errors."""
        plan, lately = self.plan, f"[{format_duration(seconds)}]"

        def has_data(key: Key) -> str:
            kinds = (plan.series(kind, plan.default_windows[0].short, of=key) for kind in _OF_A_MEMBER)
            return f"({' or '.join(f'count(last_over_time({series}{lately}))' for series in kinds)})"

        members = "\nand ".join(map(has_data, self.indicator.weights))
        # The operator gives a verdict only while it knows all members, also those whose rules run elsewhere.
        return f"{members}\nor max({plan.series(Recorded.VERDICT_UNTIL)}) > time()" if plan.reads_verdict else members

    def _member(self, key: Key, seconds: int) -> str:
        """A member's groups weigh by their events. A ratio that has no events is that of the whole member."""
        ratio, events = (self.plan.series(kind, seconds, of=key) for kind in _OF_A_MEMBER)
        return f"(max({ratio} unless {events}) or sum({ratio} * {events}) / (sum({events}) > 0) or vector(0))"


@dataclass(frozen=True)
class EventMeasure(Measure):
    indicator: EventIndicator

    def rates(self) -> list[Recording]:
        """Count both sides in one rule. Some rulers show a rule's result only at their next evaluation."""
        plan, seconds = self.plan, self.plan.rate_range
        counts = self.counts(seconds)
        groups = plan.per_group(plan.series(Recorded.EVENT_RATE))
        bad = f"({counts.part}\nor 0*{groups})"
        if self.indicator.part_is_good:
            bad = f"({counts.total}\n- {bad})"
        if self.indicator.part_is_good and plan.group_by:
            # Good events that match no group's total still count towards the SLO's.
            bad = f"({bad}\nor -{counts.part})"
        if plan.in_group_maintenance():
            bad = f"({plan.unless_group_maintenance(bad, self.aftermath)}\nor 0*{groups})"
        return [
            plan.record(Recorded.EVENT_RATE, f"{counts.total}/{seconds}"),
            plan.record(Recorded.BAD_EVENT_RATE, f"{self._zero_during(plan.quiet, bad, groups)}/{seconds}"),
            *self._counts_by_range(),
            plan.record(Recorded.EVENTS, self._side(_ALL)),
            plan.record(Recorded.ERROR_RATIO, f"clamp({self._error_ratio()},0,1)"),
        ]

    def _error_ratio(self) -> str:
        """Where one side lacks a groupBy label, the groups cannot be told apart, and the total is judged."""
        plan, is_of_good = self.plan, self.indicator.part_is_good
        everything, bad, good = map(self._side, (_ALL, _BAD, _GOOD))
        share = f"{bad}\nor {everything}-{good}\nor {everything}" if is_of_good else f"{bad}\nor 0*{everything}"
        by_group = f"({share})\n/({everything}>0)"
        if not plan.group_by:
            return by_group
        unlabelled = " or ".join(plan.series(Recorded.COUNTS, where={label: ""}) for label in plan.group_by)
        parts = f"({bad} or {good})" if is_of_good else bad
        is_unmatched = f"({parts}!=0 unless {everything} and on({RANGE_LABEL})({unlabelled}))"
        all_, bad, good = (f"sum by({RANGE_LABEL})({side})" for side in (everything, bad, good))
        overall = f"({bad} or {all_}-{good})" if is_of_good else bad
        ratio = f"{overall}/({all_}>0)\nand on({RANGE_LABEL}){is_unmatched}\nor {by_group}"
        return f"{ratio}\nunless on({RANGE_LABEL}){is_unmatched}" if is_of_good else ratio

    def over(self, seconds: int) -> list[Recording]:
        return []

    def presence(self, seconds: float) -> str:
        return self.plan.delayed(self.indicator.alerting_presence(seconds))

    def counts(self, seconds: int) -> RangeCounts:
        """An error series' first value reaches the default page through the recorded rates."""
        plan = self.plan
        has_newborns = seconds == plan.rate_range or plan.alert(Urgency.PAGE).windows
        count = self.indicator.counts_with_newborns if has_newborns else self.indicator.counts
        counts = count(seconds, plan.group_by, plan.scrape_interval)
        return replace(counts, total=plan.delayed(counts.total), part=plan.delayed(counts.part))

    @property
    def aftermath(self) -> float:
        """For how long after maintenance a recorded rate, read up to one evaluation later, may hold its errors."""
        return self.counts(self.plan.rate_range).reach + min(MINUTE, self.plan.rate_range)

    def _side(self, side: str) -> str:
        return self.plan.per_group(self.plan.series(Recorded.COUNTS, side=side), RANGE_LABEL)

    def _counts_by_range(self) -> list[Recording]:
        """The raw ranges have a rule of their own, so that a page does not fail with a query over days."""
        plan = self.plan
        raw = {seconds: self.counts(seconds) for seconds in plan.recorded_ranges if plan.is_raw(seconds)}
        if self.indicator.part_is_good:
            parts = _labelled(_by_range(raw, lambda s: raw[s].part), SIDE_LABEL, _GOOD)
        else:
            parts = _labelled(_by_range(raw, lambda s: self._outside_maintenance(raw[s])), SIDE_LABEL, _BAD)
        counts = plan.record(Recorded.COUNTS, f"{_by_range(raw, lambda s: raw[s].total)}{_OR}{parts}")
        recordings = [replace(counts, labels={**counts.labels, "slo_raw": "1"})]
        return [*recordings, plan.record(Recorded.COUNTS, query)] if (query := self._recorded(raw)) else recordings

    def _outside_maintenance(self, counts: RangeCounts) -> str:
        plan = self.plan
        return plan.unless_group_maintenance(unless_during(counts.part, plan.quiet, counts.reach), counts.reach)

    def _recorded(self, raw: dict[int, RangeCounts]) -> str:
        plan = self.plan
        ranges = [seconds for seconds in plan.recorded_ranges if seconds not in raw]
        bad = [_by_range([seconds for seconds in ranges if not plan.is_eased(seconds)], self._recorded_bad)]
        if eased := [seconds for seconds in ranges if plan.is_eased(seconds)]:
            share = f"clamp_max(scalar({plan.age})/({_by_range(eased, 'vector({})'.format)}),1)"
            bad.append(f"({_by_range(eased, self._recorded_bad)})*on({RANGE_LABEL})group_left(){share}")
        if plan.quiet:
            # The raw series still hold the errors of maintenance.
            bad.append(
                _by_range(raw, lambda s: f"{self._recorded_bad(s)} and on()({during(plan.quiet, raw[s].reach)})")
            )
        for seconds, counts in raw.items():
            own = (f"{self._recorded_bad(seconds)} and {clause}" for clause in plan.in_group_maintenance(counts.reach))
            bad += (_labelled(query, RANGE_LABEL, format_duration(seconds)) for query in own)
        if not any(bad):
            return ""
        total = _by_range(ranges, lambda seconds: f"sum_over_time({plan.history(Recorded.EVENT_RATE, seconds)})")
        sums = _OR.join(filter(None, (total, _labelled(_OR.join(filter(None, bad)), SIDE_LABEL, _BAD))))
        evaluations = f"count_over_time({plan.history(Recorded.SINCE, plan.memory)})"
        step = f"max by{_IDENTITY}(clamp_max(time()-{plan.series(Recorded.SINCE)},{plan.memory})/{evaluations})"
        return plan.per_group(f"({sums})\n*on{_IDENTITY}group_left(){step}", RANGE_LABEL, SIDE_LABEL)

    def _zero_during(self, spans: Sequence[Span], bad: str, total: str) -> str:
        return f"({unless_during(bad, spans, self.aftermath)} or 0*{total})" if spans else bad

    def _recorded_bad(self, seconds: int) -> str:
        """Maintenance keeps its events, as good ones. Without them a blip just after it would fill the range."""
        plan = self.plan
        history = plan.history(Recorded.BAD_EVENT_RATE, seconds)
        if not (retroactive := [span for span in plan.quiet if isinstance(span, Retroactive)]):
            return f"sum_over_time({history})"
        # Multiplying drops the name, so that both sides continue one series.
        rates = plan.series(Recorded.BAD_EVENT_RATE)
        step = min(plan.rate_range, max(plan.scrape_interval, seconds // _STEPS_PER_RANGE))
        steps = f"[{format_duration(seconds)}:{format_duration(step)}]"
        return f"avg_over_time({self._zero_during(retroactive, f'1*{rates}', rates)}{steps})*count_over_time({history})"


def _by_range(ranges: Iterable[int], query: Callable[[int], str]) -> str:
    return _OR.join(_labelled(query(seconds), RANGE_LABEL, format_duration(seconds)) for seconds in ranges)


def _labelled(query: str, label: str, value: str) -> str:
    return f'label_replace({query},"{label}","{value}","","")'
