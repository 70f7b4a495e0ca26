import json

import pytest

from slo_operator.problems import BackendUnavailable, QueryFailed, QueryTooLarge
from slo_operator.prometheus.answers import document_of

STORE = "expanding series: proxy Series(): rpc error: code = Aborted desc = "


@pytest.mark.parametrize(
    ("said", "problem"),
    [
        (STORE + "receive series from Addr: 10.0.0.1:10901: connection refused", BackendUnavailable),
        (STORE + "failed to receive any data in 10s from store", BackendUnavailable),
        (STORE + "rpc error: code = ResourceExhausted desc = exceeded series limit: limit 100 exceeded", QueryTooLarge),
        ("found duplicate series for the match group: many-to-many matching not allowed", QueryFailed),
    ],
)
def test_a_store_that_fails_behind_thanos_is_not_the_querys_fault(said, problem):
    with pytest.raises(problem):
        document_of("thanos", 422, {}, json.dumps({"status": "error", "error": said}).encode())


def with_warning(warning):
    return document_of("thanos", 200, {}, json.dumps({"status": "success", "data": {}, "warnings": [warning]}).encode())


def test_a_remark_on_the_query_is_harmless_also_from_another_querier():
    remark = "PromQL info: metric might not be a counter"
    assert (
        with_warning(f"remote query warning (eu:10901): remote query warning (10.0.0.1:10901): {remark}")["data"] == {}
    )
    for warning in ("remote query warning (eu:10901): fetch series for store", "remote query error (eu:10901): EOF"):
        with pytest.raises(BackendUnavailable, match="partial"):
            with_warning(warning)
