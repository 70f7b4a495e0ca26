"""The model of a counter, as tables of samples. Each row follows twelve calm scrapes, and `_` is a missing sample."""

import pytest

from slo_operator.counting.model import SpanSamples, count_events
from slo_operator.counting.traces import Trace, coverage, identify
from slo_operator.indicators.counters import Side
from slo_operator.times import Span
from tests.support.slos import objective, spec

COUNTERS = objective(spec("shop")).indicator.counters
START, CALM = 6000, 12


def trace(code, row, pace, **labels):
    marks = row.split()
    first = [] if marks[0] == "_" else [float(marks[0]) - pace * n for n in range(CALM, 0, -1)]
    values = [None] * (CALM - len(first)) + first + [None if mark == "_" else float(mark) for mark in marks]
    points = [(START + 60 * (index - CALM), value) for index, value in enumerate(values) if value is not None]
    return Trace.of(identify(COUNTERS, 0, {"job": "shop", "instance": "a", "code": code} | labels, ()), points)


def read(good, bad, *others, is_now=False):
    """The span begins after each row's first sample. Good requests have come at 100 a scrape."""
    end = START + 60 * (len(good.split()) - 1)
    traces = [trace("200", good, 100), trace("500", bad, 0), *others]
    found = count_events(SpanSamples(Span(START, end), end if is_now else end + 600, traces, part_is_good=False))
    counts = [
        sum(n for series, n in found.events.items() if ("code", code) in series.labels) for code in ("200", "500")
    ]
    quality = found.quality
    return *counts, *(
        anomaly and str(anomaly.cause) for anomaly in (quality and quality.repair, quality and quality.doubt)
    )


STEADY = "9000 9100 9200 9300 9400 9500 9600"
ROWS = {
    "growth": (STEADY, "5 5 6 6 8 8 8", 600, 3, None, None),
    "NaN and infinity are no samples": ("9000 nan 9200 inf 9400 9500 9600", "5 nan 5 5 5 5 5", 600, 0, None, None),
    "a series that stands still in a restart may have had a burst": (
        "9000 9100 100 200 300 400 500",
        "150 150 150 150 150 150 150",
        600,
        0,
        None,
        "fall",
    ),
    "a zero that goes away": (STEADY, "900 900 0 901 901 901 901", 600, 1, "glitch", None),
    "all zero for three scrapes": ("9000 9100 0 0 0 9500 9600", "5 5 0 0 0 6 6", 600, 1, "glitch", None),
    "a spike that goes away": (STEADY, "900 900 90000 901 901 901 901", 600, 1, "glitch", None),
    "a spike from zero": (STEADY, "0 0 300 0 0 0 0", 600, 0, "glitch", None),
    "a jump that stays": (STEADY, "900 900 90900 90900 90900 90900 90900", 600, 90_000, None, None),
    "a restart": ("9000 9100 100 200 300 400 500", "5 5 0 0 1 1 1", 600, 1, None, None),
    "a restart that one series hides": ("9000 9100 100 200 300 400 500", "2 2 3 3 3 3 3", 600, 3, None, None),
    "a burst before a crash": ("9000 9100 9200 100 200 300 400", "0 0 90000 0 0 0 0", 600, 90_000, None, None),
    "a burst after a crash": ("9000 9100 100 200 300 400 500", "900 900 0 9000 9000 9000 9000", 600, 9000, None, None),
    "a NaN at a restart": ("9000 9100 nan 100 200 300 400", "50 50 nan 0 0 0 0", 500, 0, None, None),
    "a sum loses a member": ("9000 9100 6000 6100 6200 6300 6400", "90 90 8 8 9 9 9", 500, 1, "step-down", "fall"),
    "another replica's dip": (STEADY, "50210 50209 50214 50214 50214 50214 50214", 600, 4, None, None),
    "a series expires": (STEADY, "5 _ _ _ _ 5 5", 600, 5, "expiry", None),
    "a series misses a scrape": (STEADY, "5 5 _ 5 5 5 5", 600, 0, None, None),
    "an old series comes back": (STEADY, "40000 _ _ _ _ 40001 40001", 600, 1, None, None),
    "a gap": ("9000 _ _ _ _ 9500 9600", "5 _ _ _ _ 7 7", 600, 2, None, None),
    "a first error": (STEADY, "_ _ 1 1 1 2 2", 600, 2, None, None),
    "a first burst": (STEADY, "_ _ 90000 90000 90000 90000 90000", 600, 90_000, None, None),
    "a restart with a burst in its first scrape": (
        "900000 900100 100 200 300 400 500",
        "3050 3050 2000 2000 2000 2000 2000",
        600,
        2000,
        None,
        None,
    ),
    "a restart every other scrape": ("9000 100 200 100 200 100 200", "0 60 120 60 120 60 120", 600, 360, None, None),
    "a spike soon after a restart": (
        "2000 2100 100 200 9200 9300 9400",
        "10 10 0 0 100 100 100",
        9500,
        100,
        None,
        None,
    ),
    "errors that a restart took away": (
        "9000 9100 100 200 300 400 500",
        "5000 5000 _ _ _ 6000 6000",
        600,
        6000,
        None,
        None,
    ),
    "a burst expires and comes again": (STEADY, "900 _ _ _ _ 900 900", 600, 900, "expiry", "appearance"),
    "a zero before a long gap": (f"900000 0 {'_ ' * 15} 901700", f"4000 0 {'_ ' * 15} 4002", 1700, 2, "glitch", None),
    "a fall that may be either": ("900000 900100 20000 20100 20200 20300 20400", "0 0 0 0 0 0 0", 500, 0, None, "fall"),
}


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
def test_the_samples_are_read_as(row):
    good, bad, *expected = row
    assert list(read(good, bad)) == expected


def test_a_jump_in_the_newest_sample_is_in_doubt_until_the_next():
    assert read(STEADY, "5 5 5 5 5 5 9005", is_now=True) == (600, 9000, None, "jump")
    assert read(STEADY, "5 5 5 5 5 9005 9005", is_now=True) == (600, 9000, None, None)
    assert read("9000 9100 9200 9300 9400 9500 9500", "5 5 5 5 5 5 105", is_now=True) == (500, 100, None, None)


@pytest.mark.parametrize(
    ("labels", "good", "expected"),
    [
        ({"service": "headless"}, STEADY, (600, 1, "duplicate", None)),
        ({"service": "other"}, "5000 5100 5200 5300 5400 5500 5600", (1200, 2, None, None)),
        ({"service": "green"}, "9003 9103 9203 9303 9403 9503 9603", (1200, 2, None, None)),
        ({"instance": "b"}, STEADY, (1200, 2, None, None)),
        ({"endpoint": "/pay"}, STEADY, (1200, 2, None, None)),
    ],
)
def test_only_one_targets_equal_values_under_other_scrape_labels_are_counted_once(labels, good, expected):
    errors = "5 5 6 6 6 6 6"
    assert read(STEADY, errors, trace("200", good, 100, **labels), trace("500", errors, 0, **labels)) == expected


def counted(*traces, first=0, last=6, part_is_good=False):
    span = Span(START + 60 * first, START + 60 * last)
    return count_events(SpanSamples(span, span.end + 600, traces, part_is_good=part_is_good))


def test_a_restart_on_the_edge_of_two_spans_is_counted_in_one():
    restarted = trace("200", "9000 9100 9200 100 200 300 400", 100)
    halves = counted(restarted, last=3), counted(restarted, first=3)
    assert [sum(half.events.values()) for half in halves] == [300, 300]


@pytest.mark.parametrize(("part_is_good", "margin"), [(False, (900, 0)), (True, (0, 900))])
def test_doubt_in_the_part_falls_on_the_side_that_it_counts(part_is_good, margin):
    traces = trace("200", STEADY, 100), trace("500", "900 _ _ _ _ 900 900", 0)
    assert counted(*traces, part_is_good=part_is_good).quality.fewer == margin


def test_errors_that_come_with_a_new_target_are_in_doubt_and_no_sure_burst():
    found = counted(trace("200", STEADY, 100), trace("500", "_ _ 90000 90000 90000 90000 90000", 0, instance="b"))
    assert found.quality.fewer == (90_000, 0)


def test_only_the_time_with_samples_is_covered():
    hour = Span(START, START + 3600)
    assert coverage([trace("200", "5 " * 31, 0).times], hour, hour) == (1800, False)


@pytest.mark.parametrize("matcher", ['code="500"', 'code=~"5.."', 'code!="200"', 'code!~"2.."'])
def test_errors_are_picked_from_the_total_by_any_kind_of_matcher(matcher):
    indicator = {"ratio": {"errors": f"hits_total{{{matcher}}}", "total": "hits_total"}}
    counters = objective(spec("shop", indicator=indicator)).indicator.counters
    assert [counters.side_of(0, {"code": code}) for code in ("200", "500")] == [Side.TOTAL, Side.BOTH]
