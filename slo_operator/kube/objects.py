"""What is kept of an object's metadata, and the ways in which a request for it fails."""

from __future__ import annotations

from typing import Any, NamedTuple

from slo_operator.api import names


class KubeError(Exception):
    """The request failed. Trying later may help."""


class Unreachable(KubeError):
    pass


class NotFound(KubeError):
    pass


class Conflict(KubeError):
    """The object has changed, or exists already: read it again."""


class NotLeading(KubeError):
    """This replica may not write."""


Raw = dict[str, Any]
"""An object as the API server sends it."""


class Key(NamedTuple):
    namespace: str
    name: str

    @classmethod
    def of(cls, raw: Raw) -> Key:
        """The namespace of a cluster-scoped object is empty."""
        return cls(raw["metadata"].get("namespace", ""), raw["metadata"]["name"])

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name


def version_of(raw: Raw) -> int:
    """Resource versions of one kind can be compared as numbers."""
    return int(raw["metadata"]["resourceVersion"])


def owner_reference(slo: Key, uid: str) -> Raw:
    reference = {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "name": slo.name, "uid": uid}
    return reference | {"controller": True, "blockOwnerDeletion": True}


def owner_uids(raw: Raw) -> tuple[str, ...]:
    return tuple(reference["uid"] for reference in raw["metadata"].get("ownerReferences") or ())
