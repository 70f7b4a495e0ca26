"""Small definitions in each format, and short ways to load and import them."""

import yaml

from slo_operator.manifests.documents import documents_in
from slo_operator.manifests.importers.convert import import_documents
from slo_operator.manifests.importers.draft import Options
from slo_operator.manifests.sources import Source

SLO = """\
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  name: api
  namespace: shop
spec:
  description: Zürich 🚀
  target: 99.9
  window: 28d
  indicator:
    ratio:
      errors: hits_total{code=~"5.."}
      total: hits_total
"""
MAINTENANCE = """\
apiVersion: slo-operator.dev/v1
kind: MaintenanceWindow
metadata: {name: upgrade}
spec:
  selector: {}
  start: 2027-01-10T01:00:00Z
  end: 2027-01-10T02:00:00Z
"""
ERRORS = 'sum(rate(hits_total{code="500"}[{{.window}}]))'
GOOD = 'sum(rate(hits_total{code!="500"}[{{.window}}]))'
TOTAL = "sum(rate(hits_total[{{.window}}]))"


def events(errors=ERRORS, total=TOTAL):
    return {"events": {"error_query": errors, "total_query": total}}


def sloth(sli=None, **fields):
    slo = {"name": "up", "objective": 99.5, "sli": sli or events()} | fields
    return {"version": "prometheus/v1", "service": "shop", "slos": [slo]}


def pyrra(indicator=None, metadata=None, **fields):
    ratio = {"errors": {"metric": 'hits_total{code="500"}'}, "total": {"metric": 'hits_total{job="shop"}'}}
    return {
        "apiVersion": "pyrra.dev/v1alpha1",
        "kind": "ServiceLevelObjective",
        "metadata": {"name": "api"} | (metadata or {}),
        "spec": {"target": "99.5", "window": "2w", "indicator": indicator or {"ratio": ratio}} | fields,
    }


def source(query, kind="Prometheus"):
    return {"metricSource": {"type": kind, "spec": {"query": query}}}


def ratio_metric(counter=None, **queries):
    return {"ratioMetric": {"counter": counter} | {name: source(query) for name, query in queries.items()}}


def openslo_object(kind, name, spec, version="v1"):
    return {"apiVersion": f"openslo/{version}", "kind": kind, "metadata": {"name": name}, "spec": spec}


def openslo(sli=None, objective=None, **fields):
    spec = {
        "service": "shop",
        "indicator": {"metadata": {"name": "hits"}, "spec": sli or ratio_metric(good=GOOD, total=TOTAL)},
        "timeWindow": [{"duration": "4w", "isRolling": True}],
        "budgetingMethod": "Occurrences",
        "objectives": [{"target": 0.995} | (objective or {})],
    }
    return openslo_object("SLO", "api", spec | fields)


def alpha_source(query):
    return {"source": "prometheus", "queryType": "promql", "query": query}


def openslo_alpha(objective, **fields):
    spec = {"service": "shop", "budgetingMethod": "Occurrences", "timeWindows": [{"unit": "Day", "count": 28}]}
    return openslo_object("SLO", "api", spec | {"objectives": [{"target": 0.995} | objective]} | fields, "v1alpha")


def slo_generator(method="good_bad_ratio", sli=None, **fields):
    sli = sli or {"filter_good": 'hits_total{code="200"}', "filter_valid": "hits_total"}
    spec = {"backend": "prometheus", "method": method, "service_level_indicator": sli, "goal": 0.995} | fields
    return {
        "apiVersion": "sre.google.com/v2",
        "kind": "ServiceLevelObjective",
        "metadata": {"name": "hits"},
        "spec": spec,
    }


def plugin(name, **options):
    return sloth({"plugin": {"id": f"sloth-common/{name}", "options": options}})


class Import:
    def __init__(self, *definitions, **options):
        text = yaml.safe_dump_all(definitions, sort_keys=False)
        imported = import_documents(documents_in(Source("old.yaml", text)), Options(**options))
        self.manifests = [yaml.safe_load(manifest) for manifest in imported.manifests]
        self.remarks = "\n".join(map(str, imported.remarks))
        self.originals = list(imported.originals.values())
        self.is_complete = imported.is_complete

    @property
    def spec(self):
        assert len(self.manifests) == 1, self.remarks
        return self.manifests[0]["spec"]
