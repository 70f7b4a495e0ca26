"""A Kubernetes control plane without nodes (etcd, the API server and three controllers), and watches on it."""

import http.client
import json
import secrets
import ssl
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from slo_operator.api.crd_files import read_crds
from slo_operator.demo.sandbox.programs import SandboxError, find_program
from slo_operator.demo.sandbox.server import HOST, Server, answers, free_port

CONTROLLERS = ("garbage-collector-controller", "namespace-controller", "clusterrole-aggregation-controller")
RECONNECT_AFTER = 0.2
# A watch from this version begins with what exists.
ANY_VERSION = "0"
Change = dict[str, Any]


class ControlPlane(Server):
    """A control plane that starts with the project's CRDs installed, unless `crds` is false."""

    def __init__(self, *, crds: bool = True) -> None:
        super().__init__()
        self.url = f"https://{self.address}"
        self.token = secrets.token_hex(16)
        self._with_crds = crds
        self._etcd_url = f"http://{HOST}:{free_port()}"

    @property
    def kubeconfig(self) -> Path:
        """An administrator's."""
        return self.folder / "kubeconfig"

    @property
    def ca_file(self) -> Path:
        return self.folder / "certs" / "apiserver.crt"

    def kubectl(self, *args: str, stdin: str | None = None) -> str:
        """Return what it prints, or raise SandboxError with its complaint."""
        own = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.folder / 'kubectl-cache'}"]
        done = subprocess.run(
            [find_program("kubectl"), *args, *own], input=stdin or "", capture_output=True, text=True, timeout=120
        )
        if done.returncode:
            raise SandboxError(f"kubectl {' '.join(args)}: {done.stderr.strip()}")
        return done.stdout

    def kubeconfig_for(self, namespace: str, service_account: str) -> Path:
        """A kubeconfig with only the rights of an existing service account."""
        path = self.folder / f"{namespace}.{service_account}.kubeconfig"
        self._write_kubeconfig(path, self.kubectl("create", "token", service_account, "-n", namespace).strip())
        return path

    def install_crds(self, manifests: str | None = None) -> None:
        """Install the project's CRDs, or those in a YAML stream, and wait until they are served."""
        applied = self.kubectl("apply", "--server-side", "-o", "name", "-f", "-", stdin=manifests or read_crds())
        self._processes["kube-apiserver"].wait_until(lambda: self._are_established(applied.split()))
        # A running garbage collector would take up to 30 s to notice the new kinds.
        self._start_controllers()

    def start(self) -> None:
        self._start_etcd()
        self.start_apiserver()
        if self._with_crds:
            self.install_crds()
        else:
            self._start_controllers()

    def start_apiserver(self) -> None:
        key = self.folder / "service-account.key"
        flags = {
            "etcd-servers": self._etcd_url,
            "cert-dir": self.ca_file.parent,
            "bind-address": HOST,
            "advertise-address": HOST,
            "secure-port": self.address.rpartition(":")[2],
            # The Endpoints of the kubernetes Service may not be a loopback address.
            "endpoint-reconciler-type": "none",
            "service-cluster-ip-range": "10.96.0.0/16",
            "token-auth-file": self.folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": self.url,
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
            "enable-admission-plugins": "OwnerReferencesPermissionEnforcement",
            # No controller creates each namespace's default account, without which it refuses every Pod.
            "disable-admission-plugins": "ServiceAccount",
        }
        self._spawn_with_flags("kube-apiserver", flags).wait_until(self._is_ready)

    def stop_apiserver(self) -> None:
        self._processes["kube-apiserver"].kill()

    def restart_apiserver(self) -> None:
        self.stop_apiserver()
        self.start_apiserver()

    def _prepare(self) -> None:
        for program in ("etcd", "kube-apiserver", "kube-controller-manager", "kubectl"):
            find_program(program)
        key = ec.generate_private_key(ec.SECP256R1()).private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        )
        (self.folder / "service-account.key").write_bytes(key)
        (self.folder / "tokens.csv").write_text(f"{self.token},admin,admin,system:masters\n")
        self._write_kubeconfig(self.kubeconfig, self.token)

    def _start_etcd(self) -> None:
        flags = {
            "data-dir": self.folder / "etcd",
            "listen-client-urls": self._etcd_url,
            "advertise-client-urls": self._etcd_url,
            "listen-peer-urls": f"http://{HOST}:{free_port()}",
            "unsafe-no-fsync": "true",
        }
        self._spawn_with_flags("etcd", flags).wait_until(lambda: answers(f"{self._etcd_url}/health"))

    def _start_controllers(self) -> None:
        flags = {
            "kubeconfig": self.kubeconfig,
            "controllers": ",".join(CONTROLLERS),
            "secure-port": 0,
            "leader-elect": "false",
            "kube-api-qps": 200,
            "kube-api-burst": 400,
        }
        self._spawn_with_flags("kube-controller-manager", flags)

    def _is_ready(self) -> bool:
        try:
            tls = ssl.create_default_context(cafile=self.ca_file)
        except OSError:  # the API server has yet to write it
            return False
        return answers(f"{self.url}/readyz", {"Authorization": f"Bearer {self.token}"}, tls)

    def _are_established(self, crds: list[str]) -> bool:
        # `kubectl wait` fails outright on a CRD that has no conditions yet.
        found = json.loads(self.kubectl("get", "-o", "json", *crds))
        return all(
            any(c["type"] == "Established" and c["status"] == "True" for c in crd["status"].get("conditions") or [])
            for crd in found.get("items", [found])
        )

    def _write_kubeconfig(self, path: Path, token: str) -> None:
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [
                {"name": "sandbox", "cluster": {"server": self.url, "certificate-authority": str(self.ca_file)}}
            ],
            "users": [{"name": "sandbox", "user": {"token": token}}],
            "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "sandbox"}}],
            "current-context": "sandbox",
        }
        path.write_text(json.dumps(config, indent=2))


def watch(cluster: ControlPlane, path: str) -> Iterator[Change]:
    """Every change from this call on, however late it is read, until the control plane is gone."""
    listed = json.loads(cluster.kubectl("get", "--raw", f"{path}?limit=1"))
    return _resuming(cluster, path, listed["metadata"]["resourceVersion"])


def _resuming(cluster: ControlPlane, path: str, version: str) -> Iterator[Change]:
    while cluster.kubeconfig.exists():
        with suppress(OSError, ValueError, http.client.HTTPException):
            for change in _one_connection(cluster, f"{path}?watch=true&resourceVersion={version}"):
                if change["type"] != "ERROR":
                    version = change["object"]["metadata"]["resourceVersion"]
                    yield change
                elif change["object"].get("code") == HTTPStatus.GONE:
                    version = ANY_VERSION
        time.sleep(RECONNECT_AFTER)


def _one_connection(cluster: ControlPlane, target: str) -> Iterator[Change]:
    tls = ssl.create_default_context(cafile=cluster.ca_file)
    with closing(http.client.HTTPSConnection(cluster.address, context=tls)) as connection:
        connection.request("GET", target, headers={"Authorization": f"Bearer {cluster.token}"})
        response = connection.getresponse()
        if response.status == HTTPStatus.OK:
            yield from map(json.loads, response)
