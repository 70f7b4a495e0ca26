"""Reports for people, as HTML and Markdown. HTML is escaped, and may load nothing but its own inline style."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from slo_operator import phrases
from slo_operator.api.durations import DAY, format_duration
from slo_operator.api.status import Phase
from slo_operator.ledger.periods import ReportedTime, TimeRange
from slo_operator.phrases import moment
from slo_operator.reports.burn_down import burn_down
from slo_operator.reports.data import status_of
from slo_operator.reports.fleet import ONE_CLUSTER, Fleet, describe_unanswered
from slo_operator.reports.statement import Attainment, Statement, describe_amendment


def _styled(*sheets: str) -> dict[str, str]:
    """A page's inline style, and the policy that allows it and nothing else."""
    style = "".join((files(__package__) / "templates" / sheet).read_text(encoding="utf-8") for sheet in sheets)
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; base-uri 'none'; form-action 'self'"
    return {"style": Markup(style), "policy": policy}


_PAGE_STYLE, REPORT_STYLE = _styled("style.css"), _styled("style.css", "report.css")
CONTENT_SECURITY_POLICY = _PAGE_STYLE["policy"]
_AT_RISK = "At risk"

# Whatever is not listed is neutral, so that nothing unknown looks good.
_TONES: dict[str, str] = {
    Attainment.MET: "good",
    Attainment.MET_SO_FAR: "good",
    Attainment.MET_WITH_GAPS: "warn",
    Attainment.INCOMPLETE: "unknown",
    Attainment.MISSED: "bad",
    Phase.COMPLIANT: "good",
    Phase.VIOLATED: "bad",
    Phase.ERROR: "warn",
    _AT_RISK: "warn",
}


def _look(*statements: Statement) -> str:
    """The state whose colour statements of one attainment get. Nothing that is violated or burning is green."""
    attainment = statements[0].attainment
    return _AT_RISK if _TONES.get(attainment) == "good" and any(s.is_at_risk for s in statements) else attainment


environment = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
environment.globals |= {
    **_PAGE_STYLE,
    "look": _look,
    "burn_down": burn_down,
    "status_of": status_of,
    "DAY": DAY,
    "NOTHING": phrases.NOTHING,
}
environment.filters |= {
    "percent": phrases.percent,
    "share": phrases.share,
    "amount": phrases.amount,
    "moment": phrases.moment,
    "day": phrases.day,
    "cause": phrases.cause,
    "unanswered": describe_unanswered,
    "amendment": describe_amendment,
    "text": phrases.markdown_text,
    "duration": format_duration,
    "tone": lambda state: _TONES.get(state, "unknown"),
}


def render(template: str, **context: object) -> str:
    return environment.get_template(template).render(context)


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
