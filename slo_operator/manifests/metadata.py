"""What the API server asks of every object's top-level fields and metadata."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from slo_operator.api import names
from slo_operator.core.labels import NAMESPACE, OBJECT_NAME, WORD_RULE
from slo_operator.core.labels import is_label_key as is_label_key
from slo_operator.core.labels import is_label_value as is_label_value
from slo_operator.core.labels import is_name as is_name
from slo_operator.core.problems import FieldPath, Mistake
from slo_operator.core.validation.mistakes import nearest, show

TOP_LEVEL_FIELDS = ("apiVersion", "kind", "metadata", "spec", "status")
USERS_FIELDS = ("name", "namespace", "labels", "annotations")
IGNORED_FIELDS = (
    *("generateName", "uid", "resourceVersion", "generation", "selfLink", "creationTimestamp", "deletionTimestamp"),
    *("deletionGracePeriodSeconds", "ownerReferences", "finalizers", "managedFields"),
)
MAX_ANNOTATION_BYTES = 256 * 1024


def as_name(text: str, limit: int = names.MAX_NAME_LENGTH) -> str:
    """Return the text if it is a valid object name, or else the nearest one."""
    if is_name(text) and len(text) <= limit:
        return text
    letters = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return names.shorten(re.sub("[^a-z0-9]+", "-", letters.lower()).strip("-"), limit) or "slo"


def envelope_mistakes(manifest: dict[str, Any]) -> Iterator[Mistake]:
    """Check everything but the spec. Fields that are null must have been taken out."""
    yield from _unknown_fields(manifest, (), TOP_LEVEL_FIELDS, TOP_LEVEL_FIELDS, "indent it under spec, or remove it")
    metadata = manifest.get("metadata", {})
    if not isinstance(metadata, dict):
        yield Mistake(("metadata",), f"must be a mapping, not {show(metadata)}: write it as {{name: checkout}}")
        return
    yield from _unknown_fields(metadata, ("metadata",), USERS_FIELDS + IGNORED_FIELDS, USERS_FIELDS, "remove it")
    yield from _name_mistakes("name", metadata.get("name", ""), OBJECT_NAME, names.MAX_NAME_LENGTH)
    if metadata.get("namespace", "") != "":
        yield from _name_mistakes("namespace", metadata["namespace"], NAMESPACE, 63)
    for field in ("labels", "annotations"):
        yield from _map_mistakes(field, metadata.get(field, {}))


def _unknown_fields(
    fields: dict[str, Any], path: FieldPath, allowed: tuple[str, ...], likely: tuple[str, ...], otherwise: str
) -> Iterator[Mistake]:
    for name in fields:
        if name not in allowed:
            meant = nearest(name, likely)
            yield Mistake((*path, name), f"unknown field: {f'did you mean {meant}?' if meant else otherwise}")


def _name_mistakes(field: str, value: object, pattern: re.Pattern[str], limit: int) -> Iterator[Mistake]:
    path = ("metadata", field)
    if value == "":
        yield Mistake(path, "is required: add it")
    elif not isinstance(value, str):
        yield Mistake(path, f"must be text, not {show(value)}: put it in quotes")
    elif not pattern.fullmatch(value):
        suggestion = as_name(value.replace(".", "-"), limit)
        yield Mistake(path, f"must be up to {limit} lower-case letters, digits and '-': write {suggestion}")


def _map_mistakes(field: str, entries: object) -> Iterator[Mistake]:
    path = ("metadata", field)
    if not isinstance(entries, dict):
        yield Mistake(path, f"must be a mapping, not {show(entries)}: write it as {{team: payments}}")
        return
    for key, value in entries.items():
        if not is_label_key(key if field == "labels" else key.lower()):
            yield Mistake((*path, key), f"is no valid key: after an optional example.com/, {WORD_RULE}")
        if not isinstance(value, str):
            yield Mistake((*path, key), f"must be text, not {show(value)}: put it in quotes")
        elif field == "labels" and not is_label_value(value):
            yield Mistake((*path, key), f"{show(value)} is no label value: {WORD_RULE}")
    if field == "annotations" and sum(len(f"{k}{v}".encode()) for k, v in entries.items()) > MAX_ANNOTATION_BYTES:
        yield Mistake(path, f"are over {MAX_ANNOTATION_BYTES // 1024} KiB together: shorten them")
