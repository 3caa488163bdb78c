# Runs every action as users do, on hosted runners, with the real artifact service and real images.
name: Actions

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  comparison:
    runs-on: ubuntu-24.04
    outputs:
      digest: ${{ steps.execute.outputs.manifest-digest }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: ./actions/setup
        with:
          miniwdl: none
      - name: Stage the examples
        run: |
          sudo apt-get update && sudo apt-get install --yes freebayes bcftools
          benchlock doctor
          benchlock init example
          cd examples/na12878
          sh stage.sh
          benchlock pin plan.json
      - uses: ./actions/validate
        id: validate
        with:
          plan: examples/na12878/plan.json
      - uses: ./actions/dry-run
        with:
          plan: examples/na12878/plan.json
          isolation: podman
      - uses: ./actions/execute
        id: execute
        with:
          plan: examples/na12878/plan.json
          approve: ${{ steps.validate.outputs.plan-digest }}
          profile: strict
      - uses: ./
        with:
          plan: example/benchlock/plan.json
      - uses: ./actions/pr-gate
        with:
          plans: example/benchlock/plan.json

  # Commands that start no tool run on every system.
  verify:
    needs: comparison
    strategy:
      matrix:
        system: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: ./actions/verify
        with:
          artifact: benchlock-na12878
          expect: ${{ needs.comparison.outputs.digest }}
          whole: true
      - uses: ./actions/gate
        with:
          artifact: benchlock-example
      - run: npm start

  lockbox:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - name: Seal the example
        run: |
          command -v age-keygen || { sudo apt-get update && sudo apt-get install --yes age; }
          age-keygen -o key
          node bin/benchlock.js init example
          node bin/benchlock.js seal example/benchlock/plan.json --recipient "$(age-keygen -y key)" \
            --ledger ledger.jsonl --max-openings 1
          for sealed in example/benchlock/data/*.age; do rm "${sealed%.age}"; done
      - uses: ./actions/freeze
        with:
          plan: example/benchlock/plan.json
      - uses: ./actions/evaluate
        with:
          plan: example/benchlock/plan.json
          identity: key
          ledger-file: ledger.jsonl
          artifact-name: lockbox

  wdl:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: ./actions/setup
        with:
          images: fixtures
      - uses: ./actions/wdl-check
        with:
          sources: bundles/*/*
      - uses: ./actions/fixture-test
        with:
          fixtures: fixtures
      - name: Allow runs on the fixture's reads
        run: |
          echo "{\"input_roots\": [\"fixtures\"], \"runs_root\": \"$HOME/runs\"}" >benchlock.json
          echo "{\"fastq_qc.reads\": [\"$PWD/fixtures/fastq-qc/random.fastq\"]}" >inputs.json
      - uses: ./actions/wdl-plan
        id: plan
        with:
          bundle: fastq-qc@1.2.0
          inputs: inputs.json
      - uses: ./actions/wdl-run
        with:
          bundle: fastq-qc@1.2.0
          inputs: inputs.json
          approve: ${{ steps.plan.outputs.plan-digest }}
      - uses: ./actions/center
