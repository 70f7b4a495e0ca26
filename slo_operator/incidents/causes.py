"""Searches the labels of an incident's series for where its excess bad events are.

An explanation is up to three label sets. It is judged by how much likelier it makes the counts than one failure rate
for all would, less a price for each label and each further set. So the busiest route gains nothing by having the most
errors.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from slo_operator.api.status import MAX_CAUSES, IncidentCause
from slo_operator.budget import Tally

MOST_LABELS = 3
FEWEST_EXCESS = 3
SMALLEST_SHARE = 0.05
# Prices, as shares of the excess. Real failures are uneven, and with enough events any unevenness is significant.
PRICE_OF_ANY, PRICE_OF_ANOTHER, PRICE_OF_A_LABEL = 0.04, 0.05, 0.02
_FIRST_CHOICES, _CHOICES = 8, 80
_TRUST_AFTER_ERRORS = 5

Labels = tuple[tuple[str, str], ...]
"""Sorted by name."""


class Observed(NamedTuple):
    """Some events of an incident, against what a calm time would have brought."""

    bad: float
    total: float
    expected: float
    """The bad events that the calm rates would have given."""

    @property
    def excess(self) -> float:
        return self.bad - self.expected

    @property
    def is_raised(self) -> bool:
        """Beyond chance, which also has its part in the calm rates."""
        return self.excess > 5 * math.sqrt(max(0, self.expected))

    def less(self, other: Observed) -> Observed:
        return Observed(self.bad - other.bad, self.total - other.total, self.expected - other.expected)


@dataclass(frozen=True, slots=True)
class _Candidate:
    labels: Labels
    rows: frozenset[int]
    sums: Observed


def find_causes(
    during: Mapping[Labels, Tally], calm: Mapping[Labels, Tally], names: Collection[str], allowed: float = 1
) -> list[IncidentCause]:
    """Both hold the counts of each series. Only the labels of these names are tried. `allowed` is an error ratio."""
    search = _Search(during, _if_calm(during, calm, allowed), names)
    return [search.cause(candidate) for candidate in sorted(search.best(), key=lambda found: -found.sums.excess)]


def worth_of(during: Mapping[Labels, Tally], calm: Mapping[Labels, Tally], name: str, allowed: float = 1) -> float:
    """How much one label explains by itself."""
    search = _Search(during, _if_calm(during, calm, allowed), [name])
    return max(map(search.gain_alone, search.candidates), default=0)


def _if_calm(during: Mapping[Labels, Tally], before: Mapping[Labels, Tally], allowed: float) -> Mapping[Labels, Tally]:
    """A time that burnt just as fast is part of the incident. Measured against it, the cause would look usual."""
    now, then = (reduce(Tally.plus, period.values(), Tally()) for period in (during, before))
    if then.total <= 0 or then.bad <= allowed * then.total:
        return before
    excess = now.bad - then.bad / then.total * now.total
    return before if excess > max(now.bad / 5, 2 * math.sqrt(max(0, now.bad))) else {}


class _Search:
    def __init__(self, during: Mapping[Labels, Tally], calm: Mapping[Labels, Tally], names: Collection[str]) -> None:
        series = [labels for labels, tally in during.items() if tally.total > 0]
        self._labels = [dict(labels) for labels in series]
        usual = _usual_ratios(series, calm)
        self._rows = [
            Observed(*during[one], ratio * during[one].total) for one, ratio in zip(series, usual, strict=True)
        ]
        self._all = self._sums(range(len(series)))
        values = {
            name: {value for labels in {*during, *calm} for own, value in labels if own == name} for name in names
        }
        self._breadth = {name: len(found) for name, found in values.items()}
        self.candidates = self._candidates(sorted(names)) if self._all.excess >= FEWEST_EXCESS else []

    def best(self) -> list[_Candidate]:
        ranked = sorted(self.candidates, key=lambda one: -self._score([one], [one.sums]))
        firsts = [one for one in ranked if _is_worse(one.sums, self._all.less(one.sums))][:_FIRST_CHOICES]
        # A broad cause may stand out only once a narrow one is taken away.
        choices = [one for place, one in enumerate(ranked) if place < _CHOICES or len(one.labels) == 1]
        explanations = [self._completed(first, choices) for first in firsts]
        score, chosen = max(explanations, key=lambda pair: pair[0], default=(0, []))
        return chosen if score > 0 and not self._rose_like_the_rest(chosen) else []

    def gain_alone(self, candidate: _Candidate) -> float:
        return self._gain(candidate.sums) + self._gain(self._all.less(candidate.sums))

    def cause(self, found: _Candidate) -> IncidentCause:
        share, traffic = min(1, found.sums.excess / self._all.excess), found.sums.total / self._all.total
        return IncidentCause(
            labels=dict(found.labels), share=round(100 * share, 1), traffic_share=float(f"{100 * traffic:.3g}")
        )

    def _rose_like_the_rest(self, chosen: Sequence[_Candidate]) -> bool:
        """If all failure rates are multiplied alike, a route that always fails a little has most of the excess."""
        rest = self._all.less(self._sums(frozenset[int]().union(*(one.rows for one in chosen))))
        return (
            rest.is_raised
            and rest.excess >= 2 * _TRUST_AFTER_ERRORS
            and all(one.sums.bad * rest.expected < 1.5 * rest.bad * one.sums.expected for one in chosen)
        )

    def _candidates(self, names: Sequence[str]) -> list[_Candidate]:
        """Of label sets that pick the same series, only the shortest, and then the broadest."""
        everything = frozenset(range(len(self._rows)))
        found: dict[frozenset[int], _Candidate] = {}
        level = [_Candidate((), everything, self._all)]
        for _ in range(MOST_LABELS):
            narrower = {
                one.labels: one
                for wider in level
                for name in names
                for one in self._split(wider, name)
                if one.rows != wider.rows
            }
            ranked = sorted(narrower.values(), key=self._tie_break)
            level = [one for one in ranked if found.setdefault(one.rows, one) is one]
            level = sorted(level, key=lambda one: -self.gain_alone(one))[:_CHOICES]
        return list(found.values())

    def _split(self, wider: _Candidate, name: str) -> Iterable[_Candidate]:
        by_value = defaultdict(list)
        for row in wider.rows:
            by_value[self._labels[row].get(name, "")].append(row)
        for value, rows in by_value.items():
            if value and (sums := self._sums(rows)).excess >= max(FEWEST_EXCESS, SMALLEST_SHARE * self._all.excess):
                yield _Candidate(tuple(sorted((*wider.labels, (name, value)))), frozenset(rows), sums)

    def _tie_break(self, candidate: _Candidate) -> tuple[object, ...]:
        """An address says less to a reader than the pod's name does."""
        names = [name for name, _ in candidate.labels]
        return sum(self._breadth[name] for name in names), "instance" in names, candidate.labels

    def _completed(self, first: _Candidate, choices: Sequence[_Candidate]) -> tuple[float, list[_Candidate]]:
        chosen, parts, taken = [first], [first.sums], first.rows
        score = self._score(chosen, parts)
        while len(chosen) < MAX_CAUSES:
            options, left = [], reduce(Observed.less, parts, self._all)
            for one in choices:
                if not any(one.rows <= other.rows or other.rows <= one.rows for other in chosen):
                    own = one.sums.less(self._sums(one.rows & taken))
                    is_large = own.excess >= SMALLEST_SHARE * self._all.excess
                    if is_large and own.is_raised and _is_worse(own, left.less(own)):
                        options.append((self._score([*chosen, one], [*parts, own]), one, own))
            if not options or (best := max(options, key=lambda option: option[0]))[0] <= score:
                break
            score, chosen, parts, taken = best[0], [*chosen, best[1]], [*parts, best[2]], taken | best[1].rows
        return score, chosen

    def _score(self, chosen: Sequence[_Candidate], parts: Sequence[Observed]) -> float:
        """`parts` are the sums of what each adds to those before it."""
        rest = reduce(Observed.less, parts, self._all)
        by_chance = 4 + math.log(len(self._rows))
        price = self._all.excess * (PRICE_OF_ANY + PRICE_OF_ANOTHER * (len(chosen) - 1)) + by_chance * len(chosen)
        price += sum((len(one.labels) - 1) * (PRICE_OF_A_LABEL * one.sums.excess + 4) for one in chosen)
        return sum(map(self._gain, (*parts, rest))) - price

    def _gain(self, sums: Observed) -> float:
        """The log-likelihood of these counts with a failure rate of their own, less that with the common one."""
        if sums.total <= 1e-9:
            return 0
        bad, usual = min(max(0, sums.bad), sums.total), sums.expected / sums.total
        common = usual + _rate(self._all) * (1 - usual)
        return _log_likelihood(bad, sums.total, max(bad / sums.total, usual)) - _log_likelihood(bad, sums.total, common)

    def _sums(self, rows: Collection[int]) -> Observed:
        return Observed(*map(sum, zip(*(self._rows[row] for row in rows), strict=True))) if rows else Observed(0, 0, 0)


def _is_worse(part: Observed, rest: Observed) -> bool:
    return rest.total > 1e-6 and _rate(part) > 1.5 * _rate(rest)


def _rate(sums: Observed) -> float:
    """The share that failed of the events that would have been good."""
    return max(0, sums.excess) / (sums.total - sums.expected) if sums.total - sums.expected > 1e-9 else 0


def _log_likelihood(bad: float, total: float, ratio: float) -> float:
    ratio = min(max(ratio, 1e-12), 1 - 1e-12)
    return bad * math.log(ratio) + (total - bad) * math.log1p(-ratio)


def _usual_ratios(series: Sequence[Labels], calm: Mapping[Labels, Tally]) -> list[float]:
    """A series with few calm errors, or a new one, goes by the label that says most about the calm time's errors."""
    by_name: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
    overall = Tally()
    for labels, tally in calm.items():
        overall = overall.plus(tally)
        for name, value in labels:
            by_name[name][value] = by_name[name][value].plus(tally)
    if overall.bad <= 0 or overall.total <= 0:
        return [0] * len(series)

    def shrunk(tally: Tally, towards: float) -> float:
        # Else a route that always fails a little, and has little traffic, would seem to have got worse.
        if tally.bad >= _TRUST_AFTER_ERRORS and tally.bad > 2 * towards * tally.total > 0:
            return min(1, tally.bad / tally.total)
        return min(1, (max(0, tally.bad) + _TRUST_AFTER_ERRORS) / (tally.total + _TRUST_AFTER_ERRORS / towards))

    def fit(name: str) -> float:
        tallies = [tally for tally in by_name[name].values() if tally.total > 0]
        missing = overall.total - sum(tally.total for tally in tallies)
        fitted = sum(_log_likelihood(min(t.bad, t.total), t.total, t.bad / t.total) for t in tallies)
        return -math.inf if missing > overall.total / 100 else fitted - 2 * len(tallies)

    telling, mean = max(by_name, key=fit, default=""), overall.bad / overall.total
    priors = {value: shrunk(tally, mean) for value, tally in by_name[telling].items()}
    return [shrunk(calm.get(one, Tally()), priors.get(dict(one).get(telling, ""), mean)) for one in series]
