"""The store outside the cluster: one object for each page, in a bucket or a folder.

An object is at CLUSTER/NAMESPACE/SLO/KEY-FIRSTHOUR-HOURS.json, and holds the page's format and payload.
"""

import asyncio
import fcntl
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import obstore
import orjson
from obstore.exceptions import AlreadyExistsError, BaseError, PreconditionError
from obstore.store import LocalStore, ObjectStore, from_url

from slo_operator.kube.objects import Conflict, Key
from slo_operator.ledger.store import Page
from slo_operator.times import HOUR, Span

SCHEMES = ("s3", "gs", "az", "file")
_PATH = re.compile(r"([^/]+)/([^/]+)/([^/]+)/([0-9a-z]+)-([0-9]{1,7})-([1-9][0-9]{0,3})\.json")


class ArchiveUnavailable(Exception):
    """Its message holds no secret, which the library's own may quote."""


def open_archive(url: str, *, create: bool = False) -> ObjectStore:
    """Keys and identities come from the environment. Raises ValueError, which says how to write the URL."""
    parts = urlsplit(url)
    if (
        parts.scheme not in SCHEMES
        or parts.query
        or "@" in parts.netloc
        or bool(parts.netloc) == (parts.scheme == "file")
    ):
        raise ValueError(
            "write s3://BUCKET/PREFIX, gs://BUCKET/PREFIX, az://CONTAINER/PREFIX or file:///FOLDER, with no keys in it"
        )
    try:
        if parts.scheme == "file":
            return LocalStore(unquote(parts.path), mkdir=create)
        retries: Any = {"max_retries": 2, "retry_timeout": timedelta(seconds=10)}
        return from_url(url, retry_config=retries)
    except (BaseError, OSError, ValueError) as error:
        advice = "check that the folder exists" if parts.scheme == "file" else "check the account in the environment"
        raise ValueError(f"it cannot be opened ({type(error).__name__}): {advice}") from None


async def clusters_in(objects: ObjectStore) -> list[str]:
    with _typed_errors():
        return sorted((await obstore.list_with_delimiter_async(objects))["common_prefixes"])


@dataclass(frozen=True, slots=True)
class ArchiveStore:
    objects: ObjectStore
    cluster: str

    async def list(self, namespace: str | None, slo_name: str | None = None) -> Sequence[Page]:
        prefix = "/".join(filter(None, (self.cluster, namespace, namespace and slo_name)))
        with _typed_errors():
            listed = await obstore.list(self.objects, prefix).collect_async()
        pages = []
        for meta in sorted(listed, key=lambda meta: meta["last_modified"]):
            if (found := _PATH.fullmatch(meta["path"])) and slo_name in (None, found[3]):
                start, length = int(found[5]) * HOUR, int(found[6]) * HOUR
                pages.append(Page(Key(found[2], found[3]), found[4], Span(start, start + length), _version(meta)))
        return pages

    async def read(self, page: Page) -> Page | None:
        with _typed_errors():
            try:
                answer = await obstore.get_async(self.objects, self.path(page))
            except FileNotFoundError:
                return None
            page, body = replace(page, version=_version(answer.meta)), bytes(await answer.bytes_async())
        try:
            document = orjson.loads(body)
            return replace(page, format=document["format"], payload=str(document["payload"]))
        except (ValueError, TypeError, LookupError):
            return replace(page, format=None, payload="")

    async def write(self, page: Page) -> Page:
        path, body = self.path(page), orjson.dumps({"format": page.format, "payload": page.payload})
        with _typed_errors():
            if page.version and isinstance(self.objects, LocalStore):
                written = await asyncio.to_thread(_replace_file, self.objects, path, body, page.version)
            else:
                mode: Any = orjson.loads(page.version) if page.version else "create"
                written = await obstore.put_async(self.objects, path, body, mode=mode)
        return replace(page, version=_version(written))

    async def delete(self, page: Page) -> None:
        with _typed_errors(), suppress(FileNotFoundError):
            await obstore.delete_async(self.objects, self.path(page))

    def path(self, page: Page) -> str:
        name = f"{page.ledger_key}-{page.span.start // HOUR}-{page.span.seconds // HOUR}.json"
        return "/".join((self.cluster, *page.slo, name))


def _version(meta: Mapping[str, Any]) -> str:
    """S3 and Azure compare the ETag, and Google the version."""
    return orjson.dumps({name: meta[name] for name in ("e_tag", "version") if meta[name]}).decode()


def _replace_file(folder: LocalStore, path: str, body: bytes, version: str) -> Mapping[str, Any]:
    """obstore cannot replace a file on a condition, so writers take turns."""
    with (Path(folder.prefix or "/") / path).with_name(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if _version(obstore.head(folder, path)) != version:
            raise Conflict("The archive's object has changed.")
        return obstore.put(folder, path, body)


@contextmanager
def _typed_errors() -> Iterator[None]:
    try:
        yield
    except (AlreadyExistsError, PreconditionError):
        raise Conflict("The archive's object has changed.") from None
    except (BaseError, OSError) as error:
        status = re.search(r"status code: ([0-9]{3})", str(error))
        why = f"HTTP {status[1]}" if status else type(error).__name__
        raise ArchiveUnavailable(
            f"The archive cannot be used ({why}). Check its address and the credentials."
        ) from None
