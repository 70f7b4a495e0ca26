"""The conditions that go with a phase and its reason."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from slo_operator.api.status import (
    MAX_MESSAGE_LENGTH,
    Condition,
    ConditionType,
    Incident,
    IncidentCause,
    Phase,
    Reason,
    Status,
)
from slo_operator.api.wire import format_time
from slo_operator.counting.quality import Cause
from slo_operator.figures import Reliability, group_name
from slo_operator.outcome import Outcome
from slo_operator.phases import REFUSED, PhaseChange, advance

# The reason and message of the condition DataReliable.

_COVER_IT = "If you know what happened then, cover that time with a MaintenanceWindow."
_DOUBTS = {
    Cause.NOT_A_COUNTER: (
        "NotACounter",
        "{series} rises and falls around {time}, as deltas, pushed batches or workers that share one address do. "
        "Export a cumulative counter for each process, or count it with an expression indicator.",
    ),
    Cause.DUPLICATE: (
        "DuplicateSeries",
        "{series} appeared at {time} with the values of a series that is still scraped, so one process seems to be "
        "counted twice. Narrow the selectors to one of the two.",
    ),
    Cause.FALL: (
        "Implausible",
        "{series} fell at {time}, and the samples do not show how many events that hides. If it is a recorded sum, "
        f"select the counters behind it. {_COVER_IT}",
    ),
    Cause.JUMP: (
        "Implausible",
        "{series} jumped at {time}, which may be a burst or a faulty sample. If that is its newest sample, the next "
        f"will tell. {_COVER_IT}",
    ),
    Cause.APPEARANCE: (
        "Implausible",
        "{series} appeared at {time} with a value that may be new events or old ones. Export it from the start of its "
        f"process, at 0. {_COVER_IT}",
    ),
}
_REPAIRS = {
    Cause.GLITCH: "left its course and came back, and was set aside",
    Cause.STEP_DOWN: "stepped down, and was counted on from there",
    Cause.EXPIRY: "came back after it had expired, and was counted from zero",
    Cause.DUPLICATE: "is a second scrape of one process, which was counted once",
}


def describe_reliability(reliability: Reliability) -> tuple[str, str]:
    quality = reliability.quality
    if quality and (doubt := quality.doubt) and reliability.is_doubtful:
        reason, message = _DOUBTS[doubt.cause]
        return reason, message.format(series=doubt.series, time=format_time(doubt.time))
    if quality and (repair := quality.repair):
        count = "1 irregularity was" if quality.repairs == 1 else f"{quality.repairs} irregularities were"
        newest = f"at {format_time(repair.time)}, {repair.series} {_REPAIRS[repair.cause]}"
        return "Repaired", f"{count} repaired. The newest: {newest}."
    return "Consistent", "Nothing in the samples casts doubt on the counts."


# The recent burn, as the status shows it.

FAST_BURN, SLOW_BURN, NOT_BURNING = "FastBurn", "SlowBurn", "NotBurning"


def burn_verdict(outcome: Outcome, *, is_known: bool) -> tuple[bool | None, str, str]:
    """Whether it burns, with a reason and a message. Series that have stopped are no sign of calm."""
    figures = outcome.figures
    if figures and not (figures.past or figures.members):
        return None, "NoRanges", "A metricQuery without {{window}} has no burn rate."
    if not (figures and is_known) or (outcome.is_blind and not outcome.burning):
        return None, "NoFigures", "There are no current figures."
    if (problem := outcome.burn_problem) and not outcome.burning:
        return None, problem.reason, f"The figures stand, but a query for the burn failed. {problem}"
    if (burn := outcome.burning) is None:
        return False, NOT_BURNING, "No burn alert's windows are over their threshold."
    whose = "page" if burn.is_fast else "ticket"
    return True, FAST_BURN if burn.is_fast else SLOW_BURN, f"The {whose}'s windows are over their threshold."


def shown_incident(outcome: Outcome) -> Incident | None:
    if (burn := outcome.burning) is None:
        return None
    causes = None if burn.causes is None else list(burn.causes)
    return Incident(since=format_time(burn.span.start), spent=round(burn.spent, 2), causes=causes)


def describe_causes(causes: list[IncidentCause] | None) -> str:
    if not causes:
        return "Its causes are not known." if causes is None else "No label stands out."
    each = (
        f"{group_name(one.labels)} ({one.share:g}% of the excess, {one.traffic_share:g}% of the traffic)"
        for one in causes
    )
    return f"Its {'causes are' if len(causes) > 1 else 'cause is'} {' and '.join(each)}."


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
    if warnings := outcome.alert_warnings:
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
