import json

import pytest

from cronproof_e2e.commands import run
from harness.programs import promtool

ON = {"enabled": True}
CLUSTER = ("--api-versions", "batch/v1/CronJob")
CRD = ("--api-versions", "monitoring.coreos.com/v1/PrometheusRule")
FIRING = 'sum without (alertstate, cronproof_release) (ALERTS{alertstate="firing", severity!="warning"})'


def rule_file(release, path):
    (rule,) = release.all("PrometheusRule")
    path.write_text(json.dumps(rule["spec"], ensure_ascii=False))
    return path


def never_starts(name, minutes):
    """A CronJob whose slot at one minute never gets a Job."""
    labels = f'{{namespace="ns",cronjob="{name}"}}'
    return [
        {"series": f"kube_cronjob_created{labels}", "values": f"0x{minutes}"},
        {"series": f"kube_cronjob_next_schedule_time{labels}", "values": f"60x{minutes}"},
    ]


def assert_pages(folder, files, series, expected, **more):
    """`expected` gives, for each time, the labels of all that fires and is not a warning."""

    def sample(labels):
        pairs = ",".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in labels.items())
        return {"labels": f"{{{pairs}}}", "value": 1}

    checks = [
        {"expr": FIRING, "eval_time": time, "exp_samples": [sample(labels) for labels in pages]}
        for time, pages in expected.items()
    ]
    test = {"interval": "1m", "input_series": series, "promql_expr_test": checks, **more}
    document = {"rule_files": [str(file) for file in files], "evaluation_interval": "2m", "tests": [test]}
    (folder / "test.json").write_text(json.dumps(document, ensure_ascii=False))
    done = run(promtool(), "test", "rules", folder / "test.json", check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def page(alert, cronjob, **labels):
    return {"alertname": alert, "namespace": "ns", "cronjob": cronjob, "severity": "critical", **labels}


@pytest.mark.parametrize(
    ("enabled", "versions", "is_made"),
    [
        (None, (), False),
        (None, CLUSTER, False),
        (None, (*CLUSTER, *CRD), True),
        (None, ("--api-versions", "monitoring.coreos.com/v1"), True),
        (True, (), True),
        (True, (*CLUSTER, "--api-versions", "monitoring.coreos.com/v1"), False),
        (False, (*CLUSTER, *CRD), False),
    ],
)
def test_the_rule_follows_the_crd(helm3, enabled, versions, is_made):
    release = helm3.render_jobs({"a": {}}, *versions, alerts={"enabled": enabled})
    assert len(release.all("PrometheusRule")) == is_made
    warnings = [one for one in release.all("ConfigMap") if "has no alerts" in one["data"]["WARNING"]]
    assert len(warnings) == (not is_made and enabled is not False)


def test_the_production_rules_pass_promtool(helm, tmp_path):
    alerts = ON | {"selectorLabels": {"release": "monitoring"}, "skip": ["CronJobEvicted"]}
    release = helm.render("-f", helm.chart / "values-prod.yaml", values={"alerts": alerts})
    assert "SUCCESS" in run(promtool(), "check", "rules", rule_file(release, tmp_path / "rules.json")).stdout
    rule = release.find("PrometheusRule", "rel-cronjobs")
    assert rule["metadata"]["labels"]["release"] == "monitoring"
    rules = rule["spec"]["groups"][0]["rules"]
    assert {one.get("alert") for one in rules} & {"CronJobEvicted", "CronJobOverdue"} == {"CronJobOverdue"}
    graces = [one["expr"] for one in rules if one.get("record") == "cronjob:grace:seconds"]
    assert graces == ["vector(1140)", "vector(2040)", "vector(11100)"]
    annotations = [job.cronjob["metadata"]["annotations"] for job in release.jobs.values()]
    assert [one["cronproof/grace-seconds"] for one in annotations] == ["1140", "2040", "11100"]


def test_two_releases_and_the_cluster_wide_file_give_one_page_for_each_job(helm3, tmp_path):
    jobs = {
        "derived": {"startingDeadlineSeconds": 60, "activeDeadlineSeconds": 240},
        "routed": {"alerts": {"graceSeconds": 1200, "severity": "page", "labels": {"team": None, "tier": 1}}},
        "muted": {"alerts": {"enabled": False}},
        "deleted": {},
    }
    one = helm3.values(jobs, alerts=ON, defaults={"alerts": {"labels": {"team": "billing"}}})
    two = helm3.values({"slow": {"alerts": {"graceSeconds": 4200}}}, alerts=ON)
    files = [
        helm3.root / "alerts/rules.yaml",
        rule_file(helm3.render(values=one, release="one"), tmp_path / "one.json"),
        rule_file(helm3.render(values=two, release="two"), tmp_path / "two.json"),
    ]
    names = ("one-derived", "one-routed", "one-muted", "two-slow", "plain")
    pages = [
        page("CronJobOverdue", "one-derived", team="billing"),
        page("CronJobMissing", "one-deleted", team="billing"),
        page("CronJobOverdue", "one-routed", severity="page", tier="1"),
        page("CronJobOverdue", "plain"),
        page("CronJobOverdue", "two-slow"),
    ]
    counts = {"10m": 0, "12m": 1, "20m": 2, "22m": 3, "60m": 3, "62m": 4, "70m": 4, "72m": 5}
    series = [one for name in names for one in never_starts(name, 72)]
    assert_pages(tmp_path, files, series, {time: pages[:count] for time, count in counts.items()})


@pytest.mark.parametrize("with_cluster_wide", [True, False])
def test_a_missing_exporter_gives_one_page_in_all(helm3, tmp_path, with_cluster_wide):
    files = [helm3.root / "alerts/rules.yaml"] * with_cluster_wide
    for name, severity in {"dev": "info", "prod-a": "critical", "prod-b": "critical"}.items():
        defaults = {"alerts": {"severity": severity, "labels": {"team": "billing"}}}
        release = helm3.render(values=helm3.values({"a": {}}, alerts=ON, defaults=defaults), release=name)
        files.append(rule_file(release, tmp_path / f"{name}.json"))
    labels = {"alertname": "CronJobExporterMissing", "severity": "critical"}
    assert_pages(
        tmp_path, files, [], {"20m": [labels if with_cluster_wide else labels | {"team": "billing"}]}
    )


def test_users_text_stays_text(helm3, tmp_path):
    text = 'a "b" \\ {{ $value }} {{{ `c` }} # é: $1\n__CRONJOBS__'
    job = {"alerts": {"graceSeconds": 1, "severity": text, "labels": {"note": text, "on": "x", "by": "y"}}}
    release = helm3.render_jobs({"a": job}, alerts=ON | {"runbookUrl": text})
    labels = page("CronJobOverdue", "rel-a", severity=text, note=text, on="x", by="y")
    alert = {
        "exp_labels": labels | {"cronproof_release": "ns/rel-cronjobs"},
        "exp_annotations": {
            "summary": "A CronJob has not succeeded when it should have.",
            "description": "CronJob ns/rel-a was due at 1970-01-01 00:01:00 +0000 UTC "
            "and has not succeeded since.",
            "runbook": "docs/runbooks.md#cronjoboverdue",
            "runbook_url": f"{text}#cronjoboverdue",
        },
    }
    check = {"eval_time": "2m", "alertname": "CronJobOverdue", "exp_alerts": [alert]}
    files = [rule_file(release, tmp_path / "rules.json")]
    assert_pages(tmp_path, files, never_starts("rel-a", 2), {}, alert_rule_test=[check])


def test_routing_labels_cannot_replace_the_alerts_own_or_break_out(helm3):
    labels = {"namespace": "x", "severity": "x", "a) or vector(1": "x"}
    message = helm3.refusal(values=helm3.values({"a": {"alerts": {"labels": labels}}}))
    assert [name for name in labels if f"'{name}'" not in message] == []


def test_the_dashboard_ships_unchanged(helm):
    assert helm.render_jobs({"a": {}}, alerts=ON).all("ConfigMap") == []
    (shipped,) = helm.render_jobs({"a": {}}, alerts=ON | {"dashboard": ON}).all("ConfigMap")
    assert shipped["data"] == {"cronproof.json": (helm.root / "alerts/dashboard.json").read_text()}
    assert shipped["metadata"]["labels"]["grafana_dashboard"] == "1"


def test_the_rule_grows_slowly_with_the_jobs(helm3):
    def size(count):
        jobs = {f"settlement-export-{n:03}": {"schedule": f"{n} 4 * * *"} for n in range(count)}
        return len(
            json.dumps(helm3.render_jobs(jobs, alerts=ON).all("PrometheusRule")[0], separators=(",", ":"))
        )

    # For 1,000 jobs. 262,144 bytes is what `kubectl apply` can keep in its annotation.
    assert size(2) + 20 * (size(52) - size(2)) < 262_144


def test_a_release_names_the_cluster_and_needs_no_honor_labels(helm3, tmp_path):
    release = helm3.render_jobs({name: {"alerts": {"graceSeconds": 60}} for name in "ab"}, alerts=ON)
    series = [
        one | {"series": one["series"].replace('namespace="ns"', labels)}
        for name, labels in [
            ("rel-a", 'namespace="monitoring",exported_namespace="ns",cluster="us"'),
            ("rel-a", 'namespace="ns",cluster="eu"'),
            ("rel-b", 'namespace="ns",exported_namespace="other"'),
            ("not-ours", 'namespace="ns"'),
        ]
        for one in never_starts(name, 4)
    ]
    pages = [page("CronJobOverdue", "rel-a", cluster=cluster) for cluster in ("us", "eu")]
    assert_pages(tmp_path, [rule_file(release, tmp_path / "rules.json")], series, {"4m": pages})


def test_without_its_record_the_exporter_only_reads_and_its_pages_have_the_jobs_routing(helm, tmp_path):
    exporter = ON | {"image": helm.image, "record": False}
    release = helm.render_jobs(
        {"a": {"alerts": {"labels": {"team": "billing"}}}}, alerts=ON, exporter=exporter
    )
    rules = release.find("Role", "rel-cronjobs-exporter")["rules"]
    assert {verb for rule in rules for verb in rule["verbs"]} == {"list", "watch"}
    pod, (monitor,) = release.all("Deployment")[0]["spec"]["template"], release.all("PodMonitor")
    assert monitor["spec"]["selector"]["matchLabels"] == pod["metadata"]["labels"]
    finding = 'cronproof_finding{namespace="ns",cronjob="%s",watches="ns",finding="CronJobOverdue"}'
    series = [{"series": finding % name, "values": "60x4 stale"} for name in ("rel-a", "plain")]
    series.append({"series": 'cronproof_exporter_lag_seconds{watches="ns"}', "values": "1x4 stale"})
    files = [helm.root / "alerts/exporter-rules.yaml", rule_file(release, tmp_path / "rules.json")]
    pages = [
        page("CronJobOverdue", "rel-a", team="billing"),
        page("CronJobOverdue", "plain", source="exporter"),
    ]
    missing = {"alertname": "CronJobExporterMissing", "severity": "critical", "source": "exporter"}
    assert_pages(tmp_path, files, series, {"4m": pages, "20m": [missing]})


def test_the_exporter_needs_a_pinned_image_and_can_watch_every_namespace(helm3):
    assert "exporter" in helm3.refusal(values=helm3.values({"a": {}}, exporter=ON))
    release = helm3.render_jobs({"a": {}}, exporter=ON | {"image": helm3.image, "clusterWide": True})
    (binding,) = release.all("ClusterRoleBinding")
    assert (
        binding["roleRef"]["name"]
        == release.all("ClusterRole")[0]["metadata"]["name"]
        == "ns.rel-cronjobs-exporter"
    )
    assert "--namespace" not in release.text
