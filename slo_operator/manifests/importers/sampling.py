"""The PromQL that reads another tool's query minute by minute, or gives that tool's own figure."""

from dataclasses import replace
from decimal import Decimal

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.manifests.importers.algebra import result_labels, with_range
from slo_operator.manifests.importers.counters import only_while_seen
from slo_operator.manifests.importers.draft import OriginalQueries
from slo_operator.promql import tree
from slo_operator.promql.fallbacks import is_constant

# A query that gives no counts is sampled once a minute, over the shortest range that Sloth evaluates.
SAMPLED_RANGE = "5m"
SAMPLING_STEP = "1m"


def samples(node: tree.Node, span: str) -> tree.Subquery:
    """Return a query's value at each minute of the window. Its own {{window}} becomes the span."""
    minute = tree.Parentheses((with_range(_with_true_fallbacks(node), WINDOW_PLACEHOLDER, span),))
    return tree.Subquery((minute,), WINDOW_PLACEHOLDER, SAMPLING_STEP)


def _with_true_fallbacks(node: tree.Node) -> tree.Node:
    """Beside results with labels, `or vector(0)` is one more result, which would dilute their shared budget."""
    if not isinstance(node, tree.Binary | tree.Parentheses):
        return node
    node = replace(node, operands=tuple(map(_with_true_fallbacks, node.operands)))
    match node:
        case tree.Binary("or", (results, fallback), "") if is_constant(fallback) and result_labels(results):
            return replace(node, modifiers="on ()")
    return node


def verdict(node: tree.Node, operator: str, value: Decimal) -> tree.Node:
    """Return 1 where a comparison holds, 0 where it does not, and nothing where the value is unknown."""
    return replace(binary(operator, known(node), tree.Number(f"{value.normalize():f}")), modifiers="bool")


def known(node: tree.Node) -> tree.Node:
    """Leave out the NaN of an idle minute, which would spoil any sum that it is part of."""
    match node:
        case tree.Binary(_, (_, tree.Number()), "bool") | tree.Binary("/", (_, tree.Parentheses((tree.Binary(">"),)))):
            return node
    return binary(">", node, tree.Number("-Inf"))


def binary(operator: str, *operands: tree.Node) -> tree.Binary:
    return tree.Binary(
        operator, tuple(tree.Parentheses((node,)) if isinstance(node, tree.Binary) else node for node in operands)
    )


def part_and_total(original: OriginalQueries) -> tuple[str, str]:
    """Return the two queries whose quotient is the old figure: for a share, the sum and the number of its results."""

    def aggregated(operator: str, query: tree.Node) -> str:
        if not original.spans_the_window:
            seen = only_while_seen(
                known(query), "good" if original.part_is_good else "errors", original.queries, SAMPLED_RANGE
            )
            query = with_range(seen, WINDOW_PLACEHOLDER, SAMPLED_RANGE)
        return str(tree.Aggregation(operator, (query,)))

    first, *rest = original.queries
    return aggregated("sum", first), aggregated("sum", rest[0]) if rest else aggregated("count", first)
