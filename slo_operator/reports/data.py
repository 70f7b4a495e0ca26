"""A report for programs and spreadsheets."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

from slo_operator import phrases
from slo_operator.api.status import Status, Violation
from slo_operator.budget import Piece
from slo_operator.figures import Figures, group_name
from slo_operator.ledger.periods import ReportedTime
from slo_operator.ledger.terms import describe_change
from slo_operator.maintenance import Exclusion
from slo_operator.reports.fleet import ONE_CLUSTER, Fleet, Subtotal, Sum, describe_lacking, describe_unanswered
from slo_operator.reports.incidents import ReportedIncident, describe_incident
from slo_operator.reports.statement import Attainment, ReportedAmendment, Statement
from slo_operator.status import shown_events, shown_figures
from slo_operator.times import Span, format_time

_COLUMNS = (
    "namespace name service description period time_zone start end counted_through attainment target_percent "
    "sli_percent budget_left_percent bad_events total_events coverage_percent excluded_seconds violations notes "
    "incident_since incident_spent_percent incident_causes cluster amended_at amend_reason attainment_before "
    "sli_before_percent budget_left_before_percent changes group groups groups_missed downtime_minutes credit_percent "
    "previous_attainment previous_sli_percent previous_budget_left_percent incidents"
)
_SUBTOTAL_COLUMNS = (
    "label value period slos met missed incomplete no_figures worst worst_budget_left_percent cluster complete notes "
    "groups_missed"
)
_SUM_COLUMNS = (
    "label value period slos attainment target_percent sli_percent budget_left_percent bad_events total_events "
    "coverage_percent groups_missed cluster notes"
)
_OF_GROUPS = ("groups", "group_count", "violated_groups", "highest_group_burn_rate", "judges_each_group")
_IN_BRIEF = ("target", "currentSLI", "errorBudget", "events", "groupCount", "violatedGroups")


def status_of(statement: Statement) -> Status:
    """The figures as a status shows them, so that they are rounded alike everywhere."""
    terms, figures = statement.terms, statement.figures
    violations = [
        Violation(start=format_time(v.start), end=format_time(v.end) if v.end else None, lowest_sli=v.lowest_sli)
        for v in reversed(statement.violations)
    ]
    is_known = statement.attainment is not Attainment.INCOMPLETE
    shown = shown_figures(figures, is_known=is_known) if figures else {}
    if not statement.shows_groups:
        shown |= dict.fromkeys(_OF_GROUPS)
    if not statement.shows_counts:
        shown |= {
            "events": None,
            "excluded": (own := shown.get("excluded")) and own.model_copy(update={"events": None}),
        }
    return Status(
        target=round(terms.target.percent, 8) if terms else None,
        compliant=not figures.is_missed if figures and is_known else None,
        violations=violations or None,
        incident=statement.incident,
        **shown,
    )


def report_json(period: ReportedTime, statements: Sequence[Statement], now: int, fleet: Fleet = ONE_CLUSTER) -> str:
    report: dict[str, Any] = {"period": str(period), "generatedAt": format_time(now), "complete": not fleet.unanswered}
    if fleet.clusters:
        report["clusters"] = [
            _given(name=cluster.name, error=cluster.failure) | {"answered": not cluster.failure}
            for cluster in fleet.clusters
        ]
    if fleet.by:
        report |= {"by": fleet.by, "summary": list(map(_subtotal, fleet.subtotals(statements)))}
    if fleet.summed_by:
        report |= {"sum": fleet.summed_by, "sums": list(map(_sum, fleet.sums(statements)))}
    return json.dumps(report | {"items": [_item(period, statement) for statement in statements]}, indent=2) + "\n"


def report_csv(period: ReportedTime, statements: Sequence[Statement], now: int, fleet: Fleet = ONE_CLUSTER) -> str:
    """A cluster that did not answer gets a row, so that no filter or sum over the file overlooks it."""
    unanswered: list[dict[str, object]] = [
        {"period": str(period), "cluster": cluster.name, "notes": describe_unanswered(cluster)}
        for cluster in fleet.unanswered
    ]
    if fleet.by:
        rows = [_subtotal_row(period, fleet, subtotal) for subtotal in fleet.subtotals(statements)]
        return _csv(_SUBTOTAL_COLUMNS.split(), [*rows, *(row | {"complete": "false"} for row in unanswered)])
    if fleet.summed_by:
        rows = [_sum_row(period, fleet, one) for one in fleet.sums(statements)]
        return _csv(_SUM_COLUMNS.split(), [*rows, *(row | {"attainment": Attainment.UNKNOWN} for row in unanswered)])
    labels = sorted({f"label_{name}" for statement in statements for name in statement.record.labels})
    labels += sorted({f"group_{name}" for statement in statements for name, _ in statement.group})
    rows = [_row(period, statement) for statement in statements]
    return _csv(
        [*_COLUMNS.split(), *labels], [*rows, *(row | {"attainment": Attainment.UNKNOWN} for row in unanswered)]
    )


def _csv(columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    writer.writerows({name: _inert(cell) for name, cell in row.items()} for row in rows)
    return text.getvalue()


def _given(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _budget_left(statement: Statement | None) -> float | None:
    return statement.figures.budget.remaining_percent if statement and statement.figures else None


def _subtotal(subtotal: Subtotal) -> dict[str, Any]:
    fields: dict[str, Any] = {
        name: getattr(subtotal, name) for name in ("value", "slos", "met", "missed", "incomplete")
    }
    fields["noFigures"] = subtotal.without_figures
    if subtotal.groups_missed is not None:
        fields["groupsMissed"] = subtotal.groups_missed
    if worst := subtotal.worst:
        identity = _given(
            cluster=worst.record.cluster, namespace=worst.record.key.namespace, name=worst.record.key.name
        )
        fields["worst"] = identity | {"attainment": worst.attainment, "budgetLeft": _budget_left(worst)}
    return fields


def _subtotal_row(period: ReportedTime, fleet: Fleet, subtotal: Subtotal) -> dict[str, object]:
    worst = subtotal.worst
    return {
        "label": fleet.by,
        "period": str(period),
        **{name: getattr(subtotal, name) for name in ("value", "slos", "met", "missed", "incomplete")},
        "no_figures": subtotal.without_figures,
        "worst": worst and f"{worst.record.key.namespace}/{worst.record.key.name}",
        "worst_budget_left_percent": _budget_left(worst),
        "cluster": worst and worst.record.cluster,
        "complete": "false" if fleet.unanswered else "true",
        "groups_missed": subtotal.groups_missed,
    }


def _in_brief(statement: Statement) -> dict[str, Any]:
    status = status_of(statement).to_wire()
    shown = {name: status[name] for name in _IN_BRIEF if name in status and statement.figures}
    before = {"attainmentBefore": Attainment.MISSED} if statement.was_missed else {}
    return {"attainment": statement.attainment, **before, **shown, **_owed(statement)}


def _owed(statement: Statement) -> dict[str, Any]:
    owed = {"downtimeMinutes": statement.downtime_minutes, "credit": statement.credit}
    return {name: value for name, value in owed.items() if value is not None}


def _sum(one: Sum) -> dict[str, Any]:
    fields = {name: value for name, value in _in_brief(one.whole).items() if name in _IN_BRIEF}
    slos = [part.record.full_name for part in one.parts]
    return {"value": one.value, **fields, "attainment": one.attainment, "slos": slos} | _given(lacking=one.lacking)


def _sum_row(period: ReportedTime, fleet: Fleet, one: Sum) -> dict[str, object]:
    row = {name: cell for name, cell in _row(period, one.whole).items() if name in _SUM_COLUMNS.split()}
    own = {"label": fleet.summed_by, "value": one.value, "slos": len(one.parts), "attainment": one.attainment}
    return row | own | {"notes": describe_lacking(one)}


def _incident(statement: Statement, incident: ReportedIncident) -> dict[str, Any]:
    fields = _times(incident.span) | {"spent": incident.spent, "budget": _times(incident.budget)}
    if incident.tally and statement.shows_counts:
        fields["events"] = shown_events(incident.tally).to_wire()
    known = {"causes": incident.causes, "changes": incident.changes}
    return fields | {name: [one.to_wire() for one in found] for name, found in known.items() if found is not None}


def _amendment(amendment: ReportedAmendment) -> dict[str, Any]:
    fields = {"time": format_time(amendment.at)} | _given(reason=amendment.reason, member=amendment.member)
    if before := amendment.before:
        figures = _in_brief(before)
        shown = {name: figures[name] for name in ("currentSLI", "errorBudget", "events", "credit") if name in figures}
        fields["before"] = {"attainment": before.attainment} | shown
    return fields


def _item(period: ReportedTime, statement: Statement) -> dict[str, Any]:
    record, terms, figures = statement.record, statement.terms, statement.figures
    status = status_of(statement).to_wire()
    del status["observedGeneration"], status["conditions"]
    item: dict[str, Any] = _given(cluster=record.cluster)
    item["metadata"] = _given(name=record.key.name, namespace=record.key.namespace, labels=record.labels)
    if record.objective:
        item |= record.objective.spec.model_dump(include={"service", "description"}, exclude_none=True)
    item |= _given(group=dict(statement.group))
    item |= {"attainment": statement.attainment, "status": status, "notes": _notes(statement), **_owed(statement)}
    item["trend"] = [{"period": str(own)} | _in_brief(one) for own, one in (*statement.earlier, (period, statement))]
    item |= {"previous": item["trend"][-2]} if statement.earlier else {}
    item["incidents"] = [_incident(statement, incident) for incident in statement.incidents]
    item["changes"] = [
        {"time": format_time(at), "field": name, "from": old, "to": new} for at, name, old, new in statement.changes
    ]
    if statement.was_missed:
        item["attainmentBefore"] = Attainment.MISSED
    if statement.amendments:
        item["amendments"] = list(map(_amendment, statement.amendments))
    if terms:
        item |= {"timeZone": terms.zone.key, "closed": terms.is_closed}
        agreement = terms.agreement.to_wire()
        item |= _given(hours=agreement.get("hours"), credits=agreement["credits"])
        item["exclusions"] = list(map(_maintenance, statement.excluded))
        item["plannedMaintenance"] = list(map(_maintenance, statement.planned))
    if terms and figures:
        item["countedThrough"] = format_time(figures.through)
        item["worstHours"] = [_spending(statement, figures, hour) for hour in statement.worst_hours]
        item["worstDays"] = [_spending(statement, figures, day) for day in statement.worst_days]
        item |= {
            "gaps": list(map(_times, statement.gaps)),
            "seams": list(map(format_time, statement.indicator_changes)),
        }
    return item


def _maintenance(exclusion: Exclusion) -> dict[str, Any]:
    named = {"name": exclusion.name, "reason": exclusion.reason} if exclusion.name else {}
    return _times(exclusion.span) | named | _given(groups=dict(exclusion.groups))


def _notes(statement: Statement) -> list[str]:
    return [*statement.notes, *filter(None, [statement.why_no_credit])]


def _spending(statement: Statement, figures: Figures, piece: Piece) -> dict[str, Any]:
    events = {"events": shown_events(piece.tally).to_wire()} if figures.tally and statement.shows_counts else {}
    return _times(piece.span) | {"budgetSpent": round(100 * figures.spent(piece.tally.bad), 2)} | events


def _row(period: ReportedTime, statement: Statement) -> dict[str, object]:
    record, terms, figures, status = statement.record, statement.terms, statement.figures, status_of(statement)
    spec, incident, previous = record.objective and record.objective.spec, statement.incident, statement.previous
    return {
        "namespace": record.key.namespace,
        "name": record.key.name,
        "service": spec and spec.service,
        "description": spec and spec.description,
        "period": str(period),
        "time_zone": terms and terms.zone.key,
        **(_times(terms.span) if terms else {}),
        "counted_through": figures and format_time(figures.through),
        "attainment": statement.result,
        "changes": " ".join(f"{describe_change(one)} at {format_time(one.at)}." for one in statement.changes),
        "target_percent": status.target,
        "sli_percent": status.current_sli,
        "budget_left_percent": status.error_budget and status.error_budget.remaining,
        "bad_events": status.events and status.events.bad,
        "total_events": status.events and status.events.total,
        "coverage_percent": status.window and status.window.coverage,
        "excluded_seconds": figures and figures.excluded and figures.excluded.seconds,
        "violations": len(statement.violations),
        "notes": " ".join(_notes(statement)),
        "incident_since": incident and incident.since,
        "incident_spent_percent": incident and incident.spent,
        "incident_causes": incident and "; ".join(map(phrases.cause, incident.causes or ())),
        "cluster": record.cluster,
        **(_amendment_cells(statement.amendments[-1]) if statement.amendments else {}),
        **({"attainment_before": Attainment.MISSED} if statement.was_missed else {}),
        "group": group_name(dict(statement.group)),
        "groups": status.group_count,
        "groups_missed": status.violated_groups,
        "downtime_minutes": statement.downtime_minutes,
        "credit_percent": statement.credit,
        "previous_attainment": previous and previous.result,
        "previous_sli_percent": previous and status_of(previous).current_sli,
        "previous_budget_left_percent": _budget_left(previous),
        "incidents": " ".join(describe_incident(one, terms.zone) for one in statement.incidents) if terms else "",
        **{f"group_{name}": value for name, value in statement.group},
        **{f"label_{name}": value for name, value in record.labels.items()},
    }


def _amendment_cells(amendment: ReportedAmendment) -> dict[str, object]:
    before = amendment.before
    return {
        "amended_at": format_time(amendment.at),
        "amend_reason": amendment.reason,
        "attainment_before": before and before.attainment,
        "sli_before_percent": before and status_of(before).current_sli,
        "budget_left_before_percent": _budget_left(before),
    }


def _times(span: Span) -> dict[str, Any]:
    return {"start": format_time(span.start), "end": format_time(span.end)}


def _inert(cell: object) -> object:
    """A spreadsheet would run text that begins like a formula. A negative number stays a number."""
    is_formula = isinstance(cell, str) and (cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@")))
    return f"'{cell}" if is_formula else cell
