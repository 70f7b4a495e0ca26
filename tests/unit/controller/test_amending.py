"""The amend annotation, through whole reconciles and then `report`. November had 10,000 errors in half an hour."""

import asyncio
import csv
import io
import json
import re
import time

import pytest

from slo_operator.api import names
from slo_operator.api.durations import DAY, HOUR, parse_duration
from slo_operator.api.wire import format_time
from slo_operator.core.counting.series import Series
from slo_operator.core.problems import BackendUnavailable
from slo_operator.core.spans import Span
from tests.support.memory_cluster import KEY, MemoryCluster
from tests.support.stored import ReadOnlyCluster, at, stored

FIRST, OUTAGE = at("2025-11-01"), Span(at("2025-11-30T10:10"), at("2025-11-30T10:40"))
SIDES = {side: f"increase({side}[{{{{window}}}}])" for side in ("errors", "total")}
SPEC = {"target": 99, "window": "month", "indicator": {"expression": SIDES}}
BEFORE = {
    "attainment": "Missed",
    "currentSLI": 98.8425,
    "errorBudget": {"remaining": -15.75},
    "events": {"bad": 10_000, "total": 864_000},
}


class Shop:
    """One SLO, its operator and its backend, which counts 1,200 events an hour and 10,000 errors in the outage."""

    def __init__(self, monkeypatch):
        self.now, self.fails_for_november, self.monkeypatch = at("2025-12-02T00:10"), False, monkeypatch
        self.cluster = MemoryCluster()
        monkeypatch.setattr(time, "time", lambda: self.now)
        self.cluster.write_slo(SPEC)
        self.restart()

    async def instant(self, query, moment, **_):
        return await self.ranged(query, moment, moment, 1)

    async def ranged(self, query, first, last, step, **_):
        if self.fails_for_november and last < at("2025-12-01"):
            raise BackendUnavailable("It is down.")
        length, answer = round(parse_duration(re.search(r"\[(\w+)[]:]", query)[1])), []
        for end in range(first, last + 1, step):
            if seconds := Span(end - length, end).within(Span(FIRST, end)).seconds:
                bad = 10_000 * Span(end - length, end).within(OUTAGE).seconds / OUTAGE.seconds
                counts = {"total": seconds / 3, "part": bad, "probes": -(-seconds // 300)}
                answer += [Series({"slo_term": term}, [(end, count)]) for term, count in counts.items()]
        return answer

    def reconcile(self):
        async def until_calm():
            for _ in range(3):
                await self.leadership.work(KEY)

        self.now += 60
        asyncio.run(until_calm())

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

    def report(self, output):
        objects = [raw | {"kind": kind.name} for (kind, _), raw in self.cluster.objects.items()]
        return ReadOnlyCluster(*objects).run(self.monkeypatch, "report", "--period", "2025-11", "-o", output).stdout

    @property
    def november(self):
        return json.loads(self.report("json"))["items"][0]

    @property
    def events(self):
        return [reason for reason in self.cluster.events if "Amend" in reason]


@pytest.fixture
def shop(monkeypatch):
    shop = Shop(monkeypatch)
    shop.file_maintenance(OUTAGE)
    return shop


def test_a_closed_month_changes_only_when_asked_and_then_shows_both_figures_and_the_reason(shop):
    shop.restart()
    assert (shop.november["attainment"], "amendments" in shop.november) == ("Missed", False)
    shop.amend("2025-11: Agreed: <b>downtime</b>")
    item = shop.november
    assert (item["attainment"], item["status"]["events"]) == ("Met", {"bad": 0, "total": 863_400})
    assert item["amendments"] == [
        {"time": format_time(shop.now), "reason": "Agreed: <b>downtime</b>", "before": BEFORE}
    ]
    before = "Before: Missed, with an SLI of 98.8425% and -15.75% of the budget left."
    assert f"Agreed: &lt;b&gt;downtime&lt;/b&gt;. {before}" in shop.report("html")
    assert rf"Agreed: \<b\>downtime\</b\>. {before}" in shop.report("markdown")
    (row,) = csv.DictReader(io.StringIO(shop.report("csv")))
    assert (row["amend_reason"], row["budget_left_before_percent"]) == ("Agreed: <b>downtime</b>", "-15.75")


def test_an_amendment_is_applied_once_whatever_happens_later(shop):
    shop.amend("2025-11: Agreed")
    amended = shop.november
    shop.file_maintenance(Span(FIRST, FIRST + DAY))
    shop.restart()
    # A restore brings the annotation and the pages back, but neither the status nor the uid.
    del shop.cluster.slo["status"]
    shop.cluster.slo["metadata"]["uid"] = "restored"
    shop.restart()
    assert (shop.november, shop.events) == (amended, ["PeriodAmended"])
    shop.cluster.write_slo(
        SPEC | {"target": 90, "indicator": {"expression": SIDES | {"errors": SIDES["errors"] + "*1"}}}
    )
    shop.reconcile()
    assert shop.november == amended


def test_another_reason_amends_again_and_keeps_the_first(shop):
    shop.amend("2025-11: Agreed")
    shop.file_maintenance(Span(OUTAGE.start, OUTAGE.start + 900))
    shop.amend("2025-11: Only half of it")
    item = shop.november
    assert [one["before"]["events"]["bad"] for one in item["amendments"]] == [10_000, 0]
    assert item["status"]["events"]["bad"] == 5000


def test_an_amendment_waits_for_the_backend(shop):
    shop.fails_for_november = True
    shop.amend("2025-11: Agreed")
    assert (shop.november["attainment"], shop.events) == ("Missed", [])
    shop.fails_for_november, shop.now = False, shop.now + HOUR
    shop.reconcile()
    assert shop.november["attainment"] == "Met"


@pytest.mark.parametrize(
    "value",
    [
        "",
        "november: x",
        "2025-11",
        "2025-11:  ",
        pytest.param(f"2025-11: {'x' * 1025}", id="long"),
        "2025-12: x",
        "2025-W47: x",
    ],
)
def test_a_malformed_value_or_a_period_that_is_not_closed_gets_one_warning(shop, value):
    shop.amend(value)
    assert (shop.events, shop.november["attainment"]) == (["AmendRefused"], "Missed")


def test_an_slo_without_a_ledger_gets_a_warning(shop):
    shop.cluster.write_slo({"target": 99, "indicator": {"composite": {"objectives": [{"name": "other"}]}}})
    shop.amend("2025-11: Agreed")
    assert shop.events == ["AmendRefused"]
