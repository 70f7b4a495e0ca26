"""Finds Kafka consumer groups and CronJobs. They answer no requests, so their SLOs count the time they are late."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from cronsim import CronSim, CronSimError

from slo_operator.backend import Backend, Series
from slo_operator.problems import Problem
from slo_operator.promql import Matcher, Selector
from slo_operator.promql.tree import label_list
from slo_operator.suggest.candidates import Candidate, Slices, is_owner_label, owner_of
from slo_operator.suggest.conventions import Convention, CountedAt
from slo_operator.suggest.metrics import PLUMBING, RequestMetric, Skipped
from slo_operator.suggest.services import ServiceName, is_plumbing
from slo_operator.suggest.suggestion import FAST_SHARE
from slo_operator.times import DAY, HOUR, MINUTE, Span, format_duration, round_up

Pairs = tuple[tuple[str, str], ...]
"""The labels that name one consumer group or CronJob."""


class LagMetric(NamedTuple):
    exporter: str
    group_label: str
    is_time: bool = False


# The best first: a time means more than a number of messages.
LAG_METRICS = {
    "kafka_consumergroup_group_max_lag_seconds": LagMetric("Kafka Lag Exporter", "group", is_time=True),
    "kafka_consumergroup_lag": LagMetric("kafka_exporter", "consumergroup"),
    "kminion_kafka_consumer_group_topic_lag": LagMetric("KMinion", "group_id"),
}
CRONJOB_INFO, LAST_SUCCESS = "kube_cronjob_info", "kube_cronjob_status_last_successful_time"
WORKER_METRICS = (*LAG_METRICS, CRONJOB_INFO)

_NAMESPACE_LABELS = ("exported_namespace", "namespace")
_KAFKA_CLUSTER_LABELS = ("cluster_name", "strimzi_io_cluster")
_NO_SERVICE = re.compile(r"_.*|(console-consumer|KMOffsetCache|kminion-end-to-end|amazon\.msk\.canary).*")
_LAG_SECONDS = (MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 6 * HOUR)
_LAG_MESSAGES = tuple(digit * 10**power for power in range(2, 10) for digit in (1, 2, 5))
_MACROS = {
    "@hourly": "0 * * * *",
    **dict.fromkeys(("@daily", "@midnight"), "0 0 * * *"),
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    **dict.fromkeys(("@yearly", "@annually"), "0 0 1 1 *"),
}
# A week of runs every minute, after which a schedule of weekdays repeats.
_MOST_RUNS = 11_000


def longest_wait(schedule: str, now: int) -> int | None:
    """Return the most seconds between two runs, or None if the schedule cannot be read."""
    cron = re.sub(r"^(CRON_)?TZ=\S+\s+", "", schedule.strip()).replace("?", "*")
    try:
        runs = CronSim(_MACROS.get(cron, cron), datetime.fromtimestamp(now, UTC))
    except (CronSimError, ValueError):
        return None
    times = takewhile(lambda time: time < now + 800 * DAY, (int(run.timestamp()) for run in islice(runs, _MOST_RUNS)))
    return max((later - earlier for earlier, later in pairwise(times)), default=None)


def allowed_age(wait: int) -> int:
    """Runs differ in length, and a frequent job may fail once."""
    return round_up(wait + max(wait // 12, min(wait, HOUR), 5 * MINUTE), MINUTE)


@dataclass(frozen=True)
class WorkerFinder:
    backend: Backend
    window: Span
    match: Sequence[Matcher]
    implied: Sequence[Matcher]
    labels: Collection[str]
    """All that the backend has."""

    async def find(self, metrics: Sequence[str]) -> list[Candidate | Skipped]:
        found: list[Candidate | Skipped] = []
        for name in metrics:
            try:
                found += await (self._cronjobs() if name == CRONJOB_INFO else self._consumers(name, found))
            except Problem as problem:
                found.append(Skipped(name, str(problem), is_failure=True))
        return found

    async def _consumers(self, name: str, earlier: Sequence[Candidate | Skipped]) -> list[Candidate | Skipped]:
        metric = LAG_METRICS[name]
        naming = self._existing(*_NAMESPACE_LABELS, *_KAFKA_CLUSTER_LABELS, metric.group_label)
        live = await self._live(name, naming)
        step = max(MINUTE, round_up(self.window.seconds / 2000, MINUTE))
        lags = f"(max by {label_list(naming)} ({self._selector(name)}) > -Inf)[{self.window.seconds}s:{step}s]"
        usual = await self._values(f"quantile_over_time({FAST_SHARE}, {lags})", naming)
        falls = await self._values(f"resets({lags})", naming)
        known = {each.service.name: each.metric.name for each in earlier if isinstance(each, Candidate)}
        # A label that is the same on all of an exporter's series is the exporter's own.
        exporters_owner = owner_of(series.labels for own in live.values() for series in own)
        limits, found = _LAG_SECONDS if metric.is_time else _LAG_MESSAGES, list[Candidate | Skipped]()
        for pairs in sorted({*live, *usual}):
            service = _service(pairs, metric.group_label)
            limit = next((limit for limit in limits if usual.get(pairs, 0) <= limit), None)
            reasons = {
                "no consumer group of a service": not service.name or _NO_SERVICE.fullmatch(service.name),
                "its series have stopped": pairs not in live,
                f"its lag is counted once, in {known.get(service.name)}": service.name in known,
                "it does not catch up": limit is None or (limit > limits[0] and not falls.get(pairs)),
            }
            if (reason := next((reason for reason, holds in reasons.items() if holds), None)) or limit is None:
                found.append(Skipped(f"{service} in {name}", str(reason)))
                continue
            selector, owner = self._of(name, pairs), owner_of(series.labels for series in live[pairs])
            behind = format_duration(limit) if metric.is_time else f"{limit:,} messages"
            slices = Slices(
                "lag", f"The consumers are at most {behind} behind.", f"max({selector}) <= bool {limit}", "1m"
            )
            found.append(
                _candidate(metric.exporter, service, selector, slices, None if owner == exporters_owner else owner)
            )
        return found

    async def _cronjobs(self) -> list[Candidate | Skipped]:
        naming = self._existing(*_NAMESPACE_LABELS, "cronjob")
        jobs, succeeded = await self._live(CRONJOB_INFO, naming, "schedule"), await self._live(LAST_SUCCESS, naming)
        suspended = await self._live("kube_cronjob_spec_suspend", naming)
        labelled = await self._live("kube_cronjob_labels", naming)

        def one(pairs: Pairs) -> Candidate | Skipped:
            service, schedule = _service(pairs, "cronjob"), jobs[pairs][-1].labels.get("schedule", "")
            name = f"the CronJob {service}"
            if is_plumbing(service):
                return Skipped(name, PLUMBING)
            if any(series.value for series in suspended.get(pairs, ())):
                return Skipped(name, "it is suspended")
            if pairs not in succeeded:
                return Skipped(name, f"{LAST_SUCCESS} shows no success of it")
            if (wait := longest_wait(schedule, self.window.end)) is None:
                return Skipped(name, "its schedule cannot be read")
            if (age := allowed_age(wait)) > self.window.seconds:
                return Skipped(name, "it runs too seldom for the window")
            selector, promise = (
                self._of(LAST_SUCCESS, pairs),
                f"A run has succeeded in the last {format_duration(age)}.",
            )
            slices = Slices("freshness", promise, f"time() - max({selector}) < bool {age}", "5m")
            # Only these are the CronJob's own labels. The others are those of kube-state-metrics.
            own = ({k: v for k, v in each.labels.items() if k.startswith("label_")} for each in labelled.get(pairs, ()))
            return _candidate("kube-state-metrics", service, selector, slices, owner_of(own))

        return [one(pairs) for pairs in sorted(jobs)]

    def _existing(self, *labels: str) -> tuple[str, ...]:
        return tuple(label for label in labels if label in self.labels)

    def _selector(self, name: str) -> Selector:
        return Selector(name, (*self.match, *self.implied))

    def _of(self, name: str, pairs: Pairs) -> Selector:
        return Selector(name, tuple(Matcher(label, "=", value) for label, value in pairs)).where(*self.match)

    async def _live(self, name: str, naming: Sequence[str], *more: str) -> dict[Pairs, list[Series]]:
        by = label_list((*naming, *more, *sorted(filter(is_owner_label, self.labels))))
        found = defaultdict(list)
        for series in await self.backend.instant(
            f"max by {by} (last_over_time({self._selector(name)}[10m]))", self.window.end
        ):
            found[_pairs(series.labels, naming)].append(series)
        return found

    async def _values(self, query: str, naming: Sequence[str]) -> dict[Pairs, float]:
        return {_pairs(s.labels, naming): s.value for s in await self.backend.instant(query, self.window.end)}


def _pairs(labels: Mapping[str, str], naming: Sequence[str]) -> Pairs:
    """An exported namespace stands in place of the exporter's."""
    own = [label for label in naming if label != "namespace" or "exported_namespace" not in labels]
    return tuple((label, labels[label]) for label in own if label in labels)


def _service(pairs: Pairs, label: str) -> ServiceName:
    labels = dict(pairs)
    return ServiceName(next((labels[own] for own in _NAMESPACE_LABELS if own in labels), ""), labels.get(label, ""))


def _candidate(
    reporter: str, service: ServiceName, selector: Selector, slices: Slices, owner: tuple[str, str] | None
) -> Candidate:
    metric = RequestMetric(selector.name, Convention(reporter, CountedAt.SERVICE))
    return Candidate(
        metric, service, service.scope, selector, selector, (), (), frozenset(), owner=owner, slices=slices
    )
