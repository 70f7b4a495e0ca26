"""`slo-operator suggest`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from slo_operator.api import names
from slo_operator.cli.options import Duration, ExitStatus, backend_options, counted, datasource_configs, fail, option
from slo_operator.times import DAY, MINUTE, parse_duration

if TYPE_CHECKING:
    from slo_operator.promql import Matcher


def _check_window(context: click.Context, parameter: click.Parameter, window: str) -> str:
    if not MINUTE <= Duration().convert(window, parameter, context) <= 400 * DAY:
        raise click.BadParameter("must be from 1m to 400d")
    return window


def _matchers(context: click.Context, parameter: click.Parameter, text: str | None) -> tuple[Matcher, ...]:
    from slo_operator.promql import PromQLError
    from slo_operator.promql.selector import parse_any_selector

    try:
        found = parse_any_selector(text) if text else ()
    except PromQLError as error:
        raise click.BadParameter(f'{error}. A selector looks like {{namespace="shop"}}') from None
    if any(matcher.name == "le" for matcher in found):
        raise click.BadParameter("leave out the le label: the bucket is chosen from the history")
    return found


@click.command("suggest")
@backend_options
@click.option("--datasource", default=names.DEFAULT_DATASOURCE, metavar="NAME", help="Which one of --config to ask.")
@click.option(
    "--match",
    metavar="SELECTOR",
    callback=_matchers,
    help='Look only at these series, such as {cluster="eu"}. The SLOs get the same matchers.',
)
@click.option(
    "--window",
    default="30d",
    metavar="DURATION",
    callback=_check_window,
    help="The SLOs' window, and how much history is read.",
)
@option("--scrape-interval", type=Duration(), default="30s", help="No alert range is shorter than four of these.")
@click.option("-o", "--output", type=click.Choice(["yaml", "json"]), default="yaml")
def command(
    prometheus_url: str | None,
    config: Path | None,
    datasource: str,
    match: tuple[Matcher, ...],
    window: str,
    scrape_interval: float,
    output: str,
) -> None:
    """Find the services in Prometheus, and print SLOs that their history supports.

    Progress, and what was skipped and why, go to standard error. The exit status is 3 if the backend left a query
    unanswered. The SLOs that did not need it are still printed.

    \b
    To apply them all:
      slo-operator suggest --prometheus-url http://localhost:9090 | kubectl apply -f -
    """
    import asyncio

    from slo_operator.alerts.rules import RuleSettings
    from slo_operator.memory import tune_memory
    from slo_operator.problems import Problem
    from slo_operator.prometheus.datasource import Datasource
    from slo_operator.suggest.discovery import Discovery
    from slo_operator.suggest.metrics import Skipped
    from slo_operator.suggest.suggester import Suggester
    from slo_operator.suggest.suggestion import Suggestion, evidence_lines, manifests_of, skipped_lines
    from slo_operator.windows import RollingWindow
    from slo_operator.yaml_values import to_yaml

    configs = datasource_configs(config, prometheus_url)
    if datasource not in configs:
        raise click.UsageError(f"--datasource: there is none named {datasource}. Use one of: {', '.join(configs)}.")
    tune_memory()
    with closing(Datasource(datasource, configs[datasource])) as backend, _progress() as on_progress:
        span = RollingWindow(int(parse_duration(window))).period(backend.now())
        discovery = Discovery(backend, span, match, backend.dialect.matchers)
        settings = RuleSettings(scrape_interval)
        suggester = Suggester(discovery, window, datasource, backend.dialect, backend.config.allows, settings)
        try:
            results = asyncio.run(suggester.run(on_progress))
        except Problem as problem:
            fail(str(problem), ExitStatus.UNKNOWN)

    suggestions = [result for result in results if isinstance(result, Suggestion)]
    suggestions.sort(key=lambda each: (each.namespace or "", each.candidate.service, each.candidate.is_latency))
    pairs = list(zip(manifests_of(suggestions), map(evidence_lines, suggestions), strict=True))
    if output == "json":
        for manifest, evidence in pairs:
            manifest["metadata"]["annotations"] = {names.EVIDENCE_ANNOTATION: "\n".join(evidence)}
        click.echo(json.dumps({"apiVersion": "v1", "kind": "List", "items": [pair[0] for pair in pairs]}, indent=2))
    else:
        documents = ("".join(f"# {line}\n" for line in evidence) + to_yaml(manifest) for manifest, evidence in pairs)
        # Bytes, because kubectl reads UTF-8 whatever the terminal's encoding is.
        click.echo("---\n".join(documents).encode(), nl=False)

    skipped = [result for result in results if isinstance(result, Skipped)]
    for line in skipped_lines(skipped):
        click.echo(line, err=True)
    if any(each.is_failure for each in skipped):
        printed = f"Suggested {counted(len(suggestions), 'SLO')}"
        fail(f"{printed}, but more may be missing: some queries got no answer. See above.", ExitStatus.UNKNOWN)
    services = counted(len({suggestion.candidate.service for suggestion in suggestions}), "service")
    nothing = "Found no service to suggest an SLO for." + (" Check --match." if match else "")
    click.echo(f"Suggested {counted(len(suggestions), 'SLO')} for {services}." if suggestions else nothing, err=True)


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal. Elsewhere a line for each quarter."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Listing metrics", total=None)

        def show(stage: str, done: int, steps: int) -> None:
            progress.update(task, description=stage, completed=done, total=steps)
            if not console.is_terminal and 4 * done // steps > 4 * (done - 1) // steps:
                click.echo(f"{stage}: {done} of {steps}", err=True)

        yield show
