name: Approved run

# Start it with no digest, and read the plan in the job's summary. Then start it again with that plan's digest.
on:
  workflow_dispatch:
    inputs:
      approve:
        description: The digest of the plan that you have read. Leave it empty to make a plan.
        type: string
      fingerprint:
        description: Optional. With the plan's fingerprint, a refusal names what has changed.
        type: string

permissions: {}

# Both jobs need a runner with the data mounted, Docker or Podman, and the same miniwdl. It need not be the same runner.
jobs:
  plan:
    if: ${{ !inputs.approve }}
    runs-on: self-hosted
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: benchlock/benchlock/actions/setup@v1
        with:
          images: fastq-qc@1.2.0
      - id: plan
        uses: benchlock/benchlock/actions/wdl-plan@v1
        with:
          bundle: fastq-qc@1.2.0
          inputs: inputs.json
          # The only output that leaves the runner. The HTML and ZIP reports can quote reads.
          disclose: summaries
      - name: Show the fingerprint
        run: printf 'Fingerprint:\n\n    %s\n' "$FINGERPRINT" >> "$GITHUB_STEP_SUMMARY"
        env:
          FINGERPRINT: ${{ steps.plan.outputs.fingerprint }}

  run:
    if: inputs.approve
    runs-on: self-hosted
    permissions:
      contents: read
    outputs:
      manifest-digest: ${{ steps.run.outputs.manifest-digest }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: benchlock/benchlock/actions/setup@v1
        with:
          images: fastq-qc@1.2.0
      - id: run
        uses: benchlock/benchlock/actions/wdl-run@v1
        with:
          bundle: fastq-qc@1.2.0
          inputs: inputs.json
          disclose: summaries
          approve: ${{ inputs.approve }}
          fingerprint: ${{ inputs.fingerprint }}
          artifact-name: evidence

  verify:
    needs: run
    runs-on: ubuntu-24.04
    steps:
      - uses: benchlock/benchlock/actions/verify@v1
        with:
          artifact: evidence
          expect: ${{ needs.run.outputs.manifest-digest }}
