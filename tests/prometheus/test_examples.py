"""Each example gives the right SLI on steady series that are shaped like its system's."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from slo_operator.cli import main
from slo_operator.demo.sandbox import Prometheus
from tests.support.slos import DAY, HOUR, NOW, counter

EXAMPLES = Path(__file__).parents[2] / "examples" / "slos"
START, END = NOW - HOUR, NOW + 2 * HOUR
TIMES = range(START, END + 1, 60)

SLIS = {
    "http.yaml": {"checkout-availability": 99.8, "checkout-latency": 97},
    "grpc.yaml": {"orders-availability": 99.7, "orders-latency": 96},
    "ingress-nginx.yaml": {"storefront-availability": 99.6, "storefront-latency": 95},
    "istio.yaml": {"cart-availability": 99.5, "cart-latency": 94},
    "probe.yaml": {"website-uptime": 75},
    "batch-job.yaml": {"reports-freshness": 50},
}


def counters(name, labels, label, per_minute):
    return [counter(f'{name}{{{labels},{label}="{value}"}}', rate, START, END) for value, rate in per_minute.items()]


def histogram(name, labels, per_minute):
    count = counter(f"{name}_count{{{labels}}}", per_minute["+Inf"], START, END)
    return [count, *counters(f"{name}_bucket", labels, "le", per_minute)]


def gauge(series, value):
    return series, TIMES, [value] * len(TIMES)


def http():
    for route, code, buckets in (
        ("/pay", 200, {"0.1": 800, "0.25": 900, "+Inf": 928}),
        ("/pay", 404, {"0.1": 70, "0.25": 70, "+Inf": 70}),
        ("/pay", 503, {"0.1": 0, "0.25": 0, "+Inf": 2}),
        ("/healthz", 200, {"0.1": 60, "0.25": 60, "+Inf": 60}),
    ):
        labels = f'job="checkout",http_route="{route}",http_response_status_code="{code}"'
        yield from histogram("http_server_request_duration_seconds", labels, buckets)


def grpc():
    for method, kind, codes, buckets in (
        ("Get", "unary", {"OK": 488, "NotFound": 10, "Internal": 2}, {"0.05": 400, "0.1": 480, "+Inf": 500}),
        ("Watch", "server_stream", {"OK": 499, "Unavailable": 1}, {"0.05": 0, "0.1": 0, "+Inf": 500}),
    ):
        labels = f'grpc_service="shop.v1.Orders",grpc_method="{method}",grpc_type="{kind}"'
        yield from counters("grpc_server_handled_total", labels, "grpc_code", codes)
        yield from histogram("grpc_server_handling_seconds", labels, buckets)


def ingress_nginx():
    requests, duration = "nginx_ingress_controller_requests", "nginx_ingress_controller_request_duration_seconds"
    yield from counters(requests, 'ingress="storefront"', "status", {101: 196, 200: 800, 502: 4})
    yield from counters(requests, 'ingress="admin"', "status", {500: 50})
    yield from histogram(duration, 'ingress="storefront",status="200"', {"0.25": 700, "0.5": 760, "+Inf": 800})
    yield from histogram(duration, 'ingress="storefront",status="101"', {"0.25": 0, "0.5": 0, "+Inf": 96})
    yield from histogram(duration, 'ingress="storefront",status="1xx"', {"0.25": 0, "0.5": 0, "+Inf": 100})


def istio():
    for reporter, codes, buckets in (
        ("source", {200: 995, 503: 3, 0: 2}, {"100": 900, "250": 940, "+Inf": 1000}),
        ("destination", {200: 995}, {"100": 950, "250": 990, "+Inf": 995}),
    ):
        labels = f'reporter="{reporter}",destination_service="cart.shop.svc.cluster.local"'
        yield from counters("istio_requests_total", labels, "response_code", codes)
        yield from histogram("istio_request_duration_milliseconds", labels, buckets)


def probes():
    for page, success in {"home": 1, "help": 1, "shop": 1, "blog": 0}.items():
        yield gauge(f'probe_success{{job="website",instance="https://example.com/{page}"}}', success)


def cron_jobs():
    for name, succeeded in {"sales": START, "stock": START - 2 * DAY}.items():
        yield gauge(f'kube_cronjob_status_last_successful_time{{namespace="reports",cronjob="{name}"}}', succeeded)


HISTORY = [*http(), *grpc(), *ingress_nginx(), *istio(), *probes(), *cron_jobs()]


@pytest.fixture(scope="module")
def url():
    with Prometheus(history=HISTORY) as prometheus:
        yield prometheus.url


@pytest.mark.parametrize("file", sorted(path.name for path in EXAMPLES.glob("*.yaml")))
def test_an_example_gives_the_sli_of_its_systems_series(url, file):
    arguments = ["evaluate", str(EXAMPLES / file), "--prometheus-url", url, "-o", "json"]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    slis = {slo["metadata"]["name"]: slo["status"]["currentSLI"] for slo in json.loads(result.stdout)["items"]}
    assert slis == SLIS[file]
