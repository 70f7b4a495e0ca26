"""The HTTP session that prometheus-api-client makes its calls on.

It adds what the library lacks: a deadline, a size limit, the query in the body, credentials that rotate, and errors
that quote nothing.
"""

import time
from base64 import b64encode
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import requests
import urllib3

from slo_operator import __version__
from slo_operator.problems import BackendUnauthorized, BackendUnavailable, Problem, QueryTimedOut, QueryTooLarge
from slo_operator.prometheus.answers import document_of, parse_samples
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.sign_in import SignIn
from slo_operator.times import parse_duration

CONNECT_SECONDS = 5

Exchange = tuple[int, Mapping[str, str], bytes]
"""An answer's status, headers and body."""


class DatasourceSession(requests.Session):
    def __init__(self, name: str, config: DatasourceConfig, *, keep_alive: bool, sign_in: SignIn | None = None) -> None:
        super().__init__()
        self._sign_in = sign_in
        self._name, self._config, self._keep_alive = name, config, keep_alive
        parts, tls = urlsplit(config.url), config.tls
        path = "/".join(part for part in (parts.path.strip("/"), config.path_prefix.strip("/")) if part)
        self.base_url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/{path}".rstrip("/")
        self._query_string = _query_string([*parse_qsl(parts.query), *config.params.items()])
        self.headers.update(
            {
                "User-Agent": f"slo-operator/{__version__}",
                "Content-Type": "application/x-www-form-urlencoded",
                "Accept-Encoding": "identity",
                # Else a query frontend answers a second reading from its cache, without the samples that came late.
                "Cache-Control": "no-store",
                "Connection": "keep-alive" if keep_alive else "close",
            }
        )
        if parts.username:
            self.headers["Authorization"] = _basic(unquote(parts.username), unquote(parts.password or ""))
        self.headers.update(config.headers)
        cert = (tls.cert_file, tls.key_file) if tls.cert_file and tls.key_file else None
        verify = False if tls.insecure_skip_verify else tls.ca_file or True
        self._transport = self.merge_environment_settings(self.base_url, {}, True, verify, cert)
        self._prepared = lru_cache(8)(
            lambda method, url, query: requests.Request(method, url, self.headers, params=query).prepare()
        )

    def has_parameter(self, name: str) -> bool:
        return name in dict(parse_qsl(self._query_string, keep_blank_values=True))

    def request(self, method: Any, url: Any, params: Any = None, *_: Any, **options: Any) -> requests.Response:
        """Raises a Problem for a refusal or a partial answer. The library would quote the one and miss the other."""
        response = self._call(method, url, params or {}, options.get("timeout"), None)
        body = response.content
        is_whole = b'"success"' in body[:40] and b'"warnings"' not in body and b'"isPartial"' not in body
        if response.status_code != HTTPStatus.OK or not is_whole:
            document_of(self._name, response.status_code, response.headers, body)
        response.json = partial(parse_samples, body)  # type: ignore[method-assign]
        return response

    def exchange(
        self,
        method: str,
        url: str,
        form: Mapping[str, Any] | bytes,
        timeout: float | None = None,
        limit: int | None = None,
    ) -> Exchange:
        """For the calls that the library does not have. Bytes are sent as YAML."""
        response = self._call(method, url, form, timeout, limit)
        return response.status_code, response.headers, response.content

    def _call(
        self, method: str, url: str, form: Mapping[str, Any] | bytes, timeout: float | None, limit: int | None
    ) -> requests.Response:
        sent_at = time.time()
        response = self._send(method, url, form, timeout, limit)
        is_refused = response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        if is_refused and self._sign_in and self._sign_in.was_refused(sent_at):
            return self._send(method, url, form, timeout, limit)
        return response

    def _send(
        self, method: str, url: str, form: Mapping[str, Any] | bytes, timeout: float | None, limit: int | None
    ) -> requests.Response:
        timeout = timeout or parse_duration(self._config.timeout)
        in_url, body, headers = "", b"", self._credentials()
        if isinstance(form, bytes):
            body, headers["Content-Type"] = form, "application/yaml"
        elif method == "GET":
            in_url = _query_string(form.items())
        else:
            body = _form_body(form).encode()
        query_string, deadline = "&".join(filter(None, (self._query_string, in_url))), time.monotonic() + timeout
        try:
            request, adapter = self._prepared(method, url, query_string).copy(), self.get_adapter(url)
            request.headers.update(headers | {"Content-Length": str(len(body))})
            request.body, timeouts = body or None, (min(CONNECT_SECONDS, timeout), timeout)
            if self._sign_in:
                request.headers.update(self._sign_in.headers(request))
            if not self._keep_alive:
                adapter.close()
            # The adapter follows no redirect, which would take credentials elsewhere. Nor does it keep cookies, which
            # would tie a look at another replica to the same one.
            try:
                response = adapter.send(request, timeout=timeouts, **self._transport)
            except requests.ConnectionError as error:
                # The other side may have closed this idle connection, and then the others too.
                if not isinstance(error.args[0], urllib3.exceptions.ProtocolError):
                    raise
                adapter.close()
                response = adapter.send(request, timeout=timeouts, **self._transport)
            with response:
                response._content = self._read(response, deadline, limit or self._config.max_response_bytes)
                response._content_consumed = True
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            raise _problem(f"Datasource {self._name}", error) from None
        response.encoding = "utf-8"
        return response

    def _read(self, response: requests.Response, deadline: float, limit: int) -> bytes:
        body = bytearray()
        while chunk := response.raw.read1(2**16, decode_content=True):
            body += chunk
            if len(body) > limit:
                raise QueryTooLarge(f"Datasource {self._name}'s answer is over {limit} bytes. Narrow the selectors.")
            if time.monotonic() > deadline:
                raise TimeoutError
        return bytes(body)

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


def _problem(who: str, error: Exception) -> Problem:
    if isinstance(error, requests.ReadTimeout | urllib3.exceptions.ReadTimeoutError | TimeoutError):
        return QueryTimedOut(f"{who} did not answer in time.")
    if isinstance(error, requests.exceptions.SSLError | urllib3.exceptions.SSLError):
        if "ALERT" in str(error) and "CERTIFICATE" in str(error):
            return BackendUnauthorized(f"{who} refused the client certificate, or wants one.")
        return BackendUnavailable(f"{who} failed the TLS handshake. Check its tls settings.")
    if isinstance(error, urllib3.exceptions.HTTPError):
        return BackendUnavailable(f"{who} broke off its answer.")
    if isinstance(error, requests.ConnectionError):
        return BackendUnavailable(f"{who} cannot be reached.")
    return BackendUnavailable(f"{who} cannot be asked. Check its tls files and its headers.")


def _query_string(pairs: Iterable[tuple[str, Any]]) -> str:
    """A signature covers it, and Amazon writes a space as %20."""
    return urlencode(list(pairs), quote_via=quote)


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
