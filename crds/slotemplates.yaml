---
# Generated from slo_operator/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: slotemplates.slo-operator.dev
  labels:
    app.kubernetes.io/name: slo-operator
spec:
  group: slo-operator.dev
  scope: Cluster
  names:
    kind: SLOTemplate
    listKind: SLOTemplateList
    plural: slotemplates
    singular: slotemplate
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: For
      type: string
      jsonPath: .spec.for.kind
    - name: Matched
      type: integer
      jsonPath: .status.matched
    - name: Ready
      type: integer
      jsonPath: .status.ready
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: Gives each Service, Deployment or StatefulSet that it selects an SLO. The operator needs --templates.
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
            properties:
              name:
                type: string
                maxLength: 63
          spec:
            description: Which objects get an SLO, and what it is.
            required:
            - for
            - template
            type: object
            properties:
              for:
                description: The objects that each get an SLO.
                required:
                - kind
                type: object
                properties:
                  kind:
                    description: The kind of the workloads.
                    enum:
                    - Service
                    - Deployment
                    - StatefulSet
                    type: string
                  selector:
                    description: Selects them by their own labels. Absent or {} selects all.
                    type: object
                    properties:
                      matchLabels:
                        description: Labels that an object must have.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - rule: self.all(key, size(key) <= 317)
                          message: a key may have at most 317 characters
                        additionalProperties:
                          maxLength: 63
                          type: string
                      matchExpressions:
                        description: Conditions that an object's labels must all meet.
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
                  namespaceSelector:
                    description: Selects them by their namespace's labels. Absent or {} selects all.
                    type: object
                    properties:
                      matchLabels:
                        description: Labels that an object must have.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - rule: self.all(key, size(key) <= 317)
                          message: a key may have at most 317 characters
                        additionalProperties:
                          maxLength: 63
                          type: string
                      matchExpressions:
                        description: Conditions that an object's labels must all meet.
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
              template:
                description: The SLO of each match. Text may hold $(name), $(namespace), $(labels.KEY) and $(annotations.KEY).
                required:
                - spec
                type: object
                properties:
                  metadata:
                    description: The metadata of each SLO.
                    type: object
                    properties:
                      labels:
                        description: The SLO's labels.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - rule: self.all(key, size(key) <= 317)
                          message: a key may have at most 317 characters
                        additionalProperties:
                          maxLength: 512
                          type: string
                      annotations:
                        description: The SLO's annotations.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - rule: self.all(key, size(key) <= 317)
                          message: a key may have at most 317 characters
                        additionalProperties:
                          maxLength: 4096
                          type: string
                  spec:
                    description: The spec of each SLO.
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
                    properties:
                      description:
                        description: What the objective promises, in plain words.
                        maxLength: 4096
                        type: string
                      service:
                        description: The service's name, as a label on metrics and alerts.
                        maxLength: 253
                        type: string
                      target:
                        description: 'The share of events that must be good: a ratio such as 0.999, or a percentage
                          such as 99.9.'
                        type: number
                        x-kubernetes-validations:
                        - message: must be a ratio such as 0.999 or a percentage such as 99.9; 1 and 100 leave no
                            budget
                          rule: self > 0.0 && self < 100.0 && self != 1.0
                      window:
                        description: A rolling duration from 1m to 400d, or the calendar week (from Monday), month
                          or quarter.
                        default: 30d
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
                      timeZone:
                        description: The IANA time zone of calendar windows and reports.
                        default: UTC
                        maxLength: 64
                        minLength: 1
                        type: string
                      evaluationInterval:
                        description: How often the objective is evaluated. At least 1s.
                        default: 1m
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
                      metricQuery:
                        description: PromQL that gives one SLI between 0 and 1. {{window}} stands for the window
                          and for each alert range. Set this or indicator.
                        maxLength: 16384
                        minLength: 1
                        type: string
                      indicator:
                        description: What is measured. Set exactly one kind.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of ratio, latency, boolGauge, expression, timeSlices, composite
                          rule: '[has(self.ratio), has(self.latency), has(self.boolGauge), has(self.expression),
                            has(self.timeSlices), has(self.composite)].exists_one(present, present)'
                        properties:
                          ratio:
                            description: Selectors of counters, without rate() or sum(). An event is one increment.
                            required:
                            - total
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of errors and good
                              rule: '[has(self.errors), has(self.good)].exists_one(present, present)'
                            properties:
                              total:
                                description: All events.
                                maxLength: 16384
                                minLength: 1
                                type: string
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
                          latency:
                            description: A histogram. An event is one observation, good at or under the threshold.
                            required:
                            - histogram
                            - threshold
                            type: object
                            properties:
                              histogram:
                                description: A selector of the histogram, without _bucket.
                                maxLength: 16384
                                minLength: 1
                                type: string
                              threshold:
                                description: A duration such as 300ms, for a metric that ends in _seconds or _milliseconds,
                                  or a quoted number in the histogram's own unit. For a classic histogram it must
                                  be a bucket boundary.
                                maxLength: 32
                                minLength: 1
                                type: string
                              native:
                                description: Whether the histogram is a native one.
                                default: false
                                type: boolean
                          boolGauge:
                            description: Gauges that are 1 when good and 0 when bad. An event is one sample.
                            required:
                            - metric
                            type: object
                            properties:
                              metric:
                                description: A selector, such as probe_success{job="shop"}.
                                maxLength: 16384
                                minLength: 1
                                type: string
                          expression:
                            description: Any PromQL that gives counts, not rates, over {{window}}.
                            required:
                            - total
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of errors and good
                              rule: '[has(self.errors), has(self.good)].exists_one(present, present)'
                            properties:
                              total:
                                description: All events.
                                maxLength: 16384
                                minLength: 1
                                type: string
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
                          timeSlices:
                            description: A verdict on each slice of time. An event is one slice.
                            required:
                            - query
                            type: object
                            properties:
                              query:
                                description: PromQL that gives 1 when good, 0 when bad and nothing when unknown.
                                  {{window}} stands for the slice.
                                maxLength: 16384
                                minLength: 1
                                type: string
                              slice:
                                description: The length of a slice, from 1s to 1d.
                                default: 1m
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
                          composite:
                            description: An SLI that is made of other SLOs' SLIs.
                            required:
                            - objectives
                            type: object
                            properties:
                              combine:
                                description: Weighted is their weighted mean. Series is their product, for what
                                  needs all of them. Worst is the least.
                                default: Weighted
                                enum:
                                - Weighted
                                - Series
                                - Worst
                                type: string
                              objectives:
                                description: The members.
                                items:
                                  description: One SLO in a composite.
                                  required:
                                  - name
                                  type: object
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
                                      description: The member's share, relative to the other weights.
                                      default: 1
                                      exclusiveMinimum: true
                                      maximum: 1000000
                                      type: number
                                      minimum: 0
                                maxItems: 50
                                minItems: 1
                                type: array
                      groupBy:
                        description: Label names. Each group gets its own budget and alerts.
                        items:
                          maxLength: 128
                          type: string
                        maxItems: 32
                        type: array
                      groups:
                        description: How the groups of groupBy are judged.
                        type: object
                        properties:
                          judge:
                            description: With Each, one group that misses its target makes the SLO Violated.
                            default: Total
                            enum:
                            - Total
                            - Each
                            type: string
                          targets:
                            description: A group has the target of the first entry that matches it, or else spec.target.
                            items:
                              description: The target of some groups.
                              required:
                              - match
                              - target
                              type: object
                              properties:
                                match:
                                  description: The values that a group's labels must have.
                                  maxProperties: 32
                                  minProperties: 1
                                  type: object
                                  x-kubernetes-validations:
                                  - rule: self.all(key, size(key) <= 317)
                                    message: a key may have at most 317 characters
                                  additionalProperties:
                                    maxLength: 1024
                                    type: string
                                target:
                                  description: Their target, written as spec.target is.
                                  type: number
                                  x-kubernetes-validations:
                                  - message: must be a ratio such as 0.999 or a percentage such as 99.9; 1 and 100
                                      leave no budget
                                    rule: self > 0.0 && self < 100.0 && self != 1.0
                            maxItems: 500
                            type: array
                      credits:
                        description: A statement names the highest of these that its period's SLI is below.
                        items:
                          description: What a customer is owed for a period.
                          required:
                          - below
                          - percent
                          type: object
                          properties:
                            below:
                              description: 'It is owed when the SLI is under this: a ratio such as 0.999, or a percentage
                                such as 99.9.'
                              exclusiveMinimum: true
                              maximum: 100
                              type: number
                              minimum: 0
                            percent:
                              description: The percentage of the fee.
                              exclusiveMinimum: true
                              maximum: 1000
                              type: number
                              minimum: 0
                        maxItems: 16
                        type: array
                      hours:
                        description: When the objective holds, by the clock of timeZone. At other times events do
                          not count and alerts are quiet.
                        type: object
                        x-kubernetes-validations:
                        - message: 'from and to are the same: for whole days write "00:00" and "24:00"'
                          rule: self.from != self.to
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
                            description: When they begin, as in "07:00".
                            default: 00:00
                            maxLength: 5
                            pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]$
                            type: string
                          to:
                            description: When they end, as in "20:00". A time before from is on the next day.
                            default: '24:00'
                            maxLength: 5
                            pattern: ^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$
                            type: string
                      absentAfter:
                        description: How long the total series may be missing before the SLO counts as blind.
                        default: 10m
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
                      datasource:
                        description: The name of a backend in the operator's configuration.
                        default: default
                        maxLength: 253
                        minLength: 1
                        type: string
                      dependsOn:
                        description: When one of these, or of theirs, begins to burn with this SLO, the incident
                          names it as upstream.
                        items:
                          description: An SLO of a service that this one calls.
                          required:
                          - name
                          type: object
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
                        maxItems: 32
                        type: array
                      alerting:
                        description: The SLO's alerts. All are on by default.
                        type: object
                        properties:
                          enabled:
                            description: Whether alerts are raised.
                            default: true
                            type: boolean
                          name:
                            description: The name of both burn alerts, in place of SLOErrorBudgetBurn and SLOErrorBudgetSlowBurn.
                            maxLength: 253
                            minLength: 1
                            type: string
                          minEvents:
                            description: A burn alert needs at least this many events in its long range.
                            maximum: 1000000000000
                            minimum: 0
                            type: integer
                          labels:
                            description: Labels of every alert, for routing.
                            maxProperties: 32
                            type: object
                            x-kubernetes-validations:
                            - rule: self.all(key, size(key) <= 317)
                              message: a key may have at most 317 characters
                            additionalProperties:
                              maxLength: 1024
                              type: string
                          annotations:
                            description: Annotations of every alert. Prometheus templates pass through.
                            maxProperties: 32
                            type: object
                            x-kubernetes-validations:
                            - rule: self.all(key, size(key) <= 317)
                              message: a key may have at most 317 characters
                            additionalProperties:
                              maxLength: 4096
                              type: string
                          page:
                            description: The alert for a fast burn.
                            type: object
                            properties:
                              enabled:
                                description: Whether this alert is raised. Follows alerting.enabled when not set.
                                type: boolean
                              labels:
                                description: Labels of this alert.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - rule: self.all(key, size(key) <= 317)
                                  message: a key may have at most 317 characters
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                              annotations:
                                description: Annotations of this alert. Prometheus templates pass through.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - rule: self.all(key, size(key) <= 317)
                                  message: a key may have at most 317 characters
                                additionalProperties:
                                  maxLength: 4096
                                  type: string
                              windows:
                                description: In place of the default ones. They are used as written, whatever the
                                  SLO's window and target.
                                items:
                                  description: The alert fires while the burn rate is over burnRate for both ranges.
                                  required:
                                  - long
                                  - short
                                  - burnRate
                                  type: object
                                  properties:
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
                                    burnRate:
                                      description: The threshold. 1 spends the budget in exactly one window.
                                      exclusiveMinimum: true
                                      maximum: 1000000
                                      type: number
                                      minimum: 0
                                maxItems: 4
                                minItems: 1
                                type: array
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
                              minBadEvents:
                                description: The alert needs at least this many bad events in its long range.
                                maximum: 1000000000000
                                minimum: 0
                                type: integer
                          ticket:
                            description: The alert for a slow burn.
                            type: object
                            properties:
                              enabled:
                                description: Whether this alert is raised. Follows alerting.enabled when not set.
                                type: boolean
                              labels:
                                description: Labels of this alert.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - rule: self.all(key, size(key) <= 317)
                                  message: a key may have at most 317 characters
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                              annotations:
                                description: Annotations of this alert. Prometheus templates pass through.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - rule: self.all(key, size(key) <= 317)
                                  message: a key may have at most 317 characters
                                additionalProperties:
                                  maxLength: 4096
                                  type: string
                              windows:
                                description: In place of the default ones. They are used as written, whatever the
                                  SLO's window and target.
                                items:
                                  description: The alert fires while the burn rate is over burnRate for both ranges.
                                  required:
                                  - long
                                  - short
                                  - burnRate
                                  type: object
                                  properties:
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
                                    burnRate:
                                      description: The threshold. 1 spends the budget in exactly one window.
                                      exclusiveMinimum: true
                                      maximum: 1000000
                                      type: number
                                      minimum: 0
                                maxItems: 4
                                minItems: 1
                                type: array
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
                              minBadEvents:
                                description: The alert needs at least this many bad events in its long range.
                                maximum: 1000000000000
                                minimum: 0
                                type: integer
                          absent:
                            description: The alert for series that have stopped.
                            type: object
                            properties:
                              enabled:
                                description: Whether this alert is raised. Follows alerting.enabled when not set.
                                type: boolean
                              labels:
                                description: Labels of this alert.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - rule: self.all(key, size(key) <= 317)
                                  message: a key may have at most 317 characters
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                              annotations:
                                description: Annotations of this alert. Prometheus templates pass through.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - rule: self.all(key, size(key) <= 317)
                                  message: a key may have at most 317 characters
                                additionalProperties:
                                  maxLength: 4096
                                  type: string
                          noTraffic:
                            description: The alert for events that have stopped while their series go on.
                            type: object
                            properties:
                              enabled:
                                description: Whether this alert is raised. Follows alerting.enabled when not set.
                                type: boolean
                              labels:
                                description: Labels of this alert.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - rule: self.all(key, size(key) <= 317)
                                  message: a key may have at most 317 characters
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                              annotations:
                                description: Annotations of this alert. Prometheus templates pass through.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - rule: self.all(key, size(key) <= 317)
                                  message: a key may have at most 317 characters
                                additionalProperties:
                                  maxLength: 4096
                                  type: string
                          violated:
                            description: The alert for an open violation.
                            type: object
                            properties:
                              enabled:
                                description: Whether this alert is raised. Follows alerting.enabled when not set.
                                type: boolean
                              labels:
                                description: Labels of this alert.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - rule: self.all(key, size(key) <= 317)
                                  message: a key may have at most 317 characters
                                additionalProperties:
                                  maxLength: 1024
                                  type: string
                              annotations:
                                description: Annotations of this alert. Prometheus templates pass through.
                                maxProperties: 32
                                type: object
                                x-kubernetes-validations:
                                - rule: self.all(key, size(key) <= 317)
                                  message: a key may have at most 317 characters
                                additionalProperties:
                                  maxLength: 4096
                                  type: string
                      policy:
                        description: What happens when the budget runs low.
                        type: object
                        properties:
                          freeze:
                            description: Stops rollouts while little budget is left.
                            required:
                            - below
                            - selector
                            type: object
                            properties:
                              below:
                                description: Freeze while less than this percentage of the budget is left.
                                maximum: 100
                                minimum: -1000
                                type: number
                              selector:
                                description: Deployments, StatefulSets and DaemonSets in the SLO's namespace.
                                required:
                                - matchLabels
                                type: object
                                properties:
                                  matchLabels:
                                    description: Labels that a workload must have. Empty selects all.
                                    maxProperties: 32
                                    type: object
                                    x-kubernetes-validations:
                                    - rule: self.all(key, size(key) <= 317)
                                      message: a key may have at most 317 characters
                                    additionalProperties:
                                      maxLength: 63
                                      type: string
                      deletionPolicy:
                        description: 'Retain keeps the ledger when the SLO is deleted, for reports and for a new
                          SLO of the same name. Delete counts only where it was written: status.deletionPolicy has
                          the one in force.'
                        default: Retain
                        enum:
                        - Delete
                        - Retain
                        type: string
                      suspend:
                        description: While true, nothing is queried and no child is written.
                        default: false
                        type: boolean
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
          status:
            description: What the template has made.
            type: object
            properties:
              observedGeneration:
                description: The generation that this status is about.
                type: integer
              matched:
                description: How many objects the template selects.
                type: integer
              ready:
                description: How many of them have their SLO, as the template says it now. Each SLO's own status
                  says how it is doing.
                type: integer
              optedOut:
                description: How many of them ask for no SLO.
                type: integer
              faults:
                description: The first 20 matches with a fault, by name.
                items:
                  description: A match whose SLO is missing or out of date.
                  required:
                  - namespace
                  - name
                  - reason
                  - message
                  type: object
                  properties:
                    namespace:
                      description: The match's namespace.
                      maxLength: 253
                      type: string
                    name:
                      description: The match's name.
                      maxLength: 253
                      type: string
                    reason:
                      description: MissingLabel, MissingAnnotation, InvalidValue, InvalidTarget, InvalidSLO, NameTaken
                        or WriteFailed.
                      maxLength: 64
                      type: string
                    message:
                      description: What is wrong, and the fix.
                      maxLength: 512
                      type: string
                maxItems: 20
                type: array
              conditions:
                description: 'Ready: whether every match has the SLO that it should.'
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
                description: The share of each operator that runs with --namespace or --selector. The figures above
                  are their sum.
                items:
                  description: The matches whose SLOs one shard serves.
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
                    matched:
                      description: How many there are.
                      type: integer
                    ready:
                      description: How many have their SLO.
                      type: integer
                    optedOut:
                      description: How many ask for none.
                      type: integer
                    unassigned:
                      description: Further matches, whose shard is unknown because their SLO's labels cannot be
                        filled in.
                      type: integer
                    scope:
                      description: A hash of the shard's namespaces. Shards with the same one see the same unassigned
                        matches.
                      maxLength: 64
                      type: string
                    faults:
                      description: The first of its faults.
                      items:
                        description: A match whose SLO is missing or out of date.
                        required:
                        - namespace
                        - name
                        - reason
                        - message
                        type: object
                        properties:
                          namespace:
                            description: The match's namespace.
                            maxLength: 253
                            type: string
                          name:
                            description: The match's name.
                            maxLength: 253
                            type: string
                          reason:
                            description: MissingLabel, MissingAnnotation, InvalidValue, InvalidTarget, InvalidSLO,
                              NameTaken or WriteFailed.
                            maxLength: 64
                            type: string
                          message:
                            description: What is wrong, and the fix.
                            maxLength: 512
                            type: string
                      maxItems: 20
                      type: array
                    listFailure:
                      description: Why it cannot list what the template selects. Its counts are then the last that
                        it knew.
                      maxLength: 4096
                      type: string
                maxItems: 64
                type: array
