"""A small instrumented HTTP service with its own customers, which can be broken and mended."""

from __future__ import annotations

import http.client
import itertools
import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest

from slo_operator.sandbox.loopback import HOST

LATENCY_BUCKETS = (0.05, 0.1, 0.3, 1.0, 3.0)


@contextmanager
def serving(answer: Callable[[str, bytes], tuple[HTTPStatus, bytes]]) -> Iterator[str]:
    """Answer each request from its path and body, on a free port of the loopback. Yields the host:port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status, body = answer(self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, format: str, *args: Any) -> None:
            """Twenty lines a second would drown the demo."""

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"{HOST}:{server.server_port}"
        finally:
            server.shutdown()


class SampleService:
    """Exposes `http_requests_total{job,route,code}` and `http_request_duration_seconds{job}` at /metrics.

    It gets `rate` requests a second, spread evenly over `routes`. As in most real services, the series with
    code="500" does not exist before the first error.
    """

    def __init__(self, job: str = "checkout", routes: Sequence[str] = ("/cart", "/pay"), rate: float = 20) -> None:
        self.job, self.routes, self.rate = job, tuple(routes), rate
        self.total = 0
        self.errors = 0
        self._registry = CollectorRegistry()
        self._requests = Counter("http_requests", "Requests.", ["job", "route", "code"], registry=self._registry)
        self._durations = Histogram(
            "http_request_duration_seconds", "Latency.", ["job"], buckets=LATENCY_BUCKETS, registry=self._registry
        ).labels(job)
        for route in routes:
            self._requests.labels(job, route, "200")
        self._error_shares = dict.fromkeys(routes, 0.0)
        self._errors_due = dict.fromkeys(routes, 0.0)
        self._paused = False
        self._counting = threading.Lock()
        self._sending = threading.Lock()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        self._running = ExitStack()
        self.address = self._running.enter_context(serving(self._answer))
        self.url = f"http://{self.address}"
        self._customers = threading.Thread(target=self._send_steady_traffic, daemon=True)
        self._customers.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self._customers.join()
        self._running.close()

    def break_(self, error_share: float = 0.5, route: str | None = None) -> None:
        """Fail exactly this share of one route's requests, or of each's."""
        self._error_shares = {own: error_share * (route in (None, own)) for own in self.routes}

    def mend(self) -> None:
        self.break_(0)

    def pause(self) -> None:
        """Stop the traffic. The series stay, and `total` and `errors` are final once this returns."""
        with self._sending:
            self._paused = True

    def send(self, count: int = 1, route: str | None = None) -> None:
        """Make requests now, also while paused."""
        for _ in range(count):
            with closing(http.client.HTTPConnection(self.address, timeout=30)) as connection:
                connection.request("GET", route or self.routes[0])
                connection.getresponse().read()

    def _send_steady_traffic(self) -> None:
        if not self.rate:
            return
        due = time.monotonic()
        for route in itertools.cycle(self.routes):
            due = max(due + 1 / self.rate, time.monotonic() - 1)
            if self._closed.wait(due - time.monotonic()):
                return
            with self._sending:
                if not self._paused:
                    self.send(route=route)

    def _answer(self, path: str, _: bytes) -> tuple[HTTPStatus, bytes]:
        with self._counting:
            if path == "/metrics":
                return HTTPStatus.OK, generate_latest(self._registry)
            if path not in self.routes:
                return HTTPStatus.NOT_FOUND, b""
            failed, self._errors_due[path] = divmod(round(self._errors_due[path] + self._error_shares[path], 9), 1)
            status = HTTPStatus.INTERNAL_SERVER_ERROR if failed else HTTPStatus.OK
            self.total += 1
            self.errors += bool(failed)
            self._requests.labels(self.job, path, str(status.value)).inc()
            # Reported, not slept, so that the traffic stays steady.
            self._durations.observe(random.triangular(0.01, 0.2, 0.04))
            return status, f"{status.phrase}\n".encode()
