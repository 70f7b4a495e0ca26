"""The recent burn, as the status shows it."""

from __future__ import annotations

from slo_operator.api.status import Incident, IncidentCause
from slo_operator.api.wire import format_time
from slo_operator.core.figures import Outcome, group_name

FAST_BURN, SLOW_BURN, NOT_BURNING = "FastBurn", "SlowBurn", "NotBurning"


def burn_verdict(outcome: Outcome, *, is_known: bool) -> tuple[bool | None, str, str]:
    """Whether it burns, with a reason and a message. Series that have stopped are no sign of calm."""
    figures = outcome.figures
    if figures and figures.burn is None:
        return None, "NoRanges", "A metricQuery without {{window}} has no burn rate."
    if not (figures and is_known) or (outcome.is_blind and not outcome.burning):
        return None, "NoFigures", "There are no current figures."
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
