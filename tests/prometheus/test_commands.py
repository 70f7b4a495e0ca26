"""`evaluate`, `validate` and `import`, as users run them against a Prometheus."""

import json
import re

import pytest
import yaml
from click.testing import CliRunner

from slo_operator.api import names
from slo_operator.cli import main
from slo_operator.counting.bucket import MAX_GROUPS
from slo_operator.demo.sandbox import Prometheus, free_port
from slo_operator.times import format_time
from tests.support.native_histograms import field, histogram, send
from tests.support.originals import Original
from tests.support.slos import DAY, HOUR, NOW, counter, ratio, service, spec
from tests.unit.manifests.forms import FORMS, GAUGES, GROWTH_PER_MINUTE
from tests.unit.manifests.samples import pyrra

START, END = NOW - DAY - HOUR, NOW + 2 * HOUR
TIMES, HALVES = range(START, END + 1, 60), range(START, END + 1, 30)


@pytest.fixture(scope="module")
def prometheus():
    history = [
        *service("healthy", 1999, 1, START, END),
        *service("failing", 99, 1, START, END),
        *service("thin", 1, 0, START, END),
        *(counter(f'crowd_total{{user="{n}"}}', 10, NOW - HOUR, END, step=240) for n in range(MAX_GROUPS + 1)),
        counter('odd_total{route="a,b=c"}', 10, NOW - HOUR, END),
        *service("mixed", 1999, 1, START, END),
        *service("mixed", 1999, 1, START, END, labels=',instance="b"'),
        ('requests_total{job="mixed",code="500",instance="c"}', TIMES, [moment // 60 % 2 * 9 for moment in TIMES]),
        ("queue_length", TIMES, [moment // 60 % 3 for moment in TIMES]),
        # A rate over a slice of one minute needs two samples in it.
        *((series, HALVES, [n * rise / 2 for n in range(len(HALVES))]) for series, rise in GROWTH_PER_MINUTE.items()),
        *((series, TIMES, [value] * len(TIMES)) for series, value in GAUGES.items()),
    ]
    with Prometheus(history=history, retention="15d") as prometheus:
        yield prometheus


@pytest.fixture
def url(prometheus):
    return prometheus.url


def manifests(**specs):
    header = {"apiVersion": names.API_VERSION, "kind": names.SLO.name}
    return yaml.safe_dump_all(header | {"metadata": {"name": name}, "spec": spec} for name, spec in specs.items())


def run(*arguments, stdin):
    return CliRunner().invoke(main, [*arguments, "-"], input=stdin, catch_exceptions=False)


def test_evaluate_exits_0_for_a_violated_slo_and_prints_a_table(url):
    result = run("evaluate", "--prometheus-url", url, stdin=manifests(shop=spec("failing", window="1d")))
    row = ["default", "shop", "99.9%", "99%", "-900%", "10", "1d", "100%", "Violated", "TargetMissed", "True", "-"]
    assert (result.exit_code, result.stdout.splitlines()[1].split()) == (0, row)


@pytest.mark.parametrize(("other", "exit_code"), [(spec("nothing"), 3), (spec("healthy", target=100), 1)])
def test_evaluate_prints_every_slo_that_it_could_evaluate(url, other, exit_code):
    result = run("evaluate", "--prometheus-url", url, "-o", "json", stdin=manifests(other=other, shop=spec("healthy")))
    shop = json.loads(result.stdout)["items"][-1]
    assert (result.exit_code, shop["metadata"]["name"], shop["status"]["errorBudget"]["remaining"]) == (
        exit_code,
        "shop",
        50,
    )


@pytest.mark.parametrize("command", ["evaluate", "validate"])
def test_a_backend_that_is_down_is_exit_status_3(command):
    result = run(command, "--prometheus-url", f"http://127.0.0.1:{free_port()}", stdin=manifests(shop=spec("healthy")))
    assert (result.exit_code, "cannot be reached" in result.stderr) == (3, True)


def sides(errors, total):
    return spec("", window="7d", indicator={"ratio": {"errors": errors, "total": total}})


def test_a_comma_in_a_groups_label_is_escaped_in_the_table(url):
    slo = sides('odd_total{code="500"}', "odd_total") | {"window": "1h", "groupBy": ["route"]}
    assert r"route=a\,b=c" in run("evaluate", "--prometheus-url", url, stdin=manifests(shop=slo)).stdout


DIAGNOSES = {
    "a wrong value": (spec("helthy"), 1, "ratio.total: ", """job="helthy" is at fault. The values are 'failing', """),
    "a wrong metric": (spec("", indicator=ratio("healthy", "request_total")), 1, "there is no metric request_total"),
    "a wrong label": (sides('requests_total{status="500"}', "requests_total"), 1, "ratio.errors: ", "has that label"),
    "no errors yet": (sides('requests_total{code="503"}', "requests_total"), 0, "warning: ", "fine if there have been"),
    "swapped sides": (sides("requests_total", 'requests_total{code="500"}'), 1, "swapped"),
    "a gauge": (sides("queue_length", "requests_total"), 1, "queue_length goes up and down"),
    "a series that is no counter": (
        spec("mixed", window="7d"),
        0,
        'warning: NotACounter: requests_total{code="500",instance="c",job="mixed"} rises and falls',
    ),
    "no bucket": (
        spec("", indicator={"latency": {"histogram": "took_seconds", "threshold": "250ms"}}),
        1,
        "latency.threshold: ",
        "0.2, 1.",
    ),
    "too many groups": (
        sides("crowd_total", "crowd_total") | {"groupBy": ["user"]},
        1,
        "spec.groupBy: ",
        f"more than {MAX_GROUPS:,}",
    ),
    "a wrong group": (spec("healthy", groupBy=["rout"]), 1, "no series has the label rout"),
    "retention": (spec("healthy"), 0, "spec.window: warning: ", "retention of 15d"),
    "retention without a ledger": (
        {"target": 99, "metricQuery": "avg(avg_over_time(ready[{{window}}]))"},
        1,
        "retention",
    ),
    "thin traffic": (spec("thin", window="1d"), 0, "spec.target: warning: ", "allow only 1.4 bad"),
    "nothing": (spec("healthy", window="7d"), 0, "No mistakes in 1 SLO"),
}


@pytest.mark.parametrize("case", DIAGNOSES.values(), ids=DIAGNOSES)
def test_validate_finds_what_only_the_data_shows(url, case):
    slo, exit_code, *phrases = case
    result = run("validate", "--prometheus-url", url, stdin=manifests(shop=slo))
    assert result.exit_code == exit_code, result.output
    assert [phrase for phrase in phrases if phrase not in result.stdout] == [], result.stdout


def budgets_left(definition, original):
    """In percent: the imported SLO's, and what the definition's own queries give."""
    (imported,) = yaml.safe_load_all(run("import", stdin=yaml.safe_dump(definition)).stdout)
    imported["spec"]["window"] = original.window
    options = "--prometheus-url", original.prometheus.url, "--at", format_time(original.end), "-o", "json"
    status = json.loads(run("evaluate", *options, stdin=yaml.safe_dump(imported)).stdout)["items"][0]["status"]
    return status["errorBudget"]["remaining"], original.budget_left(definition)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_an_imported_slo_has_the_budget_of_the_original_query(prometheus, form):
    imported, original = budgets_left(form.definition, Original(prometheus, "12h", NOW))
    assert imported == pytest.approx(original, abs=0.1)
    # Two queries that both match nothing would agree as well.
    assert original == pytest.approx(100 * (1 - form.error_ratio / 0.005), abs=0.1)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_import_prints_the_figure_of_the_original_query_beside_the_new_one(url, form):
    short = yaml.safe_dump(form.definition).replace("window: 2w", "window: 2h").replace("duration: 4w", "duration: 2h")
    short = short.replace("count: 28", "count: 2").replace("unit: Day", "unit: Hour")
    result = run("import", "--window", "2h", "--prometheus-url", url, "--at", format_time(NOW), stdin=short)
    ((original, new),) = re.findall(r"SLI over 2h: original ([\d.]+)%, new ([\d.]+)%", result.stderr)
    assert (result.exit_code, float(new)) == (0, pytest.approx(100 * (1 - form.error_ratio), abs=0.01))
    assert form.kind == "timeSlices" or float(original) == pytest.approx(float(new), abs=0.01)


def test_import_exits_3_and_still_converts_when_the_queries_find_nothing(url):
    definition = pyrra({"bool_gauge": {"metric": "misspelt"}}, window="1h")
    result = run("import", "--prometheus-url", url, stdin=yaml.safe_dump(definition))
    assert (result.exit_code, yaml.safe_load(result.stdout)["metadata"]) == (3, {"name": "api"})
    assert "original no figure (no data), new no figure" in result.stderr


def test_an_imported_slo_on_a_native_histogram_has_the_budget_of_the_original_query():
    definition = pyrra({"latencyNative": {"latency": "1s", "total": {"metric": "took_seconds"}}})
    samples = (histogram(NOW - 2 * HOUR + 60 * minute, 998 * minute, 2 * minute) for minute in range(1, 121))
    series = field(1, field(1, b"__name__") + field(2, b"took_seconds")) + b"".join(field(4, s) for s in samples)
    # Native histograms cannot be backfilled, and the shared server refuses samples older than its history's end.
    with Prometheus(remote_write=True, native_histograms=True) as prometheus:
        send(prometheus, field(1, series))
        imported, original = budgets_left(definition, Original(prometheus, "1h", NOW))
    assert (imported, original) == (pytest.approx(original, abs=0.1), pytest.approx(60, abs=0.1))
