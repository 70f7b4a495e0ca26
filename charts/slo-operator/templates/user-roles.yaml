{{- if .Values.rbac.aggregate }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "slo-operator.globalName" . }}-view
  labels:
    {{- include "slo-operator.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [slo-operator.dev]
    resources: [servicelevelobjectives, errorbudgetledgers, maintenancewindows, slotemplates]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "slo-operator.globalName" . }}-edit
  labels:
    {{- include "slo-operator.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [slo-operator.dev]
    resources: [servicelevelobjectives]
    verbs: [create, update, patch, delete, deletecollection]
---
{{- /* A MaintenanceWindow can lift a freeze, so the right to write one is not part of edit. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "slo-operator.globalName" . }}-maintenance
  labels:
    {{- include "slo-operator.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [slo-operator.dev]
    resources: [maintenancewindows]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
{{- end }}
