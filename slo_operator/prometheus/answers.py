"""Turns an HTTP answer into data, or into a typed problem.

A body can hold anything, secrets included. So none of it is ever quoted.
"""

import json
import re
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from time import time
from typing import Any

import orjson

from slo_operator.problems import (
    BackendUnauthorized,
    BackendUnavailable,
    Problem,
    QueryFailed,
    QueryTimedOut,
    QueryTooLarge,
    QueryUnparsable,
    SeriesClash,
)

MAX_RETRY_AFTER = 300
FLAT_VALUES = "times and values"
_N, _I, _COLON = b"NI:"
_TOO_LARGE = re.compile(
    r"too many samples|exceeded maximum resolution|exceeds? the (limit|max)|limit .*exceeded|exceeded the max"
    r"|err-mimir-max|-search\.max|too many points|ResourceExhausted|exceeds limit",
    re.IGNORECASE,
)
# Cortex and Thanos on one query's limits. Thanos wraps it in ResourceExhausted, or in a warning.
_LIMIT_HIT = re.compile(r"the query hit the (max|aggregated)|limit \d+ violated", re.IGNORECASE)
# Azure's words, and Amazon's two.
_RANGE_TOO_LONG = re.compile(r"time range (cannot exceed|exceeds the limit)|long day range")
_UNKNOWN_PARAMETER = "Cannot bind query parameter"
# With a status of 5xx, these speak of the server's load and not of the query's size.
_BUSY = re.compile(r"concurren|Resource ?Exhausted|too many (outstanding|inflight|requests)|queue", re.IGNORECASE)
# Thanos puts the address before what another of its queriers said.
_REMARK = re.compile(r"(remote query warning \(.*?\): )*(PromQL (info|warning)|\d+ more \w+ annotations omitted)")
# Thanos answers 422 for whatever goes wrong while a query runs.
_STORE_FAILED = re.compile(
    r"proxy Series\(\)|(receive|fetch) series|failed to receive any data|remote query error|No StoreAPIs matched"
    r"|rpc error: code = (Unavailable|Aborted|DeadlineExceeded|Canceled|Internal)"
)
_PARSE_ERROR = re.compile(r"parse error|cannot parse|unparsed data", re.IGNORECASE)
_CLASHES = {
    "many-to-many": "a vector match finds several series on both sides",
    "multiple matches": "a vector match finds several series: use group_left or aggregate first",
    "same labelset": "two series differ only in their metric name",
    "duplicate time series": "two series have the same labels",
}
_KNOWN_FAILURES = _CLASHES | {
    "unknown function": "it does not know one of the functions",
    "error parsing regexp": "a regular expression is not valid RE2",
}


class Throttled(BackendUnavailable):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class UnknownParameter(QueryFailed):
    """Google refuses a request with a parameter that it does not know, where others ignore it."""


def document_of(
    name: str, status: int, headers: Mapping[str, str], body: bytes, parse: Callable[[bytes], Any] = orjson.loads
) -> dict[str, Any]:
    """Return the JSON of a successful and complete answer from the datasource of this name."""
    try:
        document = parse(body)
    except (ValueError, AttributeError, RecursionError):
        document = None
    document = document if isinstance(document, dict) else {}
    if status != HTTPStatus.OK:
        raise _refusal(f"Datasource {name}", status, headers, str(document.get("error") or body[:2000]))
    if document.get("status") != "success" or not isinstance(document.get("data"), dict):
        raise not_an_answer(name)
    warnings = document.get("warnings") or []
    if _LIMIT_HIT.search(str(warnings)):
        raise _too_large(f"Datasource {name}")
    # Since 2.48 Prometheus also puts remarks on the query there. They say nothing of missing data.
    if document.get("isPartial") or not isinstance(warnings, list) or not all(_REMARK.match(str(w)) for w in warnings):
        raise BackendUnavailable(f"Datasource {name} gave a partial answer: one of its stores is not answering.")
    return document


def parse_samples(body: bytes) -> Any:
    """Where it can, give a series FLAT_VALUES in place of `values`: one list of numbers, which is four times as quick.

    The mark that is split at has a bare quote in it, and so cannot lie inside a label.
    """
    head, *rest = body.split(b'"values":[[')
    parts, key = [head], f'"{FLAT_VALUES}":['.encode()
    for series in rest:
        samples, _, tail = series.partition(b"}")
        # JSON has no number for NaN or infinity. A colon is that of a further key.
        if _N in samples or _I in samples or _COLON in samples:
            parts += b'"values":[[', series
        else:
            parts += key, samples.translate(None, b'"[]'), b"]}", tail
    try:
        return orjson.loads(b"".join(parts))
    except ValueError:
        return json.loads(body.decode(errors="replace"))


def not_an_answer(name: str) -> BackendUnavailable:
    return BackendUnavailable(f"Datasource {name} did not answer as the Prometheus API does. Check its URL and path.")


def _refusal(who: str, status: int, headers: Mapping[str, str], text: str) -> Problem:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return BackendUnauthorized(f"{who} refused the credentials (HTTP {status}).")
    if status == HTTPStatus.TOO_MANY_REQUESTS or "Retry-After" in headers:
        return Throttled(f"{who} is throttling queries (HTTP {status}).", _retry_after(headers.get("Retry-After", "1")))
    if _UNKNOWN_PARAMETER in text:
        return UnknownParameter(f"{who} does not know one of the request's parameters. Check its params.")
    if _RANGE_TOO_LONG.search(text):
        return QueryTooLarge(
            f"{who} refused a range that long. Azure and Amazon allow 32 days. Shorten the window or the query's "
            "ranges, or use an indicator that counts events, which is read in pieces."
        )
    if _LIMIT_HIT.search(text):
        return _too_large(who)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR and _BUSY.search(text):
        return BackendUnavailable(f"{who} is too busy to answer (HTTP {status}).")
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or _TOO_LARGE.search(text):
        return _too_large(who)
    if status == HTTPStatus.GATEWAY_TIMEOUT or "query timed out" in text:
        return QueryTimedOut(f"{who} did not finish the query in time.")
    is_the_querys_fault = any(sign in text for sign in _KNOWN_FAILURES) or _PARSE_ERROR.search(text)
    if _STORE_FAILED.search(text) and not is_the_querys_fault:
        return BackendUnavailable(f"{who} cannot reach one of its stores (HTTP {status}).")
    if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY):
        cause = next((cause for sign, cause in _KNOWN_FAILURES.items() if sign in text), None)
        cause = cause or ("it cannot parse it" if _PARSE_ERROR.search(text) else "run it there to see why")
        failure = SeriesClash if cause in _CLASHES.values() else QueryFailed
        if _PARSE_ERROR.search(text):
            failure = QueryUnparsable
        return failure(f"{who} refused the query (HTTP {status}): {cause}.")
    hint = " Check its URL and path." if status < HTTPStatus.INTERNAL_SERVER_ERROR else ""
    return BackendUnavailable(f"{who} answered with HTTP {status}.{hint}")


def _too_large(who: str) -> QueryTooLarge:
    return QueryTooLarge(f"{who} refused the query as too large. Narrow the selectors, or raise its limits.")


def _retry_after(value: str) -> float:
    try:
        seconds = int(value) if value.strip().isdecimal() else parsedate_to_datetime(value).timestamp() - time()
    except ValueError:
        seconds = 1
    return min(max(seconds, 0), MAX_RETRY_AFTER)
