"""The read-only status page. It shows what is stored in the cluster, so a standby serves it too."""

from __future__ import annotations

import asyncio
import gzip
import time
from contextlib import suppress
from functools import cache as cached
from http import HTTPStatus
from importlib.resources import files
from urllib.parse import quote

from aiohttp import web

from slo_operator.controller.cache import ClusterCache
from slo_operator.figures_more import member_names
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.past import CountedPast
from slo_operator.reports.record import LedgerContents, ReportedSLO, Terms, objective_of, subject_of, terms_of_window
from slo_operator.reports.statement import Statement, Statements
from slo_operator.status import doubt_about
from slo_operator.web.live_view import PATIENCE, LiveView
from slo_operator.web.pages import PAGE_POLICY, Entry, Search, Timeline, list_page, missing_page, slo_page

DEEPEST_COMPOSITE = 4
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
        silent_since, figures, timeline = await asyncio.gather(
            live.silent_since(), live.figures(slo), _timeline(live, slo)
        )
        subject = subject_of(slo, LedgerContents(), cache.maintenance_of(slo))
        statement = Statement(
            subject, _terms_of(subject, now), notes=("The ledger cannot be read just now.",) * (not timeline)
        )
        if not (timeline or silent_since):
            with suppress(TimeoutError):
                async with asyncio.timeout(PATIENCE):
                    statement = await _statement(live, slo, now) or statement
        return _html(slo_page(_entry(slo, now), statement, now, figures, timeline, silent_since))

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
    doubt = doubt_about(slo.status, slo.generation, now, is_deleting=slo.deleted_at is not None)
    return Entry(*slo.key, slo.spec, slo.status, doubt)


def _terms_of(subject: ReportedSLO, now: int) -> Terms | None:
    return terms_of_window(subject, subject.objective, now) if subject.objective else None


async def _timeline(live: LiveView, slo: StoredSLO, depth: int = 0) -> Timeline | None:
    figures, objective = await live.figures(slo), objective_of(slo)
    if figures and figures.burn and isinstance(figures.burn.past, CountedPast):
        timeline = Timeline.of(figures.burn.past)
        return timeline if timeline.steps else None
    if not objective or not (weights := objective.indicator.members) or depth == DEEPEST_COMPOSITE:
        return None

    async def scaled(name: str) -> tuple[float, Timeline] | None:
        member = live.cache.slos.objects.get(Key(slo.key.namespace, name))
        if not (member and (own := objective_of(member)) and (timeline := await _timeline(live, member, depth + 1))):
            return None
        return float(weights[name] / sum(weights.values()) * own.target.allowed / objective.target.allowed), timeline

    members = await asyncio.gather(*map(scaled, weights))
    return Timeline.weighted(filter(None, members)) if all(members) else None


async def _statement(live: LiveView, slo: StoredSLO, now: int) -> Statement | None:
    """From the stored ledgers, for when there is no evaluation to draw."""
    cache, subjects, waiting = live.cache, dict[str, ReportedSLO](), [slo]
    for stored in waiting:
        if stored.key.name in subjects:
            continue
        objective = objective_of(stored, [page.ledger_key for page in cache.pages_of(stored.key)])
        holdings = await live.ledgers(stored, objective.window.period(now)) if objective else LedgerContents()
        if holdings is None:
            return None
        subjects[stored.key.name] = subject_of(stored, holdings, cache.maintenance_of(stored))
        members = (cache.slos.objects.get(Key(slo.key.namespace, name)) for name in member_names(objective))
        waiting += filter(None, members)
    return Statements(subjects, lambda subject: _terms_of(subject, now), now).of(subjects[slo.key.name])
