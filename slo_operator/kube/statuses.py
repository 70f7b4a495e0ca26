"""Reads and writes the status of a template or a MaintenanceWindow."""

from __future__ import annotations

from typing import TypeVar

from pydantic import ValidationError

from slo_operator.api.names import Kind
from slo_operator.api.wire import Model
from slo_operator.kube.client import Kube
from slo_operator.kube.object_cache import Versioned
from slo_operator.kube.objects import Key, Raw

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
