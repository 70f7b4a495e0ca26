apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  creationTimestamp: '2026-12-26T19:53:45Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  name: checkout
  namespace: shop
  resourceVersion: '233'
  uid: fb07defa-ea88-4ce9-8ac7-edcfe1b1f633
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Delete
  description: Checkout requests succeed.
  evaluationInterval: 1m
  groupBy:
  - route
  indicator:
    ratio:
      errors: http_requests_total{job="checkout",code="500"}
      total: http_requests_total{job="checkout"}
  service: checkout
  suspend: false
  target: 99.9
  timeZone: UTC
  window: 30d
status:
  burnRate: 0.3
  compliant: false
  conditions:
  - lastTransitionTime: '2026-12-26T19:53:46Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-26T19:53:47Z'
    message: The error budget of the 99.9% target is spent.
    observedGeneration: 1
    reason: TargetMissed
    status: 'False'
    type: Compliant
  - lastTransitionTime: '2026-12-26T19:53:47Z'
    message: Every group has its own figures.
    observedGeneration: 1
    reason: AllGroupsCounted
    status: 'True'
    type: GroupsComplete
  currentSLI: 99.7964
  errorBudget:
    remaining: -103.51
  events:
    bad: 14144
    total: 6950270
  excluded:
    duration: 4h20m
    events:
      bad: 2816
      total: 42476
    windows:
    - upgrade
    - weekly
  groupCount: 2
  groups:
  - compliant: false
    currentSLI: 99.3784
    errorBudget:
      remaining: -521.54
    labels:
      route: /pay
  - compliant: true
    currentSLI: 99.985
    errorBudget:
      remaining: 85.01
    labels:
      route: /cart
  lastEvaluationTime: '2026-12-26T19:53:46Z'
  ledgerKeys:
  - 5833690403d3
  observedGeneration: 1
  phase: Violated
  target: 99.9
  validUntil: '2026-12-26T20:08:47Z'
  violatedGroups: 1
  violations:
  - lowestSLI: 99.7964
    start: '2026-12-26T19:53:47Z'
  window:
    coverage: 100
    end: '2026-12-26T19:53:46Z'
    start: '2026-11-26T20:00:00Z'
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  creationTimestamp: '2026-12-26T19:53:45Z'
  finalizers:
  - slo-operator.dev/finalizer
  generation: 1
  name: search
  namespace: shop
  resourceVersion: '230'
  uid: f6cd5155-da9c-4a15-9e6a-05ee3ffedc5b
spec:
  absentAfter: 10m
  datasource: default
  deletionPolicy: Delete
  description: Searches answer within 300 ms.
  evaluationInterval: 1m
  indicator:
    latency:
      histogram: request_duration_seconds{job="search"}
      native: false
      threshold: 300ms
  service: search
  suspend: false
  target: 99
  timeZone: Europe/Berlin
  window: month
status:
  burnRate: 0.74
  compliant: true
  conditions:
  - lastTransitionTime: '2026-12-26T19:53:46Z'
    message: The spec is accepted and its children are written.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-26T19:53:47Z'
    message: The 99% target is met.
    observedGeneration: 1
    reason: TargetMet
    status: 'True'
    type: Compliant
  currentSLI: 99.4949
  errorBudget:
    remaining: 57.86
  events:
    bad: 75462
    total: 14941062
  excluded:
    duration: 1h30m
    events:
      bad: 180
      total: 36180
    windows:
    - weekly
  lastEvaluationTime: '2026-12-26T19:53:46Z'
  ledgerKeys:
  - a9f591f2fc04
  observedGeneration: 1
  phase: Compliant
  target: 99
  validUntil: '2026-12-26T20:08:47Z'
  window:
    coverage: 100
    end: '2026-12-31T23:00:00Z'
    start: '2026-11-30T23:00:00Z'
