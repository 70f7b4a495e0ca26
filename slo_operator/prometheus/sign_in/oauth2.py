"""OAuth 2 with client credentials."""

from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote_plus

import requests
from oauthlib.oauth2 import BackendApplicationClient

from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.sign_in import TIMEOUT, Grant, SignInRefused

UNSTATED_LIFETIME = 600
_HEADERS = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}


def grant(config: DatasourceConfig) -> Grant:
    settings = config.oauth2
    assert settings
    try:
        secret = Path(settings.client_secret_file).read_text(encoding="utf-8-sig").strip()
    except (OSError, ValueError):
        raise SignInRefused("oauth2.clientSecretFile cannot be read") from None
    client, scopes = BackendApplicationClient(settings.client_id), " ".join(settings.scopes) or None
    in_header = (quote_plus(settings.client_id), quote_plus(secret)), client.prepare_request_body(scope=scopes)
    in_body = None, client.prepare_request_body(scope=scopes, include_client_id=True, client_secret=secret)
    # Services take the secret in one of two places, and do not say which.
    for auth, body in (in_header, in_body):
        response = requests.post(
            settings.token_url,
            body,
            headers=_HEADERS,
            auth=auth,
            timeout=TIMEOUT,
            allow_redirects=False,
            verify=settings.ca_file or True,
        )
        if response.status_code not in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNAUTHORIZED):
            break
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS or response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise ConnectionError
    if response.status_code != HTTPStatus.OK:
        raise SignInRefused(f"the token service answered with HTTP {response.status_code}")
    token = client.parse_request_body_response(response.text)
    return Grant.of_token(token["access_token"], float(token.get("expires_in") or UNSTATED_LIFETIME))
