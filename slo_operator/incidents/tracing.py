"""Adds to an explanation what began each incident: the changes, and the SLOs upstream."""

from dataclasses import dataclass, field, replace

from slo_operator.alerts.thresholds import thresholds_of
from slo_operator.api.status import IncidentChange
from slo_operator.incidents.changes import ChangeSearch
from slo_operator.incidents.explain import Explainer
from slo_operator.incidents.explanation import Explanation, PastIncident
from slo_operator.incidents.upstream import (
    EARLIEST,
    LATEST,
    Burnt,
    begins_with,
    dependencies_of,
    origins_of,
    reachable,
)
from slo_operator.kube.objects import Key
from slo_operator.objective import Objective
from slo_operator.problems import NoFigures, Problem
from slo_operator.times import Span


@dataclass(frozen=True)
class Tracer:
    explainer: Explainer
    _changes: dict[tuple[Key, Span], list[IncidentChange]] = field(default_factory=dict)

    async def traced(self, objective: Objective, explanation: Explanation) -> Explanation:
        notes, key = list(explanation.notes), Key(objective.metadata.namespace, objective.metadata.name)
        incidents = [await self._traced(key, incident, notes) for incident in explanation.incidents]
        return replace(explanation, incidents=incidents, notes=[*dict.fromkeys(notes)])

    async def _traced(self, own: Key, incident: PastIncident, notes: list[str]) -> PastIncident:
        start, others = incident.span.start, dict[Key, list[Burnt] | None]()
        for key in reachable(own, self._dependencies):
            try:
                spans = await self._incidents_near(key, start)
                others[key] = [Burnt(span, await self._changes_of(key, span, notes)) for span in spans]
            except Problem as problem:
                others[key] = None
                notes.append(f"Whether {key} burnt too is not known. {problem}")
        changes = await self._changes_of(own, incident.span, notes)
        return replace(incident, **origins_of(own, start, changes, others, self._dependencies)._asdict())

    def _dependencies(self, key: Key) -> list[Key]:
        return dependencies_of(record.objective) if (record := self.explainer.records.get(key)) else []

    def _objective(self, key: Key) -> Objective:
        if (record := self.explainer.records.get(key)) is None or record.objective is None:
            raise NoFigures("It is missing, invalid or closed to you. With files, give its file too.")
        return record.objective

    async def _incidents_near(self, key: Key, start: int) -> list[Span]:
        near = replace(self.explainer, start=start - EARLIEST, end=start + EARLIEST + LATEST, finds_causes=False)
        explanation = await replace(near, on_progress=lambda *_: None).explain(self._objective(key))
        return [incident.span for incident in explanation.incidents if begins_with(incident.span, start)]

    async def _changes_of(self, key: Key, incident: Span, notes: list[str]) -> list[IncidentChange] | None:
        objective = self._objective(key)
        try:
            if (key, incident) not in self._changes:
                backend, now = self.explainer.backend_of(objective)
                shortest = thresholds_of(objective, self.explainer.scrape_interval).rate_range
                self._changes[key, incident] = await ChangeSearch(backend, objective, shortest).changes(incident, now)
        except Problem as problem:
            notes.append(f"The changes before an incident could not be looked for. {problem}")
        return self._changes.get((key, incident))
