"""Writes a page of field tables for each kind into docs/reference/."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from tools.generate_crds import definitions
from tools.structural_schema import Schema

HEADER = "<!-- Generated from slo_operator/api by `make generate`. Do not edit. -->"
LIMITS = {
    "minimum": "≥ {}",
    "maximum": "≤ {}",
    "maxLength": "≤ {} characters",
    "maxItems": "≤ {} items",
    "maxProperties": "≤ {} entries",
}


def generate() -> dict[str, str]:
    return {f"docs/reference/{crd['spec']['names']['singular']}.md": "\n".join(_page(crd)) for crd in definitions()}


def _page(crd: Schema) -> Iterator[str]:
    spec = crd["spec"]
    (version,) = spec["versions"]
    schema = version["schema"]["openAPIV3Schema"]
    yield from (HEADER, "", f"# {spec['names']['kind']} fields", "", schema["description"], "")
    scope = "namespaced" if spec["scope"] == "Namespaced" else "cluster-scoped"
    yield f"`apiVersion: {spec['group']}/{version['name']}`, {scope}."
    yield from (f"`kubectl explain {spec['names']['plural']}.spec` shows the same descriptions.", "")
    for part in ("spec", "status"):
        if part in schema["properties"]:
            yield from _sections(part, schema["properties"][part])


def _sections(path: str, node: Schema) -> Iterator[str]:
    yield from (f"## {path}", "", _prose(node["description"]), "")
    yield from ("| Field | Type | Default | Limits | Meaning |", "|---|---|---|---|---|")
    nested = {}
    for name, field in node["properties"].items():
        label = f"`{name}`"
        if "properties" in (inner := field.get("items", field)):
            nested[f"{path}.{name}"] = inner
            label = f"[{label}](#{path.replace('.', '').lower()}{name.lower()})"
        default = "required" if name in node.get("required", ()) else _default(field)
        yield f"| {label} | {_type(field)} | {default} | {_limits(field)} | {_prose(field['description'])} |"
    yield ""
    if rules := node.get("x-kubernetes-validations"):
        yield from ("Rules:", "", *(f"- {rule['message']}" for rule in rules), "")
    for inner_path, inner in nested.items():
        yield from _sections(inner_path, inner)


def _type(field: Schema) -> str:
    if "enum" in field:
        return ", ".join(f"`{choice}`" for choice in field["enum"])
    if "items" in field:
        return f"list of {_type(field['items'])}s"
    if "additionalProperties" in field:
        return f"map of {_type(field['additionalProperties'])}s"
    return "time" if field.get("format") == "date-time" else str(field["type"])


def _default(field: Schema) -> str:
    return "`{}`".format(json.dumps(field["default"]).strip('"')) if "default" in field else ""


def _limits(field: Schema) -> str:
    templates = LIMITS | ({"minimum": "> {}"} if field.get("exclusiveMinimum") else {})
    limits = [template.format(f"{field[key]:,}") for key, template in templates.items() if key in field]
    if "properties" not in field:
        limits += [rule["message"] for rule in field.get("x-kubernetes-validations", ())]
    return "; ".join(limits)


def _prose(text: str) -> str:
    return re.sub(r"\w*\{[^ ]*\}", r"`\g<0>`", text).replace("|", r"\|")
