"""What began an incident, and how soon the budget runs out, against a real Prometheus."""

import json
import random

import pytest

from slo_operator.demo.sandbox import Prometheus
from slo_operator.times import format_time, parse_time
from tests.support.cluster_simulator import SIGNS, Workload, joined
from tests.support.promtool import run_command
from tests.support.slos import DAY, HOUR, NOW, counter, spec, status_of

END = NOW - HOUR
AT = END - HOUR + 200
"""When most deploys here are made."""
START, STOP = AT + 20, AT + 900
SUDDEN = END - HOUR + 212


def workload(name, signs=SIGNS[0], calls=None):
    return Workload(name, signs, random.Random(name), END - 6 * HOUR, END, calls)


def badly_deployed(name, signs=SIGNS[0], *, after=0, pause=30):
    own = workload(name, signs)
    own.faults.append((START + after, STOP + after, 0.3, own.deploy(AT, pause=pause)))
    own.scale_up(START + after + 60, STOP + after)
    own.deploy(START + after + 600, version=1)
    return own


def failing(name, *deploys, signs=SIGNS[0], calls=None, start=START, pause=30):
    own = workload(name, signs, calls)
    own.faults.append((start, start + 900, 0.2, None))
    own.scale_up(start + 30, start + 900)
    for time in deploys:
        own.deploy(time, pause=pause)
    return own


PAYMENTS = badly_deployed("payments")
ORDERS = failing("orders", calls=PAYMENTS, start=START + 30)
EARLIER = failing("earlier", start=START - 1800)
WORKLOADS = [
    *(badly_deployed(f"bad{index}", signs) for index, signs in enumerate(SIGNS)),
    badly_deployed("canary", after=1500, pause=1200),
    failing("scaled"),
    failing("fixed", START + 150),
    failing("fixed-unseen", START + 150, signs="build_info"),
    failing("long-before", AT - 1200),
    failing("side-by-side", AT - 60, pause=600),
    failing("twin"),
    PAYMENTS,
    ORDERS,
    failing("web", calls=ORDERS, start=START + 60),
    EARLIER,
    failing("later", calls=EARLIER),
]
MANIFESTS = [own.manifest for own in WORKLOADS]


@pytest.fixture(scope="module")
def prometheus():
    history = [series for own in WORKLOADS for series in (*own.own_series(), *own.kubernetes_series())]
    history += [
        (text.replace('"shop"', '"staging"'), *rest) for text, *rest in badly_deployed("twin").kubernetes_series()
    ]
    for scrape in (15, 30, 60):
        labels, first = f'job="every{scrape}"', END - DAY - HOUR + 7
        times = range(first, END, scrape)
        failed = [max(0, 8 * (time - SUDDEN)) for time in times]
        history.append((f'requests_total{{{labels},code="500"}}', times, failed))
        good = [120 * (time - first) - bad for time, bad in zip(times, failed, strict=True)]
        history.append((f'requests_total{{{labels},code="200"}}', times, good))
    history.append(counter("up", 0, END - DAY, END, first=1))
    with Prometheus(history=joined(history)) as server:
        yield server


def explain(prometheus, manifests, *flags):
    span = "--from", AT - 600, "--to", END
    return run_command("explain", manifests, "--prometheus-url", prometheus.url, *span, *flags)


@pytest.fixture(scope="module")
def timeline(prometheus):
    return json.loads(explain(prometheus, MANIFESTS, "-A", "-o", "json").stdout)["timeline"]


def incident_of(timeline, name):
    (found,) = (incident for incident in timeline if incident["name"] == name)
    return found


@pytest.mark.parametrize(
    ("name", "kind", "after"),
    [
        ("bad0", "Deployment", "bad0:1.2"),
        ("bad1", "Deployment", "bad1:1.2"),
        ("bad2", "Deployment", WORKLOADS[2].revision(2)),
        ("bad3", "Workload", "1.2"),
        ("bad4", "StatefulSet", WORKLOADS[4].revision(2)),
        ("canary", "Deployment", "canary:1.2"),
    ],
)
def test_the_guilty_rollout_is_named_from_any_of_its_signs_and_its_rollback_is_not(timeline, name, kind, after):
    (change,) = incident_of(timeline, name)["changes"]
    assert (change["kind"], change["name"], change["to"]) == (kind, name, after)
    assert parse_time(change["time"]) == pytest.approx(AT, abs=60)


@pytest.mark.parametrize("name", ["scaled", "fixed", "fixed-unseen", "long-before", "side-by-side", "twin", "later"])
def test_nothing_is_named_when_nothing_fits(timeline, name):
    incident = incident_of(timeline, name)
    assert (incident["changes"], incident["upstream"]) == ([], [])
    assert not {"changesUnknown", "upstreamUnknown"} & incident.keys()


def test_the_far_end_is_upstream_and_its_rollout_is_the_change(timeline):
    change = {"time": format_time(AT), "kind": "Deployment", "namespace": "shop", "name": "payments"}
    for name in ("orders", "web"):
        incident = incident_of(timeline, name)
        assert incident["upstream"] == [
            {"namespace": "shop", "name": "payments", "since": incident_of(timeline, "payments")["start"]}
        ]
        assert incident["changes"] == [change | {"from": "payments:1.1", "to": "payments:1.2"}]
    assert [one["start"] for one in timeline] == sorted(one["start"] for one in timeline)


def test_the_table_and_the_postmortem_name_both(prometheus):
    for output in ("table", "markdown"):
        text = explain(prometheus, [ORDERS.manifest, PAYMENTS.manifest], "-o", output).stdout.replace("\\", "")
        assert "Upstream: shop/payments" in text
        assert "Change: Deployment shop/payments from payments:1.1 to payments:1.2" in text
    _, first, second = explain(prometheus, [ORDERS.manifest, PAYMENTS.manifest], "-A").stdout.splitlines()
    assert ("shop/payments" in first, "shop/orders" in second) == (True, True)


def test_a_dependency_that_cannot_be_read_is_unknown_and_not_calm(prometheus):
    (item,) = json.loads(explain(prometheus, [ORDERS.manifest], "-o", "json").stdout)["items"]
    assert item["explanation"]["incidents"][0]["upstreamUnknown"]
    assert "Whether shop/payments burnt too is not known" in item["explanation"]["notes"][-1]


@pytest.mark.parametrize(("scrape", "age"), [(15, 50), (30, 75), (30, 130), (30, 400), (60, 150)])
async def test_the_start_and_the_time_left_are_right_from_the_first_minutes(prometheus, scrape, age):
    own = spec(f"every{scrape}", window="1d", scrapeInterval=f"{scrape}s")
    status = await status_of(prometheus.url, own, SUDDEN + age)
    assert parse_time(status["incident"]["since"]) == pytest.approx(SUDDEN, abs=scrape / 2)
    assert parse_time(status["errorBudget"]["exhaustsAt"]) == pytest.approx(SUDDEN + 120 * DAY / 1000 / 8, abs=90)
