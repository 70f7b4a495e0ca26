"""What 4bebf84 offered and only real servers can show. The lists are in tests/compat/4bebf84."""

import json

import pytest

from slo_operator.demo.sandbox.server import fetch
from slo_operator.times import format_time
from tests.compat.released import json_fields, lost, output_of, released, stored_objects
from tests.support.slos import HOUR, NOW, spec
from tests.support.stage import staged
from tests.support.waiting import wait_for

# Groups and a freeze policy, because some series and fields exist only with them.
GROUPED = spec(
    "failing",
    service="shop",
    groupBy=["job"],
    policy={"freeze": {"below": 10, "selector": {"matchLabels": {"app": "shop"}}}},
)
PLANNED = {"selector": {}, "start": format_time(NOW - 6 * HOUR), "end": format_time(NOW - 5 * HOUR)}


@pytest.fixture(scope="module")
def stage(cluster, steady):
    with staged(cluster, steady.url, "--rules", "none", "--ui") as stage:
        stage.backend.answer("refused", status=401)
        stage.apply("grouped", GROUPED)
        stage.reaches("grouped", "Violated")
        stage.apply("refused", spec("refused"))
        stage.reaches("refused", "Error")
        yield stage


def labels_by_metric(operator):
    found = {}
    for sample in operator.metrics():
        found.setdefault(sample.name, set()).update(sample.labels)
    return {name: sorted(labels) for name, labels in found.items()}


def fields_of(command, url):
    manifests = [
        {"apiVersion": "slo-operator.dev/v1", "kind": kind, "metadata": {"name": "shop"}, "spec": fields}
        for kind, fields in (("ServiceLevelObjective", GROUPED), ("MaintenanceWindow", PLANNED))
    ]
    times = {"evaluate": ("--at", NOW), "backtest": ("--from", NOW - 12 * HOUR, "--to", NOW)}[command]
    files = "\n---\n".join(map(json.dumps, manifests))
    return json_fields(json.loads(output_of(command, "-", "--prometheus-url", url, *times, "-o", "json", stdin=files)))


def test_every_metric_is_exported_with_its_labels(stage):
    def nothing_is_lost():
        assert lost(released("metrics"), labels_by_metric(stage.operator)) == []
        return True

    wait_for(nothing_is_lost, 10)


@pytest.mark.parametrize(("route", "text"), released("routes").items())
def test_every_route_answers(stage, route, text):
    assert text in fetch(stage.operator.url + route.format(namespace=stage.namespace, name="grouped")).decode()


@pytest.mark.parametrize("command", ["evaluate", "backtest"])
def test_json_from_prometheus_keeps_its_fields_and_their_types(steady, command):
    assert lost(released("prometheus-outputs")[command], fields_of(command, steady.url)) == []


def test_the_api_server_still_accepts_manifests_at_the_limits_of_the_validation_rules(kube, namespace):
    for manifest in stored_objects("limits"):
        assert lost(manifest["spec"], kube.apply(manifest, namespace, dry_run=True)["spec"]) == []
