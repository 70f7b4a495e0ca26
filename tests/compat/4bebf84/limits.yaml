# The CRDs hold these limits in CEL rules, which cannot be compared as numbers.
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  name: least
spec:
  target: 0.001
  window: 1m
  evaluationInterval: 1s
  absentAfter: 1s
  indicator:
    timeSlices:
      query: max(lag_seconds) < bool 60
      slice: 1s
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  name: most
spec:
  target: 99.9999
  window: 400d
  evaluationInterval: 400d
  absentAfter: 400d
  indicator:
    timeSlices:
      query: max(lag_seconds) < bool 60
      slice: 1d
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  name: week
spec:
  target: 99
  window: week
  indicator:
    boolGauge:
      metric: up
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  name: month
spec:
  target: 99
  window: month
  indicator:
    boolGauge:
      metric: up
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata:
  name: quarter
spec:
  target: 99
  window: quarter
  indicator:
    boolGauge:
      metric: up
---
apiVersion: slo-operator.dev/v1
kind: MaintenanceWindow
metadata:
  name: shortest
spec:
  selector: {}
  start: '2026-01-01T00:00:00Z'
  schedule: 0 0 1 1 *
  duration: 1m
---
apiVersion: slo-operator.dev/v1
kind: MaintenanceWindow
metadata:
  name: longest
spec:
  selector: {}
  start: '2026-01-01T00:00:00Z'
  schedule: 0 0 1 1 *
  duration: 31d
