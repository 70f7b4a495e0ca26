"""Cases in which one reader had another figure than the next, or a figure that was simply wrong."""

from itertools import product

import pytest

from slo_operator.api import names
from slo_operator.budget import Tally
from slo_operator.counting.bucket import Bucket
from slo_operator.demo.sandbox import Prometheus
from slo_operator.ledger.ledger import Ledger
from slo_operator.ledger.past import Past
from slo_operator.times import Span, format_time
from tests.support.faulty_backend import FaultyBackend
from tests.support.slos import DAY, HOUR, condition, counter, service, spec
from tests.support.stored import at, stored_pages, stored_slo
from tests.support.timelapse import Timelapse

NOW = at("2025-12-16T12:00")
OUTAGE, OF_LATE = Span(at("2025-11-12T10:10"), at("2025-11-12T10:40")), Span(NOW - 5 * DAY, NOW - 5 * DAY + 1800)
BURN, BAD_HOUR = Span(NOW + 240, NOW + 480), Span(NOW - 5 * HOUR, NOW - 4 * HOUR)
NOTHING = {"status": "success", "data": {"resultType": "vector", "result": []}}
SLICES = {"target": 99.9, "window": "7d", "indicator": {"timeSlices": {"query": "in_sync", "slice": "1m"}}}


def during(*spans, each):
    return lambda time: each * any(span.start < time <= span.end for span in spans)


@pytest.fixture(scope="module")
def prometheus():
    minutes, half = range(NOW - DAY, NOW + HOUR, 60), range(BAD_HOUR.start + 60, BAD_HOUR.start + 1860, 60)
    history = [
        *service("shop", 1200, during(OUTAGE, OF_LATE, each=230), at("2025-10-31"), NOW + HOUR, step=300),
        *service("burning", 1000, during(BURN, each=500), NOW - DAY, NOW + HOUR),
        *service("young", 10_000, 3000, NOW - 300, NOW + HOUR),
        counter('served_total{route="/pay"}', 1000, NOW - DAY, NOW + HOUR),
        counter("failed_total", 50, NOW - DAY, NOW + HOUR),
        ('in_sync{replica="a"}', minutes, [1] * len(minutes)),
        ('in_sync{replica="b"}', half, [0 if time < half[-4] else 1 for time in half]),
    ]
    with Prometheus(history=history) as server:
        yield server


@pytest.fixture
def backend(prometheus):
    with FaultyBackend(prometheus.url) as proxy:
        yield proxy


@pytest.fixture
def operator(backend, monkeypatch):
    with Timelapse(monkeypatch, backend.url, NOW) as running:
        yield running


@pytest.mark.parametrize("is_starting", [False, True])
def test_an_hour_of_slices_that_an_earlier_release_kept_as_good_is_read_again(operator, backend, is_starting):
    ledger, slo = Ledger(), stored_slo("checkout", **SLICES)
    for hour in Span(NOW - 23 * HOUR, NOW - HOUR).split(HOUR):
        # Its weight was the total plus the good slices, so no worse reading could replace it.
        ledger.record(hour, Bucket(Tally(0, 60), HOUR, True, {}, samples=120))
    ledger.reviewed_until = NOW - 2 * HOUR
    for page in stored_pages(slo, ledger):
        operator.cluster.put(names.LEDGER, page)
    operator.restart()
    operator.apply("checkout", SLICES)
    with backend.answer(body=NOTHING, times=None if is_starting else 0):
        operator.reconcile()
    operator.reconcile(NOW + 360)
    assert (operator.status("checkout")["phase"], operator.status("checkout")["events"]["bad"]) == ("Violated", 26)


def test_an_incident_has_one_cost_whatever_range_shows_it(operator, backend, tmp_path):
    operator.apply("shop", spec("shop", evaluationInterval="1m"))
    operator.reconcile()
    (day,) = operator.items("report", "--period", "2025-11")["shop"]["worstDays"]
    assert (day["events"]["bad"], day["budgetSpent"]) == (6900, 13.31)
    for start, end in [("11-12", "11-13"), ("11-12", "11-20"), ("11-12T10:20:00Z", "11-12T10:25:00Z")]:
        flags = "--from", f"2025-{start}", "--to", f"2025-{end}"
        of_ledger = operator.items("explain", "slo/shop", "--prometheus-url", backend.url, *flags)
        for explained in (of_ledger, operator.from_files("explain", tmp_path, *flags)):
            (incident,) = explained["shop"]["explanation"]["incidents"]
            assert (incident["spent"], incident["badEvents"], incident["coverage"]) == (13.31, 6900, 100)
            assert (incident["budget"]["of"], incident["budget"]["badEvents"]) == ("period", 51_846.9)

    flags = "--from", format_time(OF_LATE.start - HOUR), "--to", format_time(OF_LATE.end + HOUR)
    (incident,) = operator.from_files("explain", tmp_path, *flags)["shop"]["explanation"]["incidents"]
    assert incident["budget"]["of"] == "window"
    assert incident["spent"] == pytest.approx(100 - operator.status("shop")["errorBudget"]["remaining"], abs=0.011)


def test_groups_that_the_errors_lack_are_withheld_in_the_report_as_in_the_status(operator):
    indicator = {"ratio": {"errors": "failed_total", "total": "served_total"}}
    operator.apply("split", {"target": 99, "window": "1d", "groupBy": ["route"], "indicator": indicator})
    operator.reconcile()
    item = operator.items("report", "--from", format_time(NOW - 6 * HOUR))["split"]
    assert (item["attainment"], item["status"].get("groups"), operator.status("split").get("groups")) == (
        "Missed",
        None,
        None,
    )
    assert "carry the groupBy labels" in item["notes"][0]


def test_the_leaders_page_lists_the_worst_days(operator):
    operator.apply("shop", spec("shop", evaluationInterval="1m"))
    operator.reconcile()
    assert "<td>Thu 11 Dec 2025</td><td>6,900</td>" in operator.get("/slos/shop/shop")


def test_a_month_with_minutes_of_data_has_one_budget_before_and_after_its_hour_closes(operator):
    operator.apply("young", spec("young", target=99, window="month", evaluationInterval="1m"))
    for minutes in (3, 7):
        operator.reconcile(NOW + 60 * minutes)
        status, reported = operator.status("young"), operator.items("report", "--period", "2025-12")["young"]["status"]
        assert (reported["events"], reported["errorBudget"]) == (
            status["events"],
            {"remaining": status["errorBudget"]["remaining"]},
        )
        # 3,000 errors a minute, of a budget of 1 % of 13,000 events a minute until the month ends.
        spent = status["events"]["bad"] / (130 * (at("2026-01-01") - NOW) / 60)
        assert status["errorBudget"]["remaining"] == pytest.approx(100 - 100 * spent, abs=0.6)


def test_the_months_report_of_a_short_window_has_the_errors_of_its_violation(operator):
    operator.apply("burning", spec("burning", window="2m", evaluationInterval="1m"))
    for minutes in (0, 7, 12):
        operator.reconcile(NOW + 60 * minutes)
    reported = operator.items("report", "--period", "2025-12")["burning"]["status"]
    assert (reported["events"]["bad"], len(reported["violations"])) == (2000, 1)


@pytest.mark.parametrize("is_restarted", [False, True])
def test_empty_answers_take_away_nothing_that_was_counted(operator, backend, is_restarted):
    operator.apply("burning", spec("burning", window="1d", evaluationInterval="1m"))
    operator.reconcile(NOW + 595)
    assert (operator.status("burning")["phase"], operator.status("burning")["events"]["bad"]) == ("Violated", 2000)
    if is_restarted:
        operator.restart()
    with backend.answer(body=NOTHING):
        operator.reconcile(NOW + 605)
        status = operator.status("burning")
        assert (condition(status)["reason"], status["events"]["bad"]) == ("BackendUnavailable", 2000)
        assert operator.run("gate", "burning").exit_code == 3
    operator.reconcile(NOW + 610)
    assert (operator.status("burning")["phase"], operator.status("burning")["events"]["bad"]) == ("Violated", 2000)


def test_a_backend_that_begins_anew_takes_away_nothing_that_was_counted(operator, backend):
    operator.apply("burning", spec("burning", window="1d", evaluationInterval="1m"))
    operator.reconcile(NOW + 545)
    series = service("burning", 1000, during(BURN, each=500), NOW - DAY, NOW + HOUR)
    with Prometheus(history=[(name, times[-51:], values[-51:]) for name, times, values in series]) as anew:
        backend.lead_to(anew.url)
        for seconds in (665, 725, 1000):
            operator.reconcile(NOW + seconds)
            assert (operator.status("burning")["phase"], operator.status("burning")["events"]["bad"]) == (
                "Violated",
                2000,
            )


@pytest.mark.parametrize("answers", [None, 1, 9, 20], ids=lambda count: f"{count or 'all'} empty")
def test_empty_answers_are_not_taken_for_the_start_of_history(operator, backend, answers):
    operator.apply("shop", spec("shop", evaluationInterval="1m"))
    with backend.answer(body=NOTHING, times=answers):
        operator.reconcile()
    operator.reconcile(NOW + 12)
    status = operator.status("shop")
    assert (status["window"]["coverage"], status["events"]["bad"]) == (100, 6900)


def test_figures_stand_when_only_a_query_for_the_burn_fails(operator, backend):
    errors, total = (
        f'sum(rate(requests_total{{job="burning"{code}}}[{{{{window}}}}]))' for code in (',code="500"', "")
    )
    operator.apply("query", {"target": 99.9, "window": "1d", "metricQuery": f"1 - {errors} / {total}"})
    with backend.answer("> -Inf", status=422, body={"status": "error", "errorType": "execution", "error": "no"}):
        operator.reconcile(NOW + 490)
    status = operator.status("query")
    assert (status["phase"], status["currentSLI"]) == ("Violated", pytest.approx(99.861, abs=0.001))
    assert (condition(status, "Burning")["status"], condition(status, "Burning")["reason"]) == (
        "Unknown",
        "QueryFailed",
    )


def test_a_member_that_many_composites_share_is_worked_out_once(operator, tmp_path, monkeypatch):
    for side in "ab":
        operator.apply(f"{side}0", spec("burning", window="1d", evaluationInterval="1m"))
    for depth, side in product(range(1, 14), "ab"):
        members = {"composite": {"objectives": [{"name": f"{other}{depth - 1}"} for other in "ab"]}}
        operator.apply(f"{side}{depth}", {"target": 99.9, "window": "1d", "indicator": members})
    asked, error_ratio = [], Past.error_ratio
    monkeypatch.setattr(Past, "error_ratio", lambda *arguments: asked.append(1) or error_ratio(*arguments))
    operator.reconcile(NOW + 490)
    assert len(asked) < 28 * 20
    left = operator.status("a0")["errorBudget"]["remaining"]
    assert operator.from_files("evaluate", tmp_path)["a13"]["status"]["errorBudget"]["remaining"] == left
    assert operator.drawn_budget("a13") == pytest.approx(left, abs=0.011)
    assert operator.items("report", "--period", "2025-12")["a13"]["worstHours"][0]["start"] == format_time(NOW)
    explained = operator.items("explain", "slo/a13", "--prometheus-url", operator.url)["a13"]["explanation"]
    assert explained["spent"] == pytest.approx(100 - left, abs=0.011)


@pytest.mark.parametrize(
    ("arguments", "why"),
    [(("evaluate", "--at", "0001-01-01"), "from 1970 to 2999"), (("explain", "--from", "1970-01-02"), "731 days")],
)
def test_a_time_out_of_all_reach_is_refused_at_once(operator, backend, arguments, why):
    result = operator.run(*arguments, "slos.yaml", "--prometheus-url", backend.url)
    assert (result.exit_code, why in result.stderr, backend.requests) == (2, True, [])
