"""PromQL as values: checked when parsed, rewritten on the syntax tree, and printed by our own printer."""

from slo_operator.promql.selector import Selector, parse_matchers
from slo_operator.promql.template import Template
from slo_operator.promql.tokens import MAX_NESTING, PromQLError, escape_regex, quote, spell_label
from slo_operator.promql.tree import Matcher

__all__ = [
    "MAX_NESTING",
    "Matcher",
    "PromQLError",
    "Selector",
    "Template",
    "escape_regex",
    "parse_matchers",
    "quote",
    "spell_label",
]
