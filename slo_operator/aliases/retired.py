"""What a release offered and nothing here uses any more, on top of what took its place."""

from __future__ import annotations

from itertools import pairwise
from typing import Any, NamedTuple

import requests
from transitions import MachineError

from slo_operator.api.status import Phase, Reason, Status
from slo_operator.core.figures import Outcome
from slo_operator.core.phases import TRANSITIONS, PhaseChange, Trigger, advance
from slo_operator.core.status.conditions import Truth, findings_of
from slo_operator.core.status.derive import Facts, next_status

TABLE = tuple((trigger, sources, to) for trigger, sources, to, *_ in TRANSITIONS if trigger is not Trigger.RESTORE)


def walk(phase: Phase, *triggers: Trigger) -> tuple[Phase, ...]:
    """Return the phases passed, from `phase` on. A move that the table lacks raises MachineError."""
    path, moves = [phase], {trigger: (sources, to) for trigger, sources, to, *_ in TRANSITIONS}
    for trigger in triggers:
        sources, destination = moves[trigger]
        if destination is not path[-1]:
            if path[-1] not in sources:
                raise MachineError(f"Can't trigger event {trigger} from state {path[-1].name}!")
            path.append(destination)
    return tuple(path)


class Situation(NamedTuple):
    triggers: tuple[Trigger, ...]
    ready: Truth = "True"
    compliant: Truth = "Unknown"


def _situation(reason: Reason) -> Situation:
    path = advance(PhaseChange(Phase.COMPLIANT, reason)).path
    moves = pairwise(path)
    triggers = tuple(
        next(t for t, sources, to in TABLE if a in sources and to is b and _fits(t, reason)) for a, b in moves
    )
    ready, compliant, *_ = findings_of(Outcome(reason, ""), None)
    return Situation(triggers, ready.status, compliant.status)


def _fits(trigger: Trigger, reason: Reason) -> bool:
    guard = next(guard for own, _, _, guard, _ in TRANSITIONS if own is trigger)
    return bool(getattr(PhaseChange(None, reason), guard)())


SITUATIONS = {reason: _situation(reason) for reason in Reason if not reason.startswith("Child")}


def derive_status(previous: Status, facts: Facts) -> tuple[Status, tuple[Phase, ...]]:
    """Return the status, and the phases passed on the way to it."""
    status, change = next_status(previous, facts)
    return status, tuple(change.path)


class CheckedResponse(requests.Response):
    """A successful answer that has been parsed."""

    def __init__(self, document: dict[str, Any]) -> None:
        self.status_code = 200
        self._document = document

    def json(self, **_: Any) -> dict[str, Any]:
        return self._document
