import json

import pytest

from slo_operator.times import HOUR
from tests.support.stored import ReadOnlyCluster, at, hourly_ledger, stored_pages, stored_slo

WEB = stored_slo("web", timeZone="Europe/Berlin")
GAP = at("2025-10-25T01:00")
PAGES = stored_pages(WEB, hourly_ledger(at("2025-10-25"), at("2025-10-28"), lambda hour: None if hour == GAP else 2))


@pytest.fixture
def history(monkeypatch):
    return lambda objects, flags: ReadOnlyCluster(*objects).run(monkeypatch, "history", *flags.split())


def test_hours_are_printed_and_one_without_data_has_no_counts(history):
    assert history([WEB, *PAGES], "slo/web --to 2025-10-25T01:30:00Z").stdout.splitlines() == [
        "namespace,name,start,end,bad,total,covered",
        "shop,web,2025-10-25T00:00:00Z,2025-10-25T01:00:00Z,2,1000,3600",
        "shop,web,2025-10-25T01:00:00Z,2025-10-25T02:00:00Z,,,0",
    ]


def test_days_are_those_of_the_slos_time_zone(history):
    (item,) = json.loads(history([WEB, *PAGES], "slo/web --step 1d -o json").stdout)["items"]
    assert [day["covered"] // HOUR for day in item["history"]] == [21, 25, 24, 1]
    long_day = {"start": "2025-10-25T22:00:00Z", "end": "2025-10-26T23:00:00Z", "bad": 50, "total": 25_000}
    assert item["history"][1] == long_day | {"covered": 25 * HOUR}


def test_an_earlier_indicator_is_left_out_and_a_deleted_slos_ledger_is_not(history):
    earlier = stored_pages(WEB, hourly_ledger(at("2025-10-20"), at("2025-10-26"), lambda _: 9), "earlier")
    alone = history([WEB, *PAGES], "slo/web").stdout
    assert history([WEB, *PAGES, *earlier], "slo/web").stdout == history([*PAGES, *earlier], "web").stdout == alone


def test_a_selector_names_the_slos_that_have_no_counts(history):
    query = stored_slo("query", window="30d", indicator=None, metricQuery="up")
    result = history([WEB, *PAGES, query], "-l !team")
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, 73)
    assert "shop/query: A composite or metricQuery" in result.stderr


@pytest.mark.parametrize(
    ("flags", "status", "why"),
    [
        ("", 2, "give slo/NAME or --selector"),
        ("slo/web -l a=b", 2, "not both"),
        ("pod/web", 2, "names no SLO"),
        ("slo/web --from 2025-10-26 --to 2025-10-25", 2, "before --to"),
        ("slo/web --from 2025-11-01", 3, "no counts"),
        ("slo/gone", 3, "no SLO gone"),
    ],
)
def test_what_cannot_be_printed_says_why(history, flags, status, why):
    result = history([WEB, *PAGES], flags)
    assert (result.exit_code, why in result.stderr) == (status, True)


def test_a_damaged_page_is_not_printed_as_a_gap(history):
    result = history([WEB, *(page | {"spec": page["spec"] | {"payload": "AAAA"}} for page in PAGES)], "slo/web")
    assert (result.exit_code, "is damaged" in result.stderr) == (3, True)


def test_the_kind_is_spelled_as_for_kubectl_and_explain(history):
    assert history([WEB, *PAGES], "slobj/web").stdout == history([WEB, *PAGES], "slo/web").stdout != ""
