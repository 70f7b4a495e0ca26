"""Ledgers' counts for programs and spreadsheets."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

from slo_operator.api.durations import HOUR
from slo_operator.api.wire import format_time
from slo_operator.budget import Tally
from slo_operator.ledger.ledger import Ledger
from slo_operator.reports.record import ReportedSLO
from slo_operator.spans import Span, round_out
from slo_operator.windows import local_day

# A ledger's counts by the hour or the day, with maintenance left in.


class NoHistory(Exception):
    pass


@dataclass(frozen=True, slots=True)
class CountedStep:
    span: Span
    tally: Tally | None
    """None without data, which is not the same as no events."""
    covered: int


def history_of(subject: ReportedSLO, wanted: Span, *, by_day: bool) -> list[CountedStep]:
    """From the ledger's first hour to its last, as far as they are wanted. Raises NoHistory."""
    ledger = _ledger_of(subject, wanted)
    steps = round_out(wanted, HOUR).within(ledger.span).split(HOUR)
    if not steps:
        raise NoHistory("The ledger has no counts for this time.")
    if by_day:
        zone = subject.objective.zone if subject.objective else ZoneInfo("UTC")
        days = (list(hours) for _, hours in groupby(steps, lambda hour: local_day(hour.start + HOUR // 2, zone)))
        steps = [Span(hours[0].start, hours[-1].end) for hours in days]
    buckets = ((step, ledger.sum(step)) for step in steps)
    return [CountedStep(step, b.tally if b.covered or any(b.tally) else None, b.covered) for step, b in buckets]


def _ledger_of(subject: ReportedSLO, wanted: Span) -> Ledger:
    """That of today's indicator. For an SLO that is invalid or deleted, the one that goes on the longest."""
    ledgers, objective = subject.holdings.ledgers, subject.objective
    if objective and objective.ledger_key is None:
        raise NoHistory("A composite or metricQuery counts no events, so it has no ledger.")
    key = objective.ledger_key if objective else max(ledgers, key=lambda k: ledgers[k].span.end, default=None)
    for page in subject.holdings.unreadable:
        if page.span.overlaps(wanted) and key in (page.ledger_key, None):
            raise NoHistory(page.why)
    return ledgers.get(key or "") or Ledger()


Histories = Mapping[tuple[str, str], Sequence[CountedStep]]
"""By namespace and name."""


def history_json(histories: Histories) -> str:
    items = [
        {"metadata": {"name": name, "namespace": namespace}, "history": list(map(_fields, steps))}
        for (namespace, name), steps in histories.items()
    ]
    return json.dumps({"items": items}, indent=2) + "\n"


def history_csv(histories: Histories) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, ("namespace", "name", "start", "end", "bad", "total", "covered"))
    writer.writeheader()
    for (namespace, name), steps in histories.items():
        writer.writerows({"namespace": namespace, "name": name} | _fields(step) for step in steps)
    return text.getvalue()


def _fields(step: CountedStep) -> dict[str, Any]:
    """The counts are not clamped as a status's are, so that rows add up to a report's figure."""
    bad, total = (_plain(count) for count in step.tally) if step.tally else (None, None)
    start, end = map(format_time, step.span)
    return {"start": start, "end": end, "bad": bad, "total": total, "covered": step.covered}


def _plain(count: float) -> float:
    return int(rounded) if (rounded := round(count, 6)) % 1 == 0 else rounded
