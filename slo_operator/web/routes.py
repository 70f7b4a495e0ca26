"""The read-only status page. It shows what is stored in the cluster, so a standby serves it too."""

from __future__ import annotations

import asyncio
import gzip
import time
from dataclasses import replace
from functools import cache as cached
from http import HTTPStatus
from importlib.resources import files
from urllib.parse import quote

from aiohttp import web

from slo_operator.controller.cache import ClusterCache
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.store import StoredLedgers
from slo_operator.record import Record
from slo_operator.reports.statement import Statement, Statements
from slo_operator.status import why_not_current
from slo_operator.web.live_view import LiveView
from slo_operator.web.pages import PAGE_POLICY, Entry, Search, list_page, missing_page, slo_page

_HEADERS = {
    "Content-Security-Policy": f"{PAGE_POLICY}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_SCRIPTS = {
    "page.js": ("slo_operator.web", "templates/page.js"),
    "chart.js": ("chartkick", "django/static/chartkick/Chart.bundle.js"),
}


def routes(cache: ClusterCache, kube: Kube, view: LiveView | None = None) -> list[web.RouteDef]:
    live = view or LiveView(cache, kube)

    async def listing(request: web.Request) -> web.Response:
        silent_since, now, query = await live.silent_since(), time.time(), request.query
        page = query.get("page", "")
        number = int(page) if page.isdecimal() and len(page) < 10 else 1
        search = Search(query.get("q", ""), query.get("namespace", ""), query.get("phase", "").capitalize(), number)
        return _html(list_page([_entry(slo, now) for slo in cache.slos.objects.values()], search, now, silent_since))

    async def one(request: web.Request) -> web.Response:
        key, now = Key(request.match_info["namespace"], request.match_info["name"]), int(time.time())
        if (slo := cache.slos.objects.get(key)) is None:
            return _html(missing_page(*key, now), HTTPStatus.NOT_FOUND)
        silent_since, figures = await live.silent_since(), live.figures(slo)
        record = Record.of(slo, StoredLedgers(), cache.maintenance_of(slo))
        statement = Statement(record, figures.terms if figures else record.terms_of_window(now), figures)
        if figures is None and not silent_since and (records := await live.records(slo)):
            statement = Statements(records, lambda one: one.terms_of_window(now), now, with_burn_rates=True).of(
                records[key]
            )
        elif figures is None:
            statement = replace(statement, notes=("The ledger cannot be read just now.",))
        return _html(slo_page(_entry(slo, now), statement, now, silent_since))

    async def without_the_slash(request: web.Request) -> web.Response:
        raise web.HTTPFound(f"../{quote(request.match_info['name'], safe='')}")

    async def script(request: web.Request) -> web.Response:
        if (name := request.match_info["name"]) not in _SCRIPTS:
            raise web.HTTPNotFound
        body, headers = await asyncio.to_thread(_packed, name), _HEADERS | {"Cache-Control": "max-age=600"}
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return web.Response(
                body=body, content_type="text/javascript", headers=headers | {"Content-Encoding": "gzip"}
            )
        return web.Response(body=gzip.decompress(body), content_type="text/javascript", headers=headers)

    pages = [web.get("/", listing), web.get("/slos/{namespace}/{name}", one)]
    return [*pages, web.get("/slos/{namespace}/{name}/", without_the_slash), web.get("/static/{name}", script)]


@cached
def _packed(name: str) -> bytes:
    package, path = _SCRIPTS[name]
    return gzip.compress(files(package).joinpath(path).read_bytes())


def _html(text: str, status: int = HTTPStatus.OK) -> web.Response:
    return web.Response(text=text, status=status, content_type="text/html", headers=_HEADERS)


def _entry(slo: StoredSLO, now: float) -> Entry:
    doubt = why_not_current(slo.status, slo.generation, now, is_deleting=slo.deleted_at is not None)
    return Entry(*slo.key, slo.spec, slo.status, doubt)
