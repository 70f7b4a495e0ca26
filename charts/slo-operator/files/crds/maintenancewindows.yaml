---
# Generated from slo_operator/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: maintenancewindows.slo-operator.dev
  labels:
    app.kubernetes.io/name: slo-operator
spec:
  group: slo-operator.dev
  scope: Namespaced
  names:
    kind: MaintenanceWindow
    listKind: MaintenanceWindowList
    plural: maintenancewindows
    singular: maintenancewindow
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Start
      type: string
      jsonPath: .spec.start
    - name: End
      type: string
      jsonPath: .spec.end
    - name: Schedule
      type: string
      jsonPath: .spec.schedule
    - name: Duration
      type: string
      jsonPath: .spec.duration
    - name: Reason
      type: string
      jsonPath: .spec.reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Selected
      type: integer
      jsonPath: .status.selected
    - name: In-Closed-Period
      type: string
      jsonPath: .status.conditions[?(@.type=="InClosedPeriod")].status
    schema:
      openAPIV3Schema:
        description: Time that does not count against the error budgets of the selected SLOs.
        type: object
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: When the maintenance is, and which SLOs it concerns.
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
            properties:
              selector:
                description: The SLOs in this namespace that are under maintenance. {} selects all.
                type: object
                properties:
                  matchLabels:
                    description: Labels that an SLO must have.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - rule: self.all(key, size(key) <= 317)
                      message: a key may have at most 317 characters
                    additionalProperties:
                      maxLength: 63
                      type: string
                  matchExpressions:
                    description: Conditions that an SLO's labels must all meet.
                    items:
                      description: A condition on one label.
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist take none
                        rule: (has(self.values) && size(self.values) > 0) == (self.operator in ['In', 'NotIn'])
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
                    maxItems: 32
                    type: array
              groups:
                description: Limits it to the groups with these label values. It then applies only to SLOs that
                  group by these labels.
                maxProperties: 32
                minProperties: 1
                type: object
                x-kubernetes-validations:
                - rule: self.all(key, size(key) <= 317)
                  message: a key may have at most 317 characters
                additionalProperties:
                  maxLength: 1024
                  type: string
              reason:
                description: Why this time does not count. Reports show it.
                maxLength: 1024
                type: string
              start:
                description: 'When the maintenance begins. With a schedule: when the schedule begins.'
                format: date-time
                maxLength: 40
                pattern: ^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              end:
                description: When the maintenance ends. With a schedule it is optional, and ends the schedule.
                format: date-time
                maxLength: 40
                pattern: ^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              schedule:
                description: A cron expression of five fields, for maintenance that recurs.
                maxLength: 128
                minLength: 1
                type: string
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
              timeZone:
                description: The IANA time zone of the schedule.
                default: UTC
                maxLength: 64
                minLength: 1
                type: string
          status:
            description: What the window applies to.
            type: object
            properties:
              observedGeneration:
                description: The generation that this status is about.
                type: integer
              selected:
                description: How many SLOs it selects.
                type: integer
              conditions:
                description: 'Ready: whether the spec is valid. SelectsSLOs: whether it selects any. InClosedPeriod:
                  whether it falls in a period that was closed without it.'
                items:
                  description: One aspect of the object's state.
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  type: object
                  properties:
                    type:
                      description: Which aspect.
                      maxLength: 64
                      type: string
                    status:
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: Why, as one word for programs.
                      maxLength: 64
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 4096
                      type: string
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      maxLength: 40
                      type: string
                    observedGeneration:
                      description: The generation that this condition is about.
                      type: integer
                maxItems: 8
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              shards:
                description: The share of each operator that runs with --selector. selected is their sum.
                items:
                  description: The selected SLOs that one shard serves.
                  required:
                  - name
                  - observedGeneration
                  - renewed
                  type: object
                  properties:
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
                    closedPeriods:
                      description: The latest periods that any of them closed without the window.
                      items:
                        maxLength: 64
                        type: string
                      maxItems: 16
                      type: array
                maxItems: 64
                type: array
