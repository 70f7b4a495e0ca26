"""What is kept of an object's metadata and of an SLO's children, and the ways in which a request fails."""

from __future__ import annotations

import hashlib
import sys
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from slo_operator.api import names


class KubeError(Exception):
    """The request failed. Trying later may help."""


class Unreachable(KubeError):
    pass


class NotFound(KubeError):
    pass


class Conflict(KubeError):
    """The object has changed, or exists already: read it again."""


class Denied(KubeError):
    """The caller lacks the right."""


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

    def seen_from(self, namespace: str) -> str:
        """Return what it is called there."""
        return self.name if namespace == self.namespace else str(self)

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


DIGEST_ANNOTATION = f"{names.GROUP}/digest"
"""The digest of all that was applied, which tells when a label that the child has is no longer wanted."""


def digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]


def content_of(raw: Raw) -> Raw:
    return {field: raw[field] for field in ("spec", "data") if field in raw}


def content_digest(raw: Raw) -> str:
    """A VMRule's schema gives each rule an empty `alert` or `record`."""
    content = orjson.dumps(content_of(raw), option=orjson.OPT_SORT_KEYS)
    return hashlib.sha256(content.replace(b'"alert":"",', b"").replace(b',"record":""', b"")).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class ChildRef:
    uid: str
    version: int
    labels: dict[str, str]
    owners: tuple[str, ...]
    applied: str | None
    content: str

    @classmethod
    def of(cls, raw: Raw) -> ChildRef:
        metadata = raw["metadata"]
        labels = {sys.intern(name): sys.intern(value) for name, value in (metadata.get("labels") or {}).items()}
        applied = (metadata.get("annotations") or {}).get(DIGEST_ANNOTATION)
        return cls(metadata["uid"], version_of(raw), labels, owner_uids(raw), applied, content_digest(raw))

    def matches(self, wanted: Raw) -> bool:
        metadata = wanted["metadata"]
        return (
            self.applied == metadata["annotations"][DIGEST_ANNOTATION]
            and self.content == content_digest(wanted)
            and metadata["labels"].items() <= self.labels.items()
            and set(owner_uids(wanted)) <= set(self.owners)
        )
