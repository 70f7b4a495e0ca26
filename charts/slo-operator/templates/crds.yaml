{{- /*
Helm never upgrades what is in a chart's crds/ folder, so these are templates.
Deleting a CRD deletes every SLO and ledger, so Helm, Argo CD and Flux are each told to keep them.
*/}}
{{- if .Values.crds.install }}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" "kustomize.toolkit.fluxcd.io/prune" "disabled" }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- if not (include "slo-operator.isForeignCRD" (dict "root" $ "name" $crd.metadata.name)) }}
{{- $_ := set $crd.metadata "annotations" (merge (dict) $keep ($crd.metadata.annotations | default dict)) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
