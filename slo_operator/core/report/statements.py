"""Draws up statements, and says why when there can be no figures."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from slo_operator.api.durations import DAY, HOUR
from slo_operator.core.composite import combine
from slo_operator.core.figures import judge
from slo_operator.core.indicators.composite import Composite
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.ledger.records import PastViolation
from slo_operator.core.maintenance import Exclusion
from slo_operator.core.objective import Objective
from slo_operator.core.problems import SLIOutOfRange
from slo_operator.core.report.counting import count
from slo_operator.core.report.periods import TimeRange
from slo_operator.core.report.reported_slo import ReportedSLO, evaluated_span
from slo_operator.core.report.statement import Attainment, Counts, ReportedAmendment, Spending, Statement
from slo_operator.core.report.tail import unsaved_tail
from slo_operator.core.report.terms import Terms, terms_of_period
from slo_operator.core.spans import Span, merge, round_out
from slo_operator.core.status.data_reliable import describe_reliability

_NO_TERMS = "The SLO is invalid or deleted, and this time is not on record."
OUTDATED = "The SLO is violated or burning, and its newest hours are not saved yet. The figures may be worse by now."
AT_RISK = "The SLO is violated or burning now, going by its own window."


class _NoFigures(Exception):
    pass


@dataclass(frozen=True)
class Statements:
    """Those of one namespace, where a composite finds its members."""

    subjects: Mapping[str, ReportedSLO]
    terms_of: Callable[[ReportedSLO], Terms | None]
    now: int
    _drawn_up: dict[tuple[str, Span], Statement] = field(default_factory=dict)

    def of(self, subject: ReportedSLO) -> Statement:
        return self._under(subject, self.terms_of(subject))

    def _under(self, subject: ReportedSLO, terms: Terms | None) -> Statement:
        if terms is None:
            return Statement(subject, None, notes=(_NO_TERMS,))
        if (key := (subject.name, terms.span)) not in self._drawn_up:
            # A cycle of composites finds this, and so ends without figures.
            self._drawn_up[key] = Statement(subject, None)
            self._drawn_up[key] = self._draw_up(subject, terms)
        return self._drawn_up[key]

    def _draw_up(self, subject: ReportedSLO, terms: Terms) -> Statement:
        span, status = terms.span, subject.current_status(self.now)
        evaluated = evaluated_span(status) if status else None
        reaches_now = span.start < (min(evaluated.end, self.now) if evaluated else self.now) <= span.end
        statement = Statement(
            subject,
            terms,
            violations=_violations(subject, terms),
            excluded=_maintenance_in(terms, Span(span.start, self.now)),
            planned=_maintenance_in(terms, Span(self.now, span.end)),
            incident=status.incident if status and reaches_now else None,
        )
        try:
            counts, notes = self._count(subject, terms)
        except (_NoFigures, SLIOutOfRange) as why:
            return replace(statement, notes=(str(why),))
        if (reliability := counts.figures.reliability) and reliability.is_doubtful:
            notes = (describe_reliability(reliability)[1], *notes)
        members = self._members(subject, terms)
        is_in_trouble = subject.is_in_trouble or any(member.is_outdated for member in members.values())
        statement = replace(statement, counts=counts, is_at_risk=is_in_trouble and (reaches_now or counts.lacks_newest))
        if statement.is_at_risk and statement.attainment is not Attainment.MISSED and terms.is_calendar:
            notes += (OUTDATED if statement.is_outdated else AT_RISK,)
        return replace(statement, notes=notes, amendments=self._amendments(subject, terms, members))

    def _amendments(
        self, subject: ReportedSLO, terms: Terms, members: Mapping[str, Statement]
    ) -> tuple[ReportedAmendment, ...]:
        found = [
            ReportedAmendment(one.at, one.reason, None, one.member or name)
            for name, member in members.items()
            for one in member.amendments
        ]
        for amended in terms.amendments:
            before = self._draw_up(subject, replace(terms, exclusions=amended.exclusions_before, amendments=()))
            found.append(ReportedAmendment(amended.amendment.at, amended.amendment.reason, before))
        return tuple(sorted(found, key=lambda amendment: amendment.at))

    def _members(self, subject: ReportedSLO, terms: Terms) -> dict[str, Statement]:
        """Each over the composite's time, which in another time zone is not the member's own period."""
        members = subject.objective.indicator.members if subject.objective and not terms.ledger_key else None
        found = {}
        for member in filter(None, map(self.subjects.get, Composite(members).weights if members else ())):
            own = self.terms_of(member)
            if terms.is_calendar and not (own and own.span == terms.span):
                own = terms_of_period(member, TimeRange(terms.span), self.now)
            found[member.name] = self._under(member, own)
        return found

    def _count(self, subject: ReportedSLO, terms: Terms) -> tuple[Counts, tuple[str, ...]]:
        objective = subject.objective
        if terms.ledger_key is None:
            if objective and objective.indicator.members:
                return _composed(objective, terms, self._members(subject, terms))
            raise _NoFigures("A metricQuery counts no events, so it has no ledger.")
        if not terms.is_of_one_indicator:
            raise _NoFigures("Parts of this time were counted with different indicators. Report each part by itself.")
        unreadable = [page for page in subject.holdings.unreadable if page.span.overlaps(terms.span)]
        if own := next((page for page in unreadable if page.ledger_key == terms.ledger_key), None):
            raise _NoFigures(own.why)
        is_recent = not terms.is_closed and terms.span.end >= self.now - DAY
        tail = unsaved_tail(subject, terms.ledger_key, self.now) if is_recent else None
        counts = count(subject.holdings.ledgers.get(terms.ledger_key) or Ledger(), terms, self.now, tail)
        if counts is None:
            raise _NoFigures(unreadable[0].why if unreadable else "The ledger has no counts for this time.")
        notes = ["The counts of another indicator that this SLO had cannot be read."] if unreadable else []
        others = [ledger for key, ledger in subject.holdings.ledgers.items() if key != terms.ledger_key]
        if any(other.sum(round_out(gap, HOUR)).covered for other in others for gap in counts.gaps):
            notes.append("Some of the time without data was counted with another indicator, whose counts are left out.")
        if counts.tail and counts.figures.groups and terms.is_calendar:
            notes.append("The groups' figures lack the newest hours, which are not saved yet.")
        if counts.tail and tail and tail.unplaced and not terms.is_calendar:
            notes.append("How the bad events divide between the window's first minutes and its newest is an estimate.")
        return counts, tuple(notes)


def _composed(objective: Objective, terms: Terms, found: Mapping[str, Statement]) -> tuple[Counts, tuple[str, ...]]:
    composite = Composite(objective.indicator.members)
    members = {name: member.counts for name, member in found.items() if member.counts}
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
        lacks_newest=any(member.lacks_newest for member in members.values()),
    )


def _maintenance_in(terms: Terms, span: Span) -> tuple[Exclusion, ...]:
    return tuple(replace(e, span=part) for e in terms.exclusions if (part := e.span.within(span)).seconds)


def _violations(subject: ReportedSLO, terms: Terms) -> tuple[PastViolation, ...]:
    """The status is newer than the ledger, and the ledger remembers more."""
    ledger = subject.holdings.ledgers.get(terms.ledger_key or "")
    found = dict(ledger.violations) if ledger else {}
    found |= {past.start: past for past in map(PastViolation.of, subject.violations)}
    span = terms.span
    return tuple(v for start, v in sorted(found.items()) if start <= span.end and (v.end is None or v.end > span.start))
