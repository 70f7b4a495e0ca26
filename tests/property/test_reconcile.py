"""The reconcile under random answers, faults, edits and restarts. The fakes are here to inject those."""

import asyncio
import copy
import itertools
import random

import pytest

from slo_operator.api import names
from slo_operator.backend import Series
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.leadership import Leadership
from slo_operator.controller.metrics import OperatorMetrics
from slo_operator.controller.reconcile import AT_ONCE
from slo_operator.kube.objects import Conflict, Key, NotFound, Unreachable
from slo_operator.problems import BackendUnauthorized, BackendUnavailable, QueryFailed
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.datasource import Datasources
from slo_operator.settings import Settings
from slo_operator.workqueue import Requeue, Retry
from tests.support.memory_cluster import MemoryCluster
from tests.support.slos import condition

KEY = Key("shop", "checkout")
SLIS = (0.5, 0.99, 0.995, 1.0)
REASONS = {
    "Pending": "Validating Suspended NoData",
    "Evaluating": "FirstEvaluation",
    "Compliant": "TargetMet",
    "Violated": "TargetMissed",
    "Error": "BackendUnavailable BackendUnauthorized QueryFailed SLIOutOfRange AmbiguousResult "
    "UnknownDatasource InvalidSpec",
    "Deleting": "Deleting",
}


class Killed(BaseException):
    pass


class World:
    """One SLO's API server and backend. Anything may happen between any two requests."""

    def __init__(self, seed):
        self.rng, self.numbers = random.Random(seed), itertools.count(1)
        self.slo, self.undelivered, self.events, self.phases = None, [], [], []
        self.writes, self.is_calm, self.ledgers = 0, False, MemoryCluster()
        self.create_slo()
        self.restart()

    def restart(self):
        self.cache, self.undelivered = ClusterCache(""), []
        configs = {"default": DatasourceConfig(url="http://127.0.0.1:9")}
        datasources = Datasources(configs)
        datasources.by_name["default"].instant = self.instant
        self.leadership = Leadership(Settings(configs, rules="none"), self, self.cache, datasources, OperatorMetrics())
        self.cache.listener = self.leadership
        if self.slo:
            self.cache.slos.on_event(None, copy.deepcopy(self.slo))

    def random_spec(self):
        sli = self.rng.choice(SLIS)
        spec = {"target": self.rng.choice([99, 99.5]), "metricQuery": f"vector({sli})"}
        return spec | self.rng.choice([{}] * 6 + [{"suspend": True}, {"metricQuery": "sum("}, {"datasource": "none"}])

    def create_slo(self):
        metadata = {"namespace": KEY.namespace, "name": KEY.name, "uid": str(next(self.numbers)), "generation": 1}
        self.slo = {"metadata": metadata, "spec": self.random_spec(), "status": {"observedGeneration": -1}}
        self.changed()

    def changed(self):
        metadata = self.slo["metadata"]
        metadata["resourceVersion"] = str(next(self.numbers))
        is_gone = "deletionTimestamp" in metadata and not metadata.get("finalizers")
        self.undelivered.append(("DELETED" if is_gone else "MODIFIED", snapshot := copy.deepcopy(self.slo)))
        self.slo = None if is_gone else self.slo
        return copy.deepcopy(snapshot)

    def meddle(self):
        roll = 1 if self.is_calm else self.rng.random()
        if self.slo is None and roll < 0.5:
            self.create_slo()
        elif self.slo and roll < 0.1:
            self.slo["metadata"]["generation"] += 1
            if roll < 0.015:
                self.slo["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
            else:
                self.slo["spec"] = self.random_spec()
            self.changed()
        while self.undelivered and (self.is_calm or self.rng.random() < 0.7):
            self.cache.slos.on_event(*self.undelivered.pop(0))

    async def maybe_fail(self, *failures):
        self.meddle()
        await asyncio.sleep(0)
        if not self.is_calm and self.rng.random() < 0.15:
            raise self.rng.choice([Killed, *failures])("injected")

    async def instant(self, query, at, fresh=False):
        await self.maybe_fail(BackendUnavailable, BackendUnauthorized, QueryFailed)
        true = [Series({}, [(at, float(query.strip("vector()")))])]
        odd = [[], true * 2, [Series({}, [(at, 2)])], [Series({}, [(at, float("nan"))])]]
        return true if self.is_calm or self.rng.random() < 0.8 else self.rng.choice(odd)

    async def pages(self, kind, namespace, selector, *, metadata_only, name):
        await self.maybe_fail(Unreachable)
        yield {"metadata": {"resourceVersion": "0"}, "items": [copy.deepcopy(self.slo)] if self.slo else []}

    async def write(self, metadata, change):
        await self.maybe_fail(Unreachable)
        if self.slo is None:
            raise NotFound
        if metadata["resourceVersion"] != self.slo["metadata"]["resourceVersion"]:
            raise Conflict
        change()
        self.writes += 1
        written = self.changed()
        await self.maybe_fail(Unreachable)
        return written

    async def get(self, kind, key):
        await self.maybe_fail(Unreachable)
        return await self.ledgers.get(kind, key)

    async def merge(self, kind, key, patch):
        if kind is names.LEDGER:
            return await self.ledgers.merge(kind, key, patch)
        return await self.write(patch["metadata"], lambda: self.slo["metadata"].update(patch["metadata"]))

    async def replace(self, kind, key, body, subresource):
        return await self.write(body["metadata"], lambda: self.take_status(body["status"]))

    async def create(self, kind, namespace, event):
        await self.maybe_fail(Unreachable)
        if kind is names.LEDGER:
            return await self.ledgers.create(kind, namespace, event)
        if event["reason"] != "TermsChanged":
            self.events.append((event["involvedObject"]["uid"], event["reason"]))
        return event

    def take_status(self, status):
        check_status(self.slo, self.slo["status"], status)
        if status["phase"] != self.slo["status"].get("phase"):
            self.phases.append((self.slo["metadata"]["uid"], status["phase"]))
        self.slo["status"] = status

    async def reconcile(self):
        self.meddle()
        try:
            return await self.leadership.work(KEY)
        except Killed:
            self.restart()


def check_status(slo, before, status):
    spec, phase = slo["spec"], status["phase"]
    assert status["observedGeneration"] == slo["metadata"]["generation"]
    assert names.FINALIZER in slo["metadata"]["finalizers"]
    assert status.get("compliant") == {"Compliant": True, "Violated": False}.get(phase)
    assert condition(status)["status"] == {"Compliant": "True", "Violated": "False"}.get(phase, "Unknown")
    assert bool(condition(status, "Stalled")) == (condition(status)["reason"] == "InvalidSpec")
    if "currentSLI" in status:
        assert f"vector({status['currentSLI'] / 100})" == spec["metricQuery"]
    if "compliant" in status:
        assert status["compliant"] == (status["currentSLI"] >= spec["target"])

    assert condition(status)["reason"] in REASONS[phase].split()
    violations, was_open = status.get("violations", []), any("end" not in v for v in before.get("violations", []))
    assert len(violations) <= 10
    assert all("end" in violation for violation in violations[1:])
    assert any("end" not in v for v in violations) == (phase == "Violated" or (was_open and phase != "Compliant"))


@pytest.mark.parametrize("seed", range(40))
async def test_the_invariants_hold_and_calm_brings_the_true_status(seed):
    world = World(seed)
    for _ in range(120):
        await world.reconcile()

    announced = iter(world.phases)
    assert all(event in announced for event in world.events), "an Event without its own change of phase"
    assert {"Compliant", "Violated", "Error"} & {phase for _, phase in world.phases}

    world.is_calm = True
    while await world.reconcile() == AT_ONCE:
        pass
    writes = world.writes
    result = await world.reconcile()
    assert world.writes == writes
    if world.slo is None:
        assert (result, world.leadership.states.by_key) == (None, {})
        return
    assert "deletionTimestamp" not in world.slo["metadata"]
    spec = world.slo["spec"]
    if spec.get("suspend") or spec["metricQuery"] == "sum(":
        expected = "Suspended" if spec.get("suspend") else "InvalidSpec", type(None)
    elif "datasource" in spec:
        expected = "UnknownDatasource", Retry
    else:
        expected = "TargetMet" if 100 * float(spec["metricQuery"][7:-1]) >= spec["target"] else "TargetMissed", Requeue
    assert (condition(world.slo)["reason"], type(result)) == expected
