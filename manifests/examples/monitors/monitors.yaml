# One monitor of each kind.
apiVersion: monitors.modwarden.dev/v1alpha1
kind: MonitorStore
metadata: { name: buildpacks }
spec:
  clusterStore: default
  images: [paketobuildpacks/java:latest, paketobuildpacks/nodejs:latest]
---
apiVersion: monitors.modwarden.dev/v1alpha1
kind: MonitorStack
metadata: { name: jammy }
spec:
  clusterStack: jammy
  buildImage: paketobuildpacks/build-jammy-base:latest
  runImage: paketobuildpacks/run-jammy-base:latest
  interval: 1h
---
apiVersion: monitors.modwarden.dev/v1alpha1
kind: MonitorMavenSource
metadata: { name: orders, namespace: shop }
spec:
  image: orders
  repository: https://maven.example.com/releases
  groupId: com.example
  artifactId: orders
  versions: '[1.0,2.0-alpha)'
  secretRef: { name: maven }
---
apiVersion: monitors.modwarden.dev/v1alpha1
kind: MonitorGitSource
metadata: { name: web, namespace: shop }
spec:
  image: web
  url: https://git.example.com/shop/web.git
  semver: ^1
---
apiVersion: monitors.modwarden.dev/v1alpha1
kind: MonitorModule
metadata: { name: broker-patches, namespace: kcp-system }
spec:
  module: broker
  channel: regular
  repository: registry.example.com/modules
  semver: ~1.0
