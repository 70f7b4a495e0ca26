"""Draws up statements, and says why when there can be no figures."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import StrEnum
from zoneinfo import ZoneInfo

from slo_operator.api.durations import DAY, HOUR, parse_duration
from slo_operator.api.status import Events, Incident, Status
from slo_operator.budget import ROUNDING, Budget, Tally
from slo_operator.conditions import describe_reliability
from slo_operator.counting.bucket import Bucket
from slo_operator.figures import MATERIAL, Excluded, Figures, GroupFigures, Groups, assess, judge
from slo_operator.figures_more import combine, elapsed_share
from slo_operator.indicators.composite import Composite
from slo_operator.ledger.layout import Frontier, Layout, lay_out
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.past import FindBucket, WindowTotals, add_up, pieces
from slo_operator.ledger.periods import PastViolation, TimeRange
from slo_operator.maintenance import Exclusion, exclusions
from slo_operator.objective import Objective
from slo_operator.problems import SLIOutOfRange
from slo_operator.reports.record import ReportedSLO, Terms, evaluated_span, terms_of_period
from slo_operator.spans import Span, merge, round_down, round_out, round_up
from slo_operator.windows import local_day

# What is reported of one SLO.

FULL_COVERAGE = 0.99
ENOUGH_COVERAGE = 0.9
WORST_HOURS = WORST_DAYS = 5


class Attainment(StrEnum):
    MISSED = "Missed"
    UNKNOWN = "No figures"
    INCOMPLETE = "Incomplete"
    MET_WITH_GAPS = "Met, with gaps"
    MET_SO_FAR = "Met so far"
    MET = "Met"


@dataclass(frozen=True, slots=True)
class Spending:
    """The errors of an hour, a part of one, a day, or the time since the ledger was saved."""

    span: Span
    share: float
    """Of the whole budget."""
    tally: Tally | None
    """None in a composite."""

    def plus(self, other: Spending) -> Spending:
        tally = self.tally.plus(other.tally) if self.tally and other.tally else None
        return Spending(self.span, self.share + other.share, tally)


@dataclass(frozen=True, slots=True)
class Counts:
    figures: Figures
    through: int
    """Where the counts end."""
    spending: tuple[Spending, ...]
    """In the order of time."""
    gaps: tuple[Span, ...]
    seams: tuple[int, ...] = ()
    tail: Span | None = None
    """The time whose counts come from the status, in one piece and without groups."""
    lacks_newest: bool = False
    """The operator may have counted more of the reported time than is known here."""

    @property
    def worst_hours(self) -> list[Spending]:
        return sorted(self.spending, key=lambda spending: -spending.share)[:WORST_HOURS]

    def worst_days(self, zone: ZoneInfo) -> list[Spending]:
        """Unsaved hours that run past midnight cannot be split, and stand by themselves."""
        days: dict[Span, Spending] = {}
        for spending in self.spending:
            span = spending.span
            day = local_day((span.start + span.end) // 2, zone)
            key = day if span.seconds <= HOUR or span.within(day) == span else span
            days[key] = days.get(key, Spending(key, 0, Tally())).plus(spending)
        return sorted(days.values(), key=lambda spending: -spending.share)[:WORST_DAYS]


@dataclass(frozen=True, slots=True)
class ReportedAmendment:
    at: int
    reason: str
    before: Statement | None
    """The same time as it was reported until then. None in a composite, which is not on record."""
    member: str = ""
    """In a composite, the SLO that was amended."""


@dataclass(frozen=True, slots=True)
class Statement:
    subject: ReportedSLO
    terms: Terms | None
    counts: Counts | None = None
    violations: tuple[PastViolation, ...] = ()
    notes: tuple[str, ...] = ()
    """Without counts, the first says why."""
    excluded: tuple[Exclusion, ...] = ()
    planned: tuple[Exclusion, ...] = ()
    """The maintenance that is still to come."""
    incident: Incident | None = None
    is_at_risk: bool = False
    """The reported time is still going on, and the SLO is violated or burning, or a member is outdated."""
    amendments: tuple[ReportedAmendment, ...] = ()
    """The oldest first."""

    @property
    def is_outdated(self) -> bool:
        """The very hours that would change the result may be missing."""
        return self.is_at_risk and bool(self.counts and self.counts.lacks_newest)

    @property
    def attainment(self) -> Attainment:
        if self.counts is None:
            return Attainment.UNKNOWN
        figures = self.counts.figures
        if not figures.budget.met and not figures.is_undecided:
            return Attainment.MISSED
        if figures.is_undecided or self.is_outdated or (figures.coverage or 0) < ENOUGH_COVERAGE:
            return Attainment.INCOMPLETE
        if (figures.coverage or 0) < FULL_COVERAGE:
            return Attainment.MET_WITH_GAPS
        return Attainment.MET_SO_FAR if self.counts.through < figures.window.end else Attainment.MET


# The counts that the operator has not saved yet: what the status holds, less what the stored ledger does.

# A status rounds events to two places, and coverage down to a hundredth of a percent.
_EVENT_ROUNDING, _COVERAGE_ROUNDING = 0.011, 0.0001


@dataclass(frozen=True, slots=True)
class Tail:
    span: Span
    tally: Tally
    covered: int
    excluded: Tally
    excluded_seconds: int
    head: dict[Span, Bucket] = field(default_factory=dict)
    """An estimate of the window's first minutes. A short rolling window begins inside an hour, which is saved whole."""
    unplaced: float = 0
    """At most this many bad events may belong to the head in place of the tail, or the reverse."""

    def added_to(self, saved: WindowTotals) -> WindowTotals:
        return replace(
            saved,
            tally=saved.tally.plus(self.tally),
            seconds=saved.seconds + self.span.seconds - self.excluded_seconds,
            covered=saved.covered + self.covered,
            excluded=saved.excluded.plus(self.excluded),
            excluded_seconds=saved.excluded_seconds + self.excluded_seconds,
        )


def unsaved_tail(subject: ReportedSLO, ledger_key: str, now: int) -> Tail | None:
    """None unless the status and the ledger are known to have counted the same things before it."""
    status, ledger = subject.current_status(now), subject.holdings.ledgers.get(ledger_key) or Ledger()
    if not (status and status.events and (status.ledger_keys or [])[:1] == [ledger_key]):
        return None
    if (window := evaluated_span(status)) is None or ledger.span.end >= window.end:
        return None
    span = Span(max(window.start, ledger.span.end), window.end)
    before = Span(window.start, span.start)
    excluded = merge(exclusion.span for exclusion in exclusions(subject.maintenance, window))
    excluded_seconds = sum(part.seconds for part in excluded)
    if excluded_seconds != (parse_duration(status.excluded.duration) if status.excluded else 0):
        return None
    if (found := _saved_totals(ledger, before, excluded)) is None:
        return None
    saved, head = found
    if _is_doubtful(status) and not (saved.quality and saved.quality.doubt):
        return None
    tally = _less(status.events, saved.tally)
    left_out = _less(status.excluded.events, saved.excluded) if status.excluded else Tally()
    if tally is None or left_out is None:
        return None
    counted = span.seconds - (excluded_seconds - saved.excluded_seconds)
    tail = Tail(span, tally, _covered(status, saved, counted), left_out, span.seconds - counted)
    return _with_head(tail, head, ledger) if head else tail


def _saved_totals(ledger: Ledger, span: Span, excluded: list[Span]) -> tuple[WindowTotals, Span | None] | None:
    """The totals, and the first minutes if they are left out of them. None if any other piece is not saved."""
    held = round_up(span.end, HOUR)
    layout = lay_out(span, excluded, Frontier(held, held))
    parts = [part for cut in layout.cut_hours.values() for part in cut if span.seconds and part.overlaps(span)]
    lacking = [part for part in parts if part not in ledger.parts]
    head = lacking.pop(0) if lacking and lacking[0].start == span.start and span.start % HOUR else None
    if lacking or (span.seconds and ledger.unread(round_out(span, HOUR))):
        return None
    if not span.seconds:
        return WindowTotals(Tally(), None, 0, 0, Tally(), 0), None
    known = ledger.parts
    if head and (hour := _hour_of(head, ledger)):
        known = known | {head: Bucket(Tally(), hour.covered * head.seconds // HOUR, hour.whole, None)}
    return add_up(layout, ledger, known.get), None if head and layout.is_excluded(head) else head


def _with_head(tail: Tail, head: Span, ledger: Ledger) -> Tail:
    """The head gets its share of its hour, as far as the status has events left for it."""
    hour = _hour_of(head, ledger)
    assert hour
    share, (bad, total) = head.seconds / HOUR, tail.tally
    own_bad = min(bad, max(0, hour.tally.bad * share))
    own = Tally(own_bad, own_bad + max(0, min(total - bad, (hour.tally.total - hour.tally.bad) * share)))
    return replace(
        tail,
        tally=Tally(bad - own.bad, total - own.total),
        head={head: Bucket(own, int(hour.covered * share), hour.whole, None)},
        unplaced=min(bad, hour.tally.bad),
    )


def _hour_of(part: Span, ledger: Ledger) -> Bucket | None:
    start = round_down(part.start, HOUR)
    return ledger.get(Span(start, start + HOUR))


def _less(events: Events, saved: Tally) -> Tally | None:
    bad, total = events.bad - saved.bad, events.total - saved.total
    slack = _EVENT_ROUNDING + events.total * 1e-12
    # In a total outage, two series that are scraped apart can show a few more errors than events.
    if min(bad, total) < -slack or bad > total * float(1 + ROUNDING) + slack:
        return None
    return Tally(bad if bad > slack else 0, max(0, total))


def _covered(status: Status, saved: WindowTotals, seconds: int) -> int:
    whole, coverage = saved.seconds + seconds, (status.window and status.window.coverage) or 0
    missing = whole * (1 - coverage / 100) - (saved.seconds - saved.covered)
    return seconds if missing <= whole * _COVERAGE_ROUNDING else max(0, round(seconds - missing))


def _is_doubtful(status: Status) -> bool:
    return bool(status.error_budget and status.error_budget.lowest is not None)


# Adds a ledger up under given terms, with the same pieces as an evaluation.


def count(ledger: Ledger, terms: Terms, now: int, tail: Tail | None = None) -> Counts | None:
    """None when no hour has data. Raises SLIOutOfRange."""
    span = terms.span
    # Hours that are still missing a day after the end are gaps. Until then they may just not be saved yet.
    through = span.end if terms.is_closed or span.end < now - DAY else min(span.end, ledger.span.end)
    tail = tail if tail and _belongs(tail, ledger, terms, now) else None
    saved = Span(span.start, tail.span.start if tail else through)
    if tail:
        through = min(span.end, tail.span.end)
    elif through <= span.start:
        return None
    held, find = round_up(saved.end, HOUR), (ledger.parts | tail.head if tail and tail.head else ledger.parts).get
    layout = lay_out(saved, merge(e.span for e in terms.exclusions), Frontier(held, held))
    if not saved.seconds:
        layout = layout._replace(cut_hours={})
    totals = add_up(layout, ledger, find, grouped=bool(ledger.group_by))
    totals = tail.added_to(totals) if tail else totals
    if not totals.covered and not any(totals.tally):
        return None

    elapsed = elapsed_share(totals, span.end - through) if terms.is_calendar else Decimal(1)
    budget, reliability = assess(terms.target, totals.tally, totals.quality, elapsed)
    windows = tuple(sorted({e.name for e in terms.exclusions if e.span.overlaps(Span(span.start, through))}))
    figures = Figures(
        budget,
        span,
        totals.tally,
        totals.coverage,
        groups=_groups(ledger, totals, budget),
        excluded=Excluded(totals.excluded_seconds, totals.excluded, windows) if windows else None,
        reliability=reliability,
    )
    hours = sorted(_counted_hours(layout, ledger, find), key=lambda pair: pair[0])
    if tail and tail.excluded_seconds < tail.span.seconds:
        hours.append((tail.span, Bucket(tail.tally, tail.covered, False, None)))
    share_of_one = float(1 - budget.remaining) / totals.tally.bad if totals.tally.bad > 0 else 0
    return Counts(
        figures,
        through,
        tuple(Spending(hour, b.tally.bad * share_of_one, b.tally) for hour, b in hours if b and b.tally.bad > 0),
        tuple(merge(hour for hour, bucket in hours if not (bucket and bucket.covered))),
        tuple(seam for seam in ledger.seams if span.start < seam <= through),
        tail.span if tail else None,
        lacks_newest=tail.span.start > max(span.start, ledger.span.end) if tail else through < min(span.end, now),
    )


def _belongs(tail: Tail, ledger: Ledger, terms: Terms, now: int) -> bool:
    """It cannot be split, so it must lie in the reported time. The operator's clock may be a little ahead."""
    span = terms.span
    if terms.is_closed or tail.span.start < span.start or min(tail.span.end, now) > span.end:
        return False
    # In the status's own window, the head and the tail add up to the right figure however they are divided.
    if not (tail.unplaced and terms.is_calendar):
        return True
    events = ledger.sum(round_out(span, HOUR)).tally.total + tail.tally.total
    return tail.unplaced < events * float(terms.target.allowed * MATERIAL)


def _counted_hours(layout: Layout, ledger: Ledger, find: FindBucket) -> Iterator[tuple[Span, Bucket | None]]:
    hourly = layout._replace(hours=[hour for run in layout.hours for hour in run.split(HOUR)])
    for piece, bucket in pieces(hourly, ledger, find, grouped=False):
        if not layout.is_excluded(piece):
            yield piece.within(layout.window), bucket


def _groups(ledger: Ledger, totals: WindowTotals, overall: Budget) -> Groups | None:
    if not totals.groups:
        return None
    groups = []
    for group, tally in sorted(totals.groups.items()):
        with suppress(SLIOutOfRange):
            if (error_ratio := tally.error_ratio()) is not None:
                labels = dict(zip(ledger.group_by, group, strict=False))
                groups.append(GroupFigures(labels, Budget(overall.target, error_ratio, overall.elapsed), None))
    groups.sort(key=lambda group: group.budget.remaining)
    return Groups(tuple(groups), len(groups), sum(not group.budget.met for group in groups))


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
