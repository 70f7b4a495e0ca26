"""What an SLO may not ask for when its datasource is confined to the SLO's namespace.

The matcher itself is added with the datasource's others. Here are the ways around it, and the ways to pose as another
namespace in a recorded series or an alert.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from pydantic.alias_generators import to_camel

from slo_operator.api import names
from slo_operator.api.alerting import AlertingSpec, AlertSpec
from slo_operator.api.objective import ObjectiveSpec
from slo_operator.problems import FieldPath, Mistake
from slo_operator.promql import tree
from slo_operator.promql.go_template import TemplateError, TemplateToken, actions

# Alertmanager routes by it, whichever label confines.
_ROUTING_LABEL = "namespace"
_OURS = "slo_"
# By function, the argument that names the label that it writes.
_WRITES_A_LABEL = {"label_replace": 1, "label_join": 1, "count_values": 0}
# It reads target_info, though no selector says so.
_READS_BY_ITSELF = "info"
_QUERY = TemplateToken("word", "query")


def query_faults(root: tree.Node, own: Collection[tree.Matcher]) -> Iterator[str]:
    """`own` are the matchers that confine."""
    values = {matcher.name: matcher.value for matcher in own}
    for node in tree.walk(root) if own else ():
        if isinstance(node, tree.VectorSelector):
            for matcher in (matcher for matcher in node.matchers if matcher.name in values):
                if matcher.op not in ("=", "=~") or matcher.value != values[matcher.name]:
                    yield f"may read only {tree.Matcher(matcher.name, '=', values[matcher.name])}: remove {matcher}"
        elif isinstance(node, tree.Call | tree.Aggregation):
            function = (node.function if isinstance(node, tree.Call) else node.operator).lower()
            if function == _READS_BY_ITSELF:
                yield "info() reads other namespaces' series: join with target_info instead"
            elif function in _WRITES_A_LABEL:
                written = tree.unwrapped(node.operands[_WRITES_A_LABEL[function]])
                if not isinstance(written, tree.String) or _says_whose(written.value, values):
                    yield f"{function}() may not set {written}, which says whose a series is: use another label"


def _says_whose(label: str, confining: Collection[str]) -> bool:
    return label in (*confining, _ROUTING_LABEL, names.NAME_SERIES_LABEL) or label.startswith(_OURS)


def spec_mistakes(spec: ObjectiveSpec, namespace: str, own: Collection[tree.Matcher]) -> Iterator[Mistake]:
    """Yield those outside the queries."""
    if not (confining := {matcher.name for matcher in own}):
        return
    composite = spec.indicator and spec.indicator.composite
    named = {
        ("spec", "dependsOn"): [one.namespace for one in spec.depends_on or ()],
        ("spec", "indicator", "composite", "objectives"): [one.namespace for one in composite.objectives]
        if composite
        else [],
    }
    for listed, namespaces in named.items():
        for index in (index for index, one in enumerate(namespaces) if one not in (None, namespace)):
            yield Mistake((*listed, index, "namespace"), f"may name only SLOs of {namespace}: remove it")
    yield from alert_mistakes(spec, namespace, confining, confining)


def alert_mistakes(
    spec: ObjectiveSpec, namespace: str, of_ruler: Collection[str], of_series: Collection[str]
) -> Iterator[Mistake]:
    """Yield the ways in which the alerts read or pose as another namespace's.

    `of_ruler` and `of_series` are the labels that confine where the rules run, and where the events are counted.
    """
    guarded = (*of_ruler, _ROUTING_LABEL)
    for index, label in enumerate(spec.group_by or ()):
        if label in guarded and label not in of_series:
            yield Mistake(("spec", "groupBy", index), "would route alerts to other namespaces: group by another label")
    for path, section in _sections(spec.alerting).items():
        for name, text in (section.labels or {}).items():
            if name in guarded and text != namespace:
                yield Mistake((*path, "labels", name), f"may only be {namespace}: remove it")
        for field, texts in (("labels", section.labels), ("annotations", section.annotations)):
            for name in (name for name, text in (texts or {}).items() if _runs_a_query(text)):
                yield Mistake((*path, field, name), "a template's query reads every namespace's series: remove it")


def _sections(alerting: AlertingSpec | None) -> Mapping[FieldPath, AlertingSpec | AlertSpec]:
    if alerting is None:
        return {}
    path: FieldPath = ("spec", "alerting")
    return {path: alerting, **{(*path, to_camel(name)): one for name, one in alerting if isinstance(one, AlertSpec)}}


def _runs_a_query(template: str) -> bool:
    """One that cannot be read is refused as invalid."""
    with suppress(TemplateError):
        return any(_QUERY in tokens for tokens in actions(template))
    return False
