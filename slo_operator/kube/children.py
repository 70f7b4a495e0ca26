"""What is kept of a child that holds rules: enough to tell whether it is as we want it."""

from __future__ import annotations

import hashlib
import sys
from dataclasses import dataclass

import orjson

from slo_operator.api import names
from slo_operator.kube.objects import Raw, owner_uids, version_of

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
