"""The operator's reconciles on a real backend, with the clock moved by hand, and every way to read their figures."""

import asyncio
import html
import json
import re
import time
from contextlib import AsyncExitStack

import yaml
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer
from click.testing import CliRunner

from slo_operator.api import names
from slo_operator.cli import main
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.leadership import Leadership
from slo_operator.controller.metrics import OperatorMetrics
from slo_operator.kube.client import connect
from slo_operator.kube.objects import Key
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.datasource import Datasources
from slo_operator.settings import Settings
from slo_operator.web.api import api_routes
from slo_operator.web.clusters import WatchedCluster
from slo_operator.web.live_view import LiveView
from slo_operator.web.pages import routes
from slo_operator.web.sign_in import Access
from slo_operator.workqueue import Requeue
from tests.support.kube import Kube
from tests.support.memory_cluster import MemoryCluster
from tests.support.stored import ReadOnlyCluster
from tests.support.waiting import wait_for

NAMESPACE = "shop"


class Timelapse:
    def __init__(self, monkeypatch, url, now, **settings):
        self.monkeypatch, self.url, self.now, self.settings = monkeypatch, url, now, settings
        self.cluster, self.loop, self.datasources = MemoryCluster(), asyncio.new_event_loop(), None
        monkeypatch.setattr(time, "time", lambda: self.now)

    def __enter__(self):
        self.restart()
        return self

    def __exit__(self, *exception):
        self.loop.run_until_complete(self.leadership.end(0))
        self.datasources.close()
        self.loop.close()

    def restart(self):
        if self.datasources:
            self.datasources.close()
        configs = {"default": DatasourceConfig(url=self.url)}
        self.datasources, self.cluster.cache = Datasources(configs), self._cache()
        settings = Settings(configs, rules="none", **self.settings)
        self.leadership = Leadership(settings, self.cluster, self.cluster.cache, self.datasources, OperatorMetrics())

    def apply(self, name, spec, kind=names.SLO, **metadata):
        held = self.cluster.objects.get((kind, Key(NAMESPACE, name)), {"metadata": {"name": name, "generation": 0}})
        metadata = (
            held["metadata"] | {"generation": held["metadata"]["generation"] + (held.get("spec") != spec)} | metadata
        )
        raw = self.cluster.put(kind, held | {"metadata": metadata, "spec": spec})
        cache = self.cluster.cache
        (cache.slos if kind is names.SLO else cache.windows).on_event("MODIFIED", raw)

    def reconcile(self, now=None):
        """Every SLO in the order of applying, until each has nothing left to do and has written its status."""
        self.now = now or self.now
        for kind, key in list(self.cluster.objects):
            if kind is names.SLO:
                asked = {names.RECONCILE_ANNOTATION: str(next(self.cluster.numbers))}
                self.apply(key.name, self.cluster.objects[kind, key]["spec"], annotations=asked)
                for _ in range(100):
                    result = self.loop.run_until_complete(self.leadership.work(key))
                    if not (isinstance(result, Requeue) and result.after <= 0.25):
                        break

    def status(self, name):
        return self.cluster.objects[names.SLO, Key(NAMESPACE, name)]["status"]

    def run(self, *arguments):
        return self._stored().run(self.monkeypatch, *arguments)

    def items(self, *arguments):
        result = self.run(*arguments, "-o", "json")
        assert result.stdout, result.stderr
        return {item["metadata"]["name"]: item for item in json.loads(result.stdout)["items"]}

    def from_files(self, command, folder, *flags):
        """Run a command that knows only the manifests and the backend."""
        manifests = [
            {"apiVersion": names.API_VERSION, "kind": kind.name, "metadata": key._asdict(), "spec": raw["spec"]}
            for (kind, key), raw in self.cluster.objects.items()
            if kind is not names.LEDGER
        ]
        (file := folder / "slos.yaml").write_text(yaml.safe_dump_all(manifests))
        return self.items(command, str(file), "--prometheus-url", self.url, *flags)

    def get(self, path, *, is_leader=True):
        async def ask():
            stored, cache = self._stored(), self.cluster.cache if is_leader else self._cache()
            view = LiveView(cache, stored, state_of=self.leadership.states.by_key.get if is_leader else lambda _: None)
            application = web.Application()
            application.add_routes(
                [*api_routes(view, Access(), lambda: None), *routes([WatchedCluster(view)], Access())]
            )
            async with TestClient(TestServer(application)) as client:
                return await (await client.get(path)).text()

        return self.loop.run_until_complete(ask())

    def drawn_budget(self, name, **options):
        """Where the page's chart of the budget ends."""
        page = self.get(f"/slos/{NAMESPACE}/{name}", **options)
        return json.loads(html.unescape(re.search(r'id="budget".*?data-points="(.*?)"', page)[1]))[-1][1]

    def _stored(self):
        return ReadOnlyCluster(*(raw | {"kind": kind.name} for (kind, _), raw in self.cluster.objects.items()))

    def _cache(self):
        cache = ClusterCache("")
        for (kind, _), raw in self.cluster.objects.items():
            {names.SLO: cache.slos, names.LEDGER: cache.pages}.get(kind, cache.windows).on_event("ADDED", raw)
        return cache


class ClusterTimelapse:
    """The same on a real API server, with kubectl. Lists stand in for the watches."""

    def __init__(self, monkeypatch, cluster, namespace, url, now, **settings):
        self.cluster, self.namespace, self.url, self.now, self.settings = cluster, namespace, url, now, settings
        self.runner, self.stack, self.kube = asyncio.Runner(), AsyncExitStack(), Kube(cluster)
        monkeypatch.setenv("KUBECONFIG", str(cluster.kubeconfig))
        monkeypatch.setattr(time, "time", lambda: self.now)

    def __enter__(self):
        self.client = self.runner.run(self.stack.enter_async_context(connect()))
        self.restart()
        return self

    def __exit__(self, *exception):
        self.runner.run(self.stack.aclose())
        self.runner.close()

    def restart(self):
        configs = {"default": DatasourceConfig.model_validate({"url": self.url} | self.settings.get("datasource", {}))}
        self.stack.callback((datasources := Datasources(configs)).close)
        self.cache, own = (
            ClusterCache(""),
            {name: value for name, value in self.settings.items() if name != "datasource"},
        )
        self.leadership = Leadership(
            Settings(configs, rules="none", **own), self.client, self.cache, datasources, OperatorMetrics()
        )

    def kubectl(self, *arguments, stdin=None):
        return self.cluster.kubectl(*arguments, "-n", self.namespace, stdin=stdin)

    def apply(self, name, spec, kind=names.SLO, **metadata):
        manifest = {
            "apiVersion": names.API_VERSION,
            "kind": kind.name,
            "metadata": {"name": name, **metadata},
            "spec": spec,
        }
        self.kubectl("apply", "-f", "-", stdin=json.dumps(manifest))
        self.reconcile()

    def delete(self, name, **options):
        self.kube.delete("slo", name, self.namespace, **options)
        wait_for(lambda: self.reconcile() or self.kube.get("slo", name, self.namespace) is None)

    def reconcile(self, now=None):
        self.now = now or self.now
        self.runner.run(self._reconcile())

    async def _reconcile(self):
        for kind in (self.cache.windows, self.cache.pages, self.cache.slos):
            await kind.relist(self.client, self.namespace)
        for key in sorted({*self.cache.slos.objects, *self.leadership.states.by_key}):
            for _ in range(100):
                if archiver := self.leadership.archiver:
                    await archiver.work(key)
                result = await self.leadership.work(key)
                if not (isinstance(result, Requeue) and result.after <= 0.25):
                    break
            if archiver:
                await archiver.work(key)

    def status(self, name):
        return self.kube.get("slo", name, self.namespace)["status"]

    def events(self, name, reason):
        found = self.kube.list("Event", self.namespace, fields=f"involvedObject.name={name},reason={reason}")
        return [event["message"] for event in found]

    def pages(self, name):
        return self.kube.list(names.LEDGER.name, self.namespace, labels=f"{names.SLO_LABEL}={name}")

    def run(self, *arguments, stdin=None):
        return CliRunner().invoke(main, [*arguments, "-n", self.namespace], input=stdin, catch_exceptions=False)

    def report(self, period, *flags):
        result = self.run("report", "--period", period, "-o", "json", *flags)
        return {item["metadata"]["name"]: item for item in json.loads(result.stdout)["items"]}
