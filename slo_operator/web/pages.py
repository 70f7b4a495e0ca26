"""The read-only status page. It shows what is stored in the cluster, so a standby serves it too."""

import asyncio
import gzip
import math
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache as cached
from functools import cached_property
from http import HTTPStatus
from importlib.resources import files
from typing import Any
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

import orjson
from aiohttp import web
from jinja2 import ChoiceLoader, PackageLoader

from slo_operator.api.status import MAX_LISTED_GROUPS, ConditionType, GroupStatus, Phase, Status
from slo_operator.budget import Piece
from slo_operator.controller.cache import ClusterCache
from slo_operator.figures import Figures
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import Key
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.store import StoredLedgers
from slo_operator.phrases import moment
from slo_operator.record import Record
from slo_operator.reports.documents import CONTENT_SECURITY_POLICY, environment
from slo_operator.reports.statement import Statement, Statements
from slo_operator.status import FAST_BURN, STALE, NotCurrent, shown_group, why_not_current
from slo_operator.web.live_view import LiveView

MOST_STEPS = 800


PAGE_POLICY = f"{CONTENT_SECURITY_POLICY}; script-src 'self'; connect-src 'self'"
PAGE_SIZE = 100
BURNING = "Burning"
WORST_FIRST = (Phase.VIOLATED, Phase.ERROR, STALE, Phase.PENDING, Phase.EVALUATING, Phase.DELETING, Phase.COMPLIANT)
_NO_FIGURES = Status()
_environment = environment.overlay(
    loader=ChoiceLoader([PackageLoader(__package__), PackageLoader("slo_operator.reports")])
)


def _in_zone(text: str, zone: ZoneInfo) -> str:
    """A condition's message has its times in UTC."""
    return re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", lambda found: _moment_or_text(found[0], zone), text)


def _moment_or_text(text: str, zone: ZoneInfo) -> str:
    try:
        return moment(text, zone)
    except ValueError:
        return text


_environment.filters["in_zone"] = _in_zone


@dataclass(frozen=True)
class Entry:
    namespace: str
    name: str
    spec_json: bytes
    status: Status
    not_current: NotCurrent | None

    @cached_property
    def spec(self) -> dict[str, Any]:
        """Read only for the entries that are shown or searched."""
        return dict(orjson.loads(self.spec_json))

    @property
    def queries(self) -> list[tuple[str, str]]:
        """What the SLO counts, as its spec has it, by field."""
        counted = {name: self.spec.get(name) for name in ("metricQuery", "indicator", "groupBy", "datasource")}
        return list(_fields(counted))

    @property
    def state(self) -> str:
        return self.not_current.state if self.not_current else str(self.status.phase)

    @property
    def current(self) -> Status:
        """Figures that are not current are not shown."""
        return _NO_FIGURES if self.not_current else self.status

    @property
    def burn(self) -> str | None:
        """FastBurn or SlowBurn."""
        return burning.reason if (burning := self.current.burning) else None

    @property
    def shown_as(self) -> str:
        """What its colour goes by. An SLO that burns is never green."""
        return (
            self.state
            if not self.burn
            else Phase.VIOLATED
            if self.burn == FAST_BURN or self.state == Phase.VIOLATED
            else Phase.ERROR
        )

    @property
    def rank(self) -> tuple[object, ...]:
        """The fastest burn first, then the worst phase and the least budget."""
        burn = (self.burn != FAST_BURN, self.burn is None, -(self.current.burn_rate or 0) if self.burn else 0)
        return *burn, WORST_FIRST.index(self.state), self.budget or 0, self.namespace, self.name

    @property
    def budget(self) -> float | None:
        return self.current.error_budget.remaining if self.current.error_budget else None

    @property
    def is_data_in_doubt(self) -> bool:
        reliable = self.status.condition(ConditionType.DATA_RELIABLE)
        return reliable is not None and reliable.status == "False"

    def mentions(self, words: Sequence[str]) -> bool:
        text = f"{self.namespace}/{self.name} {self.spec.get('service', '')} {self.spec.get('description', '')}"
        return all(word in text.casefold() for word in words)


def _fields(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, own in value.items():
            yield from _fields(own, f"{path}.{name}" if path and path != "indicator" else name)
    elif isinstance(value, list):
        yield path, ", ".join(" ".join(text for _, text in _fields(own)) for own in value)
    elif value is not None:
        yield path, str(value)


@dataclass(frozen=True, slots=True)
class Search:
    text: str = ""
    namespace: str = ""
    phase: str = ""
    page: int = 1

    def link(self, *, phase: str | None = None, page: int = 1) -> str:
        fields = {"q": self.text, "namespace": self.namespace, "phase": self.phase if phase is None else phase}
        query = {name: value for name, value in fields.items() if value} | ({"page": str(page)} if page > 1 else {})
        return f"?{urlencode(query)}" if query else "./"


def list_page(entries: Sequence[Entry], search: Search, now: float, silent_since: float | None = None) -> str:
    words = search.text.casefold().split()
    found = [e for e in entries if search.namespace in ("", e.namespace) and (not words or e.mentions(words))]
    totals = Counter(entry.state for entry in found)
    burning = [entry for entry in found if entry.burn]
    listed = burning if search.phase == BURNING else [entry for entry in found if search.phase in ("", entry.state)]
    listed.sort(key=lambda entry: entry.rank)
    pages = max(1, math.ceil(len(listed) / PAGE_SIZE))
    page = min(max(1, search.page), pages)
    return render(
        "list.html",
        entries=listed[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        is_empty=not entries,
        search=search,
        totals={state: totals[state] for state in WORST_FIRST if totals[state] or state == search.phase},
        namespaces=sorted({search.namespace, *(entry.namespace for entry in entries)} - {""}),
        burning=len(burning),
        silent_since=silent_since,
        policy=PAGE_POLICY,
        page=page,
        pages=pages,
        now=now,
    )


def slo_page(entry: Entry, statement: Statement, now: float, silent_since: float | None = None) -> str:
    figures, pieces = statement.figures, statement.timeline
    shown = {"points": chart(figures, pieces) if figures and pieces else None, "groups": _groups(entry, figures)}
    zone = statement.terms.zone if statement.terms else ZoneInfo("UTC")
    return render(
        "slo.html",
        entry=entry,
        statement=statement,
        now=now,
        silent_since=silent_since,
        policy=PAGE_POLICY,
        zone=zone,
        **shown,
    )


def chart(figures: Figures, pieces: Sequence[Piece]) -> dict[str, list[tuple[int, float | None]]]:
    """Return points in milliseconds. A piece's burn rate is at its end. Of a long window, old pieces are joined."""
    start, allowed = pieces[0].span.start, float(figures.budget.target.allowed)
    left, grain, peak = 100.0, (pieces[-1].span.end - start) / MOST_STEPS, None
    budget: list[tuple[int, float | None]] = [(1000 * start, left)]
    burn: list[tuple[int, float | None]] = [(1000 * start, None)]
    for index, (span, (bad, total)) in enumerate(pieces):
        if index and span.start > pieces[index - 1].span.end:
            burn.append((1000 * span.start, None))
        left -= 100 * figures.spent(bad)
        peak = max(peak or 0, round(bad / total / allowed, 2)) if total > 0 else peak
        if span.end - budget[-1][0] / 1000 >= grain or index >= len(pieces) - MOST_STEPS // 8:
            budget.append((1000 * span.end, round(left, 2)))
            if burn[-1][1] is None and peak is not None:
                # A line needs a point to start from.
                burn.append((burn[-1][0], peak))
            burn.append((1000 * span.end, peak))
            peak = None
    return {"budget": budget, "burn": burn}


def render(template: str, **context: object) -> str:
    return _environment.get_template(template).render(context)


def _groups(entry: Entry, figures: Figures | None) -> list[GroupStatus]:
    """Those that burn now come first. The status lists only those with the least budget, which may lack them."""
    listed = entry.current.groups or []
    if listed and figures and figures.groups:
        is_known = listed[0].compliant is not None
        listed = [shown_group(group, is_known=is_known) for group in figures.groups.worst_first]
    return sorted(listed, key=lambda group: -rate if (rate := group.burn_rate or 0) > 1 else 0)[:MAX_LISTED_GROUPS]


def missing_page(namespace: str, name: str, now: float) -> str:
    return render("missing.html", namespace=namespace, name=name, now=now)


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
