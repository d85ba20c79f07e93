"""`cronproof diff --cluster` sees each edit of a CronJob, and none of what the API server fills in."""

import copy
import json

import yaml

from cronproof.cli import main
from cronproof.support.keypaths import value_at

CRONJOB = yaml.safe_load("""
apiVersion: batch/v1
kind: CronJob
metadata: {name: same}
spec:
  schedule: "0 0 29 2 *"
  timeZone: Etc/UTC
  startingDeadlineSeconds: 60
  concurrencyPolicy: Forbid
  failedJobsHistoryLimit: 0
  jobTemplate:
    metadata: {labels: {team: billing}}
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 600
      ttlSecondsAfterFinished: 0
      podFailurePolicy:
        rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]
      template:
        metadata: {annotations: {empty: ""}}
        spec:
          restartPolicy: Never
          serviceAccountName: billing
          automountServiceAccountToken: false
          terminationGracePeriodSeconds: 60
          imagePullSecrets: [{name: pull}]
          nodeSelector: {pool: batch}
          tolerations: [{key: batch, operator: Exists}]
          securityContext: {runAsUser: 0}
          initContainers:
            - name: proxy
              image: proxy
              restartPolicy: Always
              ports: [{containerPort: 80}]
              readinessProbe: {httpGet: {port: 80}, periodSeconds: 3}
          containers:
            - name: main
              image: app:1
              imagePullPolicy: Always
              command: [sh, -c]
              args: [./bill --all]
              workingDir: /work
              envFrom: [{secretRef: {name: login}}, {configMapRef: {name: settings}}]
              env:
                - {name: EMPTY, value: ""}
                - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
                - {name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
              resources: {limits: {cpu: 0.5, memory: 1024Mi}}
              securityContext: {allowPrivilegeEscalation: false}
              volumeMounts: [{name: scripts, mountPath: /scripts, readOnly: true}]
          volumes:
            - {name: scripts, configMap: {name: scripts}}
            - {name: tmp, emptyDir: {sizeLimit: 0.5Gi}}
            - {name: host, hostPath: {path: /data}}
            - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
""")
KEPT = (
    "name",
    "image",
    "containers",
    "template",
    "spec",
    "jobTemplate",
    "schedule",
)  # a job cannot lack these


def paths_in(node, path):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from paths_in(child, (*path, key))


def edits():
    """Each field removed, and each text of the Job template replaced."""
    for path in paths_in(CRONJOB["spec"], ("spec",)):
        value = value_at(CRONJOB, path)
        if path[-1] not in KEPT and (value != "" or "annotations" in path):
            yield path, None
        if isinstance(value, str) and "jobTemplate" in path:
            yield path, "2"


def named(name, path=(), value=None):
    manifest = copy.deepcopy(CRONJOB) | {"metadata": {"name": name}}
    if path and value is None:
        del value_at(manifest, path[:-1])[path[-1]]
    elif path:
        value_at(manifest, path[:-1])[path[-1]] = value
    return manifest


def scripts(text):
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "scripts"},
        "data": {"run.sh": text},
    }


def test_every_edit_is_seen(namespace, tmp_path, capsys):
    def compared(manifests):
        (tmp_path / "new.json").write_text("\n".join(map(json.dumps, manifests)))
        cluster = ["--cluster", *map(str, namespace.cluster.flags), "-n", namespace.name]
        main(["diff", *cluster, str(tmp_path / "new.json"), "--at=now", "--format=json"])
        report = json.loads(capsys.readouterr().out)
        assert report["left_out"] == []
        return {each["object"].split("/")[1]: each["edits"] for each in report["changes"]}

    cases = {f"edit-{number}": edit for number, edit in enumerate(edits())}
    deployed = [scripts("./bill"), named("same"), *map(named, cases)]
    namespace.kubectl("apply", "-f", "-", stdin="\n".join(map(json.dumps, deployed)))
    assert compared(deployed) == {}

    seen = compared([*deployed[:2], *(named(name, *edit) for name, edit in cases.items())])
    assert ([edit for name, edit in cases.items() if not seen.get(name)], "same" in seen) == ([], False)
    removal = next(name for name, (path, _) in cases.items() if path[-1] == "envFrom")
    assert seen[removal] == ["the Job template, from the next run on: envFrom"]
    assert compared([scripts("./refund"), *deployed[1:]])["same"] == ["ConfigMap scripts: data.run.sh"]
