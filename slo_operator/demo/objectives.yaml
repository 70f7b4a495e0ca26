# The one that the demo breaks. Its window is short, so that it recovers while you watch.
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata: {name: checkout-availability, namespace: default}
spec:
  description: Checkout answers without a server error.
  service: checkout
  target: 99
  window: 1m
  evaluationInterval: 2s
  indicator:
    ratio:
      errors: http_requests_total{job="checkout",code=~"5.."}
      total: http_requests_total{job="checkout"}
  alerting:
    labels: {team: payments}
---
# The others have an invented history, with a sample every two minutes.
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata: {name: catalog-availability, namespace: default}
spec:
  description: Each route of the catalog answers without a server error.
  service: catalog
  target: 99.9
  window: 30d
  evaluationInterval: 10s
  scrapeInterval: 2m
  groupBy: [route]
  indicator:
    ratio:
      errors: http_requests_total{job="catalog",code=~"5.."}
      total: http_requests_total{job="catalog"}
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata: {name: catalog-latency, namespace: default}
spec:
  description: The catalog answers within 300 ms.
  service: catalog
  target: 99
  window: month
  evaluationInterval: 10s
  scrapeInterval: 2m
  indicator:
    latency:
      histogram: http_request_duration_seconds{job="catalog"}
      threshold: 300ms
---
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata: {name: accounts-availability, namespace: default}
spec:
  description: Customers can log in.
  service: accounts
  target: 99.5
  window: 30d
  evaluationInterval: 10s
  scrapeInterval: 2m
  indicator:
    ratio:
      good: http_requests_total{job="accounts",code!~"5.."}
      total: http_requests_total{job="accounts"}
---
# An agreement with each of five customers. acme's is missed, though the total is met.
apiVersion: slo-operator.dev/v1
kind: ServiceLevelObjective
metadata: {name: api-sla, namespace: default}
spec:
  description: The API answers without a server error.
  service: api
  target: 99.9
  window: 30d
  evaluationInterval: 10s
  scrapeInterval: 2m
  groupBy: [customer]
  groups:
    judge: Each
    targets: [{match: {customer: hooli}, target: 99.95}]
  credits: [{below: 99.9, percent: 10}, {below: 99, percent: 25}]
  indicator:
    ratio:
      errors: http_requests_total{job="api",code=~"5.."}
      total: http_requests_total{job="api"}
