"""Asks for the bad and total events of each series, during an incident and in the calm before it."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from slo_operator.alerts.thresholds import thresholds_of
from slo_operator.api.status import IncidentCause
from slo_operator.backend import Backend, Series
from slo_operator.budget import Tally
from slo_operator.figures import Burn
from slo_operator.incidents.causes import Labels, find_causes, worth_of
from slo_operator.indicators.base import EventIndicator, SeriesCounts
from slo_operator.indicators.terms import sum_by
from slo_operator.objective import Objective
from slo_operator.problems import NoFigures, QueryTooLarge
from slo_operator.times import HOUR, MINUTE, Span

_SPEAKS_OF_AN_OUTCOME = re.compile(
    "code|status|outcome|exception|error|result|reason|flags|class|success", re.IGNORECASE
)
MOST_SERIES = 10_000
MOST_LABELS_TRIED = 24
# Of a longer incident, the end is looked at.
LONGEST = 6 * HOUR
SHORTEST_CALM, LONGEST_CALM, BEFORE_THE_START = HOUR, 2 * HOUR, 5 * MINUTE
Answers = list[tuple[list[Series], list[Series]]]
"""The totals and the parts, during the incident and before it."""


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


@dataclass(frozen=True)
class CauseSearch:
    backend: Backend
    indicator: EventIndicator
    shortest_range: int
    """One that holds several scrapes."""
    only: Collection[str] = ()
    """The labels to try, if not all."""
    allowed: float = 1
    """The error ratio above which a time is not calm."""

    async def causes(self, incident: Span, earlier: Sequence[Span] = ()) -> list[IncidentCause]:
        """`earlier` are other incidents, which are no calm time. Raises a Problem."""
        during = Span(
            min(max(incident.start, incident.end - LONGEST), incident.end - self.shortest_range), incident.end
        )
        spans = [during, self._calm_before(min(incident.start, during.start), during.seconds, earlier)]
        try:
            answers = await self._by_series(spans)
        except QueryTooLarge:
            answers = None
        answers = answers or await self._narrowed(spans)
        return await asyncio.to_thread(self._found, answers)

    def _found(self, answers: Answers) -> list[IncidentCause]:
        """Where there was nothing to search, no cause would read as if everything had failed alike."""
        during, calm, names = self._tallies(answers)
        if not any(tally.bad > 0 for tally in during.values()):
            raise NoFigures("The backend has no series with its bad events.")
        if self.only and not names:
            raise NoFigures(f"--by {', '.join(self.only)} does not tell its series apart. Try it without --by.")
        return find_causes(during, calm, names, self.allowed)

    def _calm_before(self, start: int, seconds: int, earlier: Sequence[Span]) -> Span:
        seconds = max(min(max(seconds, SHORTEST_CALM), LONGEST_CALM), 2 * self.shortest_range)
        margin = min(BEFORE_THE_START, 2 * self.shortest_range)
        calm = Span(start - margin - seconds, start - margin)
        for other in sorted(earlier, reverse=True):
            if other.overlaps(calm) and calm.end - other.end >= seconds / 4:
                return Span(other.end, calm.end)
            if other.overlaps(calm):
                calm = Span(other.start - margin - seconds, other.start - margin)
        return calm

    async def _by_series(self, spans: Sequence[Span]) -> Answers | None:
        if not self.only and await self._count(self._counts(spans[0]).present, spans[0]) <= MOST_SERIES:
            return await self._ask(spans, None)
        return None

    async def _narrowed(self, spans: Sequence[Span]) -> Answers:
        """Judge each label alone. Then take the most telling ones, while their combinations stay few enough."""
        present, at = self._counts(spans[0]).present, spans[0]
        worth = {}
        for name in list(self.only) or await self._label_names(present, at):
            if 1 < await self._count(sum_by([name], present), at) <= MOST_SERIES:
                during, calm, _ = self._tallies(await self._ask(spans, [name]))
                worth[name] = await asyncio.to_thread(worth_of, during, calm, name, self.allowed)
        chosen: list[str] = []
        for name in sorted(worth, key=lambda name: -worth[name]):
            chosen += [name] * (await self._count(sum_by([*chosen, name], present), at) <= MOST_SERIES)
        for count in range(len(chosen), 1, -1):
            if answers := await self._try(spans, chosen[:count]):
                return answers
        return await self._ask(spans, chosen[:1])

    async def _label_names(self, present: str, span: Span) -> list[str]:
        some = await self.backend.instant(f"topk(20, {present})", span.end)
        return sorted(shared_names(some, [], self.indicator.outcome_labels))[:MOST_LABELS_TRIED]

    async def _try(self, spans: Sequence[Span], names: Sequence[str]) -> Answers | None:
        try:
            return await self._ask(spans, names)
        except QueryTooLarge:
            return None

    async def _ask(self, spans: Sequence[Span], names: Sequence[str] | None) -> Answers:
        async def ask(query: str, span: Span) -> list[Series]:
            return await self.backend.instant(query if names is None else sum_by(names, query), span.end)

        each = zip(spans, map(self._counts, spans), strict=True)
        return [(await ask(counts.total, span), await ask(counts.part, span)) for span, counts in each]

    async def _count(self, query: str, span: Span) -> float:
        return sum(series.value for series in await self.backend.instant(f"count({query})", span.end))

    def _counts(self, span: Span) -> SeriesCounts:
        counts = self.indicator.counts_by_series(span.seconds)
        assert counts, "only an indicator that has causes is searched"
        return counts

    def _tallies(self, answers: Answers) -> tuple[dict[Labels, Tally], dict[Labels, Tally], set[str]]:
        def by(names: Collection[str]) -> list[dict[Labels, Tally]]:
            return [tallies_by(names, *sides, part_is_good=self.indicator.part_is_good) for sides in answers]

        names = shared_names(*answers[0], self.indicator.outcome_labels)
        periods = by(names)
        if restating := restating_outcome(names, *periods):
            periods = by(names := names - restating)
        return periods[0], periods[1], names


async def causes_of_burn(
    objective: Objective, backend: Backend, burn: Burn, scrape_interval: float
) -> list[IncidentCause] | None:
    """None if the indicator has no series to search. Raises a Problem."""
    if not (events := objective.indicator.events) or not events.counts_by_series(MINUTE):
        return None
    shortest = thresholds_of(objective, scrape_interval).rate_range
    return await CauseSearch(backend, events, shortest, allowed=float(objective.target.allowed)).causes(burn.span)
