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
  suite:
    strategy:
      fail-fast: false
      matrix:
        provider: [local, kind]
    runs-on: ubuntu-24.04
    timeout-minutes: 65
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
          key: cronproof-${{ matrix.provider }}-${{ hashFiles('e2e/cronproof_e2e/**/*.py', 'requirements-dev.txt') }}
          restore-keys: cronproof-${{ matrix.provider }}-
      - run: make setup
      - name: Run the cluster tests
        # Ends before the job's own limit, so that diagnostics are still uploaded.
        timeout-minutes: 55
        env:
          PROVIDER: ${{ matrix.provider }}
        run: |
          as=()
          if [ "$PROVIDER" = local ]; then
            # As root, limits are enforced, and AppArmor's rule on user namespaces does not apply.
            as=(sudo env "PATH=$PATH" "LD_LIBRARY_PATH=$LD_LIBRARY_PATH" "CRONPROOF_CACHE=$HOME/.cache/cronproof")
            trap 'sudo chown -R "$USER" ~/.cache/cronproof .' EXIT
            mkdir -p ~/.cache/cronproof
            "${as[@]}" .venv/bin/python -m cronproof_e2e setup
          fi
          "${as[@]}" .venv/bin/cronproof doctor
          "${as[@]}" .venv/bin/python -m harness.programs
          "${as[@]}" .venv/bin/pytest e2e -m cluster --numprocesses 4 \
            --e2e-provider="$PROVIDER" --e2e-require --junitxml=e2e-diagnostics/junit.xml
      - name: Upload events, logs and objects
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: e2e-diagnostics-${{ matrix.provider }}
          path: e2e-diagnostics
          if-no-files-found: ignore
          retention-days: 7

  # Programs resolve, and images build, on the hosts that the suite does not run on.
  platforms:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: make setup
      - run: .venv/bin/pytest e2e/tests/clusters/test_platforms.py e2e/tests/clusters/test_images.py
