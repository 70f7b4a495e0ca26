# Generated from charts/slo-operator by `make generate`. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slo-operator-freeze
  labels:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/version: 0.1.0
rules:
- apiGroups:
  - apps
  resources:
  - deployments
  - statefulsets
  - daemonsets
  - replicasets
  - controllerrevisions
  verbs:
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: slo-operator-freeze
  labels:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: slo-operator-freeze
subjects:
- kind: ServiceAccount
  name: slo-operator
  namespace: slo-operator
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: slo-operator-freeze
  labels:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/version: 0.1.0
spec:
  failurePolicy: Ignore
  paramKind:
    apiVersion: slo-operator.dev/v1
    kind: ServiceLevelObjective
  matchConstraints:
    resourceRules:
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - UPDATE
      resources:
      - deployments
      - statefulsets
      - daemonsets
    - apiGroups:
      - argoproj.io
      apiVersions:
      - v1alpha1
      operations:
      - UPDATE
      resources:
      - rollouts
  matchConditions:
  - name: the-slo-is-frozen
    expression: has(params.status) && has(params.status.policy) && params.status.policy.frozen == true && has(params.spec.policy)
      && has(params.spec.policy.freeze) && !has(params.metadata.deletionTimestamp) && !(has(params.spec.suspend)
      && params.spec.suspend == true)
  - name: it-selects-the-workload
    expression: '[object, oldObject].exists(workload, params.spec.policy.freeze.selector.matchLabels.all(label,
      has(workload.metadata.labels) && label in workload.metadata.labels && workload.metadata.labels[label] == params.spec.policy.freeze.selector.matchLabels[label]))'
  - name: the-pod-template-changes
    expression: '[''template'', ''workloadRef''].exists(field, dyn(object.spec)[?field].orValue(null) != dyn(oldObject.spec)[?field].orValue(null))'
  variables:
  - name: earlierReason
    expression: 'has(oldObject.metadata.annotations) && ''slo-operator.dev/override-freeze'' in oldObject.metadata.annotations
      ? string(oldObject.metadata.annotations[''slo-operator.dev/override-freeze'']).trim() : '''''
  - name: reason
    expression: 'has(object.metadata.annotations) && ''slo-operator.dev/override-freeze'' in object.metadata.annotations
      ? string(object.metadata.annotations[''slo-operator.dev/override-freeze'']).trim() : '''''
  - name: text
    expression: '''%s''.format([dyn(object.spec).template])'
  - name: checksum
    expression: '''0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ''.split('''').map(sign, [ variables.text.split(sign).size()
      - 1, ''0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ''.indexOf(sign) + 2 ]).map(n, n[0] *
      (n[1] * n[1] * n[1] * n[1] * n[1] * n[1] * n[1] % 1000003)).sum()'
  - name: goesBack
    expression: has(params.status.beforeFreeze) && params.status.beforeFreeze.revisions.exists(revision, revision.workload
      == request.kind.kind + '/' + request.name && revision.images == dyn(object.spec).template.spec.containers.map(container,
      container.image) && revision.checksum == variables.checksum)
  validations:
  - expression: (variables.reason != '' && variables.reason != variables.earlierReason) || variables.goesBack
    reason: Forbidden
    message: Rollouts are frozen by an SLO. Set the annotation slo-operator.dev/override-freeze to a new reason.
    messageExpression: '''Rollouts are frozen: SLO '' + string(params.metadata.name) + '' has '' + (has(params.status.errorBudget)
      ? string(params.status.errorBudget.remaining) + ''%'' : ''too little'') + '' of its error budget left, and
      freezes below '' + string(params.spec.policy.freeze.below) + ''%. '' + ''Going back to a revision from before
      the freeze is allowed. '' + ''To let a fix through, set the annotation slo-operator.dev/override-freeze to
      a new reason '' + ''in the same request.'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: slo-operator-freeze-override
  labels:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/version: 0.1.0
spec:
  failurePolicy: Ignore
  paramKind:
    apiVersion: slo-operator.dev/v1
    kind: ServiceLevelObjective
  matchConstraints:
    resourceRules:
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - UPDATE
      resources:
      - deployments
      - statefulsets
      - daemonsets
    - apiGroups:
      - argoproj.io
      apiVersions:
      - v1alpha1
      operations:
      - UPDATE
      resources:
      - rollouts
  matchConditions:
  - name: the-slo-is-frozen
    expression: has(params.status) && has(params.status.policy) && params.status.policy.frozen == true && has(params.spec.policy)
      && has(params.spec.policy.freeze) && !has(params.metadata.deletionTimestamp) && !(has(params.spec.suspend)
      && params.spec.suspend == true)
  - name: it-selects-the-workload
    expression: '[object, oldObject].exists(workload, params.spec.policy.freeze.selector.matchLabels.all(label,
      has(workload.metadata.labels) && label in workload.metadata.labels && workload.metadata.labels[label] == params.spec.policy.freeze.selector.matchLabels[label]))'
  - name: the-pod-template-changes
    expression: '[''template'', ''workloadRef''].exists(field, dyn(object.spec)[?field].orValue(null) != dyn(oldObject.spec)[?field].orValue(null))'
  variables:
  - name: earlierReason
    expression: 'has(oldObject.metadata.annotations) && ''slo-operator.dev/override-freeze'' in oldObject.metadata.annotations
      ? string(oldObject.metadata.annotations[''slo-operator.dev/override-freeze'']).trim() : '''''
  - name: reason
    expression: 'has(object.metadata.annotations) && ''slo-operator.dev/override-freeze'' in object.metadata.annotations
      ? string(object.metadata.annotations[''slo-operator.dev/override-freeze'']).trim() : '''''
  - name: text
    expression: '''%s''.format([dyn(object.spec).template])'
  - name: checksum
    expression: '''0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ''.split('''').map(sign, [ variables.text.split(sign).size()
      - 1, ''0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ''.indexOf(sign) + 2 ]).map(n, n[0] *
      (n[1] * n[1] * n[1] * n[1] * n[1] * n[1] * n[1] % 1000003)).sum()'
  - name: goesBack
    expression: has(params.status.beforeFreeze) && params.status.beforeFreeze.revisions.exists(revision, revision.workload
      == request.kind.kind + '/' + request.name && revision.images == dyn(object.spec).template.spec.containers.map(container,
      container.image) && revision.checksum == variables.checksum)
  auditAnnotations:
  - key: override
    valueExpression: 'variables.reason != '''' && variables.reason != variables.earlierReason ? string(params.metadata.name)
      + '': '' + variables.reason : '''''
  validations:
  - expression: variables.reason == '' || variables.reason == variables.earlierReason
    message: This rollout overrides the freeze of an SLO.
    messageExpression: '''This rollout overrides the freeze of SLO '' + string(params.metadata.name) + '': '' +
      variables.reason'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: slo-operator-freeze
  labels:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: slo-operator-freeze
  validationActions:
  - Deny
  - Audit
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: slo-operator-freeze-override
  labels:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: slo-operator-freeze-override
  validationActions:
  - Warn
  - Audit
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
