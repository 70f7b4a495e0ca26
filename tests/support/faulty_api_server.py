"""A proxy in front of the real API server that can refuse requests, lose watch events and revoke tokens."""

import contextlib
import http.client
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import yaml

from slo_operator.demo.sandbox.server import HOST

GONE = {"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}}


class FaultyApiServer:
    def __init__(self, cluster, folder):
        self.cluster = cluster
        self.kubeconfig, self._token_file = folder / "kubeconfig", folder / "token"
        self.tls = ssl.create_default_context(cafile=cluster.ca_file)
        self.refusals = []
        """Statuses that the next writes get."""
        self.watches = []
        self.answering = threading.Event()
        self.answering.set()

    def __enter__(self):
        self._server = ThreadingHTTPServer((HOST, 0), _Handler)
        self._server.proxy = self
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        self.rotate_token("first")
        config = {
            "current-context": "faulty",
            "contexts": [{"name": "faulty", "context": {"cluster": "faulty", "user": "faulty"}}],
            "clusters": [{"name": "faulty", "cluster": {"server": f"http://{HOST}:{self._server.server_port}"}}],
            "users": [{"name": "faulty", "user": {"tokenFile": str(self._token_file)}}],
        }
        self.kubeconfig.write_text(yaml.safe_dump(config))
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def rotate_token(self, token):
        """From now on the old one is refused."""
        self._token_file.write_text(token)
        self.token = token

    @contextlib.contextmanager
    def hanging(self):
        self.answering.clear()
        try:
            yield
        finally:
            self.answering.set()

    def silence_watches(self):
        """The open watches say nothing more, and never close."""
        for watch in list(self.watches):
            watch.is_silent = True

    def expire_watches(self):
        """End the open watches with 410 Gone."""
        for watch in list(self.watches):
            watch.is_silent = True
            with contextlib.suppress(OSError, ValueError):
                watch.wfile.write(json.dumps(GONE).encode() + b"\n")


class _Handler(BaseHTTPRequestHandler):
    is_silent = False

    def do_GET(self):
        proxy = self.server.proxy
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        proxy.answering.wait()
        with contextlib.suppress(OSError, http.client.HTTPException):
            if self.headers.get("Authorization") != f"Bearer {proxy.token}":
                self._refuse(401)
            elif self.command != "GET" and "/leases" not in self.path and proxy.refusals:
                self._refuse(proxy.refusals.pop(0))
            else:
                self._forward(proxy, body)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _refuse(self, status):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(json.dumps({"kind": "Status", "code": status, "message": "injected"}).encode())

    def _forward(self, proxy, body):
        headers = {name: self.headers[name] for name in ("Accept", "Content-Type") if name in self.headers}
        headers["Authorization"] = f"Bearer {proxy.cluster.token}"
        upstream = http.client.HTTPSConnection(urlsplit(proxy.cluster.url).netloc, context=proxy.tls)
        with contextlib.closing(upstream):
            upstream.request(self.command, self.path, body, headers)
            response = upstream.getresponse()
            self.send_response(response.status)
            self.send_header("Content-Type", response.headers["Content-Type"])
            self.end_headers()
            if "watch=true" in self.path:
                proxy.watches.append(self)
            try:
                while chunk := response.read1():
                    if not self.is_silent:
                        self.wfile.write(chunk)
                if self.is_silent:
                    self.rfile.read()
            finally:
                if self in proxy.watches:
                    proxy.watches.remove(self)

    def log_message(self, format, *args):
        """The operator's log tells the story."""
