import re

import pytest

from slo_operator.promql import Matcher, PromQLError, Selector, escape_regex, parse_matchers, quote


@pytest.mark.parametrize(
    "text",
    [
        r'hits{path=~"/v\\d+",job="a"}',
        r"hits{ job = 'a' , path =~ `/v\d+` , }",
        r'{__name__="hits",job="\x61",path=~"/v\\d+",job="a"}  # twice',
        r'({"hits","job"="\141",path=~"/v\u005cd+"})',
    ],
)
def test_every_spelling_of_a_selector_has_the_one_canonical_form_that_ledgers_are_keyed_by(text):
    assert Selector.parse(text).canonical() == r'["hits",["job","=","a"],["path","=~","/v\\d+"]]'


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('sum by (a) (rate(hits{code="500"}[5m]))', 'applies itself: hits{code="500"}'),
        ("increase(hits[{{window}}])", "applies itself: hits"),
        ("ok_total + failed_total", "`expression` indicator"),
        ("max(rate(hits[5m]))", "`expression` indicator"),
        ("hits[5m]", "no range, offset or @: write hits"),
        ("hits offset 1h", "no range, offset or @"),
        ("hits @ 100", "no range, offset or @"),
        ('{job="a"}', "exactly one metric name"),
        ('{__name__=~"a|b"}', "exactly one metric name"),
        ('hits{a="1" or b="2"}', "no `or` between matchers"),
        ("hits{code=500}", "does not parse"),
        ('hits{code="500}', "never closed"),
        (r'hits{path=~"\d"}', "double the backslash"),
        ('hits{job="$job"} > $limit', "$limit is no placeholder"),
        ("  # nothing", "is empty"),
    ],
)
def test_what_is_no_bare_selector_is_refused_with_its_fix(text, advice):
    with pytest.raises(PromQLError, match=re.escape(advice)):
        Selector.parse(text)


@pytest.mark.parametrize(
    "pattern",
    [
        *("5[0-9]{2}", r"\Qa.(\E", "[[]", "/users/{id}", "(?i)get", "a*?", "", r"\p{^Greek}", r"\\C", r"\Q\C\p{Foo}\E"),
        *("(a{10}){100}", "((a{100}){0}){100}", "(?P<n>a)(?P<n>b)", "(" * 300 + ")" * 300),
        # Too large for the RE2 library's memory budget.
        *(r"\pL{900}", ".{1000}" * 500),
        # Only Prometheus 3 takes these.
        *("(?<name>a)", r"\Qa", r"\p{LC}", r"[\P{^Cn}]"),
    ],
    ids=lambda pattern: pattern[:20],
)
def test_a_regular_expression_that_prometheus_takes_is_kept_as_written(pattern):
    assert Selector.parse(f"hits{{a=~{quote(pattern)}}}").matchers == (Matcher("a", "=~", pattern),)


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        *((pattern, "to 1000 in all") for pattern in ("(a{100}){100}", "a{1001}", "a{3,2}", "a{1,99999999999}")),
        *((pattern, "invalid character class") for pattern in (r"\p{Foo}", r"[\p{greek}]", r"\p{Letter}", "[z-a]")),
        *((pattern, "RE2's syntax") for pattern in ("(?!5..)", "(a", "a)(b", "a**", r"(a)\1", "*", "(?x)a", "[a")),
        (r"a\C", "write a dot"),
    ],
)
def test_a_regular_expression_that_prometheus_refuses_is_refused_with_the_reason(pattern, reason):
    with pytest.raises(PromQLError, match=reason):
        Selector.parse(f"hits{{a!~{quote(pattern)}}}")


def test_a_selector_can_be_narrowed_and_renamed_without_repeating_a_matcher():
    selector = Selector.parse('took_seconds{job="a"}').where(*parse_matchers('job="a",le=~"1"'))
    assert str(selector.renamed("took_seconds_bucket")) == 'took_seconds_bucket{job="a",le=~"1"}'


@pytest.mark.parametrize("name", ["http.requests", "bool", "Inf"])
def test_a_name_that_cannot_stand_bare_is_printed_as_a_matcher(name):
    assert str(Selector(name)) == f'{{__name__="{name}"}}'


@pytest.mark.parametrize("text", ['a="b"} or up{c="d"', 'a="b"}[5m]{', "a", '{a="b"} offset 1m'])
def test_matchers_cannot_carry_an_expression(text):
    with pytest.raises(PromQLError):
        parse_matchers(text)


def test_an_escaped_text_has_no_regex_syntax_left():
    assert escape_regex("1.5 (a|b)-$") == r"1\.5 \(a\|b\)-\$"
