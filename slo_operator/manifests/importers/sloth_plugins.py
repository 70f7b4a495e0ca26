"""What the SLI plugins of slok/sloth-common-sli-plugins measure. The plugins themselves are Go code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from slo_operator.manifests.importers.counters import events_of
from slo_operator.manifests.importers.draft import DraftIndicator, OriginalQueries, Report
from slo_operator.manifests.importers.fields import Field, Refusal
from slo_operator.manifests.importers.queries import EventQueries, measure
from slo_operator.manifests.importers.sampling import binary
from slo_operator.mistakes import nearest, show
from slo_operator.promql import Matcher, PromQLError, Selector, parse_matchers, tree

_PREFIX = "sloth-common/"
_MADE_UP = ("fake", "noop")
_FAILED = "(5..|429)"
_ZERO = tree.Call("vector", (tree.Number("0"),))
_BY_HAND = "put the query that `sloth generate` shows for it under sli.raw, and import again"

_Matchers = tuple[Matcher, ...]


@dataclass(frozen=True)
class _Plugin:
    read: Callable[[Selector, Field, Report], DraftIndicator]
    """Takes the metric with the matchers that the options give, and the options."""
    metric: str
    required: Mapping[str, str] = field(default_factory=dict)
    """The options that pick series, each with the label and the operator that it fills in."""
    others: tuple[str, ...] = ()
    needs_filter: bool = False
    idle_is_good: bool = False
    """Sloth recorded no errors for a time without events, and not nothing."""


def indicator_of(plugin: Field, report: Report) -> DraftIndicator:
    known, options = _find(plugin["id"].required()), plugin["options"]
    names = sorted(("filter", *known.required, *known.others))
    for name, option in options.entries().items():
        if name not in names:
            meant = nearest(name, names)
            fix = f"did you mean {meant}?" if meant else f"remove it. Its options are {', '.join(names)}"
            raise Refusal(option, f"{plugin['id'].text()} has no such option: {fix}")
    matchers = _filter(options["filter"].required() if known.needs_filter else options["filter"])
    matchers += tuple(_matcher(start, options[name]) for name, start in known.required.items())
    indicator = known.read(Selector(known.metric).where(*matchers), options, report)
    if known.idle_is_good and indicator.original:
        ratio = replace(binary("or", *indicator.original.queries, _ZERO), modifiers="on ()")
        return replace(indicator, original=OriginalQueries((ratio,), part_is_good=False))
    return indicator


def _find(written: Field) -> _Plugin:
    name = written.text().strip()
    if name in _PLUGINS:
        return _PLUGINS[name]
    if name in (_PREFIX + one for one in _MADE_UP):
        raise Refusal(written, f"{name} makes its figures up and reads no metric: give the SLO a real SLI, or drop it")
    meant = nearest(name, _PLUGINS, cutoff=0.9)
    raise Refusal(
        written, f"the SLI plugin {name} is Go code: {f'if you did not mean {meant}, ' if meant else ''}{_BY_HAND}"
    )


def _filter(option: Field) -> _Matchers:
    text = option.text().strip("{}, \t\n")
    try:
        return parse_matchers(text) if text else ()
    except PromQLError as error:
        raise Refusal(option, f'{error}. A filter is matchers, such as job="shop",env=~"prod.*"') from None


def _matcher(start: str, option: Field) -> Matcher:
    """The plugins put an option between quotes as it is, so its backslashes are PromQL's escapes."""
    if not (text := option.required().text().strip()):
        raise Refusal(option, "is blank: give it a value")
    try:
        first, *more = parse_matchers(f'{start}"{text}"')
    except PromQLError as error:
        raise Refusal(option, f"{error}. The plugin puts this between double quotes, after {start}") from None
    if more:
        raise Refusal(option, "holds further matchers: move them to the option filter")
    return first


def _is_on(option: Field) -> bool:
    """As Go's ParseBool reads it."""
    if (text := option.text().lower()) not in ("", "true", "t", "1", "false", "f", "0"):
        raise Refusal(option, f'must be "true" or "false", not {show(option.text())}')
    return text in ("true", "t", "1")


def _error_ratio(events: EventQueries) -> OriginalQueries:
    ratio = binary("/", events.part, binary(">", events.total, tree.Number("0")))
    return OriginalQueries((binary("-", tree.Number("1"), ratio) if events.side == "good" else ratio,), False)


def _measured(events: EventQueries) -> DraftIndicator:
    return replace(measure(events), original=_error_ratio(events))


def _errors_where(
    label: str, operator: Literal["=", "=~"], value: str
) -> Callable[[Selector, Field, Report], DraftIndicator]:
    def read(total: Selector, options: Field, report: Report) -> DraftIndicator:
        errors = total.where(Matcher(label, operator, value))
        return _measured(EventQueries("errors", events_of(errors), events_of(total)))

    return read


def _within_bucket(histogram: Selector, options: Field) -> EventQueries:
    bucket = options["bucket"].number()
    if bucket < 0:
        raise Refusal(options["bucket"], "must be the boundary of a bucket, such as 0.25")
    good = histogram.renamed(f"{histogram.name}_bucket").where(Matcher("le", "=", f"{bucket.normalize():f}"))
    return EventQueries("good", events_of(good), events_of(histogram.renamed(f"{histogram.name}_count")))


def _without_errors(histogram: Selector, options: Field, label: str = "code") -> Selector:
    return histogram.where(Matcher(label, "!~", "5..")) if _is_on(options["exclude_errors"]) else histogram


def _latency(histogram: Selector, options: Field, report: Report) -> DraftIndicator:
    return _measured(_within_bucket(_without_errors(histogram, options), options))


def _apiserver_latency(histogram: Selector, options: Field, report: Report) -> DraftIndicator:
    return _latency(histogram.where(Matcher("verb", "!=", "WATCH")), options, report)


def _istio_latency(histogram: Selector, options: Field, report: Report) -> DraftIndicator:
    if _is_on(options["exclude_errors"]):
        report.caveat(
            options["exclude_errors"],
            "5xx responses are left out by response_code. The plugin looks for the label code, which Istio does not "
            "set, so Sloth still counted them",
        )
    meant = measure(_within_bucket(_without_errors(histogram, options, "response_code"), options))
    return replace(meant, original=_latency(histogram, options, report).original)


def _coredns_availability(total: Selector, options: Field, report: Report) -> DraftIndicator:
    custom = options["custom_rcode_regex"]
    codes = _matcher("rcode=~", custom).value if custom.text().strip() else "SERVFAIL"
    return _errors_where("rcode", "=~", codes)(total, options, report)


def _kooper_availability(processed: Selector, options: Field, report: Report) -> DraftIndicator:
    """A retry is processed as one more event, and is taken out of the total."""
    retries = processed.renamed("kooper_controller_queued_events_total").where(Matcher("requeue", "=", "true"))
    total = binary("-", events_of(processed), binary("or", events_of(retries), _ZERO))
    return _measured(EventQueries("errors", events_of(processed.where(Matcher("success", "=", "false"))), total))


def _rule_evaluations(total: Selector, options: Field, report: Report) -> DraftIndicator:
    failures = total.renamed("prometheus_rule_evaluation_failures_total")
    return _measured(EventQueries("errors", events_of(failures), events_of(total)))


def _targets(up: Selector, options: Field, report: Report) -> DraftIndicator:
    report.caveat(
        options,
        "each failed scrape is one bad event. The plugin's query does not divide them by all scrapes, so Sloth showed "
        "more errors",
    )
    scrapes = EventQueries("good", events_of(up, "sum_over_time"), events_of(up, "count_over_time"))
    return DraftIndicator("boolGauge", {"metric": str(up)}, original=_error_ratio(scrapes))


_BUCKET, _BUCKET_AND_ERRORS = ("bucket",), ("bucket", "exclude_errors")
_ISTIO = {"service": "destination_service_name=", "namespace": "destination_service_namespace="}
_KOOPER = {"controller": "controller="}
_TRAEFIK_1, _TRAEFIK_2 = {"backend_regex": "backend=~"}, {"service_name_regex": "service=~"}
_BY_CODE = _errors_where("code", "=~", _FAILED)
_PLUGINS = {
    _PREFIX + name: plugin
    for name, plugin in {
        "coredns/availability": _Plugin(
            _coredns_availability, "coredns_dns_responses_total", others=("custom_rcode_regex",)
        ),
        "coredns/latency": _Plugin(_latency, "coredns_dns_request_duration_seconds", others=_BUCKET, idle_is_good=True),
        "haproxy/frontend/availability": _Plugin(
            _errors_where("code", "=", "5xx"), "haproxy_frontend_http_responses_total"
        ),
        "istio/v1/availability": _Plugin(
            _errors_where("response_code", "=~", _FAILED), "istio_requests_total", _ISTIO, idle_is_good=True
        ),
        "istio/v1/latency": _Plugin(
            _istio_latency, "istio_request_duration_milliseconds", _ISTIO, _BUCKET_AND_ERRORS, idle_is_good=True
        ),
        "kubernetes/apiserver/availability": _Plugin(_BY_CODE, "apiserver_request_total"),
        "kubernetes/apiserver/latency": _Plugin(
            _apiserver_latency, "apiserver_request_duration_seconds", others=_BUCKET
        ),
        "kubernetes/kooper/availability": _Plugin(
            _kooper_availability, "kooper_controller_processed_event_duration_seconds_count", _KOOPER, idle_is_good=True
        ),
        "kubernetes/kooper/latency": _Plugin(
            _latency, "kooper_controller_processed_event_duration_seconds", _KOOPER, _BUCKET, idle_is_good=True
        ),
        "kubernetes/kooper/queue-congestion": _Plugin(
            _latency, "kooper_controller_event_in_queue_duration_seconds", _KOOPER, _BUCKET, idle_is_good=True
        ),
        "kubernetes/nginx-ingress/availability": _Plugin(
            _errors_where("status", "=~", _FAILED), "nginx_ingress_controller_requests", idle_is_good=True
        ),
        "prometheus/rules/eval-availability": _Plugin(_rule_evaluations, "prometheus_rule_evaluations_total"),
        "prometheus/targets/availability": _Plugin(_targets, "up"),
        "slok-go-http-metrics/availability": _Plugin(
            _BY_CODE, "http_request_duration_seconds_count", needs_filter=True
        ),
        "slok-go-http-metrics/latency": _Plugin(
            _latency, "http_request_duration_seconds", others=_BUCKET_AND_ERRORS, needs_filter=True
        ),
        "traefik/v1/availability": _Plugin(_BY_CODE, "traefik_backend_requests_total", _TRAEFIK_1, idle_is_good=True),
        "traefik/v1/latency": _Plugin(
            _latency, "traefik_backend_request_duration_seconds", _TRAEFIK_1, _BUCKET_AND_ERRORS, idle_is_good=True
        ),
        "traefik/v2/availability": _Plugin(
            _errors_where("code", "=~", "(5..)"), "traefik_service_requests_total", _TRAEFIK_2, idle_is_good=True
        ),
        "traefik/v2/latency": _Plugin(
            _latency, "traefik_service_request_duration_seconds", _TRAEFIK_2, _BUCKET_AND_ERRORS, idle_is_good=True
        ),
    }.items()
}
