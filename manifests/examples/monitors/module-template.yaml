# Installs the monitors as a module, which cannot be removed while a monitor exists:
#   modwarden manifests monitors --image IMAGE | modwarden publish module-template.yaml --manifest - --enable
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  name: monitors-0.1.0
spec:
  moduleName: monitors
  version: 0.1.0
  manager: { group: apps, version: v1, kind: Deployment, name: modwarden-monitors }
  associatedResources:
    - { group: monitors.modwarden.dev, version: v1alpha1, kind: MonitorStore }
    - { group: monitors.modwarden.dev, version: v1alpha1, kind: MonitorStack }
    - { group: monitors.modwarden.dev, version: v1alpha1, kind: MonitorMavenSource }
    - { group: monitors.modwarden.dev, version: v1alpha1, kind: MonitorGitSource }
    - { group: monitors.modwarden.dev, version: v1alpha1, kind: MonitorModule }
