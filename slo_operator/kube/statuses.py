"""Reads and writes the status of any of our kinds. A status that parses only in part keeps that part."""

import copy
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from slo_operator.api.names import Kind
from slo_operator.api.status import ConditionType, Phase, Status
from slo_operator.api.wire import Model
from slo_operator.kube.objects import Key, Raw
from slo_operator.times import MINUTE, format_time

if TYPE_CHECKING:
    # Commands that only read files would load the Kubernetes client for nothing.
    from slo_operator.kube.cache import Versioned
    from slo_operator.kube.client import Kube

M = TypeVar("M", bound=Model)

FREEZE_HELD_FOR = 15 * MINUTE
"""How long a freeze lasts without figures when its validUntil cannot be read."""
_UNREADABLE = {
    "status": "Unknown",
    "reason": "UnreadableStatus",
    "message": "Part of the status cannot be read. Another release of slo-operator may have written it.",
}


async def write_status(kube: "Kube", kind: Kind, key: Key, stored: "Versioned", status: Model) -> Raw:
    """Replace an object's status. Raises Conflict if the object changed at all, so a late writer overwrites nothing."""
    metadata = {"name": key.name, "uid": stored.uid, "resourceVersion": str(stored.version)}
    body = {"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata, "status": status.to_wire()}
    return await kube.replace(kind, key, body, "status")


def status_in(raw: Raw, model: type[M]) -> M:
    """Return an object's status, without the fields and list items that do not parse."""
    document = raw.get("status")
    while True:
        try:
            return model.model_validate(document if isinstance(document, dict) else {})
        except ValidationError as error:
            document = _without(document, error.errors()[0]["loc"])


def _without(document: Any, path: Sequence[str | int]) -> Any:
    """Return a copy that lacks the value at a path, or, if that value is missing, the object that needs it."""
    parent = root = [copy.deepcopy(document)]
    key: Any = 0
    for step in path:
        value = parent[key]
        if not (step in value if isinstance(value, dict) else isinstance(value, list) and isinstance(step, int)):
            break
        parent, key = value, step
    del parent[key]
    return root[0] if root else None


def slo_status_in(raw: Raw) -> Status:
    """Return an SLO's status. If it parses only in part, it keeps its past and its freeze, and gives no verdict."""
    document = raw.get("status") or {}
    try:
        return Status.model_validate(document)
    except ValidationError:
        pass
    now = time.time()
    if isinstance(document, dict) and isinstance(document.get("violations"), list):
        document = document | {"violations": _with_times(document["violations"], format_time(now))}
    status = status_in({"status": document}, Status)
    mended: dict[str, Any] = {
        "phase": Phase.PENDING,
        "compliant": None,
        "groups": status.groups and [group.model_copy(update={"compliant": None}) for group in status.groups],
        "conditions": [
            condition.model_copy(update=_UNREADABLE) if condition.type == ConditionType.COMPLIANT else condition
            for condition in status.conditions
        ],
    }
    if status.policy and status.policy.frozen and status.valid_until is None:
        mended["valid_until"] = format_time(now + FREEZE_HELD_FOR)
    if status.observed_generation < 0 and (ready := status.condition(ConditionType.READY)):
        # A freeze keeps its margin only under the spec that began it.
        mended["observed_generation"] = ready.observed_generation or -1
    return status.model_copy(update=mended)


def _with_times(violations: list[Any], now: str) -> list[Raw]:
    """Give each start or end of a violation that is no text the latest time it can have had. The newest is first."""
    kept, latest = [], now
    for violation in (dict(one) for one in violations if isinstance(one, dict)):
        for field in ("end", "start") if violation.get("end") is not None else ("start",):
            if not isinstance(violation.get(field), str):
                violation[field] = latest
            latest = violation[field]
        kept.append(violation)
    return kept
