"""Loads and compiles files, so that every command refuses exactly what the API server and the operator refuse."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.core.composite import check_members
from slo_operator.core.indicators.fields import PROMQL, Dialect
from slo_operator.core.maintenance import Maintenance, compile_maintenance
from slo_operator.core.objective import Objective, compile_objective
from slo_operator.core.problems import InvalidSpec
from slo_operator.core.promql.regexes import REFUSAL
from slo_operator.manifests.load import Finding, Located, Manifests, load_manifests
from slo_operator.manifests.templates import expand_templates


@dataclass(frozen=True)
class Compiled:
    """The objects that have no mistake, in the order of the files, and the findings about the others."""

    objectives: list[Located[Objective]] = field(default_factory=list)
    maintenance: list[Located[Maintenance]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    templates: int = 0
    """How many there are. Their SLOs are among the objectives."""


def load_compiled(paths: Sequence[str], dialect: Dialect | Callable[[str], Dialect] = PROMQL) -> Compiled:
    return compile_manifests(load_manifests(paths), dialect)


def compile_manifests(manifests: Manifests, dialect: Dialect | Callable[[str], Dialect] = PROMQL) -> Compiled:
    """`dialect` may be a function that gives each datasource's, by name."""

    def dialect_of(datasource: str) -> Dialect:
        return dialect if isinstance(dialect, Dialect) else dialect(datasource)

    def compiled(slo: ServiceLevelObjective) -> Objective:
        return compile_objective(slo, dialect_of(slo.spec.datasource))

    expansion = expand_templates(manifests, dialect_of)
    findings = manifests.findings + expansion.findings
    objectives, maintenance = [], []
    for slo in manifests.objectives + expansion.objectives:
        with _noting(slo, findings):
            objectives.append(Located(compiled(slo.value), slo.document))
    for window in manifests.maintenance:
        with _noting(window, findings):
            maintenance.append(Located(compile_maintenance(window.value), window.document))
    for mended in manifests.mended:
        with _noting(mended, findings):
            if isinstance(mended.value, ServiceLevelObjective):
                compiled(mended.value)
            else:
                compile_maintenance(mended.value)
    objectives = _with_sound_members(objectives, findings)
    notes = manifests.notes + expansion.notes
    return Compiled(objectives, maintenance, sorted(set(findings)), notes, len(manifests.templates))


def _with_sound_members(objectives: list[Located[Objective]], findings: list[Finding]) -> list[Located[Objective]]:
    namespaces: dict[str, dict[str, Objective]] = {}
    for objective in objectives:
        metadata = objective.value.metadata
        namespaces.setdefault(metadata.namespace, {})[metadata.name] = objective.value
    sound = []
    for objective in objectives:
        with _noting(objective, findings):
            check_members(objective.value, namespaces[objective.value.metadata.namespace].get)
            sound.append(objective)
    return sound


@contextmanager
def _noting(located: Located[Any], findings: list[Finding]) -> Iterator[None]:
    try:
        yield
    except InvalidSpec as error:
        for found in map(located.finding, error.mistakes):
            # One such pattern costs a whole rule file, so say whose it is.
            owner = f"in {located.value.metadata.name}, " if found.message.startswith(REFUSAL) else ""
            findings.append(replace(found, message=owner + found.message))
