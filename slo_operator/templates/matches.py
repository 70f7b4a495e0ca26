"""Templates and workloads as they are stored, and a template's status from what became of each match."""

from __future__ import annotations

import heapq
import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from slo_operator.api.shared_status import Truth, conditions_after, with_share
from slo_operator.api.template import MAX_LISTED_FAULTS, MatchFault, TemplateShare, TemplateSpec, TemplateStatus
from slo_operator.kube.objects import Key, Raw, version_of
from slo_operator.kube.statuses import status_in
from slo_operator.mistakes import mistakes_in
from slo_operator.problems import InvalidSpec, Mistake
from slo_operator.prometheus.datasource import Datasources
from slo_operator.promql.template import Dialect
from slo_operator.templates.placeholders import Workload
from slo_operator.templates.rendering import CompiledTemplate, compile_template
from slo_operator.times import format_time

_FAULTS_IN_MESSAGE = 5
log = logging.getLogger(__name__)

# It is the whole manifest, which is large and may hold secrets.
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


@dataclass(frozen=True, slots=True)
class MatchResult:
    """With no field set, its SLO is on the way."""

    is_ready: bool = False
    is_opted_out: bool = False
    is_unassigned: bool = False
    fault: MatchFault | None = None


def share_of(results: Collection[MatchResult], shard: str, scope: str, generation: int, now: float) -> TemplateShare:
    unassigned = sum(result.is_unassigned for result in results)
    return TemplateShare(
        name=shard,
        observed_generation=generation,
        renewed=format_time(now),
        matched=len(results) - unassigned,
        ready=sum(result.is_ready for result in results),
        opted_out=sum(result.is_opted_out for result in results),
        unassigned=unassigned,
        scope=scope,
        faults=_first(result.fault for result in results if result.fault),
    )


def template_status(previous: TemplateStatus, own: TemplateShare, now: float, *, is_sharded: bool) -> TemplateStatus:
    generation = own.observed_generation
    shares = with_share(previous.shards, own, now) if is_sharded else [own]
    current = [share for share in shares if share.observed_generation == generation]
    unassigned = {share.scope: share.unassigned for share in sorted(current, key=lambda share: share.unassigned)}
    matched = sum(share.matched for share in shares) + sum(unassigned.values())
    ready, opted_out = sum(share.ready for share in current), sum(share.opted_out for share in current)
    faults = _first({fault for share in current for fault in share.faults or ()})
    readiness = _readiness(matched, ready, opted_out, faults or ())
    if failure := next((share.list_failure for share in shares if share.list_failure), None):
        readiness = "False", "ListFailed", failure
    return TemplateStatus(
        observed_generation=generation,
        matched=matched,
        ready=ready,
        opted_out=opted_out,
        faults=faults,
        conditions=conditions_after(previous.conditions, {"Ready": readiness}, generation, now),
        shards=shares if is_sharded else None,
    )


def invalid_status(previous: TemplateStatus, mistakes: str, generation: int, now: float) -> TemplateStatus:
    """The status of a template that cannot be acted on has no figures, since none are known."""
    said = f"Its SLOs are left as they are. {mistakes}"
    conditions = conditions_after(previous.conditions, {"Ready": ("False", "InvalidSpec", said)}, generation, now)
    return TemplateStatus(observed_generation=generation, conditions=conditions, shards=previous.shards)


def _readiness(matched: int, ready: int, opted_out: int, faults: Sequence[MatchFault]) -> tuple[Truth, str, str]:
    summary = f"{ready} of {matched - opted_out} SLOs are as the template says."
    if faults:
        listed = (f"{fault.namespace}/{fault.name}: {fault.message}." for fault in faults[:_FAULTS_IN_MESSAGE])
        return "False", faults[0].reason, " ".join((summary, *listed))
    if ready + opted_out < matched:
        return "False", "Progressing", summary
    return ("True", "UpToDate", summary) if matched else ("True", "NoMatches", "spec.for selects nothing.")


def _first(faults: Iterable[MatchFault]) -> list[MatchFault] | None:
    return heapq.nsmallest(MAX_LISTED_FAULTS, faults, lambda f: (f.namespace, f.name, f.message)) or None


@dataclass(frozen=True, slots=True)
class StoredWorkload:
    uid: str
    version: int
    workload: Workload

    @classmethod
    def of(cls, raw: Raw) -> StoredWorkload:
        metadata = raw["metadata"]
        annotations = {k: v for k, v in (metadata.get("annotations") or {}).items() if k != _LAST_APPLIED}
        return cls(metadata["uid"], version_of(raw), Workload(*Key.of(raw), metadata.get("labels") or {}, annotations))


@dataclass(frozen=True, slots=True)
class StoredTemplate:
    name: str
    uid: str
    version: int
    generation: int
    is_deleting: bool
    spec: Raw
    status: TemplateStatus

    @classmethod
    def of(cls, raw: Raw) -> StoredTemplate:
        metadata = raw["metadata"]
        return cls(
            metadata["name"],
            metadata["uid"],
            version_of(raw),
            metadata["generation"],
            "deletionTimestamp" in metadata,
            raw.get("spec") or {},
            status_in(raw, TemplateStatus),
        )

    def compiled(self, datasources: Datasources) -> CompiledTemplate | InvalidSpec:
        try:
            spec = TemplateSpec.model_validate(self.spec)
            # The datasource may be a placeholder, or another shard's. Each SLO is compiled again with its own.
            datasource = datasources.by_name.get(spec.template.spec.datasource)
            return compile_template(self.name, spec, datasource.dialect if datasource else Dialect(opaque=True))
        except ValidationError as error:
            return InvalidSpec(mistakes_in(error, TemplateSpec, ("spec",)))
        except InvalidSpec as error:
            return error
        except Exception:
            # Otherwise the template's earlier generation would stay in force, unnoticed.
            log.exception("Compiling the template %s crashed", self.name)
            return InvalidSpec([Mistake((), "The operator failed to compile it. Its log has the cause.")])
