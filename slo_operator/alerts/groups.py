"""An SLO's rule groups, and when each alert fires.

The rules go into one group. Only a metricQuery has a second, since its long ranges read the raw series.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import groupby, pairwise

from slo_operator.alerts.measures import CompositeMeasure, EventMeasure, Measure, QueryMeasure
from slo_operator.alerts.notices import ABSENT, BURN_NOTICES, NO_TRAFFIC, VIOLATED
from slo_operator.alerts.plan import (
    MOST_GROUP_ALERTS,
    RANGE_LABEL,
    BurnWindow,
    Plan,
    QuietGroups,
    Recorded,
    Urgency,
    quiet_groups,
    quiet_spans_of_a_file,
    shortest_range,
    unless_during,
)
from slo_operator.alerts.rules import Alert, Recording, RuleGroup, RuleSettings
from slo_operator.api import names
from slo_operator.api.series import URGENCY_LABEL, SLOSeries, verdict_label
from slo_operator.api.wire import Metadata
from slo_operator.maintenance import Maintenance, maintenance_of, selecting
from slo_operator.objective import Objective
from slo_operator.promql import Matcher, escape_regex, quote
from slo_operator.times import DAY, HOUR, MINUTE, Span, format_duration, parse_duration

BURN_RATE_PLACES = 6
# For how long the operator's last word stands once it is no longer heard.
_HELD = HOUR
_SHORTEST_HOLD, _LONGEST_HOLD = 15, 15 * MINUTE
# A lull is unusual if so many events were to be expected in it, and none of the last week's was half as long.
_EXPECTED_EVENTS, _LULL_MEMORY = 30, 8 * DAY
_FEWEST_WAITS_OF_HISTORY = 5


def burn_alert(plan: Plan, urgency: Urgency) -> Alert:
    """The verdict decides while it is fresh, and else the raw series do. The value is the long range's burn rate."""
    windows = [window for window in plan.windows if window.urgency is urgency]
    query = plan.unless_group_maintenance(_burn_rate(plan, windows))
    if plan.judges_each:
        # A broad outage is one alert, without the groups' labels. So is one whose groups are each too small for any.
        total = _burn_rate(plan, windows, of_total=True)
        is_broad = "\nor ".join([f"count({query})>{MOST_GROUP_ALERTS}", *_signs_of_a_broad_outage(plan, windows)])
        query = f"(({query})\nunless on()({is_broad})\nor on()({total}\nor max({query})))"
    if plan.reads_verdict:
        own = {URGENCY_LABEL: urgency.value}
        verdict = plan.per_group(plan.series(Recorded.VERDICT_BURN_RATE, where=own))
        is_fresh = f"{plan.series(Recorded.VERDICT_UNTIL, where=own)}>time()"
        query = f"{verdict}\nor {query}\nunless on(){is_fresh}" if plan.has_series else verdict
    pending = parse_duration(plan.alert(urgency).pending_for or "0s")
    return BURN_NOTICES[urgency].alert(plan, unless_during(query, plan.quiet), pending)


def verdict_recordings(plan: Plan) -> list[Recording]:
    """While no pod speaks, as in a failover, the last verdict stands.

    One that fires outlasts its freshness, since the raw series may not show what the ledger did.
    """
    slowest = max(window.short for window in plan.windows if window.urgency is Urgency.PAGE)
    held = min(max(slowest, _SHORTEST_HOLD), _LONGEST_HOLD) if plan.has_series else _HELD
    until, firing = plan.series(SLOSeries.VERDICT_UNTIL), plan.series(SLOSeries.VERDICT_BURN_RATE)
    for label in plan.group_by:
        firing = f'label_replace({firing},{quote(label)},"$1","{verdict_label(label)}","(?s)(.*)")'
    earlier = plan.per_group(plan.series(Recorded.VERDICT_BURN_RATE), URGENCY_LABEL)
    return [
        plan.record(
            Recorded.VERDICT_UNTIL, f"max by({URGENCY_LABEL})(last_over_time({until}[{format_duration(_HELD)}]))"
        ),
        plan.record(
            Recorded.VERDICT_BURN_RATE,
            f"({plan.per_group(firing, URGENCY_LABEL)}\nor {earlier} unless on(){until})"
            f"\nand on(){plan.series(Recorded.VERDICT_UNTIL)}>time()-{held}",
        ),
    ]


def _burn_rate(plan: Plan, windows: Iterable[BurnWindow], *, of_total: bool = False) -> str:
    met = "\nor ".join(dict.fromkeys(_is_met(plan, window, of_total) for window in windows))
    return f"({met})/{plan.objective.target.allowed:f}"


def _error_ratio(plan: Plan, seconds: int, of_total: bool) -> str:
    if of_total:
        return f"max({plan.series(Recorded.TOTAL_ERROR_RATIO, seconds)})"
    return plan.per_group(plan.series(Recorded.ERROR_RATIO, seconds))


def _scaled_ratio(plan: Plan, seconds: int, of_total: bool) -> str:
    """A group with a target of its own is measured as if it had the SLO's."""
    ratio = _error_ratio(plan, seconds, of_total)
    if of_total or not plan.objective.agreement.targets:
        return ratio
    return f"({ratio}/{plan.per_group(plan.series(Recorded.BUDGET_SCALE))} or {ratio})"


def _signs_of_a_broad_outage(plan: Plan, windows: Iterable[BurnWindow]) -> Iterable[str]:
    """A short range shows it from its start, and a long one until its alerts have ended."""
    return dict.fromkeys(
        f"count({_scaled_ratio(plan, seconds, False)}>{limit:f})>{MOST_GROUP_ALERTS}"
        f" and {_scaled_ratio(plan, seconds, True)}>{limit:f}"
        for window in windows
        for limit in [error_ratio_limit(plan, window)]
        for seconds in (window.short, window.long)
    )


def group_recordings(plan: Plan) -> list[Recording]:
    """Return what the alerts need to follow spec.groups."""
    recordings, scales = [], []
    if plan.judges_each:
        ratio, events = (plan.per_group(plan.series(of), RANGE_LABEL) for of in (Recorded.ERROR_RATIO, Recorded.EVENTS))
        query = f"sum by({RANGE_LABEL})({ratio}*{events})\n/(sum by({RANGE_LABEL})({events})>0)"
        recordings.append(plan.record(Recorded.TOTAL_ERROR_RATIO, query))
    # Entries that differ only in the value of their last label share a term.
    for (common, label, target), run in groupby(
        plan.objective.agreement.targets, lambda e: (e[0][:-1], e[0][-1][0], e[1])
    ):
        values = Matcher(label, "=~", "|".join(escape_regex(match[-1][1]) for match, _ in run))
        selector = f"{plan.series(Recorded.EVENT_RATE, where=dict(common))[:-1]},{values}}}"
        scales.append(f"0*{plan.per_group(selector)}+{plan.scale_of(target):f}")
    return [*recordings, plan.record(Recorded.BUDGET_SCALE, "\nor ".join(scales))] if scales else recordings


def _is_met(plan: Plan, window: BurnWindow, of_total: bool) -> str:
    limit, alerting = error_ratio_limit(plan, window), plan.objective.spec.alerting
    conditions = [f"{_scaled_ratio(plan, s, of_total)}>{limit:f}" for s in dict.fromkeys((window.long, window.short))]
    events = plan.per_group(plan.series(Recorded.EVENTS, window.long))
    if plan.group_by:
        events = f"sum({events})" if of_total else f"({events} or sum({events}))"
    if alerting and alerting.min_events:
        conditions.append(f"round({events})>={alerting.min_events}")
    if fewest := plan.fewest_bad(window.urgency):
        uneased = f"/scalar(clamp_max(({plan.age})/{window.long},1))" if plan.is_eased(window.long) else ""
        conditions.append(f"round({_error_ratio(plan, window.long, of_total)}*{events}{uneased})>={fewest}")
    return " and ".join(conditions)


def error_ratio_limit(plan: Plan, window: BurnWindow) -> Decimal:
    """A little over the threshold, so that float noise does not lift a burn rate of exactly 1 over it."""
    return ((window.rate + Decimal(1).scaleb(-BURN_RATE_PLACES)) * plan.objective.target.allowed).normalize()


def absent_alert(plan: Plan, measure: Measure) -> Alert:
    """Most of a long absentAfter is spent pending, which reads no samples."""
    absent_after = plan.objective.absent_after
    seconds = max(shortest_range(plan.scrape_interval), min(int(absent_after / 2), 5 * MINUTE))
    calm = min((later.start - earlier.end for earlier, later in pairwise(plan.quiet)), default=math.inf)
    time_to_return = 0.0
    if calm <= absent_after and measure.presence_looks_back:
        # Maintenance starts a pending alert's wait anew, so windows this close would put it off for ever.
        seconds, time_to_return = max(seconds, int(absent_after)), calm / 2
    query = f"{plan.age}>={seconds}\nunless on()({measure.presence(seconds)})"
    return ABSENT.alert(plan, unless_during(query, plan.quiet, time_to_return), max(0, absent_after - seconds))


def unjudged_alert(plan: Plan) -> Alert:
    """Without the SLO's series, the sign of missing data is that the operator gives no verdict."""
    is_judged = f"{plan.series(Recorded.VERDICT_UNTIL)}>time()-{math.ceil(plan.objective.interval) + MINUTE}"
    query = f"max({plan.series(SLOSeries.PHASE)})\nunless on(){is_judged}"
    return ABSENT.alert(plan, unless_during(query, plan.quiet), plan.objective.absent_after)


def lull_recordings(plan: Plan) -> list[Recording]:
    """The length of each lull as it ends, and the start of the one that is going on."""
    rate, since = plan.series(Recorded.EVENT_RATE), f"min({plan.series(Recorded.IDLE_SINCE)})"
    wait = plan.objective.absent_after
    was_busy = f"sum(avg_over_time({rate}[{_at_least_shortest(plan, HOUR)}]))>={_EXPECTED_EVENTS / wait:.3g}"
    return [
        plan.record(Recorded.LULL, f"time()-{since} unless sum({rate})==0"),
        plan.record(Recorded.IDLE_SINCE, f"({since} or vector(time()) and {was_busy})\nand sum({rate})==0"),
    ]


def no_traffic_alert(plan: Plan) -> Alert:
    since, wait = f"min({plan.series(Recorded.IDLE_SINCE)})", math.ceil(plan.objective.absent_after)
    longest = f"max(max_over_time({plan.series(Recorded.LULL)}[{format_duration(_LULL_MEMORY)}]))"
    # The recorded rate reaches zero one range after the last event.
    usual = f"(2*{longest}+{plan.rate_range} or vector(0))"
    history = f"{since}-min({plan.series(Recorded.SINCE)})>={_FEWEST_WAITS_OF_HISTORY * wait}"
    query = f"time()-{since}>={max(0, wait - plan.rate_range)}>={usual}\nand {history}"
    return NO_TRAFFIC.alert(plan, unless_during(query, plan.quiet, wait))


def violation_recording(plan: Plan) -> Recording:
    """The word of the pod that was scraped last. While no pod speaks, the previous value stands."""
    if plan.is_violated is not None:
        return plan.record(Recorded.VIOLATION_OPEN, f"vector({plan.is_violated:d})")
    exported = plan.series(SLOSeries.VIOLATION_OPEN)
    lately = f"last_over_time({exported}[{_at_least_shortest(plan, _HELD)}])"
    held = f"max({plan.series(Recorded.VIOLATION_OPEN)})and on(){lately}"
    return plan.record(Recorded.VIOLATION_OPEN, f"max({exported} and topk(1,timestamp({exported})))or {held}")


def violated_alert(plan: Plan) -> Alert:
    return VIOLATED.alert(plan, f"max({plan.series(Recorded.VIOLATION_OPEN)})==1")


def start_recording(plan: Plan) -> Recording:
    """Hands the time of the first evaluation on from each to the next, also across a restart of Prometheus."""
    earlier = f"{plan.series(Recorded.SINCE)}[{format_duration(plan.memory)}]"
    return plan.record(Recorded.SINCE, f"min(last_over_time({earlier}))or vector(time())")


def _at_least_shortest(plan: Plan, seconds: int) -> str:
    return format_duration(max(seconds, shortest_range(plan.scrape_interval)))


def measure_of(plan: Plan) -> Measure:
    kinds = (partial(kind, plan) for kind in (EventMeasure, QueryMeasure, CompositeMeasure))
    return plan.objective.indicator.by_source(*kinds)


def rule_groups(
    objective: Objective,
    settings: RuleSettings,
    quiet: Sequence[Span] = (),
    groups: QuietGroups = (),
    *,
    is_violated: bool | None = None,
    has_series: bool = True,
) -> list[RuleGroup]:
    """The recordings are there also with alerting disabled: composites and dashboards read them."""
    plan = Plan(objective, settings, (), is_violated, has_series)

    def delayed(spans: Iterable[Span]) -> tuple[Span, ...]:
        """Late samples bring the errors of maintenance late too."""
        return tuple(type(span)(span.start + plan.delay, span.end + plan.delay) for span in spans)

    plan = replace(plan, quiet=delayed(quiet), quiet_groups=tuple((match, delayed(own)) for match, own in groups))
    if not has_series:
        return [_verdict_group(plan)]
    measure = measure_of(plan)
    if isinstance(measure, QueryMeasure) and objective.indicator.has_past:
        fast = {seconds for seconds in plan.recorded_ranges if seconds <= max(plan.ranges(Urgency.PAGE))}
        slow = _slow_group(plan, measure, set(plan.recorded_ranges) - fast)
        main = _main_group(plan, measure, fast, [Urgency.PAGE])
        return [main, slow] if slow.recordings or slow.alerts else [main]
    return [_main_group(plan, measure, plan.recorded_ranges, [*Urgency] if objective.indicator.has_past else [])]


def rules_of(
    objectives: Sequence[Objective],
    maintenance: Sequence[Maintenance],
    settings_of: Callable[[Objective], RuleSettings],
    now: int,
) -> Iterator[tuple[Metadata, list[RuleGroup]]]:
    """For a file that nobody renews."""
    for objective in objectives:
        own = maintenance_of(objective, selecting(maintenance, objective))
        groups = rule_groups(objective, settings_of(objective), quiet_spans_of_a_file(own, now), quiet_groups(own, now))
        yield objective.metadata, groups


def _main_group(plan: Plan, measure: Measure, ranges: Iterable[int], urgencies: Iterable[Urgency]) -> RuleGroup:
    objective, events = plan.objective, plan.objective.indicator.events
    recordings = [start_recording(plan), *measure.rates(), *_over(measure, ranges), *group_recordings(plan)]
    alerts = _burn_alerts(plan, urgencies)
    if ABSENT.is_enabled(objective):
        alerts.append(absent_alert(plan, measure))
    if NO_TRAFFIC.is_enabled(objective) and events and events.counts_traffic:
        recordings += lull_recordings(plan)
        alerts.append(no_traffic_alert(plan))
    return _with_the_operators_word(plan, recordings, alerts)


def _verdict_group(plan: Plan) -> RuleGroup:
    """For a ruler that has only the operator's series."""
    alerts = _burn_alerts(plan, Urgency)
    return _with_the_operators_word(
        plan, [], [*alerts, unjudged_alert(plan)] if ABSENT.is_enabled(plan.objective) else alerts
    )


def _with_the_operators_word(plan: Plan, recordings: list[Recording], alerts: list[Alert]) -> RuleGroup:
    if plan.reads_verdict:
        recordings = [*recordings, *verdict_recordings(plan)]
    if VIOLATED.is_enabled(plan.objective):
        recordings, alerts = [*recordings, violation_recording(plan)], [*alerts, violated_alert(plan)]
    # Prometheus carries an alert's state over a reload only within a group of the same name.
    return RuleGroup(_name(plan.objective, "fast"), plan.identity, tuple(recordings), tuple(alerts))


def _slow_group(plan: Plan, measure: Measure, ranges: Iterable[int]) -> RuleGroup:
    interval = MINUTE if min(plan.ranges(Urgency.TICKET)) >= HOUR / 2 else None
    alerts = tuple(_burn_alerts(plan, [Urgency.TICKET]))
    return RuleGroup(_name(plan.objective, "slow"), plan.identity, tuple(_over(measure, ranges)), alerts, interval)


def _over(measure: Measure, ranges: Iterable[int]) -> list[Recording]:
    return [recording for seconds in sorted(ranges) for recording in measure.over(seconds)]


def _burn_alerts(plan: Plan, urgencies: Iterable[Urgency]) -> list[Alert]:
    return [burn_alert(plan, one) for one in urgencies if BURN_NOTICES[one].is_enabled(plan.objective)]


def _name(objective: Objective, pace: str) -> str:
    """No Kubernetes name holds a colon."""
    return ":".join((names.OPERATOR, objective.metadata.namespace, objective.metadata.name, pace))
