import pytest

from tests.unit.manifests.samples import Import, plugin

ISTIO = {"service": "cart", "namespace": "shop"}
OF_CART = 'destination_service_name="cart",destination_service_namespace="shop"'
FAILED = 'code=~"(5..|429)"'


def ratio(metric, errors, picked=""):
    shared = ",".join(filter(None, ('env="eu"', picked)))
    return {"ratio": {"errors": f"{metric}{{{shared},{errors}}}", "total": f"{metric}{{{shared}}}"}}


def latency(metric, picked="", threshold="0.25"):
    shared = ",".join(filter(None, ('env="eu"', picked)))
    return {"latency": {"histogram": f"{metric}{{{shared}}}", "threshold": threshold}}


KOOPER = "kooper_controller_processed_event_duration_seconds"
PLUGINS = [
    ("coredns/availability", {}, ratio("coredns_dns_responses_total", 'rcode=~"SERVFAIL"')),
    (
        "coredns/availability",
        {"custom_rcode_regex": " (SERVFAIL|REFUSED) "},
        ratio("coredns_dns_responses_total", 'rcode=~"(SERVFAIL|REFUSED)"'),
    ),
    ("coredns/latency", {"bucket": "0.25"}, latency("coredns_dns_request_duration_seconds")),
    ("haproxy/frontend/availability", {}, ratio("haproxy_frontend_http_responses_total", 'code="5xx"')),
    ("istio/v1/availability", ISTIO, ratio("istio_requests_total", f"response_{FAILED}", OF_CART)),
    ("istio/v1/latency", ISTIO | {"bucket": 250}, latency("istio_request_duration_milliseconds", OF_CART, "250")),
    (
        "istio/v1/latency",
        ISTIO | {"bucket": "1000.0", "exclude_errors": True},
        latency("istio_request_duration_milliseconds", f'{OF_CART},response_code!~"5.."', "1000"),
    ),
    ("kubernetes/apiserver/availability", {}, ratio("apiserver_request_total", FAILED)),
    ("kubernetes/apiserver/latency", {"bucket": ".25"}, latency("apiserver_request_duration_seconds", 'verb!="WATCH"')),
    ("kubernetes/kooper/latency", {"controller": "c", "bucket": 0.25}, latency(KOOPER, 'controller="c"')),
    (
        "kubernetes/kooper/queue-congestion",
        {"controller": "c", "bucket": "0.25"},
        latency("kooper_controller_event_in_queue_duration_seconds", 'controller="c"'),
    ),
    ("kubernetes/nginx-ingress/availability", {}, ratio("nginx_ingress_controller_requests", 'status=~"(5..|429)"')),
    (
        "prometheus/rules/eval-availability",
        {},
        {
            "ratio": {
                "errors": 'prometheus_rule_evaluation_failures_total{env="eu"}',
                "total": 'prometheus_rule_evaluations_total{env="eu"}',
            }
        },
    ),
    ("prometheus/targets/availability", {}, {"boolGauge": {"metric": 'up{env="eu"}'}}),
    ("slok-go-http-metrics/availability", {}, ratio("http_request_duration_seconds_count", FAILED)),
    (
        "slok-go-http-metrics/latency",
        {"bucket": "0.25", "exclude_errors": "T"},
        latency("http_request_duration_seconds", 'code!~"5.."'),
    ),
    (
        "traefik/v1/availability",
        {"backend_regex": r"shop\\.eu"},
        ratio("traefik_backend_requests_total", FAILED, r'backend=~"shop\\.eu"'),
    ),
    (
        "traefik/v1/latency",
        {"backend_regex": "b", "bucket": "0.25", "exclude_errors": "false"},
        latency("traefik_backend_request_duration_seconds", 'backend=~"b"'),
    ),
    (
        "traefik/v2/availability",
        {"service_name_regex": "s"},
        ratio("traefik_service_requests_total", 'code=~"(5..)"', 'service=~"s"'),
    ),
    (
        "traefik/v2/latency",
        {"service_name_regex": "s", "bucket": "0.25", "exclude_errors": "true"},
        latency("traefik_service_request_duration_seconds", 'service=~"s",code!~"5.."'),
    ),
]


@pytest.mark.parametrize(("name", "options", "indicator"), PLUGINS, ids=[name for name, *_ in PLUGINS])
def test_a_common_plugin_becomes_what_it_measures(name, options, indicator):
    result = Import(plugin(name, filter='env="eu"', **options))
    assert (result.spec["indicator"], result.is_complete) == (indicator, True)


@pytest.mark.parametrize("written", ['{env="eu"}', 'env="eu",', '{ env = "eu", }\n', "env='eu'"])
def test_a_filter_may_have_braces_and_a_last_comma(written):
    spec = Import(plugin("kubernetes/apiserver/availability", filter=written)).spec
    assert spec["indicator"] == ratio("apiserver_request_total", FAILED)


def test_a_kubernetes_object_may_name_a_plugin_without_options():
    slo = {"name": "up", "objective": 99, "sli": {"plugin": {"id": "sloth-common/prometheus/targets/availability"}}}
    header = {"apiVersion": "sloth.slok.dev/v1", "kind": "PrometheusServiceLevel", "metadata": {"name": "a"}}
    spec = Import(header | {"spec": {"service": "shop", "slos": [slo]}}).spec
    assert spec["indicator"] == {"boolGauge": {"metric": "up"}}


@pytest.mark.parametrize(
    ("definition", "remark"),
    [
        (plugin("noop"), "id: not converted: sloth-common/noop makes its figures up"),
        (plugin("fake", burn_rate="2"), "id: not converted: sloth-common/fake makes its figures up"),
        (plugin("coredns/availabilty"), "if you did not mean sloth-common/coredns/availability, put the query"),
        (plugin("coredns/latency"), "options.bucket: not converted: is required"),
        (plugin("coredns/latency", buckets="1"), "has no such option: did you mean bucket?"),
        (plugin("coredns/latency", bucket="1", exclude_errors="true"), "remove it. Its options are bucket, filter"),
        (plugin("coredns/latency", bucket="250ms"), "options.bucket: not converted: must be a number"),
        (plugin("coredns/availability", filter="job=dns"), "options.filter: not converted"),
        (plugin("coredns/availability", custom_rcode_regex="(A"), "options.custom_rcode_regex: not converted"),
        (plugin("slok-go-http-metrics/availability"), "options.filter: not converted: is required"),
        (plugin("istio/v1/availability", service="cart"), "options.namespace: not converted: is required"),
        (plugin("istio/v1/latency", bucket=1, exclude_errors="maybe", **ISTIO), 'must be "true" or "false"'),
        (plugin("traefik/v2/availability", service_name_regex='a",b="c'), "move them to the option filter"),
    ],
)
def test_what_cannot_be_converted_is_refused_by_name(definition, remark):
    result = Import(definition)
    assert result.manifests == []
    assert remark in result.remarks
