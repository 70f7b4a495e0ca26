"""`explain` and the Burning condition, on planted incidents."""

import asyncio
import json
import random
from unittest.mock import patch

import pytest

from slo_operator.api.status import Phase, Status
from slo_operator.demo.sandbox import Prometheus
from slo_operator.evaluation import EvaluationContext, evaluate_objective
from slo_operator.incidents import cause_search as causes
from slo_operator.ledger.filling import LedgerFiller
from slo_operator.status import Facts, next_status
from slo_operator.times import format_time, parse_time
from tests.support.faulty_backend import FaultyBackend
from tests.support.incident_simulator import INDICATOR, plant, simulate
from tests.support.promtool import run_command, slo
from tests.support.quirky_backend import QuirkyBackend
from tests.support.slos import (
    DAY,
    HOUR,
    NOW,
    condition,
    counter,
    datasource,
    maintenance,
    objective,
    ratio,
    service,
    spec,
    status_of,
)

END = NOW - HOUR
START, STOP = END - 5 * HOUR + 1020, END - 4 * HOUR - 600
"""Of the outage that most services here have."""
SUDDEN = END + 200


def during(bad, usual=0, start=START, stop=STOP):
    return lambda time: bad if start < time <= stop else usual


def routes(job, failing, metric="requests_total", per_minute=1000, first=END - 8 * DAY):
    for route in ("/a", "/b", "/c"):
        bad = failing.get(route, during(0))
        labels = f'job="{job}",route="{route}"'
        yield counter(f'{metric}{{{labels},code="500",outcome="ERROR"}}', bad, first, NOW)
        yield counter(
            f'{metric}{{{labels},code="200",outcome="OK"}}', lambda t, bad=bad: per_minute - bad(t), first, NOW
        )


@pytest.fixture(scope="module")
def prometheus():
    first, minutes = END - 8 * DAY, range(END - 8 * DAY, NOW, 60)
    history = [
        *routes("shop", {"/b": during(300)}),
        *routes("calm", {"/a": during(1, 1)}),
        *routes("alike", dict.fromkeys(("/a", "/b", "/c"), during(100))),
        *routes("spent", {"/a": during(1000, 0, END - 5 * DAY, END - 5 * DAY + HOUR)}),
        *service("seldom", 1000, 0, first, NOW + HOUR, step=300),
        *[
            (
                f'probe_success{{instance="{name}"}}',
                minutes,
                [int(not (name == "b" and START < t <= STOP)) for t in minutes],
            )
            for name in "abc"
        ],
    ]
    for route, slow in (("/a", during(0)), ("/b", during(400))):
        history.append(counter(f'took_seconds_count{{route="{route}"}}', 1000, first, NOW))
        history.append(
            counter(f'took_seconds_bucket{{route="{route}",le="0.3"}}', lambda t, slow=slow: 1000 - slow(t), first, NOW)
        )
    for age in (15, 900):
        name = f'requests_total{{job="aged-{age}",code="%d"}}'
        history.append(counter(name % 200, 1200, SUDDEN - age, SUDDEN + 60, step=1))
        history.append(counter(name % 500, 240, SUDDEN + 1, SUDDEN + 60, step=1))
    twice = 'requests_total{job="twice",code="%d"}'
    history.append(counter(twice % 200, 1200, SUDDEN - 900, SUDDEN + 60, step=1))
    history.append(counter(twice % 500, lambda t: 240 * (0 < (t - SUDDEN) % 200 <= 10), SUDDEN - 300, SUDDEN + 60, 1))
    history += service("joined", 59_820, 180, SUDDEN - 2 * HOUR, SUDDEN + 120, 5, ',route="/old"')
    history += service("joined", 600, 600, SUDDEN, SUDDEN + 120, 5, ',route="/new"')
    with Prometheus(history=history) as server:
        yield server


def explained(server, *manifests, flags=(), to=END):
    with patch("time.time", return_value=max(to, END)):
        done = run_command("explain", manifests, "--prometheus-url", server.url, "--to", to, "-o", "json", *flags)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)["items"][0]["explanation"]


RATE = 'sum(rate(requests_total{job="shop"%s}[{{window}}]))'
QUERY = "1 - " + " / ".join((RATE % ',code="500"', RATE % ""))
SLICES = {"query": 'sum(rate(requests_total{job="shop",code="500"}[150s])) < bool 1'}
MEMBERS = [{"name": "shop", "weight": 1}, {"name": "calm", "weight": 3}]
BAD, BUDGET = 33 * 300, 7 * 1440 * 3


@pytest.mark.parametrize(
    ("source", "labels", "spent"),
    [
        ({"indicator": ratio("shop")}, [{"route": "/b"}], 100 * BAD / BUDGET),
        ({"indicator": ratio("alike")}, [], 100 * BAD / BUDGET),
        (
            {"indicator": {"latency": {"histogram": "took_seconds", "threshold": "300ms"}}},
            [{"route": "/b"}],
            100 * 33 * 400 / 20_160,
        ),
        ({"indicator": {"boolGauge": {"metric": "probe_success"}}}, [{"instance": "b"}], 100 * 33 / 30.24),
        ({"indicator": {"composite": {"objectives": MEMBERS}}}, [{"slo": "shop"}], 25 * BAD / BUDGET),
        ({"indicator": {"timeSlices": SLICES}, "target": 99}, [], 100 * 34 / 100.8),
        ({"metricQuery": QUERY}, [], 100 * BAD / BUDGET),
    ],
    ids=["ratio", "everything alike", "latency", "probe", "composite", "time slices", "metricQuery"],
)
def test_each_kind_gets_its_incident_with_its_times_its_cost_and_its_causes(prometheus, source, labels, spent):
    members = [slo(job, indicator=ratio(job), window="7d") for job in ("shop", "calm") if "composite" in str(source)]
    (incident,) = explained(prometheus, slo(window="7d", **source), *members)["incidents"]
    assert [cause["labels"] for cause in incident["causes"]] == labels
    assert [parse_time(incident[edge]) for edge in ("start", "end")] == pytest.approx([START, STOP], abs=180)
    assert incident["spent"] == pytest.approx(spent, abs=0.5)


@pytest.mark.parametrize("source", [{"indicator": ratio("shop")}, {"metricQuery": QUERY}], ids=["ratio", "metricQuery"])
def test_a_frontend_that_aligns_range_queries_changes_nothing(prometheus, source):
    manifest = slo(window="7d", **source)
    with QuirkyBackend(prometheus.url) as frontend:
        assert explained(frontend, manifest, to=END + 17) == explained(prometheus, manifest, to=END + 17)


def test_a_range_counts_its_own_events_against_the_whole_windows_budget(prometheus):
    explanation = explained(
        prometheus, slo(indicator=ratio("shop"), window="7d"), flags=["--from", START - 600], to=START + 1200
    )
    assert (explanation["events"], explanation["spent"]) == (
        {"bad": 6000, "total": 90_000},
        pytest.approx(600_000 / BUDGET, abs=0.1),
    )
    (incident,) = explanation["incidents"]
    assert (incident["badEvents"], incident["causes"]) == (
        BAD,
        [{"labels": {"route": "/b"}, "share": 100, "trafficShare": 33.3}],
    )


def test_steady_errors_within_the_budget_and_maintenance_are_no_incidents(prometheus):
    assert explained(prometheus, slo(indicator=ratio("calm"), window="7d"))["incidents"] == []
    planned = {
        "apiVersion": "slo-operator.dev/v1",
        "kind": "MaintenanceWindow",
        "metadata": {"name": "m", "namespace": "shop"},
    }
    planned["spec"] = {"selector": {}, "start": format_time(START), "end": format_time(STOP)}
    explanation = explained(prometheus, slo(indicator=ratio("shop"), window="7d"), planned)
    assert (explanation["incidents"], explanation["spent"]) == ([], 0)


def test_text_and_markdown_name_the_cause_and_no_data_exits_3(prometheus):
    manifest = slo(indicator=ratio("shop"), window="7d", description="*fast*")
    text, markdown = (
        run_command("explain", [manifest], "--prometheus-url", prometheus.url, "-o", o).stdout
        for o in ("table", "markdown")
    )
    assert text.splitlines()[-1].split()[-3:] == ["route=/b", "100%", "33.3%"]
    assert ("| route=/b | 100% | 33.3% |" in markdown, r"\*fast\*" in markdown) == (True, True)
    done = run_command("explain", [slo(indicator=ratio("typo"), window="1d")], "--prometheus-url", prometheus.url)
    assert (done.exit_code, "No series matches" in done.stderr) == (3, True)


def test_among_thousands_of_series_the_cause_is_found_also_label_by_label(monkeypatch):
    chance = random.Random(7)
    planted = plant("two together", chance, END - HOUR + 300, 20)
    with Prometheus(history=simulate(chance, END - 3 * HOUR, END, [planted])[0]) as server:

        def first_cause(*flags):
            return explained(server, slo(indicator=INDICATOR, window="1h"), flags=flags)["incidents"][0]["causes"][0][
                "labels"
            ]

        assert first_cause() == (labels := planted.causes[0][0])
        assert first_cause("--by", name := min(labels)) == {name: labels[name]}
        monkeypatch.setattr(causes, "MOST_SERIES", 250)
        assert first_cause() == labels


async def burning(server, job, at, **fields):
    status = await status_of(server.url, spec(job, **fields), at)
    return condition(status, "Burning")["reason"], status


@pytest.mark.parametrize(
    ("minutes", "fields", "reason"),
    [
        # A tenth of the requests fail for 33 minutes. The hour's burn rate passes 14.4 in the ninth.
        (8, {}, "NotBurning"),
        (9, {}, "FastBurn"),
        (33 + 27, {}, "FastBurn"),
        (33 + 30, {}, "NotBurning"),
        (3, {"groupBy": ["route"]}, "FastBurn"),
        (33 + 60, {"groupBy": ["route"]}, "SlowBurn"),
        (9, {"groupBy": ["code"]}, "FastBurn"),
        (8, {"groupBy": ["code"]}, "NotBurning"),
        (9, {"alerting": {"page": {"minBadEvents": 3000}}}, "NotBurning"),
        (2, {"alerting": {"page": {"windows": [{"long": "10m", "short": "2m", "burnRate": 15}]}}}, "FastBurn"),
        (9, {"indicator": None, "metricQuery": QUERY}, "FastBurn"),
        (8, {"indicator": None, "metricQuery": QUERY}, "NotBurning"),
    ],
)
async def test_burning_follows_the_alerts_conditions_to_the_minute(prometheus, minutes, fields, reason):
    found, status = await burning(prometheus, "shop", START + 60 * minutes, **fields)
    assert (found, "incident" in status) == (reason, reason != "NotBurning")
    if "incident" in status:
        assert parse_time(status["incident"]["since"]) == pytest.approx(START, abs=120)


@pytest.mark.parametrize("age", [15, 900], ids=["a new service", "an old one"])
@pytest.mark.parametrize("seconds_in", [1, 2, 9])
async def test_a_short_windows_incident_dates_from_its_first_errors(prometheus, age, seconds_in):
    short = spec(f"aged-{age}", window="1m", target=99, scrapeInterval="1s")
    status = await status_of(prometheus.url, short, SUDDEN + seconds_in)
    assert parse_time(status["incident"]["since"]) == pytest.approx(SUDDEN, abs=2)


async def test_a_short_windows_second_incident_has_a_start_of_its_own(prometheus):
    status = await status_of(prometheus.url, spec("twice", window="1m", target=99, scrapeInterval="1s"), SUDDEN + 5)
    assert parse_time(status["incident"]["since"]) == pytest.approx(SUDDEN, abs=2)


async def test_a_groups_incident_is_dated_by_its_own_errors(prometheus):
    status = await status_of(
        prometheus.url, spec("joined", target=99.5, groupBy=["route"], scrapeInterval="5s"), SUDDEN + 90
    )
    assert parse_time(status["incident"]["since"]) == pytest.approx(SUDDEN, abs=4 * 5)


async def test_the_forecast_goes_by_the_incidents_own_rate(prometheus):
    _, status = await burning(prometheus, "shop", at := START + 600, window="7d")
    assert status["incident"]["spent"] == pytest.approx(300_000 / BUDGET, abs=0.05)
    assert parse_time(status["errorBudget"]["exhaustsAt"]) - at == pytest.approx((BUDGET - 3000) / 300 * 60, rel=0.15)


async def test_maintenance_does_not_burn_and_no_figures_are_unknown(prometheus):
    planned = [maintenance(start=format_time(START), end=format_time(STOP))]
    for at in (STOP - 60, STOP + 120):
        assert (
            condition(await status_of(prometheus.url, spec("shop"), at, maintenance=planned), "Burning")["status"]
            == "False"
        )
    assert condition((await burning(prometheus, "typo", END))[1], "Burning")["status"] == "Unknown"


async def test_a_calm_slo_asks_for_nothing_more(prometheus):
    filler = LedgerFiller()
    with FaultyBackend(prometheus.url) as proxy:
        await status_of(proxy.url, spec("calm", window="7d"), END + 400, filler=filler)
        proxy.requests.clear()
        await status_of(proxy.url, spec("calm", window="7d"), END + 460, filler=filler)
        assert len(proxy.requests) == 1


async def test_a_new_slos_violation_dates_from_when_the_budget_ran_out(prometheus):
    compiled = objective(spec("spent", window="7d"))
    with datasource(prometheus.url) as backend:
        outcome = await evaluate_objective(compiled, backend, END, EvaluationContext())
    for before, began in [(Phase.EVALUATING, END - 5 * DAY + 60 * BUDGET / 1000), (Phase.COMPLIANT, END)]:
        status, _ = next_status(Status(phase=before), Facts(outcome, END, compiled.spec))
        assert parse_time(status.violations[0].start) == pytest.approx(began, abs=60)


async def test_slow_scrapes_and_a_group_that_can_never_be_good_are_warned_of(prometheus):
    for job, fields, said in [
        ("seldom", {}, "set scrapeInterval: 5m"),
        ("calm", {"groupBy": ["code"]}, "can never be good"),
    ]:
        warning = condition((await burning(prometheus, job, END, window="1d", **fields))[1], "AlertsEffective")
        assert (warning["status"], said in warning["message"]) == ("False", True)
        done = await asyncio.to_thread(
            run_command,
            "validate",
            [slo(indicator=ratio(job), window="1d", **fields)],
            "--prometheus-url",
            prometheus.url,
        )
        assert ("warning: " in done.stdout, said in done.stdout) == (True, True)
    for job, fields in [("seldom", {"scrapeInterval": "5m"}), ("calm", {})]:
        assert condition((await burning(prometheus, job, END, window="1d", **fields))[1], "AlertsEffective") is None
