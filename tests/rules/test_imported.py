"""Imported queries keep their meaning when things change within a bucket or a slice."""

import pytest

from slo_operator.manifests.importers.sampling import part_and_total
from slo_operator.promql import Template
from tests.support.promtool import PAGE, answer, counter, firings, render, requests
from tests.unit.manifests.forms import rate, raw
from tests.unit.manifests.samples import (
    ERRORS,
    GOOD,
    TOTAL,
    Import,
    events,
    openslo,
    plugin,
    pyrra,
    ratio_metric,
    slo_generator,
    sloth,
)

NO_RULES = "groups: []"
END = 70 * 60
# The hour begins at minute 10. A quarter of its requests fail, all between minutes 20 and 35.
SERIES = {
    'hits_total{code="500",pod="a"}': counter((20, 0), (15, 100), (35, 0)),
    'hits_total{code="200",pod="a"}': counter((20, 100), (15, 0), (35, 100)),
    "broken": [0] * 21 + [1] * 15 + [0] * 35,
    "one": [1] * 71,
    "early_maintenance": [0] * 15 + [1] * 30 + [0] * 26,
    "late_maintenance": [0] * 65 + [1] * 6,
    "generation": [1] * 60 + [2] * 11,
    'gone_pod{pod="a"}': [1] * 50 + ["stale"],
    'canary{pod="a"}': [1] * 71,
    # One zone fails and later the other, so the worse of the two fails twice as long as either.
    'lost_total{zone="a"}': counter((20, 0), (6, 100), (44, 0)),
    'lost_total{zone="b"}': counter((45, 0), (6, 100), (19, 0)),
    # It falls behind the hits, and catches up.
    "done_total": counter((20, 100), (6, 0), (19, 100), (6, 200), (19, 100)),
}
# Prometheus does not extrapolate a counter below zero, which would cost a rise from zero half a minute.
SERIES |= {name: [1000 + value for value in values] for name, values in SERIES.items() if "_total" in name}
BAD, FINE = 'hits_total{code="500"}', 'hits_total{code="200"}'


def over_the_hour(query):
    return sum(value for _, value in answer(NO_RULES, SERIES, Template.parse(query).over(3600 - 0.001), END))


def error_ratio(definition):
    expression = Import(definition).spec["indicator"]["expression"]
    return over_the_hour(expression["errors"]) / over_the_hour(expression["total"])


def counted(errors):
    return openslo(ratio_metric(True, bad=errors, total="sum(hits_total)"))


ERROR_RATIOS = {
    "a filter that holds during the errors": (sloth(events(f"{ERRORS} unless on () (early_maintenance == 1)")), 0),
    "a filter that holds at the end": (sloth(events(f"{ERRORS} unless on () (late_maintenance == 1)")), 0.25),
    "a raw quotient with a filter": (raw(f"({ERRORS} > 0 unless on () (late_maintenance == 1)) / {TOTAL}"), 0.25),
    "a filter on the total alone": (sloth(events(total=f"{TOTAL} unless on () (early_maintenance == 1)")), 0),
    "a threshold on the total": (raw(f"{rate(BAD, '2m')} / ({rate(FINE, '2m')} > 1)"), 0),
    "a filter on a total by pod": (
        sloth(
            events(
                ERRORS.replace("sum", "sum by (pod) "),
                f"{TOTAL.replace('sum', 'sum by (pod) ')} unless on () (late_maintenance == 1)",
            )
        ),
        15 / 54,
    ),
    "a filter with a range": (
        sloth(events(f"{rate(BAD, '5m')} unless on () (changes(generation[5m]) > 0)", rate("hits_total", "5m"))),
        0.25,
    ),
    "a join with a pod that goes": (
        sloth(events(f"sum(rate({BAD}[{{{{.window}}}}]) * on (pod) group_left gone_pod)")),
        0.25,
    ),
    "a counter with a filter": (counted(f"sum({BAD} and on (pod) (canary == 1))"), 0.25),
    "a counter with a join": (counted(f"sum({BAD} * on (pod) group_left canary)"), 0.25),
}


@pytest.mark.parametrize(("definition", "expected"), ERROR_RATIOS.values(), ids=ERROR_RATIOS)
def test_a_condition_is_judged_when_the_errors_happen(definition, expected):
    assert error_ratio(definition) == pytest.approx(expected)


WORST, LEAST = (rate("lost_total").replace("sum", name) for name in ("max", "min"))
BACKLOG = f"{TOTAL} - {rate('done_total')}"
NOT_ADDITIVE = {
    "max": (sloth(events(WORST)), 0.2),
    "max in a raw quotient": (raw(f"{WORST} / {TOTAL}"), 0.2),
    "max of counters": (counted("max(lost_total)"), 0.2),
    "min": (sloth(events(LEAST)), 0),
    "a difference with a floor": (sloth(events(f"clamp_min({BACKLOG}, 0)")), 0.1),
    "a difference above zero": (sloth(events(f"({BACKLOG}) > 0 or vector(0)")), 0.1),
    "the size of a difference": (sloth(events(f"abs({BACKLOG})")), 0.2),
}


@pytest.mark.parametrize(("definition", "expected"), NOT_ADDITIVE.values(), ids=NOT_ADDITIVE)
def test_what_does_not_add_up_over_an_hour_is_taken_each_minute(definition, expected):
    assert error_ratio(definition) == pytest.approx(expected)


def test_a_fallback_beside_results_with_labels_does_not_dilute_them():
    assert error_ratio(raw("(canary * on () group_left () broken) or vector(0)")) == pytest.approx(0.25)


GONE, MEAN = rate("gone_total"), rate("gone_total").replace("sum", "avg")
SLICES = {"timeSliceTarget": 0.9}
WITH_FALLBACKS = {
    "a raw ratio that falls back to good": raw("1 - (avg(gone_ratio) or vector(1))"),
    "a raw ratio that falls back to bad": raw("1 - (avg(gone_ratio) or vector(0))"),
    "a raw absent": raw("absent(gone_ratio) or vector(0)"),
    "sampled sides": sloth(events(f"{MEAN} or vector(0)", f"{MEAN} or vector(1)")),
    "sampled sides that blame absence": sloth(events(f"{MEAN} or vector(1)", f"{MEAN} or vector(1)")),
    "a number as the total": sloth(events("3 - (sum(gone) or vector(0))", "3")),
    "slices": openslo(
        ratio_metric(good=f"{GONE} or vector(0)", total=f"{GONE} or vector(1)"), SLICES, budgetingMethod="Timeslices"
    ),
}


@pytest.mark.parametrize("definition", WITH_FALLBACKS.values(), ids=WITH_FALLBACKS)
def test_a_fallback_invents_no_events_where_the_backend_has_no_series(definition):
    result = Import(definition)
    (fields,) = result.spec["indicator"].values()
    queries = [Template.parse(text).over(3600) for name, text in fields.items() if name != "slice"]
    assert answer(NO_RULES, SERIES, " or ".join(f"({query})" for query in queries), END) == []
    assert "the absent alert tells" in result.remarks


@pytest.mark.parametrize(
    "definition",
    [raw("max(max_over_time(alarm[30s])) or vector(0)"), sloth(events("sum(alarm) or vector(0)", "1"))],
    ids=["raw", "events"],
)
def test_a_series_that_exists_only_in_trouble_leaves_the_other_minutes_good(definition):
    result = Import(definition)
    series = {"alarm": ["_"] * 21 + [1] * 15 + ["stale"], "up": ["_"] * 21 + [1] * 50}
    sides = (Template.parse(result.spec["indicator"]["expression"][side]).over(3599) for side in ("errors", "total"))
    assert [value for side in sides for _, value in answer(NO_RULES, series, side, END)] == [15, 50]
    assert "a misspelt or stopped metric goes unnoticed" in result.remarks


def test_a_series_that_the_query_looks_far_back_for_is_seen_for_as_long():
    expression = Import(raw("1 - (max(max_over_time(backup_ok[1h])) or vector(0))")).spec["indicator"]["expression"]
    minutes = Template.parse(expression["total"]).over(3599)
    assert [value for _, value in answer(NO_RULES, {"backup_ok": ["_"] * 11 + [1]}, minutes, END)] == [60]


def test_a_fallback_still_holds_while_the_series_are_there():
    assert error_ratio(raw("sum(broken == 1) or vector(0)")) == pytest.approx(0.25)


SLICED = {
    "short ranges": ratio_metric(bad=rate(BAD, "5m"), total=rate("hits_total", "5m")),
    "two short ranges": ratio_metric(bad=rate(BAD, "2m"), total=rate("hits_total", "5m")),
    "a filter": ratio_metric(bad=f"{ERRORS} unless on () (late_maintenance == 1)", total=TOTAL),
    "gauges": ratio_metric(False, bad="broken", total="one"),
    "a raw gauge": {"ratioMetric": ratio_metric(raw="broken")["ratioMetric"] | {"rawType": "failure"}},
}


@pytest.mark.parametrize("sli", SLICED.values(), ids=SLICED)
@pytest.mark.parametrize(("target", "verdict"), [(0.73, 1), (0.77, 0)])
def test_a_slice_is_judged_by_all_of_its_minutes(sli, target, verdict):
    definition = openslo(sli, {"timeSliceTarget": target, "timeSliceWindow": "1h"}, budgetingMethod="Timeslices")
    query = Template.parse(Import(definition).spec["indicator"]["timeSlices"]["query"]).over(3600)
    assert [value for _, value in answer(NO_RULES, SERIES, query, END)] == [verdict]


@pytest.mark.parametrize(
    "definition",
    [
        sloth(events(*(f"sum_over_time({name}[{{{{.window}}}}:{{{{.window}}}}])" for name in ("broken", "one")))),
        raw("avg_over_time(broken[{{.window}}:{{.window}}])"),
        sloth(events(*(f"sum({name} - {name} offset {{{{.window}}}})" for name in (BAD, "hits_total")))),
    ],
    ids=["a step", "a step in a raw ratio", "an offset"],
)
def test_the_window_is_five_minutes_wherever_it_stands_in_a_sampled_query(definition):
    assert error_ratio(definition) == pytest.approx(0.25)


def test_a_boundary_is_found_as_prometheus_3_spells_it():
    errors = f"""{rate("took_count")} - {rate('took_bucket{le="2"}')} + {rate("lost_total")}"""
    series = {"took_count": counter((70, 100)), 'took_bucket{le="2.0"}': counter((70, 95)), "lost_total": [0] * 71}
    query = Template.parse(Import(sloth(events(errors, rate("took_count")))).spec["indicator"]["expression"]["errors"])
    assert [value for _, value in answer(NO_RULES, series, query.over(3600), END)] == [pytest.approx(300)]


@pytest.mark.parametrize("aggregation", ["sum by (site) ", "sum without (code) "])
def test_a_page_has_the_values_that_its_templates_read(aggregation):
    sides = (rate(side).replace("sum", aggregation) for side in ('requests_total{code="500"}', "requests_total"))
    labels = {"route": "{{ $labels.team }}-{{ $labels.site }}", "site": "{{ $labels.site }}"}
    (slo,) = Import(sloth(events(*sides), labels={"team": "pay"}, alerting={"labels": labels})).manifests
    series = requests((20, 1), labels=',site="eu"') | requests((20, 0), labels=',site="us"')
    page = firings(render(slo), series).one(PAGE)
    assert (page.labels["route"], page.labels["site"]) == ("pay-eu", "eu")


def test_an_openslo_condition_pages_at_its_own_burn_rate_after_its_own_wait():
    test = {"kind": "burnrate", "op": "gte", "threshold": 3, "lookbackWindow": "10m", "alertAfter": "5m"}
    policy = {"spec": {"conditions": [{"spec": {"severity": "page", "condition": test}}]}}
    sli = ratio_metric(True, bad='requests_total{code="500"}', total="requests_total")
    (slo,) = Import(openslo(sli, alertPolicies=[policy])).manifests
    # A burn rate of 4 takes eight minutes to lift the ten minutes' above 3.
    assert firings(render(slo), requests((20, 0), (20, 0.02))).one(PAGE).first == pytest.approx(33, abs=1)


ORIGINALS = {
    "a mean of ratios": (sloth(), 0.25),
    "series against a number": (sloth(events("1 - canary + on () group_left () broken", "2")), 0.125),
    "good events": (openslo(ratio_metric(True, good='sum(hits_total{code="200"})', total="sum(hits_total)")), 0.75),
    "over the whole window": (pyrra({"bool_gauge": {"metric": "broken"}}), 0.25),
}


@pytest.mark.parametrize(("definition", "share"), ORIGINALS.values(), ids=ORIGINALS)
def test_the_original_queries_give_the_old_tools_figure(definition, share):
    (original,) = Import(definition).originals
    part, total = (
        over_the_hour(query if original.spans_the_window else f"sum_over_time({query}[{{{{window}}}}:1m])")
        for query in part_and_total(original)
    )
    assert part / total == pytest.approx(share)


@pytest.mark.parametrize(
    ("good", "bad", "expected"),
    [(FINE, 'lost_total{zone="a"}', 600 / 5100), (FINE, "unborn_total", 0), ("unborn_total", BAD, 1)],
)
def test_slo_generators_total_is_the_good_and_the_bad_also_while_one_has_no_series(good, bad, expected):
    definition = slo_generator(sli={"filter_good": good, "filter_bad": bad})
    assert error_ratio(definition) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("retries", "events"), [(50, 3000), (None, 6000)])
def test_koopers_retries_are_no_events(retries, events):
    series = {'kooper_controller_processed_event_duration_seconds_count{controller="c"}': counter((70, 100))}
    if retries:
        series['kooper_controller_queued_events_total{controller="c",requeue="true"}'] = counter((70, retries))
    total = Import(plugin("kubernetes/kooper/availability", controller="c")).spec["indicator"]["expression"]["total"]
    ((_, value),) = answer(NO_RULES, series, Template.parse(total).over(3600), END)
    assert value == pytest.approx(events)


@pytest.mark.parametrize(
    "definition",
    [
        plugin("haproxy/frontend/availability"),
        plugin("coredns/latency", bucket="1"),
        slo_generator(),
        slo_generator("query_sli", {"expression": f"{GOOD} / {TOTAL}".replace("{{.window}}", "window")}),
    ],
)
def test_the_original_figure_of_a_plugin_or_of_slo_generator_can_be_asked(definition):
    (original,) = Import(definition).originals
    series = {
        name: counter((70, per_minute))
        for name, per_minute in {
            'haproxy_frontend_http_responses_total{code="5xx"}': 10,
            'haproxy_frontend_http_responses_total{code="2xx"}': 90,
            'coredns_dns_request_duration_seconds_bucket{le="1"}': 90,
            "coredns_dns_request_duration_seconds_count": 100,
            BAD: 10,
            FINE: 90,
        }.items()
    }
    part, total = (answer(NO_RULES, series, Template.parse(q).over(3600), END)[0][1] for q in part_and_total(original))
    assert part / total == pytest.approx(0.9 if original.part_is_good else 0.1)
