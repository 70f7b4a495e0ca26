"""A report that reaches now: the ledger was saved at midnight, and an outage has brought 9,000 errors since."""

import csv
import io
import json

import pytest

from slo_operator.api import names
from slo_operator.api.durations import DAY, HOUR
from slo_operator.api.wire import format_time
from slo_operator.kube.slos import StoredSLO
from slo_operator.reports.documents import burn_down
from slo_operator.reports.record import LedgerContents, objective_of, subject_of, terms_of_window
from slo_operator.reports.statement import Statements
from slo_operator.spans import Span
from tests.support.shop import Shop
from tests.support.stored import at, current_status, hourly_ledger, stored, stored_pages, stored_slo

NOW, SAVED, DECEMBER = at("2025-12-16T03:00"), at("2025-12-16"), at("2025-12-01")
KEY = objective_of(StoredSLO.of(stored_slo("web"))).ledger_key
LEDGER = hourly_ledger(at("2025-11-01"), SAVED)
THIS_MONTH = ("--period", "2025-12")
STARTS = {"month": DECEMBER, "30d": NOW - 30 * DAY, "1d": NOW - DAY + 1800, "1h": NOW - HOUR}


def web(window="30d", bad=9000, remaining=-30, **fields):
    hours = max(0, SAVED - STARTS[window]) / HOUR
    status = {
        "window": {"start": format_time(STARTS[window]), "end": format_time(NOW), "coverage": 100},
        "events": {"bad": hours + bad, "total": 1000 * hours + 10_000},
        "lastEvaluationTime": format_time(NOW),
        "validUntil": format_time(NOW + 900),
        "ledgerKeys": [KEY],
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
    assert item["status"]["events"] == {"bad": 360 + 9000, "total": 360_000 + 10_000}
    assert item["status"]["window"]["coverage"] == 100
    worst = item["worstHours"][0]
    assert (worst["start"], worst["end"], worst["events"]["bad"]) == (format_time(SAVED), format_time(NOW), 9000)


def test_a_total_outage_may_have_a_few_more_errors_than_events(items):
    assert items(saved(web(bad=10_050)), *THIS_MONTH)["web"]["status"]["events"] == {"bad": 10_410, "total": 370_000}


def test_maintenance_in_the_saved_and_the_unsaved_hours_is_left_out_once(items):
    excluded = {"duration": "3h", "events": {"bad": 502, "total": 3000}, "windows": ["db"]}
    slo = web("month", events={"bad": 358 + 9000, "total": 368_000}, excluded=excluded)
    status = items([*saved(slo), maintenance(SAVED - 2 * HOUR, SAVED + HOUR)], *THIS_MONTH)["web"]["status"]
    assert (status["events"], status["excluded"]) == (slo["status"]["events"], excluded)


def test_a_gap_in_the_unsaved_hours_lowers_the_coverage(items):
    window = {"start": format_time(DECEMBER), "end": format_time(NOW), "coverage": 99.44}
    item = items(saved(web("month") | {"status": web("month")["status"] | {"window": window}}), *THIS_MONTH)["web"]
    assert item["status"]["window"]["coverage"] == pytest.approx(99.44, abs=0.011)


BURNING = {"type": "Burning", "status": "True", "reason": "FastBurn", "lastTransitionTime": format_time(NOW)}
UNDERIVABLE = {
    "a stale status": lambda: saved(web(validUntil=format_time(NOW - 1))),
    "an edited spec": lambda: saved(web(observedGeneration=0)),
    "another ledger": lambda: saved(web(ledgerKeys=["other", KEY])),
    "fewer errors than are saved": lambda: saved(web(bad=-5)),
    "maintenance that the status lacks": lambda: [*saved(web()), maintenance(DECEMBER, DECEMBER + HOUR)],
    "unsaved hours of November": lambda: saved(web(), hourly_ledger(DECEMBER, SAVED)),
    "doubt in the unsaved hours": lambda: saved(web(errorBudget={"remaining": -30, "lowest": -90, "highest": -1})),
    "a burning SLO without events": lambda: saved(web("1h", bad=0, remaining=5, conditions=[BURNING], events=None)),
}


@pytest.mark.parametrize("case", UNDERIVABLE)
def test_without_the_unsaved_hours_an_slo_in_trouble_is_never_met(items, report, case):
    item = items(UNDERIVABLE[case](), *THIS_MONTH)["web"]
    assert (item["attainment"], item["countedThrough"]) == ("Incomplete", format_time(SAVED))
    assert "not saved yet" in item["notes"][-1]
    assert (
        " good"
        not in report(UNDERIVABLE[case](), *THIS_MONTH, "-o", "html").stdout.split("<footer")[0].split("<body")[1]
    )


def test_hours_between_the_ledger_and_a_short_window_are_not_taken_for_good(items):
    item = items(saved(web("1h", bad=0, remaining=5, conditions=[BURNING])), *THIS_MONTH)["web"]
    assert item["gaps"] == [{"start": format_time(SAVED), "end": format_time(NOW - HOUR)}]
    assert item["attainment"] == "Incomplete"


def test_a_calm_slo_is_met_so_far_on_its_saved_hours_and_a_past_month_ignores_today(items):
    assert items(saved(web(remaining=50, observedGeneration=0)), *THIS_MONTH)["web"]["attainment"] == "Met so far"
    item = items(saved(web()))["web"]
    assert (item["attainment"], item["status"]["events"]["bad"], item["notes"]) == ("Met", 720, [])


def test_a_month_that_holds_while_the_slos_own_window_is_violated_is_not_green(items, report):
    objects = saved(web(bad=3))
    item = items(objects, *THIS_MONTH)["web"]
    assert (item["attainment"], "its own window" in item["notes"][0]) == ("Met so far", True)
    assert "badge good" not in report(objects, *THIS_MONTH, "-o", "html").stdout


@pytest.mark.parametrize(("fields", "result"), [({}, "Missed"), ({"observedGeneration": 0}, "Incomplete")])
def test_a_composite_follows_its_members_unsaved_hours(items, fields, result):
    both = stored_slo("both", indicator={"composite": {"objectives": [{"name": "web", "weight": 1}]}})
    assert items([*saved(web(**fields)), both], *THIS_MONTH)["both"]["attainment"] == result


@pytest.mark.parametrize("window", STARTS)
def test_a_statement_of_the_window_has_the_events_of_the_status_and_draws_them(window):
    slo = StoredSLO.of(web(window))
    subject = subject_of(slo, LedgerContents({KEY: LEDGER}), [])
    statement = Statements({}, lambda one: terms_of_window(one, one.objective, NOW + 300), NOW + 300).of(subject)
    counts, events = statement.counts, slo.status.events
    assert counts.figures.tally == pytest.approx((events.bad, events.total))
    assert (counts.through, counts.worst_hours[0].tally.bad) == (NOW, 9000)
    assert counts.worst_hours[0].span == Span(max(SAVED, STARTS[window]), NOW)
    drawn = burn_down(counts, statement.terms)
    assert float(drawn.line.split(",")[-1]) > drawn.zero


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
    pages = [raw for (kind, _), raw in shop.cluster.objects.items() if kind is names.LEDGER]
    shop.now = at("2025-12-02T02:26")
    shop.reconcile()
    assert pages == [raw for (kind, _), raw in shop.cluster.objects.items() if kind is names.LEDGER]
    (item,) = json.loads(shop.report("json", "2025-12"))["items"]
    assert item["status"]["events"] == {"bad": 200, "total": (shop.now - DECEMBER) / 3}
    assert (item["attainment"], item["countedThrough"]) == ("Met so far", format_time(shop.now))
    assert item["status"].get("incident") == shop.cluster.slo["status"].get("incident")
