"""An API server in memory, with one SLO, into which the stateful tests inject faults."""

import copy
import itertools

from slo_operator.api import names
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.leadership import Leadership
from slo_operator.controller.metrics import OperatorMetrics
from slo_operator.kube.objects import Conflict, Key, KubeError, NotFound
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.datasource import Datasources
from slo_operator.settings import Settings
from slo_operator.workqueue import Requeue

KEY = Key("shop", "checkout")


class MemoryCluster:
    def __init__(self):
        self.objects, self.numbers, self.refuses_pages, self.cache = {}, itertools.count(1), False, None
        self.events = []

    def put(self, kind, raw):
        raw = copy.deepcopy(raw)
        raw["metadata"] = {"uid": str(next(self.numbers)), "namespace": KEY.namespace} | raw["metadata"]
        raw["metadata"]["resourceVersion"] = str(next(self.numbers))
        self.objects[kind, Key.of(raw)] = raw
        return copy.deepcopy(raw)

    def tell(self, kind, raw, event="MODIFIED"):
        (self.cache.slos if kind is names.SLO else self.cache.pages).on_event(event, copy.deepcopy(raw))

    @property
    def slo(self):
        return self.objects.get((names.SLO, KEY), {"metadata": {"name": KEY.name, "generation": 0}})

    def write_slo(self, spec, **metadata):
        metadata = self.slo["metadata"] | {"generation": self.slo["metadata"]["generation"] + 1} | metadata
        raw = self.put(names.SLO, self.slo | {"metadata": metadata, "spec": spec})
        if self.cache:
            self.tell(names.SLO, raw)

    def start_operator(self, backend, **settings):
        """One that remembers nothing."""
        configs = {"default": DatasourceConfig(url="http://127.0.0.1:9")}
        datasources, self.cache = Datasources(configs), ClusterCache("")
        vars(datasources.by_name["default"]).update(instant=backend.instant, ranged=backend.ranged)
        leadership = Leadership(
            Settings(configs, rules="none", **settings), self, self.cache, datasources, OperatorMetrics()
        )
        self.cache.listener = leadership
        for (kind, _), raw in self.objects.items():
            self.tell(kind, raw)
        return leadership

    async def settle(self, leadership):
        """Reconcile for as long as the operator would go on at once."""
        for _ in range(50):
            result = await leadership.work(KEY)
            if not (isinstance(result, Requeue) and result.after <= 0.25):
                return

    def pages_of(self, ledger_key):
        return [
            raw for (kind, _), raw in self.objects.items() if kind is names.LEDGER and raw["spec"]["key"] == ledger_key
        ]

    def check(self, kind, key=None, body=None):
        if kind is names.LEDGER and self.refuses_pages:
            raise KubeError("exceeded quota")
        if body and body["metadata"]["resourceVersion"] != self.objects[kind, key]["metadata"]["resourceVersion"]:
            raise Conflict

    async def get(self, kind, key):
        return copy.deepcopy(self.objects.get((kind, key)))

    async def pages(self, kind, namespace, selector, **_):
        items = [copy.deepcopy(raw) for (own, _), raw in self.objects.items() if own is kind]
        yield {"metadata": {"resourceVersion": "0"}, "items": items}

    async def create(self, kind, namespace, body):
        self.check(kind)
        if (kind, Key(namespace, body["metadata"]["name"])) in self.objects:
            raise Conflict
        if kind is names.EVENT:
            self.events.append(body["reason"])
        return self.put(kind, body) if kind is names.LEDGER else body

    async def replace(self, kind, key, body, subresource=""):
        self.check(kind, key, body)
        return self.put(kind, self.objects[kind, key] | {"status": body["status"]} if subresource else body)

    async def merge(self, kind, key, patch):
        if (kind, key) not in self.objects:
            raise NotFound
        self.check(kind, key, patch)
        return self.put(
            kind,
            self.objects[kind, key] | patch | {"metadata": self.objects[kind, key]["metadata"] | patch["metadata"]},
        )
