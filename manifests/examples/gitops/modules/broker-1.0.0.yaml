# An operator in miniature: one CRD and its manager. No such image is published.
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
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: broker-manager
spec:
  replicas: 1
  selector:
    matchLabels: { app: broker-manager }
  template:
    metadata:
      labels: { app: broker-manager }
    spec:
      containers:
        - name: manager
          image: example.com/broker-manager:1.0.0
