"""A marked credential in each place where people put one is in no output, report or cache file."""

import base64
import json
import random
import re
import socket
import string
import subprocess
from pathlib import Path

import pytest
import yaml
from credential_spellings import ARGUMENTS, DOUBTFUL_SCRIPTS, DOUBTFUL_VARIABLES, SCRIPTS, VARIABLES
from lint_support import DATA, REMOVED, as_yaml, container, cronjob
from test_cases import registry  # noqa: F401 (a fixture)

from cronproof.inputs.rendering import store

LINT = ["lint", ".", "--all"]
COMMANDS = [
    *([*LINT, f"--format={each}"] for each in ("text", "json", "sarif", "junit", "github")),
    [*LINT, "--fix", "--unsafe-fixes", "--diff"],
    [*LINT, "--write-baseline=../baseline.json"],
    *(["list", ".", f"--format={each}"] for each in ("text", "csv", "json")),
    *(["explain", ".", f"--format={each}"] for each in ("text", "json")),
    *(["simulate", ".", "--for=2h", f"--format={each}"] for each in ("text", "json")),
    ["simulate", ".", "--for=2h", "--format=html", "-o", "../page.html"],
    *(["diff", "--against=HEAD", f"--format={each}"] for each in ("text", "markdown", "json")),
    ["pin", "--check", "../to-pin"],
    ["pin", "../to-pin"],
    ["migrate", "chart/values.yaml"],
    ["import", "jobs"],
    ["import", "jobs", "broken", "--keep-behaviour"],
    ["import", "crontab", "--crontab=user", "--zone=Etc/UTC"],
]


class Marks:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.starts = []  # enough to tell one in a line that was cut

    def planted(self, text):
        def mark(match):
            value = "".join(self.random.choices(string.ascii_letters + string.digits, k=9)) + "9Zq"
            encoded = base64.b64encode(value.encode()).decode()
            self.starts += [value[:7], encoded[:9]]
            return encoded if match[1] else value

        return re.sub("@@(base64)?", mark, text)

    def found_in(self, text):
        return [text[max(at - 200, 0) : at + 20] for at in map(text.find, self.starts) if at >= 0]

    def written(self, manifest):
        """In one of the styles that people write."""
        style = self.random.choice([{}, {"default_flow_style": None}, {"default_style": '"'}, None])
        if style is None:
            return json.dumps(manifest, indent=self.random.choice([None, 2])) + "\n"
        return yaml.safe_dump(manifest, sort_keys=False, width=self.random.choice([60, 1000]), **style)


def containers():
    """A doubtful credential is no finding, so its line has another fault that shows it."""
    for script in SCRIPTS + DOUBTFUL_SCRIPTS:
        yield {"command": ["sh", "-c", f"{script} &"]}
    for words in ARGUMENTS:
        yield {"command": [*words, "|", "gzip"]}
        yield {"command": [" ".join(words)]}
    for name, value in VARIABLES + DOUBTFUL_VARIABLES:
        yield {"env": [{"name": name, "value": value}, {"name": name, "value": value}]}


def job(name, fields):
    return cronjob(meta={"name": name}, spec={"failedJobsHistoryLimit": REMOVED}, container=fields)


def plant(marks, write):
    every = [container(f"c{number}", **fields) for number, fields in enumerate(containers())]
    jobs = [cronjob(meta={"name": f"job-{at}"}, pod={"containers": every[at::6]}) for at in range(6)]
    texts = [marks.written(json.loads(marks.planted(json.dumps(each)))) for each in jobs]
    write("jobs/all.yaml", "---\n".join(texts))
    for number in marks.random.sample(range(len(every)), 12):
        lines = marks.planted(as_yaml(job("broken", every[number]))).split("\n")
        at = next(at for at, line in enumerate(lines) if marks.found_in(line))
        damage = marks.random.choice([r"\t\2", r"\1 x: \2: {", r"\1\2\n\1\2\n }", r'\1"\2'])
        lines[at] = re.sub("^( *)(.*)", damage, lines[at])
        write(f"broken/{number}.yaml", "\n".join(lines))
    scripts = [each.replace("%", r"\%") for each in SCRIPTS + DOUBTFUL_SCRIPTS]
    crontab = [
        *(f"0 1 * * * {'; '.join(scripts[at::10])}" for at in range(10)),
        *(f"# 0 1 * * * {each}\n# was: {each}\n@reboot {each}" for each in scripts[::9]),
        *(f"{name}={value}" for name, value in VARIABLES + DOUBTFUL_VARIABLES if "\n" not in value),
        "0 2 * * * /opt/last",
    ]
    write("crontab", marks.planted("\n".join(crontab)))
    for name, text in yaml.safe_load((DATA / "planted.yaml").read_text()).items():
        write(name, marks.planted(text.replace("$JOB", as_yaml(job(Path(name).parent.name, {})))))


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    def resolve(host, *arguments, real=socket.getaddrinfo, **options):
        assert host == "127.0.0.1"
        return real(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)


@pytest.mark.parametrize("seed", [1])
def test_no_command_shows_or_keeps_a_credential(seed, run, write, on_path, monkeypatch, tmp_path, registry):  # noqa: F811
    monkeypatch.chdir(repository := write("repository/.keep", "").parent)
    marks = Marks(seed)
    plant(marks, lambda name, text: write(repository / name, text))
    commit = "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a"
    subprocess.run(commit, shell=True, check=True)
    plant(marks, lambda name, text: write(repository / name, text))  # as when every credential is changed
    # Apart, since `pin` asks each image's registry.
    write("to-pin/.git/HEAD", "")
    pinned = job("job-1", {"image": f"{registry}/app:1", "args": ["--token=@@"]})
    write("to-pin/jobs.yaml", marks.planted(as_yaml(pinned)))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    git = Path(subprocess.check_output("command -v git", shell=True, text=True)).parent
    on_path("helm", "kustomize")
    monkeypatch.setenv("PATH", str(git), prepend=":")

    outputs = {" ".join(words): "".join(run(*words)[1:]) for words in COMMANDS}
    for path in (tmp_path / "baseline.json", tmp_path / "page.html", *store.cache_dir().glob("*/*")):
        outputs[path.name] = path.read_text(errors="replace")

    leaks = [f"{name}: {found!r}" for name, text in outputs.items() for found in marks.found_in(text)]
    assert not leaks, "\n".join(leaks)
    assert all(outputs.values())
    assert "Imported 6 CronJobs." in outputs["import jobs"]
    report = outputs[" ".join([*LINT, "--format=json"])]
    assert [each for each in repository.glob("[a-z]*/") if f"{each.name}/" not in report] == []
