"""report, gate and release-finalizers, on what a real operator left in the cluster."""

import json
import math
import time
from datetime import datetime, timedelta
from fractions import Fraction
from itertools import accumulate, pairwise
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner

from slo_operator.api import names
from slo_operator.cli import main
from slo_operator.demo.sandbox import ControlPlane, Prometheus
from slo_operator.ledger.periods import Period
from slo_operator.times import DAY, HOUR, format_time, parse_time
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.stored import RATIO
from tests.support.waiting import wait_for

NOW = int(time.time())
# One that has ended in every zone.
PERIOD = Period.last_month(NOW - DAY)
ZONES = {"utc": "UTC", "berlin": "Europe/Berlin", "kolkata": "Asia/Kolkata"}
MONTH = PERIOD.span_in(ZoneInfo("UTC"))
SCRAPES = range(MONTH.start - 14 * HOUR + 7, NOW + HOUR, 120)
PLANNED = {
    "start": format_time(MONTH.start + 9 * DAY + 600),
    "end": format_time(MONTH.start + 9 * DAY + 2 * HOUR + 1200),
}


@pytest.fixture(scope="module")
def run(cluster):
    def run(*arguments, stdin="", kubeconfig=cluster.kubeconfig):
        return CliRunner().invoke(main, arguments, stdin, {"KUBECONFIG": str(kubeconfig)}, catch_exceptions=False)

    return run


@pytest.fixture(scope="module")
def prometheus():
    # The errors grow with time, so that a month that is off by half an hour has another count.
    times = SCRAPES
    errors = accumulate(index // 1000 for index in range(len(times)))
    with Prometheus(
        history=[("served_total", times, range(0, 10_000 * len(times), 10_000)), ("failed_total", times, errors)]
    ) as server:
        yield server


def manifest(kind, name, spec):
    return {"apiVersion": names.API_VERSION, "kind": kind.name, "metadata": {"name": name}, "spec": spec}


def monthly(name):
    return manifest(names.SLO, name, {"target": 99, "window": "month", "timeZone": ZONES[name], "indicator": RATIO})


MAINTENANCE = manifest(names.MAINTENANCE_WINDOW, "planned", {"selector": {}} | PLANNED)


@pytest.fixture(scope="module")
def shop(cluster, kube, prometheus, run):
    """A namespace whose operator has closed the month and is gone."""
    namespace = "reported-shop"
    kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    for found in (MAINTENANCE, *map(monthly, ZONES)):
        kube.apply(found, namespace)
    kube.patch("slo", "utc", namespace, {"metadata": {"labels": {"team": "a"}}})

    def month_is_closed():
        return all(item["closed"] for item in reported(run, namespace).values())

    with Operator(cluster, prometheus.url, namespace, "--rules", "none"):
        for name in ZONES:
            kube.wait_for_phase(name, namespace, "Compliant", timeout=120)
        wait_for(month_is_closed, 120, interval=0.5)
    return namespace


def reported(run, namespace, *flags, **options):
    done = run("report", "-n", namespace, "--period", str(PERIOD), "-o", "json", *flags, **options)
    return {item["metadata"]["name"]: item for item in json.loads(done.stdout)["items"]}


@pytest.mark.parametrize("name", ZONES)
def test_a_months_report_equals_an_evaluation_at_its_end(run, prometheus, shop, name):
    end = format_time(PERIOD.span_in(ZoneInfo(ZONES[name])).end)
    files = "\n---\n".join(map(json.dumps, (monthly(name), MAINTENANCE)))
    done = run("evaluate", "-", "--prometheus-url", prometheus.url, "--at", end, "-o", "json", stdin=files)
    evaluated, status = json.loads(done.stdout)["items"][0]["status"], reported(run, shop)[name]["status"]
    assert status["events"]["bad"] > status["excluded"]["events"]["bad"] > 0
    for field in ("target", "currentSLI", "compliant", "errorBudget", "events", "window", "excluded"):
        assert status[field] == evaluated[field], field


def true_counts(start, end):
    """Straight from the samples: scrape n brought 10,000 events, of which n // 1000 were bad."""
    scrapes = range((start - SCRAPES.start) // 120 + 1, (end - SCRAPES.start) // 120 + 1)
    return sum(index // 1000 for index in scrapes), 10_000 * len(scrapes)


def span_of(found):
    return int(parse_time(found["start"])), int(parse_time(found["end"]))


@pytest.mark.parametrize("name", ZONES)
def test_every_figure_of_a_closed_month_is_the_true_one(run, shop, name):
    item, month, planned = reported(run, shop)[name], PERIOD.span_in(ZoneInfo(ZONES[name])), span_of(PLANNED)

    def counted(start, end):
        left_out = true_counts(max(start, planned[0]), min(end, planned[1]))
        return tuple(whole - part for whole, part in zip(true_counts(start, end), left_out, strict=True))

    (bad, total), excluded = counted(*month), true_counts(*planned)
    assert item["status"] == {
        "target": 99,
        "compliant": True,
        "currentSLI": math.floor((1 - Fraction(bad, total)) * 10**6) / 10**4,
        "errorBudget": {"remaining": math.floor((1 - Fraction(100 * bad, total)) * 10**4) / 100},
        "events": {"bad": bad, "total": total},
        "window": {"start": format_time(month.start), "end": format_time(month.end), "coverage": 100},
        "excluded": {"duration": "2h10m", "events": {"bad": excluded[0], "total": excluded[1]}, "windows": ["planned"]},
    }
    assert (item["attainment"], item["countedThrough"], item["gaps"]) == ("Met", format_time(month.end), [])
    assert list(map(span_of, item["exclusions"])) == [planned]

    hours = sorted({*month, *(hour for hour in range(MONTH.start - DAY, month.end, HOUR) if hour > month.start)})
    first = datetime.fromtimestamp(month.start, ZoneInfo(ZONES[name]))
    days = [start for n in range(32) if (start := int((first + timedelta(n)).timestamp())) <= month.end]
    if name == "kolkata":
        # An hour that midnight cuts in half goes to the day that begins in it.
        days = [month.start, *(midnight - 1800 for midnight in days[1:-1]), month.end]
    for field, edges in (("worstHours", hours), ("worstDays", days)):
        worst = sorted((counted(*piece)[0] for piece in pairwise(edges)), reverse=True)[:5]
        assert [found["events"]["bad"] for found in item[field]] == worst
        assert [found["budgetSpent"] for found in item[field]] == [round(10_000 * n / total, 2) for n in worst]
    assert all(tuple(hour["events"].values()) == counted(*span_of(hour)) for hour in item["worstHours"])


def test_a_selector_narrows_the_report(run, shop):
    assert list(reported(run, shop, "-l", "team=a")) == ["utc"]


@pytest.fixture(scope="module")
def second():
    with ControlPlane() as control_plane:
        yield control_plane


def restore(run, namespace, into):
    Kube(into).apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
    into.kubectl("create", "-f", "-", stdin=run("backup", "-n", namespace).stdout)


def kubeconfig_of(path, **planes):
    """With a context for each."""
    config = {"apiVersion": "v1", "kind": "Config", "clusters": [], "users": [], "contexts": []}
    for name, plane in planes.items():
        own = json.loads(plane.kubeconfig.read_text())
        config["clusters"].append(own["clusters"][0] | {"name": name})
        config["users"].append(own["users"][0] | {"name": name})
        config["contexts"].append({"name": name, "context": {"cluster": name, "user": name}})
    path.write_text(json.dumps(config))
    return path


def test_a_report_over_two_clusters_by_team_is_the_sum_of_its_parts(run, cluster, second, shop, tmp_path):
    restore(run, shop, second)
    Kube(second).patch("slo", "berlin", shop, {"metadata": {"labels": {"team": "a"}}})
    Kube(second).apply_slo("new", shop, {"target": 99, "indicator": RATIO}, labels={"team": "b"})
    kubeconfig = kubeconfig_of(tmp_path / "kubeconfig", eu=cluster, us=second)

    def over(*contexts, flags=("--by", "team", "-o", "json")):
        chosen = (f"--context={context}" for context in contexts)
        return run("report", "-n", shop, "--period", str(PERIOD), *chosen, *flags, kubeconfig=kubeconfig)

    def sums(*reports):
        rows = [row for report in reports for row in report["summary"]]
        fields = ("slos", "met", "missed", "incomplete", "noFigures")
        return {row["value"]: [sum(r[f] for r in rows if r["value"] == row["value"]) for f in fields] for row in rows}

    both, eu, us = (json.loads(over(*contexts).stdout) for contexts in (("eu", "us"), ("eu",), ("us",)))
    assert sorted(both["items"], key=lambda item: item["cluster"]) == eu["items"] + us["items"]
    assert sums(both) == sums(eu, us) == {"a": [3, 3, 0, 0, 0], "b": [1, 0, 0, 0, 1], None: [3, 3, 0, 0, 0]}

    short = over("eu", "asia")
    assert (short.exit_code, json.loads(short.stdout)["complete"]) == (3, False)
    assert "Cluster asia did not answer" in short.stderr

    for_customer = over("eu", "us", flags=("--audience", "customer", "-o", "csv"))
    assert (for_customer.exit_code, for_customer.stdout.count(",Met,")) == (0, 6)
    assert [word for word in (shop, "berlin", "planned", "team", ",eu,") if word in for_customer.stdout] == []


def test_an_amended_month_shows_both_figures_also_after_a_restart_and_a_restore(
    run, cluster, kube, second, prometheus, namespace
):
    def month(plane=cluster):
        return reported(run, namespace, kubeconfig=plane.kubeconfig)["utc"]

    def annotate(on, annotation, value):
        on.patch("slo", "utc", namespace, {"metadata": {"annotations": {annotation: value}}})

    def reconcile_to_the_end(plane):
        """The status is written before periods are closed, so only a second reconcile shows that the first is over."""
        on = Kube(plane)
        on.wait_for_phase("utc", namespace, "Compliant", timeout=120)
        for token in ("first", "second"):
            annotate(on, names.RECONCILE_ANNOTATION, token)
            wait_for(lambda t=token: on.get("slo", "utc", namespace).get("status", {}).get("lastHandledReconcile") == t)

    kube.apply(monthly("utc"), namespace)
    with Operator(cluster, prometheus.url, namespace, "--rules", "none"):
        wait_for(lambda: month()["closed"], 120, interval=0.5)
        kube.apply(MAINTENANCE, namespace)
        annotate(kube, names.AMEND_ANNOTATION, f"{PERIOD}: Agreed downtime")
        wait_for(lambda: "amendments" in month(), 60, interval=0.5)
    amended, whole, left_out = month(), true_counts(*MONTH), true_counts(*span_of(PLANNED))
    (amendment,) = amended["amendments"]
    assert (amendment["reason"], tuple(amendment["before"]["events"].values())) == ("Agreed downtime", whole)
    assert amended["status"]["events"] == {"bad": whole[0] - left_out[0], "total": whole[1] - left_out[1]}

    # Were the annotation applied again, it would now take the maintenance back out.
    kube.delete(names.MAINTENANCE_WINDOW.name, "planned", namespace)
    restore(run, namespace, second)
    for plane in (cluster, second):
        with Operator(plane, prometheus.url, namespace, "--rules", "none"):
            reconcile_to_the_end(plane)
        assert month(plane) == amended


@pytest.mark.parametrize(
    ("flags", "exit_status"),
    [("-l team=a", 0), ("berlin --min-budget 100", 1), ("-l team=nobody", 3), ("-l team=(", 3)],
)
def test_the_gate_answers_from_the_operators_status(run, shop, flags, exit_status):
    done = run("gate", "-n", shop, *flags.split())
    assert done.exit_code == exit_status, done.stdout + done.stderr


def test_releasing_frees_stuck_slos_and_keeps_other_finalizers_and_retained_ledgers(run, kube, namespace):
    spec = {"target": 99, "indicator": RATIO}
    stuck = kube.apply_slo("stuck", namespace, spec | {"deletionPolicy": "Retain"}, finalizers=[names.FINALIZER])
    kube.apply_slo("shared", namespace, spec, finalizers=["example.com/other", names.FINALIZER])
    page = manifest(names.LEDGER, "page", {"format": 1})
    owner = {"apiVersion": names.API_VERSION, "kind": names.SLO.name, "name": "stuck", "uid": stuck["metadata"]["uid"]}
    page["metadata"] |= {"labels": names.child_labels("stuck"), "ownerReferences": [owner]}
    kube.apply(page, namespace)
    kube.delete("slo", "stuck", namespace)

    assert "stuck would be released" in run("release-finalizers", "-n", namespace, "--dry-run").stdout
    assert kube.get("slo", "stuck", namespace)

    assert run("release-finalizers", "-n", namespace).exit_code == 0
    assert kube.get("slo", "stuck", namespace) is None
    assert kube.get("slo", "shared", namespace)["metadata"]["finalizers"] == ["example.com/other"]
    assert "ownerReferences" not in kube.get(names.LEDGER.name, "page", namespace)["metadata"]
