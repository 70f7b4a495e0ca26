"""A real Prometheus behind proxies that have the limits and quirks of other services, each with its source."""

import json
import re
import zlib
from itertools import pairwise
from types import MappingProxyType

from slo_operator.times import parse_duration
from tests.support.faulty_backend import FaultyBackend, Reply

DAY = 86_400
_MATCHER = re.compile(r'(\w+)(=~|!~|!=|=)"((?:[^"\\]|\\.)*)"')
_RANGE = re.compile(r"\[([0-9][0-9a-z]*)[]:]")


def error(status, text):
    return Reply(status, {}, json.dumps({"status": "error", "error": text}).encode())


def seconds_read(request):
    steps = float(request.params.get("end", 0)) - float(request.params.get("start", 0)) if request.query else 0
    return steps + max(map(parse_duration, _RANGE.findall(request.query)), default=0)


def changed(reply, change):
    if reply.status != 200:
        return reply
    change(document := json.loads(reply.body))
    return Reply(200, reply.headers, json.dumps(document).encode())


class Service(FaultyBackend):
    config = MappingProxyType({})
    """What its datasource needs besides the URL."""


class Google(Service):
    """Give its Prometheus the history that `collected` returns."""

    def refusal(self, request):
        if request.path == "/api/v1/rules":
            # prometheus-engine, cmd/rule-evaluator/internal/rules.go
            return error(400, "match[] parameter is not supported yet") if "match[]" in request.params else None
        # pyrra-dev/pyrra#1063
        if request.query and (unknown := request.params.keys() - {"query", "time", "start", "end", "step", "timeout"}):
            said = f'Invalid JSON payload received. Unknown name "{min(unknown)}": Cannot bind query parameter.'
            return Reply(400, {}, json.dumps({"error": {"code": 400, "message": said}}).encode())
        # kubernetes-sigs/inference-perf#756
        return error(400, "=~ is an unsupported matchop for __name__") if "__name__=~" in request.query else None

    @staticmethod
    def collected(history):
        """prometheus-engine, export/series_cache.go: the first sample is dropped, and subtracted until a reset."""
        for series, times, values in history:
            first, kept = values[0], []
            for before, value in pairwise(values):
                first = 0 if value < before else first
                kept.append(value - first)
            yield series.replace("{", '{project_id="shop",location="eu",cluster="eu",'), times[1:], kept

    @staticmethod
    def refused_in(rules):
        """prometheus-engine, apis/monitoring/v1/rules_config.go: what the webhook refuses in a Rules object."""
        own = ("namespace", "=", rules["metadata"]["namespace"])
        every = [rule for group in rules["spec"]["groups"] for rule in group["rules"]]
        used = [matcher for rule in every for matcher in _MATCHER.findall(rule["expr"]) if matcher != own]
        labels = [name for name, *_ in used] + [name for rule in every for name in rule["labels"]]
        return {"project_id", "location", "cluster", "namespace"}.intersection(labels)

    @staticmethod
    def config_map_bytes(objects):
        """prometheus-engine, pkg/operator/rules.go: all Rules share a ConfigMap, with a scope in each selector."""
        scope = '{cluster="production",location="europe-west1",namespace="checkout",project_id="shop-production",'
        rules = [rule for one in objects for group in one["spec"]["groups"] for rule in group["rules"]]
        return sum(len(json.dumps(rule)) + (len(scope) - 1) * (1 + rule["expr"].count("{")) for rule in rules)


class Azure(Service):
    # Its own URL or sign-in would say so.
    config = MappingProxyType({"caseInsensitive": True})

    def rewrite(self, params):
        """azure-monitor-docs, prometheus-case-sensitivity.md: matchers ignore case."""

        def caseless(matcher):
            name, op, value = matcher.groups()
            pattern = value if "~" in op else value.replace(".", "[.]")
            return f'{name}{"!~" if "!" in op else "=~"}"(?i){pattern}"'

        return params | {"query": _MATCHER.sub(caseless, params["query"])}

    def served(self, request, reply):
        """The same page: one series may come back in another case each time."""
        spell = str.upper if zlib.crc32(repr(request.params).encode()) % 2 else str.lower

        def respell(document):
            for series in document["data"]["result"]:
                labels = series["metric"]
                labels |= {name: spell(labels[name]) for name in labels.keys() & {"code", "instance", "outcome"}}
                series["metric"] = {name.lower(): value for name, value in labels.items()}

        return changed(reply, respell) if request.query else reply

    def refusal(self, request):
        # azure-monitor-docs, prometheus-api-promql.md. The words of the second are in grafana/grafana#107159.
        if re.fullmatch("/api/v1/label/(?!__name__).*/values", request.path):
            return error(400, "Bad Request")
        if seconds_read(request) > 32 * DAY:
            return error(400, "Invalid time range. Timestamps must be valid and time range cannot exceed 32 days.")
        return None


class Amazon(Service):
    def refusal(self, request):
        # robusta-dev/krr#522 and opencost/opencost#2164
        if seconds_read(request) <= 32 * DAY:
            return None
        if "step" in request.params:
            return error(422, "the query time range exceeds the limit (query length: 2160h5m0s, limit: 768h0m0s)")
        return error(
            422, "queries with long day range (32d to 95d) are currently only supported for range type queries"
        )


class Cortex(Service):
    # pkg/util/limiter/query_limiter.go
    too_much = error(422, "expanding series: the query hit the max number of chunks limit (limit: 2000 chunks)")

    def refusal(self, request):
        return self.too_much if seconds_read(request) > DAY / 2 else None


class ThanosFrontend(Cortex):
    """Mimir's frontend caches alike."""

    # pkg/store/limiter.go
    too_much = error(500, "rpc error: code = ResourceExhausted desc = load chunks: limit 2000 violated (got 2107)")

    def __init__(self, *urls):
        super().__init__(*urls)
        self._cached = {}

    def served(self, request, reply):
        # pkg/queryfrontend/queryrange_codec.go, and results_cache.go
        reply = super().served(request, reply)
        if "step" not in request.params or "no-store" in request.headers.get("Cache-Control", ""):
            return reply
        return self._cached.setdefault(repr(request.params), reply)


class WarningPrometheus(Service):
    def served(self, request, reply):
        # util/annotations/annotations.go
        warnings = ["PromQL warning: encountered a mix of histograms and floats"] * 10
        return changed(reply, lambda said: said.update(warnings=[*warnings, "3 more warning annotations omitted"]))
