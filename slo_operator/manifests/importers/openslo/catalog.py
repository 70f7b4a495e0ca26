"""The OpenSLO objects that SLOs refer to by name, and their time windows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time

from slo_operator.manifests.documents import Document
from slo_operator.manifests.importers.draft import Report, Run
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.mistakes import nearest, respell_duration, show
from slo_operator.times import DAY, HOUR, MINUTE, format_duration

SUPPORTING_KINDS = ("SLI", "DataSource", "Service", "AlertPolicy", "AlertCondition", "AlertNotificationTarget")
_SECONDS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY, "M": 30 * DAY, "Q": 90 * DAY, "Y": 365 * DAY}
_UNITS = {"Second": "s", "Minute": "m", "Hour": "h", "Day": "d", "Week": "w", "Month": "M", "Quarter": "Q", "Year": "Y"}
_PERIODS = {"1w": "week", "7d": "week", "1M": "month", "1Q": "quarter", "3M": "quarter"}
_PERIOD_STARTS = {"week": "on Monday", "month": "on the 1st", "quarter": "on 1 January, April, July and October"}


def supporting_kind(document: Document) -> str | None:
    """OSKO writes Datasource."""
    return next((kind for kind in SUPPORTING_KINDS if kind.lower() == document.text("kind").lower()), None)


class Catalog:
    def __init__(self, roots: Iterable[Field]) -> None:
        self._roots = list(roots)
        self._named: dict[str, dict[str, list[Field]]] = {kind: {} for kind in SUPPORTING_KINDS}
        self._used: set[int] = set()
        self._lately_used: list[Field] = []
        for root in self._roots:
            if isinstance(metadata := root.value.get("metadata"), dict):
                self._named[supporting_kind(root.document) or ""].setdefault(str(metadata.get("name")), []).append(root)

    def has(self, kind: str, reference: Field) -> bool:
        return reference.text() in self._named[kind]

    def spec(self, kind: str, reference: Field) -> Field:
        """Return the spec of the named object. One in the same file goes before others of that name."""
        name = reference.required().text()
        if name not in self._named[kind]:
            meant = nearest(name, self._named[kind])
            fix = f"did you mean {meant}?" if meant else "give its file to the same import"
            raise Refusal(reference, f"no {kind} is named {name}: {fix}")
        candidates = self._named[kind][name]
        first, *others = [root for root in candidates if root.document.file == reference.document.file] or candidates
        if other := next((root for root in others if root.value.get("spec") != first.value.get("spec")), None):
            places = " and ".join(f"{root.document.file}:{root.document.root.line}" for root in (first, other))
            raise Refusal(reference, f"{places} both define the {kind} {name}: rename or remove one")
        self._used.add(id(first))
        self._lately_used.append(first)
        first.settle("apiVersion", "kind", "metadata", "status")
        return first["spec"].required()

    def inline_or_named(self, kind: str, inline: Field, reference: Field) -> Field:
        if reference:
            return self.spec(kind, reference)
        inline.settle("apiVersion", "kind", "metadata")
        return inline["spec"].required()

    def take_lately_used(self) -> list[Field]:
        """Return the objects that were asked for since the last call."""
        used, self._lately_used = self._lately_used, []
        return used

    def unused(self) -> list[Field]:
        return [root for root in self._roots if id(root) not in self._used]


@dataclass(frozen=True)
class Window:
    length: str
    time_zone: str = ""


def window_of(spec: Field, is_alpha: bool, run: Run) -> Window:
    windows = spec["timeWindows" if is_alpha else "timeWindow"]
    if not windows.items():
        return Window(run.assumed_window(windows))
    window, *others = windows.items()
    for other in others:
        run.report.loss(other, "an SLO has one window, and the first is used: copy the SLO for this one")
    if is_alpha:
        field = window["count"]
        length = _shorthand(field, f"{field.required().text()}{_UNITS[window['unit'].choice(*_UNITS)]}")
    else:
        field = window["duration"]
        length = _shorthand(field, field.required().text())
    if window["isRolling"].flag(default=not window["calendar"]):
        if length[-1] in "MQY":
            run.report.note(field, f"a rolling {length} is taken as {_rolling(length)}")
        return Window(_rolling(length))
    return _calendar(length, field, window["calendar"], run.report)


def slice_of(field: Field) -> str:
    """A plain number is minutes."""
    text = field.text() or "1"
    return _rolling(_shorthand(field, f"{text}m" if text.isdigit() else text))


def seconds_in(field: Field) -> int:
    length = _shorthand(field, field.required().text())
    return int(length[:-1]) * _SECONDS[length[-1]]


def _shorthand(field: Field, text: str) -> str:
    if not re.fullmatch("[1-9][0-9]{0,8}[smhdwMQY]", text):
        spelling = respell_duration(text) or "a whole number and one of m, h, d, w, M, Q, Y, such as 4w"
        raise Refusal(field, f"{show(text)} is no duration: write {spelling}")
    return text


def _rolling(length: str) -> str:
    return length if length[-1] in "mhdw" else format_duration(int(length[:-1]) * _SECONDS[length[-1]])


def _calendar(length: str, field: Field, calendar: Field, report: Report) -> Window:
    if length == "1m":
        report.loss(field, "1m is one minute, which no calendar period is: it is taken for 1M, a month")
        length = "1M"
    if length not in _PERIODS:
        calendar.settle()
        report.loss(field, f"a calendar window is a week, month or quarter: this became a rolling {_rolling(length)}")
        return Window(_rolling(length))
    period, start = _PERIODS[length], calendar["startTime"]
    if start and not _begins(period, start):
        report.loss(start, f"a {period} begins at midnight {_PERIOD_STARTS[period]}, not at {start.text()}")
    return Window(period, calendar["timeZone"].text())


def _begins(period: str, start: Field) -> bool:
    try:
        moment = datetime.fromisoformat(start.text())
    except ValueError:
        raise Refusal(start, f"{show(start.text())} is no time: write it as 2026-01-01 00:00:00") from None
    if period == "week":
        return moment.time() == time() and moment.weekday() == 0
    return moment.time() == time() and moment.day == 1 and (period == "month" or moment.month % 3 == 1)
