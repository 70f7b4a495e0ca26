"""Finds the placeholders in a text, and looks their values up in a workload."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from slo_operator.core.labels import is_label_key
from slo_operator.core.validation.mistakes import show

_PLACEHOLDER = re.compile(r"\$\$\(|\$\(([^()]*)(\)?)")
_KNOWN = "write $(name), $(namespace), $(labels.KEY) or $(annotations.KEY), or $$( for a plain $("

Lookup = Callable[[str], str]
"""Gives the value of a placeholder such as labels.team."""


class BadPlaceholder(ValueError):
    """The template's fault: no workload could fill it."""


class UnfitMatch(Exception):
    """One match's fault."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Workload:
    namespace: str
    name: str
    labels: Mapping[str, str] = field(default_factory=dict)
    annotations: Mapping[str, str] = field(default_factory=dict)

    def value_of(self, placeholder: str) -> str:
        source, _, key = placeholder.partition(".")
        if not key:
            return self.name if source == "name" else self.namespace
        values, word = (self.labels, "label") if source == "labels" else (self.annotations, "annotation")
        if key not in values:
            raise UnfitMatch(f"Missing{word.title()}", f"it has no {word} {key}: add it")
        return values[key]


class MarkedText:
    """A text with a word in place of each placeholder, so that it can be split into tokens before values go in."""

    def __init__(self, text: str) -> None:
        # A text cannot hold its own hash. No escape sequence goes on with a z.
        self._stem = f"z{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:16]}"
        self._placeholders: list[str] = []
        self.text = _PLACEHOLDER.sub(self._mark, text)

    def _mark(self, found: re.Match[str]) -> str:
        if found[1] is None:
            return "$("
        source, _, key = found[1].partition(".")
        is_known = found[1] in ("name", "namespace") or (source in ("labels", "annotations") and is_label_key(key))
        if not (is_known and found[2]):
            raise BadPlaceholder(f"{show(found[0])} is no placeholder: {_KNOWN}")
        self._placeholders.append(found[1])
        return f"{self._stem}z{len(self._placeholders) - 1}z"

    def is_in(self, part: str) -> bool:
        return self._stem in part

    def fill(self, part: str, value: Callable[[str, str, str], str]) -> str:
        """`value` is given the placeholder, and what stands before and after it in the part."""

        def replace(found: re.Match[str]) -> str:
            return value(self._placeholders[int(found[1])], part[: found.start()], part[found.end() :])

        return re.sub(f"{self._stem}z([0-9]+)z", replace, part) if self.is_in(part) else part

    def fill_plain(self, part: str, lookup: Lookup) -> str:
        return self.fill(part, lambda placeholder, _, __: lookup(placeholder))

    def spelled(self, part: str) -> str:
        """As its author wrote it."""
        return self.fill_plain(part, lambda placeholder: f"$({placeholder})")
