import csv
import io
import json
from contextlib import asynccontextmanager

import pytest
from click.testing import CliRunner

from slo_operator.api import names
from slo_operator.budget import Tally, Target
from slo_operator.cli import main
from slo_operator.counting.bucket import Anomaly, Bucket, Cause, DataQuality
from slo_operator.kube.objects import Unreachable
from slo_operator.ledger.periods import Amendment, ClosedPeriod
from slo_operator.maintenance import Exclusion
from slo_operator.times import DAY, HOUR, Span, format_time
from tests.support.stored import (
    ReadOnlyCluster,
    at,
    current_status,
    hourly_ledger,
    stored,
    stored_pages,
    stored_slo,
)

NOVEMBER, NOW = Span(at("2025-11-01"), at("2025-12-01")), at("2025-12-16T03:00")
FORMATS = ("markdown", "html", "csv", "json")


def slo(name, team, errors, start=NOVEMBER.start):
    found = stored_slo(name)
    found["metadata"]["labels"] = {"team": team} if team else {}
    return [found, *stored_pages(found, hourly_ledger(start, NOVEMBER.end, lambda _: errors))]


CLUSTERS = {
    "eu": [*slo("cart", "shop", 1), *slo("pay", "money", 2), *slo("new", "shop", 0, at("2025-11-20"))],
    "us": [*slo("cart", "shop", 15), *slo("stray", None, 3), slo("empty", "money", 0)[0]],
    "bare": [],
}


@pytest.fixture
def over(report, monkeypatch):
    @asynccontextmanager
    async def connect(context):
        if context not in CLUSTERS:
            raise Unreachable("The API server cannot be reached.")
        yield ReadOnlyCluster(*CLUSTERS[context])

    def run(contexts, *flags):
        monkeypatch.setattr("slo_operator.kube.client.connect", connect)
        arguments = ["report", *(f"--context={context}" for context in contexts.split()), *flags]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_labels_reach_csv_and_json(report, items):
    assert items(CLUSTERS["us"])["cart"]["metadata"]["labels"] == {"team": "shop"}
    assert [row["label_team"] for row in rows(report(CLUSTERS["us"], "-o", "csv"))] == ["shop", "money", ""]


def test_two_clusters_are_summed_up_by_a_label_and_each_counts_once(over):
    result = over("eu us eu", "--by", "team", "-o", "json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["complete"]) == (0, True)
    counts = [
        [row[n] for n in ("value", "slos", "met", "missed", "incomplete", "noFigures")] for row in found["summary"]
    ]
    assert counts == [["money", 2, 1, 0, 0, 1], ["shop", 3, 1, 1, 1, 0], [None, 1, 1, 0, 0, 0]]
    worst = {"cluster": "us", "namespace": "shop", "name": "cart", "attainment": "Missed", "budgetLeft": -50}
    assert found["summary"][1]["worst"] == worst
    missed_first = ["us/cart", "us/empty", "eu/new", "us/stray", "eu/pay", "eu/cart"]
    assert [f"{row['cluster']}/{row['name']}" for row in rows(over("eu us", "-o", "csv"))] == missed_first
    assert [(r["value"], r["missed"]) for r in rows(over("eu us", "--by=team", "-o", "csv"))][1] == ("shop", "1")
    markdown = over("eu us", "--by", "team").stdout
    assert "| shop | 3 | 1 | 1 | 1 | 0 | us/shop/cart | -50% |" in markdown
    assert "| shop/cart | Missed | 99% | 98.5% | -50% | 100% | us |" in markdown


@pytest.mark.parametrize("output", FORMATS)
@pytest.mark.parametrize("flags", [(), ("--by", "team")])
@pytest.mark.parametrize("contexts", ["eu asia", "asia"])
def test_a_cluster_that_does_not_answer_is_named_in_the_report_and_fails_the_command(over, contexts, flags, output):
    result = over(contexts, "-o", output, *flags)
    assert result.exit_code == 3
    assert "Cluster asia did not answer" in result.stderr
    if output == "json":
        found = json.loads(result.stdout)
        assert (found["complete"], found["clusters"][-1]["name"]) == (False, "asia")
    else:
        assert "Cluster asia did not answer" in result.stdout


@pytest.mark.parametrize("output", FORMATS)
def test_a_customer_learns_that_something_is_missing_but_not_which_cluster(over, output):
    result = over("eu asia", "--audience", "customer", "-o", output)
    assert (result.exit_code, "asia" in result.stdout) == (3, False)
    assert ('"complete": false' if output == "json" else "objectives are missing") in result.stdout


@pytest.mark.parametrize(
    "flags", [("--by", "team", "--audience", "customer"), ("--context", ""), ("--by", ""), ("--by", "team,tier")]
)
def test_flags_that_cannot_work_are_wrong_usage(report, flags):
    assert report([], *flags).exit_code == 2


def full_of_secrets():
    """Everything that must stay inside is called secret."""
    cause = {"labels": {"secret": "secret"}, "share": 90, "trafficShare": 5}
    incident = {"since": format_time(NOW - HOUR), "spent": 3, "causes": [cause]}
    status = current_status(validUntil=format_time(NOW + 900), incident=incident)
    web = stored_slo("secret-web", status, "secret-ns", service="secret", description="Orders are <taken>")
    web["metadata"]["labels"] = {"secret": "secret"}
    ledger, hour = hourly_ledger(NOVEMBER.start, at("2025-12-16")), Span(NOVEMBER.start, NOVEMBER.start + HOUR)
    ledger.group_by = ("secret",)
    doubt = DataQuality.of_doubt(Anomaly(hour.start, Cause.APPEARANCE, "secret_total"), 1000, 0)
    ledger.put(hour, Bucket(Tally(1, 1000), HOUR, True, {("secret",): Tally(1, 1000)}, doubt))
    down = (Exclusion(Span(at("2025-11-09"), at("2025-11-10")), "secret", "secret"),)
    amended = (Amendment(NOW - DAY, "secret", down),)
    ledger.close(ClosedPeriod(NOVEMBER, "month", "UTC", Target.of(99), (), NOVEMBER.end, amended))
    spec = {"selector": {}, "start": format_time(NOW - DAY), "end": format_time(NOW + DAY), "reason": "secret"}
    composites = [
        stored_slo(f"secret-{n}", None, "secret-ns", indicator={"composite": {"objectives": [{"name": member}]}})
        for n, member in enumerate(("secret-web", "secret-gone"))
    ]
    return [
        web,
        *stored_pages(web, ledger),
        *composites,
        stored(names.MAINTENANCE_WINDOW, "secret", "secret-ns", spec=spec),
    ]


@pytest.mark.parametrize("output", FORMATS)
@pytest.mark.parametrize("period", ["2025-11", "2025-12"])
def test_a_customers_report_holds_no_internal_name_or_reason(report, period, output):
    flags = ("-A", "--period", period, "-o", output)
    assert "secret" in report(full_of_secrets(), *flags).stdout
    shown = report(full_of_secrets(), *flags, "--audience", "customer").stdout
    assert ("secret" in shown, "Orders are" in shown, "Objective 1" in shown) == (False, True, True)


def test_a_customer_gets_the_same_figures_and_sees_that_they_were_amended(items):
    inside = items(full_of_secrets(), "-A")["secret-web"]
    outside = items(full_of_secrets(), "-A", "--audience", "customer")["Orders are <taken>"]
    for field in ("currentSLI", "errorBudget", "window"):
        assert outside["status"][field] == inside["status"][field]
    del (before := inside["amendments"][0]["before"])["events"]
    assert outside["amendments"] == [{"time": format_time(NOW - DAY), "before": before}]


def test_a_composite_names_its_amended_member_and_a_week_only_what_changed_it(items):
    (amendment,) = items(full_of_secrets(), "-A")["secret-0"]["amendments"]
    assert amendment == {"time": format_time(NOW - DAY), "reason": "secret", "member": "secret-web"}
    changed, other = (items(full_of_secrets(), "-A", "--period", w)["secret-web"] for w in ("2025-W45", "2025-W46"))
    assert (changed["status"]["events"]["bad"], changed["amendments"][0]["before"]["events"]["bad"]) == (144, 168)
    assert "amendments" not in other


def test_slos_that_share_a_description_are_told_apart_for_a_customer(report):
    objects = [*slo("cart", None, 1), *slo("pay", None, 15), *slo("search", None, 2)]
    slos = [found for found in objects if found["kind"] == names.SLO.name]
    for found, text in zip(slos, ("It answers.", "It answers.", "It finds."), strict=True):
        found["spec"]["description"] = text
    result = report(objects, "--audience", "customer", "-o", "csv")
    assert [(row["name"], row["attainment"]) for row in rows(result)] == [
        ("Objective 2: It answers.", "Missed"),
        ("It finds.", "Met"),
        ("Objective 1: It answers.", "Met"),
    ]
    assert result.stderr.splitlines()[1:] == [
        'shop/pay has no description of its own, and goes by "Objective 2: It answers.".'
    ]


def test_a_cluster_that_adds_no_slo_to_the_report_is_named(over):
    result = over("eu bare")
    assert result.exit_code == 0
    assert result.stderr == "No SLO was found in cluster bare. Check the namespace and the selector.\n"


def test_a_misspelled_context_is_named_as_what_the_kubeconfig_lacks(tmp_path):
    (path := tmp_path / "config").write_text("{apiVersion: v1, kind: Config, clusters: [], contexts: [], users: []}")
    result = CliRunner().invoke(main, ["report", "--context", "ue"], env={"KUBECONFIG": str(path)})
    assert (result.exit_code, "that has the context ue." in result.stderr) == (3, True)
