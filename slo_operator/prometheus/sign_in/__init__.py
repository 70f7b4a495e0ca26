"""Signing in to a backend. Each method's module has a `grant` function, and is imported only when it is used."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Self

import requests

from slo_operator.problems import BackendUnauthorized, BackendUnavailable, Problem
from slo_operator.prometheus.config import SIGN_INS, ConfigError, DatasourceConfig

TIMEOUT = 10
RENEW_BEFORE_END = 300
# Thousands of SLOs must not each ask a service that has just refused.
ASK_AT_MOST_EVERY = 2

# They log tokens at debug level, and a token service's answers at higher ones.
for _library in ("azure", "botocore", "google", "msal", "oauthlib"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)


class SignInRefused(Exception):
    """A failed sign-in. The message is our own, and holds no secret."""


@dataclass(frozen=True)
class Grant:
    headers: Callable[[requests.PreparedRequest], Mapping[str, str]] = field(repr=False)
    seconds: float
    """For how long it is valid."""

    @classmethod
    def of_token(cls, token: str, seconds: float) -> Self:
        return cls(lambda _: {"Authorization": f"Bearer {token}"}, seconds)


def check_extras(configs: Mapping[str, DatasourceConfig]) -> None:
    for name, config in configs.items():
        if method := config.sign_in:
            try:
                import_module(f"{__name__}.{method}")
            except ImportError:
                extra = SIGN_INS[method]
                fix = f"install slo-operator with it, as in: pip install '.[{extra}]'"
                raise ConfigError(f"datasources.{name}.{method}: needs the extra {extra}: {fix}") from None


class SignIn:
    """One for a datasource, shared by its threads."""

    def __init__(self, name: str, config: DatasourceConfig) -> None:
        self._name, self._config, self._lock = name, config, threading.Lock()
        self._held: Grant | Problem | None = None
        self._renew_at = self._ends_at = self._asked_at = self._granted_at = -float("inf")

    def headers(self, request: requests.PreparedRequest) -> Mapping[str, str]:
        # While one thread renews a grant that is still valid, the others go on with it.
        if time.time() >= self._renew_at and self._lock.acquire(blocking=time.time() >= self._ends_at):
            try:
                if time.time() >= self._renew_at:
                    self._renew()
            finally:
                self._lock.release()
        if not isinstance(held := self._held, Grant):
            raise type(held or BackendUnauthorized())(str(held))
        try:
            return held.headers(request)
        except Exception as error:
            raise self._problem(error) from None

    def was_refused(self, sent_at: float) -> bool:
        """Return whether another try may go better. A grant can be revoked before its end."""
        with self._lock:
            if self._granted_at < sent_at and time.time() >= self._asked_at + ASK_AT_MOST_EVERY:
                self._renew()
            return self._granted_at >= sent_at

    def _renew(self) -> None:
        now = self._asked_at = time.time()
        try:
            self._held = grant = import_module(f"{__name__}.{self._config.sign_in}").grant(self._config)
        except Exception as error:
            self._renew_at = time.time() + ASK_AT_MOST_EVERY
            if time.time() >= self._ends_at:
                self._held = self._problem(error)
        else:
            self._granted_at, self._ends_at = time.time(), now + grant.seconds
            self._renew_at = self._ends_at - min(RENEW_BEFORE_END, grant.seconds / 2)

    def _problem(self, error: Exception) -> Problem:
        """The libraries raise all sorts, and their messages can quote a secret."""
        who, kind = f"Datasource {self._name} cannot sign in with {self._config.sign_in}", type(error).__name__
        if isinstance(error, ConnectionError) or any(
            word in kind for word in ("Connect", "Timeout", "Transport", "ServiceRequest")
        ):
            return BackendUnavailable(f"{who}: the token service cannot be reached ({kind}).")
        cause = error if isinstance(error, SignInRefused) else f"its credentials are missing or were refused ({kind})"
        return BackendUnauthorized(f"{who}: {cause}.")
