"""Where an SLO's budget went: for a terminal, for programs, and as the start of a postmortem."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from slo_operator.api import names
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.api.status import MAX_CAUSES, IncidentCause, IncidentChange, UpstreamIncident
from slo_operator.budget import Piece, Tally
from slo_operator.figures import group_name
from slo_operator.ledger.periods import Period
from slo_operator.objective import Objective
from slo_operator.phrases import aligned, amount, group_cell, markdown_text, moment, number, percent
from slo_operator.problems import Problem
from slo_operator.status import describe_change, shown_coverage, shown_events
from slo_operator.times import MINUTE, Span, format_duration, format_time, merge

_SMALLEST_SHARE = 0.1
_TIMELINE = ("START (UTC)", "SLO", "FOR", "SPENT", "CAUSE", "UPSTREAM", "CHANGE")


@dataclass(frozen=True, slots=True)
class IncidentBudget:
    """The budget that an incident's cost is a share of."""

    span: Span
    is_window: bool
    """It is the current window's, and not that of an earlier calendar period."""
    allowed_bad: float
    counts_events: bool = True
    is_estimate: bool = False

    def spent(self, bad: float) -> float:
        return 100 * bad / self.allowed_bad

    def incident(self, piece: Piece, is_ongoing: bool, coverage: float | None = None) -> PastIncident:
        bad = piece.tally.bad if self.counts_events else None
        return PastIncident(piece.span, is_ongoing, self.spent(piece.tally.bad), self, bad, coverage)


@dataclass(frozen=True, slots=True)
class PastIncident:
    span: Span
    is_ongoing: bool
    spent: float
    """The percentage of the budget."""
    budget: IncidentBudget
    bad: float | None = None
    coverage: float | None = None
    """Of the hours that it lies in."""
    causes: Sequence[IncidentCause] | None = None
    """None where they cannot be known, as are the next two."""
    changes: Sequence[IncidentChange] | None = None
    upstream: Sequence[UpstreamIncident] | None = None


@dataclass(frozen=True, slots=True)
class Explanation:
    span: Span
    spent: float
    incidents: Sequence[PastIncident]
    """The most costly first."""
    tally: Tally | None = None
    coverage: float | None = None
    notes: Sequence[str] = ()


def causes_by_member(spent: Mapping[str, float], weights: Mapping[str, float]) -> list[IncidentCause]:
    """`weights` add up to 1. When all members fail alike, none is a cause."""
    whole = sum(spent.values())
    shares = {name: own / whole for name, own in spent.items()} if whole > 0 else {}
    if len(shares := {n: share for n, share in shares.items() if share > 0.01 * weights[n]}) == len(weights) > 1:
        rates = [share / weights[name] for name, share in shares.items()]
        shares = {name: share for name, share in shares.items() if share / weights[name] > 2 * min(rates)}
    return [
        IncidentCause(
            labels={names.NAME_SERIES_LABEL: name},
            share=round(100 * share, 1),
            traffic_share=round(100 * weights[name], 1),
        )
        for name, share in sorted(shares.items(), key=lambda pair: -pair[1])[:MAX_CAUSES]
        if share >= _SMALLEST_SHARE
    ]


def of_members(
    span: Span,
    sources: Mapping[str, Explanation],
    parts: Mapping[str, Mapping[str, float]],
    weights: Mapping[str, float],
) -> Explanation:
    """The sources' figures are in points of the composite's budget. `parts` has each member's share of each source.

    Incidents that overlap are one.
    """
    incidents, every = [], [(name, one) for name, source in sources.items() for one in source.incidents]
    for budget in {one.budget.span: one.budget for _, one in every}.values():
        alike = [(name, one) for name, one in every if one.budget.span == budget.span]
        for whole in merge(one.span for _, one in alike):
            own = [(name, one) for name, one in alike if one.span.overlaps(whole)]
            spent = {m: sum(one.spent * part.get(name, 0) for name, one in own) for m, part in parts.items()}
            is_ongoing, coverage = any(one.is_ongoing for _, one in own), _least(one.coverage for _, one in own)
            shown, causes = replace(budget, counts_events=False), causes_by_member(spent, weights)
            incidents.append(PastIncident(whole, is_ongoing, sum(spent.values()), shown, None, coverage, causes))
    incidents.sort(key=lambda incident: -incident.spent)
    notes = [f"{name}: {note}" for name, source in sources.items() for note in source.notes]
    total, coverage = sum(one.spent for one in sources.values()), _least(one.coverage for one in sources.values())
    return Explanation(span, total, incidents, None, coverage, notes)


def _least(coverages: Iterable[float | None]) -> float | None:
    found = list(coverages)
    return None if None in found else min(coverage or 0 for coverage in found)


Explained = tuple[Objective, Explanation | Problem]


def in_order_of_time(explained: Sequence[Explained]) -> list[tuple[Objective, PastIncident]]:
    each = [(slo, one) for slo, result in explained if isinstance(result, Explanation) for one in result.incidents]
    return sorted(each, key=lambda pair: (pair[1].span.start, bool(pair[1].upstream), _name(pair[0])))


def _name(objective: Objective) -> str:
    return f"{objective.metadata.namespace}/{objective.metadata.name}"


def explanation_json(explained: Sequence[Explained], *, on_one_timeline: bool = False) -> str:
    items = [
        ServiceLevelObjective(metadata=objective.metadata, spec=objective.spec).to_wire()
        | (
            {"problem": {"reason": result.reason, "message": str(result)}}
            if isinstance(result, Problem)
            else {"explanation": _wire(result)}
        )
        for objective, result in explained
    ]
    timeline = [
        {"namespace": slo.metadata.namespace, "name": slo.metadata.name} | _incident(incident)
        for slo, incident in in_order_of_time(explained)
    ]
    listed = _given(
        {"apiVersion": "v1", "kind": "List", "items": items}, timeline=timeline if on_one_timeline else None
    )
    return json.dumps(listed, indent=2) + "\n"


def _wire(explanation: Explanation) -> dict[str, Any]:
    return _given(
        {"from": format_time(explanation.span.start), "to": format_time(explanation.span.end)},
        events=explanation.tally and shown_events(explanation.tally).to_wire(),
        coverage=shown_coverage(explanation.coverage),
        spent=round(explanation.spent, 2),
        incidents=list(map(_incident, explanation.incidents)),
        notes=_notes(explanation),
    )


def _incident(incident: PastIncident) -> dict[str, Any]:
    budget = incident.budget
    return _given(
        {"start": format_time(incident.span.start)},
        end=None if incident.is_ongoing else format_time(incident.span.end),
        spent=round(incident.spent, 2),
        budget=_given(
            {"of": "window" if budget.is_window else "period"},
            start=format_time(budget.span.start),
            end=format_time(budget.span.end),
            badEvents=round(budget.allowed_bad, 2) if budget.counts_events else None,
        ),
        badEvents=None if incident.bad is None else round(incident.bad),
        coverage=shown_coverage(incident.coverage),
        causes=[cause.to_wire() for cause in incident.causes or ()],
        causesUnknown=incident.causes is None or None,
        changes=[change.to_wire() for change in incident.changes or ()],
        changesUnknown=incident.changes is None or None,
        upstream=[one.to_wire() for one in incident.upstream or ()],
        upstreamUnknown=incident.upstream is None or None,
    )


def _given(first: dict[str, Any], **fields: object) -> dict[str, Any]:
    return first | {name: value for name, value in fields.items() if value is not None}


def _notes(explanation: Explanation) -> list[str]:
    is_patchy = explanation.coverage is not None and explanation.coverage < 0.99
    return [*([f"Only {explanation.coverage:.0%} of this time has data."] if is_patchy else []), *explanation.notes]


def _budget(objective: Objective, budget: IncidentBudget) -> str:
    first_day = datetime.fromtimestamp(budget.span.start, objective.zone).date()
    return "window" if budget.is_window else str(Period(objective.calendar.unit, first_day))


def explanation_text(explained: Sequence[Explained], *, on_one_timeline: bool = False) -> str:
    if on_one_timeline:
        rows = _timeline_rows(explained)
        notes = [
            f"{_name(slo)}: {note}" for slo, one in explained if isinstance(one, Explanation) for note in _notes(one)
        ]
        is_known = any(isinstance(result, Explanation) for _, result in explained)
        table = [aligned(_TIMELINE, rows) if rows else "No incident stands out."] * is_known
        return "".join(f"{line}\n" for line in (*notes, *table))
    header = ("START (UTC)", "FOR", "SPENT", "OF BUDGET", "BAD EVENTS", "CAUSE", "SHARE", "OF TRAFFIC")
    blocks = []
    for objective, result in explained:
        if isinstance(result, Explanation):
            rows = [row for incident in result.incidents for row in _rows(objective, incident)]
            lines = [f"{_name(objective)}: {_summary(result)}", *_notes(result), ""]
            lines.append(aligned(header, rows) if rows else "No incident stands out.")
            origins = [f"{moment(one.span.start)}  {line}" for one in result.incidents for line in _origins(one)]
            blocks.append("\n".join([*lines, *[""] * bool(origins), *origins]))
    return "\n\n\n".join(blocks) + "\n" * bool(blocks)


def _origins(incident: PastIncident) -> list[str]:
    return [
        *(f"Upstream: {one.namespace}/{one.name}, since {one.since}" for one in incident.upstream or ()),
        *(f"Change: {_printable(describe_change(change))}" for change in incident.changes or ()),
    ]


def _printable(text: str) -> str:
    return text if text.isprintable() else json.dumps(text)


def _timeline_rows(explained: Sequence[Explained]) -> list[Sequence[str]]:
    return [
        (
            moment(one.span.start),
            _name(objective),
            _length(one),
            number(round(one.spent, 1), "%"),
            group_cell(one.causes[0].labels) if one.causes else "-",
            f"{one.upstream[0].namespace}/{one.upstream[0].name}" if one.upstream else "-",
            _printable(describe_change(one.changes[0])) if one.changes else "-",
        )
        for objective, one in in_order_of_time(explained)
    ]


def _rows(objective: Objective, incident: PastIncident) -> Iterator[Sequence[str]]:
    when = [moment(incident.span.start), _length(incident), number(round(incident.spent, 1), "%")]
    when += [_budget(objective, incident.budget), "-" if incident.bad is None else amount(round(incident.bad))]
    if not incident.causes:
        yield *when, "-" if incident.causes is None else "no label stands out", "-", "-"
    for cause in incident.causes or ():
        yield *when, group_cell(cause.labels), number(cause.share, "%"), number(cause.traffic_share, "%")
        when = [""] * len(when)


def explanation_markdown(explained: Sequence[Explained], *, on_one_timeline: bool = False) -> str:
    blocks = [list(_postmortem(*pair)) for pair in explained]
    if on_one_timeline and (rows := _timeline_rows(explained)):
        header, *lines = (f"| {' | '.join(map(markdown_text, row))} |" for row in (_TIMELINE, *rows))
        blocks.insert(0, ["# Timeline\n", header, "|" + "---|" * len(_TIMELINE), *lines])
    return "\n".join("\n".join(block) + "\n" for block in blocks)


def _postmortem(objective: Objective, result: Explanation | Problem) -> Iterator[str]:
    yield f"# {markdown_text(_name(objective))}\n"
    promise = markdown_text(objective.spec.description or "")
    yield f"The objective is {objective.target} over {objective.spec.window}. {promise}".strip()
    if isinstance(result, Problem):
        yield f"\nThere are no figures. {markdown_text(str(result))}"
        return
    yield f"\n{_summary(result)}"
    yield from (f"\n{markdown_text(note)}" for note in _notes(result))
    for incident in result.incidents:
        yield f"\n## Incident of {moment(incident.span.start)} UTC\n"
        yield f"- Ended: {'not yet' if incident.is_ongoing else f'{moment(incident.span.end)} UTC'}"
        yield f"- Lasted: {_length(incident)}\n- Spent: {amount(round(incident.spent, 1))}% of the error budget"
        whose = "the current window" if incident.budget.is_window else _budget(objective, incident.budget)
        yield f"- Budget: that of {whose}"
        if incident.bad is not None:
            bad, allowed = (amount(round(count)) for count in (incident.bad, incident.budget.allowed_bad))
            yield f"- Bad events: {bad} of the {allowed} allowed"
        yield from (f"- {markdown_text(line)}" for line in _origins(incident))
        if incident.causes:
            yield "\n| Where the bad events were | Share of the excess | Share of the traffic |\n|---|--:|--:|"
            yield from (
                f"| {markdown_text(group_name(c.labels))} | {c.share:g}% | {c.traffic_share:g}% |"
                for c in incident.causes
            )
        elif incident.causes is not None:
            yield "- No label stands out."
    if result.incidents:
        yield "\n## Root cause\n\n## Detection and response\n\n## Action items"


def _summary(explanation: Explanation) -> str:
    events = explanation.tally and shown_events(explanation.tally)
    counted = f", with {amount(events.bad)} bad events of {amount(events.total)}" if events else ""
    if explanation.coverage is not None:
        counted += f". {percent(shown_coverage(explanation.coverage))} of this time has data"
    between = f"from {moment(explanation.span.start)} to {moment(explanation.span.end)} UTC"
    return f"{amount(round(explanation.spent, 1))}% of the budget went {between}{counted}."


def _length(incident: PastIncident) -> str:
    seconds = incident.span.seconds
    return (
        format_duration(seconds if seconds < MINUTE else round(seconds / MINUTE) * MINUTE)
        + " so far" * incident.is_ongoing
    )
