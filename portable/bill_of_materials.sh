#!/usr/bin/env bash
# Prints what the portable program holds, in CycloneDX's JSON.
# usage: portable/bill_of_materials.sh FOLDER VERSION, where FOLDER is that of libraries.sh
set -euo pipefail
folder=$1

debians() {
  local name version licence
  cat "$folder"/root/held/* | while read -r name version; do
    licence=$(sed -n "s/^$name //p" "$(dirname "$0")/licences")
    [[ $licence ]] || { echo "portable/licences has no line for $name" >&2; exit 1; }
    jq --null-input --arg name "$name" --arg version "$version" --arg licence "$licence" '{
      $name, $version, $licence, purl: "pkg:deb/debian/\($name)@\($version | @uri)?arch=source&distro=debian-12"}'
  done
}

compilers() {
  jq '{name, version, licence: .license, purl: "pkg:conda/\(.name)@\(.version)?channel=conda-forge"}' \
    "$folder"/toolchain/conda-meta/lib{gcc,stdcxx}-devel_linux-64-*.json
}

{ debians; compilers; } | jq --slurp --arg version "$2" '{
  bomFormat: "CycloneDX", specVersion: "1.5", version: 1,
  metadata: {component: {type: "application", name: "mitigation_exporter", $version}},
  components: map({type: "library", name, version, purl, licenses: [{expression: .licence}]})}'
