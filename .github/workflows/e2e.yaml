name: e2e

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: e2e-${{ github.ref }}
  cancel-in-progress: true

jobs:
  kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Restore the pinned programs and image layers
        uses: actions/cache@v4
        with:
          path: ~/.cache/cronproof
          key: cronproof-${{ runner.os }}-${{ hashFiles('e2e/cronproof_e2e/**/*.py', 'requirements-dev.txt') }}
          restore-keys: cronproof-${{ runner.os }}-
      - name: Install
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends busybox-static
          make setup
          .venv/bin/pip install --constraint requirements-dev.txt --editable '.[kind]'
      - name: Run the cluster tests on kind
        # Ends before the job's own limit, so that diagnostics are still uploaded.
        timeout-minutes: 35
        run: >-
          .venv/bin/pytest e2e -m cluster --numprocesses 4
          --e2e-provider=kind --e2e-require --junitxml=e2e-diagnostics/junit.xml
      - name: Upload events, logs and objects
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: e2e-diagnostics
          path: e2e-diagnostics
          if-no-files-found: ignore
          retention-days: 7
