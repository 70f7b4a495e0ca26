---
# Generated from slo_operator/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: servicelevelobjectives.slo-operator.dev
  labels:
    app.kubernetes.io/name: slo-operator
spec:
  group: slo-operator.dev
  scope: Namespaced
  names:
    kind: ServiceLevelObjective
    listKind: ServiceLevelObjectiveList
    plural: servicelevelobjectives
    singular: servicelevelobjective
    shortNames:
    - slo
    - slobj
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Target
      type: number
      jsonPath: .status.target
    - name: SLI
      type: number
      jsonPath: .status.currentSLI
    - name: Budget-Left
      type: number
      jsonPath: .status.errorBudget.remaining
    - name: Burn-Rate
      type: number
      jsonPath: .status.burnRate
    - name: Window
      type: string
      jsonPath: .spec.window
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
      priority: 1
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Compliant")].reason
      priority: 1
    - name: Coverage
      type: number
      jsonPath: .status.window.coverage
      priority: 1
    - name: Service
      type: string
      jsonPath: .spec.service
      priority: 1
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Burning
      type: string
      jsonPath: .status.conditions[?(@.type=="Burning")].status
    - name: Groups-Missed
      type: integer
      jsonPath: .status.violatedGroups
    schema:
      openAPIV3Schema:
        description: A target for a service's reliability, with its error budget and alerts.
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
            description: The objective, and how it is measured.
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
                description: 'The share of events that must be good: a ratio such as 0.999, or a percentage such
                  as 99.9.'
                type: number
                x-kubernetes-validations:
                - message: must be a ratio such as 0.999 or a percentage such as 99.9; 1 and 100 leave no budget
                  rule: self > 0.0 && self < 100.0 && self != 1.0
              window:
                description: A rolling duration from 1m to 400d, or the calendar week (from Monday), month or quarter.
                default: 30d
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
                - message: must be a duration from 1s to 400d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                  rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' + self.find('[0-9]+w').find('[0-9]+'))
                    * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0'
                    + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                    * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                    * 1.0].all(ms, ms >= 1000.0 && ms <= 34560000000.0)
              metricQuery:
                description: PromQL that gives one SLI between 0 and 1. {{window}} stands for the window and for
                  each alert range. Set this or indicator.
                maxLength: 16384
                minLength: 1
                type: string
              indicator:
                description: What is measured. Set exactly one kind.
                type: object
                x-kubernetes-validations:
                - message: set exactly one of ratio, latency, boolGauge, expression, timeSlices, composite
                  rule: '[has(self.ratio), has(self.latency), has(self.boolGauge), has(self.expression), has(self.timeSlices),
                    has(self.composite)].exists_one(present, present)'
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
                          or a quoted number in the histogram's own unit. For a classic histogram it must be a bucket
                          boundary.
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
                        description: PromQL that gives 1 when good, 0 when bad and nothing when unknown. {{window}}
                          stands for the slice.
                        maxLength: 16384
                        minLength: 1
                        type: string
                      slice:
                        description: The length of a slice, from 1s to 1d.
                        default: 1m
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
                  composite:
                    description: An SLI that is made of other SLOs' SLIs.
                    required:
                    - objectives
                    type: object
                    properties:
                      combine:
                        description: Weighted is their weighted mean. Series is their product, for what needs all
                          of them. Worst is the least.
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
                          - message: must be a ratio such as 0.999 or a percentage such as 99.9; 1 and 100 leave
                              no budget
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
                description: When the objective holds, by the clock of timeZone. At other times events do not count
                  and alerts are quiet.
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
                - message: must be a duration from 1s to 400d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                  rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                    && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' + self.find('[0-9]+w').find('[0-9]+'))
                    * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+')) * 86400000.0 + double('0'
                    + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0' + self.find('[0-9]+m([0-9]|$)').find('[0-9]+'))
                    * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+')) * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+'))
                    * 1.0].all(ms, ms >= 1000.0 && ms <= 34560000000.0)
              datasource:
                description: The name of a backend in the operator's configuration.
                default: default
                maxLength: 253
                minLength: 1
                type: string
              dependsOn:
                description: When one of these, or of theirs, begins to burn with this SLO, the incident names it
                  as upstream.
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
                        description: In place of the default ones. They are used as written, whatever the SLO's
                          window and target.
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
                        - message: must be a duration from 0s to 7d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                          rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                            && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' +
                            self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                            * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0'
                            + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+'))
                            * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms >= 0.0
                            && ms <= 604800000.0)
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
                        description: In place of the default ones. They are used as written, whatever the SLO's
                          window and target.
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
                        - message: must be a duration from 0s to 7d, in whole y, w, d, h, m, s or ms (such as 1h30m)
                          rule: self.matches('^([0-9]{1,9}y)?([0-9]{1,9}w)?([0-9]{1,9}d)?([0-9]{1,9}h)?([0-9]{1,9}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$')
                            && [double('0' + self.find('[0-9]+y').find('[0-9]+')) * 31536000000.0 + double('0' +
                            self.find('[0-9]+w').find('[0-9]+')) * 604800000.0 + double('0' + self.find('[0-9]+d').find('[0-9]+'))
                            * 86400000.0 + double('0' + self.find('[0-9]+h').find('[0-9]+')) * 3600000.0 + double('0'
                            + self.find('[0-9]+m([0-9]|$)').find('[0-9]+')) * 60000.0 + double('0' + self.find('[0-9]+s').find('[0-9]+'))
                            * 1000.0 + double('0' + self.find('[0-9]+ms').find('[0-9]+')) * 1.0].all(ms, ms >= 0.0
                            && ms <= 604800000.0)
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
                description: 'Retain keeps the ledger when the SLO is deleted, for reports and for a new SLO of
                  the same name. Delete counts only where it was written: status.deletionPolicy has the one in force.'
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
          status:
            description: What the operator found.
            type: object
            properties:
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
              observedGeneration:
                description: The generation that this status is about.
                type: integer
                default: -1
              currentSLI:
                description: The percentage of good events. Absent when there were none.
                type: number
              target:
                description: The target, as a percentage.
                type: number
              compliant:
                description: Whether the target is met. Absent whenever that is not known now.
                type: boolean
              errorBudget:
                description: The share of bad events that the target allows.
                required:
                - remaining
                type: object
                properties:
                  remaining:
                    description: The percentage left. Below 0 when overspent.
                    type: number
                  exhaustsAt:
                    description: When it runs out, if the incident's burn goes on, or else the last hour's. Absent
                      when it would not.
                    format: date-time
                    type: string
                  lowest:
                    description: The percentage left by the worst reading of the samples. Present only while DataReliable
                      is False.
                    type: number
                  highest:
                    description: The percentage left by the best reading of the samples. Present only while DataReliable
                      is False.
                    type: number
              events:
                description: Counted events.
                required:
                - bad
                - total
                type: object
                properties:
                  bad:
                    description: The bad ones.
                    type: number
                  total:
                    description: All of them.
                    type: number
              burnRate:
                description: How fast the last hour spent the budget. 1 spends it in exactly one window.
                type: number
              window:
                description: The time that the figures cover.
                required:
                - start
                - end
                type: object
                properties:
                  start:
                    description: Where it begins.
                    format: date-time
                    type: string
                  end:
                    description: Where it ends.
                    format: date-time
                    type: string
                  coverage:
                    description: The percentage of it that has data.
                    type: number
                  coverageSinceFirstData:
                    description: The same of the time since its first data, if that differs. Under 90, a gate cannot
                      tell.
                    type: number
              excluded:
                description: What MaintenanceWindows and spec.hours took out of the window.
                required:
                - duration
                - windows
                type: object
                properties:
                  duration:
                    description: How much time.
                    type: string
                  events:
                    description: Counted events.
                    required:
                    - bad
                    - total
                    type: object
                    properties:
                      bad:
                        description: The bad ones.
                        type: number
                      total:
                        description: All of them.
                        type: number
                  windows:
                    description: The names of the MaintenanceWindows, twenty at most.
                    items:
                      type: string
                    type: array
              backfillProgress:
                description: The percentage of the window's history that has been read. Absent once all of it has.
                type: number
              lastEvaluationTime:
                description: The time of the figures shown here.
                format: date-time
                type: string
              validUntil:
                description: 'Past this the figures are stale: the operator should have rewritten them.'
                format: date-time
                type: string
              violations:
                description: The newest ten violations, newest first.
                items:
                  description: A stretch of time in which the target was missed. Only a Compliant result ends it.
                  required:
                  - start
                  type: object
                  properties:
                    start:
                      description: When it began.
                      format: date-time
                      type: string
                    end:
                      description: When it ended. Absent while it is open.
                      format: date-time
                      type: string
                    lowestSLI:
                      description: The lowest SLI seen in it, as a percentage.
                      type: number
                type: array
              groupCount:
                description: How many groups the window has.
                type: integer
              violatedGroups:
                description: How many of them miss their target.
                type: integer
              judgesEachGroup:
                description: Present if spec.groups.judge is Each.
                type: boolean
              groups:
                description: The worst twenty groups.
                items:
                  description: The figures of one group.
                  required:
                  - labels
                  - errorBudget
                  type: object
                  properties:
                    labels:
                      description: The group's values of the groupBy labels.
                      type: object
                      additionalProperties:
                        type: string
                    currentSLI:
                      description: Its SLI, as a percentage.
                      type: number
                    compliant:
                      description: Whether it meets the target. Absent whenever that is not known now.
                      type: boolean
                    errorBudget:
                      description: The share of bad events that the target allows.
                      required:
                      - remaining
                      type: object
                      properties:
                        remaining:
                          description: The percentage left. Below 0 when overspent.
                          type: number
                        exhaustsAt:
                          description: When it runs out, if the incident's burn goes on, or else the last hour's.
                            Absent when it would not.
                          format: date-time
                          type: string
                        lowest:
                          description: The percentage left by the worst reading of the samples. Present only while
                            DataReliable is False.
                          type: number
                        highest:
                          description: The percentage left by the best reading of the samples. Present only while
                            DataReliable is False.
                          type: number
                    burnRate:
                      description: How fast the last hour spent its budget.
                      type: number
                    target:
                      description: Its target, as a percentage, if that is not the SLO's.
                      type: number
                type: array
              policy:
                description: What spec.policy does now.
                required:
                - frozen
                type: object
                properties:
                  frozen:
                    description: Whether rollouts of the selected workloads are refused.
                    type: boolean
              beforeFreeze:
                description: What the selected workloads may go back to. Present only while they are frozen.
                required:
                - until
                - observedGeneration
                - revisions
                type: object
                properties:
                  until:
                    description: When the freeze began.
                    format: date-time
                    type: string
                  observedGeneration:
                    description: The generation whose selector chose them.
                    type: integer
                  revisions:
                    description: Two hundred at most, the newest of each workload first.
                    items:
                      description: A pod template that a workload has had.
                      required:
                      - workload
                      - images
                      - checksum
                      type: object
                      properties:
                        workload:
                          description: Its kind and name, as in Deployment/checkout.
                          type: string
                        images:
                          description: Those of its containers.
                          items:
                            type: string
                          type: array
                        checksum:
                          description: Of the whole template.
                          type: integer
                    type: array
              ledgerKeys:
                description: The keys of the ledgers that this SLO has counted in, the current one first.
                items:
                  type: string
                type: array
              lastHandledReconcile:
                description: The value of the reconcile annotation that was last acted on.
                type: string
              lastHandledRecount:
                description: The value of the recount annotation that was last acted on.
                type: string
              conditions:
                description: The SLO's conditions.
                items:
                  description: One aspect of the SLO's state.
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  type: object
                  properties:
                    type:
                      description: Ready, Compliant, Reconciling, Stalled, AlertsLoaded, GroupsComplete, MetricPresent,
                        LedgerHealthy, DataReliable, Burning, AlertsEffective or Archived.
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
                      type: string
                    message:
                      description: Why, for people.
                      type: string
                    lastTransitionTime:
                      description: When the status last changed.
                      format: date-time
                      type: string
                    observedGeneration:
                      description: The generation that this condition is about.
                      type: integer
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              incident:
                description: A burn. status.incident is present only while Burning is True.
                required:
                - since
                - spent
                type: object
                properties:
                  since:
                    description: When the bad events began.
                    format: date-time
                    type: string
                  until:
                    description: When the last of them came, to five minutes.
                    format: date-time
                    type: string
                  spent:
                    description: The percentage of the window's budget that has gone since then.
                    type: number
                  causes:
                    description: The largest first. Empty when everything fails alike, and absent while they are
                      not known.
                    items:
                      description: Labels that single out where an incident's bad events are.
                      required:
                      - labels
                      - share
                      - trafficShare
                      type: object
                      properties:
                        labels:
                          description: The fewest that do. A composite's member is named by the label slo.
                          type: object
                          additionalProperties:
                            type: string
                        share:
                          description: The percentage of the incident's excess bad events that have these labels.
                          type: number
                        trafficShare:
                          description: The percentage of all events in the same time that have them.
                          type: number
                    maxItems: 3
                    type: array
                  changes:
                    description: The likeliest first. Empty when nothing fits, and absent while they are not known.
                    items:
                      description: A change to a workload at about the time that an incident began.
                      required:
                      - time
                      - kind
                      - name
                      type: object
                      properties:
                        time:
                          description: When it was made.
                          format: date-time
                          type: string
                        kind:
                          description: What was changed, such as Deployment.
                          type: string
                        namespace:
                          description: The namespace of what was changed.
                          type: string
                        name:
                          description: The name of what was changed.
                          type: string
                        from:
                          description: The image or version before it.
                          type: string
                        to:
                          description: The image or version after it.
                          type: string
                    maxItems: 3
                    type: array
                  upstream:
                    description: The likeliest first. Empty when there is none, and absent while they are not known.
                    items:
                      description: An SLO that this one depends on, and that began to burn at about the same time.
                      required:
                      - namespace
                      - name
                      - since
                      type: object
                      properties:
                        namespace:
                          description: That SLO's namespace.
                          type: string
                        name:
                          description: That SLO's name.
                          type: string
                        since:
                          description: When its bad events began.
                          format: date-time
                          type: string
                    type: array
              pastIncidents:
                description: The window's ten most costly burns that the operator has seen end, newest first.
                items:
                  description: A burn. status.incident is present only while Burning is True.
                  required:
                  - since
                  - spent
                  type: object
                  properties:
                    since:
                      description: When the bad events began.
                      format: date-time
                      type: string
                    until:
                      description: When the last of them came, to five minutes.
                      format: date-time
                      type: string
                    spent:
                      description: The percentage of the window's budget that has gone since then.
                      type: number
                    causes:
                      description: The largest first. Empty when everything fails alike, and absent while they are
                        not known.
                      items:
                        description: Labels that single out where an incident's bad events are.
                        required:
                        - labels
                        - share
                        - trafficShare
                        type: object
                        properties:
                          labels:
                            description: The fewest that do. A composite's member is named by the label slo.
                            type: object
                            additionalProperties:
                              type: string
                          share:
                            description: The percentage of the incident's excess bad events that have these labels.
                            type: number
                          trafficShare:
                            description: The percentage of all events in the same time that have them.
                            type: number
                      maxItems: 3
                      type: array
                    changes:
                      description: The likeliest first. Empty when nothing fits, and absent while they are not known.
                      items:
                        description: A change to a workload at about the time that an incident began.
                        required:
                        - time
                        - kind
                        - name
                        type: object
                        properties:
                          time:
                            description: When it was made.
                            format: date-time
                            type: string
                          kind:
                            description: What was changed, such as Deployment.
                            type: string
                          namespace:
                            description: The namespace of what was changed.
                            type: string
                          name:
                            description: The name of what was changed.
                            type: string
                          from:
                            description: The image or version before it.
                            type: string
                          to:
                            description: The image or version after it.
                            type: string
                      maxItems: 3
                      type: array
                    upstream:
                      description: The likeliest first. Empty when there is none, and absent while they are not
                        known.
                      items:
                        description: An SLO that this one depends on, and that began to burn at about the same time.
                        required:
                        - namespace
                        - name
                        - since
                        type: object
                        properties:
                          namespace:
                            description: That SLO's namespace.
                            type: string
                          name:
                            description: That SLO's name.
                            type: string
                          since:
                            description: When its bad events began.
                            format: date-time
                            type: string
                      type: array
                type: array
              highestGroupBurnRate:
                description: That of the group that burnt fastest in the last hour, listed or not.
                type: number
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
              unsavedCounts:
                description: The counts that are not in the stored ledger yet, in its opaque form. Reports and pages
                  read them.
                type: string
              deletionPolicy:
                description: What becomes of the ledger when the SLO is deleted. A Delete that an earlier CRD filled
                  in does not count.
                enum:
                - Delete
                - Retain
                type: string
            default:
              observedGeneration: -1
