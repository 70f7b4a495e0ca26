"""The operator's configuration file: its datasources."""

from __future__ import annotations

import json
import re
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import parse_qs, urlsplit

import yaml
from pydantic import AfterValidator, Field, ValidationError, model_validator

from slo_operator.api import names
from slo_operator.api.fields import LabelName, duration_between
from slo_operator.api.labels import is_among
from slo_operator.api.wire import SpecModel
from slo_operator.promql import Matcher
from slo_operator.promql.template import Confinement, Dialect

# What a ConfigMap can hold.
MAX_CONFIG_MEBIBYTES = 1

SIGN_INS = {"sigv4": "aws", "google": "google", "azure": "azure", "oauth2": None}
"""Each is a field of a datasource and a module of `sign_in`, with the extra that it needs."""

# The chart has the same pattern.
_SOUNDS_SECRET = re.compile("auth|token|key|secret|password|cookie", re.IGNORECASE)

Secret = Annotated[str, Field(repr=False)]
HeaderName = Annotated[str, Field(pattern="^[A-Za-z0-9_-]+$")]


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or any(character.isspace() for character in url):
        raise ValueError("write it as http://host:port or https://host/path")
    return url


URL = Annotated[str, AfterValidator(_checked_url)]


class ConfigError(Exception):
    """A mistake in the settings. The message names the field and the fix, and never a value: that may be a secret."""


class BasicAuth(SpecModel):
    username: str
    password_file: str


class TLS(SpecModel):
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    insecure_skip_verify: bool = False

    @model_validator(mode="after")
    def _pair(self) -> Self:
        if (self.cert_file is None) != (self.key_file is None):
            raise ValueError("set certFile and keyFile together")
        return self


class SigV4(SpecModel):
    region: str | None = None
    profile: str | None = None
    role_arn: str | None = None


class GoogleSignIn(SpecModel):
    credentials_file: str | None = None


class AzureSignIn(SpecModel):
    client_id: str | None = None
    tenant_id: str | None = None


class OAuth2(SpecModel):
    token_url: Annotated[URL, Field(repr=False)]
    client_id: str
    client_secret_file: str
    scopes: list[str] = Field(default_factory=list)
    ca_file: str | None = None


class RulerConfig(SpecModel):
    url: Annotated[URL, Field(repr=False)]
    namespace: Annotated[str, Field(min_length=1, max_length=253)] = names.OPERATOR


class RulesConfig(SpecModel):
    """Where the rules of a datasource's SLOs go."""

    run_on: str | None = None
    labels: dict[str, str] | None = None
    directory: str | None = None
    ruler: RulerConfig | None = None
    reload_urls: Annotated[list[URL] | None, Field(repr=False)] = None
    status_url: Annotated[URL | None, Field(repr=False)] = None
    enforced_namespace: bool = False


NamespacePatterns = list[Annotated[str, Field(pattern=r"^[-a-z0-9*?\[\]!]{1,63}$")]]


class ConfineConfig(SpecModel):
    label: LabelName
    excepted: Annotated[NamespacePatterns, Field(alias="except")] = Field(default_factory=list)


class AccessConfig(SpecModel):
    namespaces: NamespacePatterns
    confine: ConfineConfig | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_key_confines(cls, data: Any) -> Any:
        """`confine:` with nothing under it is null. It must not pass for no confinement."""
        is_bare = isinstance(data, dict) and data.get("confine", {}) is None
        return data | {"confine": {}} if is_bare else data


class DatasourceConfig(SpecModel):
    url: Annotated[URL, Field(repr=False)]
    path_prefix: str = ""
    bearer_token_file: str | None = None
    basic_auth: BasicAuth | None = None
    tls: TLS = TLS()
    headers: Annotated[dict[HeaderName, str], Field(repr=False)] = Field(default_factory=dict)
    header_files: dict[HeaderName, str] = Field(default_factory=dict)
    params: Annotated[dict[str, str], Field(repr=False)] = Field(default_factory=dict)
    query_delay: Annotated[str, duration_between("0s", "1d")] = "0s"
    timeout: Annotated[str, duration_between("100ms", "4m")] = "30s"
    matchers: dict[LabelName, str] = Field(default_factory=dict)
    case_insensitive: bool = False
    metrics_ql: Annotated[bool, Field(alias="metricsQL")] = False
    access: AccessConfig | None = None
    namespaces: NamespacePatterns | None = None
    """Short for an `access` that has nothing else."""
    max_concurrency: Annotated[int, Field(ge=1, le=256)] = 64
    max_queries_per_second: Annotated[float, Field(gt=0)] = 500
    max_response_bytes: Annotated[int, Field(ge=1024)] = 32 * 2**20
    combine_queries: bool = True
    rules: RulesConfig | None = None
    sigv4: Annotated[SigV4 | None, Field(alias="sigv4")] = None
    google: GoogleSignIn | None = None
    azure: AzureSignIn | None = None
    oauth2: Annotated[OAuth2 | None, Field(alias="oauth2")] = None

    @model_validator(mode="before")
    @classmethod
    def _bare_key_signs_in(cls, data: Any) -> Any:
        """`google:` with nothing under it is null, and means workload identity."""
        if not isinstance(data, dict):
            return data
        return {key: {} if value is None and key in SIGN_INS else value for key, value in data.items()}

    @model_validator(mode="after")
    def _one_credential(self) -> Self:
        given = {"bearerTokenFile": self.bearer_token_file, "basicAuth": self.basic_auth}
        if len(chosen := [name for name in (*given, *SIGN_INS) if given.get(name) or getattr(self, name, None)]) > 1:
            raise ValueError(f"set {chosen[0]} or {chosen[1]}, not both")
        if self.access and self.namespaces is not None:
            raise ValueError("set access or namespaces, not both: move the list to access.namespaces")
        return self

    @property
    def allowed_namespaces(self) -> list[str] | None:
        """None if that is not stated."""
        return self.access.namespaces if self.access else self.namespaces

    def allows(self, namespace: str) -> bool:
        return self.allowed_namespaces is None or is_among(namespace, self.allowed_namespaces)

    @property
    def has_credentials(self) -> bool:
        url = urlsplit(self.url)
        sent = (*self.headers, *self.params, *parse_qs(url.query))
        files = self.bearer_token_file, self.basic_auth, self.header_files, self.tls.cert_file
        return any((*files, self.sign_in, url.username, url.password, *map(_SOUNDS_SECRET.search, sent)))

    @property
    def sign_in(self) -> str | None:
        return next((name for name in SIGN_INS if getattr(self, name)), None)

    @property
    def ignores_case(self) -> bool:
        """Whether it is Azure's, where matchers ignore case and a label may come back in any."""
        is_azure = self.azure is not None or ".prometheus.monitor.azure." in (urlsplit(self.url).hostname or "")
        return self.case_insensitive or is_azure

    def at(self, url: str) -> DatasourceConfig:
        """The same credentials and TLS, for another address. What is sent encrypted is not sent there in the clear."""
        own, other = urlsplit(self.url), urlsplit(url)
        if own.scheme == "https" != other.scheme:
            return DatasourceConfig(url=url, timeout=self.timeout)
        if own.username and not other.username:
            url = other._replace(netloc=f"{own.netloc.rpartition('@')[0]}@{other.netloc}").geturl()
        return self.model_copy(update={"url": url, "path_prefix": "", "params": {}})

    @property
    def dialect(self) -> Dialect:
        matchers = tuple(Matcher(name, "=", value) for name, value in self.matchers.items())
        confine = self.access and self.access.confine
        return Dialect(
            self.metrics_ql, matchers, (Confinement(confine.label, (*confine.excepted,)),) if confine else ()
        )


class Config(SpecModel):
    datasources: dict[str, DatasourceConfig]

    @model_validator(mode="after")
    def _rules_have_a_home(self) -> Self:
        for name, datasource in self.datasources.items():
            if datasource.rules and datasource.rules.run_on not in (None, *self.datasources):
                raise ValueError(f"datasources.{name}.rules.runOn must name another datasource")
        return self


def load_config(path: Path | None, default_url: str | None) -> Mapping[str, DatasourceConfig]:
    """`default_url` gives the default datasource its address, and leaves its other settings as the file has them."""
    document = _read(path) if path else {}
    datasources = document.setdefault("datasources", {})
    if default_url and isinstance(datasources, dict):
        default = datasources.get(names.DEFAULT_DATASOURCE) or {}
        datasources[names.DEFAULT_DATASOURCE] = default | {"url": default_url} if isinstance(default, dict) else default
    if not datasources:
        raise ConfigError("no datasource: give --prometheus-url, or datasources in --config")
    try:
        return Config.model_validate(document).datasources
    except ValidationError as error:
        lines = (
            f"{'.'.join(map(str, found['loc'])) or 'config'}: {_explain(found['type'], found['msg'])}"
            for found in error.errors()
        )
        raise ConfigError("\n".join(f"{path or '--prometheus-url'}: {line}" for line in lines)) from None


def check_access_is_stated(configs: Mapping[str, DatasourceConfig]) -> None:
    """Whoever may write an SLO reads with the operator's credentials, so that must be somebody's decision."""
    if unstated := [name for name, one in configs.items() if one.has_credentials and one.allowed_namespaces is None]:
        raise ConfigError(
            f"{' and '.join(f'datasources.{name}' for name in unstated)}: a datasource with credentials must say who "
            "may read with them. To let each namespace read its own series, add this line to it in --config:\n"
            '  access: {namespaces: ["*"], confine: {label: namespace}}\n'
            "To let every namespace read everything, add:\n"
            '  access: {namespaces: ["*"]}'
        )


def _explain(kind: str, message: str) -> str:
    fixes = {
        "extra_forbidden": "no such field; see docs/datasources.md",
        "string_type": "must be text: put it in quotes",
        "int_type": "must be a whole number, without quotes",
        "list_type": "must be a list: put it in [ ]",
        "model_type": "must have fields under it; see docs/datasources.md",
        "missing": "is missing: add it",
    }
    return fixes.get(kind, message.removeprefix("Value error, "))


class _DuplicateKey(Exception):
    pass


class _StrictLoader(yaml.SafeLoader):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError):
            # PyYAML gives no line for a value that does not fit its type, such as 2026-13-01.
            raise yaml.MarkedYAMLError(problem_mark=node.start_mark) from None

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if (name := key.value if isinstance(key, yaml.ScalarNode) else key) in seen:
                raise _DuplicateKey(key.start_mark.line + 1)
            seen.add(name)
        return super().construct_mapping(node, deep)


def _read(path: Path) -> dict[str, object]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_CONFIG_MEBIBYTES * 2**20 + 1)
        if len(data) > MAX_CONFIG_MEBIBYTES * 2**20:
            raise ConfigError(f"{path}: is larger than {MAX_CONFIG_MEBIBYTES} MiB: check that it is the right file")
        # YAML tells its encodings apart as JSON does. A stray byte becomes a character that the loader refuses.
        text = data.decode(json.detect_encoding(data), "surrogateescape")
        loader = _StrictLoader(text)
        document = loader.get_single_data()
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise ConfigError(f"{path}: is not text: save it as plain UTF-8") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise ConfigError(f"{path}:{line}: this is not plain text: save it as UTF-8, with no control codes") from None
    except _DuplicateKey as error:
        raise ConfigError(f"{path}:{error.args[0]}: this key is set twice: remove one") from None
    except (yaml.MarkedYAMLError, ValueError, OverflowError, RecursionError) as error:
        line = (_mark_of(error) or loader).line + 1
        fix = "check for tabs, no-break spaces, open quotes and ``` lines, and put an unusual value in quotes"
        raise ConfigError(f"{path}:{line}: this is not valid YAML: {fix}") from None
    if document is not None and not isinstance(document, dict):
        raise ConfigError(f"{path}: must be a mapping with the key datasources")
    return document or {}


def _mark_of(error: Exception) -> yaml.Mark | None:
    if not isinstance(error, yaml.MarkedYAMLError):
        return None
    # A quote, bracket or key that is left open shows only further down: point to where it began.
    began_earlier = any(sign in (error.problem or "") for sign in ("end of stream", "<stream end>", "expected ':'"))
    return (began_earlier and error.context_mark) or error.problem_mark
