"""Finds what in spec.alerting would make Prometheus refuse the rules, and with them those of other SLOs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from slo_operator.api import names
from slo_operator.api.alerting import AlertingSpec, AlertSpec
from slo_operator.api.durations import parse_duration
from slo_operator.api.fields import LABEL_NAME_PATTERN
from slo_operator.api.objective import ObjectiveSpec
from slo_operator.core.budget import Target
from slo_operator.core.go_template import TemplateError, check_template
from slo_operator.core.problems import FieldPath, Mistake

_ALERTING = ("spec", "alerting")
_RESERVED = (names.NAMESPACE_SERIES_LABEL, names.NAME_SERIES_LABEL, "alertname")
_USES_THE_VALUE = re.compile(r"\{\{[^}]*(\$value|(?<![\w)])\.Value)\b")


def alerting_mistakes(alerting: AlertingSpec | None) -> Iterator[Mistake]:
    if alerting is None:
        return
    if alerting.name and not (alerting.name.isprintable() and alerting.name == alerting.name.strip()):
        yield Mistake((*_ALERTING, "name"), "write one line with no space at either end, such as CheckoutBudgetBurn")
    yield from _section_mistakes(_ALERTING, alerting)
    for name, section in alerting:
        if isinstance(section, AlertSpec):
            yield from _section_mistakes((*_ALERTING, name), section)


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
