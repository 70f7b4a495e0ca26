image:
  repository: slo-operator
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
prometheusUrl: http://prometheus-operated.monitoring.svc:9090
datasources: {}
secrets: []
namespaces: []
selector: ""
rules:
  mode: auto
  labels: {}
  sidecarLabel: {name: slo-operator.dev/rules, value: "true"}
  directory: ""
scrapeInterval: 30s
grafanaUrl: ""
exportLabels: []
ui:
  enabled: false
api:
  enabled: false
templates:
  enabled: false
freeze:
  enabled: false
  warnOnly: false
crds:
  install: true
rbac:
  aggregate: true
serviceAccount:
  annotations: {}
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
prometheusRule:
  enabled: false
  labels: {}
dashboards:
  sidecar:
    enabled: false
    labels: {grafana_dashboard: "1"}
    annotations: {}
  grafanaOperator:
    enabled: false
    instanceSelector: {}
replicas: 2
resources:
  requests: {cpu: 100m, memory: 160Mi}
  limits: {memory: 512Mi}
podDisruptionBudget:
  enabled: true
workers: 16
logLevel: info
logFormat: json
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
