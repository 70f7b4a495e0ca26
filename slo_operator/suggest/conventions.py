"""How well-known libraries and proxies report requests. A name here also stands for its spelling with dots."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

SECONDS, MILLISECONDS = 1, 1000
ANY_PROTOCOL = ""

WORKLOAD_LABELS = (
    *("service_name", "exported_job", "exported_service", "service", "application", "job"),
    *(
        "app",
        "app_kubernetes_io_name",
        "kubernetes_name",
        "k8s_app",
        "app_name",
        "svc",
        "workload",
        "deployment",
        "container",
    ),
)
NAMESPACE_LABELS = ("k8s_namespace_name", "exported_namespace", "namespace", "kubernetes_namespace")
# Each may also have the prefix with which kube-state-metrics copies an object's labels.
OWNER_LABELS = ("team", "owner", "squad", "team_name", "owner_team", "owning_team", "tribe")
STATUS_LABELS = (
    *("http_response_status_code", "http_status_code", "status_code", "statusCode", "statuscode", "code"),
    *("response_code", "http_status", "http_code", "response_status", "status", "status_class", "code_class"),
    *("grpc_code", "grpc_status", "rpc_grpc_status_code", "rpc_response_status_code"),
    *("outcome", "result", "success", "ok", "error", "failed"),
)
ROUTE_LABELS = (
    *("http_route", "route", "handler", "path", "uri", "url", "endpoint", "exported_endpoint", "http_target"),
    *("url_path", "view", "controller", "operation", "method", "span_name"),
    *("grpc_service", "grpc_method", "rpc_service", "rpc_method"),
)
HEALTH_CHECK = (
    r"(GET |HEAD )?("
    r"(/(api|v\d+|internal|admin|manage(ment)?|system|q|-|_+))*/?[_.]*"
    r"(health([-_]?check|[zy])?|live(z|ness)?|readyz?|readiness|startupz?|alive|ping|heartbeat|metrics)"
    r"([-_]?(probe|check))?_*(/(live|ready|started|startup|liveness|readiness))?/?"
    r"|/.*/(healthz?|health[-_]?check|livez|readyz)(?<!\}/health)|/up|(/[^/]+)?/actuator(/.*)?|/debug/pprof.*"
    r"|/?grpc\.(health|reflection|channelz)\..*"
    r"|/(healthz|livez|readyz)/.*)(\?.*)?"
)
# The Prometheus operator puts the name of the scraped port into `endpoint`.
_HEALTH_CHECKS = dict.fromkeys(ROUTE_LABELS, f"(?i){HEALTH_CHECK}") | {"endpoint": f"(?i)(?!metrics$){HEALTH_CHECK}"}
RELAYS = r".*pushgateway|.*(otel|opentelemetry)-?col.*"
# Values that name a way of scraping or a proxy's side, and no service.
ANONYMOUS = rf"kubernetes-(pods|service-endpoints|services)(-slow)?|unknown(_service.*)?|-|federate|{RELAYS}"
NGINX_CONTROLLER = r".*(ingress-nginx|nginx-ingress)(-controller.*|-metrics)?"


class CountedAt(IntEnum):
    """Where requests are counted. The earlier ones also see the requests that never reach the service."""

    EDGE = 1
    MESH = 2
    SERVICE = 3
    GUESSED = 4
    PROBE = 5


@dataclass(frozen=True, eq=False)
class Convention:
    title: str
    counted_at: CountedAt
    counters: tuple[str, ...] = ()
    histograms: Mapping[str, int] = field(default_factory=dict)
    """Without _bucket, each with its units in a second."""
    protocol: str = ANY_PROTOCOL
    """What two libraries in one service count is the same only if this is."""
    services: tuple[str, ...] = WORKLOAD_LABELS
    """The labels that may name the service, the best first."""
    anonymous: str = ANONYMOUS
    namespaces: tuple[str, ...] = NAMESPACE_LABELS
    statuses: tuple[str, ...] = STATUS_LABELS
    sides: tuple[str, ...] = ()
    """A label, and then those of its values that report received requests, the best first."""
    not_requests: Mapping[str, str] = field(default_factory=_HEALTH_CHECKS.copy)
    """By label, the values of health checks and the like."""
    streams: Mapping[str, str] = field(default_factory=dict)
    """By label, the values of requests that are long by design."""
    is_shared: bool = False
    """One process reports many services, so its namespace may not be theirs."""
    is_listener: bool = False
    """The metric may count together what the same proxy also counts by service."""


def _counts(histograms: Mapping[str, int]) -> tuple[str, ...]:
    return tuple(f"{name}_count" for name in histograms)


def _in_any_unit(name: str, unit: int) -> dict[str, int]:
    """OpenTelemetry's exporters may or may not add the unit."""
    return {f"{name}_seconds": SECONDS, f"{name}_milliseconds": MILLISECONDS, name: unit}


_OTEL_HTTP = _in_any_unit("http_server_request_duration", SECONDS) | _in_any_unit("http_server_duration", MILLISECONDS)
_OTEL_RPC = (
    _in_any_unit("rpc_server_call_duration", SECONDS)
    | _in_any_unit("rpc_server_duration", MILLISECONDS)
    | _in_any_unit("grpc_server_call_duration", SECONDS)
)
_MICROMETER = {"http_server_requests_seconds": SECONDS, "http_server_requests_milliseconds": MILLISECONDS}
_CLIENT_LIBRARIES = {"http_request_duration_seconds": SECONDS, "http_requests_duration_seconds": SECONDS}
_ENVOY_ANONYMOUS = rf"{ANONYMOUS}|(local|self)([-_]?(service|app|cluster|host))?|inbound\|.*"

CONVENTIONS = (
    Convention(
        "ingress-nginx",
        CountedAt.EDGE,
        ("nginx_ingress_controller_requests", "nginx_ingress_controller_requests_total"),
        {"nginx_ingress_controller_request_duration_seconds": SECONDS},
        # A scrape that does not honour labels keeps the plain names for the controller's own.
        services=("exported_service", "service", "ingress"),
        anonymous=rf"{ANONYMOUS}|{NGINX_CONTROLLER}",
        streams={"status": "101|1xx"},
    ),
    Convention(
        "Traefik",
        CountedAt.EDGE,
        ("traefik_service_requests_total", "traefik_backend_requests_total"),
        {"traefik_service_request_duration_seconds": SECONDS, "traefik_backend_request_duration_seconds": SECONDS},
        services=("exported_service", "backend", "service"),
        streams={"protocol": "websocket|sse"},
        is_shared=True,
    ),
    Convention(
        "Istio",
        CountedAt.MESH,
        ("istio_requests_total",),
        {"istio_request_duration_milliseconds": MILLISECONDS, "istio_request_duration_seconds": SECONDS},
        services=(
            *("destination_service_name", "destination_service", "destination_canonical_service"),
            *("destination_app", "destination_workload"),
        ),
        anonymous=rf"{ANONYMOUS}|InboundPassthroughCluster.*",
        namespaces=("destination_service_namespace", "destination_workload_namespace", "namespace"),
        statuses=("response_code", "grpc_response_status"),
        sides=("reporter", "destination", "waypoint", "source"),
    ),
    Convention(
        "Linkerd",
        CountedAt.MESH,
        ("response_total",),
        {"response_latency_ms": MILLISECONDS},
        services=("deployment", "statefulset", "daemonset", "service", "app", "job"),
        anonymous=rf"{ANONYMOUS}|.*linkerd-proxy",
        statuses=("classification", "status_code", "code", "status"),
        sides=("direction", "inbound"),
        not_requests={"route_name": "probe", "authz_name": "probe", "target_port": "4191"},
    ),
    Convention(
        "Envoy",
        CountedAt.MESH,
        ("envoy_cluster_upstream_rq_xx", "envoy_cluster_upstream_rq_xx_total", "envoy_cluster_upstream_rq"),
        {"envoy_cluster_upstream_rq_time": MILLISECONDS},
        services=("envoy_cluster_name", "cluster_name", *WORKLOAD_LABELS),
        anonymous=_ENVOY_ANONYMOUS,
        statuses=("envoy_response_code_class", "response_code_class", "envoy_response_code", "response_code"),
        is_shared=True,
    ),
    Convention(
        "Envoy listener",
        CountedAt.MESH,
        ("envoy_http_downstream_rq_xx", "envoy_http_downstream_rq_xx_total"),
        {"envoy_http_downstream_rq_time": MILLISECONDS},
        services=("envoy_http_conn_manager_prefix", "http_conn_manager_prefix", *WORKLOAD_LABELS),
        anonymous=rf"{ANONYMOUS}|(ingress|inbound|public)([-_].*)?|https?([-_]\d+)?",
        statuses=("envoy_response_code_class", "response_code_class"),
        not_requests=dict.fromkeys(
            ("envoy_http_conn_manager_prefix", "http_conn_manager_prefix"),
            "admin|async-client|stats|agent|health|eg-.*|(egress|outbound).*",
        ),
        is_listener=True,
    ),
    Convention("OpenTelemetry", CountedAt.SERVICE, _counts(_OTEL_HTTP), _OTEL_HTTP, "http"),
    Convention("Micrometer", CountedAt.SERVICE, _counts(_MICROMETER), _MICROMETER, "http"),
    Convention(
        "Prometheus client",
        CountedAt.SERVICE,
        ("http_requests_total", "http_server_requests_total", *_counts(_CLIENT_LIBRARIES)),
        _CLIENT_LIBRARIES,
        "http",
    ),
    Convention(
        "gRPC",
        CountedAt.SERVICE,
        ("grpc_server_handled_total",),
        {"grpc_server_handling_seconds": SECONDS, "grpc_server_handled_latency_seconds": SECONDS},
        "grpc",
        streams={"grpc_type": "(?i).*stream.*"},
    ),
    Convention("OpenTelemetry RPC", CountedAt.SERVICE, _counts(_OTEL_RPC), _OTEL_RPC, "grpc"),
    Convention(
        "blackbox probe",
        CountedAt.PROBE,
        ("probe_success",),
        services=("service", "kubernetes_name", "job", "target", "instance"),
        anonymous=rf"{ANONYMOUS}|.*(blackbox|black-box|probe|uptime|synthetic).*|https?([-_]2xx)?",
        statuses=(),
        not_requests={},
        is_shared=True,
    ),
)

BY_SHAPE = Convention("found by its shape", CountedAt.GUESSED)
