import pytest

from tests.unit.manifests.forms import ALL, COUNT, FAST, FORMS, rate, raw
from tests.unit.manifests.samples import ERRORS, GOOD, TOTAL, Import, events, openslo, ratio_metric, sloth


@pytest.mark.parametrize("name", FORMS)
def test_each_form_becomes_the_most_exact_indicator_with_nothing_lost(name):
    result = Import(FORMS[name].definition)
    assert list(result.spec["indicator"]) == [FORMS[name].kind]
    assert result.is_complete, result.remarks


@pytest.mark.parametrize(("le", "threshold"), [('="0.2"', "0.2"), ('="1.0"', "1"), (r'=~"10(\\.0)?"', "10")])
def test_a_bucket_against_the_last_bucket_becomes_a_threshold_and_leaves_no_le(le, threshold):
    good = FAST.replace('="0.2"', le)
    assert Import(openslo(ratio_metric(good=good, total=ALL))).spec["indicator"] == {
        "latency": {"histogram": "took_seconds", "threshold": threshold}
    }


def test_a_bucket_with_other_matchers_than_its_total_stays_a_ratio_and_matches_both_spellings():
    good = rate('took_seconds_bucket{code="200",le="1"}')
    ratio = Import(openslo(ratio_metric(good=good, total=ALL))).spec["indicator"]["ratio"]
    assert ratio["good"] == r'took_seconds_bucket{code="200",le=~"1(\\.0)?"}'


def test_a_difference_from_another_total_is_not_mistaken_for_good_events():
    errors = f"{rate('started_total')} - {rate('done_total')}"
    assert Import(sloth(events(errors))).spec["indicator"]["expression"] == {
        "errors": "sum(increase(started_total[{{window}}])) - sum(increase(done_total[{{window}}]))",
        "total": "sum(increase(hits_total[{{window}}]))",
    }


def test_a_rate_that_is_compared_with_a_number_stays_a_rate_and_is_sampled():
    expression = Import(sloth(events(f"{ERRORS} > 0.1"))).spec["indicator"]["expression"]
    assert '(sum(rate(hits_total{code="500"}[5m])) > 0.1)' in expression["errors"]
    assert expression["total"] == "sum_over_time((sum(rate(hits_total[5m])) > -Inf)[{{window}}:1m])"


def test_an_offset_is_kept_and_so_is_not_counted_as_a_plain_selector():
    errors, total = (query.replace("]", "] offset 1m") for query in (ERRORS, TOTAL))
    assert "offset 1m" in Import(sloth(events(errors, total))).spec["indicator"]["expression"]["total"]


def test_a_raw_query_is_the_share_of_errors_and_not_the_sli():
    assert Import(raw("avg(lost_ratio)")).spec["indicator"]["expression"] == {
        "errors": "sum_over_time((avg(lost_ratio) > -Inf)[{{window}}:1m])",
        "total": "count_over_time((avg(lost_ratio) > -Inf)[{{window}}:1m])",
    }


def test_labels_that_both_queries_sum_by_become_groups():
    errors, total = ERRORS.replace("sum", "sum by (route, code) "), f"{TOTAL} by (route)"
    assert Import(sloth(events(errors, total))).spec["groupBy"] == ["route"]


def test_metricsql_is_refused_under_the_field_name_of_the_old_tool():
    result = Import(sloth(events("histogram_share(1, x)")))
    assert result.manifests == []
    assert "slos[0].sli.events.error_query: not converted" in result.remarks
    assert "MetricsQL" in result.remarks


@pytest.mark.parametrize(
    "condition",
    [
        "and on () (hour() > 8)",
        "unless on () (changes(deploys[5m]) > 0)",
        "* on () group_left () weight",
        "/ scalar(n)",
    ],
)
def test_a_filter_or_join_is_sampled_with_its_own_ranges(condition):
    errors = Import(sloth(events(f"{ERRORS} {condition}"))).spec["indicator"]["expression"]["errors"]
    original = f"{ERRORS.replace('{{.window}}', '5m')} {condition}"
    assert errors == f"sum_over_time((({original}) > -Inf)[{{{{window}}}}:1m])"


@pytest.mark.parametrize(
    "definition",
    [
        sloth(events(total=f"{TOTAL} and on () (hour() > 8)")),
        sloth(events(total=f"{TOTAL} * on () (open == 1)")),
        sloth(events(total=f"{TOTAL} > 10")),
        raw(f"{ERRORS} / ({TOTAL} > 10)"),
        raw(f"({ERRORS} / {TOTAL}) and on () (hour() > 8)"),
        openslo(ratio_metric(bad=ERRORS, total=f"{TOTAL} unless on () (closed == 1)")),
    ],
)
def test_a_total_that_is_empty_by_design_pages_nobody(definition):
    result = Import(definition)
    assert (result.spec["absentAfter"], result.spec["alerting"]) == ("4d", {"absent": {"enabled": False}})
    assert "the absent alert is off" in result.remarks
    assert result.is_complete


@pytest.mark.parametrize(
    "definition", [sloth(events(f"{ERRORS} unless on () closed")), raw(f"({ERRORS} unless on () closed) / {TOTAL}")]
)
def test_a_filter_on_the_errors_alone_leaves_the_absent_alert_on(definition):
    assert not {"absentAfter", "alerting"} & set(Import(definition).spec)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('lost{window="{{.window}}"}', 'lost{window="5m"}'),
        ('lost{window=~"{{ .window }}|x"}', 'lost{window=~"5m|x"}'),
        ("lost:rate{{.window}}", "lost:rate5m"),
    ],
)
def test_the_window_in_a_name_or_label_picks_the_shortest_recording_aloud(old, new):
    result = Import(raw(f"avg({old})"))
    assert f"avg({new})" in result.spec["indicator"]["expression"]["errors"]
    assert "note: the window in a name or label became 5m" in result.remarks


@pytest.mark.parametrize(
    ("aggregation", "is_merged"),
    [("sum without (code) ", True), ("", True), ("sum by (route) ", False), ("sum", False)],
)
def test_series_that_come_to_share_a_budget_are_pointed_out(aggregation, is_merged):
    result = Import(sloth(events(*(query.replace("sum", aggregation) for query in (ERRORS, TOTAL)))))
    assert ("spec.groupBy" in result.remarks, result.is_complete) == (is_merged, True)


def test_a_note_on_the_queries_hides_no_unknown_field_beside_them():
    sli = {"events": {"error_query": "lost", "total_query": "sent", "extra": 1}}
    assert "sli.events.extra: not carried over" in Import(sloth(sli)).remarks


NATIVE = rate("took_seconds")
BY_ROUTE = ERRORS.replace("sum", "sum by (route) ")


@pytest.mark.parametrize(
    ("errors", "is_sampled"),
    [
        (ERRORS.replace("sum", "avg"), True),
        ("sum(max without (replica) (rate(lost_total[{{.window}}])))", True),
        (f"{TOTAL} * (1 - {rate('ok_total')} / {rate('tried_total')})", True),
        (f"{ERRORS} > 0 or {rate('lost_total')}", True),
        (f"clamp_min({GOOD} - {ERRORS}, 0)", False),
        (f"clamp_min({ALL} - {FAST}, 0)", False),
        (f"{ERRORS} > 0 or 0 * {TOTAL}", False),
        (f"histogram_count({NATIVE}) * histogram_fraction(1, +Inf, {NATIVE})", False),
    ],
)
def test_a_query_is_sampled_only_if_its_counts_do_not_add_up(errors, is_sampled):
    expression = Import(sloth(events(errors))).spec["indicator"]["expression"]
    assert expression["errors"].endswith("[{{window}}:1m])") == is_sampled


@pytest.mark.parametrize(
    ("query", "is_outage"),
    [
        (f"1 - ({GOOD} / {TOTAL} or on () vector(0))", True),
        (f"{ERRORS} / {TOTAL} or vector(1)", True),
        (f"1 - ({GOOD} or vector(0)) / ({TOTAL} or vector(1))", True),
        (f"1 - {GOOD} / clamp_min({TOTAL}, 0.001)", True),
        (f"1 - {GOOD} / ({TOTAL} + 0.001)", True),
        (f"({ERRORS} or absent(hits_total)) / ({TOTAL} or vector(1))", True),
        (f"1 - ({GOOD} / {TOTAL} or vector(1))", False),
        (f"1 - ({GOOD} or vector(0)) / {TOTAL}", False),
        (f"{ERRORS} / ({TOTAL} + 0.001)", False),
        (f"{ERRORS} / {TOTAL} or vector(0)", False),
    ],
)
def test_a_ratio_that_takes_idle_time_for_an_outage_is_named(query, is_outage):
    assert ("note: the queries take a time without events" in Import(raw(query)).remarks) == is_outage


IDLE_IS_BAD = ratio_metric(good=f"{GOOD} or vector(0)", total=f"{TOTAL} or vector(1)")


@pytest.mark.parametrize(
    ("definition", "is_named"),
    [
        (openslo(IDLE_IS_BAD), True),
        (sloth(events(f"{ERRORS} or vector(1)", f"{TOTAL} or vector(1)")), True),
        (sloth(events(f"{ERRORS} or vector(0)", f"{TOTAL} or vector(1)")), False),
        (sloth(events("3 - sum(up)", "vector(3)")), False),
        (openslo(IDLE_IS_BAD, {"timeSliceTarget": 0.9}, budgetingMethod="Timeslices"), False),
    ],
)
def test_an_outage_without_events_that_no_longer_counts_is_named(definition, is_named):
    result = Import(definition)
    assert ("note: the queries take a time without events" in result.remarks, result.is_complete) == (is_named, True)


@pytest.mark.parametrize(
    ("errors", "is_named"),
    [
        (f"{ERRORS} + {rate('lost_total')}", True),
        (f"({ERRORS} + {rate('lost_total')}) or vector(0)", True),
        (f"{TOTAL} - {GOOD} - {rate('cancelled_total')}", True),
        (f"({ERRORS} or vector(0)) + ({rate('lost_total')} or vector(0))", False),
        (f"({BY_ROUTE} or vector(0)) + ({BY_ROUTE} or vector(0))", True),
        (f"({BY_ROUTE} or 0 * {BY_ROUTE}) + ({BY_ROUTE} or 0 * {BY_ROUTE})", False),
        (f"{TOTAL} - {rate('ok_total')}", False),
        (f"clamp_min({TOTAL} - {GOOD}, 0)", False),
    ],
)
def test_a_term_whose_absence_would_hide_the_other_errors_is_named(errors, is_named):
    result = Import(sloth(events(errors)))
    assert ("which counts as no errors" in result.remarks, result.is_complete) == (is_named, True)


@pytest.mark.parametrize(
    "errors",
    [
        f"clamp_min({COUNT} - {FAST}, 0)",
        f"clamp_min({ALL} - ({FAST} or vector(0)), 0) or vector(0)",
        f"abs({COUNT} - {FAST})",
        f"({COUNT} - {FAST}) > 0",
        f"sum({COUNT[3:]} - ignoring (le) {FAST[3:]})",
    ],
)
def test_a_guarded_count_less_a_bucket_is_a_latency(errors):
    for definition in (sloth(events(errors, COUNT)), raw(f"({errors}) / {ALL}")):
        assert Import(definition).spec["indicator"] == {"latency": {"histogram": "took_seconds", "threshold": "0.2"}}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('le="2"', r'le=~"2(\\.0)?"'),
        ('le!="2.0"', r'le!~"2(\\.0)?"'),
        ('le=~"0.5|2"', r'le=~"0\\.5|2(\\.0)?"'),
        ('le="1000000"', r'le=~"1000000(\\.0)?|1e\\+06"'),
        ('le="0.50"', r'le=~"0\\.5|0\\.50"'),
        ('quantile="1"', r'quantile=~"1(\\.0)?"'),
        *((same, same) for same in ('le="0.5"', 'le="+Inf"', 'le=~"2.*"', 'code="200"')),
    ],
)
def test_a_boundary_matches_every_spelling_in_any_query(old, new):
    assert f"x{{{new}}}" in Import(raw(f"avg(x{{{old}}})")).spec["indicator"]["expression"]["errors"]


@pytest.mark.parametrize("left", ["[]", "[ ]", "[:1m]", "[<no value>]", "[5m] offset "])
def test_a_placeholder_that_helm_took_is_named(left):
    result = Import(sloth(events(ERRORS.replace("[{{.window}}]", left))))
    assert (result.manifests, "Helm takes the placeholder" in result.remarks) == ([], True)


@pytest.mark.parametrize(
    "query", [rate('x{job="{{ .Values.job }}"}'), rate("x", '{{ "{{.window}}" }}'), rate("x", "{{`{{.window}}`}}")]
)
def test_a_chart_that_is_not_rendered_is_refused(query):
    result = Import(sloth(events(query)))
    assert (result.manifests, "helm template" in result.remarks) == ([], True)


def test_brackets_in_a_labels_value_are_no_empty_range():
    assert Import(sloth(events(rate('hits_total{path="/a[]"}')))).is_complete
