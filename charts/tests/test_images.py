"""The shapes of `image`."""

import json

import pytest

OLD, NEW = ("sha256:" + letter * 64 for letter in "bc")
APP = "host:5000/team/app"

SHAPES = [
    (f"{APP}:1.2@{NEW}", f"{APP}:1.2@{NEW}"),
    (f"{APP}@{NEW}", f"{APP}@{NEW}"),
    ({"repository": APP, "tag": f"1.2@{NEW}"}, f"{APP}:1.2@{NEW}"),
    ({"repository": APP, "tag": f"1.2@{NEW}", "digest": NEW}, f"{APP}:1.2@{NEW}"),
    ({"repository": APP, "tag": f"1.2@{NEW}", "digest": ""}, f"{APP}:1.2@{NEW}"),
    ({"repository": APP, "digest": NEW}, f"{APP}@{NEW}"),
    ({"registry": "host:5000", "repository": "team/app", "tag": f"1.2@{NEW}"}, f"{APP}:1.2@{NEW}"),
]


@pytest.mark.parametrize(("image", "reference"), SHAPES)
def test_each_shape_works_at_each_level(helm, image, reference):
    jobs = {"top": {}, "own": {"image": image, "sidecars": [{"name": "a"}, {"name": "b", "image": image}]}}
    rendered = helm.render_jobs(jobs, image=image).jobs
    containers = [
        rendered["top"].container,
        rendered["own"].container,
        *rendered["own"].pod["initContainers"],
    ]
    assert [container["image"] for container in containers] == [reference] * 4


@pytest.mark.parametrize("below", [f"{APP}:1@{OLD}", {"repository": APP, "digest": OLD}])
def test_a_later_tag_brings_its_own_digest(helm3, below):
    job = {"a": {"image": {"tag": f"2@{NEW}"}}}
    for release in ({"image": below}, {"defaults": {"image": below}}):
        assert helm3.render_jobs(job, **release).jobs["a"].container["image"] == f"{APP}:2@{NEW}"


@pytest.mark.parametrize("old", [{"tag": f"1@{OLD}"}, {"digest": OLD}, {"tag": f"1@{OLD}", "digest": OLD}])
def test_a_bumped_tag_never_runs_the_old_digest(helm3, old):
    image, refusal = {"repository": APP, **old}, "image.tag needs its own digest"
    assert refusal in helm3.refusal("--set=image.tag=2", values=helm3.values({"a": {}}, image=image))
    for release in ({"image": image}, {"defaults": {"image": image}}):
        values = helm3.values({"a": {"image": {"tag": "2"}}}, **release)
        assert f"jobs.a.{refusal}" in helm3.refusal(values=values)


def test_the_notes_say_what_the_values_may_not_mean(helm4):
    def notes(values):
        done = helm4.run(
            "install", "rel", helm4.chart, "--dry-run=client", "-f", "-", stdin=json.dumps(values)
        )
        return done.stdout.partition("NOTES:")[2]

    job = {
        "containerName": "worker",
        "env": {"KEY": {"valueFrom": {"secretKeyRef": {"name": "api", "key": "key"}}}},
        "envFrom": [{"secretRef": {"name": "extra", "optional": True}}, {"configMapRef": {"name": "flags"}}],
        "volumes": [{"name": "tls", "secret": {"secretName": "tls"}}],
    }
    warned = notes({"image": f"{APP}@{OLD}", "global": {"imageRegistry": "mirror.test"}})
    quiet = notes(helm4.values({"a": job}))
    assert ("useGlobal: true" in warned, "useGlobal: true" in quiet) == (True, False)
    assert "Secret" not in warned
    assert "cannot start without the Secrets api, tls, which" in quiet
    assert "-c worker" in quiet
