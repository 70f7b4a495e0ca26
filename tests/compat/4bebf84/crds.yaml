ServiceLevelObjective:
  resource:
    group: slo-operator.dev
    scope: Namespaced
    names:
      kind: ServiceLevelObjective
      listKind: ServiceLevelObjectiveList
      plural: servicelevelobjectives
      singular: servicelevelobjective
      shortNames: [slo, slobj]
    served: true
    subresources:
      status: {}
  columns:
  - {name: Target, type: number, jsonPath: .status.target}
  - {name: SLI, type: number, jsonPath: .status.currentSLI}
  - {name: Budget-Left, type: number, jsonPath: .status.errorBudget.remaining}
  - {name: Burn-Rate, type: number, jsonPath: .status.burnRate}
  - {name: Window, type: string, jsonPath: .spec.window}
  - {name: Phase, type: string, jsonPath: .status.phase}
  - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status', priority: 1}
  - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Compliant")].reason', priority: 1}
  - {name: Coverage, type: number, jsonPath: .status.window.coverage, priority: 1}
  - {name: Service, type: string, jsonPath: .spec.service, priority: 1}
  - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
  fields:
    .: {type: object, required: [spec]}
    .apiVersion: {type: string}
    .kind: {type: string}
    .metadata: {type: object}
    .spec: {required: [target], type: object}
    .spec.description: {maxLength: 4096, type: string}
    .spec.service: {maxLength: 253, type: string}
    .spec.target: {type: number}
    .spec.window: {default: 30d, maxLength: 32, type: string}
    .spec.timeZone: {default: UTC, maxLength: 64, minLength: 1, type: string}
    .spec.evaluationInterval: {default: 1m, maxLength: 32, type: string}
    .spec.metricQuery: {maxLength: 16384, minLength: 1, type: string}
    .spec.indicator: {type: object}
    .spec.indicator.ratio: {required: [total], type: object}
    .spec.indicator.ratio.total: {maxLength: 16384, minLength: 1, type: string}
    .spec.indicator.ratio.errors: {maxLength: 16384, minLength: 1, type: string}
    .spec.indicator.ratio.good: {maxLength: 16384, minLength: 1, type: string}
    .spec.indicator.latency: {required: [histogram, threshold], type: object}
    .spec.indicator.latency.histogram: {maxLength: 16384, minLength: 1, type: string}
    .spec.indicator.latency.threshold: {maxLength: 32, minLength: 1, type: string}
    .spec.indicator.latency.native: {default: false, type: boolean}
    .spec.indicator.boolGauge: {required: [metric], type: object}
    .spec.indicator.boolGauge.metric: {maxLength: 16384, minLength: 1, type: string}
    .spec.indicator.expression: {required: [total], type: object}
    .spec.indicator.expression.total: {maxLength: 16384, minLength: 1, type: string}
    .spec.indicator.expression.errors: {maxLength: 16384, minLength: 1, type: string}
    .spec.indicator.expression.good: {maxLength: 16384, minLength: 1, type: string}
    .spec.indicator.timeSlices: {required: [query], type: object}
    .spec.indicator.timeSlices.query: {maxLength: 16384, minLength: 1, type: string}
    .spec.indicator.timeSlices.slice: {default: 1m, maxLength: 32, type: string}
    .spec.indicator.composite: {required: [objectives], type: object}
    .spec.indicator.composite.objectives: {maxItems: 50, minItems: 1, type: array}
    .spec.indicator.composite.objectives[]: {required: [name], type: object}
    .spec.indicator.composite.objectives[].name: {maxLength: 253, minLength: 1, type: string}
    .spec.indicator.composite.objectives[].weight: {default: 1, exclusiveMinimum: true, maximum: 1000000, type: number, minimum: 0}
    .spec.groupBy: {maxItems: 8, type: array}
    .spec.groupBy[]: {maxLength: 128, pattern: '^[a-zA-Z_][a-zA-Z0-9_]*$', type: string}
    .spec.absentAfter: {default: 10m, maxLength: 32, type: string}
    .spec.datasource: {default: default, maxLength: 253, minLength: 1, type: string}
    .spec.alerting: {type: object}
    .spec.alerting.enabled: {default: true, type: boolean}
    .spec.alerting.name: {maxLength: 253, minLength: 1, type: string}
    .spec.alerting.minEvents: {maximum: 1000000000000, minimum: 0, type: integer}
    .spec.alerting.labels: {maxProperties: 32, type: object}
    .spec.alerting.labels.*: {maxLength: 1024, type: string}
    .spec.alerting.annotations: {maxProperties: 32, type: object}
    .spec.alerting.annotations.*: {maxLength: 4096, type: string}
    .spec.alerting.page: {type: object}
    .spec.alerting.page.enabled: {type: boolean}
    .spec.alerting.page.labels: {maxProperties: 32, type: object}
    .spec.alerting.page.labels.*: {maxLength: 1024, type: string}
    .spec.alerting.page.annotations: {maxProperties: 32, type: object}
    .spec.alerting.page.annotations.*: {maxLength: 4096, type: string}
    .spec.alerting.ticket: {type: object}
    .spec.alerting.ticket.enabled: {type: boolean}
    .spec.alerting.ticket.labels: {maxProperties: 32, type: object}
    .spec.alerting.ticket.labels.*: {maxLength: 1024, type: string}
    .spec.alerting.ticket.annotations: {maxProperties: 32, type: object}
    .spec.alerting.ticket.annotations.*: {maxLength: 4096, type: string}
    .spec.alerting.absent: {type: object}
    .spec.alerting.absent.enabled: {type: boolean}
    .spec.alerting.absent.labels: {maxProperties: 32, type: object}
    .spec.alerting.absent.labels.*: {maxLength: 1024, type: string}
    .spec.alerting.absent.annotations: {maxProperties: 32, type: object}
    .spec.alerting.absent.annotations.*: {maxLength: 4096, type: string}
    .spec.alerting.violated: {type: object}
    .spec.alerting.violated.enabled: {type: boolean}
    .spec.alerting.violated.labels: {maxProperties: 32, type: object}
    .spec.alerting.violated.labels.*: {maxLength: 1024, type: string}
    .spec.alerting.violated.annotations: {maxProperties: 32, type: object}
    .spec.alerting.violated.annotations.*: {maxLength: 4096, type: string}
    .spec.policy: {type: object}
    .spec.policy.freeze: {required: [below, selector], type: object}
    .spec.policy.freeze.below: {maximum: 100, minimum: -1000, type: number}
    .spec.policy.freeze.selector: {required: [matchLabels], type: object}
    .spec.policy.freeze.selector.matchLabels: {maxProperties: 32, type: object}
    .spec.policy.freeze.selector.matchLabels.*: {maxLength: 63, type: string}
    .spec.deletionPolicy: {default: Delete, enum: [Delete, Retain], type: string}
    .spec.suspend: {default: false, type: boolean}
    .status: {type: object, default: {observedGeneration: -1}}
    .status.phase: {enum: [Pending, Evaluating, Compliant, Violated, Error, Deleting], type: string}
    .status.observedGeneration: {type: integer, default: -1}
    .status.currentSLI: {type: number}
    .status.target: {type: number}
    .status.compliant: {type: boolean}
    .status.errorBudget: {required: [remaining], type: object}
    .status.errorBudget.remaining: {type: number}
    .status.errorBudget.exhaustsAt: {format: date-time, type: string}
    .status.events: {required: [bad, total], type: object}
    .status.events.bad: {type: number}
    .status.events.total: {type: number}
    .status.burnRate: {type: number}
    .status.window: {required: [start, end], type: object}
    .status.window.start: {format: date-time, type: string}
    .status.window.end: {format: date-time, type: string}
    .status.window.coverage: {type: number}
    .status.excluded: {required: [duration, events, windows], type: object}
    .status.excluded.duration: {type: string}
    .status.excluded.events: {required: [bad, total], type: object}
    .status.excluded.events.bad: {type: number}
    .status.excluded.events.total: {type: number}
    .status.excluded.windows: {type: array}
    .status.excluded.windows[]: {type: string}
    .status.backfillProgress: {type: number}
    .status.lastEvaluationTime: {format: date-time, type: string}
    .status.validUntil: {format: date-time, type: string}
    .status.violations: {type: array}
    .status.violations[]: {required: [start], type: object}
    .status.violations[].start: {format: date-time, type: string}
    .status.violations[].end: {format: date-time, type: string}
    .status.violations[].lowestSLI: {type: number}
    .status.groupCount: {type: integer}
    .status.violatedGroups: {type: integer}
    .status.groups: {type: array}
    .status.groups[]: {required: [labels, errorBudget], type: object}
    .status.groups[].labels: {type: object}
    .status.groups[].labels.*: {type: string}
    .status.groups[].currentSLI: {type: number}
    .status.groups[].compliant: {type: boolean}
    .status.groups[].errorBudget: {required: [remaining], type: object}
    .status.groups[].errorBudget.remaining: {type: number}
    .status.groups[].errorBudget.exhaustsAt: {format: date-time, type: string}
    .status.policy: {required: [frozen], type: object}
    .status.policy.frozen: {type: boolean}
    .status.ledgerKeys: {type: array}
    .status.ledgerKeys[]: {type: string}
    .status.lastHandledReconcile: {type: string}
    .status.lastHandledRecount: {type: string}
    .status.conditions: {type: array, x-kubernetes-list-type: map}
    .status.conditions[]: {required: [type, status, reason, lastTransitionTime], type: object}
    .status.conditions[].type: {type: string}
    .status.conditions[].status: {enum: ['True', 'False', Unknown], type: string}
    .status.conditions[].reason: {type: string}
    .status.conditions[].message: {type: string}
    .status.conditions[].lastTransitionTime: {format: date-time, type: string}
    .status.conditions[].observedGeneration: {type: integer}
MaintenanceWindow:
  resource:
    group: slo-operator.dev
    scope: Namespaced
    names: {kind: MaintenanceWindow, listKind: MaintenanceWindowList, plural: maintenancewindows, singular: maintenancewindow}
    served: true
    subresources: {}
  columns:
  - {name: Start, type: string, jsonPath: .spec.start}
  - {name: End, type: string, jsonPath: .spec.end}
  - {name: Schedule, type: string, jsonPath: .spec.schedule}
  - {name: Duration, type: string, jsonPath: .spec.duration}
  - {name: Reason, type: string, jsonPath: .spec.reason}
  - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
  fields:
    .: {type: object, required: [spec]}
    .apiVersion: {type: string}
    .kind: {type: string}
    .metadata: {type: object}
    .spec: {required: [selector, start], type: object}
    .spec.selector: {type: object}
    .spec.selector.matchLabels: {maxProperties: 32, type: object}
    .spec.selector.matchLabels.*: {maxLength: 63, type: string}
    .spec.selector.matchExpressions: {maxItems: 32, type: array}
    .spec.selector.matchExpressions[]: {required: [key, operator], type: object}
    .spec.selector.matchExpressions[].key: {maxLength: 317, minLength: 1, type: string}
    .spec.selector.matchExpressions[].operator: {enum: [In, NotIn, Exists, DoesNotExist], type: string}
    .spec.selector.matchExpressions[].values: {maxItems: 64, type: array}
    .spec.selector.matchExpressions[].values[]: {maxLength: 63, type: string}
    .spec.reason: {maxLength: 1024, type: string}
    .spec.start: {format: date-time, maxLength: 40, pattern: '^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$', type: string}
    .spec.end: {format: date-time, maxLength: 40, pattern: '^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$', type: string}
    .spec.schedule: {maxLength: 128, minLength: 1, type: string}
    .spec.duration: {maxLength: 32, type: string}
    .spec.timeZone: {default: UTC, maxLength: 64, minLength: 1, type: string}
ErrorBudgetLedger:
  resource:
    group: slo-operator.dev
    scope: Namespaced
    names: {kind: ErrorBudgetLedger, listKind: ErrorBudgetLedgerList, plural: errorbudgetledgers, singular: errorbudgetledger}
    served: true
    subresources: {}
  columns:
  - {name: SLO, type: string, jsonPath: .spec.slo}
  - {name: Start, type: string, jsonPath: .spec.start}
  - {name: End, type: string, jsonPath: .spec.end}
  - {name: Written, type: date, jsonPath: .spec.written}
  - {name: Key, type: string, jsonPath: .spec.key, priority: 1}
  - {name: Format, type: integer, jsonPath: .spec.format, priority: 1}
  - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
  fields:
    .: {type: object, required: [spec]}
    .apiVersion: {type: string}
    .kind: {type: string}
    .metadata: {type: object}
    .spec: {required: [format], type: object, x-kubernetes-preserve-unknown-fields: true}
    .spec.format: {type: integer}
    .spec.slo: {maxLength: 253, type: string}
    .spec.key: {maxLength: 63, type: string}
    .spec.start: {maxLength: 40, type: string}
    .spec.end: {maxLength: 40, type: string}
    .spec.written: {maxLength: 40, type: string}
    .spec.payload: {maxLength: 240000, type: string}
