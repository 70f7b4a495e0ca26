"""Stand-ins for a cloud's token service and the gate before its Prometheus. They check without the cloud's SDK."""

import base64
import hashlib
import hmac
import json
import re
import secrets
import time
from datetime import UTC, datetime
from urllib.parse import parse_qsl, quote, unquote_plus

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from slo_operator.demo.sandbox.server import fetch
from slo_operator.times import format_time
from tests.support.certificates import self_signed
from tests.support.http_server import HTTPStandIn

SECRET = "s3cret/with+signs"


class Cloud(HTTPStandIn):
    """`config` is a datasource's settings, and `env` what a pod would be given. Refusals quote what was sent."""

    def __init__(self, upstream, folder, certificate=None):
        super().__init__(certificate)
        self._upstream, self._folder = upstream, folder
        self.lifetime, self.refuses, self.issued, self.refused_queries = 3600, False, {}, 0
        self.config, self.env = {"url": self.url}, {}

    def answer(self, call):
        if not call.path.startswith("/api/"):
            granted = not self.refuses and self.grant(call)
            return (200, granted) if granted else (400, {"error": "invalid_client", "error_description": SECRET})
        if self.issued.get(self.token_in(call), 0) < time.time():
            self.refused_queries += 1
            return 403, f"refused: {call.headers}"
        return 200, json.loads(fetch(f"{self._upstream}{call.path}?{call.query}", call.body or None))

    def token_in(self, call):
        return call.headers.get("Authorization", "").removeprefix("Bearer ")

    def issue(self):
        self.issued[token := f"token-{secrets.token_hex(8)}"] = time.time() + self.lifetime
        return {"access_token": token, "token_type": "Bearer", "expires_in": self.lifetime}

    def file(self, name, text):
        (self._folder / name).write_text(text)
        return str(self._folder / name)


class OAuth2(Cloud):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        secret = self.file("secret", f"{SECRET}\n")
        self.config["oauth2"] = {
            "tokenUrl": f"{self.url}/token",
            "clientId": "slo",
            "clientSecretFile": secret,
            "scopes": ["a", "b"],
        }

    def client_of(self, call):
        basic = base64.b64decode(call.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        return [unquote_plus(part) for part in basic.split(":")]

    def grant(self, call):
        is_asked_right = (call.form["grant_type"], call.form["scope"]) == ("client_credentials", "a b")
        return is_asked_right and self.client_of(call) == ["slo", SECRET] and self.issue()


class OAuth2InTheBody(OAuth2):
    def client_of(self, call):
        return [call.form.get("client_id"), call.form.get("client_secret")]


class Google(Cloud):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._key = rsa.generate_private_key(65537, 2048)
        pem = self._key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        account = {"type": "service_account", "project_id": "shop", "client_email": "slo@shop.example"}
        account |= {"private_key": pem.decode(), "token_uri": f"{self.url}/token"}
        self.config["google"] = {"credentialsFile": self.file("account.json", json.dumps(account))}

    def grant(self, call):
        head, claims, signature = call.form["assertion"].split(".")
        try:
            self._key.public_key().verify(
                _decoded(signature), f"{head}.{claims}".encode(), padding.PKCS1v15(), hashes.SHA256()
            )
        except InvalidSignature:
            return None
        said = json.loads(_decoded(claims))
        return said["scope"].endswith("/monitoring.read") and said["exp"] > time.time() and self.issue()


class GoogleByDefault(Google):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.env["GOOGLE_APPLICATION_CREDENTIALS"] = self.config["google"]["credentialsFile"]
        self.config["google"] = None


class GoogleFromAWS(Cloud):
    """Workload identity federation, with AWS keys as the proof (google-auth, google/auth/aws.py)."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        # That URL is only signed, and never called.
        source = {"environment_id": "aws1", "regional_cred_verification_url": "https://sts.example"}
        account = {"type": "external_account", "audience": "pool", "token_url": f"{self.url}/token"}
        account |= {"subject_token_type": "urn:ietf:params:aws:token-type:aws4_request", "credential_source": source}
        self.config["google"] = {"credentialsFile": self.file("account.json", json.dumps(account))}
        self.env = {"AWS_ACCESS_KEY_ID": "static", "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_REGION": "eu-west-1"}

    def grant(self, call):
        return "AWS4-HMAC-SHA256 Credential=static/" in unquote_plus(call.form["subject_token"]) and self.issue()


class Azure(Cloud):
    """With workload identity."""

    proof = "client_assertion"

    def __init__(self, upstream, folder):
        certificate = self_signed(folder, "azure")
        super().__init__(upstream, folder, certificate)
        self.config |= {"azure": {"clientId": "slo", "tenantId": "shop"}, "tls": {"caFile": certificate[0]}}
        self.env = {"AZURE_AUTHORITY_HOST": self.url, "REQUESTS_CA_BUNDLE": certificate[0]}
        is_federated = self.proof == "client_assertion"
        self.env |= (
            {"AZURE_FEDERATED_TOKEN_FILE": self.file("jwt", SECRET)}
            if is_federated
            else {"AZURE_CLIENT_SECRET": SECRET}
        )

    def grant(self, call):
        base = f"{self.url}/shop"
        if call.path.endswith("openid-configuration"):
            return {
                "issuer": f"{base}/v2.0",
                "authorization_endpoint": f"{base}/auth",
                "token_endpoint": f"{base}/token",
            }
        sent = [call.form.get(field) for field in ("client_id", self.proof, "scope")]
        return (
            call.path.startswith("/shop/")
            and sent == ["slo", SECRET, "https://prometheus.monitor.azure.com/.default"]
            and self.issue()
        )


class AzureWithASecret(Azure):
    proof = "client_secret"


class Amazon(Cloud):
    """Static keys assume a role, whose keys sign the queries."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.config |= {
            "sigv4": {"region": "eu-west-1", "roleArn": "arn:aws:iam::123456789012:role/slo"},
            "params": {"a b": "c d"},
        }
        self.env = {"AWS_ACCESS_KEY_ID": "static", "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_ENDPOINT_URL_STS": self.url}

    def grant(self, call):
        if signer_of(call, "sts") != "static" or not call.form["RoleArn"].endswith("role/slo"):
            return None
        token = self.issue()["access_token"]
        fields = {
            "AccessKeyId": "role",
            "SecretAccessKey": SECRET,
            "SessionToken": token,
            "Expiration": format_time(self.issued[token]),
        }
        keys = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
        result = f"<AssumeRoleResult><Credentials>{keys}</Credentials></AssumeRoleResult>"
        return f"<AssumeRoleResponse>{result}</AssumeRoleResponse>"

    def token_in(self, call):
        return signer_of(call, "aps") == "role" and call.headers["X-Amz-Security-Token"]


def signer_of(call, service):
    """The access key, if the request has a valid Signature Version 4."""
    pattern = r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)"
    key, scope, signed, signature = re.fullmatch(pattern, call.headers["Authorization"]).groups()
    query = "&".join(sorted(f"{quote(name, safe='')}={quote(value, safe='')}" for name, value in parse_qsl(call.query)))
    headers = "".join(f"{name}:{call.headers[name].strip()}\n" for name in signed.split(";"))
    request = "\n".join((call.method, call.path, query, headers, signed, hashlib.sha256(call.body).hexdigest()))
    stamp = call.headers["X-Amz-Date"]
    text = "\n".join(("AWS4-HMAC-SHA256", stamp, scope, hashlib.sha256(request.encode()).hexdigest()))
    digest = f"AWS4{SECRET}".encode()
    for part in (stamp[:8], "eu-west-1", service, "aws4_request", text):
        digest = hmac.digest(digest, part.encode(), "sha256")
    is_recent = abs(datetime.strptime(stamp, "%Y%m%dT%H%M%SZ").replace(tzinfo=UTC).timestamp() - time.time()) < 300
    return key if digest.hex() == signature and is_recent and "host" in signed else None


def _decoded(part):
    return base64.urlsafe_b64decode(f"{part}===")
