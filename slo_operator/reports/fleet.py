"""A report over many SLOs: the clusters that were asked, and results and events added up by a label."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from slo_operator.budget import Target
from slo_operator.figures import summed_figures
from slo_operator.kube.objects import Key
from slo_operator.record import Record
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
    groups_missed: int | None = None
    """None if no SLO has groups with a verdict."""


class UnlikeTargets(Exception):
    """Its message names them."""


@dataclass(frozen=True, slots=True)
class Sum:
    """The events of the SLOs that share a value of a label, judged as one."""

    value: str
    parts: Sequence[Statement]
    whole: Statement
    lacking: Sequence[str]
    """The SLOs and clusters whose events are not in it."""

    @property
    def attainment(self) -> Attainment:
        """What is lacking could turn it either way."""
        return Attainment.INCOMPLETE if self.lacking and self.whole.figures else self.whole.attainment


@dataclass(frozen=True, slots=True)
class Fleet:
    clusters: tuple[AskedCluster, ...] = ()
    """Empty for a report of the current context."""
    by: str | None = None
    summed_by: str | None = None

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

    def sums(self, statements: Sequence[Statement]) -> list[Sum]:
        """Return what was missed first. Raises UnlikeTargets."""
        alike: dict[str, list[Statement]] = defaultdict(list)
        for statement in statements if self.summed_by else ():
            if (value := statement.record.labels.get(self.summed_by or "")) is not None:
                alike[value].append(statement)
        found = [self._sum(value, alike[value]) for value in sorted(alike)]
        return sorted(found, key=lambda one: list(Attainment).index(one.attainment))

    def _sum(self, value: str, parts: Sequence[Statement]) -> Sum:
        self._check_targets(value, [one for one in parts if one.figures or not one.group])
        counted, lacking = [], []
        for part in parts:
            if (figures := part.figures or part.without_events) and figures.tally:
                counted.append(figures)
            else:
                lacking.append(part.record.full_name)
        # The first lends the sum its terms, which are the strictest of those that have events.
        counted.sort(key=lambda one: (not one.has_events, not one.terms.agreement.judges_each))
        whole = Statement(Record(Key("", value), None), counted[0].terms if counted else None)
        if any(one.figures and one.figures.tally for one in parts):
            # A gap in one is not made up for by another's data.
            figures = replace(
                summed_figures(counted[0].terms, counted),
                coverage=min(one.coverage or 0 for one in counted),
                through=counted[0].window.end - max(one.window.end - one.through for one in counted),
            )
            whole = replace(
                whole,
                figures=figures,
                is_at_risk=any(one.is_at_risk for one in parts),
                lacks_newest=any(one.is_outdated for one in parts),
            )
        return Sum(value, parts, whole, [*lacking, *(cluster.name for cluster in self.unanswered)])

    def _check_targets(self, value: str, parts: Sequence[Statement]) -> None:
        """The SLOs need one target, and so does each group that several of them have."""
        targets: dict[str, dict[str, Target]] = defaultdict(dict)
        for part in parts:
            if part.terms:
                targets[""][part.record.full_name] = part.terms.target
            for group in part.groups.worst_first if part.groups else ():
                targets[f" for {group.name}"][part.record.full_name] = group.budget.target
        for whose, own in targets.items():
            if len(set(own.values())) > 1:
                each = ", ".join(f"{name} has {target}" for name, target in sorted(own.items()))
                raise UnlikeTargets(f"The SLOs with {self.summed_by}={value} have different targets{whose}: {each}.")


ONE_CLUSTER = Fleet()


def _subtotal(value: str | None, statements: Sequence[Statement]) -> Subtotal:
    results = [statement.attainment for statement in statements]
    budgets = [(s.figures.budget.remaining, s) for s in statements if s.figures]
    missed = [s.groups.violated for s in statements if s.groups and s.groups.violated is not None]
    return Subtotal(
        value,
        len(results),
        sum(result in _MET for result in results),
        results.count(Attainment.MISSED),
        results.count(Attainment.INCOMPLETE),
        results.count(Attainment.UNKNOWN),
        min(budgets, key=lambda pair: pair[0])[1] if budgets else None,
        sum(missed) if missed else None,
    )


def describe_unanswered(cluster: AskedCluster) -> str:
    if not cluster.name:
        return "Some of the measurements could not be read, so objectives are missing from this report."
    return f"Cluster {cluster.name} did not answer, so its SLOs are missing from this report. {cluster.failure}"


def describe_lacking(one: Sum) -> str:
    return f"It lacks the events of {', '.join(one.lacking)}." if one.lacking else ""
