"""The next status, from the last one and what a reconcile found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from slo_operator.api.durations import MINUTE, parse_duration
from slo_operator.api.objective import ObjectiveSpec
from slo_operator.api.status import (
    MAX_LEDGER_KEYS,
    ConditionType,
    Phase,
    PolicyStatus,
    Reason,
    Status,
)
from slo_operator.api.wire import format_time, parse_time
from slo_operator.core.budget import Target
from slo_operator.core.figures import Outcome
from slo_operator.core.phases import PhaseChange, advance
from slo_operator.core.status.burning import shown_incident
from slo_operator.core.status.conditions import ObservedCondition, findings_of, stamped
from slo_operator.core.status.figures import last_good_figures, shown_figures

HEARTBEAT = 10 * MINUTE
"""Unchanged figures are written this often."""
THAW_MARGIN = 1
"""A freeze ends this many points above its threshold, so that it does not flap there."""


@dataclass(frozen=True, slots=True)
class Facts:
    outcome: Outcome
    now: float
    spec: ObjectiveSpec | None
    """None when it cannot be read."""
    generation: int | None = None
    child_fault: tuple[Reason, str] | None = None
    findings: Sequence[ObservedCondition] = ()
    ledger_key: str | None = None
    """Of the ledger in use, if that has data."""
    handled_reconcile: str | None = None
    handled_recount: str | None = None


def next_status(previous: Status, facts: Facts) -> tuple[Status, PhaseChange]:
    """Return the status, and what the machine did on the way to it."""
    outcome, spec, now = facts.outcome, facts.spec, format_time(facts.now)
    sli = outcome.figures.budget.sli_percent if outcome.figures else None
    began = _overspent_since(previous, outcome) if outcome.reason is Reason.TARGET_MISSED else None
    change = advance(PhaseChange(previous.phase, outcome.reason, previous.violations or [], sli, now, began))
    is_same_spec = previous.observed_generation == facts.generation
    is_known = change.state in (Phase.COMPLIANT, Phase.VIOLATED)

    fields: dict[str, Any] = {}
    findings = [*findings_of(outcome, facts.child_fault, change.state), *facts.findings]
    if outcome.at is not None and spec:
        fields = shown_figures(outcome.figures, is_known=is_known) if outcome.figures else {}
        fields["last_evaluation_time"] = format_time(outcome.at)
        fields["valid_until"] = format_time(facts.now + validity(parse_duration(spec.evaluation_interval)))
    elif is_same_spec:
        fields = last_good_figures(previous)
        if held := previous.condition(ConditionType.DATA_RELIABLE):
            findings.append(ObservedCondition(ConditionType.DATA_RELIABLE, held.status, held.reason, held.message))
    policy = _policy(previous, facts, is_same_spec)
    if policy and policy.frozen and not outcome.figures:
        # A freeze that is only being held ends when the figures behind it go stale.
        fields["valid_until"] = previous.valid_until

    keys = (facts.ledger_key, *(previous.ledger_keys or ()))
    fields.update(
        phase=change.state,
        observed_generation=-1 if facts.generation is None else facts.generation,
        target=Target.of(spec.target).percent if spec else None,
        compliant=change.state is Phase.COMPLIANT if is_known else None,
        backfill_progress=None if outcome.progress is None else int(100 * outcome.progress),
        incident=shown_incident(outcome) if is_known else None,
        violations=change.violations or None,
        policy=policy,
        ledger_keys=list(dict.fromkeys(filter(None, keys)))[:MAX_LEDGER_KEYS] or None,
        last_handled_reconcile=facts.handled_reconcile,
        last_handled_recount=facts.handled_recount,
        conditions=stamped(findings, previous, facts.generation, now),
    )
    return Status(**{name: value for name, value in fields.items() if value is not None}), change


def _overspent_since(previous: Status, outcome: Outcome) -> str | None:
    """Only for a violation that nobody saw begin, as that of a new SLO. It is never earlier than the last one's end."""
    if (
        previous.phase is Phase.COMPLIANT
        or previous.has_open_violation
        or not (outcome.figures and outcome.figures.burn)
    ):
        return None
    since = outcome.figures.burn.past.overspent_since()
    ended = previous.violations[0].end if previous.violations else None
    return None if since is None else format_time(max(since, parse_time(ended) + 1 if ended else 0))


def validity(interval: float) -> float:
    return max(HEARTBEAT, interval) + max(HEARTBEAT / 2, interval)


def is_stale(status: Status, now: float) -> bool:
    return status.valid_until is None or parse_time(status.valid_until) < now


def _policy(previous: Status, facts: Facts, is_same_spec: bool) -> PolicyStatus | None:
    freeze = facts.spec.policy.freeze if facts.spec and facts.spec.policy else None
    if freeze is None:
        return None
    was_frozen = bool(previous.policy and previous.policy.frozen)
    if figures := facts.outcome.figures:
        margin = THAW_MARGIN if was_frozen and is_same_spec else 0
        budget, reliability = figures.budget, figures.reliability
        if reliability and reliability.is_doubtful:
            # Doubt neither starts a freeze nor ends one.
            budget = reliability.worst if was_frozen else reliability.best
        return PolicyStatus(frozen=budget.remaining_percent < min(100, freeze.below + margin))
    is_withdrawn = facts.outcome.reason in (Reason.SUSPENDED, Reason.DELETING)
    return PolicyStatus(frozen=was_frozen and not is_withdrawn and not is_stale(previous, facts.now))
