# Generated from charts/slo-operator by `make generate`. Do not edit.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: slo-operator
  namespace: slo-operator
  labels:
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/version: 0.1.0
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: slo-operator
      app.kubernetes.io/instance: slo-operator
  endpoints:
  - port: http
    interval: 30s
    honorLabels: true
