"""Each SLO's series, from the same status that kubectl shows.

The text is written directly. prometheus-client escapes every label of every sample anew, which takes seconds for
thousands of SLOs.
"""

import asyncio
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import orjson

from slo_operator.alerts.plan import Urgency
from slo_operator.alerts.verdict import ExportedVerdict
from slo_operator.api import names
from slo_operator.api.series import MEANINGS, URGENCY_LABEL, SLOSeries, exported_label, verdict_label
from slo_operator.api.status import Phase, Status
from slo_operator.controller.state import SLOState
from slo_operator.figures import Groups, Outcome
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.times import parse_time

Sample = tuple[SLOSeries, str, float | None]
"""The series, its further labels, and its value if it has one."""

SLOS_AT_A_TIME = 100
MOST_EXPORTED_GROUPS = 500
_PHASE_LABELS = [(phase, f',phase="{phase}"') for phase in Phase]
_URGENCY_LABELS = {urgency: f',{URGENCY_LABEL}="{urgency}"' for urgency in Urgency}
_NAMES = {series: series.encode() for series in SLOSeries}
_TRUTH = {"True": 1, "False": 0}


async def exposition(
    slos: Sequence[StoredSLO], states: Mapping[Key, SLOState], label_keys: Sequence[str] = ()
) -> list[bytes | bytearray]:
    """In pieces: at thousands of SLOs, joining them would take tens of megabytes more."""
    exported = {key: exported_label(key) for key in label_keys}
    families, now = {series: bytearray() for series in SLOSeries}, time.time()
    for index, slo in enumerate(slos):
        if index % SLOS_AT_A_TIME == 0:
            await asyncio.sleep(0)
        state = states.get(slo.key)
        state = state if state and state.uid == slo.uid else None
        status, outcome, verdict = (state.status, state.outcome, state.verdict) if state else (slo.status, None, None)
        service = str(orjson.loads(slo.spec).get("service") or "")
        identity = (
            f'{names.NAMESPACE_SERIES_LABEL}="{slo.key.namespace}",{names.NAME_SERIES_LABEL}="{slo.key.name}",'
            f'{names.SERVICE_SERIES_LABEL}="{_escaped(service)}"'
        ).encode()
        for series, labels, value in chain(_samples(status, outcome, now), _verdict(verdict) if verdict else ()):
            if value is not None:
                families[series] += b"%s{%s%s} %.15g\n" % (_NAMES[series], identity, labels.encode(), value)
        if exported:
            own = _labels({name: slo.labels[key] for key, name in exported.items() if key in slo.labels})
            families[SLOSeries.LABELS] += b"%s{%s%s} 1\n" % (_NAMES[SLOSeries.LABELS], identity, own.encode())
    return [
        piece
        for series, lines in families.items()
        if lines
        for piece in (f"# HELP {series} {MEANINGS[series]}\n# TYPE {series} gauge\n".encode(), lines)
    ]


def _samples(status: Status, outcome: Outcome | None, now: float) -> Iterator[Sample]:
    if status.phase is None:
        return
    for phase, label in _PHASE_LABELS:
        yield SLOSeries.PHASE, label, phase is status.phase
    yield SLOSeries.TARGET, "", _ratio(status.target)
    yield SLOSeries.VIOLATION_OPEN, "", status.has_open_violation
    yield SLOSeries.FROZEN, "", status.policy.frozen if status.policy else None
    valid_until = parse_time(status.valid_until) if status.valid_until else None
    is_stale = valid_until is not None and valid_until < now
    for condition in status.conditions:
        if not (is_stale and condition.type == "Compliant"):
            yield SLOSeries.CONDITION, f',type="{_escaped(condition.type)}"', _TRUTH.get(condition.status)
    yield SLOSeries.VALID_UNTIL, "", valid_until
    yield (
        SLOSeries.LAST_EVALUATION,
        "",
        parse_time(status.last_evaluation_time) if status.last_evaluation_time else None,
    )
    if not is_stale:
        yield from _figures(status)
        if outcome and outcome.figures and outcome.figures.groups:
            is_known = any(group.compliant is not None for group in status.groups or ())
            yield from _groups(outcome.figures.groups, is_known=is_known)


def _verdict(verdict: ExportedVerdict) -> Iterator[Sample]:
    for urgency, label in _URGENCY_LABELS.items():
        yield SLOSeries.VERDICT_UNTIL, label, verdict.decides_until(urgency)
    # The total and a group without values for its labels are one alert.
    rates = {
        _URGENCY_LABELS[Urgency.PAGE if alert.is_fast else Urgency.TICKET]
        + _labels({verdict_label(name): value for name, value in alert.labels if value}): alert.burn_rate
        for alert in verdict.firing
    }
    for labels, rate in rates.items():
        yield SLOSeries.VERDICT_BURN_RATE, labels, rate
    if verdict.texts:
        yield SLOSeries.INCIDENT, _labels(verdict.texts), verdict.until


def _labels(labels: Mapping[str, str]) -> str:
    return "".join(f',{name}="{_escaped(value)}"' for name, value in labels.items())


def _figures(status: Status) -> Iterator[Sample]:
    yield SLOSeries.SLI, "", _ratio(status.current_sli)
    if budget := status.error_budget:
        yield SLOSeries.BUDGET, "", _ratio(budget.remaining)
        yield SLOSeries.LOWEST_BUDGET, "", _ratio(budget.lowest)
        yield SLOSeries.HIGHEST_BUDGET, "", _ratio(budget.highest)
    yield SLOSeries.BURN_RATE, "", status.burn_rate
    yield SLOSeries.COMPLIANT, "", status.compliant
    yield SLOSeries.COVERAGE, "", _ratio(status.window.coverage if status.window else None)
    if status.events:
        yield SLOSeries.BAD_EVENTS, "", status.events.bad
        yield SLOSeries.EVENTS, "", status.events.total


def _groups(groups: Groups, *, is_known: bool) -> Iterator[Sample]:
    for group in groups.worst_first[:MOST_EXPORTED_GROUPS]:
        label = f',{names.GROUP_SERIES_LABEL}="{_escaped(group.name)}"'
        yield SLOSeries.GROUP_SLI, label, _ratio(group.budget.sli_percent)
        yield SLOSeries.GROUP_BUDGET, label, _ratio(group.budget.remaining_percent)
        yield SLOSeries.GROUP_BURN_RATE, label, group.burn_rate
        yield SLOSeries.GROUP_COMPLIANT, label, group.budget.met if is_known and not group.is_undecided else None


def _ratio(percent: float | None) -> float | None:
    return None if percent is None else percent / 100


def _escaped(text: str) -> str:
    return text.replace("\\", r"\\").replace("\n", r"\n").replace('"', r"\"")
