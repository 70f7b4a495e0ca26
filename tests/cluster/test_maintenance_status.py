"""What a MaintenanceWindow says of itself."""

from datetime import UTC, datetime

from slo_operator.api import names
from slo_operator.times import format_time
from tests.support.chart import render
from tests.support.operator import Operator
from tests.support.slos import HOUR, NOW, condition, spec
from tests.support.stored import ledger_in
from tests.support.waiting import wait_for

KIND = names.MAINTENANCE_WINDOW.name


def apply_window(kube, namespace, name, start=NOW - 2 * HOUR, **fields):
    window = {"selector": {}, "start": format_time(start), "end": format_time(start + HOUR), **fields}
    kube.apply({"apiVersion": names.API_VERSION, "kind": KIND, "metadata": {"name": name}, "spec": window}, namespace)


def says(kube, namespace, name, selected, **truths):
    def reached():
        status = kube.get(KIND, name, namespace).get("status", {})
        assert status.get("selected") == selected, status
        assert {kind: (condition(status, kind) or {}).get("status") for kind in truths} == truths, status
        return status

    return wait_for(reached)


def test_a_window_says_what_it_selects_and_whether_it_came_too_late(stage):
    here = stage.kube, stage.namespace
    # The steady history begins 31 days ago, so the week of 20 days ago is closed on any day.
    late = NOW - 20 * 24 * HOUR
    apply_window(*here, "early", late + HOUR)
    apply_window(*here, "typo", selector={"matchLabels": {"team": "pay"}})
    apply_window(*here, "invalid", timeZone="Mars")
    says(*here, "typo", 0, Ready="True", SelectsSLOs="False")
    assert "spec.timeZone" in condition(says(*here, "invalid", 0, Ready="False"), "Ready")["message"]

    stage.apply("shop", spec("healthy", window="week"), labels={"team": "pay"})
    says(*here, "typo", 1, SelectsSLOs="True")
    stage.reaches("shop", "Compliant")
    week = f"{datetime.fromtimestamp(late, UTC):%G-W%V}"

    def has_closed():
        return any(span.start <= late < span.end for page in stage.ledgers("shop") for span in ledger_in(page).periods)

    wait_for(has_closed, interval=0.5)
    apply_window(*here, "late", late)
    message = condition(says(*here, "late", 1, InClosedPeriod="True"), "InClosedPeriod")["message"]
    assert f'slo-operator.dev/amend="{week}: <reason>"' in message
    says(*here, "early", 1, InClosedPeriod="False")
    stage.annotate("shop", "amend", f"{week}: agreed")
    says(*here, "late", 1, InClosedPeriod="False")
    stage.delete("shop")
    says(*here, "late", 0, InClosedPeriod="False")


def test_shards_add_up_and_one_without_the_right_to_write_a_status_works_on(cluster, kube, steady, namespace):
    for manifest in render({"namespaces": [namespace], "rbac": {"aggregate": False}}, namespace=namespace):
        if manifest["kind"] == "Role":
            manifest["rules"] = [r for r in manifest["rules"] if r["resources"] != ["maintenancewindows/status"]]
        if manifest["kind"] in ("Role", "RoleBinding", "ServiceAccount"):
            kube.apply(manifest)
    for name in ("a1", "a2", "b1", "c1"):
        kube.apply_slo(name, namespace, spec("slow", window="1d"), labels={"shard": name[0]})
    apply_window(kube, namespace, "all")

    def shard(name, **options):
        flags = "--rules", "none", "--selector", f"shard={name}"
        return Operator(cluster, steady.url, namespace, *flags, wait=False, **options)

    with (
        shard("a") as a,
        shard("b") as b,
        shard("c", kubeconfig=cluster.kubeconfig_for(namespace, "slo-operator")) as c,
    ):
        says(kube, namespace, "all", 3, InClosedPeriod="False")
        assert kube.wait_for_phase("c1", namespace, "Compliant")["status"]["excluded"]
        wait_for(lambda: "get no status" in c.output())
        version = kube.get(KIND, "all", namespace)["metadata"]["resourceVersion"]
        for operator in (a, b):
            goal = operator.metrics().value("slo_operator_reconciles_total") + 3
            wait_for(lambda o=operator, goal=goal: o.metrics().value("slo_operator_reconciles_total") >= goal)
        assert kube.get(KIND, "all", namespace)["metadata"]["resourceVersion"] == version
        assert c.output().count("get no status") == 1
