"""Where an SLO's budget went."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from slo_operator.api import names
from slo_operator.api.status import MAX_CAUSES, IncidentCause
from slo_operator.budget import Piece, Tally
from slo_operator.spans import Span, merge

_SMALLEST_SHARE = 0.1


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
    """None where they cannot be known."""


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
