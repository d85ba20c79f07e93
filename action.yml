name: cronproof lint
description: Check Kubernetes CronJobs, and annotate the pull request.
inputs:
  paths:
    description: Files, folders, charts or kustomizations, one to a line.
    default: "."
  values:
    description: Values files for a chart, one to a line.
    default: ""
  profile:
    description: valid, recommended or strict. By default, that of .cronproof.yaml, else recommended.
    default: ""
  kube-version:
    description: The cluster's version, such as "1.30".
    default: ""
  baseline:
    description: A file from --write-baseline. Only findings that are not in it fail.
    default: ""
  sarif-file:
    description: Also write the findings here as SARIF, for code scanning.
    default: ""
  require-cronjobs:
    description: Fail if no CronJob was checked.
    default: "true"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      # Inputs go through variables, so that the shell never reads them as code.
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PATHS: ${{ inputs.paths }}
        VALUES: ${{ inputs.values }}
        PROFILE: ${{ inputs.profile }}
        KUBE_VERSION: ${{ inputs.kube-version }}
        BASELINE: ${{ inputs.baseline }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        REQUIRE_CRONJOBS: ${{ inputs.require-cronjobs }}
      run: |
        venv="$RUNNER_TEMP/cronproof"
        if [ ! -x "$venv/bin/cronproof" ]; then
          "$PYTHON" -m venv "$venv"
          "$venv/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/requirements-dev.txt" "$GITHUB_ACTION_PATH"
        fi
        args=()
        [ -z "$PROFILE" ] || args+=("--profile=$PROFILE")
        [ -z "$KUBE_VERSION" ] || args+=("--kube-version=$KUBE_VERSION")
        [ -z "$BASELINE" ] || args+=("--baseline=$BASELINE")
        [ "$REQUIRE_CRONJOBS" != true ] || args+=(--require-cronjobs)
        while IFS= read -r file; do [ -z "$file" ] || args+=("--values=$file"); done <<<"$VALUES"
        while IFS= read -r path; do [ -z "$path" ] || args+=("${path/#-/./-}"); done <<<"$PATHS"
        if [ -n "$SARIF_FILE" ]; then
          "$venv/bin/cronproof" lint --format sarif "${args[@]}" >"$SARIF_FILE" || [ $? = 1 ]
        fi
        "$venv/bin/cronproof" lint --format github "${args[@]}"
