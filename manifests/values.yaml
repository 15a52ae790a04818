# Required. A released chart names its own image; in a checkout, give the one that you built with `make image` and pushed.
image: ''
# False leaves the core out, for a cluster that runs only an add-on.
enabled: true
# More flags for `modwarden serve`, such as [--oci-registry-cred-secret=registry].
args: []
# Each is merged over what modules/install.yaml has. A list replaces its counterpart whole, except for env.
deployment: {} # Of the Deployment's spec, such as { replicas: 3 }
pod: {} # Of the pod's spec, such as { imagePullSecrets: [{ name: registry }] }
container: {} # Of the container, such as { env: [{ name: HTTPS_PROXY, value: ... }] }
# The add-ons, with the same keys as above.
monitors:
  enabled: false
  args: [] # Such as ['--allowed-hosts=ghcr.io,pkg-containers.githubusercontent.com']
  deployment: {}
  pod: {}
  container: {}
slo:
  enabled: false
  args: [] # Such as [--allow-http, --allowed-hosts=*.svc]
  deployment: {}
  pod: {}
  container: {}
# Guards the operators that Helm, Flux, Argo CD or kubectl installed.
protect:
  enabled: false
  args: [] # Such as [--contract=crd-drops-fields=deny]
  deployment: {}
  pod: {}
  container: {}
