import base64

import pytest
from lint_support import CLEAN_TEXT, as_yaml, cronjob
from target_support import application, flux, flux_kustomization, helm_release, holder, line_of, patch, source

from cronproof.inputs.rendering.substitution import Substitution


def test_a_kustomization_with_patches_a_namespace_and_variables(write, listed, linted):
    write(
        "apps/job.yaml",
        cronjob(meta={"name": "${team}-report"}, spec={"schedule": "0 ${hour:=3} * * ${day}"}),
    )
    write("apps/more/job.yaml", cronjob(meta={"name": "deep"}))
    write("cluster/settings.yaml", holder("ConfigMap", "settings", data={"team": "lost", "day": "1"}))
    late = {"target": {"name": "deep"}, "patch": as_yaml(patch(startingDeadlineSeconds=5))}
    post_build = {
        "substitute": {"team": "pay"},
        "substituteFrom": [{"kind": "ConfigMap", "name": "settings"}],
    }
    write(
        "cluster/apps.yaml",
        flux_kustomization("apps", "./apps", targetNamespace="prod", patches=[late], postBuild=post_build),
    )
    assert listed().of("target", "name", "namespace", "schedule") == [
        ("apps", "deep", "prod", "30 4 * * *"),
        ("apps", "pay-report", "prod", "0 3 * * 1"),
    ]
    assert [found[:3] for found in linted()] == [("short-starting-deadline", "apps", "cluster/apps.yaml")]


def test_a_variable_that_only_the_cluster_knows_is_a_placeholder(write, linted):
    write("apps/job.yaml", cronjob(spec={"schedule": "${WHEN}"}))
    write(
        "apps.yaml",
        flux_kustomization("apps", "apps", postBuild={"substituteFrom": [{"kind": "Secret", "name": "s"}]}),
    )
    assert linted() == [("placeholder", "apps", "apps/job.yaml", line_of(as_yaml(cronjob()), "schedule"))]


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("${a} $a $${a} ${none}.", "hello $a ${a} ."),
        ("${none:=x} ${a:-x} ${none:=${a}}", "x hello hello"),
        ("${a:1} ${a:1:2} ${a/l/L} ${a//l/L} ${#a}", "ello el heLlo heLLo 5"),
        ("${a^^} ${a^} ${a#*l} ${a##*l} ${a%l*}", "HELLO Hello lo o hel"),
        ("${secret}", "${secret}"),
        ("  annotations:\n    kustomize.toolkit.fluxcd.io/substitute: disabled\n  name: ${a}", None),
    ],
)
def test_substitution(text, result):
    assert Substitution({"a": "hello", "secret": None}, is_complete=True).apply(text) == (result or text)


def test_flux_blanking_a_scripts_variable_is_found(write, linted):
    script = "set -e\nstamp=$(date +%s)\nexec report /out/${stamp}.csv\n"
    write("apps/job.yaml", cronjob(container={"command": ["sh", "-c", script], "args": []}))
    write("apps.yaml", flux_kustomization("apps", "apps", postBuild={"substitute": {"a": "b"}}))
    assert [found[0] for found in linted()] == ["flux-variable"]
    write(
        "apps/job.yaml", cronjob(container={"command": ["sh", "-c", script.replace("${", "$${")], "args": []})
    )
    assert linted() == []


def test_a_bootstrapped_cluster_is_followed_once(write, base, listed):
    base()
    write("clusters/prod/flux-system/kustomization.yaml", "resources: [sync.yaml]")
    repository = flux("GitRepository", "repo", url="ssh://git@git.example.com/team/repo")
    write(
        "clusters/prod/flux-system/sync.yaml",
        repository,
        flux_kustomization("flux-system", "./clusters/prod"),
    )
    write("clusters/prod/apps.yaml", flux_kustomization("apps", "./base"))
    assert listed().of("target") == [("apps",)]
    write("clusters/dev/apps.yaml", flux_kustomization("apps", "./base"))
    assert listed().of("target") == [("clusters/dev/apps/apps",), ("clusters/prod/flux-system/apps",)]


def encoded(text):
    return base64.b64encode(text.encode()).decode()


FROM_MAP = {"kind": "ConfigMap", "name": "values"}
FROM_KEY = {"kind": "Secret", "name": "when", "valuesKey": "at", "targetPath": "schedule"}


@pytest.mark.parametrize(
    ("spec", "name", "namespace", "schedule"),
    [
        ({}, "pay-job", "flux-system", "0 1 * * *"),
        ({"targetNamespace": "shop", "valuesFrom": [FROM_MAP]}, "shop-pay-job", "shop", "@hourly"),
        (
            {"releaseName": "r", "valuesFrom": [FROM_MAP], "values": {"schedule": "@daily"}},
            "r-job",
            "flux-system",
            "@daily",
        ),
        ({"valuesFrom": [FROM_KEY]}, "pay-job", "flux-system", "@weekly"),
        ({"valuesFrom": [FROM_KEY], "values": {"schedule": "@daily"}}, "pay-job", "flux-system", "@daily"),
        (
            {"valuesFrom": [{"kind": "Secret", "name": "gone", "optional": True}]},
            "pay-job",
            "flux-system",
            "0 1 * * *",
        ),
        (
            {"chart": None, "chartRef": {"kind": "HelmChart", "name": "c"}},
            "pay-job",
            "flux-system",
            "@yearly",
        ),
        (
            {
                "postRenderers": [
                    {
                        "kustomize": {
                            "patches": [
                                {"target": {"kind": "CronJob"}, "patch": as_yaml(patch(schedule="@monthly"))}
                            ]
                        }
                    }
                ]
            },
            "pay-job",
            "flux-system",
            "@monthly",
        ),
    ],
)
def test_a_helm_release(write, chart, listed, spec, name, namespace, schedule):
    chart()
    write("chart/values-year.yaml", "schedule: '@yearly'")
    write(
        "apps/rest.yaml",
        holder("ConfigMap", "values", data={"values.yaml": "schedule: '@hourly'"}),
        holder("Secret", "when", data={"at": encoded("@weekly")}),
        flux(
            "HelmChart",
            "c",
            chart="chart",
            sourceRef={"kind": "GitRepository", "name": "repo"},
            valuesFiles=["chart/values-year.yaml"],
        ),
    )
    write("apps/release.yaml", helm_release("pay", **spec))
    assert listed().of("target", "name", "namespace", "schedule") == [("pay", name, namespace, schedule)]


def test_generated_values_are_pointed_at(write, chart, linted):
    chart()
    write("apps/release.yaml", helm_release("pay", valuesFrom=[FROM_MAP]))
    write("apps/values.yaml", "# when\nschedule: 0 0 * * 7\n")
    generator = {"name": "values", "files": ["values.yaml"], "options": {"disableNameSuffixHash": True}}
    write("apps/kustomization.yaml", {"resources": ["release.yaml"], "configMapGenerator": [generator]})
    assert linted() == [("invalid-schedule", "pay", "apps/values.yaml", 2)]


def test_malformed_values_are_named_as_the_user_knows_them(write, chart, listed):
    chart()
    write("chart/year.yaml", "# when\nschedule: a: b")
    source = {"kind": "GitRepository", "name": "repo"}
    write(
        "apps.yaml",
        holder("ConfigMap", "values", data={"values.yaml": "schedule: a: b"}),
        helm_release("from-map", valuesFrom=[FROM_MAP]),
        flux("HelmChart", "c", chart="chart", sourceRef=source, valuesFiles=["chart/year.yaml"]),
        helm_release("from-file", chart=None, chartRef={"kind": "HelmChart", "name": "c"}),
    )
    reasons = listed().reasons
    assert "values.yaml of the ConfigMap values:1" in reasons["from-map"]
    assert "chart/year.yaml:2: " in reasons["from-file"]


def test_values_out_of_view_and_remote_charts_are_reported(write, chart, listed):
    chart()
    write(
        "apps.yaml",
        holder("Secret", "when", stringData={"at": "ENC[AES256_GCM,data:abc]"}),
        helm_release("encrypted", valuesFrom=[FROM_KEY]),
        helm_release("absent", valuesFrom=[FROM_MAP]),
        flux("OCIRepository", "app", url="oci://registry.example.com/charts/app", ref={"tag": "4.0.0"}),
        flux("HelmRelease", "remote", chartRef={"kind": "OCIRepository", "name": "app"}),
    )
    found = listed()
    assert [(job["target"], job["schedule"]) for job in found.jobs] == [("encrypted", "__stand_in__")]
    for target, words in (
        ("absent", "not in view"),
        ("remote", "app 4.0.0 is remote"),
    ):
        assert words in found.reasons[target]


def test_an_openshift_template_is_processed_with_its_defaults(write, listed, linted, run):
    job = (
        CLEAN_TEXT.replace("30 4 * * *", "${WHEN}")
        .replace("Seconds: 300", "Seconds: ${{LATE}}")
        .replace("name: nightly-report", "name: ${NAME}", 1)
    )
    head = (
        "kind: Template\napiVersion: template.openshift.io/v1\nparameters:\n"
        "- {name: NAME, value: report}\n- {name: LATE, value: '5'}\n"
        "- {name: WHEN}\nobjects:\n-\n"
    )
    text = head + "".join(f"  {line}\n" for line in job.splitlines())
    write("t.yaml", text)
    assert listed().of("target", "name", "schedule") == [("t.yaml", "report", "${WHEN}")]
    assert linted() == [
        ("placeholder", "t.yaml", "t.yaml", line_of(text, "schedule:")),
        ("short-starting-deadline", "t.yaml", "t.yaml", line_of(text, "startingDeadline")),
    ]
    assert "the parameter ${WHEN} has no value" in run("explain", ".").err


def test_each_cluster_gets_its_own_settings(write, listed):
    write("apps/job.yaml", cronjob(spec={"schedule": "${when}"}))
    post_build = {"substituteFrom": [{"kind": "ConfigMap", "name": "vars"}]}
    for cluster, when in (("dev", "0 1 * * *"), ("prod", "0 * * * *")):
        write(f"settings/{cluster}/vars.yaml", holder("ConfigMap", "vars", data={"when": when}))
        settings = flux_kustomization("settings", f"settings/{cluster}")
        write(f"clusters/{cluster}.yaml", flux_kustomization("apps", "apps", postBuild=post_build), settings)
    assert listed().of("target", "schedule") == [
        ("clusters/dev/apps", "0 1 * * *"),
        ("clusters/prod/apps", "0 * * * *"),
    ]
    write("clusters/prod.yaml", flux_kustomization("apps", "apps", postBuild=post_build))
    assert listed().of("schedule") == [("${when}",), ("0 1 * * *",)]


@pytest.mark.parametrize(
    ("version", "rules"), [("2.8.x", []), ("v2.9.1", ["render-error"]), ("2.x", ["flux-variable"])]
)
def test_the_version_of_flux_is_found_where_each_cluster_has_a_copy(write, linted, version, rules):
    write("app/job.yaml", cronjob(meta={"annotations": {"region": "in ${REGION}"}}))
    write("ks.yaml", flux_kustomization("app", "./app", postBuild={"substitute": {"OTHER": "x"}}))
    for cluster in ("a", "b"):
        spec = {"distribution": {"version": version}, "cluster": {"domain": cluster}}
        write(f"{cluster}/flux.yaml", holder("FluxInstance", "flux", spec=spec))
    assert [each[0] for each in linted()] == rules


def test_a_beta_version_of_the_api_shows_an_older_flux(write, linted):
    write("app/job.yaml", cronjob(meta={"annotations": {"region": "in ${REGION}"}}))
    manifest = flux_kustomization("app", "./app", postBuild={"substitute": {"OTHER": "x"}})
    write("ks.yaml", manifest | {"apiVersion": "kustomize.toolkit.fluxcd.io/v1beta2"})
    assert linted() == []


def test_a_remote_dashboard_and_encrypted_secrets_do_not_hide_a_cronjob(write, base, listed):
    base()
    write("prod/ksops.yaml", {"apiVersion": "viaduct.ai/v1", "kind": "ksops", "files": ["secret.enc.yaml"]})
    dashboards = [{"name": "dashboard", "files": ["https://example.invalid/dashboard.json"]}]
    write(
        "prod/kustomization.yaml",
        {"resources": ["../base"], "generators": ["ksops.yaml"], "configMapGenerator": dashboards},
    )
    write("ks.yaml", flux_kustomization("app", "./prod"))
    assert listed().of("target") == [("app",)]


def test_a_folder_that_a_bootstrap_deploys_is_no_target_of_its_own(write, base, listed):
    base()
    repository = flux("GitRepository", "repo", url="https://git.example.com/team/repo.git")
    write("all/kustomization.yaml", "resources: [jobs.yaml]")
    write("all/jobs.yaml", flux_kustomization("jobs", "./base"))
    write("boot/kustomization.yaml", "resources: [sync.yaml, all.yaml]")
    write("boot/sync.yaml", repository, flux_kustomization("flux-system", "./boot"))
    write("boot/all.yaml", flux_kustomization("all", "./all"))
    assert listed().of("target") == [("jobs",)]


def test_where_the_version_is_unknown_the_unset_variables_are_one_warning(write, run):
    write("apps/job.yaml", cronjob(), holder("ConfigMap", "site", data={"a": "${ONE}", "b": "${TWO}"}))
    write("clusters/prod.yaml", flux_kustomization("apps", "apps", postBuild={"substitute": {"other": "1"}}))
    ran = run("lint", ".")
    assert (ran.code, ran.out.count("warning[flux-variable]")) == (0, 1)
    assert "`${ONE}` and `${TWO}`" in " ".join(ran.out.split())


@pytest.mark.parametrize("version", ["2.8.0", "2.9.0", "2.x"])
def test_a_blank_that_breaks_the_yaml_is_one_error_at_its_variable(write, linted, version):
    site = as_yaml(holder("Cluster", "db", spec={"a": "x${HARMLESS}", "image": "postgres:${TAG}"}))
    write("apps/job.yaml", cronjob())
    write("apps/site.yaml", site)
    write("flux.yaml", holder("FluxInstance", "flux", spec={"distribution": {"version": version}}))
    write("ks.yaml", flux_kustomization("apps", "apps", postBuild={"substitute": {"other": "1"}}))
    assert linted() == [("render-error", "apps", "apps/site.yaml", line_of(site, "image"))]


SET = {"generators": [{"list": {"elements": [{}]}}], "template": application("a", source=source("apps"))}


@pytest.mark.parametrize(
    ("deployer", "wrong"),
    [
        (application("a", source=source("apps")), {"kind": "Aplication"}),
        (application("a", source=source("apps")), {"apiVersion": "argoprj.io/v1alpha1"}),
        (application("a", "ApplicationSet", **SET), {"kind": "APPLICATIONSET"}),
        (application("a", "ApplicationSet", **SET), {"kind": "Application"}),
        (flux_kustomization("a", "apps"), {"kind": "Kustomisation"}),
        (flux_kustomization("a", "apps"), {"apiVersion": "kustomize.config.k8s.io/v1beta1"}),
        (helm_release("a"), {"kind": "Helmrelease"}),
    ],
)
def test_a_deployer_of_a_wrong_kind_or_group_is_an_error(write, chart, linted, deployer, wrong):
    chart()
    write("apps/job.yaml", cronjob())
    write("deploy.yaml", text := as_yaml(deployer | wrong))
    at = "deploy.yaml", line_of(text, next(iter(wrong)))
    assert [(each[0], each[2:4]) for each in linted()] == [("render-error", at)]


def test_a_misspelt_deployer_with_no_cronjob_behind_it_is_not_ours(write, base, linted):
    base()
    write("web/site.yaml", holder("ConfigMap", "site"))
    write("deploy.yaml", application("a", source=source("web")) | {"kind": "Aplication"})
    assert linted() == []


def test_one_secret_value_excuses_no_fault_in_a_charts_defaults(write, chart, run):
    chart(values="schedule: banana")
    password = {"kind": "Secret", "name": "db", "valuesKey": "password", "targetPath": "db.password"}
    write("release.yaml", helm_release("a", valuesFrom=[password]))
    ran = run("lint", ".")
    assert (ran.code, "error[invalid-schedule]" in ran.out) == (1, True)


def test_with_no_remote_the_top_folder_is_no_sign_of_this_repository(write, linted):
    write("apps/job.yaml", cronjob())
    write("parts/kustomization.yaml", "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component}")
    other = flux("GitRepository", "repo", url="https://git.example.com/team/other.git")
    write("clusters/other.yaml", other, flux_kustomization("other", "./"))
    assert "render-error" not in {rule for rule, *_ in linted()}


def test_an_optional_secret_out_of_view_may_fill_in_a_kustomizations_own_variables(write, linted):
    write("jobs/job.yaml", cronjob())
    zone = {"patch": as_yaml(patch(timeZone="${ZONE}"))}
    child = flux_kustomization("jobs", "jobs", patches=[zone], postBuild={"substitute": {"other": "1"}})
    write("system/jobs.yaml", child)
    secrets = {"substituteFrom": [{"kind": "Secret", "name": "site", "optional": True}]}
    write("clusters/prod.yaml", flux_kustomization("system", "system", postBuild=secrets))
    assert {rule for rule, *_ in linted()} == {"placeholder"}


@pytest.mark.parametrize(
    ("path", "name", "is_found"),
    [
        ("/spec/postBuild/substituteFrom", ".*", False),
        ("/spec/postBuild/substituteFrom", "jobs", False),
        ("/spec/postBuild/substituteFrom", "other", True),
        ("/metadata/labels/substitute", ".*", True),
    ],
)
def test_a_kustomization_that_nothing_deploys_may_get_its_siblings_variables(
    write, linted, path, name, is_found
):
    script = {"command": ["sh", "-c", "exec report --to ${HOST}"], "args": []}
    write("jobs/job.yaml", cronjob(container=script | {"env": [{"name": "HOST", "value": "db"}]}))
    write("spare/jobs.yaml", flux_kustomization("jobs", "jobs", postBuild={"substitute": {"a": "b"}}))
    write("apps/settings.yaml", holder("ConfigMap", "settings"))
    change = [{"op": "add", "path": path, "value": []}]
    every = {"target": {"kind": "Kustomization", "name": name}, "patch": as_yaml(change)}
    write("clusters/prod.yaml", flux_kustomization("apps", "apps", patches=[every]))
    assert ("flux-variable" in {rule for rule, *_ in linted()}) == is_found
