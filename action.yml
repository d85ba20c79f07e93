name: cronproof lint
description: Check Kubernetes CronJobs and annotate the pull request, and drill them on a real cluster.
inputs:
  paths:
    description: Folders, files, charts or kustomizations, one to a line.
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
    default: "false"
  require-rendered:
    description: Also fail if a remote chart that shows no sign of a CronJob could not be rendered.
    default: "false"
  fetch:
    description: Download remote charts, dependencies and bases. Leave it off for strangers' pull requests.
    default: "false"
  changed-only:
    description: On a pull request, check only the targets that its files feed.
    default: "true"
  lint:
    description: Set it to false to run only the drills.
    default: "true"
  drills:
    description: Drill files, one to a line. Their reports go to the job summary.
    default: ""
  drill-provider:
    description: What makes the drills' cluster, which is auto, local or kind.
    default: auto
  drill-reports:
    description: A folder for each drill file's HTML and JUnit report.
    default: ""
  diff:
    description: On a pull request, write what deploying it does to the job summary. "true", "false", or "fail" to fail on a hazard too. An unchecked CronJob fails unless this is "false".
    default: "true"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # The later steps read this file, so that the job's own environment stays as it was.
        settings="$RUNNER_TEMP/cronproof.env" venv="$RUNNER_TEMP/cronproof"
        [ ! -f "$settings" ] || exit 0
        # setup-python's interpreter needs its library path, which it sets only with update-environment.
        export LD_LIBRARY_PATH="$(dirname "$(dirname "$PYTHON")")/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv "$venv"
        "$venv/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/requirements-dev.txt" "$GITHUB_ACTION_PATH" py-rattler
        programs=$("$venv/bin/python" -I -m cronproof_e2e.programs helm kustomize)
        printf 'export LD_LIBRARY_PATH=%q PATH=%q\n' "$LD_LIBRARY_PATH" "$venv/bin:$programs:$PATH" >"$settings"
    - id: base
      if: github.event.pull_request
      shell: bash
      env:
        EVENT_BASE: ${{ github.event.pull_request.base.sha }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        # The event's base can lag behind the one that GitHub merged into, and the pull request would then be
        # blamed for what others pushed. cat-file shows the parents in a shallow clone too.
        read -r first second _ <<<"$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | xargs)"
        base=$EVENT_BASE
        if [ "$second" = "$EVENT_HEAD" ] || [[ $GITHUB_REF = refs/pull/*/merge && $(git rev-parse HEAD) = "$GITHUB_SHA" ]]; then
          base=$first
        elif [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          # The pull request's own branch is checked out, so its base is where it forked.
          git fetch --quiet --no-tags --depth=500 origin "$base" "$EVENT_HEAD" || true
        fi
        git cat-file -e "$base" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$base" || true
        echo "commit=$(git merge-base "$base" HEAD 2>/dev/null || echo "$base")" >>"$GITHUB_OUTPUT"
    - id: lint
      if: inputs.lint != 'false'
      shell: bash
      # Inputs go through variables, so that the shell never reads them as code.
      env:
        PATHS: ${{ inputs.paths }}
        VALUES: ${{ inputs.values }}
        PROFILE: ${{ inputs.profile }}
        KUBE_VERSION: ${{ inputs.kube-version }}
        BASELINE: ${{ inputs.baseline }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        REQUIRE_CRONJOBS: ${{ inputs.require-cronjobs }}
        REQUIRE_RENDERED: ${{ inputs.require-rendered }}
        FETCH: ${{ inputs.fetch }}
        CHANGED_ONLY: ${{ inputs.changed-only }}
        BASE: ${{ steps.base.outputs.commit }}
      run: |
        source "$RUNNER_TEMP/cronproof.env"
        args=()
        [ -z "$PROFILE" ] || args+=("--profile=$PROFILE")
        [ -z "$KUBE_VERSION" ] || args+=("--kube-version=$KUBE_VERSION")
        [ -z "$BASELINE" ] || args+=("--baseline=$BASELINE")
        [ "$FETCH" != true ] || args+=(--fetch)
        while IFS= read -r file; do [ -z "$file" ] || args+=("--values=$file"); done <<<"$VALUES"
        while IFS= read -r path; do [ -z "$path" ] || args+=("${path/#-/./-}"); done <<<"$PATHS"
        if [ -n "$SARIF_FILE" ]; then
          # It covers every target, or code scanning would take the others' alerts for fixed.
          # Python also exits 1 when it crashes, and an unchecked CronJob exits 2, so the report itself decides.
          cronproof lint --format sarif "${args[@]}" >"$SARIF_FILE" || true
          if ! python -I -m json.tool <"$SARIF_FILE" >/dev/null 2>&1; then
            rm -f "$SARIF_FILE"
            echo "::error title=cronproof::cronproof crashed or could not start, so nothing was checked."
            exit 2
          fi
        fi
        [ "$REQUIRE_CRONJOBS" != true ] || args+=(--require-cronjobs)
        [ "$REQUIRE_RENDERED" != true ] || args+=(--require-rendered)
        if [ "$CHANGED_ONLY" = true ] && [ -n "$BASE" ]; then
          if git cat-file -e "$BASE" 2>/dev/null; then
            args+=("--changed-since=$BASE")
          else
            echo "The pull request's base cannot be fetched, so every target is checked."
          fi
        fi
        cronproof lint --format github "${args[@]}"
    - id: diff
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.diff != 'false' && github.event.pull_request }}
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        VALUES: ${{ inputs.values }}
        FETCH: ${{ inputs.fetch }}
        BASELINE: ${{ inputs.baseline }}
        DIFF: ${{ inputs.diff }}
        BASE: ${{ steps.base.outputs.commit }}
      run: |
        source "$RUNNER_TEMP/cronproof.env"
        args=() status=0
        [ -z "$BASELINE" ] || args+=("--baseline=$BASELINE")
        [ "$FETCH" != true ] || args+=(--fetch)
        while IFS= read -r file; do [ -z "$file" ] || args+=("--values=$file"); done <<<"$VALUES"
        while IFS= read -r path; do [ -z "$path" ] || args+=("${path/#-/./-}"); done <<<"$PATHS"
        summary=$(cronproof diff --format markdown "--against=$BASE" "${args[@]}") || status=$?
        echo "${summary:-cronproof could not compare the CronJobs with the base. The log says why.}" >>"$GITHUB_STEP_SUMMARY"
        # A hazard fails the job only on request. What could not be compared always does.
        [[ $summary != *'**The comparison is incomplete.**'* ]] || exit 2
        [ "$status" = 1 ] && [ -n "$summary" ] && [ "$DIFF" != fail ] || exit "$status"
    - id: drill
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.drills != '' }}
      shell: bash
      env:
        DRILLS: ${{ inputs.drills }}
        PROVIDER: ${{ inputs.drill-provider }}
        REPORTS: ${{ inputs.drill-reports }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action-drills.sh"
