# An example operator that knows nothing of Modwarden. It serves Ledgers.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ledgers.books.example.com
spec:
  group: books.example.com
  scope: Namespaced
  names: { kind: Ledger, plural: ledgers }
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
                currency: { type: string }
            status: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ledger-operator
  namespace: default
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ledger-operator
rules:
  - apiGroups: [books.example.com]
    resources: [ledgers, ledgers/status]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ledger-operator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ledger-operator }
subjects:
  - { kind: ServiceAccount, name: ledger-operator, namespace: default }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger-operator
  namespace: default
spec:
  selector:
    matchLabels: { app: ledger-operator }
  template:
    metadata:
      labels: { app: ledger-operator }
    spec:
      serviceAccountName: ledger-operator
      containers:
        - name: manager
          image: example.com/ledger-operator:1.0.0 # No such image is published.
