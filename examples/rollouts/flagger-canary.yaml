# Holds a release back while little budget is left, and rolls it back if the SLO burns. Needs the chart's api.enabled.
apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  name: checkout
  namespace: shop
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
  service: {port: 8080}
  analysis:
    interval: 1m
    threshold: 3
    maxWeight: 50
    stepWeight: 10
    webhooks:
      - name: enough-budget
        type: confirm-rollout
        url: http://slo-operator.slo-operator.svc:8080/api/v1/gate/check
        metadata: {namespace: shop, name: checkout-availability, minBudget: "10"}
      # Each answer but 200 counts towards the threshold.
      - name: not-burning
        type: rollout
        url: http://slo-operator.slo-operator.svc:8080/api/v1/gate/check
        metadata: {namespace: shop, name: checkout-availability, notBurning: "true"}
