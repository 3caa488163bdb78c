name: Approved run

on: workflow_dispatch

permissions: {}

# Both jobs need a runner with the data mounted, Docker or Podman, and the same miniwdl. It need not be the same runner.
jobs:
  plan:
    runs-on: self-hosted
    permissions:
      contents: read
    outputs:
      digest: ${{ steps.plan.outputs.plan-digest }}
      fingerprint: ${{ steps.plan.outputs.fingerprint }}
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

  run:
    needs: plan
    runs-on: self-hosted
    # Create it with required reviewers first: an environment that does not exist is created unprotected.
    environment: production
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
          approve: ${{ needs.plan.outputs.digest }}
          fingerprint: ${{ needs.plan.outputs.fingerprint }}
          artifact-name: evidence

  verify:
    needs: run
    runs-on: ubuntu-24.04
    steps:
      - uses: benchlock/benchlock/actions/verify@v1
        with:
          artifact: evidence
          expect: ${{ needs.run.outputs.manifest-digest }}
