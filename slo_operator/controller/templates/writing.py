"""Writes one template's SLO, and never an SLO that the template does not own."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import orjson

from slo_operator.api import names
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.controller.templates.stored import StoredTemplate
from slo_operator.core.templates.placeholders import UnfitMatch
from slo_operator.kube.client import Kube
from slo_operator.kube.errors import Conflict
from slo_operator.kube.objects import Key, Raw
from slo_operator.kube.slos import StoredSLO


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
