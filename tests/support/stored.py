"""SLOs and ledger pages as the operator leaves them, and a cluster in memory that can only be read."""

import time
from contextlib import asynccontextmanager

from click.testing import CliRunner

from slo_operator.api import names
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.budget import Tally
from slo_operator.cli import main
from slo_operator.counting.bucket import Bucket
from slo_operator.kube.objects import Key
from slo_operator.ledger.kubernetes import page_object
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import UnsavedCounts, decode_page, encode_pages, encode_unsaved, longest_pages
from slo_operator.ledger.past import Past
from slo_operator.ledger.store import Page
from slo_operator.objective import compile_objective
from slo_operator.times import DAY, HOUR, Span, format_time, parse_time

RATIO = {"ratio": {"errors": "failed_total", "total": "served_total"}}


def at(text):
    """The Unix time of "2025-11-03" or "2025-11-03T04:30", in UTC."""
    return int(parse_time(f"{text if 'T' in text else f'{text}T00:00'}:00Z"))


def saved_and_loaded(ledger):
    loaded = Ledger()
    for span, payload in (page for longest in longest_pages(ledger.span) for page in encode_pages(ledger, longest)):
        loaded.absorb(decode_page(payload), span)
    return loaded


def ledger_in(raw):
    return decode_page(raw["spec"]["payload"])


def unsaved_counts(ledger_key, until, counted_from, bad=lambda span: 0, per_second=1):
    """What a status holds of an evaluation at `until`, with a ledger that is saved up to `counted_from`."""
    past = Past.at(Ledger(), until, {})
    closed, recent = (
        {span: Bucket(Tally(bad(span), per_second * span.seconds), span.seconds, True, {}) for span in spans}
        for spans in (Span(counted_from, past.closed.hours).split(HOUR), past.newest)
    )
    return encode_unsaved(UnsavedCounts(ledger_key, until, (), closed, recent))


def current_status(remaining=50, coverage=100, **fields):
    return {
        "phase": "Compliant" if remaining >= 0 else "Violated",
        "observedGeneration": 1,
        "target": 99,
        "currentSLI": round(99 + remaining / 100, 4),
        "errorBudget": {"remaining": remaining},
        "window": {"start": format_time(0), "end": format_time(1), "coverage": coverage},
        # Some are made when their module is collected, long before its tests run.
        "validUntil": format_time(time.time() + DAY),
    } | fields


def stored(kind, name, namespace="shop", **fields):
    metadata = {"name": name, "namespace": namespace, "uid": name, "resourceVersion": "1", "generation": 1}
    return {"apiVersion": names.API_VERSION, "kind": kind.name, "metadata": metadata, **fields}


def stored_slo(name, status=None, namespace="shop", **spec):
    spec = {"target": 99, "window": "month", "indicator": RATIO} | spec
    return stored(names.SLO, name, namespace, spec=spec, status=status or {})


def hourly_ledger(start, end, bad=lambda hour: 1, total=1000):
    """An hour for which `bad` gives None has no data."""
    ledger = Ledger()
    for hour in Span(start, end).split(HOUR):
        errors = bad(hour.start)
        ledger.put(
            hour, Bucket(Tally(), 0, False, {}) if errors is None else Bucket(Tally(errors, total), HOUR, True, {})
        )
    return ledger


def stored_pages(slo, ledger, ledger_key=None):
    ledger_key = ledger_key or compile_objective(ServiceLevelObjective.model_validate(slo)).ledger_key
    key = Key.of(slo)
    pages = [
        page_object(Page(key, ledger_key, span, payload=payload), [], 0)
        for longest in longest_pages(ledger.span)
        for span, payload in encode_pages(ledger, longest)
    ]
    for page in pages:
        page["metadata"] |= {"namespace": key.namespace, "uid": page["metadata"]["name"], "resourceVersion": "1"}
    return pages


class ReadOnlyCluster:
    """It ignores label selectors."""

    namespace = "shop"

    def __init__(self, *objects):
        self.objects = objects

    async def list(self, kind, namespace, selector=""):
        return [o for o in self.objects if o["kind"] == kind.name and namespace in (None, o["metadata"]["namespace"])]

    async def pages(self, kind, namespace, selector=""):
        yield {"items": await self.list(kind, namespace)}

    async def is_served(self, kind):
        return True

    async def get(self, kind, key):
        return next((found for found in await self.list(kind, None) if Key.of(found) == key), None)

    def run(self, monkeypatch, *arguments):
        @asynccontextmanager
        async def connect():
            yield self

        monkeypatch.setattr("slo_operator.kube.client.connect", connect)
        return CliRunner().invoke(main, arguments, catch_exceptions=False)
