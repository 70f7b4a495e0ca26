"""An SLO's rules as a Kubernetes object."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from slo_operator.api import names
from slo_operator.api.wire import Metadata
from slo_operator.core.alerts.rules import RuleGroup

# A tool that finds its label on a child takes the child for its own, and prunes it.
_TRACKING_DOMAINS = (
    *("argoproj.io", "fluxcd.io", "flux.weave.works", "helm.sh", "applyset.kubernetes.io", "k14s.io", "carvel.dev"),
    *("config.k8s.io", "cli-utils.sigs.k8s.io", "configsync.gke.io", "configmanagement.gke.io", "cattle.io"),
    *("tanka.dev", "kubecfg.ksonnet.io", "skaffold.dev", "timoni.sh", "werf.io", "kluctl.io", "pipecd.dev"),
)
_IN_TRACKING_DOMAIN = re.compile(rf"(.*\.)?({'|'.join(map(re.escape, _TRACKING_DOMAINS))})/")
_TRACKING_LABELS = ("app.kubernetes.io/instance", names.MANAGED_BY_LABEL, "heritage", "chart")
_SET_BY_GOOGLE = ("project_id", "location", "cluster", "namespace")


def is_tracking_label(name: str) -> bool:
    return name in _TRACKING_LABELS or bool(_IN_TRACKING_DOMAIN.match(name))


def child_labels_of(metadata: Metadata, extra: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in metadata.labels.items() if not is_tracking_label(name)}
    return {**inherited, **extra, **names.child_labels(metadata.name)}


def prometheus_rule(metadata: Metadata, groups: Sequence[RuleGroup], extra_labels: Mapping[str, str]) -> dict[str, Any]:
    return rule_object(names.PROMETHEUS_RULE, metadata, groups, extra_labels)


def rule_object(
    kind: names.Kind, metadata: Metadata, groups: Sequence[RuleGroup], extra_labels: Mapping[str, str]
) -> dict[str, Any]:
    wired = [group.to_wire() for group in groups]
    return {
        "apiVersion": kind.api_version,
        "kind": kind.name,
        "metadata": {
            "name": names.child_name(metadata.name),
            "namespace": metadata.namespace,
            "labels": child_labels_of(metadata, extra_labels),
        },
        "spec": {"groups": [_for_google(group) for group in wired] if kind is names.GOOGLE_RULES else wired},
    }


def _for_google(group: dict[str, Any]) -> dict[str, Any]:
    """Google sets some labels itself, and refuses a rule that has one. Its default interval would delay a page."""
    for rule in group["rules"]:
        rule["labels"] = {name: value for name, value in rule["labels"].items() if name not in _SET_BY_GOOGLE}
    return {"name": group["name"], "interval": "30s"} | group
