"""`slo-operator backtest`."""

import json
import sys
import time
from pathlib import Path

import click

from slo_operator.cli.options import Duration, ExitStatus, Time, backend_options, datasource_configs, option


@click.command("backtest")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@backend_options
@click.option("--from", "start", type=Time(), help="Such as 2026-11-01 or now-7d.  [default: one window before --to]")
@click.option("--to", "end", type=Time(), help="[default: now]")
@option("--scrape-interval", type=Duration(), default="30s", help="No alert range is shorter than four of these.")
@click.option("--tune", is_flag=True, help="Also print the alerting block that would have paged least.")
@click.option("-o", "--output", type=click.Choice(["table", "json"]), default="table")
def command(
    files: tuple[str, ...],
    prometheus_url: str | None,
    config: Path | None,
    start: int | None,
    end: int | None,
    scrape_interval: float,
    tune: bool,
    output: str,
) -> None:
    """Show the budget, the incidents and the alerts that SLOs would have had, from Prometheus alone.

    FILE is a file, a folder, or - for standard input. MaintenanceWindows among the files count. The exit status is 0
    also for a missed target, 1 for invalid input, and 3 if an SLO has no figures.
    """
    import asyncio

    from slo_operator.alerts.rules import RuleSettings
    from slo_operator.backtest.backtester import Backtester
    from slo_operator.backtest.output import backtest_item, backtest_text
    from slo_operator.cli.offline import Backends, history_progress, read_files

    now = int(time.time())
    end = min(now, now if end is None else end)
    if start is not None and start >= end:
        raise click.UsageError("--from must be before --to, and in the past")
    configs = datasource_configs(config, prometheus_url)
    read = read_files(files, configs)
    with Backends(configs, None) as backends, history_progress() as on_progress:
        settings = RuleSettings(scrape_interval)
        backtester = Backtester(read.objectives, read.maintenance, backends.of, settings, start, tune)
        backtests = asyncio.run(backtester.run(end, on_progress))

    if output == "json":
        items = [backtest_item(backtest) for backtest in backtests]
        click.echo(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}, indent=2))
    elif backtests:
        can_draw = (sys.stdout.encoding or "").lower().startswith("utf")
        click.echo("\n\n\n".join(backtest_text(backtest, can_draw=can_draw) for backtest in backtests))
    is_unknown = any(backtest.outcome.figures is None for backtest in backtests)
    raise SystemExit(ExitStatus.NO if read.has_mistakes else ExitStatus.UNKNOWN if is_unknown else ExitStatus.YES)
