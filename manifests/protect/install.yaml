# The one source of the kustomize base, the Helm chart and `modwarden manifests`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: modwarden-protect
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-protect, app.kubernetes.io/part-of: modwarden }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: modwarden-protect
  labels: { app.kubernetes.io/name: modwarden-protect, app.kubernetes.io/part-of: modwarden }
rules:
  # Any CRD may be deleted, and RBAC has no rule for custom resources alone. So it may read everything, Secrets too.
  - { apiGroups: ['*'], resources: ['*'], verbs: [get, list, watch] }
  - { apiGroups: [''], resources: [events], verbs: [create] }
  # A verdict names only the objects that the user could list. Asking that stores nothing.
  - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
  # It registers its own webhook, which its binding owns.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [modwarden-protect]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: modwarden-protect
  labels: { app.kubernetes.io/name: modwarden-protect, app.kubernetes.io/part-of: modwarden }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: modwarden-protect }
subjects:
  - { kind: ServiceAccount, name: modwarden-protect, namespace: kcp-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: modwarden-protect
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-protect, app.kubernetes.io/part-of: modwarden }
rules:
  # RBAC cannot tie a plain create to a name.
  - { apiGroups: [''], resources: [secrets], verbs: [create] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [modwarden-protect-tls]
    verbs: [update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [modwarden-protect]
    verbs: [update]
  # A dry run, by which /readyz learns that the API server calls the webhook.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [modwarden-probe]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: modwarden-protect
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-protect, app.kubernetes.io/part-of: modwarden }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: modwarden-protect }
subjects:
  - { kind: ServiceAccount, name: modwarden-protect, namespace: kcp-system }
---
apiVersion: v1
kind: Service
metadata:
  name: modwarden-protect
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-protect, app.kubernetes.io/part-of: modwarden }
spec:
  selector: { app.kubernetes.io/name: modwarden-protect }
  ports:
    - { name: webhooks, port: 443, targetPort: webhooks }
    - { name: metrics, port: 8080, targetPort: metrics }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: modwarden-protect
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-protect, app.kubernetes.io/part-of: modwarden }
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app.kubernetes.io/name: modwarden-protect }
  template:
    metadata:
      labels: { app.kubernetes.io/name: modwarden-protect, app.kubernetes.io/part-of: modwarden }
    spec:
      serviceAccountName: modwarden-protect
      # Their variables would be taken for flags.
      enableServiceLinks: false
      nodeSelector: { kubernetes.io/os: linux }
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        # Not required, so that a cluster of one node runs both.
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: modwarden-protect }
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: modwarden
          # What `make image` builds.
          image: modwarden:dev
          args: [serve, protect]
          env:
            - name: MODWARDEN_NAMESPACE
              valueFrom:
                fieldRef: { fieldPath: metadata.namespace }
          ports:
            - { name: webhooks, containerPort: 9443 }
            - { name: metrics, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            # Plain /readyz waits for a call through the Service, which has no endpoint until this probe passes.
            httpGet: { path: '/readyz?serving', port: metrics }
            periodSeconds: 3
            timeoutSeconds: 3
          resources:
            requests: { cpu: 100m, memory: 160Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: modwarden-protect
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-protect, app.kubernetes.io/part-of: modwarden }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: modwarden-protect }
