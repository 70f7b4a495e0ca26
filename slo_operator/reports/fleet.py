"""A report over many SLOs: the clusters that were asked, sums by a label, and what a customer gets of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from slo_operator.api.status import Incident
from slo_operator.kube.objects import Key
from slo_operator.ledger.terms import DELETED, TermsChange
from slo_operator.maintenance import Exclusion
from slo_operator.record import Record
from slo_operator.reports.statement import AT_RISK, OUTDATED, Attainment, Statement
from slo_operator.times import merge

_PUBLIC_TERMS = ("target", "window", "timeZone", DELETED)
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


def for_customer(statements: Sequence[Statement], fleet: Fleet) -> tuple[list[Statement], Fleet]:
    unanswered = tuple(AskedCluster("", "It did not answer.") for _ in fleet.unanswered)
    return list(map(_redacted, statements, _titles(statements))), Fleet(unanswered)


def description_of(statement: Statement) -> str:
    objective = statement.record.objective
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
    terms, figures, incident = statement.terms, statement.figures, statement.incident
    return Statement(
        Record(Key("", title), None),
        terms and replace(terms, exclusions=_nameless(terms.exclusions)),
        figures and replace(figures, groups=None, excluded=figures.excluded and replace(figures.excluded, windows=())),
        statement.violations,
        _notes(statement),
        _nameless(statement.excluded),
        _nameless(statement.planned),
        incident and Incident(since=incident.since, spent=incident.spent),
        statement.is_at_risk,
        statement.lacks_newest,
        tuple(
            replace(one, reason="", before=one.before and _redacted(one.before, title), member="")
            for one in statement.amendments
        ),
        tuple(
            one if one.field in _PUBLIC_TERMS else TermsChange(one.at, "indicator", None, None)
            for one in statement.changes
        ),
        statement.was_missed,
    )


def _nameless(exclusions: Iterable[Exclusion]) -> tuple[Exclusion, ...]:
    return tuple(Exclusion(span, "", "") for span in merge(exclusion.span for exclusion in exclusions))


def _notes(statement: Statement) -> tuple[str, ...]:
    """The others name series, members and objects."""
    if statement.figures is None:
        return ("There are no figures for this time.",)
    reliability = statement.figures.reliability
    doubt = ["Some measurements can be read in more than one way."] if reliability and reliability.is_doubtful else []
    return (*doubt, *(note for note in statement.notes if note in (AT_RISK, OUTDATED)))
