"""Counts behind the limits and quirks of Google, Azure, Amazon, Cortex, Thanos and Mimir."""

import asyncio
import json

import pytest
import yaml
from click.testing import CliRunner

from slo_operator.alerts.loaded import LoadedRules
from slo_operator.cli import main
from slo_operator.demo.sandbox import Prometheus
from slo_operator.prometheus.config import DatasourceConfig
from tests.support.services import Amazon, Azure, Cortex, Google, ThanosFrontend, WarningPrometheus
from tests.support.simulator import Story, simulate
from tests.support.slos import DAY, HOUR, NOW, condition, counter, datasource, service, spec, status_of

MINUTES = 30 * 60
START, END = NOW - HOUR - MINUTES * 60, NOW - HOUR
STORIES = {
    "restarts": Story(restart_every=500, outages=[range(900, 910)]),
    "gap": Story(outages=[range(1020, 1040)], gaps=[range(1000, 1090)]),
    "born-in-bursts": Story(error_ratio=0, lazy=True, replace_every=700, outages=[range(900, 901), range(1500, 1502)]),
}
RUNS = {job: simulate(job, story, START, MINUTES, seed=job) for job, story in STORIES.items()}


def history():
    for job, run in RUNS.items():
        yield from run.history
        yield from Google.collected((s.replace(f'"{job}"', f'"google-{job}"'), *rest) for s, *rest in run.history)
    for outcome, rate in {"Success": 90, "ServerError": 10}.items():
        yield counter(f'calls_total{{job="mixed",instance="Pod-A",outcome="{outcome}",Route="/a"}}', rate, START, NOW)
    yield from service("ledger", 99, 1, START, NOW + 2 * HOUR, labels=',namespace="books"')


@pytest.fixture(scope="module")
def prometheus():
    with Prometheus(history=history()) as server:
        yield server


def truth(job):
    return dict(zip(("bad", "total"), RUNS[job].truth(END - DAY, END), strict=True))


@pytest.mark.parametrize("job", STORIES)
@pytest.mark.parametrize("double", [Google, Azure, Amazon, Cortex, ThanosFrontend, WarningPrometheus])
async def test_the_counts_are_the_true_ones(prometheus, double, job):
    with double(prometheus.url) as backend:
        status = await status_of(backend.url, spec(job, window="1d"), END, **backend.config)
    assert status.get("events") == truth(job), condition(status)


@pytest.mark.parametrize(("job", "reason"), [("restarts", "Consistent"), ("born-in-bursts", "FirstSampleDropped")])
async def test_errors_that_googles_collector_drops_put_the_figures_in_doubt(prometheus, job, reason):
    status = await status_of(prometheus.url, spec(f"google-{job}", window="1d"), END)
    assert condition(status, "DataReliable")["reason"] == reason
    if reason == "Consistent":
        assert status["events"] == truth(job)
    else:
        assert status["events"]["bad"] < 0.001 * status["events"]["total"] < truth(job)["bad"]
        assert (status["phase"], condition(status)["reason"]) == ("Pending", "UnreliableData")


@pytest.mark.parametrize("errors", ['outcome="ServerError"', 'outcome=~"Server.*"', 'outcome!="Success"'])
async def test_on_azure_errors_and_groups_are_found_in_any_case(prometheus, errors):
    ratio = {"errors": f'calls_total{{job="mixed",{errors}}}', "total": 'calls_total{job="mixed"}'}
    slo = spec("mixed", window="1d", indicator={"ratio": ratio}, groupBy=["Route"])
    with Azure(prometheus.url) as backend:
        status = await status_of(backend.url, slo, END, **backend.config)
    assert status["events"] == {"bad": 14_400, "total": 144_000}
    assert '{"Route": "/a"}' in json.dumps(status["groups"])


def test_azure_is_told_by_its_url_or_its_sign_in():
    assert DatasourceConfig(url="https://shop-abcd.westeurope.prometheus.monitor.azure.com").ignores_case
    assert DatasourceConfig.model_validate({"url": "https://proxy.example", "azure": None}).ignores_case
    assert not DatasourceConfig(url="https://proxy.example").ignores_case


@pytest.mark.parametrize("double", [Azure, Amazon])
async def test_a_range_over_32_days_is_named_as_the_cause(prometheus, double):
    slo = {"target": 99, "window": "90d", "metricQuery": "avg(avg_over_time(up[{{window}}]))"}
    with double(prometheus.url) as backend:
        status = await status_of(backend.url, slo, END)
    assert "allow 32 days. Shorten the window" in condition(status)["message"]


async def test_a_second_reading_does_not_come_from_a_frontends_cache(prometheus):
    with ThanosFrontend(prometheus.url) as frontend, datasource(frontend.url) as backend:
        asked = ('count(requests_total{job="ledger"})', END - 2 * HOUR, END, HOUR)
        frontend.forget_before(END)
        assert len((await backend.ranged(*asked))[0].points) == 1
        frontend.forget_before(0)
        assert len((await backend.ranged(*asked))[0].points) == 3


async def polled(backend):
    loaded, has_polled = LoadedRules(backend), asyncio.Event()
    polling = asyncio.create_task(loaded.run(has_polled.set))
    await asyncio.wait_for(has_polled.wait(), 20)
    polling.cancel()
    return loaded


async def test_googles_rule_evaluator_lists_the_rules_that_it_runs(prometheus):
    with Google(prometheus.url) as google, datasource(google.url, rules={"statusUrl": google.url}) as backend:
        loaded = await polled(backend)
    assert loaded.finding({"slo-operator:shop:checkout:fast": "1"}, "").reason == "NotLoaded"


async def test_a_group_that_two_files_hold_is_reported(prometheus):
    group = {"name": "slo-operator:shop:twice:fast", "rules": [{"record": "a", "expr": "vector(1)"}]}
    for name in ("former", "current"):
        (prometheus.rules_dir / f"{name}.yaml").write_text(json.dumps({"groups": [group]}))
    prometheus.reload()
    with datasource(prometheus.url) as backend:
        assert (await polled(backend)).finding({group["name"]: "1"}, "").reason == "LoadedTwice"


def rendered_for_google(folder, matchers):
    (folder / "config").write_text(
        json.dumps({"datasources": {"default": {"url": "http://a", "matchers": {"cluster": "eu"}}}})
    )
    ratio = {"errors": f'requests_total{{code="500",{matchers}}}', "total": f"requests_total{{{matchers}}}"}
    slo = {"apiVersion": "slo-operator.dev/v1", "kind": "ServiceLevelObjective"}
    slo |= {"metadata": {"name": "checkout", "namespace": "shop"}, "spec": spec("", indicator={"ratio": ratio})}
    return CliRunner().invoke(main, ["render", "-", "-o", "gmp", "--config", str(folder / "config")], json.dumps(slo))


@pytest.mark.parametrize("matchers", ['job="a"', 'job="a",namespace="shop"', 'job="a",namespace=~"sh.*",cluster="eu"'])
def test_rules_for_google_lack_the_matchers_that_its_webhook_refuses(tmp_path, matchers):
    rules = yaml.safe_load(rendered_for_google(tmp_path, matchers).stdout)
    assert Google.refused_in(rules) == set()
    assert 'job="a"' in str(rules)


@pytest.mark.parametrize("matcher", ['namespace="other"', 'cluster="us"'])
def test_rules_that_google_would_turn_to_other_series_are_refused_with_the_fix(tmp_path, matcher):
    result = rendered_for_google(tmp_path, matcher)
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"refuses {matcher}. " in result.stderr


@pytest.mark.parametrize("double", [Google, Azure])
def test_suggest_finds_a_service_without_what_the_backend_refuses(prometheus, double):
    with double(prometheus.url) as backend:
        result = CliRunner().invoke(main, ["suggest", "--prometheus-url", backend.url, "--match", 'job="ledger"'])
    assert "requests_total{" in result.stdout, result.stderr
