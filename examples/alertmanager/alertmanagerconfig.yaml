# One team's routing, for the Prometheus Operator. Put it in the namespace of the team's SLOs: it is limited to alerts
# whose `namespace` label is its own. The Alertmanager's alertmanagerConfigSelector must match its labels.
apiVersion: monitoring.coreos.com/v1alpha1
kind: AlertmanagerConfig
metadata:
  name: payments-slos
  namespace: shop
  labels: {release: kube-prometheus-stack}
spec:
  route:
    matchers:
      - {name: team, matchType: "=", value: payments}
    receiver: tickets
    # One fault burns several SLOs, at about the same time. The team gets one notification for all of them.
    groupBy: [team, alertname]
    groupWait: 30s
    repeatInterval: 12h
    routes:
      - matchers:
          - {name: severity, matchType: "=", value: critical}
        receiver: pager
        groupBy: [team]
        repeatInterval: 1h
  inhibitRules:
    - sourceMatch:
        - {name: urgency, matchType: "=", value: page}
        - {name: slo, matchType: "=~", value: ".+"}
      targetMatch:
        - {name: urgency, matchType: "=", value: ticket}
      equal: [slo_namespace, slo]
    - sourceMatch:
        - {name: urgency, matchType: "=", value: page}
        - {name: slo, matchType: "=~", value: ".+"}
      targetMatch:
        - {name: alertname, matchType: "=", value: SLOViolated}
      equal: [slo_namespace, slo]
  receivers:
    - name: pager
      webhookConfigs: [{url: "https://hooks.example.com/payments-pager", sendResolved: true}]
      slackConfigs:
        - apiURL: {name: slack, key: url}
          channel: "#payments"
          title: '{{ .Alerts.Firing | len }} firing{{ with .CommonAnnotations.cause }}: {{ . }}{{ end }}'
          text: |-
            {{- $own := false }}{{ range .Alerts.Firing }}{{ if not .Annotations.upstream }}{{ $own = true }}{{ end }}{{ end }}
            {{- if and .Alerts.Firing (not $own) }}You are downstream: the fault seems to be in {{ (index .Alerts.Firing 0).Annotations.upstream }}.
            {{ end }}
            {{- range .Alerts.Firing }}{{ .Annotations.summary }}. {{ .Annotations.description }} {{ .Annotations.status_url }}
            {{ end }}
    - name: tickets
      webhookConfigs: [{url: "https://hooks.example.com/payments-tickets", sendResolved: true}]
