- id: cronproof
  name: cronproof lint
  description: Check Kubernetes CronJobs.
  entry: cronproof lint
  language: python
  types: [yaml]
  # One process sees all the files, which the checks across files need.
  require_serial: true
