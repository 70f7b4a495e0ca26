"""Draws up statements from records: the figures, the changes of terms, and what was reported before each amendment."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from slo_operator import phrases, spending
from slo_operator.agreement import Agreement, Match
from slo_operator.api.status import Phase
from slo_operator.budget import Budget, Tally, Target
from slo_operator.counting.bucket import Group
from slo_operator.figures import Figures, Groups, Terms, composite_figures
from slo_operator.indicators.composite import Combine
from slo_operator.kube.objects import Key
from slo_operator.ledger.periods import PastViolation, TimeRange
from slo_operator.ledger.terms import TERMS_KEY, LateData, TermsChange
from slo_operator.maintenance import OFF_HOURS, Exclusion
from slo_operator.objective import member_keys
from slo_operator.problems import SLIOutOfRange
from slo_operator.record import NoEvents, NotOnRecord, Record
from slo_operator.reports.incidents import incidents_of
from slo_operator.reports.statement import AT_RISK, OUTDATED, Attainment, ReportedAmendment, Statement, public
from slo_operator.status import describe_reliability
from slo_operator.times import HOUR, Span, parse_time, round_out

_NO_TERMS = "The SLO is invalid or deleted, and this time is not on record."
_COMBINED = {Combine.WEIGHTED: "The weighted mean", Combine.SERIES: "The product", Combine.WORST: "The worst"}


@dataclass(frozen=True)
class Statements:
    """Draws up statements. A composite finds its members among the records."""

    records: Mapping[Key, Record]
    terms_of: Callable[[Record], Terms | None]
    now: int
    with_burn_rates: bool = False
    group: Match = ()
    _drawn_up: dict[tuple[Key, Span], Statement] = field(default_factory=dict)

    def of(self, record: Record) -> Statement:
        return self.under(record, self.terms_of(record))

    def of_each_group(self, whole: Statement) -> Iterator[Statement]:
        terms = self.terms_of(whole.record)
        for group in whole.groups.worst_first if whole.groups else ():
            own = replace(self, group=tuple(group.labels.items()), _drawn_up={})
            yield own.under(whole.record, terms)

    def with_incidents(self, statement: Statement) -> Statement:
        record = statement.record

        def budget_at(time: int) -> Figures | None:
            """An incident has one cost: its share of the window while it is in that, and then of its period."""
            if (window := record.terms_of_window(self.now)) and window.span.start <= time:
                return (
                    replace(self, terms_of=lambda one: one.terms_of_window(self.now), _drawn_up={}).of(record).figures
                )
            period = record.objective.calendar.period(time + 1) if record.objective else None
            return self.under(record, record.terms_of(TimeRange(period), self.now)).figures if period else None

        pieces = statement.timeline
        found = incidents_of(record, statement.figures, pieces, budget_at) if statement.figures else ()
        return replace(statement, incidents=found, known_timeline=pieces)

    def under(self, record: Record, terms: Terms | None) -> Statement:
        if terms is None:
            return Statement(record, None, notes=(_NO_TERMS,))
        if (key := (record.key, terms.span)) not in self._drawn_up:
            # A cycle of composites finds this, and so ends without figures.
            self._drawn_up[key] = Statement(record, None)
            members = self._members(record, terms)
            statement = self._draw_up(record, terms, members)
            amendments = self._amendments(statement, terms, members) if statement.figures else ()
            earlier = (self._draw_up(record, own, members) for own in record.earlier_terms(terms))
            was_missed = statement.attainment is not Attainment.MISSED
            was_missed = was_missed and any(one.attainment is Attainment.MISSED for one in earlier)
            changes = tuple(self._changes(record, terms))
            self._drawn_up[key] = replace(statement, amendments=amendments, changes=changes, was_missed=was_missed)
        return self._drawn_up[key]

    def _draw_up(self, record: Record, terms: Terms, members: Mapping[Key, Statement]) -> Statement:
        terms = terms.of_group(self.group, record.past) if self.group else terms
        span, status = terms.span, record.current_status(self.now)
        evaluated = int(parse_time(status.last_evaluation_time)) if status and status.last_evaluation_time else self.now
        reaches_now = span.start < min(evaluated, self.now) <= span.end
        statement = Statement(
            record,
            terms,
            violations=() if self.group else _violations(record, terms),
            excluded=_maintenance_in(terms, Span(span.start, self.now)),
            planned=_maintenance_in(terms, Span(self.now, span.end)),
            incident=status.incident if status and reaches_now and not self.group else None,
            is_whole_period=terms.is_closed
            or bool(record.objective and record.objective.calendar.period(span.end) == span),
        )
        try:
            figures, notes = self._counted(record, terms) if terms.ledger_key else _composed(record, terms, members)
        except NoEvents as why:
            return replace(statement, notes=(str(why),), without_events=why.figures)
        except (NotOnRecord, SLIOutOfRange) as why:
            return replace(statement, notes=(str(why),))

        if (reliability := figures.reliability) and reliability.is_doubtful:
            notes.insert(0, describe_reliability(reliability)[1])
        lacks_newest = any(member.lacks_newest for member in members.values())
        lacks_newest |= not members and figures.through < min(span.end, evaluated, self.now)
        last = record.status
        is_in_trouble = last.phase is Phase.VIOLATED or last.has_open_violation or last.burning is not None
        if self.group:
            # The SLO's trouble may be another group's. It matters here only if it may lie in what is not counted.
            missed = (group.labels.items() for group in last.groups or () if group.compliant is False)
            is_in_trouble = lacks_newest and (last.burning is not None or any(own >= {*self.group} for own in missed))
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

    def _changes(self, record: Record, terms: Terms) -> Iterable[TermsChange]:
        """A group hears of its own target, and of the rest without the values that may name other groups."""
        log = record.ledgers.terms
        if not self.group:
            return log.changes(terms.span)

        def target_in(spec: Mapping[str, object]) -> float:
            own = Agreement.of(spec, terms.zone).target_of(dict(self.group))
            return (own or Target.of(float(str(spec["target"])))).percent

        edits = ((old, new) for old, new in pairwise(log.versions) if terms.span.start < new.at <= terms.span.end)
        targets = (TermsChange(new.at, "target", target_in(old.spec), target_in(new.spec)) for old, new in edits)
        others = (public(change) for change in log.changes(terms.span) if change.field not in ("target", "groups"))
        return sorted((*(one for one in targets if one.before != one.after), *others), key=lambda change: change.at)

    def _amendments(
        self, statement: Statement, terms: Terms, members: Mapping[Key, Statement]
    ) -> tuple[ReportedAmendment, ...]:
        record, namespace = statement.record, statement.record.key.namespace
        each = ((key.seen_from(namespace), one) for key, member in members.items() for one in member.amendments)
        found = [*dict.fromkeys(ReportedAmendment(one.at, one.reason, None, one.member or name) for name, one in each)]
        amendments = [(one, self._draw_up(record, before, members)) for one, before in record.amendments(terms)]
        for (amendment, before), (_, after) in pairwise([*amendments, (None, statement)]):
            # A group is not told of one that was about others.
            if amendment and not (self.group and before.excluded == after.excluded):
                found.append(ReportedAmendment(amendment.at, amendment.reason, before))
        late = record.late_data(terms)
        for index, one in enumerate(late):
            then = _before(statement, late[index:])
            following = _before(statement, late[index + 1 :]) if late[index + 1 :] else statement
            if not (self.group and then and following and _counts(then) == _counts(following)):
                found.append(ReportedAmendment(one.at, one.reason, then))
        return tuple(sorted(found, key=lambda amendment: amendment.at))

    def _members(self, record: Record, terms: Terms) -> dict[Key, Statement]:
        """Each is over the composite's time, which in another time zone is not the member's own period."""
        found = {}
        for key in () if terms.ledger_key else member_keys(record.objective_at(terms.span.end)):
            if member := self.records.get(key):
                own = self.terms_of(member)
                if not terms.is_rolling and not (own and own.span == terms.span):
                    own = member.terms_of(TimeRange(terms.span), self.now)
                found[key] = self.under(member, own)
        return found


def _composed(record: Record, terms: Terms, found: Mapping[Key, Statement]) -> tuple[Figures, list[str]]:
    objective, namespace = record.objective_at(terms.span.end), record.key.namespace
    if not (objective and (composite := objective.composite)):
        raise NotOnRecord("A metricQuery counts no events, so it has no ledger.")
    members = {key: (composite.shares[key], member.figures) for key, member in found.items() if member.figures}
    if unknown := [key.seen_from(namespace) for key in composite.weights if key not in members]:
        raise NotOnRecord(f"These members have no figures for the same time: {', '.join(unknown)}.")
    named = ", ".join(key.seen_from(namespace) for key in members)
    note = f"{_COMBINED[composite.combine]} of {named}, less their maintenance."
    return composite_figures(terms, members, composite.combine), [note]


def _before(statement: Statement, late: Sequence[LateData]) -> Statement | None:
    """Return the statement as it was before these notes of late data. That is on record only for the very period."""
    if not (figures := statement.figures) or figures.window != late[0].period:
        return None
    tally, groups, terms = late[0].before, None, figures.terms
    with suppress(SLIOutOfRange):
        if terms.group or terms.agreement.judges_each:
            if (each := _groups_before(figures, late)) is None:
                return None
            budgets = [Budget(target, own.error_ratio()) for target, own in each]
            groups = Groups(violated=sum(not budget.met for budget in budgets)) if figures.groups else None
            tally = Tally(*map(sum, zip(*(own for _, own in each), strict=True))) if terms.group and each else tally
        coverage = min(1, late[0].covered_before / max(1, figures.counted_seconds))
        then = Figures(terms, Budget(terms.target, tally.error_ratio()), figures.through, tally, coverage, groups)
        return Statement(statement.record, statement.terms, then, is_whole_period=statement.is_whole_period)
    return None


def _groups_before(figures: Figures, late: Sequence[LateData]) -> list[tuple[Target, Tally]] | None:
    """Each note has the groups that it changed, so a group was as the first note that names it says."""
    if figures.past is None or any(note.groups_before is None for note in late):
        return None
    terms, group_by = figures.terms, figures.past.ledger.group_by
    found: dict[Group, Tally] = {tuple(dict(terms.group).values()): figures.tally or Tally()}
    if figures.groups:
        found = {tuple(group.labels.values()): group.tally for group in figures.groups.worst_first}
    for note in reversed(late):
        found |= {
            group: own
            for group, own in note.groups_before or ()
            if {*terms.group} <= {*zip(group_by, group, strict=False)}
        }
    return [
        (terms.agreement.target_of(dict(zip(group_by, g, strict=False))) or terms.target, own)
        for g, own in found.items()
    ]


def _counts(statement: Statement) -> object:
    figures = statement.figures
    return figures and (*(round(count, 2) for count in figures.tally or ()), round(figures.coverage or 0, 6))


def _maintenance_in(terms: Terms, span: Span) -> tuple[Exclusion, ...]:
    """The time outside the hours is among the terms, and is not listed."""
    each = ((one, one.span.within(span)) for one in terms.exclusions if one.name != OFF_HOURS)
    return tuple(replace(one, span=part) for one, part in each if part.seconds)


def _violations(record: Record, terms: Terms) -> tuple[PastViolation, ...]:
    """The status is newer than the ledger, and the ledger remembers more."""
    newer = {past.start: past for past in map(PastViolation.of, record.status.violations or ())}
    span, found = terms.span, record.ledgers.of(terms.ledger_key).violations | newer
    return tuple(v for start, v in sorted(found.items()) if start <= span.end and (v.end is None or v.end > span.start))
