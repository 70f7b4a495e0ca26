"""Which process a series comes from, as far as its labels tell."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import NamedTuple

from slo_operator.core.counting.counters import Counters, Side
from slo_operator.core.counting.survey import TERM_LABEL
from slo_operator.core.ledger.bucket import Group
from slo_operator.core.promql import Matcher, Selector

Labels = tuple[tuple[str, str], ...]
"""Sorted by name."""

MAX_NAME_LENGTH = 300
_TARGET_LABEL = re.compile(
    r"(^|[._])(instance|pod|hostname|task|worker|pid|alloc)([._](id|name|uid|ip))?$|^host[._](name|id)$|^cluster$"
)
# The labels that differ when one process is scraped twice: by two jobs, two Services or two Prometheus servers.
_SCRAPE_LABEL = re.compile(
    r"(scrape_|kubernetes_)?(job|service|endpoint)|kubernetes_name|prometheus|(__|prometheus_|receive_)?replica(__)?"
)


class SeriesID(NamedTuple):
    name: str
    labels: Labels
    """Without a bucket's boundary, so that it stays the same series when that is spelt anew."""
    side: Side
    group: Group
    target: Labels
    """The labels that name the pod or host."""
    scrape: Labels
    """The labels that say how it was scraped."""
    job: str

    @property
    def process(self) -> tuple[Labels, str]:
        return self.target, self.job

    @property
    def counter(self) -> tuple[Side, Labels]:
        """What is the same however it was scraped."""
        return self.side, tuple(pair for pair in self.labels if pair not in self.scrape)

    def __str__(self) -> str:
        text = str(Selector(self.name, tuple(Matcher(name, "=", value) for name, value in self.labels)))
        return text if len(text) <= MAX_NAME_LENGTH else f"{text[: MAX_NAME_LENGTH - 3]}..."


def identify(counters: Counters, source: int, labels: Mapping[str, str], group_by: Collection[str]) -> SeriesID:
    ignored = ("__name__", TERM_LABEL, "le") if counters.buckets else ("__name__", TERM_LABEL)
    pairs = tuple(sorted(pair for pair in labels.items() if pair[0] not in ignored))
    target = tuple(pair for pair in pairs if _names_a_target(pair[0]))
    if all(name == "cluster" for name, _ in target):
        # Beside an instance, these name what was served.
        target = tuple(pair for pair in pairs if pair[0] in ("cluster", "host", "node"))
    # Applications use these names too: an endpoint may be a route, and what is grouped by is meant to differ.
    scrape = tuple(p for p in pairs if target and _names_a_scrape(p[0]) and p[0] not in group_by and p[1][:1] != "/")
    return SeriesID(
        counters.sources[source].selector.name,
        pairs,
        counters.side_of(source, labels),
        tuple(labels.get(name, "") for name in group_by),
        target,
        scrape,
        labels.get("job", ""),
    )


@lru_cache(1024)
def _names_a_target(label: str) -> bool:
    return bool(_TARGET_LABEL.search(label))


@lru_cache(1024)
def _names_a_scrape(label: str) -> bool:
    return bool(_SCRAPE_LABEL.fullmatch(label))
