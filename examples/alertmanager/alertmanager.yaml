# Routes SLO alerts by severity, and by the `team` label of spec.alerting.labels or --export-labels.
# Replace the webhooks and Slack's address with your own receivers.
route:
  receiver: platform-tickets
  # One fault burns several SLOs, at about the same time. Each team gets one notification for all of its own.
  group_by: [team, alertname]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    # A backend outage or a wrong rule selector hits every SLO at once: send one notification.
    - matchers: ['alertname =~ "SLOEvaluationStale|SLOAlertsNotLoaded"']
      group_by: [alertname]
    - matchers: ['team = "payments"']
      receiver: payments-tickets
      routes:
        - matchers: ['severity = "critical"']
          receiver: payments-pager
          group_by: [team]
          repeat_interval: 1h
    # SLOs without a known team, and SLOOperatorDown.
    - matchers: ['severity = "critical"']
      receiver: platform-pager
      group_by: [team]
      repeat_interval: 1h

inhibit_rules:
  # A page stands for its SLO's ticket and violation too.
  # Add your groupBy labels to `equal`, or one group's page silences the tickets of all.
  - source_matchers: ['urgency = "page"', 'slo != ""']
    target_matchers: ['urgency = "ticket"']
    equal: [slo_namespace, slo]
  - source_matchers: ['urgency = "page"', 'slo != ""']
    target_matchers: ['alertname = "SLOViolated"']
    equal: [slo_namespace, slo]

receivers:
  - name: payments-pager
    webhook_configs: [{url: "https://hooks.example.com/payments-pager"}]
    slack_configs:
      - &message
        api_url: https://hooks.example.com/slack
        channel: '#{{ or .GroupLabels.team "platform" }}'
        title: '{{ .Alerts.Firing | len }} firing{{ with .CommonAnnotations.cause }}: {{ . }}{{ end }}'
        # The description has the cause, the change and the budget.
        text: |-
          {{- $own := false }}{{ range .Alerts.Firing }}{{ if not .Annotations.upstream }}{{ $own = true }}{{ end }}{{ end }}
          {{- if and .Alerts.Firing (not $own) }}You are downstream: the fault seems to be in {{ (index .Alerts.Firing 0).Annotations.upstream }}.
          {{ end }}
          {{- range .Alerts.Firing }}{{ .Annotations.summary }}. {{ .Annotations.description }} {{ .Annotations.status_url }}
          {{ end }}
  - name: payments-tickets
    webhook_configs: [{url: "https://hooks.example.com/payments-tickets"}]
  - name: platform-pager
    webhook_configs: [{url: "https://hooks.example.com/platform-pager"}]
    slack_configs: [*message]
  - name: platform-tickets
    webhook_configs: [{url: "https://hooks.example.com/platform-tickets"}]
