"""The CPU that the status of MaintenanceWindows costs, with 10,000 SLOs and 100 windows in one namespace."""

from __future__ import annotations

import asyncio
import time
from datetime import date
from zoneinfo import ZoneInfo

from slo_operator.api.status import Reason
from slo_operator.budget import Target
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.maintenance import MaintenanceReporter
from slo_operator.controller.state import SLOStates
from slo_operator.figures import Outcome
from slo_operator.ledger.periods import ClosedPeriod, Period
from slo_operator.ledger.sync import LedgerSync
from slo_operator.memory import tune_memory
from slo_operator.settings import Settings
from slo_operator.times import format_time

SLOS, WINDOWS, TEAMS = 10_000, 100, 20
MONTHS = [Period("month", date(2026, month, 1)).span_in(ZoneInfo("UTC")) for month in range(1, 13)]


def stored(name: str, spec: dict[str, object], **labels: str) -> dict[str, object]:
    metadata = {"namespace": "shop", "name": name, "uid": name, "resourceVersion": "1", "generation": 1}
    return {"metadata": metadata | {"labels": labels}, "spec": spec}


async def main() -> None:
    tune_memory()
    cache, target = ClusterCache(""), Target.of(99.9)
    states = SLOStates(cache.slos)
    for number in range(SLOS):
        cache.slos.on_event(None, stored(f"slo-{number}", {}, team=str(number % TEAMS)))
    for slo in map(states.of, cache.slos.objects.values()):
        slo.outcome, slo.ledger = Outcome(Reason.TARGET_MET, ""), LedgerSync("key")
        slo.ledger.ledger.periods = {span: ClosedPeriod(span, "month", "UTC", target, (), span.end) for span in MONTHS}
    for number in range(WINDOWS):
        start, selector = MONTHS[number % 12].start, {"matchLabels": {"team": str(number % TEAMS)}}
        spec = {"selector": selector, "start": format_time(start), "end": format_time(start + 3600)}
        cache.windows.on_event(None, stored(f"window-{number}", spec))
    reporter = MaintenanceReporter(Settings({}), None, cache, states)
    for what in ("The first count", "A later look", "A later look"):
        began = time.process_time()
        await reporter.count()
        print(f"{what}: {(time.process_time() - began) * 1000:.0f} ms of CPU")


if __name__ == "__main__":
    asyncio.run(main())
