apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-26T19:53:47Z'
  generation: 2
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: 5833690403d3
    slo-operator.dev/slo: checkout
  name: slo-operator-checkout-5833690403d3-497664-2048
  namespace: shop
  ownerReferences:
  - apiVersion: slo-operator.dev/v1
    blockOwnerDeletion: true
    controller: true
    kind: ServiceLevelObjective
    name: checkout
    uid: fb07defa-ea88-4ce9-8ac7-edcfe1b1f633
  resourceVersion: '235'
  uid: 7d8cd7b0-60cf-4e87-9dcf-5065661893cb
spec:
  end: '2027-01-03T08:00:00Z'
  format: 1
  key: 5833690403d3
  payload: eJztXMtu20gQ/JVgzoN4XpyHb7ubD8hhc4mgA2MzihBZFCQqG8PIv6d7+ADjSLsLTwIZcKGBQmF6XDUtk60RQfJBHLp634lrHVIVjDVKSfGhvhXXCyufHlFZqY3qCQLxa4MOLRxXCATHUoqu7eoNtWytuOcSekZrMkYrE58uSdFo0oaBx4wjsJywnHCccJyoOOE54TkROBE4ETmROJGygcoGKjJql43/yz5Ng/SHl1jAheuHPexhD3vY/097o190+bCHPexhD3vYv3R7+qF7035p9k2+OumVkgAAAAAAAAAAAAAAeEFAPws/burVofCWFQQCgUD8pqA+vdq3x92f99SpBbGuEeMYN+/FQlzd8L2ISzm7GXGhJQKBQCCeXSzlIhilZTCewBqGqCXtyhlozGvDwGPGEVhOWE44TjhOVJzwnPCcCJwInIicSJxILK9YXlEiaMeW8IUvfOELX/jCF77whS984Qvfy/gu6dfgQlzt6vtHl/CMfHpEZfhxz54gEL82+EniS68BgXgWQf3b8unw/ICbvzMjewYLAgAAAEAp6OriSwAAAAAAADDCcrmUYlfvu3xzng7JuhSdUrKnyTKVxkTNT/7Kbn9s5A838dFXu9Xza4JKhkqx7GIuQbRSWhOl33iVpx1BPCWnaFFezeXy3sFMeoNIT40iqnh16vTqFK9OnV2d4webezWiTpfVOklkWqXSWkeRnvpYWGtQUQ1qRFNhraMEU61Cca2DSE+1L6uVVm5ir0bUhrJaJ4lMq6q01lGkp94V1hqtHo5hoiafurQAp/NVz1PFGkr+KEdH7VzPuEnPcYV8NcbHaGROnFigo0Nrrpiv4sdZxdHGSZMnq/zKUM+P/p/W1NJpr/9dsxfq6dAJLA2dqZs+4kerfFR30sEPeknHqvCYGSWYGmWLj5lBpKe5woJjxldm/B8TtYU9fpLItCru8aNIT31hjw/ahOH8IBoLe/wkkWkq7vGjSKZWFfb4EKwZejzTwh4/SWTqinv8KNLT6uk9nncszX7d3vKe5UEcdvWWX4uZdxtjL/Qq8mdBU4/bdSeuxV277T4JKbr1XfO+3TY09O7vv3ig3q8anqFep5RooPl6szke1u12tiV6vIkR/zTN5809zX5bdzef1tuVOLsJOD/35y/Rs3NPfAmdnztv4X2XFMfdal/fNjT5Td3VH+pD82ocOtuxThnw61k27aG5/aN/nTR9+7ho/Dca/7JuN3U3+9z6XJDb42YjU3pN/xXHAoemvuM5y2/fATjzAGw=
  slo: checkout
  start: '2026-10-10T00:00:00Z'
  written: '2026-12-26T19:53:47Z'
---
apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-26T19:53:48Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: a9f591f2fc04
    slo-operator.dev/slo: search
  name: slo-operator-search-a9f591f2fc04-495616-2048
  namespace: shop
  ownerReferences:
  - apiVersion: slo-operator.dev/v1
    blockOwnerDeletion: true
    controller: true
    kind: ServiceLevelObjective
    name: search
    uid: f6cd5155-da9c-4a15-9e6a-05ee3ffedc5b
  resourceVersion: '236'
  uid: 06591c30-e97e-427e-8ded-e2fa22dac7d1
spec:
  end: '2026-10-10T00:00:00Z'
  format: 1
  key: a9f591f2fc04
  payload: eJzt10EKwjAQRuG7ZJ1FoqClS68hLkYbSyCaksRCEe9u0PYGWT6+zT8neMxb5SKpqN4eu25n9wdjtLrKoPqz0QAAoIGLViUWCdQVAIBWal1vcXbJ8b0CANBM7es9yJhrXa0GAAAN1LqOKb6m01L7uh35vydJZZsu+Tisx+xjkOLjc72zk8dvfr6aT3Rr
  slo: search
  start: '2026-07-16T16:00:00Z'
  written: '2026-12-26T19:53:48Z'
---
apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-26T19:53:47Z'
  generation: 2
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: a9f591f2fc04
    slo-operator.dev/slo: search
  name: slo-operator-search-a9f591f2fc04-497664-2048
  namespace: shop
  ownerReferences:
  - apiVersion: slo-operator.dev/v1
    blockOwnerDeletion: true
    controller: true
    kind: ServiceLevelObjective
    name: search
    uid: f6cd5155-da9c-4a15-9e6a-05ee3ffedc5b
  resourceVersion: '237'
  uid: af826a7e-e5e2-4881-9120-866ecd1b2f52
spec:
  end: '2027-01-03T08:00:00Z'
  format: 1
  key: a9f591f2fc04
  payload: eJztXV9vmzAc/CqTn9Fmg//mbdX2vudFeaCJl6LREAHpVlX97rMxTqMlWNXUTqg9XTgd5GLc39mWQhryQLq+bHuyYMowYSinNCPX5YYsljQDAAA4hxweLH/lTb/uJl/ogTqgDqgD6oA6oA6oA+rwr3UolCMhonrPpcCQQB1QB9QBdUAdUAfU4Q3WYZWRvunLGpfaAQCYQM6pfGK/Bs2K9bz4tFZz4FlkhLyQF/JCXjPgWWSEvJAX8kJeM+BZZIS8kNfbz0v5z1RzI5408ppFRphfyAt5Ia858BwyQl7IC3khrznwHDJCXsgLeSGv/8CrjKybO9tafAEWAIDLKKjbJAgEAoFAIBAIBAKBQCAQCAQCgUAgEOg90yojP+py25HFkmUAAACXUAAAAAAAAADA68O9P922zWF/de/eocadLuh92fZeLpkyBTfa/0pQkGb4V0h/60VHxum+PdhsuVplyxODl4IyRuM9GuVwB8S/3aMlyJymWuaMFnnwOsn9y7hwXkeXvJwdvcI/b4ZemEu9iJYgpU62rKimo9fJ4WXeyya8sV3FqAp/netFcbEXoyVIJlMti4LlOnidLFSqbtEQpBDpRKIlSMmTLWvXjdGri9x7Oc005UPz5+acH81cD9dItNs3Mnwt4tyvj35On+EPpiCHoZTojGFKjmbDtEglHg2D9Nklx1K0BDmcebJlKfJYEieLIpX40TBIwdJjKVqClDTVsmK5GlN0UrNU4tEQpDHpsRQtgyxChJMtqyIf55WXJlW3aAiSq3Qi0RKkkBMt+zXPtlWz8aveA+n25c5ft1PG9VvIuPppFa7rHXZVTxbkttn1NyQjfXVrvzc76w59PbTN3n66sm1d7fxTZbu13ks/GuP27e91feiqZjcutOu66ezmc/g9NjehuM7lY3bagfGsQ5jUby/YgYklm/yy9md979zfyn59U+22ZHJhnfaeL3+T3guL1LT3dCUJk54c9tu23Fhn/lL25XXZ2Q/x0OQsvnSCqUDc8buqqcv+KbjOlreDfPwD4+iH0g==
  slo: search
  start: '2026-10-10T00:00:00Z'
  written: '2026-12-26T19:53:48Z'
