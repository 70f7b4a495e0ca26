"""Our objects in the cluster: as read, and the writes to their status, finalizers and Events."""

from __future__ import annotations

import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import orjson
from pydantic import ValidationError

from slo_operator.api import names
from slo_operator.api.names import Kind
from slo_operator.api.objective import ObjectiveSpec, ServiceLevelObjective
from slo_operator.api.status import Status
from slo_operator.api.wire import Metadata, Model, format_time, parse_time
from slo_operator.kube.cache import Versioned
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Conflict, Key, KubeError, NotFound, Raw, owner_uids, version_of
from slo_operator.mistakes import mistakes_in
from slo_operator.problems import InvalidSpec

# Reads and writes the status of a template or a MaintenanceWindow.

M = TypeVar("M", bound=Model)


def status_in(raw: Raw, model: type[M]) -> M:
    try:
        return model.model_validate(raw.get("status") or {})
    except ValidationError:
        return model()


async def replace_status(kube: Kube, kind: Kind, key: Key, stored: Versioned, status: Model) -> Raw:
    """Raises Conflict if the object changed at all, so no other shard's share is lost."""
    metadata = {"name": key.name, "uid": stored.uid, "resourceVersion": str(stored.version)}
    body = {"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata, "status": status.to_wire()}
    return await kube.replace(kind, key, body, "status")


# ServiceLevelObjectives in the cluster: as read, and the writes to their status, finalizer and Events.

MAX_EVENT_MESSAGE = 1024


@dataclass(frozen=True, slots=True)
class TemplateOrigin:
    """The template that made an SLO. Only the owner reference tells: labels are copied along with a manifest."""

    name: str
    uid: str
    annotations: dict[str, str]
    """All of the SLO's, since a template may set any."""

    @classmethod
    def of(cls, raw: Raw) -> TemplateOrigin | None:
        for owner in raw["metadata"].get("ownerReferences") or ():
            is_template = (owner["apiVersion"], owner["kind"]) == (names.API_VERSION, names.SLO_TEMPLATE.name)
            if is_template and owner.get("controller"):
                return cls(owner["name"], owner["uid"], raw["metadata"].get("annotations") or {})
        return None


@dataclass(frozen=True, slots=True)
class StoredSLO:
    key: Key
    uid: str
    version: int
    generation: int
    labels: dict[str, str]
    annotations: dict[str, str]
    """Only those of our group."""
    finalizers: tuple[str, ...]
    deleted_at: float | None
    spec: bytes
    """JSON, since it may not be valid."""
    status: Status
    origin: TemplateOrigin | None = None

    @classmethod
    def of(cls, raw: Raw, status: Status | None = None) -> StoredSLO:
        metadata = raw["metadata"]
        annotations = metadata.get("annotations") or {}
        return cls(
            Key.of(raw),
            metadata["uid"],
            version_of(raw),
            metadata["generation"],
            metadata.get("labels") or {},
            {name: value for name, value in annotations.items() if name.startswith(f"{names.GROUP}/")},
            tuple(metadata.get("finalizers") or ()),
            parse_time(metadata["deletionTimestamp"]) if "deletionTimestamp" in metadata else None,
            # orjson's buffer is far larger than what it holds.
            bytes(memoryview(orjson.dumps(raw.get("spec") or {}))),
            status or _status_of(raw),
            TemplateOrigin.of(raw),
        )

    def parsed(self) -> ServiceLevelObjective:
        """Raises InvalidSpec. The API server checks the same, unless its CRD is of another release."""
        try:
            spec = ObjectiveSpec.model_validate(orjson.loads(self.spec))
        except ValidationError as error:
            raise InvalidSpec(mistakes_in(error, ObjectiveSpec, ("spec",))) from None
        metadata = Metadata(name=self.key.name, namespace=self.key.namespace, labels=self.labels)
        return ServiceLevelObjective(metadata=metadata, spec=spec)


def _status_of(raw: Raw) -> Status:
    try:
        return Status.model_validate(raw.get("status") or {})
    except ValidationError:
        return Status()


async def write_status(kube: Kube, slo: StoredSLO, status: Status) -> Raw:
    """Raises Conflict if the object changed at all, so a late writer can overwrite nothing."""
    metadata = {"name": slo.key.name, "uid": slo.uid, "resourceVersion": str(slo.version)}
    body = {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "metadata": metadata, "status": status.to_wire()}
    return await kube.replace(names.SLO, slo.key, body, "status")


async def set_finalizer(kube: Kube, slo: StoredSLO, *, present: bool) -> Raw:
    finalizers = [name for name in slo.finalizers if name != names.FINALIZER] + [names.FINALIZER] * present
    metadata = {"finalizers": finalizers, "resourceVersion": str(slo.version)}
    return await kube.merge(names.SLO, slo.key, {"metadata": metadata})


async def record_event(
    kube: Kube, kind: names.Kind, key: Key, uid: str, reason: str, message: str, now: float, *, is_warning: bool
) -> None:
    involved = {"apiVersion": kind.api_version, "kind": kind.name, "namespace": key.namespace, "name": key.name}
    event = {
        # Names that sort by time keep Events of one second in order.
        "metadata": {"name": f"{names.shorten(key.name, 200)}.{int(now * 1e9):x}"},
        "involvedObject": involved | {"uid": uid},
        "reason": reason,
        "message": message[:MAX_EVENT_MESSAGE],
        "type": "Warning" if is_warning else "Normal",
        "source": {"component": names.OPERATOR},
        "firstTimestamp": format_time(now),
        "lastTimestamp": format_time(now),
        "count": 1,
    }
    await kube.create(names.EVENT, key.namespace, event)


# Takes the finalizer off an SLO in the operator's place.

ATTEMPTS = 5


async def release(kube: Kube, slo: StoredSLO) -> None:
    """Other finalizers stay. The garbage collector removes the children."""
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            if orjson.loads(slo.spec).get("deletionPolicy") == "Retain":
                await _disown_ledger(kube, slo)
            with suppress(NotFound):
                await set_finalizer(kube, slo, present=False)
            return
        except Conflict:
            if not attempts_left:
                raise
        if (raw := await kube.get(names.SLO, slo.key)) is None:
            return
        slo = StoredSLO.of(raw)


async def _disown_ledger(kube: Kube, slo: StoredSLO) -> None:
    """Retain may have been set after the operator was gone."""
    selector = ",".join(map("=".join, names.child_labels(slo.key.name).items()))
    async for listed in kube.pages(names.LEDGER, slo.key.namespace, selector, metadata_only=True):
        for page in listed["items"]:
            if slo.uid in owner_uids(page):
                with suppress(NotFound):
                    await kube.merge(names.LEDGER, Key.of(page), {"metadata": {"ownerReferences": None}})


# Kubernetes Events. They are a courtesy: one that cannot be written fails nothing.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EventRecorder:
    kube: Kube

    async def record(self, kind: Kind, key: Key, uid: str, reason: str, message: str, *, is_warning: bool) -> None:
        try:
            await record_event(self.kube, kind, key, uid, reason, message, time.time(), is_warning=is_warning)
        except KubeError as error:
            # A namespace that is being deleted takes no new objects.
            level = logging.DEBUG if "being terminated" in str(error) else logging.WARNING
            log.log(level, "%s: the %s Event was not recorded: %s", key, reason, error)
