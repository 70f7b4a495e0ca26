"""Finds the mistakes that only the data shows."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from slo_operator.alerts.checks import slow_scrapes
from slo_operator.alerts.thresholds import thresholds_of
from slo_operator.api.durations import DAY, HOUR, format_duration
from slo_operator.api.status import Reason
from slo_operator.backend import Backend
from slo_operator.conditions import describe_reliability
from slo_operator.evaluate import EvaluationContext, evaluate_objective
from slo_operator.figures import Figures
from slo_operator.incidents.burning import DEFAULT_ALERTING
from slo_operator.objective import Objective
from slo_operator.problems import BackendUnavailable, FieldPath, Mistake
from slo_operator.promql import Matcher, PromQLError, Selector, Template, spell_label
from slo_operator.windows import RollingWindow

# Checks each selector of an SLO against the series that exist.

_QUERY_FIELDS = ("total", "errors", "good", "metric", "query")
_MAX_LISTED_VALUES = 10
# A counter falls when its process restarts. Something that falls this often in an hour is no counter.
_FALLS_OF_A_GAUGE = 16


@dataclass(frozen=True)
class Diagnosis:
    mistake: Mistake
    is_warning: bool = False


@dataclass(frozen=True)
class Use:
    path: FieldPath
    selector: Selector
    is_counter: bool = False
    may_be_empty: bool = False
    """An error series is often created by the first error."""

    def diagnosis(self, message: str, is_warning: bool = False) -> Diagnosis:
        return Diagnosis(Mistake(self.path, message), is_warning)


def field_of(objective: Objective) -> FieldPath:
    indicator = objective.spec.indicator
    return ("spec", "indicator", *indicator.to_wire()) if indicator else ("spec", "metricQuery")


def uses_of(objective: Objective) -> list[Use]:
    path, spec, indicator = field_of(objective), objective.spec, objective.indicator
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


@dataclass(frozen=True)
class SelectorChecks:
    backend: Backend
    now: int
    seconds: float

    async def unmatched(self, use: Use) -> Diagnosis | None:
        selector = use.selector
        if await self._values(selector) or (use.may_be_empty and await self._values(selector, seconds=DAY)):
            return None
        nothing = f"{selector} matches nothing in the last {format_duration(self.seconds)}"
        narrowed = Selector(selector.name, ())
        if not await self._values(narrowed):
            return use.diagnosis(f"{nothing}: there is no metric {selector.name}", use.may_be_empty)
        for matcher in selector.matchers:
            if not await self._values(narrowed.where(matcher)):
                return await self._blame(use, narrowed, matcher, nothing)
            narrowed = narrowed.where(matcher)
        return None

    async def gauge(self, use: Use, declared_type: str | None) -> Diagnosis | None:
        fell = f"({use.selector} < bool {use.selector} offset 1m)[{format_duration(HOUR)}:1m]"
        falls = f"quantile(0.5, sum_over_time({fell})) >= {_FALLS_OF_A_GAUGE}"
        if await self.backend.instant(falls, self.now):
            sign = "goes up and down, so it is a gauge"
        elif declared_type == "gauge":
            sign = "is declared as a gauge"
        else:
            return None
        return use.diagnosis(f"{use.selector.name} {sign}, not a counter: use boolGauge, timeSlices or expression")

    async def _blame(self, use: Use, others: Selector, matcher: Matcher, nothing: str) -> Diagnosis:
        values = sorted(filter(None, await self._values(others, matcher.name)))
        if not values:
            # Some conventions give a label to errors only, and select them by its presence.
            is_warning = use.may_be_empty and matcher.value in ("", ".+")
            return use.diagnosis(f"{nothing}: {matcher} is at fault, as no series has that label", is_warning)
        listed = ", ".join(map(repr, values[:_MAX_LISTED_VALUES])) + ", ..." * (len(values) > _MAX_LISTED_VALUES)
        excuse = " That is fine if there have been no errors." if use.may_be_empty else ""
        return use.diagnosis(f"{nothing}: {matcher} is at fault. The values are {listed}.{excuse}", use.may_be_empty)

    async def _values(self, selector: Selector, label: str = "__name__", seconds: float = 0) -> list[str]:
        series = f"last_over_time({selector}[{format_duration(max(seconds, self.seconds))}])"
        return [
            found.labels.get(label, "")
            for found in await self.backend.instant(f"count by ({spell_label(label)}) ({series})", self.now)
        ]


# With fewer bad events than this in a whole budget, chance decides whether the target is met.
SMALLEST_USEFUL_BUDGET = 10


class Inspectable(Backend, Protocol):
    """Both answer None where the backend does not tell."""

    async def retention(self) -> float | None: ...

    async def metric_type(self, name: str) -> str | None: ...


@dataclass(frozen=True)
class Examination:
    objective: Objective
    backend: Inspectable
    now: int

    async def diagnoses(self) -> AsyncIterator[Diagnosis]:
        """Raises a Problem if the backend cannot be asked."""
        if self.objective.indicator.members:
            return
        checks = SelectorChecks(self.backend, self.now, max(HOUR, self.objective.absent_after))
        is_sound = True
        for use in uses_of(self.objective):
            found = await checks.unmatched(use)
            if found is None and use.is_counter:
                found = await checks.gauge(use, await self.backend.metric_type(use.selector.name))
            if found:
                is_sound &= found.is_warning
                yield found
        if is_sound:
            async for found in self._of_the_last_day():
                yield found
        if found := await self._of_retention():
            yield found

    async def _of_the_last_day(self) -> AsyncIterator[Diagnosis]:
        objective, field = self.objective, field_of(self.objective)
        recent = replace(objective, window=RollingWindow(min(DAY, objective.window.seconds)))
        outcome = await evaluate_objective(recent, self.backend, self.now, EvaluationContext())
        if outcome.reason in (Reason.BACKEND_UNAVAILABLE, Reason.BACKEND_UNAUTHORIZED):
            raise BackendUnavailable(outcome.message)
        if outcome.figures is None:
            yield Diagnosis(_placed(field, outcome.message))
            return
        if (reliability := outcome.figures.reliability) and reliability.is_doubtful:
            yield Diagnosis(Mistake(field, ": ".join(describe_reliability(reliability))), is_warning=True)
        thresholds, events = thresholds_of(objective, DEFAULT_ALERTING.scrape_interval), objective.indicator.events
        if events and (warning := await slow_scrapes(events, thresholds, self.backend, self.now)):
            yield Diagnosis(warning, is_warning=True)
        if outcome.figures.groups and outcome.figures.groups.fault:
            yield Diagnosis(Mistake(("spec", "groupBy"), outcome.figures.groups.fault[1]))
        for label in _labels_without_values(outcome.figures):
            yield Diagnosis(Mistake(("spec", "groupBy"), f"no series has the label {label}: check its name"))
        if found := self._of_traffic(outcome.figures):
            yield found

    def _of_traffic(self, figures: Figures) -> Diagnosis | None:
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
        return Diagnosis(Mistake(("spec", "target"), message), is_warning=True)

    async def _of_retention(self) -> Diagnosis | None:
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
        return Diagnosis(Mistake(("spec", "window"), message), is_warning=has_ledger)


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
