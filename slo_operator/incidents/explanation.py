"""Where an SLO's budget went."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from slo_operator.api import names
from slo_operator.api.status import MAX_CAUSES, IncidentCause
from slo_operator.budget import Tally
from slo_operator.spans import Span, merge

_SMALLEST_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class PastIncident:
    span: Span
    is_ongoing: bool
    spent: float
    """The percentage of the budget."""
    causes: Sequence[IncidentCause] | None = None
    """None where they cannot be known."""


@dataclass(frozen=True, slots=True)
class Explanation:
    span: Span
    spent: float
    incidents: Sequence[PastIncident]
    """The most costly first."""
    tally: Tally | None = None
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


def of_members(span: Span, members: Mapping[str, Explanation], weights: Mapping[str, float]) -> Explanation:
    """The members' figures are in points of the composite's budget. Incidents that overlap are one."""
    incidents = []
    for whole in merge(incident.span for member in members.values() for incident in member.incidents):
        own = {name: [one for one in member.incidents if one.span.overlaps(whole)] for name, member in members.items()}
        spent = {name: sum(one.spent for one in found) for name, found in own.items()}
        is_ongoing = any(one.is_ongoing for found in own.values() for one in found)
        incidents.append(PastIncident(whole, is_ongoing, sum(spent.values()), causes_by_member(spent, weights)))
    notes = [f"{name}: {note}" for name, member in members.items() for note in member.notes]
    total = sum(member.spent for member in members.values())
    return Explanation(span, total, sorted(incidents, key=lambda incident: -incident.spent), None, notes)
