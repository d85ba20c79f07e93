"""Names, labels, images, extra containers, storage, access and the notes."""

import re

import pytest

OTHER = "sha256:" + "b" * 64
RULES = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}]
DNS = {"ports": [{"port": 53, "protocol": "UDP"}, {"port": 53, "protocol": "TCP"}]}


def mounts(container):
    return {mount["mountPath"]: mount["name"] for mount in container["volumeMounts"]}


def test_long_names_fit_and_stay_distinct(helm):
    jobs = {"x" * 40 + suffix: {} for suffix in ("-a", "-b")}
    jobs["x" * 80] = {}
    jobs["indexed"] = {"completionMode": "Indexed", "completions": 100_000}
    names = set()
    for release in ("a.b-" + "r" * 38 + "-one", "a.b-" + "r" * 38 + "-two"):
        rendered = helm.render(values=helm.values(jobs), release=release)
        names |= {job.name for job in rendered.jobs.values()}
        assert len(f"{rendered.jobs['indexed'].name}-29000000-99999") <= 63
        assert all(len(v) <= 63 for o in rendered.objects for v in o["metadata"]["labels"].values())
    assert len(names) == 8
    assert all(re.fullmatch(r"[a-z0-9][-a-z0-9]{0,50}[a-z0-9]", name) for name in names)


@pytest.mark.parametrize(("prefix", "name"), [("", "a"), ("p" * 50, "p" * 50 + "-a"), (None, "rel-a")])
def test_name_prefix(helm3, prefix, name):
    assert helm3.render_jobs({"a": {}}, namePrefix=prefix).jobs["a"].name == name


def test_labels_and_annotations_at_each_level(helm):
    own = {key: {key: "x"} for key in ("labels", "jobLabels", "podLabels")}
    own |= {key: {key: "x"} for key in ("annotations", "jobAnnotations", "podAnnotations")}
    own["podLabels"]["cronproof/cronjob"] = "mine"
    own["lintIgnore"] = {"some-rule": "Why: #1"}
    own["sidecars"] = [{"name": "proxy", "lintIgnore": {"other-rule": "Because"}}]
    release = helm.render_jobs({"a": own}, commonLabels={"app": "shop"}, commonAnnotations={"owner": "me"})
    for metadata in (o["metadata"] for o in release.objects):
        assert (metadata["labels"]["app"], metadata["annotations"]["owner"]) == ("shop", "me")
        assert metadata["namespace"] == "ns"
    job = release.jobs["a"]
    assert job.cronjob["metadata"]["labels"]["labels"] == "x"
    assert job.cronjob["metadata"]["annotations"] == {
        "owner": "me",
        "annotations": "x",
        "cronproof/grace-seconds": "3870",
        "ignore.cronproof/some-rule": "Why: #1",
        "proxy.ignore.cronproof/other-rule": "Because",
    }
    # Nothing here is a label that an application's Service selects on.
    run = {"cronproof/release": "rel", "cronproof/cronjob": "rel-a"}
    assert job.spec["jobTemplate"]["metadata"] == {
        "labels": run | {"jobLabels": "x"},
        "annotations": {"jobAnnotations": "x"},
    }
    assert job.job["template"]["metadata"] == {
        "labels": run | {"podLabels": "x"},
        "annotations": {"podAnnotations": "x"},
    }


def test_images(helm):
    jobs = {
        "shared": {},
        "canary": {"image": {"digest": OTHER}},
        "own": {"image": {"repository": "localhost:5000/tool", "tag": f"v2@{OTHER}"}},
    }
    release = helm.render_jobs(jobs, f"--set=image.tag=v1@{helm.image['digest']}")
    assert {name: job.container["image"] for name, job in release.jobs.items()} == {
        "shared": f"registry.test/app:v1@{helm.image['digest']}",
        "canary": f"registry.test/app@{OTHER}",
        "own": f"localhost:5000/tool:v2@{OTHER}",
    }


def test_init_containers_and_sidecars(helm):
    probe = {"startupProbe": {"tcpSocket": {"port": 5432}}}
    own = {
        "image": {"digest": OTHER},
        "env": {"TOKEN": {"valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}},
        "config": {"MODE": "x"},
        "files": {"a.sql": "select 1"},
        "initContainers": [{"name": "migrate", "command": ["migrate"], "inherit": True, "env": {"N": 1}}],
        "sidecars": [
            {
                "name": "proxy",
                "image": {"repository": "registry.test/proxy", "digest": OTHER},
                "resources": {"limits": {"memory": "1Gi"}},
                "containerSpec": probe,
            }
        ],
    }
    job = helm.render_jobs({"a": own}).jobs["a"]
    proxy, migrate = job.pod["initContainers"]
    assert proxy["securityContext"] == migrate["securityContext"] == job.container["securityContext"]

    assert (proxy["name"], proxy["restartPolicy"]) == ("proxy", "Always")
    assert proxy["image"] == f"registry.test/proxy@{OTHER}"
    assert proxy["resources"]["limits"] == {"cpu": "1", "memory": "1Gi"}
    assert proxy["startupProbe"] == probe["startupProbe"]
    assert proxy["env"] == job.container["env"][:4]
    assert not {"envFrom", "command"} & set(proxy)
    assert mounts(proxy) == {"/tmp": "tmp"}

    assert "restartPolicy" not in migrate
    assert migrate["command"] == ["migrate"]
    assert migrate["env"] == [*job.container["env"], {"name": "N", "value": "1"}]
    for field in ("image", "resources", "envFrom", "volumeMounts"):
        assert migrate[field] == job.container[field]
    assert "N" not in job.env


def test_configuration_and_storage(helm):
    claim = {"size": "1Gi", "storageClassName": "", "accessModes": ["ReadWriteMany"], "keep": False}
    own = {
        "config": {"MODE": "x"},
        "envFrom": [{"secretRef": {"name": "keys"}}],
        "files": {"run.sh": "echo $$\n"},
        "filesMountPath": "/scripts",
        "writablePaths": {"/tmp": "1Gi", "/var/cache": "8Mi", "/work": "1Mi"},
        "volumes": [{"name": "tls", "secret": {"secretName": "tls", "defaultMode": 0o440}}],
        "volumeMounts": [{"name": "tls", "mountPath": "/tls"}, {"name": "scratch", "mountPath": "/work"}],
        "persistentVolumeClaims": {
            "data": {"size": "5Gi", "mountPath": "/data"},
            "scratch": claim | {"annotations": {"backup": False}},
        },
    }
    release = helm.render_jobs({"a": own})
    job = release.jobs["a"]
    volumes = {volume.pop("name"): volume for volume in job.pod["volumes"]}
    assert {path: volumes[name] for path, name in mounts(job.container).items()} == {
        "/tmp": {"emptyDir": {"sizeLimit": "1Gi"}},
        "/var/cache": {"emptyDir": {"sizeLimit": "8Mi"}},
        "/scripts": {"configMap": {"name": "rel-a-files", "defaultMode": 0o555}},
        "/tls": {"secret": {"secretName": "tls", "defaultMode": 0o440}},
        "/data": {"persistentVolumeClaim": {"claimName": "rel-a-data"}},
        "/work": {"persistentVolumeClaim": {"claimName": "rel-a-scratch"}},
    }
    assert job.container["envFrom"] == [{"configMapRef": {"name": "rel-a-env"}}, *own["envFrom"]]
    assert release.find("ConfigMap", "rel-a-env")["data"] == own["config"]
    assert release.find("ConfigMap", "rel-a-files")["data"] == own["files"]
    data, scratch = (release.find("PersistentVolumeClaim", f"rel-a-{n}") for n in ("data", "scratch"))
    assert data["metadata"]["annotations"] == {"helm.sh/resource-policy": "keep"}
    assert data["spec"] == {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "5Gi"}}}
    assert scratch["metadata"]["annotations"] == {"backup": "false"}
    assert (scratch["spec"]["storageClassName"], scratch["spec"]["accessModes"]) == ("", ["ReadWriteMany"])


def test_accounts_roles_and_tokens(helm):
    release = helm.render_jobs(
        {
            "cloud": {"serviceAccountAnnotations": {"iam/role": "arn"}},
            "reader": {"rbacRules": RULES},
            "existing": {"rbacRules": RULES, "serviceAccountName": "ours"},
            "projected": {"rbacRules": RULES, "automountServiceAccountToken": False},
        }
    )
    tokens = {name: job.pod["automountServiceAccountToken"] for name, job in release.jobs.items()}
    assert tokens == {"cloud": False, "reader": True, "existing": True, "projected": False}
    assert release.find("ServiceAccount", "rel-cloud")["metadata"]["annotations"] == {"iam/role": "arn"}
    assert release.find("ServiceAccount", "rel-reader")["automountServiceAccountToken"] is False
    assert len(release.all("ServiceAccount")) == 3
    assert release.find("Role", "rel-cloud") is None
    for name, account in (("rel-reader", "rel-reader"), ("rel-existing", "ours")):
        assert release.find("Role", name)["rules"] == RULES
        binding = release.find("RoleBinding", name)
        assert binding["roleRef"]["name"] == name
        assert binding["subjects"] == [{"kind": "ServiceAccount", "name": account, "namespace": "ns"}]


def test_network_policy_keeps_dns(helm):
    peers = [{"podSelector": {}}]
    rules = {"egress": [{"ports": [{"port": 5432}]}], "ingress": [{"from": peers}], "dnsPeers": peers}
    policies = {"shut": {"enabled": True}, "open": rules, "none": rules | {"enabled": False}}
    release = helm.render_jobs({name: {"networkPolicy": policy} for name, policy in policies.items()})
    assert release.find("NetworkPolicy", "rel-shut")["spec"] == {
        "podSelector": {"matchLabels": {"cronproof/cronjob": "rel-shut"}},
        "policyTypes": ["Ingress", "Egress"],
        "egress": [DNS],
    }
    policy = release.find("NetworkPolicy", "rel-open")["spec"]
    assert (policy["egress"], policy["ingress"]) == (
        [DNS | {"to": peers}, *rules["egress"]],
        rules["ingress"],
    )
    assert release.find("NetworkPolicy", "rel-none") is None


def test_a_job_names_the_cronjobs_that_a_backfill_runs_before_it(helm):
    jobs = {
        "a": {"fullnameOverride": "first"},
        "b": {},
        "off": {"enabled": False},
        "c": {"after": ["a", "b", "off"]},
    }
    rendered = helm.render_jobs(jobs, builtinJobs=True).jobs
    orders = {
        name: job.cronjob["metadata"]["annotations"].get("cronproof/after") for name, job in rendered.items()
    }
    assert {name: order for name, order in orders.items() if order} == {
        "c": "first,rel-b",
        "cost-settlement-processor": "rel-cost-settlement-dispatcher",
    }
    assert 'there is no job "z"' in helm.refusal(values=helm.values({"c": {"after": ["z"]}}))


def test_a_job_is_said_to_read_its_slot_only_where_the_chart_can_see_it(helm3):
    jobs = {
        "reads": {"command": ["sh", "/etc/cronjob/bill.sh"]},
        "neighbour": {"command": ["sh", "/etc/cronjob/rebill.sh"]},
        "denies": {"command": ["/etc/cronjob/bill.sh"], "annotations": {"cronproof/reads-slot": "false"}},
        "cost-settlement-dispatcher": {"enabled": True, "command": ["/app/ours"]},
    }
    files = {"bill.sh": "bill $CRONJOB_SLOT", "rebill.sh": "bill now"}
    rendered = helm3.render_jobs(jobs, defaults={"files": files}).jobs
    said = [rendered[name].cronjob["metadata"]["annotations"].get("cronproof/reads-slot") for name in jobs]
    assert said == ["true", None, "false", None]


def test_notes(helm4):
    # Helm 3 shows notes only with a cluster.
    values = helm4.chart / "values-prod.yaml"
    done = helm4.run("install", "rel", helm4.chart, "--dry-run=client", "--namespace=ns", "-f", values)
    notes = done.stdout.partition("NOTES:")[2]
    assert "0 0 * * * (Etc/UTC); starts within 28800 s, is stopped after 57540 s" in notes
    assert "its image is an example" in notes
    assert "  cronproof preflight -n ns\n" in notes
    assert "cannot start without the Secret cronjobs-credentials" in notes
    assert re.findall(r"(?:kubectl -n ns|cronproof) (\w+) .*rel-cost-settlement-dispatcher", notes) == [
        *("get", "logs", "history", "trigger", "backfill", "pause", "resume"),
    ]
