"""MaintenanceWindows: which SLOs they select, and the time that they cover."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from slo_operator.api.durations import DAY, parse_duration
from slo_operator.api.labels import selects
from slo_operator.api.maintenance import LabelSelector, MaintenanceWindow
from slo_operator.api.wire import parse_time
from slo_operator.problems import InvalidSpec, Mistake
from slo_operator.spans import Span, merge, round_down
from slo_operator.windows import find_zone

_FOREVER = 2**40


@dataclass(frozen=True)
class Exclusion:
    """One stretch of maintenance."""

    span: Span
    name: str
    reason: str


@dataclass(frozen=True)
class Schedule:
    cron: str
    seconds: int
    zone: ZoneInfo
    _starts: dict[int, list[int]] = field(default_factory=dict, compare=False, repr=False)

    def starts_on(self, day: int) -> list[int]:
        """The occurrences that begin in the 24 hours from `day`."""
        if day not in self._starts:
            starts = self._starts[day] = []
            for moment in CronSim(self.cron, datetime.fromtimestamp(day - 1, self.zone)):
                if moment.timestamp() >= day + DAY:
                    break
                starts.append(int(moment.timestamp()))
        return self._starts[day]


@dataclass(frozen=True)
class Maintenance:
    namespace: str
    name: str
    reason: str
    selector: LabelSelector
    bounds: Span
    schedule: Schedule | None

    def selects(self, namespace: str, labels: Mapping[str, str]) -> bool:
        return namespace == self.namespace and selects(self.selector, labels)

    def spans(self, during: Span) -> list[Span]:
        during = during.within(self.bounds)
        if self.schedule is None or not during.seconds:
            return merge([during])
        length = self.schedule.seconds
        days = range(round_down(during.start - length, DAY), during.end, DAY)
        starts = (start for day in days for start in self.schedule.starts_on(day) if start >= self.bounds.start)
        return merge(Span(start, start + length).within(during) for start in starts)


def exclusions(maintenance: Iterable[Maintenance], during: Span) -> list[Exclusion]:
    found = (Exclusion(span, window.name, window.reason) for window in maintenance for span in window.spans(during))
    return sorted(found, key=lambda exclusion: (exclusion.span, exclusion.name))


def compile_maintenance(window: MaintenanceWindow) -> Maintenance:
    """Raises InvalidSpec for what the schema cannot check."""
    spec, mistakes, zone = window.spec, [], ZoneInfo("UTC")
    try:
        zone = find_zone(spec.time_zone)
    except ValueError as error:
        mistakes.append(Mistake(("spec", "timeZone"), str(error)))
    schedule = None
    if spec.schedule and spec.duration:
        schedule = Schedule(spec.schedule, int(parse_duration(spec.duration)), zone)
        if fault := _cron_fault(spec.schedule):
            mistakes.append(Mistake(("spec", "schedule"), f'{fault}: write five cron fields, such as "0 2 * * SUN"'))
    if mistakes:
        raise InvalidSpec(mistakes)
    bounds = Span(int(parse_time(spec.start)), int(parse_time(spec.end)) if spec.end else _FOREVER)
    metadata = window.metadata
    return Maintenance(metadata.namespace, metadata.name, spec.reason or "", spec.selector, bounds, schedule)


def _cron_fault(cron: str) -> str | None:
    if len(cron.split()) != 5:
        return "wrong number of fields"
    try:
        CronSim(cron, datetime.fromtimestamp(0, ZoneInfo("UTC")))
    except (CronSimError, ValueError) as error:
        return str(error).lower()
    return None
