"""Finds the mistakes that only the data shows: in each selector, then in the last day's figures and the retention."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from slo_operator.alerts.thresholds import slow_scrapes, thresholds_of
from slo_operator.api.status import Reason
from slo_operator.backend import Backend
from slo_operator.counting.reader import BucketReader
from slo_operator.evaluation import AT_ONCE, DEFAULT_SCRAPE_INTERVAL, EvaluationContext, evaluate_objective
from slo_operator.figures import Figures
from slo_operator.incidents.lag import find_lag
from slo_operator.manifests.documents import Located
from slo_operator.manifests.sources import Finding, Severity
from slo_operator.objective import Objective
from slo_operator.problems import BackendUnavailable, FieldPath, Mistake, Problem, QueryFailed, UnknownDatasource
from slo_operator.promql import Matcher, PromQLError, Selector, Template, spell_label
from slo_operator.status import describe_reliability
from slo_operator.times import DAY, HOUR, format_duration
from slo_operator.windows import RollingWindow

_QUERY_FIELDS = ("total", "errors", "good", "metric", "query")
_MAX_LISTED_VALUES = 10
# A counter falls when its process restarts. Something that falls this often in an hour is no counter.
_FALLS_OF_A_GAUGE = 16
# With fewer bad events than this in a whole budget, chance decides whether the target is met.
SMALLEST_USEFUL_BUDGET = 10


@dataclass(frozen=True)
class Use:
    path: FieldPath
    selector: Selector
    is_counter: bool = False
    may_be_empty: bool = False
    """An error series is often created by the first error."""


def _field_of(objective: Objective) -> FieldPath:
    indicator = objective.spec.indicator
    return ("spec", "indicator", *indicator.to_wire()) if indicator else ("spec", "metricQuery")


def _uses_of(objective: Objective) -> list[Use]:
    path, spec, indicator = _field_of(objective), objective.spec, objective.indicator
    written = spec.indicator.chosen.to_wire() if spec.indicator else {}
    if named := indicator.selectors_by_field:
        return [Use((*path, name), one, name != "histogram", name == "errors") for name, one in named.items()]
    texts = {(*path, name): written[name] for name in _QUERY_FIELDS if name in written} or {path: spec.metric_query}
    uses = []
    for field, text in texts.items():
        # MetricsQL has no selectors that we can see.
        with suppress(PromQLError):
            selectors = dict.fromkeys(Template.parse(text).selectors())
            may_be_empty = field[-1] == "errors" or len(selectors) > 1
            uses += [Use(field, selector, may_be_empty=may_be_empty) for selector in selectors if selector.name]
    return uses


class Inspectable(Backend, Protocol):
    """A backend that tells of itself. The methods answer None where the backend does not tell."""

    async def retention(self) -> float | None: ...

    async def metric_type(self, name: str) -> str | None: ...


async def examine(
    slos: Sequence[Located[Objective]], backend_of: Callable[[Objective], tuple[Inspectable, int]]
) -> list[Finding]:
    """Return the mistakes, the warnings, and the SLOs that could not be checked."""
    findings, slots = [], asyncio.Semaphore(AT_ONCE)

    async def examine_one(slo: Located[Objective]) -> None:
        try:
            async with slots:
                async for found in Examination(slo, *backend_of(slo.value)).findings():
                    findings.append(found)
        except UnknownDatasource as problem:
            findings.append(slo.finding(Mistake(("spec", "datasource"), str(problem).partition(": ")[2])))
        except QueryFailed as problem:
            findings.append(slo.finding(Mistake(_field_of(slo.value), str(problem))))
        except Problem as problem:
            findings.append(slo.finding(Mistake((), str(problem)), Severity.UNCHECKED))

    await asyncio.gather(*map(examine_one, slos))
    return sorted(findings)


@dataclass(frozen=True)
class Examination:
    slo: Located[Objective]
    backend: Inspectable
    now: int

    @property
    def objective(self) -> Objective:
        return self.slo.value

    @property
    def _lookback(self) -> float:
        return max(HOUR, self.objective.absent_after)

    def _finding(self, path: FieldPath, message: str, is_warning: bool = False) -> Finding:
        return self.slo.finding(Mistake(path, message), Severity.WARNING if is_warning else Severity.MISTAKE)

    async def findings(self) -> AsyncIterator[Finding]:
        """Raises a Problem if the backend cannot be asked."""
        if self.objective.indicator.members:
            return
        is_sound = True
        for use in _uses_of(self.objective):
            found = await self._unmatched(use)
            if found is None and use.is_counter:
                found = await self._gauge(use)
            if found:
                is_sound &= found.severity is Severity.WARNING
                yield found
        if is_sound:
            async for found in self._of_the_last_day():
                yield found
        if found := await self._of_retention():
            yield found

    async def _unmatched(self, use: Use) -> Finding | None:
        selector = use.selector
        if await self._values(selector) or (use.may_be_empty and await self._values(selector, seconds=DAY)):
            return None
        nothing = f"{selector} matches nothing in the last {format_duration(self._lookback)}"
        narrowed = Selector(selector.name, ())
        if not await self._values(narrowed):
            return self._finding(use.path, f"{nothing}: there is no metric {selector.name}", use.may_be_empty)
        for matcher in selector.matchers:
            if not await self._values(narrowed.where(matcher)):
                return await self._blame(use, narrowed, matcher, nothing)
            narrowed = narrowed.where(matcher)
        return None

    async def _gauge(self, use: Use) -> Finding | None:
        fell = f"({use.selector} < bool {use.selector} offset 1m)[{format_duration(HOUR)}:1m]"
        falls = f"quantile(0.5, sum_over_time({fell})) >= {_FALLS_OF_A_GAUGE}"
        if await self.backend.instant(falls, self.now):
            sign = "goes up and down, so it is a gauge"
        elif await self.backend.metric_type(use.selector.name) == "gauge":
            sign = "is declared as a gauge"
        else:
            return None
        return self._finding(
            use.path, f"{use.selector.name} {sign}, not a counter: use boolGauge, timeSlices or expression"
        )

    async def _blame(self, use: Use, others: Selector, matcher: Matcher, nothing: str) -> Finding:
        values = sorted(filter(None, await self._values(others, matcher.name)))
        if not values:
            # Some conventions give a label to errors only, and select them by its presence.
            is_warning = use.may_be_empty and matcher.value in ("", ".+")
            return self._finding(use.path, f"{nothing}: {matcher} is at fault, as no series has that label", is_warning)
        listed = ", ".join(map(repr, values[:_MAX_LISTED_VALUES]))
        if len(values) > _MAX_LISTED_VALUES:
            listed += ", ..."
        excuse = " That is fine if there have been no errors." if use.may_be_empty else ""
        return self._finding(
            use.path, f"{nothing}: {matcher} is at fault. The values are {listed}.{excuse}", use.may_be_empty
        )

    async def _values(self, selector: Selector, label: str = "__name__", seconds: float = 0) -> list[str]:
        series = f"last_over_time({selector}[{format_duration(max(seconds, self._lookback))}])"
        return [
            found.labels.get(label, "")
            for found in await self.backend.instant(f"count by ({spell_label(label)}) ({series})", self.now)
        ]

    async def _of_the_last_day(self) -> AsyncIterator[Finding]:
        objective, field = self.objective, _field_of(self.objective)
        recent = replace(objective, window=RollingWindow(min(DAY, objective.window.seconds)))
        outcome = await evaluate_objective(recent, self.backend, self.now, EvaluationContext())
        if outcome.reason in (Reason.BACKEND_UNAVAILABLE, Reason.BACKEND_UNAUTHORIZED):
            raise BackendUnavailable(outcome.message)
        if outcome.figures is None:
            yield self.slo.finding(_placed(field, outcome.message))
            return
        if (reliability := outcome.figures.reliability) and reliability.is_doubtful:
            yield self._finding(field, ": ".join(describe_reliability(reliability)), is_warning=True)
        thresholds, events = thresholds_of(objective, DEFAULT_SCRAPE_INTERVAL), objective.indicator.events
        if warning := slow_scrapes(outcome.scrape_interval, thresholds):
            yield self.slo.finding(warning, Severity.WARNING)
        if events and (lag := await find_lag(BucketReader(self.backend, events, (), self.now))):
            message = (
                f"is counted up to {format_duration(lag.seconds)} after total, so events under way look bad. The "
                "operator waits for them, but the rules alone would page: count both sides as an event ends"
            )
            yield self._finding((*field, "good"), message, is_warning=True)
        if outcome.figures.groups and outcome.figures.groups.fault:
            yield self._finding(("spec", "groupBy"), outcome.figures.groups.fault[1])
        for label in _labels_without_values(outcome.figures):
            yield self._finding(("spec", "groupBy"), f"no series has the label {label}: check its name")
        if found := self._of_traffic(outcome.figures):
            yield found

    def _of_traffic(self, figures: Figures) -> Finding | None:
        if figures.tally is None or not figures.coverage:
            return None
        target = self.objective.target
        events = figures.tally.total / (figures.window.seconds * figures.coverage) * self.objective.window.seconds
        allowed = events * float(target.allowed)
        if allowed >= SMALLEST_USEFUL_BUDGET:
            return None
        message = (
            f"traffic is too thin for {target}: about {events:,.0f} events in a window allow only {allowed:.2g} bad "
            "ones. Lower the target or lengthen the window, and set alerting.minEvents"
        )
        return self._finding(("spec", "target"), message, is_warning=True)

    async def _of_retention(self) -> Finding | None:
        retention = await self.backend.retention()
        if retention is None or retention >= self.objective.window.seconds:
            return None
        has_ledger = self.objective.ledger_key is not None
        effect = (
            "coverage stays below 100 until the operator's ledger has filled the window"
            if has_ledger
            else "metricQuery would silently cover less. Use an indicator, which has a ledger, or shorten the window"
        )
        message = f"is longer than the backend's retention of {format_duration(retention)}: {effect}"
        return self._finding(("spec", "window"), message, is_warning=has_ledger)


def _placed(field: FieldPath, message: str) -> Mistake:
    """Some messages name their field themselves."""
    named, colon, rest = message.partition(": ")
    return (
        Mistake(tuple(named.split(".")), rest)
        if colon and named.startswith("spec.") and " " not in named
        else Mistake(field, message)
    )


def _labels_without_values(figures: Figures) -> list[str]:
    groups = figures.groups.worst_first if figures.groups else ()
    return [label for label in (groups[0].labels if groups else ()) if not any(group.labels[label] for group in groups)]
