"""The conditions that go with a phase and its reason."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from slo_operator.api.status import MAX_MESSAGE_LENGTH, Condition, ConditionType, Phase, Reason, Status
from slo_operator.core.figures import Outcome
from slo_operator.core.phases import REFUSED, PhaseChange, advance
from slo_operator.core.status.burning import burn_verdict
from slo_operator.core.status.data_reliable import describe_reliability

Truth = Literal["True", "False", "Unknown"]


class ObservedCondition(NamedTuple):
    """A condition before it is given its times."""

    type: ConditionType
    status: Truth
    reason: str
    message: str


_READY: dict[Reason, Truth] = {Reason.VALIDATING: "Unknown", Reason.SUSPENDED: "True"}
_READY |= dict.fromkeys((*REFUSED, Reason.DELETING), "False")
_INEFFECTIVE = {
    "spec.scrapeInterval": "SlowScrapes",
    "spec.groupBy": "GroupNeverGood",
    "spec.alerting": "RangeNotRecorded",
}
_TRUTH: dict[bool | None, Truth] = {True: "True", False: "False", None: "Unknown"}
_COMPLIANT: dict[Phase, Truth] = {Phase.COMPLIANT: "True", Phase.VIOLATED: "False"}


def findings_of(
    outcome: Outcome, child_fault: tuple[Reason, str] | None, phase: Phase | None = None
) -> list[ObservedCondition]:
    """`phase` is what the outcome leads to. Reconciling and Stalled are present only while true, for kstatus."""
    reason, phase = outcome.reason, phase or advance(PhaseChange(None, outcome.reason)).state
    if reason in _READY:
        ready = ObservedCondition(ConditionType.READY, _READY[reason], reason, outcome.message)
    elif child_fault:
        ready = ObservedCondition(ConditionType.READY, "False", *child_fault)
    else:
        ready = ObservedCondition(
            ConditionType.READY, "True", "Accepted", "The spec is accepted and its children are written."
        )
    findings = [
        ready,
        ObservedCondition(ConditionType.COMPLIANT, _COMPLIANT.get(phase, "Unknown"), reason, outcome.message),
    ]
    if ready.status != "True":
        kind = ConditionType.STALLED if outcome.reason is Reason.INVALID_SPEC else ConditionType.RECONCILING
        findings.append(ObservedCondition(kind, "True", ready.reason, ready.message))
    if outcome.is_blind:
        message = "The series have stopped, so more of the budget may be spent than is shown."
        findings.append(ObservedCondition(ConditionType.METRIC_PRESENT, "False", Reason.METRIC_ABSENT, message))
    if outcome.figures and (groups := outcome.figures.groups):
        why = groups.fault or ("AllGroupsCounted", "Every group has its own figures.")
        findings.append(ObservedCondition(ConditionType.GROUPS_COMPLETE, "False" if groups.fault else "True", *why))
    if outcome.figures and (reliability := outcome.figures.reliability):
        truth: Truth = "False" if reliability.is_doubtful else "True"
        findings.append(ObservedCondition(ConditionType.DATA_RELIABLE, truth, *describe_reliability(reliability)))
    is_burning, cause, said = burn_verdict(outcome, is_known=phase in _COMPLIANT)
    findings.append(ObservedCondition(ConditionType.BURNING, _TRUTH[is_burning], cause, said))
    if outcome.figures and (warnings := outcome.figures.alert_warnings):
        cause = _INEFFECTIVE[warnings[-1].field]
        findings.append(
            ObservedCondition(ConditionType.ALERTS_EFFECTIVE, "False", cause, "; ".join(map(str, warnings)))
        )
    return findings


def stamped(
    findings: Iterable[ObservedCondition], previous: Status, generation: int | None, now: str
) -> list[Condition]:
    conditions = []
    for kind, truth, reason, message in findings:
        held, text = previous.condition(kind), message[:MAX_MESSAGE_LENGTH]
        if held and (held.status, held.reason, held.message, held.observed_generation) == (
            truth,
            reason,
            text,
            generation,
        ):
            conditions.append(held)
            continue
        since = held.last_transition_time if held and held.status == truth else now
        conditions.append(
            Condition(
                type=str(kind),
                status=truth,
                reason=str(reason),
                message=text,
                last_transition_time=since,
                observed_generation=generation,
            )
        )
    return conditions
