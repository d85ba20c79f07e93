import json
import re

import pytest
from lint_support import CORPUS, FAULTS, ROOT, cronjob, needs_corpus

from cronproof import lint
from cronproof.model.runs import containers_of
from cronproof.registry.reference import has_valid_name
from cronproof_e2e.waiting import wait_until

# The policy is cluster-wide, so it is installed only on a cluster that the run made.
pytestmark = pytest.mark.provider("local", "kind")

ENFORCED = {"image-digest", "time-zone", "starting-deadline", "active-deadline"}
UNPINNED = cronjob(container={"image": "job:1"})


@pytest.fixture
def opt_in(cluster, namespace):
    def dry_run():
        manifest = UNPINNED | {"metadata": {"name": "probe"}}
        return namespace.kubectl(
            "create", "--dry-run=server", "-f", "-", stdin=json.dumps(manifest), check=False
        )

    def opt_in(mode):
        cluster.kubectl("apply", "--server-side", "-f", ROOT / "policies/admission")
        cluster.kubectl(
            "label", "namespace", namespace.name, "--overwrite", f"admission.cronproof/mode={mode}"
        )
        wait_until(lambda: f"cronproof-required-{mode}" in dry_run().stderr, "the policy to take effect")
        return dry_run()

    return opt_in


def test_namespaces_opt_in_to_warnings_or_refusals(cluster, opt_in, refusal):
    warned = opt_in("warn")
    assert (warned.returncode, "Warning:" in warned.stderr) == (0, True)
    denied = opt_in("deny")
    assert (denied.returncode, "image-digest: pin the image of report" in denied.stderr) == (1, True)
    with cluster.namespace("other") as other:
        assert refusal(other, UNPINNED) is None


def test_an_old_cronjob_can_be_suspended_resumed_and_deleted_but_not_changed(namespace, make_cronjob, opt_in):
    make_cronjob("old", schedule="0 0 31 2 *", suspend=False)
    opt_in("deny")
    for change in (
        {"spec": {"suspend": True}},
        {"spec": {"suspend": False}},
        {"metadata": {"labels": {"a": "b"}}},
    ):
        namespace.patch("CronJob", "old", change)
    edit = namespace.kubectl(
        "patch", "cronjob", "old", "--patch", '{"spec": {"schedule": "@daily"}}', check=False
    )
    assert "starting-deadline" in edit.stderr
    namespace.kubectl("delete", "cronjob", "old", "--cascade=foreground", "--timeout=120s")
    assert namespace.list("CronJob") == []


@pytest.mark.parametrize(
    ("folder", "least"),
    [(FAULTS, 30), pytest.param(CORPUS, 80, marks=needs_corpus)],
    ids=["faults", "corpus"],
)
def test_it_agrees_with_the_validator(
    cluster, namespace, opt_in, refusal, cronjobs_in, tmp_path, folder, least
):
    def warned_of(manifest):
        """A refusal names one rule; warnings name them all."""
        url = f"/apis/batch/v1/namespaces/{namespace.name}/cronjobs"
        body = manifest | {"metadata": manifest["metadata"] | {"namespace": namespace.name}}
        response = cluster.api.open("POST", url, query={"dryRun": "All"}, body=body)
        response.read()
        return set(
            re.findall(r"cronproof-required-warn': ([-a-z]+):", " ".join(response.headers.getlist("Warning")))
        )

    opt_in("warn")
    manifests = [manifest for path in sorted(folder.glob("*.yaml")) for manifest in cronjobs_in(path)]
    accepted = [manifest for manifest in manifests if refusal(namespace, manifest) is None]
    assert len(accepted) >= least
    broken = []
    for manifest in accepted:
        (tmp_path / "job.json").write_text(json.dumps(manifest))
        rules = {found.rule for found in lint(tmp_path / "job.json").findings}
        containers = containers_of(manifest["spec"]["jobTemplate"]["spec"]["template"]["spec"])
        # The validator leaves open an image that is still to be filled in. The server gets it as it stands.
        if "placeholder" in rules and not all(has_valid_name(each["image"]) for each in containers):
            rules.add("image-digest")
        broken.append(ENFORCED & rules)
        assert warned_of(manifest) == broken[-1], manifest["metadata"]
    opt_in("deny")
    assert [refusal(namespace, manifest) is not None for manifest in accepted] == list(map(bool, broken))
