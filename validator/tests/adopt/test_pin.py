import json
import shutil
import subprocess
from pathlib import Path

import pytest
from lint_support import DIGEST, ROOT, as_yaml, container, cronjob

from cronproof_e2e.programs import conda_program

MANIFEST = """\
# Nightly billing, für Köln.
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: bill}
spec:
  schedule: "0 2 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          initContainers:
            - {name: wait, image: 'HOST/tool:latest@TOOL'}
          containers:
            - name: bill
              image:   &app "HOST/app:1.10@APP"   # keep me
            - {name: again, image: *app}
---
apiVersion: apps/v1
kind: Deployment
spec: {template: {spec: {containers: [{name: web, image: "HOST/app:1.10"}]}}}
"""
CHART = "apiVersion: v2\nname: jobs\nversion: 1.0.0\n"
RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: remote}
spec:
  chart: {spec: {chart: remote, sourceRef: {kind: HelmRepository, name: remote}}}
  values:
    schedule: '@daily'
    """
IN_PARTS = "{{ .Values.image.repository }}:{{ .Values.image.tag }}"


def job_template(image):
    return as_yaml(cronjob(container={"image": "IMAGE"})).replace("IMAGE", f'"{image}"')


def config_map(value):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: other}}\ndata:\n  key: {value}\n"


@pytest.fixture(autouse=True)
def programs(on_path):
    on_path("helm", "kustomize")


@pytest.fixture
def texts(registry):
    """A text without its digests, and with them."""
    digests = {"@APP": registry.push("app", "1.10"), "@TOOL": registry.push("tool", "latest")}

    def texts(text):
        before = after = text.replace("HOST", registry.host)
        for mark, digest in digests.items():
            before, after = before.replace(mark, ""), after.replace(mark, f"@{digest}")
        return before.replace("tool:latest", "tool"), after

    return texts


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f"\ufeff{text}".encode("utf-16-be"),
        lambda text: text.rstrip().encode("utf-16"),
    ],
)
def test_a_manifest_changes_only_in_its_images(run, write, texts, save):
    before, after = texts(MANIFEST)
    path = write("job.yaml", save(before))
    checked = run("pin", "--check", ".")
    assert (checked.code, path.read_bytes()) == (1, save(before))
    assert "job.yaml:16: " in checked.out
    assert run("pin", ".").out.endswith("2 images: 2 pinned\n")
    assert path.read_bytes() == save(after)
    assert run("pin", "--check", ".") == (0, "2 images: 2 current\n", "")


def test_json_lists(run, write, texts):
    listed = {
        "apiVersion": "v1",
        "kind": "List",
        "items": [cronjob(container={"image": "HOST/app:1.10@APP"})],
    }
    before, after = texts(json.dumps(listed, indent="\t"))
    path = write("jobs.json", before)
    assert (run("pin", path).code, path.read_text()) == (0, after)


def test_a_tag_that_moved(run, write, registry):
    old = registry.push("moving", "1", "first")
    values = f"image:\n  repository: {registry.host}/moving\n  tag: 1\n  digest: {old}  # apart\n"
    path = write("values.yaml", values)
    assert run("pin", "--check", path).code == 0
    new = registry.push("moving", "1", "second")
    checked = run("pin", "--check", path)
    assert (checked.code, path.read_text()) == (1, values)
    assert f"values.yaml:4: {registry.host}/moving:1 has moved to {new}" in checked.out
    assert (run("pin", path).code, path.read_text()) == (0, values.replace(old, new))


def test_chart_values_render_once_pinned(run, write, texts):
    before, after = texts("""\
builtinJobs: false
image: {registry: "HOST", repository: app, tag: 1.10@APP, digest: ""}
jobs:
  b: {schedule: "@daily", command: []}
  a:
    schedule: "@daily"
    command: []
    image: HOST/tool:latest@TOOL
    sidecars:
      - {name: s, command: [], image: {tag: latest@TOOL}}
""")
    layer = texts("image:\n  tag: '1.10@APP'\n")
    base, prod = write("values.yaml", before), write("values-prod.yaml", layer[0])
    assert run("pin", base, prod).code == 0
    assert (base.read_text(), prod.read_text()) == (after, layer[1])
    command = [conda_program("helm"), "template", ROOT / "charts/cronjobs", "-f", base, "-f", prod]
    assert subprocess.check_output(command, text=True).count("/tool:latest@sha256:") == 2


@pytest.mark.parametrize("chart_is_there", [False, True])
def test_our_chart_gets_its_digest_after_the_tag(run, write, texts, chart_is_there):
    if chart_is_there:
        shutil.copytree(ROOT / "charts/cronjobs", "chart", ignore=shutil.ignore_patterns("values-*", "ci"))
    before, after = texts(
        'builtinJobs: false\njobs: {a: {schedule: "@daily", command: []}}\n'
        "image:\n  repository: HOST/app\n  tag: '1.10@APP'\n  digest: 'OLD'\n"
    )
    path = write("chart/values-prod.yaml", before.replace("OLD", DIGEST))
    done = run("pin", ".")
    assert (done.code, path.read_text()) == (0, after.replace("OLD", "")), done.err


def test_kustomize_builds_the_digest(run, write, texts, registry):
    write("base/job.yaml", cronjob(container={"image": "app"}))
    write("base/kustomization.yaml", "resources: [job.yaml]\n")
    before, after = texts(
        "resources: [../base]\nimages:\n  - name: app\n    newName: HOST/app\n    newTag: '1.10@APP' # ok\n"
    )
    overlay = write("prod/kustomization.yaml", before)
    done = run("pin", ".")
    assert (done.code, overlay.read_text()) == (0, after)
    built = subprocess.check_output([conda_program("kubectl"), "kustomize", overlay.parent], text=True)
    assert texts("image: HOST/app:1.10@APP\n")[1] in built


def test_a_folder_gives_only_the_values_of_jobs(run, write, texts):
    before, after = texts("image: HOST/app:1.10@APP\n")
    web = "replicas: 2\n" + before
    files = [write("web/values.yaml", web), write("jobs/values.yaml", before)]
    files.append(write("release.yaml", RELEASE + before))
    write("jobs/Chart.yaml", CHART)
    write("jobs/templates/job.yaml", job_template("{{ .Values.image }}"))
    run("pin", ".")
    assert [path.read_text() for path in files] == [web, after, RELEASE + after]


def test_one_failure_stops_no_other(run, write, texts):
    images = ["HOST/app:gone", "HOST/app:1.10@APP", "${IMAGE}", f"HOST/app@{DIGEST}", "Not An Image"]
    containers = [container(f"c{number}", image=image) for number, image in enumerate(images)]
    before, after = texts(as_yaml(cronjob(pod={"containers": containers})))
    path = write("job.yaml", before)
    write("broken.yaml", "apiVersion: batch/v1\nkind: CronJob\nimage: [\n")
    done = run("pin", ".")
    assert (done.code, path.read_text()) == (2, after)
    assert done.out.endswith("1 current, 4 not checked, 1 pinned\n")
    for words in ("has no 127.0.0.1", "placeholder", "not an image", "broken.yaml:"):
        assert words in done.err
    assert f"has no {before.split('image: ')[4].split()[0]}" in run("pin", "--check", ".").err


@pytest.fixture
def chart(write, texts):
    def chart(values, image=IN_PARTS, other=None):
        write("app/Chart.yaml", CHART)
        write("app/templates/job.yaml", job_template(image))
        if other:
            write("app/templates/other.yaml", config_map(other))
        before, after = texts(values)
        return write("app/values.yaml", before), before, after

    return chart


@pytest.mark.parametrize(
    "other",
    [
        "{{ .Values.image.tag | quote }}",
        "{{ .Values.version | quote }}",
        "{{ .Values.image.tag | trunc 8 | quote }}",
        "other:{{ .Values.image.tag }}-alpine",
        "{{ .Values.image | toJson | sha256sum }}",
    ],
)
def test_a_tag_that_has_another_use_is_left(run, chart, other):
    path, before, _ = chart("version: &v '1.10'\nimage: {repository: HOST/app, tag: *v}\n", other=other)
    done = run("pin", path)
    assert (done.code, path.read_text()) == (2, before)
    assert "would also change data.key of ConfigMap other in app" in done.err
    assert run("pin", "--check", ".").code == 1


def test_random_output_is_no_obstacle(run, chart):
    path, _, after = chart("image: {repository: HOST/app, tag: '1.10@APP'}\n", other="x{{ randAlpha 20 }}")
    assert (run("pin", ".").code, path.read_text()) == (0, after)


def test_a_chart_that_labels_with_the_tag_gets_its_digest_key(run, chart, registry):
    image = IN_PARTS + "{{ with .Values.image.digest }}@{{ . }}{{ end }}"
    values = "image:\n  repository: HOST/app\n  tag: '1.10'\n  digest: ''\n"
    path, before, _ = chart(values, image, "{{ .Values.image.tag | quote }}")
    assert run("pin", ".").code == 0
    assert path.read_text() == before.replace("''", repr(registry.push("app", "1.10")))
    assert run("pin", "--check", ".")[:2] == (0, "1 image: 1 current\n")


def test_the_defaults_do_not_get_the_digest_of_productions_repository(run, write, chart, registry):
    path, before, _ = chart("image: {repository: HOST/app, tag: '1.10'}\n")
    write("app/values-prod.yaml", f"image: {{repository: {registry.host}/prod}}\n")
    registry.push("prod", "1.10")
    done = run("pin", ".")
    assert (done.code, path.read_text(), "where the repository is changed" in done.err) == (2, before, True)


def test_the_defaults_may_replace_their_own_registry(run, chart):
    image = "{{ .Values.mirror }}/{{ base .Values.image.repository }}:{{ .Values.image.tag }}"
    path, _, after = chart("mirror: HOST\nimage: {repository: localhost/app, tag: '1.10@APP'}\n", image)
    assert (run("pin", ".").code, path.read_text()) == (0, after)


def test_a_charts_schema_is_not_taken_for_values(run, write, chart):
    chart("image: {repository: HOST/app, tag: '1.10@APP'}\n")
    image = {"default": {"image": {"tag": "1"}}, "properties": {"tag": {"type": "string"}}}
    write("app/values.schema.json", json.dumps({"title": "cron", "properties": {"image": image}}))
    assert run("pin", ".").code == 0


def test_a_tag_that_serves_two_repositories_is_left(run, write, chart, registry):
    path, before, _ = chart("image: {repository: HOST/app, tag: '1.10'}\n")
    write("app/values-dev.yaml", "image: {pullPolicy: Always}\n")
    write("app/values-prod.yaml", f"image: {{repository: {registry.host}/prod}}\n")
    registry.push("prod", "1.10")
    done = run("pin", path)
    assert (done.code, path.read_text(), "also gives the version of" in done.err) == (2, before, True)


def test_a_named_base_is_proved_with_the_overlays_that_were_not_named(run, write, texts, registry):
    before = texts(as_yaml(cronjob(container={"image": "HOST/app:1.10"})))[0]
    path = write("base/job.yaml", before)
    write("base/kustomization.yaml", "resources: [job.yaml]\n")
    images = [{"name": f"{registry.host}/app", "newName": f"{registry.host}/prod"}]
    write("prod/kustomization.yaml", {"resources": ["../base"], "images": images})
    registry.push("prod", "1.10")
    done = run("pin", path)
    assert (done.code, path.read_text(), "renames the image" in done.err) == (2, before, True)


def test_nothing_is_written_or_passed_without_the_render(run, chart, on_path):
    path, before, _ = chart("image: HOST/app:1.10\n", "{{ .Values.image }}")
    on_path()
    assert (run("pin", ".").code, run("pin", "--check", ".").code, path.read_text()) == (2, 2, before)


def test_the_tag_of_a_chart_that_is_out_of_reach_is_left(run, write, texts):
    before = texts(RELEASE + "image: {repository: HOST/app, tag: '1.10'}\n")[0]
    path = write("release.yaml", before)
    done = run("pin", ".")
    assert (done.code, path.read_text(), "--fetch" in done.err) == (2, before, True)


def test_a_login_in_a_reference_is_neither_sent_nor_shown(run, write, monkeypatch):
    monkeypatch.setattr("cronproof.registry.client.Registries.digest", lambda *_: pytest.fail("it asked"))
    path = write("job.yaml", text := job_template("deploy:hunter2@127.0.0.1:5000/app:1"))
    done = run("pin", ".")
    assert (done.code, "hunter2" in done.out + done.err, path.read_text()) == (2, False, text)


def test_check_does_not_pass_a_placeholder(run, write):
    write("job.yaml", cronjob(container={"image": "${IMAGE}"}))
    assert run("pin", "--check", ".")[:2] == (2, "1 image: 1 not checked\n")


def test_an_edit_saved_while_the_registry_answers_is_kept(run, write, front, registry):
    def save_meanwhile(_):
        path.write_text(f"# Saved meanwhile.\n{before}")

    registry.push("app", "1.10")
    with front(save_meanwhile) as host:
        path = write("job.yaml", before := as_yaml(cronjob(container={"image": f"{host}/app:1.10"})))
        done = run("pin", ".")
    assert (done.code, path.read_text()) == (2, f"# Saved meanwhile.\n{before}")
    assert "was changed while" in done.err


@pytest.mark.parametrize("command", [["pin"], ["lint", "--fix", "--unsafe-fixes", "--zone=Etc/UTC"]])
@pytest.mark.parametrize("named", [".", "link.yaml", "linked", "linked/job.yaml"])
def test_no_file_outside_the_repository_is_edited(run, write, texts, tmp_path_factory, command, named):
    outside, before = tmp_path_factory.mktemp("outside") / "job.yaml", texts(MANIFEST)[0]
    outside.write_text(before)
    Path("link.yaml").symlink_to(outside)
    Path("linked").symlink_to(outside.parent)
    run(*command, named)
    assert outside.read_text() == before


def test_nothing_to_pin_is_an_error(run, write):
    write("empty.yaml", "")
    assert run("pin", ".").code == run("pin", "missing").code == 2
