"""Jobs of other shapes, through the API for pytest."""

from contextlib import nullcontext
from pathlib import Path

import pytest

from cronproof.cli import main
from cronproof.support.errors import CronproofError
from cronproof_e2e.drill import open_drills
from cronproof_e2e.drill.stage.trial import Pace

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
# It appends to a file and then records that. Only a kill between the two, where there is no call, doubles it.
FILES_BETWEEN_TWO_CALLS = r"""
. /job/common.sh
psql -h database -v ON_ERROR_STOP=1 <<'END'
SELECT count(*) = 0 AS is_new FROM claims \gset
\if :is_new
\! echo one >> /data/ledger
INSERT INTO claims VALUES ('a');
\endif
END
"""
# While a dead run's lock stands, it exits 0. Only a retry that waits for its back-off finds the lock gone.
TRUSTS_THE_BACK_OFF = """
. /job/common.sh
held="SELECT FROM claims WHERE key::timestamptz > now() - interval '9 s'"
[ -n "$(sql "INSERT INTO claims SELECT now() WHERE NOT EXISTS ($held) RETURNING 1")" ] || exit 0
pay 1
"""
# It pays what it has read, and trusts a lease in the database to keep other runs away.
LEASED_IN_SQL = """
. /job/common.sh
sql "DELETE FROM claims WHERE key::timestamptz < now()"
lease="INSERT INTO claims SELECT now() + interval '9 seconds' AS lease WHERE NOT EXISTS (TABLE claims)"
[ -n "$(sql "$lease RETURNING 1")" ] || exit 75
[ -n "$(sql "TABLE payouts")" ] || TIMEOUT=8 sql "INSERT INTO payouts (id, day) VALUES (1, '$day')"
"""
LOCKED_BY_A_FILE = """
. /job/common.sh
case $HOST in *.billing.*) exit 78 ;; esac
mkdir /data/lock || exit 75
pay_all
rmdir /data/lock
"""


def test_one_transaction_with_an_init_container_a_sidecar_and_restarts_in_place(cluster, draft):
    draft.scripts["job.sh"] = ONE_TRANSACTION
    draft.pod["restartPolicy"] = "OnFailure"
    idle = ["sh", "-c", "trap exit TERM; sleep 9999 & wait"]
    draft.pod["initContainers"] = [
        {"name": "sidecar", "image": "postgres", "restartPolicy": "Always", "command": idle},
        {"name": "prepare", "image": "postgres", "command": ["true"]},
    ]
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        (result,) = drills.run("sigkill", at=5).results
        story = "\n".join(moment.text for moment in result.timeline)
        with pytest.raises(pytest.skip.Exception, match="Add `permanentError`"):
            drills.check("permanent-error")
    assert result.verdict == "pass", result
    assert "SIGKILL is sent after its last call, `COMMIT" in story
    assert "container payouts, exits with 137" in story


@pytest.mark.provider("local")
def test_a_kill_between_a_file_and_the_next_call_gives_one_verdict_with_and_without_the_kubelet(
    cluster, draft
):
    draft.scripts["job.sh"] = FILES_BETWEEN_TWO_CALLS
    draft.share_a_volume()
    del draft.drill["reset"], draft.drill["observe"]
    verdicts = []
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        assert drills._baseline.pace.is_direct
        for pace in (drills._baseline.pace, Pace()):
            drills._baseline.pace = pace
            verdicts.append([drills.run("sigkill", seed=1, at=point).results[0].verdict for point in (4, 5)])
    assert verdicts == [["pass", "fail"]] * 2  # before the write, and before the INSERT


@pytest.mark.provider("local")
@pytest.mark.parametrize("ignore", [[], [".+"]])
def test_a_job_with_no_effect_that_shows_gets_no_verdict(cluster, draft, ignore):
    draft.scripts["job.sh"] = ". /job/common.sh; " + ("pay 1" if ignore else "sql 'TABLE orders'")
    draft.drill["ignore"] = ignore
    refusal = pytest.raises(CronproofError, match="erases a whole effect")
    with refusal if ignore else nullcontext(), open_drills(draft.write(), cluster, parallel=1) as drills:
        assert "no observable effect" in drills.run().undisturbed.summary


def test_a_job_is_not_failed_for_a_retry_that_the_drill_hurried(cluster, draft):
    draft.scripts["job.sh"] = TRUSTS_THE_BACK_OFF
    draft.drill["bookkeeping"] = ["database/claims"]
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        report = drills.run("sigkill", seed=1, at=2)
    (result,) = report.results
    assert (result.verdict, "at 1 of 4 points" in result.summary) == ("pass", True), result


@pytest.mark.needs("can_freeze")
def test_a_lease_in_the_database_runs_out_and_a_shorter_timeout_hides_nothing(cluster, draft):
    draft.scripts["job.sh"] = LEASED_IN_SQL
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        (result,) = drills.run("stall", seed=1, at=8).results
    assert "frozen just before `INSERT INTO payouts" in result.summary, result
    assert "past its lease of 9s" in result.summary
    assert [line.kind for line in result.diff] == ["doubled"]


def test_an_indexed_job_gets_its_retry_at_once_and_its_next_share_afterwards(cluster, draft):
    draft.scripts["job.sh"] = '. /job/common.sh; pay "$JOB_COMPLETION_INDEX"'
    draft.job.update(completionMode="Indexed", completions=2)
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        (result,) = drills.run("lost-reply", seed=1, at=2).results
    assert result.verdict == "pass", result
    assert any("spares the retry its back-off" in moment.text for moment in result.timeline)


def test_a_job_with_only_what_init_proposes_gets_a_verdict_and_its_secret_stays_hidden(
    cluster, draft, monkeypatch
):
    key = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "key"},
        "stringData": {"KEY": "hunter2-live"},
    }
    draft.objects[1:3] = [key]
    del draft.scripts["common.sh"]
    draft.scripts["job.sh"] = (
        "psql $DATABASE_URL -c \"INSERT INTO sent (name) VALUES ('ada')\" -c \"SELECT '$KEY'\""
    )
    draft.container["env"] = [{"name": "DATABASE_URL", "value": "postgres://app@db.example.com/app"}]
    draft.container["envFrom"] = [{"secretRef": {"name": "key"}}]
    (draft.folder / "schema.sql").write_text(
        "CREATE TABLE sent (id serial, name text DEFAULT 'unknown', at timestamptz DEFAULT now())"
    )
    Path(draft.write()).unlink()
    monkeypatch.chdir(draft.folder)
    assert main(["drill", "--init", "manifests.yaml"]) == 0
    with open_drills("drill.yaml", cluster, parallel=1) as drills:
        report = drills.run("lost-reply", seed=1)
    assert [(line.kind, line.line) for line in report.results[0].diff] == [
        ("doubled", "postgres app.sent: id=<new> name=ada at=<time>")
    ], report
    assert "before `SELECT '********'`" in report.results[0].summary
    assert "hunter2" not in repr(report)


def test_a_job_that_outstays_its_grace_period_fails(cluster, draft):
    draft.scripts["job.sh"] = ". /job/common.sh; trap 'sleep 9999' TERM; echo begun; pay_all"
    draft.pod["terminationGracePeriodSeconds"] = 4
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        (result,) = drills.run("sigterm", seed=1).results
    assert (result.verdict, "grace period of 4s" in result.summary) == ("fail", True), result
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
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        report = drills.run("sigkill", seed=1)
    assert (report.results[0].verdict, report.exit_code) == ("inconclusive", 2), report
    assert "underWay" in report.results[0].advice


def test_addresses_in_the_drill_file_follow_the_servers_and_a_file_lock_is_no_miss(cluster, draft):
    draft.scripts["job.sh"] = LOCKED_BY_A_FILE
    draft.share_a_volume()
    draft.drill["env"] = {"HOST": "database.billing.svc.cluster.local"}
    draft.drill["reset"]["run"] = draft.drill["reset"]["run"].replace("psql", "psql -h database.billing.svc")
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        (result,) = drills.run("overlap", at=3).results
    assert (result.verdict, "A second run exited with 75." in result.summary) == ("pass", True), result


@pytest.mark.parametrize("entrypoint", [{}, {"entrypoint": ["sh"]}])
def test_a_built_image_needs_an_entrypoint_if_the_manifest_gives_only_args(cluster, draft, entrypoint):
    del draft.objects[1:3], draft.container["command"], draft.scripts["common.sh"]
    draft.container["args"] = ["-c", "echo once > /data/file"]
    draft.share_a_volume()
    draft.drill = {key: draft.drill[key] for key in ("version", "cronjob")}
    draft.drill["images"] = {"postgres": {"python": entrypoint}}
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        result = drills.run("repeat").undisturbed
    assert result.verdict == ("pass" if entrypoint else "inconclusive"), result
    if not entrypoint:
        assert ("`entrypoint`" in result.advice, '"-c"' in result.logs[0].text) == (True, True), result
