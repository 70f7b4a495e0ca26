"""What a leader does for the kinds other than the SLO."""

from __future__ import annotations

import asyncio

from slo_operator.controller.cache.cluster import ClusterCache
from slo_operator.controller.maintenance_status import MaintenanceReporter
from slo_operator.controller.process.settings import Settings
from slo_operator.controller.state import SLOStates
from slo_operator.controller.templates.controller import TemplateController
from slo_operator.kube.client import Kube
from slo_operator.prometheus.datasource import Datasources


async def run_other_kinds(
    settings: Settings, kube: Kube, cache: ClusterCache, datasources: Datasources, states: SLOStates
) -> None:
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(MaintenanceReporter(settings, kube, cache, states).run())
        if settings.templates:
            tasks.create_task(TemplateController(settings, kube, cache.slos, datasources).run())
