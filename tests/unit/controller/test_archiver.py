import asyncio
import time
from types import SimpleNamespace

from slo_operator.controller.archiver import Archiver
from slo_operator.kube.objects import Key
from slo_operator.ledger.archive import ArchiveStore, open_archive
from slo_operator.ledger.pages import longest_pages
from slo_operator.ledger.store import Page
from slo_operator.times import Span


def test_a_damaged_object_that_the_cluster_lacks_is_named_until_it_is_gone(tmp_path):
    slo, now, url = Key("shop", "checkout"), int(time.time()), tmp_path.as_uri()
    cache = SimpleNamespace(slos=SimpleNamespace(objects={slo: SimpleNamespace(uid="1", deleted_at=None)}))
    archiver = Archiver(SimpleNamespace(archive=url, cluster_name="eu"), None, cache, lambda _: None)
    archiver._cluster = ArchiveStore(open_archive(url), "empty")
    archive = ArchiveStore(open_archive(url), "eu")
    page = Page(slo, "abc", longest_pages(Span(now, now + 1))[0], format=1, payload="torn")

    async def reason():
        await archiver.work(slo)
        return archiver.finding(slo).reason

    async def story():
        await archive.write(page)
        reasons = [await reason(), await reason()]
        await archive.delete(page)
        return [*reasons, await reason()]

    assert asyncio.run(story()) == ["Unreadable", "Unreadable", "InStep"]
