"""What a namespace gets of a ruler, or of another SLO, whose series it may not all read."""

import time
from types import SimpleNamespace

import pytest
import yaml

from slo_operator.api.status import Reason
from slo_operator.controller.cache import ClusterCache
from slo_operator.controller.incidents import IncidentStep
from slo_operator.controller.rules import RuleStep
from slo_operator.controller.state import CompiledSpec, SLOStates
from slo_operator.figures import Burn, Outcome
from slo_operator.kube.slos import StoredSLO
from slo_operator.ledger.terms import Version
from slo_operator.prometheus.config import DatasourceConfig
from slo_operator.prometheus.datasource import Datasources
from slo_operator.settings import Settings
from slo_operator.times import Span, format_time
from tests.support.stored import current_status, stored_slo

OPEN, CLOSED = {"namespaces": ["*"]}, {"namespaces": ["bank"]}
CONFINED = OPEN | {"confine": {"label": "tenant"}}
QUERIES = {"alerting": {"annotations": {"summary": '{{ query "balance" | first | value }}'}}}


class Cluster:
    """The default datasource has a ruler, and the datasource `own` has none."""

    def __init__(self, access, folder, own=OPEN):
        accesses = {"default": access, "own": own}
        configs = {name: DatasourceConfig(url="http://127.0.0.1:9", access=one) for name, one in accesses.items()}
        settings = Settings(configs, rules="directory", rules_dir=folder, export_labels=("tenant", "team"))
        cache, self.datasources, self.folder = ClusterCache(""), Datasources(configs), folder
        self.rules = RuleStep(settings, SimpleNamespace(may_write=lambda: True), cache, self.datasources, print)
        self.states = SLOStates(cache.slos)

    def compile(self, raw):
        slo = self.states.of(stored := StoredSLO.of(raw))
        slo.compiled = CompiledSpec.of(stored, self.datasources, 30)
        return slo

    async def alerts(self, labels=None, **spec):
        raw = stored_slo("web", **spec)
        raw["metadata"]["labels"] = labels or {}
        slo = self.compile(raw)
        slo.rules = await self.rules.publish(slo, StoredSLO.of(raw), slo.compiled.result)
        groups = [group for file in self.folder.glob("*.yaml") for group in yaml.safe_load(file.read_text())["groups"]]
        return [rule for group in groups for rule in group["rules"] if "alert" in rule]


@pytest.mark.parametrize(
    ("access", "spec"),
    [
        (CLOSED, QUERIES),
        (CONFINED, QUERIES),
        (CONFINED, {"alerting": {"labels": {"namespace": "bank"}}}),
        (CONFINED, {"groupBy": ["tenant"]}),
    ],
)
async def test_another_datasource_is_no_way_around_the_default_rulers_access(access, spec, tmp_path):
    cluster = Cluster(access, tmp_path)
    assert await cluster.alerts(datasource="own")
    cluster.states.by_key.clear()
    assert await cluster.alerts(datasource="own", **spec) == []
    assert [one.reason for one in cluster.rules.findings(*cluster.states.by_key.values())] == ["NoRuler"]


async def test_an_open_ruler_takes_any_alert(tmp_path):
    assert await Cluster(OPEN, tmp_path).alerts(datasource="own", **QUERIES)


@pytest.mark.parametrize("datasource", ["default", "own"])
async def test_an_exported_label_cannot_name_another_tenant(datasource, tmp_path):
    alerts = await Cluster(CONFINED, tmp_path).alerts({"tenant": "bank", "team": "web"}, datasource=datasource)
    assert {(alert["labels"]["tenant"], alert["labels"]["team"]) for alert in alerts} == {("shop", "web")}


@pytest.mark.parametrize(
    ("before", "access", "spec", "loses_them"),
    [
        (OPEN, CLOSED, {}, True),
        (OPEN, CLOSED, {"suspend": True}, True),
        (OPEN, CLOSED, {"datasource": "misspelt"}, True),
        (OPEN, CONFINED, {"suspend": True}, True),
        (OPEN, CONFINED, {"suspend": True, "datasource": "own"}, True),
        (OPEN, CONFINED, {"timeZone": "Misspelt"}, True),
        (None, CONFINED, {"suspend": True}, True),
        (CONFINED, CONFINED, QUERIES, True),
        (CONFINED, CONFINED, {"suspend": True}, False),
        (CONFINED, CONFINED, {"timeZone": "Misspelt"}, False),
        (OPEN, OPEN, {"datasource": "misspelt"}, False),
        (None, OPEN, {"suspend": True}, False),
    ],
)
def test_narrowed_access_takes_an_slos_rules_away_and_a_typo_does_not(before, access, spec, loses_them, tmp_path):
    """`before` is the access under which it last had figures, if that is on record."""
    cluster, last = Cluster(access, tmp_path), None
    if before:
        accepted = Cluster(before, tmp_path).compile(stored_slo("web")).compiled.result
        last = Version.of(accepted.objective, (), accepted.datasource.dialect.of("shop").scope, 0)
    assert cluster.rules.is_forbidden(cluster.compile(stored_slo("web", **spec)), lambda: last) is loses_them


@pytest.mark.parametrize(("access", "loses_them"), [(OPEN, False), (CONFINED, True), (CLOSED, True)])
def test_narrowed_access_to_the_ruler_that_stands_in_takes_them_away_too(access, loses_them, tmp_path):
    cluster, spec = Cluster(access, tmp_path), QUERIES | {"datasource": "own"}
    last = Version.of(Cluster(OPEN, tmp_path).compile(stored_slo("web", **spec)).compiled.objective, (), "", 0)
    assert (
        cluster.rules.is_forbidden(cluster.compile(stored_slo("web", suspend=True, **spec)), lambda: last) is loses_them
    )


@pytest.mark.parametrize(("spec", "loses_them"), [({"timeZone": "Misspelt"}, False), ({"datasource": "owm"}, True)])
def test_with_no_record_a_confined_datasource_counts_unless_the_slo_names_another(spec, loses_them, tmp_path):
    cluster = Cluster(OPEN, tmp_path, own=CONFINED)
    assert cluster.rules.is_forbidden(cluster.compile(stored_slo("web", **spec)), lambda: None) is loses_them


@pytest.mark.parametrize(
    ("access", "through", "upstream", "changed"),
    [(OPEN, "bank", "far", ["far"]), (CLOSED, "bank", None, None), (CLOSED, "cart", "cart", None)],
)
async def test_nothing_is_learnt_through_an_slo_on_a_closed_datasource(access, through, upstream, changed, tmp_path):
    """The chain is cart, bank, far. Only bank's datasource may be closed, and each repeats the change of far."""
    cluster, now = Cluster(access, tmp_path), int(time.time())
    since, burning = format_time(now - 60), {"type": "Burning", "status": "True", "reason": "FastBurn", "message": ""}
    change = {"time": since, "kind": "Deployment", "name": "far", "from": "1", "to": "2"}
    for name, datasource, following in (("cart", "own", ["bank"]), ("bank", "default", ["far"]), ("far", "own", [])):
        named = [{"name": one, "namespace": one} for one in following]
        incident = {"since": since, "spent": 1, "changes": [change], "upstream": [n | {"since": since} for n in named]}
        status = current_status(conditions=[burning | {"lastTransitionTime": since}], incident=incident)
        cluster.compile(stored_slo(name, status, name, datasource=datasource, dependsOn=named))
    slo = cluster.compile(stored_slo("web", datasource="own", dependsOn=[{"name": through, "namespace": through}]))
    outcome = Outcome(Reason.TARGET_MET, "", now, burning=Burn(True, Span(now - 60, now), 1, []))
    burn = (await IncidentStep(cluster.states, None, print).follow(slo, slo.compiled.result, outcome))[1].burning
    assert (burn.upstream and burn.upstream[0].name) == upstream
    assert [one.name for one in burn.changes or ()] == (changed or [])
