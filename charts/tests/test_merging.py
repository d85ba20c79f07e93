"""How values arrive: merged maps, nulls, --set, awkward text, and a parent chart."""

import json
import random
import shutil

import pytest

SECRET = {"valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}
DISPATCHER = "cost-settlement-dispatcher"


def test_maps_merge_and_jobs_do_not_leak_into_each_other(helm):
    other = {"valueFrom": {"configMapKeyRef": {"name": "c", "key": "k"}}}
    own = {
        "env": {"B": other, "C": "", "D": SECRET},
        "resources": {"limits": {"memory": "1Gi"}},
        "securityContext": {"readOnlyRootFilesystem": False},
        "podSecurityContext": {"fsGroup": 0},
    }
    defaults = {"env": {"A": "a", "B": SECRET, "C": "c", "D": "d"}}
    jobs = helm.render_jobs({"a": own, "b": {}}, defaults=defaults).jobs
    assert [jobs["a"].env[name] for name in "ABCD"] == ["a", other["valueFrom"], "", SECRET["valueFrom"]]
    assert jobs["a"].container["resources"]["limits"] == {"cpu": "1", "memory": "1Gi"}
    assert jobs["a"].container["securityContext"]["readOnlyRootFilesystem"] is False
    assert jobs["a"].container["securityContext"]["capabilities"] == {"drop": ["ALL"]}
    assert jobs["a"].pod["securityContext"]["fsGroup"] == 0
    assert [jobs["b"].env[name] for name in "ABCD"] == ["a", SECRET["valueFrom"], "c", "d"]
    assert jobs["b"].container["resources"]["limits"]["memory"] == "256Mi"


def test_lists_replace_but_env_from_adds(helm):
    common, own = ({"secretRef": {"name": name}} for name in ("common", "own"))
    settings = {"a": {"envFrom": [own], "args": ["own"]}, "b": {"envFrom": []}}
    jobs = helm.render_jobs(settings, defaults={"envFrom": [common], "args": ["common"]}).jobs
    assert (jobs["a"].container["envFrom"], jobs["a"].container["args"]) == ([common, own], ["own"])
    assert "envFrom" not in jobs["b"].container


def test_null_removes_but_never_the_hardening(helm):
    own = dict.fromkeys(["nodeSelector", "backoffLimit", "securityContext", "timeZone", "enabled"])
    own |= {"env": {"A": None}, "resources": {"limits": {"cpu": None}}, "writablePaths": {"/tmp": None}}
    defaults = {
        "env": {"A": "a"},
        "nodeSelector": {"pool": "a"},
        "backoffLimit": 9,
        "podSecurityContext": {"runAsUser": None},
    }
    job = helm.render_jobs({"a": own}, defaults=defaults).jobs["a"]
    assert "A" not in job.env
    assert not {"nodeSelector", "volumes"} & set(job.pod)
    assert "runAsUser" not in job.pod["securityContext"]
    assert job.container["resources"]["limits"] == {"memory": "256Mi"}
    assert job.job["backoffLimit"] == 3
    assert job.spec["timeZone"] == "Etc/UTC"
    assert job.container["securityContext"]["readOnlyRootFilesystem"] is True


def test_jobs_can_be_nulled_or_disabled(helm):
    release = helm.render(
        f"--values={helm.chart}/values-prod.yaml",
        f"--values={helm.root}/examples/values/postgres-backup.yaml",
        f"--set=jobs.{DISPATCHER}=null,jobs.postgres-backup=null,builtinJobs=null",
        "--set=jobs.cost-settlement-processor.enabled=false,alerts.enabled=false",
    )
    assert {o["metadata"]["labels"]["app.kubernetes.io/component"] for o in release.objects} == {
        "offboarding-retention-expiry"
    }


@pytest.mark.parametrize(
    "setting", ["jobs=null", "enabled=false", "builtinJobs=false", "defaults.enabled=false"]
)
def test_with_no_job_no_image_is_needed(helm, setting):
    assert helm.render("--set", setting).objects == []


def test_set(helm):
    settings = [
        "backoffLimit=0",
        "suspend=true",
        "activeDeadlineSeconds=1000000",
        "permanentExitCodes={3,1}",
        "args={--limit,1000000,true}",
        "env.ID=9223372036854775807",
        "env.ZIP=01234",
        "env.VERSION=1.10",
        "env.FLAG=false",
        "podLabels.shard=0",
        "podLabels.blank=",
        "nodeSelector.spot=true",
        "resources.limits.cpu=2",
        "resources.requests.cpu=0.5",
    ]
    flags = [f"--set=jobs.a.{setting}" for setting in settings]
    job = helm.render_jobs({"a": {}}, *flags).jobs["a"]
    assert (job.job["backoffLimit"], job.job["activeDeadlineSeconds"]) == (0, 1_000_000)
    assert job.spec["suspend"] is True
    assert job.job["podFailurePolicy"]["rules"][1]["onExitCodes"]["values"] == [1, 3]
    assert job.container["args"] == ["--limit", "1000000", "true"]
    texts = [job.env[name] for name in ("ID", "ZIP", "VERSION", "FLAG")]
    assert texts == ["9223372036854775807", "01234", "1.10", "false"]
    assert job.job["template"]["metadata"]["labels"].items() >= {("shard", "0"), ("blank", "")}
    assert job.pod["nodeSelector"] == {"spot": "true"}


def test_numbers_in_a_file_become_exact_text(helm):
    numbers = {"A": 1_000_000, "B": 0, "C": False, "D": 0.5, "E": 123456789012}
    texts = {"A": "1000000", "B": "0", "C": "false", "D": "0.5", "E": "123456789012"}
    own = {"env": numbers, "config": numbers, "command": ["sleep", 1_000_000], "podAnnotations": numbers}
    release = helm.render_jobs({"a": own}, commonAnnotations=numbers)
    job = release.jobs["a"]
    assert job.env.items() >= texts.items()
    assert job.container["command"] == ["sleep", "1000000"]
    assert job.job["template"]["metadata"]["annotations"] == texts
    assert job.cronjob["metadata"]["annotations"].items() >= texts.items()
    assert release.find("ConfigMap", "rel-a-env")["data"] == texts


def test_any_text_arrives_intact(helm):
    pieces = ["\n", "\n", " ", "  ", "\t", "\r\n", "---", "...", "#", ": ", "- ", "'", '"', "\\", "|", "é✓"]
    pieces += ["{{ .Values }}", "$(X)", "$$", "yes", "null", "010", "1e3", "<a&b>", "word " * 30]
    chance = random.Random(1)
    texts = ["", *pieces, *("".join(chance.choices(pieces, k=chance.randint(2, 8))) for _ in range(200))]
    named = {f"V{n}": text for n, text in enumerate(texts)} | {"Z": "ends in blank lines\n\n\n"}
    own = {"command": texts, "env": named, "files": named, "annotations": named, "podAnnotations": named}
    release = helm.render_jobs({"a": own})
    job = release.jobs["a"]
    assert job.container["command"] == texts
    assert {name: job.env[name] for name in named} == named
    assert release.find("ConfigMap", "rel-a-files")["data"] == named
    assert job.cronjob["metadata"]["annotations"].items() >= named.items()
    assert job.job["template"]["metadata"]["annotations"] == named


def test_a_variable_comes_after_those_it_uses(helm):
    env = {"A_URL": "db://$(USER):$(PASSWORD)@host", "PASSWORD": SECRET, "USER": "app"}
    assert list(helm.render_jobs({"a": {"env": env}}).jobs["a"].env)[-3:] == ["PASSWORD", "USER", "A_URL"]


def test_a_chain_of_variables_is_in_order_and_a_circle_is_kept(helm):
    env = {"A": "$(B)", "B": "$(C) $(B)", "C": "$(USER)", "USER": "app", "X": "$(Y)", "Y": "$(X)"}
    assert list(helm.render_jobs({"a": {"env": env}}).jobs["a"].env)[-6:] == ["USER", "C", "B", "A", "X", "Y"]


def test_a_sidecar_takes_neither_the_jobs_size_nor_a_device(helm):
    large = {"requests": {"memory": "16Gi"}, "limits": {"memory": "16Gi", "example.test/gpu": 1}}
    defaults = {"resources": {"limits": {"example.test/fpga": 1}}}
    jobs = {"a": {"resources": large, "sidecars": [{"name": "proxy"}]}}
    job = helm.render_jobs(jobs, defaults=defaults).jobs["a"]
    assert job.pod["initContainers"][0]["resources"] == {
        "requests": {"cpu": "100m", "memory": "128Mi"},
        "limits": {"cpu": "1", "memory": "256Mi"},
    }
    assert job.container["resources"]["limits"].keys() >= {"example.test/gpu", "example.test/fpga"}


def test_as_a_subchart_twice(helm, tmp_path):
    shutil.copytree(helm.chart, tmp_path / "charts/cronjobs")
    dependency = {"name": "cronjobs", "version": "*"}
    dependencies = [dependency | {"condition": "cronjobs.enabled"}, dependency | {"alias": "nightly"}]
    chart = {"apiVersion": "v2", "name": "shop", "version": "1.0.0", "dependencies": dependencies}
    (tmp_path / "Chart.yaml").write_text(json.dumps(chart))
    values = {
        "global": {"team": "billing"},
        "cronjobs": {"enabled": True, "image": helm.image, "jobs": {DISPATCHER: {"enabled": False}}},
        "nightly": helm.values({"report": {}}),
    }
    (tmp_path / "values.yaml").write_text(json.dumps(values))
    assert {job.name for job in helm.render(chart=tmp_path).jobs.values()} == {
        "rel-cost-settlement-processor",
        "rel-offboarding-retention-expiry",
        "rel-nightly-report",
    }
