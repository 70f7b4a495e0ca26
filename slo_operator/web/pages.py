"""The read-only status page. It shows what is stored in the cluster, so a standby serves it too."""

import asyncio
import gzip
import math
import re
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache as cached
from http import HTTPStatus
from importlib.resources import files
from typing import Generic, TypeVar
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

from aiohttp import web
from jinja2 import ChoiceLoader, PackageLoader

from slo_operator.agreement import Match
from slo_operator.api.labels import is_namespace
from slo_operator.api.status import GroupStatus, Status
from slo_operator.budget import Piece
from slo_operator.figures import Figures, group_name, group_named
from slo_operator.kube.objects import Key
from slo_operator.phrases import moment
from slo_operator.reports.documents import CONTENT_SECURITY_POLICY, environment
from slo_operator.reports.statement import Statement
from slo_operator.status import shown_figures, shown_group
from slo_operator.web.clusters import WORST_FIRST, Cluster, Entry, Silence
from slo_operator.web.sign_in import CHALLENGES, Access, NotSignedIn, ReviewFailed

T = TypeVar("T")
MOST_STEPS = 800
PAGE_POLICY = f"{CONTENT_SECURITY_POLICY}; script-src 'self'; connect-src 'self'"
PAGE_SIZE, GROUPS_ON_A_PAGE = 100, 25
MOST_LABEL_MENUS = 3
_LABEL = "label."
BURNING = "Burning"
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


@dataclass(frozen=True, slots=True)
class Search:
    text: str = ""
    namespace: str = ""
    phase: str = ""
    page: int = 1
    labels: Match = ()
    cluster: str = ""

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "Search":
        page, text, namespace = (query.get(name, "") for name in ("page", "q", "namespace"))
        labels = tuple(
            (name.removeprefix(_LABEL), value) for name, value in query.items() if name.startswith(_LABEL) and value
        )
        number = int(page) if page.isdecimal() and len(page) < 10 else 1
        return cls(text, namespace, query.get("phase", "").capitalize(), number, labels, query.get("cluster", ""))

    @property
    def words(self) -> list[str]:
        return self.text.casefold().split()

    def link(self, *, phase: str | None = None, page: int = 1) -> str:
        fields = {"q": self.text, "namespace": self.namespace, "phase": self.phase if phase is None else phase}
        fields |= {_LABEL + key: value for key, value in self.labels} | {"cluster": self.cluster}
        query = {name: value for name, value in fields.items() if value} | ({"page": str(page)} if page > 1 else {})
        return f"?{urlencode(query)}"


@dataclass(frozen=True, slots=True)
class Paged(Generic[T]):
    rows: Sequence[T]
    page: int
    pages: int
    found: int

    @classmethod
    def of(cls, rows: Sequence[T], page: int, size: int) -> "Paged[T]":
        pages = max(1, math.ceil(len(rows) / size))
        page = min(max(1, page), pages)
        return cls(rows[(page - 1) * size : page * size], page, pages, len(rows))


def list_page(
    entries: Sequence[Entry],
    search: Search,
    now: float,
    silences: Sequence[Silence] = (),
    label_keys: Sequence[str] = (),
) -> str:
    """Each of `label_keys` gets a menu. Without any, the most common labels do."""
    words = search.words
    found = [e for e in entries if search.namespace in ("", e.namespace) and (not words or e.mentions(words))]
    for key, value in search.labels:
        found = [entry for entry in found if entry.labels.get(key) == value]
    totals = Counter(entry.state for entry in found)
    burning = [entry for entry in found if entry.burn]
    listed = burning if search.phase == BURNING else [entry for entry in found if search.phase in ("", entry.state)]
    listed.sort(key=lambda entry: entry.rank)
    common = Counter(key for entry in (() if label_keys else entries) for key in entry.labels)
    chosen, keys = dict(search.labels), label_keys or sorted(key for key, _ in common.most_common(MOST_LABEL_MENUS))
    return render(
        "list.html",
        listed=Paged.of(listed, search.page, PAGE_SIZE),
        is_empty=not entries,
        search=search,
        totals={state: totals[state] for state in WORST_FIRST if totals[state] or state == search.phase},
        namespaces=sorted({search.namespace, *(entry.namespace for entry in entries)} - {""}),
        menus={
            key: (
                chosen.get(key),
                sorted({chosen.get(key, ""), *(entry.labels.get(key, "") for entry in entries)} - {""}),
            )
            for key in (*keys, *chosen)
        },
        burning=len(burning),
        has_clusters=any(entry.cluster for entry in entries),
        silences=silences,
        policy=PAGE_POLICY,
        now=now,
    )


def slo_page(entry: Entry, statement: Statement, search: Search, now: float, silences: Sequence[Silence] = ()) -> str:
    """Return the page of an SLO, or of the group that the statement is of."""
    figures, pieces = statement.figures, statement.timeline
    status = _status_of_group(entry, statement) if statement.group else entry.current
    return render(
        "group.html" if statement.group else "slo.html",
        entry=entry,
        statement=statement,
        status=status,
        search=search,
        now=now,
        silences=silences,
        policy=PAGE_POLICY,
        zone=statement.terms.zone if statement.terms else ZoneInfo("UTC"),
        points=chart(figures, pieces) if figures and pieces else None,
        groups=_groups(status, figures, search),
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


def _status_of_group(entry: Entry, statement: Statement) -> Status:
    """It has a verdict only while the SLO has current figures, and the group has events that count."""
    if (figures := statement.figures) is None or entry.not_current:
        return Status()
    is_open = figures.may_be_missed or statement.is_outdated or figures.budget.error_ratio is None
    compliant = False if figures.is_missed else None if is_open else True
    return Status(target=figures.budget.target.percent, compliant=compliant, **shown_figures(figures, is_known=True))


def _groups(status: Status, figures: Figures | None, search: Search) -> Paged[GroupStatus]:
    """Those that burn now come first. Without the ledger there are only the few that the status lists."""

    def order(labels: Mapping[str, str], burn_rate: float | None) -> tuple[bool, float]:
        name = group_name(labels).casefold()
        return not all(word in name for word in search.words), -burn_rate if burn_rate and burn_rate > 1 else 0

    if not (status.groups and figures and figures.groups and figures.groups.worst_first):
        listed = sorted(status.groups or (), key=lambda group: order(group.labels, group.burn_rate))
        return Paged.of([g for g in listed if not order(g.labels, None)[0]], search.page, GROUPS_ON_A_PAGE)
    ordered = sorted(((order(g.labels, g.burn_rate), g) for g in figures.groups.worst_first), key=lambda pair: pair[0])
    found = Paged.of([group for (is_left_out, _), group in ordered if not is_left_out], search.page, GROUPS_ON_A_PAGE)
    is_known = figures.groups.violated is not None
    rows = [shown_group(group, figures.budget.target, is_known=is_known) for group in found.rows]
    return Paged(rows, found.page, found.pages, found.found)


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


def routes(clusters: Sequence[Cluster], access: Access, label_keys: Sequence[str] = ()) -> list[web.RouteDef]:
    async def visible(request: web.Request, namespaces: Collection[str]) -> Collection[str]:
        try:
            return await access.visible(request, namespaces)
        except (NotSignedIn, ReviewFailed) as why:
            is_failure = isinstance(why, ReviewFailed)
            text = render("refused.html", title="Try again" if is_failure else "Sign in", why=why, now=time.time())
            refusal = web.HTTPServiceUnavailable if is_failure else web.HTTPUnauthorized
            headers = [*_HEADERS.items(), *(() if is_failure else CHALLENGES)]
            raise refusal(text=text, content_type="text/html", headers=headers) from None

    async def listing(request: web.Request) -> web.Response:
        await visible(request, ())
        silences = [one for one in await asyncio.gather(*(cluster.silence() for cluster in clusters)) if one]
        now, search = time.time(), Search.of(request.query)
        entries = [entry for cluster in clusters for entry in cluster.entries(now)]
        shown = await visible(request, {entry.namespace for entry in entries})
        return _html(
            list_page([entry for entry in entries if entry.namespace in shown], search, now, silences, label_keys)
        )

    async def one(request: web.Request) -> web.Response:
        key, now = Key(request.match_info["namespace"], request.match_info["name"]), int(time.time())
        # One that the caller may not list looks like one that does not exist.
        shown = await visible(request, [key.namespace] if is_namespace(key.namespace) else [])
        silences: list[Silence] = []
        try:
            group = group_named(name) if (name := request.query.get("group")) else ()
        except ValueError:
            shown, group = (), ()
        for cluster in (one for one in clusters if shown and request.query.get("cluster", one.name) == one.name):
            silence = await cluster.silence()
            if (found := await cluster.one(key, now, group)) and found[1].group == group:
                return _html(slo_page(*found, Search.of(request.query), now, [silence] if silence else []))
            silences += [silence] if silence and silence.since is None else []
        text = render("missing.html", namespace=key.namespace, name=key.name, silences=silences, now=now)
        return _html(text, HTTPStatus.SERVICE_UNAVAILABLE if silences else HTTPStatus.NOT_FOUND)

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
