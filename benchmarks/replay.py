"""Stands in for a Prometheus with thousands of services, by replaying a real one's answers about a few.

Each SLO's selectors end in a matcher `copy!="N"`. That is taken off, and what is left is asked once for each time.
Its arguments are the real Prometheus's URL and the port to listen on.
"""

import asyncio
import re
import sys
from functools import lru_cache

import aiohttp
import orjson
import uvloop
from aiohttp import web

from slo_operator.demo.sandbox.server import HOST
from slo_operator.prometheus.combining import PLACE_LABEL

_COPY = re.compile(r',\s*copy!="\d+"')
_PLACE = re.compile(rf'label_replace\((.*?), "{PLACE_LABEL}", "(\d+)", "", ""\)(?: or |$)', re.DOTALL)


def main(url: str, port: str) -> None:
    async def ask(path: str, form: tuple[tuple[str, str], ...]) -> tuple[bytes, bytes]:
        """Return the answer's type, and its series as JSON without the brackets."""
        async with application["client"].post(url + path, data=dict(form)) as response:
            data = orjson.loads(await response.read())["data"]
        return data["resultType"].encode(), orjson.dumps(data["result"])[1:-1]

    @lru_cache(5000)
    def answered(path: str, form: tuple[tuple[str, str], ...]) -> asyncio.Task[tuple[bytes, bytes]]:
        return asyncio.create_task(ask(path, form))

    async def query(request: web.Request) -> web.Response:
        form = {**request.query, **{name: str(value) for name, value in (await request.post()).items()}}
        text, found = _COPY.sub("", form.pop("query")), []
        form.pop("timeout", None)
        for own, place in _PLACE.findall(text) if PLACE_LABEL in text else [(text, None)]:
            kind, series = await answered(request.path, (("query", own), *form.items()))
            mark = f'"metric":{{"{PLACE_LABEL}":"{place}",'.encode()
            found.append(series.replace(b'"metric":{', mark) if place else series)
        body = b'{"status":"success","data":{"resultType":"%s","result":[%s]}}' % (kind, b",".join(filter(None, found)))
        return web.Response(body=body, content_type="application/json")

    async def anything_else(request: web.Request) -> web.Response:
        async with application["client"].get(url + request.path_qs) as response:
            return web.Response(body=await response.read(), status=response.status, content_type="application/json")

    async def connect(_: web.Application) -> None:
        application["client"] = aiohttp.ClientSession(headers={"Accept-Encoding": "identity"})

    application = web.Application(client_max_size=2**24)
    application.on_startup.append(connect)
    application.add_routes([web.route("*", "/api/v1/{_:query.*}", query), web.get("/{_:.*}", anything_else)])
    web.run_app(application, host=HOST, port=int(port), access_log=None, loop=uvloop.new_event_loop())


if __name__ == "__main__":
    main(*sys.argv[1:])
