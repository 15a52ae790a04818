# Two versions and a channel. The links expect this folder to be served on 127.0.0.1:8000.
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  name: broker-1.0.0
  namespace: kcp-system
  annotations:
    modwarden.dev/manager-finalizer: example.modwarden.dev/broker
spec:
  moduleName: broker
  version: 1.0.0
  resources:
    - name: rawManifest
      link: http://127.0.0.1:8000/broker-1.0.0.yaml
  manager: { group: apps, version: v1, kind: Deployment, name: broker-manager, namespace: kyma-system }
  associatedResources:
    - { group: example.modwarden.dev, version: v1, kind: Queue }
  data:
    apiVersion: example.modwarden.dev/v1
    kind: Broker
    metadata:
      name: default
    spec:
      retentionDays: 7
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  name: broker-1.0.1
  namespace: kcp-system
  annotations:
    modwarden.dev/manager-finalizer: example.modwarden.dev/broker
spec:
  moduleName: broker
  version: 1.0.1
  resources:
    - name: rawManifest
      link: http://127.0.0.1:8000/broker-1.0.1.yaml
  manager: { group: apps, version: v1, kind: Deployment, name: broker-manager, namespace: kyma-system }
  associatedResources:
    - { group: example.modwarden.dev, version: v1, kind: Queue }
  data:
    apiVersion: example.modwarden.dev/v1
    kind: Broker
    metadata:
      name: default
    spec:
      retentionDays: 7
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleReleaseMeta
metadata:
  name: broker
  namespace: kcp-system
spec:
  moduleName: broker
  channels:
    - channel: regular
      version: 1.0.0
