"""What the rules of one SLO are built from: its ranges, and the series through which they talk to each other."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from slo_operator.api import names
from slo_operator.api.alerting import BurnAlertSpec
from slo_operator.api.durations import MINUTE, format_duration, parse_duration
from slo_operator.core.alerts.burn_windows import BurnWindow, Urgency, burn_windows, shortest_range, written_windows
from slo_operator.core.alerts.rules import Recording, RuleSettings
from slo_operator.core.objective import Objective
from slo_operator.core.promql import quote
from slo_operator.core.promql.tree import label_list
from slo_operator.core.spans import Span

RANGE_LABEL = "slo_range"
INDICATOR_LABEL = "slo_indicator"
SIDE_LABEL = "slo_side"


class Recorded(StrEnum):
    SINCE = "slo:recording_start:timestamp_seconds"
    EVENT_RATE = "slo:events:rate"
    BAD_EVENT_RATE = "slo:bad_events:rate"
    COUNTS = "slo:counts"
    EVENTS = "slo:events:increase"
    ERROR_RATIO = "slo:errors:ratio"
    VIOLATION_OPEN = "slo:violation_open:last"


# Their history is read, and that of another indicator would mislead.
_OF_ONE_INDICATOR = (Recorded.SINCE, Recorded.EVENT_RATE, Recorded.BAD_EVENT_RATE)
_DEFAULT_ALERT = BurnAlertSpec()


@dataclass(frozen=True)
class Plan:
    objective: Objective
    settings: RuleSettings
    quiet: tuple[Span, ...] = ()
    is_violated: bool | None = None
    """Written into the rules where they cannot read the operator's series."""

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

    @cached_property
    def identity(self) -> dict[str, str]:
        metadata = self.objective.metadata
        return {names.NAMESPACE_SERIES_LABEL: metadata.namespace, names.NAME_SERIES_LABEL: metadata.name}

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
        return Recording(name.value, query, self._labels(name, seconds))

    def series(self, name: str, seconds: int | None = None, *, of: str | None = None, side: str | None = None) -> str:
        """A selector of this SLO's series, or of another's in its namespace."""
        labels = self._labels(name, seconds) | ({names.NAME_SERIES_LABEL: of} if of else {})
        return _selector(name, labels | ({} if side is None else {SIDE_LABEL: side}))

    def history(self, name: Recorded, seconds: int) -> str:
        """A range of this series, of every SLO with this indicator. Match it with one of this SLO's own."""
        return f"{_selector(name, {INDICATOR_LABEL: self.objective.ledger_key or ''})}[{format_duration(seconds)}]"

    def per_group(self, query: str, *more: str) -> str:
        """Copies of a recording that differ in a ruler's external labels count once."""
        labels = (*more, *self.group_by)
        return f"max by{label_list(labels)}({query})" if labels else f"max({query})"

    def _labels(self, name: str, seconds: int | None) -> dict[str, str]:
        if seconds:
            return self.identity | {RANGE_LABEL: format_duration(seconds)}
        key = self.objective.ledger_key
        return self.identity | ({INDICATOR_LABEL: key} if key and name in _OF_ONE_INDICATOR else {})


def _selector(name: str, labels: Mapping[str, str]) -> str:
    return f"{name}{{{','.join(f'{label}={quote(value)}' for label, value in labels.items())}}}"
