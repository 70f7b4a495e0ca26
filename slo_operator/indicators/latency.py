"""indicator.latency: the observations of a histogram, good at or under a threshold."""

import re
import struct
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal

from slo_operator.api.indicator import LatencySpec
from slo_operator.indicators.base import CounterIndicator, Fields, RangeCounts, SeriesCounts
from slo_operator.indicators.counters import Counter, Counters, increase
from slo_operator.indicators.terms import sum_by
from slo_operator.promql import Matcher, Selector, escape_regex
from slo_operator.times import format_duration, parse_duration

_UNITS_PER_SECOND = {"_seconds": 1, "_milliseconds": 10**3, "_microseconds": 10**6, "_nanoseconds": 10**9}
_MAX_LISTED_BOUNDARIES = 60
# The significant digits that a 32-bit float keeps.
_FLOAT32_DIGITS = 7
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_FRACTIONAL_DURATION = re.compile(r"([0-9]+(?:\.[0-9]+)?)(us|ms|s|m|h)")
_SECONDS_IN = {"us": Decimal("1e-6"), "ms": Decimal("1e-3"), "s": Decimal(1), "m": Decimal(60), "h": Decimal(3600)}


@dataclass(frozen=True, slots=True)
class Latency(CounterIndicator):
    histogram: Selector
    threshold: Decimal
    """In the histogram's own unit."""
    native: bool
    written_threshold: str = ""

    @property
    def bad_events(self) -> str:
        return f"Requests slower than {self.written_threshold}"

    @property
    def selectors_by_field(self) -> Mapping[str, Selector]:
        return {"histogram": self.counters.total.selector}

    @property
    def may_count_good_later(self) -> bool:
        return False

    def alerting_presence(self, seconds: float) -> str:
        total = self.presence(seconds)
        return total if self.native else f"({total} and count({self.counters.part.last(seconds)}))"

    def missing_bucket(self, boundaries: Collection[float]) -> str:
        listed = ", ".join(f"{one:.12g}" for one in sorted({*boundaries} - {float("inf")})[:_MAX_LISTED_BOUNDARIES])
        which = "every series of " if float(self.threshold) in boundaries else ""
        return (
            f"spec.indicator.latency.threshold: {self.threshold:f} is not a bucket boundary of "
            f"{which}{self.histogram.name}. The boundaries are: {listed or 'none'}."
        )

    def counts_by_series(self, seconds: int) -> SeriesCounts:
        if not self.native:
            return CounterIndicator.counts_by_series(self, seconds)
        observed = f"increase({Counter(self.histogram).over(seconds)})"
        total = f"histogram_count({observed})"
        good = f"histogram_fraction(-Inf, {self.threshold:f}, {observed}) * {total} > 0"
        return SeriesCounts(f"{total} > 0", good, self.counters.total.last(seconds))

    def counts(self, seconds: int, group_by: Sequence[str], scrape_interval: float) -> RangeCounts:
        if self.native:
            observed = sum_by(group_by, f"increase({Counter(self.histogram).over(seconds)})")
            total = f"histogram_count({observed})"
            good = f"((histogram_fraction(-Inf, {self.threshold:f}, {observed}) >= 0) * {total})"
            return RangeCounts(total, good, seconds)
        # The spellings of the boundary are joined before the increase is taken, or a change from one to the other
        # would lose good events and page. Time without the boundary is unknown, not slow.
        step = max(scrape_interval, seconds // 60)
        steps = f"[{format_duration(seconds)}:{format_duration(step)}]"
        bucket = f"max without (le) ({self.counters.part.now()})"
        good, total = increase(f"{bucket}{steps}"), increase(f"({self.counters.total.now()} and {bucket}){steps}")
        return RangeCounts(sum_by(group_by, total), sum_by(group_by, good), seconds + 2 * scrape_interval)


def compile_latency(spec: LatencySpec, fields: Fields) -> Latency:
    histogram, histogram_identity = fields.selector("histogram", spec.histogram)
    if histogram.name.endswith("_bucket"):
        fields.refuse("histogram", f"leave out _bucket: write {histogram.name.removesuffix('_bucket')}")
    if any(matcher.name == "le" for matcher in histogram.matchers):
        fields.refuse("histogram", "leave out the le label: threshold chooses the bucket")
    threshold = Decimal(0)
    try:
        # A histogram that did not parse has no unit to complain about.
        name = histogram.name.removesuffix("_bucket") if histogram_identity else "_seconds"
        threshold = _in_unit_of(name, spec.threshold).normalize()
    except ValueError as error:
        fields.refuse("threshold", str(error))
    identity = ("latency", histogram_identity, f"{threshold:f}", "native" if spec.native else "classic")
    counters = _native(histogram, threshold) if spec.native else _classic(histogram, threshold)
    return Latency(identity, True, counters, histogram, threshold, spec.native, spec.threshold)


def _in_unit_of(metric: str, threshold: str) -> Decimal:
    if _NUMBER.fullmatch(threshold):
        return Decimal(threshold)
    if match := _FRACTIONAL_DURATION.fullmatch(threshold):
        seconds = Decimal(match[1]) * _SECONDS_IN[match[2]]
    else:
        try:
            seconds = Decimal(repr(parse_duration(threshold)))
        except ValueError:
            raise ValueError('write a duration such as 300ms, or a quoted number such as "0.3"') from None
    for suffix, units in _UNITS_PER_SECOND.items():
        if metric.endswith(suffix):
            return seconds * units
    raise ValueError(f"the name {metric} does not tell its unit: write a quoted number in the histogram's own unit")


def _classic(histogram: Selector, threshold: Decimal) -> Counters:
    buckets = histogram.renamed(f"{histogram.name}_bucket")
    good = buckets.where(Matcher("le", "=~", "|".join([_spellings(threshold), *_near_misses(threshold)])))
    return Counters(Counter(histogram.renamed(f"{histogram.name}_count")), Counter(good), buckets=buckets)


def _spellings(boundary: Decimal) -> str:
    """Clients and Prometheus versions write one boundary as 1 or 1.0, and as 1000000 or 1e+06."""
    plain = f"{boundary:f}"
    padded = escape_regex(plain) + ("0*" if "." in plain else r"(\.0+)?")
    mantissa, exponent = f"{boundary:e}".split("e")
    if -4 < int(exponent) < 6:
        return padded
    sign = "-" if int(exponent) < 0 else r"\+?"
    return rf"{padded}|{escape_regex(mantissa)}(\.0)?[eE]{sign}0?{abs(int(exponent))}"


def _near_misses(boundary: Decimal) -> list[str]:
    """Return patterns for a boundary with a float's rounding error, as 0.10000000149011612 or 0.7999999999999999."""
    if not 0 < boundary < 10**38:
        return []
    digits = Context(prec=_FLOAT32_DIGITS)
    rounded = digits.plus(boundary)
    if rounded.adjusted() >= _FLOAT32_DIGITS - 1:
        # Whole numbers this close together may be different buckets, so only the float itself matches.
        (narrowed,) = struct.unpack("f", struct.pack("f", float(boundary)))
        return [] if narrowed == boundary else [_spellings(Decimal(repr(narrowed)).normalize())]
    patterns = []
    for start in (rounded, digits.next_minus(rounded)):
        exponent = start.adjusted()
        patterns.append(escape_regex(f"{start:.{_FLOAT32_DIGITS - 1 - exponent}f}") + "[0-9]+")
        if exponent <= -4:
            mantissa = f"{start.scaleb(-exponent):.{_FLOAT32_DIGITS - 1}f}"
            patterns.append(f"{escape_regex(mantissa)}[0-9]+[eE]-0?{-exponent}")
    return patterns


def _native(histogram: Selector, threshold: Decimal) -> Counters:
    def count(selector: str) -> str:
        return f"histogram_count({selector})"

    def good(selector: str) -> str:
        # An empty histogram's fraction is NaN. Rounding keeps float noise from looking like a reset.
        fraction = f"(histogram_fraction(-Inf, {threshold:f}, {selector}) >= 0 or {count(selector)} * 0)"
        return f"round({fraction} * {count(selector)})"

    return Counters(Counter(histogram, count), Counter(histogram, good))
