"""Turns a pydantic model's JSON Schema into the subset that Kubernetes calls structural."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel

from slo_operator.api.fields import rule, validations

Schema = dict[str, Any]


def structural_schema(model: type[BaseModel], *, defaults: bool = True) -> Schema:
    root = model.model_json_schema(by_alias=True)
    definitions = root.pop("$defs", {})

    def convert(source: Schema) -> Schema:
        node = _flatten(source, definitions)
        node.pop("title", None)
        if not defaults or node.get("default") is None:
            node.pop("default", None)
        if "description" in node:
            node = {"description": None} | node | {"description": " ".join(node["description"].split())}
        if "exclusiveMinimum" in node:
            node |= {"minimum": node["exclusiveMinimum"], "exclusiveMinimum": True}
        if "exclusiveMaximum" in node:
            node |= {"maximum": node["exclusiveMaximum"], "exclusiveMaximum": True}
        if keys := node.pop("propertyNames", None):
            limit = keys["maxLength"]
            node |= validations(
                rule(f"self.all(key, size(key) <= {limit})", f"a key may have at most {limit} characters")
            )
        if isinstance(values := node.pop("additionalProperties", None), dict):
            node["additionalProperties"] = convert(values)
        if "items" in node:
            node["items"] = convert(node["items"])
        if "properties" in node:
            node["properties"] = {name: convert(field) for name, field in node.pop("properties").items()}
        return node

    return convert(root)


def _flatten(source: Schema, definitions: dict[str, Schema]) -> Schema:
    """Inline references and drop unions, which a structural schema may not have."""
    node = dict(source)
    if "$ref" in node:
        target = definitions[node.pop("$ref").rpartition("/")[2]]
        return _flatten(target, definitions) | node
    if "anyOf" in node:
        choices = [choice for choice in node.pop("anyOf") if choice != {"type": "null"}]
        if choices == [{"type": "integer"}, {"type": "number"}]:
            choices = choices[1:]
        if len(choices) != 1:
            raise ValueError(f"a CRD cannot express the union {choices}")
        return _flatten(choices[0], definitions) | node
    return node
