"""The verdict that the operator exports for the burn alerts, and the poll for SLOs to evaluate sooner."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from slo_operator.alerts.loaded import slo_of
from slo_operator.alerts.notices import incident_texts
from slo_operator.alerts.pacing import Pacing
from slo_operator.alerts.plan import RANGE_LABEL, Recorded, Urgency
from slo_operator.api import names
from slo_operator.api.status import Status
from slo_operator.figures import BurnVerdict, FiringAlert
from slo_operator.kube.objects import Key
from slo_operator.problems import Problem
from slo_operator.prometheus.datasource import Datasource
from slo_operator.times import MINUTE

# A standby takes the Lease within 17 seconds, and then has to evaluate.
FAILOVER = 20
# An SLO that is evaluated less often silences nothing: a page could be held back for as long.
LONGEST_INTERVAL = 2 * MINUTE
# A recorded ratio changes no more often than its series are scraped.
POLLS_IN_A_SCRAPE, SOONEST_POLL, LATEST_POLL = 3, 2, 30


@dataclass(frozen=True, slots=True)
class ExportedVerdict:
    judged: BurnVerdict
    given_at: float
    until: float
    """By then the next verdict has been scraped, also if another replica has had to take over."""
    texts: Mapping[str, str] | None

    @classmethod
    def of(
        cls, judged: BurnVerdict, status: Status, *, interval: float, scrape_interval: float, delay: float
    ) -> "ExportedVerdict":
        """`status` is the stored one, so that no page comes before the status says Burning."""
        if interval > LONGEST_INTERVAL:
            judged = BurnVerdict(judged.at, judged.firing, is_complete=False)
        given_at = judged.at + delay
        until = given_at + min(interval, LONGEST_INTERVAL) + 2 * scrape_interval + FAILOVER
        return cls(judged, given_at, until, incident_texts(status) or None)

    @property
    def firing(self) -> tuple[FiringAlert, ...]:
        return self.judged.firing

    def decides_until(self, urgency: Urgency) -> float:
        """Return the time from which the raw series can raise this alert."""
        is_left_open = not self.judged.is_complete or (urgency is Urgency.PAGE and self.judged.is_page_imminent)
        return self.given_at if is_left_open else self.until


async def watch_error_ratios(
    ruler: Datasource, limits: Callable[[], Mapping[Key, float]], wake: Callable[[Key], None], scrape_interval: float
) -> None:
    """Wake each SLO whose newest recorded error ratio is over its limit. One query serves all SLOs of the ruler."""
    before: dict[Key, float] = {}
    pacing = Pacing(max(SOONEST_POLL, scrape_interval / POLLS_IN_A_SCRAPE), LATEST_POLL)
    ratios = f'{Recorded.BAD_EVENT_RATE} / {Recorded.EVENT_RATE} or {Recorded.ERROR_RATIO}{{{RANGE_LABEL}="5m"}}'
    worst = f"max by ({names.NAMESPACE_SERIES_LABEL}, {names.NAME_SERIES_LABEL}) ({ratios})"
    while True:
        began = time.monotonic()
        if watched := limits():
            with suppress(Problem):
                answer = await ruler.instant_aside(f"{worst} > {min(watched.values()):g}")
                found = {slo_of(series): series.value for series in answer}
                for key, ratio in found.items():
                    if key in watched and watched[key] < ratio != before.get(key):
                        wake(key)
                before = found
        await asyncio.sleep(pacing.pause_after(began, time.monotonic()))
