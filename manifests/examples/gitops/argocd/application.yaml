apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: modules
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: main
    path: cluster
    directory: { recurse: true }
  destination: { server: 'https://kubernetes.default.svc', namespace: kcp-system }
  syncPolicy:
    # The Kyma opts out of pruning by its annotation.
    automated: { prune: true, selfHeal: true }
    # A stored manifest may be too large for the annotation that a client-side apply needs.
    syncOptions: [ServerSideApply=true]
