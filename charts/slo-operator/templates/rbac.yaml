{{- /* Not empty where auto has put rules into ConfigMaps. Without the right they would go stale, and never be removed. */}}
{{- define "slo-operator.hasRulesInConfigMaps" -}}
{{- if and .Release.IsUpgrade (eq .Values.rules.mode "auto") (not (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PrometheusRule")) }}
{{- range $namespace := .Values.namespaces | default (list "") }}
{{- range (lookup "v1" "ConfigMap" $namespace "").items }}
{{- if dig "metadata" "labels" "slo-operator.dev/slo" "" . }}yes{{ end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "slo-operator.rules" -}}
- apiGroups: [slo-operator.dev]
  resources: [servicelevelobjectives]
  verbs: [get, list, watch, patch]
- apiGroups: [slo-operator.dev]
  resources: [servicelevelobjectives/status, servicelevelobjectives/finalizers]
  verbs: [update]
- apiGroups: [slo-operator.dev]
  resources: [errorbudgetledgers]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [slo-operator.dev]
  resources: [maintenancewindows]
  verbs: [get, list, watch]
- apiGroups: [slo-operator.dev]
  resources: [maintenancewindows/status]
  verbs: [update]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- if (.Values.templates).enabled }}
- apiGroups: [slo-operator.dev]
  resources: [servicelevelobjectives]
  verbs: [create, update, delete]
- apiGroups: [""]
  resources: [services]
  verbs: [list, watch]
- apiGroups: [apps]
  resources: [deployments, statefulsets]
  verbs: [list, watch]
{{- end }}
{{- if has .Values.rules.mode (list "auto" "prometheusrule") }}
- apiGroups: [monitoring.coreos.com]
  resources: [prometheusrules]
  verbs: [get, list, watch, create, update, patch, delete]
{{- end }}
{{- if eq .Values.rules.mode "vmrule" }}
- apiGroups: [operator.victoriametrics.com]
  resources: [vmrules]
  verbs: [get, list, watch, create, update, patch, delete]
{{- end }}
{{- if eq .Values.rules.mode "gmp" }}
- apiGroups: [monitoring.googleapis.com]
  resources: [rules]
  verbs: [get, list, watch, create, update, patch, delete]
{{- end }}
{{- if or (eq .Values.rules.mode "configmap") (include "slo-operator.hasRulesInConfigMaps" .) }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, update, patch, delete]
{{- end }}
{{- end }}

{{- /* After a change of rules.mode, the right to remove what the release's role could write until now. Takes the root,
and the role's kind and namespace. The next upgrade takes it away. */}}
{{- define "slo-operator.rules.former" -}}
{{- $root := .root }}
{{- $role := lookup "rbac.authorization.k8s.io/v1" .kind .namespace (include "slo-operator.globalName" $root) }}
{{- $kinds := dict "prometheusrules" "prometheusrule" "vmrules" "vmrule" "rules" "gmp" "configmaps" "configmap" }}
{{- range $rule := $role.rules }}
{{- $resource := first ($rule.resources | default (list "")) }}
{{- $mode := get $kinds $resource }}
{{- $isStillUsed := or (eq $mode $root.Values.rules.mode) (and (eq $root.Values.rules.mode "auto") (has $mode (list "prometheusrule" "configmap"))) }}
{{- if and $mode (has "create" $rule.verbs) (not $isStillUsed) }}
- apiGroups: {{ toJson $rule.apiGroups }}
  resources: [{{ $resource }}]
  verbs: [list, delete]
{{- end }}
{{- end }}
{{- end }}

{{- define "slo-operator.rules.templates" -}}
- apiGroups: [slo-operator.dev]
  resources: [slotemplates]
  verbs: [list, watch]
- apiGroups: [slo-operator.dev]
  resources: [slotemplates/status, slotemplates/finalizers]
  verbs: [update]
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
{{- end }}

{{- define "slo-operator.rules.sign-in" -}}
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- if ne ((.Values.auth).mode | default "") "proxy" }}
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
{{- end }}
{{- end }}

{{- /* Its UID tells this cluster's groups in a shared ruler from another's. */}}
{{- define "slo-operator.rules.ruler" -}}
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [kube-system]
  verbs: [get]
{{- end }}

{{- /* It says whether Google compresses the rules, and so how many have room. */}}
{{- define "slo-operator.rules.gmp" -}}
- apiGroups: [monitoring.googleapis.com]
  resources: [operatorconfigs]
  resourceNames: [config]
  verbs: [get]
{{- end }}

{{- define "slo-operator.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: {{ include "slo-operator.name" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{- /* For what lies outside the served namespaces. Takes the root, and the name of one of the sets of rules above. */}}
{{- define "slo-operator.clusterRights" }}
{{- $name := printf "%s-%s" (include "slo-operator.globalName" .root) .name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "slo-operator.labels" .root | nindent 4 }}
rules: {{- include (printf "slo-operator.rules.%s" .name) .root | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "slo-operator.labels" .root | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
{{ include "slo-operator.subjects" .root }}
{{- end }}

{{- $leases := printf "%s-leases" (include "slo-operator.name" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "slo-operator.metadata" (dict "root" .) | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "slo-operator.metadata" (dict "root" . "name" $leases) | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "slo-operator.metadata" (dict "root" . "name" $leases) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $leases }}}
{{ include "slo-operator.subjects" . }}

{{- /* An empty namespace stands for the whole cluster. */}}
{{- range $namespace := .Values.namespaces | default (list "") }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ include "slo-operator.globalName" $ }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "slo-operator.labels" $ | nindent 4 }}
rules: {{- include "slo-operator.rules" $ | nindent 2 }}
{{- if $.Release.IsUpgrade }}
{{- include "slo-operator.rules.former" (dict "root" $ "kind" $kind "namespace" $namespace) | indent 2 }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ include "slo-operator.globalName" $ }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "slo-operator.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ include "slo-operator.globalName" $ }}}
{{ include "slo-operator.subjects" $ }}
{{- end }}

{{- if (.Values.templates).enabled }}
{{- include "slo-operator.clusterRights" (dict "root" . "name" "templates") }}
{{- end }}
{{- if and (or .Values.ui.enabled (.Values.api).enabled) (ne ((.Values.auth).mode | default "") "none") }}
{{- include "slo-operator.clusterRights" (dict "root" . "name" "sign-in") }}
{{- end }}
{{- if eq .Values.rules.mode "gmp" }}
{{- include "slo-operator.clusterRights" (dict "root" . "name" "gmp") }}
{{- end }}
{{- $hasRuler := eq .Values.rules.mode "ruler" }}
{{- range .Values.datasources }}
{{- $hasRuler = or $hasRuler (.rules).ruler }}
{{- end }}
{{- /* A name will do, for a release that is to have no right beyond its namespaces. */}}
{{- if and $hasRuler (not (and .Values.namespaces .Values.clusterName)) }}
{{- include "slo-operator.clusterRights" (dict "root" . "name" "ruler") }}
{{- end }}
