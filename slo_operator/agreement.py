"""An SLO's terms beside its target: how its groups are judged, the hours in which it holds, and what a miss costs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, get_args
from zoneinfo import ZoneInfo

from slo_operator.api.agreement import CreditSpec, Day, GroupsSpec, HoursSpec
from slo_operator.api.objective import ObjectiveSpec
from slo_operator.budget import Target
from slo_operator.problems import Mistake
from slo_operator.times import DAY, MINUTE, Span, merge

DAYS: tuple[str, ...] = get_args(Day)
FIELDS = ("groups", "credits", "hours")

Match = tuple[tuple[str, str], ...]
"""Labels with their values, in the order of their names."""


def match_of(labels: Mapping[str, str]) -> Match:
    return tuple(sorted(labels.items()))


@dataclass(frozen=True, slots=True)
class Hours:
    days: tuple[str, ...]
    start: str
    end: str
    zone: ZoneInfo

    def outside(self, during: Span) -> list[Span]:
        days = range(during.start // DAY - 2, during.end // DAY + 2)
        inside = merge(span.within(during) for day in days if (span := _hours_on(self, day)))
        edges = [during.start, *(edge for span in inside for edge in span), during.end]
        return merge(Span(*pair) for pair in zip(edges[::2], edges[1::2], strict=True))

    def __str__(self) -> str:
        is_run = len(self.days) > 2 and all(DAYS.index(a) + 1 == DAYS.index(b) for a, b in pairwise(self.days))
        days = f"{self.days[0]} to {self.days[-1]}" if is_run else ", ".join(self.days)
        return f"{'Every day' if self.days == DAYS else days}, {self.start} to {self.end}"


@lru_cache(4096)
def _hours_on(hours: Hours, days_since_1970: int) -> Span | None:
    day = date(1970, 1, 1) + timedelta(days_since_1970)
    if DAYS[day.weekday()] not in hours.days:
        return None
    last_day = day + timedelta(1) if hours.end < hours.start else day
    return Span(_first_instant(day, hours.start, hours.zone), _first_instant(last_day, hours.end, hours.zone))


def _first_instant(day: date, clock: str, zone: ZoneInfo) -> int:
    """Return when the clock first shows this time or a later one. It skips and repeats some when it changes."""
    wanted = datetime.combine(day, time()) + timedelta(hours=int(clock[:2]), minutes=int(clock[3:]))
    instant = int(min(wanted.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1)))
    while datetime.fromtimestamp(instant, zone).replace(tzinfo=None) < wanted:
        instant += MINUTE
    return instant


class Credit(NamedTuple):
    below: Target
    percent: float

    def __str__(self) -> str:
        return f"{self.percent:g}% below {self.below}"


@dataclass(frozen=True)
class Agreement:
    judges_each: bool = False
    targets: tuple[tuple[Match, Target], ...] = ()
    credits: tuple[Credit, ...] = ()
    """The highest SLI first."""
    hours: Hours | None = None

    @classmethod
    def of(cls, spec: Mapping[str, Any], zone: ZoneInfo) -> Agreement:
        """Read a spec as it is on the wire. Raises ValueError."""
        if not spec.keys() & FIELDS:
            return NO_AGREEMENT
        groups, hours = GroupsSpec.model_validate(spec.get("groups", {})), None
        if "hours" in spec:
            own = HoursSpec.model_validate(spec["hours"])
            hours = Hours(tuple(day for day in DAYS if day in (own.days or DAYS)), own.start, own.end, zone)
        credits = sorted(
            map(CreditSpec.model_validate, spec.get("credits", ())), key=lambda c: -Target.of(c.below).ratio
        )
        return cls(
            groups.judge == "Each",
            tuple((match_of(one.match), Target.of(one.target)) for one in groups.targets or ()),
            tuple(Credit(Target.of(one.below), one.percent) for one in credits),
            hours,
        )

    def to_wire(self) -> dict[str, Any]:
        targets = [{"match": dict(match), "target": float(target.ratio)} for match, target in self.targets]
        wire: dict[str, Any] = {
            "groups": {"judge": "Each" if self.judges_each else "Total", "targets": targets},
            "credits": [{"below": one.below.percent, "percent": one.percent} for one in self.credits],
        }
        if hours := self.hours:
            wire["hours"] = {"days": list(hours.days), "from": hours.start, "to": hours.end}
        return wire

    def in_words(self, field: str) -> str:
        """Return its `hours` or its `credits`."""
        if field == "hours":
            return str(self.hours or "At all times")
        return "; ".join(map(str, self.credits)) or "None"

    def target_of(self, labels: Mapping[str, str]) -> Target | None:
        """Return that of the first entry that matches."""
        keys = (tuple((name, labels.get(name)) for name in names) for names in self._matched_names)
        found = [self._places[key] for key in keys if key in self._places]
        return self.targets[min(found)][1] if found else None

    def credit(self, error_ratio: Decimal | float) -> float:
        return max((one.percent for one in self.credits if error_ratio > one.below.allowed), default=0)

    @cached_property
    def _places(self) -> dict[tuple[tuple[str, str | None], ...], int]:
        """An index, since thousands of groups may meet hundreds of entries."""
        return {match: place for place, (match, _) in reversed(list(enumerate(self.targets)))}

    @cached_property
    def _matched_names(self) -> set[tuple[str, ...]]:
        return {tuple(name for name, _ in match) for match, _ in self.targets}


NO_AGREEMENT = Agreement()


def agreement_mistakes(spec: ObjectiveSpec) -> Iterator[Mistake]:
    seen = set[Match]()
    for index, one in enumerate((spec.groups and spec.groups.targets) or ()):
        path = ("spec", "groups", "targets", index, "match")
        for label in (label for label in one.match if label not in (spec.group_by or ())):
            yield Mistake(
                (*path, label), f"is not in groupBy, so it matches no group: use {' or '.join(spec.group_by or ())}"
            )
        if match_of(one.match) in seen:
            yield Mistake(path, "is that of an earlier entry, which wins: remove one of the two")
        seen.add(match_of(one.match))
    for index, credit in enumerate(spec.credits or ()):
        if credit.below == 1:
            yield Mistake(("spec", "credits", index, "below"), "1 may be a ratio or a percentage: write 100 or 0.01")
    if spec.credits and spec.metric_query:
        yield Mistake(("spec", "credits"), "metricQuery keeps no record, so it has no statements: use an indicator")
