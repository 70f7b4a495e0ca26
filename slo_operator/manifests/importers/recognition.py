"""Tells by its shape what a document is when its header does not, so that no SLO is skipped in silence."""

from __future__ import annotations

import re

from slo_operator.api import names
from slo_operator.manifests.documents import Document
from slo_operator.manifests.formats import Format, foreign_format

_SLO_KIND = r"(\w*ServiceLevel(Objective)?|\w*SLO)"
_SLO_IN_TEXT = re.compile(rf"""^[ \t-]*(kind: *["']?{_SLO_KIND}["']?|slos:)[ \t\r]*$""", re.MULTILINE)


def format_of(document: Document) -> Format | None:
    """Pyrra's file mode reads neither apiVersion nor kind."""
    if tool := foreign_format(document):
        return tool
    return Format.PYRRA if not _is_ours(document.value) and _has_pyrras_indicator(document.value) else None


def why_not_read(document: Document) -> str | None:
    """For a document of no known format. None if it holds no SLO that is still to be converted."""
    if _is_slo(document.value):
        return "this SLO is in no format that is known here: check its apiVersion against Sloth's, Pyrra's or OpenSLO's"
    if _holds_slo(document.value):
        return "there is an SLO inside this document: put it in a document of its own, or import what Helm renders"
    return None


def _at(value: object, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _is_ours(value: object) -> bool:
    return _at(value, "apiVersion") == names.API_VERSION


def _has_pyrras_indicator(value: object) -> bool:
    paths = (("ratio", "total"), ("latency", "total"), ("latencyNative", "total"), ("bool_gauge",))
    return any(_at(value, "spec", "indicator", *path, "metric") for path in paths)


def _is_slo(value: object) -> bool:
    if not isinstance(value, dict) or _is_ours(value):
        return False
    # A reference to an SLO has its kind too, but no spec.
    is_named_so = "spec" in value and re.fullmatch(_SLO_KIND, str(value.get("kind")), re.IGNORECASE)
    has_objective = {"sli", "objective"} <= value.keys() or {"objectives", "budgetingMethod"} <= value.keys()
    return bool(is_named_so) or has_objective or _has_pyrras_indicator(value)


def _holds_slo(value: object) -> bool:
    if isinstance(value, str):
        return names.API_VERSION not in value and bool(_SLO_IN_TEXT.search(value))
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(_is_slo(one) or _holds_slo(one) for one in inner)
