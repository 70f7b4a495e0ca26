"""Who asks for a page or the API, and the SLOs of which namespaces they may list. The API server decides both."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable, Collection, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any, NamedTuple, TypeVar

import orjson
from aiohttp import BasicAuth, hdrs, web

from slo_operator.api import names
from slo_operator.kube.client import Kube
from slo_operator.kube.objects import KubeError, Raw
from slo_operator.settings import AuthSettings

T = TypeVar("T")
REMEMBERED_FOR, MOST_REMEMBERED = 10, 20_000
# Visitors must not use up the operator's share of the API server.
REVIEWS_AT_ONCE, TIMEOUT = 8, 5
LONGEST_TOKEN = 16_384
# Where kubectl port-forward arrives. A mesh's sidecar passes others' requests on from 127.0.0.6.
_LOOPBACK = ("127.0.0.1", "::1")
_PASSED_ON = (hdrs.FORWARDED, hdrs.X_FORWARDED_FOR, hdrs.X_FORWARDED_HOST, "X-Real-IP")
# A browser answers the second by asking for a password, which is the token.
CHALLENGES = (
    (hdrs.WWW_AUTHENTICATE, f'Bearer realm="{names.OPERATOR}"'),
    (hdrs.WWW_AUTHENTICATE, f'Basic realm="{names.OPERATOR}: any name, and a Kubernetes token as the password"'),
)


class NotSignedIn(Exception):
    """Its message says how to sign in."""


class ReviewFailed(Exception):
    def __str__(self) -> str:
        return "The API server cannot check who you are just now."


class User(NamedTuple):
    subject: bytes
    """The part of a SubjectAccessReview that names them, as JSON."""


@dataclass
class Access:
    kube: Kube | None = None
    settings: AuthSettings = field(default_factory=AuthSettings)
    """Without `kube` nobody can sign in, and only this machine is served."""
    _answers: dict[Hashable, tuple[float, asyncio.Task[Any]]] = field(default_factory=dict)
    _turns: dict[names.Kind, asyncio.Semaphore] = field(default_factory=dict)

    async def visible(self, request: web.Request, namespaces: Collection[str]) -> Collection[str]:
        """Return those of the namespaces whose SLOs the caller may list. Raises NotSignedIn or ReviewFailed."""
        try:
            async with asyncio.timeout(TIMEOUT):
                if (user := await self._user(request)) is None or await self._may_list(user, ""):
                    return namespaces
                allowed = await asyncio.gather(*(self._may_list(user, namespace) for namespace in namespaces))
        except (KubeError, TimeoutError):
            raise ReviewFailed from None
        return {namespace for namespace, is_allowed in zip(namespaces, allowed, strict=True) if is_allowed}

    async def _user(self, request: web.Request) -> User | None:
        """None stands for somebody who may see everything."""
        if self.settings.mode == "none":
            return None
        if self.settings.mode == "proxy":
            return self._named_by_proxy(request)
        if self.kube and (token := _token(request)):
            if user := await self._once(hashlib.sha256(token.encode()).digest(), lambda: self._owner_of(token)):
                return user
            raise NotSignedIn("The API server does not accept this token.")
        if hdrs.AUTHORIZATION not in request.headers and _is_from_this_machine(request):
            return None
        raise NotSignedIn("Send a Kubernetes token as `Authorization: Bearer TOKEN`, or use kubectl port-forward.")

    def _named_by_proxy(self, request: web.Request) -> User:
        settings, address = self.settings, request.remote
        given = request.headers.getall(settings.user_header, [])
        if not (address and any(ip_address(address) in network for network in settings.trusted_proxies)):
            raise NotSignedIn("This page is served only through its sign-in proxy.")
        if len(given) != 1 or not (given[0].strip() and given[0].isprintable()):
            raise NotSignedIn(f"The proxy must name one user in {settings.user_header}.")
        lines = (line for line in request.headers.getall(settings.groups_header, []) if line.isprintable())
        groups = {group.strip() for line in lines for group in line.split(",")} - {""} | {"system:authenticated"}
        return User(orjson.dumps({"user": given[0].strip(), "groups": sorted(groups)}))

    async def _owner_of(self, token: str) -> User | None:
        status = await self._review(names.TOKEN_REVIEW, {"token": token})
        if not status.get("authenticated"):
            return None
        user = dict(status["user"])
        return User(orjson.dumps({"user": user.pop("username"), **user}))

    async def _may_list(self, user: User, namespace: str) -> bool:
        """No namespace means all."""

        async def ask() -> bool:
            what = {"group": names.GROUP, "resource": names.SLO.plural, "verb": "list", "namespace": namespace}
            spec = orjson.loads(user.subject) | {"resourceAttributes": what}
            return (await self._review(names.ACCESS_REVIEW, spec)).get("allowed") is True

        return await self._once((user, namespace), ask)

    async def _review(self, kind: names.Kind, spec: Raw) -> Raw:
        """Each kind has its own turns, so that a flood of bad tokens holds up nobody who has signed in."""
        assert self.kube
        async with asyncio.timeout(TIMEOUT), self._turns.setdefault(kind, asyncio.Semaphore(REVIEWS_AT_ONCE)):
            return await self.kube.review(kind, spec)

    async def _once(self, key: Hashable, ask: Callable[[], Awaitable[T]]) -> T:
        """Requests share an answer for a few seconds, a failure too."""
        answers, now = self._answers, time.monotonic()
        while answers and (len(answers) >= MOST_REMEMBERED or next(iter(answers.values()))[0] < now):
            del answers[next(iter(answers))]
        if key not in answers:
            task = asyncio.ensure_future(ask())
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
            answers[key] = now + REMEMBERED_FOR, task
        answer: T = await asyncio.shield(answers[key][1])
        return answer


def _token(request: web.Request) -> str:
    header = request.headers.get(hdrs.AUTHORIZATION, "")
    scheme, _, token = header.partition(" ")
    if scheme.lower() != "bearer":
        token = ""
        with suppress(ValueError):
            token = BasicAuth.decode(header).password
    return token.strip() if token.isascii() and len(token) <= LONGEST_TOKEN else ""


def _is_from_this_machine(request: web.Request) -> bool:
    """Not what a proxy beside the operator passes on, nor what a web site sends whose name points here."""
    host = request.headers.get(hdrs.HOST, "")
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    is_direct = not any(header in request.headers for header in _PASSED_ON)
    return request.remote in _LOOPBACK and name in (*_LOOPBACK, "localhost") and is_direct
