"""Follows a burn: gives the alerts their verdict, looks for what began it, and marks the start and end with Events."""

import asyncio
import logging
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from slo_operator.alerts.verdict import ExportedVerdict
from slo_operator.api import names
from slo_operator.api.status import ConditionType, Incident, IncidentCause, IncidentChange
from slo_operator.controller.state import AcceptedSpec, IncidentState, SLOState, SLOStates
from slo_operator.evaluation import DEFAULT_SCRAPE_INTERVAL
from slo_operator.figures import Burn, Outcome
from slo_operator.incidents.cause_search import causes_of_burn
from slo_operator.incidents.changes import FIRST_MINUTES, ChangeSearch
from slo_operator.incidents.upstream import Burnt, dependencies_of, origins_of, reachable
from slo_operator.kube.events import EventRecorder
from slo_operator.kube.objects import Key
from slo_operator.problems import Problem
from slo_operator.status import describe_incident, is_stale
from slo_operator.times import HOUR, MINUTE, Span, parse_time

log = logging.getLogger(__name__)

T = TypeVar("T")
SOONEST_AGAIN, LATEST_AGAIN = 5, HOUR
# A namespace has one search at a time on a datasource, and then a rest of this many times its length.
REST, SEARCHES_AT_ONCE = 1, 3
LOOKS_IN_A_SCRAPE = 6
# Prometheus sends an alert's annotations again only after a minute, so the verdict waits this long for the causes.
FIRST_WAIT = 1


def next_look(slo: SLOState) -> float:
    """Return in how many seconds the alerts need an evaluation, whatever the SLO's interval."""
    verdict, accepted = slo.outcome and slo.outcome.verdict, slo.compiled.result
    if verdict and verdict.looks_bad and isinstance(accepted, AcceptedSpec):
        return max(1, accepted.thresholds.scrape_interval / LOOKS_IN_A_SCRAPE)
    return MINUTE if verdict and verdict.firing else math.inf


@dataclass(frozen=True)
class IncidentStep:
    states: SLOStates
    events: EventRecorder
    wake: Callable[[Key], None]
    scrape_interval: float = DEFAULT_SCRAPE_INTERVAL
    """How often the operator itself is taken to be scraped."""
    _turns: dict[tuple[str, str], asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))
    _searches: dict[str, asyncio.Semaphore] = field(
        default_factory=lambda: defaultdict(partial(asyncio.Semaphore, SEARCHES_AT_ONCE))
    )
    _downstream: dict[Key, set[Key]] = field(default_factory=lambda: defaultdict(set))
    """By SLO, the burning ones that have looked at its incidents."""

    async def follow(
        self, slo: SLOState, accepted: AcceptedSpec, outcome: Outcome
    ) -> tuple[IncidentState | None, Outcome]:
        """Return what to remember, and the outcome with what is known of the burn by now."""
        held, burn = slo.incident, outcome.burning
        if burn is None:
            return held, outcome
        if held is None or held.start != burn.span.start:
            slo.end_search()
            held = IncidentState(burn.span.start, shown=held.shown if held else None)
        if burn.causes is None:
            is_first = not (
                held.has_searched or held.search or self._turns[accepted.datasource.name, slo.key.namespace].locked()
            )
            slo.incident = held = self._searched(slo.key, held, accepted, burn)
            if is_first and held.search:
                await asyncio.wait([held.search], timeout=FIRST_WAIT)
                held = self._searched(slo.key, held, accepted, burn)
        else:
            held = replace(held, causes=burn.causes, changes=[], has_searched=True)
        dependencies = partial(self._dependencies, asking=slo)
        others = {key: self._incidents_of(key, slo) for key in reachable(slo.key, dependencies)}
        changes, upstream = origins_of(slo.key, held.start, held.changes, others, dependencies)
        return held, replace(outcome, burning=replace(burn, causes=held.causes, changes=changes, upstream=upstream))

    def _searched(self, key: Key, held: IncidentState, accepted: AcceptedSpec, burn: Burn) -> IncidentState:
        """Take what a search has found, and start the next if one is due."""
        if held.search and held.search.done():
            causes, changes = held.search.result()
            held = replace(held, searched_to=0) if causes is None else replace(held, causes=causes)
            held = held if changes is None else replace(held, changes=changes)
            # The first looks follow closely, however old the burn, since one may fail or see too few events.
            pause = min(2 * held.pause, burn.span.seconds / 4)
            pause = min(max(pause, SOONEST_AGAIN, 2 * accepted.objective.interval), LATEST_AGAIN)
            search_at = time.monotonic() + pause
            held = replace(held, search=None, has_searched=True, pause=pause, search_at=search_at)
        # Once the bad events have stopped, another look would see the same.
        is_open = held.causes is None or held.changes is None or burn.span.end > held.searched_to
        if is_open and not held.search and time.monotonic() >= held.search_at:
            with_changes = held.changes is None or held.searched_to < held.start + FIRST_MINUTES
            search = asyncio.create_task(self._search(key, accepted, burn, with_changes=with_changes))
            held = replace(held, search=search, searched_to=burn.span.end)
        return held

    def _shown_to(self, key: Key, asking: SLOState) -> SLOState | None:
        """An SLO whose series the asking one may not read looks like one that does not exist."""
        slo = self.states.by_key.get(key)
        return slo if slo and slo.is_open_to(asking.key.namespace) else None

    def _dependencies(self, key: Key, asking: SLOState) -> list[Key]:
        return dependencies_of(slo.compiled.objective) if (slo := self._shown_to(key, asking)) else []

    def _incidents_of(self, key: Key, asking: SLOState) -> list[Burnt] | None:
        self._downstream[key].add(asking.key)
        slo = self._shown_to(key, asking)
        if slo is None or is_stale(status := slo.status, time.time()):
            return None
        if (burning := status.condition(ConditionType.BURNING)) is None or burning.status == "Unknown":
            return None

        def burnt(incident: Incident) -> Burnt:
            span = Span(*(int(parse_time(at or incident.since)) for at in (incident.since, incident.until)))
            # An incident's changes include those of its own upstream SLOs.
            is_shown = all(self._shown_to(Key(one.namespace, one.name), asking) for one in incident.upstream or ())
            return Burnt(span, incident.changes if is_shown else None)

        return [burnt(one) for one in (status.incident, *(status.past_incidents or ())) if one]

    def verdict_after(self, slo: SLOState, outcome: Outcome) -> ExportedVerdict | None:
        """Call it once the status is written."""
        if not (outcome.verdict and isinstance(accepted := slo.compiled.result, AcceptedSpec)):
            return slo.verdict
        return ExportedVerdict.of(
            outcome.verdict,
            slo.written,
            interval=accepted.objective.interval,
            scrape_interval=min(self.scrape_interval, MINUTE),
            delay=accepted.datasource.delay,
        )

    async def announce(self, slo: SLOState) -> IncidentState | None:
        """Call it once the status is written. An incident outlasts a time without figures."""
        held, status = slo.incident, slo.status
        if held is None:
            return None
        if (incident := status.incident) and (burning := status.burning):
            if not held.shown or (held.shown.since, held.shown.changes) != (incident.since, incident.changes):
                for key in self._downstream.pop(slo.key, ()):
                    self.wake(key)
            if held.shown and held.shown.since != incident.since:
                await self._announce_end(slo, held.shown)
            if held.has_searched and not held.is_announced:
                message = f"{burning.reason} since {incident.since}. {describe_incident(incident)}"
                await self.events.record(names.SLO, slo.key, slo.uid, "IncidentStarted", message, is_warning=True)
            return replace(held, is_announced=held.is_announced or held.has_searched, shown=incident)
        if (calm := status.condition(ConditionType.BURNING)) is None or calm.status != "False":
            return held
        slo.end_search()
        if held.shown:
            await self._announce_end(slo, held.shown)
        return None

    async def _announce_end(self, slo: SLOState, incident: Incident) -> None:
        message = f"The burn since {incident.since} has spent {incident.spent:g}% of the budget."
        message += f" {describe_incident(incident)}"
        await self.events.record(names.SLO, slo.key, slo.uid, "IncidentEnded", message, is_warning=False)

    async def _search(
        self, key: Key, accepted: AcceptedSpec, burn: Burn, *, with_changes: bool
    ) -> tuple[list[IncidentCause] | None, list[IncidentChange] | None]:
        objective, backend, thresholds = accepted.objective, accepted.datasource, accepted.thresholds
        turn, loop = self._turns[backend.name, key.namespace], asyncio.get_running_loop()
        await turn.acquire()
        began, search = time.monotonic(), ChangeSearch(backend, objective, thresholds.rate_range)
        try:
            async with self._searches[backend.name]:
                causes = await _found(
                    key, "causes", causes_of_burn(objective, backend, burn, thresholds.scrape_interval)
                )
                return causes, await _found(
                    key, "changes", search.changes(burn.span, backend.now())
                ) if with_changes else None
        finally:
            loop.call_later(REST * (time.monotonic() - began), turn.release)
            loop.call_soon(self.wake, key)


async def _found(key: Key, what: str, search: Awaitable[T]) -> T | None:
    try:
        return await search
    except Problem as problem:
        log.warning("%s: the %s of its burn cannot be looked for: %s", key, what, problem, extra={"slo": key})
    except Exception:
        log.exception("%s: looking for the %s of its burn crashed", key, what, extra={"slo": key})
    return None
