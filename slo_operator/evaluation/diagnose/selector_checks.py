"""Checks each selector of an SLO against the series that exist."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from slo_operator.api.durations import DAY, HOUR, format_duration
from slo_operator.core.objective import Objective
from slo_operator.core.problems import FieldPath, Mistake
from slo_operator.core.promql import Matcher, PromQLError, Selector, Template, spell_label
from slo_operator.evaluation.backend import Backend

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
