"""Finds the cluster: through KUBECONFIG, from inside a pod, or in ~/.kube/config, in that order."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from kubernetes.aio import config
from kubernetes.aio.client import Configuration
from kubernetes.aio.config.kube_config import KUBE_CONFIG_DEFAULT_LOCATION, KubeConfigMerger

from slo_operator.kube.objects import KubeError

_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


def proxy_for(server: str) -> str | None:
    """Return the proxy through which kubectl would reach the API server."""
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


async def load_credentials(context: str | None = None) -> Credentials:
    """Reads the files anew, so a rotated token is picked up."""
    found, has_plugin = Configuration(), False
    try:
        if "KUBERNETES_SERVICE_HOST" in os.environ and not (context or os.environ.get("KUBECONFIG")):
            config.load_incluster_config(found)
            namespace = _POD_NAMESPACE.read_text().strip()
        else:
            path = os.environ.get("KUBECONFIG") or KUBE_CONFIG_DEFAULT_LOCATION
            loader = await config.load_kube_config(path, context, client_configuration=found, persist_config=False)
            current = loader.current_context["context"]
            namespace = current.get("namespace") or "default"
            has_plugin = current.get("user") in _users_with_plugins(path)
    except Exception as error:
        # The loader raises all sorts, and its messages can quote the file.
        wanted = f"a valid kubeconfig that has the context {context}" if context else "a valid kubeconfig"
        raise KubeError(
            f"No usable cluster configuration ({type(error).__name__}). Point KUBECONFIG at {wanted}."
        ) from None
    if has_plugin and not (found.api_key or found.cert_file):
        # The loader logs what the plugin said, and goes on without credentials.
        raise KubeError("The kubeconfig's exec plugin gave no credentials. Sign in again, or run it to see why.")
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


def _users_with_plugins(path: str) -> list[str]:
    users = KubeConfigMerger(path).config.safe_get("users") or ()
    return [user["name"] for user in users if "user" in user and user["user"] and "exec" in user["user"]]
