"""The documents in users' files, of whatever kind or tool, with Lists unpacked and empty ones left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Generic, TypeVar

from slo_operator.manifests.parsing import Node, NodeBuilder, event_streams
from slo_operator.manifests.sources import Finding, Severity, Source, Unreadable, read_sources
from slo_operator.problems import FieldPath, Mistake

T = TypeVar("T")


@dataclass(frozen=True)
class Document:
    file: str
    root: Node = field(repr=False)
    found_in_folder: bool = False
    is_ambiguous: bool = False
    """The document sets a key twice. That has its own finding, and either value would be a guess."""

    @property
    def value(self) -> Any:
        return self.root.value

    def text(self, key: str) -> str:
        """Return a top-level field such as kind, or "" if it is no text."""
        value = self.value.get(key) if isinstance(self.value, dict) else None
        return value if isinstance(value, str) else ""

    def line_of(self, path: FieldPath) -> int:
        """Return the line of a field or, for one that is missing, of the nearest field around it."""
        node = self.root
        for part in path:
            if not node.children or part not in node.children:
                break
            node = node.children[part]
        return node.line

    def finding(self, mistake: Mistake, severity: Severity = Severity.MISTAKE) -> Finding:
        return Finding(self.file, self.line_of(mistake.path), mistake.field, mistake.message, severity)


@dataclass(frozen=True)
class Located(Generic[T]):
    """A value, and the document that it was read from."""

    value: T
    document: Document

    def finding(self, mistake: Mistake, severity: Severity = Severity.MISTAKE) -> Finding:
        return self.document.finding(mistake, severity)


def read_documents(paths: Sequence[str]) -> Iterator[Document | Finding]:
    for source in read_sources(paths):
        yield from [source] if isinstance(source, Finding) else documents_in(source)


def documents_in(source: Source) -> Iterator[Document | Finding]:
    try:
        streams = list(event_streams(source.text))
    except Unreadable as error:
        yield error.finding(source.name)
        return
    builder = NodeBuilder(source.name)
    for events in streams:
        earlier = len(builder.findings)
        try:
            # Read to the end first: what stands before a syntax error may be only a part of what was meant.
            nodes = [node for root in builder.roots(events) for node in _unpacked(root)]
        except Unreadable as error:
            yield error.finding(source.name)
        else:
            is_ambiguous = len(builder.findings) > earlier
            yield from (Document(source.name, node, source.found_in_folder, is_ambiguous) for node in nodes)
        if builder.is_exhausted:
            break
    yield from builder.findings


def _unpacked(node: Node) -> Iterator[Node]:
    fields = node.children or {}
    is_list = "kind" in fields and fields["kind"].text.endswith("List") and "items" in fields
    if is_list and isinstance(fields["items"].value, list | None):
        for item in (fields["items"].children or {}).values():
            yield from _unpacked(item)
    elif node.value is not None:
        yield node


def listed_in(document: Document) -> Iterator[Document]:
    """Yield the items of a bare list, which other tools take and kubectl does not, or else the document itself."""
    if not isinstance(document.value, list):
        yield document
        return
    for item in (document.root.children or {}).values():
        for node in _unpacked(item):
            yield from listed_in(replace(document, root=node))


class Format(StrEnum):
    SLOTH = "Sloth"
    PYRRA = "Pyrra"
    OPENSLO = "OpenSLO"
    SLO_GENERATOR = "slo-generator"


_GROUPS = {
    "sloth.slok.dev": Format.SLOTH,
    "pyrra.dev": Format.PYRRA,
    "openslo": Format.OPENSLO,
    "sre.google": Format.SLO_GENERATOR,
}


def foreign_format(document: Document) -> Format | None:
    if isinstance(document.value, list):
        return next(filter(None, map(foreign_format, listed_in(document))), None)
    if not document.text("apiVersion") and isinstance(document.value, dict):
        if "slos" in document.value:
            return Format.SLOTH
        # Its shared configuration, and an SLO of its first version.
        if "error_budget_policies" in document.value or {"slo_target", "backend"} <= document.value.keys():
            return Format.SLO_GENERATOR
    if document.text("version").startswith("prometheus/"):
        return Format.SLOTH
    return _GROUPS.get(document.text("apiVersion").partition("/")[0].removesuffix(".com"))
