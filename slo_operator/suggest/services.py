"""Which service a series speaks of. Each reporter spells its name in a way of its own."""

import re
from collections.abc import Collection
from typing import NamedTuple

from slo_operator.suggest.conventions import NGINX_CONTROLLER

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
