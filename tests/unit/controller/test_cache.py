"""A list, which is the one way in which a cache is filled and corrected."""

from types import SimpleNamespace

from slo_operator.api import names
from slo_operator.kube.cache import ObjectCache
from slo_operator.kube.objects import Key, version_of


def raw(name, version, namespace="shop"):
    return {"metadata": {"namespace": namespace, "name": name, "uid": name, "resourceVersion": str(version)}}


def cache_of(*objects):
    cache = ObjectCache(
        names.SLO, "", lambda one: SimpleNamespace(uid=one["metadata"]["uid"], version=version_of(one)), lambda _: None
    )
    for one in objects:
        cache.on_event("ADDED", one)
    return cache


def listing(*items, meanwhile=lambda: None):
    async def pages(*_, **__):
        meanwhile()
        yield {"metadata": {"resourceVersion": "5"}, "items": items}

    return SimpleNamespace(pages=pages)


def versions(cache):
    return {key.name: held.version for key, held in cache.objects.items()}


async def test_a_list_brings_what_a_watch_missed_in_its_namespace():
    cache = cache_of(raw("edited", 1), raw("deleted", 2), raw("elsewhere", 3, "bank"))
    assert await cache.relist(listing(raw("edited", 4), raw("new", 5)), "shop") == "5"
    assert versions(cache) == {"edited": 4, "new": 5, "elsewhere": 3}


async def test_a_list_undoes_nothing_that_happened_while_it_was_under_way():
    cache = cache_of(raw("edited", 1), raw("deleted", 2), raw("recreated", 3))

    def meanwhile():
        cache.on_event("MODIFIED", raw("edited", 6))
        cache.on_event("DELETED", raw("deleted", 7))
        cache.on_event("ADDED", raw("new", 8))
        cache.on_event("ADDED", raw("recreated", 9))

    await cache.relist(listing(raw("edited", 1), raw("deleted", 2), meanwhile=meanwhile), None)
    assert versions(cache) == {"edited": 6, "new": 8, "recreated": 9}


async def test_reading_one_object_again_leaves_the_others():
    cache = cache_of(raw("gone", 1), raw("other", 2))
    await cache.refresh(listing(), Key("shop", "gone"))
    assert versions(cache) == {"other": 2}
