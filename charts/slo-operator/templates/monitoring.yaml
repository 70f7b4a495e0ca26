{{- if include "slo-operator.hasServiceMonitor" . }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "slo-operator.metadata" (dict "root" . "labels" (.Values.serviceMonitor.labels | default .Values.rules.labels)) | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "slo-operator.selectorLabels" . | nindent 6 }}
  endpoints:
    {{- /* Alerts and dashboards need slo_namespace, slo and slo_service as they are exported. */}}
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      honorLabels: true
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- /* An SLO's own rules are named slo-operator-NAME, so this name must not be one of those. */}}
  {{- include "slo-operator.metadata" (dict "root" . "name" (printf "alerts.%s" (include "slo-operator.name" .)) "labels" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- .Files.Get "files/operator-rules.yaml" | required "files/operator-rules.yaml is missing: run `make generate`." | fromYaml | toYaml | nindent 2 }}
{{- end }}
