# Each answers a GET with 200, and with a body that holds this text. The last two need --ui.
/metrics: slo_operator_build_info
/healthz: ok
/readyz: ok
/: grouped
/slos/{namespace}/{name}: grouped
