"""A report that reaches now: the ledger was saved at midnight, and an outage has brought 9,000 errors since."""

import asyncio
import csv
import io
import json
import random

import pytest

from slo_operator.api import names
from slo_operator.budget import Tally
from slo_operator.counting.bucket import Bucket
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.pages import UnsavedCounts, encode_unsaved
from slo_operator.record import objective_of, read_records
from slo_operator.reports.data import status_of
from slo_operator.reports.documents import burn_down
from slo_operator.reports.drafting import Statements
from slo_operator.times import ALL_TIME, HOUR, Span, format_time
from tests.support.shop import Shop
from tests.support.stored import at, current_status, hourly_ledger, stored, stored_pages, stored_slo, unsaved_counts

NOW, SAVED, DECEMBER = at("2025-12-16T03:00"), at("2025-12-16"), at("2025-12-01")
KEY = objective_of(StoredSLO.of(stored_slo("web"))).ledger_key
LEDGER = hourly_ledger(at("2025-11-01"), SAVED)
THIS_MONTH = ("--period", "2025-12")
OUTAGE = Span(SAVED + HOUR, SAVED + HOUR + 300)


def web(window="30d", bad=9000, remaining=-30, outage=OUTAGE, **fields):
    status = {
        "lastEvaluationTime": format_time(NOW),
        "validUntil": format_time(NOW + 900),
        "unsavedCounts": unsaved_counts(KEY, NOW, SAVED, lambda span: bad * span.overlaps(outage), per_second=5),
    }
    return stored_slo("web", current_status(remaining, **status | fields), window=window)


def saved(slo, ledger=LEDGER):
    return [slo, *stored_pages(slo, ledger)]


def maintenance(start, end):
    spec = {"selector": {}, "start": format_time(start), "end": format_time(end)}
    return stored(names.MAINTENANCE_WINDOW, "db", spec=spec)


@pytest.mark.parametrize("window", ["month", "30d"])
@pytest.mark.parametrize("flags", [THIS_MONTH, ("--from", "2025-12-01")])
def test_the_unsaved_hours_come_from_the_status(items, window, flags):
    item = items(saved(web(window)), *flags)["web"]
    assert (item["attainment"], item["countedThrough"]) == ("Missed", format_time(NOW))
    assert item["status"]["events"] == {"bad": 360 + 9000, "total": 360_000 + 54_000}
    assert item["status"]["window"]["coverage"] == 100
    worst = item["worstHours"][0]
    assert (worst["start"], worst["events"]) == (format_time(OUTAGE.start), {"bad": 9000, "total": 18_000})


@pytest.mark.parametrize(
    "fields", [{"validUntil": format_time(NOW - 1)}, {"observedGeneration": 0}, {"phase": "Error"}]
)
def test_counts_stay_true_when_the_status_that_holds_them_is_no_longer_current(items, fields):
    item = items(saved(web(**fields)), *THIS_MONTH)["web"]
    assert (item["attainment"], item["status"]["events"]["bad"]) == ("Missed", 9360)


def test_maintenance_in_the_saved_and_the_unsaved_hours_is_left_out_once(items):
    status = items([*saved(web()), maintenance(SAVED - 2 * HOUR, SAVED + HOUR)], *THIS_MONTH)["web"]["status"]
    assert status["events"] == {"bad": 358 + 9000, "total": 358_000 + 36_000}
    assert status["excluded"] == {"duration": "3h", "events": {"bad": 2, "total": 20_000}, "windows": ["db"]}


def test_hours_that_are_neither_saved_nor_in_the_status_are_gaps(items):
    item = items(saved(web(unsavedCounts=unsaved_counts(KEY, NOW, SAVED + 2 * HOUR))), *THIS_MONTH)["web"]
    assert item["status"]["window"]["coverage"] == 99.44
    assert item["gaps"] == [{"start": format_time(SAVED), "end": format_time(SAVED + 2 * HOUR)}]


def test_the_counts_end_where_newer_maintenance_cuts_a_piece_that_was_counted_whole(items):
    item = items([*saved(web(bad=0)), maintenance(NOW - 1000, NOW)], *THIS_MONTH)["web"]
    assert (item["attainment"], item["countedThrough"]) == ("Incomplete", format_time(NOW - 1200))


def test_groups_that_do_not_fit_into_the_status_have_no_verdict_until_they_are_saved(items):
    hour, rng = Span(SAVED, SAVED + HOUR), random.Random(1)
    groups = {(str(rng.random()),): Tally(0, 10) for _ in range(400)}
    ledger = hourly_ledger(DECEMBER, SAVED)
    ledger.group_by = ("route",)
    ledger.record(Span(SAVED - HOUR, SAVED), Bucket(Tally(0, 4000), HOUR, True, groups))
    unsaved = UnsavedCounts(KEY, NOW, ("route",), {hour: Bucket(Tally(0, 4000), HOUR, True, groups)}, {})
    item = items(saved(web(unsavedCounts=encode_unsaved(unsaved)), ledger), *THIS_MONTH)["web"]
    assert {group.get("compliant") for group in item["status"]["groups"]} == {None}
    assert "no verdict" in item["notes"][0]


BURNING = {"type": "Burning", "status": "True", "reason": "FastBurn", "lastTransitionTime": format_time(NOW)}
UNDERIVABLE = {
    "a status of an earlier release": lambda: saved(web(unsavedCounts=None)),
    "another ledger": lambda: saved(web(unsavedCounts=unsaved_counts("other", NOW, SAVED))),
    "damaged counts": lambda: saved(web(unsavedCounts="eJwDAAAAAAE=")),
    "a burning SLO": lambda: saved(web("1h", remaining=5, conditions=[BURNING], unsavedCounts=None)),
}


@pytest.mark.parametrize("case", UNDERIVABLE)
def test_without_the_unsaved_hours_an_slo_in_trouble_is_never_met(items, report, case):
    item = items(UNDERIVABLE[case](), *THIS_MONTH)["web"]
    assert (item["attainment"], item["countedThrough"]) == ("Incomplete", format_time(SAVED))
    assert "not on record" in item["notes"][-1]
    assert (
        " good"
        not in report(UNDERIVABLE[case](), *THIS_MONTH, "-o", "html").stdout.split("<footer")[0].split("<body")[1]
    )


def test_a_calm_slo_is_met_so_far_on_its_saved_hours_and_a_past_month_ignores_today(items):
    assert items(saved(web(remaining=50, unsavedCounts=None)), *THIS_MONTH)["web"]["attainment"] == "Met so far"
    item = items(saved(web()))["web"]
    assert (item["attainment"], item["status"]["events"]["bad"], item["notes"]) == ("Met", 720, [])


def test_a_month_that_holds_while_the_slos_own_window_is_violated_is_not_green(items, report):
    objects = saved(web(bad=3))
    item = items(objects, *THIS_MONTH)["web"]
    assert (item["attainment"], "its own window" in item["notes"][0]) == ("Met so far", True)
    assert "badge good" not in report(objects, *THIS_MONTH, "-o", "html").stdout


@pytest.mark.parametrize(("fields", "result"), [({}, "Missed"), ({"unsavedCounts": None}, "Incomplete")])
def test_a_composite_follows_its_members_unsaved_hours(items, fields, result):
    both = stored_slo("both", indicator={"composite": {"objectives": [{"name": "web", "weight": 1}]}})
    assert items([*saved(web(**fields)), both], *THIS_MONTH)["both"]["attainment"] == result


@pytest.mark.parametrize("window", ["month", "30d", "1d", "3h", "1h", "10m"])
def test_a_statement_of_the_window_has_the_figures_of_the_status_and_draws_them(monkeypatch, window):
    shop = Shop(monkeypatch, window, Span(at("2025-12-02T02:20"), at("2025-12-02T02:25")), errors=90)
    shop.now = at("2025-12-02T02:26")
    shop.reconcile()
    (record,) = asyncio.run(read_records(shop.stored, "shop", ALL_TIME)).values()
    statement = Statements({}, lambda one: one.terms_of_window(shop.now + 300), shop.now + 300).of(record)
    shown, status = status_of(statement), record.status
    assert (shown.events, shown.window, shown.error_budget.remaining) == (
        status.events,
        status.window,
        status.error_budget.remaining,
    )
    assert (statement.figures.through, statement.worst_hours[0].tally.bad) == (shop.now, 90)
    drawn = burn_down(statement)
    assert (float(drawn.line.split(",")[-1]) > drawn.zero) == (status.error_budget.remaining < 0)


def test_an_ongoing_incident_is_in_every_format_as_text_but_not_in_a_past_period(items, report):
    cause = {"labels": {"route": "<b>|/pay"}, "share": 96, "trafficShare": 8.1}
    incident = {"since": format_time(NOW - HOUR), "spent": 12.4, "causes": [cause]}
    objects = saved(web(incident=incident, conditions=[BURNING]))
    assert items(objects, *THIS_MONTH)["web"]["status"]["incident"] == incident
    assert "incident" not in items(objects)["web"]["status"]
    (row,) = csv.DictReader(io.StringIO(report(objects, *THIS_MONTH, "-o", "csv").stdout))
    assert (row["incident_spent_percent"], row["incident_causes"][:20]) == ("12.4", "route=<b>|/pay: 96% ")
    for output, route in (("html", "&lt;b&gt;|/pay"), ("markdown", r"\<b\>\|/pay")):
        text = report(objects, *THIS_MONTH, "-o", output).stdout
        assert f"route={route}: 96% of the excess bad events, in 8.1% of the traffic" in text
        assert "since 16 Dec 2025, 02:00. It has spent 12.4%" in text


@pytest.mark.parametrize("window", ["month", "30d", "1d"])
def test_an_outage_that_the_operator_has_counted_but_not_saved_is_reported(monkeypatch, window):
    shop = Shop(monkeypatch, window, Span(at("2025-12-02T02:10"), at("2025-12-02T02:20")), errors=200)
    shop.cluster.refuses_pages = True
    shop.now = at("2025-12-02T02:26")
    shop.reconcile()
    (item,) = json.loads(shop.report("json", "2025-12"))["items"]
    assert item["status"]["events"] == {"bad": 200, "total": (shop.now - DECEMBER) / 3}
    assert (item["attainment"], item["countedThrough"]) == ("Met so far", format_time(shop.now))
    assert item["status"].get("incident") == shop.cluster.slo["status"].get("incident")
