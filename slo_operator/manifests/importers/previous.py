"""Keeps an SLO on the ledger that an earlier import began, where that wrote the same selectors in another way."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from slo_operator.api.names import DEFAULT_DATASOURCE, HISTORY_ANNOTATION
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.manifests.documents import Located
from slo_operator.manifests.importers.counters import meaning_of
from slo_operator.manifests.importers.draft import Draft, Report
from slo_operator.manifests.sources import Severity
from slo_operator.objective import compile_objective
from slo_operator.problems import InvalidSpec


def on_its_ledger(draft: Draft, namesakes: Sequence[Located[ServiceLevelObjective]], report: Report) -> Draft:
    """Return the draft with the previous SLO's indicator if that counts the same, or else warn of the new ledger."""
    namespace = draft.identity.namespace
    found = [slo for slo in namesakes if slo.value.metadata.namespace == (namespace or "default")]
    # A file without a namespace may have been applied to any.
    if not found and not namespace and len(namesakes) == 1:
        found = list(namesakes)
    if not found:
        report.caveat(draft.origin, "no previous SLO has this name and namespace, so this one starts a ledger")
        return draft
    previous = found[0]
    spec, new = previous.value.spec, draft.measure
    draft = replace(draft, datasource=spec.datasource if spec.datasource != DEFAULT_DATASOURCE else "")
    if _key(draft.to_wire(shadow=False)) == _key(previous.value.to_wire()):
        return draft
    place = f"{previous.document.file}:{previous.document.line_of(('spec', 'indicator'))}"
    for kind, fields in (spec.indicator.to_wire() if spec.indicator else {}).items():
        old = replace(new, kind=kind, fields=fields)
        if (
            set(spec.group_by or ()) == set(new.group_by)
            and (meaning := meaning_of(new))
            and meaning == meaning_of(old)
        ):
            report.caveat(draft.origin, f"the indicator stays as at {place}, which counts the same and has the ledger")
            return replace(draft, measure=old)
    report.caveat(
        draft.origin,
        f"{place} counts something else, so this starts a new ledger: "
        f"to keep the history, annotate the SLO with {HISTORY_ANNOTATION}=continue first",
        Severity.LOSS,
    )
    return draft


def _key(manifest: dict[str, Any]) -> str | None:
    try:
        return compile_objective(ServiceLevelObjective.model_validate(manifest)).ledger_key
    except (InvalidSpec, ValidationError):
        return None
