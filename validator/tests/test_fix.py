import difflib
import json
import re
import resource
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml
from lint_support import CLEAN_TEXT, CORPUS, DIGEST, FAULTS, needs_corpus

from cronproof import lint

EVERYTHING = ("--fix", "--unsafe-fixes", "--zone", "Etc/UTC")
BARE = f"""\
# The nightly report.
apiVersion: batch/v1
kind: CronJob
metadata:
    name: report
spec:
    schedule: '30 4 * * *'  # before the office opens
    # What runs.
    jobTemplate:
        spec:
            template:
                spec:
                    restartPolicy: Never
                    containers:
                    - name: report
                      image: report@{DIGEST}
                      resources: {{limits: {{cpu: 1, memory: 1Gi}}}}
                      args:
                      - |
                        text

                    # The end.
"""


def added_and_removed(before, after):
    changes = list(difflib.ndiff(before.splitlines(), after.splitlines()))
    return [line[2:] for line in changes if line[0] == "+"], [line[2:] for line in changes if line[0] == "-"]


def test_safe_fixes_never_write_a_harmful_default_down(write, run):
    path = write("job.yaml", BARE)
    assert "never guessed" in run("lint", ".", "--fix").err
    assert added_and_removed(BARE, path.read_text()) == (["    successfulJobsHistoryLimit: 3"], [])
    run("lint", ".", "--fix", "--unsafe-fixes")
    added = {line.strip() for line in added_and_removed(BARE, path.read_text())[0]}
    assert {"concurrencyPolicy: Forbid", "failedJobsHistoryLimit: 5"} <= added


@pytest.mark.parametrize(
    "text",
    [
        BARE,
        BARE.replace("Never\n", "Never\n                    securityContext:  # later\n").replace(
            "args:", "securityContext: {}\n" + " " * 22 + "args:"
        ),
        BARE.replace("30 4 * * *", "@every 2h"),
        BARE.replace("30 4", "*/5 *").replace("apiVersion", "---\napiVersion"),
        BARE.rpartition("\n\n")[0],
        json.dumps(yaml.safe_load(BARE), indent="\t"),
        json.dumps(yaml.safe_load(BARE)),
        yaml.safe_dump(yaml.safe_load(BARE), default_flow_style=True),
        yaml.safe_dump({"kind": "List", "items": [yaml.safe_load(BARE)]}),
    ],
    ids=[
        "block",
        "empty values",
        "@every",
        "frequent",
        "no last line break",
        "json",
        "json on one line",
        "flow",
        "list",
    ],
)
def test_all_fixes_pass_strict_and_a_second_run_changes_nothing(write, run, text):
    path = write("job.yaml", text)
    assert run("lint", ".", *EVERYTHING, "--profile", "strict").code == 0
    fixed = path.read_text()
    assert re.findall("#.*", fixed) == re.findall("#.*", text)
    assert not text.startswith('{"') or json.loads(fixed)
    assert run("lint", ".", "--diff", *EVERYTHING)[:2] == (0, "")


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_encoding_line_ends_mode_and_links_are_kept(write, run, tmp_path, mark, encoding):
    text = BARE.replace("nightly", "nächtlich 🌙")
    plain = write("plain.yaml", text)
    odd = write("real/odd.txt", (mark + text).replace("\n", "\r\n").encode(encoding))
    odd.chmod(0o640)
    (tmp_path / "link.yaml").symlink_to(odd)
    run("lint", "plain.yaml", "link.yaml", *EVERYTHING)
    assert odd.read_bytes() == (mark + plain.read_text()).replace("\n", "\r\n").encode(encoding)
    assert (odd.stat().st_mode & 0o777, list(odd.parent.iterdir())) == (0o640, [odd])


def test_a_diff_changes_nothing_and_applies_to_what_fix_writes(write, run):
    text = BARE.replace("args:", "env: [{name: DB_PASSWORD, value: hunter2}]\n" + " " * 22 + "args:")
    fixed, patched = write("fixed.yaml", text), write("patched.yaml", text)
    ran = run("lint", "patched.yaml", "--diff", *EVERYTHING[1:])
    assert (ran.code, patched.read_text()) == (1, text)
    subprocess.run(["git", "apply", "--unidiff-zero"], input=ran.out, text=True, check=True)
    run("lint", "fixed.yaml", *EVERYTHING)
    assert patched.read_text() == fixed.read_text()


def test_a_misplaced_field_moves_with_its_comments(write, run):
    text = (FAULTS / "35-misplaced-starting-deadline.yaml").read_text()
    text = text.replace(
        "      startingDeadlineSeconds: 300",
        "      # Late is fine.\n      startingDeadlineSeconds: 300 # 5 min",
    )
    path = write("job.yaml", text.replace("timeZone", "timezone"))
    assert run("lint", ".", "--fix").code == 1
    assert run("lint", ".", *EVERYTHING).code == 0
    assert added_and_removed(text, path.read_text())[0] == [
        "  # Late is fine.",
        "  startingDeadlineSeconds: 300 # 5 min",
    ]


def test_values_of_the_wrong_type_keep_their_text(write, run):
    path = write(
        "job.yaml", CLEAN_TEXT.replace("value: info", "value: 010").replace("Limit: 2", 'Limit: "2"')
    )
    assert run("lint", ".", "--fix").code == 0
    assert path.read_text() == CLEAN_TEXT.replace("value: info", 'value: "010"')


@pytest.mark.parametrize(
    "fault", ["01-tag-only-image", "29-runs-as-root", "30-writable-root", "09-weekday-seven"]
)
def test_no_digest_is_invented_and_no_stated_choice_is_reversed(write, run, fault):
    text = (FAULTS / f"{fault}.yaml").read_text()
    path = write("job.yaml", text)
    run("lint", ".", *EVERYTHING)
    assert path.read_text() == text


def test_shared_anchors_are_left_alone(write, run):
    text = BARE.replace("- name: report", "- &main\n" + " " * 22 + "name: report")
    path = write("job.yaml", text.replace("# The end.", "- {<<: *main, name: second}"))
    assert "shared through a YAML anchor" in run("lint", ".", *EVERYTHING).err
    first, second = yaml.safe_load(path.read_text())["spec"]["jobTemplate"]["spec"]["template"]["spec"][
        "containers"
    ]
    assert ("securityContext" in first, "securityContext" in second) == (False, True)


def test_patches_ignored_findings_and_piped_input_are_left_alone(write, run):
    texts = [
        "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: a}\nspec: {suspend: true}\n",
        re.sub(" *image: .*\n", "", BARE),
        "# cronproof: ignore[backoff-limit] the default suits it\n" + CLEAN_TEXT.replace("backoffLimit", "#"),
    ]
    paths = [write(f"{number}.yaml", text) for number, text in enumerate(texts)]
    assert "<stdin>: left alone" in run("lint", ".", "-", *EVERYTHING, stdin=BARE.encode()).err
    assert [path.read_text() for path in paths] == texts


@needs_corpus
def test_real_manifests_keep_their_comments_and_stay_valid(write, run, tmp_path):
    shutil.copytree(CORPUS, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    tmp_path.chmod(0o700)
    run("lint", ".", *EVERYTHING)
    for original in CORPUS.glob("*.yaml"):
        before, after = (
            Counter(re.findall("#.*", path.read_text())) for path in (original, tmp_path / original.name)
        )
        assert before == after, original.name
        assert lint(original.name, profile="valid").passed or not lint(original, profile="valid").passed
    assert run("lint", ".", "--diff", *EVERYTHING)[:2] == (0, "")
    before, after = (
        {(Path(found.file).name, found.rule) for found in lint(folder, profile="strict").findings}
        for folder in (CORPUS, ".")
    )
    assert {rule for _, rule in after - before} <= {"failure-erased"}  # of a misplaced TTL that now counts


def bare(script, image="report"):
    return (
        BARE.replace("report@", f"{image}@")
        .replace("args:", "command: [sh, -ec]\n" + " " * 22 + "args:")
        .replace("  text", f"  {script}")
    )


@pytest.mark.parametrize(
    ("text", "field", "rule"),
    [
        (bare("kubectl get pods"), "automountServiceAccountToken", ""),
        (bare("/scripts/run", "bitnami/kubectl"), "automountServiceAccountToken", ""),
        (bare("cat /run/secrets/kubernetes.io/serviceaccount/token"), "automountServiceAccountToken", ""),
        (bare("report > /tmp/a"), "readOnlyRootFilesystem", "read-only-write"),
        (bare("date", "busybox"), "runAsNonRoot", "image-user"),
        (bare("apt-get update"), "capabilities", "package-install"),
        (bare("pip install awscli"), "readOnlyRootFilesystem", "package-install"),
        (bare("chown -R 1000 /data", "alpine"), "capabilities", "missing-capability"),
        (bare("sleep 90000"), "activeDeadlineSeconds", "never-exits"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fix_that_would_break_the_job_is_dropped_and_the_others_are_made(write, run, text, field, rule):
    path = write("job.yaml", text)
    before = {found.rule for found in lint(path, profile="strict").findings}
    said = run("lint", ".", *EVERYTHING).err
    assert (field in path.read_text(), "seccompProfile" in path.read_text()) == (False, True)
    assert not rule or f"`{rule}` would then fire" in said
    assert {found.rule for found in lint(path, profile="strict").findings} < before


def test_only_the_fixes_that_will_be_made_are_offered(write, run):
    write("job.yaml", bare("date", "busybox"))
    findings = json.loads(run("lint", ".", "--profile=strict", "--format=json").out)["findings"]
    offered = {each["rule"] for each in findings if each["fix"]}
    left = json.loads(run("lint", ".", *EVERYTHING, "--profile=strict", "--format=json").out)["findings"]
    assert ("seccomp" in offered, "run-as-non-root" in {each["rule"] for each in left}) == (True, True)
    assert [each["rule"] for each in left if each["rule"] in offered or each["fix"]] == []


def test_a_fix_is_judged_with_the_scripts_in_other_files(write, run):
    mounts = "volumeMounts: [{name: s, mountPath: /s}]\n" + " " * 22
    volumes = "volumes: [{name: s, configMap: {name: s}}]\n" + " " * 20
    text = (
        bare("sh /s/run").replace("args:", f"{mounts}args:").replace("containers:", f"{volumes}containers:")
    )
    path = write("job.yaml", text)
    scripts = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "s"}}
    write("scripts.yaml", scripts | {"data": {"run": "kubectl get pods"}})
    assert "`no-api-token` would then fire" in run("lint", ".", *EVERYTHING).err
    assert "automountServiceAccountToken" not in path.read_text()


def test_a_default_is_not_spelt_out_where_it_contradicts_the_deadline(write, run):
    text = (FAULTS / "24-no-backoff-limit.yaml").read_text()
    path = write("job.yaml", text)
    assert run("lint", ".", "--fix", "--profile", "strict").code == 1
    assert path.read_text() == text
    assert run("lint", ".", *EVERYTHING, "--profile", "strict").code == 0


def test_fixes_that_are_dropped_for_one_cause_take_one_line(write, run):
    for image in ("alpine", "busybox", "debian"):
        write(f"{image}.yaml", bare("date", image))
    [line] = [line for line in run("lint", ".", *EVERYTHING).err.splitlines() if "left alone" in line]
    assert (line.startswith("alpine.yaml:"), line.endswith("(and in 2 more places)")) == (True, True)


def test_json_keeps_an_escaped_emoji(write, run):
    path = write("job.json", json.dumps(yaml.safe_load(BARE.replace("  text", "  🌙")), indent=2))
    assert run("lint", ".", *EVERYTHING, "--profile", "strict").code == 0
    assert "\\ud83c\\udf19" in path.read_text()


def test_hard_links_stay_one_file(write, run, tmp_path):
    path = write("job.yaml", BARE)
    (tmp_path / "other.txt").hardlink_to(path)
    run("lint", ".", "--fix")
    assert path.samefile("other.txt")
    assert "successfulJobsHistoryLimit" in path.read_text()


@pytest.mark.parametrize(
    "dump",
    [
        yaml.safe_dump,
        lambda data: yaml.safe_dump(data, sort_keys=False).rstrip("\n"),
        lambda data: yaml.safe_dump(data).replace("\n- ", "\n\n# Next.\n-\n  ").replace("\n", "\r\n"),
        lambda data: yaml.safe_dump(data, default_flow_style=True),
        json.dumps,
        lambda data: json.dumps(data, indent="\t"),
    ],
)
def test_each_item_of_a_list_is_fixed_as_it_would_be_alone(write, run, dump):
    items = [yaml.safe_load(BARE.replace("name: report", f"name: r{number}", 1)) for number in range(3)]
    items.insert(1, {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "a"}})
    together = write("a/list.yaml", dump({"apiVersion": "v1", "kind": "List", "items": items}))
    apart = write("b/apart.yaml", *items)
    assert run("lint", ".", *EVERYTHING, "--profile", "strict").code == 0
    fixed = yaml.safe_load(together.read_text().replace("\t", " "))
    assert fixed["items"] == list(yaml.safe_load_all(apart.read_text()))


def test_in_a_list_an_ignore_and_a_refusal_stay_with_their_item(write, run):
    texts = [
        bare("date", image).replace("name: report", f"name: {image}", 1) for image in ("a", "b", "alpine")
    ]
    text = yaml.safe_dump({"kind": "List", "items": [yaml.safe_load(each) for each in texts]})
    head, first, second, third = text.split("\n- ")
    text = f"{head}\n- {first}\n# cronproof: ignore[seccomp] agreed\n- {second}\n- {third}"
    path = write("job.yaml", text)
    [line] = re.findall(r"job.yaml:(\d+): left alone", run("lint", ".", *EVERYTHING).err)
    assert int(line) == len(text.splitlines()) - text.splitlines()[::-1].index("          spec:")
    assert ["seccomp" in str(item) for item in yaml.safe_load(path.read_text())["items"]] == [
        True,
        False,
        True,
    ]


def test_a_full_disk_loses_nothing_of_a_hard_linked_file(write, tmp_path):
    path = write("job.yaml", BARE)
    (tmp_path / "other.txt").hardlink_to(path)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "cronproof", "lint", ".", *EVERYTHING],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(BARE), len(BARE))),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "cannot write job.yaml" in done.stderr, path.read_text()) == (2, True, BARE)


@pytest.mark.parametrize(
    ("kustomization", "harm"),
    [
        ("configMapGenerator: [{name: copy, files: [job.yaml]}]", "it would also change data.job.yaml"),
        (
            "patches: [{target: {kind: CronJob}, patch: '- {op: remove, path: /spec/timezone}'}]",
            "base would no longer render",
        ),
    ],
)
def test_a_fix_is_dropped_if_a_render_shows_that_it_does_more(write, run, on_path, kustomization, harm):
    on_path("kustomize")
    path = write("base/job.yaml", text := CLEAN_TEXT.replace("timeZone", "timezone"))
    write("base/kustomization.yaml", f"resources: [job.yaml]\n{kustomization}\n")
    assert harm in run("lint", path, *EVERYTHING).err
    assert path.read_text() == text
