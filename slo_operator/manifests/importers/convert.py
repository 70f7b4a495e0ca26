"""One run of `import`: each document goes to its importer, and only what `validate` would accept comes out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from slo_operator.api import names
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.manifests.compiled import compile_manifests
from slo_operator.manifests.documents import Document, Format, Located, documents_in, foreign_format, listed_in
from slo_operator.manifests.importers import pyrra, slo_generator, sloth
from slo_operator.manifests.importers.draft import Draft, Options, OriginalQueries, Run
from slo_operator.manifests.importers.fields import Field
from slo_operator.manifests.importers.openslo import slos as openslo
from slo_operator.manifests.importers.openslo.catalog import Catalog, supporting_kind
from slo_operator.manifests.importers.previous import on_its_ledger
from slo_operator.manifests.load import load_documents
from slo_operator.manifests.sources import Finding, Severity, Source
from slo_operator.yaml_values import to_yaml

_SLO_KIND = r"(\w*ServiceLevel(Objective)?|\w*SLO)"
_SLO_IN_TEXT = re.compile(rf"""^[ \t-]*(kind: *["']?{_SLO_KIND}["']?|slos:)[ \t\r]*$""", re.MULTILINE)


def format_of(document: Document) -> Format | None:
    """Go by the shape where the header does not tell: Pyrra's file mode reads neither apiVersion nor kind."""
    if tool := foreign_format(document):
        return tool
    return Format.PYRRA if not _is_ours(document.value) and _has_pyrras_indicator(document.value) else None


def why_not_read(document: Document) -> str | None:
    """For a document of no known format. None if it holds no SLO that is still to be converted."""
    if _is_slo(document.value):
        return "this SLO is in no format that is known here: check its apiVersion and its kind"
    if _holds_slo(document.value):
        return "there is an SLO inside this document: put it in a document of its own, or import what Helm renders"
    return None


def _at(value: object, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _is_ours(value: object) -> bool:
    return _at(value, "apiVersion") == names.API_VERSION


def _has_pyrras_indicator(value: object) -> bool:
    paths = (("ratio", "total"), ("latency", "total"), ("latencyNative", "total"), ("bool_gauge",))
    return any(_at(value, "spec", "indicator", *path, "metric") for path in paths)


def _is_slo(value: object) -> bool:
    if not isinstance(value, dict) or _is_ours(value):
        return False
    # A reference to an SLO has its kind too, but no spec.
    is_named_so = "spec" in value and re.fullmatch(_SLO_KIND, str(value.get("kind")), re.IGNORECASE)
    has_objective = {"sli", "objective"} <= value.keys() or {"objectives", "budgetingMethod"} <= value.keys()
    return bool(is_named_so) or has_objective or _has_pyrras_indicator(value)


def _holds_slo(value: object) -> bool:
    if isinstance(value, str):
        return names.API_VERSION not in value and bool(_SLO_IN_TEXT.search(value))
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(_is_slo(one) or _holds_slo(one) for one in inner)


@dataclass(frozen=True)
class Imported:
    manifests: list[str]
    """One YAML document for each SLO."""
    remarks: list[Finding]
    originals: Mapping[tuple[str, str], OriginalQueries] = field(default_factory=dict)
    """By the new SLO's namespace and name. A composite has none."""

    @property
    def is_complete(self) -> bool:
        return bool(self.manifests) and all(remark.severity is Severity.NOTE for remark in self.remarks)


def import_documents(
    documents: Iterable[Document | Finding], options: Options, previous: Iterable[Located[ServiceLevelObjective]] = ()
) -> Imported:
    """`previous` are the SLOs of an earlier import, whose ledgers the new ones are to keep."""
    run = Run(options)
    earlier_slos = defaultdict(list)
    for slo in previous:
        earlier_slos[slo.value.metadata.name].append(slo)
    definitions, supporting = _sorted_out(documents, run)
    alert_windows = [root for root in supporting if root.document.text("kind") == sloth.KIND]
    run.sloth_windows = sloth.windows_for_period(alert_windows, run)
    catalog = Catalog(root for root in supporting if supporting_kind(root.document))
    configurations = [root for root in supporting if slo_generator.is_configuration(root.document)]
    for root in configurations:
        run.report.note(root, "only its error budget policies are read: the operator has its own datasources")
    manifests, originals = [], {}
    fully_read: dict[int, Field] = {}
    for root in definitions:
        earlier = len(run.report.remarks)
        with run.report.attempt(root):
            for draft in _drafts(root, run, catalog, configurations):
                if earlier_slos:
                    draft = on_its_ledger(draft, earlier_slos[draft.identity.name], run.report)
                if text := _checked(draft, run):
                    manifests.append(text)
                    if draft.measure.original:
                        originals[draft.identity.namespace or "default", draft.identity.name] = draft.measure.original
        used = catalog.take_lately_used()
        # A refused SLO may have read only half of an object that it refers to.
        if all(remark.severity is not Severity.REFUSAL for remark in run.report.remarks[earlier:]):
            fully_read |= {id(other): other for other in used}
    for root in catalog.unused():
        run.report.note(root, f"skipped: no converted SLO takes anything from this {root.document.text('kind')}")
    for root in (*definitions, *alert_windows, *fully_read.values()):
        for unknown, meant in root.unread():
            run.report.loss(unknown, f"unknown field: did you mean {meant}?" if meant else "has no counterpart here")
    return Imported(manifests, sorted(set(run.report.remarks)), originals)


def _sorted_out(documents: Iterable[Document | Finding], run: Run) -> tuple[list[Field], list[Field]]:
    """Return the documents that define SLOs, and those that they draw on."""
    definitions: list[Field] = []
    supporting: list[Field] = []
    for document in chain.from_iterable(map(_objects_in, documents)):
        if isinstance(document, Finding):
            run.report.refusal(document)
        elif (tool := format_of(document)) is None:
            if reason := why_not_read(document):
                run.report.refusal(Field.root(document).finding(reason))
                continue
            what = " ".join(filter(None, map(document.text, ("apiVersion", "kind")))) or "this document"
            run.report.note(Field.root(document), f"skipped: {what} is no SLO of another tool")
        elif not document.is_ambiguous:
            is_windows = tool is Format.SLOTH and document.text("kind") == sloth.KIND
            supports = is_windows or (tool is Format.OPENSLO and supporting_kind(document))
            supports = supports or (tool is Format.SLO_GENERATOR and slo_generator.is_configuration(document))
            (supporting if supports else definitions).append(Field.root(document))
    return definitions, supporting


def _objects_in(document: Document | Finding) -> Sequence[Document | Finding]:
    """A list that holds nothing to convert stays one document, with one remark."""
    if isinstance(document, Document) and any(map(format_of, items := list(listed_in(document)))):
        return items
    return [document]


def _drafts(root: Field, run: Run, catalog: Catalog, configurations: Sequence[Field]) -> Iterator[Draft]:
    match format_of(root.document):
        case Format.SLOTH:
            return sloth.convert(root, run)
        case Format.PYRRA:
            return pyrra.convert(root, run)
        case Format.SLO_GENERATOR:
            return slo_generator.convert(root, run, configurations)
    return openslo.convert(root, run, catalog)


def _checked(draft: Draft, run: Run) -> str | None:
    text = to_yaml(draft.to_wire(run.options.shadow))
    findings = compile_manifests(load_documents(documents_in(Source("", text)))).findings
    for finding in findings:
        run.report.refusal(draft.origin.finding(f"in the result, {finding.field}: {finding.message}"))
    return None if findings else text
