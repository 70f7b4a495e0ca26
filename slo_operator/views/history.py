"""Ledgers' counts for programs and spreadsheets."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

from slo_operator.api.wire import format_time
from slo_operator.core.report.history import CountedStep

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
