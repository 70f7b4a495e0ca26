"""Which phase and conditions go with each reason."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from slo_operator.api.status import MAX_MESSAGE_LENGTH, Condition, ConditionType, Reason, Status
from slo_operator.core.figures import Outcome
from slo_operator.core.phases import Trigger
from slo_operator.core.status.data_reliable import describe_reliability

Truth = Literal["True", "False", "Unknown"]


class Finding(NamedTuple):
    """A condition before it is given its times."""

    type: ConditionType
    status: Truth
    reason: str
    message: str


class Situation(NamedTuple):
    triggers: tuple[Trigger, ...]
    ready: Truth = "True"
    compliant: Truth = "Unknown"


_WAITING = Situation((Trigger.EVALUATE, Trigger.WAIT))
_UNDER_WAY = Situation((Trigger.EVALUATE,))
_MET = Situation((Trigger.EVALUATE, Trigger.MEET), compliant="True")
_FAILED = Situation((Trigger.EVALUATE, Trigger.FAIL))
_REFUSED = Situation((Trigger.RESET, Trigger.FAIL), ready="False")

SITUATIONS = {
    Reason.VALIDATING: Situation((Trigger.RESET,), ready="Unknown"),
    Reason.SUSPENDED: Situation((Trigger.RESET,)),
    Reason.NO_DATA: _WAITING,
    Reason.METRIC_ABSENT: _WAITING,
    Reason.MEMBER_UNKNOWN: _WAITING,
    Reason.UNRELIABLE_DATA: _WAITING,
    Reason.FIRST_EVALUATION: _UNDER_WAY,
    Reason.BACKFILLING: _UNDER_WAY,
    Reason.TARGET_MET: _MET,
    Reason.NO_TRAFFIC: _MET,
    Reason.TARGET_MISSED: Situation((Trigger.EVALUATE, Trigger.MISS), compliant="False"),
    Reason.BACKEND_UNAVAILABLE: _FAILED,
    Reason.BACKEND_UNAUTHORIZED: _FAILED,
    Reason.QUERY_FAILED: _FAILED,
    Reason.SLI_OUT_OF_RANGE: _FAILED,
    Reason.AMBIGUOUS_RESULT: _FAILED,
    Reason.UNKNOWN_DATASOURCE: _REFUSED,
    Reason.INVALID_SPEC: _REFUSED,
    Reason.DELETING: Situation((Trigger.DELETE,), ready="False"),
}


def findings_of(outcome: Outcome, child_fault: tuple[Reason, str] | None) -> list[Finding]:
    """Reconciling and Stalled are present only while true, as kstatus expects."""
    situation = SITUATIONS[outcome.reason]
    if situation.ready != "True":
        ready = Finding(ConditionType.READY, situation.ready, outcome.reason, outcome.message)
    elif outcome.reason is Reason.SUSPENDED:
        ready = Finding(ConditionType.READY, "True", outcome.reason, outcome.message)
    elif child_fault:
        ready = Finding(ConditionType.READY, "False", *child_fault)
    else:
        ready = Finding(ConditionType.READY, "True", "Accepted", "The spec is accepted and its children are written.")
    findings = [ready, Finding(ConditionType.COMPLIANT, situation.compliant, outcome.reason, outcome.message)]
    if ready.status != "True":
        kind = ConditionType.STALLED if outcome.reason is Reason.INVALID_SPEC else ConditionType.RECONCILING
        findings.append(Finding(kind, "True", ready.reason, ready.message))
    if outcome.is_blind:
        message = "The series have stopped, so more of the budget may be spent than is shown."
        findings.append(Finding(ConditionType.METRIC_PRESENT, "False", Reason.METRIC_ABSENT, message))
    if outcome.figures and (groups := outcome.figures.groups):
        reason, message = groups.fault or ("AllGroupsCounted", "Every group has its own figures.")
        findings.append(Finding(ConditionType.GROUPS_COMPLETE, "False" if groups.fault else "True", reason, message))
    if outcome.figures and (reliability := outcome.figures.reliability):
        truth: Truth = "False" if reliability.is_doubtful else "True"
        findings.append(Finding(ConditionType.DATA_RELIABLE, truth, *describe_reliability(reliability)))
    return findings


def stamped(findings: Iterable[Finding], previous: Status, generation: int | None, now: str) -> list[Condition]:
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
