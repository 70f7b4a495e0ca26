# The Pyrra objects whose selectors this release's `import` spelled in its own way, and their ledgers.
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{code=~"5.."}'}, total: {metric: 'h_total{code=~"[[:digit:]]+"}'}}}, target: '99', window: 4w}}
  ledgers: {api: ec9b78a079fe}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {errors: 'h_total{code=~"5.."}', total: 'h_total{code=~"[[:digit:]]+"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{code="500"}'}, total: {metric: 'h_total{code=~"\\pN+"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 7a3cd83e33ee}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {errors: 'h_total{code="500"}', total: 'h_total{code=~"\\pN+"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{code="error"}'}, total: {metric: 'h_total{code=~"ok|(?i)ERROR"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 15389223d25b}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {errors: 'h_total{code="error"}', total: 'h_total{code=~"ok|(?i)ERROR"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="0.50"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: d3097904f95a}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",code="200",le="0.50"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="1e+06"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 18810bc0a45d}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",code="200",le="1e+06"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="1000000"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: d04cd48c2364}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",code="200",le=~"1000000(\\.0)?"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="1e-05"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: bc5e9b51131c}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",code="200",le="1e-05"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="0.00001"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: e2756de47739}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",code="200",le="0.00001"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"1.0|1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 4756cade01c0}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",le=~"1.0|1"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"1.0|1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: c7d58b2f8184}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",code="200",le=~"1.0|1"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"0\\.5"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 518f3570e743}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",le=~"0\\.5"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"0.5|0.50"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 43506e5dd6a0}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",le=~"0.5|0.50"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"0.5|0.50"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: e35ca854d986}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",code="200",le=~"0.5|0.50"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"1|2"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 5893fdf5299a}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",le=~"1|2"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"1|2"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 65a9667616b0}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",code="200",le=~"1|2"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le!="1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 5888247b665f}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",le!="1"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le!="1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 9e0768f48c22}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",code="200",le!="1"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="01"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 291d00db0930}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",code="200",le=~"1(\\.0)?"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="1.00"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 291d00db0930}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{job="a",code="200",le=~"1(\\.0)?"}', total: 'd_count{job="a"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{le="1"}'}, total: {metric: 'd_bucket{le=~"\\+Inf"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 9188ba2ad421}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {good: 'd_bucket{le=~"1(\\.0)?"}', total: 'd_bucket{le=~"\\+Inf"}'}}}}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 's{quantile="1"}'}, total: {metric: t}}}, target: '99', window: 4w}}
  ledgers: {api: 42fb3683b961}
  imported: {apiVersion: slo-operator.dev/v1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: 99, window: 4w, indicator: {ratio: {errors: 's{quantile="1"}', total: t}}}}
