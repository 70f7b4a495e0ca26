import csv
import io
import json

import pytest
from markdown_it import MarkdownIt

from slo_operator.api import names
from slo_operator.budget import Tally, Target
from slo_operator.counting.bucket import Anomaly, Bucket, Cause, DataQuality
from slo_operator.ledger.periods import ClosedPeriod, PastViolation, Period
from slo_operator.maintenance import Exclusion
from slo_operator.times import DAY, HOUR, Span, format_time
from tests.support.stored import at, hourly_ledger, stored, stored_pages, stored_slo

NOVEMBER = Span(at("2025-11-01"), at("2025-12-01"))
OUTAGE = Span(at("2025-11-25T04:00"), at("2025-11-25T05:00"))
NOW = at("2025-12-16T03:00")
WEB = stored_slo("web")


def closed(span=NOVEMBER, zone="UTC", target=99, exclusions=(), closed_at=NOVEMBER.end, bad=None):
    """From October to mid-December: one error in 1,000 each hour, and 721 in the outage."""
    ledger = hourly_ledger(at("2025-10-01"), at("2025-12-16"), bad or (lambda hour: 721 if hour == OUTAGE.start else 1))
    ledger.close(ClosedPeriod(span, "month", zone, Target.of(target), tuple(exclusions), closed_at))
    return ledger


def maintenance(span):
    spec = {"selector": {}, "start": format_time(span.start), "end": format_time(span.end)}
    return stored(names.MAINTENANCE_WINDOW, "later", spec=spec)


def test_last_month_is_reported_with_its_budget_and_worst_hour(items):
    item = items([WEB, *stored_pages(WEB, closed())])["web"]
    assert (item["attainment"], item["closed"]) == ("Met", True)
    assert item["status"]["events"] == {"bad": 1440, "total": 720_000}
    assert item["status"]["errorBudget"] == {"remaining": 80}
    assert (item["worstHours"][0]["start"], item["worstHours"][0]["budgetSpent"]) == ("2025-11-25T04:00:00Z", 10.01)


def test_a_later_target_indicator_or_maintenance_does_not_rewrite_a_closed_period(items):
    edited = stored_slo("web", target=99.99, timeZone="Asia/Tokyo")
    first = stored_pages(edited, closed(), "earlier")
    again = stored_pages(edited, closed(target=99.99, closed_at=NOW, bad=lambda _: 0))
    status = items([edited, *again, *first, maintenance(OUTAGE)])["web"]["status"]
    assert (status["target"], status["errorBudget"]["remaining"]) == (99, 80)


@pytest.mark.parametrize("is_closed", [True, False])
def test_a_week_across_two_months_takes_each_part_from_its_own_ledger_with_its_own_target(items, is_closed):
    october = Span(at("2025-10-01"), NOVEMBER.start)
    later = hourly_ledger(october.start, NOVEMBER.end, lambda _: 3)
    if is_closed:
        later.close(ClosedPeriod(NOVEMBER, "month", "UTC", Target.of(99), (), NOVEMBER.end))
    pages = [*stored_pages(WEB, closed(october, target=98, bad=lambda _: 1), "earlier"), *stored_pages(WEB, later)]
    item = items([WEB, *pages], "--period", "2025-W44")["web"]
    # Five days of October with a budget of 2,400, and two of November with one of 480.
    assert item["status"]["events"] == {"bad": 120 + 144, "total": 168_000}
    assert item["status"]["errorBudget"]["remaining"] == pytest.approx(100 - 100 * 264 / 2880, abs=0.011)
    assert "different indicators" in json.dumps(item)


def test_a_gap_that_another_indicator_counted_is_pointed_out(items):
    today = stored_pages(WEB, closed(bad=lambda hour: None if hour < at("2025-11-11") else 1))
    earlier = stored_pages(WEB, hourly_ledger(NOVEMBER.start, at("2025-11-26")), "earlier")
    assert "counted with another indicator" in json.dumps(items([WEB, *today, *earlier])["web"])
    assert "counted with another indicator" not in json.dumps(items([WEB, *today])["web"])


def test_a_pruned_maintenance_window_stays_excluded(items):
    item = items([WEB, *stored_pages(WEB, closed(exclusions=[Exclusion(OUTAGE, "db", "Upgrade")]))])["web"]
    assert item["status"]["events"] == {"bad": 719, "total": 719_000}
    assert item["status"]["excluded"]["events"]["bad"] == 721
    assert item["worstHours"][0]["events"]["bad"] == 1


def test_a_month_in_a_half_hour_zone_takes_half_of_its_edge_hours(items):
    span = Span(at("2025-10-31T18:30"), at("2025-11-30T18:30"))
    ledger = closed(span, "Asia/Kolkata", bad=lambda _: 10)
    for edge in span:
        ledger.put(Span(edge - 1800, edge), Bucket(Tally(3, 500), 1800, True, {}))
        ledger.put(Span(edge, edge + 1800), Bucket(Tally(7, 500), 1800, True, {}))
    status = items([WEB, *stored_pages(WEB, ledger)])["web"]["status"]
    assert {"start": "2025-10-31T18:30:00Z", "end": "2025-11-30T18:30:00Z", "coverage": 100}.items() <= status[
        "window"
    ].items()
    assert status["events"] == {"bad": 7 + 719 * 10 + 3, "total": 720_000}


def test_a_week_of_a_monthly_slo_takes_the_target_and_exclusions_on_record(items):
    pages = stored_pages(WEB, closed(target=98, exclusions=[Exclusion(OUTAGE, "db", "")]))
    status = items([WEB, *pages, maintenance(NOVEMBER)], "--period", "2025-W48")["web"]["status"]
    assert (status["target"], status["events"]) == (98, {"bad": 167, "total": 167_000})


def test_an_open_period_follows_todays_terms_and_says_where_its_counts_end(items):
    objects = [WEB, *stored_pages(WEB, closed(target=90)), maintenance(Span(at("2025-12-02"), at("2025-12-03")))]
    item = items(objects, "--period", "2025-12")["web"]
    assert (item["attainment"], item["countedThrough"]) == ("Met so far", "2025-12-16T00:00:00Z")
    assert item["status"]["events"]["bad"] == 14 * 24
    # 14 of the 30 days that count have passed, at a tenth of the allowed errors.
    assert item["status"]["errorBudget"]["remaining"] == 95.33


def test_a_period_with_missing_days_is_not_plainly_met(items):
    item = items([WEB, *stored_pages(WEB, closed(bad=lambda hour: None if hour < at("2025-11-16") else 0))])["web"]
    assert (item["attainment"], item["status"]["window"]["coverage"]) == ("Incomplete", 50)
    assert item["gaps"] == [{"start": "2025-11-01T00:00:00Z", "end": "2025-11-16T00:00:00Z"}]


@pytest.mark.parametrize(
    ("first_day", "errors", "result", "compliant"),
    [(3, 0, "Met, with gaps", True), (5, 0, "Incomplete", None), (25, 11, "Missed", False)],
)
def test_under_nine_tenths_of_a_period_can_miss_the_target_but_not_meet_it(items, first_day, errors, result, compliant):
    ledger = closed(bad=lambda hour: None if hour < at(f"2025-11-{first_day:02}") else errors)
    item = items([WEB, *stored_pages(WEB, ledger)])["web"]
    assert (item["attainment"], item["status"].get("compliant")) == (result, compliant)


@pytest.mark.parametrize(("more", "result"), [(1000, "Met"), (10_000, "Incomplete")])
def test_a_period_whose_readings_disagree_is_incomplete_and_says_why(items, more, result):
    ledger, hour = closed(bad=lambda hour: 1), Span(at("2025-11-10"), at("2025-11-10T01:00"))
    doubt = DataQuality.of_doubt(Anomaly(hour.start, Cause.APPEARANCE, 'failed_total{pod="a"}'), more, 0)
    ledger.record(hour, ledger.get(hour)._replace(quality=doubt))
    item = items([WEB, *stored_pages(WEB, ledger)])["web"]
    assert item["attainment"] == result
    assert 'failed_total{pod="a"} appeared at 2025-11-10T00:00:00Z' in item["notes"][0]
    assert item["status"]["errorBudget"]["lowest"] < item["status"]["errorBudget"]["remaining"]


def test_violations_come_from_the_ledger_and_the_newer_status_and_seams_are_marked(items):
    ledger = closed()
    ledger.indicator_changes.append(OUTAGE.end)
    starts = (at("2025-10-02"), at("2025-11-02"))
    ledger.note_violations([*(PastViolation(s, s + HOUR, 98) for s in starts), PastViolation(OUTAGE.start, None, 98)])
    ended = {"start": format_time(OUTAGE.start), "end": format_time(OUTAGE.end + DAY), "lowestSLI": 97}
    item = items([stored_slo("web", {"violations": [ended]}), *stored_pages(WEB, ledger)])["web"]
    assert item["status"]["violations"] == [
        ended,
        {"start": "2025-11-02T00:00:00Z", "end": "2025-11-02T01:00:00Z", "lowestSLI": 98},
    ]
    assert item["seams"] == [format_time(OUTAGE.end)]


def test_groups_are_reported_worst_first_with_the_target_on_record(items):
    ledger = closed(target=98)
    ledger.group_by = ("route",)
    ledger.record(OUTAGE, Bucket(Tally(30, 1000), HOUR, True, {("/cart",): Tally(0, 500), ("/pay",): Tally(30, 500)}))
    groups = items([WEB, *stored_pages(WEB, ledger)])["web"]["status"]["groups"]
    assert [(g["labels"]["route"], g["errorBudget"]["remaining"]) for g in groups] == [("/pay", -200), ("/cart", 100)]


def composite(name, **weights):
    members = [{"name": member, "weight": weight} for member, weight in weights.items()]
    return stored_slo(name, indicator={"composite": {"objectives": members}})


def test_a_composite_is_the_weighted_mean_and_has_no_figures_with_a_missing_member_or_a_cycle(items):
    api = stored_slo("api")
    members = [WEB, *stored_pages(WEB, closed()), api, *stored_pages(api, closed(bad=lambda _: 6))]
    composites = [
        composite("both", web=3, api=1),
        composite("short", web=1, gone=1),
        composite("a", b=1),
        composite("b", a=1),
    ]
    found = items([*members, *composites])
    assert found["both"]["status"]["currentSLI"] == 99.7
    assert {found[name]["attainment"] for name in ("short", "a", "b")} == {"No figures"}


@pytest.mark.parametrize(("spoilt", "why"), [({"payload": "AAAA"}, "is damaged"), ({"format": 3}, "later release")])
def test_a_page_that_cannot_be_read_leaves_no_figures(report, spoilt, why):
    pages = stored_pages(WEB, closed())
    next(page for page in pages if page["spec"]["end"] > "2025-11-15")["spec"] |= spoilt
    result = report([WEB, *pages])
    assert result.exit_code == 3
    assert why in result.stderr
    assert "Result: No figures" in result.stdout
    assert [line for line in result.stdout.splitlines() if "Met" in line and "October" not in line] == []


def test_a_metric_query_is_named_without_figures_and_a_retained_ledger_is_still_reported(items):
    found = items([stored_slo("query", window="30d", indicator=None, metricQuery="up"), *stored_pages(WEB, closed())])
    assert {name: item["attainment"] for name, item in found.items()} == {"query": "No figures", "web": "Met"}
    assert "compliant" not in found["query"]["status"]


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", " =1"])
def test_a_formula_in_a_csv_cell_stays_text_and_a_negative_budget_a_number(report, formula):
    objects = [stored_slo("web", description=formula), *stored_pages(WEB, closed(target=99.9))]
    (row,) = csv.DictReader(io.StringIO(report(objects, "-o", "csv").stdout))
    assert (row["description"], row["budget_left_percent"]) == (f"'{formula}", "-100.0")


@pytest.mark.parametrize("text", ["<b>a</b> *b* [c](d) | `e` &amp;", "# a\n\n- b", "1. a", "---", "> a", "![a](b)"])
def test_markup_in_a_description_or_a_reason_stays_text_in_markdown(report, text):
    ledger = closed(exclusions=[Exclusion(OUTAGE, "db", text)])
    printed = report([stored_slo("web", description=text), *stored_pages(WEB, ledger)]).stdout
    inline = [token.children for token in MarkdownIt().enable("table").parse(printed) if token.type == "inline"]
    plain = ["".join(part.content for part in parts) for parts in inline if all(part.type == "text" for part in parts)]
    assert plain.count(" ".join(text.split())) == 2


@pytest.mark.parametrize("name", ["2026-11", "2026-Q4", "2026-W01", "2026-W53"])
def test_a_period_keeps_its_name(name):
    assert str(Period.named(name)) == name


@pytest.mark.parametrize("name", ["2026-13", "2026-Q5", "2025-W53", "november", "9999-12", ""])
def test_a_period_that_does_not_exist_is_wrong_usage(report, name):
    result = report([], "--period", name)
    assert result.exit_code == 2
    assert "is no period" in result.stderr


def test_a_composite_counts_members_of_other_time_zones_over_its_own_month(items):
    tokyo = stored_slo("tokyo", window="30d", timeZone="Asia/Tokyo")
    month = Span(NOVEMBER.start - 9 * HOUR, NOVEMBER.end - 9 * HOUR)
    # These errors are in Tokyo's December, and in the composite's November.
    late = closed(month, "Asia/Tokyo", bad=lambda hour: 720 * (hour == month.end))
    found = items(
        [WEB, *stored_pages(WEB, closed()), tokyo, *stored_pages(tokyo, late), composite("c", web=1, tokyo=1)]
    )
    assert [found[name]["status"]["currentSLI"] for name in ("web", "tokyo", "c")] == [99.8, 100, 99.85]


def test_the_worst_days_are_days_of_the_slos_time_zone(items, report):
    month = Span(NOVEMBER.start + 5 * HOUR, NOVEMBER.end + 5 * HOUR)
    objects = [WEB, *stored_pages(WEB, closed(month, "America/New_York"))]
    worst, second, *_ = items(objects)["web"]["worstDays"]
    assert worst == {
        "start": "2025-11-24T05:00:00Z",
        "end": "2025-11-25T05:00:00Z",
        "budgetSpent": 10.32,
        "events": {"bad": 744, "total": 24_000},
    }
    # The clocks went back that day.
    assert (second["start"], second["events"]) == ("2025-11-02T04:00:00Z", {"bad": 25, "total": 25_000})
    assert "| Mon 24 Nov 2025 | 744 | 10.32% |" in report(objects).stdout
    assert "Mon 24 Nov 2025" in report(objects, "-o", "html").stdout


def test_maintenance_that_is_still_to_come_is_planned_and_not_excluded(items, report):
    coming = Span(NOW + 7 * DAY, NOW + 7 * DAY + HOUR)
    objects = [WEB, *stored_pages(WEB, closed()), maintenance(coming)]
    item = items(objects, "--period", "2025-12")["web"]
    assert (item["exclusions"], [m["start"] for m in item["plannedMaintenance"]]) == ([], ["2025-12-23T03:00:00Z"])
    for output in ("markdown", "html"):
        text = report(objects, "--period", "2025-12", "-o", output).stdout
        assert ("Planned maintenance" in text, "| Maintenance" in text, "<h3>Maint" in text) == (True, False, False)


def test_a_range_is_widened_to_whole_hours_and_takes_the_terms_on_record(items):
    objects = [WEB, *stored_pages(WEB, closed(target=90))]
    status = items(objects, "--from", "2025-11-25T04:40:00Z", "--to", "2025-11-25T13:10:00Z")["web"]["status"]
    assert {"start": "2025-11-25T04:00:00Z", "end": "2025-11-25T14:00:00Z", "coverage": 100}.items() <= status[
        "window"
    ].items()
    assert (status["events"], status["errorBudget"]["remaining"]) == ({"bad": 730, "total": 10_000}, 27)
    as_range, as_month = items(objects, "--from", "2025-11-01", "--to", "2025-12-01")["web"], items(objects)["web"]
    assert [name for name in as_month if as_range.get(name) != as_month[name]] == ["trend", "previous"]


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ("--to 2025-11-02", "needs --from"),
        ("--from 2025-11-02 --period 2025-11", "not both"),
        ("--from 2025-11-02 --to 2025-11-02", "before --to"),
        ("--from 2026-01-01 --to 2026-02-01", "in the past"),
        ("--from 2025-11-02 --to 2999-01-01", "days apart"),
        ("--from 0001-01-01", "from 1970 to 2999"),
        ("--from soon", "is no time"),
    ],
)
def test_a_range_that_makes_no_sense_is_wrong_usage(report, flags, why):
    result = report([], *flags.split())
    assert (result.exit_code, why in result.stderr) == (2, True)
