"""PromQL as values: checked when parsed, rewritten on the syntax tree, and printed by our own printer."""

from slo_operator.core.promql.errors import PromQLError
from slo_operator.core.promql.literals import escape_regex, quote, spell_label
from slo_operator.core.promql.selector import Matcher, Selector, parse_matchers
from slo_operator.core.promql.template import Template
from slo_operator.core.promql.tokens import MAX_NESTING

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
