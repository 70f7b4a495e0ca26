"""Each form of each format, with the indicator that it should become and its share of bad events on steady traffic."""

from dataclasses import dataclass

from tests.unit.manifests.samples import (
    ERRORS,
    GOOD,
    TOTAL,
    alpha_source,
    events,
    openslo,
    openslo_alpha,
    pyrra,
    ratio_metric,
    sloth,
    source,
)

GROWTH_PER_MINUTE = {
    'hits_total{job="shop",route="a",code="200"}': 590,
    'hits_total{job="shop",route="a",code="500"}': 10,
    'hits_total{job="shop",route="b",code="200"}': 400,
    "dropped_total": 20,
    'took_seconds_bucket{le="0.2"}': 970,
    'took_seconds_bucket{le="1"}': 995,
    'took_seconds_bucket{le="+Inf"}': 1000,
    "took_seconds_count": 1000,
}
GAUGES = {
    'ready{pod="a"}': 1,
    'ready{pod="b"}': 1,
    'ready{pod="c"}': 1,
    'ready{pod="d"}': 0,
    "healthy_disks": 49,
    "disks": 50,
    "shop:errors:ratio_rate5m": 0.004,
}


@dataclass(frozen=True)
class Form:
    definition: dict
    kind: str
    error_ratio: float


def rate(selector, span="{{.window}}"):
    return f"sum(rate({selector}[{span}]))"


def raw(query):
    return sloth({"raw": {"error_ratio_query": query}})


def threshold(query, value, method="Occurrences", **objective):
    return openslo(
        {"thresholdMetric": source(query)}, {"op": "gte", "value": value} | objective, budgetingMethod=method
    )


def slices(side, query, target):
    objective = {"timeSliceTarget": target, "timeSliceWindow": "5m"}
    return openslo(ratio_metric(**{side: query}, total=TOTAL), objective, budgetingMethod="Timeslices")


FAST, ALL, COUNT = map(rate, ('took_seconds_bucket{le="0.2"}', 'took_seconds_bucket{le="+Inf"}', "took_seconds_count"))
COUNTERS = {"good": 'sum(hits_total{code="200"})', "total": "sum(hits_total)"}
FORMS = {
    "Sloth events": Form(sloth(), "ratio", 0.01),
    "Sloth object": Form(
        {
            "apiVersion": "sloth.slok.dev/v1",
            "kind": "PrometheusServiceLevel",
            "metadata": {"name": "shop"},
            "spec": {"service": "shop", "slos": sloth({"events": {"errorQuery": ERRORS, "totalQuery": TOTAL}})["slos"]},
        },
        "ratio",
        0.01,
    ),
    "Sloth events with guards": Form(
        sloth(events(f"{ERRORS} or vector(0)", f"({TOTAL} > 0) or vector(1)")), "ratio", 0.01
    ),
    "Sloth total minus good": Form(sloth(events(f"{TOTAL} - {GOOD}")), "ratio", 0.01),
    "Sloth count minus bucket": Form(sloth(events(f"({COUNT} - {FAST})", COUNT)), "latency", 0.03),
    "Sloth last bucket minus bucket": Form(sloth(events(f"{ALL} - {FAST}", ALL)), "latency", 0.03),
    "Sloth count minus bucket with a floor": Form(
        sloth(events(f"clamp_min({COUNT} - {FAST}, 0)", COUNT)), "latency", 0.03
    ),
    "Sloth subqueries that step by the window": Form(
        sloth(
            events(*(f"sum_over_time(count({q})[{{{{.window}}}}:{{{{.window}}}}])" for q in ("ready == 0", "ready")))
        ),
        "expression",
        0.25,
    ),
    "Sloth sum of two rates": Form(sloth(events(f"{ERRORS} + {rate('dropped_total')}")), "expression", 0.03),
    "Sloth rate against increase": Form(
        sloth(events(f"{ERRORS} * 300", "sum(increase(hits_total[5m]))")), "expression", 0.01
    ),
    "Sloth subqueries": Form(
        sloth(events("sum_over_time(count(ready == 0)[{{.window}}:])", "sum_over_time(count(ready)[{{.window}}:])")),
        "expression",
        0.25,
    ),
    "Sloth filtered rates": Form(sloth(events(f"{ERRORS} and on () (disks > 1)")), "expression", 0.01),
    "Sloth busiest series": Form(sloth(events(ERRORS, TOTAL.replace("sum", "max"))), "expression", 10 / 590),
    "Sloth series against a number": Form(
        sloth(events("1 - avg_over_time(ready[{{.window}}])", "1")), "expression", 0.25
    ),
    "Sloth gauges": Form(sloth(events("disks - healthy_disks", "disks")), "expression", 0.02),
    "Sloth raw quotient": Form(raw(f"{ERRORS} / {TOTAL}"), "ratio", 0.01),
    "Sloth raw one minus quotient": Form(raw(f"1 - ({FAST} / {ALL})"), "latency", 0.03),
    "Sloth raw outage without traffic": Form(raw(f"1 - (({GOOD} / {TOTAL}) or vector(0))"), "ratio", 0.01),
    "Sloth raw padded divisor": Form(raw(f"{ERRORS} / clamp_min({TOTAL}, 1)"), "expression", 0.01),
    "Sloth raw mean": Form(raw("1 - avg(avg_over_time(ready[{{ .window }}]))"), "expression", 0.25),
    "Sloth raw recording rule": Form(raw("shop:errors:ratio_rate{{.window}}"), "expression", 0.004),
    "Sloth raw scalar": Form(raw("1 - scalar(healthy_disks) / 50"), "expression", 0.02),
    "Pyrra ratio": Form(pyrra(), "ratio", 0.01),
    "Pyrra errors beyond the total": Form(
        pyrra(
            {"ratio": {"errors": {"metric": 'hits_total{code="500"}'}, "total": {"metric": 'hits_total{route="b"}'}}}
        ),
        "ratio",
        0,
    ),
    "Pyrra latency": Form(
        pyrra(
            {
                "latency": {
                    "success": {"metric": 'took_seconds_bucket{le="1"}'},
                    "total": {"metric": "took_seconds_count"},
                }
            }
        ),
        "latency",
        0.005,
    ),
    "Pyrra latency of two metrics": Form(
        pyrra(
            {"latency": {"success": {"metric": 'took_seconds_bucket{le=~"1|1.0"}'}, "total": {"metric": "hits_total"}}}
        ),
        "ratio",
        0.005,
    ),
    "Pyrra bool_gauge": Form(pyrra({"bool_gauge": {"metric": "ready"}}), "boolGauge", 0.25),
    "v1alpha rates": Form(
        openslo_alpha({"ratioMetrics": {"good": alpha_source(GOOD), "total": alpha_source(TOTAL)}}), "ratio", 0.01
    ),
    "v1alpha counters": Form(
        openslo_alpha({"ratioMetrics": {"incremental": True} | {k: alpha_source(q) for k, q in COUNTERS.items()}}),
        "ratio",
        0.01,
    ),
    "v1alpha threshold": Form(
        openslo_alpha({"op": "gt", "value": 0}, indicator={"thresholdMetric": alpha_source("ready")}),
        "expression",
        0.25,
    ),
    "v1alpha slices": Form(
        openslo_alpha(
            {"timeSliceTarget": 0.995, "ratioMetrics": {"good": alpha_source(GOOD), "total": alpha_source(TOTAL)}},
            budgetingMethod="Timeslices",
        ),
        "timeSlices",
        1,
    ),
    "v1 counters": Form(openslo(ratio_metric(True, **COUNTERS)), "ratio", 0.01),
    "v1 sums of counters": Form(
        openslo(ratio_metric(True, bad='sum(hits_total{code="500"}) + sum(dropped_total)', total="sum(hits_total)")),
        "expression",
        0.03,
    ),
    "v1 fixed ranges": Form(
        openslo(ratio_metric(bad=rate('hits_total{code="500"}', "2m"), total=rate("hits_total", "2m"))), "ratio", 0.01
    ),
    "v1 buckets": Form(openslo(ratio_metric(good=FAST, total=ALL)), "latency", 0.03),
    "v1 gauges": Form(openslo(ratio_metric(False, good="sum(healthy_disks)", total="sum(disks)")), "expression", 0.02),
    "v1 raw success": Form(
        openslo({"ratioMetric": {"rawType": "success", "raw": source("healthy_disks / disks")}}), "expression", 0.02
    ),
    "v1 raw failure": Form(
        openslo({"ratioMetric": {"rawType": "failure", "raw": source("shop:errors:ratio_rate5m")}}), "expression", 0.004
    ),
    "v1 threshold": Form(threshold("ready", 1), "expression", 0.25),
    "v1 threshold slices met": Form(threshold("disks", 50, "Timeslices", timeSliceWindow=1), "timeSlices", 0),
    "v1 long threshold slices missed": Form(
        threshold("disks", 51, "Timeslices", timeSliceWindow="5m", timeSliceTarget=0.9), "timeSlices", 1
    ),
    "v1 good slices met": Form(slices("good", GOOD, 0.98), "timeSlices", 0),
    "v1 bad slices missed": Form(slices("bad", ERRORS, 0.995), "timeSlices", 1),
    "v1 slices with no error series": Form(slices("bad", rate("never_total"), 1), "timeSlices", 0),
    "v1 ratio slices": Form(
        openslo(ratio_metric(True, **COUNTERS), {"timeSliceWindow": "2m"}, budgetingMethod="RatioTimeslices"),
        "expression",
        0.01,
    ),
}
