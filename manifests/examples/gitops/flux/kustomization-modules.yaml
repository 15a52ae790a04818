apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: modules
  namespace: flux-system
spec:
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./cluster
  interval: 10m
  # The Kyma opts out by its annotation.
  prune: true
  # Deleting this Kustomization leaves the catalogue too, where a mandatory module would go with its ModuleReleaseMeta.
  deletionPolicy: Orphan
  wait: true
  timeout: 10m
