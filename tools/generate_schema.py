"""Writes the JSON Schema for editors from the models in slo_operator.api."""

from __future__ import annotations

import inspect
import json
from typing import Any

from pydantic import BaseModel

from slo_operator.api import names
from slo_operator.api.indicator import IndicatorSpec
from slo_operator.api.maintenance import MaintenanceSpec, MaintenanceWindow
from slo_operator.api.objective import CALENDAR_WINDOWS, ObjectiveSpec, ServiceLevelObjective
from slo_operator.api.template import SLOTemplate, TemplateSpec
from slo_operator.times import PATTERN
from tools.structural_schema import Schema, structural_schema

_TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}
_METADATA = {
    "type": "object",
    "required": ["name"],
    "properties": {
        "name": {"type": "string"},
        "namespace": {"type": "string"},
        "labels": _TEXTS,
        "annotations": _TEXTS,
    },
}
_EXCLUSIVE_FIELDS = (
    ("indicator", "metricQuery"),
    ("errors", "good"),
    tuple(str(field.alias) for field in IndicatorSpec.model_fields.values()),
)


def generate() -> dict[str, str]:
    kinds = {
        names.SLO.name: _kind(names.SLO, ServiceLevelObjective, ObjectiveSpec),
        names.MAINTENANCE_WINDOW.name: _kind(names.MAINTENANCE_WINDOW, MaintenanceWindow, MaintenanceSpec),
        names.SLO_TEMPLATE.name: _kind(names.SLO_TEMPLATE, SLOTemplate, TemplateSpec),
    }
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": "Generated from slo_operator/api by `make generate`. Do not edit.",
        "title": names.API_VERSION,
        "type": "object",
        "properties": {"kind": {"type": "string", "examples": list(kinds)}},
        # Other kinds may share the file, and so may Pyrra's kind of the same name.
        "allOf": [{"if": _header(name), "then": kind} for name, kind in kinds.items()],
    }
    return {f"schema/{names.OPERATOR}.schema.json": json.dumps(schema, indent=2, ensure_ascii=False) + "\n"}


def _header(kind: str) -> Schema:
    return {"required": ["kind"], "properties": {"kind": {"const": kind}, "apiVersion": {"pattern": "^slo-operator"}}}


def _kind(kind: names.Kind, model: type[BaseModel], spec: type[BaseModel]) -> Schema:
    return {
        "description": inspect.getdoc(model),
        "required": ["apiVersion", "kind", "metadata", "spec"],
        "additionalProperties": False,
        "properties": {
            "apiVersion": {"const": kind.api_version},
            "kind": {"const": kind.name},
            "metadata": _METADATA,
            "spec": _for_editors(structural_schema(spec)),
            "status": {"type": "object"},
        },
    }


def _for_editors(node: Schema, name: str = "") -> Schema:
    """Say in plain JSON Schema what the CRD says in CEL, as far as that goes: editors do not run CEL."""
    rules = " ".join(rule["rule"] for rule in node.get("x-kubernetes-validations", ()))
    schema: dict[str, Any] = {key: value for key, value in node.items() if not key.startswith("x-kubernetes")}
    for bound in ("Minimum", "Maximum"):
        if schema.get(f"exclusive{bound}") is True:
            schema[f"exclusive{bound}"] = schema.pop(bound.lower())
    if PATTERN in rules:
        schema["pattern"] = f"{PATTERN}|^({'|'.join(CALENDAR_WINDOWS)})$" if name == "window" else PATTERN
    if name == "target":
        schema |= {"exclusiveMinimum": 0, "exclusiveMaximum": 100, "not": {"const": 1}}
    if "items" in schema:
        schema["items"] = _for_editors(schema["items"])
    if fields := schema.get("properties"):
        schema["properties"] = {field: _for_editors(child, field) for field, child in fields.items()}
        schema["additionalProperties"] = False
        for exclusive in _EXCLUSIVE_FIELDS:
            if set(exclusive) <= set(fields):
                schema["oneOf"] = [{"required": [field]} for field in exclusive]
    return schema
