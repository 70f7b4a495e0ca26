{{- /* /metrics has every SLO's figures, and no login. Probes and kubectl port-forward come from the node, and pass. */}}
{{- if (.Values.networkPolicy).enabled }}
{{- $namespaces := append .Values.networkPolicy.namespaces .Release.Namespace }}
{{- $urls := list .Values.prometheusUrl }}
{{- range .Values.datasources }}
{{- $urls = append $urls (.url | default "") }}
{{- end }}
{{- /* A backend in the cluster, such as prometheus.NAMESPACE.svc, is where the scraper runs. */}}
{{- range $urls }}
{{- with regexFind "^[^.]+\\.[a-z][-a-z0-9]*(\\.svc(\\..*)?)?$" (urlParse (. | default "")).hostname }}
{{- $namespaces = append $namespaces (index (splitList "." .) 1) }}
{{- end }}
{{- end }}
{{- if or .Values.ui.enabled (.Values.api).enabled }}
{{- $namespaces = concat $namespaces .Values.networkPolicy.callerNamespaces }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "slo-operator.metadata" (dict "root" .) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "slo-operator.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: http, protocol: TCP}
      from:
        - namespaceSelector:
            matchExpressions:
              - {key: kubernetes.io/metadata.name, operator: In, values: {{ $namespaces | uniq | sortAlpha | toJson }}}
        {{- with .Values.networkPolicy.from }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
