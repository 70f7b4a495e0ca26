{{- define "slo-operator.name" -}}
{{- ternary .Release.Name (printf "%s-slo-operator" .Release.Name) (contains "slo-operator" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{/* For objects outside the release's namespace, where two releases of one name would collide. */}}
{{- define "slo-operator.globalName" -}}
{{- $name := include "slo-operator.name" . -}}
{{- ternary $name (printf "%s-%s" $name .Release.Namespace) (eq $name .Release.Namespace) -}}
{{- end }}

{{- define "slo-operator.selectorLabels" -}}
app.kubernetes.io/name: slo-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "slo-operator.labels" -}}
{{ include "slo-operator.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes the root, a name and further labels. */}}
{{- define "slo-operator.metadata" -}}
name: {{ .name | default (include "slo-operator.name" .root) | quote }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- merge (include "slo-operator.labels" .root | fromYaml) (.labels | default dict) | toYaml | nindent 2 }}
{{- end }}

{{- /* Not empty for a CRD that exists and is not this release's. Helm would refuse to install over it. */}}
{{- define "slo-operator.isForeignCRD" -}}
{{- with lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" .name }}
{{- $owner := printf "%s/%s" (dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" .) (dig "metadata" "annotations" "meta.helm.sh/release-name" "" .) }}
{{- if ne $owner (printf "%s/%s" $.root.Release.Namespace $.root.Release.Name) }}foreign{{ end }}
{{- end }}
{{- end }}

{{- define "slo-operator.hasServiceMonitor" -}}
{{- $wanted := toString .Values.serviceMonitor.enabled }}
{{- if or (eq $wanted "true") (and (eq $wanted "auto") (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/ServiceMonitor")) }}true{{ end }}
{{- end }}
