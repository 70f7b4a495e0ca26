"""How figures, times and users' text are written in reports and pages."""

from __future__ import annotations

import re
from datetime import UTC, datetime, tzinfo

from slo_operator.api.durations import HOUR
from slo_operator.api.status import IncidentCause
from slo_operator.api.wire import parse_time
from slo_operator.reports.fleet import AskedCluster
from slo_operator.reports.statement import ReportedAmendment
from slo_operator.spans import Span

NOTHING = "\N{EN DASH}"
# Controls, line breaks, what steers the direction of text, and what is no character. Not str.isprintable(), which also
# refuses the joiners and tags that emoji and scripts need, and every character newer than this Python.
_BLANK = re.compile(
    r"[\x00-\x20\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u206f\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff]+"
)
_MARKUP = re.compile(r"[\\`*_\[\]<>#!|~&$@]|:(?=//)|^[-+=]|(?<=[0-9])[.)](?= )")


def percent(value: float | None) -> str:
    return NOTHING if value is None else f"{value:,.12g}%"


def share(ratio: float) -> str:
    return "<0.01%" if 0 < ratio < 0.0001 else percent(round(100 * ratio, 2))


def amount(value: float | None) -> str:
    return NOTHING if value is None else f"{value:,.2f}".rstrip("0").removesuffix(".")


def moment(time: float | str, zone: tzinfo | None = None) -> str:
    local = datetime.fromtimestamp(parse_time(time) if isinstance(time, str) else time, zone or UTC)
    return f"{local.day} {local:%b %Y, %H:%M}"


def hour(span: Span, zone: tzinfo) -> str:
    """By its start, unless it is longer than an hour."""
    return moment(span.start, zone) + (f" to {moment(span.end, zone)}" if span.seconds > HOUR else "")


def day(span: Span, zone: tzinfo) -> str:
    first, last = (datetime.fromtimestamp(time, zone).date() for time in (span.start, span.end - 1))
    return f"{first:%a} {first.day} {first:%b %Y}" if first == last else hour(span, zone)


def cause(found: IncidentCause) -> str:
    labels = ", ".join(f"{name}={value}" for name, value in found.labels.items())
    return (
        f"{labels}: {percent(found.share)} of the excess bad events, in {percent(found.traffic_share)} of the traffic"
    )


def unanswered(cluster: AskedCluster) -> str:
    if not cluster.name:
        return "Some of the measurements could not be read, so objectives are missing from this report."
    return f"Cluster {cluster.name} did not answer, so its SLOs are missing from this report. {cluster.failure}"


def amendment(amended: ReportedAmendment, zone: tzinfo) -> str:
    text = f"{f'{amended.member} was amended' if amended.member else 'Amended'} on {moment(amended.at, zone)}"
    text += f": {amended.reason.removesuffix('.')}." if amended.reason else "."
    if before := amended.before:
        text += f" Before: {before.attainment}"
        if budget := before.counts and before.counts.figures.budget:
            text += f", with an SLI of {percent(budget.sli_percent)}"
            text += f" and {percent(budget.remaining_percent)} of the budget left"
        text += "."
    return text


def markdown_text(text: str) -> str:
    """One line that Markdown shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", _BLANK.sub(" ", text).strip())
