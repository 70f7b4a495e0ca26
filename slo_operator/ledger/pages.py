"""The stored form of a ledger: pages that each hold a stretch of time, as compressed JSON.

Format 1 is described in docs/ledger.md. A change that an older release would misread needs a new number.
"""

import base64
import math
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

import orjson

from slo_operator.api.ledger import MAX_PAYLOAD_LENGTH
from slo_operator.api.status import MAX_UNSAVED_LENGTH, Status
from slo_operator.budget import ROUNDING, Tally, Target
from slo_operator.counting.bucket import Anomaly, Bucket, Cause, DataQuality, Margin
from slo_operator.ledger.ledger import MOST_EVENTS, Column, Ledger
from slo_operator.ledger.periods import Amendment, ClosedPeriod, PastViolation
from slo_operator.ledger.terms import NO_TERMS, TermsLog
from slo_operator.maintenance import Exclusion
from slo_operator.times import DAY, HOUR, Span, round_down

FORMAT = 1
TERMS_FORMAT = 2
"""Of the page of the terms alone. A release that does not know it neither rewrites nor deletes that page."""
PAGE = 2048 * HOUR
"""The longest page. One that grows too large is halved, so pages never straddle each other."""
KEEP = 490 * DAY
"""Enough for a quarter that ended thirteen months ago."""
_MAX_DECODED_BYTES = 64 * 2**20


class DamagedPage(Exception):
    def __init__(self, intact: Ledger | None = None) -> None:
        self.intact = intact or Ledger()
        """What is left without the counts that cannot be true."""


class UnsavedCounts(NamedTuple):
    """What an evaluation counted beyond the stored ledger: the newest minutes, and any hours that await a save."""

    ledger_key: str
    until: int
    group_by: tuple[str, ...]
    closed: Mapping[Span, Bucket]
    """Hours and their parts, as a ledger holds them."""
    recent: Mapping[Span, Bucket]
    has_groups: bool = True

    @property
    def buckets(self) -> dict[Span, Bucket]:
        return {**self.closed, **self.recent}


def longest_pages(hours: Span) -> list[Span]:
    return Span(round_down(hours.start, PAGE), hours.end).split(PAGE)


def encode_pages(ledger: Ledger, span: Span) -> Iterator[tuple[Span, str]]:
    """Yield the span's payload, or those of its halves if it is too large for one object."""
    page = Ledger()
    page.absorb(ledger, span)
    if not (any(page.flags.read(page.span)) or page.parts or page.periods or page.violations or page.terms != NO_TERMS):
        return
    payload = _encode(page)
    if len(payload) <= MAX_PAYLOAD_LENGTH:
        yield span, payload
    elif span.seconds > HOUR:
        for half in span.split(span.seconds // 2):
            yield from encode_pages(page, half)
    else:
        # Only huge label values make one hour too large. The totals matter most.
        page.drop_groups()
        yield span, _encode(page)


def _numbers(values: Sequence[float]) -> list[float]:
    return [whole if (whole := int(value)) == value and abs(whole) < 2**53 else value for value in values]


def _encode(page: Ledger) -> str:
    hours = page.span
    document = {
        "start": hours.start,
        "bad": _numbers(page.bad.read(hours)),
        "total": _numbers(page.total.read(hours)),
        "covered": list(page.covered.read(hours)),
        "flags": list(page.flags.read(hours)),
        "groupBy": page.group_by,
        "groups": [
            [group, total.span.start, _numbers(bad.read(total.span)), _numbers(total.read(total.span))]
            for group, (bad, total) in sorted(page.groups.items())
        ],
        "parts": [_encode_part(span, bucket) for span, bucket in sorted(page.parts.items())],
        "periods": [_encode_period(period) for _, period in sorted(page.periods.items())],
        "violations": [[v.start, v.end, v.lowest_sli] for _, v in sorted(page.violations.items())],
        "seams": page.indicator_changes,
        **{name: list(column.read(hours)) for name, column in _rank_columns(page) if any(column.read(hours))},
        "partRanks": [[*span, b.samples, b.recounts, b.revision] for span, b in sorted(page.parts.items())],
        "queryParts": [list(span) for span, bucket in sorted(page.parts.items()) if bucket.is_of_query],
        "quality": [_encode_quality(span, quality) for span, quality in sorted(_qualities(page).items())],
        "reviewedUntil": page.reviewed_until,
        "belowZero": _below_zero(page),
        **({} if page.terms == NO_TERMS else {"terms": page.terms.to_rows()}),
    }
    return _packed(document)


def _rank_columns(page: Ledger) -> tuple[tuple[str, Column], ...]:
    return ("samples", page.samples), ("recounts", page.recounts), ("revisions", page.revisions)


def _qualities(page: Ledger) -> dict[Span, DataQuality]:
    hours = {Span(hour, hour + HOUR): quality for hour, quality in page.quality.items()}
    return hours | {span: bucket.quality for span, bucket in page.parts.items() if bucket.quality}


def _encode_quality(span: Span, quality: DataQuality) -> list[Any]:
    doubt, repair = (anomaly and list(anomaly) for anomaly in (quality.doubt, quality.repair))
    return [*span, _numbers([*quality.fewer, *quality.more, quality.doubt_size]), doubt, quality.repairs, repair]


def _encode_part(span: Span, bucket: Bucket) -> list[Any]:
    groups = None if bucket.groups is None else [[g, *_numbers(tally)] for g, tally in sorted(bucket.groups.items())]
    return [*span, *_numbers(bucket.tally), bucket.covered, bucket.whole, groups]


def _encode_period(period: ClosedPeriod) -> dict[str, Any]:
    amendments = [[one.at, one.reason, _encode_exclusions(one.exclusions)] for one in period.amendments]
    return {
        "span": list(period.span),
        "unit": period.unit,
        "timeZone": period.time_zone,
        "target": str(period.target.ratio),
        "exclusions": _encode_exclusions(period.exclusions),
        "closedAt": period.closed_at,
    } | ({"amendments": amendments} if amendments else {})


def _encode_exclusions(exclusions: Sequence[Exclusion]) -> list[list[Any]]:
    return [[*exclusion.span, exclusion.name, exclusion.reason] for exclusion in exclusions]


def decode_page(payload: str) -> Ledger:
    """Raises DamagedPage."""
    with _unpacked(payload) as document:
        page = _decode(document)
        if impossible := _impossible(page, document.get("belowZero")):
            raise DamagedPage(_without(page, impossible))
        return page


def _columns(page: Ledger) -> Iterator[Column]:
    return chain((page.bad, page.total), *page.groups.values())


def _below_zero(page: Ledger) -> float:
    """Good events that are counted after their total leave an hour with fewer than no bad ones."""
    parts = (
        n for bucket in page.parts.values() for tally in (bucket.tally, *(bucket.groups or {}).values()) for n in tally
    )
    hours = (column.read(column.span) for column in _columns(page))
    return math.fsum(n for n in chain(parts, *(own for own in hours if min(own, default=0) < 0)) if n < 0)


def _impossible(page: Ledger, below_zero: float | None) -> list[Span]:
    """Return the hours and parts whose counts cannot be true.

    A page says how far its counts are below zero. In one that does not, the hours beside must make up for that.
    """
    is_as_written = math.isclose(_below_zero(page), below_zero or 0, abs_tol=1e-6)

    def is_impossible(span: Span, bucket: Bucket) -> bool:
        tallies = (bucket.tally, *(bucket.groups or {}).values())
        if not 0 <= bucket.covered <= 2 * HOUR or any(abs(n) > MOST_EVENTS for tally in tallies for n in tally):
            return True
        if is_as_written or below_zero is not None:
            return not is_as_written and min(map(min, tallies)) < 0
        beside = sum(max(0, page.bad.get(span.start + hours * HOUR)) for hours in (-1, 0, 1))
        return bucket.tally.total < 0 or -bucket.tally.bad > beside + bucket.tally.total * float(ROUNDING) + 1

    summaries = [column.summary(column.span) for column in _columns(page)]
    is_bounded = all(max(-one.least, one.most) <= MOST_EVENTS for one in summaries)
    covered = page.covered.summary(page.span)
    is_sound = is_as_written and is_bounded and covered.least >= 0 and covered.most <= 2 * HOUR
    spans = [*page.parts, *(() if is_sound else page.span.split(HOUR))]
    return [span for span in spans if (bucket := page.get(span)) and is_impossible(span, bucket)]


def _without(page: Ledger, spans: Collection[Span]) -> Ledger:
    kept = Ledger()
    kept.group_by, kept.periods, kept.violations = page.group_by, page.periods, page.violations
    kept.indicator_changes = page.indicator_changes
    for span in {*page.span.split(HOUR), *page.parts}.difference(spans):
        if bucket := page.get(span):
            kept.put(span, bucket)
    return kept


def encode_unsaved(unsaved: UnsavedCounts) -> str | None:
    """Return the counts as a status holds them: without their groups if need be, and else None."""
    for has_groups in (True, False):
        rows = [
            [
                _encode_part(span, bucket if has_groups else bucket._replace(groups={})),
                [bucket.samples, bucket.recounts, bucket.revision, bucket.is_of_query],
                bucket.quality and _encode_quality(span, bucket.quality)[2:],
            ]
            for span, bucket in (*sorted(unsaved.closed.items()), *sorted(unsaved.recent.items()))
        ]
        payload = _packed(
            [FORMAT, unsaved.ledger_key, unsaved.until, unsaved.group_by, has_groups, len(unsaved.closed), rows]
        )
        if len(payload) <= MAX_UNSAVED_LENGTH:
            return payload
    return None


def unsaved_in(status: Status) -> UnsavedCounts | None:
    """Damaged ones count as none: the stored ledger stands by itself."""
    try:
        return _decode_unsaved(status.unsaved_counts) if status.unsaved_counts else None
    except DamagedPage:
        return None


def _decode_unsaved(payload: str) -> UnsavedCounts:
    with _unpacked(payload) as (version, ledger_key, until, group_by, has_groups, closed, rows):
        if version != FORMAT:
            raise DamagedPage
        buckets = []
        for (first, last, *counts), (samples, recounts, revision, is_of_query), quality in rows:
            bucket = _decode_part(*counts)._replace(
                quality=quality and _decode_quality(*quality),
                samples=int(samples),
                recounts=int(recounts),
                revision=int(revision),
                is_of_query=bool(is_of_query),
            )
            buckets.append((Span(int(first), int(last)), bucket))
        hours, recent = dict(buckets[:closed]), dict(buckets[closed:])
        return UnsavedCounts(ledger_key, int(until), tuple(group_by), hours, recent, has_groups)


def _packed(document: object) -> str:
    return base64.b64encode(zlib.compress(orjson.dumps(document))).decode()


@contextmanager
def _unpacked(payload: str) -> Iterator[Any]:
    """Whatever goes wrong in reading the document is damage. zlib's checksum catches a changed byte."""
    try:
        stream = zlib.decompressobj()
        text = stream.decompress(base64.b64decode(payload, validate=True), _MAX_DECODED_BYTES)
        if not stream.eof:
            raise ValueError("cut off")
        yield orjson.loads(text)
    except (ValueError, TypeError, LookupError, ArithmeticError, zlib.error) as error:
        raise DamagedPage from error


def _decode(document: dict[str, Any]) -> Ledger:
    page = Ledger()
    start, length = int(document["start"]), len(document["flags"])
    for name, column in (("bad", page.bad), ("total", page.total), ("covered", page.covered), ("flags", page.flags)):
        if len(document[name]) != length or start % HOUR:
            raise ValueError("columns do not line up")
        column.write(start, document[name])
    page.group_by = tuple(document["groupBy"])
    for group, first, *values in document["groups"]:
        if not page.span.start <= first < page.span.end:
            raise ValueError("a group is outside the page")
        for column, own in zip(page.columns_of(tuple(group)), values, strict=True):
            column.write(first, own)
    page.parts = {Span(int(first), int(last)): _decode_part(*row) for first, last, *row in document["parts"]}
    for period in document["periods"]:
        span, target = Span(*map(int, period["span"])), Target(Decimal(period["target"]))
        exclusions = _decode_exclusions(period["exclusions"])
        amendments = tuple(
            Amendment(int(at), str(reason), _decode_exclusions(rows))
            for at, reason, rows in period.get("amendments", ())
        )
        page.periods[span] = ClosedPeriod(
            span, period["unit"], period["timeZone"], target, exclusions, period["closedAt"], amendments
        )
    page.violations = {int(row[0]): PastViolation(*row) for row in document["violations"]}
    page.indicator_changes = [int(changed_at) for changed_at in document["seams"]]
    page.reviewed_until = round_down(document.get("reviewedUntil", 0), HOUR)
    page.terms = TermsLog.of_rows(*document["terms"]) if "terms" in document else NO_TERMS
    _decode_ranks_and_quality(document, page)
    return page


def _decode_exclusions(rows: list[list[Any]]) -> tuple[Exclusion, ...]:
    return tuple(Exclusion(Span(first, last), *text) for first, last, *text in rows)


def _decode_ranks_and_quality(document: dict[str, Any], page: Ledger) -> None:
    """A page may lack these keys."""
    for name, column in _rank_columns(page):
        if values := document.get(name):
            if len(values) != len(document["flags"]):
                raise ValueError("columns do not line up")
            column.write(page.span.start, values)
    for first, last, *ranks in document.get("partRanks", ()):
        samples, recounts, revision = map(int, ranks)
        span = Span(first, last)
        page.parts[span] = page.parts[span]._replace(samples=samples, recounts=recounts, revision=revision)
    for span in (Span(*edges) for edges in document.get("queryParts", ())):
        page.parts[span] = page.parts[span]._replace(is_of_query=True)
    for first, last, *row in document.get("quality", ()):
        quality = _decode_quality(*row)
        if (span := Span(first, last)).seconds == HOUR:
            page.quality[span.start] = quality
        else:
            page.parts[span] = page.parts[span]._replace(quality=quality)


def _decode_part(bad: float, total: float, covered: int, whole: bool, groups: list[Any] | None) -> Bucket:
    tallies = None if groups is None else {tuple(group): Tally(*map(float, tally)) for group, *tally in groups}
    return Bucket(Tally(float(bad), float(total)), int(covered), whole, tallies)


def _decode_quality(
    numbers: list[float], doubt: list[Any] | None, repairs: int, repair: list[Any] | None
) -> DataQuality:
    fewer_bad, fewer_good, more_bad, more_good, size = map(float, numbers)
    fewer, more = Margin(fewer_bad, fewer_good), Margin(more_bad, more_good)
    return DataQuality(fewer, more, _decode_anomaly(doubt), size, int(repairs), _decode_anomaly(repair))


def _decode_anomaly(row: list[Any] | None) -> Anomaly | None:
    return Anomaly(int(row[0]), Cause(row[1]), str(row[2])) if row else None
