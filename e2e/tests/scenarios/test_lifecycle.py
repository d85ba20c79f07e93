"""What is kept and what is removed: by the controllers, and by helm."""

from datetime import timedelta

from jobs.testbed.stack import RETENTION
from jobs.testbed.workload import NEXT_SLOT, SLOT, Workload


def test_history_limits(release, namespace):
    slots = [SLOT + timedelta(minutes=minute) for minute in range(5)]
    names = [release.job("tick", slot).name for slot in slots]
    script = f"case $JOB_NAME in {names[0]} | {names[2]}) exit 65; esac"
    limits = {"successfulJobsHistoryLimit": 2, "failedJobsHistoryLimit": 1}
    release.install({"tick": {"schedule": "@hourly", "command": ["sh", "-c", script], **limits}})

    outcomes = [release.start("tick", slot).outcome() for slot in slots]
    assert outcomes == ["PodFailurePolicy", "Complete", "PodFailurePolicy", "Complete", "Complete"]
    namespace.wait_for_list("Pod", lambda pods: len(pods) <= 3)
    release.reconcile("tick")
    assert release.jobs() == names[2:]


def test_the_ttl_removes_a_finished_job(release, namespace):
    release.install(ttlSecondsAfterFinished=1)
    work = Workload(release, RETENTION)
    with work.hold() as gate:
        job = release.start(RETENTION, SLOT)
        gate.reached()
        assert release.jobs() == [job.name]

    namespace.wait_until_gone("Job", job.name)
    assert job.pods() == []
    work.assert_done_once()


def test_upgrade_and_rollback(release, stack, world, namespace, cluster):
    def digest(job):
        return namespace.pods_of(job.name)[0]["spec"]["containers"][0]["image"].partition("@")[2]

    newer = cluster.load_image(stack.image.with_files("cronjobs-newer", {"/app/VERSION": b"2"}))
    release.install()
    work = Workload(release, RETENTION)
    with work.hold() as gate:
        running = release.start(RETENTION, SLOT)
        gate.reached()
        release.upgrade(image={"repository": newer.repository, "digest": newer.digest})
    assert (running.outcome(), running.exit_codes()) == ("Complete", [0])
    assert digest(running) == stack.image.digest

    assert digest(release.run(RETENTION, NEXT_SLOT)) == newer.digest
    work.assert_done_once(NEXT_SLOT)

    namespace.helm("rollback", "billing", "1")
    world.add_requests(1)
    assert digest(release.run(RETENTION, NEXT_SLOT + timedelta(days=1))) == stack.image.digest
    world.assert_expired_once(range(1, 52))


def test_uninstall_stops_a_run_and_leaves_nothing(release, world, namespace):
    release.install(config={"PAGE_SIZE": "10"}, terminationGracePeriodSeconds=120)
    work = Workload(release, RETENTION)
    with work.hold() as gate:
        job = release.start(RETENTION, SLOT)
        gate.reached()
        pod = job.watch_pod()
        namespace.helm("uninstall", "billing")
        job.wait_for_sigterm(pod)
    assert namespace.wait_for_exit(pod) == 143
    world.assert_expired_once(range(1, 21))

    release.let_pods_go()
    namespace.wait_until_gone("Pod", pod)
    for kind in ("CronJob", "Job", "ServiceAccount", "ConfigMap"):
        assert namespace.list(kind, "app.kubernetes.io/instance=billing") == []

    release.install()
    assert release.run(RETENTION, SLOT).pages() == [30, 40, 45]
    work.assert_done_once()
