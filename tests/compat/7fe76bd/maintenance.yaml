apiVersion: slo-operator.dev/v1
kind: MaintenanceWindow
metadata:
  creationTimestamp: '2026-12-30T10:19:19Z'
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:end: {}
        f:reason: {}
        f:selector:
          f:matchLabels:
            f:team: {}
        f:start: {}
    manager: kubectl
    operation: Apply
    time: '2026-12-30T10:19:19Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"InClosedPeriod"}:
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
          k:{"type":"SelectsSLOs"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
        f:selected: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:20Z'
  name: migration
  namespace: shop
  resourceVersion: '334'
  uid: 3a0b6546-d5c2-47af-9ead-72026efbdfde
spec:
  end: '2026-11-12T11:45:00Z'
  reason: Agreed migration
  selector:
    matchLabels:
      team: orders
  start: '2026-11-12T10:10:00Z'
  timeZone: UTC
status:
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:19Z'
    message: The spec is valid.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:19Z'
    message: It selects 1 of this namespace's SLOs.
    observedGeneration: 1
    reason: Selected
    status: 'True'
    type: SelectsSLOs
  - lastTransitionTime: '2026-12-30T10:19:20Z'
    message: No period was closed without it.
    observedGeneration: 1
    reason: Counted
    status: 'False'
    type: InClosedPeriod
  observedGeneration: 1
  selected: 1
---
apiVersion: slo-operator.dev/v1
kind: MaintenanceWindow
metadata:
  creationTimestamp: '2026-12-30T10:19:08Z'
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:end: {}
        f:reason: {}
        f:selector: {}
        f:start: {}
    manager: kubectl
    operation: Apply
    time: '2026-12-30T10:19:08Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"InClosedPeriod"}:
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
          k:{"type":"SelectsSLOs"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
        f:selected: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:15Z'
  name: upgrade
  namespace: shop
  resourceVersion: '303'
  uid: 1c9008b3-30e6-4654-9e03-3ee62046596a
spec:
  end: '2026-11-28T04:40:00Z'
  reason: Database upgrade
  selector: {}
  start: '2026-11-28T02:20:00Z'
  timeZone: UTC
status:
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is valid.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: It selects 10 of this namespace's SLOs.
    observedGeneration: 1
    reason: Selected
    status: 'True'
    type: SelectsSLOs
  - lastTransitionTime: '2026-12-30T10:19:15Z'
    message: No period was closed without it.
    observedGeneration: 1
    reason: Counted
    status: 'False'
    type: InClosedPeriod
  observedGeneration: 1
  selected: 10
---
apiVersion: slo-operator.dev/v1
kind: MaintenanceWindow
metadata:
  creationTimestamp: '2026-12-30T10:19:09Z'
  generation: 1
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:duration: {}
        f:reason: {}
        f:schedule: {}
        f:selector: {}
        f:start: {}
    manager: kubectl
    operation: Apply
    time: '2026-12-30T10:19:09Z'
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions:
          .: {}
          k:{"type":"InClosedPeriod"}:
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
          k:{"type":"SelectsSLOs"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
        f:selected: {}
    manager: slo-operator
    operation: Update
    subresource: status
    time: '2026-12-30T10:19:15Z'
  name: weekly
  namespace: shop
  resourceVersion: '304'
  uid: ea1de0ef-6944-4705-b246-b65d4d629796
spec:
  duration: 30m
  reason: Patching
  schedule: 15 2 * * SUN
  selector: {}
  start: '2026-11-01T00:00:00Z'
  timeZone: UTC
status:
  conditions:
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: The spec is valid.
    observedGeneration: 1
    reason: Accepted
    status: 'True'
    type: Ready
  - lastTransitionTime: '2026-12-30T10:19:13Z'
    message: It selects 10 of this namespace's SLOs.
    observedGeneration: 1
    reason: Selected
    status: 'True'
    type: SelectsSLOs
  - lastTransitionTime: '2026-12-30T10:19:15Z'
    message: No period was closed without it.
    observedGeneration: 1
    reason: Counted
    status: 'False'
    type: InClosedPeriod
  observedGeneration: 1
  selected: 10
