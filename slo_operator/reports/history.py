"""A ledger's counts by the hour or the day, with maintenance left in, for programs and spreadsheets."""

import csv
import io
import json
from collections.abc import Mapping
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

from slo_operator.counting.bucket import EMPTY, Bucket, combined
from slo_operator.kube.objects import Key
from slo_operator.record import NotOnRecord, Record
from slo_operator.times import HOUR, Span, format_time
from slo_operator.windows import local_day

Histories = Mapping[tuple[str, Key], Mapping[Span, Bucket]]
"""By cluster, which only the archive names, and SLO."""


def history_of(record: Record, wanted: Span, *, by_day: bool) -> dict[Span, Bucket]:
    """Return the steps from the first hour that was read to the last, as far as they are wanted. Raises NotOnRecord."""
    ledgers, objective = record.ledgers.by_key, record.objective
    if objective and objective.ledger_key is None:
        raise NotOnRecord("A composite or metricQuery counts no events, so it has no ledger.")
    # Of an SLO that is invalid or deleted, the ledger that goes on the longest.
    key = objective.ledger_key if objective else max(ledgers, key=lambda k: ledgers[k].span.end, default=None)
    for page, why in record.ledgers.unreadable:
        if page.span.overlaps(wanted) and key in (page.ledger_key, None):
            raise NotOnRecord(why)
    if not (read := {span.start: (span, bucket) for span, bucket in record.past(key).hours(wanted).items()}):
        raise NotOnRecord("The ledger has no counts for this time.")
    hours = dict(read.get(hour.start, (hour, EMPTY)) for hour in Span(min(read), max(read) + HOUR).split(HOUR))
    if not by_day:
        return hours
    zone = objective.zone if objective else ZoneInfo("UTC")
    days = (list(own) for _, own in groupby(hours, lambda hour: local_day(hour.start + HOUR // 2, zone)))
    return {Span(day[0].start, day[-1].end): combined([hours[hour] for hour in day]) for day in days}


def history_json(histories: Histories) -> str:
    items = [
        ({"cluster": cluster} if cluster else {})
        | {"metadata": {"name": name, "namespace": namespace}, "history": [_fields(*step) for step in steps.items()]}
        for (cluster, (namespace, name)), steps in histories.items()
    ]
    return json.dumps({"items": items}, indent=2) + "\n"


def history_csv(histories: Histories) -> str:
    text = io.StringIO()
    columns = ["namespace", "name", "start", "end", "bad", "total", "covered"]
    writer = csv.DictWriter(
        text, [*columns, "cluster"] if any(cluster for cluster, _ in histories) else columns, extrasaction="ignore"
    )
    writer.writeheader()
    for (cluster, (namespace, name)), steps in histories.items():
        writer.writerows(
            {"namespace": namespace, "name": name, "cluster": cluster} | _fields(*step) for step in steps.items()
        )
    return text.getvalue()


def _fields(span: Span, bucket: Bucket) -> dict[str, Any]:
    """The counts are not clamped as a status's are, so that rows add up to a report's figure."""
    bad, total = (_plain(count) for count in bucket.tally) if bucket.has_data else (None, None)
    start, end = map(format_time, span)
    return {"start": start, "end": end, "bad": bad, "total": total, "covered": bucket.covered}


def _plain(count: float) -> float:
    return int(rounded) if (rounded := round(count, 6)) % 1 == 0 else rounded
