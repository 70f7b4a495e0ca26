"""Reads SLOs, templates and MaintenanceWindows from files, accepting what the API server accepts.

An object's metadata is checked by the API server's rules, and its spec against its model.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ValidationError

from slo_operator.api import names
from slo_operator.api.labels import NAMESPACE, OBJECT_NAME, WORD_RULE, is_label_key, is_label_value, is_name
from slo_operator.api.maintenance import MaintenanceSpec, MaintenanceWindow
from slo_operator.api.objective import ObjectiveSpec, ServiceLevelObjective
from slo_operator.api.template import SLOTemplate, TemplateSpec
from slo_operator.api.wire import Metadata
from slo_operator.manifests.documents import Document, Located, foreign_format, read_documents
from slo_operator.manifests.sources import STANDARD_INPUT, Finding
from slo_operator.mistakes import meant_field, mistakes_in, nearest, show
from slo_operator.problems import FieldPath, Mistake

TOP_LEVEL_FIELDS = ("apiVersion", "kind", "metadata", "spec", "status")
USERS_FIELDS = ("name", "namespace", "labels", "annotations")
IGNORED_FIELDS = (
    *("generateName", "uid", "resourceVersion", "generation", "selfLink", "creationTimestamp", "deletionTimestamp"),
    *("deletionGracePeriodSeconds", "ownerReferences", "finalizers", "managedFields"),
)
MAX_ANNOTATION_BYTES = 256 * 1024
_SPEC = ("spec",)
# Required fields cannot be mended by leaving them out.
_STAND_INS: dict[str | int, object] = {"target": 99.9, "threshold": "1", "selector": {"matchLabels": {}}, "below": 0}
_MAX_MENDS = 3
_KINDS = (names.SLO.name, names.MAINTENANCE_WINDOW.name, names.LEDGER.name)
_SPECS: dict[str, type[BaseModel]] = {
    names.SLO.name: ObjectiveSpec,
    names.MAINTENANCE_WINDOW.name: MaintenanceSpec,
    names.SLO_TEMPLATE.name: TemplateSpec,
}
_WORKLOADS = {(kind.api_version, kind.name) for kind in (*names.WORKLOAD_KINDS.values(), names.NAMESPACE)}


def as_name(text: str, limit: int = names.MAX_NAME_LENGTH) -> str:
    """Return the text if it is a valid object name, or else the nearest one."""
    if is_name(text) and len(text) <= limit:
        return text
    letters = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return names.shorten(re.sub("[^a-z0-9]+", "-", letters.lower()).strip("-"), limit) or "slo"


def envelope_mistakes(manifest: dict[str, Any]) -> Iterator[Mistake]:
    """Check everything but the spec. Fields that are null must have been taken out."""
    yield from _unknown_fields(manifest, (), TOP_LEVEL_FIELDS, TOP_LEVEL_FIELDS, "indent it under spec, or remove it")
    metadata = manifest.get("metadata", {})
    if not isinstance(metadata, dict):
        yield Mistake(("metadata",), f"must be a mapping, not {show(metadata)}: write it as {{name: checkout}}")
        return
    yield from _unknown_fields(metadata, ("metadata",), USERS_FIELDS + IGNORED_FIELDS, USERS_FIELDS, "remove it")
    yield from _name_mistakes("name", metadata.get("name", ""), OBJECT_NAME, names.MAX_NAME_LENGTH)
    if metadata.get("namespace", "") != "":
        yield from _name_mistakes("namespace", metadata["namespace"], NAMESPACE, 63)
    for name in ("labels", "annotations"):
        yield from _map_mistakes(name, metadata.get(name, {}))


def _unknown_fields(
    fields: dict[str, Any], path: FieldPath, allowed: tuple[str, ...], likely: tuple[str, ...], otherwise: str
) -> Iterator[Mistake]:
    for name in fields:
        if name not in allowed:
            meant = nearest(name, likely)
            yield Mistake((*path, name), f"unknown field: {f'did you mean {meant}?' if meant else otherwise}")


def _name_mistakes(field: str, value: object, pattern: re.Pattern[str], limit: int) -> Iterator[Mistake]:
    path = ("metadata", field)
    if value == "":
        yield Mistake(path, "is required: add it")
    elif not isinstance(value, str):
        yield Mistake(path, f"must be text, not {show(value)}: put it in quotes")
    elif not pattern.fullmatch(value):
        suggestion = as_name(value.replace(".", "-"), limit)
        yield Mistake(path, f"must be up to {limit} lower-case letters, digits and '-': write {suggestion}")


def _map_mistakes(field: str, entries: object) -> Iterator[Mistake]:
    path = ("metadata", field)
    if not isinstance(entries, dict):
        yield Mistake(path, f"must be a mapping, not {show(entries)}: write it as {{team: payments}}")
        return
    for key, value in entries.items():
        if not is_label_key(key if field == "labels" else key.lower()):
            yield Mistake((*path, key), f"is no valid key: after an optional example.com/, {WORD_RULE}")
        if not isinstance(value, str):
            yield Mistake((*path, key), f"must be text, not {show(value)}: put it in quotes")
        elif field == "labels" and not is_label_value(value):
            yield Mistake((*path, key), f"{show(value)} is no label value: {WORD_RULE}")
    if field == "annotations" and sum(len(f"{k}{v}".encode()) for k, v in entries.items()) > MAX_ANNOTATION_BYTES:
        yield Mistake(path, f"are over {MAX_ANNOTATION_BYTES // 1024} KiB together: shorten them")


def without_nulls(value: Any) -> Any:
    """Return a copy in which a field that is null is absent, as it is to the API server."""
    if isinstance(value, dict):
        return {key: without_nulls(child) for key, child in value.items() if child is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def check_spec(written: Any, model: type[BaseModel]) -> tuple[BaseModel | None, list[Mistake]]:
    """Return the spec and its mistakes. A spec with mistakes is mended, so that one does not hide the next."""
    if written is None:
        return None, [Mistake(_SPEC, "is required: add it")]
    draft = without_nulls(written)
    mistakes = [] if draft == written else _unknown_nulls(written, model)
    mended: list[FieldPath] = []
    for _ in range(_MAX_MENDS):
        try:
            return model.model_validate(draft), mistakes
        except ValidationError as error:
            # What a mend itself brought about is not the user's mistake.
            blamed = {(*_SPEC, *path[:length]) for path in mended for length in range(len(path) + 1)}
            found = [mistake for mistake in mistakes_in(error, model, _SPEC) if mistake.path not in blamed]
            mistakes = list(dict.fromkeys(mistakes + found))
            mended += _mend(draft, error, model)
    return None, mistakes


def _unknown_nulls(written: Any, model: type[BaseModel]) -> list[Mistake]:
    try:
        model.model_validate(written)
    except ValidationError as error:
        unknown = {(*_SPEC, *detail["loc"]) for detail in error.errors() if detail["type"] == "extra_forbidden"}
        return [mistake for mistake in mistakes_in(error, model, _SPEC) if mistake.path in unknown]
    return []


def _mend(draft: Any, error: ValidationError, model: type[BaseModel]) -> list[FieldPath]:
    """Change the draft in place, and return the fields that may now be missed."""
    mended = []
    for detail in error.errors():
        path = detail["loc"]
        holder = _mapping_at(draft, path[:-1])
        while path and holder is None:
            path = path[:-1]
            holder = _mapping_at(draft, path[:-1])
        if holder is None or not path:
            continue
        if detail["type"] == "extra_forbidden":
            value = holder.pop(path[-1], None)
            meant = meant_field(model, path)
            if meant and meant[:-1] == path[:-1] and value is not None:
                holder.setdefault(meant[-1], value)
                continue
            path = meant or path
        elif path[-1] in _STAND_INS and not {"labels", "annotations", "matchLabels"} & set(path):
            holder[path[-1]] = without_nulls(_STAND_INS[path[-1]])
        elif detail["type"] != "missing":
            holder.pop(path[-1], None)
        else:
            continue
        mended.append(path)
    return mended


def _mapping_at(value: Any, path: FieldPath) -> dict[str | int, Any] | None:
    for part in path:
        try:
            value = value[part]
        except (LookupError, TypeError):
            return None
    return value if isinstance(value, dict) else None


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
    spec, in_spec = check_spec(document.value.get("spec"), _SPECS[kind])
    if kind == names.SLO_TEMPLATE.name and len(metadata.name) > names.MAX_LABEL_VALUE_LENGTH:
        flaws.append(Mistake(("metadata", "name"), "is too long for a template: keep it to 63 characters"))
    mistakes = [*mistakes, *flaws, *in_spec]
    is_mended = mistakes or document.is_ambiguous
    if isinstance(spec, ObjectiveSpec):
        slo = Located(ServiceLevelObjective(metadata=metadata, spec=spec), document)
        (manifests.mended if is_mended else manifests.objectives).append(slo)
    elif isinstance(spec, MaintenanceSpec):
        window = Located(MaintenanceWindow(metadata=metadata, spec=spec), document)
        (manifests.mended if is_mended else manifests.maintenance).append(window)
    elif isinstance(spec, TemplateSpec) and not is_mended:
        manifests.templates.append(Located(SLOTemplate(metadata=metadata, spec=spec), document))
    manifests.findings.extend(map(document.finding, mistakes))
