"""What is reported of one SLO, and why when there can be no figures."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from enum import StrEnum
from functools import cached_property

from slo_operator import phrases, spending
from slo_operator.api.status import Incident, Phase
from slo_operator.budget import Budget, Piece
from slo_operator.figures import ENOUGH_COVERAGE, Figures, Terms, composite_figures
from slo_operator.indicators.composite import Composite
from slo_operator.kube.objects import Key
from slo_operator.ledger.periods import PastViolation, TimeRange
from slo_operator.ledger.terms import TERMS_KEY, LateData, TermsChange
from slo_operator.maintenance import Exclusion
from slo_operator.objective import member_names
from slo_operator.phrases import moment, percent
from slo_operator.problems import SLIOutOfRange
from slo_operator.record import NotOnRecord, Record
from slo_operator.status import describe_reliability
from slo_operator.times import HOUR, Span, parse_time, round_out

FULL_COVERAGE = 0.99
OUTDATED = "The SLO is violated or burning, and its newest hours are not on record. The figures may be worse by now."
AT_RISK = "The SLO is violated or burning now, going by its own window."
_NO_TERMS = "The SLO is invalid or deleted, and this time is not on record."


class Attainment(StrEnum):
    MISSED = "Missed"
    UNKNOWN = "No figures"
    INCOMPLETE = "Incomplete"
    MET_WITH_GAPS = "Met, with gaps"
    MET_SO_FAR = "Met so far"
    MET = "Met"


@dataclass(frozen=True, slots=True)
class ReportedAmendment:
    at: int
    reason: str
    before: Statement | None
    """The same time as it was reported until then. None in a composite, which is not on record."""
    member: str = ""
    """In a composite, the SLO that was amended."""


@dataclass(frozen=True)
class Statement:
    record: Record
    terms: Terms | None
    figures: Figures | None = None
    violations: tuple[PastViolation, ...] = ()
    notes: tuple[str, ...] = ()
    """Without figures, the first says why."""
    excluded: tuple[Exclusion, ...] = ()
    planned: tuple[Exclusion, ...] = ()
    """The maintenance that is still to come."""
    incident: Incident | None = None
    is_at_risk: bool = False
    """The reported time is still going on, and the SLO is violated or burning, or a member is outdated."""
    lacks_newest: bool = False
    """The operator may have counted more of the reported time than is known here."""
    amendments: tuple[ReportedAmendment, ...] = ()
    """The oldest first, as are the changes."""
    changes: tuple[TermsChange, ...] = ()
    was_missed: bool = False
    """It is missed under a target that it had earlier, and not under the one that it has now."""

    @property
    def result(self) -> str:
        """The attainment, for people."""
        return f"{self.attainment}, but Missed under an earlier target" if self.was_missed else self.attainment

    @property
    def is_outdated(self) -> bool:
        """The very hours that would change the result may be missing."""
        return self.is_at_risk and self.lacks_newest

    @property
    def attainment(self) -> Attainment:
        if (figures := self.figures) is None:
            return Attainment.UNKNOWN
        if not figures.budget.met and not figures.is_undecided:
            return Attainment.MISSED
        if figures.is_undecided or self.is_outdated or 100 * (figures.coverage or 0) < ENOUGH_COVERAGE:
            return Attainment.INCOMPLETE
        if (figures.coverage or 0) < FULL_COVERAGE:
            return Attainment.MET_WITH_GAPS
        return Attainment.MET_SO_FAR if figures.through < figures.window.end else Attainment.MET

    @cached_property
    def timeline(self) -> list[Piece]:
        return spending.timeline(self.figures) if self.figures else []

    @cached_property
    def worst_hours(self) -> list[Piece]:
        return spending.worst_hours(self.timeline)

    @cached_property
    def worst_days(self) -> list[Piece]:
        return spending.worst_days(self.timeline, self.terms.zone) if self.terms else []

    @cached_property
    def gaps(self) -> list[Span]:
        return spending.gaps(self.figures) if self.figures and self.figures.coverage != 1 else []

    @property
    def indicator_changes(self) -> list[int]:
        return spending.indicator_changes(self.figures) if self.figures else []


@dataclass(frozen=True)
class Statements:
    """Draws up statements. A composite finds its members among the records."""

    records: Mapping[Key, Record]
    terms_of: Callable[[Record], Terms | None]
    now: int
    with_burn_rates: bool = False
    _drawn_up: dict[tuple[Key, Span], Statement] = field(default_factory=dict)

    def of(self, record: Record) -> Statement:
        return self._under(record, self.terms_of(record))

    def _under(self, record: Record, terms: Terms | None) -> Statement:
        if terms is None:
            return Statement(record, None, notes=(_NO_TERMS,))
        if (key := (record.key, terms.span)) not in self._drawn_up:
            # A cycle of composites finds this, and so ends without figures.
            self._drawn_up[key] = Statement(record, None)
            members = self._members(record, terms)
            statement = self._draw_up(record, terms, members)
            amendments = self._amendments(statement, terms, members) if statement.figures else ()
            strictest = record.strictest(terms)
            was_missed = statement.attainment is not Attainment.MISSED and strictest != terms
            was_missed = was_missed and self._draw_up(record, strictest, members).attainment is Attainment.MISSED
            changes = tuple(record.ledgers.terms.changes(terms.span))
            self._drawn_up[key] = replace(statement, amendments=amendments, changes=changes, was_missed=was_missed)
        return self._drawn_up[key]

    def _draw_up(self, record: Record, terms: Terms, members: Mapping[str, Statement]) -> Statement:
        span, status = terms.span, record.current_status(self.now)
        evaluated = int(parse_time(status.last_evaluation_time)) if status and status.last_evaluation_time else self.now
        reaches_now = span.start < min(evaluated, self.now) <= span.end
        statement = Statement(
            record,
            terms,
            violations=_violations(record, terms),
            excluded=_maintenance_in(terms, Span(span.start, self.now)),
            planned=_maintenance_in(terms, Span(self.now, span.end)),
            incident=status.incident if status and reaches_now else None,
        )
        try:
            figures, notes = self._counted(record, terms) if terms.ledger_key else _composed(record, terms, members)
        except (NotOnRecord, SLIOutOfRange) as why:
            return replace(statement, notes=(str(why),))

        if (reliability := figures.reliability) and reliability.is_doubtful:
            notes.insert(0, describe_reliability(reliability)[1])
        lacks_newest = any(member.lacks_newest for member in members.values())
        lacks_newest |= not members and figures.through < min(span.end, evaluated, self.now)
        last = record.status
        is_in_trouble = last.phase is Phase.VIOLATED or last.has_open_violation or last.burning is not None
        is_at_risk = (is_in_trouble or any(m.is_outdated for m in members.values())) and (reaches_now or lacks_newest)
        statement = replace(
            statement, terms=figures.terms, figures=figures, is_at_risk=is_at_risk, lacks_newest=lacks_newest
        )
        if is_at_risk and statement.attainment is not Attainment.MISSED and not terms.is_rolling:
            notes.append(OUTDATED if statement.is_outdated else AT_RISK)
        return replace(statement, notes=tuple(notes))

    def _counted(self, record: Record, terms: Terms) -> tuple[Figures, list[str]]:
        figures, notes = record.figures(terms, self.now, with_burn_rates=self.with_burn_rates), []
        if len({part.target for part in terms.parts}) > 1:
            each = (f"{part.target} from {phrases.moment(part.span.start, part.zone)}" for part in terms.parts)
            notes.append(f"The budget is the sum of those of its stretches, each by its own target: {'; '.join(each)}.")
        if len({part.ledger_key for part in terms.parts}) > 1:
            notes.append(
                "Its stretches were counted with different indicators, each with the one that it was reported by."
            )
        notes += [
            f"Changes of terms may be missing. {why}"
            for page, why in record.ledgers.unreadable
            if page.ledger_key == TERMS_KEY
        ]
        if any(page.span.overlaps(terms.span) for page, _ in record.ledgers.unreadable):
            notes.append("The counts of another indicator that this SLO had cannot be read.")
        others = [ledger for key, ledger in record.ledgers.by_key.items() if key != terms.ledger_key]
        gaps = spending.gaps(figures) if others else ()
        if any(other.sum(round_out(gap, HOUR)).covered for other in others for gap in gaps):
            notes.append("Some of the time without data was counted with another indicator, whose counts are left out.")
        if figures.groups and figures.groups.fault:
            notes.append(figures.groups.fault[1])
        return figures, notes

    def _amendments(
        self, statement: Statement, terms: Terms, members: Mapping[str, Statement]
    ) -> tuple[ReportedAmendment, ...]:
        record = statement.record
        each = ((name, one) for name, member in members.items() for one in member.amendments)
        found = [*dict.fromkeys(ReportedAmendment(one.at, one.reason, None, one.member or name) for name, one in each)]
        for amendment, before in record.amendments(terms):
            found.append(ReportedAmendment(amendment.at, amendment.reason, self._draw_up(record, before, members)))
        for late in record.late_data(terms):
            found.append(ReportedAmendment(late.at, late.reason, _before(statement, late)))
        return tuple(sorted(found, key=lambda amendment: amendment.at))

    def _members(self, record: Record, terms: Terms) -> dict[str, Statement]:
        """Each is over the composite's time, which in another time zone is not the member's own period."""
        found = {}
        for name in () if terms.ledger_key else member_names(record.objective_at(terms.span.end)):
            if member := self.records.get(Key(record.key.namespace, name)):
                own = self.terms_of(member)
                if not terms.is_rolling and not (own and own.span == terms.span):
                    own = member.terms_of(TimeRange(terms.span), self.now)
                found[name] = self._under(member, own)
        return found


def _composed(record: Record, terms: Terms, found: Mapping[str, Statement]) -> tuple[Figures, list[str]]:
    objective = record.objective_at(terms.span.end)
    if not (objective and (shares := Composite(objective.indicator.members).shares)):
        raise NotOnRecord("A metricQuery counts no events, so it has no ledger.")
    members = {name: (shares[name], member.figures) for name, member in found.items() if member.figures}
    if unknown := [name for name in shares if name not in members]:
        raise NotOnRecord(f"These members have no figures for the same time: {', '.join(unknown)}.")
    note = f"The weighted mean of {', '.join(members)}, less their maintenance."
    return composite_figures(terms, members), [note]


def _before(statement: Statement, late: LateData) -> Statement | None:
    """The figure before is on record only for the very period."""
    if not (figures := statement.figures) or figures.window != late.period:
        return None
    with suppress(SLIOutOfRange):
        budget = Budget(figures.budget.target, late.before.error_ratio())
        coverage = min(1, late.covered_before / max(1, figures.counted_seconds))
        return Statement(
            statement.record, statement.terms, Figures(figures.terms, budget, figures.through, late.before, coverage)
        )
    return None


def _maintenance_in(terms: Terms, span: Span) -> tuple[Exclusion, ...]:
    return tuple(replace(e, span=part) for e in terms.exclusions if (part := e.span.within(span)).seconds)


def _violations(record: Record, terms: Terms) -> tuple[PastViolation, ...]:
    """The status is newer than the ledger, and the ledger remembers more."""
    newer = {past.start: past for past in map(PastViolation.of, record.status.violations or ())}
    span, found = terms.span, record.ledgers.of(terms.ledger_key).violations | newer
    return tuple(v for start, v in sorted(found.items()) if start <= span.end and (v.end is None or v.end > span.start))


def describe_amendment(amended: ReportedAmendment, zone: tzinfo) -> str:
    text = f"{f'{amended.member} was amended' if amended.member else 'Amended'} on {moment(amended.at, zone)}"
    text += f": {amended.reason.removesuffix('.')}." if amended.reason else "."
    if before := amended.before:
        text += f" Before: {before.attainment}"
        if budget := before.figures and before.figures.budget:
            text += f", with an SLI of {percent(budget.sli_percent)}"
            text += f" and {percent(budget.remaining_percent)} of the budget left"
        text += "."
    return text
