"""After `import`, a program receives what it did before, and the job no longer holds the credential."""

import json
import re
import subprocess

import pytest
from credential_spellings import ARGUMENTS, DOUBTFUL_SCRIPTS, DOUBTFUL_VARIABLES, SCRIPTS, VARIABLES

from cronproof.adopt.importing.credentials import Credentials
from cronproof.adopt.importing.original import CannotImport, tidied
from cronproof.model.cronjob import CronJob

PASSWORD = "Hunt3r2Zq9"
# Bash finds no program, and so prints what each would have received.
PROBE = """command_not_found_handle() {
  { printf '<%s>' "$@"; export -p | /bin/grep -v SECRET_; /bin/cat; } >>"log.$1"
}"""


def imported(**container):
    """The container, and the values of the Secrets that it now reads."""
    pod = {"containers": [{"name": "job", "image": "app:1", **json.loads(json.dumps(container))}]}
    spec = {"schedule": "@daily", "jobTemplate": {"spec": {"template": {"spec": pod}}}}
    original = tidied(CronJob({"metadata": {"name": "job"}, "spec": spec}), "job.yaml")
    (credentials := Credentials([])).withhold(original)
    return original.job.containers[0].spec, credentials.new


def as_started(container, secrets=()):
    """The arguments and variables, as the kubelet fills them in."""
    env = {}

    def expanded(text):
        return re.sub(r"\$\$|\$\(([^)]*)\)", lambda m: "$" if m[1] is None else env.get(m[1], m[0]), text)

    for variable in container.get("env", ()):
        key = variable.get("valueFrom", {}).get("secretKeyRef")
        env[variable["name"]] = secrets[key["name"], key["key"]] if key else expanded(variable["value"])
    return list(map(expanded, container.get("command", ()))), env


def received(folder, container, secrets=()):
    (_, _, script), env = as_started(container, secrets)
    folder.mkdir()
    script = re.sub(r"(?<![\w:/~.])(?:/[-\w.]+)*/(?=\w)", "", script)  # no path leads out of the folder
    env |= {"PATH": str(folder), "HOME": ".", "DUMP": "dump"}
    subprocess.run(["/bin/bash", "-c", f"{PROBE}\n{script}"], cwd=folder, env=env, input=b"", check=False)
    return {path.name: path.read_text().replace(str(folder), "") for path in folder.iterdir()}


@pytest.mark.parametrize("script", SCRIPTS + DOUBTFUL_SCRIPTS)
def test_scripts(script, tmp_path):
    before = {"command": ["sh", "-c", script.replace("@@", PASSWORD, 1)]}
    after, secrets = imported(**before)
    assert PASSWORD not in json.dumps(after)
    expected = received(tmp_path / "before", before)
    assert PASSWORD in str(expected)
    assert received(tmp_path / "after", after, secrets) == expected


@pytest.mark.parametrize("word", ["'a b*$c`d`'", r"it\'s\ 1", '"x\\"y $$$$"', "'pä'\"ss\"w0rd", "'x'\\''y'"])
def test_the_secret_holds_what_the_program_received(word, tmp_path):
    before = {"command": ["sh", "-c", f"mysql -p{word} shop".replace("$$$$", "\\$")]}
    after, secrets = imported(**before)
    assert after["command"][2] == 'mysql -p"${SECRET_MYSQL_P}" shop'
    assert received(tmp_path / "after", after, secrets) == received(tmp_path / "before", before)


@pytest.mark.parametrize("words", ARGUMENTS)
def test_arguments(words):
    command = [word.replace("@@", PASSWORD, 1) for word in words]
    after, secrets = imported(command=command)
    assert PASSWORD not in json.dumps(after)
    assert as_started(after, secrets)[0] == command


@pytest.mark.parametrize(("name", "value"), VARIABLES + DOUBTFUL_VARIABLES)
def test_variables(name, value):
    env = [
        {"name": "REDIS_HOST", "value": "cache"},
        {"name": name, "value": value.replace("@@", PASSWORD, 1)},
    ]
    after, secrets = imported(env=env)
    assert PASSWORD not in json.dumps(after)
    assert as_started(after, secrets)[1][name] == as_started({"env": env})[1][name]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("cat <<'EOF' >my.cnf\npassword=@@\nEOF", "where the shell expands no variable"),
        ("exec <<'EOF'\nsesame\nEOF\ngpg --passphrase-fd 0 -c x", "where the shell expands no variable"),
        ("mysql -p@@$SUFFIX", "partly a variable"),
        ("mysql -p@@ ((", "cannot parse"),
    ],
)
def test_what_cannot_be_rewritten_is_refused(script, cause):
    with pytest.raises(CannotImport, match=cause):
        imported(command=["sh", "-c", script.replace("@@", PASSWORD)])
