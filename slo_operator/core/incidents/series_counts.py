"""Brings the total and the part of each series together, without the labels that only restate the outcome."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from slo_operator.core.budget import Tally
from slo_operator.core.counting.series import Series
from slo_operator.core.incidents.causes import Labels

_SPEAKS_OF_AN_OUTCOME = re.compile(
    "code|status|outcome|exception|error|result|reason|flags|class|success", re.IGNORECASE
)


def shared_names(totals: Iterable[Series], parts: Sequence[Series], outcomes: Collection[str]) -> set[str]:
    """A label that only one side has cannot say what share of some events was bad."""
    names = {name for series in totals for name in series.labels}
    if parts:
        names &= {name for series in parts for name in series.labels}
    return names - {"__name__", *outcomes}


def tallies_by(
    names: Collection[str], totals: Iterable[Series], parts: Iterable[Series], *, part_is_good: bool
) -> dict[Labels, Tally]:
    sums: dict[Labels, list[float]] = defaultdict(lambda: [0, 0])
    for side, answer in enumerate((parts, totals)):
        for series in answer:
            sums[tuple(sorted(pair for pair in series.labels.items() if pair[0] in names))][side] += series.value
    if part_is_good:
        return {labels: Tally(max(0, total - good), total) for labels, (good, total) in sums.items()}
    # The total misses the first value of an error series that has just begun.
    return {labels: Tally(bad, max(bad, total)) for labels, (bad, total) in sums.items()}


def restating_outcome(names: Collection[str], *periods: Mapping[Labels, Tally]) -> set[str]:
    """Such as outcome="SERVER_ERROR" beside status="500": it has a value that is never on a good event."""
    sums: dict[tuple[str, str], Tally] = defaultdict(Tally)
    suspects = set(filter(_SPEAKS_OF_AN_OUTCOME.search, names))
    for period in periods if suspects else ():
        for labels, tally in period.items():
            for pair in (pair for pair in labels if pair[0] in suspects):
                sums[pair] = sums[pair].plus(tally)
    return {name for (name, _), tally in sums.items() if tally.bad >= 0.999 * tally.total > 0}
