"""One service in three clusters gets one verdict."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import yaml

from slo_operator.demo.sandbox import ControlPlane, Prometheus
from tests.support.kube import Kube
from tests.support.slos import DAY, ratio, service
from tests.support.stored import at
from tests.support.timelapse import ClusterTimelapse

MONDAY, MINUTES = at("2025-11-10"), 7 * 24 * 60
# Good and bad events a minute. Alone, asia misses 99.9.
RATES = {"eu": (5000, 1), "us": (3000, 1), "asia": (100, 2)}


def test_a_sum_over_three_control_planes_and_over_their_archive_has_the_true_events(
    monkeypatch, cluster, namespace, tmp_path
):
    history = [
        one for job, rates in RATES.items() for one in service(job, *rates, MONDAY - 1200, MONDAY + 8 * DAY, 600)
    ]
    archive, config = f"file://{tmp_path}/archive", {"clusters": [], "users": [], "contexts": []}
    with ExitStack() as running, Prometheus(history=history) as prometheus, ThreadPoolExecutor() as pool:
        planes = dict(
            zip(RATES, [cluster, *pool.map(running.enter_context, [ControlPlane(), ControlPlane()])], strict=True)
        )
        for name, plane in planes.items():
            Kube(plane).apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}})
            now, settings = MONDAY + 7 * DAY + 7200, {"archive": archive, "cluster_name": name}
            with ClusterTimelapse(monkeypatch, plane, namespace, prometheus.url, now, **settings) as operator:
                operator.apply(
                    "cart", {"target": 99.9, "window": "week", "indicator": ratio(name)}, labels={"service": "cart"}
                )
                operator.reconcile()
            own = yaml.safe_load(plane.kubeconfig.read_text())
            for kind in ("clusters", "users"):
                config[kind].append(own[kind][0] | {"name": name})
            config["contexts"].append({"name": name, "context": {"cluster": name, "user": name}})
        (kubeconfig := tmp_path / "kubeconfig").write_text(yaml.safe_dump(config))
        monkeypatch.setenv("KUBECONFIG", str(kubeconfig))
        for source in ([f"--context={name}" for name in RATES], ["--archive", archive]):
            result = operator.run("report", "--period", "2025-W46", "--sum", "service", "-o", "json", *source)
            report = json.loads(result.stdout)
            assert [item["attainment"] for item in report["items"]] == ["Missed", "Met", "Met"]
            assert [(one["value"], one["events"], one["currentSLI"], one["attainment"]) for one in report["sums"]] == [
                ("cart", {"bad": 4 * MINUTES, "total": 8104 * MINUTES}, 99.9506, "Met")
            ]
