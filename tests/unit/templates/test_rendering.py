import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slo_operator.api.labels import is_label_value, parse_selector
from slo_operator.api.template import TemplateSpec, TemplateStatus
from slo_operator.problems import InvalidSpec
from slo_operator.promql import Selector
from slo_operator.promql.go_template import check_template
from slo_operator.promql.template import PROMQL
from slo_operator.templates.matches import MatchResult, share_of, template_status
from slo_operator.templates.placeholders import (
    BadPlaceholder,
    UnfitMatch,
    Workload,
    fill_alert_text,
    fill_label,
    fill_query,
    fill_text,
)
from slo_operator.templates.rendering import compile_template
from tests.support.templates import template

VALUES = st.text(st.sampled_from("ab\"'`\\{}()[]$.*|,#\n é"), min_size=1, max_size=12)


def compiled(**fields):
    return compile_template("web", TemplateSpec.model_validate(template(**fields)["spec"]), PROMQL)


@given(VALUES, st.sampled_from("\"'`"))
def test_a_value_stays_the_text_of_its_string_in_every_quote_style(value, mark):
    query = fill_query('m{a="<$(name)>",b=~"$(name)-.+",c="d"}'.replace('"', mark), lambda _: value)
    equal, regex, last = Selector.parse(query).matchers
    assert (equal.value, last.value) == (f"<{value}>", "d")
    assert re.fullmatch(regex.value, f"{value}-1")
    assert not re.fullmatch(regex.value, f"{'x' * len(value)}-1")


@pytest.mark.parametrize(
    ("query", "value", "filled"),
    [
        ("$(name)_total", "shop", "shop_total"),
        ("m > bool $(name)", "0.5", "m > bool 0.5"),
        ('m{a=~"$(name)?"}', "a.b", r'm{a=~"(?:a\\.b)?"}'),
        ('m{a=~"(?i)[a-z]{2}(x|$(name))"}', "a.b", r'm{a=~"(?i)[a-z]{2}(x|a\\.b)"}'),
        ('m{a="$$(name)"}', "x", 'm{a="$(name)"}'),
        ("m # of $(name)\n", "\nor n", "m \n"),
        ('label_replace(m, "a", "$(name)", "b", "$(name)")', "$1", r'label_replace(m, "a", "$$1", "b", "\\$1")'),
    ],
)
def test_a_value_is_escaped_for_its_place_in_a_query(query, value, filled):
    assert fill_query(query, lambda _: value) == filled


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("$(name)_total", "my-shop"),
        ("$(name)", "a or b"),
        ("$(name)", "1"),
        ("$(name)", "NaN"),
        ("a $(name) b", "unless"),
        ('m{$(name)="a"}', "__name__"),
        ("m > bool $(name)", "other_metric"),
    ],
)
def test_outside_quotes_a_value_cannot_change_the_query(query, value):
    with pytest.raises(UnfitMatch):
        fill_query(query, lambda _: value)


@pytest.mark.parametrize(
    "query",
    ["$(name)(m)", "m[$(name)]", 'm{a=~"[$(name)]"}', r"m{a=~`\$(name)`}", r'm{a="\$(name)"}', "$(nme)", "$(name"],
)
def test_a_placeholder_that_no_escape_is_right_for_is_the_templates_mistake(query):
    with pytest.raises(BadPlaceholder):
        fill_query(query, lambda _: "x")


@given(VALUES)
def test_a_value_is_text_in_an_alert_and_valid_in_a_label(value):
    text = fill_alert_text("{$(name){$(name) {{ $value }}", lambda _: value)
    check_template(text)
    assert re.sub(r'\{\{ "(\{+)" \}\}', r"\1", text) == f"{{{value}{{{value} {{{{ $value }}}}"
    assert is_label_value(fill_label("$(name)", lambda _: value * 9))
    assert fill_text("$(name)!", lambda _: value) == f"{value}!"


def test_inside_an_action_a_placeholder_needs_quotes_and_a_plain_value():
    assert fill_alert_text('{{ eq $labels.a "$(name)" }}', lambda _: "a-b") == '{{ eq $labels.a "a-b" }}'
    with pytest.raises(UnfitMatch):
        fill_alert_text('{{ query "up{a=`$(name)`}" }}', lambda _: "`} or b")
    with pytest.raises(BadPlaceholder):
        fill_alert_text("{{ $(name) }}", lambda _: "x")


def test_each_field_gets_its_own_escape():
    note = "$(annotations.note)"
    made = compiled(metadata={"labels": {"n": note}}, description=note, alerting={"page": {"labels": {"query": note}}})
    slo = made.render(Workload("shop", "cart", {}, {"note": "a {{b}}"}))
    assert (slo.metadata.name, slo.metadata.labels["n"], slo.spec.deletion_policy) == ("cart-web", "a-b", "Retain")
    assert (slo.spec.description, slo.spec.alerting.page.labels) == ("a {{b}}", {"query": 'a {{ "{{" }}b}}'})


@pytest.mark.parametrize(("text", "target"), [("99.5", 99.5), (" 99% ", 99), ("0.95", 0.95)])
def test_an_annotation_sets_the_target(text, target):
    assert compiled().render(Workload("a", "b", {}, {"target.slo-operator.dev/web": text})).spec.target == target


@pytest.mark.parametrize("text", ["100", "1", "nan", "high", "", "0.5%", "99,9"])
def test_a_target_that_cannot_be_is_the_matchs_fault(text):
    with pytest.raises(UnfitMatch, match=r"target\.slo-operator\.dev/web"):
        compiled().render(Workload("a", "b", {}, {"target.slo-operator.dev/web": text}))


def test_a_template_is_checked_without_a_match_as_far_as_no_value_decides():
    latency = {"histogram": "$(labels.metric)", "threshold": "$(annotations.limit)"}
    compiled(indicator={"latency": latency}, timeZone="$(annotations.zone)")
    with pytest.raises(InvalidSpec) as error:
        compiled(service="$(nme)", indicator={"ratio": {"errors": "rate(a[5m])", "total": 'b{a="$(name)"}'}})
    fields = [mistake.field for mistake in error.value.mistakes]
    assert fields == ["spec.template.spec.service", "spec.template.spec.indicator.ratio.errors"]


def test_a_shards_selector_is_read_as_kubectl_reads_it():
    labels = {"a": "1", "example.com/in": "x"}
    taken = ["", "a=1", "a == 1,!b", "b!=1", "a in (2, 1),example.com/in", "b notin (1)", "a>0"]
    left = ["a=2", "b", "!a", "a!=1", "a notin (1,2)", "a=1,b in (1)", "a<1", "b=", "b>0", "a in ()"]
    assert [selector for selector in taken + left if parse_selector(selector)(labels)] == taken


def test_shards_add_up_and_one_that_is_behind_or_gone_is_not_counted_as_ready():
    def written(status, shard, ready, generation, now):
        results = [MatchResult(is_ready=True)] * ready + [MatchResult(is_unassigned=True)]
        return template_status(status, share_of(results, shard, "", generation, now), now, is_sharded=True)

    both = written(written(TemplateStatus(), "a", 2, 1, 0), "b", 3, 1, 0)
    assert (both.matched, both.ready) == (6, 5)
    assert written(both, "a", 2, 1, 300) == both
    blind = share_of([], "b", "", 1, 0).model_copy(update={"list_failure": "forbidden"})
    assert written(template_status(both, blind, 0, is_sharded=True), "a", 2, 1, 1).conditions[0].reason == "ListFailed"
    edited = written(both, "a", 2, 2, 300)
    assert (edited.matched, edited.ready, edited.conditions[0].status) == (6, 2, "False")
    assert written(edited, "a", 2, 2, 1800).matched == 3


@pytest.mark.parametrize("operator", ["=", "=~"])
def test_an_empty_value_does_not_select_the_series_that_lack_the_label(operator):
    with pytest.raises(UnfitMatch, match="lack the label"):
        fill_query(f'm{{app{operator}"$(labels.app)"}}', lambda _: "")
    assert fill_query(f'm{{app{operator}"web$(labels.app)"}}', lambda _: "") == f'm{{app{operator}"web"}}'
