"""The state machine: its transitions, the guards that choose among them, and their effects."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from transitions import Machine

from slo_operator.api.status import MAX_VIOLATIONS, Phase, Reason, Violation

PENDING, EVALUATING, COMPLIANT, VIOLATED, ERROR, DELETING = Phase

HELD_BACK = {Reason.VALIDATING, Reason.SUSPENDED}
STALLED = {Reason.INVALID_SPEC, Reason.FORBIDDEN}
REFUSED = {*STALLED, Reason.UNKNOWN_DATASOURCE}
UNDER_WAY = {Reason.FIRST_EVALUATION, Reason.BACKFILLING}
UNKNOWN = {Reason.NO_DATA, Reason.METRIC_ABSENT, Reason.MEMBER_UNKNOWN, Reason.UNRELIABLE_DATA}
MET = {Reason.TARGET_MET, Reason.NO_TRAFFIC}


class Trigger(StrEnum):
    EVALUATE = "evaluate"
    MEET = "meet"
    MISS = "miss"
    WAIT = "wait"
    FAIL = "fail"
    RESET = "reset"
    DELETE = "delete"
    RESTORE = "restore"


class Announcement(NamedTuple):
    """A change of phase, for an Event and a log line."""

    before: Phase | None
    after: Phase
    reason: Reason
    is_warning: bool


@dataclass(slots=True)
class PhaseChange:
    """The machine's model for one reconcile: the facts that guards read, and the effects that callbacks leave."""

    before: Phase | None
    reason: Reason
    violations: list[Violation] = field(default_factory=list)
    """Newest first."""
    sli: float | None = None
    now: str = ""
    overspent_since: str | None = None
    state: Phase = field(init=False)
    path: list[Phase] = field(init=False)
    announcement: Announcement | None = field(init=False, default=None)
    """Only the phase that is reached in the end is announced, and only if it is another."""

    def __post_init__(self) -> None:
        self.state = self.before or PENDING
        self.path = [self.state]
        if self.before is None:
            self.announce()

    def is_deleted(self) -> bool:
        return self.reason is Reason.DELETING

    def is_live(self) -> bool:
        return not self.is_deleted()

    def is_not_accepted(self) -> bool:
        return self.reason in HELD_BACK or self.reason in REFUSED

    def is_accepted(self) -> bool:
        return self.is_live() and not self.is_not_accepted()

    def is_met(self) -> bool:
        return self.reason in MET

    def is_missed(self) -> bool:
        return self.reason is Reason.TARGET_MISSED

    def is_unknown(self) -> bool:
        return self.reason in UNKNOWN

    def has_failed(self) -> bool:
        return self.reason not in HELD_BACK and self.reason not in UNDER_WAY and not self.is_unknown()

    @property
    def has_open_violation(self) -> bool:
        return bool(self.violations) and self.violations[0].end is None

    def open_violation(self) -> None:
        """One that is open goes on, also if Pending or Error came in between."""
        held = self.violations
        if not self.has_open_violation:
            self.violations = [
                Violation(start=self.overspent_since or self.now, lowest_sli=self.sli),
                *held[: MAX_VIOLATIONS - 1],
            ]
        elif self.sli is not None and (held[0].lowest_sli is None or self.sli < held[0].lowest_sli):
            self.violations = [held[0].model_copy(update={"lowest_sli": self.sli}), *held[1:]]

    def close_violation(self) -> None:
        if self.has_open_violation:
            self.violations = [self.violations[0].model_copy(update={"end": self.now}), *self.violations[1:]]

    def note_move(self) -> None:
        self.path.append(self.state)
        self.announce()

    def announce(self) -> None:
        is_news, is_warning = self.state is not self.before, self.state in (VIOLATED, ERROR)
        self.announcement = Announcement(self.before, self.state, self.reason, is_warning) if is_news else None


_SETTLED = (COMPLIANT, VIOLATED, ERROR)

# They are tried in this order, so one reconcile may make several.
# fmt: off
TRANSITIONS: tuple[tuple[Trigger, tuple[Phase, ...], Phase, str, str | None], ...] = (
    # trigger          from                              to          guard              effect
    (Trigger.DELETE,   (PENDING, EVALUATING, *_SETTLED), DELETING,   "is_deleted",      None),
    (Trigger.RESTORE,  (DELETING,),                      PENDING,    "is_live",         None),
    (Trigger.RESET,    (EVALUATING, *_SETTLED),          PENDING,    "is_not_accepted", None),
    (Trigger.EVALUATE, (PENDING, *_SETTLED),             EVALUATING, "is_accepted",     None),
    (Trigger.MEET,     (EVALUATING,),                    COMPLIANT,  "is_met",          "close_violation"),
    (Trigger.MISS,     (EVALUATING,),                    VIOLATED,   "is_missed",       "open_violation"),
    (Trigger.WAIT,     (EVALUATING,),                    PENDING,    "is_unknown",      None),
    (Trigger.FAIL,     (PENDING, EVALUATING),            ERROR,      "has_failed",      None),
)
# fmt: on

# The phase lives in the status, so one machine serves every SLO.
_machine = Machine(None, states=Phase, initial=PENDING, auto_transitions=False, after_state_change="note_move")
for _trigger, _sources, _destination, _guard, _effect in TRANSITIONS:
    _machine.add_transition(_trigger.value, list(_sources), _destination, conditions=_guard, after=_effect)


def advance(change: PhaseChange) -> PhaseChange:
    """Make every move whose guard holds."""
    for trigger, sources, *_ in TRANSITIONS:
        if change.state in sources:
            _machine.events[trigger].trigger(change)
    return change
