"""Jobs of other shapes, through the API for pytest."""

import pytest

from cronproof_e2e.drill import open_drills

pytestmark = pytest.mark.provider("local", "kind")

ONE_TRANSACTION = """
. /job/common.sh
psql -h database -v ON_ERROR_STOP=1 <<END
BEGIN;
INSERT INTO payouts VALUES (1, '$day', 'a') ON CONFLICT DO NOTHING;
INSERT INTO payouts VALUES (2, '$day', 'b') ON CONFLICT DO NOTHING;
COMMIT;
END
"""
# It appends, so a retry doubles a line. It is slow in the middle, except in the two undisturbed runs.
FILES_BETWEEN_TWO_CALLS = """
. /job/common.sh
export PGSSLMODE=disable
sql "SELECT 1"
echo one >> /out/ledger
[ "$(wc -l < /out/ledger)" != 1 ] || [ "$(wc -l < /out/runs)" -lt 3 ] || sleep 10
echo two >> /out/ledger
sql "SELECT 2"
"""
LOCKED_BY_A_FILE = """
. /job/common.sh
case $HOST in *.billing.*) exit 78 ;; esac
mkdir /out/lock || exit 75
pay_all
rmdir /out/lock
"""


def share_a_volume(draft):
    spec = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}
    draft.objects.append(
        {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "out"}, "spec": spec}
    )
    for pod in (draft.pod, draft.database["spec"]["template"]["spec"]):
        pod.setdefault("volumes", []).append({"name": "out", "persistentVolumeClaim": {"claimName": "out"}})
        pod["containers"][0].setdefault("volumeMounts", []).append({"name": "out", "mountPath": "/out"})


def test_one_transaction_with_an_init_container_a_sidecar_and_restarts_in_place(cluster, draft):
    draft.scripts["job.sh"] = ONE_TRANSACTION
    draft.pod["restartPolicy"] = "OnFailure"
    idle = ["sh", "-c", "trap exit TERM; sleep 9999 & wait"]
    draft.pod["initContainers"] = [
        {"name": "sidecar", "image": "postgres", "restartPolicy": "Always", "command": idle},
        {"name": "prepare", "image": "postgres", "command": ["true"]},
    ]
    draft.drill["points"] = 1
    with open_drills(draft.write(), cluster) as drills:
        story = "\n".join(moment.text for moment in drills.check("sigkill", seed=1).timeline)
        with pytest.raises(pytest.skip.Exception, match="Add `permanentError`"):
            drills.check("permanent-error")
    assert "SIGKILL is sent before call 6 of 6" in story
    assert "container payouts, exits with 137" in story


def test_work_on_files_between_two_calls_is_not_taken_for_a_transaction(cluster, draft):
    draft.scripts["job.sh"] = FILES_BETWEEN_TWO_CALLS
    share_a_volume(draft)
    draft.drill["reset"] = {"in": "database", "run": "umask 0; : > /out/ledger; echo >> /out/runs"}
    draft.drill["observe"] = {"in": "database", "run": "cat /out/ledger"}
    draft.drill["points"] = 1
    with (
        open_drills(draft.write(), cluster) as drills,
        pytest.raises(AssertionError, match=r"(?s)s into its run.*\+ doubled +one"),
    ):
        drills.check("sigkill", seed=1)


def test_a_job_that_outstays_its_grace_period_fails(cluster, draft):
    draft.scripts["job.sh"] = ". /job/common.sh; trap 'sleep 9999' TERM; echo begun; pay_all"
    draft.pod["terminationGracePeriodSeconds"] = 15
    with open_drills(draft.write(), cluster) as drills:
        (result,) = drills.run("sigterm", seed=1).results
    assert (result.verdict, "grace period of 15s" in result.summary) == ("fail", True), result
    assert "begun" in result.logs[0].text


def test_a_job_that_cannot_be_caught_mid_work_is_inconclusive(cluster, draft):
    draft.scripts["job.sh"] = ". /job/common.sh; pay 1"
    # The proxy stays out of the way of a Service with UDP, so nothing can hold this job.
    draft.service["spec"]["ports"] = [
        {"name": "a", "port": 5432},
        {"name": "b", "port": 9, "protocol": "UDP"},
    ]
    draft.drill["setup"] = [
        {"in": "database", "run": "until pg_isready -h database; do sleep 1; done"},
        draft.drill["setup"],
    ]
    del draft.drill["hang"]
    with open_drills(draft.write(), cluster) as drills:
        report = drills.run("sigkill", seed=1)
    assert (report.results[0].verdict, report.exit_code) == ("inconclusive", 2), report
    assert "underWay" in report.results[0].advice


def test_addresses_in_the_drill_file_follow_the_servers_and_a_file_lock_is_no_miss(cluster, draft):
    draft.scripts["job.sh"] = LOCKED_BY_A_FILE
    share_a_volume(draft)
    draft.drill["env"] = {"HOST": "database.billing.svc.cluster.local"}
    draft.drill["reset"]["run"] = draft.drill["reset"]["run"].replace("psql", "psql -h database.billing.svc")
    draft.drill["points"] = 1
    with open_drills(draft.write(), cluster) as drills:
        result = drills.check("overlap", seed=1)
    assert "exited with 75. The second made no call while the first was held." in result.summary
