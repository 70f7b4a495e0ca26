"""How figures, times and users' text are written in tables, reports and pages."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, tzinfo

from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.api.status import ConditionType, IncidentCause, Status
from slo_operator.figures import group_name
from slo_operator.times import Span, parse_time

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


def day(span: Span, zone: tzinfo) -> str:
    first = datetime.fromtimestamp(span.start, zone)
    return f"{first:%a} {first.day} {first:%b %Y}"


def time_taken(seconds: float) -> str:
    """As in `30 h 15 min`, for those who do not read Prometheus's durations."""
    if seconds < 60:
        return f"{math.ceil(seconds)} s" if seconds > 0 else "none"
    hours, minutes = divmod(round(seconds / 60), 60)
    return " ".join(f"{count:,} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)


def cause(found: IncidentCause) -> str:
    labels = ", ".join(f"{name}={value}" for name, value in found.labels.items())
    return (
        f"{labels}: {percent(found.share)} of the excess bad events, in {percent(found.traffic_share)} of the traffic"
    )


def markdown_text(text: str) -> str:
    """One line that Markdown shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", _BLANK.sub(" ", text).strip())


def number(value: float | None, unit: str = "") -> str:
    return "-" if value is None else f"{value:.12g}{unit}"


def group_cell(labels: Mapping[str, str]) -> str:
    """A label's value can hold line breaks and terminal escapes."""
    name = group_name(labels)
    return name if name.isprintable() else ascii(name)


def aligned(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Plain columns, never wrapped or cut, so that they can be piped."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("   ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def slo_table(slos: Iterable[ServiceLevelObjective]) -> str:
    header = (
        "NAMESPACE",
        "NAME",
        "TARGET",
        "SLI",
        "BUDGET LEFT",
        "BURN RATE",
        "WINDOW",
        "COVERAGE",
        "PHASE",
        "REASON",
        "BURNING",
        "GROUPS MISSED",
    )
    return aligned(header, (row for slo in slos for row in _rows(slo, slo.status or Status())))


def _rows(slo: ServiceLevelObjective, status: Status) -> Iterable[Sequence[str]]:
    compliant, burning = map(status.condition, (ConditionType.COMPLIANT, ConditionType.BURNING))
    yield (
        slo.metadata.namespace,
        slo.metadata.name,
        number(status.target, "%"),
        number(status.current_sli, "%"),
        number(status.error_budget.remaining if status.error_budget else None, "%"),
        number(status.burn_rate),
        slo.spec.window,
        number(status.window.coverage if status.window else None, "%"),
        status.phase or "-",
        compliant.reason if compliant else "-",
        burning.status if burning else "-",
        "-" if status.violated_groups is None else f"{status.violated_groups} of {status.group_count}",
    )
    for group in status.groups or ():
        verdict = {True: "Compliant", False: "Violated", None: "-"}[group.compliant]
        target = "" if group.target is None else number(group.target, "%")
        figures = number(group.current_sli, "%"), number(group.error_budget.remaining, "%")
        yield "", f"  {group_cell(group.labels)}", target, *figures, "", "", "", verdict, "", "", ""
