"""Keeps the values that alert templates read from $labels, which holds only the labels of the alert's series."""

import re
from collections.abc import Mapping
from dataclasses import replace

from slo_operator.manifests.importers.algebra import all_may_keep, is_listed
from slo_operator.manifests.importers.draft import Alerts, DraftAlert, DraftIndicator, Report
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.sources import Severity
from slo_operator.promql import PromQLError, Template, quote
from slo_operator.promql.go_template import literal

_ACTION = re.compile(r"\{\{(?:(?!\{\{).)*?\}\}", re.DOTALL)
_LABELS = r"(?:\$labels|(?<![\w)])\$?\.Labels)"
_READ = re.compile(rf'{_LABELS}\.(\w+)|index\s+{_LABELS}\s+["`]([^"`]+)["`]')
_ON_OUR_SERIES = ("slo", "slo_namespace", "slo_service")


def with_labels_kept(
    measure: DraftIndicator, alerts: Alerts, fixed: Mapping[str, str], where: Field, report: Report
) -> tuple[DraftIndicator, Alerts]:
    """`fixed` are the labels that the old tool put on its series. Those that come from the query become groups."""
    fixed = {name: value for name, value in fixed.items() if name not in measure.group_by and "{{" not in value}
    alerts = alerts.with_texts(lambda text: _ACTION.sub(lambda action: _filled_in(action[0], fixed), text))
    sections: list[Alerts | DraftAlert] = (
        [alerts, alerts.page, alerts.ticket] if alerts.page.enabled or alerts.ticket.enabled else []
    )
    routing = {name for section in sections for name in _read_in(section.labels)}
    read = routing | {name for section in sections for name in _read_in(section.annotations)}
    written = measure.original.queries if measure.original else ()
    for name in sorted(read - {*measure.group_by, *_ON_OUR_SERIES}):
        reads = f"a template reads the label {name}"
        if all_may_keep(written, name) and _can_be_grouped(measure, name):
            measure = replace(measure, group_by=(*measure.group_by, name))
            report.caveat(where, f"{reads}, so the SLO is grouped by it")
        elif any(is_listed(query, "by", name) for query in written):
            message = f"{reads}, which would be empty: keep it in every `by` of the queries, or write the value out"
            if name in routing:
                raise Refusal(where, message)
            report.caveat(where, message, Severity.LOSS)
        else:
            message = f"{reads}, which the SLO's series lack, so it is empty: group by it, or write the value out"
            report.caveat(where, message, Severity.LOSS if name in routing else Severity.NOTE)
    if alerts.absent.enabled and (grouped := sorted(_read_in(alerts.labels) & set(measure.group_by))):
        report.caveat(
            where, f"SLOMetricAbsent and SLOViolated have no {', '.join(grouped)}: they need a route that does without"
        )
    return measure, alerts


def _can_be_grouped(measure: DraftIndicator, label: str) -> bool:
    if measure.kind not in ("expression", "timeSlices"):
        return True
    try:
        roots = [Template.parse(str(text)).root for name, text in measure.fields.items() if name != "slice"]
    except PromQLError:
        # It has grown past a limit, and the check of the result says so.
        return False
    return all_may_keep(filter(None, roots), label)


def _read_in(texts: Mapping[str, str]) -> set[str]:
    actions = (action for text in texts.values() for action in _ACTION.findall(text))
    return {found[1] or found[2] for action in actions for found in _READ.finditer(action)}


def _filled_in(action: str, fixed: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str | None:
        return fixed.get(found[1] or found[2])

    if (whole := _READ.fullmatch(action[2:-2].strip())) and (text := value(whole)) is not None:
        return literal(text)
    return _READ.sub(lambda found: found[0] if (text := value(found)) is None else quote(text), action)
