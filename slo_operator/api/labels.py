"""Kubernetes names, labels and label selectors: which are valid, and which labels a selector takes."""

import re
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase

from slo_operator.api import names
from slo_operator.api.maintenance import LabelRequirement, LabelSelector

DNS_LABEL = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
OBJECT_NAME = re.compile(rf"(?=.{{1,253}}$){DNS_LABEL}(?:\.{DNS_LABEL})*")
NAMESPACE = re.compile(f"(?=.{{1,63}}$){DNS_LABEL}")
WORD_RULE = "use up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"
_WORD = re.compile("(?=.{1,63}$)[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?")
_KEY, _VALUE = "[A-Za-z0-9][-A-Za-z0-9_./]*", "[-A-Za-z0-9_.]*"
_TERM = re.compile(
    rf"\s*(?:!\s*(?P<lacks>{_KEY})|(?P<key>{_KEY})"
    rf"(?:\s*(?P<sign>==?|!=)\s*(?P<value>{_VALUE})|\s*(?P<order>[<>])\s*(?P<limit>[0-9]{{1,19}})"
    r"|\s+(?P<word>in|notin)\s*\((?P<values>[-A-Za-z0-9_.,\s]*)\))?)\s*"
)


def is_name(text: str) -> bool:
    return bool(OBJECT_NAME.fullmatch(text))


def is_namespace(text: str) -> bool:
    return bool(NAMESPACE.fullmatch(text))


def is_among(namespace: str, patterns: Iterable[str]) -> bool:
    """Each is a name or a glob."""
    return any(fnmatchcase(namespace, pattern) for pattern in patterns)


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


def parse_selector(text: str) -> Callable[[Mapping[str, str]], bool]:
    """Read a selector such as `team=payments,tier in (web, api),!canary`. Raises ValueError."""
    tests = [_test(term) for term in re.split(r",(?![^(]*\))", text)] if text.strip() else []
    return lambda labels: all(test(labels) for test in tests)


def _test(term: str) -> Callable[[Mapping[str, str]], bool]:
    if not (found := _TERM.fullmatch(term)):
        raise ValueError("write it as kubectl takes it, such as team=payments,tier in (web,api)")
    key, operator = found["key"] or found["lacks"], found["sign"] or found["word"]
    if found["order"]:
        limit, sign = int(found["limit"]), 1 if found["order"] == ">" else -1
        return lambda labels: labels.get(key, "").isdecimal() and sign * (int(labels[key]) - limit) > 0
    if operator is None:
        return lambda labels: (key in labels) != bool(found["lacks"])
    values = {value.strip() for value in (found["values"] or found["value"] or "").split(",")}
    return lambda labels: (labels.get(key) in values) != (operator in ("!=", "notin"))
