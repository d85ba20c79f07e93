"""Nothing that helm and kustomize would deploy differently is called unchanged.

CRONPROOF_DIFF_SEEDS sets how many repositories are tried.
"""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import pytest
import yaml
from lint_support import as_yaml, cronjob

SEEDS = range(int(os.environ.get("CRONPROOF_DIFF_SEEDS", "4")))
ROUNDS = 5
ENVIRONMENTS = ("staging", "prod")
TEMPLATE = """\
{{- range $name, $job := .Values.jobs }}
{{- if $job.enabled }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $name }}
  namespace: {{ $.Values.space }}
  labels:
    team: {{ include "team" $ }}
spec:
  schedule: {{ $job.schedule | quote }}
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          volumes: [{name: scripts, configMap: {name: chart-scripts}}]
          containers: [{name: main, image: "app:{{ $.Values.tag }}"}]
{{- end }}
{{- end }}
"""
SCRIPTS = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: chart-scripts, namespace: {{ .Values.space }}}
data:
  run: {{ .Files.Get "files/run.sh" | quote }}
"""


def git(*words):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


def generate(write, chance):
    """Returns the command that renders each deployment."""

    def job(name):
        pod = {"volumes": [{"name": "scripts", "configMap": {"name": "scripts"}}]}
        return cronjob(meta={"name": name}, spec={"schedule": schedule()}, pod=pod)

    def schedule():
        return f"{chance.randrange(1, 50)} 3 * * *"

    commands = []
    for name in ("bill", "tidy", "spare"):
        write(f"k8s/base/{name}.yaml", job(name))
    write("k8s/base/run.sh", "echo 1\n")
    generator = {
        "name": "scripts",
        "files": ["run.sh"],
        "options": {"disableNameSuffixHash": chance.random() < 0.5},
    }
    write(
        "k8s/base/kustomization.yaml",
        "resources:\n- bill.yaml\n- tidy.yaml\n# - spare.yaml\n"
        + as_yaml({"configMapGenerator": [generator]}),
    )
    patch = [{"op": "add", "path": "/spec/startingDeadlineSeconds", "value": 71}]
    component = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
    write(
        "k8s/late/kustomization.yaml",
        component | {"patches": [{"target": {"kind": "CronJob"}, "patch": json.dumps(patch)}]},
    )
    write("chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n")
    write("chart/templates/jobs.yaml", TEMPLATE)
    write("chart/templates/scripts.yaml", SCRIPTS)
    write("chart/templates/_names.tpl", '{{- define "team" }}team-1{{ end }}\n')
    write("chart/files/run.sh", "echo 1\n")
    jobs = {name: {"enabled": name == "sync", "schedule": schedule()} for name in ("sync", "purge")}
    write("chart/values.yaml", {"space": "none", "tag": "v1", "jobs": jobs})
    layout = chance.choice(["chart/values-{}.yaml", "chart/env/{}.yaml", "deploy/{}/values.yaml"])
    has_argo = chance.random() < 0.4
    for name in ENVIRONMENTS:
        own = {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "bill", "namespace": "jobs"}}
        write(f"k8s/{name}/bill.yaml", own | {"spec": {"schedule": schedule()}})
        write(f"k8s/{name}/own.yaml", job(f"own-{name}"))
        overlay = {"namespace": f"k-{name}", "resources": ["../base", "own.yaml"], "components": ["../late"]}
        write(
            f"k8s/{name}/kustomization.yaml",
            overlay | {"patches": [{"path": "bill.yaml", "target": {"name": "bill"}}]},
        )
        values = {
            "space": f"h-{name}",
            "jobs": {"purge": {"enabled": chance.random() < 0.7, "schedule": schedule()}},
        }
        write(layout.format(name), values)
        needs = []
        if has_argo:
            source = {"repoURL": "x", "path": f"k8s/{name}"}
            application = {
                "apiVersion": "argoproj.io/v1alpha1",
                "kind": "Application",
                "metadata": {"name": name},
            }
            needs.append(write(f"argo/{name}.yaml", application | {"spec": {"source": source}}))
        commands.append((["kustomize", "build", f"k8s/{name}"], needs))
        commands.append((["helm", "template", "chart", "-f", layout.format(name)], []))
    return commands


def deployed(commands):
    """Each CronJob by its name, with the ConfigMaps of its deployment."""
    found = {}
    for command, applications in commands:
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode == 0 and all(path.exists() for path in applications):
            objects = [each for each in yaml.safe_load_all(done.stdout) if each]
            maps = {
                each["metadata"]["name"]: each.get("data")
                for each in objects
                if each.get("kind") == "ConfigMap"
            }
            for each in (each for each in objects if each.get("kind") == "CronJob"):
                used = [data for name, data in maps.items() if f'"{name}"' in json.dumps(each)]
                found[f"{each['metadata'].get('namespace')}/{each['metadata'].get('name')}"] = each, used
    return found


def mutate(chance):
    path = chance.choice(sorted(each for each in Path().glob("[!.]*/**/*") if each.is_file()))
    lines = path.read_text().splitlines(keepends=True)
    action = (
        "delete"
        if path.parts[0] == "argo"
        else chance.choice(["delete", "move", "drop", "edit", "edit", "edit"])
    )
    if action == "delete":
        path.unlink()
    elif action == "move":
        path.rename(path.with_name(f"old-{path.name}"))
    elif action == "drop":
        del lines[chance.randrange(len(lines))]
        path.write_text("".join(lines))
    else:
        swaps = {"true": "false", "false": "true", "# - ": "- ", "Forbid": "Allow"}
        match = chance.choice(
            list(re.finditer(r"true|false|# - |Forbid|(?<![/.\w])v?\d+\b|$", text := "".join(lines)))
        )
        new = swaps.get(match[0]) or re.sub(r"\d+", lambda number: str(int(number[0]) + 1), match[0])
        path.write_text(text[: match.start()] + new + text[match.end() :] + "\n")
    return f"{action} {path}"


@pytest.mark.parametrize("seed", SEEDS)
def test_no_change_to_what_is_rendered_is_called_unchanged(run, write, programs, seed):
    chance = random.Random(seed)
    commands = generate(write, chance)
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "-m", "first")
    before = deployed(commands)
    assert len(before) >= 8
    for _ in range(ROUNDS):
        story = [mutate(chance) for _ in range(chance.choice([1, 1, 2]))]
        after = deployed(commands)
        done = run("diff", "--against=HEAD", "--format=json", "--at=2027-01-04T01:00")
        assert done.out, (story, done.err)
        report = json.loads(done.out)
        changed = {name for name in before | after if before.get(name) != after.get(name)}
        is_named = any(each["changed"] and each["blocks"] for each in report["left_out"])
        assert not (is_named and done.code == 0)
        assert is_named or changed <= {each["object"] for each in report["changes"]}, (story, done.out)
        git("add", ".")
        git("reset", "--quiet", "--hard")
