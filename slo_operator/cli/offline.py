"""What the commands that take SLOs from files and data from Prometheus share."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import click
from rich.console import Console
from rich.progress import Progress

from slo_operator.api import names
from slo_operator.maintenance import Maintenance
from slo_operator.manifests.compiled import load_compiled
from slo_operator.memory import tune_memory
from slo_operator.objective import Objective
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.datasource import Datasource, Datasources
from slo_operator.promql.template import Dialect


@dataclass(frozen=True)
class Files:
    objectives: list[Objective]
    maintenance: list[Maintenance]
    has_mistakes: bool


def read_files(paths: Sequence[str], configs: Mapping[str, DatasourceConfig]) -> Files:
    """Mistakes are printed, and what has none is returned."""

    compiled = load_compiled(paths, dialects_of(configs))
    for finding in (*compiled.notes, *compiled.findings):
        click.echo(finding, err=True)
    objectives, maintenance = [o.value for o in compiled.objectives], [m.value for m in compiled.maintenance]
    return Files(objectives, maintenance, bool(compiled.findings))


def dialects_of(configs: Mapping[str, DatasourceConfig]) -> Callable[[str], Dialect]:
    return lambda name: config.dialect if (config := configs.get(datasource_name(name, configs))) else Dialect()


def datasource_name(name: str, configs: Mapping[str, DatasourceConfig]) -> str:
    """With only one URL to go by, it serves every SLO, whichever datasource that names."""
    return names.DEFAULT_DATASOURCE if list(configs) == [names.DEFAULT_DATASOURCE] else name


class Backends(AbstractContextManager["Backends"]):
    def __init__(self, configs: Mapping[str, DatasourceConfig], at: int | None) -> None:
        tune_memory()
        self._configs, self._at, self._now = configs, at, time.time()
        self._datasources = Datasources(configs)

    def of(self, objective: Objective) -> tuple[Datasource, int]:
        """The SLO's backend, and the time to ask it about. Raises UnknownDatasource."""
        name = datasource_name(objective.spec.datasource, self._configs)
        datasource = self._datasources.find(name, objective.metadata.namespace)
        return datasource, int(self._now - datasource.delay) if self._at is None else self._at

    def __exit__(self, *_: object) -> None:
        self._datasources.close()


@contextmanager
def history_progress() -> Iterator[Callable[[Objective, float], None]]:
    """Bars on a terminal. Elsewhere a line for each quarter."""
    console = Console(stderr=True)
    quarters: dict[str, int] = {}
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:

        def show(objective: Objective, share: float) -> None:
            name = f"{objective.metadata.namespace}/{objective.metadata.name}"
            task = next((task.id for task in progress.tasks if task.description == name), None)
            if share >= 1:
                if task is not None:
                    progress.remove_task(task)
                return
            progress.update(progress.add_task(name, total=1) if task is None else task, completed=share)
            if not console.is_terminal and int(share * 4) > quarters.get(name, 0):
                quarters[name] = int(share * 4)
                click.echo(f"{name}: {share:.0%} of the history read", err=True)

        yield show
