"""A proxy in front of real backends that records queries and fails the chosen ones."""

import contextlib
import http.client
import itertools
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from slo_operator.demo.sandbox.server import HOST

FRAMING_HEADERS = {"connection", "content-length", "date", "host", "server", "transfer-encoding"}


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    params: dict
    headers: dict
    time: float

    @property
    def query(self):
        return self.params.get("query", "")


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict
    body: bytes


@dataclass
class Fault:
    """Lasts until it is released, has had `times` hits, or its `with` block ends."""

    matching: str
    times: int | None = None
    reply: Reply | None = None
    hangs: bool = False
    cuts_off: bool = False
    hits: int = 0
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.released.set()

    def applies_to(self, request):
        spent = self.released.is_set() or self.hits == self.times
        return not spent and (self.matching in request.query or self.matching == request.path)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.release()


class FaultyBackend:
    """Takes turns among several backends, as a Service does among replicas.

    A fault hits the queries that contain `matching`, or the requests for exactly that path. "" hits every request.
    """

    def __init__(self, *urls):
        self.requests = []
        self._upstreams = itertools.cycle(urls)
        self._faults = []
        self._forgotten_until = 0
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = _Server((HOST, 0), _Handler)
        self._server.backend = self
        self.url = f"http://{HOST}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.mend()
        self._server.shutdown()
        self._server.server_close()

    def lead_to(self, *urls):
        self._upstreams = itertools.cycle(urls)

    def queries(self, matching=""):
        return [request.query for request in self.requests if request.query and matching in request.query]

    def hang(self, matching="", *, times=None):
        """Hold back the real answer until the fault is released."""
        return self._add(Fault(matching, times, hangs=True))

    def answer(self, matching="", *, status=200, body="", headers=None, times=None):
        """Answer in the backend's place. A body that is neither text nor bytes is sent as JSON."""
        if not isinstance(body, str | bytes):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | (headers or {})
        reply = Reply(status, headers or {}, body.encode() if isinstance(body, str) else body)
        return self._add(Fault(matching, times, reply))

    def cut_off(self, matching="", *, times=None):
        """Close the connection halfway through the real answer."""
        return self._add(Fault(matching, times, cuts_off=True))

    def forget_before(self, moment):
        """Leave earlier points out of the answers, as if their store were gone."""
        self._forgotten_until = moment

    def served(self, request, reply):
        """The upstream's reply, as the client is to get it."""
        if not self._forgotten_until or reply.status != 200:
            return reply
        document = json.loads(reply.body)
        for series in document["data"]["result"]:
            if "value" in series and series["value"][0] < self._forgotten_until:
                del series["value"]
            series["values"] = [point for point in series.get("values", ()) if point[0] >= self._forgotten_until]
        return Reply(200, reply.headers, json.dumps(document).encode())

    def refusal(self, request):
        """A reply in place of the upstream's, if there is to be one."""

    def rewrite(self, params):
        """The form of a query, as the upstream is to get it."""
        return params

    def mend(self):
        for fault in self._faults:
            fault.release()

    def _add(self, fault):
        self._faults.append(fault)
        return fault

    def admit(self, request):
        """Record a request, and return its upstream and the newest fault that applies."""
        with self._lock:
            self.requests.append(request)
            fault = next((fault for fault in reversed(self._faults) if fault.applies_to(request)), Fault(""))
            fault.hits += 1
            return next(self._upstreams, None), fault


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Clients that time out or are killed are the point of this proxy.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        is_form = "x-www-form-urlencoded" in self.headers.get("Content-Type", "")
        params = dict(parse_qsl(url.query) + (parse_qsl(body.decode()) if is_form else []))
        request = Request(self.command, url.path, params, dict(self.headers), time.monotonic())
        backend = self.server.backend
        upstream, fault = backend.admit(request)
        if request.query and is_form and (rewritten := backend.rewrite(params)) != params:
            body = urlencode(rewritten).encode()
        reply = fault.reply or backend.refusal(request) or backend.served(request, self._forward(upstream, body))
        if fault.hangs:
            fault.released.wait()
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body[: len(reply.body) // 2] if fault.cuts_off else reply.body)
        self.close_connection |= fault.cuts_off

    do_POST = do_GET

    def _forward(self, upstream, body):
        if upstream is None:
            return Reply(502, {}, b"no backend")
        url = urlsplit(upstream)
        try:
            with contextlib.closing(http.client.HTTPConnection(url.netloc, timeout=120)) as connection:
                connection.request(self.command, url.path.rstrip("/") + self.path, body, _end_to_end(self.headers))
                response = connection.getresponse()
                return Reply(response.status, _end_to_end(response.headers), response.read())
        except (OSError, http.client.HTTPException) as error:
            return Reply(502, {}, str(error).encode())

    def log_message(self, format, *args):
        """`requests` is the log."""


def _end_to_end(headers):
    return {name: value for name, value in headers.items() if name.lower() not in FRAMING_HEADERS}
