"""Every name that users and other programs rely on."""

import hashlib
from dataclasses import dataclass

GROUP = "slo-operator.dev"
VERSION = "v1"
API_VERSION = f"{GROUP}/{VERSION}"
OPERATOR = "slo-operator"


@dataclass(frozen=True)
class Kind:
    name: str
    plural: str
    api_version: str = API_VERSION


SLO = Kind("ServiceLevelObjective", "servicelevelobjectives")
LEDGER = Kind("ErrorBudgetLedger", "errorbudgetledgers")
MAINTENANCE_WINDOW = Kind("MaintenanceWindow", "maintenancewindows")
SLO_TEMPLATE = Kind("SLOTemplate", "slotemplates")
PROMETHEUS_RULE = Kind("PrometheusRule", "prometheusrules", "monitoring.coreos.com/v1")
VM_RULE = Kind("VMRule", "vmrules", "operator.victoriametrics.com/v1beta1")
GOOGLE_RULES = Kind("Rules", "rules", "monitoring.googleapis.com/v1")
RULE_KINDS = {"prometheusrule": PROMETHEUS_RULE, "vmrule": VM_RULE, "gmp": GOOGLE_RULES}
"""By the value of --rules."""
CONFIG_MAP = Kind("ConfigMap", "configmaps", "v1")
EVENT = Kind("Event", "events", "v1")
LEASE = Kind("Lease", "leases", "coordination.k8s.io/v1")
TOKEN_REVIEW = Kind("TokenReview", "tokenreviews", "authentication.k8s.io/v1")
ACCESS_REVIEW = Kind("SubjectAccessReview", "subjectaccessreviews", "authorization.k8s.io/v1")
NAMESPACE = Kind("Namespace", "namespaces", "v1")
WORKLOAD_KINDS = {
    "Service": Kind("Service", "services", "v1"),
    "Deployment": Kind("Deployment", "deployments", "apps/v1"),
    "StatefulSet": Kind("StatefulSet", "statefulsets", "apps/v1"),
}
"""The kinds that a template can be for."""

FINALIZER = f"{GROUP}/finalizer"
MANAGED_BY_LABEL = "app.kubernetes.io/managed-by"
SLO_LABEL = f"{GROUP}/slo"
LEDGER_KEY_LABEL = f"{GROUP}/ledger-key"
TEMPLATE_LABEL = f"{GROUP}/template"

RECONCILE_ANNOTATION = f"{GROUP}/reconcile"
RECOUNT_ANNOTATION = f"{GROUP}/recount"
AMEND_ANNOTATION = f"{GROUP}/amend"
EVIDENCE_ANNOTATION = f"{GROUP}/evidence"
HISTORY_ANNOTATION = f"{GROUP}/history"
OVERRIDE_FREEZE_ANNOTATION = f"{GROUP}/override-freeze"
TEMPLATE_KEYS_ANNOTATION = f"{GROUP}/template-keys"
TARGET_ANNOTATION_PREFIX = f"target.{GROUP}/"

DEFAULT_DATASOURCE = "default"
WINDOW_PLACEHOLDER = "{{window}}"

# Labels of an SLO's series and alerts.
NAMESPACE_SERIES_LABEL = "slo_namespace"
NAME_SERIES_LABEL = "slo"
SERVICE_SERIES_LABEL = "slo_service"
GROUP_SERIES_LABEL = "slo_group"

MAX_NAME_LENGTH = 253
MAX_LABEL_VALUE_LENGTH = 63


def shorten(text: str, limit: int) -> str:
    """Cut a name that is too long, and keep it unique with a hash of the whole."""
    if len(text) <= limit:
        return text
    digest = hashlib.sha256(text.encode()).hexdigest()[:10]
    return f"{text[: limit - len(digest) - 1].rstrip('-.')}-{digest}"


def child_name(slo_name: str, suffix: str = "") -> str:
    return shorten(f"{OPERATOR}-{slo_name}", MAX_NAME_LENGTH - len(suffix)) + suffix


def child_labels(slo_name: str) -> dict[str, str]:
    return {MANAGED_BY_LABEL: OPERATOR, SLO_LABEL: shorten(slo_name, MAX_LABEL_VALUE_LENGTH)}
