#!/usr/bin/env bash
# Runs the cluster tests on the oldest Kubernetes and the newest Node that we support. The default run has the other ends.
set -euo pipefail
cd "$(dirname "$0")/.."

kubernetes=${KUBERNETES:-1.30.3}
node=${NODE_MAJOR:-24}
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/modwarden/matrix-$kubernetes-$node
if [ ! -x "$prefix/bin/kube-apiserver" ]; then
  command -v micromamba >/dev/null || { echo "make test-matrix needs micromamba on PATH." >&2; exit 2; }
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "kubernetes-server=$kubernetes" "kubernetes-client=$kubernetes" etcd "nodejs=$node"
fi

export PATH="$prefix/bin:$PATH" KUBEBUILDER_ASSETS="$prefix/bin"
echo "Node $(node --version), $(kube-apiserver --version)"
make test-cluster
make test-operators ONLY='each real module'
