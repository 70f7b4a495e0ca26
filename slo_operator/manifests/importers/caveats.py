"""Says where an imported query behaves otherwise here than in the tool that it came from."""

from __future__ import annotations

from dataclasses import replace

from slo_operator.core.promql import tree
from slo_operator.core.promql.fallbacks import RATES, may_be_empty
from slo_operator.core.validation.mistakes import show
from slo_operator.manifests.importers.additivity import may_be_negative
from slo_operator.manifests.importers.counts import calls
from slo_operator.manifests.importers.draft import LONGEST_GAP, DraftIndicator
from slo_operator.manifests.importers.evidence import is_silent_when_healthy
from slo_operator.manifests.importers.fields import Field
from slo_operator.manifests.importers.filters import has_threshold, is_filtered
from slo_operator.manifests.importers.labels import ANY, result_labels
from slo_operator.manifests.importers.queries import EventQueries, Share, events_to_sample
from slo_operator.manifests.importers.report import Report


def with_caveats(measure: DraftIndicator, source: EventQueries | Share, where: Field, report: Report) -> DraftIndicator:
    if merged := result_labels(source.queries[-1]) - {"le", *measure.group_by}:
        each = "series" if ANY in merged else ", ".join(sorted(merged))
        report.caveat(
            where,
            f"the query gives a result for each {each}, and here they share one budget and its alerts: "
            "to keep them apart, name their labels in spec.groupBy",
        )
    if measure.forgives_idle_time:
        report.caveat(
            where,
            "the queries take a time without events for an outage, and here it spends little or no budget: "
            "the absent alert tells when the series are gone, and a timeSlices indicator can count such time as bad",
        )
    elif is_silent_when_healthy(source.side, source.queries):
        report.caveat(
            where,
            "the query takes a missing series for no errors, and so does this SLO while the backend scrapes anything: "
            "a misspelt or stopped metric goes unnoticed",
        )
    elif measure.kind not in ("ratio", "latency") and not any(map(may_be_empty, source.queries)):
        report.caveat(
            where,
            "the query has a value even where it finds no series, and here such time is unknown, neither good nor "
            "bad: the absent alert tells when the series are gone",
        )
    if isinstance(source, Share):
        source = events_to_sample(source) or source
    if (
        isinstance(source, EventQueries)
        and measure.kind not in ("ratio", "latency")
        and (term := _fragile_term(source))
    ):
        report.caveat(
            where,
            f"while {show(str(term))} has no series, the sum or difference that it is in is empty, which counts as "
            f"no {'errors' if source.side == 'errors' else 'good events'}: give each such term an "
            f"`or {'0 * <the total>' if result_labels(term) else 'vector(0)'}`",
        )
    if not (is_filtered(source.queries[-1]) or (isinstance(source, EventQueries) and has_threshold(source.total))):
        return measure
    report.caveat(
        where,
        "a filter can leave the total empty, which looks like a missing metric: the absent alert is off, "
        f"and absentAfter is {LONGEST_GAP}. Set it just above the longest gap, and turn alerting.absent on again",
    )
    return replace(measure, has_gaps=True)


def _fragile_term(events: EventQueries) -> tree.Node | None:
    """Return a term that takes the others with it. A counter often has no series before its first event."""
    for part in tree.binaries(events.part, "+", "-"):
        if not all(calls(term, *RATES, "increase") for term in part.operands):
            continue
        # Within one metric, a whole less its part lacks neither.
        terms = part.operands if part.operator == "+" else part.operands[1:] if may_be_negative(part) else ()
        if term := next(filter(_may_lack_a_result, terms), None):
            return term
    return None


def _may_lack_a_result(term: tree.Node) -> bool:
    """A fallback without labels stands in for none of the results that have some."""
    match tree.unwrapped(term):
        case tree.Binary("or", (results, fallback)) if result_labels(results):
            return not result_labels(fallback)
    return may_be_empty(term)
