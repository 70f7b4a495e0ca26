"""`kubectl apply` and the commands that read files must agree on what is valid."""

import pytest
from pydantic import ValidationError

from slo_operator.api import names
from slo_operator.api.maintenance import MaintenanceSpec
from slo_operator.api.objective import ObjectiveSpec
from tests.support.kube import ApiError

MODELS = {names.SLO.name: ObjectiveSpec, names.MAINTENANCE_WINDOW.name: MaintenanceSpec}
RATIO = {"errors": "failed_total", "total": "all_total"}
COMPOSITE = {"composite": {"objectives": [{"name": "a"}, {"name": "b", "weight": 2.5}]}}
START = "2026-12-20T01:00:00Z"


def case(kind, base, changes, complaint):
    """A change to `...` leaves the field out."""
    spec = {name: value for name, value in (base | changes).items() if value is not ...}
    return pytest.param(kind, spec, complaint, id=f"{kind[0]}{str(changes)[:90]}")


def slo(complaint=None, **changes):
    return case(names.SLO.name, {"target": 99.9, "indicator": {"ratio": RATIO}}, changes, complaint)


def query(complaint=None, **changes):
    return slo(complaint, metricQuery="avg(up)", indicator=..., **changes)


def maintenance(complaint=None, **changes):
    base = {"selector": {}, "start": START, "end": "2026-12-20T02:30:00Z"}
    return case(names.MAINTENANCE_WINDOW.name, base, changes, complaint)


def requirement(operator, **values):
    return {"matchExpressions": [{"key": "team", "operator": operator, **values}]}


# fmt: off
GOOD_WINDOWS = ["1m", "60s", "60000ms", "59s1000ms", "1m1ms", "1h30m", "4w", "1y", "1y5w", "400d", "9600h", "576000m",
                "57w1d", "399d23h59m59s1000ms", "007d", "week", "month", "quarter"]
BAD_WINDOWS = ["", "0m", "59s", "59999ms", "5ms", "401d", "400d1ms", "1y5w1s", "2y", "58w", "9601h", "576001m",
               "999999999y", "30", "d", "1.5h", "-1h", "30D", "1m1h", "1d 2h", "30d\n", "year", "Month"]
# fmt: on

ACCEPTED = [
    *(slo(target=target) for target in (0.001, 0.999, 1.01, 50, 99.9999)),
    *(slo(window=window) for window in GOOD_WINDOWS),
    slo(evaluationInterval="1s", absentAfter="1000ms"),
    slo(window=None),
    slo(groupBy=["route", "_zone"], alerting={"minEvents": 10, "page": {"labels": {"team": "a"}}}),
    slo(indicator={"ratio": {"good": "ok_total", "total": "all_total"}}),
    slo(indicator={"expression": RATIO}),
    slo(indicator={"latency": {"histogram": "took_seconds", "threshold": "300ms"}}),
    slo(indicator={"boolGauge": {"metric": "up"}}),
    slo(indicator={"timeSlices": {"query": "up"}}),
    slo(indicator=COMPOSITE, window="month"),
    slo(policy={"freeze": {"below": 0, "selector": {"matchLabels": {}}}}, deletionPolicy="Retain", suspend=True),
    slo(groupBy=["customer"], groups={"judge": "Each", "targets": [{"match": {"customer": "a"}, "target": 0.99}]}),
    slo(credits=[{"below": 100, "percent": 10}], hours={"days": ["Sat"], "from": "22:00", "to": "06:30"}),
    slo(hours={"days": ["Mon"]}),
    slo(indicator={"composite": {"combine": "Series", "objectives": [{"name": "a", "namespace": "b"}]}}),
    maintenance(groups={"customer": "Acme, Inc."}),
    query(),
    query(groupBy=[]),
    maintenance(),
    maintenance(start="2026-12-20T03:00:00.5+01:00"),
    maintenance(end=..., schedule="0 2 * * SUN", duration="90m", timeZone="Europe/Berlin"),
    maintenance(selector=requirement("In", values=["a"])),
    maintenance(selector=requirement("Exists", values=[])),
]

REFUSED = [
    slo("needs groupBy", groups={"judge": "Each"}),
    slo("such as 99.9", groupBy=["a"], groups={"targets": [{"match": {"a": "b"}, "target": 100}]}),
    slo("match", groupBy=["a"], groups={"targets": [{"match": {}, "target": 99}]}),
    slo("are the same", hours={"from": "07:00", "to": "07:00"}),
    *(slo("hours", hours=hours) for hours in ({"from": "7:00"}, {"from": "24:00"}, {"days": ["Monday"]}, {"days": []})),
    query("remove hours", hours={"to": "20:00"}),
    maintenance("groups", groups={}),
    *(slo("such as 99.9", target=target) for target in (0, 1, 1.0, 100, -0.5, 100.1)),
    *(slo("target", target=target) for target in (..., "99.9", True)),
    *(slo("from 1m to 400d", window=window) for window in BAD_WINDOWS),
    slo("window", window=30),
    slo("from 1s", evaluationInterval="999ms"),
    slo("from 1s", evaluationInterval="month"),
    slo("from 1s", absentAfter="0s"),
    slo("exactly one of indicator and metricQuery", indicator=...),
    slo("exactly one of indicator and metricQuery", metricQuery="up"),
    slo("exactly one of ratio, latency", indicator={}),
    slo("exactly one of ratio, latency", indicator={"ratio": RATIO, "boolGauge": {"metric": "up"}}),
    slo("exactly one of errors and good", indicator={"ratio": {"total": "a"}}),
    slo("exactly one of errors and good", indicator={"expression": RATIO | {"good": "a"}}),
    slo("total", indicator={"ratio": RATIO | {"total": ""}}),
    slo("total", indicator={"ratio": RATIO | {"total": "a" * 16_385}}),
    slo("threshold", indicator={"latency": {"histogram": "took_seconds", "threshold": 0.3}}),
    slo("from 1s to 1d", indicator={"timeSlices": {"query": "up", "slice": "25h"}}),
    slo("objectives", indicator={"composite": {"objectives": []}}),
    slo("weight", indicator={"composite": {"objectives": [{"name": "a", "weight": 0}]}}),
    slo("remove groupBy", indicator=COMPOSITE, groupBy=["route"]),
    slo("remove alerting.minEvents", indicator=COMPOSITE, alerting={"minEvents": 1}),
    slo("groupBy", groupBy=["l" * 129]),
    slo("groupBy", groupBy=[f"l{n}" for n in range(33)]),
    slo("at most 317", alerting={"labels": {"k" * 318: "v"}}),
    slo("labels", alerting={"labels": {f"k{n}": "v" for n in range(33)}}),
    slo("below", policy={"freeze": {"below": 101, "selector": {"matchLabels": {}}}}),
    slo("selector", policy={"freeze": {"below": 10}}),
    slo("deletionPolicy", deletionPolicy="Keep"),
    slo("windw", windw="7d"),
    query("remove groupBy", groupBy=["route"]),
    query("remove alerting.minEvents", alerting={"minEvents": 0}),
    query("needs a rolling window", window="quarter"),
    maintenance("selector", selector=...),
    maintenance("set end, or schedule", end=...),
    maintenance("after start", end=START),
    maintenance("after start", end="2026-12-20T01:30:00+01:00"),
    maintenance("together", schedule="0 2 * * *"),
    maintenance("together", duration="1h"),
    maintenance("from 1m to 31d", schedule="0 2 * * *", duration="32d"),
    *(
        maintenance("start", start=start)
        for start in ("2026-12-20", START[:-1], START.lower(), "2026-12-20 01:00:00Z", "2026-02-30T01:00:00Z")
    ),
    maintenance("need values", selector=requirement("NotIn")),
    maintenance("take none", selector=requirement("DoesNotExist", values=["a"])),
]


def manifest(kind, spec):
    return {"apiVersion": names.API_VERSION, "kind": kind, "metadata": {"name": "example"}, "spec": spec}


@pytest.mark.parametrize(("kind", "spec", "complaint"), ACCEPTED)
def test_both_accept_a_valid_spec_and_give_it_the_same_defaults(kube, kind, spec, complaint):
    stored = kube.apply(manifest(kind, spec), dry_run=True)
    assert stored["spec"] == MODELS[kind].model_validate(spec).to_wire()


@pytest.mark.parametrize(("kind", "spec", "complaint"), REFUSED)
def test_both_refuse_an_invalid_spec_and_the_server_says_why(kube, kind, spec, complaint):
    with pytest.raises(ValidationError):
        MODELS[kind].model_validate(spec)
    with pytest.raises(ApiError, match=complaint):
        kube.apply(manifest(kind, spec), dry_run=True)


def test_an_slo_that_the_operator_has_not_seen_does_not_look_up_to_date(kube, namespace):
    kube.apply_slo("new", namespace, {"target": 0.9, "metricQuery": "up"})
    assert kube.get("slobj", "new", namespace)["status"] == {"observedGeneration": -1}


def test_kubectl_get_shows_the_figures(cluster, kube, namespace):
    kube.apply_slo("shown", namespace, {"target": 0.999, "metricQuery": "up"})
    status = {
        "phase": "Compliant",
        "target": 99.9,
        "currentSLI": 100,
        "errorBudget": {"remaining": 70.5},
        "burnRate": 2,
    }
    kube.patch("slo", "shown", namespace, {"status": status}, subresource="status")
    header, row = cluster.kubectl("get", "slo", "-n", namespace).splitlines()
    assert " ".join(header.split()) == "NAME TARGET SLI BUDGET-LEFT BURN-RATE WINDOW PHASE AGE BURNING GROUPS-MISSED"
    assert row.split()[:-1] == ["shown", "99.9", "100", "70.5", "2", "30d", "Compliant"]


def test_a_ledger_keeps_the_fields_of_a_newer_format(kube, namespace):
    spec = {"format": 99, "payload": "abc", "checksums": {"sha256": "f00"}}
    kube.apply(manifest(names.LEDGER.name, spec), namespace)
    assert kube.get(names.LEDGER.name, "example", namespace)["spec"] == spec
