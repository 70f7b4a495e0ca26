"""Rules and groups as Prometheus reads them, as a file or a Kubernetes object.

Each group has a digest, by which it is recognised once loaded.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from slo_operator.alerts.google import for_google
from slo_operator.api import names
from slo_operator.api.wire import Metadata
from slo_operator.promql import Matcher
from slo_operator.times import format_duration
from slo_operator.yaml_values import list_to_yaml

REVISION = "slo_revision"
REVISION_SERIES = "slo:rules:info"
# A tool that finds its label on a child takes the child for its own, and prunes it.
_TRACKING_DOMAINS = (
    *("argoproj.io", "fluxcd.io", "flux.weave.works", "helm.sh", "applyset.kubernetes.io", "k14s.io", "carvel.dev"),
    *("config.k8s.io", "cli-utils.sigs.k8s.io", "configsync.gke.io", "configmanagement.gke.io", "cattle.io"),
    *("tanka.dev", "kubecfg.ksonnet.io", "skaffold.dev", "timoni.sh", "werf.io", "kluctl.io", "pipecd.dev"),
)
_IN_TRACKING_DOMAIN = re.compile(rf"(.*\.)?({'|'.join(map(re.escape, _TRACKING_DOMAINS))})/")
_TRACKING_LABELS = ("app.kubernetes.io/instance", names.MANAGED_BY_LABEL, "heritage", "chart")
_SUFFIX = ".yaml"


@dataclass(frozen=True)
class RuleSettings:
    scrape_interval: float = 30
    grafana_url: str | None = None
    external_url: str | None = None
    export_labels: tuple[str, ...] = ()
    query_delay: float = 0
    """How late the ruler's samples arrive."""
    share: tuple[Matcher, ...] = ()
    """For a ruler that clusters share, the matchers that choose this one's series."""


@dataclass(frozen=True)
class Recording:
    name: str
    query: str
    labels: Mapping[str, str]

    def to_wire(self) -> dict[str, Any]:
        return {"record": self.name, "expr": self.query, "labels": dict(self.labels)}


@dataclass(frozen=True)
class Alert:
    name: str
    query: str
    labels: Mapping[str, str]
    annotations: Mapping[str, str]
    pending_seconds: float = 0

    def to_wire(self) -> dict[str, Any]:
        pending = {"for": format_duration(self.pending_seconds)} if self.pending_seconds else {}
        texts = {"labels": dict(sorted(self.labels.items())), "annotations": dict(sorted(self.annotations.items()))}
        return {"alert": self.name, "expr": self.query, **pending, **texts}


@dataclass(frozen=True)
class RuleGroup:
    name: str
    identity: Mapping[str, str]
    recordings: tuple[Recording, ...]
    alerts: tuple[Alert, ...]
    interval: float | None = None
    """None leaves it to Prometheus."""

    @cached_property
    def revision(self) -> str:
        return hashlib.sha256(json.dumps(self._wire(*self.recordings, *self.alerts)).encode()).hexdigest()[:12]

    def to_wire(self) -> dict[str, Any]:
        """The revision is an annotation, which is no part of an alert's identity, or else a series of its own."""
        stamp = {REVISION: self.revision}
        stamped = [replace(alert, annotations={**alert.annotations, **stamp}) for alert in self.alerts]
        marker = [] if stamped else [Recording(REVISION_SERIES, "vector(1)", {**self.identity, **stamp})]
        return self._wire(*self.recordings, *stamped, *marker)

    def _wire(self, *rules: Recording | Alert) -> dict[str, Any]:
        interval = {"interval": format_duration(self.interval)} if self.interval else {}
        return {"name": self.name, **interval, "rules": [rule.to_wire() for rule in rules]}


def loaded_revision(api_group: Mapping[str, Any]) -> str | None:
    """The revision of one group in the answer of /api/v1/rules."""
    for rule in api_group.get("rules") or ():
        if revision := (rule.get("annotations") or rule.get("labels") or {}).get(REVISION):
            return str(revision)
    return None


def without_cluster(group_name: str) -> str:
    """In a ruler that clusters may share, a group's name has the cluster as a fifth part."""
    return ":".join(group_name.split(":")[:4])


def is_tracking_label(name: str) -> bool:
    return name in _TRACKING_LABELS or bool(_IN_TRACKING_DOMAIN.match(name))


def child_labels_of(metadata: Metadata, extra: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in metadata.labels.items() if not is_tracking_label(name)}
    return {**inherited, **extra, **names.child_labels(metadata.name)}


def rule_object(
    kind: names.Kind,
    metadata: Metadata,
    groups: Sequence[RuleGroup],
    extra_labels: Mapping[str, str],
    scope: Sequence[Matcher] = (),
) -> dict[str, Any]:
    """`scope` is the datasource's matchers. Raises InvalidSpec if Google would refuse the rules."""
    wired = [group.to_wire() for group in groups]
    if kind is names.GOOGLE_RULES:
        wired = [for_google(group, metadata.namespace, scope) for group in wired]
    return {
        "apiVersion": kind.api_version,
        "kind": kind.name,
        "metadata": {
            "name": names.child_name(metadata.name),
            "namespace": metadata.namespace,
            "labels": child_labels_of(metadata, extra_labels),
        },
        "spec": {"groups": wired},
    }


def rule_file_name(namespace: str, name: str) -> str:
    """Neither name can hold an underscore, so two SLOs never share a file."""
    return names.shorten(f"{names.OPERATOR}_{namespace}_{name}", names.MAX_NAME_LENGTH - len(_SUFFIX)) + _SUFFIX


def rule_file(groups: Iterable[RuleGroup]) -> str:
    return list_to_yaml("groups", (group.to_wire() for group in groups))
