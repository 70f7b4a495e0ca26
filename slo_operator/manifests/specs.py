"""Checks a spec against its model, and mends what it can so that one mistake does not hide the next."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from slo_operator.core.problems import FieldPath, Mistake
from slo_operator.core.validation.mistakes import meant_field, mistakes_in

Spec = TypeVar("Spec", bound=BaseModel)

_SPEC = ("spec",)
# Required fields cannot be mended by leaving them out.
_STAND_INS: dict[str | int, object] = {"target": 99.9, "threshold": "1", "selector": {"matchLabels": {}}, "below": 0}
_MAX_MENDS = 3


@dataclass(frozen=True)
class CheckedSpec(Generic[Spec]):
    """With mistakes, the spec is a mended one that is good only for finding more of them."""

    spec: Spec | None
    mistakes: list[Mistake]


def without_nulls(value: Any) -> Any:
    """Return a copy in which a field that is null is absent, as it is to the API server."""
    if isinstance(value, dict):
        return {key: without_nulls(child) for key, child in value.items() if child is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def check_spec(written: Any, model: type[Spec]) -> CheckedSpec[Spec]:
    if written is None:
        return CheckedSpec(None, [Mistake(_SPEC, "is required: add it")])
    draft = without_nulls(written)
    mistakes = [] if draft == written else _unknown_nulls(written, model)
    mended: list[FieldPath] = []
    for _ in range(_MAX_MENDS):
        try:
            return CheckedSpec(model.model_validate(draft), mistakes)
        except ValidationError as error:
            # What a mend itself brought about is not the user's mistake.
            blamed = {(*_SPEC, *path[:length]) for path in mended for length in range(len(path) + 1)}
            found = [mistake for mistake in mistakes_in(error, model, _SPEC) if mistake.path not in blamed]
            mistakes = list(dict.fromkeys(mistakes + found))
            mended += _mend(draft, error, model)
    return CheckedSpec(None, mistakes)


def _unknown_nulls(written: Any, model: type[BaseModel]) -> list[Mistake]:
    try:
        model.model_validate(written)
    except ValidationError as error:
        unknown = {(*_SPEC, *detail["loc"]) for detail in error.errors() if detail["type"] == "extra_forbidden"}
        return [mistake for mistake in mistakes_in(error, model, _SPEC) if mistake.path in unknown]
    return []


def _mend(draft: Any, error: ValidationError, model: type[BaseModel]) -> list[FieldPath]:
    """Change the draft in place, and return the fields that may now be missed."""
    mended = []
    for detail in error.errors():
        path = detail["loc"]
        holder = _mapping_at(draft, path[:-1])
        while path and holder is None:
            path = path[:-1]
            holder = _mapping_at(draft, path[:-1])
        if holder is None or not path:
            continue
        if detail["type"] == "extra_forbidden":
            value = holder.pop(path[-1], None)
            meant = meant_field(model, path)
            if meant and meant[:-1] == path[:-1] and value is not None:
                holder.setdefault(meant[-1], value)
                continue
            path = meant or path
        elif path[-1] in _STAND_INS and not {"labels", "annotations", "matchLabels"} & set(path):
            holder[path[-1]] = without_nulls(_STAND_INS[path[-1]])
        elif detail["type"] != "missing":
            holder.pop(path[-1], None)
        else:
            continue
        mended.append(path)
    return mended


def _mapping_at(value: Any, path: FieldPath) -> dict[str | int, Any] | None:
    for part in path:
        try:
            value = value[part]
        except (LookupError, TypeError):
            return None
    return value if isinstance(value, dict) else None
