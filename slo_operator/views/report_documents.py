"""A report for people."""

from __future__ import annotations

from collections.abc import Sequence

from slo_operator.core.report.fleet import ONE_CLUSTER, Fleet
from slo_operator.core.report.periods import ReportedTime, TimeRange
from slo_operator.core.report.statement import Attainment, Statement
from slo_operator.views.phrases import moment
from slo_operator.views.templating import REPORT_STYLE, render


def report_html(period: ReportedTime, statements: Sequence[Statement], now: int, fleet: Fleet = ONE_CLUSTER) -> str:
    return _report("report.html", period, statements, now, fleet)


def report_markdown(period: ReportedTime, statements: Sequence[Statement], now: int, fleet: Fleet = ONE_CLUSTER) -> str:
    return _report("report.md", period, statements, now, fleet)


def _report(template: str, period: ReportedTime, statements: Sequence[Statement], now: int, fleet: Fleet) -> str:
    totals = {result: alike for result in Attainment if (alike := [s for s in statements if s.attainment is result])}
    return render(
        template, period=_title(period), statements=statements, totals=totals, now=now, fleet=fleet, **REPORT_STYLE
    )


def _title(period: ReportedTime) -> str:
    if isinstance(period, TimeRange):
        return f"{moment(period.span.start)} to {moment(period.span.end)} UTC"
    day = period.first_day
    titles = {"week": f"Week {day:%V} of {day:%G}", "month": f"{day:%B %Y}", "quarter": f"{str(period)[-2:]} {day:%Y}"}
    return titles[period.unit]
