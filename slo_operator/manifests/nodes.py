"""Builds values that remember their lines from parser events, within limits on nesting and alias expansion."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from slo_operator.core.problems import FieldPath, Mistake
from slo_operator.manifests.events import MAX_VALUES, Event, EventKind
from slo_operator.manifests.findings import Finding, Unreadable
from slo_operator.manifests.scalars import resolve

MAX_DEPTH = 100
# Long text counts as several values, or an alias could repeat megabytes for free.
CHARACTERS_PER_VALUE = 64


class Node(NamedTuple):
    """A value. Its line is its key's, and its text is a scalar as it was typed."""

    value: Any
    line: int
    text: str = ""
    children: dict[str | int, Node] | None = None


@dataclass(frozen=True)
class _Anchored:
    node: Node
    values: int
    depth: int


class NodeBuilder:
    """Builds the documents of one file, which share one allowance of values."""

    def __init__(self, file: str) -> None:
        self.findings: list[Finding] = []
        self._file = file
        self._values = 0
        self._deepest = 0
        self._anchors: dict[str, _Anchored] = {}

    @property
    def is_exhausted(self) -> bool:
        return self._values > MAX_VALUES

    def roots(self, events: Iterator[Event]) -> Iterator[Node]:
        for event in events:
            self._anchors = {}
            yield self._node(event, events, ())

    def _node(self, event: Event, events: Iterator[Event], path: FieldPath) -> Node:
        if event.kind is EventKind.ALIAS:
            return self._alias(event, path)
        if event.anchor is None:
            return self._content(event, events, path)
        values, deepest, self._deepest = self._values, self._deepest, 0
        node = self._content(event, events, path)
        self._anchors[event.anchor] = _Anchored(node, self._values - values, self._deepest - len(path))
        self._deepest = max(deepest, self._deepest)
        return node

    def _alias(self, event: Event, path: FieldPath) -> Node:
        anchored = self._anchors.get(event.text)
        if anchored is None:
            raise Unreadable(event.line, f"*{event.text} has no anchor: define &{event.text} above, in this document")
        self._count(anchored.values, len(path) + anchored.depth, event.line)
        return anchored.node._replace(line=event.line)

    def _count(self, values: int, depth: int, line: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise Unreadable(line, f"is nested more than {MAX_DEPTH} deep: flatten it")
        if self._values > MAX_VALUES:
            raise Unreadable(line, f"has more than {MAX_VALUES:,} values with its aliases expanded: split the file")

    def _content(self, event: Event, events: Iterator[Event], path: FieldPath) -> Node:
        self._count(1 + len(event.text) // CHARACTERS_PER_VALUE, len(path), event.line)
        if event.kind is EventKind.MAPPING:
            fields = self._fields(events, path)
            return Node({key: node.value for key, node in fields.items()}, event.line, "", fields)
        if event.kind is EventKind.SEQUENCE:
            items: dict[str | int, Node] = {}
            while (item := next(events)).kind is not EventKind.END:
                items[len(items)] = self._node(item, events, (*path, len(items)))
            return Node([node.value for node in items.values()], event.line, "", items)
        return Node(resolve(event.text) if event.kind is EventKind.PLAIN else event.text, event.line, event.text)

    def _fields(self, events: Iterator[Event], path: FieldPath) -> dict[str | int, Node]:
        own: dict[str | int, Node] = {}
        merged: dict[str | int, Node] = {}
        while (event := next(events)).kind is not EventKind.END:
            key = self._key(event, events, path)
            node = self._node(next(events), events, (*path, key))
            if key == "<<" and event.kind is EventKind.PLAIN:
                merged |= self._merge(node, own, path)
            elif key in own:
                self._report((*path, key), event.line, f"is already set on line {own[key].line}: remove one of them")
            else:
                own[key] = node if node.line == event.line else node._replace(line=event.line)
        return merged | own

    def _key(self, event: Event, events: Iterator[Event], path: FieldPath) -> str:
        key = None if event.kind in (EventKind.MAPPING, EventKind.SEQUENCE) else self._node(event, events, path)
        if key is None or key.children is not None:
            raise Unreadable(event.line, "has a key that is not text: put a value that begins with {{ in quotes")
        return key.value if isinstance(key.value, str) else json.dumps(key.value)

    def _merge(self, node: Node, own: dict[str | int, Node], path: FieldPath) -> dict[str | int, Node]:
        merged: dict[str | int, Node] = {}
        for source in (node.children or {}).values() if isinstance(node.value, list) else [node]:
            if not isinstance(source.value, dict):
                raise Unreadable(node.line, "<< merges mappings only: give it an alias of one, as in <<: *defaults")
            for key, child in (source.children or {}).items():
                merged.setdefault(key, child)
        for key, child in merged.items():
            if key in own and own[key].value != child.value:
                # YAML says that the key wins, and kubectl lets whichever comes last win.
                self._report((*path, key), own[key].line, "kubectl overwrites it from the << below: put the << first")
        return merged

    def _report(self, path: FieldPath, line: int, message: str) -> None:
        self.findings.append(Finding(self._file, line, Mistake(path, message).field, message))
