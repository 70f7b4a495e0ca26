"""The one HTTP listener: metrics, health and readiness."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Protocol

from aiohttp import web

_METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class Probed(Protocol):
    def why_unhealthy(self) -> str | None: ...

    def why_unready(self) -> str | None: ...

    async def exposition(self) -> list[bytes | bytearray]: ...


@asynccontextmanager
async def listening(
    address: tuple[str, int], operator: Probed, pages: Iterable[web.RouteDef] = ()
) -> AsyncIterator[None]:
    async def metrics(_: web.Request) -> web.Response:
        pieces = await operator.exposition()

        async def body() -> AsyncIterator[bytes | bytearray]:
            for piece in pieces:
                yield piece

        length = str(sum(map(len, pieces)))
        return web.Response(body=body(), headers={"Content-Type": _METRICS_TYPE, "Content-Length": length})

    def probe(why_not: Callable[[], str | None]) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def answer(_: web.Request) -> web.Response:
            fault = why_not()
            return web.Response(
                status=HTTPStatus.SERVICE_UNAVAILABLE if fault else HTTPStatus.OK, text=f"{fault or 'ok'}\n"
            )

        return answer

    probes = [web.get("/healthz", probe(operator.why_unhealthy)), web.get("/readyz", probe(operator.why_unready))]
    async with serving(address, [web.get("/metrics", metrics), *probes, *pages]):
        yield


@asynccontextmanager
async def serving(address: tuple[str, int], routes: Iterable[web.RouteDef]) -> AsyncIterator[int]:
    """Yield the port."""
    application = web.Application()
    application.add_routes(routes)
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, address[0] or None, address[1]).start()
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()
