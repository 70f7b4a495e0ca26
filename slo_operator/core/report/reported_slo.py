"""All that is known of one SLO, as the input of a statement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from slo_operator.api.durations import HOUR
from slo_operator.api.status import Violation
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.maintenance import Maintenance
from slo_operator.core.objective import Objective
from slo_operator.core.spans import Span, round_out


@dataclass(frozen=True, slots=True)
class UnreadablePage:
    ledger_key: str
    span: Span
    why: str


@dataclass(frozen=True, slots=True)
class LedgerContents:
    """An SLO's ledgers, under every key that it has had."""

    ledgers: dict[str, Ledger] = field(default_factory=dict)
    unreadable: list[UnreadablePage] = field(default_factory=list)

    def add(self, ledger_key: str, page: Ledger, span: Span, wanted: Span) -> None:
        """Keep the counts of the wanted time only, since a report may hold thousands of ledgers."""
        ledger = self.ledgers.setdefault(ledger_key, Ledger())
        hours = span.within(round_out(wanted, HOUR))
        if hours.seconds:
            ledger.absorb(page, hours)
        ledger.periods = page.periods | ledger.periods
        ledger.violations = page.violations | ledger.violations


@dataclass(frozen=True, slots=True)
class ReportedSLO:
    namespace: str
    name: str
    objective: Objective | None
    """None for an SLO that is invalid, or deleted with its ledger retained."""
    holdings: LedgerContents = field(default_factory=LedgerContents)
    maintenance: Sequence[Maintenance] = ()
    violations: Sequence[Violation] = ()
