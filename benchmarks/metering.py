"""What requests cost Prometheus: a proxy notes them, and they are sent again while it has nothing else to do."""

from __future__ import annotations

import http.client
import threading
import time
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, urlencode

import psutil

from slo_operator.demo.sandbox import Prometheus
from slo_operator.demo.sandbox.server import HOST

_FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def cpu_seconds(pid: int) -> float:
    """By Linux's clock of that process, since /proc counts in hundredths."""
    return time.clock_gettime(~pid << 3 | 2)


class Request(NamedTuple):
    path: str
    body: bytes = b""

    @classmethod
    def of(cls, query: str, at: float) -> Request:
        return cls("/api/v1/query", urlencode({"query": query, "time": at}).encode())

    @property
    def query(self) -> str:
        return dict(parse_qsl(self.body.decode())).get("query", self.path)

    def send(self, connection: http.client.HTTPConnection) -> tuple[int, bytes]:
        connection.request("POST" if self.body else "GET", self.path, self.body or None, _FORM)
        answer = connection.getresponse()
        return answer.status, answer.read()


class Proxy:
    """Its client's clock is `delay` seconds behind, and so are made the queries that it asks about this moment."""

    def __init__(self, prometheus: Prometheus, delay: int) -> None:
        self.requests: list[Request] = []
        noted = self.requests

        class Handler(BaseHTTPRequestHandler):
            protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

            def setup(self) -> None:
                super().setup()
                self.upstream = http.client.HTTPConnection(prometheus.address)

            def forward(self) -> None:
                form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length") or 0)).decode()))
                if float(form.get("time", 0)) > time.time() - min(delay / 2, 60):
                    form["time"] = str(float(form["time"]) - delay)
                noted.append(request := Request(self.path, urlencode(form).encode()))
                status, body = request.send(self.upstream)
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST = forward

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer((HOST, 0), Handler)
        self.url = f"http://{HOST}:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.shutdown()
        self._server.server_close()


class Meter:
    def __init__(self, prometheus: Prometheus) -> None:
        children = psutil.Process().children()
        (self._pid,) = (child.pid for child in children if prometheus.address in " ".join(child.cmdline()))
        self._address = prometheus.address

    def cpu_seconds(self) -> float:
        return cpu_seconds(self._pid)

    def cost(self, requests: Sequence[Request], at_least: float = 0.5) -> float:
        """Prometheus's CPU seconds for them. They are repeated, so that they pay their share of its collector."""
        connection, began, rounds = http.client.HTTPConnection(self._address), self.cpu_seconds(), 0
        while requests and (not rounds or self.cpu_seconds() - began < at_least):
            for request in requests:
                status, body = request.send(connection)
                assert status == http.client.OK, (request, body)
            rounds += 1
        connection.close()
        return (self.cpu_seconds() - began) / rounds if rounds else 0

    def cost_as_rules(self, requests: Sequence[Request], at_least: float = 0.5) -> float:
        """A rule comes by no HTTP request, so the cost of as many empty ones is taken off."""
        return self.cost(requests, at_least) - len(requests) * self.cost([Request.of("1", 0)], at_least / 10)
