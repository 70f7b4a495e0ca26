apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  creationTimestamp: '2026-12-30T10:19:09Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:groupBy: {}
        f:indicator:
          f:ratio:
            f:errors: {}
            f:total: {}
        f:target: {}
        f:window: {}
    manager: kubectl
    operation: Apply
    time: '2026-12-30T10:19:09Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:burnRate: {}
        f:compliant: {}
        f:conditions:
          .: {}
          k:{"type":"Burning"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Compliant"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"DataReliable"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"GroupsComplete"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentSLI: {}
        f:errorBudget:
          .: {}
          f:remaining: {}
        f:events:
          .: {}
          f:bad: {}
          f:total: {}
        f:excluded:
          .: {}
          f:duration: {}
          f:events:
            .: {}
            f:bad: {}
            f:total: {}
          f:windows: {}
        f:groupCount: {}
        f:groups: {}
        f:highestGroupBurnRate: {}
        f:lastEvaluationTime: {}
        f:ledgerKeys: {}
        f:observedGeneration: {}
        f:phase: {}
        f:target: {}
        f:validUntil: {}
        f:violatedGroups: {}
        f:window:
          .: {}
          f:coverage: {}
          f:end: {}
          f:start: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:15Z'
  name: checkout
  namespace: shop
  resourceVersion: '306'
  uid: 11f261da-b77b-4351-950e-eb717379d470
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Delete
  evaluationInterval: 1m
  groupBy:
  - route
  indicator:
    ratio:
      errors: http_requests_total{job="checkout",code="500"}
      total: http_requests_total{job="checkout"}
  suspend: false
  target: 99.5
  timeZone: UTC
  window: 30d
status:
  burnRate: 0.06
  compliant: true
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:15Z'
    message: The 99.5% target is met.
    observedGeneration: 1
    reason: TargetMet
    status: 'True'
    type: Compliant
  - lastTransitionTime: '2026-12-30T10:19:15Z'
    message: Every group has its own figures.
    observedGeneration: 1
    reason: AllGroupsCounted
    status: 'True'
    type: GroupsComplete
  - lastTransitionTime: '2026-12-30T10:19:15Z'
    message: '1 irregularity was repaired. The newest: at 2026-12-15T09:20:30Z, http_requests_total{code="200",job="checkout",route="/cart"}
      left its course and came back, and was set aside.'
    observedGeneration: 1
    reason: Repaired
    status: 'True'
    type: DataReliable
  - lastTransitionTime: '2026-12-30T10:19:15Z'
    message: No burn alert's windows are over their threshold.
    observedGeneration: 1
    reason: NotBurning
    status: 'False'
    type: Burning
  currentSLI: 99.7971
  errorBudget:
    remaining: 59.42
  events:
    bad: 14153
    total: 6975753
  excluded:
    duration: 2h
    events:
      bad: 8
      total: 18248
    windows:
    - weekly
  groupCount: 2
  groups:
  - burnRate: 0.14
    compliant: false
    currentSLI: 99.3805
    errorBudget:
      remaining: -23.89
    labels:
      route: /pay
  - burnRate: 0.03
    compliant: true
    currentSLI: 99.985
    errorBudget:
      remaining: 97
    labels:
      route: /cart
  highestGroupBurnRate: 0.14
  lastEvaluationTime: '2026-12-30T10:19:15Z'
  ledgerKeys:
  - 5833690403d3
  observedGeneration: 1
  phase: Compliant
  target: 99.5
  validUntil: '2026-12-30T10:34:15Z'
  violatedGroups: 1
  window:
    coverage: 100
    end: '2026-12-30T10:19:15Z'
    start: '2026-11-30T10:00:00Z'
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  creationTimestamp: '2026-12-30T10:19:11Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:indicator:
          f:expression:
            f:errors: {}
            f:total: {}
        f:target: {}
    manager: kubectl
    operation: Apply
    time: '2026-12-30T10:19:11Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:burnRate: {}
        f:compliant: {}
        f:conditions:
          .: {}
          k:{"type":"Burning"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Compliant"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"DataReliable"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentSLI: {}
        f:errorBudget:
          .: {}
          f:remaining: {}
        f:events:
          .: {}
          f:bad: {}
          f:total: {}
        f:excluded:
          .: {}
          f:duration: {}
          f:events:
            .: {}
            f:bad: {}
            f:total: {}
          f:windows: {}
        f:lastEvaluationTime: {}
        f:ledgerKeys: {}
        f:observedGeneration: {}
        f:phase: {}
        f:target: {}
        f:validUntil: {}
        f:window:
          .: {}
          f:coverage: {}
          f:end: {}
          f:start: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:14Z'
  name: jobs
  namespace: shop
  resourceVersion: '288'
  uid: 6b9ccddf-0d57-4d04-9137-024dad0ab2a6
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Delete
  evaluationInterval: 1m
  indicator:
    expression:
      errors: sum(sum_over_time(jobs_failed[{{window}}]))
      total: sum(sum_over_time(jobs_finished[{{window}}]))
  suspend: false
  target: 99
  timeZone: UTC
  window: 30d
status:
  burnRate: 0.41
  compliant: true
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:14Z'
    message: The 99% target is met.
    observedGeneration: 1
    reason: TargetMet
    status: 'True'
    type: Compliant
  - lastTransitionTime: '2026-12-30T10:19:14Z'
    message: Nothing in the samples casts doubt on the counts.
    observedGeneration: 1
    reason: Consistent
    status: 'True'
    type: DataReliable
  - lastTransitionTime: '2026-12-30T10:19:14Z'
    message: No burn alert's windows are over their threshold.
    observedGeneration: 1
    reason: NotBurning
    status: 'False'
    type: Burning
  currentSLI: 99.5837
  errorBudget:
    remaining: 58.37
  events:
    bad: 2153
    total: 517177
  excluded:
    duration: 2h
    events:
      bad: 8
      total: 1470
    windows:
    - weekly
  lastEvaluationTime: '2026-12-30T10:19:13Z'
  ledgerKeys:
  - ada2f86a9e44
  observedGeneration: 1
  phase: Compliant
  target: 99
  validUntil: '2026-12-30T10:34:14Z'
  window:
    coverage: 100
    end: '2026-12-30T10:19:13Z'
    start: '2026-11-30T10:00:00Z'
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  annotations:
    slo-operator.dev/amend: '2026-11: Agreed downtime'
  creationTimestamp: '2026-12-30T10:19:09Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  labels:
    team: orders
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:deletionPolicy: {}
        f:indicator:
          f:ratio:
            f:errors: {}
            f:total: {}
        f:target: {}
        f:timeZone: {}
        f:window: {}
    manager: kubectl
    operation: Apply
    time: '2026-12-30T10:19:09Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:burnRate: {}
        f:compliant: {}
        f:conditions:
          .: {}
          k:{"type":"Burning"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Compliant"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"DataReliable"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentSLI: {}
        f:errorBudget:
          .: {}
          f:remaining: {}
        f:events:
          .: {}
          f:bad: {}
          f:total: {}
        f:excluded:
          .: {}
          f:duration: {}
          f:events:
            .: {}
            f:bad: {}
            f:total: {}
          f:windows: {}
        f:lastEvaluationTime: {}
        f:ledgerKeys: {}
        f:observedGeneration: {}
        f:phase: {}
        f:target: {}
        f:validUntil: {}
        f:window:
          .: {}
          f:coverage: {}
          f:end: {}
          f:start: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:16Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:slo-operator.dev/amend: {}
    manager: kubectl-annotate
    operation: Update
    time: '2026-12-30T10:19:20Z'
  name: orders
  namespace: shop
  resourceVersion: '331'
  uid: 8ffed75f-1135-424c-a80c-2b5c13de2024
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Delete
  evaluationInterval: 1m
  indicator:
    ratio:
      errors: http_requests_total{job="checkout",code="500"}
      total: http_requests_total{job="checkout"}
  suspend: false
  target: 99.5
  timeZone: Europe/Berlin
  window: month
status:
  burnRate: 0.06
  compliant: true
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:16Z'
    message: The 99.5% target is met.
    observedGeneration: 1
    reason: TargetMet
    status: 'True'
    type: Compliant
  - lastTransitionTime: '2026-12-30T10:19:16Z'
    message: '1 irregularity was repaired. The newest: at 2026-12-15T09:20:30Z, http_requests_total{code="200",job="checkout",route="/cart"}
      left its course and came back, and was set aside.'
    observedGeneration: 1
    reason: Repaired
    status: 'True'
    type: DataReliable
  - lastTransitionTime: '2026-12-30T10:19:16Z'
    message: No burn alert's windows are over their threshold.
    observedGeneration: 1
    reason: NotBurning
    status: 'False'
    type: Burning
  currentSLI: 99.7938
  errorBudget:
    remaining: 60.8
  events:
    bad: 14114
    total: 6846234
  excluded:
    duration: 2h
    events:
      bad: 8
      total: 18248
    windows:
    - weekly
  lastEvaluationTime: '2026-12-30T10:19:15Z'
  ledgerKeys:
  - 5adfdfbca7c3
  observedGeneration: 1
  phase: Compliant
  target: 99.5
  validUntil: '2026-12-30T10:34:16Z'
  window:
    coverage: 100
    end: '2026-12-31T23:00:00Z'
    start: '2026-11-30T23:00:00Z'
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  creationTimestamp: '2026-12-30T10:19:11Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:indicator:
          f:ratio:
            f:errors: {}
            f:total: {}
        f:policy:
          f:freeze:
            f:below: {}
            f:selector:
              f:matchLabels:
                f:app: {}
        f:target: {}
    manager: kubectl
    operation: Apply
    time: '2026-12-30T10:19:11Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:burnRate: {}
        f:compliant: {}
        f:conditions:
          .: {}
          k:{"type":"Burning"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Compliant"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"DataReliable"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentSLI: {}
        f:errorBudget:
          .: {}
          f:remaining: {}
        f:events:
          .: {}
          f:bad: {}
          f:total: {}
        f:excluded:
          .: {}
          f:duration: {}
          f:events:
            .: {}
            f:bad: {}
            f:total: {}
          f:windows: {}
        f:incident:
          .: {}
          f:causes: {}
          f:since: {}
          f:spent: {}
        f:lastEvaluationTime: {}
        f:ledgerKeys: {}
        f:observedGeneration: {}
        f:phase: {}
        f:policy:
          .: {}
          f:frozen: {}
        f:target: {}
        f:validUntil: {}
        f:violations: {}
        f:window:
          .: {}
          f:coverage: {}
          f:end: {}
          f:start: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:17Z'
  name: payments
  namespace: shop
  resourceVersion: '324'
  uid: 8fe659c1-30de-485c-a1bd-06ec54e9145a
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Delete
  evaluationInterval: 1m
  indicator:
    ratio:
      errors: http_requests_total{job="payments",code="500"}
      total: http_requests_total{job="payments"}
  policy:
    freeze:
      below: 10
      selector:
        matchLabels:
          app: payments
  suspend: false
  target: 99.95
  timeZone: UTC
  window: 30d
status:
  burnRate: 661.13
  compliant: false
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:15Z'
    message: The error budget of the 99.95% target is spent.
    observedGeneration: 1
    reason: TargetMissed
    status: 'False'
    type: Compliant
  - lastTransitionTime: '2026-12-30T10:19:15Z'
    message: Nothing in the samples casts doubt on the counts.
    observedGeneration: 1
    reason: Consistent
    status: 'True'
    type: DataReliable
  - lastTransitionTime: '2026-12-30T10:19:15Z'
    message: The page's windows are over their threshold.
    observedGeneration: 1
    reason: FastBurn
    status: 'True'
    type: Burning
  currentSLI: 99.9491
  errorBudget:
    remaining: -1.65
  events:
    bad: 6571
    total: 12929700
  excluded:
    duration: 2h
    events:
      bad: 0
      total: 36000
    windows:
    - weekly
  incident:
    causes:
    - labels:
        provider: card
      share: 100
      trafficShare: 66.7
    since: '2026-12-30T09:40:00Z'
    spent: 90.5
  lastEvaluationTime: '2026-12-30T10:19:17Z'
  ledgerKeys:
  - 8984a0e87b33
  observedGeneration: 1
  phase: Violated
  policy:
    frozen: true
  target: 99.95
  validUntil: '2026-12-30T10:34:17Z'
  violations:
  - lowestSLI: 99.9491
    start: '2026-12-30T10:18:31Z'
  window:
    coverage: 100
    end: '2026-12-30T10:19:17Z'
    start: '2026-11-30T10:00:00Z'
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  creationTimestamp: '2026-12-30T10:19:11Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:deletionPolicy: {}
        f:indicator:
          f:boolGauge:
            f:metric: {}
        f:target: {}
    manager: kubectl
    operation: Apply
    time: '2026-12-30T10:19:11Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:burnRate: {}
        f:compliant: {}
        f:conditions:
          .: {}
          k:{"type":"Burning"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Compliant"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"DataReliable"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentSLI: {}
        f:errorBudget:
          .: {}
          f:remaining: {}
        f:events:
          .: {}
          f:bad: {}
          f:total: {}
        f:excluded:
          .: {}
          f:duration: {}
          f:events:
            .: {}
            f:bad: {}
            f:total: {}
          f:windows: {}
        f:lastEvaluationTime: {}
        f:ledgerKeys: {}
        f:observedGeneration: {}
        f:phase: {}
        f:target: {}
        f:validUntil: {}
        f:window:
          .: {}
          f:coverage: {}
          f:end: {}
          f:start: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:14Z'
  name: probes
  namespace: shop
  resourceVersion: '291'
  uid: b70749ac-26e7-4c16-8681-492b05bcf486
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Retain
  evaluationInterval: 1m
  indicator:
    boolGauge:
      metric: probe_success{job="shop"}
  suspend: false
  target: 99
  timeZone: UTC
  window: 30d
status:
  burnRate: 0
  compliant: true
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:14Z'
    message: The 99% target is met.
    observedGeneration: 1
    reason: TargetMet
    status: 'True'
    type: Compliant
  - lastTransitionTime: '2026-12-30T10:19:14Z'
    message: Nothing in the samples casts doubt on the counts.
    observedGeneration: 1
    reason: Consistent
    status: 'True'
    type: DataReliable
  - lastTransitionTime: '2026-12-30T10:19:14Z'
    message: No burn alert's windows are over their threshold.
    observedGeneration: 1
    reason: NotBurning
    status: 'False'
    type: Burning
  currentSLI: 99.7911
  errorBudget:
    remaining: 79.11
  events:
    bad: 90
    total: 43099
  excluded:
    duration: 2h
    events:
      bad: 0
      total: 120
    windows:
    - weekly
  lastEvaluationTime: '2026-12-30T10:19:13Z'
  ledgerKeys:
  - 3d53b5960821
  observedGeneration: 1
  phase: Compliant
  target: 99
  validUntil: '2026-12-30T10:34:14Z'
  window:
    coverage: 100
    end: '2026-12-30T10:19:13Z'
    start: '2026-11-30T10:00:00Z'
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  creationTimestamp: '2026-12-30T10:19:11Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:metricQuery: {}
        f:target: {}
    manager: kubectl
    operation: Apply
    time: '2026-12-30T10:19:11Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:burnRate: {}
        f:compliant: {}
        f:conditions:
          .: {}
          k:{"type":"Burning"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Compliant"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentSLI: {}
        f:errorBudget:
          .: {}
          f:remaining: {}
        f:lastEvaluationTime: {}
        f:observedGeneration: {}
        f:phase: {}
        f:target: {}
        f:validUntil: {}
        f:window:
          .: {}
          f:end: {}
          f:start: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:13Z'
  name: reachable
  namespace: shop
  resourceVersion: '281'
  uid: 395298ce-d49c-4ec0-8669-8ee64200cf52
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Delete
  evaluationInterval: 1m
  metricQuery: avg(avg_over_time(probe_success{job="shop"}[{{window}}]))
  suspend: false
  target: 99
  timeZone: UTC
  window: 30d
status:
  burnRate: 0
  compliant: true
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The 99% target is met.
    observedGeneration: 1
    reason: TargetMet
    status: 'True'
    type: Compliant
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: No burn alert's windows are over their threshold.
    observedGeneration: 1
    reason: NotBurning
    status: 'False'
    type: Burning
  currentSLI: 99.7916
  errorBudget:
    remaining: 79.16
  lastEvaluationTime: '2026-12-30T10:19:13Z'
  observedGeneration: 1
  phase: Compliant
  target: 99
  validUntil: '2026-12-30T10:34:13Z'
  window:
    end: '2026-12-30T10:19:13Z'
    start: '2026-11-30T10:19:13Z'
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  creationTimestamp: '2026-12-30T10:19:11Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:indicator:
          f:timeSlices:
            f:query: {}
        f:target: {}
        f:window: {}
    manager: kubectl
    operation: Apply
    time: '2026-12-30T10:19:11Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:burnRate: {}
        f:compliant: {}
        f:conditions:
          .: {}
          k:{"type":"Burning"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Compliant"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"DataReliable"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentSLI: {}
        f:errorBudget:
          .: {}
          f:remaining: {}
        f:events:
          .: {}
          f:bad: {}
          f:total: {}
        f:lastEvaluationTime: {}
        f:ledgerKeys: {}
        f:observedGeneration: {}
        f:phase: {}
        f:target: {}
        f:validUntil: {}
        f:window:
          .: {}
          f:coverage: {}
          f:end: {}
          f:start: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:13Z'
  name: replicas
  namespace: shop
  resourceVersion: '285'
  uid: ea852bba-0d96-431a-997f-7a2babeed127
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Delete
  evaluationInterval: 1m
  indicator:
    timeSlices:
      query: min_over_time(replica_up[{{window}}])
      slice: 1m
  suspend: false
  target: 99
  timeZone: UTC
  window: 1d
status:
  burnRate: 0
  compliant: true
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The 99% target is met.
    observedGeneration: 1
    reason: TargetMet
    status: 'True'
    type: Compliant
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: Nothing in the samples casts doubt on the counts.
    observedGeneration: 1
    reason: Consistent
    status: 'True'
    type: DataReliable
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: No burn alert's windows are over their threshold.
    observedGeneration: 1
    reason: NotBurning
    status: 'False'
    type: Burning
  currentSLI: 100
  errorBudget:
    remaining: 100
  events:
    bad: 0
    total: 1439
  lastEvaluationTime: '2026-12-30T10:19:13Z'
  ledgerKeys:
  - ae1d4ec781a6
  observedGeneration: 1
  phase: Compliant
  target: 99
  validUntil: '2026-12-30T10:34:13Z'
  window:
    coverage: 100
    end: '2026-12-30T10:19:13Z'
    start: '2026-12-29T10:20:00Z'
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"slo-operator.dev/v1","kind":"ServiceLevelObjective","metadata":{"annotations":{},"name":"search","namespace":"shop"},"spec":{"indicator":{"latency":{"histogram":"request_duration_seconds{job=\"search\"}","threshold":"300ms"}},"target":99}}

      '
  creationTimestamp: '2026-12-30T10:19:11Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:absentAfter: {}
        f:datasource: {}
        f:deletionPolicy: {}
        f:evaluationInterval: {}
        f:indicator:
          .: {}
          f:latency:
            .: {}
            f:histogram: {}
            f:native: {}
            f:threshold: {}
        f:suspend: {}
        f:target: {}
        f:timeZone: {}
        f:window: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: '2026-12-30T10:19:11Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:burnRate: {}
        f:compliant: {}
        f:conditions:
          .: {}
          k:{"type":"Burning"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Compliant"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"DataReliable"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentSLI: {}
        f:errorBudget:
          .: {}
          f:remaining: {}
        f:events:
          .: {}
          f:bad: {}
          f:total: {}
        f:excluded:
          .: {}
          f:duration: {}
          f:events:
            .: {}
            f:bad: {}
            f:total: {}
          f:windows: {}
        f:lastEvaluationTime: {}
        f:ledgerKeys: {}
        f:observedGeneration: {}
        f:phase: {}
        f:target: {}
        f:validUntil: {}
        f:window:
          .: {}
          f:coverage: {}
          f:end: {}
          f:start: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:16Z'
  name: search
  namespace: shop
  resourceVersion: '316'
  uid: f03fc763-e626-4a3b-88e1-f14f066cfc57
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Delete
  evaluationInterval: 1m
  indicator:
    latency:
      histogram: request_duration_seconds{job="search"}
      native: false
      threshold: 300ms
  suspend: false
  target: 99
  timeZone: UTC
  window: 30d
status:
  burnRate: 0.25
  compliant: true
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:16Z'
    message: The 99% target is met.
    observedGeneration: 1
    reason: TargetMet
    status: 'True'
    type: Compliant
  - lastTransitionTime: '2026-12-30T10:19:16Z'
    message: Nothing in the samples casts doubt on the counts.
    observedGeneration: 1
    reason: Consistent
    status: 'True'
    type: DataReliable
  - lastTransitionTime: '2026-12-30T10:19:16Z'
    message: No burn alert's windows are over their threshold.
    observedGeneration: 1
    reason: NotBurning
    status: 'False'
    type: Burning
  currentSLI: 99.5024
  errorBudget:
    remaining: 50.24
  events:
    bad: 86209
    total: 17325809
  excluded:
    duration: 2h
    events:
      bad: 210
      total: 48210
    windows:
    - weekly
  lastEvaluationTime: '2026-12-30T10:19:15Z'
  ledgerKeys:
  - a9f591f2fc04
  observedGeneration: 1
  phase: Compliant
  target: 99
  validUntil: '2026-12-30T10:34:16Z'
  window:
    coverage: 100
    end: '2026-12-30T10:19:15Z'
    start: '2026-11-30T10:00:00Z'
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  creationTimestamp: '2026-12-30T10:19:11Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:indicator:
          f:composite:
            f:objectives: {}
        f:target: {}
    manager: kubectl
    operation: Apply
    time: '2026-12-30T10:19:11Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:burnRate: {}
        f:compliant: {}
        f:conditions:
          .: {}
          k:{"type":"Burning"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Compliant"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"DataReliable"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentSLI: {}
        f:errorBudget:
          .: {}
          f:remaining: {}
        f:lastEvaluationTime: {}
        f:observedGeneration: {}
        f:phase: {}
        f:target: {}
        f:validUntil: {}
        f:window:
          .: {}
          f:coverage: {}
          f:end: {}
          f:start: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:17Z'
  name: storefront
  namespace: shop
  resourceVersion: '321'
  uid: 54aef2c7-0319-40ed-993e-f2f963261c53
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Delete
  evaluationInterval: 1m
  indicator:
    composite:
      objectives:
      - name: checkout
        weight: 3
      - name: search
        weight: 1
  suspend: false
  target: 99
  timeZone: UTC
  window: 30d
status:
  burnRate: 0.09
  compliant: true
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:17Z'
    message: The 99% target is met.
    observedGeneration: 1
    reason: TargetMet
    status: 'True'
    type: Compliant
  - lastTransitionTime: '2026-12-30T10:19:17Z'
    message: '1 irregularity was repaired. The newest: at 2026-12-15T09:20:30Z, http_requests_total{code="200",job="checkout",route="/cart"}
      left its course and came back, and was set aside.'
    observedGeneration: 1
    reason: Repaired
    status: 'True'
    type: DataReliable
  - lastTransitionTime: '2026-12-30T10:19:17Z'
    message: No burn alert's windows are over their threshold.
    observedGeneration: 1
    reason: NotBurning
    status: 'False'
    type: Burning
  currentSLI: 99.7234
  errorBudget:
    remaining: 72.34
  lastEvaluationTime: '2026-12-30T10:19:17Z'
  observedGeneration: 1
  phase: Compliant
  target: 99
  validUntil: '2026-12-30T10:34:17Z'
  window:
    coverage: 100
    end: '2026-12-30T10:19:17Z'
    start: '2026-11-30T10:00:00Z'
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"slo-operator.dev/v1","kind":"ServiceLevelObjective","metadata":{"annotations":{},"name":"uptime","namespace":"shop"},"spec":{"deletionPolicy":"Delete","indicator":{"timeSlices":{"query":"min_over_time(probe_success{job=\"shop\"}[{{window}}])"}},"target":99}}

      '
  creationTimestamp: '2026-12-30T10:19:11Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:absentAfter: {}
        f:datasource: {}
        f:deletionPolicy: {}
        f:evaluationInterval: {}
        f:indicator:
          .: {}
          f:timeSlices:
            .: {}
            f:query: {}
            f:slice: {}
        f:suspend: {}
        f:target: {}
        f:timeZone: {}
        f:window: {}
    manager: kubectl-client-side-apply
    operation: Update
    time: '2026-12-30T10:19:11Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:burnRate: {}
        f:compliant: {}
        f:conditions:
          .: {}
          k:{"type":"Burning"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Compliant"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"DataReliable"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:currentSLI: {}
        f:errorBudget:
          .: {}
          f:remaining: {}
        f:events:
          .: {}
          f:bad: {}
          f:total: {}
        f:excluded:
          .: {}
          f:duration: {}
          f:events:
            .: {}
            f:bad: {}
            f:total: {}
          f:windows: {}
        f:lastEvaluationTime: {}
        f:ledgerKeys: {}
        f:observedGeneration: {}
        f:phase: {}
        f:target: {}
        f:validUntil: {}
        f:window:
          .: {}
          f:coverage: {}
          f:end: {}
          f:start: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:14Z'
  name: uptime
  namespace: shop
  resourceVersion: '294'
  uid: 7c0de607-d5c1-499e-ab55-813bb4959601
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Delete
  evaluationInterval: 1m
  indicator:
    timeSlices:
      query: min_over_time(probe_success{job="shop"}[{{window}}])
      slice: 1m
  suspend: false
  target: 99
  timeZone: UTC
  window: 30d
status:
  burnRate: 0
  compliant: true
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:14Z'
    message: The 99% target is met.
    observedGeneration: 1
    reason: TargetMet
    status: 'True'
    type: Compliant
  - lastTransitionTime: '2026-12-30T10:19:14Z'
    message: Nothing in the samples casts doubt on the counts.
    observedGeneration: 1
    reason: Consistent
    status: 'True'
    type: DataReliable
  - lastTransitionTime: '2026-12-30T10:19:14Z'
    message: No burn alert's windows are over their threshold.
    observedGeneration: 1
    reason: NotBurning
    status: 'False'
    type: Burning
  currentSLI: 99.7911
  errorBudget:
    remaining: 79.11
  events:
    bad: 90
    total: 43099
  excluded:
    duration: 2h
    events:
      bad: 0
      total: 120
    windows:
    - weekly
  lastEvaluationTime: '2026-12-30T10:19:13Z'
  ledgerKeys:
  - cca898612b16
  observedGeneration: 1
  phase: Compliant
  target: 99
  validUntil: '2026-12-30T10:34:14Z'
  window:
    coverage: 100
    end: '2026-12-30T10:19:13Z'
    start: '2026-11-30T10:00:00Z'
