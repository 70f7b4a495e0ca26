"""Which metrics may count a service's requests, as far as their names tell."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from slo_operator.promql import Selector
from slo_operator.suggest.conventions import BY_SHAPE, CONVENTIONS, Convention
from slo_operator.suggest.services import ServiceName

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
    is_native: bool = False
    """The series are native histograms. Without `units_per_second`, only their counts are used."""

    @property
    def counter(self) -> str:
        return f"{self.name}_count" if self.units_per_second and not self.is_native else self.name

    def increase(self, selector: Selector, over: str) -> str:
        """Return a query for the requests of each series."""
        increase = f"increase({selector}[{over}])"
        return f"histogram_count({increase})" if self.is_native else increase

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
            for name in rest.pop(histogram) if _is_native(histogram, spellings) else ():
                yield RequestMetric(name, convention, units, is_native=True)
                if f"{histogram}_count" in convention.counters:
                    yield RequestMetric(name, convention, is_native=True)
    for plain, own in rest.items():
        for metric in filter(None, (_by_shape(name, spellings) for name in own)):
            reason = next((reason for pattern, reason in _NOT_SERVICES if pattern.search(plain)), None)
            if reason is None and _CHORES.search(plain) and not _SERVED.search(plain):
                reason = NOT_REQUESTS
            if reason is None:
                yield metric
                if metric.is_native:
                    yield replace(metric, units_per_second=None)
            elif metric.speaks_of_requests:
                yield Skipped(metric.name, reason)


def _is_native(name: str, names: Collection[str]) -> bool:
    """Whether it may be a native histogram. One that is also scraped as a classic one is read as that."""
    return name in names and f"{name}_count" not in names


def _by_shape(name: str, names: Collection[str]) -> RequestMetric | None:
    stem, _, last = underscored(name).rpartition("_")
    if last == "bucket":
        metric = RequestMetric(name[: len(stem)], BY_SHAPE, _UNITS.get(stem.rpartition("_")[2]))
        is_duration = metric.units_per_second and (metric.speaks_of_requests or _DURATIONS.search(stem))
        return metric if is_duration and f"{stem}_count" in names else None
    metric = RequestMetric(name, BY_SHAPE)
    if last in _UNITS and _is_native(underscored(name), names) and metric.speaks_of_requests:
        return RequestMetric(name, BY_SHAPE, _UNITS[last], is_native=True)
    if last == "count":
        return metric if f"{stem}_sum" in names or metric.speaks_of_requests else None
    is_time = stem.rpartition("_")[2] in _UNITS
    return metric if last in ("total", "counter", "requests", "responses", "calls") and not is_time else None
