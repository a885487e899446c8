#!/usr/bin/env bash
# Tags a commit that adds the built dist/ to HEAD, and leaves the branch and the index as they are.
set -euo pipefail
cd "$(dirname "$0")/.."

tag="v$(node -p 'require("./package.json").version')"
[ -z "$(git status --porcelain)" ] || { echo "Commit your changes first." >&2; exit 1; }
[ "$(cat dist/source-id 2>/dev/null)" = "$(node scripts/source-id.js)" ] || node scripts/build.js

scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
export GIT_INDEX_FILE="$scratch/index"
git read-tree HEAD
git add --force dist
git tag "$tag" "$(git commit-tree -p HEAD -m "Build $tag" "$(git write-tree)")"
echo "$tag"
