"""Writes deploy/, the chart as plain manifests for `kubectl apply -k`."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import yaml

from slo_operator.api import names
from slo_operator.demo.sandbox import find_program
from tools import generate_chart
from tools.generate_chart import CHART, ROOT

HEADER = "# Generated from charts/slo-operator by `make generate`. Do not edit.\n"

Manifest = dict[str, Any]


def generate() -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch:
        chart = _current_chart(Path(scratch))
        installed = _render(chart)
        folders = {
            "crds": [found for found in installed if found["kind"] == "CustomResourceDefinition"],
            "operator": [found for found in installed if found["kind"] != "CustomResourceDefinition"],
            "monitoring": _render(chart, "--set=serviceMonitor.enabled=true", "--show-only=templates/monitoring.yaml"),
            "freeze": _render(chart, "--set=freeze.enabled=true", "--show-only=templates/freeze.yaml"),
        }
    namespace = {"name": names.OPERATOR, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}
    # Deleting a CRD or the namespace deletes ledgers. So they are outside deploy's own kustomization, and never pruned.
    namespace["annotations"] = dict(folders["crds"][0]["metadata"]["annotations"])
    folders["crds"].insert(0, {"apiVersion": "v1", "kind": "Namespace", "metadata": namespace})
    files = {"deploy/kustomization.yaml": _kustomization("operator")}
    for folder, manifests in folders.items():
        files[f"deploy/{folder}/kustomization.yaml"] = _kustomization(f"{folder}.yaml")
        files[f"deploy/{folder}/{folder}.yaml"] = _stream(manifests)
    return files


def _current_chart(scratch: Path) -> Path:
    """The chart as it is after this run, whose generated files are not written yet."""
    shutil.copytree(ROOT / CHART, scratch / CHART)
    for path, text in generate_chart.generate().items():
        (scratch / path).parent.mkdir(parents=True, exist_ok=True)
        (scratch / path).write_text(text, encoding="utf-8")
    return scratch / CHART


def _render(chart: Path, *flags: str) -> list[Manifest]:
    command = [str(find_program("helm")), "template", names.OPERATOR, str(chart), f"--namespace={names.OPERATOR}"]
    printed = subprocess.run([*command, *flags], stdout=subprocess.PIPE, text=True, check=True).stdout
    manifests = [manifest for manifest in yaml.safe_load_all(printed) if manifest]
    for manifest in manifests:
        for part in (manifest, manifest.get("spec", {}).get("template", {})):
            part.get("metadata", {}).get("labels", {}).pop(names.MANAGED_BY_LABEL, None)
    # Helm's own order differs between its releases.
    return sorted(manifests, key=lambda manifest: (manifest["kind"], manifest["metadata"]["name"]))


def _kustomization(*resources: str) -> str:
    return _stream([{"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": resources}])


def _stream(manifests: list[Manifest]) -> str:
    return HEADER + yaml.safe_dump_all(manifests, sort_keys=False, width=110)
