"""Whole reconciles in memory, and then `report` on what they stored."""

import asyncio
import json
import re
import time

from slo_operator.api import names
from slo_operator.backend import Series
from slo_operator.problems import BackendUnavailable
from slo_operator.times import Span, format_time, parse_duration
from tests.support.memory_cluster import MemoryCluster
from tests.support.stored import ReadOnlyCluster, at, stored

FIRST, OUTAGE = at("2025-11-01"), Span(at("2025-11-30T10:10"), at("2025-11-30T10:40"))
SIDES = {side: f"increase({side}[{{{{window}}}}])" for side in ("errors", "total")}
SPEC = {"target": 99, "window": "month", "indicator": {"expression": SIDES}}


class Shop:
    """One SLO, its operator and its backend, which counts 1,200 events an hour and the errors of one outage."""

    def __init__(self, monkeypatch, window="month", outage=OUTAGE, errors=10_000):
        self.now, self.fails_for_november, self.monkeypatch = at("2025-12-02T00:10"), False, monkeypatch
        self.cluster, self.outage, self.errors = MemoryCluster(), outage, errors
        monkeypatch.setattr(time, "time", lambda: self.now)
        self.cluster.write_slo(SPEC | {"window": window})
        self.restart()

    async def instant(self, query, moment, **_):
        return await self.ranged(query, moment, moment, 1)

    async def ranged(self, query, first, last, step, **_):
        if self.fails_for_november and last < at("2025-12-01"):
            raise BackendUnavailable("It is down.")
        length, answer = round(parse_duration(re.search(r"\[(\w+)[]:]", query)[1])), []
        for end in range(first, last + 1, step):
            if seconds := Span(end - length, end).within(Span(FIRST, end)).seconds:
                bad = self.errors * Span(end - length, end).within(self.outage).seconds / self.outage.seconds
                counts = {"total": seconds / 3, "part": bad, "probes": -(-seconds // 300)}
                answer += [] if "slo_term" in query else [Series({}, [(end, 1)])]
                answer += [
                    Series({"slo_term": term}, [(end, count)]) for term, count in counts.items() if f'"{term}"' in query
                ]
        return answer

    def reconcile(self):
        self.now += 60
        asyncio.run(self.cluster.settle(self.leadership))

    def restart(self):
        self.leadership = self.cluster.start_operator(self)
        self.reconcile()

    def file_maintenance(self, span):
        """It is only listed, as if the watch were behind."""
        spec = {"selector": {}, "start": format_time(span.start), "end": format_time(span.end)}

        async def listed(kind, namespace):
            return [stored(kind, "db", spec=spec)]

        self.cluster.list = listed

    def amend(self, value):
        self.cluster.write_slo(self.cluster.slo["spec"], annotations={names.AMEND_ANNOTATION: value})
        self.reconcile()

    @property
    def stored(self):
        return ReadOnlyCluster(*(raw | {"kind": kind.name} for (kind, _), raw in self.cluster.objects.items()))

    def report(self, output, period="2025-11"):
        return self.stored.run(self.monkeypatch, "report", "--period", period, "-o", output).stdout

    @property
    def november(self):
        return json.loads(self.report("json"))["items"][0]

    @property
    def events(self):
        return [reason for reason in self.cluster.events if "Amend" in reason]
