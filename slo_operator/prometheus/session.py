"""The HTTP session that prometheus-api-client is given.

It mends what the library lacks: a deadline, a size limit, the query in the body, credentials that rotate, no retries
of its own, and errors that quote nothing.
"""

from __future__ import annotations

import time
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from slo_operator import __version__
from slo_operator.api.durations import parse_duration
from slo_operator.core.problems import BackendUnauthorized, BackendUnavailable, QueryTimedOut, QueryTooLarge
from slo_operator.prometheus.answers import document_of
from slo_operator.prometheus.config import DatasourceConfig

CONNECT_SECONDS = 5

Exchange = tuple[int, Mapping[str, str], bytes]
"""An answer's status, headers and body."""


class _ClosedEarly(Exception):
    """The connection ended before any answer."""


class CheckedResponse(requests.Response):
    """A successful answer, parsed once."""

    def __init__(self, document: dict[str, Any]) -> None:
        self.status_code = 200
        self._document = document

    def json(self, **_: Any) -> dict[str, Any]:
        return self._document


class DatasourceSession(requests.Session):
    def __init__(self, name: str, config: DatasourceConfig, *, keep_alive: bool) -> None:
        super().__init__()
        self._name, self._config = name, config
        parts = urlsplit(config.url)
        path = "/".join(part for part in (parts.path.strip("/"), config.path_prefix.strip("/")) if part)
        self.base_url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/{path}".rstrip("/")
        self._query_string = urlencode([*parse_qsl(parts.query), *config.params.items()])
        self._headers = {
            "User-Agent": f"slo-operator/{__version__}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        if parts.username:
            self._headers["Authorization"] = _basic(unquote(parts.username), unquote(parts.password or ""))
        self._headers = _overridden(self._headers, config.headers)
        tls = config.tls
        cert = (tls.cert_file, tls.key_file) if tls.cert_file and tls.key_file else None
        verify = False if tls.insecure_skip_verify else tls.ca_file or True
        self._transport = self.merge_environment_settings(self.base_url, {}, True, verify, cert)
        self._keep_alive = keep_alive
        self._pool: urllib3.HTTPConnectionPool | None = None
        proxy = requests.utils.select_proxy(self.base_url, self._transport["proxies"])
        self._origin_to_omit = "" if proxy and parts.scheme == "http" else self.base_url.removesuffix(path).rstrip("/")
        self._timeout = parse_duration(config.timeout)

    def has_parameter(self, name: str) -> bool:
        return name in dict(parse_qsl(self._query_string, keep_blank_values=True))

    def request(
        self, method: str | bytes, url: str | bytes, params: Any = None, *_: Any, **options: Any
    ) -> CheckedResponse:
        status, headers, body = self.exchange(str(method), str(url), params or {}, options.get("timeout"))
        return CheckedResponse(document_of(self._name, status, headers, body))

    def exchange(
        self, method: str, url: str, form: Mapping[str, Any], timeout: float | None = None, limit: int | None = None
    ) -> Exchange:
        """Redirects are not followed: credentials go to the configured address only."""
        timeout, limit = timeout or self._timeout, limit or self._config.max_response_bytes
        in_url, in_body = (urlencode(form), "") if method == "GET" else ("", _form_body(form))
        query_string = "&".join(filter(None, (self._query_string, in_url)))
        # A plain HTTP proxy is told the whole URL, a server only the path.
        target = url.removeprefix(self._origin_to_omit) + (f"?{query_string}" if query_string else "")
        send = partial(
            self._send,
            method,
            target,
            in_body.encode(),
            _overridden(self._headers, self._credentials()),
            timeout,
            limit,
        )
        who = f"Datasource {self._name}"
        try:
            if self._keep_alive:
                self._pool = self._pool or self._new_pool()
                # The other side may close an idle connection just as it is used again.
                with suppress(_ClosedEarly):
                    return send(self._pool)
            with self._new_pool() as pool:
                return send(pool)
        except (urllib3.exceptions.ReadTimeoutError, TimeoutError):
            raise QueryTimedOut(f"{who} did not answer in time.") from None
        except urllib3.exceptions.SSLError as error:
            if "ALERT" in str(error) and "CERTIFICATE" in str(error):
                raise BackendUnauthorized(f"{who} refused the client certificate, or wants one.") from None
            raise BackendUnavailable(f"{who} failed the TLS handshake. Check its tls settings.") from None
        except urllib3.exceptions.ProtocolError:
            raise BackendUnavailable(f"{who} broke off its answer.") from None
        except (urllib3.exceptions.HTTPError, _ClosedEarly):
            raise BackendUnavailable(f"{who} cannot be reached.") from None
        except (OSError, ValueError):
            raise BackendUnavailable(f"{who} cannot be asked. Check its tls files and its headers.") from None

    def _new_pool(self) -> urllib3.HTTPConnectionPool:
        """requests sets up TLS and proxies. Going through it for each request costs a tenth of an evaluation."""
        adapter, settings = HTTPAdapter(pool_maxsize=self._config.max_concurrency + 2), self._transport
        request = requests.Request("GET", self.base_url).prepare()
        pool = adapter.get_connection_with_tls_context(
            request, settings["verify"], settings["proxies"], settings["cert"]
        )
        adapter.cert_verify(pool, self.base_url, settings["verify"], settings["cert"])
        return pool

    def _send(
        self,
        method: str,
        target: str,
        form: bytes,
        headers: Mapping[str, str],
        timeout: float,
        limit: int,
        pool: urllib3.HTTPConnectionPool,
    ) -> Exchange:
        deadline, body = time.monotonic() + timeout, bytearray()
        timeouts = urllib3.Timeout(connect=min(CONNECT_SECONDS, timeout), read=timeout)
        try:
            response = pool.urlopen(
                method,
                target,
                form,
                headers,
                False,
                False,
                assert_same_host=False,
                timeout=timeouts,
                preload_content=False,
            )
        except urllib3.exceptions.ProtocolError:
            raise _ClosedEarly from None
        try:
            while chunk := response.read1(2**16, decode_content=True):
                body += chunk
                if len(body) > limit:
                    raise QueryTooLarge(
                        f"Datasource {self._name}'s answer is over {limit} bytes. Narrow the selectors."
                    )
                if time.monotonic() > deadline:
                    raise TimeoutError
        except BaseException:
            response.close()
            raise
        finally:
            response.release_conn()
        return response.status, response.headers, bytes(body)

    def _credentials(self) -> dict[str, str]:
        """Read for each request, because the files are replaced when they rotate."""
        config = self._config
        headers = {header: self._secret(path) for header, path in config.header_files.items()}
        if config.bearer_token_file:
            headers["Authorization"] = f"Bearer {self._secret(config.bearer_token_file)}"
        if config.basic_auth:
            headers["Authorization"] = _basic(config.basic_auth.username, self._secret(config.basic_auth.password_file))
        return headers

    def _secret(self, path: str) -> str:
        try:
            return Path(path).read_text().strip()
        except (OSError, ValueError):
            raise BackendUnauthorized(f"A credentials file of datasource {self._name} cannot be read.") from None

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        super().close()


def _overridden(headers: dict[str, str], others: Mapping[str, str]) -> dict[str, str]:
    """A header's name has no case."""
    replaced = {name.lower() for name in others}
    return {name: value for name, value in headers.items() if name.lower() not in replaced} | dict(others)


def _form_body(form: Mapping[str, Any]) -> str:
    """Escapes only what a form gives a meaning to. urlencode walks a long query byte by byte, in Python."""
    fields = []
    for name, value in form.items():
        text = str(value)
        if not (text.isascii() and text.isprintable()):
            return urlencode(form)
        for special in "%&+;=":
            text = text.replace(special, f"%{ord(special):X}")
        fields.append(f"{name}={text.replace(' ', '+')}")
    return "&".join(fields)


def _basic(username: str, password: str) -> str:
    return "Basic " + b64encode(f"{username}:{password}".encode()).decode()
