"""Writes crds/ from the models in slo_operator.api."""

from __future__ import annotations

import inspect
from typing import Any

import yaml
from pydantic import BaseModel

from slo_operator.api import names
from slo_operator.api.ledger import ErrorBudgetLedger, LedgerSpec
from slo_operator.api.maintenance import MaintenanceSpec, MaintenanceStatus, MaintenanceWindow
from slo_operator.api.objective import ObjectiveSpec, ServiceLevelObjective
from slo_operator.api.status import Status
from slo_operator.api.template import SLOTemplate, TemplateSpec, TemplateStatus
from tools.structural_schema import Schema, structural_schema

HEADER = "---\n# Generated from slo_operator/api by `make generate`. Do not edit.\n"
WIDE = 1


def generate() -> dict[str, str]:
    return {
        f"crds/{crd['spec']['names']['plural']}.yaml": HEADER
        + yaml.dump(crd, Dumper=_Dumper, sort_keys=False, width=110)
        for crd in definitions()
    }


def definitions() -> list[Schema]:
    return [_objective(), _maintenance_window(), _ledger(), _template()]


def _objective() -> Schema:
    status = _status(Status)
    # Without this, kstatus and Flux take an SLO that the operator has not seen yet for a ready one.
    status["default"] = {"observedGeneration": -1}
    status["properties"]["observedGeneration"]["default"] = -1
    columns = [
        _column("Target", "number", ".status.target"),
        _column("SLI", "number", ".status.currentSLI"),
        _column("Budget-Left", "number", ".status.errorBudget.remaining"),
        _column("Burn-Rate", "number", ".status.burnRate"),
        _column("Window", "string", ".spec.window"),
        _column("Phase", "string", ".status.phase"),
        _column("Ready", "string", '.status.conditions[?(@.type=="Ready")].status', WIDE),
        _column("Reason", "string", '.status.conditions[?(@.type=="Compliant")].reason', WIDE),
        _column("Coverage", "number", ".status.window.coverage", WIDE),
        _column("Service", "string", ".spec.service", WIDE),
    ]
    parts = {"spec": structural_schema(ObjectiveSpec), "status": status}
    crd = _definition(names.SLO, ServiceLevelObjective, parts, columns)
    # After the released columns, which scripts may pick by their place.
    burning = _column("Burning", "string", '.status.conditions[?(@.type=="Burning")].status')
    crd["spec"]["versions"][0]["additionalPrinterColumns"] += [
        burning,
        _column("Groups-Missed", "integer", ".status.violatedGroups"),
    ]
    crd["spec"]["names"]["shortNames"] = ["slo", "slobj"]
    return crd


def _maintenance_window() -> Schema:
    columns = [
        _column(field.title(), "string", f".spec.{field}")
        for field in ("start", "end", "schedule", "duration", "reason")
    ]
    parts = {"spec": structural_schema(MaintenanceSpec), "status": _status(MaintenanceStatus)}
    crd = _definition(names.MAINTENANCE_WINDOW, MaintenanceWindow, parts, columns)
    crd["spec"]["versions"][0]["additionalPrinterColumns"] += [
        _column("Selected", "integer", ".status.selected"),
        _column("In-Closed-Period", "string", '.status.conditions[?(@.type=="InClosedPeriod")].status'),
    ]
    return crd


def _ledger() -> Schema:
    # An older CRD must not prune what a newer operator wrote.
    spec = structural_schema(LedgerSpec, defaults=False) | {"x-kubernetes-preserve-unknown-fields": True}
    columns = [
        _column("SLO", "string", ".spec.slo"),
        _column("Start", "string", ".spec.start"),
        _column("End", "string", ".spec.end"),
        _column("Written", "date", ".spec.written"),
        _column("Key", "string", ".spec.key", WIDE),
        _column("Format", "integer", ".spec.format", WIDE),
    ]
    return _definition(names.LEDGER, ErrorBudgetLedger, {"spec": spec}, columns)


def _template() -> Schema:
    columns = [
        _column("For", "string", ".spec.for.kind"),
        _column("Matched", "integer", ".status.matched"),
        _column("Ready", "integer", ".status.ready"),
        _column("Reason", "string", '.status.conditions[?(@.type=="Ready")].reason'),
    ]
    # The name is a label's value on each SLO, and part of an annotation's key.
    name = {"type": "string", "maxLength": names.MAX_LABEL_VALUE_LENGTH}
    parts = {
        "metadata": {"type": "object", "properties": {"name": name}},
        "spec": structural_schema(TemplateSpec),
        "status": _status(TemplateStatus),
    }
    crd = _definition(names.SLO_TEMPLATE, SLOTemplate, parts, columns)
    crd["spec"]["scope"] = "Cluster"
    return crd


def _status(model: type[BaseModel]) -> Schema:
    status = structural_schema(model, defaults=False)
    status["properties"]["conditions"] |= {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}
    return status


def _column(name: str, kind: str, path: str, priority: int = 0) -> Schema:
    return {"name": name, "type": kind, "jsonPath": path} | ({"priority": priority} if priority else {})


def _definition(kind: names.Kind, model: type[BaseModel], parts: dict[str, Schema], columns: list[Schema]) -> Schema:
    envelope = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"}}
    schema = {
        "description": inspect.getdoc(model),
        "type": "object",
        "required": ["spec"],
        "properties": envelope | parts,
    }
    version = {
        "name": names.VERSION,
        "served": True,
        "storage": True,
        **({"subresources": {"status": {}}} if "status" in parts else {}),
        "additionalPrinterColumns": [*columns, _column("Age", "date", ".metadata.creationTimestamp")],
        "schema": {"openAPIV3Schema": schema},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.plural}.{names.GROUP}", "labels": {"app.kubernetes.io/name": names.OPERATOR}},
        "spec": {
            "group": names.GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": kind.name,
                "listKind": f"{kind.name}List",
                "plural": kind.plural,
                "singular": kind.name.lower(),
            },
            "versions": [version],
        },
    }


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True
