apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  name: mailer-1.0.0
  labels:
    operator.kyma-project.io/module-name: mailer
  annotations:
    modwarden.dev/requires: broker@^1.0
    modwarden.dev/manifest-digest: sha256:cbfe44777f0586c14c1c7dc491962423131d9fa6d72d4ea735ef73fb28b17777
  namespace: kcp-system
spec:
  moduleName: mailer
  version: 1.0.0
  resources:
    - name: rawManifest
      link: modwarden://sha256/cbfe44777f0586c14c1c7dc491962423131d9fa6d72d4ea735ef73fb28b17777
  manager:
    group: apps
    version: v1
    kind: Deployment
    name: mailer
---
apiVersion: v1
kind: Secret
metadata:
  name: modwarden-manifest-sha256-cbfe44777f0586c14c1c7dc491962423131d9fa6d72d4ea735ef73fb28b17777-0
  namespace: kcp-system
  labels:
    modwarden.dev/stored-manifest: printed
  annotations:
    modwarden.dev/manifest-digest: sha256:cbfe44777f0586c14c1c7dc491962423131d9fa6d72d4ea735ef73fb28b17777
    modwarden.dev/chunks: "1"
type: modwarden.dev/manifest
immutable: true
data:
  manifest.yaml.gz: H4sIAAAAAAAAA3WQO0/DQBCE+/sVI9FiJ2ld0yAhJBr6tW+wT7mX7vYCCPHfkQlJiARTrfbxzWpucK+oi8sVgqfGxlvUBKeYJMakGAkXq4r3tBj5kgqhCzGWtGfp8ZhQ27TABZkJV5Hb6F1daHsj2T2zVJfiAL5JyJ59SPZVimXsLQ+bw87sXbTD0doEqlhRGQwQJXBAajonF+cuiPOmZk7rzLYio+cALY2m67orK8m5Xsh3zD69B0b9A79SWc7cSs9JU1lrIIhOy4OM9HXAx4o9HeDTAMqQvSh/ln+xV/l/74CT3aopRRUXWeqpA3TX3+Gs75AvWU4pbI47w67f9lvzBY2CKyPOAQAA
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleReleaseMeta
metadata:
  name: mailer
  namespace: kcp-system
spec:
  moduleName: mailer
  channels:
    - channel: regular
      version: 1.0.0
