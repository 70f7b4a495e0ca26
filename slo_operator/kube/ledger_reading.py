"""Reads SLOs and their ledgers for reports and pages. It writes nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress

from slo_operator.api import names
from slo_operator.api.durations import DAY
from slo_operator.core.ledger.pages import DamagedPage
from slo_operator.core.maintenance import Maintenance
from slo_operator.core.objective import Dialect, Objective, compile_objective
from slo_operator.core.problems import InvalidSpec
from slo_operator.core.report.reported_slo import LedgerContents, ReportedSLO, UnreadablePage
from slo_operator.core.spans import Span
from slo_operator.kube.client import Kube
from slo_operator.kube.ledgers import NewerFormat, PageRef, read_page
from slo_operator.kube.objects import Key, Raw
from slo_operator.kube.slos import StoredSLO


async def read_holdings(
    kube: Kube,
    namespace: str | None,
    wanted: Span,
    wanted_of: Mapping[Key, Span] | None = None,
    *,
    only: Container[Key] | None = None,
) -> dict[Key, LedgerContents]:
    """By SLO, also of those that no longer exist. `wanted_of` has the SLOs of which another time is wanted."""
    holdings: dict[Key, LedgerContents] = defaultdict(LedgerContents)
    async for listed in kube.pages(names.LEDGER, namespace, f"{names.MANAGED_BY_LABEL}={names.OPERATOR}"):
        for raw in listed["items"]:
            page = PageRef.of(raw)
            if not page.is_foreign:
                # The label holds a long name only in part.
                name = raw.get("spec", {}).get("slo", "")
                is_named = names.child_labels(name)[names.SLO_LABEL] == page.slo_label
                key = Key(page.key.namespace, name if is_named else page.slo_label)
                if only is None or key in only:
                    _add(holdings[key], page, raw, (wanted_of or {}).get(key, wanted))
    return dict(holdings)


async def read_pages(kube: Kube, pages: Iterable[PageRef], wanted: Span) -> LedgerContents:
    # The status's window, from which the unsaved counts are derived, begins a little earlier than one that ends now.
    holdings, wanted = LedgerContents(), Span(wanted.start - DAY, wanted.end)
    for page in pages:
        if not page.is_foreign and page.span.overlaps(wanted) and (raw := await kube.get(names.LEDGER, page.key)):
            _add(holdings, page, raw, wanted)
    return holdings


def subject_of(slo: StoredSLO, holdings: LedgerContents, maintenance: Iterable[Maintenance]) -> ReportedSLO:
    selecting = [window for window in maintenance if window.selects(slo.key.namespace, slo.labels)]
    objective = objective_of(slo, [*holdings.ledgers, *(page.ledger_key for page in holdings.unreadable)])
    return ReportedSLO(
        *slo.key, objective, holdings, selecting, slo.status.violations or (), slo.status, slo.generation, slo.labels
    )


def objective_of(slo: StoredSLO, ledger_keys: Sequence[str] = ()) -> Objective | None:
    """The datasource's dialect is not known here, and can change the key. So prefer the one that has a ledger."""
    first = None
    for dialect in (Dialect(), Dialect(opaque=True)):
        with suppress(InvalidSpec):
            objective = compile_objective(slo.parsed(), dialect)
            if not ledger_keys or objective.ledger_key in ledger_keys:
                return objective
            first = first or objective
    return first


def _add(holdings: LedgerContents, page: PageRef, raw: Raw, wanted: Span) -> None:
    try:
        holdings.add(page.ledger_key, read_page(raw), page.span, wanted)
    except (DamagedPage, NewerFormat) as error:
        fault = "is damaged" if isinstance(error, DamagedPage) else "was written by a later release"
        why = f"{names.LEDGER.name} {page.key.name} {fault}."
        holdings.unreadable.append(UnreadablePage(page.ledger_key, page.span, why))
