"""The one way from counts to figures and their verdict: in the status, reports, explanations and pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import reduce
from zoneinfo import ZoneInfo

from slo_operator.api.status import IncidentCause, IncidentChange, Reason, UpstreamIncident
from slo_operator.budget import Budget, Tally, Target
from slo_operator.counting.bucket import EMPTY, MAX_GROUPS, Bucket, Cause, DataQuality, Group, merged
from slo_operator.ledger.past import Layout, Past, spans_of
from slo_operator.maintenance import Exclusion, Maintenance, exclusions
from slo_operator.objective import Objective
from slo_operator.problems import Mistake, Problem, QueryUnparsable, SLIOutOfRange
from slo_operator.times import HOUR, Span
from slo_operator.windows import RollingWindow

# Doubt matters if it could move the budget by half a point.
MATERIAL = Decimal("0.005")
ENOUGH_COVERAGE = 90
"""In percent."""
_TOO_MANY = (
    "TooManyGroups",
    f"There are more than {MAX_GROUPS} groups, so not all have figures of their own. The total counts every one. "
    "Group by labels with fewer values. History that was continued from another grouping has the same effect.",
)
_OUT_OF_RANGE = (
    "GroupOutOfRange",
    "A group has more errors or good events than its total. Check that both sides carry the groupBy labels.",
)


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

    @classmethod
    def of_window(cls, objective: Objective, maintenance: Sequence[Maintenance], now: int) -> Terms:
        span, is_rolling = objective.window.period(now), isinstance(objective.window, RollingWindow)
        found = tuple(exclusions(maintenance, span)) if maintenance and objective.ledger_key else ()
        return cls(span, objective.zone, objective.target, objective.ledger_key, found, is_rolling)

    def lay_out(self, past: Past) -> Layout:
        return past.lay_out(self.span, spans_of(self.exclusions), is_rolling=self.is_rolling)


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


@dataclass(frozen=True, slots=True)
class Excluded:
    seconds: int
    tally: Tally
    windows: tuple[str, ...]


Members = Mapping[str, tuple[Decimal, "Figures"]]
"""SLOs by name, with weights that add up to 1."""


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
    members: Members = field(default_factory=dict, compare=False, repr=False)
    """A composite's own."""
    far_members: Members = field(default_factory=dict, compare=False, repr=False)
    """Those that it comes down to, each once however many ways lead to it."""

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
    def burn_rate(self) -> float | None:
        return None if self.recent_error_ratio is None else self.budget.target.burn_rate(self.recent_error_ratio)


def figures_of(past: Past, terms: Terms, last_hour: Bucket | None = None) -> Figures:
    """Add up what is counted of the span. `last_hour` gives the burn rates. Raises SLIOutOfRange."""
    ledger, layout = past.ledger, _counted_part(past, terms)
    span, is_grouped = layout.span, bool(ledger.group_by) and ledger.has_room(terms.span, ())
    counted, excluded, excluded_seconds = past.add_up(layout, grouped=is_grouped)
    seconds, left = span.seconds - excluded_seconds, 0 if terms.is_rolling else terms.span.end - span.end
    # The rest of a period is expected to bring events at the rate seen since the first data. Later gaps count as time
    # passed: a service that scales to zero will do so again.
    seen = (
        max(seconds - _before_the_first_data(past, layout), counted.covered) if counted.covered < seconds else seconds
    )
    elapsed = Decimal(seen) / (seen + left) if seen and left else Decimal(1)
    budget, reliability = assess(terms.target, counted.tally, counted.quality, elapsed)
    windows = tuple(sorted({exclusion.name for exclusion in terms.exclusions if exclusion.span.overlaps(span)}))
    groups, recent = counted.groups if is_grouped else None, (last_hour or EMPTY).groups or {}
    return Figures(
        terms,
        budget,
        through=span.end,
        tally=counted.tally,
        coverage=min(1, counted.covered / seconds) if seconds else 1,
        coverage_since_first_data=min(1, counted.covered / seen) if seen else None,
        groups=_group_figures(ledger.group_by, groups, recent, budget) if ledger.group_by else None,
        excluded=Excluded(excluded_seconds, excluded, windows) if windows else None,
        reliability=reliability,
        recent_error_ratio=last_hour and _recent_error_ratio(last_hour.tally),
        past=past,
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


def last_hour_of(past: Past) -> Bucket:
    return past.add_up(past.last_hour())[0]


def composite_figures(terms: Terms, members: Members) -> Figures:
    """Return the weighted mean. A member without events has no errors."""
    each = [figures for _, figures in members.values()]

    def mean(value: Callable[[Figures], Decimal | None]) -> Decimal | None:
        found = [(weight, value(figures)) for weight, figures in members.values()]
        known = [weight * own for weight, own in found if own is not None]
        # Weights such as a third leave noise in the last digits, which must not tip a verdict.
        return round(sum(known, Decimal(0)), 20) if known else None

    def budget(of: Callable[[Figures], Budget]) -> Budget:
        error_ratio = mean(lambda figures: of(figures).error_ratio)
        projected = mean(lambda figures: (of(figures).error_ratio or 0) * of(figures).elapsed)
        return Budget(terms.target, error_ratio, projected / error_ratio if error_ratio and projected else Decimal(1))

    far: dict[str, tuple[Decimal, Figures]] = {}
    for name, (weight, member) in members.items():
        for own, (share, figures) in (member.far_members or {name: (Decimal(1), member)}).items():
            far[own] = weight * share + far.get(own, (Decimal(0),))[0], figures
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
        min(figures.through for figures in each),
        coverage=min(coverages) if len(coverages) == len(each) else None,
        coverage_since_first_data=min(
            (n for one in each if (n := one.coverage_since_first_data) is not None), default=None
        ),
        reliability=reliability,
        recent_error_ratio=mean(lambda figures: figures.recent_error_ratio),
        members=members,
        far_members=far,
    )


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
        return None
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
        )
        for own in alike.values()
    ]
    summed.sort(key=lambda group: group.budget.remaining)
    return Groups(tuple(summed), len(summed), sum(not group.budget.met for group in summed))


def _counted_part(past: Past, terms: Terms) -> Layout:
    """The span ends at the first of its newest pieces that was not counted, as when maintenance has changed since."""
    layout = terms.lay_out(past)
    if lacking := next((piece for piece in layout.recent if piece not in past.recent), None):
        return past.lay_out(Span(terms.span.start, lacking.start), spans_of(terms.exclusions))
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


def _group_figures(
    group_by: Sequence[str], tallies: Mapping[Group, Tally] | None, recent: Mapping[Group, Tally], overall: Budget
) -> Groups:
    if tallies is None:
        return Groups(fault=_TOO_MANY)
    figures, fault = [], None
    for group, tally in sorted(tallies.items()):
        try:
            error_ratio = tally.error_ratio()
        except SLIOutOfRange:
            if "" in group:
                # One side lacks a label, so its events are missing from every other group too.
                return Groups(fault=_OUT_OF_RANGE)
            fault = _OUT_OF_RANGE
            continue
        if error_ratio is not None:
            burning = _recent_error_ratio(recent.get(group, Tally()))
            burn_rate = None if burning is None else overall.target.burn_rate(burning)
            labels = dict(zip(group_by, group, strict=False))
            figures.append(GroupFigures(labels, Budget(overall.target, error_ratio, overall.elapsed), burn_rate, tally))
    figures.sort(key=lambda group: group.budget.remaining)
    violated = sum(not group.budget.met for group in figures)
    return Groups(
        tuple(figures[:MAX_GROUPS]), len(figures), violated, _TOO_MANY if len(figures) > MAX_GROUPS else fault
    )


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
    if not budget.met and not figures.is_undecided:
        message = f"The error budget of the {budget.target} target is spent."
        return Outcome(Reason.TARGET_MISSED, message, at, figures, is_blind=bool(blind_for))
    if blind_for:
        message = f"The series have been missing for more than {blind_for}. If that is normal, raise spec.absentAfter."
        return Outcome(Reason.METRIC_ABSENT, message, at, figures)
    if figures.is_undecided:
        message = f"The samples can be read as meeting the {budget.target} target or as missing it. See DataReliable."
        return Outcome(Reason.UNRELIABLE_DATA, message, at, figures)
    if budget.error_ratio is None:
        return Outcome(Reason.NO_TRAFFIC, "The series exist, but the window has no events.", at, figures)
    return Outcome(Reason.TARGET_MET, f"The {budget.target} target is met.", at, figures)
