"""Series that appear. Their first value is new events, or what an old counter had counted before it came into view.

One process that is scraped twice, under different labels, is recognised as one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import NamedTuple

from slo_operator.counting.bucket import Cause
from slo_operator.counting.process import HANDFUL, LIKELY_NEW, Judgement, ScrapedProcess, size
from slo_operator.counting.traces import GRID, Labels, SeriesID, Trace, gathered
from slo_operator.indicators.counters import Side
from slo_operator.times import HOUR, MINUTE, Span

# Smaller counters are often alike by chance.
TELLING_VALUE = 50
# The share of samples that must agree. A restart or a glitch may reach only one of two scrapes.
AGREEMENT = 0.9

_Scrape = dict[tuple[Side, Labels], Trace]
# First values up to this size count as new events, even on a process that was not being scraped.
SMALL_ON_NEW_PROCESS = 5 * HANDFUL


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


class Service(NamedTuple):
    """What the other processes say of a birth."""

    rate: float
    """The events a second of these series."""
    traces: Sequence[Trace]
    unwatched: float | None
    """For how long nothing was scraped before it. None if nothing ever was."""


@dataclass(frozen=True)
class Birth:
    """The series of one process that began with the same scrape, with no earlier value known."""

    process: ScrapedProcess
    time: float
    traces: list[Trace]

    @property
    def size(self) -> float:
        return size((trace, trace.values[0]) for trace in self.traces)

    @property
    def on_known_process(self) -> bool:
        return self.time > self.process.first_seen + self.process.interval / 2

    @property
    def is_plainly_new(self) -> bool:
        """No earlier value can matter: the process could have served all of it since the shortest gap began."""
        process = self.process
        if not self.on_known_process:
            return self.size <= process.usual(self.time) * GRID / process.interval
        if self.size <= HANDFUL:
            return True
        return self.size <= 2 * process.usual(self.time) + SMALL_ON_NEW_PROCESS

    def is_new(self, service: Service) -> bool:
        """A process that started while nothing was scraped may have been busier then."""
        small = LIKELY_NEW if self.on_known_process else SMALL_ON_NEW_PROCESS
        has_total = any(Side.TOTAL in trace.id.side for trace in self.process.traces)
        own = self.process.rate * (HOUR + 4 * (service.unwatched or 0))
        return self.size <= max(small, own, service.rate * 2 * MINUTE * has_total)

    def errors(self, *, part_is_good: bool) -> float:
        total, part = (sum(t.values[0] for t in self.traces if side in t.id.side) for side in (Side.TOTAL, Side.PART))
        return total - part if part_is_good else part


def births(process: ScrapedProcess, span: Span) -> list[Birth]:
    born = sorted((t for t in process.traces if span.start < t.times[0] <= span.end), key=lambda t: t.times[0])
    # A process's series may be stamped a moment apart.
    together = groupby(born, key=lambda t: process.scrape_before(t.times[0]) if len(born) > 1 else None)
    return [Birth(process, traces[0].times[0], traces) for traces in (list(group) for _, group in together)]


def with_renamed_linked(process: ScrapedProcess, span: Span) -> ScrapedProcess:
    """Give series that took over from others of the process, in its very next scrape, those as their past."""
    last_seen = max(trace.times[-1] for trace in process.traces)
    if all(trace.times[-1] == last_seen for trace in process.traces):
        return process
    linked: dict[Trace, Trace] = {}
    for birth in births(process, span):
        before = process.scrape_before(birth.time)
        ended = [t for t in process.traces if before and abs(t.times[-1] - before) < process.interval / 2]
        old = sorted(ended, key=lambda trace: (trace.id.side.value, trace.values[-1]))
        new = sorted(birth.traces, key=lambda trace: (trace.id.side.value, trace.values[0]))
        if len(old) == len(new) and any(trace.values[-1] for trace in old):
            pairs = list(zip(old, new, strict=True))
            if all(_takes_over(process, *pair) for pair in pairs) and _is_renaming(pairs):
                linked |= {b: Trace(b.id, a.times[-1:], a.values[-1:]).joined(b) for a, b in pairs}
    return ScrapedProcess([linked.get(trace, trace) for trace in process.traces]) if linked else process


def _takes_over(process: ScrapedProcess, old: Trace, new: Trace) -> bool:
    rise, seconds = new.values[0] - old.values[-1], new.times[0] - old.times[-1]
    pace = process.peak(new.times[0]) + HANDFUL
    return old.id.side is new.id.side and rise >= 0 and process.could_serve(rise, pace, seconds)


def _is_renaming(pairs: Sequence[tuple[Trace, Trace]]) -> bool:
    """One small series may well expire just as another is born."""
    has_other_labels = all(dict(old.id.labels).keys() != dict(new.id.labels).keys() for old, new in pairs)
    return has_other_labels or any(old.values[-1] >= TELLING_VALUE for old, _ in pairs)


def past_of(born: Sequence[Birth], earlier: Sequence[Trace]) -> Iterator[Trace]:
    """What bears on these births of their targets' earlier values, as each series' last.

    That is the past of the series that were born, unless their process has restarted since. For a process that
    comes back it is also its last scrape, which shows what was missing from it.
    """
    by_process: dict[object, list[Trace]] = defaultdict(list)
    for trace in earlier:
        by_process[trace.id.process].append(trace)
    for birth in born:
        if not (own := by_process[birth.traces[0].id.process]):
            continue
        largest = max(own, key=lambda trace: max(trace.values))
        since = (trace.between(0, birth.time - 1) for trace in birth.process.traces if trace.id == largest.id)
        falls = ScrapedProcess([gathered([largest, *since])[0]]).falls()
        restarted = max((fall.since for fall in falls if fall.after < fall.before / 2), default=0)
        last_scrape, ids = max(trace.times[-1] for trace in own), {trace.id for trace in birth.traces}
        for trace in own:
            is_wanted = trace.id in ids or (not birth.on_known_process and trace.times[-1] == last_scrape)
            if is_wanted and trace.times[-1] > restarted + GRID * birth.on_known_process * bool(restarted):
                yield Trace(trace.id, trace.times[-1:], trace.values[-1:])


def judge_birth(birth: Birth, service: Service, span: Span, *, part_is_good: bool) -> Iterator[Judgement]:
    """`extra` is the first value, if it counts."""
    errors = birth.errors(part_is_good=part_is_good)
    is_duplicate = not birth.is_plainly_new and _copies_live_series(birth, service)
    # Old counters that come into view bring their good series along.
    is_burst = birth.on_known_process and errors >= birth.size
    is_new = not is_duplicate and (birth.is_plainly_new or is_burst or birth.is_new(service))
    may_be_a_burst = errors > birth.size / 2 and service.unwatched is not None
    may_be_a_backlog = service.unwatched == 0 and birth.size <= LIKELY_NEW
    for trace in birth.traces:
        first = trace.values[0]
        if is_new:
            yield Judgement(trace.id, birth.time, first)
        elif is_duplicate:
            growth = trace.between(0, span.end).values[-1] - first
            yield Judgement(trace.id, birth.time, doubt=Cause.DUPLICATE, fewer=max(0, growth), more=first)
        elif may_be_a_burst:
            yield Judgement(trace.id, birth.time, first, doubt=Cause.APPEARANCE, fewer=first)
        elif birth.on_known_process or may_be_a_backlog:
            yield Judgement(trace.id, birth.time, doubt=Cause.APPEARANCE, more=first)


def judge_dropped_samples(birth: Birth) -> Iterator[Judgement]:
    """Doubt for the events that series were born with, where the backend subtracts those from every later sample.

    They may be as many as the next scrape brought. A series that joins a running process was born with one at least,
    or with all that the process's other series fell short by in that scrape.
    """
    traces, process, least = [trace for trace in birth.traces if trace.id.lacks_first_sample], birth.process, 0.0
    if traces and birth.on_known_process and (dropped := process.scrape_before(birth.time)):
        served = size((step.trace, max(0, step.rise)) for step in process.steps_at(dropped))
        older = ScrapedProcess([trace for trace in process.traces if trace.times[0] < birth.time])
        least = max(1, older.peak(dropped) - served)
    for trace in traces:
        if lost := max(trace.values[0], least):
            yield Judgement(trace.id, birth.time, doubt=Cause.FIRST_SAMPLE, more=lost)


def _copies_live_series(birth: Birth, service: Service) -> bool:
    """Whether it goes on with the same values as older series that are still scraped."""
    live = [t for t in service.traces if t.times[0] < birth.time - GRID and t.times[-1] > birth.time]
    largest = max(birth.traces, key=lambda trace: trace.values[0])
    if largest.values[0] < TELLING_VALUE or largest.values[-1] == largest.values[0]:
        return False
    return all(any(t.id.side is born.id.side and follows(born, t) for t in live) for born in birth.traces)
