"""Each right that lint says a kubectl command needs is one without which the real API server refuses it."""

import json
import shlex

from cronproof.inputs.policies import policy_file
from cronproof.linting.runtime.facts import valued_options
from cronproof.linting.runtime.kubectl import requests_of
from cronproof.shell.calls import Call
from cronproof_e2e.waiting import wait_until

FACTS = policy_file("kubectl.yaml")
SETTINGS = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {a: b}\n"
COMMANDS = """
annotate deploy/web a=b
apply -f -
apply --server-side -f -
create configmap spare
create job once --from=cronjob/nightly
describe configmap spare
get cm
get cm spare
label deploy web a=b
patch deploy web -p '{"metadata": {"labels": {"b": "c"}}}'
rollout restart deploy/web
rollout pause deploy/web
rollout resume deploy/web
rollout status deploy/web --watch=false --timeout=3s
scale deploy/web --replicas=0
set env deploy/web A=b
set image deploy/web *=other
set resources deploy/web --limits=cpu=1
rollout undo deploy/web
wait deploy/web --for=jsonpath={.spec.replicas}=0
delete configmap spare
delete jobs --all
""".strip().splitlines()
VERBS = ("get", "list", "watch", "create", "patch", "update", "delete", "deletecollection")
RESOURCES = ("configmaps", "deployments", "deployments/scale", "replicasets", "jobs", "cronjobs", "events")


def user_without(namespace, lacking):
    name = "-".join(("without", *lacking)).replace("/", "-")
    rules = [
        {
            "apiGroups": ["*"],
            "resources": [each],
            "verbs": [verb for verb in VERBS if (verb, each) != lacking],
        }
        for each in RESOURCES
    ]
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": name}}
    binding = {
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": name},
        "subjects": [{"kind": "User", "name": name}],
    }
    items = [rbac | {"kind": "Role", "rules": rules}, rbac | {"kind": "RoleBinding", **binding}]
    namespace.kubectl(
        "apply", "-f", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
    )
    flag = f"--as={name}"
    wait_until(lambda: not namespace.kubectl("get", "events", flag, check=False).returncode, "the binding")
    return flag


def test_a_command_is_refused_without_each_right_that_it_is_said_to_need(namespace, make_cronjob):
    assert [each for each in FACTS["subcommands"] if not any(c.startswith(each) for c in COMMANDS)] == []
    make_cronjob("nightly")
    namespace.kubectl("create", "deployment", "web", "--image=web", "--replicas=0")
    users, unneeded = {}, []
    for command in COMMANDS:
        words = shlex.split(command)
        call = Call(
            ("kubectl", *words), "kubectl", redirects=(("<<", SETTINGS),), valued=valued_options("kubectl")
        )
        rights = {(each.verb, each.resource) for each in requests_of(call)}
        assert rights, command
        for right in sorted(rights):
            users[right] = users.get(right) or user_without(namespace, right)
            done = namespace.kubectl(*words, users[right], stdin=SETTINGS, check=False)
            if not (done.returncode and "forbidden" in done.stderr):
                unneeded.append((command, right, done.stderr))
        namespace.kubectl(*words, stdin=SETTINGS, check=not unneeded)
    assert unneeded == []


def test_each_resource_has_its_group_scope_and_names(cluster):
    served = {}
    for line in cluster.kubectl("api-resources", "--no-headers").stdout.splitlines():
        plural, *short, version, is_namespaced, kind = line.split()
        names = {plural, kind.lower(), *"".join(short).split(",")}
        served[version.rpartition("/")[0] or "core", plural] = names, is_namespaced == "true"
    for scope in ("namespaced", "cluster-wide"):
        for group, listed in FACTS[scope].items():
            for names in map(str.split, listed.split(",")):
                known, is_namespaced = served[group, names[0]]
                assert (set(names) - known, is_namespaced) == (set(), scope == "namespaced")
