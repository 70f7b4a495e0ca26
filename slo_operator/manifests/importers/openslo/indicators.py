"""OpenSLO's ratio and threshold metrics, under each budgeting method.

With OpenSLO's `counter`, the queries give running totals, and their growth is what counts.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.manifests.importers import algebra as counts
from slo_operator.manifests.importers import queries, sampling
from slo_operator.manifests.importers.algebra import FILTERS, ranges_in, with_range
from slo_operator.manifests.importers.counters import with_every_spelling
from slo_operator.manifests.importers.draft import DraftIndicator, OriginalQueries, Report
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.importers.openslo.catalog import Catalog, slice_of
from slo_operator.manifests.importers.queries import EventQueries, Share, with_caveats
from slo_operator.mistakes import show
from slo_operator.promql import tree
from slo_operator.promql.fallbacks import PROPORTIONAL, RATES, constant, is_constant
from slo_operator.times import parse_duration

_COUNTER_SUFFIXES = ("_total", "_count", "_bucket", "_sum")
# By convention a recording rule's name ends in what was done to it: job:errors:rate5m.
_RECORDED_RATE = re.compile(r":(\w*_)?(i?rate|increase|ratio)([0-9_]\w*)?$")

_Change = Callable[[tree.Node], tree.Node]
METHODS = ("Occurrences", "Timeslices", "RatioTimeslices")
_OPERATORS = {"lt": "<", "lte": "<=", "gt": ">", "gte": ">="}
_SPEAK_PROMQL = ("prometheus", "sloth", "thanos", "mimir", "cortex", "victoriametrics")


def as_growth(events: EventQueries, flag: Field, report: Report) -> EventQueries:
    """Put increase() around the counters that carry the value. Filters and the labels' side of a join stay."""
    if not _holds_counters(events.total, flag, report):
        return events
    values = [value for query in events.queries for value in _values(query)]
    counters = [value for value in values if isinstance(value, tree.VectorSelector) and not _is_recorded_rate(value)]
    for value in values:
        if value in counters:
            if not _is_named_like_a_counter(value):
                report.note(
                    flag, f"{value} is read as a counter, though not named like one: set this false if it falls"
                )
        elif not _is_recorded_rate(value) and not counts.ranges_in(value):
            raise Refusal(flag, f"the growth of {show(str(value))} cannot be told: write it with rate(), or set false")
        elif counters and not _is_increase(value):
            raise Refusal(flag, f"{counters[0]} is a running total and {show(str(value))} is not: use rate() in both")
        elif _is_recorded_rate(value):
            report.note(flag, f"by its name {value} is a recorded rate and no counter, so it is read as it stands")

    def grown(value: tree.Node) -> tree.Node:
        if isinstance(value, tree.VectorSelector) and value in counters:
            return tree.Call("increase", (replace(value, range=WINDOW_PLACEHOLDER),))
        return value

    return events.changed(lambda query: _with_values(query, grown))


def _holds_counters(total: tree.Node, flag: Field, report: Report) -> bool:
    values = _values(total)
    named_so = bool(values) and all(map(_is_named_like_a_counter, values))
    holds_counters = flag.flag(default=named_so)
    if not flag and not any(map(counts.ranges_in, values)):
        taken = "counters" if holds_counters else "gauges"
        report.note(flag, f"is not set, so by their names the series are taken for {taken}: set it to be sure")
    elif named_so and not holds_counters:
        report.note(flag, f"is false, so {values[0]} is read as a gauge: set it to true if that only goes up")
    return holds_counters


def _values(query: tree.Node) -> list[tree.Node]:
    found: list[tree.Node] = []

    def collect(value: tree.Node) -> tree.Node:
        found.append(value)
        return value

    _with_values(query, collect)
    return found


def _with_values(node: tree.Node, change: _Change) -> tree.Node:
    """Change the innermost parts that a query's value is proportional to."""
    if is_constant(node):
        return node
    if isinstance(node, tree.Leaf) or not (carriers := _carriers(node)):
        return change(node)
    operands = (_with_values(part, change) if at in carriers else part for at, part in enumerate(node.operands))
    return replace(node, operands=tuple(operands))


def _carriers(node: tree.Node) -> tuple[int, ...]:
    """Return the positions of the operands that carry the value, if that can be told."""
    match node:
        case tree.Call("histogram_fraction"):
            return (2,)
        case tree.Call("clamp_min", (_, floor)) if constant(floor) == 0:
            return (0,)
        case tree.Call(name) | tree.Aggregation(name) if name in PROPORTIONAL:
            return (0,)
        case tree.Parentheses():
            return (0,)
        case tree.Binary(operator) if operator in FILTERS or counts.is_guard(node):
            return (0,)
        case tree.Binary("+" | "-" | "or"):
            return (0, 1)
        case tree.Binary("/", (_, divisor)) if not _counts_events(divisor):
            return (0,)
        case tree.Binary("*"):
            return _factors(node)
    return ()


def _factors(product: tree.Binary) -> tuple[int, ...]:
    sides = [tree.unwrapped(side) for side in product.operands]
    is_fraction = any(isinstance(side, tree.Call) and side.function == "histogram_fraction" for side in sides)
    if is_fraction or any(map(is_constant, sides)):
        return (0, 1)
    if len(counting := tuple(at for at, side in enumerate(sides) if _counts_events(side))) == 1:
        return counting
    return tuple(at for at, many in enumerate(("group_left", "group_right")) if many in product.modifiers)


def _counts_events(node: tree.Node) -> bool:
    node = tree.unwrapped(node)
    if isinstance(node, tree.Binary) and node.operator in counts.COMPARISONS and not counts.is_guard(node):
        return False
    return any(
        _is_named_like_a_counter(part) or (isinstance(part, tree.Call) and part.function in (*RATES, "increase"))
        for part in tree.walk(node)
    )


def _is_named_like_a_counter(node: tree.Node) -> bool:
    return (
        isinstance(node, tree.VectorSelector) and node.name.endswith(_COUNTER_SUFFIXES) and not _is_recorded_rate(node)
    )


def _is_recorded_rate(node: tree.Node) -> bool:
    return isinstance(node, tree.VectorSelector) and bool(_RECORDED_RATE.search(node.name))


def _is_increase(node: tree.Node) -> bool:
    counted = counts.as_counts(node)
    return counted is not None and counted.scaling == 0


@dataclass(frozen=True)
class IndicatorReader:
    """Reads the indicators of one SLO."""

    spec: Field
    is_alpha: bool
    catalog: Catalog
    report: Report

    def measure(self, objective: Field) -> DraftIndicator:
        metric, is_threshold = self._metric(objective)
        source = self._verdicts(metric, objective) if is_threshold else self._ratio(metric)
        if not is_threshold:
            # v1alpha asks for them on every objective, though only a threshold gives them a meaning.
            objective.settle("op", "value")
        indicator = self._budgeted(source.changed(with_every_spelling), objective, is_threshold)
        original = OriginalQueries(source.queries, source.side == "good")
        return replace(with_caveats(indicator, source, metric, self.report), original=original)

    def _budgeted(self, source: EventQueries | Share, objective: Field, is_threshold: bool) -> DraftIndicator:
        method = self.spec["budgetingMethod"].choice(*METHODS) if self.spec["budgetingMethod"] else METHODS[0]
        if method == "Occurrences":
            return queries.measure(source)
        length = slice_of(objective["timeSliceWindow"])
        if method == "RatioTimeslices":
            # A share is sampled each minute anyway. Events have to be added up over a slice before they are divided.
            whole = over_whole_slice(source, length) if isinstance(source, EventQueries) else source
            return queries.mean_of(queries.as_share(whole), length)
        if is_threshold:
            return _threshold_slices(queries.as_share(source).ratio, objective["timeSliceTarget"], length)
        share = queries.as_share(over_whole_slice(source, length))
        return queries.slices_of(share, _slice_target(objective["timeSliceTarget"]), length)

    def _metric(self, objective: Field) -> tuple[Field, bool]:
        if self.is_alpha and (objective["ratioMetrics"] or not self.spec["indicator"]):
            return objective["ratioMetrics"].required(), False
        if self.is_alpha:
            return self.spec["indicator"]["thresholdMetric"].required(), True
        holder = objective if has_own_indicator(objective) else self.spec
        holder.one_of("indicator", "indicatorRef")
        sli = self.catalog.inline_or_named("SLI", holder["indicator"], holder["indicatorRef"])
        sli.settle("description")
        kind = sli.one_of("ratioMetric", "thresholdMetric")
        return sli[kind], kind == "thresholdMetric"

    def _verdicts(self, metric: Field, objective: Field) -> Share:
        query = self._query(metric)
        operator = _OPERATORS[objective["op"].choice(*_OPERATORS)]
        return Share("good", sampling.verdict(query, operator, objective["value"].number()))

    def _ratio(self, metric: Field) -> EventQueries | Share:
        kind = metric.one_of("good", "bad", "raw")
        if kind == "raw":
            metric.settle("counter")
            ratio = self._query(metric["raw"])
            return Share("good" if metric["rawType"].choice("success", "failure") == "success" else "errors", ratio)
        part, total = self._query(metric[kind]), self._query(metric["total"].required())
        flag = metric["incremental"] if self.is_alpha and not metric["counter"] else metric["counter"]
        return as_growth(EventQueries("good" if kind == "good" else "errors", part, total), flag, self.report)

    def _query(self, metric: Field) -> tree.Node:
        if self.is_alpha:
            _require_prometheus(metric["source"])
            if metric["queryType"]:
                metric["queryType"].choice("promql", "query")
            return queries.parse_query(metric["query"], self.report)
        source = metric["metricSource"].required()
        reference, kind = source["metricSourceRef"], source["type"]
        if reference and (not kind or self.catalog.has("DataSource", reference)):
            datasource = self.catalog.spec("DataSource", reference)
            datasource.settle()
            kind = datasource["type"]
        _require_prometheus(kind)
        if reference:
            self.report.note(reference, "the operator's default backend is asked: set spec.datasource for another")
        fields = source["spec"]
        fields.settle("queryType", "source")
        return queries.parse_query(fields["promql"] or fields["query"], self.report)


def has_own_indicator(objective: Field) -> bool:
    return bool(objective["indicator"] or objective["indicatorRef"])


def _require_prometheus(kind: Field) -> None:
    if not any(name in kind.required().text().lower() for name in _SPEAK_PROMQL):
        raise Refusal(kind, f"the source {kind.text()} is not Prometheus: only PromQL can be converted")


def _slice_target(field: Field) -> Decimal:
    if not 0 < field.number() <= 1:
        raise Refusal(field, "must be a ratio of at most 1, such as 0.95")
    return field.number()


def _threshold_slices(verdicts: tree.Node, target: Field, length: str) -> DraftIndicator:
    needed = _slice_target(target) if target else Decimal(1)
    if parse_duration(length) <= parse_duration(sampling.SAMPLING_STEP):
        return DraftIndicator("timeSlices", {"query": str(verdicts), "slice": length}, queries.grouping(verdicts))
    mean = tree.Call("avg_over_time", (sampling.samples(verdicts, sampling.SAMPLED_RANGE),))
    return queries.slices_of(Share("good", mean), needed, length)


def over_whole_slice(source: EventQueries | Share, length: str) -> EventQueries | Share:
    """A slice is judged once, at its end, so its query has to look back over all of it."""
    seconds = parse_duration(length)
    if all(_looks_back(query, seconds) for query in source.queries):
        return source
    ranges = {span for query in source.queries for span in ranges_in(query)}
    events = source if isinstance(source, EventQueries) else queries.as_events(source)
    if len(ranges) == 1 and events and queries.counted(events):
        return source.changed(lambda query: with_range(query, min(ranges), WINDOW_PLACEHOLDER))
    if seconds <= parse_duration(sampling.SAMPLING_STEP):
        return source
    if isinstance(source, Share):
        source = queries.events_to_sample(source) or source
    if isinstance(source, EventQueries):
        source = queries.within_total(source)
    function = "sum_over_time" if isinstance(source, EventQueries) else "avg_over_time"
    span = min(length, sampling.SAMPLED_RANGE, key=parse_duration)
    return source.changed(lambda query: tree.Call(function, (sampling.samples(sampling.known(query), span),)))


def _looks_back(node: tree.Node, seconds: float) -> bool:
    if isinstance(node, tree.Ranged):
        return node.range == WINDOW_PLACEHOLDER or (bool(node.range) and parse_duration(node.range) >= seconds)
    if isinstance(node, tree.Number | tree.String):
        return True
    # A function without operands, such as hour(), reads the clock.
    return bool(node.operands) and all(_looks_back(operand, seconds) for operand in node.operands)
