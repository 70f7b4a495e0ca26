"""What a customer gets of a report: no names, labels, reasons or causes, and no count that is not their own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from slo_operator.api.status import Incident
from slo_operator.figures import Terms
from slo_operator.kube.objects import Key
from slo_operator.maintenance import Exclusion, spans_of
from slo_operator.record import Record
from slo_operator.reports.fleet import AskedCluster, Fleet
from slo_operator.reports.statement import AT_RISK, OUTDATED, Statement, public
from slo_operator.times import merge

OF_ALL = "These figures are of the service as a whole. Those of any one customer may differ."
EACH_ALONE = "The target also holds for each customer or part of the service alone, and at least one missed it."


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
    is_of_all = is_of_all_groups(statement)
    return replace(
        statement,
        record=Record(Key("", title), None),
        figures=figures and replace(figures, excluded=figures.excluded and replace(figures.excluded, windows=())),
        notes=(*_notes(statement), *([OF_ALL] if is_of_all and figures else ())),
        excluded=_nameless(statement.excluded, terms),
        planned=_nameless(statement.planned, terms),
        incident=incident and Incident(since=incident.since, spent=incident.spent),
        amendments=tuple(
            replace(one, reason="", before=one.before and _redacted(one.before, title), member="")
            for one in statement.amendments
        ),
        changes=tuple(public(one) for one in statement.changes if one.field != "groups"),
        incidents=tuple(replace(one, causes=None, changes=None) for one in statement.incidents),
        earlier=tuple((period, _redacted(one, title)) for period, one in statement.earlier),
        shows_counts=not is_of_all,
        shows_groups=False,
    )


def is_of_all_groups(statement: Statement) -> bool:
    return bool(statement.record.group_labels) and not statement.group


def _nameless(exclusions: Sequence[Exclusion], terms: Terms | None) -> tuple[Exclusion, ...]:
    own: Iterable[Exclusion] = exclusions if terms and terms.group else ()
    return tuple(Exclusion(span, "", "") for span in merge((*spans_of(exclusions), *(one.span for one in own))))


def _notes(statement: Statement) -> tuple[str, ...]:
    """The others name series, members and objects."""
    if statement.figures is None:
        return ("There are no figures for this time.",)
    reliability = statement.figures.reliability
    each_alone = [EACH_ALONE] if statement.figures.budget.met and statement.figures.is_missed else []
    doubt = ["Some measurements can be read in more than one way."] if reliability and reliability.is_doubtful else []
    return (*each_alone, *doubt, *(note for note in statement.notes if note in (AT_RISK, OUTDATED)))
