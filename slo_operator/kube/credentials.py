"""Finds the cluster: through KUBECONFIG, from inside a pod, or in ~/.kube/config, in that order."""

from __future__ import annotations

import asyncio
import logging
import os
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from kubernetes.aio import config
from kubernetes.aio.client import Configuration

from slo_operator.kube.objects import KubeError

# Whether the API server is reached through a proxy, decided as kubectl does.


def proxy_for(server: str) -> str | None:
    parts, proxies = urlsplit(server), getproxies()
    host, proxy = parts.hostname or "", proxies.get(parts.scheme)
    # Python's own check of NO_PROXY knows no address ranges.
    ranges = ("127.0.0.0/8", "::1", *proxies.get("no", "").split(","))
    if not proxy or host == "localhost" or proxy_bypass(parts.netloc) or any(_holds(r, host) for r in ranges):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _holds(network: str, host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host) in ip_network(network.strip(), strict=False)
    return False


_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
_LOADER_LOG = logging.getLogger("kubernetes.aio.config.kube_config")
MAX_PLUGIN_MESSAGE = 1000


@dataclass(frozen=True)
class Credentials:
    server: str
    namespace: str
    ca_path: str | None
    insecure: bool
    certificate_path: str | None
    private_key_path: str | None
    proxy: str | None = field(repr=False)
    authorization: str | None = field(repr=False)
    configuration: Configuration = field(repr=False)
    context: str | None = None


class _Complaints(logging.Filter):
    """The loader logs why an exec plugin failed, and goes on without credentials."""

    def __init__(self) -> None:
        super().__init__()
        self.messages: list[str] = []
        self._task = asyncio.current_task()

    def filter(self, record: logging.LogRecord) -> bool:
        if is_ours := record.levelno >= logging.ERROR and asyncio.current_task() is self._task:
            self.messages.append(record.getMessage())
        return not is_ours


async def load_credentials(context: str | None = None) -> Credentials:
    """Reads the files anew, so a rotated token is picked up."""
    found, complaints = Configuration(), _Complaints()
    _LOADER_LOG.addFilter(complaints)
    try:
        if "KUBERNETES_SERVICE_HOST" in os.environ and not (context or os.environ.get("KUBECONFIG")):
            config.load_incluster_config(found)
            namespace = _POD_NAMESPACE.read_text().strip()
        else:
            path = os.environ.get("KUBECONFIG") or None
            loader = await config.load_kube_config(path, context, client_configuration=found, persist_config=False)
            namespace = loader.current_context["context"].get("namespace") or "default"
    except Exception as error:
        # The loader raises all sorts, and its messages can quote the file.
        wanted = f"a valid kubeconfig that has the context {context}" if context else "a valid kubeconfig"
        raise KubeError(
            f"No usable cluster configuration ({type(error).__name__}). Point KUBECONFIG at {wanted}."
        ) from None
    finally:
        _LOADER_LOG.removeFilter(complaints)
    if complaints.messages and not (found.api_key or found.cert_file):
        # This is what the plugin printed for its user, as kubectl shows it. Credentials go to its standard output.
        raise KubeError(f"The kubeconfig's exec plugin failed: {complaints.messages[0][:MAX_PLUGIN_MESSAGE]}")
    found.proxy = found.proxy or proxy_for(found.host)
    if token := found.api_key.get("BearerToken"):
        found.api_key["BearerToken"] = token = token.strip()
    return Credentials(
        found.host,
        namespace,
        found.ssl_ca_cert,
        not found.verify_ssl,
        found.cert_file,
        found.key_file,
        found.proxy,
        token,
        found,
        context,
    )
