"""A report as a customer gets it. Statements are built anew from what may be shown, so a new field stays out."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from slo_operator.api.status import Incident
from slo_operator.figures import Figures
from slo_operator.maintenance import Exclusion
from slo_operator.reports.record import ReportedSLO
from slo_operator.reports.statement import AT_RISK, OUTDATED, Attainment, Statement
from slo_operator.spans import merge

# A report over many SLOs: the clusters that were asked, and the results summed up by a label.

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
            alike[statement.subject.labels.get(self.by)].append(statement)
        return [_subtotal(value, alike[value]) for value in sorted(alike, key=lambda v: (v is None, v or ""))]


ONE_CLUSTER = Fleet()


def _subtotal(value: str | None, statements: Sequence[Statement]) -> Subtotal:
    results = [statement.attainment for statement in statements]
    budgets = [(s.counts.figures.budget.remaining, s) for s in statements if s.counts]
    return Subtotal(
        value,
        len(results),
        sum(result in _MET for result in results),
        results.count(Attainment.MISSED),
        results.count(Attainment.INCOMPLETE),
        results.count(Attainment.UNKNOWN),
        min(budgets, key=lambda pair: pair[0])[1] if budgets else None,
    )


def for_customer(statements: Sequence[Statement], fleet: Fleet) -> tuple[list[Statement], Fleet]:
    unanswered = tuple(AskedCluster("", "It did not answer.") for _ in fleet.unanswered)
    return list(map(_redacted, statements, _titles(statements))), Fleet(unanswered)


def description_of(statement: Statement) -> str:
    objective = statement.subject.objective
    return " ".join(((objective and objective.spec.description) or "").split())


def _titles(statements: Sequence[Statement]) -> list[str]:
    """The SLOs of one template, of `suggest` or of several clusters share a description, so those get a number too."""
    descriptions = list(map(description_of, statements))
    uses = Counter(descriptions)
    return [
        text if text and uses[text] == 1 else f"Objective {number}: {text}".removesuffix(": ")
        for number, text in enumerate(descriptions, 1)
    ]


def _redacted(statement: Statement, title: str) -> Statement:
    terms, counts, incident = statement.terms, statement.counts, statement.incident
    return Statement(
        ReportedSLO("", title, None),
        terms and replace(terms, exclusions=_nameless(terms.exclusions), amendments=()),
        counts and replace(counts, figures=_without_names(counts.figures)),
        statement.violations,
        _notes(statement),
        _nameless(statement.excluded),
        _nameless(statement.planned),
        incident and Incident(since=incident.since, spent=incident.spent),
        statement.is_at_risk,
        tuple(
            replace(one, reason="", before=one.before and _redacted(one.before, title), member="")
            for one in statement.amendments
        ),
    )


def _nameless(exclusions: Iterable[Exclusion]) -> tuple[Exclusion, ...]:
    return tuple(Exclusion(span, "", "") for span in merge(exclusion.span for exclusion in exclusions))


def _without_names(figures: Figures) -> Figures:
    return replace(figures, groups=None, excluded=figures.excluded and replace(figures.excluded, windows=()))


def _notes(statement: Statement) -> tuple[str, ...]:
    """The others name series, members and objects."""
    if statement.counts is None:
        return ("There are no figures for this time.",)
    reliability = statement.counts.figures.reliability
    doubt = ["Some measurements can be read in more than one way."] * bool(reliability and reliability.is_doubtful)
    return (*doubt, *(note for note in statement.notes if note in (AT_RISK, OUTDATED)))
