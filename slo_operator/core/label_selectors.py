"""Kubernetes label selectors in their text form, as in `team=payments,tier in (web, api),!canary`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

_KEY, _VALUE = "[A-Za-z0-9][-A-Za-z0-9_./]*", "[-A-Za-z0-9_.]*"
_TERM = re.compile(
    rf"\s*(?:!\s*(?P<lacks>{_KEY})|(?P<key>{_KEY})"
    rf"(?:\s*(?P<sign>==?|!=)\s*(?P<value>{_VALUE})|\s*(?P<order>[<>])\s*(?P<limit>[0-9]{{1,19}})"
    r"|\s+(?P<word>in|notin)\s*\((?P<values>[-A-Za-z0-9_.,\s]*)\))?)\s*"
)


def parse_selector(text: str) -> Callable[[Mapping[str, str]], bool]:
    """Raises ValueError."""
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
