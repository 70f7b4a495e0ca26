apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-30T10:19:15Z'
  generation: 2
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: 5833690403d3
    slo-operator.dev/slo: checkout
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:slo-operator.dev/ledger-key: {}
          f:slo-operator.dev/slo: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"11f261da-b77b-4351-950e-eb717379d470"}: {}
      f:spec:
        .: {}
        f:end: {}
        f:format: {}
        f:key: {}
        f:payload: {}
        f:slo: {}
        f:start: {}
        f:written: {}
    manager: slo-operator
    operation: Update
    time: '2026-12-30T10:19:17Z'
  name: slo-operator-checkout-5833690403d3-497664-2048
  namespace: shop
  ownerReferences:
  - apiVersion: slo-operator.dev/v1
    blockOwnerDeletion: true
    controller: true
    kind: ServiceLevelObjective
    name: checkout
    uid: 11f261da-b77b-4351-950e-eb717379d470
  resourceVersion: '320'
  uid: 8f3eea14-101e-43f7-adc9-f1788ad12618
spec:
  end: '2027-01-03T08:00:00Z'
  format: 1
  key: 5833690403d3
  payload: eJztXWtv2zYU/SsDPxMbHxJFBdiHPX7AMKxf5hqFYmuJF8VybTldEOS/7149DImWi3YskKw9OODpja54D2lLFBOc2k/i0BT7RlzpLLdJro1SUlwXa3G1sBIAAAAY4JWVtEZ2AQB8WfDj96XHAADAZ2MpRVM3RUUb55xv4lw5Im2YPJFJiCwnLCcSTiScSDnhOOE4kXEi44TnRM6JnBJaKdOyZ9YJMz+IiNusbbOWO0Ie8pCHPOQhD3nIQx7ykIf81yqfnw5Sx29w/pCHPOQhD/lPlDf6m54+5CEPechDHvKQh/xXI7+UYlU/lPuytS86pSQIBAKBQCAQCAQCgUAgEAgEAoFAIBAIBHrdtJTir6q4OeAjSgAAAAAAAAAgBO2Wb/b1cffzI+2XBUVNKYZjvIVeLMQPK/4EwKUcfQTgQksAAAAAAAAAAEZYyoVTSkunHJE2TJ7IJESWE5YTCScSTqSccJxwnMg4kXHCcyLnRE6JTBkmSmSaEplRTJywnLDcA7rQhS50oQtd6EIXutCFLnShC13oQhe60IUudKELXehCF7rQhe6n6y6Xko1xu+Ix8MUZCQAAAAzwyvA3l3YBAHxZ8IP3pccAAMBng3bRlm9eEAgEAoFAIBAIBHqdxH/GSswQvYIBgUAgECiWdPriQwCBQCAQCAT639JyuZRiV+yb9mPkOpOcT5Tq/XK55VAa4zV/k6ts9sdSTj5ujnZjVo+NdkpmqeKyi3EJClOlNYX0a3nqaBPn58opGpRT43Ltds+c6vVFutAoChWPTs2PTvHo1MXRJfxFtV01ChMdN9dTiTZM89i5DkW60PnIuWbKq74ahXnkXIcSHGqVRc+1L9KF2sXNlUZufFeNQpvFzfVUog3TNHauQ5EudEnkXL3V/TVMoWlvXRpAolvLzdxkDSWn5eiqHdczyalewjPkP6A5741sEzMDTOjSGldsLWR+NGNv/akmn8w1LRt/7YWaWiba6Y/X7Ap1Yb8SWDp0Yd70EgejDOad68z19XLt08hrZijBoVE2+prpi3RhO8OIa8alZniPKbSRa/ypRBum0Wv8UKQLXeQan2mT9fcHhT5yjT+VaMM8eo0firShVZFrfJZZ06/xHEau8acSbZhEr/FDkS5MI9d4b63r738Ks8g1/lSiDfPoNX4o0oaJ+u9rPO/Oyv2mXvP+7EkcdsWWgtF/ZuC7RHl+3+nU43bTiCtxX2+bWyFFs7kv/6y3JR1688cvfKDY35R8hvo+z1M6UP6zqo6HTb0dbf/CDZv4UJZ31SOd/VvRrG432xtxccNz+dzzDcPFc2ceuJfPHT+uuieCOO5u9sW6pJN/LZriujiU3w2HLq7OcwL0gq6q+lCuf6KXjN9JZ9I8TZ/p+MOmroqmf93o50NZ3A9hcb+rSv6BBibR0NDQ0NDQ0NDQ0NDQ0NDQ0NDQ0NDQLrSlFPvyYTP8lf7FvzIFAAAAAAAAAF4Xekvz78X27iO2ZseeHH3Rp6zNOH/uOx53nzESB+nQKDOpPuP0nXQ/t+6G6cBaM61+7q0dd58xywbp0IwzqT7jZp10P7en+mnaBG5THXQPnaNB/swFOil/bup003ToA5rO7dx1Oe4+Y6MM0qEvclJ9xuc47j5jXAzSoRNxUn3GWTjpfm4VDNOB929a/dzLN+4+Y84L0qHbblJ9xj3Xd6c7+/2xqDbNY39f0zjT4VWyxrPogk9tsZTbY1XRitCf6RKrpLih7iu2x902ze7dvnx/LA/N4V1TN0X1tKrX5Y9vBZV8K+Tf9TXFq9tydVcfGzqwp3843fr23opn0Rr0+Lfz8kO5frNtNtXgFOOr5flfdMhltw==
  slo: checkout
  start: '2026-10-10T00:00:00Z'
  written: '2026-12-30T10:19:17Z'
---
apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-30T10:19:14Z'
  generation: 2
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: ada2f86a9e44
    slo-operator.dev/slo: jobs
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:slo-operator.dev/ledger-key: {}
          f:slo-operator.dev/slo: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"6b9ccddf-0d57-4d04-9137-024dad0ab2a6"}: {}
      f:spec:
        .: {}
        f:end: {}
        f:format: {}
        f:key: {}
        f:payload: {}
        f:slo: {}
        f:start: {}
        f:written: {}
    manager: slo-operator
    operation: Update
    time: '2026-12-30T10:19:15Z'
  name: slo-operator-jobs-ada2f86a9e44-497664-2048
  namespace: shop
  ownerReferences:
  - apiVersion: slo-operator.dev/v1
    blockOwnerDeletion: true
    controller: true
    kind: ServiceLevelObjective
    name: jobs
    uid: 6b9ccddf-0d57-4d04-9137-024dad0ab2a6
  resourceVersion: '300'
  uid: 4a8cee3a-fb53-485b-b2cc-d5e503c94d9a
spec:
  end: '2027-01-03T08:00:00Z'
  format: 1
  key: ada2f86a9e44
  payload: eJztXF1vnDgU/Ssrnq3KXxiTt+72B6xW25dG80Az7hSVDLPApK2q/ve9xpgC4+G1lXp0lJvDuTc2Mb6IiU74lvVD1Q3ZgyhKpUshOWfZ++qYPTwqBgAAAERITpFP3wEAAIDfGweWDe1QNfTMXEjOCsuZ1ZwZepQ2ho6hQYMGDRo0aNCgQYMGDRo0aNCgQYMGDRq0oB1Y9tS+uM6NPgyfQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBA+LXDgWUfmurU43+tAQAAAAAAAGALelo+de318udXel6OB33gl6obPH0MbzGymp6wAy2Vp0wKzkpiQ3d17PFwYI/LNNGcC0FUMi1JsDelUz5QyYny9KBacCVDJVE9/pAfMFmpxVyZl+P09LkgMX3MB2rsOH160IJbPlUSLcP0+Z3KOGYheBGm58npp3ygwoTpU4PmSkgbKomqIkxf5slKVcyVeR6mL1PTx3ygRofpk4NaJabFJyp1uPaaokyUSj2Xaj+p5HT5aVFHfVts52LNY3Fu0sWhItBxr9BJ2ORJlKIwU2kpbB6Wy6R+s5j2VHIVlksll2vKBzpOytODmlzGNSCqdlplTo8032uVmA/U7LRKIWQxXS2idqdV5vRIy71WifmRKr7TKkWh5NQqnu60ypweqd5rlZgPNN9pFauUmbYJ0WKnVeb0SMu9Von5kWqebhV/w3Rd3R79LfNb1l+qM5HFC+D8pePWrw6VXs/1kD1kz+15+JixbKif3bv27Eh6++9fXqi6k/MV/FVZ0rH78tRc+7o9L27I29ts9tm5T81Xqv67Gp4+1udTdveeeL/29gZ2tzZxt7lfu7wzhFbOrpdTVx0dFb+phup91bs/onS3P1MTeGN30/bu+Dq8cs8amdMZfSf9pW6bapjWjY57Vz1HWj1fGteP7xdRrLCKWa2Y4fRl6BgaNGjQoEGDBg3ab6+VpAl6hKfwC5wNNGjQoEGDBg0aNGjQfqp2YFnnXur4d3rBAAAAAAAAAABYYLIZ/lOdP+1YDaUQ3nFz12CopVzkb12F3ig151NeQitW+a1bRhm5ym9tg94J9SOfMAvmYp3fOGwUX45/6wv0Vqc5n3IDlmaV37pyVClX+a3xz3uZfuRv7X5Si1V+6/EzVq7yW1tfYVb5GyefXK5/yr5nzCq/NQUptRz/1qnnfXpzPuHPW+2vhCtvtb8SVrzV/koZ8Ja/X8J2t9pfCa/dan+lHHbL/ZXw1a32V8JMt9pfKQvdcn8ljHOr/ZVwy8X9Rd3+37Vq6mFyG/sPy+6zO749D3UTrVv+in3/H0Y06f4=
  slo: jobs
  start: '2026-10-10T00:00:00Z'
  written: '2026-12-30T10:19:15Z'
---
apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-30T10:19:17Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: 5adfdfbca7c3
    slo-operator.dev/slo: orders
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:slo-operator.dev/ledger-key: {}
          f:slo-operator.dev/slo: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"8ffed75f-1135-424c-a80c-2b5c13de2024"}: {}
      f:spec:
        .: {}
        f:end: {}
        f:format: {}
        f:key: {}
        f:payload: {}
        f:slo: {}
        f:start: {}
        f:written: {}
    manager: slo-operator
    operation: Update
    time: '2026-12-30T10:19:17Z'
  name: slo-operator-orders-5adfdfbca7c3-495616-2048
  namespace: shop
  ownerReferences:
  - apiVersion: slo-operator.dev/v1
    blockOwnerDeletion: true
    controller: true
    kind: ServiceLevelObjective
    name: orders
    uid: 8ffed75f-1135-424c-a80c-2b5c13de2024
  resourceVersion: '327'
  uid: 2c728687-75d0-4721-a2aa-6a27a097a6ac
spec:
  end: '2026-10-10T00:00:00Z'
  format: 1
  key: 5adfdfbca7c3
  payload: eJzt2jFqwzAUgOG7aPYgNWnrZOwRAp1KhtdYDSKq5Uqygym9e1Sq0AsYAuHnW95Dk6Yfgb5VyhKz2prntn0wqyetG/Uundq+6QYAACxg36gcsnjqCgDAUkpdD2Gy0fJ6BQBgMaWvH16OqdTVNAAAYAGlrscYxuFlLn29LulvHiTm62ijC11dJhe8ZBf6uicrn3WMdnKpntz8bgAA3Ica5Z30pxrcr1G8y/N/fe3Zdq99dv73c9XGPG70WuufC/2w3+w=
  slo: orders
  start: '2026-07-16T16:00:00Z'
  written: '2026-12-30T10:19:17Z'
---
apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-30T10:19:16Z'
  generation: 3
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: 5adfdfbca7c3
    slo-operator.dev/slo: orders
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:slo-operator.dev/ledger-key: {}
          f:slo-operator.dev/slo: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"8ffed75f-1135-424c-a80c-2b5c13de2024"}: {}
      f:spec:
        .: {}
        f:end: {}
        f:format: {}
        f:key: {}
        f:payload: {}
        f:slo: {}
        f:start: {}
        f:written: {}
    manager: slo-operator
    operation: Update
    time: '2026-12-30T10:19:20Z'
  name: slo-operator-orders-5adfdfbca7c3-497664-2048
  namespace: shop
  ownerReferences:
  - apiVersion: slo-operator.dev/v1
    blockOwnerDeletion: true
    controller: true
    kind: ServiceLevelObjective
    name: orders
    uid: 8ffed75f-1135-424c-a80c-2b5c13de2024
  resourceVersion: '333'
  uid: f6b8cfa9-2dd9-4641-9314-3c8bb5e1e387
spec:
  end: '2027-01-03T08:00:00Z'
  format: 1
  key: 5adfdfbca7c3
  payload: eJztXV1v2zYU/SsFn4mVX6KoAHtosb0PA/ayxCgUm3W0yJIry8mCIP99pL5qfXF76NBlOTi4N7c6l7w0JVKxq+M8k1OdVjW54nHCo4Qpxii5TXfk6ppRAACAOSQAAAAwgmGScsHaAAC+LdylhesKAF4fNpTUZZ3meGMNAMAKOJNCem8kTfzNPmHaOS6888eEck56QnpCeUJ5IvKE9oT2ROyJ2BPGE4knEu27Zk0BZrznynv/C6vzDYvyKI/yKI/yKI/yKI/yKI/yKP8GyifDQdfwDb5+lEd5lEd5lP+H5QV/0y8f5VEe5VEe5VEe5VH+f1N+Q8m2fLCVhQwCAIBlSOZMw8HBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBvSK3oeRznu5P5OqaUwAAgDm++zfMAAAAAAAAAMB/D+7d9L4qz8ePT+79dP+PUxsf06r24TWPE6kS4/8YQRsm/llbToUw3D/OT+vqbOn1ZkOvL3kXRoxzFwqqIi0oN7PcLqENBWP+QV7XLZt3q7yGoE11oeKBEQx8E0ZJaAR9QhtqExqBimPdparYNIOhXDNO9UKq6QerjP+eWDcC17fwTynPctuENpS+rKSxUIaKeCFXJkOu6kareLQw2pgZ1qW6MAnNV8/7kLM4OF9dQhtyHZivSHJh2lQXyjgwgoFvwigKjaBPaEOtQiMwsp9aF4rmAnZnQPHmq3tnuUINuc3UGne+tDGCNsQ02wzZirXZkmovhVnKblPasLvMpTu0NI6E91eZC00UmrWe96FgMjhrXUIbNmXXZk1Hop8JF8rQWh/4JoyCa71PaEMdWusxF3F33lxoQmt94JswCa71PqEJJQut9TiWols9PgytnoFvQhVcPX1CG0ah1WOk1N0148I4tHoGvgmT4OrpE5pQsZXV43d/W2Xlzu//z+R0TAv/eWucuEmLdH8fMHH7eey5yGpyRQ5lUd8RSursYH8vC+sO/XyuyqN9/9FWeVZ4Kq321ueyH5Ikcgfsn9v8fMrKorvnbPPyZHcf2r+AY7SIkih6oZcj6Mo2lxHz9i1HsHL/Io/W3udPLvuXtN7eZcWerN5p1nPnu+xq7sJ+uJ57uXG1+ww5H/dVurMu+ae0Tm/Tk33XH1rdOpYKrJwRStKDLXbOhl8QGka7Xj7sK2t373blY+FPA6H/7qSObrTNvZEcMvdKa3dGyTCar4de8bnYbF7c+XjIyrx5Kd2KOdn00Ifp4ZjbE1SSAACswG1QMBgMBoPBYDAYDAaDwWAwGAwGg/2dbSip7EPW/w/q937uHwAAAAAAAAAAAABeCTrpza9pcR+Q32j/LBdfldxwccnPZTaXzRekNRN6+jzuqPcFCc2o+Vw2o8b0TCrDRvxMHsPNmJ9KYkbV5zKYKT15EHj82uZyl8vmCxKXCT19dHjU+4KUZdR8Ll8xY1pMFCt80nyqUZnwM1XKqPu5EEWP6elTy+PXNhecXDZfEJlM6KmwZNT7gpjksvmCgGRCT0Ujo94XhCKj5nNxyJSeCELGvc9FIJfNF4QfE3oq9hj1viDw6Jq7feXLOc2z+qnbVdw4o36WpDC+6Ncnxze0OOe524+6TK0ko2Tvmm+9xOKuro+fKvvlbE/16VNd1mn+vC139scb4rq8IfSP8tbF2zu7vS/PtTtQuR+efr91m9sNeSGNzMR/dmgf7e63os7yXmPgr5aXvwD0dLgr
  slo: orders
  start: '2026-10-10T00:00:00Z'
  written: '2026-12-30T10:19:20Z'
---
apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-30T10:19:15Z'
  generation: 2
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: 8984a0e87b33
    slo-operator.dev/slo: payments
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:slo-operator.dev/ledger-key: {}
          f:slo-operator.dev/slo: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"8fe659c1-30de-485c-a1bd-06ec54e9145a"}: {}
      f:spec:
        .: {}
        f:end: {}
        f:format: {}
        f:key: {}
        f:payload: {}
        f:slo: {}
        f:start: {}
        f:written: {}
    manager: slo-operator
    operation: Update
    time: '2026-12-30T10:19:17Z'
  name: slo-operator-payments-8984a0e87b33-497664-2048
  namespace: shop
  ownerReferences:
  - apiVersion: slo-operator.dev/v1
    blockOwnerDeletion: true
    controller: true
    kind: ServiceLevelObjective
    name: payments
    uid: 8fe659c1-30de-485c-a1bd-06ec54e9145a
  resourceVersion: '323'
  uid: 8ebd788f-552b-41a7-ae73-8eb5e8bcdf7a
spec:
  end: '2027-01-03T08:00:00Z'
  format: 1
  key: 8984a0e87b33
  payload: eJztXctO4zAU/ZWR1xGy8za7eXzAaDRspurCUFMi0qSTpDAI8e/jRxISJ7FmNyyOju7hNPfadZNeE+CovJK2E01HrlnGo5izkNKA3IoDud6xAAAAAAAAAACAd0SUsn1AuroTpb5hzqm6ewaDwWAwGAwGg8FgMBgMBoPBYDAYDAaDwWAwGAwG/wPvA3JXP8lGaqNylKrDIBAIBAKBQCAQCAQCgUAgEAgEAoFAIBDoY9M+IPelOLb6b3wBAAAAAAAAAAATqLvlY1Nfzl9e1P3y8KC1+iyaTsud/ZjPPFZ32FbySMsgTtQXrqJrLjLY7ffBbppXMqGMKWmqrAvPqe0LrAypqV2fNmY0Cm2pkjHzrGDMG5lw3wqGAivT3LeCjFozoZXct4IhryWjmXcFfYGVLPWsIIlYmNtSJaPMs4Ixb2SS+FYwFFiZxr4V5BHrr4KSoXlLBKmZNlypDeOxNranlpmLbI67xflYHFPzKj3FfYWR/dtmaxWcZWlfy1me+M7ZkNcypJH3nPUFVpqn3TpnaRIO50HJyNc7Y97IxNs7Q4GVqa93MhZm/VVTMvf1zpg3knt7ZygwMqK+3smyKOx7R0tf74x5I2Nv7wwFVia+3smjKO3fM0pmvt4Z80Zyb+8MBUbGdKN39G4qm6I+6P30lbRnUenPfnv/+GR9EWmuz5EqvVRFR67Jqa66BxKQrjjJX3Ul1aGbn1/1AdEcpa6gV5zzRB2Rf+7KS1vU1WS/djdh8izlY/miqr+L7u6hqI5kc7vcrl1ubJu1K1vQdu10r7DNTS7nYyMOUhV/E524Fa38NBza7Ne1J9C+77Ju5eGz/cjqPA0TniRv6vhTUZeim5w3k2MsqC5lGXB+xdX10RO0Upz6b4utOJ1LqR+oFQcIBAKBQCAQCAQCgUAgEAgEAoFAbMQ+II18KoZf3//vf1ADAAAAAAAAAB8MvTnxh6gePQbF1PjNNk2JLJzml0bE6fAV86GTdh00s9lXTIaz4UtjoZt2PDfz2ZcGwunwFdOgk3ZdOrPZV8yBs+FLQ2A+T4eOB5A5wxe2v3l+4fSbTb8096XztGsQmr+2pYlvOnzFuOekXbPebPYVg950+Iopz0m7RrzZ7Cvmu9nwpeHOTTsmu/nsS2PddPiKmc5Juwa62ewrprl+uOrs3xdRFl3vR9Y/GMtnebipuqIc3Fv6Qr39Bb55xy0=
  slo: payments
  start: '2026-10-10T00:00:00Z'
  written: '2026-12-30T10:19:17Z'
---
apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-30T10:19:14Z'
  generation: 2
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: 3d53b5960821
    slo-operator.dev/slo: probes
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:slo-operator.dev/ledger-key: {}
          f:slo-operator.dev/slo: {}
      f:spec:
        .: {}
        f:end: {}
        f:format: {}
        f:key: {}
        f:payload: {}
        f:slo: {}
        f:start: {}
        f:written: {}
    manager: slo-operator
    operation: Update
    time: '2026-12-30T10:19:15Z'
  name: slo-operator-probes-3d53b5960821-497664-2048
  namespace: shop
  resourceVersion: '308'
  uid: 8f750566-5b95-45b8-8981-f0f71de4aba5
spec:
  end: '2027-01-03T08:00:00Z'
  format: 1
  key: 3d53b5960821
  payload: eJztXF1vmzAU/SuTn9FkYzDQt338gGlaXxblwW28FJVABqRdVfW/z2BcgcFse0u6o3t7deAcX0jSa6XtaZ5J08q6JVcsyXiUsZDSgNzIHbna0GA5mOc89NBDD/1b1kc0EH09n1uC/m3oxbndEPTQQ//H2AakrVpZ6HfMop9iJBKJRCKRSCQSiUQikcgzy21AbqsHVavub35cUBqgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCcd9kG5Ech9033N74AgUAgEAgEAoFAjEK/W97X1en48Um/X7YHjcFHWbcd3JhPzEgj/Q7bwIzT/n8H4yDToK1PKthst8FmxHYwpoz1Qq6P05lyoA0MqbdlxCgPjVDDiK0JI/YqjDP/tS1toEj9LROa0kGoYbYqtB0TRpOVaw+0gUx4W8achakRasiTNSFPXoVx7L+2pQ0Ukb9lytnwnGsYGmGoj8MFZRi9KqPuklGf/VlXmr5KI7ouNbyBwzfH8vUzlohBmbE09j+kge1hSPnKszTQBvaXXG4p4tA+dg25fyosa2C8MhWWNlD4pyJhYTK8Qhqm/qmwrIHZylRYuoec+qciSXg4TEUH/VNhWQOjlamwtIGxfypSzsXwnaFh4p8KyxqYrUyFpXsY0cWp6PZDVefVrtsRn0lzlKUGo88S6l4wmnbPi5aeyrwlV+RQle0dCUibH9T3qlT61PW3T90JWe9Vp6Dvs0wfq1+3xanJq3K037rbKHlU6r540uovsr29y8s98W57fu18m/JqF7YVv3a8C5jRJafjvpY7pcWfZStvZKPe2VPeiVy6QOfbLqpG7T6YT29KRRjrO3rR5x/yqpDt8Lzp40bJg4XycCxUd8DMvvH3Xyz7Nz36oz/6oz/6oz/6oz/6X2T/tP8/wfQybx790R/9/5/+4rJvH/3RH/3RH/3R/wL6bwNSq4fc/oaeBQgEAoFAIBAIBGIUg3/wqyzvVzyEvHfaeJ2DYkzP7YLj1QsmQYd2PTJiSrt+wMnquQvQpR1TzaT53PA3Xr1g83No14UjprTr6Jusnvv4oim9YN4b0wuGvRE9M+lN6Lkzj09p1/0zeWBzE9549YL1zqFdw52Y0q7Lbrx6wVvn0K6jTkxp10Y3WT03z7m0Y5kTU9r1yY1XL7jjHNr1xIkp7RrhhtV6nH+eZJG3g0+4+2lYPardddnmhXVldS/Sy2+NjGp1
  slo: probes
  start: '2026-10-10T00:00:00Z'
  written: '2026-12-30T10:19:15Z'
---
apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-30T10:19:13Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: ae1d4ec781a6
    slo-operator.dev/slo: replicas
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:slo-operator.dev/ledger-key: {}
          f:slo-operator.dev/slo: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"ea852bba-0d96-431a-997f-7a2babeed127"}: {}
      f:spec:
        .: {}
        f:end: {}
        f:format: {}
        f:key: {}
        f:payload: {}
        f:slo: {}
        f:start: {}
        f:written: {}
    manager: slo-operator
    operation: Update
    time: '2026-12-30T10:19:13Z'
  name: slo-operator-replicas-ae1d4ec781a6-497664-2048
  namespace: shop
  ownerReferences:
  - apiVersion: slo-operator.dev/v1
    blockOwnerDeletion: true
    controller: true
    kind: ServiceLevelObjective
    name: replicas
    uid: ea852bba-0d96-431a-997f-7a2babeed127
  resourceVersion: '284'
  uid: cf690182-4572-48e0-869a-f77bba9ddd88
spec:
  end: '2027-01-03T08:00:00Z'
  format: 1
  key: ae1d4ec781a6
  payload: eJy9UkEOwiAQ/AvnPdBWa+3RJ5h4Mh5WuzZEWhBojTH+3SWlD2iiZmAzc5jdYcNL+IAuiDrbbKt1Ua2kBHHGRtRHCYtwAhFMQM3OUsI3Dne8mJEcxTRFycn+XzjDVWPrYwJYBHa2zgx292TvLPzELa98puSUaZIYldEYlOmT9oTdTLGzmqLIcgk/vDzL0ah8SpHBIqTH7bG/peD3AbUKaQmxMz2oOfRB6enTlTkPle8PTKOXyg==
  slo: replicas
  start: '2026-10-10T00:00:00Z'
  written: '2026-12-30T10:19:13Z'
---
apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-30T10:19:16Z'
  generation: 2
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: a9f591f2fc04
    slo-operator.dev/slo: search
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:slo-operator.dev/ledger-key: {}
          f:slo-operator.dev/slo: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"f03fc763-e626-4a3b-88e1-f14f066cfc57"}: {}
      f:spec:
        .: {}
        f:end: {}
        f:format: {}
        f:key: {}
        f:payload: {}
        f:slo: {}
        f:start: {}
        f:written: {}
    manager: slo-operator
    operation: Update
    time: '2026-12-30T10:19:17Z'
  name: slo-operator-search-a9f591f2fc04-497664-2048
  namespace: shop
  ownerReferences:
  - apiVersion: slo-operator.dev/v1
    blockOwnerDeletion: true
    controller: true
    kind: ServiceLevelObjective
    name: search
    uid: f03fc763-e626-4a3b-88e1-f14f066cfc57
  resourceVersion: '326'
  uid: 354ab3b0-45f6-4b65-9e70-b16e4b40270d
spec:
  end: '2027-01-03T08:00:00Z'
  format: 1
  key: a9f591f2fc04
  payload: eJztXV2P2zYQ/CsBn4WA+iBF3lva/IAiSF5q+EE5M44QneVK8qVBkP8eUhRtiaaIomgCtR3s7WDtHdHyjiTYd3P2V9IPVTeQh7SUeSHTjNKEvK8O5GGn6+SHpvixyf+hH8wBc8AcMAfMAXPAHDCHvzuHvNTAmKv+z6PAIYE5YA6YA+aAOWAOmAPmgDlcf/YJGdqhasjDLivM3mwKxbaQ8m3hJjSCXtALekGvDeAmNIJe0At6Qa8N4CY0gl7Q67+vV2n+ypRJdquh1yY0wvkFvaAX9NoCbkEj6AW9oBf02gJuQSPoBb2gF/TaAm5BI+j1E/TaJ+SxfVadMv/6lXNKEwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAsG3YJ+RDUx178ze+BIFAIBAIBAKBQMxCv1o+du3l/MsX/XrZ3ehtfa66wZQ7+8HpotCvsG0pc/Ni23ySkQap66G7qGS33ye7GcGUjKYpdR/oxMePRvLZE8WWGY2tXKQ0zyxXl4XZrGCaqyHELdIrl5m+HPdChvbCUWzJRXTlkgo6cXU5bma46QrXrVumtLTPTu9FHtyLiWLLlMdWZnmaCcvVZV7G5uYItmQsroij2JIX0ZWF3o2JK/LMcAuaCFqMy9+Ts+JKLsT4jk3o25JbZ+c9X1z5Bf0LfEuy5XgoRXZGpiWfyDIVLKa4I4yl0S56LDmKLcdHXl2Zs8yNRJd5HlP8ShhLlsaPJUexJaexlcs0KycVdSnSmOKOYEsp48eSo4xlbiVcXbnMs+m8MqWMzc0RbFmUcUUcxZaMx1YWec6ng0iXZRmb25UwlpLFFXGUsSxosbKyufKqrm4P5tr7lfTn6mS+quL25RVGUSrMrDT1cqoH8kCe2tPwkSRkqJ/U7+1J6bvevf3V3FF1R2UY9KWU+rb687G59HV7ml3Z/as1+azUp+aLZv9WDY8f69ORrF5T17n3V75VbuD6tM6dX0Ts+U4u52NXHZQmv66G6n3VqxfurtUTOPQAxiHetL06vLJfFyJ4xiRj3/T9z3XbVMM0N327V9WTK6unc6P6n/F9IkgkEolEIpFIJBKJRCKRSCQSifw35z4hnXqu3W/p0wSBQCAQCAQCgUDMYnIrvqlOn+KORWq46ybFWzvoSry2A0ZEr+37ZPiy7ZsNF1vf+wv9tmesWSx+7yGcbx22Dc7bAafgvB2wBt7aQTfgvO37/8Sy7dv9lu2Qu+/Wvvfz5cu27wBaPLF7z95864BNz2v7zjy+bPtWvPnWYffdvB0w3M3bAYfdrX1vqvPbno+OL9u+cW6+dcAr57V9exxftn0/3LS1Pp3/uFRNPUyuZPNuWH1Wh3enoW6cM8uI9O07OnSjMw==
  slo: search
  start: '2026-10-10T00:00:00Z'
  written: '2026-12-30T10:19:17Z'
---
apiVersion: slo-operator.dev/v1
kind: ErrorBudgetLedger
metadata:
  creationTimestamp: '2026-12-30T10:19:14Z'
  generation: 2
  labels:
    app.kubernetes.io/managed-by: slo-operator
    slo-operator.dev/ledger-key: cca898612b16
    slo-operator.dev/slo: uptime
  managedFields:
  - apiVersion: slo-operator.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/managed-by: {}
          f:slo-operator.dev/ledger-key: {}
          f:slo-operator.dev/slo: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"7c0de607-d5c1-499e-ab55-813bb4959601"}: {}
      f:spec:
        .: {}
        f:end: {}
        f:format: {}
        f:key: {}
        f:payload: {}
        f:slo: {}
        f:start: {}
        f:written: {}
    manager: slo-operator
    operation: Update
    time: '2026-12-30T10:19:15Z'
  name: slo-operator-uptime-cca898612b16-497664-2048
  namespace: shop
  ownerReferences:
  - apiVersion: slo-operator.dev/v1
    blockOwnerDeletion: true
    controller: true
    kind: ServiceLevelObjective
    name: uptime
    uid: 7c0de607-d5c1-499e-ab55-813bb4959601
  resourceVersion: '312'
  uid: 34fffb71-0bd4-4f3c-bdac-6a98b88266b2
spec:
  end: '2027-01-03T08:00:00Z'
  format: 1
  key: cca898612b16
  payload: eJztXF1vmzAU/SuTn9FkYzDQt338gGlaXxblwW28FJVABqRdVfW/z2BcgcFse0u6o3t7deAcX0jSa6XtaZ5J08q6JVcsyXiUsZDSgNzIHbna0GA5mOc89NBDD/1b1kc0EH09n1uC/m3oxbndEPTQQ//H2AakrVpZ6HfMop9iJBKJRCKRSCQSiUQikcgzy21AbqsHVavub35cUBqgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCcd9kG5Ech9033N74AgUAgEAgEAoFAjEK/W97X1en48Um/X7YHjcFHWbcd3JhPzEgj/Q7bwIzT/n8H4yDToK1PKthst8FmxHYwpoz1Qq6P05lyoA0MqbdlxCgPjVDDiK0JI/YqjDP/tS1toEj9LROa0kGoYbYqtB0TRpOVaw+0gUx4W8achakRasiTNSFPXoVx7L+2pQ0Ukb9lytnwnGsYGmGoj8MFZRi9KqPuklGf/VlXmr5KI7ouNbyBwzfH8vUzlohBmbE09j+kge1hSPnKszTQBvaXXG4p4tA+dg25fyosa2C8MhWWNlD4pyJhYTK8Qhqm/qmwrIHZylRYuoec+qciSXg4TEUH/VNhWQOjlamwtIGxfypSzsXwnaFh4p8KyxqYrUyFpXsY0cWp6PZDVefVrtsRn0lzlKUGo88S6l4wmnbPi5aeyrwlV+RQle0dCUibH9T3qlT61PW3T90JWe9Vp6Dvs0wfq1+3xanJq3K037rbKHlU6r540uovsr29y8s98W57fu18m/JqF7YVv3a8C5jRJafjvpY7pcWfZStvZKPe2VPeiVy6QOfbLqpG7T6YT29KRRjrO3rR5x/yqpDt8Lzp40bJg4XycCxUd8DMvvH3Xyz7Nz36oz/6oz/6oz/6oz/6X2T/tP8/wfQybx790R/9/5/+4rJvH/3RH/3RH/3R/wL6bwNSq4fc/oaeBQgEAoFAIBAIBGIUg3/wqyzvVzyEvHfaeJ2DYkzP7YLj1QsmQYd2PTJiSrt+wMnquQvQpR1TzaT53PA3Xr1g83No14UjprTr6Jusnvv4oim9YN4b0wuGvRE9M+lN6Lkzj09p1/0zeWBzE9549YL1zqFdw52Y0q7Lbrx6wVvn0K6jTkxp10Y3WT03z7m0Y5kTU9r1yY1XL7jjHNr1xIkp7RrhhtV6nH+eZJG3g0+4+2lYPardddnmhXVldS/Sy2+NjGp1
  slo: uptime
  start: '2026-10-10T00:00:00Z'
  written: '2026-12-30T10:19:15Z'
