"""A visitor who is not on the operator's own address, and may list one namespace's SLOs."""

from requests.adapters import HTTPAdapter

from slo_operator.api import names


class _FromElsewhere(HTTPAdapter):
    """It stays on the loopback interface, but is not the address from which a port-forward comes."""

    def init_poolmanager(self, *arguments, **options):
        super().init_poolmanager(*arguments, **options, source_address=("127.0.0.6", 0))


FROM_ELSEWHERE = _FromElsewhere()


def reader_token(cluster, kube, namespace):
    """The group NAMESPACE-readers gets the same right."""
    rbac, metadata = "rbac.authorization.k8s.io", {"name": "reader"}
    resources = [names.SLO.plural, names.LEDGER.plural, names.MAINTENANCE_WINDOW.plural]
    rules = [{"apiGroups": [names.GROUP], "resources": resources, "verbs": ["get", "list", "watch"]}]
    subjects = [
        {"kind": "ServiceAccount", "name": "reader", "namespace": namespace},
        {"kind": "Group", "name": f"{namespace}-readers", "apiGroup": rbac},
    ]
    binding = {"roleRef": {"apiGroup": rbac, "kind": "Role", "name": "reader"}, "subjects": subjects}
    kube.apply({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}, namespace)
    kube.apply({"apiVersion": f"{rbac}/v1", "kind": "Role", "metadata": metadata, "rules": rules}, namespace)
    kube.apply({"apiVersion": f"{rbac}/v1", "kind": "RoleBinding", "metadata": metadata, **binding}, namespace)
    return cluster.kubectl("create", "token", "reader", "-n", namespace).strip()
