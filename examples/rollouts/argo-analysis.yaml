# Stops a canary while the SLO burns, or has under a tenth of its budget left. Needs the chart's api.enabled.
# The Secret slo-gate holds the token of a ServiceAccount that may list the SLO: see docs/api.md.
# Refer to it from a Rollout's step:  - analysis: {templates: [{templateName: slo-gate}], args: [...]}
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: slo-gate
spec:
  args:
    - name: namespace
    - name: slo
    - name: token
      valueFrom: {secretKeyRef: {name: slo-gate, key: token}}
  metrics:
    - name: slo-gate
      interval: 1m
      count: 10
      # Unknown meets neither condition. That is inconclusive, and pauses the rollout for a person to decide.
      successCondition: result == "Open"
      failureCondition: result == "Closed"
      provider:
        web:
          url: "http://slo-operator.slo-operator.svc:8080/api/v1/gate?namespace={{args.namespace}}&name={{args.slo}}&minBudget=10&notBurning=true"
          headers: [{key: Authorization, value: "Bearer {{args.token}}"}]
          jsonPath: "{$.verdict}"
          timeoutSeconds: 10
