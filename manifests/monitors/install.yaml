# The one source of the kustomize base, the Helm chart and `modwarden manifests`.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: modwarden-monitors
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-monitors, app.kubernetes.io/part-of: modwarden }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: modwarden-monitors
  labels: { app.kubernetes.io/name: modwarden-monitors, app.kubernetes.io/part-of: modwarden }
rules:
  - apiGroups: [monitors.modwarden.dev]
    resources: [monitorstores, monitorstacks, monitormavensources, monitorgitsources, monitormodules]
    verbs: [list, watch]
  - apiGroups: [monitors.modwarden.dev]
    resources:
      - monitorstores/status
      - monitorstacks/status
      - monitormavensources/status
      - monitorgitsources/status
      - monitormodules/status
    verbs: [patch]
  - { apiGroups: [kpack.io], resources: [clusterstores, clusterstacks, images], verbs: [get, patch] }
  # Those that monitors name. It cannot list them.
  - { apiGroups: [''], resources: [secrets], verbs: [get] }
  - { apiGroups: [''], resources: [events], verbs: [create] }
  # At its start it checks that its CRDs have the fields that it writes.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - monitorstores.monitors.modwarden.dev
      - monitorstacks.monitors.modwarden.dev
      - monitormavensources.monitors.modwarden.dev
      - monitorgitsources.monitors.modwarden.dev
      - monitormodules.monitors.modwarden.dev
    verbs: [get]
  # A verdict names only the objects that the user could list. Asking that stores nothing.
  - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
  # It registers its own webhook, which its binding owns.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [modwarden-monitors]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings]
    resourceNames: [modwarden-monitors]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: modwarden-monitors
  labels: { app.kubernetes.io/name: modwarden-monitors, app.kubernetes.io/part-of: modwarden }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: modwarden-monitors }
subjects:
  - { kind: ServiceAccount, name: modwarden-monitors, namespace: kcp-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: modwarden-monitors
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-monitors, app.kubernetes.io/part-of: modwarden }
rules:
  # For MonitorModule. Whoever can write the catalogue is in effect cluster-admin, so drop these where you have none.
  - { apiGroups: [operator.kyma-project.io], resources: [moduletemplates], verbs: [get, create] }
  - { apiGroups: [operator.kyma-project.io], resources: [modulereleasemetas], verbs: [get, patch] }
  # RBAC cannot tie a plain create to a name.
  - { apiGroups: [''], resources: [secrets], verbs: [create] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create] }
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [modwarden-monitors-tls]
    verbs: [list, watch, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [modwarden-monitors]
    verbs: [get, list, watch, update]
  # A dry run, by which /readyz learns that the API server calls the webhook.
  - apiGroups: [monitors.modwarden.dev]
    resources: [monitorgitsources]
    resourceNames: [modwarden-probe]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: modwarden-monitors
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-monitors, app.kubernetes.io/part-of: modwarden }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: modwarden-monitors }
subjects:
  - { kind: ServiceAccount, name: modwarden-monitors, namespace: kcp-system }
---
apiVersion: v1
kind: Service
metadata:
  name: modwarden-monitors
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-monitors, app.kubernetes.io/part-of: modwarden }
spec:
  selector: { app.kubernetes.io/name: modwarden-monitors }
  ports:
    - { name: webhooks, port: 443, targetPort: webhooks }
    - { name: metrics, port: 8080, targetPort: metrics }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: modwarden-monitors
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-monitors, app.kubernetes.io/part-of: modwarden }
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app.kubernetes.io/name: modwarden-monitors }
  template:
    metadata:
      labels: { app.kubernetes.io/name: modwarden-monitors, app.kubernetes.io/part-of: modwarden }
    spec:
      serviceAccountName: modwarden-monitors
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
            matchLabels: { app.kubernetes.io/name: modwarden-monitors }
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: modwarden
          # What `make image` builds.
          image: modwarden:dev
          args: [serve, monitors]
          env:
            - name: MODWARDEN_NAMESPACE
              valueFrom:
                fieldRef: { fieldPath: metadata.namespace }
            # Names are looked up on these threads, and a name server that hangs holds one.
            - { name: UV_THREADPOOL_SIZE, value: '32' }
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
  name: modwarden-monitors
  namespace: kcp-system
  labels: { app.kubernetes.io/name: modwarden-monitors, app.kubernetes.io/part-of: modwarden }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: modwarden-monitors }
