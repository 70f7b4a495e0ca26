"""Amazon Managed Service for Prometheus: each request is signed."""

import re
import time
from urllib.parse import urlsplit

import requests
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.credentials import Credentials
from botocore.session import Session

from slo_operator.api import names
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.sign_in import TIMEOUT, Grant, SignInRefused

SERVICE = "aps"
# The SDK renews temporary credentials by itself, but reads a file of keys only once.
READ_AGAIN_AFTER = 1800
_REGION_IN_HOST = re.compile(r"aps-workspaces(?:-fips)?\.([a-z0-9-]+)\.")


def grant(config: DatasourceConfig) -> Grant:
    settings = config.sigv4
    assert settings
    session, in_host = Session(profile=settings.profile), _REGION_IN_HOST.search(urlsplit(config.url).hostname or "")
    if not (region := settings.region or (in_host and in_host[1]) or session.get_config_variable("region")):
        raise SignInRefused("set sigv4.region")
    session.set_default_client_config(
        Config(region, connect_timeout=TIMEOUT, read_timeout=TIMEOUT, retries={"max_attempts": 1})
    )
    if (credentials := session.get_credentials()) is None:
        raise SignInRefused("no credentials were found: give the service account a role, or set sigv4.profile")
    seconds = READ_AGAIN_AFTER
    if settings.role_arn:
        sts = session.create_client("sts")
        role = sts.assume_role(RoleArn=settings.role_arn, RoleSessionName=names.OPERATOR)["Credentials"]
        credentials = Credentials(role["AccessKeyId"], role["SecretAccessKey"], role["SessionToken"])
        seconds = role["Expiration"].timestamp() - time.time()

    def headers(request: requests.PreparedRequest) -> dict[str, str]:
        signed = AWSRequest(request.method, request.url, data=request.body or b"")
        SigV4Auth(credentials.get_frozen_credentials(), SERVICE, region).add_auth(signed)
        return dict(signed.headers)

    return Grant(headers, seconds)
