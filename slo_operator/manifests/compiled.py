"""Loads files, expands their templates and compiles all, so that commands refuse exactly what the operator refuses."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from slo_operator.api import names
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.maintenance import Maintenance, compile_maintenance
from slo_operator.manifests.documents import Document, Located
from slo_operator.manifests.load import Manifests, envelope_mistakes, load_manifests, without_nulls
from slo_operator.manifests.sources import Finding, Severity
from slo_operator.objective import Objective, check_members, compile_objective
from slo_operator.problems import InvalidSpec, Mistake
from slo_operator.promql.regexes import REFUSAL
from slo_operator.promql.template import PROMQL, Dialect
from slo_operator.templates.placeholders import UnfitMatch, Workload
from slo_operator.templates.rendering import PATTERN, CompiledTemplate, compile_template

_NAME_LABEL = "kubernetes.io/metadata.name"


@dataclass(frozen=True)
class PatternDocument(Document):
    """A template's document, standing for the SLO of one match."""

    match: str = ""

    def finding(self, mistake: Mistake, severity: Severity = Severity.MISTAKE) -> Finding:
        return super().finding(Mistake((*PATTERN, *mistake.path), f"for {self.match}, {mistake.message}"), severity)


def expand_templates(manifests: Manifests, dialect_of: Callable[[str], Dialect]) -> Manifests:
    """Return the SLOs that the templates give the workloads in the same files."""
    expansion = Manifests()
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
    expansion: Manifests,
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
    template: CompiledTemplate, documents: Sequence[Document], expansion: Manifests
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
    """The later of two workloads with one name counts, as with kubectl apply."""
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


@dataclass(frozen=True)
class Compiled:
    """The objects that have no mistake, in the order of the files, and the findings about the others."""

    objectives: list[Located[Objective]] = field(default_factory=list)
    maintenance: list[Located[Maintenance]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    templates: int = 0
    """How many there are. Their SLOs are among the objectives."""


def load_compiled(paths: Sequence[str], dialect: Dialect | Callable[[str], Dialect] = PROMQL) -> Compiled:
    return compile_manifests(load_manifests(paths), dialect)


def compile_manifests(manifests: Manifests, dialect: Dialect | Callable[[str], Dialect] = PROMQL) -> Compiled:
    """`dialect` may be a function that gives each datasource's, by name."""

    def dialect_of(datasource: str) -> Dialect:
        return dialect if isinstance(dialect, Dialect) else dialect(datasource)

    def compiled(slo: ServiceLevelObjective) -> Objective:
        return compile_objective(slo, dialect_of(slo.spec.datasource))

    expansion = expand_templates(manifests, dialect_of)
    findings = manifests.findings + expansion.findings
    objectives, maintenance = [], []
    for slo in manifests.objectives + expansion.objectives:
        with _noting(slo, findings):
            objectives.append(Located(compiled(slo.value), slo.document))
    for window in manifests.maintenance:
        with _noting(window, findings):
            maintenance.append(Located(compile_maintenance(window.value), window.document))
    for mended in manifests.mended:
        with _noting(mended, findings):
            if isinstance(mended.value, ServiceLevelObjective):
                compiled(mended.value)
            else:
                compile_maintenance(mended.value)
    objectives = _with_sound_members(objectives, findings)
    notes = manifests.notes + expansion.notes
    return Compiled(objectives, maintenance, sorted(set(findings)), notes, len(manifests.templates))


def _with_sound_members(objectives: list[Located[Objective]], findings: list[Finding]) -> list[Located[Objective]]:
    known = {objective.value.key: objective.value for objective in objectives}
    sound = []
    for objective in objectives:
        with _noting(objective, findings):
            check_members(objective.value, known.get)
            sound.append(objective)
    return sound


@contextmanager
def _noting(located: Located[Any], findings: list[Finding]) -> Iterator[None]:
    try:
        yield
    except InvalidSpec as error:
        for found in map(located.finding, error.mistakes):
            # One such pattern costs a whole rule file, so say whose it is.
            owner = f"in {located.value.metadata.name}, " if found.message.startswith(REFUSAL) else ""
            findings.append(replace(found, message=owner + found.message))
