"""ErrorBudgetLedger objects: one for each page of a ledger."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from slo_operator.api import names
from slo_operator.api.durations import HOUR
from slo_operator.api.ledger import LedgerSpec
from slo_operator.api.wire import format_time
from slo_operator.kube.objects import Key, Raw, owner_uids, version_of
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import FORMAT, DamagedPage, decode_page
from slo_operator.spans import Span

_HOURS_IN_NAME = re.compile(r"-([0-9]{1,7})-([0-9]{1,4})$")


class NewerFormat(Exception):
    """A later release wrote this page."""


@dataclass(frozen=True, slots=True)
class PageRef:
    """What is known of a page without its payload."""

    key: Key
    uid: str
    version: int
    slo_label: str
    ledger_key: str
    span: Span
    owners: tuple[str, ...]
    is_foreign: bool
    """Something other than an SLO owns it, or it is not named as a page."""

    @classmethod
    def of(cls, raw: Raw) -> PageRef:
        metadata = raw["metadata"]
        labels = metadata.get("labels") or {}
        hours = _HOURS_IN_NAME.search(metadata["name"])
        start, length = (int(part) * HOUR for part in hours.groups()) if hours else (0, 0)
        slo_label = labels.get(names.SLO_LABEL, "")
        has_other_owner = any(
            owner["kind"] != names.SLO.name or names.child_labels(owner["name"])[names.SLO_LABEL] != slo_label
            for owner in metadata.get("ownerReferences") or ()
        )
        ledger_key = labels.get(names.LEDGER_KEY_LABEL, "")
        span = Span(start, start + length)
        is_foreign = has_other_owner or not length
        return cls(
            Key.of(raw), metadata["uid"], version_of(raw), slo_label, ledger_key, span, owner_uids(raw), is_foreign
        )


def page_name(slo: Key, ledger_key: str, span: Span) -> Key:
    return Key(slo.namespace, names.child_name(slo.name, f"-{ledger_key}-{span.start // HOUR}-{span.seconds // HOUR}"))


def page_object(slo: Key, ledger_key: str, span: Span, payload: str, owners: Sequence[Raw], now: float) -> Raw:
    metadata = {
        "name": page_name(slo, ledger_key, span).name,
        "labels": names.child_labels(slo.name) | {names.LEDGER_KEY_LABEL: ledger_key},
        "ownerReferences": list(owners),
    }
    start, end = map(format_time, span)
    spec = LedgerSpec(
        format=FORMAT, slo=slo.name, key=ledger_key, start=start, end=end, written=format_time(now), payload=payload
    )
    return {"apiVersion": names.API_VERSION, "kind": names.LEDGER.name, "metadata": metadata, "spec": spec.to_wire()}


def read_page(raw: Raw) -> Ledger:
    """Raises NewerFormat or DamagedPage."""
    spec = raw.get("spec") or {}
    if isinstance(spec.get("format"), int) and spec["format"] > FORMAT:
        raise NewerFormat
    if spec.get("format") != FORMAT:
        raise DamagedPage
    return decode_page(spec.get("payload", ""))
