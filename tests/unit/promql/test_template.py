import re

import pytest

from slo_operator.promql import MAX_NESTING, Matcher, PromQLError, Selector, Template

EU = Matcher("region", "=", "eu")


def test_the_authors_text_is_sent_with_only_the_placeholder_filled_and_comments_removed():
    template = Template.parse("SUM(rate(x{a='{{window}} #'}[{{ window }}]))by(a) # over {{window}}")
    assert template.over(5400) == "SUM(rate(x{a='{{window}} #'}[1h30m]))by(a)"


def test_a_placeholder_in_a_string_or_comment_is_none():
    assert not Template.parse('x{a="{{window}}"} # {{window}}').has_window


@pytest.mark.parametrize("text", ["0.5", "scalar(x) / 2", "-(time())"])
def test_a_scalar_becomes_a_vector(text):
    assert Template.parse(text).over(60) == f"vector({text})"


@pytest.mark.parametrize(
    ("text", "narrowed"),
    [
        ("a * on(x) group_left() (b)", 'a{region="eu"} * on (x) group_left () (b{region="eu"})'),
        ("a > bool ignoring(x) group_right(y) b", 'a{region="eu"} > bool ignoring (x) group_right (y) b{region="eu"}'),
        ("topk(3, x) without (a)", 'topk without (a) (3, x{region="eu"})'),
        ("rate(x[{{window}}] offset -1h)", 'rate(x{region="eu"}[1m] offset -1h)'),
        ("max_over_time(x[{{window}}:10s] @ end())", 'max_over_time(x{region="eu"}[1m:10s] @ end())'),
        (r'label_replace(x, "a", "$1", "b", `\d`)', r'label_replace(x{region="eu"}, "a", "$1", "b", "\\d")'),
        ("holt_winters(x[1h], 0.5, .5)", 'holt_winters(x{region="eu"}[1h], 0.5, 0.5)'),
    ],
)
def test_matchers_reach_every_selector_and_change_nothing_else(text, narrowed):
    assert Template.parse(text).where(EU).over(60) == narrowed


def test_selectors_are_listed_once_in_the_order_of_the_text():
    template = Template.parse('rate(b[5m]) / (a{region="eu"} + b)')
    assert template.selectors() == (Selector("b"), Selector("a", (EU,)))


@pytest.mark.parametrize("opaque", [False, True])
@pytest.mark.parametrize("text", ['f(x{a="b"}[{{window}}:1m])', "f (\n x{ a=`b` } [{{ window }} : 1m] # c\n)"])
def test_the_canonical_form_that_ledgers_are_keyed_by_ignores_layout_and_dialect(text, opaque):
    canonical = Template.parse(text.replace("f", "rate"), opaque=opaque).canonical()
    assert canonical == '["rate","(","x","{","a","=",["b"],"}","[","{{window}}",":","1m","]",")"]'


@pytest.mark.parametrize("opaque", [False, True])
def test_the_canonical_form_ignores_the_order_of_matchers_and_nothing_of_their_meaning(opaque):
    def canonical(matchers):
        return Template.parse(f"x{{{matchers}}} / y{{}}", opaque=opaque).canonical()

    assert canonical('b="2", a=",",') == canonical('a=",",b="2"') != canonical('a="2",b=","')


@pytest.mark.parametrize("opaque", [False, True])
@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("sum(increase(t[1h]))", []),
        ("sum(increase(t[1h])) or sum(increase(old[1h]))", []),
        ("(sum(a) or vector(0)) + (sum(b) or 0 * sum(up))", ["a", "b"]),
        ("sum(a) or vector(0) * sum(up)", ["a"]),
        ("sum(t and on (instance) up) or vector(0)", ["t"]),
        ("sum(t * on (pod) group_left () info) or vector(0)", ["t"]),
        ("count_over_time((max(ALERTS) or vector(0))[1h:1m])", []),
        ("sum_over_time(sum(rate(ok[5m]))[1h:1m]) + (sum(increase(failed[1h])) or vector(0))", []),
        ("sum(increase(t[1h] offset 15m)) or vector(0)", []),
    ],
)
def test_a_fallback_shows_the_series_that_it_stands_in_for(text, names, opaque):
    assert [selector.name for selector in Template.parse(text, opaque=opaque).selectors_behind_fallback()] == names


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("avg_over_time((lag < bool 60)[{{window}}])", "[{{window}}:]"),
        ("rate(x[{{.window}}])", "the only one is written {{window}}"),
        ("job:errors:rate{{window}}", "never part of a name"),
        ("x[{{window}}]", "gives a range"),
        ("(x[5m:])", "gives a range"),
        ('"up"', "gives a string"),
        ("rate(x)", "give the selector a range"),
        ("histogram_share(1, x)", "MetricsQL"),
        ("sum(x", "missing )"),
        ("x @ 1e30", "does not parse"),
        ("x" * 20_000, "characters long"),
    ],
    ids=lambda value: value[:40],
)
def test_a_query_that_cannot_work_is_refused_with_its_fix(text, advice):
    with pytest.raises(PromQLError, match=re.escape(advice)):
        Template.parse(text)


@pytest.mark.parametrize(
    "nest",
    [
        lambda depth: "(" * depth + "x" + ")" * depth,
        lambda depth: "x" + "+x" * depth,
        lambda depth: "x" + " OR x" * depth,
        lambda depth: "-" * depth + "x",
    ],
)
def test_nesting_is_taken_up_to_the_limit_and_no_further(nest):
    assert Template.parse(nest(MAX_NESTING)).where(EU).selectors() == (Selector("x", (EU,)),)
    with pytest.raises(PromQLError, match="deep"):
        Template.parse(nest(MAX_NESTING + 1))


def test_metricsql_passes_through_but_takes_no_matchers_and_cannot_break_out_of_its_parentheses():
    template = Template.parse("share_le_over_time(x[{{window}}], 1) default 1 # c", opaque=True)
    assert template.where().over(60) == "share_le_over_time(x[1m], 1) default 1"
    with pytest.raises(PromQLError, match="unparsed"):
        template.where(EU)
    with pytest.raises(PromQLError, match="closes nothing"):
        Template.parse("x) or (y", opaque=True)


@pytest.mark.parametrize(("pattern", "takes_nothing"), [(".*", True), (r"(\pL{900})?", True), (r"\pL", False)])
def test_a_selector_without_a_name_needs_a_matcher_that_refuses_the_empty_value(pattern, takes_nothing):
    sound, unsound = ("!~", "=~") if takes_nothing else ("=~", "!~")
    assert Template.parse(f"{{a{sound}`{pattern}`}}").selectors() == (Selector("", (Matcher("a", sound, pattern),)),)
    with pytest.raises(PromQLError, match="give it a metric name"):
        Template.parse(f"{{a{unsound}`{pattern}`}}")


def test_the_pattern_of_label_replace_is_checked_between_its_anchors():
    assert Template.parse('label_replace(x, "a", "(", "b", "a)(b")').selectors() == (Selector("x"),)
    with pytest.raises(PromQLError, match="invalid character class"):
        Template.parse(r'label_replace(x, "a", "$1", "b", (`\p{Foo}`))')
