"""The counters behind a ratio or a histogram."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto

from slo_operator.promql import Matcher, Selector
from slo_operator.promql.regexes import matches
from slo_operator.times import format_duration

# A derived counter has no samples of its own, so it is evaluated this often.
DERIVED_STEP = "15s"


class Side(Flag):
    """What a series counts towards. An error series is often on both sides."""

    TOTAL = auto()
    PART = auto()
    BOTH = TOTAL | PART

    # Series are looked up by their side all the time, and an enum's own hash is slow.
    __hash__ = object.__hash__


@dataclass(frozen=True, slots=True)
class Counter:
    selector: Selector
    derive: Callable[[str], str] | None = None
    """Turns the selector into a plain counter, for series that are none, such as native histograms."""
    _text: str = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        text = str(self.selector)
        object.__setattr__(self, "_text", self.derive(text) if self.derive else text)

    def now(self) -> str:
        return self._text

    def over(self, seconds: float, offset: float = 0) -> str:
        """A range vector."""
        length = format_duration(seconds)
        ranged = f"({self._text})[{length}:{DERIVED_STEP}]" if self.derive else f"{self._text}[{length}]"
        return ranged + _shift(offset)

    def increase(self, seconds: float) -> str:
        return increase(self.over(seconds))

    def last(self, seconds: float, offset: float = 0) -> str:
        """The newest value. A derived counter is worked out once, and not at each step of the range."""
        if self.derive:
            return self.derive(f"{self.selector}{_shift(offset)}")
        return f"last_over_time({self.over(seconds, offset)})"

    def where(self, *matchers: Matcher) -> Counter:
        return replace(self, selector=self.selector.where(*matchers))


def increase(samples: str) -> str:
    """Like increase(), which takes any fall for a restart. A counter that never came near zero has had none."""
    return f"abs(delta({samples})) < min_over_time({samples}) or increase({samples})"


def _shift(offset: float) -> str:
    return f" offset {format_duration(offset)}" if offset else ""


@dataclass(frozen=True, slots=True)
class Counters:
    total: Counter
    part: Counter
    buckets: Selector | None = None
    """All buckets of the classic histogram that `part` is one bucket of."""
    _narrowing: tuple[Matcher, ...] | None = field(init=False, compare=False, repr=False)
    """The matchers that pick the part out of the total's series, if it is among them."""

    def __post_init__(self) -> None:
        total, part = self.total.selector, self.part.selector
        is_among = not self.total.derive and part.name == total.name and set(total.matchers) <= set(part.matchers)
        narrowing = tuple(matcher for matcher in part.matchers if matcher not in total.matchers)
        # A pattern that only the backend's own engine takes is left to the backend.
        is_among = is_among and all(m.op in ("=", "!=") or matches(m.value, "") is not None for m in narrowing)
        object.__setattr__(self, "_narrowing", narrowing if is_among else None)

    @property
    def sources(self) -> tuple[Counter, ...]:
        """What must be queried. Finding series is most of a backend's work, so none is asked for twice."""
        return (self.total, self.part) if self._narrowing is None else (self.total,)

    @property
    def outcome_labels(self) -> frozenset[str]:
        """The labels that tell a bad event from a good one."""
        total, part = self.total.selector, self.part.selector
        return frozenset(matcher.name for matcher in set(part.matchers) ^ set(total.matchers))

    def splits_outcomes(self, labels: Collection[str]) -> bool:
        """Whether groups by these labels each hold only good events or only bad ones."""
        return bool(self._narrowing) and self.outcome_labels <= set(labels)

    def side_of(self, source: int, labels: Mapping[str, str], *, ignores_case: bool = False) -> Side:
        """For a series of the source at this index."""
        if self._narrowing is None:
            return Side.PART if source else Side.TOTAL
        is_part = all(holds(m, labels.get(m.name, ""), ignores_case=ignores_case) for m in self._narrowing)
        return Side.BOTH if is_part else Side.TOTAL


def holds(matcher: Matcher, value: str, *, ignores_case: bool = False) -> bool:
    if matcher.op in ("=", "!="):
        found: bool | None = value.lower() == matcher.value.lower() if ignores_case else value == matcher.value
    else:
        found = matches(f"(?i){matcher.value}" if ignores_case else matcher.value, value)
    return found == (matcher.op in ("=", "=~"))
