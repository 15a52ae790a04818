# The one source of the kustomize base, the Helm chart and `modwarden manifests`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: modwarden-modules
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-modules, app.kubernetes.io/part-of: modwarden }
---
# A module's manifest may hold any object, and grant its operator any right. Whoever can create such RBAC rules can
# give itself the rest, so a shorter list here would only look safer.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: modwarden-modules
  labels: { app.kubernetes.io/name: modwarden-modules, app.kubernetes.io/part-of: modwarden }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin }
subjects:
  - { kind: ServiceAccount, name: modwarden-modules, namespace: kcp-system }
---
apiVersion: v1
kind: Service
metadata:
  name: modwarden-modules
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-modules, app.kubernetes.io/part-of: modwarden }
spec:
  selector: { app.kubernetes.io/name: modwarden-modules }
  ports:
    - { name: webhooks, port: 443, targetPort: webhooks }
    - { name: metrics, port: 8080, targetPort: metrics }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: modwarden-modules
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-modules, app.kubernetes.io/part-of: modwarden }
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app.kubernetes.io/name: modwarden-modules }
  template:
    metadata:
      labels: { app.kubernetes.io/name: modwarden-modules, app.kubernetes.io/part-of: modwarden }
    spec:
      serviceAccountName: modwarden-modules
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
            matchLabels: { app.kubernetes.io/name: modwarden-modules }
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: modwarden
          # What `make image` builds.
          image: modwarden:dev
          args: [serve, modules]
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
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: modwarden-modules
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-modules, app.kubernetes.io/part-of: modwarden }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: modwarden-modules }
