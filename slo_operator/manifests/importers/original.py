"""How the old tool measured an SLO, in the queries that its author wrote."""

from __future__ import annotations

from dataclasses import dataclass

from slo_operator.core.promql import tree


@dataclass(frozen=True)
class OriginalQueries:
    queries: tuple[tree.Node, ...]
    """A share, or a part and its total."""
    part_is_good: bool
    spans_the_window: bool = False
    """They are asked once, over the SLO's window. Otherwise they are asked all along it, over five minutes."""
