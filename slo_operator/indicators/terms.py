"""One query of several terms, told apart by a label, so that all come from one replica at one time."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

from slo_operator.indicators.counters import Counter
from slo_operator.promql import Selector, Template
from slo_operator.promql.tree import label_list
from slo_operator.times import MINUTE, format_duration

TERM_LABEL = "slo_term"
# How finely coverage is probed.
LOOKBACK = 5 * MINUTE


class Term(StrEnum):
    TOTAL = "total"
    PART = "part"
    HEAD = "head"
    TAIL = "tail"
    """The scrapes just before the span, and at its end."""
    PROBES = "probes"
    """How many evenly spaced instants had data."""
    SAMPLES = "samples"
    """How many raw samples the counts rest on."""
    UNSEEN = "unseen"
    """There are no series, so any counts come from a fallback in the query."""
    OUT_OF_RANGE = "out_of_range"
    """The query gave a value that cannot be counted."""


def tagged(terms: Mapping[str, str] | Mapping[Term, str]) -> str:
    return " or ".join(f'label_replace({query}, "{TERM_LABEL}", "{term}", "", "")' for term, query in terms.items())


def sum_by(labels: Sequence[str], query: str) -> str:
    return f"sum by {label_list(tuple(labels))} ({query})" if labels else f"sum({query})"


def without_left_edge(seconds: float) -> float:
    """Prometheus 2 includes a range's left edge, which would put a sample into two spans."""
    return seconds - 0.001


def any_present(selectors: Iterable[Selector], seconds: float) -> str:
    """A query that gives something if any of them had a series in the last `seconds`. Empty without selectors."""
    return " or ".join(f"count(last_over_time({one}[{format_duration(seconds)}]))" for one in selectors)


def is_probed(seconds: int) -> bool:
    """A short span simply has data or has none."""
    return seconds > 2 * LOOKBACK


def probe_terms(presence: str, seconds: int) -> dict[Term, str]:
    probes = f"{format_duration(without_left_edge(seconds))}:{format_duration(LOOKBACK)}"
    return {Term.PROBES: f"count_over_time({presence}[{probes}])"} if is_probed(seconds) else {}


def coverage_terms(series: Counter, seconds: int) -> dict[Term, str]:
    return {
        Term.HEAD: f"max(count_over_time({series.over(LOOKBACK, offset=seconds)}))",
        Term.TAIL: f"max(count_over_time({series.over(LOOKBACK)}))",
        **probe_terms(f"count(last_over_time({series.over(without_left_edge(LOOKBACK))}))", seconds),
    }


def sample_terms(templates: Iterable[Template], seconds: int) -> dict[Term, str]:
    """A query's value may fall as data arrives, so only its samples tell which of two readings is the fuller."""
    selectors = dict.fromkeys(one for template in templates for one in template.named_selectors())
    each = (f"sum(count_over_time({one}[{format_duration(without_left_edge(seconds))}]))" for one in selectors)
    parts = {str(index): query for index, query in enumerate(each)}
    return {Term.SAMPLES: f"sum({tagged(parts)})"} if parts else {}
