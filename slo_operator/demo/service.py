"""A small instrumented HTTP service that can be broken and mended, with an invented month of history."""

import http.client
import itertools
import math
import random
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate
from typing import Any, Self

from prometheus_client import CollectorRegistry, Counter, Histogram, Info, generate_latest

from slo_operator.demo.sandbox import Series
from slo_operator.demo.sandbox.server import HOST
from slo_operator.times import DAY, MINUTE

LATENCY_BUCKETS = (0.05, 0.1, 0.3, 1.0, 3.0)
STEP = 2 * MINUTE
LENGTH = 32 * DAY
LEAD = 18 * DAY
"""The history begins at least this long before the first incident."""
USUAL_ERROR_SHARE = 0.0001
USUAL_SHARE_IN_BUCKET = dict(zip(LATENCY_BUCKETS, (0.27, 0.67, 0.997, 0.9998, 1), strict=True))
SLOW_SECONDS = 0.5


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
    """Exposes `http_requests_total{job,route,code}`, `http_request_duration_seconds{job}` and `app_build_info`.

    It gets `rate` requests a second, spread evenly over `routes`. As in most real services, the series with
    code="500" does not exist before the first error. With another `label`, that takes the place of route.
    """

    def __init__(
        self, job: str = "checkout", routes: Sequence[str] = ("/cart", "/pay"), rate: float = 20, label: str = "route"
    ) -> None:
        self.job, self.routes, self.rate, self.label = job, tuple(routes), rate, label
        self.total = 0
        self.errors = 0
        self._registry = CollectorRegistry()
        self._requests = Counter("http_requests", "Requests.", ["job", label, "code"], registry=self._registry)
        self._durations = Histogram(
            "http_request_duration_seconds", "Latency.", ["job"], buckets=LATENCY_BUCKETS, registry=self._registry
        ).labels(job)
        self._build = Info("app_build", "The version.", registry=self._registry)
        self.deploy("1.4.2")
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

    def deploy(self, version: str) -> None:
        self._build.info({"version": version})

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


@dataclass(frozen=True)
class Outage:
    days_ago: float
    minutes: int
    route: str | None = None
    error_share: float = 0
    slow_share: float = 0

    def covers(self, age: float) -> bool:
        return 0 <= self.days_ago * DAY - age < self.minutes * MINUTE


def invent_past(service: SampleService, incidents: Sequence[Outage], now: int) -> Iterator[Series]:
    """The service's own series up to now. The live ones go on from zero, as after a restart."""
    chance = random.Random(service.job)
    times = range(now - int(max(LENGTH, *(incident.days_ago * DAY + LEAD for incident in incidents))), now + 1, STEP)
    identity = f'job="{service.job}",instance="{service.address}"'
    ongoing = [[incident for incident in incidents if incident.covers(now - time)] for time in times]
    # A daily wave that passes through the live rate now.
    usual = service.rate / len(service.routes) * STEP
    per_route = [round(usual * (1 + 0.4 * math.sin(math.tau * (time - now) / DAY))) for time in times]

    def counter(name: str, labels: str, increments: Iterable[float]) -> Series:
        return f"{name}{{{identity}{labels}}}", times, accumulate(increments)

    for route in service.routes:
        shares = (USUAL_ERROR_SHARE + sum(i.error_share for i in step if i.route in (None, route)) for step in ongoing)
        errors = [int(count * share + chance.random()) for count, share in zip(per_route, shares, strict=True)]
        good = (count - failed for count, failed in zip(per_route, errors, strict=True))
        yield counter("http_requests_total", f',{service.label}="{route}",code="200"', good)
        yield counter("http_requests_total", f',{service.label}="{route}",code="500"', errors)

    if not any(incident.slow_share for incident in incidents):
        return
    totals = [count * len(service.routes) for count in per_route]
    prompt = [total * (1 - sum(i.slow_share for i in step)) for total, step in zip(totals, ongoing, strict=True)]
    for bound, share in USUAL_SHARE_IN_BUCKET.items():
        counts = [round(count * share) for count in (prompt if bound < SLOW_SECONDS else totals)]
        yield counter("http_request_duration_seconds_bucket", f',le="{bound}"', counts)
    yield counter("http_request_duration_seconds_bucket", ',le="+Inf"', totals)
    yield counter("http_request_duration_seconds_count", "", totals)
