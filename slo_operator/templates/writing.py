"""Brings the SLO of one match in line with its template. It never writes an SLO that the template does not own."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import orjson

from slo_operator.api import names
from slo_operator.api.labels import parse_selector
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.api.template import MAX_FAULT_LENGTH, MatchFault
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Conflict, Key, Raw
from slo_operator.kube.slos import StoredSLO
from slo_operator.objective import compile_objective
from slo_operator.problems import Problem
from slo_operator.prometheus.datasource import Datasources
from slo_operator.templates.matches import MatchResult, StoredTemplate
from slo_operator.templates.placeholders import UnfitMatch, Workload
from slo_operator.templates.rendering import CompiledTemplate


@dataclass(frozen=True)
class SLOWriter:
    kube: Kube
    template: StoredTemplate

    def owns(self, slo: StoredSLO) -> bool:
        return slo.origin is not None and slo.origin.uid == self.template.uid

    async def write(self, wanted: ServiceLevelObjective, cached: StoredSLO | None) -> bool:
        """Return False while an earlier SLO of the name is being deleted. Raises UnfitMatch if the name is taken."""
        key, body = Key(wanted.metadata.namespace, wanted.metadata.name), self._body(wanted)
        if cached is None:
            # It may exist in another shard, or be newer than the cache.
            with suppress(Conflict):
                await self.kube.create(names.SLO, key.namespace, body)
                return True
        elif (verdict := self._verdict(cached, body)) is not None:
            return verdict
        if (raw := await self.kube.get(names.SLO, key)) is None:
            raise Conflict(f"{key} has just been deleted.")
        if (verdict := self._verdict(StoredSLO.of(raw), body)) is not None:
            return verdict
        await self.kube.replace(names.SLO, key, _updated(raw, body))
        return True

    async def remove(self, cached: StoredSLO | None) -> None:
        if cached and self.owns(cached) and cached.deleted_at is None:
            # Someone may just have made it their own.
            raw = await self.kube.get(names.SLO, cached.key)
            if raw and self.owns(slo := StoredSLO.of(raw)):
                await self.kube.delete(names.SLO, slo.key, slo.uid)

    def _verdict(self, slo: StoredSLO, body: Raw) -> bool | None:
        """What `write` returns, or None if the SLO needs an update."""
        origin = slo.origin
        if slo.deleted_at is not None or (origin and origin.name == self.template.name and not self.owns(slo)):
            return False
        if origin is None or not self.owns(slo):
            whose = f"belongs to the template {origin.name}" if origin else "was not made by this template"
            fix = f"delete that, or set the annotation {names.TARGET_ANNOTATION_PREFIX}{self.template.name} to none"
            raise UnfitMatch("NameTaken", f"the SLO {slo.key.name} {whose}: {fix}")
        metadata = body["metadata"]
        is_current = (
            orjson.loads(slo.spec) == body["spec"]
            and metadata["labels"].items() <= slo.labels.items()
            and metadata["annotations"].items() <= origin.annotations.items()
        )
        return True if is_current else None

    def _body(self, slo: ServiceLevelObjective) -> Raw:
        body, template = slo.to_wire(), self.template
        metadata = body["metadata"]
        keys = {part: sorted(metadata[part]) for part in ("labels", "annotations")}
        metadata["annotations"][names.TEMPLATE_KEYS_ANNOTATION] = orjson.dumps(keys).decode()
        owner = {"apiVersion": names.API_VERSION, "kind": names.SLO_TEMPLATE.name, "name": template.name}
        metadata["ownerReferences"] = [owner | {"uid": template.uid, "controller": True, "blockOwnerDeletion": True}]
        return body


def _updated(raw: Raw, body: Raw) -> Raw:
    """Labels and annotations that others added stay. Those that the template no longer sets go."""
    metadata = dict(raw["metadata"])
    for part in ("labels", "annotations"):
        earlier = _earlier_keys(raw, part)
        others = {key: value for key, value in (metadata.get(part) or {}).items() if key not in earlier}
        metadata[part] = others | body["metadata"][part]
    return raw | {"metadata": metadata, "spec": body["spec"]}


def _earlier_keys(raw: Raw, part: str) -> set[str]:
    try:
        return set(orjson.loads(raw["metadata"]["annotations"][names.TEMPLATE_KEYS_ANNOTATION])[part])
    except (LookupError, TypeError, ValueError):
        return set()


def failed(workload: Workload, reason: str, message: str, *, is_unassigned: bool = False) -> MatchResult:
    said = message[:MAX_FAULT_LENGTH].rstrip(".")
    fault = MatchFault(namespace=workload.namespace, name=workload.name, reason=reason, message=said)
    return MatchResult(fault=fault, is_unassigned=is_unassigned)


@dataclass(frozen=True)
class MatchReconciler:
    template: CompiledTemplate
    writer: SLOWriter
    datasources: Datasources
    selector: str

    async def reconcile(self, workload: Workload, cached: StoredSLO | None) -> MatchResult | None:
        """None if it is another shard's. A match with a fault keeps the SLO that it has, so its alerts go on."""
        is_mine: bool | None = None if self.selector else True
        try:
            is_declined = self.template.is_declined_by(workload)
            if is_declined:
                await self.writer.remove(cached)
            elif cached and self.writer.owns(cached):
                await self._hand_over(workload, cached)
            if not (is_mine := is_mine or self._is_in_shard(workload)):
                return None
            if is_declined:
                return MatchResult(is_opted_out=True)
            wanted = await asyncio.to_thread(self._checked, workload)
            return MatchResult(is_ready=await self.writer.write(wanted, cached))
        except UnfitMatch as error:
            if is_mine is None and is_declined:
                return None
            return failed(workload, error.reason, str(error), is_unassigned=is_mine is None)

    def _is_in_shard(self, workload: Workload) -> bool:
        """The API server has accepted the selector by now. Raises UnfitMatch."""
        return parse_selector(self.selector)(self.template.labels_for(workload))

    async def _hand_over(self, workload: Workload, cached: StoredSLO) -> None:
        """An SLO whose labels now belong to another shard is relabelled, not deleted, and so keeps its status."""
        if self.selector and not self._is_in_shard(workload):
            await self.writer.write(self.template.render(workload), cached)

    def _checked(self, workload: Workload) -> ServiceLevelObjective:
        slo = self.template.render(workload)
        try:
            compile_objective(slo, self.datasources.find(slo.spec.datasource, workload.namespace).dialect)
        except Problem as problem:
            raise UnfitMatch("InvalidSLO", str(problem)) from None
        return slo
