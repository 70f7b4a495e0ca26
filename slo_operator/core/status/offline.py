"""The status of an SLO that was evaluated from a file. It has no generation, no children and no past."""

from __future__ import annotations

from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.api.status import ConditionType, Status
from slo_operator.core.figures import Outcome
from slo_operator.core.objective import Objective
from slo_operator.core.status.derive import Facts, next_status

_OF_THE_CLUSTER = (ConditionType.READY, ConditionType.RECONCILING, ConditionType.STALLED)


def with_status(objective: Objective, outcome: Outcome, now: float) -> ServiceLevelObjective:
    status, _ = next_status(Status(), Facts(outcome, now, objective.spec))
    conditions = [c for c in status.conditions if c.type not in _OF_THE_CLUSTER]
    status = status.model_copy(update={"conditions": conditions, "violations": None})
    return ServiceLevelObjective(metadata=objective.metadata, spec=objective.spec, status=status)
