"""A ServiceLevelObjective as the cluster stores it, and its finalizer."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

import orjson
from pydantic import ValidationError

from slo_operator.api import names
from slo_operator.api.objective import ObjectiveSpec, ServiceLevelObjective
from slo_operator.api.status import Status
from slo_operator.api.wire import Metadata
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Conflict, Key, NotFound, Raw, owner_uids, version_of
from slo_operator.kube.statuses import slo_status_in
from slo_operator.mistakes import mistakes_in
from slo_operator.problems import InvalidSpec
from slo_operator.times import parse_time

RELEASE_ATTEMPTS = 5


@dataclass(frozen=True, slots=True)
class TemplateOrigin:
    """The template that made an SLO. Only the owner reference tells: labels are copied along with a manifest."""

    name: str
    uid: str
    annotations: dict[str, str]
    """All of the SLO's annotations, since a template may set any."""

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
    """The annotations of our API group."""
    finalizers: tuple[str, ...]
    deleted_at: float | None
    spec: bytes
    """The spec as JSON, since it may not be valid."""
    status: Status
    origin: TemplateOrigin | None = None
    deletes_ledger: bool = False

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
            status or slo_status_in(raw),
            TemplateOrigin.of(raw),
            deletes_ledger(raw),
        )

    def parsed(self) -> ServiceLevelObjective:
        """Return the SLO with its spec parsed. Raises InvalidSpec, as under a CRD of another release."""
        try:
            spec = ObjectiveSpec.model_validate(orjson.loads(self.spec))
        except ValidationError as error:
            raise InvalidSpec(mistakes_in(error, ObjectiveSpec, ("spec",))) from None
        metadata = Metadata(name=self.key.name, namespace=self.key.namespace, labels=self.labels)
        return ServiceLevelObjective(metadata=metadata, spec=spec)


def deletes_ledger(raw: Raw) -> bool:
    """Whether somebody wrote `deletionPolicy: Delete`. An earlier CRD filled it into every SLO that lacked it."""
    if (raw.get("spec") or {}).get("deletionPolicy") != "Delete":
        return False
    specs = [(one, one.get("fieldsV1", {}).get("f:spec", {})) for one in raw["metadata"].get("managedFields") or ()]
    owners = [(one["operation"], "." in spec) for one, spec in specs if "f:deletionPolicy" in spec]
    # An apply owns only what it wrote, and so does an edit. But whoever created the spec owns its defaults too.
    if TemplateOrigin.of(raw) or any(operation == "Apply" or not is_creator for operation, is_creator in owners):
        return True
    if (applied := last_applied_policy(raw)) is not None or (specs and not owners):
        return applied == "Delete"
    # Under today's CRD it is no default. So it counts if this release was the first to see the SLO.
    status = raw.get("status") or {}
    return not status.get("phase") or status.get("deletionPolicy") == "Delete"


def last_applied_policy(raw: Raw) -> str | None:
    """Return the policy of the manifest that kubectl last applied, or None if it has applied none."""
    try:
        applied = orjson.loads(raw["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"])
        return str(applied["spec"].get("deletionPolicy", "Retain"))
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


async def set_finalizer(kube: Kube, slo: StoredSLO, *, present: bool) -> Raw:
    finalizers = [name for name in slo.finalizers if name != names.FINALIZER] + [names.FINALIZER] * present
    metadata = {"finalizers": finalizers, "resourceVersion": str(slo.version)}
    return await kube.merge(names.SLO, slo.key, {"metadata": metadata})


async def release(kube: Kube, slo: StoredSLO) -> None:
    """Take our finalizer off an SLO in the operator's place. The garbage collector removes the children."""
    for attempts_left in reversed(range(RELEASE_ATTEMPTS)):
        try:
            if not slo.deletes_ledger:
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
    """Keep an SLO's ledger from the garbage collector. Retain may have been set after the operator was gone."""
    selector = ",".join(map("=".join, names.child_labels(slo.key.name).items()))
    async for listed in kube.pages(names.LEDGER, slo.key.namespace, selector, metadata_only=True):
        for page in listed["items"]:
            if slo.uid in owner_uids(page):
                with suppress(NotFound):
                    await kube.merge(names.LEDGER, Key.of(page), {"metadata": {"ownerReferences": None}})
