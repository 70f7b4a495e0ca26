# Generated from charts/slo-operator by `make generate`. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: slo-operator
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: slo-operator
  name: errorbudgetledgers.slo-operator.dev
spec:
  group: slo-operator.dev
  names:
    kind: ErrorBudgetLedger
    listKind: ErrorBudgetLedgerList
    plural: errorbudgetledgers
    singular: errorbudgetledger
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.slo
      name: SLO
      type: string
    - jsonPath: .spec.start
      name: Start
      type: string
    - jsonPath: .spec.end
      name: End
      type: string
    - jsonPath: .spec.written
      name: Written
      type: date
    - jsonPath: .spec.key
      name: Key
      priority: 1
      type: string
    - jsonPath: .spec.format
      name: Format
      priority: 1
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: An SLO's event counts over time. Only the operator writes it.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: One page of an SLO's event counts. It is kept out of status because backup tools drop that.
            properties:
              end:
                description: Where this page's time ends.
                maxLength: 40
                type: string
              format:
                description: The version of the payload's format.
                type: integer
              key:
                description: 'A hash of what is counted: indicator, grouping and datasource.'
                maxLength: 63
                type: string
              payload:
                description: The counts, in an opaque form.
                maxLength: 240000
                type: string
              slo:
                description: The SLO's name.
                maxLength: 253
                type: string
              start:
                description: Where this page's time begins.
                maxLength: 40
                type: string
              written:
                description: When this page was last written.
                maxLength: 40
                type: string
            required:
            - format
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: slo-operator
  name: maintenancewindows.slo-operator.dev
spec:
  group: slo-operator.dev
  names:
    kind: MaintenanceWindow
    listKind: MaintenanceWindowList
    plural: maintenancewindows
    singular: maintenancewindow
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.start
      name: Start
      type: string
    - jsonPath: .spec.end
      name: End
      type: string
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .spec.duration
      name: Duration
      type: string
    - jsonPath: .spec.reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.selected
      name: Selected
      type: integer
    - jsonPath: .status.conditions[?(@.type=="InClosedPeriod")].status
      name: In-Closed-Period
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: Time that does not count against the error budgets of the selected SLOs.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: When the maintenance is, and which SLOs it concerns.
            properties:
              duration:
                description: How long each occurrence of the schedule lasts.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration from 1m to 31d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                  rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' + self.find('[0-9]+w').find('[0-9]+'))
                    * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0'
                    + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                    * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                    * 1.0].all(ms, ms >= 60000.0 && ms <= 2678400000.0)
              end:
                description: When the maintenance ends. With a schedule it is optional, and ends the schedule.
                format: date-time
                maxLength: 40
                pattern: ^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              groups:
                additionalProperties:
                  maxLength: 1024
                  type: string
                description: Limits it to the groups with these label values. It then applies only to SLOs that
                  group by these labels.
                maxProperties: 32
                minProperties: 1
                type: object
                x-kubernetes-validations:
                - message: a key may have at most 317 characters
                  rule: self.all(key, size(key) <= 317)
              reason:
                description: Why this time does not count. Reports show it.
                maxLength: 1024
                type: string
              schedule:
                description: A cron expression of five fields, for maintenance that recurs.
                maxLength: 128
                minLength: 1
                type: string
              selector:
                description: The SLOs in this namespace that are under maintenance. {} selects all.
                properties:
                  matchExpressions:
                    description: Conditions that an SLO's labels must all meet.
                    items:
                      description: A condition on one label.
                      properties:
                        key:
                          description: The label's name.
                          maxLength: 317
                          minLength: 1
                          type: string
                        operator:
                          description: How the label is compared with the values.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: The values, for In and NotIn.
                          items:
                            maxLength: 63
                            type: string
                          maxItems: 64
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist take none
                        rule: (has(self.values) && size(self.values) > 0) == (self.operator in ['In', 'NotIn'])
                    maxItems: 32
                    type: array
                  matchLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                    description: Labels that an SLO must have.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: a key may have at most 317 characters
                      rule: self.all(key, size(key) <= 317)
                type: object
              start:
                description: 'When the maintenance begins. With a schedule: when the schedule begins.'
                format: date-time
                maxLength: 40
                pattern: ^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              timeZone:
                default: UTC
                description: The IANA time zone of the schedule.
                maxLength: 64
                minLength: 1
                type: string
            required:
            - selector
            - start
            type: object
            x-kubernetes-validations:
            - message: set schedule and duration together
              rule: has(self.schedule) == has(self.duration)
            - message: set end, or schedule and duration
              rule: has(self.schedule) || has(self.end)
            - fieldPath: .end
              message: end must be after start
              rule: '!has(self.end) || self.end > self.start'
          status:
            description: What the window applies to.
            properties:
              conditions:
                description: 'Ready: whether the spec is valid. SelectsSLOs: whether it selects any. InClosedPeriod:
                  whether it falls in a period that was closed without it.'
                items:
                  description: One aspect of the object's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      maxLength: 40
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 4096
                      type: string
                    observedGeneration:
                      description: The generation that this condition is about.
                      type: integer
                    reason:
                      description: Why, as one word for programs.
                      maxLength: 64
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    type:
                      description: Which aspect.
                      maxLength: 64
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation that this status is about.
                type: integer
              selected:
                description: How many SLOs it selects.
                type: integer
              shards:
                description: The share of each operator that runs with --selector. selected is their sum.
                items:
                  description: The selected SLOs that one shard serves.
                  properties:
                    closedPeriods:
                      description: The latest periods that any of them closed without the window.
                      items:
                        maxLength: 64
                        type: string
                      maxItems: 16
                      type: array
                    name:
                      description: The shard, named as its Lease is.
                      maxLength: 253
                      type: string
                    observedGeneration:
                      description: The generation that this share is about.
                      type: integer
                    renewed:
                      description: When the shard last wrote it. It is dropped after 30 minutes without a renewal.
                      format: date-time
                      maxLength: 40
                      type: string
                    selected:
                      description: How many there are.
                      type: integer
                    unread:
                      description: How many of their ledgers have not been read yet.
                      type: integer
                  required:
                  - name
                  - observedGeneration
                  - renewed
                  type: object
                maxItems: 64
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: slo-operator
  name: servicelevelobjectives.slo-operator.dev
spec:
  group: slo-operator.dev
  names:
    kind: ServiceLevelObjective
    listKind: ServiceLevelObjectiveList
    plural: servicelevelobjectives
    shortNames:
    - slo
    - slobj
    singular: servicelevelobjective
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.target
      name: Target
      type: number
    - jsonPath: .status.currentSLI
      name: SLI
      type: number
    - jsonPath: .status.errorBudget.remaining
      name: Budget-Left
      type: number
    - jsonPath: .status.burnRate
      name: Burn-Rate
      type: number
    - jsonPath: .spec.window
      name: Window
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Compliant")].reason
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.window.coverage
      name: Coverage
      priority: 1
      type: number
    - jsonPath: .spec.service
      name: Service
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Burning")].status
      name: Burning
      type: string
    - jsonPath: .status.violatedGroups
      name: Groups-Missed
      type: integer
    name: v1
    schema:
      openAPIV3Schema:
        description: A target for a service's reliability, with its error budget and alerts.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The objective, and how it is measured.
            properties:
              absentAfter:
                default: 10m
                description: How long the total series may be missing before the SLO counts as blind.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration from 1s to 400d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                  rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' + self.find('[0-9]+w').find('[0-9]+'))
                    * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0'
                    + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                    * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                    * 1.0].all(ms, ms >= 1000.0 && ms <= 34560000000.0)
              alerting:
                description: The SLO's alerts. All are on by default.
                properties:
                  absent:
                    description: The alert for series that have stopped.
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 4096
                          type: string
                        description: Annotations of this alert. Prometheus templates pass through.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                      enabled:
                        description: Whether this alert is raised. Follows alerting.enabled when not set.
                        type: boolean
                      labels:
                        additionalProperties:
                          maxLength: 1024
                          type: string
                        description: Labels of this alert.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                    type: object
                  annotations:
                    additionalProperties:
                      maxLength: 4096
                      type: string
                    description: Annotations of every alert. Prometheus templates pass through.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: a key may have at most 317 characters
                      rule: self.all(key, size(key) <= 317)
                  enabled:
                    default: true
                    description: Whether alerts are raised.
                    type: boolean
                  labels:
                    additionalProperties:
                      maxLength: 1024
                      type: string
                    description: Labels of every alert, for routing.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: a key may have at most 317 characters
                      rule: self.all(key, size(key) <= 317)
                  minEvents:
                    description: A burn alert needs at least this many events in its long range.
                    maximum: 1000000000000
                    minimum: 0
                    type: integer
                  name:
                    description: The name of both burn alerts, in place of SLOErrorBudgetBurn and SLOErrorBudgetSlowBurn.
                    maxLength: 253
                    minLength: 1
                    type: string
                  noTraffic:
                    description: The alert for events that have stopped while their series go on.
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 4096
                          type: string
                        description: Annotations of this alert. Prometheus templates pass through.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                      enabled:
                        description: Whether this alert is raised. Follows alerting.enabled when not set.
                        type: boolean
                      labels:
                        additionalProperties:
                          maxLength: 1024
                          type: string
                        description: Labels of this alert.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                    type: object
                  page:
                    description: The alert for a fast burn.
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 4096
                          type: string
                        description: Annotations of this alert. Prometheus templates pass through.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                      enabled:
                        description: Whether this alert is raised. Follows alerting.enabled when not set.
                        type: boolean
                      for:
                        description: How long the condition must hold before the alert fires.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 0s to 7d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                          rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                            && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' +
                            self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                            * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0'
                            + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+'))
                            * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms >= 0.0
                            && ms <= 604800000.0)
                      labels:
                        additionalProperties:
                          maxLength: 1024
                          type: string
                        description: Labels of this alert.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                      minBadEvents:
                        description: The alert needs at least this many bad events in its long range.
                        maximum: 1000000000000
                        minimum: 0
                        type: integer
                      windows:
                        description: In place of the default ones. They are used as written, whatever the SLO's
                          window and target.
                        items:
                          description: The alert fires while the burn rate is over burnRate for both ranges.
                          properties:
                            burnRate:
                              description: The threshold. 1 spends the budget in exactly one window.
                              exclusiveMinimum: true
                              maximum: 1000000
                              minimum: 0
                              type: number
                            long:
                              description: The range that decides whether the burn matters.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration from 1s to 30d, in whole y, w, d, h, m, s or ms (such
                                  as 1h30m)
                                rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                                  && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0'
                                  + self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                                  * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 +
                                  double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0'
                                  + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                                  * 1.0].all(ms, ms >= 1000.0 && ms <= 2592000000.0)
                            short:
                              description: The range that ends the alert soon after the burn. No longer than long.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration from 1s to 30d, in whole y, w, d, h, m, s or ms (such
                                  as 1h30m)
                                rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                                  && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0'
                                  + self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                                  * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 +
                                  double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0'
                                  + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                                  * 1.0].all(ms, ms >= 1000.0 && ms <= 2592000000.0)
                          required:
                          - long
                          - short
                          - burnRate
                          type: object
                        maxItems: 4
                        minItems: 1
                        type: array
                    type: object
                  ticket:
                    description: The alert for a slow burn.
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 4096
                          type: string
                        description: Annotations of this alert. Prometheus templates pass through.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                      enabled:
                        description: Whether this alert is raised. Follows alerting.enabled when not set.
                        type: boolean
                      for:
                        description: How long the condition must hold before the alert fires.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 0s to 7d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                          rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                            && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' +
                            self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                            * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0'
                            + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+'))
                            * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms >= 0.0
                            && ms <= 604800000.0)
                      labels:
                        additionalProperties:
                          maxLength: 1024
                          type: string
                        description: Labels of this alert.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                      minBadEvents:
                        description: The alert needs at least this many bad events in its long range.
                        maximum: 1000000000000
                        minimum: 0
                        type: integer
                      windows:
                        description: In place of the default ones. They are used as written, whatever the SLO's
                          window and target.
                        items:
                          description: The alert fires while the burn rate is over burnRate for both ranges.
                          properties:
                            burnRate:
                              description: The threshold. 1 spends the budget in exactly one window.
                              exclusiveMinimum: true
                              maximum: 1000000
                              minimum: 0
                              type: number
                            long:
                              description: The range that decides whether the burn matters.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration from 1s to 30d, in whole y, w, d, h, m, s or ms (such
                                  as 1h30m)
                                rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                                  && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0'
                                  + self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                                  * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 +
                                  double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0'
                                  + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                                  * 1.0].all(ms, ms >= 1000.0 && ms <= 2592000000.0)
                            short:
                              description: The range that ends the alert soon after the burn. No longer than long.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration from 1s to 30d, in whole y, w, d, h, m, s or ms (such
                                  as 1h30m)
                                rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                                  && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0'
                                  + self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                                  * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 +
                                  double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0'
                                  + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                                  * 1.0].all(ms, ms >= 1000.0 && ms <= 2592000000.0)
                          required:
                          - long
                          - short
                          - burnRate
                          type: object
                        maxItems: 4
                        minItems: 1
                        type: array
                    type: object
                  violated:
                    description: The alert for an open violation.
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 4096
                          type: string
                        description: Annotations of this alert. Prometheus templates pass through.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                      enabled:
                        description: Whether this alert is raised. Follows alerting.enabled when not set.
                        type: boolean
                      labels:
                        additionalProperties:
                          maxLength: 1024
                          type: string
                        description: Labels of this alert.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                    type: object
                type: object
              credits:
                description: A statement names the highest of these that its period's SLI is below.
                items:
                  description: What a customer is owed for a period.
                  properties:
                    below:
                      description: 'It is owed when the SLI is under this: a ratio such as 0.999, or a percentage
                        such as 99.9.'
                      exclusiveMinimum: true
                      maximum: 100
                      minimum: 0
                      type: number
                    percent:
                      description: The percentage of the fee.
                      exclusiveMinimum: true
                      maximum: 1000
                      minimum: 0
                      type: number
                  required:
                  - below
                  - percent
                  type: object
                maxItems: 16
                type: array
              datasource:
                default: default
                description: The name of a backend in the operator's configuration.
                maxLength: 253
                minLength: 1
                type: string
              deletionPolicy:
                default: Retain
                description: 'Retain keeps the ledger when the SLO is deleted, for reports and for a new SLO of
                  the same name. Delete counts only where it was written: status.deletionPolicy has the one in force.'
                enum:
                - Delete
                - Retain
                type: string
              dependsOn:
                description: When one of these, or of theirs, begins to burn with this SLO, the incident names it
                  as upstream.
                items:
                  description: An SLO of a service that this one calls.
                  properties:
                    name:
                      description: That SLO's name.
                      maxLength: 253
                      minLength: 1
                      type: string
                    namespace:
                      description: That SLO's namespace. The default is this SLO's.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 32
                type: array
              description:
                description: What the objective promises, in plain words.
                maxLength: 4096
                type: string
              evaluationInterval:
                default: 1m
                description: How often the objective is evaluated. At least 1s.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration from 1s to 400d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                  rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' + self.find('[0-9]+w').find('[0-9]+'))
                    * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0'
                    + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                    * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                    * 1.0].all(ms, ms >= 1000.0 && ms <= 34560000000.0)
              groupBy:
                description: Label names. Each group gets its own budget and alerts.
                items:
                  maxLength: 128
                  type: string
                maxItems: 32
                type: array
              groups:
                description: How the groups of groupBy are judged.
                properties:
                  judge:
                    default: Total
                    description: With Each, one group that misses its target makes the SLO Violated.
                    enum:
                    - Total
                    - Each
                    type: string
                  targets:
                    description: A group has the target of the first entry that matches it, or else spec.target.
                    items:
                      description: The target of some groups.
                      properties:
                        match:
                          additionalProperties:
                            maxLength: 1024
                            type: string
                          description: The values that a group's labels must have.
                          maxProperties: 32
                          minProperties: 1
                          type: object
                          x-kubernetes-validations:
                          - message: a key may have at most 317 characters
                            rule: self.all(key, size(key) <= 317)
                        target:
                          description: Their target, written as spec.target is.
                          type: number
                          x-kubernetes-validations:
                          - message: must be a ratio such as 0.999 or a percentage such as 99.9; 1 and 100 leave
                              no budget
                            rule: self > 0.0 && self < 100.0 && self != 1.0
                      required:
                      - match
                      - target
                      type: object
                    maxItems: 500
                    type: array
                type: object
              hours:
                description: When the objective holds, by the clock of timeZone. At other times events do not count
                  and alerts are quiet.
                properties:
                  days:
                    description: The days on which the hours begin. The default is every day.
                    items:
                      enum:
                      - Mon
                      - Tue
                      - Wed
                      - Thu
                      - Fri
                      - Sat
                      - Sun
                      type: string
                    maxItems: 7
                    minItems: 1
                    type: array
                  from:
                    default: 00:00
                    description: When they begin, as in "07:00".
                    maxLength: 5
                    pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]$
                    type: string
                  to:
                    default: '24:00'
                    description: When they end, as in "20:00". A time before from is on the next day.
                    maxLength: 5
                    pattern: ^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'from and to are the same: for whole days write "00:00" and "24:00"'
                  rule: self.from != self.to
              indicator:
                description: What is measured. Set exactly one kind.
                properties:
                  boolGauge:
                    description: Gauges that are 1 when good and 0 when bad. An event is one sample.
                    properties:
                      metric:
                        description: A selector, such as probe_success{job="shop"}.
                        maxLength: 16384
                        minLength: 1
                        type: string
                    required:
                    - metric
                    type: object
                  composite:
                    description: An SLI that is made of other SLOs' SLIs.
                    properties:
                      combine:
                        default: Weighted
                        description: Weighted is their weighted mean. Series is their product, for what needs all
                          of them. Worst is the least.
                        enum:
                        - Weighted
                        - Series
                        - Worst
                        type: string
                      objectives:
                        description: The members.
                        items:
                          description: One SLO in a composite.
                          properties:
                            name:
                              description: An SLO with the same window.
                              maxLength: 253
                              minLength: 1
                              type: string
                            namespace:
                              description: That SLO's namespace. The default is the composite's.
                              maxLength: 63
                              minLength: 1
                              type: string
                            weight:
                              default: 1
                              description: The member's share, relative to the other weights.
                              exclusiveMinimum: true
                              maximum: 1000000
                              minimum: 0
                              type: number
                          required:
                          - name
                          type: object
                        maxItems: 50
                        minItems: 1
                        type: array
                    required:
                    - objectives
                    type: object
                  expression:
                    description: Any PromQL that gives counts, not rates, over {{window}}.
                    properties:
                      errors:
                        description: The bad events. Set this or good.
                        maxLength: 16384
                        minLength: 1
                        type: string
                      good:
                        description: The good events. Set this or errors.
                        maxLength: 16384
                        minLength: 1
                        type: string
                      total:
                        description: All events.
                        maxLength: 16384
                        minLength: 1
                        type: string
                    required:
                    - total
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of errors and good
                      rule: '[has(self.errors), has(self.good)].exists_one(present, present)'
                  latency:
                    description: A histogram. An event is one observation, good at or under the threshold.
                    properties:
                      histogram:
                        description: A selector of the histogram, without _bucket.
                        maxLength: 16384
                        minLength: 1
                        type: string
                      native:
                        default: false
                        description: Whether the histogram is a native one.
                        type: boolean
                      threshold:
                        description: A duration such as 300ms, for a metric that ends in _seconds or _milliseconds,
                          or a quoted number in the histogram's own unit. For a classic histogram it must be a bucket
                          boundary.
                        maxLength: 32
                        minLength: 1
                        type: string
                    required:
                    - histogram
                    - threshold
                    type: object
                  ratio:
                    description: Selectors of counters, without rate() or sum(). An event is one increment.
                    properties:
                      errors:
                        description: The bad events. Set this or good.
                        maxLength: 16384
                        minLength: 1
                        type: string
                      good:
                        description: The good events. Set this or errors.
                        maxLength: 16384
                        minLength: 1
                        type: string
                      total:
                        description: All events.
                        maxLength: 16384
                        minLength: 1
                        type: string
                    required:
                    - total
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of errors and good
                      rule: '[has(self.errors), has(self.good)].exists_one(present, present)'
                  timeSlices:
                    description: A verdict on each slice of time. An event is one slice.
                    properties:
                      query:
                        description: PromQL that gives 1 when good, 0 when bad and nothing when unknown. {{window}}
                          stands for the slice.
                        maxLength: 16384
                        minLength: 1
                        type: string
                      slice:
                        default: 1m
                        description: The length of a slice, from 1s to 1d.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1s to 1d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                          rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                            && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' +
                            self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                            * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0'
                            + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+'))
                            * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms >= 1000.0
                            && ms <= 86400000.0)
                    required:
                    - query
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of ratio, latency, boolGauge, expression, timeSlices, composite
                  rule: '[has(self.ratio), has(self.latency), has(self.boolGauge), has(self.expression), has(self.timeSlices),
                    has(self.composite)].exists_one(present, present)'
              metricQuery:
                description: PromQL that gives one SLI between 0 and 1. {{window}} stands for the window and for
                  each alert range. Set this or indicator.
                maxLength: 16384
                minLength: 1
                type: string
              policy:
                description: What happens when the budget runs low.
                properties:
                  freeze:
                    description: Stops rollouts while little budget is left.
                    properties:
                      below:
                        description: Freeze while less than this percentage of the budget is left.
                        maximum: 100
                        minimum: -1000
                        type: number
                      selector:
                        description: Deployments, StatefulSets and DaemonSets in the SLO's namespace.
                        properties:
                          matchLabels:
                            additionalProperties:
                              maxLength: 63
                              type: string
                            description: Labels that a workload must have. Empty selects all.
                            maxProperties: 32
                            type: object
                            x-kubernetes-validations:
                            - message: a key may have at most 317 characters
                              rule: self.all(key, size(key) <= 317)
                        required:
                        - matchLabels
                        type: object
                    required:
                    - below
                    - selector
                    type: object
                type: object
              scrapeInterval:
                description: How often this SLO's series are scraped. No alert range is shorter than four of these.
                  The default is the operator's --scrape-interval.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration from 1s to 1d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                  rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' + self.find('[0-9]+w').find('[0-9]+'))
                    * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0'
                    + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                    * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                    * 1.0].all(ms, ms >= 1000.0 && ms <= 86400000.0)
              service:
                description: The service's name, as a label on metrics and alerts.
                maxLength: 253
                type: string
              suspend:
                default: false
                description: While true, nothing is queried and no child is written.
                type: boolean
              target:
                description: 'The share of events that must be good: a ratio such as 0.999, or a percentage such
                  as 99.9.'
                type: number
                x-kubernetes-validations:
                - message: must be a ratio such as 0.999 or a percentage such as 99.9; 1 and 100 leave no budget
                  rule: self > 0.0 && self < 100.0 && self != 1.0
              timeZone:
                default: UTC
                description: The IANA time zone of calendar windows and reports.
                maxLength: 64
                minLength: 1
                type: string
              window:
                default: 30d
                description: A rolling duration from 1m to 400d, or the calendar week (from Monday), month or quarter.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration from 1m to 400d, in whole y, w, d, h, m, s or ms (such as 1h30m),
                    or one of week, month, quarter
                  rule: self in ['week', 'month', 'quarter'] || self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' + self.find('[0-9]+w').find('[0-9]+'))
                    * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0'
                    + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                    * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                    * 1.0].all(ms, ms >= 60000.0 && ms <= 34560000000.0)
            required:
            - target
            type: object
            x-kubernetes-validations:
            - message: set exactly one of indicator and metricQuery
              rule: '[has(self.indicator), has(self.metricQuery)].exists_one(present, present)'
            - fieldPath: .groupBy
              message: 'metricQuery and composite count no events: remove groupBy'
              rule: has(self.indicator) && !has(self.indicator.composite) || !has(self.groupBy) || size(self.groupBy)
                == 0
            - fieldPath: .alerting.minEvents
              message: 'metricQuery and composite count no events: remove alerting.minEvents'
              rule: has(self.indicator) && !has(self.indicator.composite) || !has(self.alerting) || !has(self.alerting.minEvents)
            - fieldPath: .window
              message: metricQuery needs a rolling window such as 30d; use an indicator for a calendar window
              rule: '!has(self.metricQuery) || !(self.window in [''week'', ''month'', ''quarter''])'
            - fieldPath: .hours
              message: 'metricQuery gives one figure for the whole window: use an indicator, or remove hours'
              rule: '!has(self.metricQuery) || !has(self.hours)'
            - fieldPath: .groups
              message: 'needs groupBy: add the labels that tell the groups apart, such as customer'
              rule: '!has(self.groups) || (has(self.groupBy) && size(self.groupBy) > 0)'
          status:
            default:
              observedGeneration: -1
            description: What the operator found.
            properties:
              backfillProgress:
                description: The percentage of the window's history that has been read. Absent once all of it has.
                type: number
              beforeFreeze:
                description: What the selected workloads may go back to. Present only while they are frozen.
                properties:
                  observedGeneration:
                    description: The generation whose selector chose them.
                    type: integer
                  revisions:
                    description: Two hundred at most, the newest of each workload first.
                    items:
                      description: A pod template that a workload has had.
                      properties:
                        checksum:
                          description: Of the whole template.
                          type: integer
                        images:
                          description: Those of its containers.
                          items:
                            type: string
                          type: array
                        workload:
                          description: Its kind and name, as in Deployment/checkout.
                          type: string
                      required:
                      - workload
                      - images
                      - checksum
                      type: object
                    type: array
                  until:
                    description: When the freeze began.
                    format: date-time
                    type: string
                required:
                - until
                - observedGeneration
                - revisions
                type: object
              burnRate:
                description: How fast the last hour spent the budget. 1 spends it in exactly one window.
                type: number
              compliant:
                description: Whether the target is met. Absent whenever that is not known now.
                type: boolean
              conditions:
                description: The SLO's conditions.
                items:
                  description: One aspect of the SLO's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      type: string
                    observedGeneration:
                      description: The generation that this condition is about.
                      type: integer
                    reason:
                      description: Why, as one word for programs.
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    type:
                      description: Ready, Compliant, Reconciling, Stalled, AlertsLoaded, GroupsComplete, MetricPresent,
                        LedgerHealthy, DataReliable, Burning, AlertsEffective or Archived.
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              currentSLI:
                description: The percentage of good events. Absent when there were none.
                type: number
              deletionPolicy:
                description: What becomes of the ledger when the SLO is deleted. A Delete that an earlier CRD filled
                  in does not count.
                enum:
                - Delete
                - Retain
                type: string
              errorBudget:
                description: The share of bad events that the target allows.
                properties:
                  exhaustsAt:
                    description: When it runs out, if the incident's burn goes on, or else the last hour's. Absent
                      when it would not.
                    format: date-time
                    type: string
                  highest:
                    description: The percentage left by the best reading of the samples. Present only while DataReliable
                      is False.
                    type: number
                  lowest:
                    description: The percentage left by the worst reading of the samples. Present only while DataReliable
                      is False.
                    type: number
                  remaining:
                    description: The percentage left. Below 0 when overspent.
                    type: number
                required:
                - remaining
                type: object
              events:
                description: Counted events.
                properties:
                  bad:
                    description: The bad ones.
                    type: number
                  total:
                    description: All of them.
                    type: number
                required:
                - bad
                - total
                type: object
              excluded:
                description: What MaintenanceWindows and spec.hours took out of the window.
                properties:
                  duration:
                    description: How much time.
                    type: string
                  events:
                    description: Counted events.
                    properties:
                      bad:
                        description: The bad ones.
                        type: number
                      total:
                        description: All of them.
                        type: number
                    required:
                    - bad
                    - total
                    type: object
                  windows:
                    description: The names of the MaintenanceWindows, twenty at most.
                    items:
                      type: string
                    type: array
                required:
                - duration
                - windows
                type: object
              groupCount:
                description: How many groups the window has.
                type: integer
              groups:
                description: The worst twenty groups.
                items:
                  description: The figures of one group.
                  properties:
                    burnRate:
                      description: How fast the last hour spent its budget.
                      type: number
                    compliant:
                      description: Whether it meets the target. Absent whenever that is not known now.
                      type: boolean
                    currentSLI:
                      description: Its SLI, as a percentage.
                      type: number
                    errorBudget:
                      description: The share of bad events that the target allows.
                      properties:
                        exhaustsAt:
                          description: When it runs out, if the incident's burn goes on, or else the last hour's.
                            Absent when it would not.
                          format: date-time
                          type: string
                        highest:
                          description: The percentage left by the best reading of the samples. Present only while
                            DataReliable is False.
                          type: number
                        lowest:
                          description: The percentage left by the worst reading of the samples. Present only while
                            DataReliable is False.
                          type: number
                        remaining:
                          description: The percentage left. Below 0 when overspent.
                          type: number
                      required:
                      - remaining
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      description: The group's values of the groupBy labels.
                      type: object
                    target:
                      description: Its target, as a percentage, if that is not the SLO's.
                      type: number
                  required:
                  - labels
                  - errorBudget
                  type: object
                type: array
              highestGroupBurnRate:
                description: That of the group that burnt fastest in the last hour, listed or not.
                type: number
              incident:
                description: A burn. status.incident is present only while Burning is True.
                properties:
                  causes:
                    description: The largest first. Empty when everything fails alike, and absent while they are
                      not known.
                    items:
                      description: Labels that single out where an incident's bad events are.
                      properties:
                        labels:
                          additionalProperties:
                            type: string
                          description: The fewest that do. A composite's member is named by the label slo.
                          type: object
                        share:
                          description: The percentage of the incident's excess bad events that have these labels.
                          type: number
                        trafficShare:
                          description: The percentage of all events in the same time that have them.
                          type: number
                      required:
                      - labels
                      - share
                      - trafficShare
                      type: object
                    maxItems: 3
                    type: array
                  changes:
                    description: The likeliest first. Empty when nothing fits, and absent while they are not known.
                    items:
                      description: A change to a workload at about the time that an incident began.
                      properties:
                        from:
                          description: The image or version before it.
                          type: string
                        kind:
                          description: What was changed, such as Deployment.
                          type: string
                        name:
                          description: The name of what was changed.
                          type: string
                        namespace:
                          description: The namespace of what was changed.
                          type: string
                        time:
                          description: When it was made.
                          format: date-time
                          type: string
                        to:
                          description: The image or version after it.
                          type: string
                      required:
                      - time
                      - kind
                      - name
                      type: object
                    maxItems: 3
                    type: array
                  since:
                    description: When the bad events began.
                    format: date-time
                    type: string
                  spent:
                    description: The percentage of the window's budget that has gone since then.
                    type: number
                  until:
                    description: When the last of them came, to five minutes.
                    format: date-time
                    type: string
                  upstream:
                    description: The likeliest first. Empty when there is none, and absent while they are not known.
                    items:
                      description: An SLO that this one depends on, and that began to burn at about the same time.
                      properties:
                        name:
                          description: That SLO's name.
                          type: string
                        namespace:
                          description: That SLO's namespace.
                          type: string
                        since:
                          description: When its bad events began.
                          format: date-time
                          type: string
                      required:
                      - namespace
                      - name
                      - since
                      type: object
                    type: array
                required:
                - since
                - spent
                type: object
              judgesEachGroup:
                description: Present if spec.groups.judge is Each.
                type: boolean
              lastEvaluationTime:
                description: The time of the figures shown here.
                format: date-time
                type: string
              lastHandledReconcile:
                description: The value of the reconcile annotation that was last acted on.
                type: string
              lastHandledRecount:
                description: The value of the recount annotation that was last acted on.
                type: string
              ledgerKeys:
                description: The keys of the ledgers that this SLO has counted in, the current one first.
                items:
                  type: string
                type: array
              observedGeneration:
                default: -1
                description: The generation that this status is about.
                type: integer
              pastIncidents:
                description: The window's ten most costly burns that the operator has seen end, newest first.
                items:
                  description: A burn. status.incident is present only while Burning is True.
                  properties:
                    causes:
                      description: The largest first. Empty when everything fails alike, and absent while they are
                        not known.
                      items:
                        description: Labels that single out where an incident's bad events are.
                        properties:
                          labels:
                            additionalProperties:
                              type: string
                            description: The fewest that do. A composite's member is named by the label slo.
                            type: object
                          share:
                            description: The percentage of the incident's excess bad events that have these labels.
                            type: number
                          trafficShare:
                            description: The percentage of all events in the same time that have them.
                            type: number
                        required:
                        - labels
                        - share
                        - trafficShare
                        type: object
                      maxItems: 3
                      type: array
                    changes:
                      description: The likeliest first. Empty when nothing fits, and absent while they are not known.
                      items:
                        description: A change to a workload at about the time that an incident began.
                        properties:
                          from:
                            description: The image or version before it.
                            type: string
                          kind:
                            description: What was changed, such as Deployment.
                            type: string
                          name:
                            description: The name of what was changed.
                            type: string
                          namespace:
                            description: The namespace of what was changed.
                            type: string
                          time:
                            description: When it was made.
                            format: date-time
                            type: string
                          to:
                            description: The image or version after it.
                            type: string
                        required:
                        - time
                        - kind
                        - name
                        type: object
                      maxItems: 3
                      type: array
                    since:
                      description: When the bad events began.
                      format: date-time
                      type: string
                    spent:
                      description: The percentage of the window's budget that has gone since then.
                      type: number
                    until:
                      description: When the last of them came, to five minutes.
                      format: date-time
                      type: string
                    upstream:
                      description: The likeliest first. Empty when there is none, and absent while they are not
                        known.
                      items:
                        description: An SLO that this one depends on, and that began to burn at about the same time.
                        properties:
                          name:
                            description: That SLO's name.
                            type: string
                          namespace:
                            description: That SLO's namespace.
                            type: string
                          since:
                            description: When its bad events began.
                            format: date-time
                            type: string
                        required:
                        - namespace
                        - name
                        - since
                        type: object
                      type: array
                  required:
                  - since
                  - spent
                  type: object
                type: array
              phase:
                description: Where the SLO is in its life cycle.
                enum:
                - Pending
                - Evaluating
                - Compliant
                - Violated
                - Error
                - Deleting
                type: string
              policy:
                description: What spec.policy does now.
                properties:
                  frozen:
                    description: Whether rollouts of the selected workloads are refused.
                    type: boolean
                required:
                - frozen
                type: object
              scrapeInterval:
                description: As measured, if that is over a minute and spec.scrapeInterval is not set. The alerts'
                  ranges allow for it.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration from 1s to 1h, in whole y, w, d, h, m, s or ms (such as 1h30m)
                  rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' + self.find('[0-9]+w').find('[0-9]+'))
                    * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0'
                    + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                    * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                    * 1.0].all(ms, ms >= 1000.0 && ms <= 3600000.0)
              target:
                description: The target, as a percentage.
                type: number
              unsavedCounts:
                description: The counts that are not in the stored ledger yet, in its opaque form. Reports and pages
                  read them.
                type: string
              validUntil:
                description: 'Past this the figures are stale: the operator should have rewritten them.'
                format: date-time
                type: string
              violatedGroups:
                description: How many of them miss their target.
                type: integer
              violations:
                description: The newest ten violations, newest first.
                items:
                  description: A stretch of time in which the target was missed. Only a Compliant result ends it.
                  properties:
                    end:
                      description: When it ended. Absent while it is open.
                      format: date-time
                      type: string
                    lowestSLI:
                      description: The lowest SLI seen in it, as a percentage.
                      type: number
                    start:
                      description: When it began.
                      format: date-time
                      type: string
                  required:
                  - start
                  type: object
                type: array
              window:
                description: The time that the figures cover.
                properties:
                  coverage:
                    description: The percentage of it that has data.
                    type: number
                  coverageSinceFirstData:
                    description: The same of the time since its first data, if that differs. Under 90, a gate cannot
                      tell.
                    type: number
                  end:
                    description: Where it ends.
                    format: date-time
                    type: string
                  start:
                    description: Where it begins.
                    format: date-time
                    type: string
                required:
                - start
                - end
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: slo-operator
  name: slotemplates.slo-operator.dev
spec:
  group: slo-operator.dev
  names:
    kind: SLOTemplate
    listKind: SLOTemplateList
    plural: slotemplates
    singular: slotemplate
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.for.kind
      name: For
      type: string
    - jsonPath: .status.matched
      name: Matched
      type: integer
    - jsonPath: .status.ready
      name: Ready
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Gives each Service, Deployment or StatefulSet that it selects an SLO. The operator needs --templates.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: Which objects get an SLO, and what it is.
            properties:
              for:
                description: The objects that each get an SLO.
                properties:
                  kind:
                    description: The kind of the workloads.
                    enum:
                    - Service
                    - Deployment
                    - StatefulSet
                    type: string
                  namespaceSelector:
                    description: Selects them by their namespace's labels. Absent or {} selects all.
                    properties:
                      matchExpressions:
                        description: Conditions that an object's labels must all meet.
                        items:
                          description: A condition on one label.
                          properties:
                            key:
                              description: The label's name.
                              maxLength: 317
                              minLength: 1
                              type: string
                            operator:
                              description: How the label is compared with the values.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: The values, for In and NotIn.
                              items:
                                maxLength: 63
                                type: string
                              maxItems: 64
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - message: In and NotIn need values; Exists and DoesNotExist take none
                            rule: (has(self.values) && size(self.values) > 0) == (self.operator in ['In', 'NotIn'])
                        maxItems: 32
                        type: array
                      matchLabels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: Labels that an object must have.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                    type: object
                  selector:
                    description: Selects them by their own labels. Absent or {} selects all.
                    properties:
                      matchExpressions:
                        description: Conditions that an object's labels must all meet.
                        items:
                          description: A condition on one label.
                          properties:
                            key:
                              description: The label's name.
                              maxLength: 317
                              minLength: 1
                              type: string
                            operator:
                              description: How the label is compared with the values.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: The values, for In and NotIn.
                              items:
                                maxLength: 63
                                type: string
                              maxItems: 64
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - message: In and NotIn need values; Exists and DoesNotExist take none
                            rule: (has(self.values) && size(self.values) > 0) == (self.operator in ['In', 'NotIn'])
                        maxItems: 32
                        type: array
                      matchLabels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                        description: Labels that an object must have.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                    type: object
                required:
                - kind
                type: object
              template:
                description: The SLO of each match. Text may hold $(name), $(namespace), $(labels.KEY) and $(annotations.KEY).
                properties:
                  metadata:
                    description: The metadata of each SLO.
                    properties:
                      annotations:
                        additionalProperties:
                          maxLength: 4096
                          type: string
                        description: The SLO's annotations.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                      labels:
                        additionalProperties:
                          maxLength: 512
                          type: string
                        description: The SLO's labels.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: a key may have at most 317 characters
                          rule: self.all(key, size(key) <= 317)
                    type: object
                  spec:
                    description: The spec of each SLO.
                    properties:
                      absentAfter:
                        default: 10m
                        description: How long the total series may be missing before the SLO counts as blind.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1s to 400d, in whole y, w, d, h, m, s or ms (such as
                            1h30m)
                          rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                            && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' +
                            self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                            * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0'
                            + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+'))
                            * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms >= 1000.0
                            && ms <= 34560000000.0)
                      alerting:
                        description: The SLO's alerts. All are on by default.
                        properties:
                          absent:
                            description: The alert for series that have stopped.
                            properties:
                              annotations:
                                additionalProperties:
                                  maxLength: 4096
                                  type: string
                                description: Annotations of this alert. Prometheus templates pass through.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - message: a key may have at most 317 characters
                                  rule: self.all(key, size(key) <= 317)
                              enabled:
                                description: Whether this alert is raised. Follows alerting.enabled when not set.
                                type: boolean
                              labels:
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                                description: Labels of this alert.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - message: a key may have at most 317 characters
                                  rule: self.all(key, size(key) <= 317)
                            type: object
                          annotations:
                            additionalProperties:
                              maxLength: 4096
                              type: string
                            description: Annotations of every alert. Prometheus templates pass through.
                            maxProperties: 32
                            type: object
                            x-kubernetes-validations:
                            - message: a key may have at most 317 characters
                              rule: self.all(key, size(key) <= 317)
                          enabled:
                            default: true
                            description: Whether alerts are raised.
                            type: boolean
                          labels:
                            additionalProperties:
                              maxLength: 1024
                              type: string
                            description: Labels of every alert, for routing.
                            maxProperties: 32
                            type: object
                            x-kubernetes-validations:
                            - message: a key may have at most 317 characters
                              rule: self.all(key, size(key) <= 317)
                          minEvents:
                            description: A burn alert needs at least this many events in its long range.
                            maximum: 1000000000000
                            minimum: 0
                            type: integer
                          name:
                            description: The name of both burn alerts, in place of SLOErrorBudgetBurn and SLOErrorBudgetSlowBurn.
                            maxLength: 253
                            minLength: 1
                            type: string
                          noTraffic:
                            description: The alert for events that have stopped while their series go on.
                            properties:
                              annotations:
                                additionalProperties:
                                  maxLength: 4096
                                  type: string
                                description: Annotations of this alert. Prometheus templates pass through.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - message: a key may have at most 317 characters
                                  rule: self.all(key, size(key) <= 317)
                              enabled:
                                description: Whether this alert is raised. Follows alerting.enabled when not set.
                                type: boolean
                              labels:
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                                description: Labels of this alert.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - message: a key may have at most 317 characters
                                  rule: self.all(key, size(key) <= 317)
                            type: object
                          page:
                            description: The alert for a fast burn.
                            properties:
                              annotations:
                                additionalProperties:
                                  maxLength: 4096
                                  type: string
                                description: Annotations of this alert. Prometheus templates pass through.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - message: a key may have at most 317 characters
                                  rule: self.all(key, size(key) <= 317)
                              enabled:
                                description: Whether this alert is raised. Follows alerting.enabled when not set.
                                type: boolean
                              for:
                                description: How long the condition must hold before the alert fires.
                                maxLength: 32
                                type: string
                                x-kubernetes-validations:
                                - message: must be a duration from 0s to 7d, in whole y, w, d, h, m, s or ms (such
                                    as 1h30m)
                                  rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                                    && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0'
                                    + self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                                    * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0
                                    + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0'
                                    + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                                    * 1.0].all(ms, ms >= 0.0 && ms <= 604800000.0)
                              labels:
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                                description: Labels of this alert.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - message: a key may have at most 317 characters
                                  rule: self.all(key, size(key) <= 317)
                              minBadEvents:
                                description: The alert needs at least this many bad events in its long range.
                                maximum: 1000000000000
                                minimum: 0
                                type: integer
                              windows:
                                description: In place of the default ones. They are used as written, whatever the
                                  SLO's window and target.
                                items:
                                  description: The alert fires while the burn rate is over burnRate for both ranges.
                                  properties:
                                    burnRate:
                                      description: The threshold. 1 spends the budget in exactly one window.
                                      exclusiveMinimum: true
                                      maximum: 1000000
                                      minimum: 0
                                      type: number
                                    long:
                                      description: The range that decides whether the burn matters.
                                      maxLength: 32
                                      type: string
                                      x-kubernetes-validations:
                                      - message: must be a duration from 1s to 30d, in whole y, w, d, h, m, s or
                                          ms (such as 1h30m)
                                        rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                                          && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0
                                          + double('0' + self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0'
                                          + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+'))
                                          * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                                          * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0
                                          + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms
                                          >= 1000.0 && ms <= 2592000000.0)
                                    short:
                                      description: The range that ends the alert soon after the burn. No longer
                                        than long.
                                      maxLength: 32
                                      type: string
                                      x-kubernetes-validations:
                                      - message: must be a duration from 1s to 30d, in whole y, w, d, h, m, s or
                                          ms (such as 1h30m)
                                        rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                                          && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0
                                          + double('0' + self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0'
                                          + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+'))
                                          * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                                          * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0
                                          + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms
                                          >= 1000.0 && ms <= 2592000000.0)
                                  required:
                                  - long
                                  - short
                                  - burnRate
                                  type: object
                                maxItems: 4
                                minItems: 1
                                type: array
                            type: object
                          ticket:
                            description: The alert for a slow burn.
                            properties:
                              annotations:
                                additionalProperties:
                                  maxLength: 4096
                                  type: string
                                description: Annotations of this alert. Prometheus templates pass through.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - message: a key may have at most 317 characters
                                  rule: self.all(key, size(key) <= 317)
                              enabled:
                                description: Whether this alert is raised. Follows alerting.enabled when not set.
                                type: boolean
                              for:
                                description: How long the condition must hold before the alert fires.
                                maxLength: 32
                                type: string
                                x-kubernetes-validations:
                                - message: must be a duration from 0s to 7d, in whole y, w, d, h, m, s or ms (such
                                    as 1h30m)
                                  rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                                    && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0'
                                    + self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                                    * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0
                                    + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0'
                                    + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                                    * 1.0].all(ms, ms >= 0.0 && ms <= 604800000.0)
                              labels:
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                                description: Labels of this alert.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - message: a key may have at most 317 characters
                                  rule: self.all(key, size(key) <= 317)
                              minBadEvents:
                                description: The alert needs at least this many bad events in its long range.
                                maximum: 1000000000000
                                minimum: 0
                                type: integer
                              windows:
                                description: In place of the default ones. They are used as written, whatever the
                                  SLO's window and target.
                                items:
                                  description: The alert fires while the burn rate is over burnRate for both ranges.
                                  properties:
                                    burnRate:
                                      description: The threshold. 1 spends the budget in exactly one window.
                                      exclusiveMinimum: true
                                      maximum: 1000000
                                      minimum: 0
                                      type: number
                                    long:
                                      description: The range that decides whether the burn matters.
                                      maxLength: 32
                                      type: string
                                      x-kubernetes-validations:
                                      - message: must be a duration from 1s to 30d, in whole y, w, d, h, m, s or
                                          ms (such as 1h30m)
                                        rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                                          && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0
                                          + double('0' + self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0'
                                          + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+'))
                                          * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                                          * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0
                                          + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms
                                          >= 1000.0 && ms <= 2592000000.0)
                                    short:
                                      description: The range that ends the alert soon after the burn. No longer
                                        than long.
                                      maxLength: 32
                                      type: string
                                      x-kubernetes-validations:
                                      - message: must be a duration from 1s to 30d, in whole y, w, d, h, m, s or
                                          ms (such as 1h30m)
                                        rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                                          && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0
                                          + double('0' + self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0'
                                          + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+'))
                                          * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                                          * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0
                                          + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms
                                          >= 1000.0 && ms <= 2592000000.0)
                                  required:
                                  - long
                                  - short
                                  - burnRate
                                  type: object
                                maxItems: 4
                                minItems: 1
                                type: array
                            type: object
                          violated:
                            description: The alert for an open violation.
                            properties:
                              annotations:
                                additionalProperties:
                                  maxLength: 4096
                                  type: string
                                description: Annotations of this alert. Prometheus templates pass through.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - message: a key may have at most 317 characters
                                  rule: self.all(key, size(key) <= 317)
                              enabled:
                                description: Whether this alert is raised. Follows alerting.enabled when not set.
                                type: boolean
                              labels:
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                                description: Labels of this alert.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - message: a key may have at most 317 characters
                                  rule: self.all(key, size(key) <= 317)
                            type: object
                        type: object
                      credits:
                        description: A statement names the highest of these that its period's SLI is below.
                        items:
                          description: What a customer is owed for a period.
                          properties:
                            below:
                              description: 'It is owed when the SLI is under this: a ratio such as 0.999, or a percentage
                                such as 99.9.'
                              exclusiveMinimum: true
                              maximum: 100
                              minimum: 0
                              type: number
                            percent:
                              description: The percentage of the fee.
                              exclusiveMinimum: true
                              maximum: 1000
                              minimum: 0
                              type: number
                          required:
                          - below
                          - percent
                          type: object
                        maxItems: 16
                        type: array
                      datasource:
                        default: default
                        description: The name of a backend in the operator's configuration.
                        maxLength: 253
                        minLength: 1
                        type: string
                      deletionPolicy:
                        default: Retain
                        description: 'Retain keeps the ledger when the SLO is deleted, for reports and for a new
                          SLO of the same name. Delete counts only where it was written: status.deletionPolicy has
                          the one in force.'
                        enum:
                        - Delete
                        - Retain
                        type: string
                      dependsOn:
                        description: When one of these, or of theirs, begins to burn with this SLO, the incident
                          names it as upstream.
                        items:
                          description: An SLO of a service that this one calls.
                          properties:
                            name:
                              description: That SLO's name.
                              maxLength: 253
                              minLength: 1
                              type: string
                            namespace:
                              description: That SLO's namespace. The default is this SLO's.
                              maxLength: 63
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 32
                        type: array
                      description:
                        description: What the objective promises, in plain words.
                        maxLength: 4096
                        type: string
                      evaluationInterval:
                        default: 1m
                        description: How often the objective is evaluated. At least 1s.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1s to 400d, in whole y, w, d, h, m, s or ms (such as
                            1h30m)
                          rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                            && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' +
                            self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                            * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0'
                            + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+'))
                            * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms >= 1000.0
                            && ms <= 34560000000.0)
                      groupBy:
                        description: Label names. Each group gets its own budget and alerts.
                        items:
                          maxLength: 128
                          type: string
                        maxItems: 32
                        type: array
                      groups:
                        description: How the groups of groupBy are judged.
                        properties:
                          judge:
                            default: Total
                            description: With Each, one group that misses its target makes the SLO Violated.
                            enum:
                            - Total
                            - Each
                            type: string
                          targets:
                            description: A group has the target of the first entry that matches it, or else spec.target.
                            items:
                              description: The target of some groups.
                              properties:
                                match:
                                  additionalProperties:
                                    maxLength: 1024
                                    type: string
                                  description: The values that a group's labels must have.
                                  maxProperties: 32
                                  minProperties: 1
                                  type: object
                                  x-kubernetes-validations:
                                  - message: a key may have at most 317 characters
                                    rule: self.all(key, size(key) <= 317)
                                target:
                                  description: Their target, written as spec.target is.
                                  type: number
                                  x-kubernetes-validations:
                                  - message: must be a ratio such as 0.999 or a percentage such as 99.9; 1 and 100
                                      leave no budget
                                    rule: self > 0.0 && self < 100.0 && self != 1.0
                              required:
                              - match
                              - target
                              type: object
                            maxItems: 500
                            type: array
                        type: object
                      hours:
                        description: When the objective holds, by the clock of timeZone. At other times events do
                          not count and alerts are quiet.
                        properties:
                          days:
                            description: The days on which the hours begin. The default is every day.
                            items:
                              enum:
                              - Mon
                              - Tue
                              - Wed
                              - Thu
                              - Fri
                              - Sat
                              - Sun
                              type: string
                            maxItems: 7
                            minItems: 1
                            type: array
                          from:
                            default: 00:00
                            description: When they begin, as in "07:00".
                            maxLength: 5
                            pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]$
                            type: string
                          to:
                            default: '24:00'
                            description: When they end, as in "20:00". A time before from is on the next day.
                            maxLength: 5
                            pattern: ^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: 'from and to are the same: for whole days write "00:00" and "24:00"'
                          rule: self.from != self.to
                      indicator:
                        description: What is measured. Set exactly one kind.
                        properties:
                          boolGauge:
                            description: Gauges that are 1 when good and 0 when bad. An event is one sample.
                            properties:
                              metric:
                                description: A selector, such as probe_success{job="shop"}.
                                maxLength: 16384
                                minLength: 1
                                type: string
                            required:
                            - metric
                            type: object
                          composite:
                            description: An SLI that is made of other SLOs' SLIs.
                            properties:
                              combine:
                                default: Weighted
                                description: Weighted is their weighted mean. Series is their product, for what
                                  needs all of them. Worst is the least.
                                enum:
                                - Weighted
                                - Series
                                - Worst
                                type: string
                              objectives:
                                description: The members.
                                items:
                                  description: One SLO in a composite.
                                  properties:
                                    name:
                                      description: An SLO with the same window.
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                    namespace:
                                      description: That SLO's namespace. The default is the composite's.
                                      maxLength: 63
                                      minLength: 1
                                      type: string
                                    weight:
                                      default: 1
                                      description: The member's share, relative to the other weights.
                                      exclusiveMinimum: true
                                      maximum: 1000000
                                      minimum: 0
                                      type: number
                                  required:
                                  - name
                                  type: object
                                maxItems: 50
                                minItems: 1
                                type: array
                            required:
                            - objectives
                            type: object
                          expression:
                            description: Any PromQL that gives counts, not rates, over {{window}}.
                            properties:
                              errors:
                                description: The bad events. Set this or good.
                                maxLength: 16384
                                minLength: 1
                                type: string
                              good:
                                description: The good events. Set this or errors.
                                maxLength: 16384
                                minLength: 1
                                type: string
                              total:
                                description: All events.
                                maxLength: 16384
                                minLength: 1
                                type: string
                            required:
                            - total
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of errors and good
                              rule: '[has(self.errors), has(self.good)].exists_one(present, present)'
                          latency:
                            description: A histogram. An event is one observation, good at or under the threshold.
                            properties:
                              histogram:
                                description: A selector of the histogram, without _bucket.
                                maxLength: 16384
                                minLength: 1
                                type: string
                              native:
                                default: false
                                description: Whether the histogram is a native one.
                                type: boolean
                              threshold:
                                description: A duration such as 300ms, for a metric that ends in _seconds or _milliseconds,
                                  or a quoted number in the histogram's own unit. For a classic histogram it must
                                  be a bucket boundary.
                                maxLength: 32
                                minLength: 1
                                type: string
                            required:
                            - histogram
                            - threshold
                            type: object
                          ratio:
                            description: Selectors of counters, without rate() or sum(). An event is one increment.
                            properties:
                              errors:
                                description: The bad events. Set this or good.
                                maxLength: 16384
                                minLength: 1
                                type: string
                              good:
                                description: The good events. Set this or errors.
                                maxLength: 16384
                                minLength: 1
                                type: string
                              total:
                                description: All events.
                                maxLength: 16384
                                minLength: 1
                                type: string
                            required:
                            - total
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of errors and good
                              rule: '[has(self.errors), has(self.good)].exists_one(present, present)'
                          timeSlices:
                            description: A verdict on each slice of time. An event is one slice.
                            properties:
                              query:
                                description: PromQL that gives 1 when good, 0 when bad and nothing when unknown.
                                  {{window}} stands for the slice.
                                maxLength: 16384
                                minLength: 1
                                type: string
                              slice:
                                default: 1m
                                description: The length of a slice, from 1s to 1d.
                                maxLength: 32
                                type: string
                                x-kubernetes-validations:
                                - message: must be a duration from 1s to 1d, in whole y, w, d, h, m, s or ms (such
                                    as 1h30m)
                                  rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                                    && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0'
                                    + self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                                    * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0
                                    + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0'
                                    + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                                    * 1.0].all(ms, ms >= 1000.0 && ms <= 86400000.0)
                            required:
                            - query
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of ratio, latency, boolGauge, expression, timeSlices, composite
                          rule: '[has(self.ratio), has(self.latency), has(self.boolGauge), has(self.expression),
                            has(self.timeSlices), has(self.composite)].exists_one(present, present)'
                      metricQuery:
                        description: PromQL that gives one SLI between 0 and 1. {{window}} stands for the window
                          and for each alert range. Set this or indicator.
                        maxLength: 16384
                        minLength: 1
                        type: string
                      policy:
                        description: What happens when the budget runs low.
                        properties:
                          freeze:
                            description: Stops rollouts while little budget is left.
                            properties:
                              below:
                                description: Freeze while less than this percentage of the budget is left.
                                maximum: 100
                                minimum: -1000
                                type: number
                              selector:
                                description: Deployments, StatefulSets and DaemonSets in the SLO's namespace.
                                properties:
                                  matchLabels:
                                    additionalProperties:
                                      maxLength: 63
                                      type: string
                                    description: Labels that a workload must have. Empty selects all.
                                    maxProperties: 32
                                    type: object
                                    x-kubernetes-validations:
                                    - message: a key may have at most 317 characters
                                      rule: self.all(key, size(key) <= 317)
                                required:
                                - matchLabels
                                type: object
                            required:
                            - below
                            - selector
                            type: object
                        type: object
                      scrapeInterval:
                        description: How often this SLO's series are scraped. No alert range is shorter than four
                          of these. The default is the operator's --scrape-interval.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1s to 1d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                          rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                            && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' +
                            self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                            * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0'
                            + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+'))
                            * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms >= 1000.0
                            && ms <= 86400000.0)
                      service:
                        description: The service's name, as a label on metrics and alerts.
                        maxLength: 253
                        type: string
                      suspend:
                        default: false
                        description: While true, nothing is queried and no child is written.
                        type: boolean
                      target:
                        description: 'The share of events that must be good: a ratio such as 0.999, or a percentage
                          such as 99.9.'
                        type: number
                        x-kubernetes-validations:
                        - message: must be a ratio such as 0.999 or a percentage such as 99.9; 1 and 100 leave no
                            budget
                          rule: self > 0.0 && self < 100.0 && self != 1.0
                      timeZone:
                        default: UTC
                        description: The IANA time zone of calendar windows and reports.
                        maxLength: 64
                        minLength: 1
                        type: string
                      window:
                        default: 30d
                        description: A rolling duration from 1m to 400d, or the calendar week (from Monday), month
                          or quarter.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1m to 400d, in whole y, w, d, h, m, s or ms (such as
                            1h30m), or one of week, month, quarter
                          rule: self in ['week', 'month', 'quarter'] || self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                            && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' +
                            self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                            * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0'
                            + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+'))
                            * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms >= 60000.0
                            && ms <= 34560000000.0)
                    required:
                    - target
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of indicator and metricQuery
                      rule: '[has(self.indicator), has(self.metricQuery)].exists_one(present, present)'
                    - fieldPath: .groupBy
                      message: 'metricQuery and composite count no events: remove groupBy'
                      rule: has(self.indicator) && !has(self.indicator.composite) || !has(self.groupBy) || size(self.groupBy)
                        == 0
                    - fieldPath: .alerting.minEvents
                      message: 'metricQuery and composite count no events: remove alerting.minEvents'
                      rule: has(self.indicator) && !has(self.indicator.composite) || !has(self.alerting) || !has(self.alerting.minEvents)
                    - fieldPath: .window
                      message: metricQuery needs a rolling window such as 30d; use an indicator for a calendar window
                      rule: '!has(self.metricQuery) || !(self.window in [''week'', ''month'', ''quarter''])'
                    - fieldPath: .hours
                      message: 'metricQuery gives one figure for the whole window: use an indicator, or remove hours'
                      rule: '!has(self.metricQuery) || !has(self.hours)'
                    - fieldPath: .groups
                      message: 'needs groupBy: add the labels that tell the groups apart, such as customer'
                      rule: '!has(self.groups) || (has(self.groupBy) && size(self.groupBy) > 0)'
                required:
                - spec
                type: object
            required:
            - for
            - template
            type: object
          status:
            description: What the template has made.
            properties:
              conditions:
                description: 'Ready: whether every match has the SLO that it should.'
                items:
                  description: One aspect of the object's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      maxLength: 40
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 4096
                      type: string
                    observedGeneration:
                      description: The generation that this condition is about.
                      type: integer
                    reason:
                      description: Why, as one word for programs.
                      maxLength: 64
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    type:
                      description: Which aspect.
                      maxLength: 64
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              faults:
                description: The first 20 matches with a fault, by name.
                items:
                  description: A match whose SLO is missing or out of date.
                  properties:
                    message:
                      description: What is wrong, and the fix.
                      maxLength: 512
                      type: string
                    name:
                      description: The match's name.
                      maxLength: 253
                      type: string
                    namespace:
                      description: The match's namespace.
                      maxLength: 253
                      type: string
                    reason:
                      description: MissingLabel, MissingAnnotation, InvalidValue, InvalidTarget, InvalidSLO, NameTaken
                        or WriteFailed.
                      maxLength: 64
                      type: string
                  required:
                  - namespace
                  - name
                  - reason
                  - message
                  type: object
                maxItems: 20
                type: array
              matched:
                description: How many objects the template selects.
                type: integer
              observedGeneration:
                description: The generation that this status is about.
                type: integer
              optedOut:
                description: How many of them ask for no SLO.
                type: integer
              ready:
                description: How many of them have their SLO, as the template says it now. Each SLO's own status
                  says how it is doing.
                type: integer
              shards:
                description: The share of each operator that runs with --namespace or --selector. The figures above
                  are their sum.
                items:
                  description: The matches whose SLOs one shard serves.
                  properties:
                    faults:
                      description: The first of its faults.
                      items:
                        description: A match whose SLO is missing or out of date.
                        properties:
                          message:
                            description: What is wrong, and the fix.
                            maxLength: 512
                            type: string
                          name:
                            description: The match's name.
                            maxLength: 253
                            type: string
                          namespace:
                            description: The match's namespace.
                            maxLength: 253
                            type: string
                          reason:
                            description: MissingLabel, MissingAnnotation, InvalidValue, InvalidTarget, InvalidSLO,
                              NameTaken or WriteFailed.
                            maxLength: 64
                            type: string
                        required:
                        - namespace
                        - name
                        - reason
                        - message
                        type: object
                      maxItems: 20
                      type: array
                    listFailure:
                      description: Why it cannot list what the template selects. Its counts are then the last that
                        it knew.
                      maxLength: 4096
                      type: string
                    matched:
                      description: How many there are.
                      type: integer
                    name:
                      description: The shard, named as its Lease is.
                      maxLength: 253
                      type: string
                    observedGeneration:
                      description: The generation that this share is about.
                      type: integer
                    optedOut:
                      description: How many ask for none.
                      type: integer
                    ready:
                      description: How many have their SLO.
                      type: integer
                    renewed:
                      description: When the shard last wrote it. It is dropped after 30 minutes without a renewal.
                      format: date-time
                      maxLength: 40
                      type: string
                    scope:
                      description: A hash of the shard's namespaces. Shards with the same one see the same unassigned
                        matches.
                      maxLength: 64
                      type: string
                    unassigned:
                      description: Further matches, whose shard is unknown because their SLO's labels cannot be
                        filled in.
                      type: integer
                  required:
                  - name
                  - observedGeneration
                  - renewed
                  type: object
                maxItems: 64
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
