"""The amend annotation, through whole reconciles and then `report`. November had 10,000 errors in half an hour."""

import csv
import io

import pytest

from slo_operator.api import names
from slo_operator.times import DAY, HOUR, Span, format_time
from tests.support.shop import FIRST, OUTAGE, SIDES, SPEC, Shop
from tests.support.stored import stored

BEFORE = {
    "attainment": "Missed",
    "currentSLI": 98.8425,
    "errorBudget": {"remaining": -15.75},
    "events": {"bad": 10_000, "total": 864_000},
}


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


@pytest.mark.parametrize(("errors", "kind"), [(SIDES["errors"], "Warning"), (SIDES["errors"] + "*1", "Normal")])
def test_only_an_amendment_that_surely_changes_nothing_is_warned_of(shop, errors, kind):
    """A new indicator closes November with the late window, while the report rests on the record without it."""
    if kind == "Warning":
        shop.amend("2025-11: Agreed")
    window = {"selector": {}, "start": format_time(OUTAGE.start), "end": format_time(OUTAGE.end)}
    shop.cluster.cache.windows.on_event(None, stored(names.MAINTENANCE_WINDOW, "db", spec=window))
    shop.cluster.write_slo(SPEC | {"indicator": {"expression": SIDES | {"errors": errors}}})
    shop.reconcile()
    assert shop.november["attainment"] == ("Met" if kind == "Warning" else "Missed")
    create, kinds = shop.cluster.create, {}

    async def noting(created, namespace, body):
        kinds[body.get("reason")] = body.get("type")
        return await create(created, namespace, body)

    shop.cluster.create = noting
    shop.amend("2025-11: Agreed again")
    assert (shop.november["attainment"], kinds["PeriodAmended"]) == ("Met", kind)
