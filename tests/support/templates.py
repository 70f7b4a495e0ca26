"""Templates, and the workloads that they select."""

from slo_operator.api import names
from tests.support.slos import ratio


def template(name="availability", *, match=None, metadata=None, **spec):
    pattern = {"spec": {"target": 99.9, "indicator": ratio("$(name)"), **spec}}
    if metadata:
        pattern["metadata"] = metadata
    return {
        "apiVersion": names.API_VERSION,
        "kind": names.SLO_TEMPLATE.name,
        "metadata": {"name": name},
        "spec": {"for": {"kind": "Service", **(match or {})}, "template": pattern},
    }


def workload(name, kind="Service", **metadata):
    labels = {"app": name}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "main", "image": "none"}]}}
    spec = {"clusterIP": "None"} if kind == "Service" else {"selector": {"matchLabels": labels}, "template": pod}
    api_version = names.WORKLOAD_KINDS[kind].api_version
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}
