"""What is undone before an SLO may go. It is idempotent, and never waits on the backend."""

from __future__ import annotations

import logging
import time

from slo_operator.controller.evaluation_step import EvaluationStep
from slo_operator.controller.faults import ChildConflict
from slo_operator.controller.tracked import Tracked
from slo_operator.kube.errors import KubeError

log = logging.getLogger(__name__)


async def settle_ledger(evaluation: EvaluationStep, slo: Tracked, *, orphan: bool) -> None:
    page_store = evaluation.page_store_of(slo)
    if page_store.retain:
        await page_store.set_owners(None)
        try:
            for sync in evaluation.syncs_of(slo):
                await sync.flush(page_store, time.time())
        except (KubeError, ChildConflict) as error:
            # The next SLO of this name reads these few hours from the backend.
            log.warning("%s: the ledger's newest hours were not saved: %s", slo.key, error, extra={"slo": slo.key})
    elif not orphan:
        for page in page_store.pages():
            if slo.uid in page.owners:
                await page_store.delete(page)
