# Gates each pull request's WDL on the plan's thresholds. Put this file under CODEOWNERS: it fills the plan's slot.
name: pipeline

on:
  pull_request:
  push:
    branches: [main]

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
          plan: plan.json
          slot: wdl=main.wdl
