"""Draws up statements, and says why when there can be no figures."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from slo_operator.api.durations import HOUR
from slo_operator.core.composite import combine
from slo_operator.core.figures import judge
from slo_operator.core.indicators.composite import Composite
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.ledger.records import PastViolation
from slo_operator.core.objective import Objective
from slo_operator.core.problems import SLIOutOfRange
from slo_operator.core.report.counting import count
from slo_operator.core.report.reported_slo import ReportedSLO
from slo_operator.core.report.statement import Counts, Spending, Statement
from slo_operator.core.report.terms import Terms
from slo_operator.core.spans import Span, merge, round_out
from slo_operator.core.status.data_reliable import describe_reliability


class _NoFigures(Exception):
    pass


@dataclass(frozen=True)
class Statements:
    """Those of one namespace, where a composite finds its members."""

    subjects: Mapping[str, ReportedSLO]
    terms_of: Callable[[ReportedSLO], Terms | None]
    now: int
    _drawn_up: dict[str, Statement] = field(default_factory=dict)

    def of(self, subject: ReportedSLO) -> Statement:
        if subject.name not in self._drawn_up:
            # A cycle of composites finds this, and so ends without figures.
            self._drawn_up[subject.name] = Statement(subject, None)
            self._drawn_up[subject.name] = self._draw_up(subject)
        return self._drawn_up[subject.name]

    def _draw_up(self, subject: ReportedSLO) -> Statement:
        if (terms := self.terms_of(subject)) is None:
            return Statement(subject, None, notes=("The SLO is invalid or deleted, and this time is not on record.",))
        violations = _violations(subject, terms)
        try:
            counts, notes = self._count(subject, terms)
        except (_NoFigures, SLIOutOfRange) as why:
            return Statement(subject, terms, None, violations, (str(why),))
        if (reliability := counts.figures.reliability) and reliability.is_doubtful:
            notes = (describe_reliability(reliability)[1], *notes)
        return Statement(subject, terms, counts, violations, notes)

    def _count(self, subject: ReportedSLO, terms: Terms) -> tuple[Counts, tuple[str, ...]]:
        objective = subject.objective
        if terms.ledger_key is None:
            if objective and objective.indicator.members:
                return self._compose(objective, Composite(objective.indicator.members), terms)
            raise _NoFigures("A metricQuery counts no events, so it has no ledger.")
        if not terms.is_of_one_indicator:
            raise _NoFigures("Parts of this time were counted with different indicators. Report each part by itself.")
        unreadable = [page for page in subject.holdings.unreadable if page.span.overlaps(terms.span)]
        if own := next((page for page in unreadable if page.ledger_key == terms.ledger_key), None):
            raise _NoFigures(own.why)
        counts = count(subject.holdings.ledgers.get(terms.ledger_key) or Ledger(), terms, self.now)
        if counts is None:
            raise _NoFigures(unreadable[0].why if unreadable else "The ledger has no counts for this time.")
        notes = ["The counts of another indicator that this SLO had cannot be read."] if unreadable else []
        others = [ledger for key, ledger in subject.holdings.ledgers.items() if key != terms.ledger_key]
        if any(other.sum(round_out(gap, HOUR)).covered for other in others for gap in counts.gaps):
            notes.append("Some of the time without data was counted with another indicator, whose counts are left out.")
        return counts, tuple(notes)

    def _compose(self, objective: Objective, composite: Composite, terms: Terms) -> tuple[Counts, tuple[str, ...]]:
        members = {}
        for name in composite.weights:
            counts = self.of(self.subjects[name]).counts if name in self.subjects else None
            if counts and counts.figures.window == terms.span:
                members[name] = counts
        if unknown := [name for name in composite.weights if name not in members]:
            raise _NoFigures(f"These members have no figures for the same time: {', '.join(unknown)}.")
        note = f"The weighted mean of {', '.join(members)}, less their maintenance, with today's weights and target."
        return compose(objective, composite, terms.span, members), (note,)


def compose(objective: Objective, composite: Composite, span: Span, members: Mapping[str, Counts]) -> Counts:
    """A composite's counts, from those of its members."""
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


def _violations(subject: ReportedSLO, terms: Terms) -> tuple[PastViolation, ...]:
    """The status is newer than the ledger, and the ledger remembers more."""
    ledger = subject.holdings.ledgers.get(terms.ledger_key or "")
    found = dict(ledger.violations) if ledger else {}
    found |= {past.start: past for past in map(PastViolation.of, subject.violations)}
    span = terms.span
    return tuple(v for start, v in sorted(found.items()) if start <= span.end and (v.end is None or v.end > span.start))
