"""All that is known of one SLO, as the input of a statement."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from slo_operator.api.durations import HOUR
from slo_operator.api.status import Phase, Status, Violation
from slo_operator.api.wire import parse_time
from slo_operator.core.ledger.ledger import Ledger
from slo_operator.core.maintenance import Maintenance
from slo_operator.core.objective import Objective
from slo_operator.core.spans import Span, round_out
from slo_operator.core.status.doubt import doubt_about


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
    status: Status = field(default_factory=Status)
    generation: int = 0
    labels: Mapping[str, str] = field(default_factory=dict)
    cluster: str = ""
    """The context that it was read from, if one was named."""

    @property
    def full_name(self) -> str:
        return "/".join(filter(None, (self.cluster, self.namespace, self.name)))

    def current_status(self, now: int) -> Status | None:
        """The status, if its figures are fresh and of today's spec."""
        return None if doubt_about(self.status, self.generation, now, is_deleting=False) else self.status

    @property
    def is_in_trouble(self) -> bool:
        """It was violated or burning when it was last evaluated."""
        status = self.status
        return status.phase is Phase.VIOLATED or status.has_open_violation or status.burning is not None


def evaluated_span(status: Status) -> Span | None:
    """The time that a status's events were counted in."""
    if not (status.window and status.last_evaluation_time):
        return None
    return Span(int(parse_time(status.window.start)), int(parse_time(status.last_evaluation_time)))
