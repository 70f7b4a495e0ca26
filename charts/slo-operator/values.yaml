image:
  # No image is published. Build one with `docker build -t REGISTRY/slo-operator:VERSION .`, push it, and name it here.
  repository: slo-operator
  # Empty means the chart's appVersion.
  tag: ""
  # sha256:..., which wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The address of the default datasource, unless datasources.default.url gives one.
prometheusUrl: http://prometheus-operated.monitoring.svc:9090
# The `datasources` of the operator's configuration file. It is a ConfigMap, so give credentials as files.
datasources: {}
# Secrets of the release's namespace. Each is mounted at /etc/slo-operator/secrets/NAME/.
secrets: []

archive:
  # Keep each ledger outside the cluster too: s3://BUCKET/PATH, gs://BUCKET/PATH, az://CONTAINER/PATH or file:///FOLDER.
  # It signs in as the pod (serviceAccount.annotations), or with the AWS_*, GOOGLE_* or AZURE_* variables of extraEnv.
  url: ""
  # For file://, the PersistentVolumeClaim to mount at FOLDER. The chart neither creates nor deletes it.
  existingClaim: ""
# Tells this cluster's ledgers, and its groups in a shared ruler, from another's. Required with archive.url.
clusterName: ""

# Serve only these namespaces, with a Role in each instead of a ClusterRole. Empty means all.
namespaces: []
# Serve only SLOs with these labels, such as "shard=a".
selector: ""

rules:
  # auto, prometheusrule, vmrule, gmp, configmap, directory, ruler or none. The operator gets the rights of this mode only.
  mode: auto
  # Labels on each SLO's rules, for the Prometheus's ruleSelector.
  labels: {}
  # For the configmap mode: the label by which a sidecar picks the ConfigMaps up.
  sidecarLabel: {name: slo-operator.dev/rules, value: "true"}
  # For the directory mode: a folder in extraVolumeMounts.
  directory: ""
# No alert range is shorter than four of these.
scrapeInterval: 30s
# Alerts link to the SLO's dashboard there.
grafanaUrl: ""
# Where people reach the status page of ui.enabled. Alerts link to it.
externalUrl: ""
# Labels of each SLO to put on its alerts and on the metric slo_labels, such as [team, tier]. The overview dashboard uses team.
exportLabels: []

ui:
  # The read-only status page, on the Service's port.
  enabled: false
api:
  # The read-only JSON API, for rollout controllers. The status page includes it.
  enabled: false
auth:
  # Who sees an SLO in the page and the API. kubernetes: the owner of a token who may list it. proxy: the user that a
  # trusted proxy names, by the same right. none: anybody.
  mode: kubernetes
  # For proxy: the addresses or networks that it connects from. Empty means a sidecar.
  trustedProxies: []

# Who may reach the port. /metrics there has every SLO's figures, and no login.
networkPolicy:
  enabled: true
  # Where scrapers run. The release's own namespace is added, and those in the datasources' URLs.
  namespaces: [monitoring, observability, prometheus, cattle-monitoring-system, gmp-system, gke-gmp-system, kube-system, openshift-user-workload-monitoring]
  # With ui or api: where rollout controllers and the ingress controller run.
  callerNamespaces: [argo-rollouts, flagger-system, ingress-nginx, istio-system]
  # Further peers, as in a NetworkPolicy.
  from: []

templates:
  # Act on SLOTemplates. The operator may then write SLOs, and list Services, Deployments, StatefulSets and Namespaces.
  enabled: false

freeze:
  # Have the API server enforce spec.policy.freeze. Needs Kubernetes 1.30.
  enabled: false
  # Warn, and let the rollout through.
  warnOnly: false

crds:
  # Install and upgrade the CRDs, unless something else has installed them. Uninstalling never removes them.
  install: true
rbac:
  # Add SLOs to the view, edit and admin ClusterRoles.
  aggregate: true
serviceAccount:
  # For workload identity, such as eks.amazonaws.com/role-arn. Azure also needs a label in podLabels.
  annotations: {}

# Burn alerts go by the operator's verdict only where Prometheus scrapes it.
serviceMonitor:
  # auto: wherever the cluster serves that kind. Without one, the pods get the prometheus.io/scrape annotations.
  enabled: auto
  # Empty means those of rules.labels, which the same Prometheus selects by.
  labels: {}
  interval: 30s
# The alerts about the operator itself. One release in a cluster is enough.
prometheusRule:
  enabled: false
  labels: {}
dashboards:
  # ConfigMaps for Grafana's sidecar.
  sidecar:
    enabled: false
    labels: {grafana_dashboard: "1"}
    annotations: {}
  # GrafanaDashboard objects for the Grafana Operator.
  grafanaOperator:
    enabled: false
    # Empty means matchLabels: {dashboards: grafana}.
    instanceSelector: {}

# One replica leads, and the others stand by.
replicas: 2
resources:
  requests: {cpu: 100m, memory: 160Mi}
  limits: {memory: 512Mi}
podDisruptionBudget:
  enabled: true
workers: 64
logLevel: info
logFormat: json

# The image's user is 65532. Add runAsUser here only if your platform assigns none and the image is another.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
