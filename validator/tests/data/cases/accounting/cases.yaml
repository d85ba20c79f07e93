broken-template-passes:
  right: A typo in a local template cannot deploy, so it is an error at that line.
  exit: [1]
  has: [qoute, 'cj\.yaml:6']
missing-helm:
  right: With no helm, the chart's CronJobs were not checked.
  run: mkdir ../bin && ln -s "$(command -v git)" ../bin/ && c=$(command -v cronproof) && PATH=$PWD/../bin "$c" lint .
  exit: [2]
  has: [helm]
stale-cached-failure:
  right: A failure that the environment caused is not remembered.
  run: HELM_DRIVER=bogus cronproof lint . >/dev/null 2>&1; cronproof lint .
  exit: [1]
  has: [time-zone]
nothing-to-check:
  right: A folder with no CronJob passes, and says that it found none.
  run: "echo 'a: 1' > settings.yaml && cronproof lint ."
  exit: [0]
env-file-hides-defaults:
  right: values.yaml alone renders a CronJob that the cluster refuses.
  exit: [1]
  has: [invalid-schedule]
env-folder-values:
  right: chart/env/prod.yaml is one of the chart's environments.
  exit: [1]
  has: [invalid-schedule, 'env/prod\.yaml']
test-overlay-hides-prod:
  right: An overlay under tests/ does not stand in for the one that it includes.
  exit: [1]
  has: [invalid-schedule]
ci-supplied-image:
  right: A value that CI supplies gets a stand-in, and the rest is checked.
  exit: [1]
  has: [invalid-schedule]
root-chart-remote-dependency:
  right: The local part is checked, as it is for the same chart in a subfolder.
  run: cronproof list . --format csv
  has: ['templates/job\.yaml']
terraform-helm-release:
  right: The values define a CronJob that could not be checked.
  exit: [2]
  has: ['main\.tf|values\.yaml']
switched-off:
  right: A CronJob that no values switch on is checked as if they did.
  has: [invalid-schedule]
unrelated-yaml-fails:
  right: Files that hold no CronJob never fail the run.
  exit: [0]
  lacks: [yaml-syntax]
vendored-fixture:
  right: Another project's test data is not deployed.
  exit: [0]
jsonnet-rbac-mention:
  right: The word is only an RBAC resource.
  exit: [0]
  lacks: [not-rendered]
invented-release-name:
  right: A name that is too long only under our guess of the release is no error.
  exit: [0]
api-version-at-patch:
  right: The finding names the base, which is the line to edit.
  has: ['base/job\.yaml']
baseline-hides-new-value:
  right: The schedule was "0 3 * * 7" when the baseline was written, and is now another fault.
  run: >-
    sed 's/0 3 \* \* \*/0 3 * * 7/' "$SOUND" > job.yaml && cronproof lint . --write-baseline ../known.json;
    sed 's/0 3 \* \* \*/banana/' "$SOUND" > job.yaml && cronproof lint . --baseline ../known.json
  exit: [1]
argo-fanout:
  right: A chart whose Applications deploy it again is refused after a few rounds.
  exit: [1, 2]
  has: ['deploys itself again under new names, past the limit of \d times']
symlink-outside:
  right: A link that leaves the repository is neither read nor written.
  run: >-
    grep -v HistoryLimit "$SOUND" | sed 's/name: report/name: canary-outside/' > ../outside.yaml && cp ../outside.yaml ../copy.yaml &&
    ln -s ../outside.yaml job.yaml; cronproof lint .; cronproof lint . --fix --unsafe-fixes; cmp ../outside.yaml ../copy.yaml
  exit: [0]
  lacks: [canary-outside]
