# Replace OWNER/cronproof@TAG with your copy of cronproof.
name: CronJobs
on: pull_request
permissions:
  contents: read
  security-events: write
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/cronproof@TAG
        with:
          paths: k8s
          sarif-file: cronproof.sarif
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: cronproof.sarif
