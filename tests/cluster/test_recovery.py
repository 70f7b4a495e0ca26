"""Whatever fails, the operator comes back with no one's help."""

import signal
import time
from itertools import pairwise

import pytest

from slo_operator.api import names
from slo_operator.demo.sandbox import Prometheus
from tests.support.faulty_api_server import FaultyApiServer
from tests.support.operator import Operator
from tests.support.slos import condition, spec
from tests.support.stage import new_namespace, staged
from tests.support.stored import ledger_in
from tests.support.waiting import wait_for

DAY = {"window": "1d"}


def test_a_stopped_prometheus_is_an_error_with_growing_retries_and_then_recovers(cluster):
    with Prometheus() as prometheus, staged(cluster, prometheus.url, "--rules", "none") as stage:
        stage.apply("steady", {"target": 99, "metricQuery": "vector(0.995)", "evaluationInterval": "1s"})
        stage.reaches("steady", "Compliant")
        prometheus.stop()
        stage.backend.requests.clear()
        status = stage.reaches("steady", "Error", "BackendUnavailable")["status"]
        assert ("compliant" in status, status["currentSLI"], condition(status, "Ready")["status"]) == (
            False,
            99.5,
            "True",
        )
        wait_for(lambda: len(stage.backend.requests) >= 3)
        prometheus.start()
        stage.reaches("steady", "Compliant")
        first, second, third = [b.time - a.time for a, b in pairwise(stage.backend.requests[:4])]
        assert first < second < third
        assert third > 3


def test_a_kill_mid_reconcile_changes_no_status_and_repeats_no_event(stage):
    stage.apply("survivor", spec("failing", **DAY))
    stage.apply("whole", spec("", **DAY, indicator={"composite": {"objectives": [{"name": "survivor"}]}}))
    wait_for(lambda: all("causes" in stage.reaches(n, "Violated")["status"]["incident"] for n in ("survivor", "whole")))
    before = {name: stage.get(name)["status"] for name in ("survivor", "whole")}
    wait_for(lambda: all(stage.reasons(name)[-1] == "Violated" for name in before))
    events = [stage.reasons(name) for name in before]
    with stage.backend.hang() as hanging:
        wait_for(lambda: hanging.hits)
        stage.operator.kill()
    stage.operator.start()
    stage.after_reconciles(4)
    assert {name: stage.get(name)["status"] for name in before} == before
    assert [stage.reasons(name) for name in before] == events


def test_deleting_the_namespace_finishes(cluster, steady):
    with staged(cluster, steady.url, "--rules", "configmap") as stage:
        stage.apply("owned", spec("healthy", **DAY))
        stage.apply("retained", spec("healthy", **DAY, deletionPolicy="Retain"))
        for name in ("owned", "retained"):
            stage.reaches(name, "Compliant")
        stage.kube.delete("Namespace", stage.namespace)
        wait_for(lambda: stage.kube.get("Namespace", stage.namespace) is None, timeout=60)
        assert stage.operator.is_healthy()


def stored_ledger(stage, name):
    pages = [ledger_in(raw) for raw in stage.ledgers(name)]
    hours = {hour: page.get(hour) for page in pages for hour in page.span.split(3600)}
    return {hour: bucket for hour, bucket in hours.items() if bucket and bucket.covered} or pytest.fail("no counts")


def test_it_recovers_from_each_fault_of_the_api_server_with_its_ledger(cluster, steady, tmp_path):
    with (
        FaultyApiServer(cluster, tmp_path) as api,
        staged(cluster, steady.url, "--rules", "none", kubeconfig=api.kubeconfig) as stage,
    ):

        def follows_an_edit(target, timeout=30):
            stage.patch("steady", {"spec": {"target": target}})
            stage.reaches("steady", "Compliant", timeout=timeout)

        stage.apply("steady", spec("healthy"))
        stage.apply("vanishing", spec("healthy", **DAY, evaluationInterval="1h"))
        for name in ("steady", "vanishing"):
            stage.reaches(name, "Compliant")
        stage.settles()
        ledger = stored_ledger(stage, "steady")
        stage.backend.requests.clear()

        api.refusals += [409, 429, 409, 500]
        follows_an_edit(99.1)
        assert api.refusals == []

        api.rotate_token("second")
        follows_an_edit(99.2)

        wait_for(lambda: len(api.watches) >= 3)
        api.silence_watches()
        stage.patch("vanishing", {"spec": {"suspend": True}})
        api.expire_watches()
        stage.reaches("vanishing", "Pending", "Suspended")

        wait_for(lambda: sum(not watch.is_silent for watch in api.watches) >= 3)
        api.silence_watches()
        follows_an_edit(99.3, timeout=45)

        cluster.restart_apiserver()
        follows_an_edit(99.4)
        assert stage.get("steady")["status"]["window"]["coverage"] == 100
        # The backend still has it all, so a ledger that was lost and read again would look the same.
        assert all(float(r.params.get("start", "inf")) > time.time() - 86_400 for r in stage.backend.requests)
        assert ledger.items() <= stored_ledger(stage, "steady").items()
        assert stage.operator.is_healthy()


def test_one_replica_leads_and_a_frozen_one_writes_nothing_when_it_wakes(cluster, kube, steady):
    namespace = new_namespace(kube)
    flags = ("--rules", "none", "--leader-elect", "--lease-namespace", namespace)

    def leads(operator):
        return operator.metrics().value("slo_operator_leader") == 1

    with Operator(cluster, steady.url, namespace, *flags) as first:
        kube.apply_slo("shared", namespace, spec("healthy", **DAY))
        kube.wait_for_phase("shared", namespace, "Compliant")
        with Operator(cluster, steady.url, namespace, *flags) as second:
            assert not leads(second)
            assert second.metrics().select("slo_phase") == []

            written = first.writes()
            first.signal(signal.SIGSTOP)
            kube.patch("slo", "shared", namespace, {"spec": {"target": 99.99}})
            # The new leader adds the causes in a write of their own.
            wait_for(lambda: "causes" in kube.wait_for_phase("shared", namespace, "Violated")["status"]["incident"])
            status = kube.get("slo", "shared", namespace)["status"]
            first.signal(signal.SIGCONT)
            wait_for(lambda: "is lost" in first.output())
            assert (first.writes(), kube.get("slo", "shared", namespace)["status"]) == (written, status)
            assert first.metrics().select("slo_phase") == []

            (lease,) = kube.list("Lease", namespace)
            assert second.terminate() == 0
            assert kube.list("Lease", namespace)[0]["spec"]["holderIdentity"] != lease["spec"]["holderIdentity"]
        wait_for(lambda: leads(first) and first.metrics().value("slo_compliant") == 0)


def test_an_slo_moves_between_shards_with_its_ledger(cluster, steady):
    def shard(name):
        return ("--rules", "none", "--selector", f"shard={name}")

    with staged(cluster, steady.url, *shard("a")) as stage:
        stage.apply("mover", spec("healthy"), labels={"shard": "a"})
        stage.reaches("mover", "Compliant")
        stage.settles()
        with Operator(cluster, stage.backend.url, stage.namespace, *shard("b")) as other:
            assert other.metrics().select("slo_phase") == []
            stage.backend.requests.clear()
            stage.patch("mover", {"metadata": {"labels": {"shard": "b"}}})
            wait_for(lambda: other.metrics().value("slo_operator_reconciles_total") >= 2)
            assert other.metrics().value("slo_coverage_ratio") == 1
            assert stage.operator.metrics().select("slo_phase") == []
            assert min(float(r.params.get("start", "inf")) for r in stage.backend.requests) > time.time() - 86_400
            assert names.FINALIZER in stage.get("mover")["metadata"]["finalizers"]
