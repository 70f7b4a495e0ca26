"""A month of 24 customers on a real Prometheus: each one judged, stated and credited."""

import csv
import io
import json
import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from slo_operator.api import names
from slo_operator.demo.sandbox import Prometheus
from slo_operator.times import Span, format_time
from tests.support.customers import NAMES, OUTAGES, SLA, history, true_counts
from tests.support.slos import HOUR, condition, ratio, service
from tests.support.stored import at
from tests.support.timelapse import Timelapse

NOVEMBER, NOW = Span(at("2025-10-31T18:30"), at("2025-11-30T18:30")), at("2025-12-01T06:10")
MOVE = Span(at("2025-11-08T02:45"), at("2025-11-08T05:15"))
FORMATS = ("html", "markdown", "csv", "json")


def counts_for(name):
    return lambda time: (
        NOVEMBER.start < time <= NOVEMBER.end and not (name == "tenant-01x" and MOVE.start < time <= MOVE.end)
    )


def window(span, **spec):
    return {"selector": {}, "start": format_time(span.start), "end": format_time(span.end), **spec}


@pytest.fixture(scope="module")
def prometheus():
    with Prometheus(history=history()) as prometheus:
        yield prometheus


@pytest.fixture(scope="module")
def shop(prometheus):
    """November is closed, and the backend has forgotten it since."""
    with pytest.MonkeyPatch.context() as patch, Timelapse(patch, prometheus.url, NOVEMBER.end - HOUR) as shop:
        shop.apply(
            "move", window(MOVE, groups={"customer": "tenant-01x"}, reason="Move tenant-01x"), names.MAINTENANCE_WINDOW
        )
        shop.apply("sla", SLA | {"policy": {"freeze": {"below": 0, "selector": {"matchLabels": {}}}}})
        shop.reconcile()
        shop.in_november = shop.status("sla"), shop.run("gate", "sla")
        shop.pages = [shop.get("/slos/shop/sla?group=customer%3Dacme", is_leader=own) for own in (True, False)]
        shop.reconcile(NOW)
        with Prometheus(history=service("api", 10, 0, NOW - HOUR, NOW + HOUR, labels=',customer="acme"')) as new:
            shop.url = new.url
            shop.restart()
            shop.reconcile(NOW + 600)
            yield shop


def report(shop, *flags):
    return shop.run("report", "--period", "2025-11", *flags)


def item(shop, *flags):
    (found,) = json.loads(report(shop, "-o", "json", *flags).stdout)["items"]
    return found


def test_one_group_that_misses_makes_the_slo_violated_and_closes_the_gate_though_the_total_is_met(shop):
    status, gate = shop.in_november
    assert (status["phase"], status["errorBudget"]["remaining"] > 0, status["policy"]) == (
        "Violated",
        True,
        {"frozen": True},
    )
    assert (status["groupCount"], status["violatedGroups"], gate.exit_code) == (24, 3, 1)
    missed = {group["labels"]["customer"]: group.get("target") for group in status["groups"] if not group["compliant"]}
    assert missed == {"acme": None, NAMES[1]: None, "tenant-00x": 99.999}
    assert condition(status)["message"].startswith("A group has spent")


def test_a_groups_page_has_the_figure_of_the_status_on_the_leader_and_on_a_standby(shop):
    acme = next(group for group in shop.in_november[0]["groups"] if group["labels"] == {"customer": "acme"})
    for page in shop.pages:
        assert (f"{acme['errorBudget']['remaining']}%" in page, "tenant-" in page) == (True, False)


@pytest.mark.parametrize("name", NAMES)
def test_each_statement_has_the_events_the_downtime_and_the_credit_of_the_simulation(shop, name):
    (bad, total), found = true_counts(name, counts_for(name)), item(shop, "--group", f"customer={name}")
    minutes = (NOVEMBER.seconds - MOVE.seconds * (name == "tenant-01x")) / 60
    assert found["status"]["events"] == {"bad": bad, "total": total}
    assert found["downtimeMinutes"] == pytest.approx(bad / total * minutes, abs=0.006)
    assert found["credit"] == {"acme": 10, NAMES[1]: 25}.get(name, 0)
    assert found["attainment"] == ("Missed" if name in ("acme", NAMES[1], "tenant-00x") else "Met")


def test_the_rows_of_each_group_add_up_to_the_total_and_names_stay_text(shop):
    rows, whole = list(csv.DictReader(io.StringIO(report(shop, "--each-group", "-o", "csv").stdout))), item(shop)
    added = {side: sum(int(row[f"{side}_events"]) for row in rows) for side in ("bad", "total")}
    assert (len(rows), added, whole["attainment"]) == (24, whole["status"]["events"], "Missed")
    assert (rows[0]["group_customer"], rows[0]["credit_percent"]) == (f"'{NAMES[1]}", "25.0")
    assert "credit" not in whole


@pytest.mark.parametrize("output", FORMATS)
@pytest.mark.parametrize("audience", ["customer", "internal"])
def test_a_statement_holds_no_other_groups_name_or_count_and_no_total(shop, audience, output):
    text = report(shop, "--group", "customer=acme", "--audience", audience, "-o", output).stdout
    each = {name: true_counts(name, counts_for(name)) for name in NAMES}
    own, numbers = (
        each.pop("acme"),
        {
            int(found)
            for found in re.findall(r"(?<![\d.])\d+", re.sub(r"(?<=\d),(?=\d{3}\D)" * (output != "csv"), "", text))
        },
    )
    whole = item(shop)["status"]
    foreign = {count for counts in each.values() for count in counts if count > 2100} | {*whole["events"].values()}
    assert ({*own} <= numbers, foreign & numbers) == (True, set())
    assert [word for word in ("tenant", "cmd", "Inc.", str(whole["currentSLI"]), "99.999") if word in text] == []


@pytest.mark.parametrize("output", FORMATS)
def test_a_customer_gets_no_counts_of_all_customers(shop, output):
    result, events = report(shop, "--audience", "customer", "-o", output), item(shop)["status"]["events"]
    assert [n for n in events.values() if str(n) in result.stdout or f"{n:,}" in result.stdout] == []
    assert [word for word in ('"events"', "acme", "tenant", "of 24") if word in result.stdout] == []
    assert ("Missed" in result.stdout, "give --group" in result.stderr) == (True, True)


def test_the_review_opens_with_what_was_missed_and_names_the_customer_behind_each_incident(shop):
    found, opening = item(shop), report(shop).stdout.partition("| Objective")[0]
    causes = [(one["start"], one["causes"][0]["labels"]["customer"]) for one in found["incidents"]]
    assert causes == [(format_time(OUTAGES[name][0]), name) for name in (NAMES[1], "acme")]
    assert ("3 of 24 groups missed" in opening, "customer=acme" in opening) == (True, True)


def test_a_customers_name_is_text_in_html(shop):
    page = report(shop, "--group", f"customer={NAMES[1]}", "--audience", "customer", "-o", "html").stdout
    assert ("&lt;b&gt;&amp;, Inc." in page, '"<b>' in page) == (True, False)


def test_an_unknown_customer_gets_no_verdict(shop):
    result = report(shop, "--group", "customer=amce")
    assert (result.exit_code, "This group has no events" in result.stderr, "Met" in result.stdout) == (3, True, False)


def test_an_edit_leaves_a_trace_and_the_closed_month_keeps_its_own_terms(shop):
    before = item(shop, "--group", "customer=acme")
    edited = {
        "groups": {"targets": [{"match": {"customer": "acme"}, "target": 90}]},
        "credits": [],
        "hours": {"to": "12:00"},
    }
    shop.apply("sla", SLA | edited)
    shop.reconcile(NOW + 1200)
    assert item(shop, "--group", "customer=acme") == before
    (whole,), (own,) = (
        shop.items("report", "--period", "2025-12", *flags).values() for flags in ((), ("--group=customer=acme",))
    )
    assert [change["field"] for change in whole["changes"]] == ["groups", "credits", "hours"]
    assert [(one["field"], one["to"]) for one in own["changes"] if one["field"] != "hours"] == [
        ("target", 90),
        ("credits", []),
    ]


def test_hours_in_a_half_hour_zone_count_only_their_own_events_also_for_a_composite(monkeypatch, prometheus):
    zone, now = ZoneInfo("Asia/Kolkata"), at("2025-11-14T12:07")
    common = {"target": 99, "window": "week", "timeZone": zone.key, "scrapeInterval": "15m", "absentAfter": "1h"}
    acme = {"ratio": {side: query.replace("}", ',customer="acme"}') for side, query in ratio("api")["ratio"].items()}}
    night, day = {"days": ["Tue", "Wed"], "from": "19:00", "to": "03:00"}, {"from": "15:30", "to": "18:30"}

    def truth(is_in):
        start = at("2025-11-09T18:30")
        return true_counts("acme", lambda time: start < time <= now and is_in(datetime.fromtimestamp(time, zone)))

    with Timelapse(monkeypatch, prometheus.url, now) as shop:
        shop.apply("night", common | {"indicator": acme, "hours": night})
        shop.apply("always", common | {"indicator": acme})
        of = {"indicator": {"composite": {"combine": "Series", "objectives": [{"name": "always"}]}}}
        shop.apply("day", common | of | {"hours": day})
        shop.apply("cut", common | of | {"hours": night})
        shop.reconcile()
        bad, total = truth(lambda t: (t.weekday() in (1, 2) and t.hour >= 19) or (t.weekday() in (2, 3) and t.hour < 3))
        # Its hours are over for this week, so no more events are expected.
        assert shop.status("night")["events"] == {"bad": bad, "total": total}
        assert shop.status("night")["errorBudget"]["remaining"] == pytest.approx(100 - 10_000 * bad / total, abs=0.011)
        bad, total = truth(lambda t: (15, 30) <= (t.hour, t.minute) < (18, 30))
        assert shop.status("day")["currentSLI"] == pytest.approx(100 - 100 * bad / total, abs=0.0002)
        assert "give it the same hours" in condition(shop.status("cut"), "Ready")["message"]
        reported = shop.items("report", "--period", "2025-W46")
        for name in ("night", "day"):
            assert reported[name]["status"]["errorBudget"]["remaining"] == shop.status(name)["errorBudget"]["remaining"]
