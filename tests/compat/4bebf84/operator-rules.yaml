alert SLOOperatorDown:
- {severity: critical}
alert SLOEvaluationStale:
- {namespace: '{{ $labels.slo_namespace }}', severity: warning}
alert SLONotReady:
- {namespace: '{{ $labels.slo_namespace }}', severity: warning}
alert SLOAlertsNotLoaded:
- {namespace: '{{ $labels.slo_namespace }}', severity: warning}
alert SLOStuckDeleting:
- {namespace: '{{ $labels.slo_namespace }}', severity: warning}
