"""How figures, times and users' text are written in reports and pages."""

from __future__ import annotations

import re
from datetime import UTC, datetime, tzinfo

from slo_operator.api.status import IncidentCause
from slo_operator.api.wire import parse_time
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


def day(span: Span, zone: tzinfo) -> str:
    first = datetime.fromtimestamp(span.start, zone)
    return f"{first:%a} {first.day} {first:%b %Y}"


def cause(found: IncidentCause) -> str:
    labels = ", ".join(f"{name}={value}" for name, value in found.labels.items())
    return (
        f"{labels}: {percent(found.share)} of the excess bad events, in {percent(found.traffic_share)} of the traffic"
    )


def markdown_text(text: str) -> str:
    """One line that Markdown shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", _BLANK.sub(" ", text).strip())
