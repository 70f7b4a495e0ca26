"""The PromQL that gives the old tool's own figure."""

from __future__ import annotations

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.core.promql import tree
from slo_operator.manifests.importers.counts import with_range
from slo_operator.manifests.importers.evidence import only_while_seen
from slo_operator.manifests.importers.original import OriginalQueries
from slo_operator.manifests.importers.sampling import SAMPLED_RANGE, known


def part_and_total(original: OriginalQueries) -> tuple[str, str]:
    """Of a share, they are the sum and the number of its results, so that their quotient is its mean."""

    def aggregated(operator: str, query: tree.Node) -> str:
        if not original.spans_the_window:
            seen = only_while_seen(
                known(query), "good" if original.part_is_good else "errors", original.queries, SAMPLED_RANGE
            )
            query = with_range(seen, WINDOW_PLACEHOLDER, SAMPLED_RANGE)
        return str(tree.Aggregation(operator, (query,)))

    first, *rest = original.queries
    return aggregated("sum", first), aggregated("sum", rest[0]) if rest else aggregated("count", first)
