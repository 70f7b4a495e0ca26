"""Statements of groups, sums and trends, from stored ledgers."""

import csv
import io
import json
from dataclasses import replace
from zoneinfo import ZoneInfo

import pytest

from slo_operator.agreement import Agreement
from slo_operator.api import names
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.api.status import Incident
from slo_operator.budget import Tally, Target
from slo_operator.counting.bucket import MAX_GROUPS, Anomaly, Bucket, Cause, DataQuality
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import decode_page, encode_pages, format_of, longest_pages
from slo_operator.ledger.periods import Amendment, ClosedPeriod
from slo_operator.ledger.sync import late_data_in
from slo_operator.ledger.terms import TERMS_KEY, LateData, TermsLog, Version
from slo_operator.maintenance import Exclusion
from slo_operator.objective import compile_objective
from slo_operator.times import DAY, HOUR, Span, format_time
from tests.support.stored import at, current_status, hourly_ledger, stored, stored_pages, stored_slo

NOVEMBER = Span(at("2025-11-01"), at("2025-12-01"))
OUTAGE = Span(at("2025-11-12T09:00"), at("2025-11-12T10:00"))
TERMS = {"groups": {"judge": "Each"}, "credits": [{"below": 99, "percent": 10}, {"below": 95, "percent": 25}]}
SLA = stored_slo("sla", groupBy=["customer"], description="It answers", **TERMS)
CLOSED = ClosedPeriod(
    NOVEMBER, "month", "UTC", Target.of(99), (), NOVEMBER.end, (), Agreement.of(TERMS, ZoneInfo("UTC"))
)


def bucket(quality=None, **groups):
    tallies = {(name,): Tally(*counts) for name, counts in groups.items()}
    return Bucket(Tally(*map(sum, zip(*tallies.values(), strict=True))), HOUR, True, tallies, quality)


def month(start=NOVEMBER.start, period=CLOSED, quality=None, bad=2000):
    """acme has 100,000 events in a whole month, of which `bad` fail in one hour."""
    ledger = Ledger()
    ledger.group_by = ("customer",)
    for hour in Span(start, NOVEMBER.end).split(HOUR):
        is_outage = hour == OUTAGE
        acme = (bad, 28_100) if is_outage else (0, 100)
        ledger.put(hour, bucket(quality if is_outage else None, acme=acme, big=(1, 10_000)))
    ledger.close(period)
    return ledger


def with_log(slo, ledger, log):
    page = Ledger()
    page.terms = log
    page.put(Span(0, HOUR), Bucket(Tally(), 0, False, {}))
    return [slo, *stored_pages(slo, ledger), *stored_pages(slo, page, TERMS_KEY)]


def of_group(items, objects, name, *flags):
    (found,) = items(objects, "--group", f"customer={name}", *flags).values()
    return found


@pytest.mark.parametrize("output", ["html", "markdown", "csv", "json"])
def test_a_period_with_too_little_data_states_no_credit_and_says_why(report, output):
    objects = [SLA, *stored_pages(SLA, month(at("2025-11-10")))]
    text = report(objects, "--group", "customer=acme", "--audience", "customer", "-o", output).stdout
    assert "Only 70% of this period was measured" in text
    assert [word for word in ('"credit"', "of the fee") if word in text] == []


def test_a_credit_is_only_for_a_whole_period(items):
    objects = [SLA, *stored_pages(SLA, month())]
    assert of_group(items, objects, "acme")["credit"] == 10
    assert "credit" not in of_group(items, objects, "acme", "--period", "2025-W46")


def test_doubt_takes_the_verdict_and_the_credit_only_from_the_group_that_it_is_about(items):
    doubt = DataQuality.of_doubt(Anomaly(OUTAGE.start, Cause.JUMP, 'x{customer="acme"}'), -2000, 0, ("acme",))
    objects = [SLA, *stored_pages(SLA, month(quality=doubt))]
    acme, big = (of_group(items, objects, name) for name in ("acme", "big"))
    assert (acme["attainment"], "credit" in acme, big["attainment"], big["credit"]) == ("Incomplete", False, "Met", 0)
    assert ("acme" in json.dumps(big), items(objects)["sla"]["attainment"]) == (False, "Incomplete")


def test_a_group_is_told_only_of_the_amendments_that_concern_it(items):
    agreed = Amendment(NOVEMBER.end + DAY, "Agreed", (Exclusion(OUTAGE, "move", "", (("customer", "acme"),)),))
    objects = [SLA, *stored_pages(SLA, month(period=replace(CLOSED, amendments=(agreed,))))]
    acme, big = (of_group(items, objects, name) for name in ("acme", "big"))
    assert (acme["credit"], acme["amendments"][0]["before"]["credit"], acme["status"]["events"]["bad"]) == (0, 10, 0)
    assert ("amendments" in big, big["exclusions"], big["status"]["events"]["bad"]) == (False, [], 720)


def test_late_data_shows_a_group_its_own_figure_before(items):
    key, ledger = stored_pages(SLA, month())[0]["spec"]["key"], month(bad=0)
    late = late_data_in(ledger, month(), CLOSED, LateData(NOVEMBER.end + DAY, "Late data", key, NOVEMBER, OUTAGE))
    objects = with_log(SLA, ledger, TermsLog(late_data=(late,)))
    (amendment,) = of_group(items, objects, "acme")["amendments"]
    assert {name: amendment["before"][name] for name in ("attainment", "events", "credit")} == {
        "attainment": "Met",
        "events": {"bad": 0, "total": 100_000},
        "credit": 0,
    }
    assert "amendments" not in of_group(items, objects, "big")
    assert items(objects)["sla"]["amendments"][0]["before"]["attainment"] == "Met"


@pytest.mark.parametrize("flags", [(), ("--audience", "customer")])
def test_nightly_maintenance_takes_one_line(report, flags):
    slo = stored_slo("web")
    spec = {"selector": {}, "start": "2025-10-01T00:00:00Z", "schedule": "0 2 * * *", "duration": "1h"}
    objects = [
        slo,
        *stored_pages(slo, hourly_ledger(*NOVEMBER)),
        stored(names.MAINTENANCE_WINDOW, "nightly", spec=spec),
    ]
    lines = [line for line in report(objects, *flags).stdout.splitlines() if "02:00" in line]
    assert ["in 30 stretches" in line for line in lines] == [True]


def test_a_report_has_the_period_before_a_trend_and_what_changed(report, items):
    slo = stored_slo("web")
    ledger = hourly_ledger(at("2024-09-01"), NOVEMBER.end, lambda hour: 20 if hour >= NOVEMBER.start else 1)
    objects = [slo, *stored_pages(slo, ledger)]
    found = items(objects)["web"]
    assert [(one["period"], one["currentSLI"]) for one in found["trend"][::12]] == [("2024-11", 99.9), ("2025-11", 98)]
    assert (found["previous"]["period"], found["previous"]["attainment"], len(found["trend"])) == ("2025-10", "Met", 13)
    assert "Met before, Missed now. The budget left went from 90% to -100%." in report(objects).stdout


def test_an_incident_keeps_the_cause_that_the_operator_found_and_calm_days_are_not_listed(report, items):
    slo, cause = stored_slo("web"), {"labels": {"route": "/pay"}, "share": 100, "trafficShare": 20}
    times = {"since": format_time(OUTAGE.start + 300), "until": format_time(OUTAGE.end - 600)}
    ledger = hourly_ledger(*NOVEMBER, lambda hour: 720 if hour == OUTAGE.start else 1)
    objects = with_log(
        slo, ledger, TermsLog(incidents=(Incident.model_validate(times | {"spent": 9, "causes": [cause]}),))
    )
    (incident,) = items(objects)["web"]["incidents"]
    assert (incident["start"], incident["spent"], incident["causes"]) == (times["since"], 10, [cause])
    text = report(objects).stdout
    assert (text.index("route=/pay") < text.index("| Objective"), text.count(" Nov 2025 |")) == (True, 1)


def labelled(name, errors, total, **spec):
    slo = stored_slo(name, **spec)
    slo["metadata"]["labels"] = {"service": "cart"}
    return [slo, *stored_pages(slo, hourly_ledger(*NOVEMBER, lambda _: errors, total))]


def test_a_sum_weighs_by_events_and_is_incomplete_while_a_part_is_lacking(report):
    parts = [*labelled("eu", 1, 10_000), *labelled("us", 5, 100)]
    (found,) = json.loads(report(parts, "--sum", "service", "-o", "json").stdout)["sums"]
    assert (found["events"], found["attainment"]) == ({"bad": 6 * 720, "total": 10_100 * 720}, "Met")
    (row,) = csv.DictReader(
        io.StringIO(report([*parts, labelled("asia", 0, 1)[0]], "--sum=service", "-o", "csv").stdout)
    )
    assert (row["attainment"], row["notes"]) == ("Incomplete", "It lacks the events of shop/asia.")
    for output in ("html", "markdown"):
        assert "7,272,000" in report(parts, "--sum=service", "-o", output).stdout


def test_a_sum_of_unlike_targets_is_an_error_that_names_them(report):
    result = report([*labelled("eu", 1, 100), *labelled("us", 1, 100, target=99.5)], "--sum", "service")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "shop/eu has 99%, shop/us has 99.5%" in result.stderr


def test_a_composite_is_reported_from_a_member_of_another_namespace_which_is_not_listed(items):
    member, own = stored_slo("pay", namespace="payments"), stored_slo("cart")
    listed = [{"name": "cart"}, {"name": "pay", "namespace": "payments"}]
    objects = [stored_slo("buy", indicator={"composite": {"combine": "Series", "objectives": listed}}), member, own]
    objects += [page for slo in (member, own) for page in stored_pages(slo, hourly_ledger(*NOVEMBER, lambda _: 100))]
    assert {name: found["status"]["currentSLI"] for name, found in items(objects).items()} == {"buy": 81, "cart": 90}


def grouped_ledger(counts, *group_by, during=NOVEMBER):
    """Every hour has these counts, by the groups' values."""
    ledger, tallies = Ledger(), {tuple(name.split("/")): Tally(*own) for name, own in counts.items()}
    ledger.group_by = group_by or ("customer",)
    for hour in during.split(HOUR):
        ledger.put(hour, Bucket(Tally(*map(sum, zip(*tallies.values(), strict=True))), HOUR, True, tallies))
    return ledger


def grouped(name, counts, *group_by, during=NOVEMBER, **spec):
    slo = stored_slo(name, groupBy=[*group_by] or ["customer"], **spec)
    slo["metadata"]["labels"] = {"service": "cart"}
    return [slo, *stored_pages(slo, grouped_ledger(counts, *group_by, during=during))]


def test_time_that_was_counted_without_the_label_is_a_gap_for_a_group(items):
    october = Span(at("2025-10-01"), NOVEMBER.start)
    ungrouped = hourly_ledger(*october, lambda _: 900)
    ungrouped.close(ClosedPeriod(october, "month", "UTC", Target.of(99), (), october.end))
    objects = [SLA, *stored_pages(SLA, month(bad=0)), *stored_pages(stored_slo("sla"), ungrouped)]
    both = of_group(items, objects, "acme", "--from", "2025-10-01", "--to", "2025-12-01")
    assert (both["attainment"], both["status"]["window"]["coverage"]) == ("Incomplete", 49.18)
    assert of_group(items, objects, "acme", "--period", "2025-10")["notes"] == [
        "This time was not counted by customer."
    ]


@pytest.mark.parametrize("audience", ["internal", "customer"])
def test_an_slo_in_which_a_group_never_had_events_is_not_in_its_statement(report, audience):
    objects = [
        SLA,
        *stored_pages(SLA, month()),
        *grouped("hooli", {"hooli": (0, 9)}, description="hooli's own cluster"),
    ]
    result = report(objects, "--group", "customer=acme", "--audience", audience)
    assert ("hooli" in result.stdout, "98%" in result.stdout, result.exit_code) == (False, True, 0)
    assert "shop/hooli: This group has no events" in result.stderr
    assert report(objects, "--group", "customer=acne", "--audience", audience).exit_code == 3


def test_a_customer_is_not_told_of_maintenance_that_covers_none_of_its_groups(report, items):
    objects = grouped("sla", {"shared/acme": (0, 10), "hooli-1/hooli": (0, 10)}, "cell", "customer")
    for cell in ("shared", "hooli-1"):
        spec = {"selector": {}, "start": format_time(OUTAGE.start), "end": format_time(OUTAGE.end)}
        objects.append(stored(names.MAINTENANCE_WINDOW, cell, spec=spec | {"groups": {"cell": cell}}))
    acme = of_group(items, objects, "acme")
    assert ([one["name"] for one in acme["exclusions"]], acme["status"]["events"]["total"]) == (["shared"], 7190)
    assert "hooli" not in json.dumps(acme)


def test_a_statement_that_is_missed_above_its_target_says_why(report):
    text = report([SLA, *stored_pages(SLA, month())], "--audience", "customer").stdout
    assert ("Result: Missed" in text, "Achieved: 99.96" in text, "at least one missed it" in text) == (True,) * 3


def test_each_group_of_one_group_is_that_group(report):
    result = report([SLA, *stored_pages(SLA, month())], "--each-group", "--group", "customer=acme", "-o", "csv")
    rows = [(row["group"], row["credit_percent"]) for row in csv.DictReader(io.StringIO(result.stdout))]
    assert (result.exit_code, rows) == (0, [("customer=acme", "10.0")])


def test_a_group_that_the_status_lists_as_missed_is_not_met_by_its_older_hours(items):
    listed = [{"labels": {"customer": "acme"}, "compliant": False, "errorBudget": {"remaining": -5}}]
    saved = Span(NOVEMBER.end, at("2025-12-16T02:00"))
    slo, *pages = grouped("sla", {"acme": (0, 10), "big": (0, 10)}, during=saved, **TERMS)
    objects = [slo | {"status": current_status(groups=listed, phase="Violated")}, *pages]
    found = [of_group(items, objects, name, "--period", "2025-12")["attainment"] for name in ("acme", "big")]
    assert found == ["Incomplete", "Met so far"]


def test_a_customers_sum_states_no_credit_that_its_rows_for_billing_contradict(items):
    counts = {"acme/eu": (4, 100), "acme/us": (0, 1000), "big/eu": (2, 100), "big/us": (3, 100)}
    objects = grouped("sla", counts, "customer", "region", **TERMS)
    found = [of_group(items, objects, name).get("credit") for name in ("acme", "acme,region=eu", "big")]
    assert found == [None, 10, 10]


def test_agreed_time_in_an_hour_that_cannot_be_cut_is_a_gap(items):
    objects = grouped("sla", {"acme": (1, 1000)}, hours={"from": "09:30", "to": "11:30"}, **TERMS)
    acme = of_group(items, objects, "acme")
    assert (acme["status"]["window"]["coverage"], acme["attainment"], "credit" in acme) == (50, "Incomplete", False)


def test_a_group_whose_counts_cannot_be_right_is_named(report):
    result = report(grouped("sla", {"acme": (20, 10), "big": (0, 9000)}), "--each-group", "-o", "csv")
    assert (result.exit_code, "The group 'customer=acme' has more errors" in result.stdout) == (3, True)


def edited(before, after, ledger):
    """The SLO's terms were edited on 30 November."""
    slos = [stored_slo("sla", groupBy=["customer"], **terms) for terms in (before, after)]
    objectives = (compile_objective(ServiceLevelObjective.model_validate(slo)) for slo in slos)
    versions = map(Version.of, objectives, [(), ()], ["", ""], [NOVEMBER.start, NOVEMBER.end - DAY])
    return with_log(slos[1], ledger, TermsLog(tuple(versions)))


def test_hours_that_were_narrowed_past_an_outage_do_not_hide_the_miss(report):
    ledger = month()
    ledger.periods.clear()
    objects = edited(TERMS, {"hours": {"from": "10:00"}, "credits": [{"below": 0.9, "percent": 5}]}, ledger)
    text = report(objects, "--group", "customer=acme", "--audience", "customer").stdout
    assert "Result: Met, but Missed under earlier terms" in text
    assert 'The hours changed from "At all times" to "Every day, 10:00 to 24:00" on 30 Nov' in text
    assert 'The credits changed from "10% below 99%; 25% below 95%" to "5% below 90%" on 30 Nov' in text


def sum_of(report, objects, *flags):
    (found,) = json.loads(report(objects, "--sum", "service", "-o", "json", *flags).stdout)["sums"]
    return found


def test_a_customers_sum_is_whole_without_a_cluster_that_it_does_not_use_but_not_without_one_that_cannot_tell(report):
    own_target = {"groups": {"targets": [{"match": {"customer": "acme"}, "target": 99.5}]}}
    parts = [*grouped("eu", {"acme": (1, 1000)}, **own_target), *grouped("us", {"big": (500, 1000)})]
    found = sum_of(report, parts, "--group", "customer=acme")
    assert (found["attainment"], found["target"], found["events"]) == ("Met", 99.5, {"bad": 720, "total": 720_000})
    found = sum_of(report, [*parts, *labelled("asia", 9, 10)], "--group", "customer=acme")
    assert (found["attainment"], found["lacking"]) == ("Incomplete", ["shop/asia"])


def test_a_sum_judges_each_group_if_any_of_its_slos_does(report):
    parts = [*grouped("eu", {"acme": (9, 10), "big": (0, 1000)}), *grouped("us", {"big": (0, 1000)}, **TERMS)]
    assert sum_of(report, parts)["attainment"] == "Missed"


def test_a_sum_in_which_a_group_has_two_targets_is_an_error_that_names_them(report):
    own_target = {"groups": {"targets": [{"match": {"customer": "acme"}, "target": 99.5}]}}
    result = report([*grouped("eu", {"acme": (0, 9)}, **own_target), *grouped("us", {"acme": (0, 9)})], "--sum=service")
    assert (result.exit_code, "for customer=acme: shop/eu has 99.5%, shop/us has 99%" in result.stderr) == (1, True)


def crowd(count, hours=2):
    ledger = Ledger()
    ledger.group_by = ("customer",)
    for hour in Span(NOVEMBER.start, NOVEMBER.start + hours * HOUR).split(HOUR):
        ledger.put(hour, bucket(**{f"c{number}": (number % 2, 1000 + number) for number in range(count)}))
    return ledger


def test_only_a_page_that_format_1_cannot_hold_has_format_2_and_one_group_of_it_is_read_alone():
    def payloads(ledger):
        return [payload for span in longest_pages(ledger.span) for _, payload in encode_pages(ledger, span)]

    plain = month(period=replace(CLOSED, agreement=Agreement()))
    assert [format_of(payloads(ledger)[-1]) for ledger in (plain, month(), crowd(500), crowd(501))] == [1, 2, 1, 2]
    (payload,) = payloads(crowd(501))
    hour = Span(NOVEMBER.start, NOVEMBER.start + HOUR)
    assert decode_page(payload).get(hour) == crowd(501).get(hour)
    assert decode_page(payload, (("customer", "c7"),)).get(hour).groups == {("c7",): (1, 1007)}
    assert decode_page(payload, None).get(hour) == crowd(501).get(hour)._replace(groups=None)


def test_no_group_is_dropped_in_silence_past_the_limit(report):
    ledger = crowd(3)
    ledger.put(Span(OUTAGE.start, OUTAGE.end), Bucket(Tally(0, 10**6), HOUR, True, None))
    result = report([SLA, *stored_pages(SLA, ledger)], "--each-group", "-o", "csv")
    assert (result.exit_code, f"more than {MAX_GROUPS:,} groups" in result.stdout) == (3, True)


@pytest.mark.parametrize(
    "flags",
    ["--group acme", "--each-group", "--each-group -o csv --audience customer", "--sum team --audience customer"],
)
def test_flags_that_cannot_work_are_wrong_usage(report, flags):
    assert report([], *flags.split()).exit_code == 2
