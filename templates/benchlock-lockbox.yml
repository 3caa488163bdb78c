# Scores the sealed plans in lockbox/ every night, and does nothing while there are none. Set it up as benchlock's
# docs/lockbox.md says, and put this file under CODEOWNERS: whoever can change it can read the truth.
name: benchlock lockbox

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: benchlock-lockbox

jobs:
  plan:
    name: Plan
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    outputs:
      callers: ${{ steps.validate.outputs.matrix }}
      plans: ${{ steps.validate.outputs.plan-matrix }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: benchlock/benchlock/actions/validate@v1
        id: validate
        if: hashFiles('lockbox/*.json') != ''
        with:
          plan: lockbox/*.json

  # Callers run here, with no secret and no truth.
  freeze:
    name: Freeze ${{ matrix.run_id }} ${{ matrix.only }}
    needs: plan
    if: needs.plan.outputs.callers != ''
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.callers) }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      # Stage the files that `benchlock inputs PLAN --only ID` lists, and pull the caller's image.
      - id: freeze
        uses: benchlock/benchlock/actions/freeze@v1
        with:
          plan: ${{ matrix.plan }}
          only: ${{ matrix.only }}

  # The only job with the key. It runs no caller. A sample whose caller failed stops here, and the others go on.
  evaluate:
    name: Evaluate ${{ matrix.run_id }}
    needs: [plan, freeze]
    if: ${{ !cancelled() && needs.plan.outputs.plans != '' }}
    runs-on: ubuntu-24.04
    # In a private repository, an environment protects a secret only on a paid GitHub plan.
    environment: lockbox # Create it first, limited to the default branch. A missing one is created unprotected.
    permissions:
      contents: write # to append to the ledger's branch
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.plans) }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      # Stage the reference, and the callable and target regions.
      - id: evaluate
        uses: benchlock/benchlock/actions/evaluate@v1
        with:
          plan: ${{ matrix.plan }}
          identity: ${{ secrets.LOCKBOX_IDENTITY }}

  verify:
    name: Verify ${{ matrix.run_id }}
    needs: [plan, evaluate]
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.plans) }}
    steps:
      - uses: benchlock/benchlock/actions/verify@v1
        with:
          artifact: benchlock-${{ matrix.run_id }}
          whole: true
