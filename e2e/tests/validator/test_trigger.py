import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from cronproof.kube.connection import Connection
from cronproof.model.runs import outcome
from cronproof_alerts.operate.follow import follow

REASON = 'INC-42: "late" $(data) <b>\nsecond line'


def test_it_records_who_and_why_and_follows_the_logs(namespace, make_cronjob, cronproof, flags_for):
    make_cronjob("report", 'echo "working on $CRONJOB_SLOT"')
    flags = flags_for("get,list,watch,create", "cronjobs,jobs,pods,pods/log")
    done = cronproof(
        "trigger", "report", "--reason", REASON, "--slot", "2024-03-02T04:30:00+09:00", "--wait", flags=flags
    )
    assert (done.returncode, done.stdout) == (0, "working on 2024-03-01T19:30:00Z\n"), done.stderr
    [job] = namespace.list("Job")
    annotations = job["metadata"]["annotations"]
    assert annotations["trigger.cronproof/reason"] == REASON
    assert annotations["trigger.cronproof/operator"] == f"system:serviceaccount:{namespace.name}:operator"
    namespace.wait_for("CronJob", "report", lambda cronjob: "lastSuccessfulTime" in cronjob["status"])


def test_waiting_gives_the_result_even_if_the_job_is_deleted_at_once(make_cronjob, cronproof):
    make_cronjob("report", "exit 3", job={"ttlSecondsAfterFinished": 0})
    done = cronproof("trigger", "report", "--reason", "test", "--wait")
    assert (done.returncode, "failed: BackoffLimitExceeded" in done.stderr) == (1, True), done.stderr


def test_the_logs_of_every_attempt_are_shown(make_cronjob, cronproof):
    make_cronjob("report", "echo attempt; exit 1", job={"backoffLimit": 1})
    done = cronproof("trigger", "report", "--reason", "test", "--wait")
    assert (done.returncode, done.stdout) == (1, "attempt\nattempt\n")


def test_waiting_says_why_there_is_no_pod(make_cronjob, namespace):
    make_cronjob("report", pod={"serviceAccountName": "absent"})
    words = [
        "trigger",
        "report",
        "--reason",
        "test",
        "--wait",
        "-n",
        namespace.name,
        *namespace.cluster.flags,
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "cronproof", *words], stderr=subprocess.PIPE, text=True
    ) as waiting:
        assert 'serviceaccount "absent" not found' in next(line for line in waiting.stderr if "Pod" in line)
        namespace.kubectl("delete", "jobs", "--all")
        assert (waiting.wait(120), "deleted before it finished" in waiting.stderr.read()) == (2, True)


def test_it_refuses_beside_a_scheduled_run_unless_forced(namespace, make_cronjob, cronproof):
    make_cronjob("report", job={"suspend": True})
    scheduled = namespace.start_slot("report")
    refused = cronproof("trigger", "report", "--reason", "test")
    assert (refused.returncode, f"{scheduled} is still active" in refused.stderr) == (2, True)
    forced = cronproof("trigger", "report", "--reason", "test", "--force")
    assert {job["metadata"]["name"] for job in namespace.list("Job")} == {scheduled, forced.stdout.strip()}


def test_of_two_operators_at_once_only_one_starts_a_run(namespace, make_cronjob, cronproof):
    for name, policy in (("alone", "Forbid"), ("together", "Allow")):
        make_cronjob(name, job={"suspend": True}, concurrencyPolicy=policy)
    with ThreadPoolExecutor(2) as pool:
        codes = list(
            pool.map(
                lambda name: cronproof("trigger", name, "--reason", "test").returncode,
                ["alone"] * 2 + ["together"] * 2,
            )
        )
    assert (sorted(codes[:2]), codes[2:], len(namespace.list("Job"))) == ([0, 2], [0, 0], 3)


def test_a_bad_slot_or_name_starts_nothing(namespace, make_cronjob, cronproof):
    make_cronjob("report")
    for words, reason in (
        (("report", "--slot", "2024-03-02T04:30:00Z"), "the next one is 2024-03-02T19:30:00Z"),
        (("report", "--slot", "2024-03-02T04:30:00"), "with its offset"),
        (("report", "--slot", "2999-03-01T19:30:00Z"), "has not come yet"),
        (("absent",), "not found"),
    ):
        done = cronproof("trigger", *words, "--reason", "test")
        assert (done.returncode, reason in done.stderr) == (2, True), done.stderr
    assert namespace.list("Job") == []


def test_the_current_context_is_never_assumed():
    command = [sys.executable, "-m", "cronproof", "trigger", "report", "--reason", "test"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "--context or --kubeconfig" in done.stderr) == (2, True)


def test_a_named_context_needs_no_current_one_and_acts_as_whom_it_says(
    namespace, make_cronjob, cronproof, flags_for, tmp_path
):
    make_cronjob("report")
    flags_for("get,list,create", "cronjobs,jobs")
    operator = f"system:serviceaccount:{namespace.name}:operator"
    config = json.loads(namespace.kubectl("config", "view", "--minify", "--flatten", "--output=json").stdout)
    config["users"][0]["user"] |= {"as": operator, "as-groups": ["one", "two"]}
    flags = ["--kubeconfig", tmp_path / "acting", "--context", config.pop("current-context")]
    (tmp_path / "acting").write_text(json.dumps(config))
    done = cronproof("trigger", "report", "--reason", "test", flags=flags)
    assert (done.returncode, f"as {operator}." in done.stderr) == (0, True), done.stderr


def test_waiting_survives_a_version_that_the_server_has_forgotten(
    namespace, make_cronjob, cronproof, flags_for
):
    make_cronjob("report")
    assert cronproof("trigger", "report", "--reason", "test").returncode == 0
    [job] = namespace.list("Job")
    job["metadata"]["resourceVersion"] = "1"
    job["status"] = {}
    _, kubeconfig = flags_for("list,watch", "jobs")
    assert outcome(follow(Connection(str(kubeconfig)), job)[0])["type"] == "Complete"
