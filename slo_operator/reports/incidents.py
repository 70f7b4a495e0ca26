"""The incidents of a reported time. The ledger's hours show them, and the operator has noted what it found out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo

from slo_operator import phrases, spending
from slo_operator.api.status import Incident, IncidentCause, IncidentChange
from slo_operator.budget import Piece, Tally, added, span_of
from slo_operator.figures import Figures
from slo_operator.incidents.causes import find_causes
from slo_operator.incidents.explanation import causes_by_member
from slo_operator.incidents.timeline import incidents_in, suspicious_runs, usual_ratio
from slo_operator.record import Record
from slo_operator.times import HOUR, Span, merge, parse_time, round_out

MOST_INCIDENTS = 10
LEAST_COST = 0.01
"""As a share of the budget. What costs less is noise in a report."""


@dataclass(frozen=True, slots=True)
class ReportedIncident:
    span: Span
    """As the operator timed it, or else in whole hours."""
    tally: Tally | None
    """Of the hours that it touches."""
    share_of_bad: float
    """Of the reported time's bad events."""
    spent: float
    """The percentage of the budget."""
    budget: Span
    """Whose budget that is."""
    causes: Sequence[IncidentCause] | None = None
    changes: Sequence[IncidentChange] | None = None


def incidents_of(
    record: Record, figures: Figures, pieces: Sequence[Piece], budget_at: Callable[[int], Figures | None]
) -> tuple[ReportedIncident, ...]:
    """Return the most costly first. A group is told no causes, which are those of all groups together."""
    noted = [] if figures.terms.group else _noted(record, figures.window)
    if (bad := added(pieces).bad) <= 0:
        return ()
    sources = ((one, pieces if one is figures else spending.timeline(one)) for _, one in figures.sources)
    spans = (*(span for source in sources for span in _found_in(*source)), *(span for span, _ in noted))
    each = [(hours, _within(pieces, hours)) for hours in merge(round_out(span, HOUR) for span in spans)]
    costly = sorted((pair for pair in each if figures.spent(pair[1].bad) >= LEAST_COST), key=lambda pair: -pair[1].bad)
    found = []
    for hours, tally in costly[:MOST_INCIDENTS]:
        own = sorted((pair for pair in noted if pair[0].overlaps(hours)), key=lambda pair: -pair[1].spent)
        timed = Span(min(span.start for span, _ in own), max(span.end for span, _ in own)) if own else hours
        span, whole = timed if round_out(timed, HOUR) == hours else hours, budget_at(hours.start) or figures
        # A composite's pieces are shares of its own time.
        cost = whole.spent(tally.bad if figures.tally else _within(spending.timeline(whole), hours).bad)
        causes = own[0][1].causes if own and own[0][1].causes is not None else _causes(record, figures, hours)
        found.append(
            ReportedIncident(
                span.within(Span(figures.window.start, figures.through)),
                figures.tally and tally,
                tally.bad / bad,
                round(100 * cost, 2),
                whole.window,
                causes,
                own[0][1].changes if own else None,
            )
        )
    return tuple(found)


def _within(pieces: Sequence[Piece], span: Span) -> Tally:
    return added(piece for piece in pieces if piece.span.overlaps(span))


def _noted(record: Record, during: Span) -> list[tuple[Span, Incident]]:
    status = record.status
    each = {
        one.since: one
        for one in (*record.ledgers.terms.incidents, *(status.past_incidents or ()), status.incident)
        if one
    }
    timed = ((int(parse_time(one.since)), int(parse_time(one.until or one.since)), one) for one in each.values())
    return [(span, one) for start, end, one in timed if (span := Span(start, max(end, start + 1))).overlaps(during)]


def _found_in(figures: Figures, pieces: Sequence[Piece]) -> Iterator[Span]:
    allowed = float(figures.budget.target.allowed)
    if not any(bad > allowed * total for _, (bad, total) in pieces):
        return
    hours = spending.by_hour(pieces)
    usual = usual_ratio(hours, allowed)
    for run in suspicious_runs(hours, usual, allowed):
        yield from map(span_of, incidents_in(hours[run.start : run.stop], usual, allowed))


def _causes(record: Record, figures: Figures, hours: Span) -> list[IncidentCause] | None:
    """Return what the counts alone tell: which members failed, or which groups."""
    if figures.members:
        named = {key.seen_from(record.key.namespace): pair for key, pair in figures.members.items()}
        spent = {
            name: float(weight) * _within(spending.timeline(own), hours).bad / (own.expected_events or 1)
            for name, (weight, own) in named.items()
        }
        return causes_by_member(spent, {name: float(weight) for name, (weight, _) in named.items()})
    if not (figures.past and figures.groups and figures.groups.worst_first):
        return None
    past, terms = figures.past, figures.terms
    counted = past.add_up(past.lay_out(hours.within(terms.span), terms.exclusions), grouped=True)[0].groups or {}
    during, calm = {}, {}
    for group in figures.groups.worst_first:
        labels, own = tuple(group.labels.items()), counted.get(tuple(group.labels.values()), Tally())
        during[labels], calm[labels] = own, Tally(group.tally.bad - own.bad, group.tally.total - own.total)
    busy = {labels: tally for labels, tally in during.items() if tally.total > 0}
    # Other labels, which the ledger lacks, may single it out where no group does.
    return find_causes(busy, calm, past.ledger.group_by, float(terms.target.allowed)) or None


def describe_origin(incident: ReportedIncident) -> str:
    said = [phrases.cause(cause) for cause in incident.causes or ()]
    said += [
        f"after {change.kind} {change.name} went to {change.after or 'another version'}"
        for change in (incident.changes or ())[:1]
    ]
    return "; ".join(said) or ("no cause is on record" if incident.causes is None else "no label stands out")


def describe_incident(incident: ReportedIncident, zone: tzinfo) -> str:
    times = " to ".join(phrases.moment(time, zone) for time in incident.span)
    origin = f" ({describe_origin(incident)})" if incident.causes or incident.changes else ""
    return f"{times}: {phrases.percent(incident.spent)} of the budget{origin}."
