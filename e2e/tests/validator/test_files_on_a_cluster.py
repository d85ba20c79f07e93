import json
import shutil

from lint_support import CLEAN_TEXT, CORPUS, index_of, needs_corpus

from cronproof import lint
from cronproof.cli import main

TEXT = CLEAN_TEXT.replace("  namespace: jobs\n", "")


def limit(text):
    return TEXT.replace("backoffLimit: 2", text)


SPELLINGS = [
    *(
        limit(f"backoffLimit: {number}").encode()
        for number in ("010", "08", "0x10", "1_0", "1e1", "3.0", "1:30", "y")
    ),
    limit("backoffLimit: 1\n      backoffLimit: 7").encode(),
    limit("backoffLimit: 1\n      <<: [{backoffLimit: 4}, {backoffLimit: 5}]").encode(),
    limit("backoffLimit: 2\n      nonsense: null").encode(),
    limit("backoffLimit: .inf").encode(),
    *(TEXT.replace('"--once"', item).encode() for item in ("a?b", "a:", r'"a\/b"')),
    TEXT.encode("utf-16"),
    ("--- # first\n" + TEXT + "...\n").encode(),
    ("--- !!map\n" + TEXT).encode(),
    ("%YAML 1.1\n---\n" + TEXT).encode(),
    json.dumps([{"apiVersion": "batch/v1", "kind": "CronJob"}]).encode(),
]


def test_yaml_is_read_as_kubectl_reads_it(namespace, cronjobs_in, tmp_path):
    path = tmp_path / "job.yaml"
    for content in SPELLINGS:
        path.write_bytes(content)
        done = namespace.kubectl("apply", "--dry-run=server", "--output=json", "-f", path, check=False)
        assert lint(path, profile="valid").passed == (done.returncode == 0), (content, done.stderr)
        if done.returncode == 0:
            theirs, ours = (
                found["spec"]["jobTemplate"]["spec"]
                for found in (json.loads(done.stdout), *cronjobs_in(path))
            )
            assert ours["backoffLimit"] == theirs["backoffLimit"]


@needs_corpus
def test_real_manifests_are_still_accepted_after_every_fix(namespace, refusal, cronjobs_in, tmp_path):
    names = [row["file"] for row in index_of(CORPUS) if row["api_server"] == "accepted"]
    for name in names:
        shutil.copyfile(CORPUS / name, tmp_path / name)
    main(["lint", str(tmp_path), "--fix", "--unsafe-fixes", "--zone", "Etc/UTC", "--jobs", "1"])
    for name in names:
        manifests = cronjobs_in(tmp_path / name)
        assert manifests, name
        for manifest in manifests:
            assert "timeZone" in manifest["spec"], name
            assert refusal(namespace, manifest) is None, name
