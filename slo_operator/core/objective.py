"""An SLO in the form that evaluation and rules work with. Compiling finds what the schema cannot."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from slo_operator.api import names
from slo_operator.api.durations import parse_duration
from slo_operator.api.objective import CALENDAR_WINDOWS, ObjectiveSpec, ServiceLevelObjective
from slo_operator.api.wire import Metadata
from slo_operator.core.budget import Target
from slo_operator.core.indicators import Indicator, compile_indicator
from slo_operator.core.indicators.base import EventIndicator
from slo_operator.core.indicators.fields import PROMQL, Dialect, Fields
from slo_operator.core.problems import InvalidSpec, Mistake
from slo_operator.core.validation.alerting import alerting_mistakes, burn_mistakes
from slo_operator.core.windows import CalendarWindow, RollingWindow, Window, find_zone

__all__ = ["Dialect", "Objective", "compile_objective"]


@dataclass(frozen=True, slots=True)
class Objective:
    metadata: Metadata
    spec: ObjectiveSpec
    target: Target
    window: Window
    zone: ZoneInfo
    indicator: Indicator
    group_by: tuple[str, ...]
    """Sorted, so that their order in the spec does not matter."""
    interval: float
    absent_after: float
    ledger_key: str | None
    """Names what is counted. None for the indicators that count no events."""

    @property
    def alert_group_by(self) -> tuple[str, ...]:
        """Without the labels that say whether an event is bad: a group of only bad events would page for ever."""
        raw = events.raw if (events := self.indicator.events) else None
        if raw and raw.counters.splits_outcomes(self.group_by):
            return tuple(label for label in self.group_by if label not in raw.counters.outcome_labels)
        return self.group_by

    @property
    def grouping_warning(self) -> Mistake | None:
        if not self.group_by or not (split := [label for label in self.group_by if label not in self.alert_group_by]):
            return None
        alerts = f"by {', '.join(self.alert_group_by)}" if self.alert_group_by else "by the total"
        cause = f"{split[0]} says whether an event is bad, so a group such as 500 can never be good"
        return Mistake(("spec", "groupBy"), f"{cause}. Alerts go {alerts}: remove it")


def compile_objective(slo: ServiceLevelObjective, dialect: Dialect = PROMQL) -> Objective:
    """Raises InvalidSpec with every mistake."""
    spec, mistakes = slo.spec, list[Mistake]()
    indicator = compile_indicator(spec, Fields(("spec",), dialect, mistakes))
    mistakes += _group_by_mistakes(spec.group_by or [])
    mistakes += alerting_mistakes(spec.alerting)
    mistakes += burn_mistakes(spec, counts_events=indicator.events is not None)
    zone = ZoneInfo("UTC")
    try:
        zone = find_zone(spec.time_zone)
    except ValueError as error:
        mistakes.append(Mistake(("spec", "timeZone"), str(error)))
    if mistakes:
        raise InvalidSpec(mistakes)
    group_by = tuple(sorted(set(spec.group_by or ())))
    is_calendar = spec.window in CALENDAR_WINDOWS
    return Objective(
        metadata=slo.metadata,
        spec=spec,
        target=Target.of(spec.target),
        window=CalendarWindow(spec.window, zone) if is_calendar else RollingWindow(int(parse_duration(spec.window))),
        zone=zone,
        indicator=indicator,
        group_by=group_by,
        interval=parse_duration(spec.evaluation_interval),
        absent_after=parse_duration(spec.absent_after),
        ledger_key=ledger_key(indicator.events, group_by, spec.datasource) if indicator.events else None,
    )


def ledger_key(indicator: EventIndicator, group_by: tuple[str, ...], datasource: str) -> str:
    """Stored ledgers are found by this hash, so what goes into it must never change."""
    counted = json.dumps([list(indicator.identity), list(group_by), datasource], separators=(",", ":"))
    return hashlib.sha256(counted.encode()).hexdigest()[:12]


def _group_by_mistakes(labels: list[str]) -> list[Mistake]:
    return [
        Mistake(("spec", "groupBy", index), f"{label} is reserved: group by another label")
        for index, label in enumerate(labels)
        if label in (names.NAME_SERIES_LABEL, "le", "alertname")
        or label.startswith(("__", "slo_"))
        # Prometheus 2 takes these for keywords even in a list of labels.
        or label.lower() in ("without", "inf", "nan")
    ]
