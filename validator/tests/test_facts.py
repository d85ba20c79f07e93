"""What `policies/` says of programs and images, held to the real programs where this machine has them."""

import re
import shutil
import subprocess
import sys

import pytest
from lint_support import cronjob

from cronproof.inputs.policies import policy_file
from cronproof.linting.runtime.facts import image_of, programs
from cronproof.shell.dialects import first_lacking
from cronproof_e2e.images.busybox import static_busybox
from cronproof_e2e.images.oci import checked

BASHISMS = [
    *("set -o pipefail", "set -o errtrace", "set -eE", "source /dev/null", "let a=1", "trap : ERR"),
    *("trap : SIGTERM", "[ a == a ]", "[[ a ]]", "pushd /", "declare a", "function f { :; }", "cat <(:)"),
    *("echo a, | IFS= read -r -d , a", "echo a | read -r a", "echo a | read -n 1 a"),
    *("echo ${PWD:1}", "echo ${PWD,,}", "a=(b)", "cat <<< a", "for ((;0;)); do :; done", ": |& :"),
]
ONLY_GNU = {
    "date": ["date -d yesterday", "date --date '7 days ago'", "date -d -1day", "date -d 'last week'"],
    "grep": ["grep -P a /dev/null", "grep --perl-regexp a /dev/null"],
    "find": [
        f"find /dev/null {each}" for each in ("-printf a", "-newermt now", "-daystart", "-regextype sed")
    ],
    "xargs": ["xargs -d , true", "xargs --delimiter , true"],
}


@pytest.fixture(scope="module")
def busybox(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("BusyBox runs on Linux only")
    program = tmp_path_factory.mktemp("bin") / "busybox"
    program.write_bytes(static_busybox(checked(None)))
    program.chmod(0o755)
    return program


def complaint(*command):
    return subprocess.run(
        command, capture_output=True, text=True, input="", env={"PATH": "/usr/bin:/bin"}
    ).stderr


@pytest.mark.parametrize("script", BASHISMS)
@pytest.mark.parametrize("shell", ["dash", "busybox"])
def test_a_shell_refuses_exactly_what_it_is_said_to_lack(busybox, shell, script):
    if shell == "dash" and not shutil.which("dash"):
        pytest.skip("dash is absent")
    command = ["dash"] if shell == "dash" else [busybox, "sh"]
    dialect = "old-dash" if shell == "dash" and complaint("dash", "-o", "pipefail", "-c", ":") else shell
    assert not complaint("bash", "-c", script)
    assert bool(first_lacking(script, dialect)) == bool(complaint(*command, "-c", script))


def test_only_dash_takes_a_redirection_of_both_streams_for_a_background_job(busybox):
    def status(*shell, operator):
        command = [*shell, "-c", f"false {operator} /dev/null"]
        return subprocess.run(command, capture_output=True, check=False).returncode

    assert [status("dash", operator=each) for each in ("&>", "&>>")] == [0, 0]
    assert [status(busybox, "sh", operator=each) for each in ("&>", "&>>")] == [1, 2]
    assert [bool(first_lacking(f"false {each} a", "busybox")) for each in ("&>", "&>>")] == [False, True]


@pytest.mark.parametrize("entry", programs()["not-in-busybox"], ids=lambda entry: entry["program"])
def test_what_busybox_is_said_to_refuse_works_in_gnus_tools_alone(busybox, entry):
    lines = ONLY_GNU[entry["program"]]
    assert set(entry["options"].split()) <= {word for line in lines for word in line.split()}
    for line in lines:
        assert not complaint("bash", "-c", line), line
        assert complaint("bash", "-c", f"{busybox} {line}"), line


def test_busybox_has_none_of_the_programs_that_its_image_is_said_to_lack(busybox):
    applets = subprocess.run([busybox, "--list"], capture_output=True, text=True, check=True).stdout.split()
    assert "wget" in applets
    assert image_of("busybox:1.35").lacks & set(applets) == set()


@pytest.mark.parametrize(
    "program",
    [
        *("curl", "wget", "psql", "pg_dump", "apt-get"),
        *("mkdir", "mktemp", "touch", "cp", "tar", "grep", "xargs", "tail"),
    ],
)
def test_an_option_that_is_said_to_take_a_value_asks_for_one(program):
    if not (path := shutil.which(program)):
        pytest.skip(f"{program} is absent")
    [options] = [words for names, words in programs()["valued"].items() if program in names.split()]
    said = {option: complaint(path, option) for option in options.split()}
    assert [option for option, text in said.items() if not re.search("requires|is unknown", text)] == []


def test_kubectls_help_gives_a_value_to_each_option_that_is_said_to_take_one(on_path):
    on_path("kubectl")
    commands = ["get", "logs", "patch", "scale", "delete", "wait", "create job"]
    commands += [f"create secret {kind}" for kind in ("generic", "docker-registry", "tls")]
    lines = [["options"], *([*command.split(), "--help"] for command in commands)]
    text = "".join(subprocess.check_output(["kubectl", *words], text=True) for words in lines)
    valued = {name for pair in re.findall(r"(?:(-\w), )?(--[-\w]+)=(?!true|false)", text) for name in pair}
    assert {
        *programs()["valued"]["kubectl oc"].split(),
        *policy_file("kubectl.yaml")["foreign"].split(),
    } <= valued


@pytest.mark.parametrize(
    ("image", "sh"),
    [
        ("node:lts-slim", "old-dash"),
        ("nginx:1.27-alpine-slim", "busybox"),
        ("debian:12", "old-dash"),
        ("debian:13", "dash"),
        ("postgres:16.4", "old-dash"),
        ("postgres:99", ""),
    ],
)
def test_an_official_tag_has_the_shell_of_its_base(image, sh):
    assert image_of(image).sh == sh


def running(image, script, field="command"):
    container = {"name": "job", "image": image, field: ["/bin/sh", "-c", script]}
    return cronjob(pod={"containers": [container], "securityContext": {"runAsNonRoot": True}})


@pytest.mark.parametrize(
    ("script", "broken", "sound"),
    [
        ("true", "ghcr.io/siderolabs/talosctl:v1.9.0", "ghcr.io/fluxcd/flux-cli:v2.4.0"),
        ("true", "quay.io/coreos/etcd:v3.5.7", "quay.io/coreos/etcd:v3.5.6"),
        ("true", "velero/velero:v1.7.0", "velero/velero:v1.6.3"),
        ("true", "gcr.io/go-containerregistry/crane", "gcr.io/go-containerregistry/crane:debug"),
        ("true", "registry.k8s.io/kubectl:v1.28.0", "registry.k8s.io/kubectl:v1.29.0-alpha.1"),
        ("kubectl get pods", "aquasec/trivy:0.58.0", "ghcr.io/fluxcd/flux-cli:v2.4.0"),
        ("helm list", "bitnami/kubectl:1.31", "alpine/k8s:1.31.2"),
        ("curl -f $HOSTNAME", "quay.io/keycloak/keycloak:21.0", "quay.io/keycloak/keycloak:20.0"),
        ("curl -f $HOSTNAME", "postgis/postgis:17-3.5", "postgis/postgis:17-master"),
        ("curl -f $HOSTNAME", "minio/mc", "minio/minio"),
        ("wget $HOSTNAME", "postgres:17", "postgres:17-alpine"),
        ("wget $HOSTNAME", "pgvector/pgvector:pg17", "timescale/timescaledb:2.17.2-pg17"),
        ("grep a b", "minio/mc:RELEASE.2023-10-30T18-43-32Z", "minio/mc:RELEASE.2023-10-14T01-57-03Z"),
        ("jq . a", "minio/mc:RELEASE.2023-01-28T20-29-38Z", "minio/mc:RELEASE.2023-02-16T19-20-11Z"),
        ("jq . a", "amazon/aws-cli:2.27.56", "amazon/aws-cli:2.27.57"),
        ("jq . a", "hashicorp/vault:1.18", "mongo:7"),
        ("find /tmp", "amazon/aws-cli:2.27.51", "amazon/aws-cli:2.27.50"),
        ("mysqldump shop", "mariadb:11.4", "mariadb:10.11"),
        ("pg_dump shop", "python:3.12", "bitnami/postgresql:17"),
    ],
)
def test_a_program_is_missing_only_from_the_tags_that_lack_it(findings, script, broken, sound):
    for image in (broken, sound):
        rules = {found.rule for found in findings(running(image, script))}
        assert ("missing-program" in rules) == (image == broken), image


@pytest.mark.parametrize(
    ("rule", "broken", "sound"),
    [
        ("shell-dialect", "pgvector/pgvector:pg17", "pgvector/pgvector:pg17-trixie"),
        ("shell-dialect", "kopia/kopia:0.18", "postgis/postgis:17-3.5-alpine"),
        ("entrypoint-arguments", "aquasec/trivy", "nicolaka/netshoot"),
        ("entrypoint-arguments", "certbot/certbot", "pgvector/pgvector:pg17"),
        ("image-user", "mikefarah/yq:4", "ghcr.io/fluxcd/flux-cli:v2.4.0"),
        ("image-user", "pgvector/pgvector:pg17", "ghcr.io/cloudnative-pg/postgresql:17"),
    ],
)
def test_an_images_shell_entry_point_and_user_decide_the_finding(findings, rule, broken, sound):
    for image in (broken, sound):
        job = running(image, "set -o pipefail; true", "command" if rule == "shell-dialect" else "args")
        assert (rule in {found.rule for found in findings(job)}) == (image == broken), image
