#!/usr/bin/env bash
# Makes the files of a release: the chart and each component's install YAML, which name its image, and the npm package.
set -euo pipefail
if [ $# -ne 3 ]; then
  echo "Usage: $0 TAG REPOSITORY FOLDER, such as v0.1.0 registry.example.com/modwarden /tmp/release" >&2
  exit 2
fi
tag=$1
# The name of a git repository may have capitals, and that of an image may not.
repository=$(tr '[:upper:]' '[:lower:]' <<<"$2")
mkdir -p "$3"
folder=$(cd "$3" && pwd)
cd "$(dirname "$0")/.."

version=$(node --print 'require("./package.json").version')
chart_version=$(helm show chart manifests | sed -n 's/^version: //p')
if [ "$tag" != "v$version" ] || [ "$tag" != "v$chart_version" ]; then
  echo "The tag is $tag, but package.json has $version and manifests/Chart.yaml has $chart_version." >&2
  echo "Give both the same version, and tag that commit with v and the version." >&2
  exit 1
fi
image=$repository:$version

npm ci --ignore-scripts
# This builds dist/ too.
npm pack --pack-destination "$folder"
# helm gives the chart the same file name.
mv "$folder/modwarden-$version.tgz" "$folder/modwarden-npm-$version.tgz"

for file in manifests/*/install.yaml; do
  component=$(basename "$(dirname "$file")")
  node dist/src/cli/main.js manifests "$component" --image "$image" >"$folder/modwarden-$component.yaml"
done

chart=$(mktemp -d)
trap 'rm -rf "$chart"' EXIT
cp -R manifests/. "$chart"
sed "s|^image: .*|image: '$image'|" manifests/values.yaml >"$chart/values.yaml"
helm package "$chart" --app-version "$version" --destination "$folder"
