# The ledger that this release's `import` gave each definition, by the SLO's name.
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{job="a",code=~"5.."}'}, total: {metric: 'h_total{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 42b0e6fe6538}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{job="a",code=~"5.."}'}, grouping: [route, handler], total: {metric: 'h_total{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 0bf59b9230ba}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{code=~"5.."}'}, total: {metric: 'h_total{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 42b0e6fe6538}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{code=~"5.."}'}, total: {metric: 'h_total{code!~"5.."}'}}}, target: '99', window: 4w}}
  ledgers: {api: cc3da192779b}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{code=~"5.."}'}, total: {metric: 'h_total{code=~"[[:digit:]]+"}'}}}, target: '99', window: 4w}}
  ledgers: {api: cfb3775accb8}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{code="500"}'}, total: {metric: 'h_total{code=~"\\pN+"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 9f79ecafadda}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{code="error"}'}, total: {metric: 'h_total{code=~"ok|(?i)ERROR"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 28d9dfd131fc}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aabcabcf4d2d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 291d00db0930}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="1.0"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aabcabcf4d2d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="1.0"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 291d00db0930}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="0.5"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: c19dc8bce485}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="0.5"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 82ff99b2321d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="0.50"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: c19dc8bce485}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="0.50"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: b36b214be42c}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="1e+06"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: c74039540b8d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="1e+06"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 2428da89c67c}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="1000000"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: c74039540b8d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="1000000"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 2428da89c67c}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="1e-05"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 6e4722bdd179}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="1e-05"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 21ebca91f21a}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="0.00001"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 6e4722bdd179}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="0.00001"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 21ebca91f21a}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"1|1.0"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aabcabcf4d2d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"1|1.0"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 291d00db0930}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"1.0|1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aabcabcf4d2d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"1.0|1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 291d00db0930}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"1(\\.0)?"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aabcabcf4d2d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"1(\\.0)?"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 291d00db0930}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"1(.0)?"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aabcabcf4d2d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"1(.0)?"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 291d00db0930}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"0.5"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: c19dc8bce485}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"0.5"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 7abf8d22b4c6}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"0\\.5"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: c19dc8bce485}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"0\\.5"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: cb8c173cc457}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"0.5|0.50"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: c19dc8bce485}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"0.5|0.50"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: b36b214be42c}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"1|2"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: cc1345475161}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"1|2"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 495f0ef812cb}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le!="1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 43d54a159c6f}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le!="1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 0e6738bfc172}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="+Inf"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: fc7da225405c}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="+Inf"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: d5364a70092b}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="01"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aabcabcf4d2d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="01"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: e346baddbc93}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="1.00"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aabcabcf4d2d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="1.00"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aa77cf3020bc}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"1.*"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: b45b8b8d3d56}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"1.*"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 93d351a22874}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="10"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 5b800bc4427b}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le="10"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: ba66e8cad17a}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le=~"1.0"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aabcabcf4d2d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",code="200",le=~"1.0"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 291d00db0930}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{le="1"}'}, total: {metric: 'd_bucket{le="+Inf"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 381655837bcb}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{le="1"}'}, total: {metric: 'd_bucket{le=~"\\+Inf"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 381655837bcb}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {ratio: {errors: {metric: 's{quantile="1"}'}, total: {metric: t}}}, target: '99', window: 4w}}
  ledgers: {api: 5bb6747ff0b0}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {bool_gauge: {grouping: [instance], metric: 'probe_success{job="a"}'}}, target: '99', window: 4w}}
  ledgers: {api: a17f896b05c0}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latencyNative: {latency: 200ms, total: {metric: 'd_seconds{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 932995b163d1}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {indicator: {latencyNative: {latency: 1s, total: {metric: 'd{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: a781e06aadfc}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {annotations: {pyrra.dev/summary: '{{ $labels.route }} burns'}, name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{job="a",code=~"5.."}'}, total: {metric: 'h_total{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 42b0e6fe6538}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {annotations: {pyrra.dev/summary: '{{ $labels.route }} burns'}, name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{job="a",code=~"5.."}'}, grouping: [route, handler], total: {metric: 'h_total{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 0bf59b9230ba}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {annotations: {pyrra.dev/summary: '{{ $labels.route }} burns'}, name: api}, spec: {indicator: {bool_gauge: {grouping: [instance], metric: 'probe_success{job="a"}'}}, target: '99', window: 4w}}
  ledgers: {api: a17f896b05c0}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {annotations: {pyrra.dev/summary: '{{ $labels.route }} burns'}, name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aabcabcf4d2d}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {annotations: {pyrra.dev/summary: '{{ $labels.job }} burns'}, name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{job="a",code=~"5.."}'}, total: {metric: 'h_total{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 42b0e6fe6538}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {annotations: {pyrra.dev/summary: '{{ $labels.job }} burns'}, name: api}, spec: {indicator: {ratio: {errors: {metric: 'h_total{job="a",code=~"5.."}'}, grouping: [route, handler], total: {metric: 'h_total{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: 0bf59b9230ba}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {annotations: {pyrra.dev/summary: '{{ $labels.job }} burns'}, name: api}, spec: {indicator: {bool_gauge: {grouping: [instance], metric: 'probe_success{job="a"}'}}, target: '99', window: 4w}}
  ledgers: {api: a17f896b05c0}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {annotations: {pyrra.dev/summary: '{{ $labels.job }} burns'}, name: api}, spec: {indicator: {latency: {success: {metric: 'd_bucket{job="a",le="1"}'}, total: {metric: 'd_count{job="a"}'}}}, target: '99', window: 4w}}
  ledgers: {api: aabcabcf4d2d}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: 'sum(rate(hits_total{code="500"}[{{.window}}]))', total_query: 'sum(rate(hits_total[{{.window}}]))'}}}]}
  ledgers: {shop-up: 5552e316499e}
- definition: {apiVersion: sloth.slok.dev/v1, kind: PrometheusServiceLevel, metadata: {name: shop}, spec: {service: shop, slos: [{name: up, objective: 99.5, sli: {events: {errorQuery: 'sum(rate(hits_total{code="500"}[{{.window}}]))', totalQuery: 'sum(rate(hits_total[{{.window}}]))'}}}]}}
  ledgers: {shop-up: 5552e316499e}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: 'sum(rate(hits_total{code="500"}[{{.window}}])) or vector(0)', total_query: '(sum(rate(hits_total[{{.window}}])) > 0) or vector(1)'}}}]}
  ledgers: {shop-up: 5552e316499e}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: 'sum(rate(hits_total[{{.window}}])) - sum(rate(hits_total{code!="500"}[{{.window}}]))', total_query: 'sum(rate(hits_total[{{.window}}]))'}}}]}
  ledgers: {shop-up: 0f8e7015322c}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: '(sum(rate(took_seconds_count[{{.window}}])) - sum(rate(took_seconds_bucket{le="0.2"}[{{.window}}])))', total_query: 'sum(rate(took_seconds_count[{{.window}}]))'}}}]}
  ledgers: {shop-up: ce983a1191f6}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: 'sum(rate(took_seconds_bucket{le="+Inf"}[{{.window}}])) - sum(rate(took_seconds_bucket{le="0.2"}[{{.window}}]))', total_query: 'sum(rate(took_seconds_bucket{le="+Inf"}[{{.window}}]))'}}}]}
  ledgers: {shop-up: ce983a1191f6}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: 'clamp_min(sum(rate(took_seconds_count[{{.window}}])) - sum(rate(took_seconds_bucket{le="0.2"}[{{.window}}])), 0)', total_query: 'sum(rate(took_seconds_count[{{.window}}]))'}}}]}
  ledgers: {shop-up: ce983a1191f6}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: 'sum_over_time(count(ready == 0)[{{.window}}:{{.window}}])', total_query: 'sum_over_time(count(ready)[{{.window}}:{{.window}}])'}}}]}
  ledgers: {shop-up: c254c9f49ad5}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: 'sum(rate(hits_total{code="500"}[{{.window}}])) + sum(rate(dropped_total[{{.window}}]))', total_query: 'sum(rate(hits_total[{{.window}}]))'}}}]}
  ledgers: {shop-up: 9a0af43e315b}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: 'sum(rate(hits_total{code="500"}[{{.window}}])) * 300', total_query: 'sum(increase(hits_total[5m]))'}}}]}
  ledgers: {shop-up: c2c9513097ec}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: 'sum_over_time(count(ready == 0)[{{.window}}:])', total_query: 'sum_over_time(count(ready)[{{.window}}:])'}}}]}
  ledgers: {shop-up: 4fe0be3f1f4d}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: 'sum(rate(hits_total{code="500"}[{{.window}}])) and on () (disks > 1)', total_query: 'sum(rate(hits_total[{{.window}}]))'}}}]}
  ledgers: {shop-up: e8df267d400e}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: 'sum(rate(hits_total{code="500"}[{{.window}}]))', total_query: 'max(rate(hits_total[{{.window}}]))'}}}]}
  ledgers: {shop-up: e1ffce7544cf}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: '1 - avg_over_time(ready[{{.window}}])', total_query: '1'}}}]}
  ledgers: {shop-up: a6df0ef0aad2}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {events: {error_query: disks - healthy_disks, total_query: disks}}}]}
  ledgers: {shop-up: 596e297493fd}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {raw: {error_ratio_query: 'sum(rate(hits_total{code="500"}[{{.window}}])) / sum(rate(hits_total[{{.window}}]))'}}}]}
  ledgers: {shop-up: 5552e316499e}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {raw: {error_ratio_query: '1 - (sum(rate(took_seconds_bucket{le="0.2"}[{{.window}}])) / sum(rate(took_seconds_bucket{le="+Inf"}[{{.window}}])))'}}}]}
  ledgers: {shop-up: ce983a1191f6}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {raw: {error_ratio_query: '1 - ((sum(rate(hits_total{code!="500"}[{{.window}}])) / sum(rate(hits_total[{{.window}}]))) or vector(0))'}}}]}
  ledgers: {shop-up: 0f8e7015322c}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {raw: {error_ratio_query: 'sum(rate(hits_total{code="500"}[{{.window}}])) / clamp_min(sum(rate(hits_total[{{.window}}])), 1)'}}}]}
  ledgers: {shop-up: 2101156e878c}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {raw: {error_ratio_query: '1 - avg(avg_over_time(ready[{{ .window }}]))'}}}]}
  ledgers: {shop-up: dc4eba042516}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {raw: {error_ratio_query: 'shop:errors:ratio_rate{{.window}}'}}}]}
  ledgers: {shop-up: e0df10cdfaee}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {raw: {error_ratio_query: 1 - scalar(healthy_disks) / 50}}}]}
  ledgers: {shop-up: 0d27a901a148}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: '99.5', window: 2w, indicator: {ratio: {errors: {metric: 'hits_total{code="500"}'}, total: {metric: 'hits_total{job="shop"}'}}}}}
  ledgers: {api: 2e51ca130b5c}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: '99.5', window: 2w, indicator: {ratio: {errors: {metric: 'hits_total{code="500"}'}, total: {metric: 'hits_total{route="b"}'}}}}}
  ledgers: {api: f3671b576c8b}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: '99.5', window: 2w, indicator: {latency: {success: {metric: 'took_seconds_bucket{le="1"}'}, total: {metric: took_seconds_count}}}}}
  ledgers: {api: 7206a852ae1c}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: '99.5', window: 2w, indicator: {latency: {success: {metric: 'took_seconds_bucket{le=~"1|1.0"}'}, total: {metric: hits_total}}}}}
  ledgers: {api: 9369fc094fd1}
- definition: {apiVersion: pyrra.dev/v1alpha1, kind: ServiceLevelObjective, metadata: {name: api}, spec: {target: '99.5', window: 2w, indicator: {bool_gauge: {metric: ready}}}}
  ledgers: {api: 61e2f4ce934d}
- definition: {apiVersion: openslo/v1alpha, kind: SLO, metadata: {name: api}, spec: {service: shop, budgetingMethod: Occurrences, timeWindows: [{unit: Day, count: 28}], objectives: [{target: 0.995, ratioMetrics: {good: {source: prometheus, queryType: promql, query: 'sum(rate(hits_total{code!="500"}[{{.window}}]))'}, total: {source: prometheus, queryType: promql, query: 'sum(rate(hits_total[{{.window}}]))'}}}]}}
  ledgers: {api: 0f8e7015322c}
- definition: {apiVersion: openslo/v1alpha, kind: SLO, metadata: {name: api}, spec: {service: shop, budgetingMethod: Occurrences, timeWindows: [{unit: Day, count: 28}], objectives: [{target: 0.995, ratioMetrics: {incremental: true, good: {source: prometheus, queryType: promql, query: 'sum(hits_total{code="200"})'}, total: {source: prometheus, queryType: promql, query: sum(hits_total)}}}]}}
  ledgers: {api: 4b6f61821e89}
- definition: {apiVersion: openslo/v1alpha, kind: SLO, metadata: {name: api}, spec: {service: shop, budgetingMethod: Occurrences, timeWindows: [{unit: Day, count: 28}], objectives: [{target: 0.995, op: gt, value: 0}], indicator: {thresholdMetric: {source: prometheus, queryType: promql, query: ready}}}}
  ledgers: {api: fb3e7c59e60e}
- definition: {apiVersion: openslo/v1alpha, kind: SLO, metadata: {name: api}, spec: {service: shop, budgetingMethod: Timeslices, timeWindows: [{unit: Day, count: 28}], objectives: [{target: 0.995, timeSliceTarget: 0.995, ratioMetrics: {good: {source: prometheus, queryType: promql, query: 'sum(rate(hits_total{code!="500"}[{{.window}}]))'}, total: {source: prometheus, queryType: promql, query: 'sum(rate(hits_total[{{.window}}]))'}}}]}}
  ledgers: {api: 21b07610b315}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {ratioMetric: {counter: true, good: {metricSource: {type: Prometheus, spec: {query: 'sum(hits_total{code="200"})'}}}, total: {metricSource: {type: Prometheus, spec: {query: sum(hits_total)}}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Occurrences, objectives: [{target: 0.995}]}}
  ledgers: {api: 4b6f61821e89}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {ratioMetric: {counter: true, bad: {metricSource: {type: Prometheus, spec: {query: 'sum(hits_total{code="500"}) + sum(dropped_total)'}}}, total: {metricSource: {type: Prometheus, spec: {query: sum(hits_total)}}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Occurrences, objectives: [{target: 0.995}]}}
  ledgers: {api: 9a0af43e315b}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {ratioMetric: {counter: null, bad: {metricSource: {type: Prometheus, spec: {query: 'sum(rate(hits_total{code="500"}[2m]))'}}}, total: {metricSource: {type: Prometheus, spec: {query: 'sum(rate(hits_total[2m]))'}}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Occurrences, objectives: [{target: 0.995}]}}
  ledgers: {api: 5552e316499e}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {ratioMetric: {counter: null, good: {metricSource: {type: Prometheus, spec: {query: 'sum(rate(took_seconds_bucket{le="0.2"}[{{.window}}]))'}}}, total: {metricSource: {type: Prometheus, spec: {query: 'sum(rate(took_seconds_bucket{le="+Inf"}[{{.window}}]))'}}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Occurrences, objectives: [{target: 0.995}]}}
  ledgers: {api: ce983a1191f6}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {ratioMetric: {counter: false, good: {metricSource: {type: Prometheus, spec: {query: sum(healthy_disks)}}}, total: {metricSource: {type: Prometheus, spec: {query: sum(disks)}}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Occurrences, objectives: [{target: 0.995}]}}
  ledgers: {api: 8c48ad4708bf}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {ratioMetric: {rawType: success, raw: {metricSource: {type: Prometheus, spec: {query: healthy_disks / disks}}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Occurrences, objectives: [{target: 0.995}]}}
  ledgers: {api: 774e4124fc65}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {ratioMetric: {rawType: failure, raw: {metricSource: {type: Prometheus, spec: {query: 'shop:errors:ratio_rate5m'}}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Occurrences, objectives: [{target: 0.995}]}}
  ledgers: {api: e0df10cdfaee}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {thresholdMetric: {metricSource: {type: Prometheus, spec: {query: ready}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Occurrences, objectives: [{target: 0.995, op: gte, value: 1}]}}
  ledgers: {api: 9e297de39906}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {thresholdMetric: {metricSource: {type: Prometheus, spec: {query: disks}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Timeslices, objectives: [{target: 0.995, op: gte, value: 50, timeSliceWindow: 1}]}}
  ledgers: {api: 52f35e13b290}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {thresholdMetric: {metricSource: {type: Prometheus, spec: {query: disks}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Timeslices, objectives: [{target: 0.995, op: gte, value: 51, timeSliceWindow: 5m, timeSliceTarget: 0.9}]}}
  ledgers: {api: c57bd3dd381f}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {ratioMetric: {counter: null, good: {metricSource: {type: Prometheus, spec: {query: 'sum(rate(hits_total{code!="500"}[{{.window}}]))'}}}, total: {metricSource: {type: Prometheus, spec: {query: 'sum(rate(hits_total[{{.window}}]))'}}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Timeslices, objectives: [{target: 0.995, timeSliceTarget: 0.98, timeSliceWindow: 5m}]}}
  ledgers: {api: cbb233863c10}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {ratioMetric: {counter: null, bad: {metricSource: {type: Prometheus, spec: {query: 'sum(rate(hits_total{code="500"}[{{.window}}]))'}}}, total: {metricSource: {type: Prometheus, spec: {query: 'sum(rate(hits_total[{{.window}}]))'}}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Timeslices, objectives: [{target: 0.995, timeSliceTarget: 0.995, timeSliceWindow: 5m}]}}
  ledgers: {api: b42657295959}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {ratioMetric: {counter: null, bad: {metricSource: {type: Prometheus, spec: {query: 'sum(rate(never_total[{{.window}}]))'}}}, total: {metricSource: {type: Prometheus, spec: {query: 'sum(rate(hits_total[{{.window}}]))'}}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: Timeslices, objectives: [{target: 0.995, timeSliceTarget: 1, timeSliceWindow: 5m}]}}
  ledgers: {api: fdfc39aa490a}
- definition: {apiVersion: openslo/v1, kind: SLO, metadata: {name: api}, spec: {service: shop, indicator: {metadata: {name: hits}, spec: {ratioMetric: {counter: true, good: {metricSource: {type: Prometheus, spec: {query: 'sum(hits_total{code="200"})'}}}, total: {metricSource: {type: Prometheus, spec: {query: sum(hits_total)}}}}}}, timeWindow: [{duration: 4w, isRolling: true}], budgetingMethod: RatioTimeslices, objectives: [{target: 0.995, timeSliceWindow: 2m}]}}
  ledgers: {api: c2b37ed610bb}
