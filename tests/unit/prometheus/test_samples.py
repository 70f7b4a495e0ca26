"""Samples are parsed the quick way where they can be, and mean the same either way."""

import json

import pytest

from slo_operator.prometheus.answers import parse_samples
from slo_operator.prometheus.client import _series

HISTOGRAMS = [[1, {"count": "2", "buckets": [[0, "1", "2", "2"]]}]]
SERIES = {
    "numbers": {"metric": {"a": "b"}, "values": [[1, "0"], [2.5, "-1.5e+21"], [3, "12345678901234567000000"]]},
    "no numbers": {"metric": {}, "values": [[1, "NaN"], [2, "+Inf"], [3, "-Inf"]]},
    "a label like samples": {"metric": {"values": '"values":[[1,"2"]]}', 'a"values': "[[}"}, "values": [[1, "7"]]},
    "histograms too": {"metric": {}, "values": [[1, "7"]], "histograms": HISTOGRAMS},
    "labels last": {"values": [[1, "7"]], "metric": {"a": "b"}},
    "a spelling that JSON lacks": {"metric": {}, "values": [[1, "+7"], [2, ".5"]]},
}


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")])
@pytest.mark.parametrize("name", SERIES)
def test_each_series_has_its_labels_and_points(name, separators):
    result = [SERIES["numbers"], SERIES[name], SERIES["numbers"]]
    parsed = parse_samples(json.dumps({"result": result}, separators=separators).encode())
    expected = [(one["metric"], [(float(time), float(value)) for time, value in one["values"]]) for one in result]
    assert repr([(labels, list(points)) for labels, points in _series(parsed["result"], None)]) == repr(expected)
