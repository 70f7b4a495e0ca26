"""Chooses the most exact indicator that another tool's queries allow, and says where it behaves otherwise here."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.manifests.importers.algebra import (
    ANY,
    FILTERS,
    as_counts,
    calls,
    conditions_in,
    has_threshold,
    is_additive,
    is_filtered,
    is_joined,
    may_be_negative,
    ranges_in,
    result_labels,
    with_range,
)
from slo_operator.manifests.importers.counters import (
    Side,
    counter_measure,
    is_among,
    is_bucket_of,
    is_outage_when_idle,
    is_same_count,
    is_silent_when_healthy,
    only_while_seen,
    summed_counter,
)
from slo_operator.manifests.importers.draft import LONGEST_GAP, DraftIndicator, Report
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.importers.sampling import SAMPLED_RANGE, binary, known, samples, verdict
from slo_operator.mistakes import show
from slo_operator.promql import PromQLError, Selector, Template, tree
from slo_operator.promql.fallbacks import COUNTS, RATES, constant, may_be_empty
from slo_operator.promql.tokens import Token, split
from slo_operator.times import parse_duration

_PLACEHOLDER = r"\{\{-?\s*\.?[wW]indow\s*-?\}\}"
_EMPTIED = re.compile(r"\[\s*[]:]|<no value>|\boffset\s*(\)|$)")
_UNRENDERED = re.compile(r"""\{\{-?\s*(\$?\.(Values|Release|Chart)\b|(include|template|printf?|tpl)\s|["`]\{\{)""")
_OPPOSITE: dict[Side, Side] = {"errors": "good", "good": "errors"}


@dataclass(frozen=True)
class EventQueries:
    """Queries of all events, and of the bad or the good ones."""

    side: Side
    part: tree.Node
    total: tree.Node

    @property
    def queries(self) -> tuple[tree.Node, ...]:
        return self.part, self.total

    def changed(self, change: Callable[[tree.Node], tree.Node]) -> EventQueries:
        return EventQueries(self.side, change(self.part), change(self.total))


@dataclass(frozen=True)
class Share:
    """A query of the share of bad or good events, from 0 to 1."""

    side: Side
    ratio: tree.Node

    @property
    def queries(self) -> tuple[tree.Node, ...]:
        return (self.ratio,)

    def changed(self, change: Callable[[tree.Node], tree.Node]) -> Share:
        return Share(self.side, change(self.ratio))


def parse_query(query: Field, report: Report, written_out: Callable[[str], str] = str) -> tree.Node:
    # In job:errors:rate{{.window}} or a label's value it picks a recording rule: the shortest is the one to sample.
    tokens = split(written_out(query.required().text()))
    _refuse_helms_traces(query, tokens)
    text = "".join(re.sub(_PLACEHOLDER, SAMPLED_RANGE, word) if kind == "string" else word for kind, word in tokens)
    text = re.sub(rf"(?<=\w){_PLACEHOLDER}", SAMPLED_RANGE, text)
    if text != "".join(token.text for token in tokens):
        report.note(query, f"the window in a name or label became {SAMPLED_RANGE}: check that this series is recorded")
    try:
        root = Template.parse(re.sub(_PLACEHOLDER, WINDOW_PLACEHOLDER, text)).root
    except PromQLError as error:
        may_be_metricsql = "MetricsQL" in str(error)
        raise Refusal(query, f"{error}{', and an SLO written by hand' if may_be_metricsql else ''}") from None
    assert root is not None
    return tree.Call("vector", (root,)) if tree.is_scalar(root) else tree.unwrapped(root)


def _refuse_helms_traces(query: Field, tokens: tuple[Token, ...]) -> None:
    if _EMPTIED.search("".join('""' if kind == "string" else word for kind, word in tokens)):
        raise Refusal(
            query,
            "a range is empty, as when Helm takes the placeholder {{.window}} for its own: "
            'in the chart write {{ "{{.window}}" }}, and render it again',
        )
    if _UNRENDERED.search("".join(token.text for token in tokens)):
        raise Refusal(query, "this is a Helm template: import what `helm template` makes of it")


def quotient(errors: tree.Node, total: tree.Node) -> EventQueries | Share:
    """Read errors / total as PromQL does: a number divides each series by itself, and not their sum."""
    if (number := constant(total)) and result_labels(errors):
        return Share("errors", binary("/", errors, tree.Number(f"{number:.15g}")))
    return EventQueries("errors", errors, total)


def measure(source: EventQueries | Share) -> DraftIndicator:
    if isinstance(source, EventQueries):
        chosen = counted(source) or _sampled_events(source)
        return replace(chosen, forgives_idle_time=_blames_idle_time(source))
    if (events := as_events(source)) and (exact := counted(events)):
        chosen = exact
    elif events := events_to_sample(source):
        chosen = _sampled_events(events)
    else:
        return mean_of(source, SAMPLED_RANGE)
    return replace(chosen, forgives_idle_time=is_outage_when_idle(source.side, source.ratio))


def _blames_idle_time(events: EventQueries) -> bool:
    """A total of gauges weighs the same at any time, and one of counters weighs nothing while they stand still."""
    return calls(events.total, *RATES, *COUNTS) and is_outage_when_idle(events.side, binary("/", *events.queries))


def events_to_sample(share: Share) -> EventQueries | None:
    """Take any quotient of rates apart: as one query, it has no value in a minute without errors."""
    events = as_events(share)
    if not events or any(tree.is_scalar(query) or not ranges_in(query) for query in events.queries):
        return None
    if all(calls(query, *RATES, "increase") for query in events.queries):
        return events
    return events if any(is_filtered(query) or is_joined(query) for query in events.queries) else None


def mean_of(share: Share, span: str) -> DraftIndicator:
    """Count each minute as one event, of which the share is bad or good."""
    minutes = samples(only_while_seen(known(share.ratio), share.side, share.queries, SAMPLED_RANGE), span)
    fields = {share.side: f"sum_over_time({minutes})", "total": f"count_over_time({minutes})"}
    return DraftIndicator("expression", fields, grouping(share.ratio))


def slices_of(share: Share, target: Decimal, length: str) -> DraftIndicator:
    """Count each slice as one event, which is good if its share of good events reaches the target."""
    test = (">=", target) if share.side == "good" else ("<=", 1 - target)
    span = max(length, SAMPLED_RANGE, key=parse_duration)
    query = only_while_seen(verdict(share.ratio, *test), share.side, share.queries, span)
    return DraftIndicator("timeSlices", {"query": str(query), "slice": length}, grouping(share.ratio))


def as_share(source: EventQueries | Share) -> Share:
    if isinstance(source, Share):
        return source
    labels = _shared_grouping(source)
    part, total = (_summed(node, labels) for node in (source.part, source.total))
    zero = binary("*", tree.Number("0"), total) if labels else tree.Call("vector", (tree.Number("0"),))
    return Share(source.side, binary("/", binary("or", part, zero), binary(">", total, tree.Number("0"))))


def grouping(node: tree.Node) -> tuple[str, ...]:
    """Return the labels by which a query keeps its results apart, as far as its text tells."""
    if isinstance(node, tree.Aggregation):
        return tuple(label for label in node.labels if label != "le") if node.grouping == "by" else ()
    if isinstance(node, tree.Leaf):
        return ()
    is_filter = isinstance(node, tree.Binary) and node.operator in FILTERS
    return next(filter(None, map(grouping, node.operands[:1] if is_filter else node.operands)), ())


def counted(events: EventQueries) -> DraftIndicator | None:
    """Return an indicator of counts, if both queries add up from bucket to bucket."""
    part, total = _unguarded(events.part, 0), _unguarded(events.total, 1)
    if len(ranges := ranges_in(part) | ranges_in(total)) == 1:
        # A fixed range, as in rate(x[5m]), only says how much to smooth.
        part, total = (with_range(node, min(ranges), WINDOW_PLACEHOLDER) for node in (part, total))
    part_counts, total_counts = as_counts(part), as_counts(total)
    if not part_counts or not total_counts or part_counts.scaling != total_counts.scaling:
        return None
    if not is_additive(part) or not is_additive(total):
        return None
    side, part, total = events.side, part_counts.node, total_counts.node
    group_by = _shared_grouping(events)
    if counter := summed_counter(total):
        if (difference := _difference(part)) and is_same_count(difference[0], counter):
            return counter_measure(_OPPOSITE[side], difference[1], counter, group_by)
        if part_counter := summed_counter(part):
            return counter_measure(side, part_counter, counter, group_by)
    return DraftIndicator("expression", {side: str(part), "total": str(total)}, group_by)


def _difference(node: tree.Node) -> tuple[Selector, Selector] | None:
    """Return the counters of `a - b`. A floor at zero changes nothing where b is among a."""
    match _unguarded(node, 0):
        case tree.Call("clamp_min" | "abs", (inner, *floor)) if all(constant(one) == 0 for one in floor):
            found = _difference(inner)
            return found if found and is_among(found[1], found[0]) else None
        case tree.Aggregation("sum", (inner,)):
            # Series that find no partner drop out of a difference, and each of a histogram's has one.
            found = _difference(inner)
            return found if found and "ignoring (le)" in str(inner) and is_bucket_of(found[1], found[0]) else None
        case tree.Binary("-", operands):
            whole, part = (summed_counter(_unguarded(operand, 0)) for operand in operands)
            return (whole, part) if whole and part else None
    return None


def within_total(events: EventQueries) -> EventQueries:
    """A minute that a condition takes out of the total is taken out of the part, as a quotient does by itself."""
    if conditions_in(events.total) <= conditions_in(events.part):
        return events
    shared = sorted((result_labels(events.part) & result_labels(events.total)) - {ANY})
    both = binary("and", events.part, events.total)
    return replace(events, part=replace(both, modifiers=f"on {tree.label_list(tuple(shared))}"))


def _sampled_events(events: EventQueries) -> DraftIndicator:
    def summed(node: tree.Node) -> str:
        minute = only_while_seen(known(node), events.side, events.queries, SAMPLED_RANGE)
        return f"sum_over_time({samples(minute, SAMPLED_RANGE)})"

    part, total = summed(within_total(events).part), summed(_unguarded(events.total, 1))
    return DraftIndicator("expression", {events.side: part, "total": total}, _shared_grouping(events))


def as_events(share: Share) -> EventQueries | None:
    """Take a / b or 1 - a / b apart. Counts weigh a busy hour more than a quiet one, as a mean of ratios does not."""
    match _unguarded(share.ratio, 1):
        case tree.Binary("/", (part, total), modifiers) if "group_" not in modifiers:
            return EventQueries(share.side, part, total)
        case tree.Binary("-", (one, rest)) if constant(one) == 1:
            return as_events(Share(_OPPOSITE[share.side], rest))
    return None


def _unguarded(node: tree.Node, filler: int) -> tree.Node:
    """Take off `or vector(0)` and `> 0`: the operator has its own answer to missing series and idle time."""
    match node := tree.unwrapped(node):
        case tree.Binary("or", (guarded, fallback)) if constant(fallback) in (0, filler):
            return _unguarded(guarded, filler)
        case tree.Binary(">", (guarded, zero), "") if constant(zero) == 0 and not may_be_negative(guarded):
            return _unguarded(guarded, filler)
    return node


def _shared_grouping(events: EventQueries) -> tuple[str, ...]:
    return tuple(label for label in grouping(events.total) if label in grouping(events.part))


def _summed(node: tree.Node, labels: tuple[str, ...]) -> tree.Node:
    if isinstance(node, tree.Aggregation) and node.grouping != "without" and node.labels == labels:
        return node
    return tree.Aggregation("sum", (node,), "by" if labels else "", labels)


def with_caveats(measure: DraftIndicator, source: EventQueries | Share, where: Field, report: Report) -> DraftIndicator:
    """Say where an imported query behaves otherwise here than in the tool that it came from."""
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
