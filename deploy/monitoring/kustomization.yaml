# Generated from charts/slo-operator by `make generate`. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- monitoring.yaml
