"""Finds the mistakes that only the data shows."""

from __future__ import annotations

from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from typing import Protocol

from slo_operator.api.durations import DAY, HOUR, format_duration
from slo_operator.api.status import Reason
from slo_operator.core.figures import Figures
from slo_operator.core.incidents.thresholds import thresholds_of
from slo_operator.core.objective import Objective
from slo_operator.core.problems import BackendUnavailable, FieldPath, Mistake
from slo_operator.core.status.data_reliable import describe_reliability
from slo_operator.core.windows import RollingWindow
from slo_operator.evaluation.backend import Backend
from slo_operator.evaluation.burning import DEFAULT_ALERTING
from slo_operator.evaluation.diagnose.alert_checks import slow_scrapes
from slo_operator.evaluation.diagnose.selector_checks import Diagnosis, SelectorChecks, field_of, uses_of
from slo_operator.evaluation.evaluate import EvaluationContext, evaluate_objective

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
