"""What an SLO's terms were when, the late data that changed a closed period, and its incidents' causes.

The log is stored as a page of its own, under the key `terms`, so that every kind of SLO has one. Logs merge by union.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from slo_operator.agreement import FIELDS, Agreement
from slo_operator.api.objective import ObjectiveSpec, ServiceLevelObjective
from slo_operator.api.status import Incident
from slo_operator.api.wire import Metadata
from slo_operator.budget import Tally, Target
from slo_operator.counting.bucket import Group
from slo_operator.kube.objects import Key, Raw
from slo_operator.maintenance import Maintenance
from slo_operator.objective import Objective, compile_objective
from slo_operator.problems import InvalidSpec
from slo_operator.promql.template import Dialect
from slo_operator.times import Span, format_time, parse_time

TERMS_KEY = "terms"
DELETED = "deleted"
MAX_VERSIONS, MAX_LATE_DATA, MAX_INCIDENTS = 500, 200, 200
# So many groups' earlier counts are kept, of so many of the newest notes. The log is one page.
MOST_LATE_GROUPS, _LATE_DATA_WITH_GROUPS = 200, 30
_TERMS = ("target", "indicator", "metricQuery", "window", "timeZone", "groupBy", "datasource", *FIELDS)


class TermsChange(NamedTuple):
    at: int
    field: str
    before: object
    after: object


class Version(NamedTuple):
    """An SLO as it was from some time on."""

    at: int
    spec: Raw
    labels: Mapping[str, str]
    maintenance: Sequence[Sequence[Any]]
    """The MaintenanceWindows that selected it, for reports that have no cluster to ask."""
    counted: str | None
    """The key of what it counted, without the datasource's matchers."""
    matchers: str
    is_deleted: bool = False

    @classmethod
    def of(cls, objective: Objective, maintenance: Iterable[Maintenance], matchers: str, now: int) -> Version:
        rows = sorted((window.to_row() for window in maintenance), key=lambda row: row[0])
        return cls(now, objective.spec.to_wire(), objective.metadata.labels, rows, objective.counted_key, matchers)

    @property
    def terms(self) -> dict[str, object]:
        own = {name: self.spec.get(name) for name in _TERMS} | {"target": Target.of(self.spec["target"]).percent}
        return {DELETED: self.is_deleted, **own, "matchers": self.matchers}


class LateData(NamedTuple):
    """Counts of a closed period changed."""

    at: int
    reason: str
    ledger_key: str
    period: Span
    hours: Span
    before: Tally = Tally()
    covered_before: int = 0
    groups_before: tuple[tuple[Group, Tally], ...] | None = None
    """Of the groups that changed. None if those are not known."""


@dataclass(frozen=True, slots=True)
class TermsLog:
    versions: tuple[Version, ...] = ()
    """The oldest first, as are the others."""
    late_data: tuple[LateData, ...] = ()
    incidents: tuple[Incident, ...] = ()

    @property
    def is_deleted(self) -> bool:
        return bool(self.versions) and self.versions[-1].is_deleted

    def merged(self, other: TermsLog) -> TermsLog:
        """Keep the versions that changed a term, and the newest. Late data that was noted twice counts once."""
        every = sorted((*self.versions, *other.versions), key=lambda version: (version.at, repr(version)))
        kept = [*every[:1], *(version for before, version in pairwise(every) if before.terms != version.terms)]
        if every and every[-1][1:] != kept[-1][1:]:
            kept.append(every[-1])
        notes = sorted((*self.late_data, *other.late_data), key=lambda one: (one[:7], one.groups_before is None))
        firsts = {(one.ledger_key, one.period, one.before, one.covered_before): one for one in reversed(notes)}
        late = sorted(firsts.values(), key=lambda one: one[:7])[-MAX_LATE_DATA:]
        late[:-_LATE_DATA_WITH_GROUPS] = (one._replace(groups_before=None) for one in late[:-_LATE_DATA_WITH_GROUPS])
        fullest = sorted((*self.incidents, *other.incidents), key=lambda one: (one.until or "", one.model_dump_json()))
        incidents = sorted({one.since: one for one in fullest}.values(), key=lambda one: one.since)
        return TermsLog(tuple(kept[-MAX_VERSIONS:]), tuple(late), tuple(incidents[-MAX_INCIDENTS:]))

    def with_incidents(self, incidents: Sequence[Incident]) -> TermsLog:
        """Return itself if they are on record."""
        more = self.merged(TermsLog(incidents=tuple(incidents))) if incidents else self
        return self if more.incidents == self.incidents else more

    def with_version(self, version: Version) -> TermsLog:
        """Return itself if the version says nothing new."""
        if self.versions and self.versions[-1][1:] == version[1:]:
            return self
        # A new leader's clock may be behind.
        at = max(version.at, self.versions[-1].at + 1) if self.versions else version.at
        return self.merged(TermsLog((version._replace(at=at),)))

    def at(self, time: int) -> Version | None:
        """Return the version in force. The first one stands for the time before it too."""
        return next(
            (one for one in reversed(self.versions) if one.at <= time), self.versions[0] if self.versions else None
        )

    def changes(self, during: Span) -> list[TermsChange]:
        return [
            TermsChange(version.at, name, before.terms[name], value)
            for before, version in pairwise(self.versions)
            if during.start < version.at <= during.end
            for name, value in version.terms.items()
            if value != before.terms[name]
        ]

    def ledger_key(self, counted: str | None, matchers: str | None = None) -> str | None:
        """Other matchers than those that a ledger began with give other counts, and so another ledger.

        Without `matchers`, the last ones on record are meant.
        """
        used = [version.matchers for version in self.versions if version.counted == counted]
        if counted is None or not used or (now := used[-1] if matchers is None else matchers) == used[0]:
            return counted
        return hashlib.sha256(f"{counted} {now}".encode()).hexdigest()[: len(counted)]

    def objective(self, version: Version, slo: Key, dialect: Dialect) -> Objective | None:
        """Return None for a spec that this release does not take."""
        metadata = Metadata(name=slo.name, namespace=slo.namespace, labels=dict(version.labels))
        try:
            spec = ObjectiveSpec.model_validate(version.spec)
            objective = compile_objective(ServiceLevelObjective(metadata=metadata, spec=spec), dialect)
        except (ValidationError, InvalidSpec):
            return None
        return replace(objective, ledger_key=self.ledger_key(version.counted, version.matchers))

    def to_rows(self) -> list[Any]:
        late = [
            [at, reason, key, *period, *hours, *before, covered, groups and [[group, *own] for group, own in groups]]
            for at, reason, key, period, hours, before, covered, groups in self.late_data
        ]
        return [list(map(list, self.versions)), late, [incident.to_wire() for incident in self.incidents]]

    @classmethod
    def of_rows(cls, versions: list[Any], late: list[Any], incidents: list[Any]) -> TermsLog:
        """Raises ValueError, TypeError, LookupError or ArithmeticError for rows that are no log."""
        log = cls(
            tuple(Version(int(at), dict(spec), dict(labels), *rest) for at, spec, labels, *rest in versions),
            tuple(_late_data_of(*row) for row in late),
            tuple(map(Incident.model_validate, incidents)),
        )
        for incident in log.incidents:
            parse_time(incident.since), parse_time(incident.until or incident.since)
        for version in log.versions:
            if not 0 < Target.of(version.spec["target"]).ratio < 1:
                raise ValueError("no target")
            for row in version.maintenance:
                Maintenance.of_row("", row)
        return log


NO_TERMS = TermsLog()


def _late_data_of(at: int, reason: str, key: str, *rest: Any) -> LateData:
    *n, rows = rest
    groups = None if rows is None else tuple((tuple(group), Tally(*map(float, own))) for group, *own in rows)
    before = Tally(*map(float, n[4:6]))
    return LateData(int(at), str(reason), key, Span(*n[:2]), Span(*n[2:4]), before, int(n[6]), groups)


def describe_late(late: LateData) -> str:
    start, end = map(format_time, late.hours)
    return f"{late.reason} for {start} to {end} changed a closed period. Its report has the figure before."


def describe_change(change: TermsChange) -> str:
    if change.field == DELETED:
        return "The SLO was deleted" if change.after else "The SLO was created again"
    if change.field == "target":
        return f"The target changed from {change.before:g}% to {change.after:g}%"
    if change.field == "groups":
        return "The terms of the groups changed"
    if change.field in FIELDS:
        specs = ({change.field: value} if value else {} for value in (change.before, change.after))
        before, after = (Agreement.of(spec, ZoneInfo("UTC")).in_words(change.field) for spec in specs)
        return f'The {change.field} changed from "{before}" to "{after}"'
    if change.field in ("window", "timeZone"):
        return f"The {change.field.replace('Zone', ' zone')} changed from {change.before} to {change.after}"
    return (
        "The indicator changed"
        if change.field in ("indicator", "metricQuery")
        else f"The indicator's {change.field} changed"
    )
