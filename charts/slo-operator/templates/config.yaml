{{- /* The operator would refuse to start. This stops an upgrade before it has changed anything. */}}
{{- $sources := deepCopy (.Values.datasources | default dict) }}
{{- if and .Values.prometheusUrl (not (dig "default" "url" "" $sources)) }}
{{- $_ := set $sources "default" (set (get $sources "default" | default dict) "url" .Values.prometheusUrl) }}
{{- end }}
{{- range $name, $source := $sources }}
{{- $url := urlParse ($source.url | default "") }}
{{- $sent := concat (keys ($source.headers | default dict)) (keys ($source.params | default dict)) }}
{{- $names := printf "%s %s" (join " " $sent) (regexReplaceAll "=[^&]*" $url.query "") }}
{{- $signsIn := or (hasKey $source "sigv4") (hasKey $source "google") (hasKey $source "azure") $source.oauth2 }}
{{- $hasFile := or $source.bearerTokenFile $source.basicAuth $source.headerFiles ($source.tls).certFile }}
{{- $hasSecret := or $url.userinfo (regexMatch "(?i)auth|token|key|secret|password|cookie" $names) }}
{{- if and (or $signsIn $hasFile $hasSecret) (not $source.access) (not (kindIs "slice" $source.namespaces)) }}
{{- fail (printf "datasources.%s has credentials, so it must say who may read with them. To let each namespace read its own series, add this line to it:\n  access: {namespaces: [\"*\"], confine: {label: namespace}}\nTo let every namespace read everything, add:\n  access: {namespaces: [\"*\"]}" $name) }}
{{- end }}
{{- end }}
{{- with .Values.datasources }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "slo-operator.metadata" (dict "root" $) | nindent 2 }}
data:
  config.yaml: |
    {{- dict "datasources" . | toYaml | nindent 4 }}
{{- end }}
