apiVersion: slo-operator.dev/v1
kind: MaintenanceWindow
metadata:
  creationTimestamp: '2026-12-26T19:53:45Z'
  generation: 1
  name: upgrade
  namespace: shop
  resourceVersion: '215'
  uid: a297a7a1-c5fd-4d3e-9ac3-1c25d9699d35
spec:
  end: '2026-11-28T04:40:00Z'
  reason: Database upgrade
  selector: {}
  start: '2026-11-28T02:20:00Z'
  timeZone: UTC
---
apiVersion: slo-operator.dev/v1
kind: MaintenanceWindow
metadata:
  creationTimestamp: '2026-12-26T19:53:45Z'
  generation: 1
  name: weekly
  namespace: shop
  resourceVersion: '216'
  uid: 8be19dcb-bffc-4df9-8641-e899e3e4e83f
spec:
  duration: 30m
  reason: Patching
  schedule: 15 2 * * SUN
  selector: {}
  start: '2026-11-01T00:00:00Z'
  timeZone: UTC
