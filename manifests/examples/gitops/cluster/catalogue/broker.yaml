apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  name: broker-1.0.0
  labels:
    operator.kyma-project.io/module-name: broker
  annotations:
    modwarden.dev/manifest-digest: sha256:0de4b9141b7275db5256fdb1bd5a88fb40fdaa15b75016ee03e95dca7ec4d1af
  namespace: kcp-system
spec:
  moduleName: broker
  version: 1.0.0
  resources:
    - name: rawManifest
      link: modwarden://sha256/0de4b9141b7275db5256fdb1bd5a88fb40fdaa15b75016ee03e95dca7ec4d1af
  manager:
    group: apps
    version: v1
    kind: Deployment
    name: broker-manager
  associatedResources:
    - group: example.modwarden.dev
      version: v1
      kind: Queue
---
apiVersion: v1
kind: Secret
metadata:
  name: modwarden-manifest-sha256-0de4b9141b7275db5256fdb1bd5a88fb40fdaa15b75016ee03e95dca7ec4d1af-0
  namespace: kcp-system
  labels:
    modwarden.dev/stored-manifest: printed
  annotations:
    modwarden.dev/manifest-digest: sha256:0de4b9141b7275db5256fdb1bd5a88fb40fdaa15b75016ee03e95dca7ec4d1af
    modwarden.dev/chunks: "1"
type: modwarden.dev/manifest
immutable: true
data:
  manifest.yaml.gz: H4sIAAAAAAAAA4WSS08cMRCE7/MrSsqVGVjlEvmG2EukCCVE4t7rKXbN+BW3vSxC/Pdo9sEGhJS+td3dVf3ZX3AdkTKL1FTgIoKLTmorNEiRuLlbQuIIVxVBoqxZBtwmaLMbuCBrwilyW3mnG45DJ9nds6hL0UCy464yzpkO0zcdXLrcLrrJxdHgpmlN4Y6aWrFc8sFFV12KXWCVUaqYDogSaPCnsVEH7iRkzyGk8UnKyDiM3HaaaefSdUktG3xeBKhNmQa3EqhZLMfjdDV4wcHRr1nmAtm3Iv6kitcO2B5W0lkH6I+2tot9CijLlqNBLY2no5qKrPn+zG4YxBwzzNzj9c/v919/Hy7wgvo8m0yrR9p6gV0/tRVLZKX2uXCv07c4xfQU+wdHP+pBAa9d3/cf6Gc9014y+/QcGOsnfFclTSz98YHfiBZm76yowbyo0tPWVA7+g1S7+SEr+j1AyfnjmD24ypC9VB6b/lGew/+3HziZmcOmWMVFFj1DPD3GyTzeYv89zx/CpnD5XsEshqvhqvsLr38F6gQDAAA=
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
