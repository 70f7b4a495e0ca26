"""A report over many SLOs: the clusters that were asked, and the results summed up by a label."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from slo_operator.reports.statement import Attainment, Statement

_MET = (Attainment.MET, Attainment.MET_SO_FAR, Attainment.MET_WITH_GAPS)


@dataclass(frozen=True, slots=True)
class AskedCluster:
    name: str
    failure: str | None = None


@dataclass(frozen=True, slots=True)
class Subtotal:
    value: str | None
    """None for the SLOs that lack the label."""
    slos: int
    met: int
    missed: int
    incomplete: int
    without_figures: int
    worst: Statement | None
    """The one with the least budget left."""


@dataclass(frozen=True, slots=True)
class Fleet:
    clusters: tuple[AskedCluster, ...] = ()
    """Empty for a report of the current context."""
    by: str | None = None

    @property
    def unanswered(self) -> list[AskedCluster]:
        return [cluster for cluster in self.clusters if cluster.failure]

    def subtotals(self, statements: Sequence[Statement]) -> list[Subtotal]:
        """In the order of the label's values."""
        if self.by is None:
            return []
        alike: dict[str | None, list[Statement]] = defaultdict(list)
        for statement in statements:
            alike[statement.record.labels.get(self.by)].append(statement)
        return [_subtotal(value, alike[value]) for value in sorted(alike, key=lambda v: (v is None, v or ""))]


ONE_CLUSTER = Fleet()


def _subtotal(value: str | None, statements: Sequence[Statement]) -> Subtotal:
    results = [statement.attainment for statement in statements]
    budgets = [(s.figures.budget.remaining, s) for s in statements if s.figures]
    return Subtotal(
        value,
        len(results),
        sum(result in _MET for result in results),
        results.count(Attainment.MISSED),
        results.count(Attainment.INCOMPLETE),
        results.count(Attainment.UNKNOWN),
        min(budgets, key=lambda pair: pair[0])[1] if budgets else None,
    )


def describe_unanswered(cluster: AskedCluster) -> str:
    if not cluster.name:
        return "Some of the measurements could not be read, so objectives are missing from this report."
    return f"Cluster {cluster.name} did not answer, so its SLOs are missing from this report. {cluster.failure}"
