"""`suggest`, on services whose true counts are known."""

import json
import re
import time
from unittest.mock import patch

import pytest
import yaml
from click.testing import CliRunner

from slo_operator.cli import main
from slo_operator.demo.sandbox import Prometheus, free_port
from slo_operator.prometheus.session import DatasourceSession
from tests.support.backends import prometheus_version
from tests.support.faulty_backend import FaultyBackend
from tests.support.fleet import REPORTERS, SimulatedService, lookalikes, series
from tests.support.slos import HOUR, counter

# The history ends before the tests begin, so that every command finds the same events.
END = int(time.time()) // 60 * 60 - 7
TIMES = range(END - 3 * HOUR, END + 1, 60)
ODD_NAME = 'Bob\'s "A\\B"\n---\nkind: Secret # \u2028{{x}}'
USABLE = [name for name in REPORTERS if "dotted" not in name or prometheus_version() == "3"]
OUTAGES = [range(END - 60 * minutes, END - 60 * minutes + 60) for minutes in (30, 120)]
FLEET = [
    *(SimulatedService("shop", name, [name], TIMES) for name in USABLE),
    SimulatedService("shop", "site", ["probe"], TIMES, 0.00002),
    SimulatedService("shop-eu", "client", ["client"], TIMES, 0.002),
    SimulatedService("shop-eu", "traefik", ["traefik"], TIMES, 0),
    SimulatedService("shop", "thrice", ["nginx", "istio", "client", "probe"], TIMES),
    SimulatedService("shop", "shaky", ["client"], TIMES, outages=OUTAGES),
    SimulatedService("shop", "rare", ["micrometer"], TIMES[::5]),
    SimulatedService("odd", ODD_NAME, ["micrometer"], TIMES),
]
OTHERS = [
    SimulatedService("bad", "broken", ["micrometer"], TIMES, 0.08),
    SimulatedService("bad", "retired", ["client"], TIMES[:120]),
]


@pytest.fixture(scope="module", autouse=True)
def clock():
    """Stops the clock at the history's end: these tests may run long after they were collected."""
    with patch("time.time", lambda: END + 7):
        yield


@pytest.fixture(scope="module")
def url():
    history = [*(each for service in FLEET + OTHERS for each in service.history()), *lookalikes(TIMES)]
    history.append(counter(series("http_requests_total", job="idle", code="200"), 0, TIMES[0], END))
    with Prometheus(history=history) as prometheus:
        yield prometheus.url


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)


def suggest(url, *more):
    return run("suggest", "--prometheus-url", url, *more)


@pytest.fixture(scope="module")
def result(url):
    result = suggest(url)
    assert result.exit_code == 0, result.stderr
    return result


def documents(result):
    """Each SLO with its comment, by namespace, service and kind."""
    found = [(yaml.safe_load(text), text) for text in result.stdout.split("\n---\n")]
    by_key = {key_of(slo): (slo, text) for slo, text in found}
    assert len(by_key) == len(found)
    return by_key


def key_of(slo):
    kind = "slow" if "latency" in slo["spec"]["indicator"] else "failed"
    return slo["metadata"]["namespace"], slo["spec"]["service"], kind


def number(pattern, text):
    return float(re.search(pattern, text)[1].replace(",", ""))


def test_each_service_gets_its_slos_once_and_nothing_else_gets_any(result):
    expected = {(s.namespace, s.name, kind) for s in FLEET for kind in ("failed", "slow")[: 1 + s.has_latency]}
    assert set(documents(result)) == expected


def test_the_evidence_is_the_truth_and_what_evaluate_finds(url, result):
    evaluated = run("evaluate", "-", "--prometheus-url", url, "-o", "json", stdin=result.stdout)
    statuses = {key_of(slo): slo["status"] for slo in json.loads(evaluated.stdout)["items"]}
    for key, (slo, text) in documents(result).items():
        service = next(s for s in FLEET if (s.namespace, s.name) == key[:2])
        bad, total = service.truth(key[2], 0, END)
        assert (number(r"\(([\d,]+) (failed|slow)\)", text), number(r"Traffic: ([\d,]+)", text)) == (bad, total), key
        assert statuses[key]["phase"] == "Compliant", key
        assert statuses[key]["currentSLI"] == number(r"Attained: ([\d.]+)%", text), key
        met = (t for t in (90, 95, 99, 99.5, 99.9, 99.95, 99.99) if 100 * bad / total <= 0.75 * (100 - t))
        assert slo["spec"]["target"] == max(met), key
        assert number(r"History: ([\d.]+)h of the 30d window", text) == pytest.approx(3, abs=0.2)
        assert slo["spec"]["indicator"].get("latency", {}).get("threshold") in (None, "250ms", "250", "0.25")


@pytest.mark.parametrize(("window", "pages"), [("30d", 0), ("1d", 2)])
def test_pages_are_those_of_a_backtest(url, window, pages):
    result = suggest(url, "--match", 'http_requests_total{job="shaky"}', "--window", window)
    backtest = run("backtest", "-", "--prometheus-url", url, "-o", "json", stdin=result.stdout)
    (item,) = json.loads(backtest.stdout)["items"]
    assert sum(alert["urgency"] == "page" for alert in item["backtest"]["alerts"]) == pages
    assert number(r"Would have paged: (\d+)", result.stdout) == pages


@pytest.mark.parametrize(
    ("subject", "reason"),
    [
        ("bad/broken", r"attained 9[12]\.\d+%, which does not meet even 90%"),
        ("bad/retired", "its series have stopped"),
        ("idle in", "no requests"),
        ("shop/thrice in istio_requests_total", "counted once, in nginx_ingress_controller_requests"),
        ("http_client_requests_seconds_count", "calls that a service makes"),
        ("kube-etcd", "part of Kubernetes"),
        ("orders_total", "no label tells"),
        ("open_requests_total", "not a counter"),
    ],
)
def test_what_is_skipped_is_named_with_the_reason(result, subject, reason):
    assert re.search(f"^Skipped .*{subject}.*: .*{reason}", result.stderr, re.MULTILINE), result.stderr


def test_a_rarely_scraped_service_gets_its_scrape_interval(result):
    intervals = {key[1]: slo["spec"].get("scrapeInterval") for key, (slo, _) in documents(result).items()}
    assert {service: interval for service, interval in intervals.items() if interval} == {"rare": "5m"}


def test_progress_goes_to_standard_error(result):
    assert re.search(r"^Reading history: (\d+) of \1$", result.stderr, re.MULTILINE)


def test_the_api_server_takes_the_output_as_it_is(url, result, cluster, kube):
    namespaces = {service.namespace for service in FLEET}
    for namespace in namespaces:
        kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    listing = suggest(url, "--match", 'namespace="odd"', "-o", "json").stdout
    for output, count in ((result.stdout, len(documents(result))), (listing, 1)):
        applied = json.loads(cluster.kubectl("apply", "--dry-run=server", "-o", "json", "-f", "-", stdin=output))
        stored = {key_of(slo): slo["spec"]["indicator"] for slo in applied.get("items", [applied])}
        assert len(stored) == count
        assert stored["odd", ODD_NAME, "failed"] == documents(result)["odd", ODD_NAME, "failed"][0]["spec"]["indicator"]


def test_a_datasource_of_the_config_gives_its_name_and_keeps_its_matchers(url, tmp_path):
    config = {"datasources": {"eu": {"url": url, "matchers": {"namespace": "shop-eu"}}}}
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    result = run("suggest", "--config", str(tmp_path / "config.yaml"), "--datasource", "eu", "-o", "json")
    items = json.loads(result.stdout)["items"]
    assert [(slo["metadata"]["name"], slo["spec"]["datasource"]) for slo in items] == [
        ("client-availability", "eu"),
        ("client-latency", "eu"),
    ]


def test_match_picks_metrics_by_a_pattern(url):
    result = suggest(url, "--match", '{__name__=~"istio_requests.*",destination_service_name="thrice"}')
    assert list(documents(result)) == [("shop", "thrice", "failed")]
    assert "from istio_requests_total" in result.stdout


def test_an_unanswered_query_costs_only_its_own_slo_and_exits_3(url):
    with FaultyBackend(url) as proxy:
        proxy.answer("http_request_duration_seconds_bucket", status=403)
        result = suggest(proxy.url, "--match", '{namespace="shop-eu"}')
    assert (result.exit_code, list(documents(result))) == (3, [("shop-eu", "client", "failed")])
    assert "refused the credentials" in result.stderr


def test_at_most_four_queries_run_at_once(url, monkeypatch):
    running, counts, exchange = [], [], DatasourceSession.exchange

    def counted(*arguments, **options):
        running.append(None)
        counts.append(len(running))
        try:
            return exchange(*arguments, **options)
        finally:
            running.pop()

    monkeypatch.setattr(DatasourceSession, "exchange", counted)
    assert suggest(url, "--window", "10m").exit_code == 0
    assert 1 < max(counts) <= 4


def test_a_backend_that_is_down_exits_3():
    result = suggest(f"http://127.0.0.1:{free_port()}")
    assert (result.exit_code, result.stdout) == (3, "")


@pytest.mark.parametrize(
    "wrong",
    [
        ("--match", "rate(x[5m])"),
        ("--match", '{le="1"}'),
        ("--window", "month"),
        ("--window", "2y"),
        ("--datasource", "x"),
    ],
)
def test_a_wrong_option_is_named(wrong):
    result = suggest(f"http://127.0.0.1:{free_port()}", *wrong)
    assert result.exit_code == 2
    assert wrong[0] in result.stderr
