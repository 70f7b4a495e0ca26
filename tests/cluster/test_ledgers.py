"""History that only the ledger has survives edits, deletions, restores and restarts."""

import random
import time

import pytest

from slo_operator.api import names
from slo_operator.budget import Tally
from slo_operator.counting.bucket import Bucket
from slo_operator.demo.sandbox import Prometheus
from slo_operator.kube.client import connect
from slo_operator.kube.objects import Key
from slo_operator.ledger.kubernetes import KubernetesStore, page_in
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.pages import encode_pages
from slo_operator.ledger.store import StoredLedgers, save_hours
from slo_operator.times import Span, parse_time
from tests.support.slos import DAY, HOUR, NOW, condition, ratio, spec, status_of
from tests.support.stage import staged, steady_history
from tests.support.stored import ledger_in
from tests.support.waiting import wait_for

NAMES = ("kept", "typo", "retained", "restored", "damaged", "newer", "continued", "continued-late", "repaired")
NAMES += ("recounted",)


def last_days(history, days):
    for series, times, values in history:
        first = next(index for index, moment in enumerate(times) if moment >= NOW - days * DAY)
        yield series, times[first:], values[first:]


@pytest.fixture(scope="module")
def forgetful():
    with Prometheus(history=last_days(steady_history(), 15)) as prometheus:
        yield prometheus


@pytest.fixture(scope="module")
def stage(cluster, steady, forgetful):
    """SLOs whose 30 days were read from a Prometheus that has since been swapped for one with 15."""
    with staged(cluster, steady.url, "--rules", "none") as stage:
        for name in NAMES:
            policy = {"deletionPolicy": "Delete"} if name in ("retained", "restored") else {}
            stage.apply(name, spec("healthy", evaluationInterval="1h", **policy))
        for name in NAMES:
            assert coverage(stage.reaches(name, "Compliant")) == 100
        stage.settles()
        stage.operator.kill()
        stage.backend.lead_to(forgetful.url)
        stage.backend.requests.clear()
        stage.operator.start()
        wait_for(lambda: stage.reconciles() >= len(NAMES))
        yield stage


def coverage(slo):
    return slo["status"]["window"]["coverage"]


def evaluated_again(stage, name):
    token = str(time.time())
    stage.annotate(name, "reconcile", token)
    wait_for(lambda: stage.get(name)["status"].get("lastHandledReconcile") == token)
    return stage.reaches(name, "Compliant")


def test_a_restart_keeps_what_the_backend_has_lost_and_reads_less_than_a_day(stage):
    asked = [float(request.params.get("start") or request.params["time"]) for request in stage.backend.requests]
    assert min(asked) > time.time() - DAY
    slo = evaluated_again(stage, "kept")
    assert (coverage(slo), slo["status"]["errorBudget"]["remaining"]) == (100, 50)
    assert stage.reasons("kept") == ["Pending", "Evaluating", "Compliant"]


async def test_the_figures_equal_a_fresh_evaluation_of_the_whole_history(stage, steady):
    status = evaluated_again(stage, "kept")["status"]
    fresh = await status_of(steady.url, spec("healthy"), int(parse_time(status["lastEvaluationTime"])))
    assert all(status[field] == fresh[field] for field in ("events", "errorBudget", "window", "burnRate"))


def test_without_a_ledger_half_the_window_is_unknown(stage):
    stage.apply("newcomer", spec("healthy"))
    assert coverage(stage.reaches("newcomer", "Compliant")) == pytest.approx(50, abs=0.5)


def test_edits_to_what_is_not_counted_and_a_recount_keep_the_history(stage):
    stage.patch(
        "kept", {"spec": {"window": "1h", "target": 99, "service": "new", "alerting": {"labels": {"team": "b"}}}}
    )
    stage.reaches("kept", "Compliant")
    stage.patch("kept", {"spec": {"window": "30d"}})
    stage.backend.requests.clear()
    stage.annotate("kept", "recount", "1")
    wait_for(lambda: stage.get("kept")["status"].get("lastHandledRecount") == "1")
    assert (
        min(float(request.params.get("start") or request.params["time"]) for request in stage.backend.requests)
        < NOW - 29 * DAY
    )
    assert coverage(stage.reaches("kept", "Compliant")) == 100


def test_typos_that_are_undone_lose_nothing(stage):
    for typo in range(7):
        stage.patch("typo", {"spec": {"indicator": ratio(f"helthy{typo}")}})
        stage.reaches("typo", "Pending", "NoData")
    stage.patch(
        "typo",
        {
            "spec": {
                "indicator": {
                    "ratio": {
                        "errors": "requests_total{code='500', job='healthy'}",
                        "total": '{__name__="requests_total",job="healthy"}',
                    }
                }
            }
        },
    )
    assert coverage(stage.reaches("typo", "Compliant")) == 100


@pytest.mark.parametrize("name", ["continued", "continued-late"])
def test_a_changed_indicator_can_continue_from_the_one_in_use_before_it(stage, name):
    for job, phase in (("failing", "Violated"), ("healthy", "Compliant")):
        stage.patch(name, {"spec": {"indicator": ratio(job)}})
        stage.reaches(name, phase)
    steps = [
        lambda: stage.annotate(name, "history", "continue"),
        lambda: stage.patch(name, {"spec": {"indicator": ratio("slow")}}),
    ]
    for step in steps[:: -1 if name.endswith("late") else 1]:
        step()
        slo = evaluated_again(stage, name)
    assert (coverage(slo), slo["status"]["errorBudget"]["remaining"]) == (pytest.approx(100, abs=0.2), 50)


def test_a_retained_ledger_outlives_a_foreground_deletion(stage):
    stage.patch("retained", {"spec": {"deletionPolicy": "Retain"}})
    stage.reaches("retained", "Compliant")
    stage.delete("retained", propagation="Foreground")
    uid = stage.apply("retained", spec("healthy", deletionPolicy="Delete"))["metadata"]["uid"]
    assert coverage(stage.reaches("retained", "Compliant")) == 100
    assert {ledger["metadata"]["ownerReferences"][0]["uid"] for ledger in stage.ledgers("retained")} == {uid}


@pytest.mark.parametrize("ledgers_first", [True, False])
def test_a_backup_restores_the_history_in_either_order(stage, ledgers_first):
    backup = [
        ledger | {"metadata": {field: ledger["metadata"][field] for field in ("name", "labels")}}
        for ledger in stage.ledgers("restored")
    ]
    stage.apply("restored", spec("healthy", deletionPolicy="Delete"))
    wait_for(lambda: all(ledger["metadata"].get("ownerReferences") for ledger in stage.ledgers("restored")))
    stage.delete("restored")
    assert stage.ledgers("restored") == []
    if not ledgers_first:
        stage.apply("restored", spec("healthy"))
        assert coverage(stage.reaches("restored", "Compliant")) < 51
    for ledger in backup:
        stage.kube.apply(ledger, stage.namespace)
    stage.apply("restored", spec("healthy"))
    stage.reaches("restored", "Compliant")
    wait_for(lambda: coverage(stage.get("restored")) == 100)


def stored_counts(stage, name):
    """Of the hours that the backend has lost."""
    pages, lost = [ledger_in(raw) for raw in stage.ledgers(name)], Span(NOW - 29 * DAY, NOW - 16 * DAY)
    return [tuple(bucket.tally) for hour in lost.split(HOUR) for page in pages if (bucket := page.get(hour))]


def test_a_deleted_ledger_is_written_again_from_memory(stage):
    for ledger in stage.ledgers("repaired"):
        stage.kube.delete(names.LEDGER.name, ledger["metadata"]["name"], stage.namespace)
    wait_for(lambda: stored_counts(stage, "repaired") == [(60, 120_000)] * 13 * 24)


def test_a_recount_takes_the_backends_counts_even_of_fewer_samples_and_keeps_the_hours_that_it_has_lost(stage):
    hour = Span(NOW - 5 * DAY, NOW - 5 * DAY + HOUR)
    (raw,) = (raw for raw in stage.ledgers("recounted") if ledger_in(raw).get(hour))
    page = ledger_in(raw)
    page.record(hour, page.get(hour)._replace(tally=Tally(50_060, 170_000), samples=1000))
    ((_, payload),) = encode_pages(page, page_in(raw).span)
    stage.patch(raw["metadata"]["name"], {"spec": {"payload": payload}}, names.LEDGER.name)
    stage.reaches("recounted", "Violated")

    stage.annotate("recounted", "recount", "1")
    status = stage.reaches("recounted", "Compliant")["status"]
    assert (status["lastHandledRecount"], status["errorBudget"]["remaining"]) == ("1", 50)
    wait_for(lambda: ledger_in(stage.get(raw["metadata"]["name"], names.LEDGER.name)).get(hour).tally == (60, 120_000))
    assert stored_counts(stage, "recounted") == [(60, 120_000)] * 13 * 24


def test_a_damaged_ledger_is_reported_and_rebuilt_and_a_newer_one_is_left_alone(stage):
    stage.operator.terminate()
    for ledger in stage.ledgers("damaged"):
        stage.patch(
            ledger["metadata"]["name"], {"spec": {"payload": ledger["spec"]["payload"][:-40]}}, names.LEDGER.name
        )
    newer = [
        stage.patch(ledger["metadata"]["name"], {"spec": {"format": 3}}, names.LEDGER.name)
        for ledger in stage.ledgers("newer")
    ]
    cut_off = {ledger["spec"]["payload"] for ledger in stage.ledgers("damaged")}
    stage.operator.start()

    assert coverage(evaluated_again(stage, "damaged")) == pytest.approx(50, abs=0.5)
    assert "LedgerDamaged" in stage.reasons("damaged")
    assert not cut_off & {ledger["spec"]["payload"] for ledger in stage.ledgers("damaged")}
    assert condition(evaluated_again(stage, "newer"), "LedgerHealthy")["reason"] == "NewerFormat"
    assert stage.ledgers("newer") == newer


async def test_a_hundred_groups_over_ninety_days_are_stored_and_read_back_whole(cluster, namespace, kube, monkeypatch):
    rng, ledger, hours = random.Random(1), Ledger(), Span(NOW - 90 * DAY, NOW)

    def count(hour):
        groups = {(f"/api/route/{n}",): Tally(rng.randrange(900), rng.randrange(10**5, 10**7)) for n in range(100)}
        ledger.put(hour, Bucket(Tally(*map(sum, zip(*groups.values(), strict=True))), HOUR, True, groups))

    monkeypatch.setenv("KUBECONFIG", str(cluster.kubeconfig))
    async with connect() as client:
        store, slo, key = KubernetesStore(client), Key(namespace, "x" * 253), "0123456789ab"
        for part in (Span(hours.start, NOW - 20 * DAY), Span(NOW - 20 * DAY, NOW)):
            for hour in part.split(HOUR):
                count(hour)
            await save_hours(store, slo, key, ledger, [part], await store.list(*slo))
        read = (await StoredLedgers.read(store, await store.list(*slo))).of(key)
    assert all(read.get(hour) == ledger.get(hour) for hour in hours.split(HOUR))
    pages = kube.list(names.LEDGER.name, namespace)
    assert len(pages) > 2
    assert max(len(str(page)) for page in pages) < 256 * 1024
