"""What a team does to an SLO by default, on a real API server, and what is left of its record."""

import base64
import csv
import json
import zlib
from dataclasses import replace

import pytest
import yaml

from slo_operator.api import names
from slo_operator.api.crd_files import read_crds
from slo_operator.demo.sandbox import ControlPlane, Prometheus
from slo_operator.kube.objects import Conflict, Key
from slo_operator.kube.slos import deletes_ledger
from slo_operator.ledger.archive import ArchiveStore, open_archive
from slo_operator.ledger.kubernetes import KubernetesStore
from slo_operator.ledger.store import Page, expired_pages
from slo_operator.times import Span, format_time
from tests.compat.released import stored_objects
from tests.support.faulty_backend import FaultyBackend
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.seaweed import Seaweed
from tests.support.slos import DAY, HOUR, condition, counter, ratio, service, spec
from tests.support.stage import new_namespace
from tests.support.stored import at, ledger_in
from tests.support.timelapse import ClusterTimelapse
from tests.support.waiting import wait_for

START, DECEMBER, NOW = at("2025-10-31T23:00"), at("2025-12-01"), at("2025-12-11T00:10")
MIGRATION, OUTAGE = Span(at("2025-11-12T10:10"), at("2025-11-12T10:40")), Span(at("2025-12-05"), at("2025-12-05T10:00"))
LATE = Span(at("2025-11-25T03:00"), at("2025-11-25T04:00"))
SLA = {"target": 99.9, "window": "month", "indicator": ratio("shop")}
FREEZE = {"freeze": {"below": 0, "selector": {"matchLabels": {"app": "shop"}}}}
PLANNED = {"selector": {}, "start": format_time(MIGRATION.start), "end": format_time(MIGRATION.end)}


def latency(threshold):
    return SLA | {"target": 90, "indicator": {"latency": {"histogram": "took_seconds", "threshold": threshold}}}


def history(*, has_late=True, since=START):
    def failing(each):
        return lambda time: next((n for span, n in each.items() if span.start < time <= span.end), 0)

    end = NOW + DAY
    # A month has 4,320,000 good events. Of shop's errors, 6,000 are in the migration and 4,800 in the rest of November.
    every = [
        *service("shop", 100, failing({MIGRATION: 200, LATE: 80, OUTAGE: 100}), START, end, step=600),
        counter("took_seconds_count", 100, START, end, step=600),
        counter('took_seconds_bucket{le="1"}', 99, START, end, step=600),
        counter('took_seconds_bucket{le="0.5"}', 95, START, end, step=600),
        *service("late", 100, 0, START, LATE.start - 3600, step=600),
        *service("late", 100, 0, LATE.end + 3600, end, step=600, labels=',pod="c"'),
        *service("sliver", 100, 0, DECEMBER, DECEMBER + HOUR, step=600),
        *service("sliver", 100, 0, NOW - HOUR, end, step=600, labels=',pod="b"'),
    ]
    if has_late:
        every += service("late", 10, 100, LATE.start, LATE.end, step=600, labels=',pod="b"')
    cut = ((name, [pair for pair in zip(*samples, strict=True) if pair[0] >= since]) for name, *samples in every)
    return [(name, *zip(*pairs, strict=True)) for name, pairs in cut if pairs]


@pytest.fixture(scope="module")
def whole():
    with Prometheus(history=history()) as prometheus:
        yield prometheus


@pytest.fixture
def operator(monkeypatch, cluster, namespace, whole):
    with ClusterTimelapse(monkeypatch, cluster, namespace, whole.url, NOW) as running:
        yield running


def amend(operator, name, spec, **metadata):
    operator.apply("migration", PLANNED, names.MAINTENANCE_WINDOW)
    operator.apply(name, spec, annotations={names.AMEND_ANNOTATION: "2025-11: Agreed"}, **metadata)


def test_deleting_an_slo_and_applying_a_lower_target_rewrites_no_closed_month_and_leaves_a_trace(operator):
    operator.apply("sla", SLA, labels={"team": "a"})
    amend(operator, "sla", SLA, labels={"team": "a"})
    november = operator.report("2025-11")["sla"]
    assert (november["attainment"], november["status"]["events"]["bad"], len(november["amendments"])) == (
        "Missed",
        4800,
        1,
    )

    operator.now += 60
    operator.delete("sla")
    assert operator.report("2025-11", "-l", "team=a")["sla"] == november
    by_team = json.loads(operator.run("report", "--period", "2025-12", "--by", "team", "-o", "json").stdout)["summary"]
    assert [(row["value"], row["missed"]) for row in by_team] == [("a", 1)]
    assert operator.report("2026-01") == {}

    operator.now += 60
    operator.apply("sla", SLA | {"target": 90}, labels={"team": "a"})
    assert operator.report("2025-11")["sla"] == november
    changes = [(one["field"], one["from"], one["to"]) for one in operator.report("2025-12")["sla"]["changes"]]
    assert changes == [("deleted", False, True), ("deleted", True, False), ("target", 99.9, 90)]


def test_a_lower_target_that_lifts_a_freeze_is_said_and_the_month_stays_missed_under_the_old_one(operator):
    operator.apply("sla", SLA | {"target": 99, "policy": FREEZE})
    assert operator.status("sla")["policy"] == {"frozen": True}
    operator.now += 60
    operator.apply("sla", SLA | {"target": 95, "policy": FREEZE})
    assert operator.events("sla", "TermsChanged") == ["The target changed from 99% to 95%. That lifts the freeze."]

    december = operator.report("2025-12")["sla"]
    assert (december["attainment"], december["attainmentBefore"]) == ("Met so far", "Missed")
    assert december["changes"] == [{"time": format_time(NOW + 60), "field": "target", "from": 99, "to": 95}]
    for output in ("markdown", "html", "csv"):
        text = operator.run("report", "--period", "2025-12", "-o", output).stdout
        assert "but Missed under earlier terms" in text
        assert "target changed from 99% to 95%" in text
        assert "badge good" not in text

    quarter, november = (operator.report(period)["sla"]["status"] for period in ("2025-Q4", "2025-11"))
    budgets = [one["events"]["bad"] / (100 - one["errorBudget"]["remaining"]) for one in (november, december["status"])]
    assert november["target"] == 99
    assert quarter["errorBudget"]["remaining"] == pytest.approx(100 - quarter["events"]["bad"] / sum(budgets), abs=0.05)


def test_a_quarter_is_the_sum_of_its_months_across_a_new_threshold_and_an_amendment_reaches_the_old_one(operator):
    operator.apply("speed", latency("1s"))
    operator.now += 60
    operator.apply("speed", latency("500ms"))
    amend(operator, "speed", latency("500ms"))
    bad = {
        period: operator.report(period)["speed"]["status"]["events"]["bad"]
        for period in ("2025-10", "2025-11", "2025-12", "2025-Q4")
    }
    # The half hour of maintenance is cut out to the minute, with the threshold of its time.
    assert (bad["2025-11"], bad["2025-12"]) == (43_200 - 30, 5 * (NOW - DECEMBER) // 60)
    assert bad["2025-Q4"] == bad["2025-10"] + bad["2025-11"] + bad["2025-12"]
    assert [change["field"] for change in operator.report("2025-12")["speed"]["changes"]] == ["indicator"]


def test_late_data_for_a_closed_month_is_an_amendment_with_the_figure_before(monkeypatch, cluster, namespace, whole):
    with (
        Prometheus(history=history(has_late=False, since=at("2025-11-20"))) as early,
        FaultyBackend(early.url) as backend,
        ClusterTimelapse(monkeypatch, cluster, namespace, backend.url, DECEMBER + HOUR) as operator,
    ):
        operator.apply("sla", SLA | {"indicator": ratio("late"), "window": "7d"})
        assert operator.report("2025-11")["sla"]["status"]["events"]["bad"] == 0
        backend.lead_to(whole.url)
        operator.reconcile(DECEMBER + 2 * HOUR)
        operator.restart()
        operator.reconcile(DECEMBER + 3 * HOUR)
        november = operator.report("2025-11")["sla"]
        (amendment,) = november["amendments"]
        assert (november["attainment"], november["status"]["events"]["bad"]) == ("Missed", 7000)
        assert (amendment["reason"], amendment["before"]["events"]["bad"]) == ("Late data", 0)
        assert len(operator.events("sla", "PeriodAmended")) == 1


def test_the_gate_cannot_tell_from_a_sliver_of_data_which_lifts_no_freeze_either(operator):
    sliver = SLA | {"indicator": ratio("sliver"), "policy": FREEZE}
    operator.apply("sla", sliver | {"indicator": ratio("shop")})
    operator.apply("sla", sliver)
    assert (operator.status("sla")["phase"], operator.status("sla")["policy"]) == ("Compliant", {"frozen": True})
    assert [operator.run("gate", "sla", *flags).exit_code for flags in ((), ("--min-coverage", "0"))] == [3, 0]


@pytest.mark.parametrize(("column", "count"), [("bad", -1), ("total", 1e308)])
def test_a_page_with_counts_that_cannot_be_true_is_damaged(operator, column, count):
    operator.apply("sla", SLA | {"window": "7d"})
    before = operator.status("sla")
    page = max(operator.pages("sla"), key=lambda page: page["spec"]["start"])
    document = json.loads(zlib.decompress(base64.b64decode(page["spec"]["payload"])))
    document[column][-30] = count
    payload = base64.b64encode(zlib.compress(json.dumps(document).encode())).decode()
    operator.kube.patch(names.LEDGER.name, page["metadata"]["name"], operator.namespace, {"spec": {"payload": payload}})
    assert "is damaged" in operator.report("2025-12")["sla"]["notes"][0]

    operator.restart()
    operator.reconcile()
    assert len(operator.events("sla", "LedgerDamaged")) == 1
    assert (operator.status("sla")["phase"], operator.status("sla")["events"]) == ("Violated", before["events"])
    assert operator.report("2025-12")["sla"]["attainment"] == "Missed"


def test_other_matchers_on_the_datasource_begin_another_ledger(operator):
    every = {"ratio": {"errors": 'requests_total{code="500"}', "total": "requests_total"}}
    for job, bad in [("shop", 60_000), ("sliver", 0), ("shop", 60_000)]:
        operator.settings["datasource"] = {"matchers": {"job": job}}
        operator.now += 60
        operator.restart()
        operator.apply("sla", SLA | {"indicator": every, "window": "10d"})
        assert (
            operator.status("sla")["events"]["bad"]
            == operator.report("2025-12")["sla"]["status"]["events"]["bad"]
            == bad
        )
    assert len(operator.status("sla")["ledgerKeys"]) == 2


def test_each_hour_is_saved_within_ten_minutes_and_all_before_an_orphaning(operator):
    def saved_until():
        return max(ledger_in(page).span.end for page in operator.pages("sla"))

    operator.apply("sla", SLA | {"window": "1d", "evaluationInterval": "6h", "deletionPolicy": "Delete"})
    assert operator.runner.run(operator.leadership.work(Key(operator.namespace, "sla"))).after <= HOUR
    operator.reconcile(NOW + HOUR - 240)
    assert saved_until() == NOW + HOUR - 600
    operator.delete("sla", propagation="Orphan")
    assert [page["metadata"].get("ownerReferences") for page in operator.pages("sla")] == [None] * len(
        operator.pages("sla")
    )
    assert operator.report("2025-12")["sla"]["changes"][0]["field"] == "deleted"


def test_a_ledger_goes_with_its_slo_only_where_somebody_wrote_delete(operator):
    operator.apply("written", SLA | {"window": "1d", "deletionPolicy": "Delete"})
    manifest = {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "metadata": {"name": "created"}}
    operator.kubectl(
        "create", "-f", "-", stdin=json.dumps(manifest | {"spec": SLA | {"window": "1d", "deletionPolicy": "Delete"}})
    )
    operator.reconcile()
    operator.restart()
    for name in ("written", "created"):
        assert operator.pages(name)
        operator.delete(name)
        assert operator.pages(name) == []


def test_of_the_slos_that_the_last_release_stored_only_those_with_a_written_delete_lose_their_ledger():
    stored = stored_objects("objectives", release="7fe76bd")
    assert {raw["metadata"]["name"] for raw in stored if deletes_ledger(raw)} == {"orders", "uptime"}


@pytest.mark.parametrize("how", [("create",), ("apply",), ("apply", "--server-side")], ids=" ".join)
def test_an_slo_into_which_the_last_crd_filled_delete_keeps_its_ledger(monkeypatch, old_cluster, whole, how):
    name = "".join(how).replace("-", "")
    with ClusterTimelapse(monkeypatch, old_cluster, "default", whole.url, NOW) as operator:
        operator.reconcile()
        slo = operator.kube.get("slo", name, "default")
        assert (slo["spec"]["deletionPolicy"], slo["status"]["deletionPolicy"]) == ("Delete", "Retain")
        operator.delete(name)
        assert operator.report("2025-12")[name]["status"]["events"]["total"] > 0


@pytest.fixture(scope="module")
def old_cluster():
    """SLOs that were made under a CRD whose default was Delete, and that its operator has seen."""
    (crd,) = (one for one in yaml.safe_load_all(read_crds()) if one["spec"]["names"]["kind"] == names.SLO.name)
    fields = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]
    fields["deletionPolicy"]["default"] = "Delete"
    with ControlPlane(crds=False) as plane:
        plane.install_crds(json.dumps(crd))
        for how in (("create",), ("apply",), ("apply", "--server-side")):
            metadata = {"name": "".join(how).replace("-", ""), "namespace": "default"}
            manifest = {
                "apiVersion": names.API_VERSION,
                "kind": names.SLO.name,
                "metadata": metadata,
                "spec": SLA | {"window": "1d"},
            }
            plane.kubectl(*how, "-f", "-", stdin=json.dumps(manifest))
            Kube(plane).patch(
                "slo", metadata["name"], "default", {"status": {"phase": "Compliant"}}, subresource="status"
            )
        plane.install_crds()
        yield plane


def test_restore_merges_a_backup_over_live_slos_and_a_second_run_changes_nothing(operator):
    operator.apply("sla", SLA)
    amend(operator, "sla", SLA)
    november, backup = operator.report("2025-11")["sla"], operator.run("backup").stdout
    operator.delete("sla")
    operator.kubectl("delete", "errorbudgetledgers,maintenancewindows", "--all", "--wait=false")
    operator.now += 60
    operator.apply("sla", SLA | {"target": 99.5})
    assert operator.report("2025-11")["sla"]["attainment"] == "Met"

    runs = [operator.run("restore", "-", *flags, stdin=backup) for flags in (["--dry-run"], [], [])]
    assert [(run.exit_code, run.stdout) for run in runs] == [
        (0, "Would write 3 ledger pages and 1 other objects.\n"),
        (0, "Wrote 3 ledger pages and 1 other objects.\n"),
        (0, "Wrote 0 ledger pages and 0 other objects.\n"),
    ]
    operator.reconcile(NOW + HOUR)
    assert operator.report("2025-11")["sla"] == november
    assert operator.run("restore", "-", stdin="kind: List").exit_code == 1


def test_a_retained_ledger_expires_490_days_after_its_last_hour(operator):
    async def expire():
        pages = await (store := KubernetesStore(operator.client)).list(operator.namespace)
        return len(await expired_pages(store, pages, operator.now)), len(pages)

    operator.apply("sla", SLA)
    operator.delete("sla")
    for days, share in [(489, 0), (491, 1)]:
        operator.now = NOW + days * DAY
        expired, every = operator.runner.run(expire())
        assert (expired, every) == (share * 3, 3)


@pytest.fixture(scope="module")
def s3():
    with Seaweed() as server:
        yield server


@pytest.fixture(params=["file", "s3"])
def archive(request, monkeypatch, tmp_path):
    if request.param == "file":
        return f"file://{tmp_path}/archive"
    for name, value in request.getfixturevalue("s3").environment.items():
        monkeypatch.setenv(name, value)
    return f"s3://records/{tmp_path.name}"


def test_a_new_cluster_with_the_same_archive_has_the_whole_record(monkeypatch, cluster, kube, whole, archive):
    def record(operator, *flags):
        """Less the violations, whose newest end waits for the next hour's save."""
        items = {period: operator.report(period, *flags)["sla"] for period in ("2025-11", "2025-12")}
        return {period: item | {"status": item["status"] | {"violations": None}} for period, item in items.items()}

    settings, lowered = {"archive": archive, "cluster_name": "eu"}, SLA | {"target": 95}
    with (
        ControlPlane() as lost,
        ClusterTimelapse(
            monkeypatch, lost, namespace := new_namespace(Kube(lost)), whole.url, NOW, **settings
        ) as operator,
    ):
        operator.apply("sla", SLA)
        amend(operator, "sla", SLA)
        operator.now += 60
        operator.apply("sla", lowered)
        status, before = operator.status("sla"), record(operator)
    assert (before["2025-11"]["amendments"][0]["reason"], before["2025-12"]["attainmentBefore"]) == ("Agreed", "Missed")

    from_archive = record(operator, "--archive", archive)
    assert from_archive["2025-11"] == before["2025-11"] | {"cluster": "eu"}
    assert (from_archive["2025-12"]["changes"], from_archive["2025-12"]["status"]["events"]["bad"]) == (
        before["2025-12"]["changes"],
        60_000,
    )
    rows = list(csv.DictReader(operator.run("history", "slo/sla", "--archive", archive).stdout.splitlines()))
    assert (sum(int(row["bad"] or 0) for row in rows), rows[-1]["cluster"]) == (70_800, "eu")

    kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    with (
        Prometheus(history=history(since=NOW - 2 * DAY)) as short,
        ClusterTimelapse(monkeypatch, cluster, namespace, short.url, NOW + 60, **settings) as operator,
    ):
        operator.apply("sla", lowered)
        assert operator.status("sla")["errorBudget"] == status["errorBudget"]
        assert condition(operator.status("sla"), "Archived")["status"] == "True"
        assert record(operator) == before

        operator.kubectl("delete", "errorbudgetledgers", "--all", "--wait=false")
        assert "Wrote 3 ledger pages and 0 other" in operator.run("restore", "--archive", archive).stdout
        assert record(operator)["2025-11"] == before["2025-11"]


async def test_the_archive_refuses_a_write_from_a_writer_that_is_behind(archive):
    store, page = (
        ArchiveStore(open_archive(archive, create=True), "eu"),
        Page(Key("shop", "sla"), "a1", Span(0, HOUR), format=1),
    )
    first = await store.write(replace(page, payload="first"))
    await store.write(replace(first, payload="second"))
    for behind in (page, first):
        with pytest.raises(Conflict):
            await store.write(replace(behind, payload="third"))
    assert (await store.read(page)).payload == "second"


def test_the_running_operator_outlasts_a_broken_archive_catches_up_and_leaves_a_corrupt_object_alone(
    cluster, kube, namespace, steady, tmp_path
):
    def archived():
        return condition(kube.get("slo", "shop", namespace), "Archived") or {}

    (tmp_path / "eu").write_text("a file where the folder should be")
    flags = "--rules", "none", "--archive", f"file://{tmp_path}", "--cluster-name", "eu"
    with Operator(cluster, steady.url, namespace, *flags) as operator:
        kube.apply_slo("shop", namespace, spec("healthy", window="1d"))
        kube.wait_for_phase("shop", namespace, "Compliant")
        wait_for(lambda: archived().get("reason") == "Unavailable")
        assert operator.metrics().value("slo_operator_archive_behind") == 1
        (tmp_path / "eu").unlink()
        wait_for(lambda: archived()["status"] == "True", 90)

        (terms,) = tmp_path.rglob("terms-*.json")
        terms.write_text("corrupt")
        kube.patch("slo", "shop", namespace, {"spec": {"target": 99}})
        wait_for(lambda: archived()["reason"] == "Unreadable")
        assert ("terms-0-2048 is damaged" in archived()["message"], terms.read_text()) == (True, "corrupt")
        assert operator.terminate() == 0
