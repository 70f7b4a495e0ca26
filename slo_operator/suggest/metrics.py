"""Which metrics count a service's requests, which service they speak of, and which statuses are its fault."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from slo_operator.promql import Matcher, escape_regex
from slo_operator.suggest.conventions import BY_SHAPE, CONVENTIONS, NGINX_CONTROLLER, Convention

# Which service a series speaks of. Each reporter spells its name in a way of its own.

_CLUSTER_HOST = re.compile(r"([^.]+)\.([^.]+)\.svc(\..*)?")
_ADDRESS = re.compile(
    r"(?:\w+://(?:[^/]*@)?|outbound\|\d*\|[^|]*\|)?(?P<host>[^/?#]*?)(?::\d+)?(?:[/?#].*)?", re.DOTALL
)
_PLUMBING = re.compile(
    r"kube-.*|kubernetes|kubelet|(.*-)?(etcd|coredns|prometheus|alertmanager|grafana|metrics-server|node-exporter)"
    r"|(prometheus|alertmanager)-(k8s|main|server|operated|operator|adapter|kube-.*)|(argocd|cert-manager)(-.*)?"
    r"|(thanos|loki|mimir|cortex)(-(quer|store|sidecar|rule|compact|receive|distributor|ingester|gateway).*)?"
    r"|linkerd-(destination|identity|proxy-injector)|istiod|slo-operator|.*@internal|(passthrough|blackhole)cluster"
    r"|[xs]ds([-_].*)?|ads[-_](cluster|grpc)|prometheus_stats|admin_port_cluster|envoy[-_]admin|contour|zipkin|jaeger"
    rf"|unknown|-|{NGINX_CONTROLLER}"
)
_PLUMBING_NAMESPACES = ("kube-system", "istio-system", "linkerd", "linkerd-viz", "flux-system", "cert-manager")


class ServiceName(NamedTuple):
    scope: str
    """The service's namespace, which need not be one of Kubernetes. Empty if unknown."""
    name: str

    def __str__(self) -> str:
        return f"{self.scope}/{self.name}" if self.scope else self.name


def read_service(label: str, value: str, namespaces: Collection[str]) -> ServiceName:
    """The scope is set only if the value itself tells it."""
    if label in ("instance", "target", "destination_service") or value.startswith("outbound|") or ".svc" in value:
        address = _ADDRESS.fullmatch(value)
        host = address["host"] if address and address["host"] else value
        if inside := _CLUSTER_HOST.fullmatch(host):
            return ServiceName(inside[2], inside[1])
        name, _, namespace = host.partition(".")
        return ServiceName(namespace, name) if namespace in namespaces else ServiceName("", host)
    if traefik := re.fullmatch(r"(.+)@(\w+)", value):
        return _of_traefik(traefik[1], traefik[2], namespaces)
    if label.endswith("cluster_name"):
        # Those of Envoy Gateway, and of Contour.
        route = re.fullmatch(r"(?:http|grpc)route/([^/]+)/([^/]+)/rule/.*", value)
        port = re.fullmatch(r"([^_/]+)[_/]([^_/]+)[_/][0-9]+(/.*)?", value)
        if found := route or (port if port and port[1] in namespaces else None):
            return ServiceName(found[1], found[2])
    if label.endswith("job") and (scoped := re.fullmatch(r"(?:\w+/)?([^/]+)/([^/]+?)(?:/[0-9]+)?", value)):
        return ServiceName(scoped[1], scoped[2])
    return ServiceName("", value)


def _of_traefik(name: str, provider: str, namespaces: Collection[str]) -> ServiceName:
    """On Kubernetes it is namespace-service-port, and each of the three may hold dashes."""
    if provider == "internal":
        return ServiceName("", f"{name}@{provider}")
    if not provider.startswith("kubernetes"):
        return ServiceName("", name)
    namespace = max((known for known in namespaces if name.startswith(f"{known}-")), key=len, default="")
    rest = name[len(namespace) + 1 :] if namespace else name
    return ServiceName(namespace, re.sub(r"(?<=.)-([0-9]+|[0-9a-f]{20}|https?|web|grpc)$", "", rest))


def common_name(name: str) -> str:
    """What is left to compare when reporters differ in spelling, or a second Service selects the same pods."""
    return re.sub(
        r"(?<=.)-(headless|metrics|svc|service|cluster|http|listener)$", "", re.sub("[_ ]", "-", name.lower())
    )


def is_plumbing(service: ServiceName) -> bool:
    return service.scope in _PLUMBING_NAMESPACES or bool(_PLUMBING.fullmatch(service.name.lower()))


# Which metrics may count a service's requests, as far as their names tell.

PLUMBING = "part of Kubernetes, of monitoring or of a runtime"
SENT = "counts the calls that a service makes, not those that it answers"
NOT_REQUESTS = "does not count the requests that a service answers"
NO_STATUS = "no label tells a request's success from its failure"

_UNITS = {"seconds": 1, "secs": 1, "milliseconds": 10**3, "millis": 10**3, "ms": 10**3, "microseconds": 10**6}


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(f"(?:^|_)(?:{words})(?:e?s)?(?=_|$)", re.IGNORECASE)


_REQUESTS = _any_word("request|req|response|http|rpc|grpc|api|call|handler|handled|served|server|graphql")
_DURATIONS = _any_word("duration|latency|latencies|time|processing|handling|elapsed")
_NOT_SERVICES = (
    (re.compile(":"), "recorded by a rule, from other series"),
    (
        re.compile(
            "^(prometheus|promhttp|promtail|alertmanager|pushgateway|thanos|cortex|mimir|loki|tempo|grafana|vm|vmagent"
            "|vmalert|otelcol|alloy|fluent(d|bit)|scrape|probe|blackbox|slo_operator|kube[a-z]*|apiserver|apiextensions"
            "|aggregator|authentication|authenticated|authorization|scheduler|workqueue|etcd|coredns|controller_runtime"
            "|storage_operation|csi|container|node|go|process|python|nodejs|jvm|dotnet|net_conntrack|certmanager|argocd"
            "|gotk|cilium|hubble|felix|pilot|galley|citadel|hikaricp|tomcat|logback|executor|spring_(data|security))_"
        ),
        PLUMBING,
    ),
    (
        re.compile(
            "^(envoy|istio|traefik|nginx_ingress_controller)_|^(route_|control_)?(request|response)_(total|latency_ms)"
            "|^(inbound|outbound)_(http|grpc|tcp)_"
        ),
        "a proxy's further count of requests that it also reports by service",
    ),
    (
        _any_word(
            "client|httpclient|okhttp|feign|outgoing|outbound|egress|upstream|downstream|external|dependency|remote|sdk"
            "|db|database|sql|jdbc|pg|postgres|mysql|redis|memcached|mongo(db)?|s3|dns|producer|retry|retries"
        ),
        SENT,
    ),
    (
        _any_word(
            "size|bytes|active|inflight|flight|progress|current|pending|queue|wait|error|failure|failed|exception"
        ),
        NOT_REQUESTS,
    ),
)
# Other work, unless the name also says that it is served: config_api_requests_total.
_CHORES = _any_word(
    "cache|gc|reload|config|build|backup|test|deploy(ment)?|reconcile|migration|sync|cron|cronjob|batch|lag|lock|pool"
    "|connection|health|healthcheck|log|login"
)
_SERVED = _any_word("(http|api|g?rpc|server|service)_(request|response|call|latency|duration)")


@dataclass(frozen=True)
class RequestMetric:
    name: str
    """A histogram's name is without _bucket."""
    convention: Convention
    units_per_second: int | None = None
    """Set for a histogram of durations."""

    @property
    def counter(self) -> str:
        return f"{self.name}_count" if self.units_per_second else self.name

    @property
    def speaks_of_requests(self) -> bool:
        return bool(_REQUESTS.search(underscored(self.name)))


@dataclass(frozen=True)
class Skipped:
    name: str
    reason: str
    is_failure: bool = False
    """The backend did not answer, so there may be an SLO to suggest after all."""
    service: ServiceName | None = None


def underscored(name: str) -> str:
    return name.replace(".", "_")


def request_metrics(names: Collection[str]) -> Iterator[RequestMetric | Skipped]:
    """Yield the conventions' metrics in the table's order, then those whose labels have yet to show what they count."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(names):
        spellings.setdefault(underscored(name), []).append(name)
    rest = dict(spellings)
    for convention in CONVENTIONS:
        for counter in convention.counters:
            yield from (RequestMetric(name, convention) for name in rest.pop(counter, ()))
        for histogram, units in convention.histograms.items():
            rest.pop(f"{histogram}_count", None)
            for name in rest.pop(f"{histogram}_bucket", ()):
                yield RequestMetric(name[: -len("_bucket")], convention, units)
            if histogram in spellings and f"{histogram}_count" not in spellings:
                yield Skipped(spellings[histogram][0], "has no _count: write the SLO of a native histogram by hand")
    for plain, own in rest.items():
        for metric in filter(None, (_by_shape(name, spellings) for name in own)):
            reason = next((reason for pattern, reason in _NOT_SERVICES if pattern.search(plain)), None)
            if reason is None and _CHORES.search(plain) and not _SERVED.search(plain):
                reason = NOT_REQUESTS
            if reason is None:
                yield metric
            elif metric.speaks_of_requests:
                yield Skipped(metric.name, reason)


def _by_shape(name: str, names: Collection[str]) -> RequestMetric | None:
    stem, _, last = underscored(name).rpartition("_")
    if last == "bucket":
        metric = RequestMetric(name[: len(stem)], BY_SHAPE, _UNITS.get(stem.rpartition("_")[2]))
        is_duration = metric.units_per_second and (metric.speaks_of_requests or _DURATIONS.search(stem))
        return metric if is_duration and f"{stem}_count" in names else None
    metric = RequestMetric(name, BY_SHAPE)
    if last == "count":
        return metric if f"{stem}_sum" in names or metric.speaks_of_requests else None
    is_time = stem.rpartition("_")[2] in _UNITS
    return metric if last in ("total", "counter", "requests", "responses", "calls") and not is_time else None


# Which values of a status label are the service's fault.

# The codes that OpenTelemetry takes for a server's errors. The others, such as NotFound, are the caller's doing.
_GRPC_FAULTS = {2: "Unknown", 4: "DeadlineExceeded", 12: "Unimplemented", 13: "Internal", 14: "Unavailable"}
_GRPC_FAULTS |= {15: "DataLoss"}
_GRPC_OTHERS = (
    "ok|cancell?ed|invalidargument|notfound|alreadyexists|permissiondenied|resourceexhausted|failedprecondition"
    "|aborted|outofrange|unauthenticated"
)
_GOOD = "ok|okay|success(ful)?|succeeded|good|completed?|done|served|accepted|processed|redirect(ion)?|informational"
# As in user_service_error and auth_backend_unavailable, which only begin like a client's.
_OF_A_SERVER = "(.*(service|server|backend|upstream|provider|database|db|internal|unavailable)|(auth|user).*timeout)"
_CLIENTS_FAULT = (
    f"(?!{_OF_A_SERVER})(err|error)?((client|user|caller|validation|input|auth|invalid).*|bad(request|input)|notfound"
    "|unauthori[sz]ed|forbidden|unauthenticated|(permission)?denied|declined|rejected|cancell?ed|conflict|ratelimit(ed)?"
    "|throttled|toomanyrequests)(err|error|exception)?"
)
_FAULT = (
    ".*(err|error|fail|failed|failure|timeout|timedout|unavailable|exception|fault)|(error|fail|internal).*|ko|panic"
    "|conn(ection)?(reset|refused)|overload(ed)?|dropped"
)
_ONLY_IN_GRPC = (
    "deadlineexceeded|dataloss|invalidargument|alreadyexists|resourceexhausted|failedprecondition|outofrange"
)


def fault_matcher(label: str, values: Collection[str], metric: RequestMetric) -> Matcher | None:
    """Return what matches the service's failures, or None if these values are not the outcomes of requests.

    An unknown metric must also show a success: it may count only errors, or have codes of its own.
    """
    plain, words = underscored(label), {value: re.sub("(?!^-)[-_ ]", "", value).lower() for value in values if value}
    is_known = metric.convention is not BY_SHAPE

    def has(pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in words.values())

    def fits(pattern: str, success: str) -> bool:
        return all(re.fullmatch(pattern, word) for word in words.values()) and (is_known or has(success))

    if not words:
        return None
    if plain == "classification":
        return Matcher(label, "=", "failure")
    if "grpc" in plain and fits("[0-9]|1[0-6]", "0"):
        return Matcher(label, "=~", "|".join(map(str, _GRPC_FAULTS)))
    if plain.endswith("class") and fits("[1-5]", "2"):
        return Matcher(label, "=", "5")
    if has("[1-5]([0-9]{2}|xx)") and (is_known or fits("[1-5]([0-9]{2}|xx)|0+|-1|[a-z]+", "[23]..")):
        # Some write 0, or a word, when there was no response at all.
        others = sorted(value for value, word in words.items() if re.fullmatch(_FAULT, word) and _is_fault(word))
        no_response = {value for value in words if re.fullmatch("0+|-1", value)}
        if plain == "response_code":
            no_response.add("0")
        return Matcher(label, "=~", "|".join(["5..", *sorted(no_response), *map(escape_regex, others)]))
    if fits("true|false", "false" if plain in ("error", "failed") else "true"):
        verdict = {"success": "false", "ok": "false", "error": "true", "failed": "true"}.get(plain)
        return Matcher(label, "=~", f"(?i){verdict}") if verdict else None
    is_grpc = "grpc" in plain or ("code" in plain.lower() and "OK" in words) or has(_ONLY_IN_GRPC)
    if is_grpc and fits(f"{_GRPC_OTHERS}|{'|'.join(_GRPC_FAULTS.values()).lower()}", "ok"):
        return Matcher(label, "=~", _grpc_faults(label, words))
    # Orders are completed or cancelled too.
    can_fail = metric.speaks_of_requests or any(map(_is_fault, words.values()))
    if can_fail and fits(f"{_GOOD}|{_CLIENTS_FAULT}|{_FAULT}", _GOOD):
        # By exclusion, so that a kind of failure that has not happened yet will count.
        fine = sorted(value for value, word in words.items() if not _is_fault(word))
        if "" in values:
            fine.append("")
        return Matcher(label, "!~", "|".join(map(escape_regex, fine)))
    return None


def _is_fault(word: str) -> bool:
    return not re.fullmatch(f"{_GOOD}|{_CLIENTS_FAULT}", word)


def _grpc_faults(label: str, values: Collection[str]) -> str:
    """Go writes DataLoss, and the other languages DATA_LOSS. OK does not tell which."""
    camel = list(_GRPC_FAULTS.values())
    telling = [value for value in values if value != "OK"]
    if label == "grpc_code" and telling and all(value not in (value.upper(), value.lower()) for value in telling):
        return "|".join(camel)
    return "(?i)" + "|".join(re.sub("(?<=[a-z])(?=[A-Z])", "_?", name) for name in camel)
