"""Follows a burn: gives the alerts their verdict, looks for the causes, and marks the start and end with Events."""

import asyncio
import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from slo_operator.alerts.verdict import ExportedVerdict
from slo_operator.api import names
from slo_operator.api.status import ConditionType, Incident, IncidentCause
from slo_operator.controller.state import AcceptedSpec, IncidentState, SLOState
from slo_operator.evaluation import DEFAULT_SCRAPE_INTERVAL
from slo_operator.figures import Burn, Outcome
from slo_operator.incidents.cause_search import causes_of_burn
from slo_operator.kube.events import EventRecorder
from slo_operator.kube.objects import Key
from slo_operator.problems import Problem
from slo_operator.status import describe_causes
from slo_operator.times import HOUR, MINUTE

log = logging.getLogger(__name__)

SOONEST_AGAIN, LATEST_AGAIN = 5, HOUR
# One search at a time for a datasource, and each is followed by a rest of this many times its own length.
REST = 1
LOOKS_IN_A_SCRAPE = 6


def next_look(slo: SLOState) -> float:
    """Return in how many seconds the alerts need an evaluation, whatever the SLO's interval."""
    verdict, accepted = slo.outcome and slo.outcome.verdict, slo.compiled.result
    if verdict and verdict.looks_bad and isinstance(accepted, AcceptedSpec):
        return max(1, accepted.thresholds.scrape_interval / LOOKS_IN_A_SCRAPE)
    return MINUTE if verdict and verdict.firing else math.inf


@dataclass(frozen=True)
class IncidentStep:
    events: EventRecorder
    wake: Callable[[Key], None]
    scrape_interval: float = DEFAULT_SCRAPE_INTERVAL
    """How often the operator itself is taken to be scraped."""
    _turns: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))

    def follow(self, slo: SLOState, accepted: AcceptedSpec, outcome: Outcome) -> tuple[IncidentState | None, Outcome]:
        """Return what to remember, and the outcome with the causes that are known by now."""
        held, burn = slo.incident, outcome.burning
        if burn is None:
            return held, outcome
        if held is None or held.start != burn.span.start:
            slo.end_search()
            held = IncidentState(burn.span.start, shown=held.shown if held else None)
        if burn.causes is not None:
            return replace(held, has_searched=True), outcome
        if held.search and held.search.done():
            found = held.search.result()
            held = replace(held, searched_to=0) if found is None else replace(held, causes=found)
            # The first looks follow closely, however old the burn, since one may fail or see too few events.
            pause = min(2 * held.pause, burn.span.seconds / 4)
            pause = min(max(pause, SOONEST_AGAIN, 2 * accepted.objective.interval), LATEST_AGAIN)
            search_at = time.monotonic() + pause
            held = replace(held, search=None, has_searched=True, pause=pause, search_at=search_at)
        # Once the bad events have stopped, another look would see the same.
        if (
            not held.search
            and time.monotonic() >= held.search_at
            and (held.causes is None or burn.span.end > held.searched_to)
        ):
            search = asyncio.create_task(self._search(slo.key, accepted, burn))
            held = replace(held, search=search, searched_to=burn.span.end)
        return held, outcome if held.causes is None else outcome.with_causes(held.causes)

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
            if held.shown and held.shown.since != incident.since:
                await self._announce_end(slo, held.shown)
            if held.has_searched and not held.is_announced:
                message = f"{burning.reason} since {incident.since}. {describe_causes(incident.causes)}"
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
        message += f" {describe_causes(incident.causes)}"
        await self.events.record(names.SLO, slo.key, slo.uid, "IncidentEnded", message, is_warning=False)

    async def _search(self, key: Key, accepted: AcceptedSpec, burn: Burn) -> list[IncidentCause] | None:
        turn, loop = self._turns[accepted.datasource.name], asyncio.get_running_loop()
        await turn.acquire()
        began = time.monotonic()
        try:
            return await causes_of_burn(
                accepted.objective, accepted.datasource, burn, accepted.thresholds.scrape_interval
            )
        except Problem as problem:
            log.warning("%s: the causes of its burn cannot be looked for: %s", key, problem, extra={"slo": key})
        except Exception:
            log.exception("%s: looking for the causes of its burn crashed", key, extra={"slo": key})
        finally:
            loop.call_later(REST * (time.monotonic() - began), turn.release)
            loop.call_soon(self.wake, key)
        return None
