"""MaintenanceWindows: which SLOs they select, and the time that they cover. The time outside spec.hours is one too."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import ValidationError

from slo_operator.agreement import Hours, Match, match_of
from slo_operator.api.labels import selects
from slo_operator.api.maintenance import LabelSelector, MaintenanceSpec, MaintenanceStatus, MaintenanceWindow
from slo_operator.api.wire import Metadata
from slo_operator.kube.objects import Key, Raw, version_of
from slo_operator.kube.statuses import status_in
from slo_operator.mistakes import mistakes_in
from slo_operator.objective import Objective
from slo_operator.problems import InvalidSpec, Mistake
from slo_operator.times import ALL_TIME, DAY, Span, merge, parse_duration, parse_time, round_down
from slo_operator.windows import find_zone

OFF_HOURS = "outside the hours"
"""The name of that maintenance. No MaintenanceWindow can have it."""


@dataclass(frozen=True)
class Exclusion:
    """One stretch of maintenance."""

    span: Span
    name: str
    reason: str
    groups: Match = ()
    """If there are any, it covers only those, and its time still counts."""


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

    def spans(self, during: Span, first: int) -> list[Span]:
        """Of the occurrences that begin at `first` or later."""
        days = range(round_down(during.start - self.seconds, DAY), during.end, DAY)
        starts = (start for day in days for start in self.starts_on(day) if start >= first)
        return merge(Span(start, start + self.seconds).within(during) for start in starts)


@dataclass(frozen=True)
class Maintenance:
    namespace: str
    name: str
    reason: str
    selector: LabelSelector
    bounds: Span
    schedule: Schedule | Hours | None
    groups: Match = ()

    def to_row(self) -> list[Any]:
        """Return all but the selector, as JSON data."""
        own = self.schedule
        schedule = [own.cron, own.seconds, own.zone.key] if isinstance(own, Schedule) else None
        return [self.name, self.reason, *self.bounds, schedule, dict(self.groups)]

    @classmethod
    def of_row(cls, namespace: str, row: Sequence[Any]) -> Maintenance:
        name, reason, start, end, recurs, groups = row
        if recurs and (fault := _cron_fault(recurs[0])):
            raise ValueError(fault)
        schedule = Schedule(recurs[0], int(recurs[1]), find_zone(recurs[2])) if recurs else None
        bounds = Span(int(start), int(end))
        return cls(namespace, str(name), str(reason), LabelSelector(), bounds, schedule, match_of(dict(groups)))

    def selects(self, namespace: str, labels: Mapping[str, str]) -> bool:
        return namespace == self.namespace and selects(self.selector, labels)

    def spans(self, during: Span) -> list[Span]:
        during = during.within(self.bounds)
        if self.schedule is None or not during.seconds:
            return merge([during])
        if isinstance(self.schedule, Hours):
            return self.schedule.outside(during)
        return self.schedule.spans(during, self.bounds.start)

    def fits(self, group_by: Collection[str]) -> bool:
        """One that names groups applies only to an SLO that has such groups."""
        return all(label in group_by for label, _ in self.groups)


def in_force(windows: Iterable[Maintenance], group_by: Collection[str], hours: Hours | None) -> list[Maintenance]:
    """Return all that takes time out of an SLO: those of the windows that select it and fit it, and its hours."""
    found = [window for window in windows if window.fits(group_by)]
    return [*found, Maintenance("", OFF_HOURS, "", LabelSelector(), ALL_TIME, hours)] if hours else found


def selecting(windows: Iterable[Maintenance], objective: Objective) -> list[Maintenance]:
    return [window for window in windows if window.selects(objective.metadata.namespace, objective.metadata.labels)]


def maintenance_of(objective: Objective, windows: Iterable[Maintenance]) -> list[Maintenance]:
    """`windows` are those that select it."""
    return in_force(windows, objective.group_by, objective.agreement.hours)


def exclusions(maintenance: Iterable[Maintenance], during: Span) -> tuple[Exclusion, ...]:
    return in_order(Exclusion(span, w.name, w.reason, w.groups) for w in maintenance for span in w.spans(during))


def in_order(found: Iterable[Exclusion]) -> tuple[Exclusion, ...]:
    return tuple(sorted(found, key=lambda exclusion: (exclusion.span, exclusion.name)))


def spans_of(found: Iterable[Exclusion]) -> tuple[Span, ...]:
    """Return the time that is taken out for all groups."""
    return tuple(merge(exclusion.span for exclusion in found if not exclusion.groups))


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
    bounds = Span(int(parse_time(spec.start)), int(parse_time(spec.end)) if spec.end else ALL_TIME.end)
    metadata, groups = window.metadata, match_of(spec.groups or {})
    return Maintenance(metadata.namespace, metadata.name, spec.reason or "", spec.selector, bounds, schedule, groups)


def _cron_fault(cron: str) -> str | None:
    if len(cron.split()) != 5:
        return "wrong number of fields"
    try:
        CronSim(cron, datetime.fromtimestamp(0, ZoneInfo("UTC")))
    except (CronSimError, ValueError) as error:
        return str(error).lower()
    return None


@dataclass(frozen=True, slots=True)
class StoredMaintenance:
    uid: str
    version: int
    generation: int
    compiled: Maintenance | InvalidSpec
    status: MaintenanceStatus = field(default_factory=MaintenanceStatus)

    @classmethod
    def of(cls, raw: Raw) -> StoredMaintenance:
        key = Key.of(raw)
        compiled: Maintenance | InvalidSpec
        try:
            metadata = Metadata(name=key.name, namespace=key.namespace)
            spec = MaintenanceSpec.model_validate(raw.get("spec"))
            compiled = compile_maintenance(MaintenanceWindow(metadata=metadata, spec=spec))
        except ValidationError as error:
            compiled = InvalidSpec(mistakes_in(error, MaintenanceSpec, ("spec",)))
        except InvalidSpec as error:
            compiled = error
        status = status_in(raw, MaintenanceStatus)
        return cls(raw["metadata"]["uid"], version_of(raw), raw["metadata"]["generation"], compiled, status)
