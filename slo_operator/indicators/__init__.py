"""The kinds of indicator. The API's field `fooBar` is compiled by `compile_foo_bar` in the module `foo_bar` here."""

from importlib import import_module

from pydantic.alias_generators import to_camel

from slo_operator.api.objective import ObjectiveSpec
from slo_operator.indicators.base import Fields
from slo_operator.indicators.base import Indicator as Indicator
from slo_operator.indicators.metric_query import compile_metric_query


def compile_indicator(spec: ObjectiveSpec, fields: Fields) -> Indicator:
    """The result is only of use if `fields` has gained no mistakes."""
    if spec.indicator is None:
        return compile_metric_query(spec.metric_query or "", fields)
    kind = next(name for name, value in spec.indicator if value is not None)
    compile_kind = getattr(import_module(f"{__name__}.{kind}"), f"compile_{kind}")
    indicator: Indicator = compile_kind(spec.indicator.chosen, fields.under("indicator", to_camel(kind)))
    return indicator
