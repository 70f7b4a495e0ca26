"""Azure Monitor's managed Prometheus."""

import os
import re
import time
from typing import Any
from urllib.parse import urlsplit

from azure.identity import ClientSecretCredential, ManagedIdentityCredential, WorkloadIdentityCredential

from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.sign_in import TIMEOUT, Grant, SignInRefused

# Each national cloud has an audience of its own, which ends the workspace's host name.
_AUDIENCE = re.compile(r"prometheus\.monitor\.azure\.[a-z]+$")


def grant(config: DatasourceConfig) -> Grant:
    found = _AUDIENCE.search(urlsplit(config.url).hostname or "")
    with _credential(config) as credential:
        token = credential.get_token(f"https://{found[0] if found else 'prometheus.monitor.azure.com'}/.default")
    return Grant.of_token(token.token, token.expires_on - time.time())


def _credential(
    config: DatasourceConfig,
) -> ClientSecretCredential | ManagedIdentityCredential | WorkloadIdentityCredential:
    """The SDK's default chain would also try developers' tools, and takes no tenant for a secret."""
    assert config.azure
    client = config.azure.client_id or os.environ.get("AZURE_CLIENT_ID")
    tenant = config.azure.tenant_id or os.environ.get("AZURE_TENANT_ID")
    options: dict[str, Any] = {"connection_timeout": TIMEOUT, "read_timeout": TIMEOUT, "retry_total": 1}
    secret, is_federated = os.environ.get("AZURE_CLIENT_SECRET"), "AZURE_FEDERATED_TOKEN_FILE" in os.environ
    if not (secret or is_federated):
        return ManagedIdentityCredential(client_id=client, **options)
    if not (client and tenant):
        raise SignInRefused("set azure.clientId and azure.tenantId")
    # The authority is the administrator's choice, and asking Microsoft about it fails in a private cluster.
    options["disable_instance_discovery"] = True
    if secret:
        return ClientSecretCredential(tenant, client, secret, **options)
    return WorkloadIdentityCredential(tenant_id=tenant, client_id=client, **options)
