"""Requests to the API server, with plain objects in and out. The typed models would cost far more CPU."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus

import aiohttp
import orjson
from kubernetes.aio.client import ApiClient

from slo_operator import __version__
from slo_operator.api import names
from slo_operator.api.names import Kind
from slo_operator.kube.credentials import Credentials, load_credentials
from slo_operator.kube.objects import Conflict, Denied, Key, KubeError, NotFound, NotLeading, Raw, Unreachable

TIMEOUT = 15
ATTEMPTS = 4
PAGE_SIZE = 250
# The server ends each watch after this long, with a bookmark. A watch that says nothing for longer is dead.
WATCH_SECONDS = 20
SILENT_WATCH_SECONDS = WATCH_SECONDS + 5
_JSON = "application/json"
_METADATA_ONLY = f"{_JSON};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
_METADATA_EVENTS = f"{_JSON};as=PartialObjectMetadata;g=meta.k8s.io;v=v1"


def _path(kind: Kind, namespace: str | None = None, name: str | None = None) -> str:
    root = f"/apis/{kind.api_version}" if "/" in kind.api_version else f"/api/{kind.api_version}"
    return "/".join(filter(None, (root, namespace and f"namespaces/{namespace}", kind.plural, name)))


class Kube:
    def __init__(self, credentials: Credentials) -> None:
        self._context = credentials.context
        self.namespace = credentials.namespace
        self.may_write: Callable[[], bool] = lambda: True
        """Asked just before each write, except of the Lease."""
        self.on_write: Callable[[Kind], None] = lambda _: None
        # The proxy is chosen already. aiohttp would search the environment, in a thread, for each request.
        credentials.configuration.client_session_kwargs = {"trust_env": False}
        self._api = ApiClient(credentials.configuration)
        self._api.user_agent = f"{names.OPERATOR}/{__version__}"

    async def get(self, kind: Kind, key: Key) -> Raw | None:
        try:
            return await self._request("GET", kind, _path(kind, *key))
        except NotFound:
            return None

    async def pages(
        self, kind: Kind, namespace: str | None, selector: str = "", *, metadata_only: bool = False, name: str = ""
    ) -> AsyncIterator[Raw]:
        """A list, a page at a time. No namespace means all."""
        query = {"limit": str(PAGE_SIZE), "labelSelector": selector, "fieldSelector": name and f"metadata.name={name}"}
        while True:
            accept = _METADATA_ONLY if metadata_only else _JSON
            page = await self._request("GET", kind, _path(kind, namespace), query=query, accept=accept)
            page["items"] = page.get("items") or []
            yield page
            if not (token := page["metadata"].get("continue")):
                return
            query["continue"] = token

    async def list(self, kind: Kind, namespace: str | None, selector: str = "") -> list[Raw]:
        return [item async for page in self.pages(kind, namespace, selector) for item in page["items"]]

    async def watch(
        self, kind: Kind, namespace: str | None, selector: str, version: str, *, metadata_only: bool = False
    ) -> AsyncIterator[Raw]:
        """The events after a resourceVersion, with bookmarks, until the server ends the watch."""
        query = {
            "watch": "true",
            "labelSelector": selector,
            "resourceVersion": version,
            "allowWatchBookmarks": "true",
            "timeoutSeconds": str(WATCH_SECONDS),
        }
        headers = {"Accept": _METADATA_EVENTS if metadata_only else _JSON}
        _, url, headers, _, _ = await self._api.param_serialize(
            "GET", _path(kind, namespace), None, list(query.items()), headers, auth_settings=["BearerToken"]
        )
        try:
            timeout = aiohttp.ClientTimeout(SILENT_WATCH_SECONDS)
            async with (await self._api.call_api("GET", url, headers, None, None, timeout)).response as response:
                if response.status != HTTPStatus.OK:
                    _answer(response.status, await response.read())
                rest = b""
                # An event can be longer than the lines that aiohttp reads.
                async for chunk in response.content.iter_any():
                    *lines, rest = (rest + chunk).split(b"\n")
                    for line in lines:
                        yield _answer(HTTPStatus.OK, line)
        except (aiohttp.ClientError, OSError) as error:
            raise Unreachable(f"The API server cannot be reached ({type(error).__name__}).") from None

    async def is_served(self, kind: Kind) -> bool:
        try:
            discovery = await self._request("GET", kind, _path(kind).rpartition("/")[0])
        except NotFound:
            return False
        return any(resource["name"] == kind.plural for resource in discovery["resources"])

    async def create(self, kind: Kind, namespace: str, body: Raw) -> Raw:
        return await self._request("POST", kind, _path(kind, namespace), body)

    async def replace(self, kind: Kind, key: Key, body: Raw, subresource: str = "") -> Raw:
        """The body's resourceVersion and uid are preconditions."""
        return await self._request("PUT", kind, f"{_path(kind, *key)}/{subresource}".rstrip("/"), body)

    async def merge(self, kind: Kind, key: Key, patch: Raw) -> Raw:
        return await self._request("PATCH", kind, _path(kind, *key), patch, sent_as="application/merge-patch+json")

    async def apply(self, kind: Kind, key: Key, body: Raw, *, force: bool) -> Raw:
        query = {"fieldManager": names.OPERATOR, "force": str(force).lower()}
        return await self._request("PATCH", kind, _path(kind, *key), body, query, "application/apply-patch+yaml")

    async def delete(self, kind: Kind, key: Key, uid: str) -> None:
        """An object that is gone, or was replaced by another of the same name, is left at that."""
        with suppress(NotFound, Conflict):
            await self._request("DELETE", kind, _path(kind, *key), {"preconditions": {"uid": uid}})

    async def review(self, kind: Kind, spec: Raw) -> Raw:
        """Ask the API server who has a token, or what they may do. That stores nothing."""
        body = {"apiVersion": kind.api_version, "kind": kind.name, "spec": spec}
        return dict((await self._request("POST", kind, _path(kind), body)).get("status") or {})

    async def close(self) -> None:
        await self._api.close()

    async def _request(
        self,
        method: str,
        kind: Kind,
        path: str,
        body: Raw | None = None,
        query: dict[str, str] | None = None,
        sent_as: str = _JSON,
        accept: str = _JSON,
    ) -> Raw:
        is_write = method != "GET" and kind not in (names.TOKEN_REVIEW, names.ACCESS_REVIEW)
        for attempt in range(ATTEMPTS):
            headers = {"Accept": accept, "Content-Type": sent_as}
            if kind is names.LEDGER and accept == _JSON:
                # Their payloads are compressed already.
                headers["Accept-Encoding"] = "identity"
            _, url, headers, _, _ = await self._api.param_serialize(
                method, path, None, list((query or {}).items()), headers, auth_settings=["BearerToken"]
            )
            if is_write and kind is not names.LEASE and not self.may_write():
                raise NotLeading("This replica does not hold the Lease.")
            try:
                response = await self._api.call_api(method, url, headers, body, None, aiohttp.ClientTimeout(TIMEOUT))
                data = await response.read()
            except (aiohttp.ClientError, OSError) as error:
                raise Unreachable(f"The API server cannot be reached ({type(error).__name__}).") from None
            if response.status == HTTPStatus.UNAUTHORIZED and attempt == 0:
                self._api.configuration.api_key.update((await load_credentials(self._context)).configuration.api_key)
            elif response.status == HTTPStatus.TOO_MANY_REQUESTS and attempt < ATTEMPTS - 1:
                wait = response.headers.get("Retry-After", "")
                await asyncio.sleep(min(int(wait), TIMEOUT) if wait.isdecimal() else 1)
            else:
                break
        answer = _answer(response.status, data)
        if is_write:
            self.on_write(kind)
        return answer


def _answer(status: int, data: bytes) -> Raw:
    try:
        document = orjson.loads(data)
    except orjson.JSONDecodeError:
        document = None
    if status < HTTPStatus.MULTIPLE_CHOICES and isinstance(document, dict):
        return document
    said = document.get("message", "") if isinstance(document, dict) else ""
    failure = {403: Denied, 404: NotFound, 409: Conflict}.get(status, KubeError)
    raise failure(f"The API server answered with HTTP {status}. {said}".strip())


@asynccontextmanager
async def connect(context: str | None = None) -> AsyncIterator[Kube]:
    credentials = await load_credentials(context)
    try:
        kube = Kube(credentials)
    except OSError:
        raise KubeError("The kubeconfig's certificates cannot be loaded.") from None
    try:
        yield kube
    finally:
        await kube.close()
