"""A backfill holds up neither other SLOs nor any SLO's rules."""

from slo_operator.demo.sandbox import Prometheus
from tests.support.slos import DAY, HOUR, NOW, service, spec
from tests.support.stage import staged
from tests.support.waiting import wait_for

PODS = 1500
BUSY = (NOW - 60 * DAY, NOW - 60 * DAY + 2 * HOUR)


def test_twelve_weeks_over_3000_series_are_read_in_chunks_while_another_slo_goes_on(cluster):
    """The series live for two hours only: twelve weeks of their samples would take an hour to load."""
    pods = (f',instance="pod-{pod}"' for pod in range(PODS))
    history = (series for pod in pods for series in service("big", 1, 0, *BUSY, step=300, labels=pod))
    with Prometheus(history=history) as prometheus, staged(cluster, prometheus.url, "--rules", "none") as stage:
        with stage.backend.hang("offset 1h") as chunk:
            stage.apply("big", spec("big", window="12w"))
            wait_for(lambda: chunk.hits)
            stage.apply("small", {"target": 99, "metricQuery": "vector(1)", "evaluationInterval": "1s"})
            stage.reaches("small", "Compliant")
            # By now the first reconcile has used up its time for history.
            stage.after_reconciles(3)
        assert stage.reaches("big", "Evaluating", "Backfilling")["status"]["backfillProgress"] < 100
        # Prometheus needs much CPU for this, and shares it with the other tests.
        done = stage.reaches("big", "Pending", "MetricAbsent", timeout=240)
        assert done["status"]["events"]["total"] == PODS * 5 * 25
        chunks = [request.params for request in stage.backend.requests if "step" in request.params]
        assert max(float(chunk["end"]) - float(chunk["start"]) for chunk in chunks) < 16 * DAY


def test_many_new_slos_all_have_their_rules_and_show_progress_before_any_backfill_ends(cluster):
    jobs = [f"job-{number}" for number in range(30)]
    with (
        Prometheus() as prometheus,
        staged(cluster, prometheus.url, "--rules", "configmap", "--workers", "4") as stage,
        stage.backend.hang('job="job-') as backfills,
    ):
        for job in jobs:
            stage.apply(job, spec(job))
        assert {stage.reaches(job, "Evaluating")["status"]["backfillProgress"] for job in jobs} == {0}
        assert len(stage.kube.list("ConfigMap", stage.namespace)) == len(jobs)
        assert wait_for(lambda: backfills.hits) < len(jobs)
