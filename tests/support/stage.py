"""An operator in a namespace of its own, with steady traffic behind a proxy that can fail."""

import secrets
from contextlib import contextmanager
from dataclasses import dataclass

from slo_operator.api import names
from tests.support.faulty_backend import FaultyBackend
from tests.support.kube import Kube
from tests.support.operator import Operator
from tests.support.slos import DAY, HOUR, NOW, service
from tests.support.waiting import wait_for


def steady_history(days=31):
    """It runs on into the coming hours, so every evaluation finds the same ratio, without waiting for scrapes."""
    start, end = NOW - days * DAY, NOW + 4 * HOUR
    yield from service("healthy", 1999, 1, start, end, step=120)
    for job, good, bad in [("failing", 99, 1), ("idle", 0, 0), ("slow", 1999, 1)]:
        yield from service(job, good, bad, NOW - DAY, end, step=120)
    yield from service("stopped", 1999, 1, NOW - DAY, NOW - HOUR, step=120)


def new_namespace(kube):
    name = f"test-{secrets.token_hex(4)}"
    kube.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
    return name


@dataclass
class Stage:
    kube: Kube
    namespace: str
    operator: Operator
    backend: FaultyBackend

    def apply(self, name, spec, **metadata):
        return self.kube.apply_slo(name, self.namespace, spec, **metadata)

    def get(self, name, kind="slo"):
        return self.kube.get(kind, name, self.namespace)

    def patch(self, name, patch, kind="slo"):
        return self.kube.patch(kind, name, self.namespace, patch)

    def annotate(self, name, annotation, value):
        return self.patch(name, {"metadata": {"annotations": {f"{names.GROUP}/{annotation}": value}}})

    def reaches(self, name, phase, reason=None, timeout=30):
        __tracebackhide__ = True
        return self.kube.wait_for_phase(name, self.namespace, phase, reason, timeout)

    def delete(self, name, **options):
        self.kube.delete("slo", name, self.namespace, **options)
        wait_for(lambda: self.get(name) is None, what=f"{name} to be gone")

    def clear(self):
        self.backend.mend()
        for kind in (names.SLO, names.MAINTENANCE_WINDOW):
            for item in self.kube.list(kind.name, self.namespace):
                self.kube.delete(kind.name, item["metadata"]["name"], self.namespace)
        wait_for(lambda: not self.kube.list("slo", self.namespace), what="the SLOs to be gone")

    def reasons(self, name):
        """Of its Events, less those of incidents, which come when their causes are found."""
        return [e["reason"] for e in self.kube.events(self.get(name)) if not e["reason"].startswith("Incident")]

    def ledgers(self, name):
        return self.kube.list(
            names.LEDGER.name, self.namespace, labels=f"{names.SLO_LABEL}={name},{names.LEDGER_KEY_LABEL}!=terms"
        )

    def reconciles(self):
        return self.operator.metrics().value("slo_operator_reconciles_total")

    def settles(self):
        """Wait for a pause between reconciles. A first figure is shown before last month is read and closed."""
        ended_before = None

        def has_paused():
            nonlocal ended_before
            metrics = self.operator.metrics()
            begun = metrics.value("slo_operator_queue_delay_seconds_count")
            is_idle, ended_before = begun == ended_before, metrics.value("slo_operator_reconciles_total")
            return is_idle

        wait_for(has_paused, 60, interval=0.2)

    def after_reconciles(self, count):
        goal = self.reconciles() + count
        wait_for(lambda: self.reconciles() >= goal, what=f"{count} more reconciles", interval=0.1)


@contextmanager
def staged(cluster, url, *flags, **options):
    kube = Kube(cluster)
    namespace = new_namespace(kube)
    with FaultyBackend(url) as backend, Operator(cluster, backend.url, namespace, *flags, **options) as operator:
        yield Stage(kube, namespace, operator, backend)
