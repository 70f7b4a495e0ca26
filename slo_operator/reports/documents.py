"""Reports for people, as HTML and Markdown. HTML is escaped, and may load nothing but its own inline style."""

import base64
import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from slo_operator import phrases
from slo_operator.api.status import Phase
from slo_operator.budget import Piece
from slo_operator.figures import Figures, Terms, group_name
from slo_operator.ledger.periods import ReportedTime, TimeRange
from slo_operator.ledger.terms import describe_change
from slo_operator.maintenance import Exclusion
from slo_operator.phrases import moment
from slo_operator.reports.data import status_of
from slo_operator.reports.fleet import ONE_CLUSTER, Fleet, describe_lacking, describe_unanswered
from slo_operator.reports.incidents import LEAST_COST, describe_origin
from slo_operator.reports.review import Summary
from slo_operator.reports.statement import Attainment, Statement, describe_amendment
from slo_operator.times import DAY, format_duration, merge

MOST_STEPS = 400
RECURS_FROM = 3


@dataclass(frozen=True, slots=True)
class Tick:
    at: float
    label: str


@dataclass(frozen=True, slots=True)
class Band:
    kind: str
    left: float
    width: float


@dataclass(frozen=True, slots=True)
class BurnDown:
    line: str
    area: str
    zero: float
    levels: list[Tick]
    dates: list[Tick]
    bands: list[Band]
    indicator_changes: list[float]


def burn_down(statement: Statement) -> BurnDown:
    terms, figures = statement.terms, statement.figures
    assert terms
    assert figures
    span, points = terms.span, _budget_left(figures, statement.timeline)
    lowest = min(0, *(left for _, left in points))
    step = _round_step((100 - lowest) / 4)
    bottom = math.floor(lowest / step) * step

    def x(time: int) -> float:
        return round(100 * min(max(0, time - span.start) / span.seconds, 1), 2)

    def y(left: float) -> float:
        return round(100 * (100 - left) / (100 - bottom), 2)

    line = " ".join(f"{x(time):g},{y(left):g}" for time, left in points)
    shaded = {
        "excluded": merge(part.within(span) for part in terms.time_left_out),
        "gap": statement.gaps,
    }
    return BurnDown(
        line,
        f"0,{y(0)} {line} {x(figures.through)},{y(0)}",
        y(0),
        [Tick(y(level), f"{level:,}%") for level in range(bottom, 101, step)],
        [Tick(x(time), label) for time, label in _dates(terms)],
        [
            Band(kind, x(part.start), max(0.2, round(x(part.end) - x(part.start), 2)))
            for kind, parts in shaded.items()
            for part in parts
        ],
        [x(time) for time in statement.indicator_changes],
    )


def _budget_left(figures: Figures, timeline: Iterable[Piece]) -> list[tuple[int, float]]:
    points, left, grain = [(figures.window.start, 100.0)], 100.0, figures.window.seconds / MOST_STEPS
    for span, share in ((span, figures.spent(tally.bad)) for span, tally in timeline if tally.bad):
        # A composite's members may be counted through different times.
        start, end = (min(edge, figures.through) for edge in span)
        if start - points[-1][0] >= grain:
            points.append((start, left))
        left -= 100 * share
        if end - points[-1][0] >= grain or share > 0.01:
            points.append((end, left))
    return [*points, (figures.through, left)]


def _round_step(least: float) -> int:
    steps = (int(digits * 10**power) for power in range(1, 40) for digits in (1, 2.5, 5))
    return next(step for step in steps if step >= least)


def _dates(terms: Terms) -> list[tuple[int, str]]:
    """Few enough for a phone, at round local times."""
    span = terms.span
    is_short = span.seconds <= 2 * DAY
    step = (
        timedelta(hours=math.ceil(span.seconds / 3600 / 5))
        if is_short
        else timedelta(math.ceil(span.seconds / DAY / 5))
    )
    first = datetime.fromtimestamp(span.start, terms.zone).replace(hour=0, minute=0, second=0)
    moments = (first + index * step for index in range(30))
    return [
        (int(moment.timestamp()), f"{moment:%H:%M}" if is_short else f"{moment.day} {moment:%b}")
        for moment in moments
        if span.start <= moment.timestamp() <= span.end - span.seconds / 20
    ]


@dataclass(frozen=True, slots=True)
class MaintenanceLine:
    first: Exclusion
    times: int
    seconds: int


def maintenance_lines(stretches: Sequence[Exclusion]) -> list[MaintenanceLine]:
    """What recurs takes one line. Without names, the stretches of one length are taken for one window's."""
    alike: dict[object, list[Exclusion]] = defaultdict(list)
    for stretch in stretches:
        alike[stretch.name or stretch.span.seconds].append(stretch)
    runs = (run for own in alike.values() for run in ([own] if len(own) >= RECURS_FROM else ([one] for one in own)))
    lines = (MaintenanceLine(run[0], len(run), sum(one.span.seconds for one in run)) for run in runs)
    return sorted(lines, key=lambda line: line.first.span)


def telling(pieces: Iterable[Piece], figures: Figures) -> list[Piece]:
    """Leave out the noise: what cost little, or had no more errors than the target allows."""
    allowed = float(figures.budget.target.allowed)
    return [p for p in pieces if figures.spent(p.tally.bad) >= LEAST_COST and p.tally.bad > allowed * p.tally.total]


def groups_missed(statement: Statement) -> str:
    if (groups := statement.groups) is None:
        return ""
    if groups.violated is None:
        return "not known"
    return f"{'at least ' if groups.fault or groups.undecided else ''}{groups.violated:,} of {groups.count:,}"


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
    return (
        _AT_RISK
        if _TONES.get(attainment) == "good"
        and any(s.is_at_risk or s.was_missed or (s.groups and s.groups.violated) for s in statements)
        else attainment
    )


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
    "groups_missed": groups_missed,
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
    "lacking": describe_lacking,
    "origin": describe_origin,
    "lines": maintenance_lines,
    "telling": telling,
    "group": lambda labels: group_name(dict(labels)),
    "title_of": lambda period: _title(period),
    "time_taken": phrases.time_taken,
    "amendment": describe_amendment,
    "change": describe_change,
    "text": phrases.markdown_text,
    "duration": format_duration,
    "tone": lambda state: _TONES.get(state, "unknown"),
}


def render(template: str, **context: object) -> str:
    return environment.get_template(template).render(context)


def report_document(
    template: str, period: ReportedTime, statements: Sequence[Statement], now: int, fleet: Fleet = ONE_CLUSTER
) -> str:
    totals = {result: alike for result in Attainment if (alike := [s for s in statements if s.attainment is result])}
    shown = {"statements": statements, "totals": totals, "summary": Summary(statements), "sums": fleet.sums(statements)}
    places = {statement.record.full_name: place for place, statement in enumerate(statements, 1)}
    return render(template, places=places, period=_title(period), now=now, fleet=fleet, **shown, **REPORT_STYLE)


def _title(period: ReportedTime) -> str:
    if isinstance(period, TimeRange):
        return f"{moment(period.span.start)} to {moment(period.span.end)} UTC"
    day = period.first_day
    titles = {"week": f"Week {day:%V} of {day:%G}", "month": f"{day:%B %Y}", "quarter": f"{str(period)[-2:]} {day:%Y}"}
    return titles[period.unit]
