import difflib
import json
import re
import shutil
import subprocess
from collections import Counter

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


def test_safe_fixes_only_spell_out_defaults(write, run):
    path = write("job.yaml", BARE)
    assert "never guessed" in run("lint", ".", "--fix").err
    assert added_and_removed(BARE, path.read_text()) == (
        [
            "    concurrencyPolicy: Allow",
            "    successfulJobsHistoryLimit: 3",
            "    failedJobsHistoryLimit: 1",
            "            backoffLimit: 6",
        ],
        [],
    )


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
    run("lint", ".", *EVERYTHING)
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
