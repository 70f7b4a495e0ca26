"""The stored form of a ledger: pages that each hold a stretch of time, as compressed JSON.

The formats are described in docs/ledger.md. A page has format 1 unless it holds what a release that knows only that
would misread or drop. Such a release neither rewrites nor deletes a page of a later format.
"""

import base64
import math
import zlib
from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import accumulate, chain
from operator import sub
from typing import Any, NamedTuple

import orjson

from slo_operator.agreement import NO_AGREEMENT, Agreement, Match, match_of
from slo_operator.api.ledger import MAX_PAYLOAD_LENGTH
from slo_operator.api.status import MAX_UNSAVED_LENGTH, Status
from slo_operator.budget import ROUNDING, Tally, Target
from slo_operator.counting.bucket import Anomaly, Bucket, Cause, DataQuality, Group, Margin
from slo_operator.ledger.ledger import MOST_EVENTS, Column, Ledger
from slo_operator.ledger.periods import Amendment, ClosedPeriod, PastViolation
from slo_operator.ledger.terms import NO_TERMS, TermsLog
from slo_operator.maintenance import Exclusion
from slo_operator.times import DAY, HOUR, Span, round_down
from slo_operator.windows import find_zone

FORMAT = 2
"""The latest."""
_UNSAVED_FORMAT = 1
_MOST_GROUPS_IN_FORMAT_1 = 500
# Format 2 packs the groups apart, so that one of them can be read without the others.
_BLOCKS, _SEPARATOR = 16, "."
# No more tallies of groups fit a status.
_MOST_UNSAVED_TALLIES = 2000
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


def format_of(payload: str) -> int:
    return FORMAT if _SEPARATOR in payload else 1


def longest_pages(hours: Span) -> list[Span]:
    return Span(round_down(hours.start, PAGE), hours.end).split(PAGE)


def encode_pages(ledger: Ledger, span: Span) -> Iterator[tuple[Span, str]]:
    """Yield the span's payload, or those of its halves, quarters and so on if it is too large for one object."""
    page = Ledger()
    page.absorb(ledger, span)
    if not (any(page.flags.read(page.span)) or page.parts or page.periods or page.violations or page.terms != NO_TERMS):
        return
    payload = _encode(page)
    if len(payload) <= MAX_PAYLOAD_LENGTH:
        yield span, payload
    elif span.seconds > HOUR:
        fitting, size = page.span.seconds * MAX_PAYLOAD_LENGTH / len(payload), span.seconds // 2
        while size > max(HOUR, 2 * fitting):
            size //= 2
        for part in span.split(size):
            yield from encode_pages(page, part)
    else:
        # Only huge label values make one hour too large. The totals matter most.
        page.drop_groups()
        yield span, _encode(page)


def _numbers(values: Sequence[float]) -> list[float]:
    if isinstance(values, array) and values.typecode != "d":
        return values.tolist()
    return [whole if (whole := int(value)) == value and abs(whole) < 2**53 else value for value in values]


def _encode(page: Ledger) -> str:
    hours, is_packed = page.span, len(page.groups) > _MOST_GROUPS_IN_FORMAT_1
    groups = [
        (group, total.span.start, _numbers(bad.read(total.span)), _numbers(total.read(total.span)))
        for group, (bad, total) in sorted(page.groups.items())
    ]
    document = {
        "start": hours.start,
        "bad": _numbers(page.bad.read(hours)),
        "total": _numbers(page.total.read(hours)),
        "covered": list(page.covered.read(hours)),
        "flags": list(page.flags.read(hours)),
        "groupBy": page.group_by,
        "groups": [] if is_packed else groups,
        "parts": [_encode_part(span, bucket) for span, bucket in sorted(page.parts.items())],
        "periods": [_encode_period(period) for _, period in sorted(page.periods.items())],
        "violations": [[v.start, v.end, v.lowest_sli] for _, v in sorted(page.violations.items())],
        "seams": page.indicator_changes,
        **{name: list(column.read(hours)) for name, column in _rank_columns(page) if any(column.read(hours))},
        "partRanks": [[*span, b.samples, b.recounts, b.revision] for span, b in sorted(page.parts.items())],
        "queryParts": [list(span) for span, bucket in sorted(page.parts.items()) if bucket.is_of_query],
        "quality": [_encode_quality(span, quality) for span, quality in sorted(_qualities(page).items())],
        "groupQuality": [
            [*span, [[group, *_numbers([*fewer, *more])] for group, (fewer, more) in sorted(quality.by_group.items())]]
            for span, quality in sorted(_qualities(page).items())
            if quality.by_group
        ],
        "reviewedUntil": page.reviewed_until,
        "belowZero": _below_zero(page),
        **({} if page.terms == NO_TERMS else {"terms": page.terms.to_rows()}),
    }
    if not (is_packed or page.terms != NO_TERMS or any(map(_is_of_an_agreement, page.periods.values()))):
        return _packed(document)
    blocks: list[list[object]] = [[] for _ in range(_BLOCKS if is_packed else 1)]
    for row in groups if is_packed else ():
        blocks[_block_of(row[0], _BLOCKS)].append(_with_differences(*row))
    return _SEPARATOR.join(map(_packed, (document, *blocks)))


def _with_differences(group: Group, first: int, bad: list[float], total: list[float]) -> list[Any]:
    """Whole totals are written as the change from the hour before, which packs better. A fifth item says so."""
    if any(isinstance(count, float) for count in total):
        return [group, first, bad, total]
    return [group, first, bad, list(map(sub, total, [0, *total])), 1]


def _block_of(group: Group, blocks: int) -> int:
    return zlib.crc32("\0".join(group).encode()) % blocks


def _is_of_an_agreement(period: ClosedPeriod) -> bool:
    found = chain(period.exclusions, *(amendment.exclusions for amendment in period.amendments))
    return period.agreement != NO_AGREEMENT or any(exclusion.groups for exclusion in found)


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
        **({"amendments": amendments} if amendments else {}),
        **({} if period.agreement == NO_AGREEMENT else {"agreement": period.agreement.to_wire()}),
    }


def _encode_exclusions(exclusions: Sequence[Exclusion]) -> list[list[Any]]:
    return [[*one.span, one.name, one.reason, *([dict(one.groups)] if one.groups else ())] for one in exclusions]


def decode_page(payload: str, groups: Match | None = ()) -> Ledger:
    """Raises DamagedPage. Of a page with very many groups, only those with these labels are needed, or none."""
    first, *blocks = payload.split(_SEPARATOR)
    with _unpacked(first) as document:
        wanted = blocks if groups is not None or len(blocks) == 1 else []
        if groups and len(blocks) > 1 and [label for label, _ in groups] == document["groupBy"]:
            wanted = [blocks[_block_of(group := tuple(value for _, value in groups), len(blocks))]]
            with _unpacked(wanted[0]) as rows:
                document["groups"] = [row for row in rows if tuple(row[0]) == group]
        else:
            for block in wanted:
                with _unpacked(block) as rows:
                    document["groups"] += rows
        page = _decode(document)
        below_zero = document.get("belowZero")
        if below_zero and len(wanted) < len(blocks):
            # Some of that is in the groups that were not read.
            below_zero = max(below_zero, _below_zero(page))
        if impossible := _impossible(page, below_zero):
            raise DamagedPage(_without(page, impossible))
        if blocks and not wanted:
            page.drop_groups()
        return page


def _columns(page: Ledger) -> Iterator[Column]:
    return chain((page.bad, page.total), *page.groups.values())


def _below_zero(page: Ledger) -> float:
    """Good events that are counted after their total leave an hour with fewer than no bad ones."""
    parts = (
        n for bucket in page.parts.values() for tally in (bucket.tally, *(bucket.groups or {}).values()) for n in tally
    )
    hours = (column.read(column.span) for column in _columns(page) if column.has_negatives)
    return math.fsum(n for n in chain(parts, *hours) if n < 0)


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

    is_bounded = all(column.is_within(MOST_EVENTS) for column in _columns(page))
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
    fits = sum(len(bucket.groups or ()) for bucket in unsaved.buckets.values()) <= _MOST_UNSAVED_TALLIES
    for has_groups in (True, False) if fits else (False,):
        rows = [
            [
                _encode_part(span, bucket if has_groups else bucket._replace(groups={})),
                [bucket.samples, bucket.recounts, bucket.revision, bucket.is_of_query],
                bucket.quality and _encode_quality(span, bucket.quality)[2:],
            ]
            for span, bucket in (*sorted(unsaved.closed.items()), *sorted(unsaved.recent.items()))
        ]
        payload = _packed(
            [
                _UNSAVED_FORMAT,
                unsaved.ledger_key,
                unsaved.until,
                unsaved.group_by,
                has_groups,
                len(unsaved.closed),
                rows,
            ]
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
        if version != _UNSAVED_FORMAT:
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
    hours = page.span
    for group, first, bad, total, *has_differences in document["groups"]:
        if not hours.start <= first < hours.end:
            raise ValueError("a group is outside the page")
        columns = page.columns_of(tuple(group))
        columns[0].write(first, bad)
        columns[1].write(first, list(accumulate(total)) if has_differences else total)
    page.parts = {Span(int(first), int(last)): _decode_part(*row) for first, last, *row in document["parts"]}
    for period in document["periods"]:
        span, target = Span(*map(int, period["span"])), Target(Decimal(period["target"]))
        exclusions = _decode_exclusions(period["exclusions"])
        amendments = tuple(
            Amendment(int(at), str(reason), _decode_exclusions(rows))
            for at, reason, rows in period.get("amendments", ())
        )
        agreement = (
            Agreement.of(period["agreement"], find_zone(period["timeZone"])) if "agreement" in period else NO_AGREEMENT
        )
        page.periods[span] = ClosedPeriod(
            span, period["unit"], period["timeZone"], target, exclusions, period["closedAt"], amendments, agreement
        )
    page.violations = {int(row[0]): PastViolation(*row) for row in document["violations"]}
    page.indicator_changes = [int(changed_at) for changed_at in document["seams"]]
    page.reviewed_until = round_down(document.get("reviewedUntil", 0), HOUR)
    page.terms = TermsLog.of_rows(*document["terms"]) if "terms" in document else NO_TERMS
    _decode_ranks_and_quality(document, page)
    return page


def _decode_exclusions(rows: list[list[Any]]) -> tuple[Exclusion, ...]:
    return tuple(
        Exclusion(Span(first, last), name, reason, match_of(dict(*groups)))
        for first, last, name, reason, *groups in rows
    )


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
    by_group = {
        (first, last): {tuple(group): (Margin(*map(float, n[:2])), Margin(*map(float, n[2:]))) for group, *n in rows}
        for first, last, rows in document.get("groupQuality", ())
    }
    for first, last, *row in document.get("quality", ()):
        quality = _decode_quality(*row)._replace(by_group=by_group.get((first, last)))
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
