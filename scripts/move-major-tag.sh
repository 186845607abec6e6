#!/bin/bash
# Points vMAJOR on origin at the release TAG, unless a later release of that major version exists.
set -euo pipefail

fail() {
  echo "$1" >&2
  exit 1
}

tag=${1:?usage: move-major-tag.sh TAG}
[[ $tag =~ ^(v[0-9]+)\.[0-9]+\.[0-9]+$ ]] || fail 'expected a tag such as v1.2.3'
major=${BASH_REMATCH[1]}

version=$(git show "refs/tags/$tag:package.json" | node -p 'JSON.parse(fs.readFileSync(0)).version')
[[ v$version == "$tag" ]] || fail "package.json says $version at $tag"

newest=$(git ls-remote --tags --refs origin | grep -oE "refs/tags/$major\.[0-9]+\.[0-9]+$" | sort -V | tail -n 1)
if [[ $newest == "refs/tags/$tag" ]]; then
  git push --force origin "refs/tags/$tag^{commit}:refs/tags/$major"
else
  echo "$major stays, because ${newest#refs/tags/} is later."
fi
