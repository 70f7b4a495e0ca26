"""Each situation that an SLO can be in, and how it gets out of it."""

import time

import pytest

from slo_operator.api import names
from slo_operator.times import format_time, parse_time
from tests.support.slos import HOUR, NOW, condition, ratio, spec
from tests.support.waiting import wait_for


def short(job, **fields):
    return spec(job, window="6h", **fields)


def query(text):
    return {"target": 99.9, "metricQuery": text, "evaluationInterval": "1s"}


def composite(**weights):
    members = [{"name": name, "weight": weight} for name, weight in weights.items()]
    return short("", target=99, indicator={"composite": {"objectives": members}})


def test_a_new_slo_passes_each_phase_with_an_event_a_log_line_and_series(stage, cluster):
    stage.apply("new", short("healthy", service='sh"op'))
    slo = stage.reaches("new", "Compliant", "TargetMet")
    status = slo["status"]
    assert (status["currentSLI"], status["target"], status["errorBudget"]["remaining"]) == (99.95, 99.9, 50)
    assert parse_time(status["validUntil"]) - parse_time(status["lastEvaluationTime"]) == pytest.approx(900, abs=5)
    assert slo["metadata"]["finalizers"] == [names.FINALIZER]
    wait_for(lambda: stage.reasons("new") == ["Pending", "Evaluating", "Compliant"])
    logged = stage.operator.logs(slo=f"{stage.namespace}/new")
    assert [record["to"] for record in logged] == ["Pending", "Evaluating", "Compliant"]

    metrics, identity = (
        stage.operator.metrics(),
        {"slo_namespace": stage.namespace, "slo": "new", "slo_service": 'sh"op'},
    )
    expected = {
        "slo_sli_ratio": 0.9995,
        "slo_error_budget_remaining_ratio": 0.5,
        "slo_compliant": 1,
        "slo_burn_rate": 0.5,
    }
    assert {name: metrics.value(name, **identity) for name in expected} == expected
    assert [sample.labels["phase"] for sample in metrics.select("slo_phase", **identity) if sample.value] == [
        "Compliant"
    ]
    row = cluster.kubectl("get", "slo", "new", "-n", stage.namespace, "--no-headers").split()
    assert row[:-2] + row[-1:] == ["new", "99.9", "99.95", "50", "0.5", "6h", "Compliant", "False"]


def test_an_slo_that_was_restored_with_the_phase_deleting_is_evaluated_again(stage, cluster):
    stage.apply("restored", short("healthy"))
    stage.reaches("restored", "Compliant")
    patch = ["--subresource=status", "--type=merge", '--patch={"status": {"phase": "Deleting"}}']
    assert "patched" in cluster.kubectl("patch", "slo", "restored", "-n", stage.namespace, *patch)
    wait_for(lambda: stage.reasons("restored") == ["Pending", "Evaluating", "Compliant", "Compliant"])
    assert stage.get("restored")["status"]["phase"] == "Compliant"


SITUATIONS = {
    "no-data": (short("no-such-job"), "Pending", "True", "Unknown", "NoData"),
    "nan": (query("vector(0) / 0"), "Pending", "True", "Unknown", "NoData"),
    "absent": (short("stopped"), "Pending", "True", "Unknown", "MetricAbsent"),
    "no-member": (composite(nobody=1), "Pending", "True", "Unknown", "MemberUnknown"),
    "suspended": (short("healthy", suspend=True), "Pending", "True", "Unknown", "Suspended"),
    "idle": (short("idle"), "Compliant", "True", "True", "NoTraffic"),
    "missed": (short("failing"), "Violated", "True", "False", "TargetMissed"),
    "failed": (query("sum(requests_total / on () requests_total)"), "Error", "True", "Unknown", "QueryFailed"),
    "range": (query("vector(2)"), "Error", "True", "Unknown", "SLIOutOfRange"),
    "ambiguous": (query("requests_total * 0"), "Error", "True", "Unknown", "AmbiguousResult"),
    "datasource": (short("healthy", datasource="other"), "Error", "False", "Unknown", "UnknownDatasource"),
    "invalid": (query("sum("), "Error", "False", "Unknown", "InvalidSpec"),
    "cycle": (composite(cycle=1), "Error", "False", "Unknown", "InvalidSpec"),
}


def test_each_situation_has_its_phase_conditions_and_reason(stage):
    for name, (manifest, *_) in SITUATIONS.items():
        stage.apply(name, manifest)
    for name, (_, phase, ready, compliant, reason) in SITUATIONS.items():
        slo = stage.reaches(name, phase, reason)
        assert (condition(slo, "Ready")["status"], condition(slo)["status"]) == (ready, compliant), name
        assert condition(slo)["reason"] == reason
        assert slo["status"].get("compliant") == {"True": True, "False": False}.get(compliant), name
        assert bool(condition(slo, "Stalled")) == (reason == "InvalidSpec"), name


def test_refused_credentials_are_told_from_an_outage_and_the_annotation_retries_at_once(stage):
    with stage.backend.answer(status=401):
        stage.apply("locked", short("healthy", evaluationInterval="1h"))
        stage.reaches("locked", "Error", "BackendUnauthorized")
    stage.annotate("locked", "reconcile", "now")
    assert stage.reaches("locked", "Compliant", timeout=8)["status"]["lastHandledReconcile"] == "now"


def test_an_unchanged_slo_is_never_written(stage):
    stage.apply("quiet", spec("healthy"))
    stage.reaches("quiet", "Compliant")
    stage.after_reconciles(2)

    def versions():
        return [item["metadata"]["resourceVersion"] for item in (stage.get("quiet"), *stage.ledgers("quiet"))]

    before, writes = versions(), stage.operator.metrics().value("slo_operator_writes_total")
    stage.after_reconciles(5)
    assert len(before) > 1
    assert (versions(), stage.operator.metrics().value("slo_operator_writes_total")) == (before, writes)


def test_a_violation_stays_open_through_an_error_and_ends_with_a_compliant_result(stage):
    stage.apply("rocky", short("failing"))
    (opened,) = stage.reaches("rocky", "Violated")["status"]["violations"]
    assert opened["lowestSLI"] == 99
    with stage.backend.answer(status=401):
        status = stage.reaches("rocky", "Error")["status"]
        assert (status["violations"], status["currentSLI"], "compliant" in status) == ([opened], 99, False)
        wait_for(lambda: stage.operator.metrics().value("slo_compliant", slo="rocky") is None)
        assert stage.operator.metrics().value("slo_violation_open", slo="rocky") == 1
    assert stage.reaches("rocky", "Violated")["status"]["violations"] == [opened]
    stage.patch("rocky", {"spec": {"target": 98}})
    (closed,) = stage.reaches("rocky", "Compliant")["status"]["violations"]
    assert closed == opened | {"end": closed["end"]}
    wait_for(lambda: stage.reasons("rocky")[2:] == ["Violated", "Error", "Violated", "Compliant", "TermsChanged"])


def test_a_suspended_slo_asks_nothing(stage):
    stage.apply("resting", short("slow", suspend=True))
    stage.apply("clock", short("healthy"))
    stage.reaches("resting", "Pending", "Suspended")
    stage.backend.requests.clear()
    stage.after_reconciles(3)
    assert stage.backend.queries('job="slow"') == []
    stage.patch("resting", {"spec": {"suspend": False}})
    stage.reaches("resting", "Compliant")


@pytest.mark.parametrize("change", ["edited", "recreated"])
def test_a_slow_answer_is_never_reported_for_a_later_spec(stage, change):
    with stage.backend.hang('job="slow"') as hanging:
        stage.apply("racing", short("slow"))
        stage.reaches("racing", "Evaluating", "FirstEvaluation")
        wait_for(lambda: hanging.hits)
        if change == "recreated":
            stage.delete("racing")
        stage.apply("racing", short("failing"))
        stage.reaches("racing", "Violated", timeout=10)
    stage.after_reconciles(2)
    assert stage.get("racing")["status"]["currentSLI"] == 99
    assert "Compliant" not in stage.reasons("racing")


def test_an_slo_that_hangs_or_is_invalid_delays_no_other(stage):
    with stage.backend.hang('job="slow"') as hanging:
        stage.apply("hanging", short("slow"))
        stage.apply("broken", short("", indicator={"ratio": {"errors": "a", "total": "ok_total + failed_total"}}))
        wait_for(lambda: hanging.hits)
        stage.apply("other", short("healthy"))
        stage.reaches("other", "Compliant", timeout=10)
        stage.after_reconciles(2)
        assert stage.get("hanging")["status"]["phase"] == "Evaluating"
    assert "expression" in condition(stage.reaches("broken", "Error", "InvalidSpec"))["message"]


def test_deletion_finishes_while_the_backend_hangs_and_respects_other_finalizers(stage):
    stage.apply(
        "leaving", spec("healthy", indicator=ratio("slow"), deletionPolicy="Delete"), finalizers=["example.com/hold"]
    )
    stage.reaches("leaving", "Compliant")
    assert stage.ledgers("leaving")
    with stage.backend.hang() as hanging:
        wait_for(lambda: hanging.hits)
        stage.kube.delete("slo", "leaving", stage.namespace)
        wait_for(lambda: stage.get("leaving")["metadata"]["finalizers"] == ["example.com/hold"], timeout=10)
    slo = stage.reaches("leaving", "Deleting", "Deleting")
    assert (condition(slo, "Ready")["status"], stage.ledgers("leaving")) == ("False", [])
    stage.patch("leaving", {"metadata": {"finalizers": None}})
    wait_for(lambda: not stage.operator.metrics().select("slo_phase", slo="leaving"))


def test_a_composite_follows_its_members(stage):
    stage.apply("both", composite(good=3, bad=1) | {"evaluationInterval": "1h"})
    stage.apply("good", short("healthy"))
    stage.reaches("both", "Pending", "MemberUnknown")
    stage.apply("bad", short("failing"))
    assert stage.reaches("both", "Compliant")["status"]["currentSLI"] == (3 * 99.95 + 99) / 4
    stage.patch("bad", {"spec": {"window": "7h"}})
    assert "another window" in condition(stage.reaches("both", "Error", "InvalidSpec"))["message"]
    stage.delete("bad")
    stage.reaches("both", "Pending", "MemberUnknown")


def test_maintenance_applies_to_the_slos_it_selects_until_it_is_deleted(stage):
    stage.apply("serviced", short("failing", evaluationInterval="1h"), labels={"team": "a"})
    stage.apply("bystander", short("failing", evaluationInterval="1h"))
    stage.reaches("serviced", "Violated")
    span = {"start": format_time(NOW - 10 * HOUR), "end": format_time(time.time() + HOUR)}
    window = {"apiVersion": names.API_VERSION, "kind": "MaintenanceWindow", "metadata": {"name": "move"}}
    stage.kube.apply(window | {"spec": {"selector": {"matchLabels": {"team": "a"}}, **span}}, stage.namespace)
    assert stage.reaches("serviced", "Compliant", "NoTraffic")["status"]["excluded"]["windows"] == ["move"]
    stage.reaches("bystander", "Violated")
    stage.kube.delete("MaintenanceWindow", "move", stage.namespace)
    assert stage.reaches("serviced", "Violated")["status"]["errorBudget"]["remaining"] == -900

    typo = stage.kube.apply(window | {"spec": {"selector": {}, **span, "timeZone": "Mars"}}, stage.namespace)
    assert "spec.timeZone" in wait_for(lambda: stage.kube.events(typo))[0]["message"]


@pytest.mark.parametrize("name", ["short", "a-long-name-" * 20 + "end"], ids=["short", "long"])
def test_a_restart_finds_the_terms_and_the_pages_and_notes_an_edit_that_it_missed(stage, name):
    stage.apply(name, short("healthy"))
    stage.reaches(name, "Compliant")

    def pages():
        return [page for page in stage.kube.list(names.LEDGER.name, stage.namespace) if page["spec"]["slo"] == name]

    wait_for(lambda: len({page["spec"]["key"] for page in pages()}) == 2)
    stage.operator.kill()
    stage.patch(name, {"spec": {"window": "5h", "deletionPolicy": "Delete"}})
    stage.operator.start()
    wait_for(lambda: "TermsChanged" in stage.reasons(name))
    assert "LedgerDamaged" not in stage.reasons(name)
    wait_for(lambda: all(page["metadata"].get("ownerReferences") for page in pages()))
