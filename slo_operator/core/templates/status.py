"""A template's status, from what became of each match."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from slo_operator.api.template import MAX_LISTED_FAULTS, MatchFault, TemplateShare, TemplateStatus
from slo_operator.api.wire import format_time
from slo_operator.core.shared_status import Truth, conditions_after, with_share

_FAULTS_IN_MESSAGE = 5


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
    """Of a template that cannot be acted on. It has no figures, since none are known."""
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
