"""An SLO in the form that evaluation and rules work with. Compiling finds what the schema cannot."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from zoneinfo import ZoneInfo

from pydantic.alias_generators import to_camel

from slo_operator.agreement import FIELDS, NO_AGREEMENT, Agreement, Hours, agreement_mistakes
from slo_operator.api import names
from slo_operator.api.alerting import AlertingSpec, AlertSpec
from slo_operator.api.fields import LABEL_NAME_PATTERN
from slo_operator.api.labels import is_name, is_namespace
from slo_operator.api.objective import CALENDAR_WINDOWS, ObjectiveSpec, ServiceLevelObjective
from slo_operator.api.wire import Metadata
from slo_operator.budget import Target
from slo_operator.confinement import spec_mistakes
from slo_operator.indicators import Indicator, compile_indicator
from slo_operator.indicators.base import EventIndicator, Fields
from slo_operator.indicators.composite import Composite
from slo_operator.indicators.metric_query import MetricQuery
from slo_operator.kube.objects import Key
from slo_operator.problems import FieldPath, Forbidden, InvalidSpec, Mistake
from slo_operator.promql import Matcher
from slo_operator.promql.go_template import TemplateError, check_template
from slo_operator.promql.template import PROMQL, Dialect
from slo_operator.times import DAY, HOUR, Span, parse_duration
from slo_operator.windows import CalendarWindow, RollingWindow, Window, find_zone

_ALERTING = ("spec", "alerting")
_RESERVED = (names.NAMESPACE_SERIES_LABEL, names.NAME_SERIES_LABEL, "alertname")
_USES_THE_VALUE = re.compile(r"\{\{[^}]*(\$value|(?<![\w)])\.Value)\b")
_MEMBERS = ("spec", "indicator", "composite", "objectives")


def alerting_mistakes(alerting: AlertingSpec | None) -> Iterator[Mistake]:
    if alerting is None:
        return
    if alerting.name and not (alerting.name.isprintable() and alerting.name == alerting.name.strip()):
        yield Mistake((*_ALERTING, "name"), "write one line with no space at either end, such as CheckoutBudgetBurn")
    yield from _section_mistakes(_ALERTING, alerting)
    for name, section in alerting:
        if isinstance(section, AlertSpec):
            yield from _section_mistakes((*_ALERTING, to_camel(name)), section)


def burn_mistakes(spec: ObjectiveSpec, *, counts_events: bool) -> Iterator[Mistake]:
    highest = float(1 / Target.of(spec.target).allowed)
    for name in ("page", "ticket"):
        if (alert := getattr(spec.alerting, name, None)) is None:
            continue
        if alert.min_bad_events and not counts_events:
            yield Mistake((*_ALERTING, name, "minBadEvents"), "metricQuery and composite count no events: remove it")
        for index, window in enumerate(alert.windows or ()):
            path = (*_ALERTING, name, "windows", index)
            if parse_duration(window.short) > parse_duration(window.long):
                yield Mistake((*path, "short"), "is longer than long: swap the two")
            if window.burn_rate >= highest:
                yield Mistake((*path, "burnRate"), f"even a total outage burns at only {highest:.6g}: lower it")


def _section_mistakes(path: FieldPath, section: AlertingSpec | AlertSpec) -> Iterator[Mistake]:
    for field, entries in (("labels", section.labels), ("annotations", section.annotations)):
        for name, text in (entries or {}).items():
            if field == "labels" and _USES_THE_VALUE.search(text):
                yield Mistake((*path, field, name), "$value in a label makes a new alert each time: use an annotation")
            elif fault := _name_fault(name, is_label=field == "labels") or _template_fault(text):
                yield Mistake((*path, field, name), fault)


def _name_fault(name: str, *, is_label: bool) -> str | None:
    if not re.fullmatch(LABEL_NAME_PATTERN, name):
        return "Prometheus takes only letters, digits and _ in this name, and no digit first"
    if is_label and (name in _RESERVED or name.startswith("__")):
        return f"{name} is reserved: use another label"
    return None


def _template_fault(text: str) -> str | None:
    try:
        text.encode()
        check_template(text)
    except UnicodeEncodeError:
        return "is not valid Unicode: remove the half of a surrogate pair"
    except TemplateError as error:
        return f'is no valid Prometheus template: {error}. For two plain braces write {{{{ "{{{{" }}}}'
    return None


@dataclass(frozen=True, slots=True)
class Objective:
    metadata: Metadata
    spec: ObjectiveSpec
    target: Target
    window: Window
    zone: ZoneInfo
    indicator: Indicator
    group_by: tuple[str, ...]
    """Sorted, so that their order in the spec does not matter."""
    interval: float
    absent_after: float
    ledger_key: str | None
    """Names what is counted. None for the indicators that count no events."""
    scope: tuple[Matcher, ...] = ()
    """The datasource's matchers. The indicator's selectors have them, and any other query for this SLO needs them."""
    confining: frozenset[str] = frozenset()
    """The labels that may only hold the SLO's namespace."""
    agreement: Agreement = NO_AGREEMENT

    @property
    def key(self) -> Key:
        return Key(self.metadata.namespace, self.metadata.name)

    @property
    def composite(self) -> Composite | None:
        return self.indicator if isinstance(self.indicator, Composite) else None

    @property
    def counted_key(self) -> str | None:
        """The ledger's key, unless the datasource's matchers have changed since it began."""
        events = self.indicator.events
        return ledger_key(events, self.group_by, self.spec.datasource) if events else None

    @property
    def calendar(self) -> CalendarWindow:
        """The periods that are closed and reported. A rolling SLO has months."""
        return self.window if isinstance(self.window, CalendarWindow) else CalendarWindow("month", self.zone)

    @property
    def alert_group_by(self) -> tuple[str, ...]:
        """Without the labels that say whether an event is bad: a group of only bad events would page for ever."""
        raw = events.raw if (events := self.indicator.events) else None
        if raw and raw.counters.splits_outcomes(self.group_by):
            return tuple(label for label in self.group_by if label not in raw.counters.outcome_labels)
        return self.group_by

    @property
    def grouping_warning(self) -> Mistake | None:
        if not self.group_by or not (split := [label for label in self.group_by if label not in self.alert_group_by]):
            return None
        alerts = f"by {', '.join(self.alert_group_by)}" if self.alert_group_by else "by the total"
        cause = f"{split[0]} says whether an event is bad, so a group such as 500 can never be good"
        return Mistake(("spec", "groupBy"), f"{cause}. Alerts go {alerts}: remove it")


def compile_objective(slo: ServiceLevelObjective, dialect: Dialect = PROMQL) -> Objective:
    """Raises Forbidden, or else InvalidSpec, with every mistake of that kind."""
    spec, namespace, mistakes = slo.spec, slo.metadata.namespace, list[Mistake]()
    dialect = dialect.of(namespace)
    fields = Fields(("spec",), dialect, mistakes, dialect.confining(namespace), namespace=namespace)
    indicator = compile_indicator(spec, fields)
    if forbidden := [*fields.forbidden, *spec_mistakes(spec, namespace, fields.confining)]:
        raise Forbidden(dict.fromkeys(forbidden))
    mistakes += _group_by_mistakes(spec.group_by or [])
    mistakes += agreement_mistakes(spec)
    mistakes += _dependency_mistakes(slo)
    mistakes += alerting_mistakes(spec.alerting)
    mistakes += burn_mistakes(spec, counts_events=indicator.events is not None)
    zone = ZoneInfo("UTC")
    try:
        zone = find_zone(spec.time_zone)
    except ValueError as error:
        mistakes.append(Mistake(("spec", "timeZone"), str(error)))
    if mistakes:
        raise InvalidSpec(mistakes)
    group_by = tuple(sorted(set(spec.group_by or ())))
    is_calendar = spec.window in CALENDAR_WINDOWS
    return Objective(
        metadata=slo.metadata,
        spec=spec,
        target=Target.of(spec.target),
        window=CalendarWindow(spec.window, zone) if is_calendar else RollingWindow(int(parse_duration(spec.window))),
        zone=zone,
        indicator=indicator,
        group_by=group_by,
        interval=parse_duration(spec.evaluation_interval),
        absent_after=parse_duration(spec.absent_after),
        ledger_key=ledger_key(indicator.events, group_by, spec.datasource) if indicator.events else None,
        scope=dialect.matchers,
        agreement=Agreement.of(spec.model_dump(include={*FIELDS}, by_alias=True, exclude_none=True), zone),
        confining=frozenset(matcher.name for matcher in fields.confining),
    )


def ledger_key(indicator: EventIndicator, group_by: tuple[str, ...], datasource: str) -> str:
    """Stored ledgers are found by this hash, so what goes into it must never change."""
    counted = json.dumps([list(indicator.identity), list(group_by), datasource], separators=(",", ":"))
    return hashlib.sha256(counted.encode()).hexdigest()[:12]


def _group_by_mistakes(labels: list[str]) -> list[Mistake]:
    return [
        Mistake(("spec", "groupBy", index), f"{label} is reserved: group by another label")
        for index, label in enumerate(labels)
        if label in (names.NAME_SERIES_LABEL, "le", "alertname")
        or label.startswith(("__", "slo_"))
        # Prometheus 2 takes these for keywords even in a list of labels.
        or label.lower() in ("without", "inf", "nan")
    ]


def _dependency_mistakes(slo: ServiceLevelObjective) -> Iterator[Mistake]:
    for index, one in enumerate(slo.spec.depends_on or ()):
        path, namespace = ("spec", "dependsOn", index), one.namespace or slo.metadata.namespace
        if not is_name(one.name):
            yield Mistake((*path, "name"), "is no name of an SLO: write the name alone, and its namespace beside it")
        elif one.namespace and not is_namespace(one.namespace):
            yield Mistake((*path, "namespace"), "is no name of a namespace: write one such as payments")
        elif (namespace, one.name) == (slo.metadata.namespace, slo.metadata.name):
            yield Mistake((*path, "name"), "is this SLO itself: remove it")


FindObjective = Callable[[Key], Objective | None]
"""Finds an SLO that the composite may have as a member."""
# A winter and a summer, in which to see where the hours' edges fall.
_A_YEAR = Span(20_000 * DAY, 20_366 * DAY)


def member_keys(objective: Objective | None) -> Sequence[Key]:
    return list(objective.indicator.members) if objective else ()


def find_cycle(objective: Objective, find: FindObjective) -> list[Key] | None:
    """Return the SLOs on a path from the composite back to itself, if there is one."""
    origin = objective.key
    paths, seen = [[origin]], {origin}
    for path in paths:
        for key in member_keys(objective if len(path) == 1 else find(path[-1])):
            if key == origin:
                return [*path, origin]
            if key not in seen:
                seen.add(key)
                paths.append([*path, key])
    return None


def check_members(objective: Objective, find: FindObjective) -> None:
    """Raise InvalidSpec for a cycle, or for a member that does not fit. A missing member is no mistake."""
    namespace = objective.metadata.namespace
    if cycle := find_cycle(objective, find):
        way = " -> ".join(key.seen_from(namespace) for key in cycle)
        raise InvalidSpec([Mistake(_MEMBERS, f"{way} is a cycle: remove one of these members")])
    mistakes = [
        Mistake((*_MEMBERS, index, "name"), f"{key.seen_from(namespace)} {fault}")
        for index, key in enumerate(member_keys(objective))
        if (member := find(key)) and (fault := _member_fault(objective, member, find))
    ]
    if mistakes:
        raise InvalidSpec(mistakes)


def _member_fault(composite: Objective, member: Objective, find: FindObjective) -> str | None:
    if member.window != composite.window:
        return "has another window or time zone: give both the same"
    if (hours := composite.agreement.hours) is None or member.agreement.hours == hours:
        return None
    if _cuts_whole_hours(hours):
        return "is counted by whole hours of UTC, which these hours cut: give it the same hours and time zone"
    below = [member]
    for one in below:
        below += {key: own for key in member_keys(one) if (own := find(key)) and own not in below}.values()
    if any(isinstance(one.indicator, MetricQuery) for one in below):
        return "rests on a metricQuery, which cannot be limited to hours: use an indicator"
    return None


@lru_cache(64)
def _cuts_whole_hours(hours: Hours) -> bool:
    return any(edge % HOUR for span in hours.outside(_A_YEAR) for edge in span)
