"""The read-only status page. It shows what is stored in the cluster, so a standby serves it too."""

from __future__ import annotations

import asyncio
import time
from http import HTTPStatus

from aiohttp import web

from slo_operator.controller.cache.cluster import ClusterCache
from slo_operator.core.composite import member_names
from slo_operator.core.report.reported_slo import LedgerContents, ReportedSLO
from slo_operator.core.report.statement import Statement
from slo_operator.core.report.statements import Statements
from slo_operator.core.report.terms import Terms, terms_of_window
from slo_operator.core.status.doubt import doubt_about
from slo_operator.kube.client import Kube
from slo_operator.kube.errors import KubeError
from slo_operator.kube.ledger_reading import objective_of, read_pages, subject_of
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.views.status_pages import Entry, Search, list_page, missing_page, slo_page
from slo_operator.views.templating import CONTENT_SECURITY_POLICY

# Visitors must not use up the operator's share of the API server.
READERS_AT_ONCE = 2
_HEADERS = {
    "Content-Security-Policy": f"{CONTENT_SECURITY_POLICY}; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def routes(cache: ClusterCache, kube: Kube) -> list[web.RouteDef]:
    reading = asyncio.Semaphore(READERS_AT_ONCE)

    async def listing(request: web.Request) -> web.Response:
        now, query = time.time(), request.query
        page = query.get("page", "")
        number = int(page) if page.isdecimal() and len(page) < 10 else 1
        search = Search(query.get("q", ""), query.get("namespace", ""), query.get("phase", ""), number)
        return _html(list_page([_entry(slo, now) for slo in cache.slos.objects.values()], search, now))

    async def one(request: web.Request) -> web.Response:
        key, now = Key(request.match_info["namespace"], request.match_info["name"]), int(time.time())
        if (slo := cache.slos.objects.get(key)) is None:
            return _html(missing_page(*key, now), HTTPStatus.NOT_FOUND)
        async with reading:
            statement = await _statement(cache, kube, slo, now)
        return _html(slo_page(_entry(slo, now), statement, now))

    return [web.get("/", listing), web.get("/slos/{namespace}/{name}", one)]


def _html(text: str, status: int = HTTPStatus.OK) -> web.Response:
    return web.Response(text=text, status=status, content_type="text/html", headers=_HEADERS)


def _entry(slo: StoredSLO, now: float) -> Entry:
    doubt = doubt_about(slo.status, slo.generation, now, is_deleting=slo.deleted_at is not None)
    return Entry(*slo.key, slo.spec, slo.status, doubt)


async def _statement(cache: ClusterCache, kube: Kube, slo: StoredSLO, now: int) -> Statement:
    def terms_of(subject: ReportedSLO) -> Terms | None:
        return terms_of_window(subject, subject.objective, now) if subject.objective else None

    subjects: dict[str, ReportedSLO] = {}
    waiting = [slo]
    for stored in waiting:
        if stored.key.name in subjects:
            continue
        pages = cache.pages_of(stored.key)
        objective, holdings = objective_of(stored, [page.ledger_key for page in pages]), LedgerContents()
        if objective:
            own = [page for page in pages if page.ledger_key == objective.ledger_key]
            try:
                holdings = await read_pages(kube, own, objective.window.period(now))
            except KubeError:
                return Statement(ReportedSLO(*slo.key, None), None, notes=("The ledger cannot be read just now.",))
        subjects[stored.key.name] = subject_of(stored, holdings, cache.maintenance_of(stored))
        members = (cache.slos.objects.get(Key(slo.key.namespace, name)) for name in member_names(objective))
        waiting += filter(None, members)
    return Statements(subjects, terms_of, now).of(subjects[slo.key.name])
