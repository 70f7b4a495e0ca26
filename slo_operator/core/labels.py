"""Kubernetes names and labels: which are valid, and which a selector takes."""

from __future__ import annotations

import re
from collections.abc import Mapping

from slo_operator.api import names
from slo_operator.api.maintenance import LabelRequirement, LabelSelector

DNS_LABEL = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
OBJECT_NAME = re.compile(rf"(?=.{{1,253}}$){DNS_LABEL}(?:\.{DNS_LABEL})*")
NAMESPACE = re.compile(f"(?=.{{1,63}}$){DNS_LABEL}")
WORD_RULE = "use up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"
_WORD = re.compile("(?=.{1,63}$)[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?")


def is_name(text: str) -> bool:
    return bool(OBJECT_NAME.fullmatch(text))


def is_namespace(text: str) -> bool:
    return bool(NAMESPACE.fullmatch(text))


def is_label_key(text: str) -> bool:
    prefix, slash, word = text.rpartition("/")
    return bool(_WORD.fullmatch(word)) and (not slash or is_name(prefix))


def is_label_value(text: str) -> bool:
    return not text or bool(_WORD.fullmatch(text))


def as_label_value(text: str) -> str:
    """Return the text if it is a valid value, or else the nearest one."""
    return names.shorten(re.sub("[^-A-Za-z0-9_.]+", "-", text).strip("-_."), names.MAX_LABEL_VALUE_LENGTH)


def selects(selector: LabelSelector | None, labels: Mapping[str, str]) -> bool:
    return selector is None or (
        (selector.match_labels or {}).items() <= labels.items()
        and all(_holds(requirement, labels) for requirement in selector.match_expressions or ())
    )


def _holds(requirement: LabelRequirement, labels: Mapping[str, str]) -> bool:
    value = labels.get(requirement.key)
    found = value in requirement.values if requirement.values else value is not None
    return found == (requirement.operator in ("In", "Exists"))
