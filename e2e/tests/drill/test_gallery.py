"""The gallery's third-party jobs, one for each server. DRILL_ALL=1 adds the others, and the mended forms."""

import os
from pathlib import Path

import pytest

from cronproof_e2e.drill import open_drills
from cronproof_e2e.drill.spec.subject import Subject

GALLERY = Path(__file__).parents[3] / "examples/drills/gallery"
ALL = bool(os.environ.get("DRILL_ALL"))
OTHERS = [
    ("pg-dump-s3", "lost-reply", "to postgres", "shop-backups", "pipefail"),
    ("stripe", "sigkill", "POST /v1/payment_intents", "amount", ""),
]
MENDED = sorted(file.parent.name for file in GALLERY.glob("*/mended.drill.yaml"))


@pytest.mark.parametrize("file", sorted(GALLERY.glob("*/*drill.yaml")), ids=lambda file: file.parent.name)
def test_a_drill_file_is_short_and_complete(file):
    drill = Subject(str(file), can_pull=False).file
    assert len(file.read_text().splitlines()) <= 15
    assert not drill.reset + drill.observe


@pytest.mark.provider("local", "kind")
@pytest.mark.parametrize(
    ("job", "drill", "step", "effect", "advice"),
    [
        ("celery-rabbitmq", "sigkill", "publish to celery", "task=shop.send_digest", "queued twice"),
        ("django-post-office", "sigkill", "DATA for", "subject=Receipt", "SMTP cannot tell"),
        ("kubectl-restart", "sigkill", "patch deployments/web", "rollouts: deployment/web", ""),
        ("mongoimport", "sigkill", "insert shop.prices", "sku=tea", ""),
        ("pt-archiver", "sigkill", "COMMIT after INSERT", "", "ON CONFLICT"),
        ("replay-aws-dlq", "sigkill", "SendMessageBatch orders", "orders: order-", "queued twice"),
        ("restic", "sigkill", "shop-backups/", "", "A lock outlived"),
        ("sidekiq", "sigkill", "LPUSH queue:default", "to=ann@example.com", "queued twice"),
        *(OTHERS if ALL else ()),
    ],
)
def test_the_drill_finds_the_fault(cluster, job, drill, step, effect, advice):
    with open_drills(GALLERY / job / "drill.yaml", cluster, parallel=1) as drills:
        (result,) = drills.run(drill, seed=1).results
    assert (result.verdict, step in result.summary) == ("fail", True), result.summary
    assert effect in " ".join(difference.line for difference in result.diff)
    assert advice in result.advice


@pytest.mark.timeout(0 if ALL else 900)
@pytest.mark.provider("local", "kind")
@pytest.mark.parametrize("job", MENDED if ALL else ["replay-aws-dlq"])
def test_the_mended_job_passes(cluster, job):
    with open_drills(GALLERY / job / "mended.drill.yaml", cluster, parallel=None if ALL else 1) as drills:
        report = drills.run(() if ALL else "sigkill")
    assert report.passed, [(result.drill, result.verdict, result.summary) for result in report.results]
