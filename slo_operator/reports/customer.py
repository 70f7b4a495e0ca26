"""A report as a customer gets it. Statements are built anew from what may be shown, so a new field stays out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from slo_operator.api.status import Incident
from slo_operator.kube.objects import Key
from slo_operator.maintenance import Exclusion
from slo_operator.record import Record
from slo_operator.reports.fleet import AskedCluster, Fleet
from slo_operator.reports.statement import AT_RISK, OUTDATED, Statement
from slo_operator.spans import merge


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
