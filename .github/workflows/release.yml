name: Release

on:
  push:
    tags: ["v*.*.*"]

permissions: {}

jobs:
  release:
    runs-on: ubuntu-24.04
    permissions:
      contents: write # to create the release
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - name: Check that the tag, the bundle and the changelog agree with the source
        run: |
          npm ci --ignore-scripts
          scripts/check-generated.sh
          test "v$(node bin/benchlock.js --version)" = "$GITHUB_REF_NAME"
          grep --quiet --line-regexp "## ${GITHUB_REF_NAME#v}" CHANGELOG.md
      - run: npm test
      - name: Publish the package
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" "$(npm pack --silent)" --verify-tag --notes-file CHANGELOG.md
