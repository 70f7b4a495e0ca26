"""`suggest` on owners' labels, native histograms, Kafka consumer groups and CronJobs."""

import json
import re
import time

import pytest
import yaml
from click.testing import CliRunner

from slo_operator.cli import main
from slo_operator.demo.sandbox import Prometheus
from slo_operator.times import HOUR
from tests.support.fleet import series
from tests.support.native_histograms import send, written
from tests.support.promtool import PAGE, render


def history(times):
    def of(name, value, **labels):
        return series(name, **labels), times, [value(index, at) for index, at in enumerate(times)]

    for code, each in (("200", 6000), ("500", 1)):
        yield of(
            "http_requests_total", lambda i, _, n=each: i * n, namespace="shop", job="cart", team="Buy {{x}}", code=code
        )
    kafka = {"namespace": "kafka", "job": "exporter", "team": "platform", "topic": "orders"}
    lags = {"billing": lambda i, _: i % 7 * 50, "stuck": lambda i, _: i * 100, "console-consumer-1": lambda *_: 0}
    for group, lag in (lags | {"mailer": lambda *_: 3}).items():
        yield from (of("kafka_consumergroup_lag", lag, consumergroup=group, partition=p, **kafka) for p in "01")
    yield of("kafka_consumergroup_group_max_lag_seconds", lambda i, _: i % 3 * 45, group="mailer", **kafka)
    for name in ("export", "paused", "never"):
        own = {"namespace": "shop", "cronjob": name, "job": "kube-state-metrics", "team": "platform"}
        yield of("kube_cronjob_info", lambda *_: 1, schedule="*/30 * * * *", **own)
        yield of("kube_cronjob_spec_suspend", lambda *_, n=name: int(n == "paused"), **own)
        yield of("kube_cronjob_labels", lambda *_: 1, label_team="data", **own)
        if name != "never":
            # For 70 minutes no run succeeds, which is ten more than are allowed.
            yield of(
                "kube_cronjob_status_last_successful_time",
                lambda i, at: at - 60 * (i - 300 if 300 <= i < 370 else i % 30),
                **own,
            )
    yield of("last_request_age_seconds", lambda *_: 4, namespace="shop", job="cart")


def run(*arguments, stdin=None):
    result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def suggest(prometheus):
    result = run("suggest", "--prometheus-url", prometheus.url)
    evaluated = run("evaluate", "-", "--prometheus-url", prometheus.url, "-o", "json", stdin=result.stdout)
    return {slo["metadata"]["name"]: slo for slo in json.loads(evaluated.stdout)["items"]}, result


@pytest.fixture(scope="module")
def suggested():
    now = int(time.time())
    with Prometheus(history=history(range(now - 10 * HOUR, now, 60))) as prometheus:
        return suggest(prometheus)


def phases(slos):
    return {name: slo["status"]["phase"] for name, slo in slos.items()}


def test_each_gets_its_slo_and_meets_it(suggested):
    names = "cart-availability", "billing-lag", "mailer-lag", "export-freshness"
    assert phases(suggested[0]) == dict.fromkeys(names, "Compliant")


def test_a_native_histogram_gives_latency_and_availability():
    times = range((now := int(time.time())) - 3000, now, 60)
    with Prometheus(remote_write=True, native_histograms=True) as prometheus:
        for name, job in ((b"http_server_request_duration_seconds", b"search"), (b"rank_request_seconds", b"rank")):
            for code, fast, slow in ((b"200", 995, 3), (b"500", 2, 0)):
                labels = {b"__name__": name, b"http_response_status_code": code, b"job": job, b"namespace": b"shop"}
                send(prometheus, written(labels, [(at, fast * i, slow * i) for i, at in enumerate(times)]))
        slos, _ = suggest(prometheus)
    slis = {
        f"{job}-{kind}": sli for job in ("search", "rank") for kind, sli in (("latency", 99.7), ("availability", 99.8))
    }
    assert phases(slos) == dict.fromkeys(slis, "Compliant")
    assert {name: slo["status"]["currentSLI"] for name, slo in slos.items()} == pytest.approx(slis, abs=0.001)
    assert slos["search-latency"]["spec"]["indicator"]["latency"]["threshold"] == "1s"


def test_lag_and_freshness_count_the_time_that_they_are_late(suggested):
    slos = suggested[0]
    assert slos["billing-lag"]["spec"]["description"] == "The consumers are at most 500 messages behind."
    assert slos["mailer-lag"]["spec"]["description"] == "The consumers are at most 2m behind."
    assert slos["export-freshness"]["spec"]["description"] == "A run has succeeded in the last 1h."
    assert slos["export-freshness"]["status"]["events"]["bad"] in (2, 3)


def test_the_owner_reaches_the_page_and_is_never_the_exporters(suggested):
    slos, result = suggested
    owners = {name: slo["metadata"]["labels"] for name, slo in slos.items() if slo["metadata"].get("labels")}
    assert owners == {"cart-availability": {"team": "Buy-x"}, "export-freshness": {"team": "data"}}
    (export,) = (slo for slo in yaml.safe_load_all(result.stdout) if slo["metadata"]["name"] == "export-freshness")
    rules = [rule for group in yaml.safe_load(render(export))["groups"] for rule in group["rules"]]
    assert [rule["labels"]["team"] for rule in rules if rule.get("alert") == PAGE] == ["data"]


@pytest.mark.parametrize(
    ("subject", "reason"),
    [
        ("kafka/stuck", "does not catch up"),
        ("kafka/console-consumer-1", "no consumer group of a service"),
        ("kafka/mailer in kafka_consumergroup_lag", "counted once"),
        ("CronJob shop/paused", "suspended"),
        ("CronJob shop/never", "no success"),
        ("last_request_age_seconds", "neither a histogram nor a counter"),
    ],
)
def test_what_is_left_out_is_named_with_the_reason(suggested, subject, reason):
    assert re.search(f"^Skipped .*{subject}.*: .*{reason}", suggested[1].stderr, re.MULTILINE), suggested[1].stderr
