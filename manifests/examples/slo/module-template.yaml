# Installs the SLO add-on as a module, which cannot be removed while an SLO or any other of its objects exists:
#   modwarden manifests slo --image IMAGE | modwarden publish module-template.yaml --manifest - --enable
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  name: slo-0.1.0
spec:
  moduleName: slo
  version: 0.1.0
  manager: { group: apps, version: v1, kind: Deployment, name: modwarden-slo }
  associatedResources:
    - { group: openslo.com, version: v1, kind: SLO }
    - { group: openslo.com, version: v1, kind: SLI }
    - { group: openslo.com, version: v1, kind: Datasource }
    - { group: openslo.com, version: v1, kind: Service }
    - { group: openslo.com, version: v1, kind: AlertPolicy }
    - { group: openslo.com, version: v1, kind: AlertCondition }
    - { group: openslo.com, version: v1, kind: AlertNotificationTarget }
