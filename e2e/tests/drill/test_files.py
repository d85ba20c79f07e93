"""Reading drill files, `--init`, and what becomes of the user's objects."""

import base64
import re
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from cronproof import Schedule
from cronproof.cli import main
from cronproof.model.cronjob import CronJob
from cronproof.model.slots import latest_slot
from cronproof_e2e.drill.drills.periods import missed_slot, time_zone_cases
from cronproof_e2e.drill.results import Skipped
from cronproof_e2e.drill.spec.images import image_key
from cronproof_e2e.drill.spec.subject import Subject
from cronproof_e2e.drill.stage.adapt import Adapter, set_env
from cronproof_e2e.drill.stage.network import fence

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(draft, encoding):
    draft.drill["reset"]["stdin"] = "reset.sql"
    (draft.folder / "reset.sql").write_text("SELECT 'é';\n")
    clean = Subject(draft.write())
    for file in draft.folder.iterdir():
        file.write_text(file.read_text(), encoding, newline="\r\n")
    saved = Subject(clean.file.path)
    assert saved.file.commands == clean.file.commands
    assert [m.data for m in saved.manifests] == [m.data for m in clean.manifests]


@pytest.mark.usefixtures("local_provider")
def test_init_writes_a_file_that_is_valid_with_its_examples_switched_on(draft, monkeypatch, capsys):
    Path(draft.write()).unlink()
    monkeypatch.chdir(draft.folder)
    assert main(["drill", "--init", "manifests.yaml"]) == 0
    assert main(["drill", "--check"]) == 0
    assert main(["drill", "--init", "manifests.yaml"]) == 2
    assert "File exists" in capsys.readouterr().err

    keys = "ignore|hang|permanentError|catchUp|skip"
    start = Path("drill.yaml").read_text()
    Path("drill.yaml").write_text(re.sub(rf"^# (?=(?:{keys}):|  )", "", start, flags=re.MULTILINE))
    assert Subject("drill.yaml").file.hang_services == ["database"]


def test_init_for_a_chart(tmp_path):
    chart, file = ROOT / "charts/cronjobs", tmp_path / "mine.yaml"
    assert main(["drill", str(file), "--init", str(chart), "-f", str(chart / "values-dev.yaml")]) == 0
    assert "name: drill-cost-settlement-dispatcher" in file.read_text()
    assert "# name: drill-offboarding-retention-expiry" in file.read_text()


def adapted(draft, own_cluster=True):
    subject = Subject(draft.write())
    adapt = Adapter(subject, "drill-1", {"postgres": "loaded"}, own_cluster)
    return {manifest.kind: adapt(manifest) for manifest in subject.manifests}


@pytest.mark.parametrize("field", ["serviceAccountName", "serviceAccount"])
def test_a_job_with_a_role_gets_the_kubernetes_api(draft, field):
    draft.pod[field] = draft.pod.pop("serviceAccountName")
    binding = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "a"}}
    draft.objects.append(binding | {"subjects": [{"kind": "ServiceAccount", "name": "payouts"}]})
    assert "kubernetes" in [server.kind for server in Subject(draft.write()).servers()]


def test_the_fixed_namespace_is_replaced_in_addresses_too(draft):
    text = "database.billing:5432 database.billing.svc database.billing.example.invalid my-database.billing"
    data = {"url": base64.b64encode(text.encode()).decode(), "binary": "/w=="}
    draft.objects.append({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "data": data})
    objects = adapted(draft)
    assert not any("namespace" in found["metadata"] for found in objects.values())
    assert "database.drill-1.svc.cluster.local" in objects["ConfigMap"]["data"]["common.sh"]
    assert objects["Secret"]["data"]["binary"] == "/w=="
    assert base64.b64decode(objects["Secret"]["data"]["url"]).decode() == (
        "database.drill-1:5432 database.drill-1.svc database.billing.example.invalid my-database.billing"
    )


@pytest.mark.parametrize(
    ("source", "is_skipped"),
    [
        ({"configMapRef": {"name": "job"}}, True),
        ({"configMapRef": {"name": "job"}, "prefix": "APP_"}, False),
        ({"secretRef": {"name": "job", "optional": True}}, False),
    ],
)
def test_a_zone_from_a_config_map_is_the_manifests_own(draft, source, is_skipped):
    draft.scripts["TZ"] = "America/Sao_Paulo"
    draft.container["envFrom"] = [source]
    venue = SimpleNamespace(cronjob=CronJob(draft.cronjob))
    stage = SimpleNamespace(subject=Subject(draft.write()), venue=venue)
    with pytest.raises(Skipped) if is_skipped else nullcontext():
        assert time_zone_cases(stage, ())


def test_nothing_is_published_and_no_policy_widens_the_fence(draft):
    draft.service["spec"].update(type="LoadBalancer", ports=[{"port": 5432, "nodePort": 30000}])
    draft.objects.append({**fence([{"cidr": "192.0.2.0/24"}]), "metadata": {"name": "theirs"}})
    objects = adapted(draft)
    assert objects["Service"]["spec"] == {"selector": {"app": "database"}, "ports": [{"port": 5432}]}
    assert "NetworkPolicy" not in objects


@pytest.mark.parametrize("own_cluster", [True, False])
def test_placement_is_dropped_only_on_a_cluster_of_one_node(draft, own_cluster):
    pod = adapted(draft, own_cluster)["CronJob"]["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    assert ("nodeSelector" in pod) != own_cluster
    assert pod["containers"][0]["image"] == "loaded"


def test_the_fence_lets_out_only_dns_and_what_the_file_allows():
    inside, dns, allowed = fence([{"cidr": "192.0.2.0/24", "ports": [443]}])["spec"]["egress"]
    assert inside == {"to": [{"podSelector": {}}]}
    assert {port["port"] for port in dns["ports"]} == {53}
    assert allowed == {
        "to": [{"ipBlock": {"cidr": "192.0.2.0/24"}}],
        "ports": [{"protocol": "TCP", "port": 443}],
    }


def test_a_variable_is_replaced_where_it_stands():
    env = [{"name": "HOST", "valueFrom": {}}, {"name": "URL", "value": "$(HOST)"}]
    pod = {"containers": [{"env": env}]}
    set_env(pod, {"HOST": "a", "NEW": "b"})
    assert [entry["value"] for entry in pod["containers"][0]["env"]] == ["b", "a", "$(HOST)"]


@pytest.mark.parametrize(
    ("reference", "key"),
    [("app:2", "app:2"), ("app:3@sha256:0", "app"), ("host:5000/app", "host:5000/app"), ("my/app", None)],
)
def test_images_match_by_name(reference, key):
    assert image_key(reference, dict.fromkeys(["app", "app:2", "host", "host:5000/app"])) == key


@pytest.mark.parametrize(
    ("expression", "zone", "shared", "missed"),
    [
        ("* * * * *", "Etc/UTC", "2026-04-10 12:30", "2026-03-06 12:30"),
        ("0 3 * * *", "Europe/Berlin", "2026-04-10 01:00", "2026-03-06 02:00"),
        ("0 9 * * 1", "Etc/UTC", "2026-04-06 09:00", "2026-03-02 09:00"),
        ("@monthly", "Etc/UTC", "2026-04-01 00:00", "2025-04-01 00:00"),
        ("0 0 29 2 *", "Etc/UTC", "2024-02-29 00:00", "2020-02-29 00:00"),
        ("@every 1h", "Etc/UTC", "2026-04-10 12:30", "2026-03-06 12:30"),
    ],
)
def test_slots(expression, zone, shared, missed):
    schedule = Schedule(expression, zone)
    slot = latest_slot(schedule, datetime(2026, 4, 10, 12, 30, 20, tzinfo=UTC))
    assert f"{slot:%F %R}" == shared
    assert f"{missed_slot(schedule, slot):%F %R}" == missed
