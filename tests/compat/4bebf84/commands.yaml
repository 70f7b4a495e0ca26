slo-operator:
  --version: {offers: {spellings: [--version], values: 0, default: false}, limits: {}, required: false}
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
run:
  --prometheus-url: {offers: {spellings: [--prometheus-url], values: 1, variables: [SLO_OPERATOR_PROMETHEUS_URL], default: null}, limits: {}, required: false}
  --config: {offers: {spellings: [--config], values: 1, variables: [SLO_OPERATOR_CONFIG], default: null}, limits: {}, required: false}
  --namespace: {offers: {spellings: [--namespace], values: 1, repeatable: true, variables: [SLO_OPERATOR_NAMESPACE], default: null}, limits: {}, required: false}
  --selector: {offers: {spellings: [--selector], values: 1, variables: [SLO_OPERATOR_SELECTOR], default: ''}, limits: {}, required: false}
  --listen: {offers: {spellings: [--listen], values: 1, variables: [SLO_OPERATOR_LISTEN], default: '127.0.0.1:8080'}, limits: {}, required: false}
  --rules: {offers: {spellings: [--rules], values: 1, choices: [auto, prometheusrule, configmap, directory, none], variables: [SLO_OPERATOR_RULES], default: auto}, limits: {}, required: false}
  --rules-dir: {offers: {spellings: [--rules-dir], values: 1, variables: [SLO_OPERATOR_RULES_DIR], default: null}, limits: {}, required: false}
  --rule-labels: {offers: {spellings: [--rule-labels], values: 1, repeatable: true, variables: [SLO_OPERATOR_RULE_LABELS], default: null}, limits: {}, required: false}
  --scrape-interval: {offers: {spellings: [--scrape-interval], values: 1, variables: [SLO_OPERATOR_SCRAPE_INTERVAL], default: 30s}, limits: {}, required: false}
  --grafana-url: {offers: {spellings: [--grafana-url], values: 1, variables: [SLO_OPERATOR_GRAFANA_URL], default: null}, limits: {}, required: false}
  --ui: {offers: {spellings: [--ui], values: 0, variables: [SLO_OPERATOR_UI], default: false}, limits: {}, required: false}
  --workers: {offers: {spellings: [--workers], values: 1, variables: [SLO_OPERATOR_WORKERS], default: 16}, limits: {min: 1, max: 256}, required: false}
  --leader-elect: {offers: {spellings: [--leader-elect], values: 0, variables: [SLO_OPERATOR_LEADER_ELECT], default: false}, limits: {}, required: false}
  --lease-name: {offers: {spellings: [--lease-name], values: 1, variables: [SLO_OPERATOR_LEASE_NAME], default: null}, limits: {}, required: false}
  --lease-namespace: {offers: {spellings: [--lease-namespace], values: 1, variables: [SLO_OPERATOR_LEASE_NAMESPACE], default: null}, limits: {}, required: false}
  --log-level: {offers: {spellings: [--log-level], values: 1, choices: [debug, info, warning, error], ignores case: true, variables: [SLO_OPERATOR_LOG_LEVEL], default: info}, limits: {}, required: false}
  --log-format: {offers: {spellings: [--log-format], values: 1, choices: [text, json], variables: [SLO_OPERATOR_LOG_FORMAT], default: text}, limits: {}, required: false}
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
crds:
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
release-finalizers:
  -n: {offers: {spellings: [--namespace, -n], values: 1, default: null}, limits: {}, required: false}
  --namespace: {offers: {spellings: [--namespace, -n], values: 1, default: null}, limits: {}, required: false}
  -A: {offers: {spellings: [--all-namespaces, -A], values: 0, default: false}, limits: {}, required: false}
  --all-namespaces: {offers: {spellings: [--all-namespaces, -A], values: 0, default: false}, limits: {}, required: false}
  --dry-run: {offers: {spellings: [--dry-run], values: 0, default: false}, limits: {}, required: false}
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
demo:
  --duration: {offers: {spellings: [--duration], values: 1, default: null}, limits: {}, required: false}
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
evaluate:
  argument 1: {offers: {values: -1, default: null}, limits: {}, required: true}
  --prometheus-url: {offers: {spellings: [--prometheus-url], values: 1, variables: [SLO_OPERATOR_PROMETHEUS_URL], default: null}, limits: {}, required: false}
  --config: {offers: {spellings: [--config], values: 1, variables: [SLO_OPERATOR_CONFIG], default: null}, limits: {}, required: false}
  --at: {offers: {spellings: [--at], values: 1, default: null}, limits: {}, required: false}
  -o: {offers: {spellings: [--output, -o], values: 1, choices: [table, json, yaml], default: table}, limits: {}, required: false}
  --output: {offers: {spellings: [--output, -o], values: 1, choices: [table, json, yaml], default: table}, limits: {}, required: false}
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
render:
  argument 1: {offers: {values: -1, default: null}, limits: {}, required: true}
  -o: {offers: {spellings: [--output, -o], values: 1, choices: [rules, prometheusrule], default: rules}, limits: {}, required: false}
  --output: {offers: {spellings: [--output, -o], values: 1, choices: [rules, prometheusrule], default: rules}, limits: {}, required: false}
  --scrape-interval: {offers: {spellings: [--scrape-interval], values: 1, variables: [SLO_OPERATOR_SCRAPE_INTERVAL], default: 30s}, limits: {}, required: false}
  --grafana-url: {offers: {spellings: [--grafana-url], values: 1, variables: [SLO_OPERATOR_GRAFANA_URL], default: null}, limits: {}, required: false}
  --rule-labels: {offers: {spellings: [--rule-labels], values: 1, repeatable: true, variables: [SLO_OPERATOR_RULE_LABELS], default: null}, limits: {}, required: false}
  --config: {offers: {spellings: [--config], values: 1, variables: [SLO_OPERATOR_CONFIG], default: null}, limits: {}, required: false}
  --at: {offers: {spellings: [--at], values: 1, default: null}, limits: {}, required: false}
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
validate:
  argument 1: {offers: {values: -1, default: null}, limits: {}, required: true}
  --prometheus-url: {offers: {spellings: [--prometheus-url], values: 1, default: null}, limits: {}, required: false}
  --config: {offers: {spellings: [--config], values: 1, default: null}, limits: {}, required: false}
  --metricsql: {offers: {spellings: [--metricsql], values: 0, default: false}, limits: {}, required: false}
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
gate:
  argument 1: {offers: {values: -1, default: null}, limits: {}, required: false}
  -n: {offers: {spellings: [--namespace, -n], values: 1, default: null}, limits: {}, required: false}
  --namespace: {offers: {spellings: [--namespace, -n], values: 1, default: null}, limits: {}, required: false}
  -l: {offers: {spellings: [--selector, -l], values: 1, default: ''}, limits: {}, required: false}
  --selector: {offers: {spellings: [--selector, -l], values: 1, default: ''}, limits: {}, required: false}
  --min-budget: {offers: {spellings: [--min-budget], values: 1, default: 0}, limits: {max: 100}, required: false}
  --min-coverage: {offers: {spellings: [--min-coverage], values: 1, default: 0}, limits: {min: 0, max: 100}, required: false}
  -o: {offers: {spellings: [--output, -o], values: 1, choices: [table, json], default: table}, limits: {}, required: false}
  --output: {offers: {spellings: [--output, -o], values: 1, choices: [table, json], default: table}, limits: {}, required: false}
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
report:
  -n: {offers: {spellings: [--namespace, -n], values: 1, default: null}, limits: {}, required: false}
  --namespace: {offers: {spellings: [--namespace, -n], values: 1, default: null}, limits: {}, required: false}
  -A: {offers: {spellings: [--all-namespaces, -A], values: 0, default: false}, limits: {}, required: false}
  --all-namespaces: {offers: {spellings: [--all-namespaces, -A], values: 0, default: false}, limits: {}, required: false}
  -l: {offers: {spellings: [--selector, -l], values: 1, default: ''}, limits: {}, required: false}
  --selector: {offers: {spellings: [--selector, -l], values: 1, default: ''}, limits: {}, required: false}
  --period: {offers: {spellings: [--period], values: 1, default: null}, limits: {}, required: false}
  -o: {offers: {spellings: [--output, -o], values: 1, choices: [html, markdown, csv, json], default: markdown}, limits: {}, required: false}
  --output: {offers: {spellings: [--output, -o], values: 1, choices: [html, markdown, csv, json], default: markdown}, limits: {}, required: false}
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
import:
  argument 1: {offers: {values: -1, default: null}, limits: {}, required: true}
  --window: {offers: {spellings: [--window], values: 1, default: 30d}, limits: {}, required: false}
  --keep-alert-labels: {offers: {spellings: [--keep-alert-labels], values: 0, default: false}, limits: {}, required: false}
  --shadow: {offers: {spellings: [--shadow], values: 0, default: false}, limits: {}, required: false}
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
backtest:
  argument 1: {offers: {values: -1, default: null}, limits: {}, required: true}
  --prometheus-url: {offers: {spellings: [--prometheus-url], values: 1, variables: [SLO_OPERATOR_PROMETHEUS_URL], default: null}, limits: {}, required: false}
  --config: {offers: {spellings: [--config], values: 1, variables: [SLO_OPERATOR_CONFIG], default: null}, limits: {}, required: false}
  --from: {offers: {spellings: [--from], values: 1, default: null}, limits: {}, required: false}
  --to: {offers: {spellings: [--to], values: 1, default: null}, limits: {}, required: false}
  --scrape-interval: {offers: {spellings: [--scrape-interval], values: 1, variables: [SLO_OPERATOR_SCRAPE_INTERVAL], default: 30s}, limits: {}, required: false}
  -o: {offers: {spellings: [--output, -o], values: 1, choices: [table, json], default: table}, limits: {}, required: false}
  --output: {offers: {spellings: [--output, -o], values: 1, choices: [table, json], default: table}, limits: {}, required: false}
  -h: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
  --help: {offers: {spellings: [--help, -h], values: 0, default: false}, limits: {}, required: false}
