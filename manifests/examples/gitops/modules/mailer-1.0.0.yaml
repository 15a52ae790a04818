# It ships a Queue, so it cannot be installed before the broker. No such image is published.
apiVersion: example.modwarden.dev/v1
kind: Queue
metadata:
  name: outgoing-mail
spec:
  durable: true
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mailer
spec:
  selector:
    matchLabels: { app: mailer }
  template:
    metadata:
      labels: { app: mailer }
    spec:
      containers:
        - name: mailer
          image: example.com/mailer:1.0.0
