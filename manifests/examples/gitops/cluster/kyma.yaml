apiVersion: operator.kyma-project.io/v1beta2
kind: Kyma
metadata:
  name: default
  namespace: kcp-system
  annotations:
    # Deleting the Kyma asks for every module to be removed, so a moved file or a deleted application must not do it.
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  channel: regular
  modules:
    - name: mailer
    - name: broker
      patches:
        - target: { kind: Deployment, name: broker-manager }
          patch: |
            - op: replace
              path: /spec/replicas
              value: 2
