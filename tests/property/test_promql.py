import re
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from slo_operator.alerts.groups import rule_groups
from slo_operator.alerts.rules import RuleSettings
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.objective import compile_objective
from slo_operator.problems import Forbidden
from slo_operator.promql import Matcher, PromQLError, Selector, Template, escape_regex, quote, tree
from slo_operator.promql.template import Confinement, Dialect

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)

labels = st.sampled_from(["job", "on", "by", "a.b", "é"])
matchers = st.builds(Matcher, labels, st.sampled_from(["=", "!="]), st.text(max_size=8)) | st.builds(
    Matcher, labels, st.sampled_from(["=~", "!~"]), st.text(max_size=8).map(escape_regex)
)
names = st.sampled_from(["x", "a:b", "sum", "on", "http.requests", "nan"])
selectors = st.builds(Selector, names, st.lists(matchers, max_size=3).map(tuple))

SERIES = ["{}", "{} offset -5m", "{} @ 1.5", "rate({}[{{{{window}}}}] offset 1d @ start())"]
WRAPPERS = ["({})", "-{}", "sum({}) by (a)", "topk without () (2, {})", "rate(({})[{{{{window}}}}:90s])", "-2 ^ {}"]
OPERATORS = [
    "+",
    "-",
    "/",
    "^",
    "or",
    "unless on ()",
    "> bool",
    "* on (a) group_left ()",
    "% ignoring (a) group_right (b)",
]
queries = st.recursive(
    st.builds(str.format, st.sampled_from(SERIES), selectors),
    lambda inner: (
        st.builds(str.format, st.sampled_from(WRAPPERS), inner)
        | st.builds("{} {} {}".format, inner, st.sampled_from(OPERATORS), inner)
    ),
    max_leaves=6,
)
PIECES = [*"(){}[],:\"'`\\#@-^ \n\0é", "x", "sum", "rate", " by ", " offset ", "=~", "=", "5m", "1e999", "{{window}}"]
PIECES += ["99999999999999999999y", " or ", "start()", "NaN", "0x", "1.5", r"\u00", "group_left", "on"]


@seeded
@given(st.text())
def test_any_text_stays_one_value_when_quoted(text):
    assert Selector.parse(f"x{{a={quote(text)}}}").matchers == (Matcher("a", "=", text),)
    assert re.fullmatch(escape_regex(text), text)


@seeded
@given(selectors)
def test_a_printed_selector_parses_back_to_itself(selector):
    assert Selector.parse(str(selector)) == selector


@seeded
@given(queries, matchers)
def test_a_rewritten_query_parses_back_to_the_tree_that_was_meant(query, matcher):
    original = Template.parse(query)
    narrowed = original.where(matcher)
    reparsed = Template.parse(str(narrowed))
    assert reparsed.root == narrowed.root
    assert set(reparsed.selectors()) == {selector.where(matcher) for selector in original.selectors()}
    assert Template.parse(f"({narrowed.over(90)})").root == tree.Parentheses((Template.parse(narrowed.over(90)).root,))


@settings(seeded, max_examples=600)
@given(st.just("") | queries, st.integers(0, 60), st.lists(st.sampled_from(PIECES), max_size=5), st.booleans())
def test_a_damaged_query_is_either_usable_or_refused_with_a_message(query, position, pieces, opaque):
    text = query[:position] + "".join(pieces) + query[position:]
    with suppress(PromQLError):
        Selector.parse(text)
    try:
        template = Template.parse(text, opaque=opaque)
    except PromQLError:
        return
    assert Template.parse(str(template), opaque=opaque).canonical() == template.canonical()
    assert not Template.parse(f"({template.over(60)})", opaque=opaque).has_window


@seeded
@given(queries, st.booleans())
def test_every_selector_of_a_confined_query_and_of_its_rules_has_the_matcher(query, is_metrics_ql):
    slo = {"metadata": {"name": "a", "namespace": "shop"}, "spec": {"target": 99, "metricQuery": query}}
    dialect = Dialect(is_metrics_ql, (), (Confinement("job"),))
    try:
        objective = compile_objective(ServiceLevelObjective.model_validate(slo), dialect)
    except Forbidden:
        assert any(matcher.name == "job" for one in Template.parse(query).selectors() for matcher in one.matchers)
        return
    rules = [
        rule.query for group in rule_groups(objective, RuleSettings()) for rule in (*group.recordings, *group.alerts)
    ]
    for sent in (objective.indicator.query.over(60), *rules[:4]):
        read = [one for one in Template.parse(sent).selectors() if not one.name.startswith("slo")]
        assert all(Matcher("job", "=", "shop") in one.matchers for one in read)
