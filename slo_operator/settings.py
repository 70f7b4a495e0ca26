"""How one operator process is set up."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path

from slo_operator.api import names
from slo_operator.prometheus.config import DatasourceConfig


@dataclass(frozen=True)
class AuthSettings:
    """How a visitor of the page or the API signs in."""

    mode: str = "kubernetes"
    trusted_proxies: tuple[IPv4Network | IPv6Network, ...] = ()
    user_header: str = ""
    groups_header: str = ""


@dataclass(frozen=True)
class Settings:
    datasources: Mapping[str, DatasourceConfig]
    namespaces: tuple[str, ...] = ()
    """Empty means all."""
    selector: str = ""
    listen: tuple[str, int] = ("127.0.0.1", 8080)
    workers: int = 64
    leader_elect: bool = False
    lease_name: str | None = None
    lease_namespace: str | None = None
    rules: str = "auto"
    rules_dir: Path | None = None
    rule_labels: Mapping[str, str] = field(default_factory=dict)
    scrape_interval: float = 30
    grafana_url: str | None = None
    external_url: str | None = None
    ui: bool = False
    api: bool = False
    auth: AuthSettings = AuthSettings()
    templates: bool = False
    export_labels: tuple[str, ...] = ()
    archive: str | None = None
    cluster_name: str | None = None

    @property
    def shard(self) -> str:
        """Names the set of SLOs that this process serves. Replicas of one shard share a Lease and rule files."""
        if self.lease_name:
            return self.lease_name
        if not self.namespaces and not self.selector:
            return names.OPERATOR
        served = f"{','.join(sorted(self.namespaces))}|{''.join(self.selector.split())}"
        return f"{names.OPERATOR}-{hashlib.sha256(served.encode()).hexdigest()[:10]}"

    @property
    def rule_kind(self) -> names.Kind | None:
        """The custom resource that rules may be written to."""
        return names.RULE_KINDS.get("prometheusrule" if self.rules == "auto" else self.rules)

    def serves_all_of(self, namespace: str) -> bool:
        """If so, no other shard can have an SLO there."""
        return not self.selector and (not self.namespaces or namespace in self.namespaces)
