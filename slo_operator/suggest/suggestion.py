"""A suggested SLO: the target that its history supports, its evidence and its manifest."""

import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from slo_operator.api import names
from slo_operator.api.labels import as_label_value, is_namespace
from slo_operator.backend import Series
from slo_operator.budget import Budget, Tally, Target
from slo_operator.phrases import amount, percent
from slo_operator.promql.go_template import literal
from slo_operator.suggest.candidates import Candidate
from slo_operator.suggest.metrics import RequestMetric, Skipped
from slo_operator.suggest.paging import SuggestedPaging
from slo_operator.times import DAY, HOUR, MINUTE, format_duration

TARGETS = tuple(map(Target.of, (99.99, 99.95, 99.9, 99.5, 99, 95, 90)))
LEFT_OVER = Decimal("0.25")
# A threshold is chosen so that it supports a target of 99.
FAST_SHARE = 0.9925
_ROUND_SECONDS = tuple(
    map(Decimal, ("0.005", "0.01", "0.025", "0.05", "0.1", "0.25", "0.5", "1", "2.5", "5", "10", "30", "60", "300"))
)
_MAX_NAME = 63
_MAX_SERVICE = 253
_MAX_LISTED = 20
_FEW_BAD_EVENTS = 10


def supported_target(error_ratio: Decimal) -> Target | None:
    return next((target for target in TARGETS if Budget(target, error_ratio).remaining >= LEFT_OVER), None)


def usual_boundary(observations: Sequence[Series], series: Sequence[Series]) -> Decimal | None:
    """The lowest boundary that nearly all requests are within, or else the highest.

    The arguments are the sum and the count of the buckets by `le`, at some times. Only a boundary that every series
    has can be counted: at all of those times if there is one, or else at the last.
    """
    sums, counts = _by_boundary(observations), _by_boundary(series)
    everything, all_series = sums.pop(Decimal("Infinity"), {}), counts.pop(Decimal("Infinity"), {})
    for times in (sorted(all_series), sorted(all_series)[-1:]):
        whole = [le for le in sorted(counts) if le > 0 and all(counts[le].get(t) == all_series[t] for t in times)]
        if times and whole:
            enough = FAST_SHARE * sum(everything.get(t, 0) for t in times)
            return next((le for le in whole if sum(sums[le].get(t, 0) for t in times) >= enough), whole[-1])
    return None


def round_boundary(usual: float, units_per_second: int) -> Decimal:
    """Return a round threshold for a native histogram, which has no fixed boundaries."""
    each = [seconds * units_per_second for seconds in _ROUND_SECONDS]
    return next((boundary for boundary in each if usual <= boundary), each[-1])


def _by_boundary(answer: Sequence[Series]) -> dict[Decimal, dict[float, float]]:
    """One boundary may be spelled as 1 and as 1.0."""
    found: dict[Decimal, dict[float, float]] = defaultdict(dict)
    for labels, points in answer:
        with suppress(ArithmeticError):
            if not (boundary := Decimal(labels.get("le", ""))).is_nan():
                for time, value in points:
                    found[boundary][time] = found[boundary].get(time, 0) + (value if math.isfinite(value) else 0)
    return found


def spell_boundary(metric: RequestMetric, boundary: Decimal) -> tuple[str, str]:
    """As a duration for people, and as the spec's threshold, which is a duration only if the name has the unit."""
    seconds = boundary / (metric.units_per_second or 1)
    duration = f"{seconds.normalize():f}s" if seconds >= 1 else f"{(seconds * 1000).normalize():f}ms"
    has_unit = metric.name.endswith(("_seconds", "_milliseconds", "_microseconds"))
    return duration, duration if has_unit else f"{boundary.normalize():f}"


@dataclass(frozen=True)
class Suggestion:
    candidate: Candidate
    spec: dict[str, Any]
    budget: Budget
    tally: Tally
    seconds_with_data: float
    is_doubtful: bool
    paging: SuggestedPaging | None = None

    @property
    def namespace(self) -> str | None:
        return self.candidate.namespace if is_namespace(self.candidate.namespace) else None


def draft_spec(candidate: Candidate, window: str, datasource: str, duration: str, threshold: str) -> dict[str, Any]:
    """With the lowest target, until the history has been counted."""
    promise = "Requests are answered without a server error." if candidate.faults else "Probes succeed."
    if candidate.slices:
        promise = candidate.slices.description
    return {
        "description": f"Requests are answered within {duration}." if candidate.is_latency else promise,
        "service": candidate.service.name[:_MAX_SERVICE],
        "target": 90,
        "window": window,
        **({} if datasource == names.DEFAULT_DATASOURCE else {"datasource": datasource}),
        "indicator": candidate.indicator(threshold),
    }


def scrape_fields(measured: float, assumed: float) -> dict[str, str]:
    """A range with one sample has no increase, so the alerts of a rarely scraped service would never fire."""
    if measured < 1.2 * max(MINUTE, assumed):
        return {}
    return {"scrapeInterval": format_duration(MINUTE * math.ceil(0.95 * measured / MINUTE))}


def manifests_of(suggestions: Sequence[Suggestion]) -> list[dict[str, Any]]:
    return [_manifest(each, name) for each, name in zip(suggestions, _unique_names(suggestions), strict=True)]


def _manifest(suggestion: Suggestion, name: str) -> dict[str, Any]:
    metadata: dict[str, Any] = {"name": name} | ({"namespace": suggestion.namespace} if suggestion.namespace else {})
    alerting: dict[str, Any] = {}
    if owner := suggestion.candidate.owner:
        # An SLO's own label reaches its alerts only where the operator exports it.
        label, value = owner
        metadata["labels"], alerting["labels"] = {label: as_label_value(value)}, {label: literal(value[:_MAX_SERVICE])}
    if suggestion.paging and suggestion.paging.page:
        alerting["page"] = suggestion.paging.page
    spec = suggestion.spec | ({"alerting": alerting} if alerting else {})
    return {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "metadata": metadata, "spec": spec}


def _unique_names(suggestions: Sequence[Suggestion]) -> list[str]:
    """Namesakes all get a longer name, so that none depends on which of them came first."""
    choices = [_names_for(suggestion) for suggestion in suggestions]
    places = [suggestion.namespace or "default" for suggestion in suggestions]
    uses = Counter((place, name) for place, own in zip(places, choices, strict=True) for name in set(own))
    return [
        next((name for name in own if uses[place, name] == 1 and len(name) <= _MAX_NAME), own[-1])
        for place, own in zip(places, choices, strict=True)
    ]


def _names_for(suggestion: Suggestion) -> list[str]:
    candidate = suggestion.candidate
    kind, name = "latency" if candidate.is_latency else "availability", _slug(candidate.service.name) or "service"
    if candidate.slices:
        kind = candidate.slices.kind
    scope = "" if suggestion.namespace == candidate.service.scope else candidate.service.scope
    digest = hashlib.sha256(candidate.selector.canonical().encode()).hexdigest()[:8]
    stems = (name, f"{scope}-{name}", f"{name}-{candidate.metric.convention.protocol}", f"{name[:40]}-{digest}")
    return [_slug(f"{stem}-{kind}") for stem in stems]


def _slug(text: str) -> str:
    return re.sub("[^a-z0-9]+", "-", text.lower()).strip("-")


def evidence_lines(suggestion: Suggestion) -> list[str]:
    candidate, tally, budget = suggestion.candidate, suggestion.tally, suggestion.budget
    seconds = suggestion.seconds_with_data
    events = "requests" if candidate.faults or candidate.is_latency else "probes"
    bad, rate = "slow" if candidate.is_latency else "failed", f", {_rate(tally.total / seconds)}" if seconds else ""
    if candidate.slices:
        events, bad, rate = "slices", "late", f" of {candidate.slices.length}"
    lines = [
        f"{candidate.service}, from {candidate.metric.name} ({candidate.metric.convention.title})",
        f"Traffic: {tally.total:,.0f} {events}{rate}",
        f"Attained: {percent(budget.sli_percent)} ({tally.bad:,.0f} {bad}), "
        f"which leaves {percent(budget.remaining_percent)} of the budget",
        f"History: {_length(seconds)} of the {suggestion.spec['window']} window",
        *(suggestion.paging.lines if suggestion.paging else ()),
    ]
    if candidate.left_out:
        lines.append(f"Left out: {_listed(candidate.left_out)}")
    if tally.total * float(budget.target.allowed) < _FEW_BAD_EVENTS:
        lines.append(f"Caution: at this target, so few {events} allow fewer than {_FEW_BAD_EVENTS} bad ones.")
    if suggestion.is_doubtful:
        lines.append("Caution: some samples can be read in more than one way. The target holds for the worst.")
    return [_one_line(line) for line in lines]


def skipped_lines(skipped: Sequence[Skipped]) -> list[str]:
    """One for each reason."""
    by_reason: dict[str, set[str]] = defaultdict(set)
    for each in skipped:
        by_reason[each.reason].add(each.name)
    return [_one_line(f"Skipped {_listed(sorted(own))}: {reason}") for reason, own in by_reason.items()]


def _listed(items: Sequence[str]) -> str:
    rest = f" and {len(items) - _MAX_LISTED:,} more" if len(items) > _MAX_LISTED else ""
    return ", ".join(items[:_MAX_LISTED]) + rest


def _rate(a_second: float) -> str:
    size, unit = next(
        (pair for pair in ((1, "a second"), (MINUTE, "a minute")) if a_second * pair[0] >= 1), (DAY, "a day")
    )
    return f"{amount(a_second * size)} {unit}"


def _length(seconds: float) -> str:
    size, unit = next((pair for pair in ((DAY, "d"), (HOUR, "h")) if seconds >= pair[0]), (MINUTE, "m"))
    return f"{round(seconds / size, 1):g}{unit}"


def _one_line(text: str) -> str:
    """A label's value must neither end a YAML comment nor steer a terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
