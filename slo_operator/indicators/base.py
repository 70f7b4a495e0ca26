"""What all indicators have in common, what those that count events do, and how a spec's fields become them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import TYPE_CHECKING, TypeVar

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.confinement import query_faults
from slo_operator.indicators.counters import Counters
from slo_operator.indicators.terms import LOOKBACK, Term, sum_by
from slo_operator.kube.objects import Key
from slo_operator.problems import FieldPath, Mistake
from slo_operator.promql import Matcher, PromQLError, Selector, Template, tree
from slo_operator.promql.template import Dialect
from slo_operator.times import format_duration


@dataclass(frozen=True)
class Fields:
    """Each method returns what to query, and the canonical form of what the user wrote."""

    path: FieldPath
    dialect: Dialect
    mistakes: list[Mistake]
    confining: tuple[Matcher, ...] = ()
    """Those of the dialect's matchers that keep the SLO to its namespace."""
    forbidden: list[Mistake] = field(default_factory=list)
    namespace: str = "default"
    """The SLO's."""

    def under(self, *path: str | int) -> Fields:
        return replace(self, path=(*self.path, *path))

    def refuse(self, name: str, message: str) -> None:
        self.mistakes.append(Mistake((*self.path, name), message))

    def _check_reach(self, name: str, root: tree.Node) -> None:
        self.forbidden.extend(Mistake((*self.path, name), fault) for fault in query_faults(root, self.confining))

    def selector(self, name: str, text: str) -> tuple[Selector, str]:
        try:
            selector = Selector.parse(text)
        except PromQLError as error:
            self.refuse(name, str(error))
            return Selector("invalid", ()), ""
        self._check_reach(name, tree.VectorSelector(selector.name, selector.matchers))
        return selector.where(*self.dialect.matchers), selector.canonical()

    def template(self, name: str, text: str, *, needs_window: bool = False) -> tuple[Template, str]:
        try:
            template = Template.parse(text, opaque=self.dialect.opaque)
            scoped = template.where(*self.dialect.matchers) if self.dialect.matchers else template
        except PromQLError as error:
            self.refuse(name, str(error))
            return Template.parse("vector(0)"), ""
        if template.root:
            self._check_reach(name, template.root)
        if needs_window and not template.has_window:
            example = f"sum(increase(requests_total[{WINDOW_PLACEHOLDER}]))"
            self.refuse(name, f"must count events over {WINDOW_PLACEHOLDER}, as in {example}")
        return scoped, template.canonical()


if TYPE_CHECKING:
    from slo_operator.indicators.composite import Composite
    from slo_operator.indicators.metric_query import MetricQuery

T = TypeVar("T")


class Indicator(ABC):
    """Its SLI comes from one of three sources: counted events, one query, or other SLOs."""

    __slots__ = ()

    @abstractmethod
    def by_source(
        self,
        events: Callable[[EventIndicator], T],
        query: Callable[[MetricQuery], T],
        members: Callable[[Composite], T],
    ) -> T:
        """Call the function for its source. A new kind has one of these three, so no caller needs to know of it."""

    @property
    def events(self) -> EventIndicator | None:
        """Itself, if it counts events and so has a ledger."""
        return None

    @property
    def members(self) -> Mapping[Key, Decimal]:
        """The SLOs that it is made of, with their weights."""
        return {}

    @property
    def has_past(self) -> bool:
        """Whether it can tell of a range of time, and not only of an instant."""
        return True

    @property
    def bad_events(self) -> str:
        """What an alert calls them."""
        return "Errors"

    @property
    def selectors(self) -> tuple[Selector, ...]:
        """The series that it reads, those of the total first."""
        return tuple(self.selectors_by_field.values())

    @property
    def selectors_by_field(self) -> Mapping[str, Selector]:
        """The counters or histograms that it reads directly, by the spec's field that names them."""
        return {}


@dataclass(frozen=True, slots=True)
class RangeCounts:
    """Queries for each group's events in a range. Either may stand beside any operator without parentheses."""

    total: str
    part: str
    reach: float
    """How many seconds back an event can lie and still be counted."""


@dataclass(frozen=True, slots=True)
class SeriesCounts:
    """Queries for each series' events in a range, and a cheap one that only lists the series."""

    total: str
    part: str
    present: str


@dataclass(frozen=True, slots=True)
class EventIndicator(Indicator):
    """Counts a total and a part of it: the errors, or the good events."""

    identity: tuple[str, ...]
    """The kind and its fields in canonical form. It keys the ledger."""
    part_is_good: bool

    def by_source(self, events: Callable[[EventIndicator], T], query: object, members: object) -> T:
        return events(self)

    @property
    def events(self) -> EventIndicator:
        return self

    @property
    def raw(self) -> CounterIndicator | None:
        """Itself, if it is counted from samples and not in PromQL."""
        return None

    @property
    def sampled(self) -> Selector | None:
        """The series whose samples must be close enough together for the alerts' ranges."""
        return None

    @property
    def probe_every(self) -> float:
        """The seconds between the instants that its PROBES term counts."""
        return LOOKBACK

    @property
    def may_outrun_its_total(self) -> bool:
        """Whether good events go on being counted in a gap of the total, which never makes up for them."""
        return False

    def terms(self, seconds: int, group_by: Sequence[str]) -> Mapping[Term, str]:
        """Queries about the `seconds` up to the evaluation time. An indicator that is read `raw` has none."""
        return {}

    def signs_of_data(self, seconds: float) -> str | None:
        """For an indicator that counts even without series, a query that tells whether the backend holds this time."""
        return None

    def first_terms(self, seconds: int, group_by: Sequence[str]) -> Mapping[Term, str]:
        """The terms for the span in which `signs_of_data` begin. They leave out the time before that."""
        return self.terms(seconds, group_by)

    @abstractmethod
    def counts(self, seconds: int, group_by: Sequence[str], scrape_interval: float) -> RangeCounts:
        """For alert rules: cheap, and close rather than exact."""

    def counts_with_newborns(self, seconds: int, group_by: Sequence[str], scrape_interval: float) -> RangeCounts:
        """The same, and what an error series had counted before its first scrape, which increase() misses."""
        return self.counts(seconds, group_by, scrape_interval)

    def counts_by_series(self, seconds: int) -> SeriesCounts | None:
        """For finding causes. None if its events belong to no series."""
        return None

    @property
    def outcome_labels(self) -> frozenset[str]:
        """Those that say whether an event is bad, and so are no cause."""
        return frozenset()

    @abstractmethod
    def presence(self, seconds: float) -> str:
        """A query that gives something if the total existed in the last `seconds`."""

    def alerting_presence(self, seconds: float) -> str:
        """A query that gives something if all that a burn alert needs existed in the last `seconds`."""
        return self.presence(seconds)

    @property
    def counts_traffic(self) -> bool:
        """Whether its events can stop while its series go on."""
        return False

    @property
    def may_count_good_later(self) -> bool:
        """Whether an event can be in the total for a while before it is counted as good."""
        return False


@dataclass(frozen=True, slots=True)
class CounterIndicator(EventIndicator):
    """Reads raw counters, which lets it count to the event."""

    counters: Counters

    @property
    def raw(self) -> CounterIndicator:
        return self

    @property
    def selectors_by_field(self) -> Mapping[str, Selector]:
        side = "good" if self.part_is_good else "errors"
        return {"total": self.counters.total.selector, side: self.counters.part.selector}

    @property
    def sampled(self) -> Selector:
        return self.counters.total.selector

    @property
    def counts_traffic(self) -> bool:
        return True

    @property
    def may_count_good_later(self) -> bool:
        return self.part_is_good and len(self.counters.sources) > 1

    def missing_bucket(self, boundaries: Collection[float]) -> str:
        """What to tell a user whose histogram has these boundaries, and lacks the part's."""
        return f"{self.counters.part.selector} matches no bucket."

    def counts(self, seconds: int, group_by: Sequence[str], scrape_interval: float) -> RangeCounts:
        counters = (self.counters.total, self.counters.part)
        total, part = (sum_by(group_by, counter.increase(seconds)) for counter in counters)
        return RangeCounts(total, part, seconds)

    def counts_with_newborns(self, seconds: int, group_by: Sequence[str], scrape_interval: float) -> RangeCounts:
        counts = self.counts(seconds, group_by, scrape_interval)
        return counts if self.part_is_good else replace(counts, part=sum_by(group_by, self._errors(seconds)))

    def counts_by_series(self, seconds: int) -> SeriesCounts:
        total, part = (f"increase({counter.over(seconds)})" for counter in (self.counters.total, self.counters.part))
        part = part if self.part_is_good else self._errors(seconds)
        return SeriesCounts(f"{total} > 0", f"({part}) > 0", self.counters.total.last(seconds))

    @property
    def outcome_labels(self) -> frozenset[str]:
        return self.counters.outcome_labels

    def _errors(self, seconds: int) -> str:
        total, errors, ago = self.counters.total.now(), self.counters.part.now(), f"offset {format_duration(seconds)}"
        # Only beside a series of the same target that is older. Else it may be an old counter, scraped at last.
        # And only if it was not there in the hour before, since a missed scrape is no birth.
        born = f"{errors} unless last_over_time({errors}[1h] {ago})and on(job,instance)({total} and {total} {ago})"
        return f"{born} or {self.counters.part.increase(seconds)}"

    def presence(self, seconds: float) -> str:
        return f"count(last_over_time({self.counters.total.over(seconds)}))"
