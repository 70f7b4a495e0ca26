"""Tells from the labels of a series which workload it belongs to, and which version of it."""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple

POD_LABELS = ("pod", "pod_name", "kubernetes_pod_name", "k8s_pod_name")
NAMESPACE_LABELS = (
    "namespace",
    "exported_namespace",
    "kubernetes_namespace",
    "k8s_namespace_name",
    "destination_workload_namespace",
)
# The series of an ingress or a mesh come from its own pods, and name the workload behind it in one of these.
NAME_LABELS = (
    "destination_workload",
    "deployment",
    "k8s_deployment_name",
    "exported_service",
    "service",
    "service_name",
    "app",
    "app_kubernetes_io_name",
    "job",
)
VERSION_LABELS = ("version", "service_version", "app_kubernetes_io_version", "destination_version")
LABELS = (*POD_LABELS, *NAMESPACE_LABELS, *NAME_LABELS, *VERSION_LABELS)

# A pod template's hash has no vowels, or else a digit. A word, as in node-exporter-x7k2p, is none. A CronJob's minute
# has only digits.
_OF_A_REPLICA_SET = re.compile(r".+-(?!\d{8}-)(?=[a-z]*\d|[^aeiou-]+-)[a-z0-9]{5,10}-[a-z0-9]{5}")
_OF_A_STATEFUL_SET = re.compile(r".+-\d{1,4}")


class Owner(NamedTuple):
    name: str
    kind: str | None = None
    revision: str | None = None
    """The name of the ReplicaSet."""


def owner_of(pod: str, replica_sets: Container[str] = ()) -> Owner:
    stem = pod.rpartition("-")[0]
    if stem in replica_sets or _OF_A_REPLICA_SET.fullmatch(pod):
        return Owner(stem.rpartition("-")[0], "Deployment", stem)
    if _OF_A_STATEFUL_SET.fullmatch(pod):
        return Owner(stem, "StatefulSet")
    return Owner(stem or pod)


def first_of(labels: Mapping[str, str], names: tuple[str, ...]) -> str:
    return next((labels[name] for name in names if labels.get(name)), "")


def owners_of(labels: Mapping[str, str], replica_sets: Container[str] = ()) -> list[Owner]:
    """Return the workloads that a series may speak of, the surest first. A job may be written namespace/name."""
    pod, named = first_of(labels, POD_LABELS), (labels.get(name, "").rpartition("/")[2] for name in NAME_LABELS)
    return [*([owner_of(pod, replica_sets)] if pod else []), *(Owner(name) for name in named if name)]


def namespaces_of(labels: Mapping[str, str]) -> set[str]:
    return {labels[name] for name in NAMESPACE_LABELS if labels.get(name)}
