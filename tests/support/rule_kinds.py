"""Stand-ins for the CRDs of VictoriaMetrics' and Google's rules, with their defaults and what they refuse."""

from slo_operator.api import names

TEXT = {"type": "string"}
TEXTS = {"type": "object", "additionalProperties": TEXT}
DURATION = TEXT | {"format": "duration"}
RULE = {"alert": TEXT, "record": TEXT, "expr": TEXT, "for": TEXT, "labels": TEXTS, "annotations": TEXTS}
# Google's webhook refuses the labels that it sets itself.
NOT_GOOGLES = {"x-kubernetes-validations": [{"rule": "!('namespace' in self) && !('cluster' in self)"}]}
FIELDS = {
    names.VM_RULE: (TEXT, RULE | dict.fromkeys(("alert", "record"), TEXT | {"default": ""})),
    names.GOOGLE_RULES: (DURATION | {"default": "1m"}, RULE | {"for": DURATION, "labels": TEXTS | NOT_GOOGLES}),
}


def _object(properties):
    return {"type": "object", "properties": properties}


def _list(properties):
    return {"type": "array", "maxItems": 20, "items": _object(properties)}


def install_rule_kind(kube, kind):
    (interval, rule), (group, version) = FIELDS[kind], kind.api_version.split("/")
    schema = _object({"spec": _object({"groups": _list({"name": TEXT, "interval": interval, "rules": _list(rule)})})})
    versions = [{"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}]
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind.name, "plural": kind.plural},
        "versions": versions,
    }
    metadata = {"name": f"{kind.plural}.{group}"}
    kube.apply(
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": metadata,
            "spec": spec,
        }
    )
