"""Simulated services whose true counts are known, as each library or proxy reports them, and their lookalikes."""

import json
import random
from dataclasses import dataclass, field
from itertools import accumulate

SECONDS, MILLISECONDS = ("0.05", "0.25", "1"), ("50", "250", "1000")
KINDS = ("ok", "refused", "failed", "health")


def codes(label, values=("200", "404", "503")):
    return dict(zip(KINDS, ({label: value} for value in (*values, values[0])), strict=True))


@dataclass(frozen=True)
class Reporter:
    """In `labels`, {ns} and {name} stand for the service's."""

    counter: str | None
    histogram: str | None
    statuses: dict
    labels: dict = field(default_factory=lambda: {"namespace": "{ns}", "job": "{name}"})
    route: tuple = ()
    """A label, its value for users' requests, and that for health checks."""
    boundaries: tuple = SECONDS
    copies: tuple = ({},)
    """The labels of each report of one request."""


def _proxy(name, **labels):
    return {"namespace": "edge", "job": name, "service": name, **labels}


_ISTIO = {"job": "envoy-stats", "destination_service_namespace": "{ns}", "destination_service_name": "{name}"}
_ISTIO_SIDES = ({"reporter": "destination", "namespace": "{ns}"}, {"reporter": "source", "namespace": "edge"})
_GRPC = codes("grpc_code", ("OK", "NotFound", "Unavailable"))
_OVER_ISTIO = {
    kind: code | {"response_code": "200"} for kind, code in codes("grpc_response_status", ("0", "5", "14")).items()
}
_LINKERD = codes("status_code")
REPORTERS = {
    "client": Reporter(
        "http_requests_total", "http_request_duration_seconds", codes("code"), route=("handler", "/pay", "/healthz")
    ),
    "otel": Reporter(
        None,
        "http_server_request_duration_seconds",
        codes("http_response_status_code"),
        _proxy("otel-collector", k8s_namespace_name="{ns}", exported_job="{ns}/{name}"),
        ("http_route", "/items/{{id}}", "/readyz"),
    ),
    "old-otel": Reporter(
        None,
        "http_server_duration_milliseconds",
        codes("http_status_code"),
        route=("http_route", "/", "/health"),
        boundaries=MILLISECONDS,
    ),
    "micrometer": Reporter(
        "http_server_requests_seconds_count",
        None,
        codes("status"),
        {"namespace": "{ns}", "job": "kubernetes-pods", "application": "{name}"},
        ("uri", "/orders", "/actuator/health/liveness"),
    ),
    "grpc": Reporter(
        "grpc_server_handled_total",
        "grpc_server_handling_seconds",
        _GRPC,
        route=("grpc_service", "shop.v1.Orders", "grpc.health.v1.Health"),
    ),
    "istio": Reporter(
        "istio_requests_total",
        "istio_request_duration_milliseconds",
        codes("response_code"),
        _ISTIO,
        boundaries=MILLISECONDS,
        copies=_ISTIO_SIDES,
    ),
    "istio-grpc": Reporter("istio_requests_total", None, _OVER_ISTIO, _ISTIO, copies=_ISTIO_SIDES),
    "linkerd": Reporter(
        "response_total",
        "response_latency_ms",
        {k: c | {"classification": "failure" if k == "failed" else "success"} for k, c in _LINKERD.items()},
        {"job": "linkerd-proxy", "namespace": "{ns}"},
        ("route_name", "default", "probe"),
        MILLISECONDS,
        ({"direction": "inbound", "deployment": "{name}"}, {"direction": "outbound", "deployment": "to-{name}"}),
    ),
    "envoy": Reporter(
        "envoy_cluster_upstream_rq_xx",
        "envoy_cluster_upstream_rq_time",
        codes("envoy_response_code_class", "245"),
        {"namespace": "{ns}", "job": "envoy", "envoy_cluster_name": "{name}"},
        boundaries=MILLISECONDS,
    ),
    "nginx": Reporter(
        "nginx_ingress_controller_requests",
        "nginx_ingress_controller_request_duration_seconds",
        codes("status", ("200", "499", "502")),
        _proxy("ingress-nginx-controller-metrics", exported_namespace="{ns}", exported_service="{name}", ingress="www"),
    ),
    "traefik": Reporter(
        "traefik_service_requests_total",
        "traefik_service_request_duration_seconds",
        codes("code"),
        _proxy("traefik", exported_service="{ns}-{name}-8080@kubernetes"),
    ),
    "home-codes": Reporter(
        "acme_api_calls_total", "acme_api_latency_seconds", codes("status_class", ("2xx", "4xx", "5xx"))
    ),
    "home-words": Reporter(
        "quotes_handled_total", "quotes_processing_seconds", codes("result", ("ok", "invalid", "db_error"))
    ),
    "dotted": Reporter(
        None,
        "http.server.request.duration",
        codes("http.response.status_code"),
        {"job": "{ns}/{name}", "k8s.namespace.name": "{ns}"},
        ("http.route", "/", "/livez"),
    ),
    "old-dotted": Reporter(
        None,
        "http.server.duration",
        codes("http.status_code"),
        {"service.name": "{name}", "namespace": "{ns}"},
        boundaries=MILLISECONDS,
    ),
}


def series(name, /, **labels):
    pairs = [
        f"{k if k.isidentifier() else json.dumps(k)}={json.dumps(v, ensure_ascii=False)}" for k, v in labels.items()
    ]
    return f"{name}{{{','.join(pairs)}}}" if name.isidentifier() else f"{{{','.join([json.dumps(name), *pairs])}}}"


class SimulatedService:
    """Two pods. The first restarts once, and a series of errors begins with the first error."""

    def __init__(self, namespace, name, reporters, times, error_ratio=0.0005, outages=()):
        self.namespace, self.name, self.reporters, self.times = namespace, name, reporters, times
        rng, self._pods = random.Random(f"{namespace}/{name}"), []
        for _ in range(2):
            totals = [round(rng.uniform(4, 6) * times.step) for _ in times]
            ratios = (0.5 if any(t in outage for outage in outages) else error_ratio for t in times)
            failed = [int(total * ratio + rng.random()) for total, ratio in zip(totals, ratios, strict=True)]
            refused = [total // 20 for total in totals]
            ok = [total - a - b for total, a, b in zip(totals, failed, refused, strict=True)]
            slow = [int(total * 0.003 + rng.random()) for total in totals]
            self._pods.append({"ok": ok, "refused": refused, "failed": failed, "health": totals, "slow": slow})

    @property
    def has_latency(self):
        return any(reporter != "probe" and REPORTERS[reporter].histogram for reporter in self.reporters)

    def truth(self, kind, start, end):
        """The bad events, which are "failed" or "slow", and all events."""
        inside = [index for index, time in enumerate(self.times) if start < time <= end]
        if self.reporters == ["probe"]:
            return sum(self._pods[0]["failed"][index] > 0 for index in inside), len(inside)
        bad, *each = (sum(pod[k][index] for pod in self._pods for index in inside) for k in (kind, *KINDS[:3]))
        return bad, sum(each)

    def history(self):
        for reporter in self.reporters:
            if reporter == "probe":
                target = f"http://{self.name}.{self.namespace}.svc:8080/healthz"
                probe = series("probe_success", job="blackbox", namespace=self.namespace, instance=target)
                yield probe, self.times, [int(not failed) for failed in self._pods[0]["failed"]]
                continue
            for pod in range(len(self._pods)):
                for copy in REPORTERS[reporter].copies:
                    yield from self._reported(REPORTERS[reporter], pod, copy)

    def _reported(self, reporter, pod, copy):
        events, own = self._pods[pod], reporter.labels | copy | {"instance": f"{copy.get('reporter', 'pod')}-{pod}"}
        served = [sum(each) for each in zip(*(events[kind] for kind in KINDS[:3]), strict=True)]
        for kind in KINDS if reporter.route else KINDS[:3]:
            route = {reporter.route[0]: reporter.route[2 if kind == "health" else 1]} if reporter.route else {}
            labels = {key: value.format(ns=self.namespace, name=self.name) for key, value in (own | route).items()}
            if reporter.counter:
                yield self._counter(pod, series(reporter.counter, **labels, **reporter.statuses[kind]), events[kind])
            if not reporter.histogram or (reporter.counter and kind in ("refused", "failed")):
                continue
            labels |= {} if reporter.counter else reporter.statuses[kind]
            counts = served if reporter.counter and kind == "ok" else events[kind]
            fast = [a - b for a, b in zip(counts, events["slow"], strict=True)] if kind == "ok" else counts
            buckets = ([count // 2 for count in counts], fast, counts, counts)
            yield self._counter(pod, series(f"{reporter.histogram}_count", **labels), counts)
            for le, within in zip((*reporter.boundaries, "+Inf"), buckets, strict=True):
                yield self._counter(pod, series(f"{reporter.histogram}_bucket", **labels, le=le), within, counts)

    def _counter(self, pod, name, events, born_with=None):
        restart = len(events) * 2 // 3 if pod == 0 else len(events)
        values, alive = (
            [*accumulate(each[:restart]), *accumulate(each[restart:])] for each in (events, born_with or events)
        )
        shown = [index for index, value in enumerate(alive) if value]
        return name, [self.times[index] for index in shown], [values[index] for index in shown]


def lookalikes(times):
    """None of them is a service."""
    rng = random.Random(1)
    counters = [
        ("http_client_requests_seconds_count", "status", "200 503", "shop", "caller"),
        ("http_client_request_duration_seconds_count", "http_response_status_code", "200 500", "shop", "caller"),
        ("grpc_client_handled_total", "grpc_code", "OK Internal", "shop", "caller"),
        ("rest_client_requests_total", "code", "200 500", "shop", "caller"),
        ("promhttp_metric_handler_requests_total", "code", "200 500", "shop", "caller"),
        ("prometheus_http_requests_total", "code", "200 503", "monitoring", "prometheus"),
        ("apiserver_request_total", "code", "200 500", "default", "apiserver"),
        ("grpc_server_handled_total", "grpc_code", "OK Unavailable", "kube-system", "kube-etcd"),
        ("http_requests_total", "code", "200 500", "monitoring", "thanos-query"),
        ("envoy_cluster_external_upstream_rq_xx", "envoy_response_code_class", "2 5", "edge", "envoy"),
        ("traefik_entrypoint_requests_total", "code", "200 500", "edge", "traefik"),
        ("orders_total", "status", "paid shipped cancelled", "shop", "warehouse"),
        ("tickets_total", "status", "open done", "shop", "warehouse"),
        ("lookup_requests_total", "result", "hit miss", "shop", "warehouse"),
        ("script_exits_total", "code", "0 137", "shop", "warehouse"),
        ("api_problems_total", "code", "404 500", "shop", "warehouse"),
    ]
    for name, label, values, namespace, job in counters:
        for rank, value in enumerate(values.split()):
            labels = {"namespace": namespace, "job": job, label: value}
            yield series(name, **labels), times, [index * (1 if rank else 900) for index in range(len(times))]
    for name in ("http_requests_in_flight", "open_requests_total"):
        for code, level in (("200", 900), ("500", 2)):
            values = [rng.randint(level // 2, level) for _ in times]
            yield series(name, namespace="shop", job="warehouse", code=code), times, values
