"""One process that is scraped twice, under different labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from slo_operator.core.counting.counters import Side
from slo_operator.core.counting.targets import Labels, SeriesID
from slo_operator.core.counting.traces import Trace

# Smaller counters are often alike by chance.
TELLING_VALUE = 50
# The share of samples that must agree. A restart or a glitch may reach only one of two scrapes.
AGREEMENT = 0.9

_Scrape = dict[tuple[Side, Labels], Trace]


def without_duplicates(traces: Sequence[Trace]) -> tuple[Sequence[Trace], list[SeriesID]]:
    """Return the traces to count, and a series of each scrape that was left out."""
    if len({trace.id.scrape for trace in traces}) < 2:
        return traces, []
    targets: dict[Labels, dict[Labels, _Scrape]] = defaultdict(lambda: defaultdict(dict))
    for trace in traces:
        targets[trace.id.target][trace.id.scrape][trace.id.counter] = trace
    dropped = []
    for scrapes in targets.values():
        # In the order of their labels, so that two spans agree on the value at their common edge.
        for first, second in combinations(sorted(scrapes), 2):
            kept, other = scrapes[first], scrapes[second]
            if _are_alike((kept[key], other[key]) for key in kept.keys() & other.keys()) and _match_up(kept, other):
                dropped.append(other[min(other, key=lambda key: key[1])].id)
                kept.update({key: _extended(kept.get(key), trace, kept) for key, trace in other.items()})
                other.clear()
    return [trace for scrapes in targets.values() for scrape in scrapes.values() for trace in scrape.values()], dropped


def follows(trace: Trace, other: Trace) -> bool:
    """Whether each sample lies between the other's samples before and after it."""
    verdicts = []
    for time, value in zip(trace.times, trace.values, strict=True):
        if other.times[0] <= time <= other.times[-1]:
            at = other.index_at(time)
            # Two series of one scrape, such as a gateway's evenly loaded backends, are close but not equal.
            near = other.values[at : at + 1] if other.times[at] == time else other.values[max(0, at - 1) : at + 1]
            verdicts.append(min(near) <= value <= max(near))
    return bool(verdicts) and sum(verdicts) >= AGREEMENT * len(verdicts)


def _are_alike(pairs: Iterable[tuple[Trace, Trace]]) -> bool:
    overlapping = [(a, b) for a, b in pairs if a.times[0] <= b.times[-1] and b.times[0] <= a.times[-1]]
    is_telling = any(max(a.values) >= TELLING_VALUE for a, _ in overlapping)
    return is_telling and all(follows(a, b) or follows(b, a) for a, b in overlapping)


def _match_up(first: _Scrape, second: _Scrape) -> bool:
    """Whether both have the same series, in the time in which both are scraped."""
    start = max(min(trace.times[0] for trace in scrape.values()) for scrape in (first, second))
    end = min(max(trace.times[-1] for trace in scrape.values()) for scrape in (first, second))
    alone = (first.get(key) or second[key] for key in first.keys() ^ second.keys())
    return all(trace.count(start, end) < 2 for trace in alone)


def _extended(kept: Trace | None, other: Trace, scrape: _Scrape) -> Trace:
    """The other scrape stands in before and after the time of the one that is kept."""
    if kept is None:
        sibling = next(iter(scrape.values())).id
        return Trace(other.id._replace(job=sibling.job), other.times, other.values, other.blanks)
    return kept.joined(other.between(0, kept.times[0] - 1e-3)).joined(other.between(kept.times[-1], float("inf")))
