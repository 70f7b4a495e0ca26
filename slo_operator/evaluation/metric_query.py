"""Evaluates an SLO whose SLI comes from one query."""

from __future__ import annotations

import contextlib
import math

from slo_operator.api.durations import HOUR
from slo_operator.api.status import Reason
from slo_operator.core.budget import Budget, error_ratio_of_sli
from slo_operator.core.counting.survey import TERM_LABEL, tagged
from slo_operator.core.figures import Figures, Outcome, judge
from slo_operator.core.incidents.burn import KnownRatios
from slo_operator.core.incidents.thresholds import thresholds_of
from slo_operator.core.indicators.metric_query import MetricQuery
from slo_operator.core.objective import Objective
from slo_operator.core.problems import AmbiguousResult, SLIOutOfRange
from slo_operator.core.spans import Span
from slo_operator.evaluation.backend import Backend
from slo_operator.evaluation.burning import DEFAULT_ALERTING, AlertContext, burn_of_query


async def evaluate_metric_query(
    objective: Objective, indicator: MetricQuery, backend: Backend, now: int, alerting: AlertContext = DEFAULT_ALERTING
) -> Outcome:
    seconds, query = objective.window.seconds, indicator.query
    thresholds = thresholds_of(objective, alerting.scrape_interval)
    terms = {"window": query.over(seconds)}
    if query.has_window:
        terms |= {"hour": query.over(HOUR), "lately": query.over(thresholds.longest_short)}
    if presence := indicator.presence(objective.absent_after):
        terms["present"] = presence
    values: dict[str, list[float]] = {term: [] for term in terms}
    for series in await backend.instant(tagged(terms) if len(terms) > 1 else terms["window"], now):
        values.setdefault(series.labels.get(TERM_LABEL, "window"), []).append(series.value)

    if len(values["window"]) > 1:
        raise AmbiguousResult(
            "spec.metricQuery gave several series: aggregate them to one, as in avg(...) or sum(...)."
        )
    if not values["window"] or math.isnan(values["window"][0]):
        return Outcome(Reason.NO_DATA, "spec.metricQuery gave nothing, or NaN.", now)
    recent = None
    if len(last_hour := values.get("hour", [])) == 1 and not math.isnan(last_hour[0]):
        with contextlib.suppress(SLIOutOfRange):
            recent = error_ratio_of_sli(last_hour[0])
    budget = Budget(objective.target, error_ratio_of_sli(values["window"][0]))
    burn = None
    if query.has_window:
        lately = max((min(1 - sli, 1) for sli in values["lately"] if sli <= 1), default=0)
        past = KnownRatios({thresholds.longest_short: lately}, seconds, now)
        burn = await burn_of_query(objective, thresholds, indicator, backend, past, alerting.incident_start)
    figures = Figures(budget, Span(now - seconds, now), recent_error_ratio=recent, burn=burn)
    return judge(figures, now, objective.spec.absent_after if presence and not values["present"] else None)
