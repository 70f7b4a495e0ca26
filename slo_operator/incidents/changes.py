"""Finds the rollouts that may have begun an incident.

A cluster deploys something every few minutes, so being close in time is not enough. A rollout must be of a workload
that has the bad events, and must not come after their start, as a rollback does. Where the old and the new version
served side by side, their error ratios decide.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from slo_operator.api.status import MAX_CHANGES, IncidentChange
from slo_operator.backend import Backend, steps_in
from slo_operator.budget import Tally
from slo_operator.incidents.cause_search import tallies_by
from slo_operator.incidents.rollouts import Rollout, VersionReader, Versions, Workload
from slo_operator.incidents.timing import event_sampler
from slo_operator.incidents.workloads import LABELS, POD_LABELS, VERSION_LABELS, first_of, namespaces_of, owners_of
from slo_operator.indicators.terms import sum_by
from slo_operator.objective import Objective
from slo_operator.promql import Matcher
from slo_operator.times import HOUR, MINUTE, Span, format_duration, format_time

LOOK_BACK = HOUR
# By time alone, a rollout fits if the incident began this soon after it: the more often a workload is deployed, the
# sooner. Chance may put one there in this share of all incidents.
SHORTEST_DELAY, LONGEST_DELAY, CHANCE = 5 * MINUTE, 10 * MINUTE, 0.04
USUAL_DEPLOYS_IN = 12 * HOUR
# A rollout may be scraped this much later than its first errors.
LEEWAY = MINUTE
FIRST_MINUTES = 10 * MINUTE
SMALLEST_SHARE, FEWEST_BAD = 0.1, 5
MOST_NAMES, LONGEST_TEXT = 50, 253
Rows = Sequence[tuple[Mapping[str, str], Tally]]
"""The SLO's series by the labels that name a workload, with their events in the incident's first minutes."""


@dataclass(frozen=True)
class ChangeSearch:
    backend: Backend
    objective: Objective
    shortest_range: int
    """One that holds several scrapes."""

    async def changes(self, incident: Span, now: int) -> list[IncidentChange]:
        """Return the likeliest first. Raises a Problem."""
        start, service = incident.start, self.objective.spec.service
        end = min(now, max(start + self.shortest_range, min(incident.end, start + FIRST_MINUTES)))
        rows = await self._rows(Span(min(start, end - self.shortest_range), end))
        # A ReplicaSet that the backend knows may show that the last two parts of a pod's name are not its owner's.
        names = {name for own in _failing(rows, ()) for name in (own, own.rpartition("-")[0])} | {service or ""}
        if not (names := names - {""}):
            return []
        start = await self._start_in_earnest(Span(start, end))
        # The last step may lie ahead, so that it sees the newest samples.
        times = steps_in(Span(start - LOOK_BACK, min(now + self._step - 1, start + LEEWAY)), self._step)
        reader = VersionReader(self.backend, self._scope(rows), times)
        jobs = sorted({labels["job"] for labels, _ in rows if "job" in labels})[:MOST_NAMES]
        has_versions = any(first_of(labels, (*POD_LABELS, *VERSION_LABELS)) for labels, _ in rows)
        versions = await reader.read(names, jobs, self.objective.indicator.selectors[:1] if has_versions else ())

        failing = _failing(rows, versions.replica_set_names)
        if service:
            failing.setdefault(service, set())
        workloads = [Workload(own, name) for name, seen in failing.items() for own in self._homes(name, seen, versions)]
        rollouts = [rollout for workload in workloads for rollout in versions.rollouts(workload)]
        return list(map(_shown, _likeliest(rollouts, rows, versions.replica_set_names, start)[:MAX_CHANGES]))

    @property
    def _step(self) -> int:
        return min(max(self.shortest_range // 8, 2), LEEWAY // 2)

    async def _start_in_earnest(self, first_minutes: Span) -> int:
        """A few stray errors can date an incident some minutes early, and so before the rollout that began it."""
        events, step = self.objective.indicator.events, self._step
        if events is None or not (times := steps_in(first_minutes, step)):
            return first_minutes.start
        sampled = await event_sampler(self.backend, events, self.shortest_range / 4)(times, self.shortest_range)
        least = SMALLEST_SHARE * max((tally.bad for tally in sampled.values()), default=0)
        risen = min((time for time, tally in sampled.items() if tally.bad >= least), default=0)
        return max(first_minutes.start, risen - step)

    async def _rows(self, span: Span) -> Rows:
        indicator, labels = self.objective.indicator, (*LABELS, "cluster")
        if (events := indicator.events) and (counts := events.counts_by_series(span.seconds)):
            total, part = [await self.backend.instant(sum_by(labels, q), span.end) for q in (counts.total, counts.part)]
            tallies = tallies_by(labels, total, part, part_is_good=events.part_is_good)
            return [(dict(own), tally) for own, tally in tallies.items()]
        seen = (f"count_over_time({selector}[{format_duration(span.seconds)}])" for selector in indicator.selectors)
        answers = [await self.backend.instant(sum_by(labels, query), span.end) for query in seen]
        return [(series.labels, Tally()) for answer in answers for series in answer]

    def _scope(self, rows: Rows) -> tuple[Matcher, ...]:
        """Behind Thanos, other clusters have workloads of the same names."""
        clusters = {labels.get("cluster", "") for labels, _ in rows}
        own = [Matcher("cluster", "=", cluster) for cluster in clusters if cluster and len(clusters) == 1]
        return (*self.objective.scope, *own)

    def _homes(self, name: str, of_its_series: Collection[str], versions: Versions) -> Collection[str]:
        """Return the namespaces of the workload. Where the series do not tell, it is the SLO's, or the only one."""
        known, own = versions.namespaces(name), self.objective.metadata.namespace
        if of_its_series:
            return sorted(known.intersection(of_its_series)) or sorted(of_its_series)[:1]
        return [own] if own in known else known if len(known) == 1 else [] if known else [""]


def _failing(rows: Rows, replica_sets: Container[str]) -> dict[str, set[str]]:
    """Return the names of the workloads that have a share of the bad events, with their series' namespaces."""
    bad: dict[str, float] = defaultdict(float)
    namespaces: dict[str, set[str]] = defaultdict(set)
    for labels, tally in rows:
        for name in {owner.name for owner in owners_of(labels, replica_sets)}:
            bad[name] += tally.bad
            namespaces[name] |= namespaces_of(labels)
    least = SMALLEST_SHARE * sum(tally.bad for _, tally in rows)
    worst = sorted(bad, key=lambda name: (-bad[name], name))[:MOST_NAMES]
    return {name: namespaces[name] for name in worst if bad[name] >= least}


def _likeliest(rollouts: Sequence[Rollout], rows: Rows, replica_sets: Container[str], start: int) -> list[Rollout]:
    others = sum(start - USUAL_DEPLOYS_IN < rollout.time < start - LONGEST_DELAY for rollout in rollouts)
    longest = min(max(CHANCE * USUAL_DEPLOYS_IN / (others + 0.5), SHORTEST_DELAY), LONGEST_DELAY)
    ranked: list[tuple[tuple[bool, bool, int], Rollout]] = []
    for rollout in (rollout for rollout in rollouts if rollout.time > start - LOOK_BACK):
        delay, is_guilty = start - rollout.signs[-1].time, _is_guilty(rollout, rows, replica_sets, start)
        if (delay <= longest if is_guilty is None else is_guilty) and not any(
            _undoes(rollout, earlier, start) for _, earlier in ranked
        ):
            ranked.append(((not is_guilty, rollout.time > start, abs(delay)), rollout))
    return [rollout for _, rollout in sorted(ranked, key=lambda pair: pair[0])]


def _undoes(rollout: Rollout, earlier: Rollout, start: int) -> bool:
    undone = {sign.before for sign in earlier.signs} if earlier.workload == rollout.workload else set()
    return rollout.time > start - LEEWAY and rollout.clearest.after in undone


def _is_guilty(rollout: Rollout, rows: Rows, replica_sets: Container[str], start: int) -> bool | None:
    """Whether only the new version fails. None unless both served enough events to tell."""

    def events_of(versions: Iterable[str]) -> Tally:
        wanted, own = set(versions), list[Tally]()
        for labels, tally in rows:
            owners = [owner for owner in owners_of(labels, replica_sets) if owner.name == rollout.workload.name]
            if owners and wanted & {owners[0].revision, first_of(labels, VERSION_LABELS)}:
                own.append(tally)
        return reduce(Tally.plus, own, Tally())

    old, new = events_of(sign.before for sign in rollout.signs), events_of(sign.after for sign in rollout.signs)
    if new.total <= 0:
        # New pods that never come up break a service too, but not before they were made.
        return False if old.bad >= FEWEST_BAD and rollout.time > start else None
    if_alike = new.bad / new.total * old.total
    if old.bad >= FEWEST_BAD and old.bad >= if_alike / 3:
        return False
    return True if min(new.bad, if_alike / 2) >= FEWEST_BAD and old.bad < if_alike / 5 else None


def _shown(rollout: Rollout) -> IncidentChange:
    return IncidentChange(
        time=format_time(rollout.time),
        kind=rollout.kind,
        namespace=rollout.workload.namespace or None,
        name=rollout.workload.name[:LONGEST_TEXT],
        before=rollout.clearest.before[:LONGEST_TEXT],
        after=rollout.clearest.after[:LONGEST_TEXT],
    )
