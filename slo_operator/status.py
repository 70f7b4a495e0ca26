"""An SLO's status: the next one from the last, whether it is worth a write, and whether it is still current."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any, Literal, NamedTuple

from slo_operator.api.objective import ObjectiveSpec, ServiceLevelObjective
from slo_operator.api.status import (
    MAX_LEDGER_KEYS,
    MAX_LISTED_GROUPS,
    MAX_MESSAGE_LENGTH,
    MAX_PAST_INCIDENTS,
    BeforeFreeze,
    Condition,
    ConditionType,
    ErrorBudget,
    Events,
    Exclusions,
    GroupStatus,
    Incident,
    IncidentCause,
    IncidentChange,
    Phase,
    PolicyStatus,
    Reason,
    Status,
    WindowStatus,
)
from slo_operator.budget import Tally, Target, percent_rounded_down
from slo_operator.counting.bucket import Cause
from slo_operator.figures import ENOUGH_COVERAGE, Figures, GroupFigures, Outcome, Reliability, group_name
from slo_operator.ledger.past import SLICE
from slo_operator.objective import Objective
from slo_operator.phases import REFUSED, STALLED, PhaseChange, advance
from slo_operator.spending import overspent_since
from slo_operator.times import MINUTE, format_duration, format_time, parse_duration, parse_time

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
    Cause.FIRST_SAMPLE: (
        "FirstSampleDropped",
        "{series} appeared at {time}, and Google's collector drops the events that a series is born with. Export it "
        f"from the start of its process, at 0. {_COVER_IT}",
    ),
}
_REPAIRS = {
    Cause.GLITCH: "left its course and came back, and was set aside",
    Cause.STEP_DOWN: "stepped down, and was counted on from there",
    Cause.EXPIRY: "came back after it had expired, and was counted from zero",
    Cause.DUPLICATE: "is a second scrape of one process, which was counted once",
}
FAST_BURN, SLOW_BURN, NOT_BURNING = "FastBurn", "SlowBurn", "NotBurning"
Truth = Literal["True", "False", "Unknown"]
_READY: dict[Reason, Truth] = {Reason.VALIDATING: "Unknown", Reason.SUSPENDED: "True"}
_READY |= dict.fromkeys((*REFUSED, Reason.DELETING), "False")
_INEFFECTIVE = {
    "spec.scrapeInterval": "SlowScrapes",
    "spec.groupBy": "GroupNeverGood",
    "spec.alerting": "RangeNotRecorded",
}
_TRUTH: dict[bool | None, Truth] = {True: "True", False: "False", None: "Unknown"}
_COMPLIANT: dict[Phase, Truth] = {Phase.COMPLIANT: "True", Phase.VIOLATED: "False"}

HEARTBEAT = 10 * MINUTE
"""Unchanged figures are written this often."""
THAW_MARGIN = 1
"""A freeze ends this many points above its threshold, so that it does not flap there."""
BUDGET_POINTS = 0.1
PROGRESS_POINTS = 5
COVERAGE_POINTS = 10
_DRIFTING = frozenset(
    [
        "current_sli",
        "error_budget",
        "events",
        "burn_rate",
        "window",
        "excluded",
        "backfill_progress",
        "last_evaluation_time",
        "valid_until",
        "violations",
        "groups",
        "conditions",
        "incident",
        "highest_group_burn_rate",
        "unsaved_counts",
    ]
)
STALE = "Stale"
_OF_THE_CLUSTER = (ConditionType.READY, ConditionType.RECONCILING, ConditionType.STALLED)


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


def burn_verdict(outcome: Outcome, *, is_known: bool) -> tuple[bool | None, str, str]:
    """Whether it burns, with a reason and a message. Series that have stopped are no sign of calm."""
    figures = outcome.figures
    if figures and not (figures.past or figures.members):
        return None, "NoRanges", "A metricQuery without {{window}} has no burn rate."
    if not (figures and (is_known or outcome.burns_in_doubt)) or (outcome.is_blind and not outcome.burning):
        return None, "NoFigures", "There are no current figures."
    if (problem := outcome.burn_problem) and not outcome.burning:
        return None, problem.reason, f"The figures stand, but a query for the burn failed. {problem}"
    if (burn := outcome.burning) is None:
        return False, NOT_BURNING, "No burn alert's windows are over their threshold."
    if burn.is_imminent:
        return True, FAST_BURN, "The page's short window is over its threshold, and the long one is about to be."
    whose = "page" if burn.is_fast else "ticket"
    return True, FAST_BURN if burn.is_fast else SLOW_BURN, f"The {whose}'s windows are over their threshold."


def shown_incident(outcome: Outcome) -> Incident | None:
    if (burn := outcome.burning) is None:
        return None
    return Incident(
        since=format_time(burn.span.start),
        until=format_time(burn.span.end),
        spent=round(burn.spent, 2),
        causes=burn.causes,
        changes=burn.changes,
        upstream=burn.upstream,
    )


def _past_incidents(previous: Status, current: Incident | None, window: WindowStatus | None) -> list[Incident]:
    """One that was hidden by a time without figures goes on."""
    each = {one.since: one for one in (*(previous.past_incidents or ()), previous.incident) if one}
    kept = [
        one
        for one in each.values()
        if not (current and abs(parse_time(one.since) - parse_time(current.since)) <= SLICE)
        and not (window and (one.until or one.since) < window.start)
    ]
    costly = sorted(kept, key=lambda one: (one.spent, one.since))[-MAX_PAST_INCIDENTS:]
    return sorted(costly, key=lambda one: one.since, reverse=True)


def describe_causes(causes: list[IncidentCause] | None) -> str:
    if not causes:
        return "Its causes are not known." if causes is None else "No label stands out."
    return f"Its {'causes are' if len(causes) > 1 else 'cause is'} {' and '.join(map(describe_cause, causes))}."


def describe_change(change: IncidentChange) -> str:
    what = f"{change.kind} {'/'.join(filter(None, (change.namespace, change.name)))}"
    versions = [f"{word} {text}" for word, text in (("from", change.before), ("to", change.after)) if text]
    return " ".join([what, *versions, f"at {change.time}"])


def describe_incident(incident: Incident) -> str:
    said = [describe_causes(incident.causes)]
    said += [f"The likeliest change is {describe_change(one)}." for one in (incident.changes or ())[:1]]
    said += [f"The upstream SLO {one.namespace}/{one.name} burns too." for one in (incident.upstream or ())[:1]]
    return " ".join(said)


def describe_cause(cause: IncidentCause) -> str:
    return f"{group_name(cause.labels)} ({cause.share:g}% of the excess, {cause.traffic_share:g}% of the traffic)"


class ObservedCondition(NamedTuple):
    """A condition before it is given its times."""

    type: ConditionType
    status: Truth
    reason: str
    message: str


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
        kind = ConditionType.STALLED if outcome.reason in STALLED else ConditionType.RECONCILING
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


def last_good_figures(status: Status) -> dict[str, Any]:
    """Return the status's fields, less every claim about now. The figures keep their time."""
    fields = dict(status) | {"highest_group_burn_rate": None}
    if status.error_budget:
        fields["error_budget"] = status.error_budget.model_copy(update={"exhausts_at": None})
    if status.groups:
        fields["groups"] = [group.model_copy(update={"compliant": None, "burn_rate": None}) for group in status.groups]
    return fields


def shown_figures(figures: Figures, *, is_known: bool) -> dict[str, Any]:
    budget, coverage, burn_rate = figures.budget, figures.coverage, figures.burn_rate
    since_first = shown_coverage(figures.coverage_since_first_data)
    fields: dict[str, Any] = {
        "current_sli": budget.sli_percent,
        "error_budget": ErrorBudget(
            remaining=budget.remaining_percent,
            exhausts_at=format_time(figures.exhausts_at) if figures.exhausts_at and is_known else None,
        ),
        "events": shown_events(figures.tally) if figures.tally is not None else None,
        "burn_rate": None if burn_rate is None else round(burn_rate, 2),
        "window": WindowStatus(
            start=format_time(figures.window.start),
            end=format_time(figures.window.end),
            coverage=shown_coverage(coverage),
            coverage_since_first_data=since_first if since_first != shown_coverage(coverage) else None,
        ),
    }
    if (reliability := figures.reliability) and reliability.is_doubtful:
        fields["error_budget"] = fields["error_budget"].model_copy(
            update={"lowest": reliability.worst.remaining_percent, "highest": reliability.best.remaining_percent}
        )
    if excluded := figures.excluded:
        fields["excluded"] = Exclusions(
            duration=format_duration(excluded.seconds),
            events=shown_events(excluded.tally),
            windows=list(excluded.windows[:MAX_LISTED_GROUPS]),
        )
    if groups := figures.groups:
        is_known &= groups.violated is not None
        listed = [
            shown_group(group, budget.target, is_known=is_known) for group in groups.worst_first[:MAX_LISTED_GROUPS]
        ]
        fields |= {"group_count": groups.count, "violated_groups": groups.violated, "groups": listed or None}
        fields["judges_each_group"] = figures.terms.agreement.judges_each or None
        rates = [group.burn_rate for group in groups.worst_first if group.burn_rate is not None]
        fields["highest_group_burn_rate"] = round(max(rates), 2) if rates else None
    return fields


def shown_group(group: GroupFigures, usual: Target, *, is_known: bool) -> GroupStatus:
    return GroupStatus(
        labels=group.labels,
        current_sli=group.budget.sli_percent,
        compliant=group.budget.met if is_known and not group.is_undecided else None,
        target=None if group.budget.target == usual else round(group.budget.target.percent, 8),
        error_budget=ErrorBudget(remaining=group.budget.remaining_percent),
        burn_rate=None if group.burn_rate is None else round(group.burn_rate, 2),
    )


def shown_coverage(coverage: float | None) -> float | None:
    return None if coverage is None else percent_rounded_down(Decimal(repr(round(coverage, 12))), 2)


def shown_events(tally: Tally) -> Events:
    bad, total = (round(max(0, count), 2) for count in (min(tally.bad, tally.total), tally.total))
    return Events(bad=int(bad) if bad % 1 == 0 else bad, total=int(total) if total % 1 == 0 else total)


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
    deletion_policy: str | None = None
    before_freeze: BeforeFreeze | None = None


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
    elif is_same_spec and outcome.reason is not Reason.FORBIDDEN:
        fields = last_good_figures(previous)
        if held := previous.condition(ConditionType.DATA_RELIABLE):
            findings.append(ObservedCondition(ConditionType.DATA_RELIABLE, held.status, held.reason, held.message))
    policy = _policy(previous, facts, is_same_spec)
    if policy and policy.frozen and not outcome.figures:
        # A freeze that is only being held ends when the figures behind it go stale.
        fields["valid_until"] = previous.valid_until

    incident = shown_incident(outcome) if is_known or outcome.burns_in_doubt else None
    keys = (facts.ledger_key, *(previous.ledger_keys or ()))
    fields.update(
        phase=change.state,
        observed_generation=-1 if facts.generation is None else facts.generation,
        target=Target.of(spec.target).percent if spec else None,
        compliant=change.state is Phase.COMPLIANT if is_known else None,
        backfill_progress=None if outcome.progress is None else int(100 * outcome.progress),
        incident=incident,
        past_incidents=_past_incidents(previous, incident, fields.get("window")) or None,
        scrape_interval=_scrape_interval(previous, facts),
        violations=change.violations or None,
        policy=policy,
        before_freeze=facts.before_freeze or previous.before_freeze if policy and policy.frozen else None,
        ledger_keys=list(dict.fromkeys(filter(None, keys)))[:MAX_LEDGER_KEYS] or None,
        last_handled_reconcile=facts.handled_reconcile,
        last_handled_recount=facts.handled_recount,
        unsaved_counts=previous.unsaved_counts,
        deletion_policy=facts.deletion_policy,
        conditions=stamped(findings, previous, facts.generation, now),
    )
    return Status(**{name: value for name, value in fields.items() if value is not None}), change


def _overspent_since(previous: Status, outcome: Outcome) -> str | None:
    """Only for a violation that nobody saw begin, as that of a new SLO. It is never earlier than the last one's end."""
    if previous.phase is Phase.COMPLIANT or previous.has_open_violation or not outcome.figures:
        return None
    since = overspent_since(outcome.figures)
    ended = previous.violations[0].end if previous.violations else None
    return None if since is None else format_time(max(since, parse_time(ended) + 1 if ended else 0))


def _scrape_interval(previous: Status, facts: Facts) -> str | None:
    measured = facts.outcome.scrape_interval
    if facts.spec and facts.spec.scrape_interval:
        return None
    return previous.scrape_interval if measured is None else format_duration(measured) if measured > MINUTE else None


def validity(interval: float) -> float:
    return max(HEARTBEAT, interval) + max(HEARTBEAT / 2, interval)


def is_sparse(status: Status) -> bool:
    known = (status.window.coverage_since_first_data, status.window.coverage) if status.window else ()
    return next((coverage < ENOUGH_COVERAGE for coverage in known if coverage is not None), False)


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
        # As for the gate, sparse data can show that the budget is spent, and not that it is left.
        groups = figures.judged_groups
        judged = (group.budget for group in groups.worst_first if was_frozen or not group.is_undecided)
        is_low = any(one.remaining_percent < min(100, freeze.below + margin) for one in (budget, *islice(judged, 1)))
        is_open = figures.is_sparse or bool(groups.fault or groups.undecided)
        return PolicyStatus(frozen=is_low or (was_frozen and is_open))
    is_withdrawn = facts.outcome.reason in (Reason.SUSPENDED, Reason.DELETING)
    return PolicyStatus(frozen=was_frozen and not is_withdrawn and not is_stale(previous, facts.now))


def is_worth_writing(stored: Status, status: Status, turn: float) -> bool:
    """`turn` is this SLO's own point in each heartbeat, from 0 to 1."""
    return (
        _essentials(stored) != _essentials(status)
        or _moved(_remaining(stored), _remaining(status), BUDGET_POINTS)
        or _moved(_lowest(stored), _lowest(status), BUDGET_POINTS)
        or _burn_step(stored.burn_rate) != _burn_step(status.burn_rate)
        or _burn_step(stored.highest_group_burn_rate) != _burn_step(status.highest_group_burn_rate)
        or _moved(stored.backfill_progress, status.backfill_progress, PROGRESS_POINTS)
        or _moved(_coverage(stored), _coverage(status), COVERAGE_POINTS)
        or _moved(_evaluated(stored), _evaluated(status), _until_heartbeat(_evaluated(stored) or 0, turn))
    )


def _until_heartbeat(written: float, turn: float) -> float:
    """Statuses that were written together, as after a long stop, would otherwise stay together for good."""
    return max(HEARTBEAT / 2, HEARTBEAT - (written - round(turn * HEARTBEAT)) % HEARTBEAT)


def _essentials(status: Status) -> tuple[object, ...]:
    """Return what is written whenever it changes: every field but the figures that drift."""
    return (
        [value for name, value in status if name not in _DRIFTING],
        # DataReliable's message counts repairs, which can wait for the next write.
        [(c.status, c.reason) if c.type == ConditionType.DATA_RELIABLE else c for c in status.conditions],
        status.incident and status.incident.model_copy(update={"spent": 0, "until": None}),
        status.excluded and status.excluded.windows,
        is_sparse(status),
    )


def _remaining(status: Status) -> float | None:
    return status.error_budget.remaining if status.error_budget else None


def _lowest(status: Status) -> float | None:
    """An overspent budget's can be anything, and changes no decision by moving."""
    lowest = status.error_budget.lowest if status.error_budget else None
    return lowest and max(lowest, -100)


def _burn_step(rate: float | None) -> int:
    """A gate reads the burn rate. Past 1, a change by about a fifth is written."""
    return math.ceil(4 * math.log2(rate)) if rate and rate > 1 else 0


def _coverage(status: Status) -> float | None:
    return status.window.coverage if status.window else None


def _evaluated(status: Status) -> float | None:
    return parse_time(status.last_evaluation_time) if status.last_evaluation_time else None


def _moved(before: float | None, after: float | None, by: float) -> bool:
    return before != after and (before is None or after is None or round(abs(after - before), 6) >= by)


class NotCurrent(NamedTuple):
    state: str
    """A phase, or STALE."""
    message: str


def why_not_current(status: Status, generation: int, now: float, *, is_deleting: bool) -> NotCurrent | None:
    """None only for current figures of a Compliant or Violated SLO."""
    if is_deleting:
        return NotCurrent(Phase.DELETING, "The SLO is being deleted.")
    if status.phase is None or status.observed_generation != generation:
        return NotCurrent(Phase.PENDING, "The operator has not evaluated the current spec yet.")
    if status.phase not in (Phase.COMPLIANT, Phase.VIOLATED) or status.error_budget is None:
        condition = status.condition(ConditionType.COMPLIANT)
        state = Phase.PENDING if status.phase in (Phase.COMPLIANT, Phase.VIOLATED) else status.phase
        return NotCurrent(state, f"{condition.reason}: {condition.message}" if condition else "There are no figures.")
    if is_stale(status, now):
        since = f" since {status.valid_until}" if status.valid_until else ""
        return NotCurrent(STALE, f"The figures have been stale{since}. Check that the operator is running.")
    return None


def with_status(objective: Objective, outcome: Outcome, now: float) -> ServiceLevelObjective:
    status, _ = next_status(Status(), Facts(outcome, now, objective.spec))
    conditions = [c for c in status.conditions if c.type not in _OF_THE_CLUSTER]
    status = status.model_copy(update={"conditions": conditions, "violations": None})
    return ServiceLevelObjective(metadata=objective.metadata, spec=objective.spec, status=status)
