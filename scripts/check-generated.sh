#!/usr/bin/env bash
# Fails unless the committed bundle and generated files are what the source gives.
set -euo pipefail

rm -rf build dist lib
npm run generate
npm run bundle
if [[ -n $(git status --porcelain) ]]; then
  git status --short
  echo "These files are stale. Run 'npm run generate && npm run bundle', and commit the result." >&2
  exit 1
fi
