"""`backtest` and `suggest` on two months of a quiet service, and on a day with faulty samples."""

import json
import re
from itertools import accumulate
from unittest.mock import patch

import pytest
import yaml
from click.testing import CliRunner

from slo_operator.cli import main
from slo_operator.demo.sandbox import Prometheus
from slo_operator.times import DAY, parse_duration
from tests.support.months import MONTH, months, series
from tests.support.promtool import run_command, slo

END = 1_700_006_400
FIRST, LATER = months("quiet", 0, END - 2 * MONTH)
TIMES = range(END - 2 * DAY, END + 1, 60)


def counters(name, job, **counts):
    return [(f'{name}{{job="{job}",code="{code[1:]}"}}', TIMES, list(values)) for code, values in counts.items()]


def per_minute(count):
    return accumulate(count(minute) for minute in range(len(TIMES)))


@pytest.fixture(scope="module")
def url():
    # One sample of the errors is far too high, and one of the good requests is 0. The outage comes after both.
    errors = [n + 90_000 * (m == 600) for m, n in enumerate(per_minute(lambda m: 600 * (1510 <= m < 1520)))]
    good = [(5_000_000 + n) * (m != 1500) for m, n in enumerate(per_minute(lambda m: 600 * (not 1510 <= m < 1520)))]
    history = [
        *series("quiet", [FIRST, LATER]),
        *counters("requests_total", "faulty", _200=good, _500=errors),
        *counters(
            "requests_total", "often", _200=per_minute(lambda _: 600), _500=per_minute(lambda m: 900 * (m % 100 == 50))
        ),
        # A batch starts at five to the hour, and ends ten minutes later.
        *counters("started_total", "batch", _0=per_minute(lambda m: 500 * (m % 240 == 55))),
        *counters("done_total", "batch", _0=per_minute(lambda m: 500 * (m % 240 == 65))),
    ]
    # The clock stands, so that every command finds the same window.
    with Prometheus(history=history, retention="100y") as prometheus, patch("time.time", lambda: END):
        yield prometheus.url


def of_job(job, name="requests_total", **spec):
    ratio = {"errors": f'{name}{{job="{job}",code="500"}}', "total": f'{name}{{job="{job}"}}'}
    return slo(**{"indicator": {"ratio": ratio}, **spec})


def run(command, url, manifest, *flags):
    result = run_command(command, [manifest], "--prometheus-url", url, *flags)
    assert result.exit_code == 0, result.output
    return result.stdout


def backtest(url, manifest, *flags):
    return json.loads(run("backtest", url, manifest, "-o", "json", *flags))["items"][0]["backtest"]


def pages(found):
    return [alert for alert in found["alerts"] if alert["urgency"] == "page"]


def test_faulty_samples_neither_page_nor_hide_the_outage_after_them(url):
    found = backtest(url, of_job("faulty"))
    (incident,) = found["incidents"]
    assert (len(pages(found)), found["falsePages"]) == (1, 0)
    assert parse_duration(incident["timeToPage"]) <= 180


def test_jobs_that_are_counted_as_good_when_they_end_do_not_page(url):
    assert backtest(url, slo(indicator={"ratio": {"good": "done_total", "total": "started_total"}}))["alerts"] == []


@pytest.mark.parametrize("span", [(), ("--from", FIRST.span.start + DAY, "--to", FIRST.span.end - DAY)])
def test_the_incidents_are_those_of_explain(url, span):
    manifest = of_job("quiet", "http_requests_total", target=99)
    (explained,) = json.loads(run("explain", url, manifest, "-o", "json", *span))["items"]
    expected = sorted((one["start"], one["end"], one["spent"]) for one in explained["explanation"]["incidents"])
    assert [(one["start"], one["end"], one["spent"]) for one in backtest(url, manifest, *span)["incidents"]] == expected
    assert len(expected) >= 2


def test_more_incidents_than_explain_lists_are_all_matched(url):
    found = backtest(url, of_job("often"))
    assert (len(found["incidents"]), found["falsePages"]) == (29, 0)


def test_an_incident_without_a_page_has_no_time_to_page(url):
    manifest = of_job("faulty", alerting={"page": {"minBadEvents": 10_000}})
    assert [sorted(incident) for incident in backtest(url, manifest)["incidents"]] == [["end", "spent", "start"]]
    text = run("backtest", url, manifest, "--tune")
    assert re.search(r"^\S+ +1[01]m +[\d.]+% +no page$", text, re.MULTILINE), text
    assert "The history is too short to tune on" in text


def test_the_printed_block_is_valid_and_halves_the_false_pages_of_the_next_month(url):
    manifest = of_job("quiet", "http_requests_total", target=99, alerting={"labels": {"team": "shop"}})
    text = run("backtest", url, manifest, "--tune", "--from", FIRST.span.start, "--to", FIRST.span.end)
    pasted = manifest | {"spec": manifest["spec"] | yaml.safe_load(text[text.index("\nalerting:") :])}
    validated = run_command("validate", [pasted])
    assert (validated.exit_code, "warning" in validated.output.lower()) == (0, False), validated.output
    assert pasted["spec"]["alerting"]["labels"] == {"team": "shop"}
    default, tuned = backtest(url, manifest), backtest(url, pasted)
    assert default["falsePages"] >= max(2, 2 * tuned["falsePages"])
    major = [incident for incident in tuned["incidents"] if incident["spent"] >= 2]
    assert len(major) >= 2
    assert all("timeToPage" in incident for incident in major)


def test_suggest_gives_a_quiet_service_a_page_that_stray_errors_do_not_raise(url):
    result = CliRunner().invoke(main, ["suggest", "--prometheus-url", url, "--match", "http_requests_total"])
    suggested = yaml.safe_load(result.stdout)
    found = backtest(url, suggested)
    assert f"Would have paged: {len(pages(found))} time" in result.stdout
    del suggested["spec"]["alerting"]
    assert found["falsePages"] <= 1 < backtest(url, suggested)["falsePages"]
