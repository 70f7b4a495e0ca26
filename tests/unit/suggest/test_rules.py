"""What `suggest` makes of names and labels."""

import re
from decimal import Decimal

import pytest

from slo_operator.backend import Series
from slo_operator.budget import Budget, Tally, Target
from slo_operator.indicators.counters import holds
from slo_operator.promql import parse_matchers
from slo_operator.suggest.candidates import (
    Candidate,
    SeriesGroup,
    Traffic,
    by_service,
    candidates_of,
    in_order,
    inhabited,
    is_whole_proxy,
    namesakes,
    why_redundant,
)
from slo_operator.suggest.metrics import RequestMetric, request_metrics
from slo_operator.suggest.suggestion import Suggestion, manifests_of, supported_target, usual_boundary
from slo_operator.suggest.workers import allowed_age, longest_wait
from slo_operator.times import format_duration

NAMESPACES = ("shop", "shop-eu", "edge", "monitoring")


def candidates(name, *rows):
    groups = [SeriesGroup({m.name: m.value for m in parse_matchers(row)}, True) for row in rows]
    metrics = [metric for metric in request_metrics([name]) if isinstance(metric, RequestMetric)]
    found = (each for metric in metrics for each in candidates_of(metric, groups, NAMESPACES, ()))
    return [each for each in found if isinstance(each, Candidate)]


def app(namespace="shop", job="cart"):
    return candidates("http_requests_total", f'namespace="{namespace}",job="{job}",code="200"')[0]


def envoy(namespace):
    row = f'namespace="{namespace}",job="envoy",envoy_cluster_name="cart",envoy_response_code_class="2"'
    return candidates("envoy_cluster_upstream_rq_xx", row)[0]


def winners(traffic):
    traffic = {c: Traffic(*n) if isinstance(n, tuple) else Traffic(n, n) for c, n in traffic.items()}
    found = []
    for rivals in (
        rivals for same in namesakes(list(traffic)) for rivals in by_service(same, traffic, inhabited(traffic))
    ):
        chosen = []
        for rival in in_order(rivals, traffic):
            chosen += [] if why_redundant(rival, chosen, traffic) else [rival]
        found += chosen
    return set(found)


@pytest.mark.parametrize(
    ("error_ratio", "target"),
    [("0", 99.99), ("0.00075", 99.9), ("0.000751", 99.5), ("0.075", 90), ("0.0751", None)],
)
def test_the_target_leaves_a_quarter_of_the_budget(error_ratio, target):
    assert supported_target(Decimal(error_ratio)) == (target and Target.of(target))


def test_the_threshold_is_a_boundary_that_every_series_has_had_all_along():
    def answer(by_boundary):
        return [Series({"le": le}, list(points.items())) for le, points in by_boundary.items()]

    sums = {"0.1": {1: 50, 2: 50}, "0.5": {2: 100}, "1": {1: 100}, "1.0": {2: 100}, "+Inf": {1: 100, 2: 100}}
    counts = {le: dict.fromkeys(points, 1) for le, points in sums.items()}
    assert usual_boundary(answer(sums), answer(counts)) == 1
    assert usual_boundary(answer({"+Inf": {1: 5}}), answer({"+Inf": {1: 1}})) is None


@pytest.mark.parametrize(
    ("name", "row", "service", "namespace"),
    [
        ("http_requests_total", 'job="monitoring/cart",namespace="shop"', "shop/cart", "shop"),
        ("http_requests_total", 'job="kubernetes-pods",app="cart",kubernetes_namespace="shop"', "shop/cart", "shop"),
        ("http_requests_total", 'job="otel-collector",namespace="edge",exported_job="shop/cart"', "shop/cart", "shop"),
        ("http_requests_total", 'job="retail/cart"', "retail/cart", ""),
        ("http_requests_total", 'job="cart",namespace="shop",endpoint="metrics"', "shop/cart", "shop"),
        ("traefik_service_requests_total", 'service="shop-eu-my-cart-80@kubernetes"', "shop-eu/my-cart", "shop-eu"),
        ("traefik_service_requests_total", 'service="cart@docker"', "cart", ""),
        ("nginx_ingress_controller_requests", 'namespace="shop",service="cart",ingress="www"', "shop/cart", "shop"),
        ("probe_success", 'job="blackbox",instance="https://me:secret@example.com:8443/a"', "example.com", ""),
        ("config_api_requests_total", 'job="settings"', "settings", ""),
    ],
)
def test_a_service_is_named_by_its_own_labels_and_not_by_its_reporters(name, row, service, namespace):
    (found,) = candidates(name, f'{row},code="200"')
    assert (str(found.service), found.namespace) == (service, namespace)


@pytest.mark.parametrize(
    ("name", "label", "values", "faults"),
    [
        ("http_server_duration_count", "http_status_code", "200 429", '=~"5.."'),
        ("http.server.request.duration_count", '"http.response.status_code"', "200", '=~"5.."'),
        ("grpc_server_handled_total", "grpc_code", "OK NotFound", '=~"Unknown|DeadlineExceeded|Unimplemented|Int'),
        ("grpc_server_handled_total", "grpc_code", "OK NOT_FOUND", '=~"(?i)Unknown|Deadline_?Exceeded|'),
        ("rpc_server_duration_milliseconds_count", "rpc_grpc_status_code", "0 5", '=~"2|4|12|13|14|15"'),
        ("shop_requests_total", "outcome", "success client_error server_error", '!~"client_error|success"'),
        ("shop_requests_total", "success", "true false", '=~"(?i)false"'),
        ("orders_total", "status", "completed cancelled", None),
        ("shop_requests_total", "status", "ok error retrying", None),
        ("job:shop_requests:total", "code", "200 500", None),
        ("backup_runs_total", "status", "success failure", None),
    ],
)
def test_only_the_services_own_failures_are_errors(name, label, values, faults):
    found = candidates(name, *(f'job="a",{label}="{value}"' for value in values.split()))
    assert [str(each.faults[0]).startswith(f"{label}{faults}") for each in found] == [True] * bool(faults)


@pytest.mark.parametrize(
    ("label", "fine", "failed"),
    [
        ("result", "ok auth_failed user_error", "user_service_error auth_backend_unavailable auth_timeout"),
        ("result", "ok not_found_error BadRequestException error_not_found", "server_error"),
        ("code", "200 404 499", "000 -1 503"),
        ("status", "200 client_closed", "connection_reset overloaded"),
        ("code", "ok not_found already_exists", "internal deadline_exceeded"),
        ("status", "OK FAILED_PRECONDITION", "UNKNOWN"),
        ("grpc_code", "OK Canceled", "DEADLINE_EXCEEDED Internal"),
    ],
)
def test_each_outcome_is_blamed_on_the_side_that_caused_it(label, fine, failed):
    values = f"{fine} {failed}".split()
    (found,) = candidates("shop_requests_total", *(f'job="a",{label}="{value}"' for value in values))
    assert [value for value in values if holds(found.faults[0], value)] == failed.split()


def test_errors_count_under_each_label_that_a_version_of_the_service_used():
    (found,) = candidates("http_requests_total", 'job="a",code="200"', 'job="a",status="503"')
    assert found.indicator()["ratio"]["good"] == 'http_requests_total{job="a",code!~"5..",status!~"5.."}'


def test_health_checks_are_left_out_and_their_namesakes_are_not():
    checks = ["/-/ready", "/actuator/prometheus", "/api/v1/health", "/metrics", "/q/health/live"]
    checks = sorted([*checks, "healthcheck", "/healthz?full=1", "/readyz/db"])
    routes = ["/healthcare", "/patients/{id}/health", "/read", "/shipping", "/videos/live"]
    (found,) = candidates("http_requests_total", *(f'job="a",code="200",path="{path}"' for path in checks + routes))
    assert found.left_out == tuple(f"path={path}" for path in checks)


def test_a_host_that_the_mesh_only_calls_is_no_service():
    seen = 'reporter="source",destination_service_namespace="shop",response_code="200"'
    rows = (f'{seen},destination_service_name="{name}"' for name in ("api.example.com", "cart"))
    assert [str(each.service) for each in candidates("istio_requests_total", *rows)] == ["shop/cart"]


def test_a_selector_does_not_reach_into_a_service_that_has_one_label_more():
    found = candidates("http_requests_total", 'job="a",code="200"', 'job="a",namespace="shop",code="200"')
    assert [str(each.selector) for each in found] == [
        'http_requests_total{job="a",namespace=""}',
        'http_requests_total{namespace="shop",job="a"}',
    ]


def test_the_proxy_counts_unless_it_misses_traffic_or_counts_health_checks():
    proxy = envoy("shop")
    rows = (f'namespace="shop",job="cart",code="200",path="{path}"' for path in ("/", "/healthz"))
    (checked,) = candidates("http_requests_total", *rows)
    assert winners({proxy: 95, app(): 100}) == {proxy}
    assert winners({proxy: 30, app(): 100}) == {app()}
    assert winners({proxy: 100, checked: (100, 150)}) == {proxy}
    assert winners({proxy: 150, checked: (100, 150)}) == {checked}


def test_a_proxy_elsewhere_reports_the_service_whose_traffic_it_has():
    assert winners({envoy("edge"): 100, app(): 100, app("shop-eu"): 40}) == {envoy("edge"), app("shop-eu")}
    assert winners({envoy("edge"): 90, app(): 100}) == {envoy("edge"), app()}


def test_a_proxy_among_services_does_not_report_a_namesake_elsewhere():
    everyone = {envoy("shop-eu"), app("shop-eu", "till"), app()}
    assert winners(dict.fromkeys(everyone, 100)) == everyone


def test_a_second_scrape_counts_once_and_a_second_protocol_counts_too():
    (grpc,) = candidates("grpc_server_handled_total", 'namespace="shop",job="cart",grpc_code="OK"')
    assert winners({app(job="cart-headless"): 100, app(): 100, grpc: 10}) == {app(), grpc}


def test_a_listener_is_no_service_when_its_proxy_counts_by_cluster():
    row = 'namespace="edge",job="envoy",envoy_http_conn_manager_prefix="ingress_http",envoy_response_code_class="2"'
    (listener,) = candidates("envoy_http_downstream_rq_xx", row)
    assert (is_whole_proxy(listener, [envoy("edge")]), is_whole_proxy(listener, [envoy("shop")])) == (True, False)


def test_names_are_valid_and_unique_whatever_the_services_are_called():
    jobs = ["a.b", "a_b", "A-B", "x" * 300, "x" * 301, "日本", "中国", "-.-", "one/cart", "two/cart"]
    found = candidates("http_requests_total", *(f'job="{job}",code="200"' for job in jobs))
    suggestions = [Suggestion(each, {}, Budget(Target.of(99), None), Tally(), 0, False) for each in found]
    names = {manifest["metadata"]["name"] for manifest in manifests_of(suggestions)}
    assert len(names) == len(jobs)
    assert all(re.fullmatch("[a-z0-9][-a-z0-9]{0,61}[a-z0-9]", name) for name in names)
    assert {"one-cart-availability", "two-cart-availability"} < names


@pytest.mark.parametrize(
    ("schedule", "age"),
    [
        ("0 3 * * *", "1d2h"),
        ("@hourly", "2h"),
        ("* * * * *", "6m"),
        ("CRON_TZ=Europe/Berlin 0 6 ? * MON-FRI", "3d6h"),
        ("* 9-16 * * 1-5", "2d21h22m"),
        ("@every 5m", None),
        ("0 0 30 2 *", None),
    ],
)
def test_a_cronjob_is_late_soon_after_the_longest_wait_of_its_schedule(schedule, age):
    wait = longest_wait(schedule, 1_700_000_000)
    assert (wait and format_duration(allowed_age(wait))) == age


def test_an_owner_is_the_one_that_all_series_agree_on_and_never_a_proxys_own():
    def owners(metric, *labels):
        return [each.owner for each in candidates(metric, *labels)]

    shared = 'job="b",code="200",team="x"', 'job="b",code="500",team="y"'
    assert owners("http_requests_total", 'job="a",code="200",squad="x"', *shared) == [("squad", "x"), None]
    proxied = 'service="a",status="200",team="edge"', 'service="b",status="200",team="edge"'
    assert owners("nginx_ingress_controller_requests", *proxied) == [None, None]
