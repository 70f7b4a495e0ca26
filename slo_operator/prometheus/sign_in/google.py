"""Google Managed Service for Prometheus."""

import json
import time
from collections.abc import Callable
from datetime import UTC
from functools import partial
from pathlib import Path
from typing import Any

import google.auth
import requests
from google.auth import aws, identity_pool, pluggable
from google.auth.transport.requests import Request
from google.oauth2 import credentials as user_account
from google.oauth2 import service_account

from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.sign_in import TIMEOUT, Grant, SignInRefused

SCOPES = ["https://www.googleapis.com/auth/monitoring.read"]


def _external_account(info: dict[str, Any], scopes: list[str]) -> Any:
    """The proof comes from AWS, from a program, or from a file or URL."""
    source = info.get("credential_source") or {}
    kind: Any = aws if "environment_id" in source else pluggable if "executable" in source else identity_pool
    return kind.Credentials.from_info(info, scopes=scopes)


_LOADERS: dict[str, Callable[..., Any]] = {
    "service_account": service_account.Credentials.from_service_account_info,
    "external_account": _external_account,
    "authorized_user": user_account.Credentials.from_authorized_user_info,
}


def grant(config: DatasourceConfig) -> Grant:
    assert config.google
    with requests.Session() as session:
        send = partial(Request(session), timeout=TIMEOUT)
        if path := config.google.credentials_file:
            credentials = _from_file(path)
        else:
            credentials, _ = google.auth.default(SCOPES, send)
        credentials.refresh(send)
    headers: dict[str, str] = {}
    credentials.apply(headers)
    return Grant(lambda _: headers, credentials.expiry.replace(tzinfo=UTC).timestamp() - time.time())


def _from_file(path: str) -> Any:
    try:
        info = json.loads(Path(path).read_bytes())
        load = _LOADERS[info["type"]]
    except (OSError, ValueError, LookupError, TypeError):
        raise SignInRefused(f"google.credentialsFile must be JSON with the type {' or '.join(_LOADERS)}") from None
    return load(info, scopes=SCOPES)
