slo_operator.api.alerting:
  AlertSpec: [enabled, labels, annotations]
  AlertingSpec: [enabled, name, minEvents, labels, annotations, page, ticket, absent, violated]
slo_operator.api.cel:
  rule: [expression, message, field_path]
  validations: [rules]
  exactly_one_of: [fields]
slo_operator.api.crd_files:
  read_crds: []
slo_operator.api.durations:
  parse_duration: [text]
  format_duration: [seconds]
slo_operator.api.fields:
  duration_between: [shortest, longest, words]
slo_operator.api.indicator:
  RatioSpec: [total, errors, good]
  ExpressionSpec: [total, errors, good]
  LatencySpec: [histogram, threshold, native]
  BoolGaugeSpec: [metric]
  TimeSlicesSpec: [query, slice]
  MemberSpec: [name, weight]
  CompositeSpec: [objectives]
  IndicatorSpec: [ratio, latency, boolGauge, expression, timeSlices, composite]
slo_operator.api.ledger:
  LedgerSpec: [format, slo, key, start, end, written, payload]
  ErrorBudgetLedger: [apiVersion, kind, metadata, spec]
slo_operator.api.maintenance:
  LabelRequirement: [key, operator, values]
  LabelSelector: [matchLabels, matchExpressions]
  MaintenanceSpec: [selector, reason, start, end, schedule, duration, timeZone]
  MaintenanceWindow: [apiVersion, kind, metadata, spec]
slo_operator.api.names:
  Kind: [name, plural, api_version]
  shorten: [text, limit]
  child_name: [slo_name, suffix]
  child_labels: [slo_name]
slo_operator.api.objective:
  WorkloadSelector: [matchLabels]
  FreezeSpec: [below, selector]
  PolicySpec: [freeze]
  ObjectiveSpec: [description, service, target, window, timeZone, evaluationInterval, metricQuery, indicator, groupBy, absentAfter, datasource, alerting, policy, deletionPolicy, suspend]
  ServiceLevelObjective: [apiVersion, kind, metadata, spec, status]
slo_operator.api.series:
  SLOSeries: [value, names, module, qualname, type, start, boundary]
slo_operator.api.status:
  Phase: [value, names, module, qualname, type, start, boundary]
  ConditionType: [value, names, module, qualname, type, start, boundary]
  Reason: [value, names, module, qualname, type, start, boundary]
  Condition: [type, status, reason, message, lastTransitionTime, observedGeneration]
  ErrorBudget: [remaining, exhaustsAt]
  Events: [bad, total]
  WindowStatus: [start, end, coverage]
  Exclusions: [duration, events, windows]
  Violation: [start, end, lowestSLI]
  GroupStatus: [labels, currentSLI, compliant, errorBudget]
  PolicyStatus: [frozen]
  Status: [phase, observedGeneration, currentSLI, target, compliant, errorBudget, events, burnRate, window, excluded, backfillProgress, lastEvaluationTime, validUntil, violations, groupCount, violatedGroups, groups, policy, ledgerKeys, lastHandledReconcile, lastHandledRecount, conditions]
slo_operator.api.wire:
  Model: []
  SpecModel: []
  Metadata: [name, namespace, labels, annotations]
  format_time: [seconds]
  parse_time: [text]
slo_operator.cli:
  LazyGroup: [name, commands, invoke_without_command, no_args_is_help, subcommand_metavar, chain, result_callback, kwargs]
  main: [args, kwargs]
slo_operator.core.alerting_checks:
  alerting_mistakes: [alerting]
slo_operator.core.alerts.burn_windows:
  Urgency: [value, names, module, qualname, type, start, boundary]
  BurnWindow: [urgency, rate, long, short]
  shortest_range: [scrape_interval]
  burn_windows: [window_seconds, target, scrape_interval]
slo_operator.core.alerts.conditions:
  burn_alert: [plan, urgency]
  absent_alert: [plan, measure]
  violation_recording: [plan]
  violated_alert: [plan]
  start_recording: [plan]
slo_operator.core.alerts.event_measure:
  EventMeasure: [plan, indicator]
slo_operator.core.alerts.groups:
  measure_of: [plan]
  rule_groups: [objective, settings, quiet]
slo_operator.core.alerts.measure:
  Measure: [plan]
  QueryMeasure: [plan, indicator]
  CompositeMeasure: [plan, indicator]
slo_operator.core.alerts.notices:
  Notice: [section, name, severity, summary, description, urgency]
slo_operator.core.alerts.objects:
  is_tracking_label: [name]
  child_labels_of: [metadata, extra]
  prometheus_rule: [metadata, groups, extra_labels]
slo_operator.core.alerts.plan:
  Recorded: [value, names, module, qualname, type, start, boundary]
  Plan: [objective, settings, quiet]
slo_operator.core.alerts.quiet:
  Retroactive: [start, end]
  quiet_spans: [maintenance, now]
  quiet_spans_of_a_file: [maintenance, now]
  unless_during: [query, spans, and_after]
slo_operator.core.alerts.rules:
  RuleSettings: [scrape_interval, grafana_url]
  Recording: [name, query, labels]
  Alert: [name, query, labels, annotations, pending_seconds]
  RuleGroup: [name, identity, recordings, alerts, interval]
  loaded_revision: [api_group]
slo_operator.core.budget:
  Tally: [bad, total]
  error_ratio_of_sli: [sli]
  Target: [ratio]
  Budget: [target, error_ratio, elapsed]
  percent_rounded_down: [ratio, places]
slo_operator.core.composite:
  member_names: [objective]
  find_cycle: [objective, find]
  check_members: [objective, find]
  combine: [objective, composite, outcome_of, now]
slo_operator.core.counting.series:
  Series: [labels, points]
slo_operator.core.figures:
  group_name: [labels]
  GroupFigures: [labels, budget, burn_rate]
  Groups: [worst_first, count, violated, fault]
  Excluded: [seconds, tally, windows]
  Figures: [budget, window, tally, coverage, recent_error_ratio, exhausts_at, groups, excluded]
  Outcome: [reason, message, at, figures, progress, is_blind, is_unparsable]
  judge: [figures, at, blind_for]
slo_operator.core.forecast:
  exhaustion_in_period: [budget, tally, recent, left]
  exhaustion_while_rolling: [budget, tally, recent, layout, ledger]
slo_operator.core.gate:
  Verdict: [value, names, module, qualname, type, start, boundary]
  Minimums: [budget, coverage]
  Ruling: [verdict, reason, budget, coverage]
  rule: [status, generation, minimums, now, is_deleting]
  overall: [rulings]
slo_operator.core.go_template.parser:
  check_template: [template]
slo_operator.core.go_template.tokens:
  TemplateError: []
  Token: [kind, text]
  literal: [text]
  actions: [template]
slo_operator.core.indicators:
  compile_indicator: [spec, fields]
slo_operator.core.indicators.base:
  RangeCounts: [total, part, reach]
  EventIndicator: [identity, part_is_good]
  CounterIndicator: [identity, part_is_good, counters]
slo_operator.core.indicators.bool_gauge:
  BoolGauge: [identity, part_is_good, metric]
  compile_bool_gauge: [spec, fields]
slo_operator.core.indicators.composite:
  Composite: [weights]
  compile_composite: [spec, fields]
slo_operator.core.indicators.expression:
  Expression: [identity, part_is_good, total, part, witnesses]
  compile_expression: [spec, fields]
slo_operator.core.indicators.fields:
  Dialect: [opaque, matchers]
  Fields: [path, dialect, mistakes]
slo_operator.core.indicators.latency:
  Latency: [identity, part_is_good, counters, histogram, threshold, native]
  compile_latency: [spec, fields]
slo_operator.core.indicators.metric_query:
  MetricQuery: [query]
  compile_metric_query: [text, fields]
slo_operator.core.indicators.ratio:
  compile_ratio: [spec, fields]
slo_operator.core.indicators.time_slices:
  TimeSlices: [identity, part_is_good, query, slice]
  compile_time_slices: [spec, fields]
slo_operator.core.ledger.account:
  Account: [tally, groups, seconds, covered, excluded, excluded_seconds, unwatched]
  add_up: [layout, ledger, find, grouped]
  pieces: [layout, ledger, find, grouped]
slo_operator.core.ledger.bucket:
  Bucket: [tally, covered, whole, groups]
  combined: [buckets]
slo_operator.core.ledger.column:
  Summary: [hours, sum, least, most]
  Column: []
slo_operator.core.ledger.layout:
  Frontier: [hours, slices]
  Layout: [window, excluded, hours, cut_hours, recent]
  lay_out: [window, excluded, frontier]
slo_operator.core.ledger.ledger:
  Ledger: []
slo_operator.core.ledger.pages:
  DamagedPage: []
  longest_pages: [hours]
  encode_pages: [ledger, span]
  decode_page: [payload]
slo_operator.core.ledger.records:
  PastViolation: [start, end, lowest_sli]
  ClosedPeriod: [span, unit, time_zone, target, exclusions, closed_at]
slo_operator.core.maintenance:
  Exclusion: [span, name, reason]
  Schedule: [cron, seconds, zone]
  Maintenance: [namespace, name, reason, selector, bounds, schedule]
  exclusions: [maintenance, during]
  compile_maintenance: [window]
slo_operator.core.mistakes:
  mistakes_in: [error, model, prefix]
  nearest: [name, known, cutoff]
  show: [value]
  meant_field: [model, path]
slo_operator.core.objective:
  Objective: [metadata, spec, target, window, zone, indicator, group_by, interval, absent_after, ledger_key]
  compile_objective: [slo, dialect]
  ledger_key: [indicator, group_by, datasource]
slo_operator.core.phases:
  Trigger: [value, names, module, qualname, type, start, boundary]
  walk: [phase, triggers]
slo_operator.core.problems:
  Mistake: [path, message]
  Problem: []
  InvalidSpec: [mistakes]
  UnknownDatasource: []
  BackendUnavailable: []
  BackendUnauthorized: []
  QueryFailed: []
  QueryTooLarge: []
  QueryUnparsable: []
  SeriesClash: []
  QueryTimedOut: []
  SLIOutOfRange: []
  AmbiguousResult: []
slo_operator.core.promql.errors:
  PromQLError: []
  excerpt: [text, limit]
slo_operator.core.promql.fallbacks:
  series_behind_fallback: [node]
slo_operator.core.promql.literals:
  quote: [text]
  unquote: [literal]
  escape_regex: [text]
  spell_label: [name]
slo_operator.core.promql.parser:
  parse: [tokens]
slo_operator.core.promql.regexes:
  stand_in: [pattern]
slo_operator.core.promql.selector:
  Selector: [name, matchers]
  parse_matchers: [text]
slo_operator.core.promql.template:
  Template: [root]
slo_operator.core.promql.tokens:
  Token: [kind, text]
  tokenize: [text]
  split: [text]
  significant: [tokens]
  check_shape: [tokens]
slo_operator.core.promql.tree:
  Matcher: [name, op, value]
  Series: [name, matchers, range, timing]
  Number: [text]
  String: [value]
  Call: [function, operands, returns_scalar]
  Aggregation: [operator, operands, grouping, labels]
  Binary: [operator, operands, modifiers]
  Negation: [operands]
  Parentheses: [operands]
  Subquery: [operands, range, step, timing]
  label_list: [labels]
  walk: [node]
  reads_series: [node]
  rewrite: [node, change]
  unwrapped: [node]
  is_scalar: [node]
slo_operator.core.report.composing:
  compose: [objective, composite, span, members]
slo_operator.core.report.counting:
  count: [ledger, terms, now]
slo_operator.core.report.periods:
  Period: [unit, first_day]
slo_operator.core.report.statement:
  Attainment: [value, names, module, qualname, type, start, boundary]
  Spending: [span, share, tally]
  Counts: [figures, through, spending, gaps, seams]
  Statement: [subject, terms, counts, violations, notes]
slo_operator.core.report.stating:
  Statements: [subjects, terms_of, now]
slo_operator.core.report.subject:
  UnreadablePage: [ledger_key, span, why]
  Holdings: [ledgers, unreadable]
  Subject: [namespace, name, objective, holdings, maintenance, violations]
slo_operator.core.report.terms:
  Terms: [span, zone, target, ledger_key, exclusions, is_closed, is_calendar, is_of_one_indicator]
  terms_of_period: [subject, period, now]
  terms_of_window: [subject, objective, now]
slo_operator.core.spans:
  Span: [start, end]
  merge: [spans]
  round_down: [time, grain]
  round_up: [time, grain]
  round_out: [span, grain]
  round_nearest: [time, grain]
slo_operator.core.spellings:
  respell_number: [text]
  respell_duration: [text]
  respell_time: [text]
slo_operator.core.status.conditions:
  Finding: [type, status, reason, message]
  Situation: [triggers, ready, compliant]
  findings_of: [outcome, child_fault]
  stamped: [findings, previous, generation, now]
slo_operator.core.status.derive:
  Facts: [outcome, now, spec, generation, child_fault, findings, ledger_key, handled_reconcile, handled_recount]
  derive_status: [previous, facts]
  validity: [interval]
  is_stale: [status, now]
slo_operator.core.status.doubt:
  Doubt: [state, message]
  doubt_about: [status, generation, now, is_deleting]
slo_operator.core.status.figures:
  last_good_figures: [status]
  shown_figures: [figures, is_known]
  shown_events: [tally]
slo_operator.core.status.offline:
  with_status: [objective, outcome, now]
slo_operator.core.status.writing:
  is_worth_writing: [stored, status, turn]
slo_operator.core.tallying:
  elapsed_share: [account, seconds_left]
  recent_error_ratio: [tally]
  group_figures: [objective, tallies, recent, elapsed]
slo_operator.core.windows:
  RollingWindow: [seconds]
  CalendarWindow: [unit, zone]
  find_zone: [name]
slo_operator.evaluation.accountant:
  Accountant: [ledger]
slo_operator.evaluation.backend:
  Backend: [args, kwargs]
slo_operator.evaluation.backfill:
  Patience: [seconds, on_progress]
  Backfill: [ledger]
slo_operator.evaluation.backtest:
  Backtest: [objective, span, outcome, burn_down, alerts, tightest_target]
  Backtester: [objectives, maintenance, backend_of, settings, start]
slo_operator.evaluation.backtest_alerts:
  PastAlert: [name, urgency, labels, start, end, peak_burn_rate]
  past_alerts: [plan, replay, tracks, since]
slo_operator.evaluation.backtest_budget:
  Spending: [span, times, bad, total]
  tightest_target: [error_ratio]
slo_operator.evaluation.backtest_tracks:
  Track: [ratios, events, bad, total]
  Replay: [backend, times]
  event_tracks: [measure, replay]
  query_tracks: [measure, replay]
  composite_tracks: [measure, members]
  added: [lines]
slo_operator.evaluation.batch:
  evaluate_all: [objectives, maintenance, backend_of, on_progress]
slo_operator.evaluation.closing:
  calendar_of: [objective]
  open_period: [objective, now]
  close_periods: [accountant, objective, meter, maintenance, patience]
slo_operator.evaluation.diagnose:
  Inspectable: [args, kwargs]
  Examination: [objective, backend, now]
slo_operator.evaluation.evaluate:
  Surroundings: [maintenance, find_objective, find_outcome]
  evaluate: [objective, backend, now, surroundings, accountant, patience]
slo_operator.evaluation.metric_query:
  evaluate_metric_query: [objective, indicator, backend, now]
slo_operator.evaluation.selector_checks:
  Diagnosis: [mistake, is_warning]
  Use: [path, selector, is_counter, may_be_empty]
  field_of: [objective]
  uses_of: [objective]
  SelectorChecks: [backend, now, seconds]
slo_operator.kube.children:
  digest: [value]
  content_of: [raw]
  ChildRef: [uid, version, labels, owners, applied, content]
slo_operator.kube.client:
  Kube: [credentials]
  connect: []
slo_operator.kube.credentials:
  Credentials: [server, namespace, ca_path, insecure, certificate_path, private_key_path, proxy, authorization, configuration]
  load_credentials: []
slo_operator.kube.errors:
  KubeError: []
  Unreachable: []
  NotFound: []
  Conflict: []
  NotLeading: []
slo_operator.kube.lease:
  Lease: [kube, key, identity, clock]
slo_operator.kube.ledger_reading:
  read_holdings: [kube, namespace, wanted]
  read_pages: [kube, pages, wanted]
  subject_of: [slo, holdings, maintenance]
  objective_of: [slo, ledger_keys]
slo_operator.kube.ledgers:
  NewerFormat: []
  PageRef: [key, uid, version, slo_label, ledger_key, span, owners, is_foreign]
  page_name: [slo, ledger_key, span]
  page_object: [slo, ledger_key, span, payload, owners, now]
  read_page: [raw]
slo_operator.kube.mirror:
  Versioned: [args, kwargs]
  Change: [key, before, after, is_ours]
  Mirror: [kind, selector, digest, on_change]
slo_operator.kube.objects:
  Key: [namespace, name]
  version_of: [raw]
  owner_reference: [slo, uid]
  owner_uids: [raw]
slo_operator.kube.releasing:
  release: [kube, slo]
slo_operator.kube.slos:
  StoredSLO: [key, uid, version, generation, labels, annotations, finalizers, deleted_at, spec, status]
  write_status: [kube, slo, status]
  set_finalizer: [kube, slo, present]
  record_event: [kube, kind, key, uid, reason, message, now, is_warning]
slo_operator.manifests.compiled:
  Compiled: [objectives, maintenance, findings, notes]
  load_compiled: [paths, dialect]
  compile_manifests: [manifests, dialect]
slo_operator.manifests.documents:
  Document: [file, root, found_in_folder, is_ambiguous]
  Located: [value, document]
  read_documents: [paths]
  documents_in: [source]
slo_operator.manifests.events:
  Kind: [value, names, module, qualname, type, start, boundary]
  Event: [kind, line, text, anchor]
  event_streams: [text]
slo_operator.manifests.findings:
  Finding: [file, line, field, message]
  Unreadable: [line, message]
slo_operator.manifests.formats:
  Format: [value, names, module, qualname, type, start, boundary]
  foreign_format: [document]
slo_operator.manifests.importers.additivity:
  is_additive: [node]
  may_be_negative: [node]
slo_operator.manifests.importers.caveats:
  with_caveats: [measure, source, where, report]
slo_operator.manifests.importers.convert:
  Imported: [manifests, remarks]
  import_documents: [documents, options]
slo_operator.manifests.importers.counters:
  summed_counter: [node]
  counter_measure: [side, part, total, group_by]
slo_operator.manifests.importers.counts:
  Counts: [node, growth, scaling]
  as_counts: [node]
  ranges_in: [node]
  calls: [node, functions]
  with_range: [node, old, new]
  constant: [node]
  is_constant: [node]
  is_guard: [node]
slo_operator.manifests.importers.draft:
  Options: [window, keep_alert_labels, shadow]
  Measure: [kind, fields, group_by, has_gaps, forgives_idle_time]
  Alert: [enabled, labels, annotations]
  Alerts: [name, labels, annotations, page, ticket, absent]
  Identity: [name, namespace, labels, annotations]
  Draft: [origin, identity, percent, window, measure, alerts, description, service, time_zone]
  Run: [options, report]
  percent_in: [target, report]
  object_identity: [metadata, report]
  object_annotations: [annotations, report]
  fit_for_objects: [labels]
  alert_labels: [entries, report]
  alert_annotations: [entries, report]
slo_operator.manifests.importers.evidence:
  only_while_seen: [query, side, sources, span]
  is_silent_when_healthy: [side, sources]
slo_operator.manifests.importers.fields:
  Refusal: [where, reason]
  Field: [document, path]
slo_operator.manifests.importers.filters:
  is_filtered: [node]
  is_joined: [node]
slo_operator.manifests.importers.idle:
  is_outage_when_idle: [side, ratio]
  takes_absence_for_no_errors: [side, ratio]
  may_be_empty: [node]
slo_operator.manifests.importers.labels:
  result_labels: [node]
slo_operator.manifests.importers.openslo.alerts:
  alerts_of: [policies, catalog, report]
slo_operator.manifests.importers.openslo.catalog:
  Catalog: [roots]
slo_operator.manifests.importers.openslo.indicators:
  IndicatorReader: [spec, is_alpha, catalog, report]
  has_own_indicator: [objective]
slo_operator.manifests.importers.openslo.running_totals:
  as_growth: [events, flag, report]
slo_operator.manifests.importers.openslo.slices:
  over_whole_slice: [source, length]
slo_operator.manifests.importers.openslo.slos:
  convert: [root, run, catalog]
slo_operator.manifests.importers.openslo.windows:
  Window: [length, time_zone]
  window_of: [spec, is_alpha, run]
  slice_of: [field]
  seconds_in: [field]
slo_operator.manifests.importers.pyrra:
  convert: [root, run]
slo_operator.manifests.importers.queries:
  Events: [side, part, total]
  Share: [side, ratio]
  parse_query: [query, report]
  quotient: [errors, total]
  measure: [source]
  events_to_sample: [share]
  mean_of: [share, span]
  slices_of: [share, target, length]
  as_share: [source]
  grouping: [node]
  counted: [events]
  as_events: [share]
slo_operator.manifests.importers.report:
  Gravity: [value, names, module, qualname, type, start, boundary]
  Remark: [finding, gravity]
  Report: [remarks]
slo_operator.manifests.importers.sampling:
  samples: [node, span]
  verdict: [node, operator, value]
  known: [node]
  binary: [operator, operands]
slo_operator.manifests.importers.sloth:
  convert: [root, run]
slo_operator.manifests.load:
  Manifests: [objectives, maintenance, findings, notes, mended]
  load_manifests: [paths]
  load_documents: [documents]
slo_operator.manifests.metadata:
  is_name: [text]
  is_label_key: [text]
  is_label_value: [text]
  as_name: [text, limit]
  envelope_mistakes: [manifest]
slo_operator.manifests.nodes:
  Node: [value, line, text, children]
  NodeBuilder: [file]
slo_operator.manifests.scalars:
  resolve: [text]
slo_operator.manifests.sources:
  Source: [name, text, found_in_folder]
  read_sources: [paths]
  decode: [data]
slo_operator.manifests.specs:
  CheckedSpec: [spec, mistakes]
  without_nulls: [value]
  check_spec: [written, model]
slo_operator.manifests.writing:
  to_yaml: [manifest]
slo_operator.prometheus.answers:
  Throttled: [message, seconds]
  document_of: [name, status, headers, body, parse]
  not_an_answer: [name]
slo_operator.prometheus.breaker:
  Breaker: [probe, clock]
slo_operator.prometheus.client:
  Client: [name, config, keep_alive]
slo_operator.prometheus.combining:
  Answer: [series, seconds]
  RequestFailed: []
  Combiner: [send]
slo_operator.prometheus.combining_backend:
  CombiningBackend: [datasource]
slo_operator.prometheus.config:
  ConfigError: []
  BasicAuth: [username, passwordFile]
  TLS: [caFile, certFile, keyFile, insecureSkipVerify]
  RulesConfig: [runOn, labels, directory]
  DatasourceConfig: [url, pathPrefix, bearerTokenFile, basicAuth, tls, headers, headerFiles, params, queryDelay, timeout, matchers, metricsQL, namespaces, maxConcurrency, maxQueriesPerSecond, maxResponseBytes, combineQueries, rules]
  Config: [datasources]
  load_config: [path, default_url]
slo_operator.prometheus.datasource:
  Datasource: [name, config, on_query]
  Datasources: [configs, on_query]
slo_operator.prometheus.session:
  CheckedResponse: [document]
  DatasourceSession: [name, config, keep_alive]
slo_operator.runtime.backoff:
  backoff: [first, failures]
slo_operator.runtime.queue:
  Priority: [value, names, module, qualname, type, start, boundary]
  Item: [key, priority, due, lane]
  WorkQueue: [clock, limit, lane_of]
slo_operator.runtime.workers:
  Requeue: [after, priority]
  Retry: [first, latest]
  Observer: [args, kwargs]
  Workers: [work, limit, lane_of, observer]
slo_operator.sandbox.alertmanager:
  Alertmanager: [config]
slo_operator.sandbox.control_plane:
  ControlPlane: [crds]
slo_operator.sandbox.errors:
  SandboxError: []
  MissingProgramError: [program, remedy, causes]
slo_operator.sandbox.history:
  samples: [history]
slo_operator.sandbox.loopback:
  free_port: []
  fetch: [url, body, headers, tls]
  answers: [url, headers, tls]
slo_operator.sandbox.packages:
  CondaPackage: [name, version]
  DebianPackage: [name]
slo_operator.sandbox.process:
  Process: [command, log_file, env]
slo_operator.sandbox.programs:
  Program: [remedy, packages, other_names]
  cache_folder: []
  find_program: [name]
  is_available: [name]
slo_operator.sandbox.prometheus:
  Prometheus: [targets, scrape_interval, evaluation_interval, rules_dir, alertmanager, history, retention, web_config, remote_write, native_histograms, flags]
slo_operator.sandbox.server:
  Server: []
slo_operator.sandbox.victoria_metrics:
  VictoriaMetrics: [history, flags]
slo_operator.sandbox.watching:
  watch: [cluster, path]
slo_operator.views.backtest:
  backtest_item: [backtest]
  backtest_text: [backtest, can_draw]
slo_operator.views.burn_down:
  Tick: [at, label]
  Band: [kind, left, width]
  BurnDown: [line, area, zero, levels, dates, bands, seams]
  burn_down: [counts, terms]
slo_operator.views.phrases:
  percent: [value]
  share: [ratio]
  amount: [value]
  moment: [time, zone]
  markdown_text: [text]
slo_operator.views.report_data:
  status_of: [statement]
  report_json: [period, statements, now]
  report_csv: [period, statements, now]
slo_operator.views.report_documents:
  report_html: [period, statements, now]
  report_markdown: [period, statements, now]
slo_operator.views.slo_table:
  number: [value, unit]
  group_cell: [labels]
  aligned: [header, rows]
  slo_table: [slos]
slo_operator.views.status_pages:
  Entry: [namespace, name, spec_json, status, doubt]
  Search: [text, namespace, phase, page]
  list_page: [entries, search, now]
  slo_page: [entry, statement, now]
  missing_page: [namespace, name, now]
slo_operator.views.templating:
  render: [template, context]
