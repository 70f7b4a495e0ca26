"""Options and ways of failing that several commands share."""

from __future__ import annotations

import gc
from collections.abc import Callable, Mapping
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import click

from slo_operator.times import DAY, parse_duration

if TYPE_CHECKING:
    from slo_operator.prometheus.config import DatasourceConfig

LONGEST_RANGE_DAYS = 731
F = TypeVar("F", bound=Callable[..., Any])


class ExitStatus(IntEnum):
    YES = 0
    NO = 1
    USAGE = 2
    UNKNOWN = 3


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Time(click.ParamType[int]):
    name = "time"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        from slo_operator.times import parse_moment

        try:
            return parse_moment(str(value))
        except ValueError as error:
            self.fail(str(error))


class Duration(click.ParamType[float]):
    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            seconds = parse_duration(str(value))
        except ValueError as error:
            self.fail(str(error))
        return seconds or self.fail("must be longer than 0s")


def option(name: str, *more_names: str, **settings: Any) -> Callable[[F], F]:
    """An option that is also an environment variable: --prometheus-url is SLO_OPERATOR_PROMETHEUS_URL."""
    variable = f"SLO_OPERATOR_{name.partition('/')[0].lstrip('-').replace('-', '_').upper()}"
    return click.option(name, *more_names, envvar=variable, show_envvar=True, **settings)


def listed(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    """A repeatable option's values, which may also be separated by commas."""
    return tuple(dict.fromkeys(item.strip() for value in values for item in value.split(",") if item.strip()))


def labels(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [item.partition("=") for item in listed(context, parameter, values)]
    if not all(name and equals for name, equals, _ in pairs):
        raise click.BadParameter("write each as NAME=VALUE, such as release=kube-prometheus-stack")
    return {name: value for name, _, value in pairs}


def label_keys(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    """Keys of SLOs' labels, which must stay apart as labels of a series."""
    from slo_operator.api.labels import is_label_key
    from slo_operator.api.series import exported_label

    by_name: dict[str, str] = {}
    for key in listed(context, parameter, values):
        if not is_label_key(key):
            raise click.BadParameter(f"{key!r} is no label's key: write keys such as team,app.kubernetes.io/part-of")
        if (other := by_name.setdefault(name := exported_label(key), key)) != key:
            raise click.BadParameter(f"{other} and {key} would both be exported as {name}: leave one out")
    return tuple(by_name.values())


def backend_options(command: F, *, from_environment: bool = True) -> F:
    file = click.Path(dir_okay=False, path_type=Path)
    add: Callable[..., Callable[[F], F]] = option if from_environment else click.option
    command = add("--config", type=file, help="A file of datasources, with credentials and limits.")(command)
    return add("--prometheus-url", metavar="URL", help="The address of the default datasource.")(command)


def datasource_configs(
    config: Path | None, prometheus_url: str | None, *, is_queried: bool = True
) -> Mapping[str, DatasourceConfig]:
    from slo_operator.prometheus.config import ConfigError, load_config
    from slo_operator.prometheus.sign_in import check_extras

    try:
        configs = load_config(config, prometheus_url)
        if is_queried:
            check_extras(configs)
        return configs
    except ConfigError as error:
        if config is None:
            raise click.UsageError(str(error)) from None
        fail(str(error), ExitStatus.NO)


def fail(message: str, status: ExitStatus) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    raise SystemExit(status)


def check_range(start: int, end: int, now: int) -> None:
    if start >= min(end, now):
        raise click.UsageError("--from must be in the past, and before --to")
    if end - start > LONGEST_RANGE_DAYS * DAY:
        raise click.UsageError(f"--from and --to must be at most {LONGEST_RANGE_DAYS} days apart")


def pause_garbage_collection() -> None:
    """For a command that makes millions of objects and keeps them to its end, where looking for garbage finds none."""
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
