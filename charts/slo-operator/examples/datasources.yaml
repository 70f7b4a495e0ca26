# A second backend with a token, for two namespaces. First:
#   kubectl -n slo-operator create secret generic mimir --from-file=token
secrets: [mimir]
datasources:
  long-term:
    url: https://mimir.example.com/prometheus
    bearerTokenFile: /etc/slo-operator/secrets/mimir/token
    headers: {X-Scope-OrgID: shop}
    access: {namespaces: [shop, payments], confine: {label: namespace}}
    # Without this its SLOs have no alerts.
    rules: {runOn: default}
