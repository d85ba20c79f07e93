"""What the chart puts in a Job and its Pod, at work on a real node."""

from cronproof_e2e.clusters.objects import container_status
from jobs.testbed.stack import PROCESSOR, RETENTION
from jobs.testbed.workload import SLOT, Workload

SHARD = """
import datetime, os, psycopg
from cronjobs.period import period_of
index = int(os.environ["JOB_COMPLETION_INDEX"])
with psycopg.connect(os.environ["DATABASE_URL"]) as db:
    period = period_of(os.environ, datetime.datetime.now(datetime.UTC))
    db.execute("INSERT INTO shards VALUES (%s, %s)", (index, period))
"""


def test_an_indexed_job_runs_each_index_once_for_the_same_period(release, world):
    world.db.execute("CREATE TABLE shards (index int, period timestamptz)")
    indexed = {"completionMode": "Indexed", "completions": 3, "parallelism": 3}
    release.install({"shards": {"schedule": "@daily", "command": ["python", "-c", SHARD], **indexed}})

    assert release.run("shards", SLOT).get()["status"]["completedIndexes"] == "0-2"
    assert world.rows("SELECT * FROM shards ORDER BY index") == [(0, SLOT), (1, SLOT), (2, SLOT)]


def test_a_native_sidecar_serves_the_job_and_ends_with_it(release, stack, world, namespace):
    host, port = stack.in_cluster.meter.split(":")
    proxy = {
        "name": "proxy",
        "command": ["sh", "-c", f"trap 'exit 0' TERM; nc -ll -p 9000 -e nc {host} {port} & wait"],
        "containerSpec": {
            "startupProbe": {"tcpSocket": {"port": 9000}, "periodSeconds": 1, "failureThreshold": 120}
        },
    }
    release.install(
        {PROCESSOR: {"sidecars": [proxy], "env": {"METER_URL": f"http://127.0.0.1:9000/{world.name}"}}}
    )
    work = Workload(release, PROCESSOR)

    job = release.run(PROCESSOR, SLOT)
    [pod] = job.pods()
    sidecar = container_status(namespace.get("Pod", pod), "proxy")
    assert (sidecar["restartCount"], sidecar["state"]["terminated"]["exitCode"]) == (0, 0)
    work.assert_done_once()


def test_the_root_is_read_only(release, namespace):
    release.install()
    work = Workload(release, RETENTION)
    with work.hold() as gate:
        job = release.start(RETENTION, SLOT)
        gate.reached()
        script = "touch /app/new 2>&1; touch /tmp/new && ls /tmp; id -u; ls /var/run/secrets 2>&1"
        seen = namespace.exec(job.running_pod(), "sh", "-c", script, check=False).stdout

    assert seen.splitlines() == [
        "touch: /app/new: Read-only file system",
        "new",
        "10001",
        "ls: /var/run/secrets: No such file or directory",
    ]
    assert job.outcome() == "Complete"
    work.assert_done_once()
