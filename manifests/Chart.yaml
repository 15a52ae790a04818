# This folder is also a Helm chart. Its one template reads the files that kustomize reads.
apiVersion: v2
name: modwarden
description: Install, upgrade and remove Kubernetes operators without stranding anyone's data
version: 0.1.0
kubeVersion: '>=1.30.0-0'
