"""The one way from counts to figures and their verdict: in the status, reports, explanations and pages."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import reduce
from zoneinfo import ZoneInfo

from slo_operator.agreement import NO_AGREEMENT, Agreement, Hours, Match, match_of
from slo_operator.api.status import IncidentCause, IncidentChange, Reason, UpstreamIncident
from slo_operator.budget import Budget, Tally, Target
from slo_operator.counting.bucket import EMPTY, MAX_GROUPS, Bucket, Cause, DataQuality, merged
from slo_operator.indicators.composite import Combine
from slo_operator.kube.objects import Key
from slo_operator.ledger.past import Layout, Past
from slo_operator.maintenance import OFF_HOURS, Exclusion, Maintenance, exclusions, in_force, in_order, maintenance_of
from slo_operator.objective import Objective
from slo_operator.problems import Mistake, Problem, QueryUnparsable, SLIOutOfRange
from slo_operator.times import HOUR, Span, merge
from slo_operator.windows import RollingWindow

# Doubt matters if it could move the budget by half a point.
MATERIAL = Decimal("0.005")
ENOUGH_COVERAGE = 90
"""In percent."""
_TOO_MANY = (
    "TooManyGroups",
    f"There are more than {MAX_GROUPS:,} groups, so not all have figures of their own. The total counts every one. "
    "Group by labels with fewer values. History that was continued from another grouping has the same effect.",
)
_GROUP_PAIR = re.compile(r"([^=,]+)=((?:\\.|\\$|[^\\])*?)(?:,(?=[^=,\s]+=)|\Z)", re.DOTALL)
_UNLIKE = "UnlikeGroups", "Its parts were not grouped by the same labels, so the groups have no figures."


@dataclass(frozen=True, slots=True)
class Terms:
    """A span of time, and what it is judged by."""

    span: Span
    zone: ZoneInfo
    target: Target
    ledger_key: str | None = None
    exclusions: tuple[Exclusion, ...] = ()
    is_rolling: bool = False
    """Otherwise the budget is that of the whole span, also while some of it is still to come."""
    is_closed: bool = False
    """The ledger has a record of this very period."""
    parts: tuple[Terms, ...] = ()
    """Where the target or the ledger differs within the span, its stretches, each with its own."""
    agreement: Agreement = NO_AGREEMENT
    group: Match = ()
    """If there are any labels, only the groups that have them count."""

    @classmethod
    def of_window(cls, objective: Objective, windows: Sequence[Maintenance], now: int) -> Terms:
        span, is_rolling = objective.window.period(now), isinstance(objective.window, RollingWindow)
        maintenance, key = maintenance_of(objective, windows), objective.ledger_key
        found = exclusions(maintenance, span) if maintenance and key else ()
        return cls(span, objective.zone, objective.target, key, found, is_rolling, agreement=objective.agreement)

    def of_group(self, match: Match, past_of: Callable[[str | None], Past]) -> Terms:
        """Return those of the groups that have these labels, with nothing of any other group's.

        `past_of` finds a ledger's counts, which tell whether maintenance by other labels covers any of these groups.
        """
        labels = dict(match)

        def may_share_a_group(other: Match) -> bool:
            return all(labels.get(label, value) == value for label, value in other)

        def shares_a_group(other: Match) -> bool:
            both = dict(other) | labels
            return may_share_a_group(other) and (both == labels or past_of(self.ledger_key).has_group(match_of(both)))

        covered = set(filter(shares_a_group, {one.groups for one in self.exclusions}))
        targets = tuple(entry for entry in self.agreement.targets if may_share_a_group(entry[0]))
        return replace(
            self,
            target=self.agreement.target_of(labels) or self.target,
            exclusions=tuple(one for one in self.exclusions if one.groups in covered),
            parts=tuple(part.of_group(match, past_of) for part in self.parts),
            agreement=replace(self.agreement, targets=targets),
            group=match,
        )

    def with_agreement(self, agreement: Agreement) -> Terms:
        """Return them with this agreement, whose hours take the place of their own."""
        if agreement.hours == self.agreement.hours:
            return replace(self, agreement=agreement)
        maintenance = (one for one in self.exclusions if one.name != OFF_HOURS)
        off_hours = exclusions(in_force((), (), agreement.hours), self.span)
        return replace(self, agreement=agreement, exclusions=in_order((*maintenance, *off_hours)))

    @property
    def time_left_out(self) -> list[Span]:
        """The time in which no event counts. For a group, its own maintenance is part of it."""
        return merge(one.span for one in self.exclusions if set(one.groups) <= set(self.group))

    def lay_out(self, past: Past) -> Layout:
        return past.lay_out(self.span, self.exclusions, is_rolling=self.is_rolling)


@dataclass(frozen=True, slots=True)
class Reliability:
    best: Budget
    worst: Budget
    quality: DataQuality | None

    @property
    def is_doubtful(self) -> bool:
        return self.best is not self.worst and self.best.remaining - self.worst.remaining >= MATERIAL

    @property
    def is_undecided(self) -> bool:
        return self.is_doubtful and self.best.met != self.worst.met


@dataclass(frozen=True, slots=True)
class GroupFigures:
    labels: dict[str, str]
    budget: Budget
    burn_rate: float | None
    tally: Tally
    is_undecided: bool = False

    @property
    def is_missed(self) -> bool:
        return not (self.is_undecided or self.budget.met)

    @property
    def name(self) -> str:
        return group_name(self.labels)


@dataclass(frozen=True, slots=True)
class Groups:
    worst_first: tuple[GroupFigures, ...] = ()
    count: int | None = None
    violated: int | None = None
    fault: tuple[str, str] | None = None
    """The reason and message, when some groups have no figures."""
    undecided: int = 0

    @classmethod
    def of(cls, figures: Iterable[GroupFigures], fault: tuple[str, str] | None = None) -> Groups:
        each = tuple(sorted(figures, key=lambda group: group.budget.remaining))
        missed, undecided = sum(group.is_missed for group in each), sum(group.is_undecided for group in each)
        return cls(each, len(each), missed, _TOO_MANY if len(each) > MAX_GROUPS else fault, undecided)


@dataclass(frozen=True, slots=True)
class Excluded:
    seconds: int
    tally: Tally
    windows: tuple[str, ...]


Members = Mapping[Key, tuple[Decimal, "Figures"]]
"""SLOs, each with its weight."""


@dataclass(frozen=True, slots=True)
class Figures:
    terms: Terms
    budget: Budget
    through: int
    """Where the counts end."""
    tally: Tally | None = None
    """None where no events are counted, as is the reliability."""
    coverage: float | None = None
    groups: Groups | None = None
    excluded: Excluded | None = None
    reliability: Reliability | None = None
    recent_error_ratio: Decimal | None = None
    exhausts_at: int | None = None
    coverage_since_first_data: float | None = None
    parts: tuple[Figures, ...] = field(default=(), compare=False, repr=False)
    """The stretches that it is the sum of, if it is."""
    past: Past | None = field(default=None, compare=False, repr=False)
    last_hour: Bucket | None = field(default=None, compare=False, repr=False)
    members: Members = field(default_factory=dict, compare=False, repr=False)
    """A composite's own. Their weights add up to 1."""
    combine: Combine = Combine.WEIGHTED
    far_members: Members = field(default_factory=dict, compare=False, repr=False)
    """Those that it comes down to, each once however many ways lead to it, with what its errors count for."""

    @property
    def window(self) -> Span:
        return self.terms.span

    @property
    def sources(self) -> Collection[tuple[Decimal, Figures]]:
        """The figures that rest on data of their own, with their weights."""
        return self.far_members.values() or ((Decimal(1), self),)

    @property
    def is_sparse(self) -> bool:
        """Too little of the time since the first data has any for a budget that is left to be relied on."""
        return self.coverage_since_first_data is not None and 100 * self.coverage_since_first_data < ENOUGH_COVERAGE

    @property
    def layout(self) -> Layout:
        assert self.past, "only counted figures have pieces"
        return _counted_part(self.past, self.terms)

    @property
    def has_data(self) -> bool:
        return bool(self.tally and any(self.tally)) or bool(self.coverage and self.counted_seconds)

    @property
    def has_events(self) -> bool:
        """Those that maintenance takes out are among them."""
        return any(self.tally or ()) or bool(self.excluded and any(self.excluded.tally))

    @property
    def counted_seconds(self) -> int:
        return self.through - self.window.start - (self.excluded.seconds if self.excluded else 0)

    @property
    def expected_events(self) -> float:
        """Those of the whole span. A metricQuery has one in each second, and a composite one in all."""
        if self.tally is None:
            return 1 if self.members else self.window.seconds
        return self.tally.total / float(self.budget.elapsed)

    @property
    def allowed_bad(self) -> float:
        """The budget, in events."""
        return float(self.budget.target.allowed) * self.expected_events

    def spent(self, bad: float) -> float:
        """Return the share of the budget that so many bad events take."""
        return bad / self.allowed_bad if self.allowed_bad > 0 else 0

    @property
    def is_undecided(self) -> bool:
        """The samples can be read as meeting the target, and as missing it."""
        return bool(self.reliability and self.reliability.is_undecided)

    @property
    def judged_groups(self) -> Groups:
        """Those that have a say in the verdict."""
        return self.groups if self.groups and self.terms.agreement.judges_each else Groups()

    @property
    def is_missed(self) -> bool:
        return not (self.is_undecided or self.budget.met) or bool(self.judged_groups.violated)

    @property
    def may_be_missed(self) -> bool:
        """It is missed, or doubt or groups without figures leave that open."""
        return self.is_missed or self.is_undecided or bool(self.judged_groups.fault or self.judged_groups.undecided)

    @property
    def burn_rate(self) -> float | None:
        return None if self.recent_error_ratio is None else self.budget.target.burn_rate(self.recent_error_ratio)


def figures_of(past: Past, terms: Terms, *, with_burn_rates: bool = False) -> Figures:
    """Add up what is counted of the span. Raises SLIOutOfRange."""
    past = past.of_groups(terms.group) if terms.group else past
    ledger, layout = past.ledger, _counted_part(past, terms)
    has_groups = len(ledger.group_by) > len(terms.group)
    span, is_grouped = layout.span, has_groups and ledger.has_room(terms.span, ())
    counted, excluded, excluded_seconds = past.add_up(layout, grouped=is_grouped)
    if terms.agreement.hours:
        # An hour that could not be cut is left out whole. What of it lies inside the agreed hours is then a gap.
        excluded_seconds = sum(part.within(span).seconds for part in layout.excluded)
    last_hour = past.add_up(past.last_hour(), grouped=is_grouped)[0] if with_burn_rates else None
    seconds, to_come = span.seconds - excluded_seconds, Span(span.end, span.end if terms.is_rolling else terms.span.end)
    left = to_come.seconds - sum(part.within(to_come).seconds for part in layout.excluded)
    # The rest of a period is expected to bring events at the rate seen since the first data. Later gaps count as time
    # passed: a service that scales to zero will do so again.
    seen = (
        max(seconds - _before_the_first_data(past, layout), counted.covered) if counted.covered < seconds else seconds
    )
    elapsed = Decimal(seen) / (seen + left) if seen and left else Decimal(1)
    budget, reliability = assess(terms.target, counted.tally, counted.quality, elapsed)
    windows = {exclusion.name for exclusion in terms.exclusions if exclusion.span.overlaps(span)}
    by_group = counted if is_grouped else counted._replace(groups=None)
    return Figures(
        terms,
        budget,
        through=span.end,
        tally=counted.tally,
        coverage=min(1, counted.covered / seconds) if seconds else 1,
        coverage_since_first_data=min(1, counted.covered / seen) if seen else None,
        groups=_group_figures(ledger.group_by, by_group, last_hour or EMPTY, terms, elapsed) if has_groups else None,
        excluded=Excluded(excluded_seconds, excluded, tuple(sorted(windows - {OFF_HOURS}))) if windows else None,
        reliability=reliability,
        recent_error_ratio=last_hour and _recent_error_ratio(last_hour.tally),
        past=past,
        last_hour=last_hour and last_hour._replace(groups=None),
    )


def summed_figures(terms: Terms, parts: Sequence[Figures]) -> Figures:
    """Add up stretches that each have their own terms: the events add up, and so do the budgets."""
    counted = [(part, part.tally, part.reliability) for part in parts if part.tally and part.reliability]
    budget = _summed_budget(terms, [(part.budget, tally) for part, tally, _ in counted])
    best = _summed_budget(terms, [(own.best, tally) for _, tally, own in counted])
    worst = _summed_budget(terms, [(own.worst, tally) for _, tally, own in counted])
    excluded, seconds = [part.excluded for part in parts if part.excluded], sum(part.counted_seconds for part in parts)
    windows = tuple(sorted({name for one in excluded for name in one.windows}))
    return Figures(
        replace(terms, target=budget.target),
        budget,
        through=max(part.through for part in parts if part.through > part.window.start),
        tally=reduce(Tally.plus, (tally for _, tally, _ in counted)),
        coverage=sum((part.coverage or 0) * part.counted_seconds for part in parts) / max(1, seconds),
        groups=_summed_groups(terms, [part.groups for part in parts if part.has_data]),
        excluded=Excluded(
            sum(one.seconds for one in excluded), reduce(Tally.plus, (one.tally for one in excluded)), windows
        )
        if excluded
        else None,
        reliability=Reliability(best, worst, merged(own.quality for _, _, own in counted)),
        parts=tuple(parts),
    )


def composite_figures(terms: Terms, members: Members, combine: Combine = Combine.WEIGHTED) -> Figures:
    """Combine the members' figures. One without events has no errors."""
    excluded, through = None, min(figures.through for _, figures in members.values())
    if hours := terms.agreement.hours:
        known: dict[int, Figures] = {}
        members = {key: (share, _within(hours, figures, known)) for key, (share, figures) in members.items()}
        through = min(figures.through for _, figures in members.values())
        excluded = Excluded(sum(span.seconds for span in hours.outside(Span(terms.span.start, through))), Tally(), ())
    each = [figures for _, figures in members.values()]

    def ratios(value: Callable[[Figures], Decimal | None]) -> list[tuple[Decimal, Decimal]]:
        return [(share, value(figures) or Decimal(0)) for share, figures in members.values()]

    def combined(value: Callable[[Figures], Decimal | None]) -> Decimal | None:
        # Weights such as a third leave noise in the last digits, which must not tip a verdict.
        return round(combine.error_ratio(ratios(value)), 20) if any(value(one) is not None for one in each) else None

    def budget(of: Callable[[Figures], Budget]) -> Budget:
        error_ratio = combined(lambda figures: of(figures).error_ratio)
        projected = combined(lambda figures: of(figures).projected)
        return Budget(terms.target, error_ratio, projected / error_ratio if error_ratio and projected else Decimal(1))

    far: dict[Key, tuple[Decimal, Figures]] = {}
    factors = combine.factors(ratios(lambda figures: figures.budget.projected))
    for factor, (key, (_, member)) in zip(factors, members.items(), strict=True):
        for own, (share, figures) in (member.far_members or {key: (Decimal(1), member)}).items():
            far[own] = factor * share + far.get(own, (Decimal(0),))[0], figures
    reliability = None
    if counted := [figures.reliability for _, figures in far.values() if figures.reliability]:
        reliability = Reliability(
            budget(lambda figures: figures.reliability.best if figures.reliability else figures.budget),
            budget(lambda figures: figures.reliability.worst if figures.reliability else figures.budget),
            merged(member.quality for member in counted),
        )
    coverages = [figures.coverage for figures in each if figures.coverage is not None]
    return Figures(
        terms,
        budget(lambda figures: figures.budget),
        through,
        excluded=excluded,
        coverage=min(coverages) if len(coverages) == len(each) else None,
        coverage_since_first_data=min(
            (n for one in each if (n := one.coverage_since_first_data) is not None), default=None
        ),
        reliability=reliability,
        recent_error_ratio=combined(lambda figures: figures.recent_error_ratio),
        members=members,
        combine=combine,
        far_members=far,
    )


def _within(hours: Hours, figures: Figures, known: dict[int, Figures]) -> Figures:
    """Return a member's figures by its composite's hours too. `known` has those done, as many paths may lead to one."""
    terms, past = figures.terms, figures.past
    if terms.agreement.hours == hours or id(figures) in known:
        return known.get(id(figures), figures)
    if figures.members:
        members = {key: (share, _within(hours, own, known)) for key, (share, own) in figures.members.items()}
        found = composite_figures(terms, members, figures.combine)
    elif past:
        off = in_force((), (), hours)
        terms = replace(terms, exclusions=in_order((*terms.exclusions, *exclusions(off, terms.span))))
        past = replace(past, maintenance=(*past.maintenance, *off))
        found = figures_of(past, terms, with_burn_rates=figures.last_hour is not None)
    else:
        found = summed_figures(terms, [_within(hours, part, known) for part in figures.parts])
    return known.setdefault(id(figures), found)


def assess(target: Target, likely: Tally, quality: DataQuality | None, elapsed: Decimal) -> tuple[Budget, Reliability]:
    """Raises SLIOutOfRange for counts that no reading makes right."""
    if quality is None or quality.doubt is None:
        budget = Budget(target, likely.error_ratio(), elapsed)
        return budget, Reliability(budget, budget, quality)
    if quality.doubt.cause is Cause.OUT_OF_RANGE:
        raise SLIOutOfRange(
            "spec.indicator.timeSlices.query gave a value other than 0 and 1 in the window. "
            "Compare with bool, as in lag_seconds < bool 60."
        )
    bad, good = likely.bad, likely.total - likely.bad
    if bad + quality.more.bad >= 0 and good + quality.more.good >= 0:
        likely = Tally(max(0, bad), max(0, bad) + max(0, good))
    budget, best, worst = (
        Budget(target, tally.error_ratio(), elapsed) for tally in (likely, quality.best(likely), quality.worst(likely))
    )
    return budget, Reliability(best, worst, quality)


def group_name(labels: Mapping[str, str]) -> str:
    """As in `region=eu,route=/pay`. Commas are escaped, so that two groups never share a name."""
    values = (value.replace("\\", "\\\\").replace(",", "\\,") for value in labels.values())
    return ",".join(f"{label}={value}" for label, value in zip(labels, values, strict=True))


def group_named(name: str) -> Match:
    """Read what `group_name` writes. A comma that no label follows needs no escape. Raises ValueError."""
    pairs = _GROUP_PAIR.findall(name)
    if not pairs or ",".join(map("=".join, pairs)) != name or len(dict(pairs)) < len(pairs):
        raise ValueError(f"{name!r} names no group: write each label once, with its value, as in customer=acme")
    return match_of({label.strip(): re.sub(r"\\([\\,])", r"\1", value) for label, value in pairs})


def _summed_budget(terms: Terms, parts: Iterable[tuple[Budget, Tally]]) -> Budget:
    """Its target is the one that allows as many bad events as those of the parts do together."""
    if not (totals := [(budget, Decimal(tally.total)) for budget, tally in parts if tally.total > 0]):
        return Budget(terms.target, None)
    total, expected = sum(n for _, n in totals), sum(n / budget.elapsed for budget, n in totals)
    allowed = sum(budget.target.allowed * n / budget.elapsed for budget, n in totals) / expected
    bad = sum((budget.error_ratio or 0) * n for budget, n in totals)
    return Budget(Target(1 - round(Decimal(allowed), 12)), round(Decimal(bad / total), 12), Decimal(total / expected))


def _summed_groups(terms: Terms, parts: Sequence[Groups | None]) -> Groups | None:
    """There are none unless every part has all of its own, by the same labels."""
    whole = [groups for groups in parts if groups]
    if len(whole) < len(parts) or len({tuple(group.labels) for groups in whole for group in groups.worst_first}) > 1:
        return Groups(fault=_UNLIKE) if terms.agreement.judges_each and whole else None
    if fault := next((groups.fault for groups in whole if groups.fault), None):
        return Groups(fault=fault)
    alike: dict[str, list[GroupFigures]] = defaultdict(list)
    for group in (group for groups in whole for group in groups.worst_first):
        alike[group.name].append(group)
    summed = [
        GroupFigures(
            own[0].labels,
            _summed_budget(terms, [(one.budget, one.tally) for one in own]),
            None,
            reduce(Tally.plus, (one.tally for one in own)),
            any(one.is_undecided for one in own),
        )
        for own in alike.values()
    ]
    return Groups.of(summed)


def _counted_part(past: Past, terms: Terms) -> Layout:
    """The span ends at the first of its newest pieces that was not counted, as when maintenance has changed since."""
    layout = terms.lay_out(past)
    if lacking := next((piece for piece in layout.recent if piece not in past.recent), None):
        return past.lay_out(Span(terms.span.start, lacking.start), terms.exclusions)
    return layout


def _before_the_first_data(past: Past, layout: Layout) -> int:
    """Return the seconds that count and lie before it. The first piece's data is taken to be at its end."""
    first = layout.span.end
    for piece, bucket in past.buckets(layout):
        if bucket and bucket.covered and piece.start < first and not layout.is_excluded(piece):
            hour = past.ledger.first_data(piece) if piece.seconds > HOUR else None
            first = piece.end - bucket.covered if hour is None else hour + HOUR - int(past.ledger.covered.get(hour))
    before = Span(layout.span.start, max(layout.span.start, first))
    return before.seconds - sum(span.within(before).seconds for span in layout.excluded)


def _recent_error_ratio(tally: Tally) -> Decimal | None:
    """Nonsense in the last hour alone leaves the burn rate unknown."""
    try:
        return tally.error_ratio()
    except SLIOutOfRange:
        return None


def _out_of_range(labels: Mapping[str, str]) -> tuple[str, str]:
    return (
        "GroupOutOfRange",
        f"The group {group_name(labels)[:200]!r} has more errors or good events than its total. "
        "Check that both sides carry the groupBy labels.",
    )


def _group_figures(group_by: Sequence[str], counted: Bucket, recent: Bucket, terms: Terms, elapsed: Decimal) -> Groups:
    if counted.groups is None:
        return Groups(fault=_TOO_MANY)
    figures, fault = [], None
    for group, tally in sorted(counted.groups.items()):
        labels = dict(zip(group_by, group, strict=False))
        target, quality = terms.agreement.target_of(labels) or terms.target, counted.quality
        try:
            budget, reliability = assess(target, tally, quality and quality.of_groups([group]), elapsed)
        except SLIOutOfRange:
            fault = fault or _out_of_range(labels)
            if "" in group:
                # One side lacks a label, so its events are missing from every other group too.
                return Groups(fault=fault)
            continue
        if budget.error_ratio is not None:
            burning = _recent_error_ratio((recent.groups or {}).get(group, Tally()))
            burn_rate = None if burning is None else target.burn_rate(burning)
            figures.append(GroupFigures(labels, budget, burn_rate, tally, reliability.is_undecided))
    return Groups.of(figures, fault)


@dataclass(frozen=True, slots=True)
class Burn:
    """The burn that is going on."""

    is_fast: bool
    span: Span
    """From the first of its bad events to the last."""
    spent: float
    """The percentage of the budget."""
    causes: list[IncidentCause] | None = None
    changes: list[IncidentChange] | None = None
    upstream: list[UpstreamIncident] | None = None
    pace: tuple[Tally, int] | None = None
    """Some of its events with their seconds, where those tell its pace better than all since its start."""
    is_imminent: bool = False
    """The page's long range is not over its threshold yet, but at this pace it soon will be."""


@dataclass(frozen=True, slots=True)
class FiringAlert:
    is_fast: bool
    labels: tuple[tuple[str, str], ...]
    burn_rate: float


@dataclass(frozen=True, slots=True)
class BurnVerdict:
    """Which burn alerts fire by the counts of one evaluation."""

    at: int
    firing: tuple[FiringAlert, ...] = ()
    is_complete: bool = True
    """Whether an alert that is not among them should be silent."""
    looks_bad: bool = False
    """The last minutes burn as fast as a page needs, and have not brought one yet."""
    is_page_imminent: bool = False
    """The errors are real, so the raw series may raise the page without waiting for the next verdict."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """Messages hold no figure that drifts: a changed message is a write."""

    reason: Reason
    message: str
    at: int | None = None
    """When the data was read. None if it was not, and the last figures still stand."""
    figures: Figures | None = None
    progress: float | None = None
    is_blind: bool = False
    """The series have stopped, so the figures may be worse by now."""
    is_unparsable: bool = False
    burning: Burn | None = None
    burn_problem: Problem | None = None
    """What kept the burn from being judged. The figures stand all the same."""
    verdict: BurnVerdict | None = None
    alert_warnings: tuple[Mistake, ...] = ()
    scrape_interval: float | None = None
    """As measured, or 0 for samples that come often. None if that is not known."""

    @property
    def burns_in_doubt(self) -> bool:
        """Doubt about the window's budget does not hide a burn."""
        return self.reason is Reason.UNRELIABLE_DATA and self.burning is not None

    @classmethod
    def of_problem(cls, problem: Problem) -> Outcome:
        return cls(problem.reason, str(problem), is_unparsable=isinstance(problem, QueryUnparsable))


def judge(figures: Figures, at: int, blind_for: str | None = None) -> Outcome:
    """A spent budget is a violation even when the series have stopped. A budget that is left is then unknown."""
    budget = figures.budget
    if figures.is_missed:
        message = f"The error budget of the {budget.target} target is spent."
        if budget.met or figures.is_undecided:
            message = "A group has spent its error budget. See status.groups."
        return Outcome(Reason.TARGET_MISSED, message, at, figures, is_blind=bool(blind_for))
    if blind_for:
        message = f"The series have been missing for more than {blind_for}. If that is normal, raise spec.absentAfter."
        return Outcome(Reason.METRIC_ABSENT, message, at, figures)
    if figures.is_undecided:
        message = f"The samples can be read as meeting the {budget.target} target or as missing it. See DataReliable."
        return Outcome(Reason.UNRELIABLE_DATA, message, at, figures)
    if figures.may_be_missed:
        cause = "has no figures. See GroupsComplete" if figures.judged_groups.fault else "can be read both ways"
        return Outcome(Reason.UNRELIABLE_DATA, f"Each group is judged, and one {cause}.", at, figures)
    if budget.error_ratio is None:
        return Outcome(Reason.NO_TRAFFIC, "The series exist, but the window has no events.", at, figures)
    return Outcome(Reason.TARGET_MET, f"The {budget.target} target is met.", at, figures)
