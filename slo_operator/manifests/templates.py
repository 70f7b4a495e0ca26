"""The SLOs that the templates in users' files give the workloads in those files."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from slo_operator.api import names
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.core.indicators.fields import Dialect
from slo_operator.core.problems import InvalidSpec, Mistake
from slo_operator.core.templates.placeholders import UnfitMatch, Workload
from slo_operator.core.templates.rendering import PATTERN, CompiledTemplate, compile_template
from slo_operator.manifests.documents import Document, Located
from slo_operator.manifests.findings import Finding
from slo_operator.manifests.load import Manifests
from slo_operator.manifests.metadata import envelope_mistakes
from slo_operator.manifests.specs import without_nulls

_NAME_LABEL = "kubernetes.io/metadata.name"


@dataclass(frozen=True)
class PatternDocument(Document):
    """A template's document, standing for the SLO of one match."""

    match: str = ""

    def finding(self, mistake: Mistake) -> Finding:
        return super().finding(Mistake((*PATTERN, *mistake.path), f"for {self.match}, {mistake.message}"))


@dataclass(frozen=True)
class Expansion:
    objectives: list[Located[ServiceLevelObjective]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)


def expand_templates(manifests: Manifests, dialect_of: Callable[[str], Dialect]) -> Expansion:
    expansion = Expansion()
    taken = {_key(slo.value): slo.document for slo in manifests.objectives}
    for located in manifests.templates:
        spec = located.value.spec
        try:
            template = compile_template(located.value.metadata.name, spec, dialect_of(spec.template.spec.datasource))
        except InvalidSpec as error:
            expansion.findings.extend(map(located.finding, error.mistakes))
            continue
        matches = list(_matches(template, manifests.workloads, expansion))
        if not matches:
            note = f"selects no {spec.match.kind} in these files: add their manifests to see its SLOs"
            expansion.notes.append(located.finding(Mistake(("spec", "for"), note)))
        for match in matches:
            if flaws := list(envelope_mistakes({"metadata": _metadata(match.document)})):
                expansion.findings.extend(map(match.finding, flaws))
            else:
                _add(Located(template, located.document), match, taken, expansion)
    return expansion


def _add(
    template: Located[CompiledTemplate],
    match: Located[Workload],
    taken: dict[tuple[str, str], Document],
    expansion: Expansion,
) -> None:
    workload, home = match.value, template.document
    if template.value.is_declined_by(workload):
        return
    whose = f"{match.document.text('kind')} {workload.namespace}/{workload.name}"
    document = PatternDocument(home.file, home.root, match=whose)
    try:
        slo = template.value.render(workload)
        if (first := taken.setdefault(_key(slo), document)) is not document:
            place = f"{first.file}:{first.line_of(('metadata', 'name'))}"
            fix = f"rename that, or set the annotation {template.value.target_annotation} to none"
            raise UnfitMatch("NameTaken", f"the SLO {slo.metadata.name} is already defined at {place}: {fix}")
    except UnfitMatch as error:
        message = f"{whose} gets no SLO from the template {template.value.name}, as {error}"
        expansion.findings.append(match.finding(Mistake(("metadata",), message)))
    else:
        expansion.objectives.append(Located(slo, document))


def _matches(
    template: CompiledTemplate, documents: Sequence[Document], expansion: Expansion
) -> Iterator[Located[Workload]]:
    kind = names.NAMESPACE.name
    namespaces = {found.value.name: found.value.labels for found in _of_kind(kind, documents)}
    for found in _of_kind(template.spec.match.kind, documents):
        workload = found.value
        labels = {**namespaces.get(workload.namespace, {}), _NAME_LABEL: workload.namespace}
        if template.selects(workload, labels):
            yield found
        elif template.reads_namespaces and workload.namespace not in namespaces:
            note = f"the labels of the namespace {workload.namespace} are not known: add its manifest"
            if not any(earlier.message == note for earlier in expansion.notes):
                expansion.notes.append(found.finding(Mistake(("metadata", "namespace"), note)))


def _of_kind(kind: str, documents: Sequence[Document]) -> list[Located[Workload]]:
    """Of two with one name the later counts, as with kubectl apply."""
    found = {}
    for document in documents:
        if document.text("kind") == kind:
            metadata = _metadata(document)
            key = str(metadata.get("namespace") or "default"), str(metadata.get("name"))
            labels, annotations = (_texts(metadata.get(part)) for part in ("labels", "annotations"))
            found[key] = Located(Workload(*key, labels, annotations), document)
    return list(found.values())


def _metadata(document: Document) -> dict[str, Any]:
    metadata = without_nulls(document.value.get("metadata"))
    return metadata if isinstance(metadata, dict) else {}


def _texts(entries: object) -> dict[str, str]:
    """A value that lacks its quotes still selects its workload, so that the mistake is reported."""
    if not isinstance(entries, dict):
        return {}
    return {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in entries.items()}


def _key(slo: ServiceLevelObjective) -> tuple[str, str]:
    return slo.metadata.namespace, slo.metadata.name
