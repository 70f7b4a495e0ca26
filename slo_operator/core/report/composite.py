"""A composite's counts, from those of its members."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from slo_operator.core.composite import combine
from slo_operator.core.figures import judge
from slo_operator.core.indicators.composite import Composite
from slo_operator.core.objective import Objective
from slo_operator.core.report.statement import Counts, Spending
from slo_operator.core.spans import Span, merge


def compose(objective: Objective, composite: Composite, span: Span, members: Mapping[str, Counts]) -> Counts:
    figures = combine(objective, composite, lambda name: judge(members[name].figures, span.end), span.end).figures
    assert figures
    shares: dict[Span, float] = defaultdict(float)
    for name, member in members.items():
        weight = composite.weights[name] / composite.total_weight
        scale = float(weight * member.figures.budget.target.allowed / objective.target.allowed)
        for spending in member.spending:
            shares[spending.span] += spending.share * scale
    return Counts(
        replace(figures, window=span),
        min(member.through for member in members.values()),
        tuple(Spending(hour, share, None) for hour, share in sorted(shares.items())),
        tuple(merge(gap for member in members.values() for gap in member.gaps)),
        tuple(sorted({seam for member in members.values() for seam in member.seams})),
    )
