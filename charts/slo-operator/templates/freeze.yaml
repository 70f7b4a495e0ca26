{{- if .Values.freeze.enabled }}
{{- /* A policy can only warn of what fails it, so a second one fails each override, and its binding lets that pass. */}}
{{- range $policy := list "freeze" "freeze-override" }}
{{- with $ }}
{{- $name := printf "%s-%s" (include "slo-operator.globalName" .) $policy }}
{{- $isOverride := eq $policy "freeze-override" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "slo-operator.labels" . | nindent 4 }}
spec:
  # With Fail, a missing CRD or an API server that has just started would block every rollout in the cluster.
  failurePolicy: Ignore
  paramKind: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective}
  matchConstraints:
    resourceRules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [deployments, statefulsets, daemonsets]
      # This matches nothing where the kind does not exist.
      - apiGroups: [argoproj.io]
        apiVersions: [v1alpha1]
        operations: [UPDATE]
        resources: [rollouts]
  matchConditions:
    # The spec is read too, so that deleting, suspending or editing the SLO ends a freeze while the operator is down.
    - name: the-slo-is-frozen
      expression: >-
        has(params.status) && has(params.status.policy) && params.status.policy.frozen == true &&
        has(params.spec.policy) && has(params.spec.policy.freeze) &&
        !has(params.metadata.deletionTimestamp) &&
        !(has(params.spec.suspend) && params.spec.suspend == true)
    # The old labels count too, or a rollout could drop one to slip through.
    - name: it-selects-the-workload
      expression: >-
        [object, oldObject].exists(workload,
        params.spec.policy.freeze.selector.matchLabels.all(label,
        has(workload.metadata.labels) && label in workload.metadata.labels &&
        workload.metadata.labels[label] == params.spec.policy.freeze.selector.matchLabels[label]))
    - name: the-pod-template-changes
      # A Rollout may take its template from a Deployment that it refers to.
      expression: >-
        ['template', 'workloadRef'].exists(field,
        dyn(object.spec)[?field].orValue(null) != dyn(oldObject.spec)[?field].orValue(null))
  variables:
    {{- range $variable, $workload := dict "reason" "object" "earlierReason" "oldObject" }}
    - name: {{ $variable }}
      expression: >-
        has({{ $workload }}.metadata.annotations) && 'slo-operator.dev/override-freeze' in {{ $workload }}.metadata.annotations
        ? string({{ $workload }}.metadata.annotations['slo-operator.dev/override-freeze']).trim() : ''
    {{- end }}
    # The operator works the same checksum out: how often each letter and digit occurs, weighted.
    - name: text
      expression: "'%s'.format([dyn(object.spec).template])"
    - name: checksum
      expression: >-
        '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'.split('').map(sign, [
        variables.text.split(sign).size() - 1, '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'.indexOf(sign) + 2
        ]).map(n, n[0] * (n[1] * n[1] * n[1] * n[1] * n[1] * n[1] * n[1] % 1000003)).sum()
    - name: goesBack
      expression: >-
        has(params.status.beforeFreeze) && params.status.beforeFreeze.revisions.exists(revision,
        revision.workload == request.kind.kind + '/' + request.name &&
        revision.images == dyn(object.spec).template.spec.containers.map(container, container.image) &&
        revision.checksum == variables.checksum)
  {{- if $isOverride }}
  auditAnnotations:
    - key: override
      valueExpression: >-
        variables.reason != '' && variables.reason != variables.earlierReason
        ? string(params.metadata.name) + ': ' + variables.reason : ''
  validations:
    - expression: variables.reason == '' || variables.reason == variables.earlierReason
      message: This rollout overrides the freeze of an SLO.
      messageExpression: >-
        'This rollout overrides the freeze of SLO ' + string(params.metadata.name) + ': ' + variables.reason
  {{- else }}
  validations:
    - expression: (variables.reason != '' && variables.reason != variables.earlierReason) || variables.goesBack
      reason: Forbidden
      message: Rollouts are frozen by an SLO. Set the annotation slo-operator.dev/override-freeze to a new reason.
      messageExpression: >-
        'Rollouts are frozen: SLO ' + string(params.metadata.name) + ' has ' +
        (has(params.status.errorBudget) ? string(params.status.errorBudget.remaining) + '%' : 'too little') +
        ' of its error budget left, and freezes below ' + string(params.spec.policy.freeze.below) + '%. ' +
        'Going back to a revision from before the freeze is allowed. ' +
        'To let a fix through, set the annotation slo-operator.dev/override-freeze to a new reason ' +
        'in the same request.'
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "slo-operator.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [{{ ternary "Warn" "Deny" (or $isOverride .Values.freeze.warnOnly) }}, Audit]
  # Without a namespace, these are the SLOs of the workload's own.
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
  {{- with .Values.namespaces }}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
  {{- end }}
{{- end }}
{{- end }}

{{- /* The operator notes the revisions that a workload may go back to. */}}
{{- $revisions := printf "%s-freeze" (include "slo-operator.globalName" .) }}
{{- range $namespace := .Values.namespaces | default (list "") }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $revisions }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "slo-operator.labels" $ | nindent 4 }}
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets, controllerrevisions]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $revisions }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "slo-operator.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $revisions }}}
{{ include "slo-operator.subjects" $ }}
{{- end }}
{{- end }}
