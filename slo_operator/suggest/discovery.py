"""Finds the services in a backend: from its index first, and then from a few instants of the metrics that matter."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from statistics import median
from typing import Any, Protocol, TypeVar

from slo_operator.backend import Backend, Series, in_pieces
from slo_operator.indicators.counters import holds
from slo_operator.indicators.terms import TERM_LABEL, tagged
from slo_operator.problems import Problem, QueryFailed
from slo_operator.promql import Matcher, Selector
from slo_operator.promql.tree import NAME_LABEL, label_list
from slo_operator.suggest.candidates import Candidate, SeriesGroup, Traffic, candidates_of, telling_labels
from slo_operator.suggest.conventions import BY_SHAPE, CONVENTIONS
from slo_operator.suggest.metrics import NO_STATUS, RequestMetric, Skipped, request_metrics, underscored
from slo_operator.suggest.suggestion import FAST_SHARE, round_boundary, usual_boundary
from slo_operator.suggest.workers import WORKER_METRICS, WorkerFinder
from slo_operator.times import DAY, MINUTE, Span, format_duration, round_up

AT_ONCE = 4
MAX_GUESSED_METRICS = 200
SCRAPES_COUNTED_OVER = 30 * MINUTE
_NAMES_PER_QUERY = 25
_INSTANTS = 24
# The default of spec.absentAfter: an SLO of older series would have no verdict.
_LIVE = "10m"

T = TypeVar("T")
R = TypeVar("R")
OnProgress = Callable[[str, int, int], None]
"""Hears of the stage, and of how many of its steps are done and there are."""


class IndexedBackend(Backend, Protocol):
    async def get(self, path: str, shrink: Callable[[dict[str, Any]], object], **params: str) -> dict[str, Any]: ...

    async def metric_type(self, name: str) -> str | None: ...


async def few_at_once(
    stage: str, items: Sequence[T], work: Callable[[T], Awaitable[Iterable[R]]], on_progress: OnProgress
) -> list[R]:
    """Each piece of work sends one query at a time, so this bounds the load."""
    slots, done = asyncio.Semaphore(AT_ONCE), 0

    async def one(item: T) -> Iterable[R]:
        nonlocal done
        async with slots:
            results = await work(item)
        done += 1
        on_progress(stage, done, len(items))
        return results

    return [result for results in await asyncio.gather(*map(one, items)) for result in results]


@dataclass
class Discovery:
    backend: IndexedBackend
    window: Span
    match: Sequence[Matcher]
    """The user's. Those on labels also go into the SLOs."""
    implied: Sequence[Matcher]
    """The datasource's, which every SLO gets by itself."""
    _labels: Collection[str] = field(default=(), init=False)
    _namespaces: Collection[str] = field(default=(), init=False)

    async def find(self, on_progress: OnProgress) -> list[Candidate | Skipped]:
        """Raises a Problem if the index cannot be read."""
        found = list(request_metrics(all_names := await self._index(f"label/{NAME_LABEL}/values")))
        self._labels = await self._index("labels")
        holders = {label for convention in CONVENTIONS for label in convention.namespaces} & {*self._labels}
        self._namespaces = {value for label in holders for value in await self._values_of(label)}
        metrics = [m for m in found if isinstance(m, RequestMetric) and any(map(self._wants, _spellings(m)))]
        skipped = [each for each in found if isinstance(each, Skipped) and self._wants(each.name)]

        guessed = [metric for metric in metrics if metric.convention is BY_SHAPE]
        batches = [guessed[at : at + _NAMES_PER_QUERY] for at in range(0, len(guessed), _NAMES_PER_QUERY)]
        screened = await few_at_once("Screening metrics", batches, self._screen, on_progress)
        counts = {metric.counter for metric in guessed if metric.units_per_second}
        skipped += [s for s in screened if isinstance(s, Skipped) and (s.is_failure or s.name not in counts)]
        guessed = sorted((m for m in screened if isinstance(m, RequestMetric)), key=lambda m: not m.speaks_of_requests)
        too_many = f"more than {MAX_GUESSED_METRICS} unknown metrics look like requests: choose some with --match"
        skipped += [Skipped(metric.name, too_many) for metric in guessed[MAX_GUESSED_METRICS:]]
        metrics = [metric for metric in metrics if metric.convention is not BY_SHAPE] + guessed[:MAX_GUESSED_METRICS]
        services = await few_at_once("Finding services", metrics, self._services, on_progress)
        finder = WorkerFinder(self.backend, self.window, self._on_labels, self.implied, self._labels)
        workers = await finder.find([name for name in WORKER_METRICS if name in all_names and self._wants(name)])
        return [*skipped, *services, *workers]

    async def traffic(self, candidate: Candidate) -> Traffic:
        """Roughly, and only to compare reporters."""
        recently, counts = format_duration(min(DAY, self.window.seconds)), {}
        for selector in {candidate.total, candidate.with_health_checks}:
            query = f"sum({candidate.metric.increase(selector.where(*self.implied), recently)} >= 0)"
            counts[selector] = sum(series.value for series in await self.backend.instant(query, self.window.end))
        return Traffic(counts[candidate.total], counts[candidate.with_health_checks])

    async def boundary(self, candidate: Candidate) -> Decimal | None:
        if (metric := candidate.metric).is_native:
            query = f"histogram_quantile({FAST_SHARE}, sum({candidate.selector.where(*self.implied)})) >= 0"
            quantiles = [value for series in await self._at_instants(query) for _, value in series.points]
            return round_boundary(median(quantiles), metric.units_per_second or 1) if quantiles else None
        buckets = self._newest(candidate.selector.renamed(f"{candidate.metric.name}_bucket"))
        sums, counts = [await self._at_instants(f"{how} by (le) ({buckets})") for how in ("sum", "count")]
        return usual_boundary(sums, counts)

    async def scrape_interval(self, candidate: Candidate) -> float:
        span = SCRAPES_COUNTED_OVER
        query = f"max(count_over_time({candidate.total.where(*self.implied)}[{span}s]))"
        counts = [count for series in await self._at_instants(query) for _, count in series.points]
        return span / max(counts, default=span)

    @property
    def _on_labels(self) -> tuple[Matcher, ...]:
        return tuple(matcher for matcher in self.match if matcher.name != NAME_LABEL)

    def _wants(self, name: str) -> bool:
        return all(holds(matcher, name) for matcher in self.match if matcher.name == NAME_LABEL)

    async def _index(self, path: str) -> list[str]:
        def wrapped(document: dict[str, Any]) -> object:
            # The client takes only an object for data.
            values = document.get("data") or []
            return document | {"data": {"values": values}} if isinstance(values, list) else document

        span = {"start": str(self.window.start), "end": str(self.window.end)}
        return list(map(str, (await self.backend.get(f"/api/v1/{path}", wrapped, **span)).get("values", ())))

    async def _values_of(self, label: str) -> list[str]:
        """Azure lists the values of no label but the name. There the scrape targets tell."""
        try:
            return await self._index(f"label/{label}/values")
        except Problem:
            query = f"count by {label_list((label,))} ({self._newest(Selector('up'))})"
            answer = await self.backend.instant(query, self.window.end)
            return [series.labels[label] for series in answer if label in series.labels]

    async def _screen(self, metrics: Sequence[RequestMetric]) -> list[RequestMetric | Skipped]:
        """Keep the histograms that have series, and the counters whose series have a status label."""
        statuses = label_list(tuple(label for label in self._labels if underscored(label) in BY_SHAPE.statuses))
        # A term for each, since Google refuses a pattern for the name.
        each = (self._newest(Selector(metric.counter, self._on_labels)) for metric in metrics)
        query = tagged({str(index): f"count by {statuses} ({series})" for index, series in enumerate(each)})
        try:
            answer = await self.backend.instant(query, self.window.end)
        except Problem as problem:
            return [Skipped(metric.name, str(problem), is_failure=True) for metric in metrics]
        has_status: dict[str, bool] = defaultdict(bool)
        for labels, _ in answer:
            has_status[metrics[int(labels[TERM_LABEL])].counter] |= len(labels) > 1
        return [
            metric if is_shaped else Skipped(metric.name, NO_STATUS)
            for metric in metrics
            if metric.counter in has_status
            if (is_shaped := metric.units_per_second or has_status[metric.counter]) or metric.speaks_of_requests
        ]

    async def _services(self, metric: RequestMetric) -> Iterable[Candidate | Skipped]:
        if metric.convention is BY_SHAPE and await self.backend.metric_type(metric.name) == "gauge":
            return [Skipped(metric.name, "a gauge, not a counter")]
        labels = label_list(tuple(telling_labels(metric.convention, self._labels)))
        series = self._newest(selector := Selector(metric.counter, self._on_labels))
        if metric.is_native:
            # This gives nothing for a gauge. Older Prometheus releases drop a histogram in last_over_time.
            series = f"histogram_count({selector.where(*self.implied)})"
        try:
            answer = await self._at_instants(f"count by {labels} ({series})")
        except Problem as problem:
            # A backend without native histograms refuses the function.
            is_failure = not (metric.is_native and isinstance(problem, QueryFailed))
            return [Skipped(metric.name, str(problem), is_failure)]
        if metric.is_native and not answer and await self.backend.instant(self._newest(selector), self.window.end):
            return [Skipped(metric.name, "neither a histogram nor a counter")]
        groups = [SeriesGroup(series.labels, series.points[-1][0] == self.window.end) for series in answer]
        return candidates_of(metric, groups, self._namespaces, self._on_labels)

    def _newest(self, selector: Selector) -> str:
        return f"last_over_time({selector.where(*self.implied)}[{_LIVE}])"

    async def _at_instants(self, query: str) -> list[Series]:
        """Across the window and its last day, to see what only earlier pods had.

        The last is asked for apart, since a query frontend may move a range query's steps.
        """
        (start, end), found = self.window, []
        edges = (start, end - DAY, end) if self.window.seconds > 2 * DAY else (start, end)
        for first, last in pairwise(edges):
            step = (last - first) // _INSTANTS
            found += await in_pieces(self.backend, query, range(round_up(first + 1, step), last - step // 2, step))
        now = await self.backend.instant(query, end)
        return found + [Series(series.labels, [(end, series.value)]) for series in now]


def _spellings(metric: RequestMetric) -> tuple[str, ...]:
    """A histogram goes by any of its series' names, and so does the counter that is part of it."""
    stem = metric.name.removesuffix("_count")
    return metric.name, stem, f"{stem}_count", f"{stem}_bucket"
