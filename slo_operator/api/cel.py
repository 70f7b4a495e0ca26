"""CEL rules, which make the API server refuse what the validator beside each of them refuses."""

from typing import Any


def rule(expression: str, message: str, field_path: str | None = None) -> dict[str, str]:
    return {"rule": expression, "message": message} | ({"fieldPath": field_path} if field_path else {})


def validations(*rules: dict[str, str]) -> dict[str, Any]:
    """The `json_schema_extra` of a model or a field."""
    return {"x-kubernetes-validations": list(rules)}


def exactly_one_of(*fields: str) -> str:
    return f"[{', '.join(f'has(self.{field})' for field in fields)}].exists_one(present, present)"
