"""The read-only JSON API, for pipelines, rollout controllers and portals."""

import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl

import orjson
from aiohttp import web

from slo_operator.api import names
from slo_operator.api.labels import is_namespace, parse_selector
from slo_operator.gate import Ruling, Verdict, gate_item, overall, rule
from slo_operator.kube.objects import Key, Raw
from slo_operator.kube.slos import StoredSLO
from slo_operator.record import objective_of
from slo_operator.settings import AuthSettings
from slo_operator.status import shown_events
from slo_operator.times import DAY, Span, format_time
from slo_operator.web.live_view import LiveView
from slo_operator.web.openapi import (
    MOST_ITEMS,
    PREFIX,
    BadParameter,
    GateParameters,
    HistoryParameters,
    ListParameters,
    Parameters,
    Selection,
    openapi,
)
from slo_operator.web.sign_in import CHALLENGES, Access, NotSignedIn, ReviewFailed

MOST_BYTES = 2 * 2**20
LONGEST_HISTORY = 401 * DAY
_CHECK_STATUS = {
    Verdict.OPEN: HTTPStatus.OK,
    Verdict.CLOSED: HTTPStatus.CONFLICT,
    Verdict.UNKNOWN: HTTPStatus.SERVICE_UNAVAILABLE,
}
_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}

Answer = tuple[int, object]


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def api_routes(view: LiveView, access: Access, why_unready: Callable[[], str | None]) -> list[web.RouteDef]:
    api, unchecked = JSONAPI(view, access), JSONAPI(view, Access(settings=AuthSettings("none")))

    async def answered(answer: Callable[[web.Request], Awaitable[Answer]], request: web.Request) -> Answer:
        try:
            if why := why_unready():
                raise _Refusal(HTTPStatus.SERVICE_UNAVAILABLE, f"The operator is not ready: {why}.")
            return await answer(request)
        except (BadParameter, _Refusal) as error:
            return error.status if isinstance(error, _Refusal) else HTTPStatus.BAD_REQUEST, {"error": str(error)}

    def served(answer: Callable[[web.Request], Awaitable[Answer]]) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def handle(request: web.Request) -> web.Response:
            headers = [*_HEADERS.items()]
            try:
                await access.visible(request, ())
                status, body = await answered(answer, request)
            except NotSignedIn as why:
                # Flagger can send no token.
                if answer == api.check:
                    return web.Response(status=(await answered(unchecked.check, request))[0], headers=headers)
                status, body, headers = HTTPStatus.UNAUTHORIZED, {"error": str(why)}, [*headers, *CHALLENGES]
            except ReviewFailed as why:
                status, body = HTTPStatus.SERVICE_UNAVAILABLE, {"error": str(why)}
            return web.Response(
                body=orjson.dumps(body), status=status, content_type="application/json", headers=headers
            )

        return handle

    one = "slos/{namespace}/{name}"
    answers = {
        "slos": api.listing,
        one: api.one,
        f"{one}/history": api.history,
        "gate": api.gate,
        "gate/check": api.check,
        "openapi.json": api.description,
    }
    gets = [web.get(f"{PREFIX}/{path}", served(answer)) for path, answer in answers.items()]
    return [*gets, web.post(f"{PREFIX}/gate/check", served(api.check))]


@dataclass(frozen=True)
class JSONAPI:
    view: LiveView
    access: Access

    async def description(self, _: web.Request) -> Answer:
        return HTTPStatus.OK, openapi()

    async def listing(self, request: web.Request) -> Answer:
        asked = ListParameters.of(request.query.items())
        after = tuple(asked.after.split("/"))
        rest = [slo for slo in await self._selected(request, asked) if slo.key > after]
        items = _while_they_fit(map(_whole, rest[: asked.limit]))
        metadata = {"continue": str(rest[len(items) - 1].key)} if len(items) < len(rest) else {}
        return HTTPStatus.OK, {"apiVersion": "v1", "kind": "List", "metadata": metadata, "items": items}

    async def one(self, request: web.Request) -> Answer:
        Parameters.of(request.query.items())
        return HTTPStatus.OK, _whole(await self._named(request))

    async def history(self, request: web.Request) -> Answer:
        asked, slo, now = HistoryParameters.of(request.query.items()), await self._named(request), int(time.time())
        objective = objective_of(slo)
        if not objective or not objective.ledger_key:
            raise _Refusal(HTTPStatus.NOT_FOUND, "This SLO counts no events of its own, so it has no history.")
        end = now if asked.end is None else asked.end
        wanted = Span(objective.window.period(min(end, now)).start if asked.start is None else asked.start, end)
        if not 0 < wanted.seconds <= LONGEST_HISTORY:
            raise BadParameter(f"from: must be before to, by at most {LONGEST_HISTORY // DAY} days")
        past = figures.past if (figures := self.view.figures(slo)) else None
        if past is None or wanted.start < past.ledger.span.start:
            if (records := await self.view.records(slo, wanted)) is None:
                raise _Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The ledger cannot be read just now.")
            past = records[slo.key].past((records[slo.key].objective or objective).ledger_key)
        hours = past.hours(wanted)
        counted = [
            {"start": format_time(hour.start), **shown_events(bucket.tally).to_wire(), "covered": bucket.covered}
            for hour, bucket in hours.items()
        ]
        return HTTPStatus.OK, {"hours": counted, "through": format_time(max(hours).end if hours else wanted.start)}

    async def gate(self, request: web.Request) -> Answer:
        return HTTPStatus.OK, (await self._judged(request))[1]

    async def check(self, request: web.Request) -> Answer:
        verdict, body = await self._judged(request)
        return _CHECK_STATUS[verdict], body

    async def _judged(self, request: web.Request) -> tuple[Verdict, Raw]:
        asked = GateParameters.of([*request.query.items(), *await _in_the_body(request)])
        is_cut_off, now = await self.view.silent_since() is not None, time.time()
        found = {slo.key: slo for slo in await self._selected(request, asked)}

        def ruling_of(slo: StoredSLO | None) -> Ruling:
            if slo is None:
                return Ruling(Verdict.UNKNOWN, "There is no such SLO among those that are selected.")
            if is_cut_off:
                return Ruling(Verdict.UNKNOWN, "The API server does not answer, so the status may be old.")
            return rule(slo.status, slo.generation, asked.minimums, now, is_deleting=slo.deleted_at is not None)

        wanted = [Key(asked.namespace, name.strip()) for name in asked.name.split(",") if name.strip()] or found
        rulings = {key: ruling_of(found.get(key)) for key in wanted}
        verdict = overall(rulings.values())
        # Where not all fit, those that settle the verdict do.
        listed = sorted(rulings, key=lambda key: rulings[key].verdict is not verdict)[:MOST_ITEMS]
        whole = (
            gate_item(_whole(found[key]) if key in found else {"metadata": key._asdict()}, rulings[key])
            for key in listed
        )
        items = _while_they_fit(whole)
        return verdict, {"verdict": verdict, "items": items} | (
            {"omitted": left} if (left := len(rulings) - len(items)) else {}
        )

    async def _selected(self, request: web.Request, asked: Selection) -> list[StoredSLO]:
        selects, slos = parse_selector(asked.label_selector), dict(self.view.cache.slos.objects)
        named = [asked.namespace] if is_namespace(asked.namespace) else []
        shown = await self.access.visible(request, named if asked.namespace else {key.namespace for key in slos})
        return [slos[key] for key in sorted(slos) if key.namespace in shown and selects(slos[key].labels)]

    async def _named(self, request: web.Request) -> StoredSLO:
        """One that the caller may not list looks like one that does not exist."""
        key = Key(request.match_info["namespace"], request.match_info["name"])
        is_shown = is_namespace(key.namespace) and await self.access.visible(request, [key.namespace])
        if is_shown and (slo := self.view.cache.slos.objects.get(key)):
            return slo
        raise _Refusal(HTTPStatus.NOT_FOUND, "There is no such SLO that can be shown to you.")


async def _in_the_body(request: web.Request) -> Iterable[tuple[str, str]]:
    """A form, or JSON. Flagger sends its canary's name and phase, with the webhook's parameters under `metadata`."""
    text = (await request.read()).decode(errors="replace").strip()
    if not text.startswith(("{", "[")):
        return parse_qsl(text, keep_blank_values=True)
    try:
        sent = orjson.loads(text)
        given = (sent.get("metadata") or {}) if {"phase", "metadata", "checksum"} & sent.keys() else sent
        return [
            (name, value if isinstance(value, str) else orjson.dumps(value).decode()) for name, value in given.items()
        ]
    except (ValueError, AttributeError):
        raise BadParameter("the body: must be a JSON object of parameters, a form, or empty") from None


def _whole(slo: StoredSLO) -> Raw:
    metadata: dict[str, Any] = {**slo.key._asdict(), "uid": slo.uid, "generation": slo.generation, "labels": slo.labels}
    metadata |= {"resourceVersion": str(slo.version)} | (
        {"deletionTimestamp": format_time(slo.deleted_at)} if slo.deleted_at else {}
    )
    whole = {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "metadata": metadata}
    return whole | {"spec": orjson.loads(slo.spec), "status": slo.status.to_wire()}


def _while_they_fit(items: Iterable[Raw]) -> list[Raw]:
    taken, size = list[Raw](), 0
    for item in items:
        if (size := size + len(orjson.dumps(item))) > MOST_BYTES and taken:
            break
        taken.append(item)
    return taken
