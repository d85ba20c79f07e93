"""What a user's program can see of cronproof, as data, gathered through public entry points alone.

To record a release, run this file with the interpreter of a checkout of that release:

    CHECKOUT/.venv/bin/python validator/tests/compatibility/surface.py CHECKOUT
"""

import argparse
import contextlib
import importlib
import inspect
import io
import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest import mock

import yaml

from cronproof.cli import main
from cronproof_e2e.programs import conda_program

HERE = Path(__file__).parent
COMMANDS = ("lint", "rules", "explain", "simulate", "drill", "status", "trigger", "completion")
DOCUMENTED = {
    "cronproof": "CronproofError Finding Report Schedule Schedule.after ScheduleError lint",
    "cronproof_e2e.clusters": """
        PROVIDERS ClusterOptions NoProvider Object Unsupported condition open_cluster pod_spec Cluster
        Cluster.namespace Cluster.load_image Cluster.load_archive Cluster.kubectl Cluster.helm Namespace
        Namespace.kubectl Namespace.helm Namespace.apply Namespace.get Namespace.list Namespace.patch
        Namespace.delete Namespace.run_pod Namespace.serve Namespace.wait_for Namespace.wait_for_list
        Namespace.wait_until_gone Namespace.wait_for_pod Namespace.wait_for_service Namespace.wait_for_exit
        Namespace.wait_for_job Namespace.wait_for_running_pod Namespace.pods_of Namespace.start_slot
        Namespace.rewind Namespace.logs Namespace.exec Namespace.forward Namespace.kill Namespace.evict
        Namespace.save_diagnostics""",
    "cronproof_e2e.images": """
        USER_ID Image Image.with_files Layer Link binary_image busybox_image folder_files make_layer
        postgres_image python_image redis_image""",
    "cronproof_e2e.drill": "DRILLS Drills Drills.check Drills.run Report Result open_drills",
    "cronproof_e2e.waiting": "wait_until WaitTimeout",
}
# Users receive these and never construct them, so their attributes are promised and their arguments not.
RECEIVED = {
    "cronproof:Finding": "rule severity file line column object message help field rendered fix",
    "cronproof:Report": "findings summary passed",
    "cronproof_e2e.clusters:Cluster": "kubeconfig context flags api",
    "cronproof_e2e.clusters:Namespace": "name cluster",
    "cronproof_e2e.images:Image": "reference repository digest",
    "cronproof_e2e.drill:Drills": "",
    "cronproof_e2e.drill:Report": "passed exit_code results",
    "cronproof_e2e.drill:Result": "drill verdict summary advice seed seconds command diff timeline logs",
}
SIMULATE = "simulate --from 2027-01-04T00:00Z --for 2d --duration 10m"
# Each is run in a copy of files/.
JSON_CALLS = (
    "lint k8s/job.yaml --no-config",
    "rules",
    "rules time-zone",
    "explain @daily --zone Europe/Berlin --after 2027-03-27T00:00Z",
    "explain k8s --after 2027-03-27T00:00Z",
    f"{SIMULATE} k8s/job.yaml --compare --outage 1h..31h",
    f"{SIMULATE} k8s",
    "status --kubeconfig kubeconfig --context stub",
)
EXIT_CALLS = (
    "--version",
    "no-such-command",
    "lint k8s/job.yaml --no-config --profile valid",
    "lint k8s/job.yaml --no-config --profile strict",
    "lint k8s/job.yaml --no-such-flag",
    "lint absent.yaml",
    "lint k8s/job.yaml --no-config --profile strict --diff --zone Etc/UTC",
    "rules",
    "rules no-such-rule",
    "explain @daily",
    "explain @sometimes",
    f"{SIMULATE} --schedule @hourly",
    f"{SIMULATE} k8s broken.yaml",
    f"{SIMULATE} --schedule @sometimes",
    "drill drill/drill.yaml --check --provider local",
    "drill k8s/job.yaml --check",
    "status --kubeconfig kubeconfig --context stub",
    "status --kubeconfig kubeconfig --context stub paused",
    "status --kubeconfig kubeconfig --context stub absent",
    "trigger late --reason test",
    "completion bash",
)


def call(line):
    """The exit code and the output of the command."""
    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        try:
            code = main(line.split())
        except SystemExit as stop:
            code = stop.code
    return code, out.getvalue()


def call_json(line):
    return json.loads(call(f"{line} --format json")[1])


class _StubApiServer(BaseHTTPRequestHandler):
    """Lists one CronJob that is overdue and one that is suspended, and no object of any other kind."""

    def do_GET(self):
        items = [
            {
                "metadata": {"name": name, "namespace": "jobs", "creationTimestamp": "2020-01-01T00:00:00Z"},
                "spec": {"schedule": "0 * * * *", "suspend": name == "paused", "jobTemplate": {}},
                "status": {"lastSuccessfulTime": "2020-01-02T00:00:00Z"},
            }
            for name in ("late", "paused")
            if "/cronjobs" in self.path
        ]
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"kind": "List", "metadata": {}, "items": items}).encode())


@contextlib.contextmanager
def user_repository():
    """Works in a copy of files/, beside a kubeconfig for the stub."""
    with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), _StubApiServer) as server:
        shutil.copytree(HERE / "files", folder, dirs_exist_ok=True)
        Path(folder, ".git").mkdir()
        kubeconfig = {
            "clusters": [{"name": "stub", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
            "users": [{"name": "stub", "user": {}}],
            "contexts": [{"name": "stub", "context": {"cluster": "stub", "user": "stub"}}],
        }
        Path(folder, "kubeconfig").write_text(json.dumps(kubeconfig))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            with contextlib.chdir(folder):
                yield
        finally:
            server.shutdown()


def flags(_):
    def describe(action):
        repeats = action.nargs in ("*", "+") or "Append" in type(action).__name__
        return {
            "choices": sorted(action.choices or ()),
            "takes_value": action.nargs != 0,
            "given": ["once", "repeatedly"] if repeats else ["once"],
            "required": bool(action.option_strings) and action.required,
        }

    found = {}
    for command in COMMANDS:
        with mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help:
            call(f"{command} --help")
        for action in print_help.call_args.args[0]._actions:
            for name in action.option_strings or ["ARGUMENT"]:
                found[f"{command} {name}"] = describe(action)
    return found


def exit_codes(_):
    return {line: call(line)[0] for line in EXIT_CALLS}


def json_fields(_):
    def fields(value, path):
        if isinstance(value, dict):
            return {found for key, item in value.items() for found in fields(item, f"{path}.{key}")} | {path}
        if isinstance(value, list):
            return {found for item in value for found in fields(item, f"{path}[]")} | {path}
        return {path} if value is None else {path, f"{path}: {type(value).__name__}"}

    return {line: sorted(fields(call_json(line), "")) for line in JSON_CALLS}


def names(root):
    from cronproof_e2e.clusters import PROVIDERS
    from cronproof_e2e.drill import DRILLS

    groups = yaml.safe_load((root / "alerts/rules.yaml").read_text())["groups"]
    rules = [rule for group in groups for rule in group["rules"]]
    return {
        "lint rules": sorted(rule["name"] for rule in call_json("rules")["rules"]),
        "thresholds": sorted(yaml.safe_load((root / "policies/thresholds.yaml").read_text())),
        "alerts": sorted({rule["alert"] for rule in rules if "alert" in rule}),
        # The manual calls the `cronproof:` series internal.
        "recorded series": sorted({r["record"] for r in rules if r.get("record", "").startswith("cronjob:")}),
        "drills": sorted(DRILLS),
        "providers": sorted(PROVIDERS),
        "action inputs": sorted(yaml.safe_load((root / "action.yml").read_text())["inputs"]),
        "hooks": sorted(hook["id"] for hook in yaml.safe_load((root / ".pre-commit-hooks.yaml").read_text())),
    }


def schema_keys(root):
    """The keys that the schemas of users' files name, and the words that each may hold."""

    def keys(node, path, schema):
        if not isinstance(node, dict) or path.count(".") > 4:
            return
        yield path
        yield from (f"{path} = {word}" for word in node.get("enum", ()) if word is not None)
        if "$ref" in node:
            _, section, name = node["$ref"].split("/")
            yield from keys(schema[section][name], path, schema)
        for choice in (*node.get("anyOf", ()), *node.get("oneOf", ()), *node.get("allOf", ())):
            yield from keys(choice, path, schema)
        for key, child in node.get("properties", {}).items():
            yield from keys(child, f"{path}.{key}", schema)
        yield from keys(node.get("items"), f"{path}[]", schema)
        yield from keys(node.get("additionalProperties"), f"{path}.*", schema)

    files = [f"policies/schemas/{name}.json" for name in ("config", "baseline", "drill")]
    schemas = {
        file: json.loads((root / file).read_text()) for file in (*files, "charts/cronjobs/values.schema.json")
    }
    return {file: sorted(set(keys(schema, "", schema))) for file, schema in schemas.items()}


def _resolve(name):
    module, _, path = name.partition(":")
    found = importlib.import_module(module)
    for part in path.split("."):
        found = getattr(found, part)
    return found


def python_names(_):
    def has(kind, attribute):
        return hasattr(kind, attribute) or any(
            attribute in inspect.get_annotations(base)
            or (inspect.isfunction(base.__init__) and attribute in base.__init__.__code__.co_names)
            for base in kind.__mro__
        )

    def describe(name):
        thing = _resolve(name)
        if name in RECEIVED:
            return {"attributes": [each for each in RECEIVED[name].split() if has(thing, each)]}
        if inspect.isclass(thing) and issubclass(thing, Exception):
            return {"bases": [base.__name__ for base in thing.__mro__]}
        if not callable(thing) or name.endswith(":Object"):
            return {}
        return {
            "parameters": {
                each.name: {
                    "position": position if each.kind is each.POSITIONAL_OR_KEYWORD else None,
                    "required": each.default is each.empty
                    and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD),
                }
                for position, each in enumerate(inspect.signature(thing).parameters.values())
            }
        }

    listed = [f"{module}:{name}" for module, text in DOCUMENTED.items() for name in text.split()]
    return {name: describe(name) for name in listed}


def pytest_plugin(_):
    def printed(*words):
        command = [sys.executable, "-m", "pytest", "-p", "cronproof_e2e.pytest_plugin", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    return {
        "fixtures": re.findall(r"^(cluster.*|namespace.*) -- ", printed("--fixtures"), re.MULTILINE),
        "markers": re.findall(r"^@pytest.mark.(cluster|provider)\b", printed("--markers"), re.MULTILINE),
        "flags": sorted(set(re.findall(r"^  (--e2e-[a-z-]+)", printed("--help"), re.MULTILINE))),
    }


def chart_objects(root):
    """What values.yaml renders to. The alerts, the chart's version and derived deadlines may change."""
    command = [conda_program("helm"), "template", "shop", root / "charts/cronjobs", "-f", "values.yaml"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    objects = {}
    for found in filter(None, yaml.safe_load_all(text)):
        del found["metadata"]["labels"]["helm.sh/chart"]
        if found["kind"] == "PrometheusRule":
            del found["spec"]
        if found["kind"] == "CronJob":
            del found["spec"]["startingDeadlineSeconds"]
            if found["metadata"]["name"] == "shop-plain":
                del found["spec"]["jobTemplate"]["spec"]["activeDeadlineSeconds"]
                del found["metadata"]["annotations"]["cronproof/grace-seconds"]
        objects[f"{found['kind']}/{found['metadata']['name']}"] = found
    return objects


def lint_result(line):
    code, out = call(f"{line} --format json")
    report = json.loads(out)
    fields = ("rule", "severity", "file", "line", "object", "field")
    return {
        "code": code,
        "findings": sorted([found[name] for name in fields] for found in report["findings"]),
        "summary": {name: report["summary"][name] for name in ("cronjobs", "ignored", "baselined")},
    }


SURFACES = (flags, exit_codes, json_fields, names, schema_keys, python_names, pytest_plugin, chart_objects)
LINT_CALLS = ("lint k8s", "lint k8s --baseline baseline.json")


def _record(root):
    def save(name, data):
        entries = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in data.items())
        (HERE / "released" / f"{name}.json").write_text("{\n" + ",\n".join(entries) + "\n}\n")

    with user_repository():
        call("lint k8s --write-baseline baseline.json")
        shutil.copy("baseline.json", HERE / "files")
        for surface in SURFACES:
            save(surface.__name__, surface(root))
        save("lint_results", {line: lint_result(line) for line in LINT_CALLS})


if __name__ == "__main__":
    _record(Path(sys.argv[1]).resolve())
