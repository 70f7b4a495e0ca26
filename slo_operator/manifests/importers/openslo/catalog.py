"""The OpenSLO objects that SLOs refer to by name, across all documents."""

from __future__ import annotations

from collections.abc import Iterable

from slo_operator.core.validation.mistakes import nearest
from slo_operator.manifests.documents import Document
from slo_operator.manifests.importers.fields import Field, Refusal

SUPPORTING_KINDS = ("SLI", "DataSource", "Service", "AlertPolicy", "AlertCondition", "AlertNotificationTarget")


def supporting_kind(document: Document) -> str | None:
    """OSKO writes Datasource."""
    return next((kind for kind in SUPPORTING_KINDS if kind.lower() == document.text("kind").lower()), None)


class Catalog:
    def __init__(self, roots: Iterable[Field]) -> None:
        self._roots = list(roots)
        self._named: dict[str, dict[str, list[Field]]] = {kind: {} for kind in SUPPORTING_KINDS}
        self._used: set[int] = set()
        self._lately_used: list[Field] = []
        for root in self._roots:
            if isinstance(metadata := root.value.get("metadata"), dict):
                self._named[supporting_kind(root.document) or ""].setdefault(str(metadata.get("name")), []).append(root)

    def has(self, kind: str, reference: Field) -> bool:
        return reference.text() in self._named[kind]

    def spec(self, kind: str, reference: Field) -> Field:
        """Return the spec of the named object. One in the same file goes before others of that name."""
        name = reference.required().text()
        if name not in self._named[kind]:
            meant = nearest(name, self._named[kind])
            fix = f"did you mean {meant}?" if meant else "give its file to the same import"
            raise Refusal(reference, f"no {kind} is named {name}: {fix}")
        candidates = self._named[kind][name]
        first, *others = [root for root in candidates if root.document.file == reference.document.file] or candidates
        if other := next((root for root in others if root.value.get("spec") != first.value.get("spec")), None):
            places = " and ".join(f"{root.document.file}:{root.document.root.line}" for root in (first, other))
            raise Refusal(reference, f"{places} both define the {kind} {name}: rename or remove one")
        self._used.add(id(first))
        self._lately_used.append(first)
        first.settle("apiVersion", "kind", "metadata", "status")
        return first["spec"].required()

    def inline_or_named(self, kind: str, inline: Field, reference: Field) -> Field:
        if reference:
            return self.spec(kind, reference)
        inline.settle("apiVersion", "kind", "metadata")
        return inline["spec"].required()

    def take_lately_used(self) -> list[Field]:
        """Return the objects that were asked for since the last call."""
        used, self._lately_used = self._lately_used, []
        return used

    def unused(self) -> list[Field]:
        return [root for root in self._roots if id(root) not in self._used]
