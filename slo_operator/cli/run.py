"""`slo-operator run`."""

import logging
import os
import re
from ipaddress import ip_network
from pathlib import Path
from typing import Any

import click

from slo_operator.api import names
from slo_operator.cli.options import (
    Duration,
    ExitStatus,
    backend_options,
    datasource_configs,
    label_keys,
    labels,
    listed,
    option,
)

log = logging.getLogger(__name__)


def _address(_: click.Context, __: click.Parameter, text: str) -> tuple[str, int]:
    host, _colon, port = text.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise click.BadParameter("write it as HOST:PORT, such as 127.0.0.1:8080 or :8080")
    return host.strip("[]"), int(port)


def _cluster_name(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    if text and not re.fullmatch("[A-Za-z0-9][-_.A-Za-z0-9]{0,62}", text):
        raise click.BadParameter("write up to 63 letters, digits, dots, dashes and underscores, such as eu-west-1")
    return text or None


def _networks(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> tuple[object, ...]:
    try:
        return tuple(ip_network(text) for text in listed(context, parameter, given))
    except ValueError:
        raise click.BadParameter("write an address or a network, such as 10.4.0.0/24") from None


@click.command("run")
@backend_options
@option("--namespace", "namespaces", metavar="NS", multiple=True, callback=listed, help="Serve only these. Repeatable.")
@option("--selector", metavar="LABELS", default="", show_default=False, help="Serve only SLOs with these labels.")
@option("--listen", metavar="HOST:PORT", default="127.0.0.1:8080", callback=_address, help="For metrics and probes.")
@option(
    "--rules",
    type=click.Choice(["auto", *names.RULE_KINDS, "configmap", "directory", "ruler", "none"]),
    default="auto",
    help="Where rules go. auto: a PrometheusRule while that CRD is served, else --rules-dir, else a ConfigMap.",
)
@option(
    "--rules-dir", type=click.Path(file_okay=False, path_type=Path), help="A folder that Prometheus reads rules from."
)
@option("--rule-labels", metavar="K=V", multiple=True, callback=labels, help="Labels for each rule child. Repeatable.")
@option("--scrape-interval", type=Duration(), default="30s", help="No alert range is shorter than four of these.")
@option("--grafana-url", metavar="URL", help="Alerts link to the SLO's dashboard there.")
@option("--external-url", metavar="URL", help="Where people reach the status page of --ui. Alerts link to it.")
@option("--ui", is_flag=True, help="Serve a read-only status page, and the API, on the listener.")
@option("--api", is_flag=True, help="Serve the read-only JSON API alone.")
@option(
    "--auth",
    type=click.Choice(["kubernetes", "proxy", "none"]),
    default="kubernetes",
    help="Who sees an SLO in the page and the API: a token's owner or a proxy's user who may list it, or anybody.",
)
@option(
    "--trusted-proxies",
    metavar="CIDR",
    multiple=True,
    default=["127.0.0.1", "::1"],
    callback=_networks,
    help="Where the proxy of --auth proxy connects from.",
)
@option("--user-header", metavar="NAME", default="X-Forwarded-User", help="In which that proxy names the user.")
@option("--groups-header", metavar="NAME", default="X-Forwarded-Groups", help="In which it lists their groups.")
@option(
    "--export-labels", metavar="KEYS", multiple=True, callback=label_keys, help="SLO labels for alerts and metrics."
)
@option("--templates", is_flag=True, help="Act on SLOTemplates. It needs to read the metadata of workloads.")
@option("--archive", metavar="URL", help="Keep each ledger there too: s3://, gs://, az:// or file://.")
@option(
    "--cluster-name",
    metavar="NAME",
    callback=_cluster_name,
    help="Tells it from others in an archive or ruler.",
)
@option("--workers", type=click.IntRange(1, 256), default=64, help="The most reconciles at once, for each datasource.")
@option("--leader-elect", is_flag=True, help="Work only while holding the shard's Lease.")
@option("--lease-name", metavar="NAME", help="Names the shard.  [default: from --namespace and --selector]")
@option("--lease-namespace", metavar="NS", help="Where the Lease lives.  [default: the operator's own namespace]")
@option("--log-level", type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False), default="info")
@option("--log-format", type=click.Choice(["text", "json"]), default="text")
def command(prometheus_url: str | None, config: Path | None, log_level: str, log_format: str, **options: Any) -> None:
    """Run the operator. It finds its cluster through KUBECONFIG, or from inside a pod."""
    import uvloop

    from slo_operator.kube.objects import KubeError
    from slo_operator.process import run_operator, set_up_logs
    from slo_operator.prometheus.config import ConfigError, check_access_is_stated
    from slo_operator.settings import AuthSettings, Settings

    auth = AuthSettings(*map(options.pop, ("auth", "trusted_proxies", "user_header", "groups_header")))
    settings = Settings(datasource_configs(config, prometheus_url), auth=auth, **options)
    try:
        check_access_is_stated(settings.datasources)
    except ConfigError as error:
        raise click.UsageError(str(error)) from None
    if settings.rules == "directory" and settings.rules_dir is None:
        raise click.UsageError("--rules directory needs --rules-dir")
    if settings.rules == "ruler" and not any(c.rules and c.rules.ruler for c in settings.datasources.values()):
        raise click.UsageError("--rules ruler needs rules.ruler.url on a datasource in --config")
    if settings.archive:
        from slo_operator.ledger.archive import open_archive

        if not settings.cluster_name:
            raise click.UsageError("--archive needs --cluster-name, which tells this cluster's ledgers from another's")
        try:
            open_archive(settings.archive, create=True)
        except ValueError as error:
            raise click.BadParameter(str(error), param_hint="--archive") from None
    folders = [settings.rules_dir, *(c.rules.directory for c in settings.datasources.values() if c.rules)]
    resolved = [Path(folder).resolve() for folder in folders if folder]
    if len(set(resolved)) < len(resolved):
        raise click.UsageError("two datasources have the same rules folder: give it to one, and the other rules.runOn")
    set_up_logs(log_level, log_format)
    status = ExitStatus.UNKNOWN
    try:
        uvloop.run(run_operator(settings))
        status = ExitStatus.YES
    except KubeError as error:
        log.error("%s", error)
    except OSError as error:
        log.error("Cannot start: %s", error)
    logging.shutdown()
    # A normal exit would wait for each thread whose query still hangs.
    os._exit(status)
