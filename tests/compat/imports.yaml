# The ledgers of definitions that 7fe76bd could not import. Add a case for each new form, and change none.
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/coredns/availability, options: {filter: env="eu"}}}}]}
  ledgers: {shop-up: c1838756a1d9}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/coredns/availability, options: {filter: env="eu", custom_rcode_regex: ' (SERVFAIL|REFUSED) '}}}}]}
  ledgers: {shop-up: ae027e61bdda}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/coredns/latency, options: {filter: env="eu", bucket: '0.25'}}}}]}
  ledgers: {shop-up: e982073e20df}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/haproxy/frontend/availability, options: {filter: env="eu"}}}}]}
  ledgers: {shop-up: 8e3d30e7733a}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/istio/v1/availability, options: {filter: env="eu", service: cart, namespace: shop}}}}]}
  ledgers: {shop-up: 89bf29fd0dc1}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/istio/v1/latency, options: {filter: env="eu", service: cart, namespace: shop, bucket: 250}}}}]}
  ledgers: {shop-up: 038c2af658e3}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/istio/v1/latency, options: {filter: env="eu", service: cart, namespace: shop, bucket: '1000.0', exclude_errors: true}}}}]}
  ledgers: {shop-up: 4231eae56137}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/kubernetes/apiserver/availability, options: {filter: env="eu"}}}}]}
  ledgers: {shop-up: d150d1c9f5e5}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/kubernetes/apiserver/latency, options: {filter: env="eu", bucket: '.25'}}}}]}
  ledgers: {shop-up: 1f90ca923761}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/kubernetes/kooper/latency, options: {filter: env="eu", controller: c, bucket: 0.25}}}}]}
  ledgers: {shop-up: ad4a3ff92143}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/kubernetes/kooper/queue-congestion, options: {filter: env="eu", controller: c, bucket: '0.25'}}}}]}
  ledgers: {shop-up: ed05c254c732}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/kubernetes/nginx-ingress/availability, options: {filter: env="eu"}}}}]}
  ledgers: {shop-up: cae3473c702e}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/prometheus/rules/eval-availability, options: {filter: env="eu"}}}}]}
  ledgers: {shop-up: 8d0482728542}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/prometheus/targets/availability, options: {filter: env="eu"}}}}]}
  ledgers: {shop-up: 6486c5f7cb46}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/slok-go-http-metrics/availability, options: {filter: env="eu"}}}}]}
  ledgers: {shop-up: 87def40e0683}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/slok-go-http-metrics/latency, options: {filter: env="eu", bucket: '0.25', exclude_errors: T}}}}]}
  ledgers: {shop-up: 5e37f241f7ff}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/traefik/v1/availability, options: {filter: env="eu", backend_regex: shop\\.eu}}}}]}
  ledgers: {shop-up: 29d020c8b811}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/traefik/v1/latency, options: {filter: env="eu", backend_regex: b, bucket: '0.25', exclude_errors: 'false'}}}}]}
  ledgers: {shop-up: 27e47f79afce}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/traefik/v2/availability, options: {filter: env="eu", service_name_regex: s}}}}]}
  ledgers: {shop-up: 9c6c0e1f1fb7}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/traefik/v2/latency, options: {filter: env="eu", service_name_regex: s, bucket: '0.25', exclude_errors: 'true'}}}}]}
  ledgers: {shop-up: 3cba832b4019}
- definition: {version: prometheus/v1, service: shop, slos: [{name: up, objective: 99.5, sli: {plugin: {id: sloth-common/kubernetes/kooper/availability, options: {controller: c}}}}]}
  ledgers: {shop-up: 312a4d726eba}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: good_bad_ratio, service_level_indicator: {filter_good: 'hits_total{code="200"}', filter_valid: hits_total}, goal: 0.995}}
  ledgers: {hits: 4b6f61821e89}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: good_bad_ratio, service_level_indicator: {filter_good: 'hits_total{code="200"}[window]', filter_valid: 'hits_total[window]

        '}, goal: 0.995}}
  ledgers: {hits: 4b6f61821e89}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: good_bad_ratio, service_level_indicator: {filter_good: 'hits_total{code="200"}', filter_valid: hits_total, operators: [rate, sum]}, goal: 0.995}}
  ledgers: {hits: 4b6f61821e89}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: good_bad_ratio, service_level_indicator: {filter_good: 'sum(rate(hits_total{code="200"}[window]))', filter_valid: 'sum(rate(hits_total[window]))', operators: []}, goal: 0.995}}
  ledgers: {hits: 4b6f61821e89}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: good_bad_ratio, service_level_indicator: {filter_good: 'hits_total{code="200"}', filter_bad: 'hits_total{code=~"5.."}', filter_valid: ignored_total}, goal: 0.995}}
  ledgers: {hits: dcccafea37e4}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: good_bad_ratio, service_level_indicator: {filter_good: 'hits_total{code="200"}', filter_bad: 'hits_total{code!="200"}'}, goal: 0.995}}
  ledgers: {hits: 1cd91b0e0d31}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: query_sli, service_level_indicator: {expression: 'sum(rate(hits_total{code="200"}[window]))

        /

        sum(rate(hits_total[window]))

        '}, goal: 0.995}}
  ledgers: {hits: 4b6f61821e89}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: query_sli, service_level_indicator: {expression: '1 - sum(rate(lost_total[window])) / sum(rate(hits_total[window]))'}, goal: 0.995}}
  ledgers: {hits: d34f1401edd0}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: query_sli, service_level_indicator: {expression: 'increase(wait_seconds_bucket{job="a",le="0.25"}[window]) / ignoring (le) increase(wait_seconds_count{job="a"}[window])'}, goal: 0.995}}
  ledgers: {hits: 416b38dd4800}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: distribution_cut, service_level_indicator: {expression: 'wait_seconds_bucket{job="a"}', threshold_bucket: 0.25}, goal: 0.995}}
  ledgers: {hits: 416b38dd4800}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: distribution_cut, service_level_indicator: {expression: 'wait_seconds_bucket{job="a"}[window]', threshold_bucket: '0.250'}, goal: 0.995}}
  ledgers: {hits: 416b38dd4800}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: distribution_cut, service_level_indicator: {expression: wait_bucket, threshold_bucket: 500}, goal: 0.995}}
  ledgers: {hits: c108caa45738}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: good_bad_ratio, service_level_indicator: {filter_good: 'hits_total{code="200"}', filter_bad: lost_total}, goal: 0.995}}
  ledgers: {hits: 7fc21d7546ac}
- definition: {apiVersion: sre.google.com/v2, kind: ServiceLevelObjective, metadata: {name: hits}, spec: {backend: prometheus, method: query_sli, service_level_indicator: {expression: 'avg(avg_over_time(up[window]))'}, goal: 0.995}}
  ledgers: {hits: 3c4db0643254}
