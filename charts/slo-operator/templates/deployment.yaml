{{- define "slo-operator.args" -}}
- run
- --leader-elect
- --lease-name={{ include "slo-operator.globalName" . }}
- --listen=:8080
{{- if and .Values.prometheusUrl (not (dig "default" "url" "" .Values.datasources)) }}
- {{ printf "--prometheus-url=%s" .Values.prometheusUrl | quote }}
{{- else if not .Values.datasources }}
{{- fail "Set prometheusUrl or datasources." }}
{{- end }}
{{- if .Values.datasources }}
- --config=/etc/slo-operator/config/config.yaml
{{- end }}
{{- range .Values.namespaces }}
- --namespace={{ . }}
{{- end }}
{{- with .Values.selector }}
- {{ printf "--selector=%s" . | quote }}
{{- end }}
{{- with .Values.clusterName }}
- {{ printf "--cluster-name=%s" . | quote }}
{{- end }}
{{- with (.Values.archive).url }}
{{- if not $.Values.clusterName }}
{{- fail "archive.url needs clusterName, which tells this cluster's ledgers from another's. Set it, as in clusterName=prod-eu." }}
{{- end }}
- {{ printf "--archive=%s" . | quote }}
{{- end }}
- --rules={{ .Values.rules.mode }}
{{- if .Values.rules.directory }}
- {{ printf "--rules-dir=%s" .Values.rules.directory | quote }}
{{- else if eq .Values.rules.mode "directory" }}
{{- fail "rules.mode directory needs rules.directory." }}
{{- end }}
{{- if and (eq .Values.rules.mode "configmap") (dig "sidecarLabel" "name" "" .Values.rules) }}
- {{ printf "--rule-labels=%s=%s" .Values.rules.sidecarLabel.name .Values.rules.sidecarLabel.value | quote }}
{{- end }}
{{- range $name, $value := .Values.rules.labels }}
- {{ printf "--rule-labels=%s=%s" $name $value | quote }}
{{- end }}
- --scrape-interval={{ .Values.scrapeInterval }}
{{- with .Values.grafanaUrl }}
- {{ printf "--grafana-url=%s" . | quote }}
{{- end }}
{{- with .Values.externalUrl }}
- {{ printf "--external-url=%s" . | quote }}
{{- end }}
{{- if .Values.ui.enabled }}
- --ui
{{- end }}
{{- if dig "enabled" false (.Values.api | default dict) }}
- --api
{{- end }}
{{- with .Values.auth }}
{{- if ne .mode "kubernetes" }}
- --auth={{ .mode }}
{{- end }}
{{- range .trustedProxies }}
- {{ printf "--trusted-proxies=%s" . | quote }}
{{- end }}
{{- end }}
{{- with .Values.exportLabels }}
- --export-labels={{ join "," . }}
{{- end }}
{{- if (.Values.templates).enabled }}
- --templates
{{- end }}
- --workers={{ .Values.workers }}
- --log-level={{ .Values.logLevel }}
- --log-format={{ .Values.logFormat }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{- $image := .Values.image }}
{{- $archive := (.Values.archive).url | default "" }}
{{- $claim := (.Values.archive).existingClaim }}
{{- if ne (hasPrefix "file://" $archive) (not (empty $claim)) }}
{{- fail "A file:// archive.url and archive.existingClaim need each other: the claim is mounted at the URL's folder." }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "slo-operator.metadata" (dict "root" .) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "slo-operator.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "slo-operator.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- /* The operator reads its configuration once, so a change must restart it. */}}
        checksum/config: {{ toJson .Values.datasources | sha256sum | quote }}
        {{- $scrape := ternary (dict "prometheus.io/scrape" "true" "prometheus.io/port" "8080") (dict) (empty (include "slo-operator.hasServiceMonitor" .)) }}
        {{- with merge (dict) (.Values.podAnnotations | default dict) $scrape }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "slo-operator.name" . }}
      {{- /* A Service's variables would begin with SLO_OPERATOR_, as the operator's options do. */}}
      enableServiceLinks: false
      {{- /* The operator takes up to 20 seconds to save its ledgers, and then hands the Lease over. */}}
      terminationGracePeriodSeconds: 45
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: operator
          image: {{ ternary (printf "%s:%s" $image.repository ($image.tag | default .Chart.AppVersion)) (printf "%s@%s" $image.repository $image.digest) (empty $image.digest) | quote }}
          imagePullPolicy: {{ $image.pullPolicy }}
          args: {{- include "slo-operator.args" . | nindent 12 }}
          {{- with .Values.extraEnv }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.datasources }}
            - {name: config, mountPath: /etc/slo-operator/config, readOnly: true}
            {{- end }}
            {{- /* Whole folders, since a subPath would never see a rotated credential. */}}
            {{- range $index, $name := .Values.secrets }}
            - {name: secret-{{ $index }}, mountPath: /etc/slo-operator/secrets/{{ $name }}, readOnly: true}
            {{- end }}
            {{- if $claim }}
            - {name: archive, mountPath: {{ trimPrefix "file://" $archive | quote }}}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 16Mi}}
        {{- if .Values.datasources }}
        - {name: config, configMap: {name: {{ include "slo-operator.name" . }}}}
        {{- end }}
        {{- range $index, $name := .Values.secrets }}
        - {name: secret-{{ $index }}, secret: {secretName: {{ quote $name }}}}
        {{- end }}
        {{- if $claim }}
        - {name: archive, persistentVolumeClaim: {claimName: {{ quote $claim }}}}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "slo-operator.selectorLabels" . | nindent 14 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
