apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: example.modwarden.dev/v1
kind: Queue
metadata:
  name: orders
  namespace: shop
spec:
  durable: true
