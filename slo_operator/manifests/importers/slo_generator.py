"""slo-generator's sre.google.com/v2 SLOs on its Prometheus backend, and the policies in its shared configuration."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.manifests.documents import Document
from slo_operator.manifests.importers import draft
from slo_operator.manifests.importers.algebra import result_labels
from slo_operator.manifests.importers.counters import events_of, summed_counter, with_every_spelling
from slo_operator.manifests.importers.draft import (
    Alerts,
    Draft,
    DraftAlert,
    DraftIndicator,
    DraftWindow,
    OriginalQueries,
    Report,
    Run,
    fitted,
)
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.importers.queries import EventQueries, Share, measure, parse_query, with_caveats
from slo_operator.manifests.importers.sampling import SAMPLED_RANGE, SAMPLING_STEP, binary
from slo_operator.manifests.sources import Severity
from slo_operator.promql import Matcher, Selector, escape_regex, tree
from slo_operator.promql.go_template import literal
from slo_operator.times import format_duration

POLICIES = "error_budget_policies"
# ${1} is a group of label_replace, and no variable.
_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
_WINDOW = re.compile(r"\[\s*window\s*(?=[]:])")
_OPERATORS = ("increase", "sum")
_OPPOSITES = ({"=", "!="}, {"=~", "!~"})


def is_configuration(document: Document) -> bool:
    return isinstance(document.value, dict) and POLICIES in document.value


def convert(root: Field, run: Run, configurations: Sequence[Field]) -> Iterator[Draft]:
    if not root["apiVersion"]:
        raise Refusal(root, "this is slo-generator's first format: run `slo-generator migrate`, and import its result")
    root["apiVersion"].choice("sre.google.com/v2")
    root["kind"].choice("ServiceLevelObjective")
    spec, report = root["spec"].required(), run.report
    _check_backend(_filled(spec["backend"], run).required(), report)
    metadata = _filled(root["metadata"], run)
    method = _filled(spec["method"], run).choice("good_bad_ratio", "query_sli", "distribution_cut")
    indicator = _indicator(method, _filled(spec["service_level_indicator"], run).required(), report)
    percent = _percent(_filled(spec["goal"], run))
    window, alerts = _window_and_alerts(_filled(spec["error_budget_policy"], run), configurations, run)
    labels = draft.alert_labels(metadata["labels"].entries(), report)
    alerts = fitted(replace(alerts, labels=labels).with_texts(literal), percent, spec["goal"], report)
    if spec["exporters"]:
        report.note(spec["exporters"], "left out: the operator exports its figures as Prometheus metrics")
    description, service = _filled(spec["description"], run).text(), metadata["labels"]["service_name"].text()
    identity = draft.object_identity(metadata, report)
    name = run.claim_name(
        metadata["name"].required().text(), identity.namespace, metadata["name"], (indicator, percent)
    )
    identity = replace(identity, name=name, labels=draft.fit_for_objects(identity.labels))
    yield Draft(spec, identity, percent, window, indicator, alerts, description, service)


def _filled(section: Field, run: Run) -> Field:
    """Fill in ${VARIABLE} from the environment, as slo-generator does. Only where it is read: others hold secrets."""

    def fill(scalar: Field) -> str:
        environment, names = run.options.environment, list(dict.fromkeys(_VARIABLE.findall(scalar.text())))
        if unset := [name for name in names if name not in environment]:
            raise Refusal(scalar, f"the environment has no {', '.join(unset)}: set it as for slo-generator")
        if names:
            run.report.caveat(scalar, f"{', '.join(names)} was filled in from the environment")
        return _VARIABLE.sub(lambda found: environment[found[1]], scalar.text())

    return section.with_texts(fill)


def _check_backend(backend: Field, report: Report) -> None:
    kind, _, instance = backend.text().partition("/")
    if kind.lower() != "prometheus":
        raise Refusal(
            backend,
            f"only the backend prometheus can be converted, not {kind}: "
            "bring its metrics into Prometheus, and write the SLO by hand",
        )
    if instance:
        report.note(backend, "the operator's default backend is asked: set spec.datasource for another")


def _percent(goal: Field) -> Decimal:
    ratio = goal.number()
    if not 0 < ratio < 1:
        example = f"{(ratio / 100).normalize():f}" if 1 < ratio < 100 else "0.999"
        raise Refusal(goal, f"must be a ratio above 0 and below 1, such as {example}")
    return ratio * 100


def _indicator(method: str, sli: Field, report: Report) -> DraftIndicator:
    source: EventQueries | Share
    if method == "query_sli":
        source = Share("good", parse_query(sli["expression"], report, _with_window))
    else:
        source = _ratio(sli, report) if method == "good_bad_ratio" else _cut(sli, report)
    indicator = with_caveats(measure(source.changed(with_every_spelling)), source, sli, report)
    if result_labels(source.queries[-1]):
        report.caveat(sli, "slo-generator read only the first of a query's results, and here all of them count")
    if any(f"[{WINDOW_PLACEHOLDER}:{SAMPLING_STEP}]" in str(query) for query in indicator.fields.values()):
        report.caveat(sli, f"the query counts no events, so it is read each minute, with {SAMPLED_RANGE} as [window]")
    return replace(indicator, original=OriginalQueries(source.queries, source.side == "good", spans_the_window=True))


def _with_window(query: str) -> str:
    return _WINDOW.sub(f"[{WINDOW_PLACEHOLDER}", query)


def _wrapped(series: Field, operators: Sequence[str], report: Report) -> tree.Node:
    """A filter gets the window as its range unless it has it, and then the operators, from the inside out."""

    def written_out(text: str) -> str:
        query = _with_window(text) if _WINDOW.search(text) else f"{text.strip()}[{WINDOW_PLACEHOLDER}]"
        for operator in operators:
            query = f"{operator}({query}\n)"
        return query

    series.required().text()
    try:
        return parse_query(series, report, written_out)
    except Refusal as refusal:
        shape = "".join(f"{operator}(" for operator in reversed(operators)) + "...[window]" + ")" * len(operators)
        raise Refusal(series, f"{refusal}. slo-generator asks for it as {shape}") from None


def _ratio(sli: Field, report: Report) -> EventQueries:
    operators = [one.text() for one in sli["operators"].items()] if sli["operators"] else _OPERATORS
    good, bad, valid = _wrapped(sli["filter_good"], operators, report), sli["filter_bad"], sli["filter_valid"]
    if bad.text():
        if valid.text():
            report.note(valid, "left out, as slo-generator does beside filter_bad: the total is the good and the bad")
        return _good_and_bad(good, _wrapped(bad, operators, report))
    if not valid.text():
        raise Refusal(sli, "needs filter_valid or filter_bad beside filter_good: add one")
    return EventQueries("good", good, _wrapped(valid, operators, report))


def _good_and_bad(good: tree.Node, bad: tree.Node) -> EventQueries:
    good_series, bad_series = tree.series_in(good), tree.series_in(bad)
    if len(good_series) == len(bad_series) == 1 and (either := _either(good_series[0], bad_series[0])):
        totals = {
            tree.rewrite(query, lambda node: either if isinstance(node, tree.VectorSelector) else node)
            for query in (good, bad)
        }
        if len(totals) == 1 and _adds_series_up(total := totals.pop()):
            return EventQueries("errors", bad, total)
    # A sum is empty while one of its terms is, and a counter of errors often has no series before the first.
    return EventQueries("errors", bad, binary("or", binary("or", binary("+", good, bad), good), bad))


def _adds_series_up(query: tree.Node) -> bool:
    match query:
        case tree.Aggregation("sum", (tree.Call("increase" | "rate", (tree.VectorSelector(),)),)):
            return True
    return False


def _either(one: tree.VectorSelector, other: tree.VectorSelector) -> tree.VectorSelector | None:
    """Return one selector for the series of two that differ in what they ask of one label."""
    shared = tuple(matcher for matcher in one.matchers if matcher in other.matchers)
    own = [[matcher for matcher in side.matchers if matcher not in shared] for side in (one, other)]
    if replace(one, matchers=()) != replace(other, matchers=()) or list(map(len, own)) != [1, 1]:
        return None
    (first,), (second,) = own
    if first.name != second.name or first.name in ("le", tree.NAME_LABEL):
        return None
    if first.value == second.value and {first.op, second.op} in _OPPOSITES:
        return replace(one, matchers=shared)
    # A flag such as (?i) would reach into the other pattern.
    if {first.op, second.op} <= {"=", "=~"} and "(?" not in first.value:
        patterns = (escape_regex(side.value) if side.op == "=" else side.value for side in (first, second))
        return replace(one, matchers=(*shared, Matcher(first.name, "=~", "|".join(patterns))))
    return None


def _cut(sli: Field, report: Report) -> EventQueries:
    expression, threshold = sli["expression"], sli["threshold_bucket"]
    buckets = summed_counter(_wrapped(expression, _OPERATORS, report))
    if not buckets or not buckets.name.endswith("_bucket") or any(one.name == "le" for one in buckets.matchers):
        raise Refusal(expression, 'must select buckets without le, as in request_seconds_bucket{job="shop"}')
    if threshold.number() < 0:
        raise Refusal(threshold, "must be the boundary of a bucket, such as 0.25")
    good = buckets.where(Matcher("le", "=", f"{threshold.number().normalize():f}"))
    total = Selector(f"{buckets.name.removesuffix('_bucket')}_count", buckets.matchers)
    return EventQueries("good", events_of(good), events_of(total))


def _window_and_alerts(reference: Field, configurations: Sequence[Field], run: Run) -> tuple[str, Alerts]:
    """An SLO is judged over each step of its policy. The longest is its window, if that allows just the budget."""
    name = reference.text() or "default"
    policies = [policy for root in configurations if (policy := root[POLICIES][name])]
    if not policies:
        message = f"the policy {name} is in none of the files, so the default alerts apply: import its config.yaml too"
        run.report.caveat(reference, message, Severity.LOSS if configurations else Severity.NOTE)
        return run.assumed_window(reference), Alerts()
    if any(policy.value != policies[0].value for policy in policies):
        raise Refusal(reference, f"several files define the policy {name}, and differ: import with one of them")
    steps = _filled(policies[0], run)["steps"].required().items()
    longest = max(steps, key=lambda step: _condition(step).long)
    budget = _condition(longest)
    if budget.rate > 1:
        window = run.assumed_window(reference)
    else:
        window = format_duration(budget.long)
        run.report.caveat(reference, f"the window is {window}, the longest step of the policy {name}")
        # That the budget is spent is SLOViolated's to say.
        steps = [step for step in steps if step is not longest or budget.rate < 1 or step["alert"].flag()]
    page, ticket = (_alert([step for step in steps if step["alert"].flag() == pages]) for pages in (True, False))
    return window, Alerts(page=page, ticket=ticket) if steps else Alerts()


def _condition(step: Field) -> DraftWindow:
    seconds, rate = step["window"].number(), step["burn_rate_threshold"].number()
    if seconds < 1 or seconds % 1:
        raise Refusal(step["window"], "must be a whole number of seconds, such as 3600")
    if rate <= 0:
        raise Refusal(step["burn_rate_threshold"], "must be more than 0")
    return DraftWindow(int(seconds), int(seconds), rate)


def _alert(steps: list[Field]) -> DraftAlert:
    messages = dict.fromkeys(filter(None, (step["message_alert"].text().strip() for step in steps)))
    annotations = {"message": "\n".join(messages)} if messages else {}
    return DraftAlert(bool(steps), annotations=annotations, windows=tuple(map(_condition, steps)))
