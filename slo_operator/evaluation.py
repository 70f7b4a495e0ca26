"""The one evaluation behind the operator and the commands."""

import asyncio
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from slo_operator.alerts.thresholds import (
    ENOUGH_SAMPLES,
    Thresholds,
    measured_scrape_interval,
    slow_scrapes,
    thresholds_of,
    unrecorded_ranges,
)
from slo_operator.api.status import Reason
from slo_operator.backend import Backend, computed
from slo_operator.budget import Budget, error_ratio_of_sli
from slo_operator.counting.bucket import EMPTY
from slo_operator.counting.reader import BucketReader
from slo_operator.figures import (
    Burn,
    BurnVerdict,
    Figures,
    Outcome,
    Terms,
    composite_figures,
    figures_of,
    judge,
)
from slo_operator.incidents.burning import AlertMemory, burn_of_events, burn_of_members, burn_of_query
from slo_operator.incidents.cause_search import causes_of_burn
from slo_operator.indicators.composite import Composite
from slo_operator.indicators.metric_query import MetricQuery
from slo_operator.indicators.terms import TERM_LABEL, sum_by, tagged
from slo_operator.kube.objects import Key
from slo_operator.ledger.filling import LedgerFiller, TimeBudget
from slo_operator.ledger.past import SLICE, Past
from slo_operator.maintenance import Maintenance, exclusions, maintenance_of, selecting, spans_of
from slo_operator.objective import FindObjective, Objective, check_members, find_cycle, member_keys
from slo_operator.problems import AmbiguousResult, Problem, QueryFailed, QueryUnparsable, SLIOutOfRange
from slo_operator.promql.tokens import spell_label
from slo_operator.spending import exhaustion
from slo_operator.times import HOUR, Span, round_up

AT_ONCE = 4
DEFAULT_SCRAPE_INTERVAL = 30
_KNOWN = (Reason.TARGET_MET, Reason.TARGET_MISSED, Reason.NO_TRAFFIC, Reason.UNRELIABLE_DATA)


@dataclass(frozen=True)
class EvaluationContext:
    """What an SLO's figures depend on besides its spec and its data."""

    maintenance: Sequence[Maintenance] = ()
    """The windows that select it."""
    find_objective: FindObjective = field(default=lambda _: None)
    find_outcome: Callable[[Key], Outcome | None] = field(default=lambda _: None)
    thresholds: Thresholds | None = None
    """By default those of the usual scrape interval."""
    incident_start: int | None = None
    """Of the incident that the status shows."""
    memory: AlertMemory = field(default_factory=AlertMemory)


async def evaluate_objective(
    objective: Objective,
    backend: Backend,
    now: int,
    context: EvaluationContext,
    filler: LedgerFiller | None = None,
    budget: TimeBudget | None = None,
) -> Outcome:
    """Without the filler of an earlier evaluation, the whole window is read. A Problem becomes the outcome."""
    thresholds = context.thresholds or thresholds_of(objective, DEFAULT_SCRAPE_INTERVAL)
    evaluation = _Evaluation(objective, backend, now, context, thresholds)
    try:
        return await objective.indicator.by_source(
            lambda _: evaluation.of_events(filler or LedgerFiller(), budget or TimeBudget()),
            evaluation.of_query,
            evaluation.of_members,
        )
    except Problem as problem:
        return Outcome.of_problem(problem)


async def evaluate_all(
    objectives: Sequence[Objective],
    maintenance: Sequence[Maintenance],
    backend_of: Callable[[Objective], tuple[Backend, int]],
    on_progress: Callable[[Objective, float], None],
    *,
    with_causes: bool = False,
) -> list[Outcome]:
    """`backend_of` gives an SLO's backend and the time to evaluate it at. Composites wait for their members."""
    by_key = {objective.key: objective for objective in objectives}
    slots = asyncio.Semaphore(AT_ONCE)

    async def evaluate_one(objective: Objective) -> Outcome:
        members = () if find_cycle(objective, by_key.get) else member_keys(objective)
        outcomes = {key: await tasks[key] for key in members if key in by_key}
        context = EvaluationContext(selecting(maintenance, objective), by_key.get, outcomes.get)
        async with slots:
            budget = TimeBudget(on_progress=lambda share: on_progress(objective, share))
            try:
                backend, now = backend_of(objective)
            except Problem as problem:
                return Outcome.of_problem(problem)
            outcome = await evaluate_objective(objective, backend, now, context, budget=budget)
            if with_causes and (burn := outcome.burning):
                with suppress(Problem):
                    causes = await causes_of_burn(objective, backend, burn, DEFAULT_SCRAPE_INTERVAL)
                    outcome = replace(outcome, burning=replace(burn, causes=causes))
        on_progress(objective, 1)
        return outcome

    tasks = {key: asyncio.create_task(evaluate_one(objective)) for key, objective in by_key.items()}
    return [await tasks[objective.key] for objective in objectives]


@dataclass(frozen=True, slots=True)
class _Evaluation:
    objective: Objective
    backend: Backend
    now: int
    context: EvaluationContext
    thresholds: Thresholds

    async def of_events(self, filler: LedgerFiller, budget: TimeBudget) -> Outcome:
        objective, now, windows = self.objective, self.now, self.context.maintenance
        if not filler.recent.buckets:
            await _check_label_names(self.backend, objective.group_by, now)
        reader, terms = filler.reader(objective, self.backend, now), Terms.of_window(objective, windows, now)
        unread, start = (
            Past.at(filler.ledger, now, {}, maintenance_of(objective, windows)),
            min(terms.span.start, now - self.thresholds.longest),
        )
        past = await filler.catch_up(reader, unread, terms.lay_out(unread), start, budget, is_rolling=terms.is_rolling)
        if past is None:
            return Outcome(Reason.BACKFILLING, "The window's history is being read.", progress=filler.backfill.progress)

        figures = await computed(len(past.ledger.groups), lambda: figures_of(past, terms, with_burn_rates=True))
        last_hour, is_present = figures.last_hour or EMPTY, await self._is_present(past, reader)
        # A period that has just begun, or is all maintenance, cannot be expected to hold a sample.
        is_blank = figures.counted_seconds < SLICE and (not terms.is_rolling or bool(terms.exclusions))
        if not figures.has_data and not (is_present and is_blank):
            return Outcome(Reason.NO_DATA, "No series matches anywhere in the window. Check the selectors.", now)

        burn, verdict, problem = None, None, None
        try:
            burn, verdict = await burn_of_events(
                objective, self.thresholds, figures, reader, self.context.incident_start, self.context.memory
            )
        except Problem as failure:
            problem = failure
        pace = last_hour.tally, last_hour.covered
        if burn:
            pace = burn.pace or (past.since(burn.span.start), now - burn.span.start)
        figures = replace(figures, exhausts_at=exhaustion(figures, *pace))
        interval = await self._scrape_interval(past, reader)
        warnings = objective.grouping_warning, slow_scrapes(interval, self.thresholds)
        outcome = judge(figures, now, None if is_present else objective.spec.absent_after)
        return replace(
            _with_burn(outcome, burn, verdict, problem),
            alert_warnings=tuple(filter(None, warnings)),
            scrape_interval=interval,
        )

    async def of_query(self, indicator: MetricQuery) -> Outcome:
        objective, now, query, reach = self.objective, self.now, indicator.query, self.thresholds.longest_short
        terms = {"window": query.over(objective.window.seconds)}
        if query.has_window:
            terms |= {"hour": query.over(HOUR), "lately": query.over(reach)}
        if presence := indicator.presence(objective.absent_after):
            terms["present"] = presence
        values: dict[str, list[float]] = {term: [] for term in terms}
        for series in await self.backend.instant(tagged(terms) if len(terms) > 1 else terms["window"], now):
            values.setdefault(series.labels.get(TERM_LABEL, "window"), []).append(series.value)
        if len(values["window"]) > 1:
            raise AmbiguousResult(
                "spec.metricQuery gave several series: aggregate them to one, as in avg(...) or sum(...)."
            )
        if not values["window"] or math.isnan(values["window"][0]):
            return Outcome(Reason.NO_DATA, "spec.metricQuery gave nothing, or NaN.", now)

        recent = None
        if len(last_hour := values.get("hour", [])) == 1 and not math.isnan(last_hour[0]):
            with suppress(SLIOutOfRange):
                recent = error_ratio_of_sli(last_hour[0])
        window = Terms(Span(now - objective.window.seconds, now), objective.zone, objective.target, is_rolling=True)
        budget = Budget(objective.target, error_ratio_of_sli(values["window"][0]))
        figures, burn, verdict, problem = Figures(window, budget, now, recent_error_ratio=recent), None, None, None
        if query.has_window:
            lately = max((min(1 - sli, 1) for sli in values["lately"] if sli <= 1), default=0)
            figures, known_start = (
                replace(figures, past=Past.of_ratios({reach: lately}, now)),
                self.context.incident_start,
            )
            try:
                burn, verdict, figures = await burn_of_query(
                    objective, self.thresholds, figures, indicator, self.backend, known_start
                )
            except Problem as failure:
                problem = failure
        outcome = judge(figures, now, objective.spec.absent_after if presence and not values["present"] else None)
        return _with_burn(outcome, burn, verdict, problem)

    async def of_members(self, composite: Composite) -> Outcome:
        objective, context, now = self.objective, self.context, self.now
        check_members(objective, context.find_objective)
        outcomes = {key: own for key in composite.weights if (own := context.find_outcome(key))}
        members = {
            key: (share, own.figures)
            for key, share in composite.shares.items()
            if (own := outcomes.get(key)) and own.figures and own.reason in _KNOWN
        }
        if unknown := [key for key in composite.weights if key not in members]:
            return _members_unknown(objective, unknown, now)
        figures = composite_figures(Terms.of_window(objective, (), now), members, composite.combine)
        blind = [key for key, own in outcomes.items() if own.is_blind]
        if blind and (figures.budget.met or figures.is_undecided):
            # A member whose series have stopped is surely violated, but by how much is not known.
            return _members_unknown(objective, blind, now)

        burn, verdict = burn_of_members(
            objective, figures, self.thresholds, outcomes.values(), context.incident_start, now
        )
        if spans_of(exclusions(maintenance_of(objective, context.maintenance), Span(now - 1, now))):
            burn, verdict = None, BurnVerdict(now)
        problem = next((own.burn_problem for own in outcomes.values() if own.burn_problem), None)
        warning = unrecorded_ranges(objective, context.find_objective, self.thresholds.scrape_interval)
        warnings = (warning,) if warning else ()
        outcome = replace(judge(figures, now), is_blind=bool(blind), alert_warnings=warnings)
        return _with_burn(outcome, burn, verdict, problem)

    async def _is_present(self, past: Past, reader: BucketReader) -> bool:
        since = self.now - self.objective.absent_after
        if any(bucket.covered and span.start >= since for span, bucket in past.recent.items()):
            return True
        # Outside its hours a service may well be off.
        if (agreed := self.objective.agreement.hours) and agreed.outside(Span(int(since), self.now)):
            return True
        hours = Span(round_up(since, HOUR), past.closed.hours)
        if hours.seconds > 0 and any(past.ledger.covered.read(hours)):
            return True
        return bool(await self.backend.instant(reader.indicator.presence(self.objective.absent_after), self.now))

    async def _scrape_interval(self, past: Past, reader: BucketReader) -> float | None:
        """Ask once an hour, and only if the last one had few samples for so many series."""
        memory, hour = self.context.memory, past.closed.hours
        if memory.scrapes_checked != hour:
            memory.scrapes_checked = hour
            if past.ledger.samples.get(hour - HOUR) >= max(1, reader.profile.recent_series) * ENOUGH_SAMPLES:
                memory.scrape_interval = 0
            else:
                # The figures must not fail for this.
                with suppress(Problem):
                    memory.scrape_interval = await measured_scrape_interval(reader.indicator, self.backend, self.now)
        return memory.scrape_interval


def _with_burn(outcome: Outcome, burn: Burn | None, verdict: BurnVerdict | None, problem: Problem | None) -> Outcome:
    """Series that have stopped are no sign of calm, so they give no verdict."""
    is_blind = outcome.reason is Reason.METRIC_ABSENT or (outcome.is_blind and not burn)
    return replace(outcome, burning=burn, verdict=None if is_blind else verdict, burn_problem=problem)


def _members_unknown(composite: Objective, members: list[Key], now: int) -> Outcome:
    named = ", ".join(key.seen_from(composite.metadata.namespace) for key in members)
    return Outcome(Reason.MEMBER_UNKNOWN, f"These members are missing or unknown: {named}.", now)


async def _check_label_names(backend: Backend, labels: tuple[str, ...], now: int) -> None:
    """Counting groups series itself, and would not notice that the backend cannot parse the SLO's rules."""
    if quoted := [label for label in labels if spell_label(label) != label]:
        try:
            await backend.instant(sum_by(quoted, "vector(0)"), now)
        except QueryFailed:
            message = f"spec.groupBy: {quoted[0]} needs a backend that takes quoted names, as Prometheus 3 does."
            raise QueryUnparsable(message) from None
