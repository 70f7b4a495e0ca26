"""Brings the SLO of one match in line with its template."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass

from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.api.template import MAX_FAULT_LENGTH, MatchFault
from slo_operator.controller.templates.writing import SLOWriter
from slo_operator.core.label_selectors import parse_selector
from slo_operator.core.objective import compile_objective
from slo_operator.core.problems import Problem
from slo_operator.core.templates.placeholders import UnfitMatch, Workload
from slo_operator.core.templates.rendering import CompiledTemplate
from slo_operator.core.templates.status import MatchResult
from slo_operator.kube.slos import StoredSLO
from slo_operator.prometheus.datasource import Datasources


def failed(workload: Workload, reason: str, message: str, *, is_unassigned: bool = False) -> MatchResult:
    said = message[:MAX_FAULT_LENGTH].rstrip(".")
    fault = MatchFault(namespace=workload.namespace, name=workload.name, reason=reason, message=said)
    return MatchResult(fault=fault, is_unassigned=is_unassigned)


@dataclass(frozen=True)
class MatchReconciler:
    template: CompiledTemplate
    writer: SLOWriter
    datasources: Datasources
    selector: str

    async def reconcile(self, workload: Workload, cached: StoredSLO | None) -> MatchResult | None:
        """None if it is another shard's. A match with a fault keeps the SLO that it has, so its alerts go on."""
        is_mine: bool | None = None if self.selector else True
        try:
            is_declined = self.template.is_declined_by(workload)
            if is_declined:
                await self.writer.remove(cached)
            elif cached and self.writer.owns(cached):
                await self._hand_over(workload, cached)
            if not (is_mine := is_mine or self._is_in_shard(workload)):
                return None
            if is_declined:
                return MatchResult(is_opted_out=True)
            wanted = await asyncio.to_thread(self._checked, workload)
            return MatchResult(is_ready=await self.writer.write(wanted, cached))
        except UnfitMatch as error:
            if is_mine is None and is_declined:
                return None
            return failed(workload, error.reason, str(error), is_unassigned=is_mine is None)

    def _is_in_shard(self, workload: Workload) -> bool:
        """The API server has accepted the selector by now. Raises UnfitMatch."""
        return parse_selector(self.selector)(self.template.labels_for(workload))

    async def _hand_over(self, workload: Workload, cached: StoredSLO) -> None:
        """An SLO whose labels now belong to another shard is relabelled, not deleted, and so keeps its status."""
        if self.selector and not self._is_in_shard(workload):
            await self.writer.write(self.template.render(workload), cached)

    def _checked(self, workload: Workload) -> ServiceLevelObjective:
        slo = self.template.render(workload)
        try:
            compile_objective(slo, self.datasources.find(slo.spec.datasource, workload.namespace).dialect)
        except Problem as problem:
            raise UnfitMatch("InvalidSLO", str(problem)) from None
        return slo
