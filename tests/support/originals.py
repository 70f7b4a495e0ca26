"""The budget that a definition's own tool would show, from its own queries. Nothing here uses the importers."""

import operator
import re
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from slo_operator.demo.sandbox import Prometheus
from slo_operator.promql import Template, tree
from slo_operator.times import MINUTE, parse_duration

COMPARISONS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}


@dataclass(frozen=True)
class Original:
    prometheus: Prometheus
    window: str
    end: int

    def budget_left(self, definition):
        """In percent."""
        tool = definition.get("apiVersion", "sloth")
        read = self._pyrra if tool.startswith("pyrra") else self._sloth if tool.startswith("sloth") else self._openslo
        target, error_ratio = read(definition.get("spec", definition))
        return 100 * (1 - error_ratio / (1 - target))

    def _sloth(self, spec):
        """Sloth records the ratio over five minutes, and takes its mean over the window."""
        (slo,) = spec["slos"]
        ((kind, fields),) = slo["sli"].items()
        queries = {name.replace("_", "").lower(): query for name, query in fields.items()}
        ratio = queries["errorratioquery"] if kind == "raw" else "({errorquery}) / ({totalquery})".format(**queries)
        # A recording rule takes a scalar too, and a subquery does not.
        ratio = f"vector({ratio})" if tree.is_scalar(Template.parse(_rendered(ratio)).root) else ratio
        return slo["objective"] / 100, fmean(value for _, value in self._samples(ratio))

    def _pyrra(self, spec):
        ((kind, fields),) = spec["indicator"].items()

        def over_window(function, side):
            return f"sum({function}({side['metric']}[{self.window}]))"

        if kind == "bool_gauge":
            query = f"1 - {over_window('sum_over_time', fields)} / {over_window('count_over_time', fields)}"
        elif kind == "latencyNative":
            seconds = parse_duration(fields["latency"])
            query = f"1 - histogram_fraction(0, {seconds}, {over_window('increase', fields['total'])})"
        elif kind == "latency":
            query = f"1 - {over_window('increase', fields['success'])} / {over_window('increase', fields['total'])}"
        else:
            errors, total = (f"increase({fields[side]['metric']}[{self.window}])" for side in ("errors", "total"))
            if errors.partition("{")[0] == total.partition("{")[0]:
                # Of one metric Pyrra records only the total, and picks the errors from that.
                errors += f" and {total}"
            query = f"sum({errors} or vector(0)) / sum({total})"
        (result,) = self.prometheus.query(query, self.end)
        return float(spec["target"]) / 100, float(result["value"][1])

    def _openslo(self, spec):
        (objective,) = spec["objectives"]
        sli = spec.get("indicator", {})
        sli = sli.get("spec", sli)
        if "thresholdMetric" in sli:
            holds = COMPARISONS[objective["op"]]
            samples = self._samples(_query(sli["thresholdMetric"]))
            good, total = [(at, holds(value, objective["value"])) for at, value in samples], _ones(samples)
        else:
            good, total = self._good_and_total(objective.get("ratioMetrics") or sli["ratioMetric"])
        if spec["budgetingMethod"] == "Occurrences":
            return objective["target"], 1 - sum(value for _, value in good) / sum(value for _, value in total)
        length = objective.get("timeSliceWindow", 1)
        seconds = length * MINUTE if isinstance(length, int) else parse_duration(length)
        good, total = _by_slice(good, seconds), _by_slice(total, seconds)
        shares = [good[number] / total[number] for number in total]
        if spec["budgetingMethod"] == "Timeslices":
            shares = [share >= objective.get("timeSliceTarget", 1) for share in shares]
        return objective["target"], 1 - fmean(shares)

    def _good_and_total(self, metric):
        def events(side):
            query = _query(metric[side])
            is_counter = metric.get("counter") or metric.get("incremental")
            return self._growth(query) if is_counter else self._samples(query)

        side = next(side for side in ("good", "bad", "raw") if side in metric)
        part = events(side)
        total = _ones(part) if side == "raw" else events("total")
        if side == "good" or metric.get("rawType") == "success":
            return part, total
        return total + [(at, -value) for at, value in part], total

    def _growth(self, query):
        return self._samples(f"idelta(({query})[3m:1m])")

    def _samples(self, query):
        """The time and value of every series, at each minute of the window."""
        series = self.prometheus.query(f"({_rendered(query)})[{self.window}:1m]", self.end)
        return [(at, float(value)) for each in series for at, value in each["values"]]


def _rendered(query):
    return re.sub(r"\{\{ *\.window *\}\}", "5m", query)


def _query(metric):
    return metric["query"] if "query" in metric else metric["metricSource"]["spec"]["query"]


def _ones(samples):
    return [(at, 1) for at, _ in samples]


def _by_slice(samples, seconds):
    sums = defaultdict(float)
    for at, value in samples:
        sums[at // seconds] += value
    return sums
