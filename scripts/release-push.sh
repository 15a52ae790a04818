#!/usr/bin/env bash
# Builds the image that a release's chart names, for amd64 and arm64, and pushes it and then the chart.
# buildah and helm must be logged in to that registry.
set -euo pipefail
if [ $# -ne 1 ]; then
  echo "Usage: $0 CHART, the archive that release-files.sh made" >&2
  exit 2
fi
chart=$(realpath "$1")
cd "$(dirname "$0")/.."

image=$(helm show values "$chart" --jsonpath '{.image}')
# buildah 1.28 does not set BUILDPLATFORM for a FROM line by itself.
own=$(buildah info --format '{{.host.os}}/{{.host.arch}}')
built=localhost/modwarden-release
for arch in amd64 arm64; do
  buildah build --platform "linux/$arch" --build-arg "BUILDPLATFORM=$own" --tag "$built:$arch" .
done

# A builder that takes the other platform's base image still labels the result as asked, and no test runs the arm64 one.
base_of() { buildah inspect --type image --format '{{index .OCIv1.RootFS.DiffIDs 0}}' "$built:$1"; }
if [ "$(base_of amd64)" = "$(base_of arm64)" ]; then
  echo "buildah used one base image for both platforms, so nothing is pushed." >&2
  exit 1
fi

# The name is new each time, since a list that a failed run left would be added to.
list=$built:list-$$
buildah manifest create "$list" "containers-storage:$built:amd64" "containers-storage:$built:arm64"
buildah manifest push --all --rm "$list" "docker://$image"
helm push "$chart" "oci://${image%:*}/charts"
