"""The configuration API of a ruler, as Mimir, Cortex and Grafana Cloud have it. Its calls block."""

import re
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import yaml

from slo_operator.problems import BackendUnauthorized, BackendUnavailable, Problem
from slo_operator.prometheus.client import MAX_RULES_BYTES
from slo_operator.prometheus.config import RulerConfig
from slo_operator.prometheus.datasource import Datasource
from slo_operator.prometheus.session import DatasourceSession

TIMEOUT = 10
_LIMIT = re.compile(r"(rule groups|rules per rule group)[a-z ]* limit \(limit: ([0-9]{1,9})")
_GROUPS_LIMIT = re.compile(r"rule groups[a-z ]* limit \(limit: ([0-9]{1,9}) actual: ([0-9]{1,9})")


class AtGroupLimit(BackendUnavailable):
    """The tenant has exactly as many groups as it may. Mimir and Cortex then refuse even a change of one."""


class RulerAPI:
    def __init__(self, datasource: Datasource, config: RulerConfig) -> None:
        self._who, self._namespace = f"The ruler of datasource {datasource.name}", config.namespace
        settings = datasource.config.at(config.url)
        self._session = DatasourceSession(
            datasource.name, settings, keep_alive=True, sign_in=datasource.sign_in if settings.sign_in else None
        )
        base = self._session.base_url
        if not base.endswith("/rules"):
            base += "/config/v1/rules" if base.count("/") > 2 else "/prometheus/config/v1/rules"
        self._url = f"{base}/{quote(config.namespace, safe='')}"

    def groups(self) -> dict[str, dict[str, Any]]:
        status, _, body = self._session.exchange("GET", self._url, {}, TIMEOUT, MAX_RULES_BYTES)
        if status == HTTPStatus.NOT_FOUND:
            return {}
        self._check(status, body)
        try:
            listed = yaml.load(body, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
            return {group["name"]: group for group in listed.get(self._namespace) or ()}
        except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError):
            raise BackendUnavailable(f"{self._who} did not answer as a ruler does. Check rules.ruler.url.") from None

    def put(self, text: str) -> None:
        status, _, body = self._session.exchange("POST", self._url, text.encode(), TIMEOUT)
        self._check(status, body)

    def delete(self, group: str) -> None:
        status, _, body = self._session.exchange("DELETE", f"{self._url}/{quote(group, safe='')}", {}, TIMEOUT)
        if status != HTTPStatus.NOT_FOUND:
            self._check(status, body)

    def _check(self, status: int, body: bytes) -> None:
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            raise self._refusal(status, body[:2000].decode(errors="replace"))

    def _refusal(self, status: int, text: str) -> Problem:
        """The body is never quoted: it can hold a secret."""
        if limit := _LIMIT.search(text):
            cause = f"the tenant's limit of {limit[2]} {limit[1]} is reached. Raise it, or remove some"
        elif re.search("org id|tenant", text, re.IGNORECASE):
            cause = "it does not take the tenant. Check the header X-Scope-OrgID"
        elif status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return BackendUnauthorized(
                f"{self._who} refused the credentials (HTTP {status}). They must allow writing rules."
            )
        elif status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
            cause = "it has no such API. Give rules.ruler.url the whole path, which ends in /rules"
        else:
            cause = "see its log"
        counts = _GROUPS_LIMIT.search(text)
        problem = AtGroupLimit if counts and int(counts[2]) == int(counts[1]) + 1 else BackendUnavailable
        return problem(f"{self._who} refused the rules (HTTP {status}): {cause}.")
