"""The part of `validate` that asks the backend."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from slo_operator.cli.offline import Backends
from slo_operator.evaluate import AT_ONCE
from slo_operator.manifests.documents import Located
from slo_operator.manifests.examination import Examination, field_of
from slo_operator.manifests.sources import Finding
from slo_operator.objective import Objective
from slo_operator.problems import Mistake, Problem, QueryFailed, UnknownDatasource
from slo_operator.prometheus.config import DatasourceConfig


class Examined(NamedTuple):
    mistakes: list[Finding]
    warnings: list[Finding]
    failures: list[Finding]
    """The SLOs that could not be checked."""


def examine(objectives: Sequence[Located[Objective]], configs: Mapping[str, DatasourceConfig]) -> Examined:
    examined = Examined([], [], [])

    async def examine_one(slo: Located[Objective], backends: Backends, slots: asyncio.Semaphore) -> None:
        try:
            async with slots:
                async for found in Examination(slo.value, *backends.of(slo.value)).diagnoses():
                    if found.is_warning:
                        warning = replace(found.mistake, message=f"warning: {found.mistake.message}")
                        examined.warnings.append(slo.finding(warning))
                    else:
                        examined.mistakes.append(slo.finding(found.mistake))
        except UnknownDatasource as problem:
            examined.mistakes.append(slo.finding(Mistake(("spec", "datasource"), str(problem).partition(": ")[2])))
        except QueryFailed as problem:
            examined.mistakes.append(slo.finding(Mistake(field_of(slo.value), str(problem))))
        except Problem as problem:
            examined.failures.append(slo.finding(Mistake((), f"not checked against its data: {problem}")))

    async def examine_all(backends: Backends) -> None:
        slots = asyncio.Semaphore(AT_ONCE)
        await asyncio.gather(*(examine_one(slo, backends, slots) for slo in objectives))

    with Backends(configs, None) as backends:
        asyncio.run(examine_all(backends))
    return Examined(*(sorted(findings) for findings in examined))
