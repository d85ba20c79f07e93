import pytest
from lint_support import DIGEST, REMOVED, cronjob

from cronproof import CronproofError, lint

NO_TTL = cronjob(job={"ttlSecondsAfterFinished": REMOVED}, spec={"failedJobsHistoryLimit": 100})


def levels(*paths, **options):
    return {(found.file, found.rule, found.severity) for found in lint(paths or ".", **options).findings}


def test_overrides_apply_in_order_and_flags_win(write):
    write(
        ".cronproof.yaml",
        """version: 1
profile: strict
exclude: [vendor/, "*.generated.yaml"]
overrides:
  - {paths: ["dev/**"], rules: {ttl: note}}
  - {paths: [dev/scratch], rules: {ttl: off}}
  - {paths: [./legacy], profile: recommended}
""",
    )
    for name in ("prod/a", "dev/a", "dev/scratch/a", "legacy/a", "vendor/a", "prod/a.generated"):
        write(f"{name}.yaml", NO_TTL)
    assert levels() == {
        ("prod/a.yaml", "ttl", "error"),
        ("dev/a.yaml", "ttl", "note"),
        ("legacy/a.yaml", "ttl", "warning"),
    }
    assert levels("prod", profile="valid") == levels("vendor/a.yaml") == set()


def test_the_nearest_file_is_found_from_any_folder(write, monkeypatch, tmp_path, run):
    write(".cronproof.yaml", "\ufeffversion: 1\r\nprofile: strict\r\n".encode("utf-16-le"))
    path = write("deep/down/job.yaml", NO_TTL)
    monkeypatch.chdir(tmp_path.parent)
    assert [run("lint", path, *flags).code for flags in ((), ("--no-config",))] == [1, 0]


def test_a_configuration_that_is_passed_over_is_named(write, run):
    write("vendor/.cronproof.yaml", "version: 1\nprofile: valid")
    paths = [write(f"{folder}/job.yaml", NO_TTL) for folder in ("vendor", "own")]
    assert "vendor/.cronproof.yaml is not used" in run("lint", *paths).err
    assert run("lint", "vendor").err == ""


def test_thresholds_and_version(write):
    write(".cronproof.yaml", 'version: 1\nkubeVersion: "1.27"\nthresholds: {minStartingDeadlineSeconds: 301}')
    write("job.yaml", cronjob(job={"podReplacementPolicy": "Failed"}))
    assert {rule for _, rule, _ in levels()} == {"short-starting-deadline", "kube-version"}


@pytest.mark.parametrize(
    ("image", "allowed"),
    [
        ("registry.example.com/team/job:1", True),
        ("alpine", True),
        ("registry.example.com/team-b/job", False),
        ("registry.example.com.evil.test/team/job", False),
        ("someone/alpine", False),
    ],
)
def test_registries_match_whole_segments(write, image, allowed):
    write(".cronproof.yaml", "version: 1\nallowedRegistries: [registry.example.com/team, docker.io/library/]")
    write("job.yaml", cronjob(container={"image": f"{image}@{DIGEST}"}))
    assert levels() == (set() if allowed else {("job.yaml", "allowed-registries", "error")})


def test_zones_labels_and_a_teams_own_rule(write):
    write(
        ".cronproof.yaml",
        """version: 1
allowedZones: [Europe/Berlin]
requiredLabels: [team, app.kubernetes.io/name]
customRules:
  few-failures:
    message: keep five failures
    severity: warning
    schema: {properties: {spec: {properties: {failedJobsHistoryLimit: {minimum: 5}}}}}
""",
    )
    write("job.yaml", cronjob())
    found = [(entry.rule, entry.severity, entry.line) for entry in lint(".").findings]
    assert found == [
        ("required-labels", "error", 6),
        ("allowed-zones", "error", 10),
        ("few-failures", "warning", 14),
    ]
    assert levels(profile="valid") == set()
    write("job.yaml", cronjob(meta={"annotations": {"ignore.cronproof/few-failures": "a test job"}}))
    assert "few-failures" not in {rule for _, rule, _ in levels()}


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("profile: strict", ":1: the file needs `version: 1`"),
        ("version: 2", ":1: version 2 needs a newer cronproof"),
        ("", ":1: expected a mapping"),
        ("version: 1\nprofil: strict", ":2: profil: unknown key; did you mean `profile`"),
        ("version: 1\nprofile: strikt", ":2: .*did you mean `strict`"),
        ("version: 1\nrules:\n  image-digests: off", ":3: .*did you mean `image-digest`"),
        ("version: 1\nrules:\n  ttl: fatal", ":3: .*must be error, warning, note or off"),
        ("version: 1\noverrides:\n- paths: [a]\n  thresholds: {minTtl: 1}", ":4: .*unknown threshold"),
        ("version: 1\nallowedZones: [Europe/Berlim]", ":2: .*did you mean `Europe/Berlin`"),
        ("version: 1\nkubeVersion: 1.30", ":2: .*quotes"),
        ("version: 1\nprofile: valid\nprofile: strict", ":3: .*already set on line 2"),
        ("version: 1\nexclude: [a\n", ":2: "),
        ("version: 1\nexclude: ['[z-a]']", ":2: .*not a usable pattern"),
        (
            "version: 1\ncustomRules:\n  a:\n    message: m\n    schema: {type: text}",
            ":5: .*not a usable JSON Schema",
        ),
        (
            "version: 1\ncustomRules:\n  a: {message: m, schema: {$ref: 'http://127.0.0.1:9/s'}}",
            ":3: .*does not fetch",
        ),
    ],
)
def test_a_bad_configuration_is_refused_with_its_line(write, text, error):
    write(".cronproof.yaml", text)
    with pytest.raises(CronproofError, match=rf"\.cronproof\.yaml{error}"):
        lint(".")
