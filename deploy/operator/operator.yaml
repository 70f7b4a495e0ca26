# Generated from charts/slo-operator by `make generate`. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slo-operator
  labels:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/version: 0.1.0
rules:
- apiGroups:
  - slo-operator.dev
  resources:
  - servicelevelobjectives
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - slo-operator.dev
  resources:
  - servicelevelobjectives/status
  - servicelevelobjectives/finalizers
  verbs:
  - update
- apiGroups:
  - slo-operator.dev
  resources:
  - errorbudgetledgers
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - slo-operator.dev
  resources:
  - maintenancewindows
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - slo-operator.dev
  resources:
  - maintenancewindows/status
  verbs:
  - update
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - create
- apiGroups:
  - monitoring.coreos.com
  resources:
  - prometheusrules
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slo-operator-edit
  labels:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-edit: 'true'
rules:
- apiGroups:
  - slo-operator.dev
  resources:
  - servicelevelobjectives
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slo-operator-maintenance
  labels:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-admin: 'true'
rules:
- apiGroups:
  - slo-operator.dev
  resources:
  - maintenancewindows
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slo-operator-view
  labels:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
rules:
- apiGroups:
  - slo-operator.dev
  resources:
  - servicelevelobjectives
  - errorbudgetledgers
  - maintenancewindows
  - slotemplates
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: slo-operator
  labels:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: slo-operator
subjects:
- kind: ServiceAccount
  name: slo-operator
  namespace: slo-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: slo-operator
  namespace: slo-operator
  labels:
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/version: 0.1.0
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: slo-operator
      app.kubernetes.io/instance: slo-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: slo-operator
        app.kubernetes.io/name: slo-operator
        app.kubernetes.io/version: 0.1.0
      annotations:
        checksum/config: 44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a
        prometheus.io/port: '8080'
        prometheus.io/scrape: 'true'
    spec:
      serviceAccountName: slo-operator
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: operator
        image: slo-operator:0.1.0
        imagePullPolicy: IfNotPresent
        args:
        - run
        - --leader-elect
        - --lease-name=slo-operator
        - --listen=:8080
        - --prometheus-url=http://prometheus-operated.monitoring.svc:9090
        - --rules=auto
        - --scrape-interval=30s
        - --workers=64
        - --log-level=info
        - --log-format=json
        ports:
        - name: http
          containerPort: 8080
        startupProbe:
          httpGet:
            path: /healthz
            port: http
          periodSeconds: 2
          timeoutSeconds: 5
          failureThreshold: 60
        livenessProbe:
          httpGet:
            path: /healthz
            port: http
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet:
            path: /readyz
            port: http
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          limits:
            memory: 512Mi
          requests:
            cpu: 100m
            memory: 160Mi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
        volumeMounts:
        - name: tmp
          mountPath: /tmp
      volumes:
      - name: tmp
        emptyDir:
          sizeLimit: 16Mi
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: slo-operator
            app.kubernetes.io/instance: slo-operator
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: slo-operator
  namespace: slo-operator
  labels:
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/version: 0.1.0
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: slo-operator
      app.kubernetes.io/instance: slo-operator
  policyTypes:
  - Ingress
  ingress:
  - ports:
    - port: http
      protocol: TCP
    from:
    - namespaceSelector:
        matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values:
          - cattle-monitoring-system
          - gke-gmp-system
          - gmp-system
          - kube-system
          - monitoring
          - observability
          - openshift-user-workload-monitoring
          - prometheus
          - slo-operator
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: slo-operator
  namespace: slo-operator
  labels:
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/version: 0.1.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: slo-operator
      app.kubernetes.io/instance: slo-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: slo-operator-leases
  namespace: slo-operator
  labels:
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/version: 0.1.0
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slo-operator-leases
  namespace: slo-operator
  labels:
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: slo-operator-leases
subjects:
- kind: ServiceAccount
  name: slo-operator
  namespace: slo-operator
---
apiVersion: v1
kind: Service
metadata:
  name: slo-operator
  namespace: slo-operator
  labels:
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/version: 0.1.0
spec:
  selector:
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/instance: slo-operator
  ports:
  - name: http
    port: 8080
    targetPort: http
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: slo-operator
  namespace: slo-operator
  labels:
    app.kubernetes.io/instance: slo-operator
    app.kubernetes.io/name: slo-operator
    app.kubernetes.io/version: 0.1.0
