# Gates pull requests on the plan's thresholds. Put this file under CODEOWNERS: a pull request runs its own copy of it.
name: benchlock

on:
  pull_request:
  merge_group:
  # A push run's artifact is the baseline of the pull requests that start from its commit.
  push:
    branches: [main]
  # Start it by hand on that branch when the artifact has expired.
  workflow_dispatch:

permissions: {}

jobs:
  gate:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      actions: read # to fetch the baseline
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: benchlock/benchlock@v1
        with:
          plan: benchlock/plan.json
          # A change of truth, regions, evaluator or thresholds fails until its digest is in this repository variable,
          # or in .github/benchlock-accepted on the base branch. Only that file reaches a pull request from a fork.
          accept: ${{ vars.BENCHLOCK_ACCEPT }}
