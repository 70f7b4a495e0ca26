"""Reads another tool's document and remembers what was read, so that the rest can be named instead of dropped."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from slo_operator.manifests.documents import Document
from slo_operator.manifests.parsing import Node
from slo_operator.manifests.sources import Finding, Severity
from slo_operator.mistakes import nearest, respell_duration, respell_number, show
from slo_operator.problems import FieldPath, Mistake
from slo_operator.times import parse_duration
from slo_operator.yaml_values import resolve


class Refusal(Exception):
    """An SLO that cannot be converted."""

    def __init__(self, where: Field, reason: str) -> None:
        super().__init__(reason)
        self.where = where


@dataclass
class _Reading:
    asked: dict[FieldPath, set[str]] = field(default_factory=dict)
    settled: set[FieldPath] = field(default_factory=set)


@dataclass(frozen=True)
class Field:
    """A place in a document. It is false if nothing is there, and its accessors refuse a value of the wrong type."""

    document: Document
    path: FieldPath
    _node: Node | None
    _reading: _Reading
    _siblings: Iterable[str | int] = ()

    @staticmethod
    def root(document: Document) -> Field:
        return Field(document, (), document.root, _Reading())

    @property
    def value(self) -> Any:
        return self._node.value if self._node else None

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, name: str) -> Field:
        self._expect(dict, "a mapping")
        self._reading.asked.setdefault(self.path, set()).add(name)
        return self._child(name)

    def required(self) -> Field:
        if self.value in (None, "", []):
            written = (str(name) for name in self._siblings if name not in self._reading.asked.get(self.path[:-1], ()))
            misspelled = nearest(str(self.path[-1]), written)
            raise Refusal(self, f"is required: {f'did you misspell it as {misspelled}?' if misspelled else 'add it'}")
        return self

    def items(self) -> list[Field]:
        self._expect(list, "a list")
        return self._children()

    def entries(self) -> dict[str, Field]:
        self._expect(dict, "a mapping")
        return {name: self[name] for name, value in (self.value or {}).items() if value is not None}

    def text(self) -> str:
        """Return a scalar as it was typed: the other tools take `tier: 2` for text."""
        self._expect(str | int | float, "text")
        return self._node.text if self._node and self else ""

    def texts(self) -> dict[str, str]:
        return {name: entry.text() for name, entry in self.entries().items()}

    def with_texts(self, change: Callable[[Field], str]) -> Field:
        """Return this field as if each text in it had been typed as `change` gives it."""
        node = self._node
        if node and node.children:
            children = {key: self._child(key).with_texts(change)._node or old for key, old in node.children.items()}
            values = {key: child.value for key, child in children.items()}
            value = values if isinstance(node.value, dict) else list(values.values())
            node = node._replace(value=value, children=children)
        elif node and isinstance(node.value, str) and (text := change(self)) != node.text:
            node = node._replace(value=resolve(text), text=text)
        return replace(self, _node=node)

    def number(self) -> Decimal:
        text = self.required().text()
        number = resolve(text) if isinstance(self.value, str) else self.value
        if isinstance(number, bool) or not isinstance(number, int | float) or not math.isfinite(number):
            raise Refusal(
                self, f"must be a number, not {show(text)}: write {respell_number(text) or 'one such as 99.9'}"
            )
        return Decimal(repr(number))

    def duration(self) -> str:
        text = self.required().text()
        try:
            parse_duration(text)
        except ValueError as error:
            spelling = respell_duration(text)
            raise Refusal(self, f"{text!r} is no duration: write {spelling}" if spelling else str(error)) from None
        return text

    def flag(self, default: bool = False) -> bool:
        self._expect(bool, "true or false without quotes")
        return bool(self.value) if self else default

    def choice(self, *choices: str) -> str:
        text = self.required().text()
        chosen = next((choice for choice in choices if choice.lower() == text.lower()), None)
        if chosen is None:
            raise Refusal(self, f"must be one of {', '.join(choices)}, not {show(text)}")
        return chosen

    def one_of(self, *names: str) -> str:
        present = [name for name in names if self[name]]
        if len(present) != 1:
            raise Refusal(self, f"set exactly one of {', '.join(names)}")
        return present[0]

    def settle(self, *names: str) -> None:
        """Take this field, or the named ones in it, as dealt with, whatever they hold."""
        self._reading.settled.update([self[name].path for name in names] or [self.path])

    def unread(self) -> Iterator[tuple[Field, str | None]]:
        """Yield each field that nothing asked for, with the name that it may stand for."""
        if self.path in self._reading.settled:
            return
        asked = self._reading.asked.get(self.path, set())
        for child in filter(None, self._children()):
            name = child.path[-1]
            if isinstance(name, int) or name in asked:
                yield from child.unread()
            else:
                yield child, nearest(name, sorted(asked))

    def finding(self, message: str, severity: Severity = Severity.MISTAKE) -> Finding:
        return self.document.finding(Mistake(self.path, message), severity)

    def _expect(self, expected: Any, description: str) -> None:
        if self and not isinstance(self.value, expected):
            raise Refusal(self, f"must be {description}, not {show(self.value)}")

    def _child(self, key: str | int) -> Field:
        children = (self._node.children if self._node else None) or {}
        return Field(self.document, (*self.path, key), children.get(key), self._reading, children.keys())

    def _children(self) -> list[Field]:
        return [self._child(key) for key in (self._node.children if self._node else None) or ()]
