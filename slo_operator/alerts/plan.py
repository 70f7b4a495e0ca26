"""What the rules of one SLO are built from: its ranges, and the series through which they talk to each other."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal
from enum import StrEnum
from functools import cached_property, lru_cache

from slo_operator.agreement import Match
from slo_operator.alerts.rules import Recording, RuleSettings
from slo_operator.api import names
from slo_operator.api.alerting import BurnAlertSpec, BurnWindowSpec
from slo_operator.budget import Target
from slo_operator.kube.objects import Key
from slo_operator.maintenance import Maintenance
from slo_operator.objective import Objective
from slo_operator.promql import escape_regex, quote, spell_label
from slo_operator.promql.tree import label_list, spell_matcher
from slo_operator.times import DAY, HOUR, MINUTE, Span, format_duration, merge, parse_duration, round_down

# Errors stay in the longest alert range for three days.
_LOOK_BACK = 4 * DAY
_LOOK_AHEAD = 35 * DAY
MOST_PAST, MOST_COMING = 24, 48
MOST_RETROACTIVE = 3
_MOST_QUIET_GROUPS = 20
# Where each group is judged: more groups than this make one alert, and fewer bad events than that none.
MOST_GROUP_ALERTS, _FEWEST_BAD_OF_A_GROUP = 5, 10
_FULL_SIZE_FROM = 28 * DAY
_FEWEST_SCRAPES = 4
# How far from the budgeted error ratio towards a total outage a threshold may lie.
_REACHABLE = Decimal("0.9")
RANGE_LABEL = "slo_range"
INDICATOR_LABEL = "slo_indicator"
SIDE_LABEL = "slo_side"
SCOPE_LABEL = "slo_scope"
_DEFAULT_ALERT = BurnAlertSpec()


class Retroactive(Span):
    """Maintenance that may have been declared after its errors were recorded.

    The rules have to cut it out whenever they read their recordings, which is too costly to do for every span.
    """

    __slots__ = ()


def quiet_spans(maintenance: Sequence[Maintenance], now: int) -> tuple[Span, ...]:
    """The result changes when a one-off window begins, and once a day: once an hour for a very dense schedule."""
    if not (maintenance := [window for window in maintenance if not window.groups]):
        return ()
    today = round_down(now, DAY)
    during = Span(today - _LOOK_BACK, today + _LOOK_AHEAD)
    spans = merge(span for window in maintenance for span in window.spans(during))
    is_dense = sum(span.overlaps(Span(today, today + 2 * DAY)) for span in spans) > MOST_COMING
    turn = round_down(now, HOUR) if is_dense else today
    past = sum(span.end < turn for span in spans)
    spans = spans[max(0, past - MOST_PAST) : past + MOST_COMING]
    so_far = Span(during.start, today + DAY)
    one_offs = [span for window in maintenance if window.schedule is None for span in window.spans(so_far)]
    candidates = [span for span in spans if any(map(span.overlaps, one_offs))]
    retroactive = [span for span in candidates if span.start <= now][-MOST_RETROACTIVE:]
    return tuple(Retroactive(*span) if span in retroactive else span for span in spans)


def quiet_spans_of_a_file(maintenance: Sequence[Maintenance], now: int) -> tuple[Span, ...]:
    """Nobody renews a rendered file, so it also holds one-off and ended windows that lie further from now."""
    distant = merge(
        span
        for window in maintenance
        if not window.groups and (window.schedule is None or window.bounds.end < now)
        for span in window.spans(window.bounds)
    )
    nearest = sorted(distant, key=lambda span: abs(span.end - now))[:MOST_PAST]
    current = quiet_spans(maintenance, now)
    retroactive = [span for span in current if isinstance(span, Retroactive)]
    return tuple(Retroactive(*s) if any(map(s.overlaps, retroactive)) else s for s in merge([*current, *nearest]))


QuietGroups = tuple[tuple[Match, tuple[Span, ...]], ...]


def quiet_groups(maintenance: Sequence[Maintenance], now: int) -> QuietGroups:
    """Return the spans of the windows that cover only some groups, for the groups whose turn is nearest."""
    today, found = round_down(now, DAY), list[tuple[Match, tuple[Span, ...]]]()
    for match in sorted({window.groups for window in maintenance if window.groups}):
        own = [replace(window, groups=()) for window in maintenance if window.groups == match]
        if spans := quiet_spans(own, today):
            found.append((match, tuple(Span(*span) for span in spans)))
    return tuple(sorted(found, key=lambda pair: min(abs(span.end - today) for span in pair[1]))[:_MOST_QUIET_GROUPS])


def unless_during(query: str, spans: Sequence[Span], and_after: float = 0) -> str:
    """The query, giving nothing during the spans and for some seconds after each."""
    return f"({query}) unless on () ({during(spans, and_after)})" if spans else query


def during(spans: Sequence[Span], and_after: float = 0) -> str:
    longer = merge(Span(span.start, span.end + round(and_after)) for span in spans)
    return " or ".join(f"vector(time()) >= {span.start} <= {span.end}" for span in longer)


class Urgency(StrEnum):
    PAGE = "page"
    TICKET = "ticket"


@dataclass(frozen=True, slots=True)
class BurnWindow:
    """Met while the burn rate is over `rate` for both ranges. The short one ends the alert soon after the errors."""

    urgency: Urgency
    rate: Decimal
    long: int
    short: int


# The windows of the Site Reliability Workbook.
_STANDARD = (
    BurnWindow(Urgency.PAGE, Decimal("14.4"), HOUR, 5 * MINUTE),
    BurnWindow(Urgency.PAGE, Decimal(6), 6 * HOUR, 30 * MINUTE),
    BurnWindow(Urgency.TICKET, Decimal(3), DAY, 2 * HOUR),
    BurnWindow(Urgency.TICKET, Decimal(1), 3 * DAY, 6 * HOUR),
)


def shortest_range(scrape_interval: float) -> int:
    return math.ceil(_FEWEST_SCRAPES * scrape_interval)


@lru_cache(256)
def burn_windows(window_seconds: int, target: Target, scrape_interval: float) -> tuple[BurnWindow, ...]:
    """The fastest first."""
    scale, floor = min(1, window_seconds / _FULL_SIZE_FROM), shortest_range(scrape_interval)
    cap = (1 + (1 / target.allowed - 1) * _REACHABLE).scaleb(4).to_integral_value(ROUND_FLOOR).scaleb(-4).normalize()
    return tuple(
        BurnWindow(w.urgency, min(w.rate, cap), max(floor, round(w.long * scale)), max(floor, round(w.short * scale)))
        for w in _STANDARD
    )


def written_windows(urgency: Urgency, written: Iterable[BurnWindowSpec], scrape_interval: float) -> list[BurnWindow]:
    """The fastest first. A range that cannot hold two scrapes would never fire, so it gets the shortest that can."""

    def seconds(text: str) -> int:
        length = round(parse_duration(text))
        return length if length >= 2 * scrape_interval else shortest_range(scrape_interval)

    windows = (BurnWindow(urgency, Decimal(repr(w.burn_rate)), seconds(w.long), seconds(w.short)) for w in written)
    return sorted(windows, key=lambda window: window.long)


class Recorded(StrEnum):
    SINCE = "slo:recording_start:timestamp_seconds"
    EVENT_RATE = "slo:events:rate"
    BAD_EVENT_RATE = "slo:bad_events:rate"
    COUNTS = "slo:counts"
    EVENTS = "slo:events:increase"
    ERROR_RATIO = "slo:errors:ratio"
    TOTAL_ERROR_RATIO = "slo:errors_of_all_groups:ratio"
    BUDGET_SCALE = "slo:budget_of_group:ratio"
    VIOLATION_OPEN = "slo:violation_open:last"
    VERDICT_UNTIL = "slo:verdict_until:timestamp_seconds"
    VERDICT_BURN_RATE = "slo:verdict_burn_rate:last"
    IDLE_SINCE = "slo:idle_since:timestamp_seconds"
    LULL = "slo:lull:seconds"


# Their history is read, and that of another indicator would mislead.
_OF_ONE_INDICATOR = (Recorded.SINCE, Recorded.EVENT_RATE, Recorded.BAD_EVENT_RATE)


@dataclass(frozen=True)
class Plan:
    objective: Objective
    settings: RuleSettings
    quiet: tuple[Span, ...] = ()
    is_violated: bool | None = None
    """Written into the rules where they cannot read the operator's series."""
    has_series: bool = True
    """False where the ruler lacks the SLO's own series, and has only the operator's."""
    quiet_groups: QuietGroups = ()

    @property
    def reads_verdict(self) -> bool:
        """Early releases of Prometheus 3 fail a rule that gives a label a name which needs quotes."""
        has_plain_groups = all(spell_label(label) == label for label in self.group_by)
        return self.is_violated is None and has_plain_groups and self.objective.indicator.has_past

    @cached_property
    def delay(self) -> int:
        """How far back the rules read. A delay that leaves two samples in the shortest range would only slow a page."""
        late = self.settings.query_delay
        return math.ceil(late) if late > self.rate_range - 2 * self.scrape_interval else 0

    def delayed(self, query: str) -> str:
        """A subquery of one step moves any query into the past, a user's own too."""
        return f"last_over_time(({query})[1s:1s] offset {format_duration(self.delay)})" if self.delay else query

    @property
    def scrape_interval(self) -> float:
        own = self.objective.spec.scrape_interval
        return parse_duration(own) if own else self.settings.scrape_interval

    @cached_property
    def default_windows(self) -> tuple[BurnWindow, ...]:
        return burn_windows(self.objective.window.seconds, self.objective.target, self.scrape_interval)

    @cached_property
    def windows(self) -> tuple[BurnWindow, ...]:
        """The page's first, and each alert's fastest first."""
        return tuple(
            window
            for urgency in Urgency
            for window in written_windows(urgency, self.alert(urgency).windows or (), self.scrape_interval)
            or (default for default in self.default_windows if default.urgency is urgency)
        )

    @cached_property
    def recorded_ranges(self) -> list[int]:
        """The default ones are always among them, for composites and dashboards."""
        return sorted({seconds for w in (*self.default_windows, *self.windows) for seconds in (w.short, w.long)})

    @cached_property
    def group_by(self) -> tuple[str, ...]:
        return self.objective.alert_group_by

    def alert(self, urgency: Urgency) -> BurnAlertSpec:
        return getattr(self.objective.spec.alerting, urgency.value, None) or _DEFAULT_ALERT

    @property
    def judges_each(self) -> bool:
        return self.objective.agreement.judges_each and bool(self.group_by)

    def fewest_bad(self, urgency: Urgency) -> int:
        """Return how many bad events the alert needs in its long range."""
        alerting = self.objective.spec.alerting
        if (written := self.alert(urgency).min_bad_events) is not None or (alerting and alerting.min_events):
            return written or 0
        return _FEWEST_BAD_OF_A_GROUP if self.judges_each else 0

    def scale_of(self, target: Target) -> Decimal:
        """Return how many times the SLO's error ratios a group with this target may have, short of an outage."""
        allowed = self.objective.target.allowed
        most = max(Decimal(1), _REACHABLE / allowed / max(window.rate for window in self.windows))
        return round(min(target.allowed / allowed, most), 9).normalize()

    def in_group_maintenance(self, and_after: float = 0) -> list[str]:
        """Return what to put after `and` or `unless`, to match the groups whose own maintenance is going on."""
        clauses = []
        for match, spans in (pair for pair in self.quiet_groups if dict(pair[0]).keys() <= {*self.group_by}):
            query = during(spans, and_after)
            for label, value in match:
                query = f'label_replace({query},{quote(label)},{quote(value.replace("$", "$$"))},"","")'
            clauses.append(f"on{label_list(tuple(dict(match)))}({query})")
        return clauses

    def unless_group_maintenance(self, query: str, and_after: float = 0) -> str:
        clauses = self.in_group_maintenance(and_after)
        return "\nunless ".join([f"({query})", *clauses]) if clauses else query

    @cached_property
    def identity(self) -> dict[str, str]:
        metadata = self.objective.metadata
        return {names.NAMESPACE_SERIES_LABEL: metadata.namespace, names.NAME_SERIES_LABEL: metadata.name}

    @cached_property
    def scope_label(self) -> dict[str, str]:
        """Tells the recordings and alerts from those of another cluster's SLO of the same name."""
        scope = ",".join(f"{matcher.name}={matcher.value}" for matcher in sorted(self.settings.share))
        return {SCOPE_LABEL: scope} if scope else {}

    @property
    def rate_range(self) -> int:
        """The range of the recorded rates. Two minutes hold two samples also at Prometheus's default interval."""
        return max(shortest_range(self.scrape_interval), min(2 * MINUTE, self.default_windows[0].short))

    @property
    def memory(self) -> int:
        """For how long the time of the first evaluation outlasts a stop of the ruler."""
        return max(10 * MINUTE, self.default_windows[1].long)

    @property
    def age(self) -> str:
        """The seconds for which this SLO has been recorded."""
        return f"time()-min({self.series(Recorded.SINCE)})"

    def ranges(self, urgency: Urgency) -> set[int]:
        return {seconds for w in self.windows if w.urgency is urgency for seconds in (w.short, w.long)}

    def is_raw(self, seconds: int) -> bool:
        """The fastest pair reads the raw series: recorded rates would delay a page."""
        fastest = self.default_windows[0]
        return seconds in (fastest.short, fastest.long) or seconds < fastest.short

    def is_eased(self, seconds: int) -> bool:
        """Whether the time before the first recording counts as free of errors. Else minutes would pass for days."""
        return not self.is_raw(seconds) and any(seconds == w.long for w in (*self.default_windows, *self.windows))

    def record(self, name: Recorded, query: str, seconds: int | None = None) -> Recording:
        return Recording(name.value, query, self._labels(name, seconds) | self.scope_label)

    def series(
        self,
        name: str,
        seconds: int | None = None,
        *,
        of: Key | None = None,
        side: str | None = None,
        where: Mapping[str, str] | None = None,
    ) -> str:
        """A selector of this SLO's series, or of another's."""
        other = {names.NAMESPACE_SERIES_LABEL: of.namespace, names.NAME_SERIES_LABEL: of.name} if of else {}
        labels = self._labels(name, seconds) | other | dict(where or {})
        return self._selector(name, labels | ({} if side is None else {SIDE_LABEL: side}))

    def history(self, name: Recorded, seconds: int) -> str:
        """A range of this series, of every SLO with this indicator. Match it with one of this SLO's own."""
        selector = self._selector(name, {INDICATOR_LABEL: self.objective.ledger_key or ""})
        return f"{selector}[{format_duration(seconds)}]"

    def per_group(self, query: str, *more: str) -> str:
        """Copies of a recording that differ in a ruler's external labels count once."""
        labels = (*more, *self.group_by)
        return f"max by{label_list(labels)}({query})" if labels else f"max({query})"

    def _labels(self, name: str, seconds: int | None) -> dict[str, str]:
        if seconds:
            return self.identity | {RANGE_LABEL: format_duration(seconds)}
        key = self.objective.ledger_key
        return self.identity | ({INDICATOR_LABEL: key} if key and name in _OF_ONE_INDICATOR else {})

    def _selector(self, name: str, labels: Mapping[str, str]) -> str:
        matchers = [spell_matcher(label, "=", value) for label, value in labels.items()]
        matchers += self._scope_matchers if isinstance(name, Recorded) else self._cluster_matchers
        return f"{name}{{{','.join(matchers)}}}"

    @cached_property
    def _scope_matchers(self) -> list[str]:
        return [spell_matcher(label, "=", value) for label, value in self.scope_label.items()]

    @cached_property
    def _cluster_matchers(self) -> list[str]:
        """The operator's own series have a cluster's label only if whoever sends them adds it."""
        clusters = (matcher for matcher in self.settings.share if "cluster" in matcher.name)
        return [spell_matcher(one.name, "=~", f"{escape_regex(one.value)}|") for one in clusters]
