# All that a manager in the control plane needs. RBAC cannot select by label, so it can read every module's settings.
apiVersion: v1
kind: ServiceAccount
metadata: { name: broker-central, namespace: kcp-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: broker-central, namespace: kcp-system }
rules:
  - { apiGroups: [operator.kyma-project.io], resources: [moduleconfigs], verbs: [get, list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: broker-central, namespace: kcp-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: broker-central }
subjects:
  - { kind: ServiceAccount, name: broker-central, namespace: kcp-system }
