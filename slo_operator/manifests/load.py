"""Reads SLOs, templates and MaintenanceWindows from files, accepting what the API server accepts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from slo_operator.api import names
from slo_operator.api.maintenance import MaintenanceSpec, MaintenanceWindow
from slo_operator.api.objective import ObjectiveSpec, ServiceLevelObjective
from slo_operator.api.template import SLOTemplate, TemplateSpec
from slo_operator.api.wire import Metadata
from slo_operator.core.problems import Mistake
from slo_operator.core.validation.mistakes import nearest, show
from slo_operator.manifests.documents import Document, Located, read_documents
from slo_operator.manifests.findings import Finding
from slo_operator.manifests.formats import foreign_format
from slo_operator.manifests.metadata import USERS_FIELDS, envelope_mistakes
from slo_operator.manifests.sources import STANDARD_INPUT
from slo_operator.manifests.specs import check_spec, without_nulls

__all__ = ["Finding", "Located", "Manifests", "load_documents", "load_manifests"]

_KINDS = (names.SLO.name, names.MAINTENANCE_WINDOW.name, names.LEDGER.name)
_SPECS: dict[str, type[BaseModel]] = {
    names.SLO.name: ObjectiveSpec,
    names.MAINTENANCE_WINDOW.name: MaintenanceSpec,
    names.SLO_TEMPLATE.name: TemplateSpec,
}
_WORKLOADS = {(kind.api_version, kind.name) for kind in (*names.WORKLOAD_KINDS.values(), names.NAMESPACE)}


@dataclass(frozen=True)
class Manifests:
    objectives: list[Located[ServiceLevelObjective]] = field(default_factory=list)
    maintenance: list[Located[MaintenanceWindow]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    """Worth saying, but no mistake: another tool's SLOs that stand beside ours and were skipped."""
    mended: list[Located[ServiceLevelObjective] | Located[MaintenanceWindow]] = field(default_factory=list)
    """Objects with findings, patched up so that later checks can find their other mistakes. Never act on them."""
    templates: list[Located[SLOTemplate]] = field(default_factory=list)
    workloads: list[Document] = field(default_factory=list)
    """The objects that a template may select, and their Namespaces."""


def load_manifests(paths: Sequence[str]) -> Manifests:
    """Read files, folders and -. Every mistake becomes a finding, and objects without one are still returned."""
    manifests = load_documents(read_documents(paths))
    if not (manifests.objectives or manifests.maintenance or manifests.templates or manifests.findings):
        where = ", ".join(STANDARD_INPUT if path == "-" else path for path in paths)
        message = f"holds no {names.SLO.name} of {names.API_VERSION}: check the path, apiVersion and kind"
        return Manifests(findings=manifests.notes or [Finding(where, 0, "", message)])
    return manifests


def load_documents(documents: Iterable[Document | Finding]) -> Manifests:
    manifests = Manifests()
    defined: dict[tuple[str, str, str], Document] = {}
    for document in documents:
        if isinstance(document, Finding):
            manifests.findings.append(document)
        elif (document.text("apiVersion"), document.text("kind")) in _WORKLOADS:
            manifests.workloads.append(document)
        elif tool := foreign_format(document):
            advice = f"this is in {tool}'s format: convert it with `slo-operator import {document.file}`"
            manifests.notes.append(document.finding(Mistake((), advice.replace(STANDARD_INPUT, "-"))))
        elif (kind := _meant_kind(document)) is None:
            manifests.findings.extend(map(document.finding, _no_object(document)))
        elif kind != names.LEDGER.name:
            mistakes = [*_header_mistakes(document, kind), *_duplicates(document, kind, defined)]
            _add(document, kind, mistakes, manifests)
    manifests.findings[:] = sorted(set(manifests.findings))
    return manifests


def _meant_kind(document: Document) -> str | None:
    """Return which of our kinds a document is, also when its header is misspelled."""
    if not isinstance(document.value, dict):
        return None
    group, slash, _ = document.text("apiVersion").partition("/")
    written, spec = document.text("kind"), document.value.get("spec")
    fields = spec.keys() if isinstance(spec, dict) else set()
    kind = written if written in (*_KINDS, names.SLO_TEMPLATE.name) else nearest(written, _KINDS)
    if group.startswith(names.OPERATOR) or nearest(group, [names.GROUP], cutoff=0.85):
        # Only in our group: PodTemplate and Template are near names too.
        kind = kind or (names.SLO_TEMPLATE.name if fields & {"for", "template"} else None)
        return kind or (names.MAINTENANCE_WINDOW.name if "start" in fields else names.SLO.name)
    if slash:
        return None
    return kind or (names.SLO.name if not written and fields & {"indicator", "metricQuery"} else None)


def _no_object(document: Document) -> list[Mistake]:
    if isinstance(document.value, list) and any(isinstance(item, dict) and "kind" in item for item in document.value):
        return [Mistake((), "kubectl takes no bare list: separate the objects with ---, or make them a List's items")]
    if document.text("kind") == "List":
        return [Mistake(("items",), "must be a list of objects: begin each with a dash")]
    # Folders also hold Helm values, patches and the like.
    if document.text("kind") or document.found_in_folder:
        return []
    return [Mistake((), f"is no Kubernetes object: begin it with apiVersion: {names.API_VERSION} and a kind")]


def _header_mistakes(document: Document, kind: str) -> Iterable[Mistake]:
    for name, right in (("apiVersion", names.API_VERSION), ("kind", kind)):
        if (written := document.value.get(name)) != right:
            yield Mistake(
                (name,), f"{'is required' if written is None else f'{show(written)} is unknown'}: write {right}"
            )


def _duplicates(document: Document, kind: str, defined: dict[tuple[str, str, str], Document]) -> list[Mistake]:
    metadata = document.value.get("metadata")
    if not isinstance(metadata, dict) or not isinstance(metadata.get("name"), str):
        return []
    namespace, name = str(metadata.get("namespace") or "default"), metadata["name"]
    namespace = "" if kind == names.SLO_TEMPLATE.name else namespace
    first = defined.setdefault((kind, namespace, name), document)
    if first is document:
        return []
    place = f"{first.file}:{first.line_of(('metadata', 'name'))}"
    key = f"{namespace}/{name}".lstrip("/")
    return [Mistake(("metadata", "name"), f"{key} is already defined at {place}: rename or remove one")]


def _add(document: Document, kind: str, mistakes: list[Mistake], manifests: Manifests) -> None:
    written = without_nulls(document.value.get("metadata") or {})
    flaws = list(envelope_mistakes(document.value | {"metadata": written}))
    if flaws:
        metadata = Metadata(name="unnamed")
    else:
        metadata = Metadata(**{name: value for name in USERS_FIELDS if (value := written.get(name))})
    checked = check_spec(document.value.get("spec"), _SPECS[kind])
    if kind == names.SLO_TEMPLATE.name and len(metadata.name) > names.MAX_LABEL_VALUE_LENGTH:
        flaws.append(Mistake(("metadata", "name"), "is too long for a template: keep it to 63 characters"))
    mistakes = [*mistakes, *flaws, *checked.mistakes]
    is_mended = mistakes or document.is_ambiguous
    if isinstance(checked.spec, ObjectiveSpec):
        slo = Located(ServiceLevelObjective(metadata=metadata, spec=checked.spec), document)
        (manifests.mended if is_mended else manifests.objectives).append(slo)
    elif isinstance(checked.spec, MaintenanceSpec):
        window = Located(MaintenanceWindow(metadata=metadata, spec=checked.spec), document)
        (manifests.mended if is_mended else manifests.maintenance).append(window)
    elif isinstance(checked.spec, TemplateSpec) and not is_mended:
        manifests.templates.append(Located(SLOTemplate(metadata=metadata, spec=checked.spec), document))
    manifests.findings.extend(map(document.finding, mistakes))
