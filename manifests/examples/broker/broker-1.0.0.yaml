# An example operator. A Broker configures it, and each Queue that a user makes needs it alive.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: brokers.example.modwarden.dev
spec:
  group: example.modwarden.dev
  scope: Namespaced
  names: { kind: Broker, plural: brokers }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                retentionDays: { type: integer, minimum: 1 }
            status: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.example.modwarden.dev
spec:
  group: example.modwarden.dev
  scope: Namespaced
  names: { kind: Queue, plural: queues }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                durable: { type: boolean }
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: broker-manager
  namespace: kyma-system
---
# All that `modwarden guard` needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: broker-manager
rules:
  - apiGroups: [example.modwarden.dev]
    resources: [brokers, brokers/status]
    verbs: [get, list, watch, patch]
  - apiGroups: [example.modwarden.dev]
    resources: [queues]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: broker-manager
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: broker-manager }
subjects:
  - { kind: ServiceAccount, name: broker-manager, namespace: kyma-system }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: broker-manager
  namespace: kyma-system
spec:
  selector:
    matchLabels: { app: broker-manager }
  template:
    metadata:
      labels: { app: broker-manager }
    spec:
      serviceAccountName: broker-manager
      containers:
        - name: manager
          # No such image is published: in the sandbox, run `modwarden` with these arguments yourself.
          image: example.com/broker-manager:1.0.0
          args:
            - guard
            - --cr=Broker.example.modwarden.dev/default
            - --finalizer=example.modwarden.dev/broker
            - --watch=Queue.example.modwarden.dev
