"""How long restoring a fleet's ledgers from the archive takes, and what saving an hour costs.

python -m benchmarks.restore [SLOS]
"""

import asyncio
import os
import random
import subprocess
import sys
import tempfile
import time

import orjson

from slo_operator.budget import Tally
from slo_operator.counting.bucket import Bucket
from slo_operator.demo.sandbox import ControlPlane
from slo_operator.kube.client import connect
from slo_operator.kube.objects import Key
from slo_operator.ledger.archive import ArchiveStore, open_archive
from slo_operator.ledger.kubernetes import KubernetesStore, page_object
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import encode_pages, longest_pages
from slo_operator.ledger.store import Page, by_slo, save_hours, save_terms
from slo_operator.ledger.terms import NO_TERMS, Version
from slo_operator.times import Span
from tests.support.slos import DAY, HOUR, NOW, objective, spec

HOURS = Span(NOW - 396 * DAY, NOW)


def thirteen_months():
    rng, ledger = random.Random(1), Ledger()
    for hour in HOURS.split(HOUR):
        tally = Tally(rng.randrange(60), rng.randrange(90_000, 130_000))
        ledger.record(hour, Bucket(tally, HOUR, True, {}, samples=1440))
    return ledger


async def fill(url, count):
    store, ledger, slo = ArchiveStore(open_archive(url), "eu"), thirteen_months(), objective(spec("shop"))
    pages = [page for longest in longest_pages(HOURS) for page in encode_pages(ledger, longest)]
    for key in (Key("default", f"slo-{number}") for number in range(count)):
        await save_terms(store, key, NO_TERMS.with_version(Version.of(slo, (), "", HOURS.start)))
        for span, payload in pages:
            await store.write(Page(key, slo.ledger_key, span, format=1, payload=payload))
    return ledger, slo.ledger_key


async def save_an_hour(ledger, ledger_key, count):
    async with connect() as kube:
        store, hour = KubernetesStore(kube), Span(NOW, NOW + HOUR)
        held = by_slo(await store.list("default"))
        ledger.record(hour, Bucket(Tally(1, 100_000), HOUR, True, {}))
        began, size = time.process_time(), 0
        for key in list(held)[:count]:
            written = await save_hours(store, key, ledger_key, ledger, [hour], held[key])
            size += sum(len(orjson.dumps(page_object(page, (), NOW))) for page in written)
        return (time.process_time() - began) / count, size / count


def main(count):
    with tempfile.TemporaryDirectory() as folder, ControlPlane() as cluster:
        os.environ["KUBECONFIG"] = str(cluster.kubeconfig)
        ledger, ledger_key = asyncio.run(fill(url := f"file://{folder}", count))
        began = time.monotonic()
        subprocess.run([sys.executable, "-m", "slo_operator", "restore", "--archive", url, "-A"], check=True)
        print(f"{count} SLOs with 13 months each: {time.monotonic() - began:.0f} s")
        seconds, size = asyncio.run(save_an_hour(ledger, ledger_key, min(count, 200)))
        print(f"Saving an hour: one GET, one PATCH of {size / 1000:.1f} KB, and {1000 * seconds:.1f} ms of CPU")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
